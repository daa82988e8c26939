//! No input makes parsing, verifying or printing panic, and a file read in pieces gives what its whole text does.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(module) = sinter_parser::parse(text) {
        let _ = module.verify();
        let _ = module.write_to(&mut std::io::sink());
    }
    let printed = |read: sinter_parser::Verified| read.module.to_string();
    let in_pieces = sinter_parser::read_verified(std::io::Cursor::new(text), &Default::default()).unwrap();
    assert_eq!(in_pieces.map(printed), sinter_parser::parse_verified(text, &Default::default()).map(printed));
});
