//! No input makes parsing, verifying or printing panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(module) = sinter_parser::parse(text) {
        let _ = module.verify();
        let _ = module.write_to(&mut std::io::sink());
    }
});
