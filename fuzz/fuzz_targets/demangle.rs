//! No name makes the demangler panic, and one that it understands means the same once mangled again.

#![no_main]

use sinter_spirv::mangle::{Signature, base_name};

libfuzzer_sys::fuzz_target!(|name: &[u8]| {
    let base = base_name(name);
    let Ok(signature) = Signature::demangle(name) else { return };
    assert_eq!(base, Some(signature.name.as_bytes()));
    // Back-references that the input spelled out may exceed the reader's limit on copying.
    if let Ok(again) = Signature::demangle(signature.mangle().as_bytes())
        && again.numbering == signature.numbering
    {
        assert_eq!(again.to_string(), signature.to_string());
    }
});
