//! Inline PTX that only loads or stores.

use sinter_gpu::ptx::{CacheOperator, Direction, Element, ElementKind, MemoryAccess, Operand, Semantics, StateSpace};

fn access(result: &str, text: &str, constraints: &str, arguments: &str) -> Option<MemoryAccess> {
    let call = format!(r#"call {result} asm "{text}", "{constraints}"({arguments})"#);
    let source = format!("define void @f(ptr %p, i32 %n, i64 %w, float %x) {{ {call}  ret void }}");
    let module = sinter_parser::parse(source).unwrap();
    let body = module.body(module.find_function("f").unwrap()).unwrap();
    MemoryAccess::of_call(&module, body, body.first_inst(body.entry()).unwrap())
}

#[test]
fn a_load_names_its_address_and_its_results() {
    let load = access("float", "ld.global.cs.f32 $0, [$1];", "=f,l", "ptr %p").unwrap();
    assert_eq!((load.direction, load.address, load.offset, load.bytes()), (Direction::Load, 0, 0, 4));
    assert_eq!((load.space, load.cache), (StateSpace::Global, Some(CacheOperator::Streaming)));
    assert_eq!((load.semantics, load.non_coherent, load.values), (Semantics::Weak, false, vec![Operand::Result(0)]));

    let text = r"{\0A\09ld.global.nc.L1::no_allocate.v2.s16 {${1}, ${0}}, [${2} + -0x10];\0A}";
    let pair = access("{i32, i16}", text, "=&r,=h,l,~{memory}", "i64 %w").unwrap();
    assert_eq!((pair.offset, pair.bytes(), pair.non_coherent), (-16, 4, true));
    assert_eq!(pair.element, Element { kind: ElementKind::Signed, bytes: 2 });
    assert_eq!(pair.values, [Operand::Result(1), Operand::Result(0)]);

    let hinted =
        access("i32", "ld.acquire.gpu.L2::cache_hint.u32 $0, [$2+$3], $1;", "=r,l,l,n", "i64 %w, ptr %p, i32 8");
    let hinted = hinted.unwrap();
    assert_eq!((hinted.address, hinted.offset), (1, 8));
    assert_eq!((hinted.space, hinted.semantics), (StateSpace::Generic, Semantics::Acquire));
}

#[test]
fn a_store_names_its_values() {
    for policy in ["", ", $2"] {
        let text = format!("st.volatile.shared.v4.b32 [$1+32], {{$0, $1, 7, $0}}{policy};");
        let store = access("void", &text, "f,r,l", "float %x, i32 %n, i64 %w").unwrap();
        assert_eq!((store.direction, store.address, store.offset, store.bytes()), (Direction::Store, 1, 32, 16));
        assert_eq!((store.space, store.semantics), (StateSpace::Shared, Semantics::Volatile));
        let [x, n] = [0, 1].map(Operand::Argument);
        assert_eq!(store.values, [x, n, Operand::Immediate(7), x]);
    }
}

#[test]
fn anything_else_is_not_recognised() {
    for text in [
        "ld.global.f32 $0, [$1]; bar.sync 0;",
        "@p ld.global.f32 $0, [$1];",
        "ld.global.f32 $0, [table];",
        "ld.global.f32 $0, [$1+010];",
        "ld.global.f32 $0, [$1+$2];",
        "ld.global.f32 $0, [$1].unified;",
        "ld.global.f32 $0, [$3];",
        "ld.global.f32 $2, [$1];",
        "ld.global.f64 $0, [$1];",
        "ld.global.u8 $0, [$1];",
        "ld.global.v2.f32 {$0, $0}, [$1];",
        "ld.global.shared.f32 $0, [$1];",
        "ld.shared::cluster.f32 $0, [$1];",
        "ld.mmio.relaxed.sys.f32 $0, [$1];",
        "ld.param.f32 $0, [$1];",
        "st.global.u32 [$1], $2;",
        "atom.global.add.f32 $0, [$1], $2;",
        "mov.f32 $0, $2;",
        "",
    ] {
        assert_eq!(access("float", text, "=f,l,r", "ptr %p, i32 %n"), None, "{text}");
    }
    assert_eq!(access("float", "ld.f32 $0, [$1];", "=f,*m", "ptr elementtype(float) %p"), None);
}
