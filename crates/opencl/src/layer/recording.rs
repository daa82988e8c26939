//! `sinter record`: each batch as a module and a plan.

use std::error::Error;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Layer;
use super::batch::Snapshot;
use super::builds::Language;

impl Layer {
    pub(super) fn record(&'static self, folder: &'static Path, snapshot: Snapshot) {
        if let Some(Err(error)) =
            self.worker.run(move || write_batch(folder, &snapshot).map_err(|error| error.to_string()))
        {
            self.journal.say(format_args!("a batch cannot be written to {}: {error}\n", folder.display()));
        }
    }
}

/// The batch gets its number only when it is whole, and another process may have taken the next one.
fn write_batch(folder: &Path, snapshot: &Snapshot) -> Result<(), Box<dyn Error>> {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let (module, plan) = snapshot.for_runtime().ok_or("its kernels have not been read")?.to_plan()?;
    let draft = tempfile::Builder::new().prefix(".sinter").tempdir_in(folder)?;
    let is_spirv = snapshot.launches.iter().all(|launch| matches!(launch.entry.build.text.language, Language::Spirv));
    match is_spirv.then(|| sinter_spirv::write(&module).ok()).flatten() {
        Some(binary) => fs::write(draft.path().join("kernels.spv"), binary.to_bytes())?,
        None => fs::write(draft.path().join("kernels.ll"), module.to_string())?,
    }
    fs::write(draft.path().join("plan.json"), plan.to_json())?;
    loop {
        match fs::rename(&draft, folder.join(format!("{:03}", NEXT.fetch_add(1, Ordering::Relaxed)))) {
            Err(error) if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) => {}
            outcome => return Ok(outcome?),
        }
    }
}
