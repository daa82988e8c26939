//! Work-group and sub-group functions, and asynchronous copies. OpenCL has the scope in the name; SPIR-V passes it.

use sinter_ir::{Type, Value};

use super::memory_model::{SUB_GROUP, WORK_GROUP};
use super::site::{Outcome, Site, Skip, element, expected, known, refuse, require, truth_as, vector_of};
use crate::editor::CallEditor;

/// Where OpenCL has an `int` and SPIR-V an `i1`.
#[derive(Clone, Copy, PartialEq)]
enum Truths {
    Neither,
    Operand,
    Result,
    Both,
}

/// OpenCL's name after the scope, SPIR-V's after `Group`, and the group operation if it takes one.
const SIMPLE: [(&str, &str, Option<u32>, Truths); 23] = [
    ("all", "All", None, Truths::Both),
    ("any", "Any", None, Truths::Both),
    ("broadcast", "Broadcast", None, Truths::Neither),
    ("elect", "NonUniformElect", None, Truths::Result),
    ("non_uniform_all", "NonUniformAll", None, Truths::Both),
    ("non_uniform_any", "NonUniformAny", None, Truths::Both),
    ("non_uniform_all_equal", "NonUniformAllEqual", None, Truths::Result),
    ("non_uniform_broadcast", "NonUniformBroadcast", None, Truths::Neither),
    ("broadcast_first", "NonUniformBroadcastFirst", None, Truths::Neither),
    ("ballot", "NonUniformBallot", None, Truths::Operand),
    ("inverse_ballot", "NonUniformInverseBallot", None, Truths::Result),
    ("ballot_bit_extract", "NonUniformBallotBitExtract", None, Truths::Result),
    ("ballot_find_lsb", "NonUniformBallotFindLSB", None, Truths::Neither),
    ("ballot_find_msb", "NonUniformBallotFindMSB", None, Truths::Neither),
    ("ballot_bit_count", "NonUniformBallotBitCount", Some(0), Truths::Neither),
    ("ballot_inclusive_scan", "NonUniformBallotBitCount", Some(1), Truths::Neither),
    ("ballot_exclusive_scan", "NonUniformBallotBitCount", Some(2), Truths::Neither),
    ("shuffle", "NonUniformShuffle", None, Truths::Neither),
    ("shuffle_xor", "NonUniformShuffleXor", None, Truths::Neither),
    ("shuffle_up", "NonUniformShuffleUp", None, Truths::Neither),
    ("shuffle_down", "NonUniformShuffleDown", None, Truths::Neither),
    ("rotate", "NonUniformRotateKHR", None, Truths::Neither),
    ("clustered_rotate", "NonUniformRotateKHR", None, Truths::Neither),
];

/// The group operations, in the order of SPIR-V's numbers.
const OPERATIONS: [&str; 4] = ["reduce_", "scan_inclusive_", "scan_exclusive_", "clustered_reduce_"];
const CLUSTERED: u32 = 3;

/// How values are combined: OpenCL's word, then SPIR-V's for signed, unsigned and float operands.
const COMBINERS: [(&str, [&str; 3]); 10] = [
    ("add", ["IAdd", "IAdd", "FAdd"]),
    ("mul", ["IMul", "IMul", "FMul"]),
    ("min", ["SMin", "UMin", "FMin"]),
    ("max", ["SMax", "UMax", "FMax"]),
    ("and", ["BitwiseAnd"; 3]),
    ("or", ["BitwiseOr"; 3]),
    ("xor", ["BitwiseXor"; 3]),
    ("logical_and", ["LogicalAnd"; 3]),
    ("logical_or", ["LogicalOr"; 3]),
    ("logical_xor", ["LogicalXor"; 3]),
];

fn combiner_truths(word: &str) -> Truths {
    if word.starts_with("logical") { Truths::Both } else { Truths::Neither }
}

/// Splits a name into the scope that it starts with and the rest.
pub(super) fn split_scope(name: &str) -> Option<(u32, &str)> {
    let work_group = name.strip_prefix("work_group_").map(|rest| (WORK_GROUP, rest));
    work_group.or(name.strip_prefix("sub_group_").map(|rest| (SUB_GROUP, rest)))
}

/// The start of OpenCL's name for the scope in the first argument.
pub(super) fn scope_prefix(site: &Site<'_>) -> Outcome<&'static str> {
    match u32::try_from(site.constant(0)?) {
        Ok(WORK_GROUP) => Ok("work_group_"),
        Ok(SUB_GROUP) => Ok("sub_group_"),
        _ => refuse("its scope is neither a work-group nor a sub-group"),
    }
}

/// Gives the first argument and the result the type `ty`, where they are truth values.
fn with_truths(site: &mut Site<'_>, mut editor: CallEditor, truths: Truths, ty: Type) -> Outcome<CallEditor> {
    let result = site.result;
    if matches!(truths, Truths::Operand | Truths::Both) {
        let operand = expected((editor.arg_count() > 0).then(|| editor.arg(0).value))?;
        expected(site.module.int_width(site.build.type_of(operand)))?;
        let operand = truth_as(&mut site.build, operand, ty);
        editor = editor.replace_arg(0, site.arg(operand));
    }
    if matches!(truths, Truths::Result | Truths::Both) {
        expected(site.module.int_width(result))?;
        editor = editor.returning(ty, move |build, truth| truth_as(build, truth, result));
    }
    Ok(editor)
}

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let Some((scope, name)) = split_scope(site.name) else { return copy_to_spirv(site) };
    let (op, operation, truths) = match SIMPLE.iter().find(|row| row.0 == name) {
        Some(&(_, op, operation, truths)) => (op.to_owned(), operation, truths),
        None => combination_to_spirv(site, name)?,
    };
    let mut editor = with_truths(site, site.edit(&format!("Group{op}")), truths, Type::I1)?;
    if name == "broadcast" && site.args.len() > 2 {
        let (ids, ty): (Vec<Value>, _) = (site.args[1..].iter().map(|id| id.value).collect(), site.ty(1)?);
        require(site.module.int_width(ty).is_some() && ids.iter().all(|&id| site.build.type_of(id) == ty))?;
        let ids = vector_of(&mut site.build, site.module.vector_type(ty, ids.len() as u32), &ids);
        editor = editor.remove_args(1..).append_arg(site.arg(ids));
    }
    let leading = operation.into_iter().chain([scope]);
    site.commit(leading.fold(editor, |editor, number| editor.insert_arg(0, site.int(number))))
}

fn combination_to_spirv(site: &Site<'_>, name: &str) -> Outcome<(String, Option<u32>, Truths)> {
    let (name, is_partial) = name.strip_prefix("non_uniform_").map_or((name, false), |name| (name, true));
    let split = |(prefix, operation)| Some((operation, name.strip_prefix(prefix)?));
    let (operation, word) = known(OPERATIONS.into_iter().zip(0..).find_map(split))?;
    let (_, [signed, unsigned, float]) = known(COMBINERS.into_iter().find(|row| row.0 == word))?;
    let op = match site.is_float(site.result) {
        true => float,
        false if site.is_unsigned(0)? => unsigned,
        false => signed,
    };
    let op = match word {
        _ if is_partial || operation == CLUSTERED => format!("NonUniform{op}"),
        "add" | "min" | "max" => op.to_owned(),
        _ => format!("{op}KHR"),
    };
    Ok((op, Some(operation), combiner_truths(word)))
}

fn copy_to_spirv(site: &mut Site<'_>) -> Outcome {
    let editor = match site.name {
        "async_work_group_copy" => {
            require(site.args.len() == 4 && site.module.int_width(site.ty(2)?).is_some())?;
            site.edit("GroupAsyncCopy").insert_arg(3, site.arg(site.build.int(site.ty(2)?, 1)))
        }
        "async_work_group_strided_copy" => site.edit("GroupAsyncCopy"),
        "wait_group_events" => site.edit("GroupWaitEvents"),
        _ => return Err(Skip::Unknown),
    };
    site.commit(editor.insert_arg(0, site.int(WORK_GROUP)))
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    let op = known(site.name.strip_prefix("Group"))?;
    let (name, leading, truths) = match SIMPLE.iter().find(|row| row.1 == op) {
        Some(_) if op == "NonUniformRotateKHR" && site.args.len() == 4 => {
            ("clustered_rotate".to_owned(), 1, Truths::Neither)
        }
        Some(&(name, _, None, truths)) => (name.to_owned(), 1, truths),
        Some(_) => {
            let operation = u32::try_from(site.constant(1)?).ok();
            let row = expected(SIMPLE.iter().find(|row| row.1 == op && row.2 == operation))?;
            (row.0.to_owned(), 2, row.3)
        }
        None if matches!(op, "AsyncCopy" | "WaitEvents") => return copy_to_opencl(site),
        None => combination_to_opencl(site, op)?,
    };
    let editor = site.edit(&format!("{}{name}", scope_prefix(site)?)).remove_args(..leading);
    let mut editor = with_truths(site, editor, truths, Type::I32)?;
    if op == "Broadcast"
        && let Some(len) = site.lanes(site.ty(2)?)
    {
        let ids = site.value(2)?;
        editor = editor.remove_arg(1);
        for index in 0..len {
            let id = element(&mut site.build, ids, index);
            editor = editor.append_arg(site.arg(id));
        }
    }
    site.commit(editor)
}

fn combination_to_opencl(site: &Site<'_>, op: &str) -> Outcome<(String, usize, Truths)> {
    let (op, is_partial) = op.strip_prefix("NonUniform").map_or((op.trim_end_matches("KHR"), false), |op| (op, true));
    let (word, _) = known(COMBINERS.into_iter().find(|row| row.1.contains(&op)))?;
    let operation = site.constant(1)?;
    let prefix = expected(OPERATIONS.get(operation as usize))?;
    let partial = if is_partial && operation != u64::from(CLUSTERED) { "non_uniform_" } else { "" };
    let sign = if op.starts_with('U') { "u" } else { "" };
    Ok((format!("{partial}{prefix}{sign}{word}"), 2, combiner_truths(word)))
}

fn copy_to_opencl(site: &mut Site<'_>) -> Outcome {
    if site.constant(0)? != u64::from(WORK_GROUP) {
        return refuse("in OpenCL only a whole work-group copies");
    }
    let name = if site.name == "GroupAsyncCopy" { "async_work_group_strided_copy" } else { "wait_group_events" };
    site.commit(site.edit(name).remove_arg(0))
}
