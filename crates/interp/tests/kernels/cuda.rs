//! What CUDA's kernels use: warps, threads that return early, `extern __shared__`, intrinsics and inline PTX.

use sinter_gpu::Target;
use sinter_interp::Fault;

use crate::harness::{Kernel, UNDEFINED, only};

fn block() -> Kernel {
    Kernel::new(Target::Nvptx, 64)
}

fn nvvm(call: &str) -> String {
    format!("%r = call i32 @llvm.nvvm.{call}")
}

/// The bits of the float that a call gives.
#[track_caller]
fn float(call: &str) -> u32 {
    Kernel::new(Target::Nvptx, 1).run(&format!("%x = call float {call}\n%r = bitcast float %x to i32")).unwrap()[0]
        as u32
}

#[test]
fn a_shuffle_stays_within_its_segment() {
    // CUDA's `width` of 8 is the segment mask 24, from bit 8.
    let shuffle = |mode, by, bound: i32| {
        nvvm(&format!("shfl.sync.{mode}.i32(i32 -1, i32 %i, i32 {by}, i32 {})", 24 << 8 | bound))
    };
    block().gives(&shuffle("idx", 10, 31), |i| i & !7 | 2);
    block().gives(&shuffle("down", 3, 31), |i| if i % 8 < 5 { i + 3 } else { i });
    block().gives(&shuffle("up", 3, 0), |i| if i % 8 < 3 { i } else { i - 3 });
    block().gives(&shuffle("bfly", 8, 31), |i| i & !8);
    let tested = "%both = call {i32, i1} @llvm.nvvm.shfl.sync.down.i32p(i32 -1, i32 %i, i32 1, i32 31)";
    block().gives(&format!("{tested}\n%in = extractvalue {{i32, i1}} %both, 1\n%r = zext i1 %in to i32"), |i| {
        (i % 32 < 31).into()
    });
}

#[test]
fn votes_matches_and_reductions() {
    let few = "%few = icmp ult i32 %i, 35\n%quad = lshr i32 %i, 2\n";
    block().gives(&(few.to_owned() + &nvvm("vote.ballot.sync(i32 -1, i1 %few)")), |i| if i < 32 { -1 } else { 7 });
    block().gives(&(few.to_owned() + &nvvm("match.any.sync.i32(i32 -1, i32 %quad)")), |i| 15 << (i & 28));
    block().gives(&nvvm("redux.sync.umax(i32 %i, i32 -1)"), |i| i | 31);
    block().gives(&nvvm("read.ptx.sreg.lanemask.lt()"), |i| !(-1 << (i % 32)));
}

#[test]
fn a_thread_that_has_returned_counts_as_present() {
    let some = only("ult i32 %i, 35");
    let if_left = |value: fn(i32) -> i32| move |i| if i < 35 { value(i) } else { 0 };
    block().gives(&(some.clone() + &nvvm("barrier0.popc(i32 1)")), if_left(|_| 35));
    block().gives(&(some.clone() + &nvvm("activemask()")), if_left(|i| if i < 32 { -1 } else { 7 }));
    block().gives(&(some.clone() + &nvvm("shfl.sync.idx.i32(i32 -1, i32 %i, i32 0, i32 31)")), if_left(|i| i & 32));
    let from_gone = some + &nvvm("shfl.sync.bfly.i32(i32 -1, i32 %i, i32 1, i32 31)");
    block().gives(&from_gone, if_left(|i| if i < 34 { i ^ 1 } else { UNDEFINED }));
}

#[test]
fn a_thread_that_goes_elsewhere_does_not() {
    let apart = |first: &str, second: &str| {
        let branch = "%low = icmp ult i32 %i, 16\nbr i1 %low, label %first, label %second";
        format!(
            "{branch}\nfirst:\ncall {first}\nbr label %end\nsecond:\ncall {second}\nbr label %end\nend:\n%r = add i32 0, 1"
        )
    };
    let shuffle = |mode, mask| format!("i32 @llvm.nvvm.shfl.sync.{mode}.i32(i32 {mask}, i32 0, i32 0, i32 31)");
    let (aligned, anywhere) = ("void @llvm.nvvm.barrier0()", "void @llvm.nvvm.barrier.sync(i32 0)");
    assert!(matches!(block().fault(&apart(aligned, aligned)), Fault::DivergentBarrier { .. }));
    assert!(matches!(
        block().fault(&apart(&shuffle("idx", -1), &shuffle("down", -1))),
        Fault::DivergentCollective { .. }
    ));
    assert!(matches!(block().fault(&apart(&shuffle("idx", 1), aligned)), Fault::Undefined(_)));
    block().gives(&apart(anywhere, anywhere), |_| 1);
    block().gives(&apart(&shuffle("idx", -1), &shuffle("idx", -1)), |_| 1);
    Kernel::new(Target::Nvptx, 32).gives(&apart(&shuffle("idx", 0xFFFF), &shuffle("down", !0xFFFF)), |_| 1);
}

#[test]
fn extern_shared_arrays_are_one_memory_of_the_launchs_size() {
    let mut kernel = Kernel::new(Target::Nvptx, 32);
    kernel.globals = "@a = external addrspace(3) global [0 x i32]\n@b = external addrspace(3) global [0 x float]";
    let exchange = |distance| {
        format!(
            "%mine = getelementptr i32, ptr addrspace(3) @a, i32 %i
            store i32 %i, ptr addrspace(3) %mine
            %half = and i32 %i, 16
            %tile = shl i32 65535, %half
            call void @llvm.nvvm.bar.warp.sync(i32 %tile)
            %j = xor i32 %i, {distance}
            %theirs = getelementptr i32, ptr addrspace(3) @b, i32 %j
            %r = load i32, ptr addrspace(3) %theirs"
        )
    };
    kernel.dynamic_local = 128;
    kernel.gives(&exchange(15), |i| i ^ 15);
    assert!(matches!(kernel.fault(&exchange(16)), Fault::Race { .. }));
    kernel.dynamic_local = 124;
    assert!(matches!(kernel.fault(&exchange(1)), Fault::OutOfBounds { offset: 124, len: 124, .. }));
}

#[test]
fn inline_ptx_loads_and_stores() {
    let body = r#"%less = sub i32 %i, 2
        call void asm "st.global.cs.v2.u16 [$0], {$1, 7};", "l,r"(ptr addrspace(1) %own, i32 %less)
        %number = ptrtoint ptr addrspace(1) %own to i64
        %low = call i32 asm "ld.global.nc.s16 $0, [$1];", "=r,l"(i64 %number)
        %high = call i32 asm "ld.u8 $0, [$1+2];", "=r,l"(i64 %number)
        %r = mul i32 %low, %high"#;
    block().gives(body, |i| 7 * (i - 2));
    let wide = r#"%pair = call {i32, i32} asm "ld.global.v2.u32 {$0, $1}, [$2];", "=r,=r,l"(ptr addrspace(1) %own)
        %r = extractvalue {i32, i32} %pair, 1"#;
    assert!(matches!(block().fault(wide), Fault::Misaligned { offset: 4, align: 8, .. }));
    assert!(matches!(block().fault(r#"%r = call i32 asm "mov.u32 $0, %smid;", "=r"()"#), Fault::Unsupported(_)));
}

#[test]
fn float_intrinsics_round_and_flush_as_their_names_say() {
    let third = |mode| float(&format!("@llvm.nvvm.div.{mode}.f(float 1.0, float 3.0)"));
    assert_eq!(["rn", "rz", "rp", "rm"].map(third), [0x3EAA_AAAB, 0x3EAA_AAAA, 0x3EAA_AAAB, 0x3EAA_AAAA]);
    let root = |mode| float(&format!("@llvm.nvvm.sqrt.{mode}.f(float 2.0)"));
    assert_eq!(["rn", "rz", "rp"].map(root), [0x3FB5_04F3, 0x3FB5_04F3, 0x3FB5_04F4]);
    let tiny = |mode| float(&format!("@llvm.nvvm.mul.{mode}.f(float 0x3810000000000000, float -0.5)"));
    assert_eq!(["rn", "rn.ftz"].map(tiny), [0x8040_0000, 0x8000_0000]);
    assert_eq!(float("@llvm.nvvm.i2f.rp(i32 16777217)"), 16_777_218_f32.to_bits());
    assert_eq!(float("@llvm.nvvm.round.f(float 2.5)"), 2_f32.to_bits());
    assert_eq!(float("@llvm.nvvm.saturate.f(float 2.5)"), 1_f32.to_bits());
    assert_eq!(float(r#"asm "{ cvt.f32.f16 $0, $1;}", "=f,h"(i16 15872)"#), 1.5_f32.to_bits());
    assert_eq!(float(r#"asm "rcp.approx.ftz.f32 $0,$1;", "=f,f"(float 4.0)"#), 0.25_f32.to_bits());
}

#[test]
fn integer_and_memory_intrinsics() {
    let one = Kernel::new(Target::Nvptx, 1);
    for (call, expected) in [
        ("f2i.rm(float -1.5)", -2),
        ("f2ui.rn(float -1.5)", 0),
        ("d2i.rn(double 0x7FF8000000000000)", i32::MIN),
        ("d2i.hi(double 1.0)", 0x3FF0_0000),
        ("mulhi.ui(i32 -1, i32 4)", 3),
        ("mulhi.i(i32 -1, i32 4)", -1),
        ("prmt(i32 128, i32 9, i32 4228)", 0x0080_FF09),
        ("sad.i(i32 -1, i32 4, i32 10)", 15),
        ("popc.ll(i64 -1)", 64),
    ] {
        one.gives(&nvvm(call), |_| expected);
    }
    let count = "%old = call i32 @llvm.nvvm.atomic.add.gen.i.cta.i32.p1(ptr addrspace(1) %out, i32 5)\n";
    one.gives(&(count.to_owned() + &nvvm("ldg.global.i.i32.p1(ptr addrspace(1) %out, i32 4)")), |_| 5);
}
