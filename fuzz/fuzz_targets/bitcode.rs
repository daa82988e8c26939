//! Any bytes give a module or an error, whole or in part. What is written of a valid module is valid again.

#![no_main]

use sinter_bitcode::{Lazy, read, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut module) = read(bytes) else { return };
    if module.verify_or_strip_debug_info().is_err() {
        return;
    }
    let needed = Lazy::open(bytes).and_then(|library| library.read_needed_by(&module));
    needed.expect("a part of a readable module is readable");

    let text = module.to_string();
    if let Ok(written) = write(&module) {
        let again = read(&written).unwrap_or_else(|error| panic!("{error}\n{text}"));
        again.verify().unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    }
});
