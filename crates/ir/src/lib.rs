//! An SSA model of LLVM IR, with its builder, linker, verifier and printer.
//!
//! A [`Module`] is a plain value, and everything in it is a typed 32-bit handle. Types, constants, attributes, names
//! and metadata are interned in the module; each function's [`Body`] owns its instructions.
//!
//! ```
//! use sinter_ir::{BinaryOp, Cursor, Op};
//!
//! let mut module = sinter_parser::parse("define i32 @f(i32 %x) { %y = add i32 %x, 0  ret i32 %y }")?;
//! let func = module.find_function("f").unwrap();
//! module.edit_body(func, |module, body| {
//!     let mut cursor = Cursor::new(body);
//!     while let Some(inst) = cursor.next_inst(body) {
//!         if let (Op::Binary(BinaryOp::Add), &[value, added]) = (body[inst].op, body.operands(inst))
//!             && module.as_u64(added) == Some(0)
//!         {
//!             body.replace(inst, value);
//!         }
//!     }
//! });
//! module.verify()?;
//! assert!(module.to_string().contains("ret i32 %x"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read text | The crate `sinter-parser` |
//! | Write text | [`Module::write_to`], or `Display` |
//! | Add instructions | [`Builder`], or `KernelBuilder` in the crate `sinter-gpu` |
//! | Edit instructions in a loop | [`Cursor`] |
//! | Check a module | [`Module::verify`] |
//! | Join modules, or copy from one | [`Module::link`], [`Module::extract`], [`Module::clone_function`] |
//! | Write for another LLVM | [`Module::convert_to`] |
//! | Change parameters | [`Module::change_signatures`] |
//! | Follow control flow | [`Cfg`], [`Dominators`] |
//!
//! A handle means something only to the module or body that made it. Given to another, it may cause a panic.

mod align;
mod arena;
mod attr;
mod body;
mod builder;
mod cfg;
mod constant;
mod conv;
mod convert;
mod data_layout;
pub mod di;
mod dialect;
mod dominators;
mod float;
mod global;
mod handle;
mod int;
mod intern;
mod intrinsic;
mod keyword;
mod link;
mod metadata;
mod module;
mod name;
mod op;
#[doc(hidden)]
pub mod parallel;
mod print;
mod remap;
mod suggest;
mod types;
mod value;
mod verify;

pub use align::Align;
pub use attr::{
    Attr, AttrKind, AttrListData, AttrPlaces, AttrSetData, Captures, DenormalEnv, DenormalKind, DenormalMode,
    MemoryEffects, MemoryRegion, ModRef,
};
pub use body::{Body, Cursor, InstData, ParamData, Position, Use};
pub use builder::Builder;
pub use cfg::Cfg;
pub use constant::{ConstData, ConstExpr, ConstKind, InRange, InlineAsm};
pub use conv::CallingConv;
pub use convert::ConvertError;
pub use data_layout::{DataLayout, DataLayoutError};
#[doc(hidden)]
pub use dialect::intrinsic_since;
pub use dialect::{Dialect, Feature};
pub use dominators::{Dominators, PostDominators};
pub use float::{Float, FloatKind};
#[doc(hidden)]
pub use float::{FloatError, Literal, LiteralForm};
pub use global::{
    ComdatKind, DllStorage, Function, GlobalData, GlobalKind, Linkage, Sanitizer, Symbol, TlsModel, UnnamedAddr,
    Variable, Visibility,
};
pub use handle::{
    Attachments, AttrList, AttrSet, Block, Bundles, Func, Global, Handle, HandleSet, Indices, Inst, Name, Node, Param,
    SideTable, Type,
};
pub use int::{Int, MAX_INT_WIDTH};
#[doc(hidden)]
pub use intern::{hash_name, spread};
pub use intrinsic::Intrinsic;
pub use link::{LinkError, LinkOptions, LinkWarning, Linked};
pub use metadata::{Attachment, Location, NodeData, NodeKind, NodeOperands};
pub use module::{AsmBlock, GepStep, Module, TypeLayout};
pub use op::{
    Access, BinaryOp, Bundle, Call, CastOp, DebugKind, DebugOp, Flags, FloatPredicate, IntPredicate, Op, Ordering,
    RmwOp, SyncScope,
};
pub use print::Speller;
pub use remap::{CallSite, NewParam, Remap, Remapper, SignatureChange};
#[doc(hidden)]
pub use suggest::nearest;
pub use types::{NamedStruct, Signature, StructBody, TargetType, TypeKind};
pub use value::{Const, Metadata, MetadataKind, Value, ValueKind};
pub use verify::{Fault, Finding, Site, TypeClass, VerifyErrors};
