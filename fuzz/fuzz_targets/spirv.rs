//! Any bytes give a valid module or an error, and what is written of that module can be read again.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(decoded) = sinter_spirv::read(bytes) {
        let text = decoded.module.to_string();
        sinter_parser::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        if let Ok(binary) = sinter_spirv::write(&decoded.module) {
            sinter_spirv::read(&binary.to_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        }
    }
});
