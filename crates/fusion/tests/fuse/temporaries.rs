//! Where temporaries go.

use sinter_fusion::{Fate, Unpromoted, fuse};

use crate::harness::*;

fn barrier_and(fate: &str, read: &str) -> [String; 2] {
    [
        format!("a barrier comes before `next`: it reads temp[{read}], which another work-item of its group may write"),
        fate.to_owned(),
    ]
}

/// Adds to each element the opposite one of its group. It has a barrier, so its work-items keep their places.
fn mirrored() -> String {
    adder(
        "next",
        "%first = mul i64 %group, 16  %last = add i64 %first, 15  %i = sub i64 %last, %local  call void @_Z7barrierj(i32 1)",
        ["%x", "%i"],
        "%x",
    )
}

#[test]
fn an_own_element_becomes_a_register() {
    let (module, fusion) = fused(&[own()], &plan([usual("own", ["a", "temp"]), usual("own", ["temp", "b"])]));
    assert_eq!(fusion.plan.buffers.names().collect::<Vec<_>>(), ["a", "b"]);
    let text = module.to_string();
    assert_eq!(["alloca", "load", "store", "call void"].map(|word| text.matches(word).count()), [0, 1, 1, 0], "{text}");
}

#[test]
fn several_elements_for_each_work_item_get_a_slot_each() {
    for code in ["%i = mul i64 %x, 2  %j = add i64 %i, 1", "%i = add i64 %x, 0  %j = add i64 %x, 128"] {
        let both = kernel("both", "", &format!("{code} {} {}", copy("%i", "%i", "1"), copy("%j", "%j", "2")));
        check(&[both], [usual("both", ["a", "temp"]), usual("both", ["temp", "b"])], &["temp moves to private memory"]);
    }
}

#[test]
fn what_a_group_shares_moves_to_local_memory() {
    let expected = barrier_and("temp moves to local memory", "-local.x + 16*group.x + 15");
    check(
        &[own(), mirrored()],
        [usual("own", ["a", "temp"]), usual("next", ["temp", "b"])],
        &expected.each_ref().map(String::as_str),
    );
}

#[test]
fn a_tile_of_an_image_is_packed() {
    let index = "%row = mul i64 %y, 16  %i = add i64 %row, %x";
    let kernels = [
        mapper("fill", index, "%i", "%i"),
        adder("next", &format!("{index}  %j = xor i64 %i, 16  call void @_Z7barrierj(i32 1)"), ["%i", "%j"], "%i"),
    ];
    let (module, fusion) = fused(
        &kernels,
        &plan([launch("fill", &[16, 16], &[4, 4], ["a", "temp"]), launch("next", &[16, 16], &[4, 4], ["temp", "b"])]),
    );
    assert_eq!(fates(&fusion), [Fate::Local]);
    assert!(module.to_string().contains("addrspace(3) global [16 x i32]"), "{module}");
}

#[test]
fn local_memory_has_a_budget() {
    let mut options = aggressive();
    options.local_memory = 63;
    let fusion = fuse(
        &mut module(&[own(), mirrored()]),
        &plan([usual("own", ["a", "temp"]), usual("next", ["temp", "b"])]),
        &options,
    )
    .unwrap();
    assert_eq!(fates(&fusion), [Fate::Global(Unpromoted::TooLarge)]);
}

#[test]
fn what_is_read_where_nothing_wrote_keeps_its_initial_contents() {
    let launches = |temp| [launch("own", &[32], &[16], ["a", temp]), usual("own", [temp, "b"])];
    for temp in ["temp", "zeros"] {
        assert_eq!(fates(&fused(&[own()], &plan(launches(temp))).1), [Fate::Global(Unpromoted::InitialContents)]);
    }
}

#[test]
fn a_write_that_depends_on_data_covers_nothing() {
    let code = format!(
        "%slot = getelementptr i32, ptr addrspace(1) %in, i64 %x  %v = load i32, ptr addrspace(1) %slot  %low = icmp slt i32 %v, 0
         br i1 %low, label %go, label %end  go: {} br label %end  end:",
        copy("%x", "%x", "")
    );
    let expected =
        "temp stays in global memory: it may be read where nothing has written, and must keep its initial contents";
    check(
        &[kernel("some", "", &code), own()],
        [usual("some", ["a", "temp"]), usual("own", ["temp", "b"])],
        &[expected],
    );
}

#[test]
fn a_temporary_that_a_later_kernel_needs_stays() {
    let expected = [
        "temp stays in global memory: another launch uses it too",
        "`stencil` stays apart from `own`: it reads temp[i to i + 1], which another work-group may write",
    ];
    check(
        &[own(), stencil()],
        [usual("own", ["a", "b"]), usual("own", ["b", "temp"]), usual("stencil", ["temp", "a"])],
        &expected,
    );
}

#[test]
fn one_write_for_each_group_covers_the_whole_group() {
    let leader = format!(
        "%leads = icmp eq i64 %local, 0  br i1 %leads, label %go, label %end  go: {} br label %end  end:",
        copy("%x", "%group", "")
    );
    let expected = barrier_and("temp moves to local memory", "group.x");
    let kernels = [kernel("lead", "", &leader), mapper("next", "", "%group", "%x")];
    check(
        &kernels,
        [usual("lead", ["a", "temp"]), usual("next", ["temp", "b"])],
        &expected.each_ref().map(String::as_str),
    );
}

#[test]
fn a_wide_read_is_covered_only_if_each_part_is() {
    let wide = kernel(
        "wide",
        "",
        "%from = getelementptr i64, ptr addrspace(1) %in, i64 %x  %v = load i64, ptr addrspace(1) %from
        %to = getelementptr i64, ptr addrspace(1) %out, i64 %x  store i64 %v, ptr addrspace(1) %to",
    );
    let fate = |second: &str| {
        let halves = kernel(
            "halves",
            "",
            &format!("%i = mul i64 %x, 2  %j = add i64 %i, 1 {} {}", copy("%i", "%i", "1"), copy("%j", second, "2")),
        );
        fates(&fused(&[halves, wide.clone()], &plan([usual("halves", ["a", "temp"]), usual("wide", ["temp", "b"])])).1)
            [0]
    };
    assert_eq!((fate("%j"), fate("%i")), (Fate::Private, Fate::Global(Unpromoted::InitialContents)));
}
