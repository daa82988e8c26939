//! From a recipe to a program: the settings, the globals, and which function each row belongs to.

use sinter_ir::Dialect;

use super::Program;
use super::debug_info::DebugInfo;
use super::function::{Function, Helper, Variable};
use crate::recipe::{Choices, Row};
use crate::types::Ty;
use crate::writer::Unit;

const INPUTS: usize = 3;

/// Outside a whole module, there is only `@test.main`.
pub(super) fn build(settings: &Row, rows: &[Row], is_whole: bool) -> Program {
    let mut choices = Choices::new(settings);
    let version = choices.pick(&[15, 14, 19, 22]);
    let mut unit = Unit::new(Dialect::llvm(version));
    let debug_info = (choices.one_in(4) && is_whole).then(|| DebugInfo::new(&mut unit));
    let inputs =
        (0..INPUTS).map(|_| (choices.bits(32) as i32, choices.bits(64) as i64, choices.bits(8) as i8)).collect();

    let (mut globals, mut helpers, mut statements) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        let mut choices = Choices::new(row);
        match choices.below(32) {
            28 if is_whole => globals.push(variable(&mut unit, &mut choices)),
            29 if is_whole => decoration(&mut unit, &mut choices),
            30 | 31 if is_whole => {
                let mut helper = Helper::new(helpers.len(), &mut choices);
                let function = Function::new(&mut unit, debug_info.as_ref(), &globals, &helpers, Some(&helper));
                helper.cost = write(function, std::mem::take(&mut statements));
                helpers.push(helper);
            }
            _ => statements.push(choices),
        }
    }
    write(Function::new(&mut unit, debug_info.as_ref(), &globals, &helpers, None), statements);
    Program { text: unit.finish(), version, inputs }
}

/// Returns the function's cost.
fn write(mut function: Function<'_>, statements: Vec<Choices<'_>>) -> u32 {
    for choices in &mut { statements } {
        function.locate(choices);
        match choices.below(32) {
            0..=7 => function.binary(choices),
            8 => function.compare(choices),
            9 | 10 => function.select(choices),
            11 | 12 => function.cast(choices),
            13 => function.intrinsic(choices),
            14 => function.rearrange(choices),
            15 => function.repeat_or_drop(choices),
            16 => function.declare(choices),
            17 | 18 => function.load(choices),
            19 | 20 => function.store(choices),
            21 => function.alias(choices),
            22 => function.overwrite(choices),
            23 | 24 => function.open_branch(choices),
            25 => function.open_loop(choices),
            26 => function.leave(choices),
            27..=29 => function.next_arm(),
            _ => function.call(choices),
        }
    }
    function.close_all();
    function.call_unused();
    function.finish()
}

fn variable(unit: &mut Unit, choices: &mut Choices<'_>) -> Variable {
    let (linkage, is_constant) = (choices.pick(&["", "internal ", "private "]), choices.one_in(3));
    let (ty, pointer) = (Variable::any_type(choices), format!("@test.g{}", unit.globals.len()));
    let (kind, value) = (if is_constant { "constant" } else { "global" }, ty.constant(unit.dialect, choices));
    unit.globals.push(format!("{pointer} = {linkage}{kind} {ty} {value}, align 16"));
    Variable { pointer, ty, is_constant }
}

/// A global of any type that nothing uses, with metadata.
fn decoration(unit: &mut Unit, choices: &mut Choices<'_>) {
    let (index, ty) = (unit.globals.len(), Ty::any(choices, 2));
    let typed = format!("{} {}", ty.spelled(unit.dialect), ty.any_constant(unit.dialect, choices));
    let leaf = unit.node(format!("!{{!\"note \\22{index}\\22\\0A\", {typed}, null}}"));
    let node = if choices.one_in(2) { unit.self_referring_node(&leaf) } else { leaf };
    let linkage = choices.pick(&["", "internal ", "weak ", "linkonce_odr ", "hidden unnamed_addr "]);
    unit.globals.push(format!("@test.g{index} = {linkage}global {typed}, !note {node}"));
    unit.named_metadata.push(format!("!notes.{index} = !{{{node}}}"));
}
