//! The pass manager, with passes that only watch and tell.

use std::sync::Arc;

use sinter_ir::{AttrList, Body, CallingConv, Cfg, Dominators, Func, Module, Type};
use sinter_passes::analysis::{CallGraph, GlobalUses, User};
use sinter_passes::{
    Context, FunctionContext, FunctionPass, ModulePass, PassError, Pipeline, Preserved, Registry, RemarkKind, SccPass,
};

/// Prints `<tag>:<function>`, and declares a function of that name backwards.
struct Visit {
    tag: String,
    required: bool,
}

impl FunctionPass for Visit {
    fn name(&self) -> &'static str {
        "visit"
    }

    fn is_required(&self) -> bool {
        self.required
    }

    fn run(&self, _: &mut Body, cx: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
        let module = cx.module();
        let text = format!("{}:{} ", self.tag, module.global_text(cx.func()));
        let name: String = text.chars().rev().collect();
        module.declare(name, module.function_type(Type::VOID, &[]), CallingConv::C, AttrList::EMPTY);
        cx.print(&text);
        cx.remark(RemarkKind::Done, text);
        if self.tag == "fail" { Err(PassError::new("asked to")) } else { Ok(Preserved::CFG) }
    }
}

struct Group;

impl SccPass for Group {
    fn name(&self) -> &'static str {
        "group"
    }

    fn run(&self, scc: &[Func], module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
        cx.print(&format!("[{}] ", scc.iter().map(|&func| module.global_text(func)).collect::<String>()));
        Ok(Preserved::ALL)
    }
}

fn registry() -> Registry {
    let mut registry = Registry::default();
    registry.add_function_pass("visit", |options| {
        Ok(Visit { tag: options.value("tag")?.unwrap_or_default(), required: options.flag("required")? == Some(true) })
    });
    registry.add_scc_pass("group", |_| Ok(Group));
    registry.add_alias("forever", "forever");
    registry
}

fn parse(text: &str) -> Module {
    sinter_parser::parse(text.as_bytes()).unwrap()
}

const CALLS: &str = "define void @a() { call void @b() ret void }
                     define void @b() { call void @c() ret void }
                     define void @c() noinline optnone { call void @b() ret void }";

fn printed(pipeline: &str) -> String {
    registry().parse(pipeline).unwrap().run(&mut parse(CALLS)).unwrap().printed
}

#[test]
fn adjacent_function_passes_take_one_function_at_a_time_and_respect_optnone() {
    assert_eq!(printed("visit<tag=1>, function(visit<tag=2;no-required;required>)"), "1:a 2:a 1:b 2:b 2:c ");
}

#[test]
fn the_call_graph_is_walked_from_the_callees() {
    assert_eq!(printed("group,group"), "[bc] [a] [bc] [a] ");
    assert_eq!(printed("cgscc(group,visit)"), "[bc] :b [a] :a ");
}

#[test]
fn a_pipeline_can_be_limited_to_some_functions() {
    let (mut module, mut cx) = (parse(CALLS), Context::default());
    let b = module.find_function("b").unwrap();
    registry().parse("visit,group").unwrap().run_on(&mut module, &[b, b], &mut cx).unwrap();
    assert_eq!(cx.take_report().printed, ":b [b] ");
}

#[test]
fn bad_pipelines_say_what_is_wrong() {
    for (text, message) in [
        ("vist", "there is no pass `vist`; did you mean `visit`?"),
        ("default<O9>", "there is no pass `default<O9>`; did you mean `default<O"),
        ("visit<tga=1>", "`visit` has no option `tga`; did you mean `tag`?"),
        ("visit<tag>", "option `tag` of `visit` needs a value"),
        ("visit<required=1>", "option `required` of `visit` takes no value"),
        ("function(group)", "`group` is a cgscc pass, and cannot run inside `function(...)`"),
        ("visit(visit)", "`visit` holds no other passes"),
        ("function(visit", "expected `,` or `)` at column 15"),
        ("visit,", "expected the name of a pass at column 7"),
        ("forever", "the pipeline nests more than"),
        (&"module(".repeat(100_000), "the pipeline nests more than"),
    ] {
        let error = registry().parse(text).err().unwrap().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_failure_names_its_pass_and_gives_the_bodies_back() {
    let mut module = parse(CALLS);
    let error = registry().parse("visit<tag=fail>").unwrap().run(&mut module).unwrap_err();
    assert_eq!((error.to_string().as_str(), module.bodies().count()), ("asked to [visit]", 3));
}

#[test]
fn results_depend_on_neither_threads_nor_observers() {
    let filler = "add i8 1, 1\n".repeat(100);
    let module = parse(&(0..300).map(|n| format!("define void @f{n}() {{ {filler} ret void }}\n")).collect::<String>());
    let run = |threads, verify| {
        let (mut module, mut cx) = (module.clone(), Context::default());
        if verify {
            cx.verify_each();
        }
        let pipeline = registry().parse("visit<tag=2>,visit<tag=1>").unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| pipeline.run_with(&mut module, &mut cx)).unwrap();
        (module.to_string(), cx.take_report())
    };
    let expected = run(1, false);
    assert!(run(4, false) == expected && run(4, true) == expected);
}

#[test]
fn verify_each_blames_the_pass_that_broke_the_module() {
    struct Break;
    impl FunctionPass for Break {
        fn name(&self) -> &'static str {
            "break"
        }

        fn run(&self, body: &mut Body, _: &mut FunctionContext<'_>) -> Result<Preserved, PassError> {
            body.erase(body.terminator(body.entry()).unwrap());
            Ok(Preserved::NONE)
        }
    }
    let mut cx = Context::default();
    cx.verify_each();
    let pipeline = registry().parse("visit").unwrap().function_pass(Break).then(registry().parse("visit").unwrap());
    assert_eq!(pipeline.run_with(&mut parse(CALLS), &mut cx).unwrap_err().pass(), Some("break"));
}

#[test]
fn analyses_last_as_long_as_they_are_preserved() {
    type Seen = Vec<(Arc<CallGraph>, Arc<Cfg>, Arc<Dominators>)>;
    struct Look(Preserved);
    impl ModulePass for Look {
        fn name(&self) -> &'static str {
            "look"
        }

        fn run(&self, module: &mut Module, cx: &mut Context) -> Result<Preserved, PassError> {
            let (func, body) = module.bodies().next().unwrap();
            let seen = (
                cx.analysis(module),
                cx.function_analysis(module, func, body),
                cx.function_analysis(module, func, body),
            );
            cx.state_mut::<Seen>().push(seen);
            Ok(self.0)
        }
    }
    let passes = [Preserved::ALL, Preserved::CFG, Preserved::NONE, Preserved::ALL].map(Look);
    let mut cx = Context::default();
    passes.into_iter().fold(Pipeline::new(), Pipeline::module_pass).run_with(&mut parse(CALLS), &mut cx).unwrap();
    let kept = cx.state::<Seen>().unwrap().windows(2).map(|pair| {
        [Arc::ptr_eq(&pair[0].0, &pair[1].0), Arc::ptr_eq(&pair[0].1, &pair[1].1), Arc::ptr_eq(&pair[0].2, &pair[1].2)]
    });
    assert_eq!(kept.collect::<Vec<_>>(), [[true; 3], [false, true, true], [false; 3]]);
}

#[test]
fn calls_and_uses_are_seen_through_constants() {
    let module = parse(
        "@table = global [1 x i8*] [i8* bitcast (void ()* @listed to i8*)]
         declare void @listed()
         declare void @cast(i8)
         define void @f(void ()* %p) { call void bitcast (void (i8)* @cast to void ()*)() call void %p() ret void }",
    );
    let [listed, cast, f] = ["listed", "cast", "f"].map(|name| module.find_function(name).unwrap());
    let graph = CallGraph::new(&module);
    assert_eq!((graph.callees(f).collect(), graph.callers(cast).collect()), (vec![cast], vec![f]));
    assert!(graph.is_address_taken(listed) && !graph.is_address_taken(cast) && !graph.is_recursive(f));
    assert!(graph.calls_indirectly(f) && graph.calls_external(f));

    let uses = Context::default().analysis::<GlobalUses>(&module);
    assert_eq!(uses.through_constants(listed), [User::Global(module.find_global("table").unwrap())]);
    assert!(matches!(uses.through_constants(cast)[..], [User::Inst { func, .. }] if func == f));
    assert!(!uses.is_used(f));
}

#[test]
fn a_long_chain_of_calls_is_inlined_without_recursion() {
    const LINKS: usize = 20_000;
    let link = |n| {
        let header = format!("define internal i8 @f{n}(i8 %x) alwaysinline");
        format!("{header} {{ br label %b b: %y = call i8 @f{}(i8 %x) %z = add i8 %y, 1 ret i8 %z }}\n", n + 1)
    };
    let ends = format!("declare i8 @f{LINKS}(i8) define i8 @top() {{ %x = call i8 @f0(i8 0) ret i8 %x }}");
    let mut module = parse(&((0..LINKS).map(link).collect::<String>() + &ends));
    registry().parse("always-inline").unwrap().run(&mut module).unwrap();
    assert_eq!((module.bodies().count(), module.to_string().matches(" = add ").count()), (1, LINKS));
}
