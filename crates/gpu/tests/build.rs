//! Kernels from the builder run and fuse alike on every target, and each misuse is an error that changes nothing.

use sinter_gpu::{KernelBuilder, Math, Plan, Target};
use sinter_interp::{Interpreter, Options};
use sinter_ir::{BinaryOp, CastOp, Dialect, FloatPredicate, IntPredicate, Module, RmwOp, Type};
use sinter_passes::fusion::{FuseOptions, fuse};

/// An empty module for each target, with opaque and with typed pointers.
fn modules() -> impl Iterator<Item = Module> {
    [Target::Spir, Target::Nvptx, Target::Amdgcn].into_iter().flat_map(|target| {
        let (opaque, mut typed) = (target.new_module(), Module::new(Dialect::llvm(14)));
        typed.triple.clone_from(&opaque.triple);
        typed.set_data_layout(opaque.data_layout().clone());
        [opaque, typed]
    })
}

fn add(module: &mut Module, name: &str, build: impl FnOnce(&mut KernelBuilder<'_>)) {
    let mut kernel = KernelBuilder::new(module, name).unwrap();
    build(&mut kernel);
    kernel.finish().unwrap();
}

/// A plan on `i32` buffers: `in` counts up, `mid` is a temporary, and `out` is the result.
fn plan(launches: &str) -> Plan {
    let buffers = r#""in": {"type": "i32", "len": 32, "init": "iota"},
        "mid": {"type": "i32", "len": 32, "temp": true}, "out": {"type": "i32", "len": 32}"#;
    Plan::from_json(format!(r#"{{"buffers": {{{buffers}}}, "launches": [{launches}]}}"#).as_bytes()).unwrap()
}

/// What `out` holds after `plan`, run on the module as it reads back from its text.
fn run(module: &Module, plan: &Plan) -> Vec<i32> {
    let module = sinter_parser::parse(module.to_string()).unwrap();
    module.verify().unwrap();
    let outcome = Interpreter::new(&module, Options::default()).run(plan).unwrap();
    outcome.buffers["out"].bytes().chunks(4).map(|bytes| i32::from_le_bytes(bytes.try_into().unwrap())).collect()
}

#[test]
fn ids_and_sizes_are_those_of_the_launch() {
    for mut module in modules() {
        add(&mut module, "ids", |k| {
            let out = k.buffer_param("out", Type::I32);
            let (x, y, width) = (k.global_id(0), k.global_id(1), k.global_size(0));
            let digits = [k.local_id(1), k.group_id(0), k.local_size(0), k.num_groups(1), k.global_size(2)];
            let number = digits.into_iter().fold(x, |number, digit| {
                let shifted = k.mul(number, 10);
                k.add(shifted, digit)
            });
            let (row, number) = (k.mul(y, width), k.cast(CastOp::Trunc, number, Type::I32));
            let index = k.add(row, x);
            k.store(out, index, number);
        });
        let plan = plan(r#"{"kernel": "ids", "global": [8, 4], "local": [4, 2], "args": [{"buffer": "out"}]}"#);
        let expected = (0..32).map(|i| i % 8 * 100_000 + i / 8 % 2 * 10_000 + i % 8 / 4 * 1000 + 421);
        assert_eq!(run(&module, &plan), expected.collect::<Vec<_>>());
    }
}

#[test]
fn the_global_id_includes_the_offset() {
    for mut module in [Target::Spir, Target::Amdgcn].map(Target::new_module) {
        add(&mut module, "mark", |k| {
            let (out, i) = (k.buffer_param("out", Type::I32), k.global_id(0));
            k.store(out, i, -1);
        });
        let plan = plan(r#"{"kernel": "mark", "global": [2], "offset": [1], "args": [{"buffer": "out"}]}"#);
        assert_eq!(run(&module, &plan)[..4], [0, -1, -1, 0]);
    }
}

#[test]
fn loops_and_branches_carry_variables() {
    for mut module in modules() {
        add(&mut module, "collatz", |k| {
            let (input, out, i) = (k.buffer_param("in", Type::I32), k.buffer_param("out", Type::I32), k.global_id(0));
            let start = k.load(input, i);
            let is_zero = k.icmp(IntPredicate::Eq, start, 0);
            k.if_then(is_zero, |k| {
                k.ret();
                k.store(out, i, 99);
            });
            let (n, steps) = (k.var("n", Type::I32, start), k.var("steps", Type::I32, 0));
            let goes_on = |k: &mut KernelBuilder<'_>| {
                let n = k.get(n);
                k.icmp(IntPredicate::Ne, n, 1)
            };
            k.while_loop(goes_on, |k| {
                let (now, count) = (k.get(n), k.get(steps));
                let (is_odd, count) = (k.cast(CastOp::Trunc, now, Type::I1), k.add(count, 1));
                let (tripled, halved) = (k.mul(3, now), k.binary(BinaryOp::LShr, now, 1));
                let grown = k.add(tripled, 1);
                k.if_else(is_odd, |k| k.set(n, grown), |k| k.set(n, halved));
                k.set(steps, count);
            });
            let steps = k.get(steps);
            k.store(out, i, steps);
        });
        let plan = plan(r#"{"kernel": "collatz", "global": [8], "args": [{"buffer": "in"}, {"buffer": "out"}]}"#);
        assert_eq!(run(&module, &plan)[..8], [0, 0, 1, 7, 2, 5, 8, 16]);
    }
}

#[test]
fn floats_vectors_and_atomics() {
    for mut module in modules() {
        add(&mut module, "count", |k| {
            let (out, limit) = (k.buffer_param("out", Type::I32), k.value_param("limit", Type::F32));
            let (i, pair) = (k.global_id(0), k.module().vector_type(Type::F64, 2));
            let x = k.cast(CastOp::UiToFp, i, Type::F32);
            let (root, exponent) = (k.math(Math::Sqrt, &[x]), k.constant(pair, 3));
            let cubes = k.math(Math::Pow, &[2.into(), exponent]);
            let eight = k.raw(&[cubes], |build, values| build.extract_element(values[0], build.int(Type::I32, 1)));
            let eight = k.fneg(eight);
            let (is_small, step) = (k.fcmp(FloatPredicate::Olt, root, limit), k.cast(CastOp::FpToSi, eight, Type::I32));
            let step = k.select(is_small, step, 0);
            k.atomic(RmwOp::Sub, out, 1, step);
        });
        let plan = plan(r#"{"kernel": "count", "global": [32], "args": [{"buffer": "out"}, {"f32": 3}]}"#);
        assert_eq!(run(&module, &plan)[..2], [0, 9 * 8]);
    }
}

#[test]
fn built_kernels_fuse() {
    for mut module in modules() {
        add(&mut module, "square", |k| {
            k.at("lib.rs", 1, 1);
            let (input, out, i) = (k.buffer_param("in", Type::I32), k.buffer_param("out", Type::I32), k.global_id(0));
            let x = k.load(input, i);
            k.at("other.rs", 7, 0);
            let square = k.mul(x, x);
            k.store(out, i, square);
        });
        add(&mut module, "sum_groups", |k| {
            let (input, out, i) = (k.buffer_param("in", Type::I32), k.buffer_param("out", Type::I32), k.global_id(0));
            let (tile, item, x) = (k.local_array("tile", Type::I32, 4), k.local_id(0), k.load(input, i));
            k.store(tile, item, x);
            k.at("lib.rs", 20, 5);
            k.barrier();
            let sum = k.var("sum", Type::I32, 0);
            k.for_range(0, 4, |k, at| {
                let (so_far, next) = (k.get(sum), k.load(tile, at));
                let total = k.add(so_far, next);
                k.set(sum, total);
            });
            let sum = k.get(sum);
            k.store(out, i, sum);
        });
        let plan = plan(
            r#"{"kernel": "square", "global": [8], "local": [4], "args": [{"buffer": "in"}, {"buffer": "mid"}]},
            {"kernel": "sum_groups", "global": [8], "local": [4], "args": [{"buffer": "mid"}, {"buffer": "out"}]}"#,
        );
        let expected = [14, 14, 14, 14, 126, 126, 126, 126];
        assert_eq!(run(&module, &plan)[..8], expected);
        assert!(module.to_string().contains("!DILocation(line: 20, column: 5"));

        let fusion = fuse(&mut module, &plan, &FuseOptions::default()).unwrap();
        assert_eq!((fusion.plan.launches.len(), fusion.plan.buffers.len()), (1, 2), "{fusion}");
        assert_eq!(run(&module, &fusion.plan)[..8], expected);
    }
}

#[track_caller]
fn refuses(message: &str, build: impl FnOnce(&mut KernelBuilder<'_>)) {
    let mut module = Target::Spir.new_module();
    let before = module.to_string();
    let mut k = KernelBuilder::new(&mut module, "k").unwrap();
    build(&mut k);
    // What follows a misuse must not hide it.
    let (tile, id) = (k.local_array("tile", Type::I64, 4), k.local_id(0));
    k.store(tile, id, id);
    let error = k.finish().unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
    assert_eq!(module.to_string(), before);
}

#[test]
fn misuse_is_an_error() {
    refuses("k.cl:3:9: in the kernel `k`: `store` needs `float`, but is given `i64`", |k| {
        let (out, i) = (k.buffer_param("out", Type::F32), k.global_id(0));
        k.at("k.cl", 3, 9);
        k.store(out, i, i);
    });
    refuses("`global_id` needs an axis from 0 to 2, but is given 3", |k| _ = k.global_id(3));
    refuses("`add` cannot tell which type the number 1 has", |k| _ = k.add(1, 2));
    refuses("`constant` needs `i8`, but is given 256", |k| _ = k.constant(Type::I8, 256));
    refuses("`constant` needs `i32`, but is given 0.5", |k| _ = k.constant(Type::I32, 0.5));
    refuses("`buffer_param` needs a type that has a size", |k| _ = k.buffer_param("p", Type::VOID));
    refuses("`value_param` needs an integer of 8 to 64 bits", |k| _ = k.value_param("p", Type::PTR));
    refuses("`local_array` needs more than 0 bytes", |k| _ = k.local_array("a", Type::I8, 0));
    refuses("`pow` needs 2 operands, but is given 0", |k| _ = k.math(Math::Pow, &[]));
    refuses("`load` needs an index below 2, but is given 2", |k| {
        let pair = k.private_array("pair", Type::I8, 2);
        k.load(pair, 2);
    });
    let with_id = |message, misuse: fn(&mut KernelBuilder<'_>, _)| {
        refuses(message, |k| {
            let id = k.global_id(0);
            misuse(k, id);
        });
    };
    with_id("`if_then` needs `i1`, but is given `i64`", |k, id| k.if_then(id, |_| {}));
    with_id("`fdiv` needs floats, but is given `i64`", |k, id| _ = k.binary(BinaryOp::FDiv, id, 2));
    with_id("`sqrt` needs `float` or `double`", |k, id| _ = k.math(Math::Sqrt, &[id]));
    with_id("`zext` needs a value that it can make `i8` of", |k, id| _ = k.cast(CastOp::ZExt, id, Type::I8));
    with_id("is not defined on every path to this use", |k, id| {
        let (is_first, mut escaped) = (k.icmp(IntPredicate::Eq, id, 0), id);
        k.if_then(is_first, |k| escaped = k.add(id, 1));
        k.add(escaped, 1);
    });
}

#[test]
fn a_kernel_has_its_own_name_and_values() {
    let (mut module, mut id) = (Target::Nvptx.new_module(), None);
    add(&mut module, "first", |k| id = Some(k.local_id(0)));
    refuses("`add` is given something that another kernel made", |k| _ = k.add(id.unwrap(), 1));
    let start = |module: &mut Module, name| KernelBuilder::new(module, name).unwrap_err().to_string();
    assert!(start(&mut module, "first").contains("already has a global of this name"));
    assert!(start(&mut module, "").contains("cannot be empty"));
    assert!(start(&mut Module::default(), "k").contains("no target triple"));
}

#[test]
fn any_names_and_places_will_do() {
    for mut module in modules() {
        add(&mut module, "größe 1", |k| {
            k.at("", 0, 0);
            let (out, _) = (k.buffer_param("", Type::I32), k.value_param("entry", Type::I32));
            let vars = ["a\0", "7", "7"].map(|name| k.var(name, Type::I32, 5));
            let (tiles, five) = (["", "", "a\0"].map(|name| k.local_array(name, Type::I32, 1)), k.get(vars[2]));
            tiles.into_iter().chain([out]).for_each(|array| k.store(array, 0, five));
        });
        let plan = plan(r#"{"kernel": "größe 1", "global": [1], "args": [{"buffer": "out"}, {"i32": 0}]}"#);
        assert_eq!(run(&module, &plan)[0], 5);
    }
}
