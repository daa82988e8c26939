//! Sub-groups and collectives in OpenCL's and SPIR-V's spelling, and on AMDGCN.

use sinter_gpu::Target;
use sinter_interp::Fault;

use crate::harness::{Kernel, UNDEFINED, only};

/// Two whole sub-groups and half of one.
fn ten() -> Kernel {
    Kernel::new(Target::Spir, 10)
}

fn result_of(call: &str) -> String {
    format!("%odd = and i32 %i, 1\n%less = sub i32 %i, 2\n%r = call i32 @{call}")
}

fn sum(from: i32, to: i32) -> i32 {
    (from..to.min(10)).sum()
}

#[test]
fn sub_groups_are_cut_in_order_at_the_required_size() {
    ten().gives(&result_of("_Z18get_sub_group_sizev()"), |i| if i < 8 { 4 } else { 2 });
    ten().gives(&result_of("_Z18get_num_sub_groupsv()"), |_| 3);
    let mut kernel = ten();
    kernel.properties = "!intel_reqd_sub_group_size !{i32 8}";
    kernel.globals = "@__spirv_BuiltInSubgroupLocalInvocationId = external addrspace(1) constant i32";
    kernel.gives(&result_of("_Z25__spirv_BuiltInSubgroupIdv()"), |i| i / 8);
    kernel.gives("%r = load i32, ptr addrspace(1) @__spirv_BuiltInSubgroupLocalInvocationId", |i| i % 8);
    kernel.properties = "!intel_reqd_sub_group_size !{i32 0}";
    assert!(matches!(kernel.fault("%r = add i32 0, 0"), Fault::Unsupported(_)));
}

#[test]
fn values_are_combined_within_their_scope() {
    ten().gives(&result_of("_Z20sub_group_reduce_addi(i32 %i)"), |i| sum(i & !3, (i | 3) + 1));
    ten().gives(&result_of("_Z29work_group_scan_exclusive_addi(i32 %i)"), |i| sum(0, i));
    ten().gives(&result_of("_Z17__spirv_GroupIAddiii(i32 3, i32 1, i32 %i)"), |i| sum(i & !3, i + 1));
    ten().gives(&result_of("_Z30sub_group_clustered_reduce_addij(i32 %i, i32 2)"), |i| 2 * (i & !1) + 1);
    ten().gives(&result_of("_Z21work_group_reduce_maxi(i32 %less)"), |_| 7);
    ten().gives(&result_of("_Z21work_group_reduce_maxj(i32 %less)"), |_| -1);
    ten()
        .gives(&result_of("_Z28sub_group_scan_exclusive_mini(i32 %i)"), |i| if i % 4 == 0 { i32::MAX } else { i & !3 });
    let floats = "%x = sitofp i32 %i to float\n%y = call float @_Z17__spirv_GroupFAddiif(i32 2, i32 0, float %x)";
    ten().gives(&format!("{floats}\n%r = fptosi float %y to i32"), |_| 45);
}

#[test]
fn votes_broadcasts_and_shuffles() {
    ten().gives(&result_of("_Z13sub_group_alli(i32 %i)"), |i| (i >= 4).into());
    ten().gives(&result_of("_Z14work_group_anyi(i32 %odd)"), |_| 1);
    ten().gives(&result_of("_Z20work_group_broadcastim(i32 %less, i32 9)"), |_| 7);
    ten().gives(&result_of("_Z19sub_group_broadcastij(i32 %i, i32 1)"), |i| i & !3 | 1);
    ten().gives(&result_of("_Z21sub_group_shuffle_xorij(i32 %i, i32 1)"), |i| i ^ 1);
    let whole = Kernel::new(Target::Spir, 4);
    whole.gives(&result_of("_Z16sub_group_rotateii(i32 %i, i32 -1)"), |i| (i + 3) % 4);
    whole.gives(&result_of("_Z28intel_sub_group_shuffle_downiij(i32 %i, i32 %less, i32 3)"), |i| {
        [3, -2, -1, 0][i as usize]
    });
    whole.gives(&result_of("_Z22sub_group_shuffle_downij(i32 %i, i32 1)"), |i| if i < 3 { i + 1 } else { UNDEFINED });
}

#[test]
fn a_uniform_collective_needs_everyone_and_others_take_who_is_there() {
    let some = only("ne i32 %i, 5");
    for call in ["_Z20sub_group_reduce_addi(i32 %i)", "_Z21work_group_reduce_addi(i32 %i)"] {
        assert!(matches!(ten().fault(&(some.clone() + &result_of(call))), Fault::DivergentCollective { .. }));
    }
    let partial = some + &result_of("_Z32sub_group_non_uniform_reduce_addi(i32 %i)");
    ten().gives(&partial, |i| [6, 6, 6, 6, 17, 0, 17, 17, 17, 17][i as usize]);
}

#[test]
fn lanes_that_loop_for_longer_are_waited_for() {
    // The exit comes first in the text, and lane `i` goes round `i + 1` times.
    let body = "br label %loop
        exit:
          %all = call i32 @_Z32sub_group_non_uniform_reduce_addi(i32 100)
          %r = add i32 %all, %still
          br label %end
        loop:
          %n = phi i32 [ 0, %entry ], [ %next, %loop ]
          %still = call i32 @_Z32sub_group_non_uniform_reduce_addi(i32 1)
          %next = add i32 %n, 1
          %again = icmp ult i32 %n, %i
          br i1 %again, label %loop, label %exit
        end:";
    Kernel::new(Target::Spir, 4).gives(body, |i| 404 - i);
}

#[test]
fn a_barrier_must_be_met_in_the_same_iteration() {
    let in_round = |round: &str, call: &str| {
        format!(
            "%half = lshr i32 %i, 2
            br label %outer
            outer:
              %m = phi i32 [ 0, %entry ], [ %r, %latch ]
              br label %inner
            inner:
              %n = phi i32 [ 0, %outer ], [ %next, %inner ]
              %next = add i32 %n, 1
              %again = icmp ult i32 %n, %i
              br i1 %again, label %inner, label %test
            test:
              %now = icmp eq i32 %m, {round}
              br i1 %now, label %wait, label %latch
            wait:
              call void @{call}
              br label %latch
            latch:
              %r = add i32 %m, 1
              %more = icmp ult i32 %r, 3
              br i1 %more, label %outer, label %end
            end:"
        )
    };
    let mut kernel = ten();
    kernel.globals = "define void @helper() {\ncall void @_Z7barrierj(i32 2)\nret void }";
    for call in ["_Z7barrierj(i32 2)", "helper()"] {
        kernel.gives(&in_round("1", call), |_| 3);
        assert!(matches!(kernel.fault(&in_round("%half", call)), Fault::DivergentIteration { .. }));
    }
    kernel.gives(&in_round("%half", "_Z17sub_group_barrierj(i32 2)"), |_| 3);
}

#[test]
fn a_sub_group_barrier_orders_only_its_sub_group() {
    let exchange = |call: &str, distance| {
        format!(
            "%mine = getelementptr i32, ptr addrspace(3) @k.shared, i32 %i
            store i32 %i, ptr addrspace(3) %mine
            call {call}
            %j = xor i32 %i, {distance}
            %theirs = getelementptr i32, ptr addrspace(3) @k.shared, i32 %j
            %r = load i32, ptr addrspace(3) %theirs"
        )
    };
    let mut kernel = Kernel::new(Target::Spir, 8);
    kernel.globals = "@k.shared = internal addrspace(3) global [8 x i32] undef";
    kernel.gives(&exchange("void @_Z17sub_group_barrierj(i32 1)", 3), |i| i ^ 3);
    kernel.gives(&exchange("void @_Z22__spirv_ControlBarrieriii(i32 3, i32 3, i32 272)", 1), |i| i ^ 1);
    for racy in [
        exchange("void @_Z17sub_group_barrierj(i32 1)", 4),
        exchange("void @_Z17sub_group_barrierj(i32 2)", 1),
        exchange("i32 @_Z20sub_group_reduce_addi(i32 1)", 1),
    ] {
        assert!(matches!(kernel.fault(&racy), Fault::Race { .. }), "{racy}");
    }
}

#[test]
fn an_asynchronous_copy_gathers_elements() {
    let mut kernel = Kernel::new(Target::Spir, 4);
    kernel.globals = "@k.tile = internal addrspace(3) global [4 x i32] undef
        @table = addrspace(1) constant [7 x i32] [i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6]";
    let copy = "_Z29async_work_group_strided_copyPU3AS3iPU3AS1Kijj9ocl_event";
    let body = format!(
        "%event = call ptr @{copy}(ptr addrspace(3) @k.tile, ptr addrspace(1) @table, i32 4, i32 2, ptr null)
        call void @_Z17wait_group_eventsiP9ocl_event(i32 1, ptr null)
        %mine = getelementptr i32, ptr addrspace(3) @k.tile, i32 %i
        %r = load i32, ptr addrspace(3) %mine"
    );
    kernel.gives(&body, |i| 2 * i);
}

#[test]
fn amdgcn_has_wavefronts_of_64_unless_the_kernel_says_otherwise() {
    let mut kernel = Kernel::new(Target::Amdgcn, 128);
    let lane =
        "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n%r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)";
    kernel.gives(lane, |i| i % 64);
    let pull = "%j = add i32 %i, 1\n%at = shl i32 %j, 2\n%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %at, i32 %i)";
    kernel.gives(pull, |i| i & 64 | (i + 1) & 63);
    kernel.gives(&result_of("llvm.amdgcn.ds.swizzle(i32 %i, i32 2079)"), |i| i ^ 2);
    let first = only("ugt i32 %i, 2") + &result_of("llvm.amdgcn.readfirstlane.i32(i32 %i)");
    kernel.gives(&first, |i| if i < 3 { 0 } else { (i & 64).max(3) });
    let ballot =
        "%few = icmp ult i32 %i, 36\n%all = call i64 @llvm.amdgcn.ballot.i64(i1 %few)\n%high = lshr i64 %all, 32";
    kernel.gives(&format!("{ballot}\n%r = trunc i64 %high to i32"), |i| if i < 64 { 15 } else { 0 });
    kernel.properties = r#""target-cpu"="gfx1100""#;
    kernel.gives(lane, |i| i % 32);
}
