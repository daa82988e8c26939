//! Launches: ids, barriers, local memory and races.

use sinter_gpu::Plan;
use sinter_interp::{Fault, Interpreter, Options, Outcome, RunError};

fn launch(text: &str, range: &str, more_args: &str) -> Result<Outcome, RunError> {
    let module = sinter_parser::parse(text).unwrap();
    module.verify().unwrap();
    let launch = format!(r#"{{"kernel": "k", {range}, "args": [{{"buffer": "b"}}{more_args}]}}"#);
    let plan = format!(r#"{{"buffers": {{"b": {{"type": "u8", "len": 4}}}}, "launches": [{launch}]}}"#);
    Interpreter::new(&module, Options::default()).run(&Plan::from_json(plan.as_bytes()).unwrap())
}

/// Runs two groups of two. `%own` and `%peer` are this work-item's byte and that of the other in its group; `%mine`
/// and `%theirs` are the same in local memory.
fn run(body: &str) -> Result<Outcome, RunError> {
    let text = format!(
        r#"target triple = "spir64"
        @k.shared = internal addrspace(3) global [2 x i8] undef
        declare i64 @_Z13get_global_idj(i32)
        declare i64 @_Z12get_local_idj(i32)
        declare void @_Z7barrierj(i32)
        declare void @_Z22__spirv_ControlBarrierjjj(i32, i32, i32)
        declare i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1))
        define spir_kernel void @k(ptr addrspace(1) %b) {{
          %i = call i64 @_Z13get_global_idj(i32 0)
          %l = call i64 @_Z12get_local_idj(i32 0)
          %id = trunc i64 %i to i8
          %first = icmp eq i64 %i, 0
          %j = xor i64 %i, 1
          %m = xor i64 %l, 1
          %own = getelementptr i8, ptr addrspace(1) %b, i64 %i
          %peer = getelementptr i8, ptr addrspace(1) %b, i64 %j
          %mine = getelementptr i8, ptr addrspace(3) @k.shared, i64 %l
          %theirs = getelementptr i8, ptr addrspace(3) @k.shared, i64 %m
          {body}
          ret void
        }}"#
    );
    launch(&text, r#""global": [4], "local": [2]"#, "")
}

#[track_caller]
fn leaves(outcome: Result<Outcome, RunError>, expected: [u8; 4]) {
    let outcome = outcome.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!((outcome.buffers["b"].bytes(), outcome.buffers["b"].first_undefined()), (&expected[..], None));
}

/// The work-items of the earlier and the later access, and the offset.
#[track_caller]
fn races(body: &str, expected: (u64, u64, u64)) {
    let error = run(body).unwrap_err();
    let Fault::Race { earlier, offset, .. } = &*error.fault else { panic!("{error}") };
    assert_eq!((earlier.work_item.unwrap()[0], error.at.unwrap().work_item.unwrap()[0], *offset), expected);
}

fn only_first(body: &str) -> String {
    format!("br i1 %first, label %then, label %end\nthen:\n{body}\nbr label %end\nend:\n")
}

#[test]
fn a_barrier_orders_only_the_memory_that_it_names() {
    let swap = |barrier: &str| {
        let (write, read) = ("store i8 %id, ptr addrspace(3) %mine", "%x = load i8, ptr addrspace(3) %theirs");
        format!("{write}\ncall void {barrier}\n{read}\nstore i8 %x, ptr addrspace(1) %own")
    };
    leaves(run(&swap("@_Z7barrierj(i32 1)")), [1, 0, 3, 2]);
    leaves(run(&swap("@_Z22__spirv_ControlBarrierjjj(i32 2, i32 2, i32 272)")), [1, 0, 3, 2]);
    races(&swap("@_Z7barrierj(i32 2)"), (1, 0, 1));
    races(&swap("@_Z22__spirv_ControlBarrierjjj(i32 2, i32 2, i32 528)"), (1, 0, 1));

    let share = |flags| {
        format!(
            "store i8 %id, ptr addrspace(1) %own\ncall void @_Z7barrierj(i32 {flags})\nload i8, ptr addrspace(1) %peer"
        )
    };
    leaves(run(&share(2)), [0, 1, 2, 3]);
    races(&share(1), (1, 0, 1));
}

#[test]
fn no_barrier_orders_different_groups() {
    let write = only_first("store i8 1, ptr addrspace(1) %b");
    races(&format!("{write}call void @_Z7barrierj(i32 3)\nload i8, ptr addrspace(1) %b"), (0, 2, 0));
}

#[test]
fn a_writer_races_with_every_reader_but_itself() {
    let write = only_first("store i8 1, ptr addrspace(1) %b");
    races(&format!("load i8, ptr addrspace(1) %b\ncall void @_Z7barrierj(i32 1)\n{write}"), (1, 0, 0));
}

#[test]
fn accesses_of_different_sizes_race_where_they_overlap() {
    let read = only_first("load i32, ptr addrspace(1) %b");
    races(&format!("{read}store i8 1, ptr addrspace(1) %own"), (0, 1, 1));
}

#[test]
fn atomics_race_only_with_plain_accesses() {
    let count =
        "call i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1) %b)\natomicrmw add ptr addrspace(1) %b, i32 256 monotonic";
    leaves(run(count), [4, 4, 0, 0]);
    races(&format!("{count}\nload i32, ptr addrspace(1) %b"), (0, 1, 0));
}

#[test]
fn local_memory_starts_afresh_for_each_group() {
    let write = only_first("store i16 257, ptr addrspace(3) @k.shared, align 1");
    let copy = "%x = load i8, ptr addrspace(3) %mine\nstore i8 %x, ptr addrspace(1) %own";
    let outcome = run(&format!("{write}call void @_Z7barrierj(i32 1)\n{copy}")).unwrap();
    assert_eq!(outcome.buffers["b"].first_undefined(), Some(2));
    let zeros = run("").unwrap();
    assert_eq!(outcome.buffers["b"].first_change(&zeros.buffers["b"]), Some(0));
    assert_eq!(run("store i8 1, ptr addrspace(1) %own").unwrap().refines(&outcome), Ok(()));
    assert!(outcome.refines(&run("store i8 1, ptr addrspace(1) %own").unwrap()).is_err());
}

#[test]
fn all_of_a_group_must_reach_the_same_barrier() {
    let barrier = "call void @_Z7barrierj(i32 1)";
    let skipped_by_first = format!("br i1 %first, label %end, label %then\nthen:\n{barrier}\nbr label %end\nend:");
    for body in [only_first(barrier), only_first(barrier) + barrier, skipped_by_first] {
        assert!(matches!(*run(&body).unwrap_err().fault, Fault::DivergentBarrier { .. }), "{body}");
    }
}

#[test]
fn spirv_variables_and_arguments_by_value() {
    let text = r#"target triple = "spir64"
        @__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
        define spir_kernel void @k(i8 addrspace(1)* %b, i8* byval(i8) %copy, <2 x i8> %pair) {
          %ids = load <3 x i64>, <3 x i64> addrspace(1)* @__spirv_BuiltInGlobalInvocationId
          %i = extractelement <3 x i64> %ids, i32 1
          %old = load i8, i8* %copy
          %more = extractelement <2 x i8> %pair, i32 1
          %new = add i8 %old, %more
          store i8 %new, i8* %copy
          %own = getelementptr i8, i8 addrspace(1)* %b, i64 %i
          store i8 %new, i8 addrspace(1)* %own
          ret void
        }"#;
    leaves(
        launch(text, r#""global": [1, 2], "offset": [0, 1]"#, r#", {"bytes": "05"}, {"bytes": "0102"}"#),
        [0, 7, 7, 0],
    );
}

#[test]
fn amdgcn_has_narrow_pointers_and_a_dispatch_packet() {
    let text = r#"target datalayout = "e-p3:32:32-p5:32:32-A5"
        target triple = "amdgcn-amd-amdhsa"
        declare i32 @llvm.amdgcn.workitem.id.x()
        declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
        define amdgpu_kernel void @k(ptr addrspace(1) %b) {
          %i = call i32 @llvm.amdgcn.workitem.id.x()
          %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
          %field = getelementptr i8, ptr addrspace(4) %packet, i64 4
          %size = load i8, ptr addrspace(4) %field
          %slot = alloca i8, addrspace(5)
          %address = ptrtoint ptr addrspace(5) %slot to i32
          %again = inttoptr i32 %address to ptr addrspace(5)
          %flat = addrspacecast ptr addrspace(5) %again to ptr
          store i8 %size, ptr %flat
          %x = load i8, ptr addrspace(5) %slot
          %own = getelementptr i8, ptr addrspace(1) %b, i32 %i
          store i8 %x, ptr addrspace(1) %own
          ret void
        }"#;
    leaves(launch(text, r#""global": [4]"#, ""), [4; 4]);
}

#[test]
fn pointers_may_have_offsets_be_null_or_lie_in_values() {
    let text = r#"target triple = "spir64"
        define spir_kernel void @k(ptr addrspace(1) %b, ptr addrspace(1) %at, ptr addrspace(1) %none, [2 x i64] %slice,
                                   ptr byval({i64, ptr}) %lambda) {
          %is_null = icmp eq ptr addrspace(1) %none, null
          store i1 %is_null, ptr addrspace(1) %at
          %address = extractvalue [2 x i64] %slice, 0
          %first = inttoptr i64 %address to ptr addrspace(1)
          store i8 2, ptr addrspace(1) %first
          %field = getelementptr i8, ptr %lambda, i64 8
          %second = load ptr addrspace(1), ptr %field
          store i8 3, ptr addrspace(1) %second
          ret void
        }"#;
    let value = |at, offset| {
        format!(
            r#"{{"bytes": "{}", "pointers": [{{"at": {at}, "buffer": "b", "offset": {offset}}}]}}"#,
            "ff".repeat(16)
        )
    };
    let args = format!(r#", {{"buffer": "b", "offset": 1}}, {{"null": true}}, {}, {}"#, value(0, 2), value(8, 3));
    leaves(launch(text, r#""global": [1]"#, &args), [0, 1, 2, 3]);
}
