//! Launches of different ranges in one kernel.

use sinter_fusion::fuse;
use sinter_gpu::NdRange;

use crate::harness::*;

const FLAT_INDEX: &str = "%row = mul i64 %y, %width  %i = add i64 %row, %x";

/// Mirrors each group's elements through local memory.
fn mirror_in_groups() -> String {
    let code = "%from = getelementptr i32, ptr addrspace(1) %in, i64 %x  %v = load i32, ptr addrspace(1) %from
        %mine = getelementptr i32, ptr addrspace(3) @mirror.tile, i64 %local  store i32 %v, ptr addrspace(3) %mine
        call void @_Z7barrierj(i32 1)
        %opposite = sub i64 15, %local  %theirs = getelementptr i32, ptr addrspace(3) @mirror.tile, i64 %opposite
        %w = load i32, ptr addrspace(3) %theirs  %to = getelementptr i32, ptr addrspace(1) %out, i64 %x  store i32 %w, ptr addrspace(1) %to";
    kernel("mirror", "", code) + "@mirror.tile = internal addrspace(3) global [16 x i32] undef\n"
}

#[test]
fn a_smaller_launch_is_guarded_and_sees_its_own_size() {
    let kernels = [own(), mapper("reverse", "%last = sub i64 %width, 1  %i = sub i64 %last, %x", "%x", "%i")];
    check(
        &kernels,
        [usual("own", ["a", "temp"]), launch("reverse", &[24], &[8], ["temp", "b"])],
        &["temp moves to private memory"],
    );
}

#[test]
fn a_row_and_a_matrix_line_up_with_the_first_axis_fastest() {
    let kernels = [own(), mapper("matrix", FLAT_INDEX, "%i", "%i")];
    for local in [&[][..], &[4, 2]] {
        check(
            &kernels,
            [launch("own", &[96], &[], ["a", "temp"]), launch("matrix", &[12, 8], local, ["temp", "b"])],
            &["`matrix` has each work-item moved to the one that shares its data", "temp moves to private memory"],
        );
    }
}

#[test]
fn a_smaller_matrix_sits_in_a_corner() {
    let kernels = [mapper("pitched", "%row = mul i64 %y, 16  %i = add i64 %row, %x", "%i", "%i")];
    let launches =
        [launch("pitched", &[16, 8], &[4, 4], ["a", "temp"]), launch("pitched", &[12, 4], &[4, 4], ["temp", "b"])];
    check(&kernels, launches, &["temp moves to private memory"]);
}

#[test]
fn each_launch_keeps_its_offset() {
    let mut launches = [usual("own", ["a", "b"]), usual("own", ["c", "d"])];
    launches[1].range = NdRange::new(&[64], Some(&[16]), Some(&[7])).unwrap();
    check(&[own()], launches, &["`own` runs beside the others, in a part of the range of its own"]);
}

#[test]
fn each_launch_gets_its_own_local_variable_named_after_the_kernel() {
    let (module, fusion) = fused(
        &[mirror_in_groups()],
        &plan([usual("mirror", ["a", "temp"]), launch("mirror", &[32], &[16], ["temp", "b"])]),
    );
    let variables =
        module.globals().filter(|&global| module[global].address_space() == 3).map(|global| module.global_text(global));
    assert_eq!(variables.filter(|name| name.starts_with(&format!("{}.", fusion.plan.launches[0].kernel))).count(), 2);
    assert_eq!(fusion.groups.len(), 1);
}

#[test]
fn groups_that_work_together_are_never_resized() {
    let kernels = [mirror_in_groups(), kernel("wait", "", "call void @_Z7barrierj(i32 1)")];
    let expected = "`wait` stays apart from `mirror`: no range keeps the work-groups and ids that each of them needs";
    check(&kernels, [usual("mirror", ["a", "b"]), launch("wait", &[64], &[32], ["c", "d"])], &[expected]);
    let both = plan([usual("mirror", ["a", "b"]), launch("wait", &[8, 8], &[4, 4], ["c", "d"])]);
    assert_eq!(fused(&kernels, &both).1.groups.len(), 1, "groups of 16 and of 4 by 4 have the same members");
}

#[test]
fn an_open_local_size_stays_open_unless_a_barrier_needs_one() {
    let kernels = [own(), adder("total", "", ["%x", "0"], "%x")];
    let local_size = |second| {
        fused(&kernels, &plan([launch("own", &[64], &[], ["a", "mid"]), launch(second, &[64], &[], ["mid", "b"])]))
            .1
            .plan
            .launches[0]
            .range
            .local()
    };
    assert_eq!((local_size("own"), local_size("total")), (None, Some([64, 1, 1])));
}

#[test]
fn work_items_that_skip_a_barrier_must_not_meet_a_later_one() {
    let groups = |len: u32| {
        let code = format!(
            "%inside = icmp ult i64 %x, {len}  br i1 %inside, label %go, label %end  go: call void @_Z7barrierj(i32 1)  {} br label %end  end:",
            copy("%x", "%x", "")
        );
        let plan = plan([usual("early", ["a", "b"]), usual("mirror", ["b", "c"])]);
        fuse(&mut module(&[kernel("early", "", &code), mirror_in_groups()]), &plan, &aggressive()).unwrap().groups.len()
    };
    assert_eq!((groups(48), groups(50)), (1, 2));
}

#[test]
fn ids_may_come_from_builtin_variables() {
    let code = "%ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId  %column = extractelement <3 x i64> %ids, i32 0
        %line = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, i64 8)
        %row = mul i64 %line, 8  %i = add i64 %row, %column";
    let variable = "@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>\n".to_owned();
    let launches = [usual("own", ["a", "temp"]), launch("matrix", &[8, 4], &[], ["temp", "b"])];
    check(
        &[variable, own(), mapper("matrix", code, "%i", "%i")],
        launches,
        &["`matrix` has each work-item moved to the one that shares its data", "temp moves to private memory"],
    );
}
