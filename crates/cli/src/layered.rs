//! Replacing this process with a program that has the OpenCL layer under it.
//!
//! The program gets the process itself, so its exit status and its signals need no passing on.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use sinter_opencl::Settings;

use crate::failure::Failure;
use crate::output;

const LAYERS: &str = "OPENCL_LAYERS";

/// The layer, which is installed beside this program.
pub(crate) fn find_layer() -> Result<PathBuf, Failure> {
    if !cfg!(all(has_layer, feature = "layer")) {
        return Err(Failure::error(
            "this sinter has no OpenCL layer, which is built only for Linux with glibc, with the feature `layer`",
        ));
    }
    let own = std::env::current_exe().map_err(|error| Failure::error(format!("cannot find sinter itself: {error}")))?;
    let layer = own.with_file_name("sinter-layer");
    if !layer.is_file() {
        return Err(Failure::error(format!(
            "{} is missing; `cargo install` and `cargo build` put it beside sinter",
            layer.display()
        )));
    }
    Ok(layer)
}

/// Makes a file for the layer to add to, and returns the path by which the layer will find it. `-` is standard error.
pub(crate) fn start_file(path: &Path, contents: &str) -> Result<PathBuf, Failure> {
    if path == "-" {
        return Ok(path.into());
    }
    // A terminal or a pipe cannot take back what it has been given.
    if !path.starts_with("/dev") && (path.is_file() || !path.exists()) {
        output::write(path, |out| out.write_all(contents.as_bytes()))?;
    }
    std::path::absolute(path).map_err(|error| Failure::error(format!("{}: {error}", path.display())))
}

/// Returns only if the program cannot be started.
pub(crate) fn replace_process(layer: PathBuf, settings: &Settings, words: &[OsString]) -> Failure {
    // The last layer is the nearest to the program. If sinter runs under sinter, it must still be there only once.
    let listed = std::env::var_os(LAYERS).unwrap_or_default();
    let others = std::env::split_paths(&listed).filter(|other| other != "" && other.file_name() != layer.file_name());
    let Ok(layers) = std::env::join_paths(others.chain([layer.clone()])) else {
        return Failure::error(format!("a loader cannot take {}, since the path has a colon", layer.display()));
    };
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env(LAYERS, layers);
    for (name, value) in settings.to_environment() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let error = exec(command);
    let message = format!("error: cannot run {}: {error}", words[0].display());
    if error.kind() == io::ErrorKind::NotFound { Failure::NoProgram(message) } else { Failure::NotRunnable(message) }
}

#[cfg(unix)]
fn exec(mut command: Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}

#[cfg(not(unix))]
fn exec(_: Command) -> io::Error {
    io::ErrorKind::Unsupported.into()
}
