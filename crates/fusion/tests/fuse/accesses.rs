//! Which dependences stay within a work-item or a group.

use sinter_fusion::Reach;
use sinter_gpu::plan::Arg;

use crate::harness::*;

/// Runs `@own` into `mid`, and then `@next` from it.
#[track_caller]
fn after_own(next: String, expected: Reach) {
    assert_eq!(reach_in_place(&[own(), next], [usual("own", ["a", "mid"]), usual("next", ["mid", "b"])]), expected);
}

#[test]
fn an_own_element_needs_nothing_however_it_is_spelled() {
    let spellings = [
        "%narrow = trunc i64 %x to i32  %i = sext i32 %narrow to i64",
        "%high = shl i64 %x, 32  %i = ashr i64 %high, 32",
        "%first = shl i64 %group, 4  %i = or i64 %first, %local",
        "%rows = udiv i64 %x, 5  %rest = urem i64 %x, 5  %whole = mul i64 %rows, 5  %i = add i64 %whole, %rest",
        "%i = call i64 @_Z3minmm(i64 %x, i64 63)",
        "%pair = insertelement <2 x i64> <i64 0, i64 1>, i64 %x, i32 0  %more = add <2 x i64> %pair, <i64 -1, i64 0>
         %i = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %more)",
    ];
    spellings.into_iter().for_each(|code| after_own(mapper("next", code, "%i", "%x"), Reach::Item));
}

#[test]
fn another_element_of_the_group_needs_a_barrier() {
    let code = "%ahead = add i64 %local, 1  %turned = urem i64 %ahead, 16  %first = mul i64 %group, 16  %i = add i64 %first, %turned";
    after_own(mapper("next", code, "%i", "%x"), Reach::Group);
}

#[test]
fn a_neighbour_may_be_in_another_group() {
    after_own(mapper("next", "%i = add i64 %x, 1", "%i", "%x"), Reach::Launch);
}

#[test]
fn elements_that_nobody_wrote_are_no_dependence() {
    after_own(mapper("next", "%i = sub i64 200, %x", "%i", "%x"), Reach::Item);
}

#[test]
fn an_index_that_wraps_round_is_not_taken_for_its_own() {
    after_own(mapper("next", "%narrow = trunc i64 %x to i5  %i = zext i5 %narrow to i64", "%i", "%x"), Reach::Launch);
}

#[test]
fn a_loaded_index_may_be_anything() {
    let code = "%slot = getelementptr i8, ptr addrspace(1) %in, i64 1000  %byte = load i8, ptr addrspace(1) %slot  %i = zext i8 %byte to i64";
    after_own(mapper("next", code, "%i", "%x"), Reach::Launch);
}

#[test]
fn a_branch_keeps_a_neighbour_within_the_group() {
    let code = format!(
        "%inner = icmp ult i64 %local, 15  br i1 %inner, label %go, label %end  go: %i = add i64 %x, 1  {} br label %end  end:",
        copy("%i", "%x", "")
    );
    after_own(kernel("next", "", &code), Reach::Group);
}

#[test]
fn overwriting_what_everyone_reads_is_refused_unless_there_is_one_group() {
    let kernels = [mapper("broadcast", "", "0", "%x"), own()];
    let launches = |global| {
        [launch("broadcast", &[global], &[16], ["gains", "a"]), launch("own", &[global], &[16], ["gains", "gains"])]
    };
    assert_eq!([64, 16].map(|global| reach_in_place(&kernels, launches(global))), [Reach::Launch, Reach::Group]);
}

#[test]
fn two_writes_keep_their_order() {
    let kernels = [own(), mapper("mirror", "%i = sub i64 63, %x", "%x", "%i")];
    assert_eq!(reach_in_place(&kernels, [usual("own", ["a", "out"]), usual("mirror", ["b", "out"])]), Reach::Launch);
}

#[test]
fn an_atomic_sum_is_complete_only_when_its_launch_ends() {
    let kernels = [
        kernel("count", "", "%old = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic"),
        mapper("read", "", "0", "%x"),
    ];
    let expected = "`read` stays apart from `count`: it reads total[0], which another work-group may write";
    check(&kernels, [usual("count", ["a", "total"]), usual("read", ["total", "b"])], &[expected]);
}

fn looping(name: &str, start: &str, step: &str, end: &str) -> String {
    let code = format!(
        "%first = {start}  %end = {end}  br label %loop
         loop: %i = phi i64 [%first, %entry], [%next, %loop]  {}
         %next = add i64 %i, {step}  %again = icmp ult i64 %next, %end  br i1 %again, label %loop, label %done  done:",
        copy("%i", "%i", "")
    );
    kernel(name, "", &code)
}

#[test]
fn loops_over_own_elements_need_nothing() {
    for each in [
        looping("each", "add i64 %x, 0", "%width", "add i64 0, 250"),
        looping("each", "mul i64 %x, 3", "1", "add i64 %first, 3"),
    ] {
        assert_eq!(reach_in_place(&[each], [usual("each", ["a", "mid"]), usual("each", ["mid", "b"])]), Reach::Item);
    }
}

#[test]
fn loops_that_share_out_elements_differently_cannot_stay_in_place() {
    let kernels = [
        looping("strided", "add i64 %x, 0", "%width", "add i64 0, 256"),
        looping("blocked", "mul i64 %x, 4", "1", "add i64 %first, 4"),
    ];
    assert_eq!(
        reach_in_place(&kernels, [usual("strided", ["a", "mid"]), usual("blocked", ["mid", "b"])]),
        Reach::Launch
    );
}

#[test]
fn accesses_are_followed_into_helpers() {
    let helper = format!(
        "define void @helper(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %i) noinline {{ {} ret void }}",
        copy("%i", "%i", "")
    );
    after_own(
        kernel("next", "", "call void @helper(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %x)") + &helper,
        Reach::Item,
    );
}

#[test]
fn a_pointer_that_escapes_may_be_used_for_anything() {
    let code = "%number = ptrtoint ptr addrspace(1) %in to i64  %moved = xor i64 %number, 4  %hidden = inttoptr i64 %moved to ptr addrspace(1)
        %v = load i32, ptr addrspace(1) %hidden  %to = getelementptr i32, ptr addrspace(1) %out, i64 %x  store i32 %v, ptr addrspace(1) %to";
    after_own(kernel("next", "", code), Reach::Launch);
}

#[test]
fn a_variable_carries_data_between_launches() {
    let kernels = [
        "@flag = addrspace(1) global i32 0\n".to_owned(),
        kernel("set", "", "%old = atomicrmw or ptr addrspace(1) @flag, i32 1 monotonic"),
        kernel(
            "get",
            "",
            "%v = load i32, ptr addrspace(1) @flag  %to = getelementptr i32, ptr addrspace(1) %out, i64 %x  store i32 %v, ptr addrspace(1) %to",
        ),
    ];
    let expected = "`get` stays apart from `set`: it reads memory that cannot be traced to one buffer, which another work-group may write";
    check(&kernels, [usual("set", ["a", "b"]), usual("get", ["c", "d"])], &[expected]);
}

#[test]
fn a_scalar_argument_decides_and_becomes_a_fact() {
    let kernels = [own(), kernel("shifted", ", i64 %by", &format!("%i = add i64 %x, %by  {}", copy("%i", "%x", "")))];
    let shifted_by = |by: i64| {
        let mut second = usual("shifted", ["mid", "b"]);
        second.args.push(Arg::Scalar { value: by.into(), constant: false });
        plan([usual("own", ["a", "mid"]), second])
    };
    let fusion = fused(&kernels, &shifted_by(0)).1;
    assert_eq!(fusion.plan.launches[0].args.len(), 3, "three buffers, and the shift is baked in");
    assert_eq!(fusion.reuse_for(&shifted_by(0)), Some(fusion.plan.clone()));
    assert_eq!(fusion.reuse_for(&shifted_by(1)), None);
}

#[test]
fn a_narrow_counter_kept_in_a_wide_type_is_followed() {
    let code = format!(
        "br label %loop
         loop: %wide = phi i64 [%x, %entry], [%next, %loop]  %high = shl i64 %wide, 32  %i = ashr i64 %high, 32  {}
         %next = add i64 %i, %width  %narrow = trunc i64 %next to i32  %again = icmp slt i32 %narrow, 250
         br i1 %again, label %loop, label %done  done:",
        copy("%i", "%i", "")
    );
    let launches = [["a", "mid"], ["mid", "b"]].map(|buffers| launch("each", &[48], &[16], buffers));
    assert_eq!(reach_in_place(&[kernel("each", "", &code)], launches), Reach::Item);
}

#[test]
fn a_loop_over_pointers_ends_where_its_end_pointer_says() {
    let walk = |len: u32| {
        let code = format!(
            "%first = getelementptr [3 x i32], ptr addrspace(1) %out, i64 %x  %end = getelementptr i32, ptr addrspace(1) %first, i32 {len}  br label %loop
             loop: %at = phi ptr addrspace(1) [%first, %entry], [%next, %loop]  %old = atomicrmw xor ptr addrspace(1) %at, i32 5 monotonic
             %next = getelementptr i32, ptr addrspace(1) %at, i64 1  %again = icmp ult ptr addrspace(1) %next, %end
             br i1 %again, label %loop, label %done  done:"
        );
        reach_in_place(&[kernel("walk", "", &code)], [usual("walk", ["a", "b"]), usual("walk", ["a", "b"])])
    };
    assert_eq!((walk(3), walk(4)), (Reach::Item, Reach::Launch));
}

#[test]
fn a_select_keeps_a_neighbour_within_the_group() {
    for (last, expected) in [(15, Reach::Group), (0, Reach::Launch)] {
        let code = format!(
            "%is_last = icmp eq i64 %local, {last}  %ahead = add i64 %x, 1  %i = select i1 %is_last, i64 %x, i64 %ahead"
        );
        after_own(mapper("next", &code, "%i", "%x"), expected);
    }
}
