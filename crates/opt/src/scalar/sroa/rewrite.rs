//! Moving the uses of an `alloca` over to its pieces.

use std::ops::Range;

use sinter_ir::{
    Align, Attr, AttrKind, BinaryOp, Body, Builder, CastOp, Const, Float, Inst, Int, Module, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use super::pieces::{Piece, lanes, overlapping};
use super::prepare::advance;
use super::slices::{Action, Slice, Slices};
use crate::analysis::View;
use crate::scalar::convert::convert;
use crate::scalar::promote::Slot;
use crate::scalar::variables::{Variable, Variables};

/// A piece with its new `alloca`.
struct Home {
    bytes: Range<u64>,
    ty: Option<Type>,
    pointer: Value,
    align: Align,
}

/// Replaces the `alloca` of `all` with one for each piece, and adds those that can be promoted to `slots`.
pub(super) fn rewrite(module: &Module, body: &mut Body, all: &Slices, pieces: &[Piece], slots: &mut Vec<Slot>) {
    let declared = Variable::take_declared(module, body, all.alloca);
    let mut homes = SmallVec::<[Home; 4]>::new();
    for Piece { bytes, ty } in pieces.iter().cloned() {
        let (size, align) = (bytes.end - bytes.start, all.align.at_offset(bytes.start));
        let variables: Variables = declared.iter().filter_map(|whole| whole.part(module, bytes.start, size)).collect();
        let mut build = Builder::before(module, body, all.alloca);
        let pointer = build.alloca(ty.unwrap_or_else(|| module.array_type(Type::I8, size)), align);
        body.set_name(pointer, body[all.alloca].name);
        if let (Some(ty), Some(alloca)) = (ty, pointer.as_inst()) {
            slots.push(Slot { alloca, ty, variables });
        } else {
            variables
                .iter()
                .for_each(|variable| variable.describe(module, body, body.after(all.alloca), pointer, true));
        }
        homes.push(Home { bytes, ty, pointer, align });
    }
    for slice in &all.slices {
        let homes = if slice.bytes.is_empty() { &[] } else { &homes[overlapping(pieces, &slice.bytes)] };
        let mut build = Builder::before(module, body, slice.inst);
        match slice.action {
            Action::Load(ty) => {
                let value = load(&mut build, homes, &slice.bytes, ty);
                body.replace_uses(slice.inst, value);
            }
            Action::Store(_) => {
                let value = build.body.operand(slice.inst, 0);
                store(&mut build, homes, &slice.bytes, value);
            }
            _ => homes.iter().for_each(|home| home.transfer(&mut build, slice)),
        }
        body.erase(slice.inst);
    }
    all.scaffolding.iter().rev().chain([&all.alloca]).for_each(|&inst| Builder::erase(module, body, inst));
}

/// How far the bits of `part` lie from the lowest bit of an integer that covers `whole`.
fn shift(build: &Builder<'_>, int: Type, whole: &Range<u64>, part: &Range<u64>) -> Value {
    let below =
        if build.module.data_layout().is_big_endian() { whole.end - part.end } else { part.start - whole.start };
    build.int(int, below as i64 * 8)
}

fn covering_int(module: &Module, bytes: &Range<u64>) -> Type {
    module.int_type((bytes.end - bytes.start) as u32 * 8)
}

fn load(build: &mut Builder<'_>, homes: &[Home], bytes: &Range<u64>, ty: Type) -> Value {
    if let [home] = homes {
        return home.read(build, bytes, ty);
    }
    let int = covering_int(build.module, bytes);
    let joined = homes.iter().fold(build.int(int, 0), |joined, home| {
        let part = home.read(build, &home.bytes, covering_int(build.module, &home.bytes));
        let part = build.cast(CastOp::ZExt, part, int);
        let part = build.binary(BinaryOp::Shl, part, shift(build, int, bytes, &home.bytes));
        build.binary(BinaryOp::Or, part, joined)
    });
    convert(build, joined, ty)
}

fn store(build: &mut Builder<'_>, homes: &[Home], bytes: &Range<u64>, value: Value) {
    if let [home] = homes {
        return home.write(build, bytes, value);
    }
    let int = covering_int(build.module, bytes);
    let joined = convert(build, value, int);
    for home in homes {
        let part = build.binary(BinaryOp::LShr, joined, shift(build, int, bytes, &home.bytes));
        let part = build.cast(CastOp::Trunc, part, covering_int(build.module, &home.bytes));
        home.write(build, &home.bytes, part);
    }
}

impl Home {
    fn address(&self, build: &mut Builder<'_>, start: u64) -> (Value, Align) {
        let offset = start - self.bytes.start;
        (advance(build, self.pointer, offset), self.align.at_offset(offset))
    }

    /// Which lanes of the vector `whole` hold `bytes`.
    fn lane_range(&self, module: &Module, whole: Type, bytes: &Range<u64>) -> Range<u64> {
        let lane = module.store_size(module.scalar_type(whole)).unwrap_or(1);
        (bytes.start - self.bytes.start) / lane..(bytes.end - self.bytes.start) / lane
    }

    fn read(&self, build: &mut Builder<'_>, bytes: &Range<u64>, ty: Type) -> Value {
        let Some(whole) = self.ty else {
            let (pointer, align) = self.address(build, bytes.start);
            return build.load(ty, pointer, align);
        };
        let mut value = build.load(whole, self.pointer, self.align);
        if *bytes != self.bytes {
            value = match self.lane_range(build.module, whole, bytes) {
                one if one.end - one.start == 1 => build.extract_element(value, build.int(Type::I32, one.start as i64)),
                several => shuffle(build, value, value, several),
            };
        }
        convert(build, value, ty)
    }

    fn write(&self, build: &mut Builder<'_>, bytes: &Range<u64>, value: Value) {
        let (pointer, align) = self.address(build, if self.ty.is_some() { self.bytes.start } else { bytes.start });
        let value = match self.ty {
            None => value,
            Some(whole) if *bytes == self.bytes => convert(build, value, whole),
            Some(whole) => {
                let part = convert(build, value, lanes(build.module, whole, bytes.end - bytes.start));
                let old = build.load(whole, pointer, align);
                insert_lanes(build, old, part, self.lane_range(build.module, whole, bytes))
            }
        };
        build.store(value, pointer, align);
    }

    /// Does to this piece what a `memcpy`, `memmove` or `memset` did.
    fn transfer(&self, build: &mut Builder<'_>, slice: &Slice) {
        let bytes = slice.bytes.start.max(self.bytes.start)..slice.bytes.end.min(self.bytes.end);
        let lanes = self.ty.filter(|_| bytes != self.bytes).map(|whole| self.lane_range(build.module, whole, &bytes));
        // SPIR-V has vectors of only a few lengths, so part of one is otherwise moved a lane at a time.
        let steps = lanes.map(|lanes| lanes.end - lanes.start).filter(|count| !matches!(count, 2..=4 | 8 | 16));
        let size = (bytes.end - bytes.start) / steps.unwrap_or(1);
        for start in bytes.step_by(size as usize) {
            self.transfer_bytes(build, slice, start..start + size);
        }
    }

    fn transfer_bytes(&self, build: &mut Builder<'_>, slice: &Slice, bytes: Range<u64>) {
        let (size, offset) = (bytes.end - bytes.start, bytes.start - slice.bytes.start);
        let ty = self.ty.map(|whole| if bytes == self.bytes { whole } else { lanes(build.module, whole, size) });
        let other = slice.other_end(View::new(build.module, build.body));
        let other = other.map(|(pointer, align)| (advance(build, pointer, offset), align.at_offset(offset)));
        match (other, ty) {
            (Some((pointer, align)), Some(ty)) if slice.action == Action::CopyIn => {
                let value = build.load(ty, pointer, align);
                self.write(build, &bytes, value);
            }
            (Some((pointer, align)), Some(ty)) => {
                let value = self.read(build, &bytes, ty);
                build.store(value, pointer, align);
            }
            (Some(other), None) => {
                let own = self.address(build, bytes.start);
                let (to, from) = if slice.action == Action::CopyIn { (own, other) } else { (other, own) };
                build.memcpy(to, from, size);
            }
            (None, Some(ty)) => {
                let byte = build.module.as_u64(build.body.operand(slice.inst, 1)).unwrap_or(0) as u8;
                let value = filled(build, ty, byte);
                self.write(build, &bytes, value);
            }
            (None, None) => self.fill(build, slice.inst, &bytes),
        }
    }

    /// Repeats `memset` for some bytes of a piece that stays in memory.
    fn fill(&self, build: &mut Builder<'_>, memset: Inst, bytes: &Range<u64>) {
        let (module, (pointer, align)) = (build.module, self.address(build, bytes.start));
        let (mut data, mut operands) = (build.body[memset], build.body.operands(memset).to_vec());
        operands[0] = build.pointer_cast(pointer, build.type_of(operands[0]));
        operands[2] = build.int(build.type_of(operands[2]), (bytes.end - bytes.start) as i64);
        if let Some(call) = data.op.as_call_mut() {
            let aligned = module.attr_set([Attr::Bytes(AttrKind::Align, align.bytes())]);
            call.attrs = module.with_param_attrs(call.attrs, 0, aligned);
        }
        build.inst(data.op, data.ty, &operands);
    }
}

fn shuffle(build: &mut Builder<'_>, first: Value, second: Value, picks: impl Iterator<Item = u64>) -> Value {
    let module = build.module;
    let picks: Vec<Const> = picks.map(|pick| module.const_int(Type::I32, pick as i64)).collect();
    let mask_type = module.vector_type(Type::I32, picks.len() as u32);
    let ty = module.shaped_like(mask_type, module.scalar_type(build.type_of(first)));
    build
        .inst(sinter_ir::Op::ShuffleVector, ty, &[first, second, module.const_aggregate(mask_type, &picks).into()])
        .into()
}

fn insert_lanes(build: &mut Builder<'_>, vector: Value, part: Value, at: Range<u64>) -> Value {
    if at.end - at.start == 1 {
        return build.insert_element(vector, part, build.int(Type::I32, at.start as i64));
    }
    let len = build.module.member_count(build.type_of(vector)).unwrap_or(0);
    let widened = shuffle(build, part, part, (0..len).map(|lane| lane.clamp(at.start, at.end - 1) - at.start));
    shuffle(build, vector, widened, (0..len).map(|lane| if at.contains(&lane) { len + lane } else { lane }))
}

/// The value of type `ty` whose every byte is `byte`.
fn filled(build: &mut Builder<'_>, ty: Type, byte: u8) -> Value {
    let (module, lane) = (build.module, build.module.scalar_type(ty));
    let bits = module.layout(lane).map_or(8, |layout| layout.bits()) as u32;
    let pattern = Int::from_le_bytes(bits, &vec![byte; bits.div_ceil(8) as usize]);
    match *module.ty(lane) {
        _ if byte == 0 => module.const_zero(ty).into(),
        TypeKind::Int(_) => module.const_splat(ty, module.const_wide(pattern)).into(),
        TypeKind::Float(kind) => {
            module.const_splat(ty, module.const_float(Float::from_bits(kind, pattern.to_u128().unwrap_or(0)))).into()
        }
        _ => {
            let address = module.const_wide(pattern);
            build.cast(
                CastOp::IntToPtr,
                module.const_splat(module.shaped_like(ty, module.const_type(address)), address),
                ty,
            )
        }
    }
}
