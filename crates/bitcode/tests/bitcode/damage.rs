//! Damaged and hostile files get an error with its place, quickly.

use sinter_bitcode::{MAX_NESTING, read, write};
use sinter_ir::{GlobalData, GlobalKind, Module, Type, Variable};

use crate::{encoded, produced_by};

#[test]
fn every_cut_is_an_error_inside_the_file() {
    let bytes = encoded("@g = global i8 1\ndefine i8 @f() { %x = load i8, ptr @g  ret i8 %x }");
    for len in 0..bytes.len() {
        let error = read(&bytes[..len]).expect_err("a part of the file was read as a module");
        assert!(error.bit_offset() <= 8 * len as u64, "{error}");
    }
}

#[test]
fn no_flipped_bit_causes_a_panic() {
    let mut refused = 0;
    for version in [7, 22] {
        let mut bytes = produced_by(version);
        for bit in (0..8 * bytes.len()).step_by(5) {
            bytes[bit / 8] ^= 1 << (bit % 8);
            match read(&bytes) {
                Ok(module) if module.verify().is_ok() => _ = (module.to_string(), write(&module)),
                Ok(_) => {}
                Err(_) => refused += 1,
            }
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
    assert!(refused > 1000);
}

#[test]
fn an_error_says_where_the_damage_is() {
    let mut bytes = produced_by(22);
    // The length of the module's block, which follows the magic number and the producer's name.
    let module_at = 12 + 4 * usize::from(bytes[8]);
    bytes[module_at + 7] = 0x7F;
    let error = read(&bytes).unwrap_err();
    assert_eq!(error.bit_offset(), 8 * module_at as u64);
    let expected = "this block is longer than what holds it; is the file cut short?";
    assert_eq!(error.to_string(), format!("at bit {} (byte {module_at:#x}): {expected}", 8 * module_at));
}

#[test]
fn several_modules_in_one_file_are_refused() {
    let bytes = produced_by(22);
    assert!(read(&[&bytes[..], &bytes[4..]].concat()).unwrap_err().message().contains("several modules"));
}

/// A module with a variable of the type that `wrap` makes of `i8` in so many steps.
fn nested(steps: usize, wrap: impl Fn(&Module, Type) -> Type) -> Vec<u8> {
    let mut module = Module::default();
    let ty = (0..steps).fold(Type::I8, |inner, _| wrap(&module, inner));
    module.add_global(GlobalData::new(None, ty, 0, GlobalKind::Variable(Variable::new(None))));
    write(&module).unwrap()
}

#[test]
fn nesting_has_a_limit() {
    let array = |module: &Module, inner| module.array_type(inner, 1);
    assert!(read(&nested(MAX_NESTING, array)).is_ok());
    assert!(read(&nested(MAX_NESTING + 1, array)).unwrap_err().message().contains("at most 256 deep"));
}

#[test]
fn a_small_file_cannot_stand_for_a_huge_module() {
    let doubled = nested(100, |module, inner| module.struct_type(&[inner, inner]));
    assert!(doubled.len() < 1000);
    assert!(read(&doubled).unwrap_err().message().contains("far larger than its own size"));
}
