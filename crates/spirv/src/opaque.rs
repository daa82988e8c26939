//! Images, samplers, pipes, events and the other types that only builtins can look into.

use sinter_ir::{FloatKind, Handle, Module, TargetType, Type, TypeKind};

/// One of the three ways to write an [`Opaque`] type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// `%opencl.image2d_wo_t addrspace(1)*`
    OpenCl,
    /// `%spirv.Image._void_1_0_0_0_0_0_1 addrspace(1)*`
    Struct,
    /// `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1)`
    Target,
}

impl Spelling {
    /// The spelling that new types get in `module`.
    pub fn of(module: &Module) -> Self {
        let is_opaque_struct = |ty| Opaque::from_struct(module, ty).is_some();
        let has_target_types = module.dialect.version >= 16 && !module.dialect.typed_pointers;
        let mut types = (0..module.type_bound()).map(Type::from_index);
        if has_target_types && !types.any(is_opaque_struct) { Self::Target } else { Self::Struct }
    }
}

/// What a kernel may do with an image or a pipe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Access {
    /// `read_only`
    #[default]
    Read,
    /// `write_only`
    Write,
    /// `read_write`
    ReadWrite,
}

impl Access {
    const ALL: [Self; 3] = [Self::Read, Self::Write, Self::ReadWrite];

    /// `ro`, `wo` or `rw`.
    pub fn suffix(self) -> &'static str {
        ["ro", "wo", "rw"][self as usize]
    }

    /// OpenCL C's word for it.
    pub(crate) fn keyword(self) -> &'static str {
        ["read_only", "write_only", "read_write"][self as usize]
    }

    pub(crate) fn from_keyword(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|access| access.keyword() == word)
    }
}

/// The shape of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Image {
    /// SPIR-V's `Dim`: 0, 1 and 2 for one to three dimensions, or [`Image::BUFFER`].
    pub dim: u32,
    /// Whether a texel is a single depth.
    pub depth: bool,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
}

impl Image {
    /// The `Dim` of a one-dimensional image over a buffer.
    pub const BUFFER: u32 = 5;

    /// How many coordinates a texel has within its layer.
    pub fn dimensions(self) -> u32 {
        match self.dim {
            0 | Self::BUFFER => 1,
            2 => 3,
            _ => 2,
        }
    }
}

/// OpenCL's images, with their Dim, Depth, Arrayed and MS.
const IMAGES: [(&str, [u32; 4]); 12] = [
    ("image1d", [0, 0, 0, 0]),
    ("image1d_array", [0, 0, 1, 0]),
    ("image1d_buffer", [5, 0, 0, 0]),
    ("image2d", [1, 0, 0, 0]),
    ("image2d_array", [1, 0, 1, 0]),
    ("image2d_depth", [1, 1, 0, 0]),
    ("image2d_array_depth", [1, 1, 1, 0]),
    ("image2d_msaa", [1, 0, 0, 1]),
    ("image2d_array_msaa", [1, 0, 1, 1]),
    ("image2d_msaa_depth", [1, 1, 0, 1]),
    ("image2d_array_msaa_depth", [1, 1, 1, 1]),
    ("image3d", [2, 0, 0, 0]),
];

/// The types without parameters: OpenCL's name without its `_t`, and SPIR-V's kind.
const PLAIN: [(&str, &str); 17] = [
    ("sampler", "Sampler"),
    ("event", "Event"),
    ("clk_event", "DeviceEvent"),
    ("queue", "Queue"),
    ("reserve_id", "ReserveId"),
    ("intel_sub_group_avc_mce_payload", "AvcMcePayloadINTEL"),
    ("intel_sub_group_avc_ime_payload", "AvcImePayloadINTEL"),
    ("intel_sub_group_avc_ref_payload", "AvcRefPayloadINTEL"),
    ("intel_sub_group_avc_sic_payload", "AvcSicPayloadINTEL"),
    ("intel_sub_group_avc_mce_result", "AvcMceResultINTEL"),
    ("intel_sub_group_avc_ime_result", "AvcImeResultINTEL"),
    ("intel_sub_group_avc_ref_result", "AvcRefResultINTEL"),
    ("intel_sub_group_avc_sic_result", "AvcSicResultINTEL"),
    ("intel_sub_group_avc_ime_result_single_reference_streamout", "AvcImeResultSingleReferenceStreamoutINTEL"),
    ("intel_sub_group_avc_ime_result_dual_reference_streamout", "AvcImeResultDualReferenceStreamoutINTEL"),
    ("intel_sub_group_avc_ime_single_reference_streamin", "AvcImeSingleReferenceStreaminINTEL"),
    ("intel_sub_group_avc_ime_dual_reference_streamin", "AvcImeDualReferenceStreaminINTEL"),
];

/// The words for element types in struct names. The first for a type is the one written.
fn element_words(module: &Module) -> [(&'static str, Type); 11] {
    [
        ("void", Type::VOID),
        ("half", Type::F16),
        ("float", Type::F32),
        ("double", Type::F64),
        ("bfloat16", module.float_type(FloatKind::BFloat)),
        ("char", Type::I8),
        ("short", Type::I16),
        ("uint", Type::I32),
        ("int", Type::I32),
        ("long", Type::I64),
        ("ulong", Type::I64),
    ]
}

/// An opaque type, whatever its [`Spelling`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opaque {
    /// SPIR-V's name for it, such as `Image` or `Event`.
    pub kind: String,
    /// The sampled type of an image, or the element type of a matrix.
    pub element: Option<Type>,
    /// Its integer parameters.
    pub ints: Vec<u32>,
}

impl Opaque {
    /// A type without parameters.
    pub fn plain(kind: &str) -> Self {
        Self { kind: kind.to_owned(), element: None, ints: Vec::new() }
    }

    /// A pipe.
    pub fn pipe(access: Access) -> Self {
        Self { ints: vec![access as u32], ..Self::plain("Pipe") }
    }

    /// An image. OpenCL's all have the sampled type `void`.
    pub fn image(sampled: Type, Image { dim, depth, arrayed, multisampled }: Image, access: Access) -> Self {
        let ints = vec![dim, depth.into(), arrayed.into(), multisampled.into(), 0, 0, access as u32];
        Self { element: Some(sampled), ints, ..Self::plain("Image") }
    }

    /// The type of kind `new` with the same parameters, if this one is of kind `old`.
    pub fn with_kind(&self, old: &str, new: &str) -> Option<Self> {
        (self.kind == old).then(|| Self { kind: new.to_owned(), ..self.clone() })
    }

    /// The shape of an image, sampled or not.
    pub fn shape(&self) -> Option<Image> {
        let [dim, depth, arrayed, multisampled, ..] = self.ints[..] else { return None };
        let shape = Image { dim, depth: depth == 1, arrayed: arrayed == 1, multisampled: multisampled == 1 };
        self.kind.contains("Image").then_some(shape)
    }

    /// The access qualifier of an image or a pipe.
    pub fn access(&self) -> Option<Access> {
        let position = if self.kind == "Pipe" { 0 } else { self.shape().map(|_| 6)? };
        Access::ALL.get(*self.ints.get(position).unwrap_or(&0) as usize).copied()
    }

    /// The address space of the pointer that stands for it.
    pub fn address_space(&self) -> u32 {
        match self.kind.as_str() {
            "Image" | "SampledImage" | "VmeImageINTEL" | "Pipe" | "PipeStorage" | "CooperativeMatrixKHR" => 1,
            "Sampler" => 2,
            _ => 0,
        }
    }

    /// Reads a `target` type, or a typed pointer to an `opencl.*` or `spirv.*` struct.
    pub fn from_type(module: &Module, ty: Type) -> Option<(Self, Spelling)> {
        let TypeKind::Target(target) = module.ty(ty) else { return Self::from_struct(module, module.pointee(ty)?) };
        let kind = module.text(target.name).strip_prefix("spirv.")?.to_owned();
        Some((Self { kind, element: target.types.first().copied(), ints: target.ints.to_vec() }, Spelling::Target))
    }

    fn from_struct(module: &Module, ty: Type) -> Option<(Self, Spelling)> {
        let TypeKind::Named(named) = module.ty(ty) else { return None };
        let name = module.text(named.name()?);
        let mut parts = name.split('.');
        match (parts.next()?, parts.next()?) {
            ("opencl", name) => Some((Self::from_opencl(name)?, Spelling::OpenCl)),
            ("spirv", kind) => {
                let params = parts.next().and_then(|params| params.strip_prefix('_'));
                Some((Self::from_spirv(module, kind, params)?, Spelling::Struct))
            }
            _ => None,
        }
    }

    /// Reads a type's name within a mangled name, such as `ocl_event` or `__spirv_Pipe__0`.
    pub(crate) fn from_mangled(module: &Module, name: &str) -> Option<(Self, Spelling)> {
        if let Some(name) = name.strip_prefix("__spirv_") {
            let (kind, params) = name.split_once("__").map_or((name, None), |(kind, params)| (kind, Some(params)));
            return Some((Self::from_spirv(module, kind, params)?, Spelling::Struct));
        }
        let name = match name.strip_prefix("ocl_").or(name.strip_prefix("opencl."))? {
            "clkevent" => "clk_event",
            "reserveid" => "reserve_id",
            name => name,
        };
        Some((Self::from_opencl(name)?, Spelling::OpenCl))
    }

    fn from_opencl(name: &str) -> Option<Self> {
        let name = name.strip_suffix("_t").unwrap_or(name);
        let qualified = |access: Access| Some((name.strip_suffix(access.suffix())?.strip_suffix('_')?, access));
        let (name, access) = Access::ALL.into_iter().find_map(qualified).unwrap_or((name, Access::Read));
        if let Some((_, shape)) = IMAGES.iter().find(|row| row.0 == name) {
            let ints = [&shape[..], &[0, 0, access as u32]].concat();
            return Some(Self { element: Some(Type::VOID), ints, ..Self::plain("Image") });
        }
        let plain = PLAIN.iter().find(|row| row.0 == name).map(|row| Self::plain(row.1));
        plain.or_else(|| (name == "pipe").then(|| Self::pipe(access)))
    }

    fn from_spirv(module: &Module, kind: &str, params: Option<&str>) -> Option<Self> {
        let mut words = params.into_iter().flat_map(|params| params.split('_')).peekable();
        let element = element_words(module).into_iter().find_map(|(word, ty)| words.next_if_eq(&word).map(|_| ty));
        let ints = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        Some(Self { kind: kind.to_owned(), element, ints })
    }

    /// OpenCL's name for it without the `_t`, such as `image2d_ro`, if OpenCL has such a type.
    pub fn opencl_name(&self) -> Option<String> {
        let stem = match self.kind.as_str() {
            "Image" => IMAGES.iter().find(|row| self.ints.starts_with(&row.1))?.0,
            "Pipe" => "pipe",
            kind => return PLAIN.iter().find(|row| row.1 == kind).map(|row| row.0.to_owned()),
        };
        Some(format!("{stem}_{}", self.access()?.suffix()))
    }

    /// What OpenCL C calls it, such as `image2d_t`. The access qualifier is no part of that.
    pub(crate) fn source_name(&self) -> String {
        let name = self.opencl_name().unwrap_or_else(|| self.kind.clone());
        let stem = self.access().and_then(|access| name.strip_suffix(access.suffix())?.strip_suffix('_'));
        format!("{}_t", stem.unwrap_or(&name))
    }

    /// The inverse of [`Self::source_name`].
    pub(crate) fn from_source(name: &str, access: Access) -> Option<Self> {
        Self::from_opencl(&format!("{}_{}", name.strip_suffix("_t")?, access.suffix()))
    }

    /// The name of its struct in [`Spelling::Struct`], such as `spirv.Pipe._0`.
    pub fn struct_name(&self, module: &Module) -> String {
        let word = |element| match element_words(module).into_iter().find(|row| row.1 == element) {
            Some((word, _)) => word.to_owned(),
            None => format!("i{}", module.int_width(element).unwrap_or(0)),
        };
        let params = self.element.map(word).into_iter().chain(self.ints.iter().map(u32::to_string));
        let params: String = params.map(|param| format!("_{param}")).collect();
        format!("spirv.{}{}{params}", self.kind, if params.is_empty() { "" } else { "." })
    }

    /// The IR type of its values. One that OpenCL lacks gets [`Spelling::Struct`] in place of [`Spelling::OpenCl`].
    pub fn to_type(&self, module: &Module, spelling: Spelling) -> Type {
        let name = match (spelling, self.opencl_name()) {
            (Spelling::Target, _) => {
                let (name, types) = (module.name(format!("spirv.{}", self.kind)), self.element.into_iter().collect());
                let target = TargetType { name, types, ints: self.ints.as_slice().into() };
                return module.intern_type(TypeKind::Target(Box::new(target)));
            }
            (Spelling::OpenCl, Some(name)) => format!("opencl.{name}_t"),
            _ => self.struct_name(module),
        };
        module.pointer_to(module.named_struct(Some(module.name(name))), self.address_space())
    }
}
