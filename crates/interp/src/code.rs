//! The form in which functions run: scalar steps on numbered registers.
//!
//! Vectors, aggregates and integers of more than 64 bits take consecutive slots. All functions share one list of
//! steps, so a position in it identifies an instruction.

use std::sync::Arc;

use sinter_gpu::collective::{Collective, SubGroupQuery};
use sinter_gpu::{Query, Record};
use sinter_ir::{BinaryOp, Flags, FloatPredicate, Func, Global, Inst, Int, IntPredicate, SideTable, Type};
use smallvec::SmallVec;

use crate::error::{AccessKind, Fault};
use crate::lane::Lane;
use crate::real::Real;
use crate::sharing::Sharing;

/// A register, counted from the start of its frame.
pub(crate) type Slot = u32;
/// A position in [`Program::steps`].
pub(crate) type Pc = u32;

/// A scalar of any width in consecutive slots.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) slot: Slot,
    pub(crate) width: u32,
}

impl Field {
    pub(crate) fn slots(self) -> std::ops::Range<usize> {
        self.slot as usize..(self.slot + self.width.div_ceil(64)) as usize
    }
}

/// A function of well-defined bits; `None` is poison.
pub(crate) type Formula = Arc<dyn Fn(&[Int]) -> Option<Int> + Send + Sync>;

/// The slow path, which does every operation that has no step of its own.
pub(crate) struct Apply {
    pub(crate) result: Field,
    pub(crate) operands: SmallVec<[Field; 3]>,
    pub(crate) formula: Formula,
}

/// The part of a load or store that concerns one lane.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) value: Slot,
    pub(crate) pointer: Slot,
    pub(crate) offset: u32,
    /// The low bits of `pointer` that must be zero.
    pub(crate) align_mask: u32,
    pub(crate) width: u8,
    pub(crate) kind: AccessKind,
}

/// Adds `index * stride` to a pointer.
#[derive(Clone, Copy)]
pub(crate) struct Advance {
    pub(crate) index: Slot,
    pub(crate) index_width: u8,
    pub(crate) stride: u64,
    pub(crate) pointer_width: u8,
    pub(crate) inbounds: bool,
}

/// A position in [`Program::loops`].
#[derive(Clone, Copy)]
pub(crate) struct LoopId(pub(crate) u32);

/// Where a block lies in its function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    /// Its position in reverse postorder.
    pub(crate) rank: u32,
    /// The smallest loop that holds it.
    pub(crate) innermost: Option<LoopId>,
}

pub(crate) struct CountedLoop {
    /// Where its header lies, seen from outside the loop.
    pub(crate) header: Point,
    /// The register that counts its iterations since it was entered.
    pub(crate) counter: Slot,
}

/// A scalar or vector argument of a [`Meeting`], with one slot for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub(crate) slot: Slot,
    pub(crate) lanes: u32,
    pub(crate) width: u8,
    /// The format, if it is a float.
    pub(crate) real: Option<Real>,
}

impl Operand {
    pub(crate) fn slots(self) -> std::ops::Range<usize> {
        self.slot as usize..(self.slot + self.lanes) as usize
    }
}

/// A call of a barrier or a collective.
pub(crate) struct Meeting {
    pub(crate) collective: Collective,
    pub(crate) arguments: Vec<Operand>,
    /// The first slot of the result, and the width of each.
    pub(crate) result: Slot,
    pub(crate) result_widths: Vec<u8>,
    pub(crate) point: Point,
}

pub(crate) struct CallSite {
    pub(crate) point: Point,
    pub(crate) callee: Slot,
    /// The function type of the call.
    pub(crate) ty: Type,
    pub(crate) argument_types: Vec<Type>,
    pub(crate) arguments: Vec<Slot>,
    pub(crate) result: Slot,
}

pub(crate) enum Step {
    Copy { to: Slot, from: Slot },
    Int { op: BinaryOp, flags: Flags, width: u8, to: Slot, left: Slot, right: Slot },
    // One that is part of a builtin is no instruction, and a compiler does not see it.
    Float { op: BinaryOp, flags: Flags, real: Real, is_instruction: bool, to: Slot, left: Slot, right: Slot },
    Negate { flags: Flags, real: Real, to: Slot, from: Slot },
    // A copy, across which nothing may be contracted or reassociated.
    FixRounding { to: Slot, from: Slot },
    ICmp { predicate: IntPredicate, flags: Flags, width: u8, to: Slot, left: Slot, right: Slot },
    FCmp { predicate: FloatPredicate, flags: Flags, real: Real, to: Slot, left: Slot, right: Slot },
    Resize { to: Slot, from: Slot, widths: (u8, u8), is_signed: bool, flags: Flags },
    Select { to: Slot, condition: Slot, if_true: Slot, if_false: Slot },
    Freeze { to: Slot, from: Slot },
    // Adds `len` bits of `from`, starting at `shifts.0`, to `to` at `shifts.1`; at 0 it starts afresh.
    Splice { to: Slot, from: Slot, shifts: (u8, u8), len: u8 },
    Apply(Box<Apply>),

    Advance { to: Slot, from: Slot, by: Advance },
    // Gives an address that came from an integer the origin of the object that lies there.
    Locate(Slot),
    IsIn { to: Slot, pointer: Slot, sharing: Sharing },
    Alloca { to: Slot, count: Slot, size: u64, align: u64 },
    Load { transfer: Transfer, is_pointer: bool },
    Store(Transfer),
    Memmove { to: Slot, from: Slot, len: Slot, may_overlap: bool },
    Memset { to: Slot, byte: Slot, len: Slot },
    // Makes the whole object uninitialised.
    Forget(Slot),
    StackSave(Slot),
    StackRestore(Slot),

    Jump(Pc),
    Branch { condition: Slot, if_true: Pc, if_false: Pc },
    // The cases are sorted.
    Switch { value: Slot, default: Pc, cases: Box<[(u64, Pc)]> },
    Call(Box<CallSite>),
    Return { first: Slot, count: u32 },
    Query { to: Slot, width: u8, query: Query, axis: Slot },
    // Gives `width` bits of the answer, from bit `shift` on.
    AskSubGroup { to: Slot, width: u8, query: SubGroupQuery, shift: u32 },
    Meet(Box<Meeting>),
    // Ends the work-item, however deep its calls are.
    Exit,
    RequireDefined(Slot, &'static str),
    Require(Slot, &'static str),
    Fail(Box<Fault>),
}

/// A lowered function. Its parameters take the first slots.
#[derive(Clone, Default)]
pub(crate) struct Routine {
    pub(crate) entry: Pc,
    pub(crate) slots: u32,
    pub(crate) constants: Vec<(Slot, Lane)>,
}

/// All that has been lowered so far.
#[derive(Default)]
pub(crate) struct Program {
    pub(crate) steps: Vec<Step>,
    /// What each step was lowered from.
    pub(crate) sources: Vec<Option<(Func, Inst)>>,
    pub(crate) routines: SideTable<Func, Option<Routine>>,
    pub(crate) addresses: SideTable<Global, Option<Lane>>,
    /// The memory in which a launch describes itself.
    pub(crate) records: Vec<(Record, Lane)>,
    pub(crate) sub_group_variables: Vec<(SubGroupQuery, Lane)>,
    pub(crate) loops: Vec<CountedLoop>,
    /// What all `extern __shared__` arrays are. It is one of the local variables, and each launch gives it its size.
    pub(crate) dynamic_local: Option<Lane>,
    /// The variables that each work-group has for itself.
    pub(crate) local_variables: Vec<Lane>,
}
