//! Builtin names, demangled and mangled.

use sinter_spirv::mangle::DemangleError::*;
use sinter_spirv::mangle::{DemangleError, Numbering, Qualifiers, Scalar, Signature, Type, base_name};

fn demangle(mangled: &str) -> Result<Signature, DemangleError> {
    Signature::demangle(mangled.as_bytes())
}

/// Checks both directions.
#[track_caller]
fn check(mangled: &str, demangled: &str) -> Signature {
    let signature = demangle(mangled).unwrap();
    assert_eq!(signature.to_string(), demangled);
    assert_eq!(signature.mangle(), mangled);
    signature
}

#[test]
fn scalars_and_ellipses() {
    check("_Z16get_sub_group_idv", "get_sub_group_id()");
    check("_Z1fz", "f(...)");
    check("_Z1fPU3AS2Kcz", "f(char const AS2*, ...)");
    check("_Z1fDhDF16_DF16bDB7_DU7_", "f(half, _Float16, std::bfloat16_t, _BitInt(7), unsigned _BitInt(7))");
    check("_Z1fbaxy", "f(bool, signed char, long long, unsigned long long)");
}

#[test]
fn back_references_give_the_declared_types() {
    let double3 = Type::Vector(3, Scalar::Double);
    let source = Qualifiers { constant: true, ..Qualifiers::in_space(3) };
    let copy = check(
        "_Z4copyPU3AS1Dv3_dPU3AS3KS_m9ocl_eventS1_",
        "copy(double vector[3] AS1*, double vector[3] const AS3*, unsigned long, ocl_event, double vector[3] AS1*)",
    );
    let target = Type::pointer(double3.clone(), Qualifiers::in_space(1));
    let pointers = [target.clone(), Type::pointer(double3.clone(), source)];
    let others = [Scalar::ULong.into(), Type::named("ocl_event"), target];
    assert_eq!(copy, Signature::new("copy", pointers.into_iter().chain(others)));
    assert_eq!(copy.params.types[1].pointee(), Some((&double3, source)));

    let modf = check("_Z4modfDv3_dPS_", "modf(double vector[3], double vector[3]*)");
    assert_eq!(modf.params.types[1].pointee(), Some((&double3, Qualifiers::default())));
    check("_Z3mixDv2_fS_S_", "mix(float vector[2], float vector[2], float vector[2])");
}

#[test]
fn back_references_count_in_base_36() {
    let vectors = (1..=40).chain([1, 2, 12, 38]).map(|len| Type::Vector(len, Scalar::Int));
    let signature = Signature::new("f", vectors);
    assert!(signature.mangle().ends_with("Dv40_iS_S0_SA_S10_"));
    assert_eq!(demangle(&signature.mangle()), Ok(signature));
}

#[test]
fn qualifiers_keep_their_order_and_take_one_entry() {
    check("_Z1fPU4AS10rVKDhS0_", "f(half const volatile restrict AS10*, half const volatile restrict AS10*)");
    check("_Z1fPU3AS4VU7_AtomicjS_", "f(unsigned int _Atomic volatile AS4*, unsigned int _Atomic)");
    check("_Z1fPU3AS0fPfS0_", "f(float AS0*, float*, float AS0*)");
    check("_Z1fPVU3AS1iS0_", "f(int AS1 volatile*, int AS1 volatile*)");
    check("_Z1fPU3AS115__spirv_Pipe__0", "f(__spirv_Pipe__0 AS1*)");
}

#[test]
fn nested_names_share_prefixes() {
    check("_Z1fN1a1b1cENS_1dENS0_1eES1_S_", "f(a::b::c, a::d, a::b::e, a::b::c, a)");
}

#[test]
fn blocks() {
    check("_Z1fU13block_pointerFvvES0_", "f(void () block_pointer, void () block_pointer)");
    check("_Z1fU13block_pointerFvPU3AS3vzES0_", "f(void (void AS3*, ...) block_pointer, void AS3*)");
}

#[test]
fn clang_counts_private_pointees() {
    let mut exchange = check(
        "_Z8exchangePU3AS3VU7_AtomiclPll12memory_orderS4_",
        "exchange(long _Atomic volatile AS3*, long*, long, memory_order, memory_order)",
    );
    assert_eq!(exchange.numbering, Numbering::CountPrivate);
    exchange.numbering = Numbering::Standard;
    assert!(exchange.mangle().ends_with("S3_"));
}

#[test]
fn redundant_spellings_are_written_as_compilers_do() {
    assert_eq!(demangle("_Z1gPU3AS1Dv4_fPU3AS1S_").unwrap().mangle(), "_Z1gPU3AS1Dv4_fS1_");
}

#[test]
fn the_base_name_is_cut_by_length() {
    assert_eq!(base_name(b"_Z6vload2mPU3AS2Kc"), Some(&b"vload2"[..]));
    assert_eq!(base_name(b"_Z3maxIiET_S0_S0_"), Some(&b"max"[..]));
    for name in ["", "_Z", "_Z0", "_Z4abs", "_Z03absi", "_ZN1a1bEv", "_Z99999999999999999999f"] {
        assert_eq!(base_name(name.as_bytes()), None, "{name}");
    }
}

#[test]
fn other_names_are_errors() {
    assert_eq!(demangle("printf"), Err(NotMangled));
    assert_eq!(demangle("_ZN1a1bEv"), Err(NotUnderstood { offset: 2 }));
    for name in ["_Z1f", "_Z1fRi", "_Z1fIiEvv", "_Z1fU3fooi"] {
        assert_eq!(demangle(name), Err(NotUnderstood { offset: 4 }), "{name}");
    }
    for name in ["_Z1fvi", "_Z1fiv", "_Z1fzi", "_Z1fiE", "_Z1fi.1", "_Z1fP"] {
        assert_eq!(demangle(name), Err(NotUnderstood { offset: 5 }), "{name}");
    }
    assert_eq!(demangle("_Z1fiS_"), Err(DanglingReference { offset: 5 }));
    assert_eq!(demangle("_Z1fPiSZZZZZZZZZZZZZZZZZZZZ_"), Err(DanglingReference { offset: 6 }));
}

#[test]
fn size_and_depth_are_bounded() {
    let digits = || ('0'..='9').chain('A'..='Z');
    let doubling: String = digits().map(|last| format!("FvS{last}_S{last}_E")).collect();
    assert_eq!(demangle(&format!("_Z1fPPi{doubling}")), Err(TooComplex));
    assert_eq!(demangle(&format!("_Z1f{}i", "P".repeat(100_000))), Err(TooComplex));
    assert_eq!(demangle(&format!("_Z1f{0}i{0}SX_", "P".repeat(35))), Err(TooComplex));
    assert_eq!(demangle(&format!("_Z1fN{}E", "1a".repeat(100_000))), Err(TooComplex));
}

#[test]
fn damaged_names_are_refused_or_mangle_to_the_same_types() {
    let name = b"_Z1fPU3AS4VU7_AtomiciDv4_fN1a1bENS3_1cEU13block_pointerFvS2_zEDB9_";
    let mut understood = 0;
    for index in 0..name.len() {
        let mut damaged = name.to_vec();
        for byte in *b"019_ADEFKNPSUVivz\xff" {
            damaged[index] = byte;
            for signature in [&damaged[..], &damaged[..=index]].into_iter().flat_map(Signature::demangle) {
                assert_eq!(demangle(&signature.mangle()).unwrap().params, signature.params);
                understood += 1;
            }
        }
    }
    assert!(understood > 100);
}
