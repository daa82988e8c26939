//! The pointers that stood for SPIR-V's target types before LLVM had those.

use crate::handle::Type;
use crate::module::Module;
use crate::types::{TargetType, TypeKind};

const GLOBAL_SPACE: u32 = 1;
const CONSTANT_SPACE: u32 = 2;

/// The name of the opaque struct that a pointer for `target` points to, and its address space. It is what clang wrote,
/// where OpenCL C has the type, and else what the SPIR-V translator did.
pub(super) fn older_pointer(module: &Module, target: &TargetType) -> Option<(String, u32)> {
    let name = module.text(target.name);
    let kind = name.strip_prefix("spirv.")?;
    let access = |number: u32| ["ro", "wo", "rw"].get(number as usize);
    let (opencl, space) = match (kind, &*target.types, &*target.ints) {
        ("Sampler", [], []) => ("sampler".into(), CONSTANT_SPACE),
        ("Event", [], []) => ("event".into(), 0),
        ("DeviceEvent", [], []) => ("clk_event".into(), 0),
        ("Queue", [], []) => ("queue".into(), 0),
        ("ReserveId", [], []) => ("reserve_id".into(), 0),
        ("Pipe", [], &[mode]) => (format!("pipe_{}", access(mode)?), GLOBAL_SPACE),
        ("Image", [Type::VOID], &[dim @ (0..=2 | 5), depth @ ..=1, arrayed, multisampled, 0, 0, mode]) => {
            let shape = match dim {
                5 => "1d_buffer".into(),
                _ => format!("{}d", dim + 1),
            };
            let words = [(arrayed, "_array"), (multisampled, "_msaa"), (depth, "_depth")];
            let words: String = words.into_iter().filter(|&(is_set, _)| is_set != 0).map(|(_, word)| word).collect();
            (format!("image{shape}{words}_{}", access(mode)?), GLOBAL_SPACE)
        }
        // These are not handles, and have the size of what they describe.
        ("Type" | "Padding" | "IntegralConstant" | "Literal", ..) => return None,
        _ => {
            let types = target.types.iter().map(|&ty| element_word(module, ty)).collect::<Option<Vec<_>>>()?;
            let parameters = types.into_iter().map(String::from).chain(target.ints.iter().map(u32::to_string));
            let parameters: String = parameters.map(|parameter| format!("_{parameter}")).collect();
            let is_global =
                matches!(kind, "Image" | "SampledImage" | "VmeImageINTEL" | "PipeStorage" | "CooperativeMatrixKHR");
            let name = if parameters.is_empty() { name.into() } else { format!("{name}.{parameters}") };
            return Some((name, if is_global { GLOBAL_SPACE } else { 0 }));
        }
    };
    Some((format!("opencl.{opencl}_t"), space))
}

fn element_word(module: &Module, ty: Type) -> Option<&'static str> {
    Some(match module.ty(ty) {
        TypeKind::Void => "void",
        TypeKind::Float(kind) => kind.keyword(),
        TypeKind::Int(8) => "char",
        TypeKind::Int(16) => "short",
        TypeKind::Int(32) => "int",
        TypeKind::Int(64) => "long",
        _ => return None,
    })
}
