//! Links `sinter-layer` as a shared library. It is declared as a program, since `cargo install` installs only those.

use std::env::var;
use std::path::Path;

const EXPORTS: &str = "{ global: clGetLayerInfo; clInitLayer; clInitLayerWithProperties; clDeinitLayer; local: *; };";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_layer)");
    let is_static =
        var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().split(',').any(|feature| feature == "crt-static");
    if var("CARGO_CFG_TARGET_OS")? != "linux" || var("CARGO_CFG_TARGET_ENV")? != "gnu" || is_static {
        return Ok(());
    }
    println!("cargo::rustc-cfg=has_layer");
    if var("CARGO_FEATURE_LAYER").is_ok() {
        let script = Path::new(&var("OUT_DIR")?).join("exports.map");
        std::fs::write(&script, EXPORTS)?;
        // The layer has threads and exit handlers, so a loader must not unload it.
        for argument in [
            "-shared",
            "-nostartfiles",
            "-Wl,-z,nodelete",
            "-Xlinker",
            &format!("--version-script={}", script.display()),
        ] {
            println!("cargo::rustc-link-arg-bin=sinter-layer={argument}");
        }
    }
    Ok(())
}
