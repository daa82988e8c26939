//! Over generated call graphs, the output verifies, is the same on every run, and each function sees its kernel's value.
//!
//! Every function folds the implicit value, if it reads it, and its callees' results into one number. Each lowering is
//! run in the interpreter and held against that number as Rust computes it.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinter_interp::{Interpreter, Options, Val};
use sinter_ir::{Module, Type};
use sinter_passes::Registry;
use sinter_passes::implicit_args::{HiddenParam, HiddenParams};

use crate::parse;

/// How deep calls go, which ends recursion.
const FUEL: i64 = 5;
const KERNELS: usize = 2;

#[derive(Debug, Clone)]
struct Function {
    reads: bool,
    /// Each callee, and whether the call goes through a pointer.
    calls: Vec<(usize, bool)>,
}

/// Functions `@f0` and up, of which kernel `@k0` calls the first and `@k1` the second.
#[derive(Debug, Clone)]
struct Graph(Vec<Function>);

fn graphs() -> impl Strategy<Value = Graph> {
    (KERNELS..9).prop_flat_map(|count| {
        let calls = prop::collection::vec((0..count, prop::bool::weighted(0.15)), 0..3);
        let function = (any::<bool>(), calls).prop_map(|(reads, calls)| Function { reads, calls });
        prop::collection::vec(function, count).prop_map(Graph)
    })
}

impl Graph {
    fn result(&self, func: usize, fuel: i64, value: i64) -> i64 {
        let own = if self.0[func].reads { value } else { 1 };
        let calls = self.0[func].calls.iter().filter(|_| fuel > 0);
        calls.fold(own, |sum, &(callee, _)| sum.wrapping_mul(31).wrapping_add(self.result(callee, fuel - 1, value)))
    }

    fn called_indirectly(&self) -> Vec<usize> {
        self.0.iter().flat_map(|func| &func.calls).filter(|call| call.1).map(|call| call.0).collect()
    }

    /// The same calls, with no reads under an indirect one: parameters cannot get there.
    fn without_indirect_reads(mut self) -> Self {
        let (mut pending, mut seen) = (self.called_indirectly(), vec![false; self.0.len()]);
        while let Some(func) = pending.pop() {
            if !std::mem::replace(&mut seen[func], true) {
                self.0[func].reads = false;
                pending.extend(self.0[func].calls.iter().map(|call| call.0));
            }
        }
        self
    }

    /// With typed pointers. `read` is what gives the value as an `i64`.
    fn text(&self, read: &str) -> String {
        let mut text = "@result = global i64 0
                        define internal i64 @get() { %r = load i64, i64* @result  ret i64 %r }\n"
            .to_owned();
        for (index, func) in self.0.iter().enumerate() {
            let attr = if self.called_indirectly().contains(&index) { r#""referenced-indirectly""# } else { "" };
            let own = if func.reads { read } else { "add i64 0, 1" };
            _ = writeln!(
                text,
                "define internal i64 @f{index}(i64 %fuel) {attr} {{
                   %sum0 = {own}  %left = sub i64 %fuel, 1  %spent = icmp eq i64 %fuel, 0
                   br i1 %spent, label %stop, label %go
                 stop: ret i64 %sum0
                 go:"
            );
            for (n, &(callee, is_indirect)) in func.calls.iter().enumerate() {
                let mut callee = format!("@f{callee}");
                if is_indirect {
                    _ = writeln!(text, "%to{n} = freeze i64 (i64)* {callee}");
                    callee = format!("%to{n}");
                }
                _ = writeln!(text, "%r{n} = call i64 {callee}(i64 %left)  %m{n} = mul i64 %sum{n}, 31");
                _ = writeln!(text, "%sum{} = add i64 %m{n}, %r{n}", n + 1);
            }
            _ = writeln!(text, "ret i64 %sum{} }}", func.calls.len());
        }
        for kernel in 0..KERNELS {
            _ = writeln!(
                text,
                "define dllexport spir_kernel void @k{kernel}() {{
                   %r = call i64 @f{kernel}(i64 {FUEL})  store i64 %r, i64* @result  ret void }}"
            );
        }
        text
    }

    /// Lowers `text` with both kinds of pointer, lets `finish` stand in for the rest of the toolchain, and launches.
    fn check(&self, text: &str, lower: impl Fn(&mut Module), finish: impl Fn(String) -> String) {
        for opaque_pointers in [false, true] {
            let mut options = sinter_parser::Options::default();
            options.opaque_pointers = opaque_pointers;
            let [first, second] = [(); 2].map(|()| {
                let mut module = sinter_parser::parse_with(text.as_bytes(), &options).unwrap();
                lower(&mut module);
                module.verify().unwrap();
                module.to_string()
            });
            assert_eq!(first, second);

            let module = parse(&finish(first));
            let mut interpreter = Interpreter::new(&module, Options::default());
            for (kernel, value) in [(0, 1_000_003), (1, 77), (0, 5)] {
                launch(&mut interpreter, &module, &format!("k{kernel}"), value);
                assert_eq!(interpreter.call("get", &[]).unwrap(), Val::int(64, self.result(kernel, FUEL, value)));
            }
        }
    }
}

/// Plays the runtime, which knows implicit parameters by their names.
fn launch(interpreter: &mut Interpreter<'_>, module: &Module, kernel: &str, value: i64) {
    let body = module.body(module.find_function(kernel).unwrap()).unwrap();
    let arguments = body.params().map(|param| match &*module.text(body.name(param).unwrap()) {
        "impl.arg.llvm.genx.print.buffer" | "value" => Val::int(64, value),
        "workDim" => Val::int(32, value),
        "impl.arg.impl.args.buffer" => interpreter.call("fill", &[Val::int(64, value)]).unwrap(),
        "impl.arg.llvm.genx.local.id16" => Val::Aggregate(vec![Val::int(16, 0); 3]),
        "r0" => Val::Aggregate(vec![Val::int(32, -1); 8]),
        _ => Val::int(module.int_width(body[param].ty).unwrap(), -1),
    });
    let arguments: Vec<Val> = arguments.collect();
    interpreter.call(kernel, &arguments).unwrap();
}

fn run(passes: &str) -> impl Fn(&mut Module) {
    let pipeline = Registry::default().parse(passes).unwrap();
    move |module| drop(pipeline.run(module).unwrap())
}

/// Gives the predefined variables storage, and their intrinsics bodies.
fn with_registers(lowered: String) -> String {
    let kept: Vec<&str> = lowered.lines().filter(|line| !line.starts_with("declare")).collect();
    let text = kept.join("\n").replace("@llvm.vc.", "@").replace("external global i64", "global i64 0");
    text.replace(".p0i64", ".p0")
        + "
        define i64 @internal.read.variable.region.i64.p0(i64* %from, i32, i32, i32, i32) {
          %value = load i64, i64* %from  ret i64 %value }
        define void @internal.write.variable.region.p0.i64.i1(i64* %to, i64 %value, i32, i32, i1) {
          store i64 %value, i64* %to  ret void }
        @buffer = addrspace(1) global [16 x i64] zeroinitializer
        define i64 @fill(i64 %printf) {
          store i64 %printf, i64 addrspace(1)* getelementptr ([16 x i64], [16 x i64] addrspace(1)* @buffer, i32 0, i32 5)
          ret i64 ptrtoint ([16 x i64] addrspace(1)* @buffer to i64) }"
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn hidden_parameters_reach_every_reader(graph in graphs().prop_map(Graph::without_indirect_reads)) {
        let hidden = HiddenParam::new("value", "value", Type::I64);
        let lower = |module: &mut Module| drop(HiddenParams(vec![hidden.clone()]).lower(module).unwrap());
        graph.check(&(graph.text("call i64 @value()") + "declare i64 @value()"), lower, |text| text);
    }

    #[test]
    fn vector_compute_values_arrive_through_globals_and_the_buffer(graph in graphs()) {
        let text = graph.text("call i64 @llvm.genx.print.buffer()")
            + r#"declare i64 @llvm.genx.print.buffer()
                 !genx.kernels = !{!0, !1}
                 !0 = !{void ()* @k0, !"k0", !{}, i32 0, i32 0, !{}, !{}}
                 !1 = !{void ()* @k1, !"k1", !{}, i32 0, i32 0, !{}, !{}}"#;
        graph.check(&text, run("cmimpparam<no-cmrt;no-payload-in-memory>"), with_registers);
    }

    #[test]
    fn listed_arguments_reach_every_reader(graph in graphs().prop_map(Graph::without_indirect_reads)) {
        // Decoys on both sides of `workDim` give it another position in each function.
        let functions = graph.0.iter().enumerate().map(|(index, func)| {
            let lists = [", !{i32 2}", ", !{i32 2}, !{i32 0}", ", !{i32 42}, !{i32 2}"];
            (format!("i64 (i64)* @f{index}"), 2, if func.reads { lists[index % 3] } else { "" })
        });
        let others = [("void ()* @k0", 0), ("void ()* @k1", 0), ("i64 ()* @get", 2)];
        let entries = functions.chain(others.map(|(name, kind)| (name.to_owned(), kind, "")));
        let mut text = graph.text("zext i32 424242 to i64");
        for (n, (func, kind, list)) in entries.enumerate() {
            let info = format!(r#"!{{!"function_type", i32 {kind}}}, !{{!"implicit_arg_desc"{list}}}"#);
            _ = writeln!(text, "!igc.functions = !{{!{n}}}  !{n} = !{{{func}, !{{{info}}}}}");
        }
        let passes = run("igc-callgraphscc-analysis<no-arg-as-intrinsic>,igc-add-implicit-args");
        graph.check(&text, passes, |text| text.replace("424242", "%workDim"));
    }
}
