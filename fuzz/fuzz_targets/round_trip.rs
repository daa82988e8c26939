//! What is printed of a valid module is valid, and prints the same again.

#![no_main]

use sinter_parser::{Options, parse_verified};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(first) = parse_verified(text, &Options::default()) {
        let printed = first.module.to_string();
        // Text that never spells a pointer does not show which style it has.
        let mut options = Options::default();
        options.opaque_pointers = !first.module.dialect.typed_pointers;
        let second = parse_verified(&printed, &options).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(second.module.to_string(), printed);
    }
});
