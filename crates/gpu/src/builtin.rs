//! The functions through which a kernel learns about its launch or meets other work-items.
//!
//! Those that depend on nothing but their arguments are in [`Library`](crate::Library).

use sinter_ir::{Body, Func, Inst, Module};
use sinter_spirv::mangle;

use crate::library::speaks_opencl;
use crate::query::{Query, Record};
use crate::target::Target;

/// A function whose meaning depends on the launch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Builtin {
    /// A work-item function, for one axis or else for the one that its argument names.
    Query(Query, Option<u8>),
    /// Returns the address of a description of the launch.
    Record(Record),
    /// Waits for the whole work-group.
    Barrier,
    /// Orders one work-item's accesses without waiting.
    Fence,
    /// Any other operation of a work-group or sub-group, such as a reduction, shuffle or asynchronous copy.
    Collective,
    /// A question about the sub-group, which the hardware chooses.
    SubGroupQuery,
    /// Another register or description of the launch, which sinter cannot answer for.
    Hardware,
}

fn axis(suffix: &str) -> Option<u8> {
    ["x", "y", "z"].iter().position(|&axis| axis == suffix).map(|axis| axis as u8)
}

fn starts_with_any(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

impl Builtin {
    /// The builtin that `inst` calls.
    pub fn called_by(module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        Self::of(module, module.function_under_casts(body.callee(inst)?)?)
    }

    /// What `func` is, going by its whole signature and the module's target. A defined function is no builtin.
    pub fn of(module: &Module, func: Func) -> Option<Self> {
        let symbol = module.global_name(func);
        let builtin = Self::from_name(symbol).filter(|_| !module.is_defined(func))?;
        let (target, name) = (Target::from_triple(&module.triple)?, mangle::base_name(symbol));
        let is_genuine = match name {
            _ if symbol.starts_with(b"llvm.nvvm.") => target == Target::Nvptx,
            _ if symbol.starts_with(b"llvm.amdgcn.") => target == Target::Amdgcn,
            _ if name.unwrap_or(symbol).starts_with(b"__spirv_") => true,
            None => false,
            Some(name) => {
                let params = &symbol[b"_Z".len() + name.len().ilog10() as usize + 1 + name.len()..];
                match builtin {
                    Self::Query(query, _) => params == if query.has_axis() { b"j" } else { b"v" },
                    Self::Barrier => matches!(params, b"j" | b"j12memory_scope"),
                    Self::SubGroupQuery => params == b"v",
                    _ => speaks_opencl(module, target),
                }
            }
        };
        is_genuine.then_some(builtin)
    }

    /// Whether the collective `func` involves only the sub-group, and not the whole work-group.
    pub fn stays_in_sub_group(module: &Module, func: Func) -> bool {
        const WARP: &[&str] =
            &["shfl.", "vote.", "match.", "redux.", "activemask", "bar.warp.sync", "wmma.", "mma.", "ldmatrix."];
        let name = module.global_text(func);
        name.strip_prefix("llvm.nvvm.").is_some_and(|name| starts_with_any(name, WARP))
            || name.strip_prefix("llvm.amdgcn.").is_some_and(|name| !name.starts_with("s.barrier"))
    }

    /// What a builtin of this name would be, whether the name is mangled or not. [`Builtin::of`] tells whether it is one.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let name = str::from_utf8(mangle::base_name(name).unwrap_or(name)).ok()?;
        if let Some(intrinsic) = name.strip_prefix("llvm.nvvm.") {
            Self::nvptx(intrinsic)
        } else if let Some(intrinsic) = name.strip_prefix("llvm.amdgcn.") {
            Self::amdgcn(intrinsic)
        } else if name.starts_with("__spirv_") {
            Self::spirv(name)
        } else {
            Self::opencl(name)
        }
    }

    fn opencl(name: &str) -> Option<Self> {
        const COLLECTIVES: &[&str] =
            &["work_group_", "sub_group_", "intel_sub_group_", "async_work_group_", "wait_group_events"];
        const SUB_GROUP_QUERIES: &[&str] =
            &["get_sub_group_", "get_max_sub_group_size", "get_num_sub_groups", "get_enqueued_num_sub_groups"];
        Some(match name {
            "barrier" | "work_group_barrier" => Self::Barrier,
            "mem_fence" | "read_mem_fence" | "write_mem_fence" | "atomic_work_item_fence" => Self::Fence,
            _ if starts_with_any(name, COLLECTIVES) => Self::Collective,
            _ if starts_with_any(name, SUB_GROUP_QUERIES) => Self::SubGroupQuery,
            _ => Self::Query(Query::from_opencl_name(name.as_bytes())?, None),
        })
    }

    fn spirv(name: &str) -> Option<Self> {
        if let Some(query) = Query::from_spirv_name(name.as_bytes()) {
            return Some(Self::Query(query, None));
        }
        let operation = &name["__spirv_".len()..];
        // SYCL's device library has one function for each axis, such as `__spirv_WorkgroupId_x`.
        if let Some((query, suffix)) = operation.rsplit_once('_')
            && let Some(query) = Query::from_spirv_name(format!("__spirv_BuiltIn{query}").as_bytes())
        {
            return axis(suffix).map(|axis| Self::Query(query, Some(axis)));
        }
        Some(match operation {
            "ControlBarrier" => Self::Barrier,
            "MemoryBarrier" => Self::Fence,
            _ if operation.starts_with("BuiltIn") && operation.contains("Subgroup") => Self::SubGroupQuery,
            _ if operation.starts_with("BuiltIn") => Self::Hardware,
            _ if starts_with_any(operation, &["Group", "Subgroup", "ControlBarrier", "JointMatrix", "Cooperative"]) => {
                Self::Collective
            }
            _ => return None,
        })
    }

    fn nvptx(name: &str) -> Option<Self> {
        const COLLECTIVES: &[&str] = &[
            "bar.",
            "barrier",
            "shfl.",
            "vote.",
            "match.",
            "redux.",
            "activemask",
            "wmma.",
            "mma.",
            "ldmatrix.",
            "mbarrier.",
        ];
        if let Some(register) = name.strip_prefix("read.ptx.sreg.") {
            let (register, suffix) = register.split_once('.').unwrap_or((register, ""));
            let on_axis = |query| axis(suffix).map_or(Self::Hardware, |axis| Self::Query(query, Some(axis)));
            return Some(match register {
                "tid" => on_axis(Query::LocalId),
                "ntid" => on_axis(Query::LocalSize),
                "ctaid" => on_axis(Query::GroupId),
                "nctaid" => on_axis(Query::NumGroups),
                "laneid" | "lanemask" | "warpid" | "nwarpid" => Self::SubGroupQuery,
                "warpsize" => return None,
                _ => Self::Hardware,
            });
        }
        Some(match name {
            "barrier0"
            | "barrier.n"
            | "bar.sync"
            | "barrier.sync"
            | "barrier.cta.sync.all"
            | "barrier.cta.sync.aligned.all" => Self::Barrier,
            "implicit.offset" => Self::Record(Record::Offsets),
            _ if starts_with_any(name, &["membar.", "fence."]) => Self::Fence,
            _ if starts_with_any(name, COLLECTIVES) => Self::Collective,
            _ => return None,
        })
    }

    fn amdgcn(name: &str) -> Option<Self> {
        const COLLECTIVES: &[&str] = &[
            "s.barrier.",
            "wave.",
            "ballot",
            "readlane",
            "readfirstlane",
            "writelane",
            "permlane",
            "ds.",
            "mov.dpp",
            "update.dpp",
            "icmp",
            "fcmp",
            "mfma.",
            "wmma.",
        ];
        Some(match name.rsplit_once('.') {
            Some(("workitem.id", suffix)) => Self::Query(Query::LocalId, Some(axis(suffix)?)),
            Some(("workgroup.id", suffix)) => Self::Query(Query::GroupId, Some(axis(suffix)?)),
            Some(("s", "barrier")) => Self::Barrier,
            Some(("dispatch", "ptr")) => Self::Record(Record::DispatchPacket),
            Some(("implicitarg", "ptr")) => Self::Record(Record::ImplicitArgs),
            Some(("implicit", "offset")) => Self::Record(Record::Offsets),
            Some(("mbcnt", _)) => Self::SubGroupQuery,
            _ if starts_with_any(name, &["dispatch.id", "kernarg.", "queue.ptr", "cluster.", "groupstaticsize"]) => {
                Self::Hardware
            }
            _ if starts_with_any(name, COLLECTIVES) => Self::Collective,
            _ => return None,
        })
    }

    /// Whether it makes work-items of one group wait for, or depend on, each other.
    pub fn binds_groups(self) -> bool {
        matches!(self, Self::Barrier | Self::Collective | Self::SubGroupQuery)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_known() {
        let known = |name: &str| Builtin::from_name(name.as_bytes());
        assert_eq!(known("_Z13get_global_idj"), Some(Builtin::Query(Query::GlobalId, None)));
        assert_eq!(known("_Z26__spirv_BuiltInWorkgroupIdi"), Some(Builtin::Query(Query::GroupId, None)));
        assert_eq!(known("_Z21__spirv_WorkgroupId_yv"), Some(Builtin::Query(Query::GroupId, Some(1))));
        assert_eq!(known("llvm.nvvm.read.ptx.sreg.ntid.z"), Some(Builtin::Query(Query::LocalSize, Some(2))));
        assert_eq!(known("llvm.amdgcn.workitem.id.x"), Some(Builtin::Query(Query::LocalId, Some(0))));
        for barrier in ["_Z7barrierj", "_Z22__spirv_ControlBarrierjjj", "llvm.nvvm.barrier0", "llvm.amdgcn.s.barrier"] {
            assert_eq!(known(barrier), Some(Builtin::Barrier));
        }
        assert_eq!(known("_Z21work_group_reduce_addi"), Some(Builtin::Collective));
        assert_eq!(known("_Z25__spirv_BuiltInSubgroupIdv"), Some(Builtin::SubGroupQuery));
        assert_eq!(known("_Z4sqrtf"), None);
    }
}
