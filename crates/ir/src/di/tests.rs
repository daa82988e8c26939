//! Consistency of the table, and samples of what LLVM does.

use super::{FieldType, Kind, Vocabulary, dw, operation_arity};

#[test]
fn kinds_and_fields_are_found_by_name() {
    for &kind in Kind::ALL {
        assert_eq!(Kind::from_name(kind.name().as_bytes()), Some(kind));
        for (index, field) in kind.fields().iter().enumerate() {
            assert_eq!(kind.field_index(field.name), Some(index), "{kind:?}.{}", field.name);
        }
        assert_eq!(kind.field_index("lint"), None);
    }
}

#[test]
fn every_field_that_may_hold_a_node_is_numbered_once() {
    for &kind in Kind::ALL {
        let mut numbered = kind.numbering_order().to_vec();
        numbered.sort_unstable();
        let nodes = kind.fields().iter().zip(0..).filter(|(field, _)| {
            matches!(field.ty, FieldType::Node | FieldType::SignedOrNode | FieldType::UnsignedOrNode)
        });
        assert_eq!(numbered, nodes.map(|(_, index)| index).collect::<Vec<u8>>(), "{kind:?}");
    }
}

#[test]
fn a_file_is_numbered_before_the_scope_that_is_printed_first() {
    assert_eq!(Kind::LexicalBlock.numbering_order(), [1, 0]);
}

#[test]
fn words_and_numbers_correspond() {
    let of_fields = Kind::ALL.iter().flat_map(|kind| kind.fields()).filter_map(|field| match field.ty {
        FieldType::Enum(vocabulary) | FieldType::Flags(vocabulary) => Some(vocabulary),
        _ => None,
    });
    for vocabulary in of_fields.chain([Vocabulary::Operation, Vocabulary::Virtuality]) {
        for &(name, value) in vocabulary.words() {
            assert_eq!((vocabulary.name(value), vocabulary.value(name.as_bytes())), (Some(name), Some(value)));
        }
    }
    assert_eq!(Vocabulary::Language.value(b"DW_LANG_OpenCL"), Some(0x15));
    assert_eq!(Vocabulary::Tag.value(b"DW_LANG_OpenCL"), None);
}

#[test]
fn flags_of_several_bits_are_split_off_first() {
    let split = |bits| {
        let (names, leftover) = Vocabulary::Flags.split_flags(bits);
        (names.collect::<Vec<_>>().join(" | "), leftover)
    };
    assert_eq!(split(0), (String::new(), 0));
    assert_eq!(split(0x20_0105), ("DIFlagPrivate | DIFlagFwdDecl | DIFlagPrototyped".into(), 0x20_0000));
    assert_eq!(
        split(0x3_002f),
        ("DIFlagPublic | DIFlagVirtualInheritance | DIFlagIndirectVirtualBase | DIFlagAppleBlock".into(), 0)
    );
}

#[test]
fn operations_take_their_arguments() {
    assert_eq!([dw::DW_OP_deref, dw::DW_OP_breg7, dw::DW_OP_LLVM_fragment].map(operation_arity), [0, 1, 2]);
}
