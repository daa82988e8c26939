//! The block and prefetch builtins that have a variant with a cache-control operand.

use sinter_ir::{Builder, CastOp, Inst, Module, Type, TypeKind};

use super::cache::Direction;
use crate::editor::CallEditor;
use crate::mangle::base_name;
use crate::recorded::{Arg, Recorded};
use crate::rules::Rules;

/// An element type, its word in the new name, its letters in the old one, and its size.
const ELEMENTS: [(Type, &str, &str, i64); 4] = [
    (Type::I8, "char", "uc", 1),
    (Type::I16, "short", "us", 2),
    (Type::I32, "int", "ui", 4),
    (Type::I64, "long", "ul", 8),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Builtin<'a> {
    Block2d {
        name: &'a str,
        direction: Direction,
    },
    BlockRead,
    BlockWrite,
    BlockPrefetch,
    /// OpenCL's block prefetch, whose name tells how much it fetches.
    SizedBlockPrefetch {
        element: Type,
        bytes: i64,
    },
    Prefetch,
}

impl<'a> Builtin<'a> {
    pub(super) fn named(symbol: &'a [u8]) -> Option<Self> {
        let name = str::from_utf8(base_name(symbol)?).ok()?;
        if let Some(rest) = name.strip_prefix("intel_sub_group_2d_block_") {
            return block_2d_direction(rest).map(|direction| Self::Block2d { name, direction });
        }
        if let Some(rest) = name.strip_prefix("intel_sub_group_block_prefetch_") {
            let (letters, len) = rest.split_at_checked(2)?;
            let (element, _, _, size) = ELEMENTS.into_iter().find(|row| row.2 == letters)?;
            let doublings = ["", "2", "4", "8", "16"].into_iter().position(|known| known == len)?;
            return Some(Self::SizedBlockPrefetch { element, bytes: size << doublings });
        }
        let prefixes = [
            ("__spirv_SubgroupBlockReadINTEL", Self::BlockRead),
            ("__spirv_SubgroupBlockWriteINTEL", Self::BlockWrite),
            ("__spirv_SubgroupBlockPrefetchINTEL", Self::BlockPrefetch),
            ("__spirv_ocl_prefetch", Self::Prefetch),
        ];
        prefixes.into_iter().find(|row| name.starts_with(row.0)).map(|row| row.1)
    }

    pub(super) fn direction(self) -> Direction {
        match self {
            Self::Block2d { direction, .. } => direction,
            Self::BlockWrite => Direction::Store,
            _ => Direction::Load,
        }
    }

    /// Turns `call`, which has a first argument, into a call of the variant; or says why there is none.
    pub(super) fn rewrite(self, build: &mut Builder<'_>, call: Inst, code: i64) -> Result<(), String> {
        let (module, args) = (build.module, Arg::all_of(build.module, build.body, call));
        let second = args.get(1).map(|arg| arg.value).ok_or("it has too few operands");
        let pointee = if let Some(&Recorded::Plain(pointee)) = args[0].ty.pointee() { pointee } else { Type::VOID };
        let int = |value| Arg { value: module.const_int(Type::I32, value).into(), ty: Recorded::Plain(Type::I32) };
        let name = match self {
            Self::Block2d { name, .. } => format!("__internal_{name}_cache_controls"),
            Self::BlockRead => block_name(module, "Read", build.body[call].ty)?,
            Self::BlockWrite => block_name(module, "Write", build.type_of(second?))?,
            Self::BlockPrefetch => block_name(module, "Prefetch", second.and(Ok(pointee))?)?,
            Self::SizedBlockPrefetch { element, .. } => block_name(module, "Prefetch", element)?,
            Self::Prefetch => "__lsc_prefetch_cache_controls".to_owned(),
        };
        let editor =
            CallEditor::new(module, build.body, call, &name, Rules::None).map_err(|error| error.to_string())?;
        let editor = match self {
            Self::SizedBlockPrefetch { bytes, .. } => editor.append_arg(int(bytes)),
            Self::Prefetch => {
                let size = module.pointee(build.type_of(args[0].value)).and_then(|pointee| module.alloc_size(pointee));
                let (size, count) = (size.ok_or("its element has no size")?, second?);
                module.int_width(build.type_of(count)).ok_or("its count is not an integer")?;
                let count = match module.as_int(count) {
                    Some(count) => int((count.low_u64() as i32).into()).value,
                    None => build.resize(CastOp::ZExt, count, Type::I32),
                };
                editor.remove_args(1..).append_args([int(size as i64), Arg::new(build, count)])
            }
            _ => editor,
        };
        editor.append_arg(int(code)).overloaded().commit(build).map(drop).map_err(|error| error.to_string())
    }
}

/// Reads the end of a name such as `read_transform_8b_32r16x1c`.
fn block_2d_direction(name: &str) -> Option<Direction> {
    let (op, mut shape) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
    for unit in ["b_", "r", "x", "c"] {
        let rest = shape.trim_start_matches(|letter: char| letter.is_ascii_digit());
        shape = rest.strip_prefix(unit).filter(|_| rest.len() < shape.len())?;
    }
    match (op, shape) {
        ("read_" | "read_transform_" | "read_transpose_" | "prefetch_", "") => Some(Direction::Load),
        ("write_", "") => Some(Direction::Store),
        _ => None,
    }
}

fn block_name(module: &Module, verb: &str, data: Type) -> Result<String, &'static str> {
    let element = ELEMENTS.into_iter().find(|row| row.0 == module.scalar_type(data));
    let (_, word, ..) = element.ok_or("its data is not made of 8, 16, 32 or 64-bit integers")?;
    let len =
        if let TypeKind::Vector { len: len @ 2.., .. } = module.ty(data) { len.to_string() } else { String::new() };
    Ok(format!("__internal_SubgroupBlock{verb}INTEL_{word}{len}_cache_controls"))
}
