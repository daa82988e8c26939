//! Pipes. Clang does not mangle these names, and starts them with `__`.

use sinter_ir::Type;

use super::groups::{scope_prefix, split_scope};
use super::site::{GENERIC, Names, Outcome, Site, expected, known, opencl_name, require, spirv_name};
use crate::opaque::{Access, Opaque, Spelling};
use crate::recorded::{Arg, Recorded};

const PIPES: &Names = &[
    ("read_pipe_2", "ReadPipe"),
    ("write_pipe_2", "WritePipe"),
    ("read_pipe_4", "ReservedReadPipe"),
    ("write_pipe_4", "ReservedWritePipe"),
    ("reserve_read_pipe", "ReserveReadPipePackets"),
    ("reserve_write_pipe", "ReserveWritePipePackets"),
    ("commit_read_pipe", "CommitReadPipe"),
    ("commit_write_pipe", "CommitWritePipe"),
    ("get_pipe_num_packets", "GetNumPipePackets"),
    ("get_pipe_max_packets", "GetMaxPipePackets"),
];

pub(super) fn to_spirv(site: &mut Site<'_>) -> Outcome {
    let name = known(site.name.strip_prefix("__"))?;
    let (scope, name) = split_scope(name).map_or((None, name), |(scope, name)| (Some(scope), name));
    let op = spirv_name(PIPES, name.trim_end_matches("_ro").trim_end_matches("_wo"))?;
    let mut pipe = expected(site.args.first())?.clone();
    if pipe.ty.as_opaque().is_none() {
        // An opaque pointer, and a name that tells nothing but the direction.
        let access = if name.contains("write") || name.ends_with("_wo") { Access::Write } else { Access::Read };
        pipe.ty = Recorded::Opaque(Opaque::pipe(access), Spelling::OpenCl);
    }
    site.commit(match scope {
        Some(scope) => site.edit(&format!("Group{op}")).replace_arg(0, pipe).insert_arg(0, site.int(scope)),
        None => site.edit(op).replace_arg(0, pipe),
    })
}

pub(super) fn to_opencl(site: &mut Site<'_>) -> Outcome {
    if let Some(op) = site.name.strip_prefix("Group") {
        let name = opencl_name(PIPES, op)?;
        return site.commit(site.edit(&format!("{}{name}", scope_prefix(site)?)).remove_arg(0));
    }
    let name = opencl_name(PIPES, site.name)?;
    let data = match name {
        "read_pipe_2" | "write_pipe_2" => 1,
        "read_pipe_4" | "write_pipe_4" => 3,
        _ if name.starts_with("get_") => {
            let access = expected(site.args.first().and_then(|pipe| pipe.ty.as_opaque()?.access()))?;
            return site.rename(&format!("{name}_{}", access.suffix()));
        }
        _ => return site.rename(name),
    };
    require(site.space(data).is_ok())?;
    let packet = Arg::pointer(&mut site.build, site.args[data].value, Type::I8, GENERIC);
    site.commit(site.edit(name).replace_arg(data, packet))
}
