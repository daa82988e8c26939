//! Getting the IR of a kernel from the code of its program.

use std::fmt::Display;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use opencl_sys::CL_PROGRAM_KERNEL_NAMES;
use sinter_gpu::Target;
use sinter_ir::{Module, TypeKind};
use sinter_runtime::Kernel;

use super::Layer;
use super::batch::Batch;
use super::builds::{Entry, Language, Text};
use super::sites::{DeviceRecord, Site};
use super::source::{Compilation, Probe};
use super::store::{Key, Kind};
use crate::ffi::{Code, Subject};
use crate::settings::Mode;

impl Layer {
    pub(super) fn read_now(&'static self, entry: &Arc<Entry>, site: &Arc<Site>) {
        if entry.reading.get().is_none() {
            self.worker.run(self.reader(entry, site));
        }
    }

    /// Starts on the kernels of a batch as soon as it has two launches, so that they are ready when it repeats.
    pub(super) fn read_ahead(&'static self, batch: &Batch, site: &Arc<Site>) {
        let Some(last_two) = batch.launches.last_chunk::<2>().filter(|_| self.mode == Mode::Cautious) else { return };
        for entry in last_two.iter().map(|launch| &launch.entry) {
            if !entry.is_requested.load(Ordering::Relaxed) {
                entry.is_requested.store(self.worker.post(self.reader(entry, site)), Ordering::Relaxed);
            }
        }
    }

    fn reader(&'static self, entry: &Arc<Entry>, site: &Arc<Site>) -> impl FnOnce() + Send + use<> {
        let (entry, device, site) = (entry.clone(), site.device.clone(), Arc::downgrade(site));
        move || {
            let read = || {
                let module = entry.build.module.get_or_init(|| self.module(&entry.build.text, &device, &site));
                fusible_kernel(module.as_ref()?, &entry.name)
            };
            let reading = || std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
            entry.reading.get_or_init(|| {
                reading().unwrap_or_else(|_| Err("reading it panicked, which is a bug in sinter".into()))
            });
        }
    }

    fn module(&self, text: &Text, device: &DeviceRecord, site: &Weak<Site>) -> Result<Module, String> {
        if let Language::Spirv = text.language {
            let decoded =
                sinter_spirv::read(&text.bytes).map_err(|error| format!("its SPIR-V cannot be read: {error}"))?;
            return Ok(decoded.module);
        }
        let compilation =
            Compilation::new(&text.bytes, &text.options, &device.dialect, |probe| self.ask(probe, device, site))?;
        let key = Key::of(Kind::Ir, &[&compilation.source, compilation.arguments.join("\0").as_bytes()]);
        if let Some(module) = self.store.read(key).and_then(|ir| parse(&ir).ok()) {
            return Ok(module);
        }
        let ir = self.clang.compile(&compilation)?;
        parse(&ir).inspect(|_| self.store.write(key, &ir))
    }

    /// The names of the kernels that the driver makes of a probe.
    fn ask(&self, probe: &Probe, device: &DeviceRecord, site: &Weak<Site>) -> Option<String> {
        let key = Key::of(Kind::Macros, &[&device.identity, &probe.source, &probe.options].map(String::as_bytes));
        let build = || {
            let (site, code) = (site.upgrade()?, Code::Source(&probe.source));
            let program = device.properties.build(self.driver, *site.context, code, &probe.options).ok()?;
            self.driver.text(Subject::Program(*program), CL_PROGRAM_KERNEL_NAMES).ok()
        };
        let known = device.answers.lock().get(&key).cloned();
        let answer = known.unwrap_or_else(|| {
            let saved = self.store.read(key).and_then(|names| String::from_utf8(names).ok());
            saved.or_else(|| self.worker.in_driver(build)?.inspect(|names| self.store.write(key, names.as_bytes())))
        });
        device.answers.lock().insert(key, answer.clone());
        answer
    }
}

fn fusible_kernel(module: &Module, name: &str) -> Result<Kernel, String> {
    let kernel = Kernel::new(module, name).map_err(|error| error.to_string())?;
    if let Some(hindrance) = kernel.hindrance() {
        return Err(format!("it {hindrance}"));
    }
    let own = kernel.module();
    for func in own.functions() {
        let (name, params) = (own.global_text(func), &own.signature(func).params);
        // A driver prints when a launch ends, and has only so much room for what one launch prints.
        if !own.is_defined(func) && name.contains("printf") {
            return Err("it prints".into());
        } else if params.iter().any(|&ty| matches!(own.ty(ty), TypeKind::Target(_))) {
            return Err("it uses an image, a sampler or another object of the driver's".into());
        }
    }
    Ok(kernel)
}

fn parse(ir: &[u8]) -> Result<Module, String> {
    let unreadable = |why: &dyn Display| format!("what clang makes of it cannot be read: {why}");
    let module = sinter_parser::parse_verified(ir, &Default::default()).map_err(|error| unreadable(&error))?.module;
    // No output at all is a valid module too, and must not get into the cache.
    Target::of(&module).map_err(|error| unreadable(&error))?;
    Ok(module)
}
