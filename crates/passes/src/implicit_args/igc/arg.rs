//! The table of implicit arguments.

use sinter_ir::{Module, Type};

use self::Class::{Intrinsic, Numbered, Offset, StructPiece, Unique};
use self::Shape::{Pointer, PointerPair, Scalar, Words};

/// How many of one kind of argument a function can have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// One.
    Unique,
    /// One, which a subroutine can also get from an intrinsic.
    Intrinsic,
    /// One for each explicit parameter, such as an image.
    Numbered,
    /// One for each explicit parameter and byte offset, in kernels.
    StructPiece,
    /// One for each explicit parameter, in kernels.
    Offset,
}

#[derive(Clone, Copy)]
enum Shape {
    Scalar(Type),
    /// A vector of this many `i32`.
    Words(u32),
    /// A pointer into this address space.
    Pointer(u32),
    /// A vector of two global pointers.
    PointerPair,
}

/// A row of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(u8);

impl Id {
    pub(super) const BUFFER_OFFSET: Self = Self(14);
    pub(super) const BINDLESS_OFFSET: Self = Self(57);

    pub(super) fn new(number: u32) -> Option<Self> {
        ((number as usize) < TABLE.len()).then_some(Self(number as u8))
    }

    pub(super) fn number(self) -> u32 {
        self.0.into()
    }

    pub(super) fn name(self) -> &'static str {
        TABLE[self.0 as usize].0
    }

    pub(super) fn ty(self, module: &Module) -> Type {
        match TABLE[self.0 as usize].1 {
            Scalar(ty) => ty,
            Words(lanes) => module.vector_type(Type::I32, lanes),
            Pointer(space) => module.pointer_to(Type::I8, space),
            PointerPair => module.vector_type(module.pointer_to(Type::I8, 1), 2),
        }
    }

    pub(super) fn class(self) -> Class {
        TABLE[self.0 as usize].2
    }
}

/// One implicit argument of a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Arg {
    pub(super) id: Id,
    /// The explicit parameter that it describes, unless it is unique.
    pub(super) param: Option<u32>,
    /// Where in that parameter a struct piece lies.
    pub(super) offset: Option<u32>,
}

impl Arg {
    /// Its place in a sorted list: struct pieces come last, in the order in which they lie.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        (self.offset.map(|offset| (self.param, offset)), self.id, self.param)
    }
}

/// By id. The spelling of the names, mistakes included, is part of the format.
const TABLE: [(&str, Shape, Class); 59] = [
    ("r0", Words(8), Intrinsic),
    ("payloadHeader", Words(8), Intrinsic),
    ("workDim", Scalar(Type::I32), Intrinsic),
    ("numWorkGroups", Words(3), Intrinsic),
    ("globalSize", Words(3), Intrinsic),
    ("localSize", Words(3), Intrinsic),
    ("enqueuedLocalSize", Words(3), Intrinsic),
    ("localIdX", Scalar(Type::I16), Intrinsic),
    ("localIdY", Scalar(Type::I16), Intrinsic),
    ("localIdZ", Scalar(Type::I16), Intrinsic),
    ("constBase", Pointer(2), Unique),
    ("globalBase", Pointer(1), Unique),
    ("privateBase", Pointer(0), Intrinsic),
    ("printfBuffer", Pointer(1), Intrinsic),
    ("bufferOffset", Scalar(Type::I32), Offset),
    ("const_reg_fp32", Scalar(Type::F32), StructPiece),
    ("const_reg_qword", Scalar(Type::I64), StructPiece),
    ("const_reg_dword", Scalar(Type::I32), StructPiece),
    ("const_reg_word", Scalar(Type::I16), StructPiece),
    ("const_reg_byte", Scalar(Type::I8), StructPiece),
    ("imageHeigt", Scalar(Type::I32), Numbered),
    ("imageWidth", Scalar(Type::I32), Numbered),
    ("imageDepth", Scalar(Type::I32), Numbered),
    ("imageNumMipLevels", Scalar(Type::I32), Numbered),
    ("imageDataType", Scalar(Type::I32), Numbered),
    ("imageOrder", Scalar(Type::I32), Numbered),
    ("imageSrgbOrder", Scalar(Type::I32), Numbered),
    ("imageArrSize", Scalar(Type::I32), Numbered),
    ("imageNumSamples", Scalar(Type::I32), Numbered),
    ("smpAddress", Scalar(Type::I32), Numbered),
    ("smpNormalized", Scalar(Type::I32), Numbered),
    ("smpSnapWA", Scalar(Type::I32), Numbered),
    ("flatImageBaseoffset", Scalar(Type::I64), Numbered),
    ("flatImageHeight", Scalar(Type::I32), Numbered),
    ("flatImageWidth", Scalar(Type::I32), Numbered),
    ("flatImagePitch", Scalar(Type::I32), Numbered),
    ("vmeMbBlockType", Scalar(Type::I32), Unique),
    ("vmeSubpixelMode", Scalar(Type::I32), Unique),
    ("vmeSadAdjustMode", Scalar(Type::I32), Unique),
    ("vmeSearchPathType", Scalar(Type::I32), Unique),
    ("deviceEnqueueDefaultDeviceQueue", Pointer(1), Unique),
    ("deviceEnqueueEventPool", Pointer(1), Unique),
    ("deviceEnqueueMaxWorkgroupSize", Scalar(Type::I32), Unique),
    ("deviceEnqueueParentEvent", Scalar(Type::I32), Unique),
    ("deviceEnqueuePreferedWorkgroupMultiple", Scalar(Type::I32), Unique),
    ("deviceEnqueueGetObjectId", Scalar(Type::I32), Numbered),
    ("deviceEnqueueGetBlockSimdSize", Scalar(Type::I32), Numbered),
    ("localMemStatelessWindowStartAddr", Pointer(1), Unique),
    ("localMemStatelessWindowSize", Scalar(Type::I32), Unique),
    ("PrivateMemStatelessSize", Scalar(Type::I32), Unique),
    ("stageInGridOrigin", Words(3), Intrinsic),
    ("stageInGridSize", Words(3), Intrinsic),
    ("syncBuffer", Pointer(1), Intrinsic),
    ("globalPointer", Pointer(1), Unique),
    ("localPointer", Pointer(1), Unique),
    ("inlinedData", PointerPair, Unique),
    ("stackID", Scalar(Type::I16), Unique),
    ("bindlessOffset", Scalar(Type::I32), Offset),
    ("implicitArgBuffer", Pointer(1), Unique),
];
