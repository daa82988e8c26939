//! Blocks of constants. One that is made of others may come ahead of them, so those are put together at the end.

use sinter_ir::{Const, ConstKind, Feature, Float, FloatKind, InlineAsm, Int, Type, TypeKind};
use smallvec::SmallVec;

use super::budget::Extent;
use super::decoder::{Decoder, Typed, missing, name};
use super::entries::LONGEST_CACHED;
use super::expressions::Recipe;
use crate::error::{Decoded, Fault};
use crate::schema::codes::constant;
use crate::schema::decode_wide;
use crate::stream::{Entry, Fields, Span, from_signed};

enum Progress {
    Waiting(Box<Recipe>),
    /// Its parts are being made.
    Open(Box<Recipe>),
    Done,
}

impl Decoder<'_> {
    pub(super) fn constants(&mut self, span: Span) -> Decoded<()> {
        let (mut contents, first) = (self.tables.enter(span), self.state.values.len());
        let (mut ty, mut record, mut progress) = (Type::I32, std::mem::take(&mut self.state.locals.record), Vec::new());
        self.state.extents.resize(first, Extent::LEAF);
        loop {
            let done = match contents.next(&mut record)? {
                Entry::Record(constant::SET_TYPE) => self.constant_type(Fields(&record)).map(|new| ty = new),
                Entry::Record(code) => self.add_constant(code, ty, Fields(&record), contents.entry_at).map(|recipe| {
                    if let Some(recipe) = recipe {
                        progress.resize_with(self.state.values.len() - 1 - first, || Progress::Done);
                        progress.push(Progress::Waiting(recipe));
                    }
                }),
                Entry::Block(_) => Ok(()),
                Entry::End => break,
            };
            done.map_err(|fault| fault.at(contents.entry_at))?;
        }
        self.state.locals.record = record;
        self.follow_recipes(first, &mut progress)
    }

    fn constant_type(&self, mut fields: Fields<'_>) -> Decoded<Type> {
        let ty = self.tables.ty(fields.next()?)?;
        match self.module.ty(ty) {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_) => {
                Err("no constant has this type".into())
            }
            _ => Ok(ty),
        }
    }

    /// Gives the constant its id. If it is made of others, that holds no value until its recipe has been followed.
    #[inline]
    fn add_constant(&mut self, code: u32, ty: Type, fields: Fields<'_>, at: usize) -> Decoded<Option<Box<Recipe>>> {
        use constant::*;
        let (mut extent, mut recipe) = (Extent::LEAF, None);
        let constant = match (code, fields.0) {
            (NULL | UNDEF | POISON, _) => self.cached_scalar(code, ty, 0)?,
            (INTEGER | FLOAT | BYTE, &[bits]) => self.cached_scalar(code, ty, bits)?,
            (INTEGER | WIDE_INTEGER | FLOAT | BYTE | WIDE_BYTE, _) => self.scalar(code, ty, fields)?,
            (DATA | STRING | C_STRING, _) => {
                extent = Extent::flat(fields.len());
                self.data(code, ty, fields)?
            }
            (ASM | UNTYPED_ASM | UNTYPED_UNWINDING_ASM, _) => self.inline_asm(code, ty, fields)?,
            _ => {
                recipe = Some(Box::new(self.recipe(code, ty, fields, at)?));
                Const::FALSE
            }
        };
        self.state.values.push(Typed { value: constant.into(), ty });
        self.state.extents.push(extent);
        Ok(recipe)
    }

    #[inline]
    fn cached_scalar(&mut self, code: u32, ty: Type, bits: u64) -> Decoded<Const> {
        if let Some(&known) = self.state.constants.scalars.get(&(ty, code, bits)) {
            return Ok(known);
        }
        let constant = self.scalar(code, ty, Fields(&[bits]))?;
        self.state.constants.scalars.insert((ty, code, bits), constant);
        Ok(constant)
    }

    /// A number; of a vector type, that number in each lane.
    #[inline(never)]
    fn scalar(&self, code: u32, ty: Type, mut fields: Fields<'_>) -> Decoded<Const> {
        let (module, lane) = (self.module, self.module.scalar_type(ty));
        if let TypeKind::Int(width @ 129..) | TypeKind::Byte(width @ 129..) = *module.ty(lane) {
            self.tables.budget.spend((width / 8).into())?;
        }
        let mut int = |width| match code {
            constant::INTEGER | constant::BYTE => fields.next().map(|bits| Int::from_i64(width, from_signed(bits))),
            _ => Ok(decode_wide(width, fields.0)),
        };
        let value = match (code, module.ty(lane)) {
            (constant::NULL, _) => return Ok(module.const_zero(ty)),
            (constant::UNDEF, _) => return Ok(module.undef(ty)),
            (constant::POISON, _) => return Ok(module.poison(ty)),
            (constant::INTEGER | constant::WIDE_INTEGER, &TypeKind::Int(width)) => module.const_wide(int(width)?),
            (constant::BYTE | constant::WIDE_BYTE, &TypeKind::Byte(width)) => {
                module.intern_const(lane, ConstKind::Byte(int(width)?))
            }
            (constant::FLOAT, &TypeKind::Float(kind)) => {
                let (first, second) = (u128::from(fields.next()?), u128::from(fields.or_zero()));
                // The x87's format has its upper 64 bits first.
                let bits =
                    if kind == FloatKind::X86Fp80 { first << 16 | second & 0xFFFF } else { second << 64 | first };
                module.const_float(Float::from_bits(kind, bits))
            }
            _ => return Err("this constant does not fit its type".into()),
        };
        if lane != ty && !module.dialect.has(Feature::Splats) {
            self.tables.budget.spend(module.member_count(ty).unwrap_or(0))?;
        }
        Ok(module.const_splat(ty, value))
    }

    /// An array or vector of numbers.
    fn data(&mut self, code: u32, ty: Type, fields: Fields<'_>) -> Decoded<Const> {
        let module = self.module;
        let key =
            (code == constant::DATA && fields.len() <= LONGEST_CACHED).then(|| (ty, SmallVec::from_slice(fields.0)));
        if let Some(&known) = key.as_ref().and_then(|key| self.state.constants.lists.get(key)) {
            return Ok(known);
        }
        let numbers = fields.0.iter().copied().chain((code == constant::C_STRING).then_some(0));
        let fits = module.struct_body(ty).is_none() && module.member_count(ty) == Some(numbers.clone().count() as u64);
        let element = module.member_type(ty, 0).filter(|_| fits).ok_or("this constant does not fit its type")?;
        if element == Type::I8 && module.is_aggregate(ty) {
            return Ok(module.intern_const(ty, ConstKind::Bytes(numbers.map(|byte| byte as u8).collect())));
        }
        let member = |bits: u64| match *module.ty(element) {
            TypeKind::Int(width @ ..=64) => Ok(module.const_wide(Int::new(width, bits))),
            TypeKind::Byte(width @ ..=64) => Ok(module.intern_const(element, ConstKind::Byte(Int::new(width, bits)))),
            TypeKind::Float(kind) => Ok(module.const_float(Float::from_bits(kind, bits.into()))),
            _ => Err(Fault::from("this constant does not fit its type")),
        };
        let constant = module.const_aggregate(ty, &numbers.map(member).collect::<Decoded<Vec<Const>>>()?);
        self.state.constants.lists.extend(key.map(|key| (key, constant)));
        Ok(constant)
    }

    fn inline_asm(&self, code: u32, ty: Type, mut fields: Fields<'_>) -> Decoded<Const> {
        // Each call states the function type again.
        if code == constant::ASM {
            fields.next()?;
        }
        let bits = fields.next()?;
        let mut text = || fields.next().and_then(|len| fields.take(len)).map(|text| name(self.module, text));
        let mut asm = InlineAsm::new(text()?, text()?);
        [asm.side_effects, asm.align_stack, asm.intel_dialect, asm.unwinds] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Ok(self.module.intern_const(ty, ConstKind::Asm(Box::new(asm))))
    }

    /// Makes the parts of each constant ahead of it. `progress` starts at the id `first`.
    fn follow_recipes(&mut self, first: usize, progress: &mut [Progress]) -> Decoded<()> {
        let mut stack: Vec<usize> = (0..progress.len()).rev().collect();
        while let Some(position) = stack.pop() {
            match std::mem::replace(&mut progress[position], Progress::Done) {
                Progress::Done => {}
                Progress::Waiting(recipe) => {
                    stack.push(position);
                    for &id in &recipe.operands {
                        let part = (id as usize).wrapping_sub(first);
                        match progress.get(part) {
                            _ if id >= self.state.values.len() as u64 => {
                                return Err(missing("constant", id).at(recipe.at));
                            }
                            Some(Progress::Waiting(_)) => stack.push(part),
                            Some(Progress::Done) | None if part != position => {}
                            _ => return Err(Fault::from("this constant is a part of itself").at(recipe.at)),
                        }
                    }
                    progress[position] = Progress::Open(recipe);
                }
                Progress::Open(recipe) => {
                    let at = recipe.at;
                    self.finish_constant(first + position, *recipe).map_err(|fault| fault.at(at))?;
                }
            }
        }
        Ok(())
    }

    fn finish_constant(&mut self, id: usize, recipe: Recipe) -> Decoded<()> {
        let parts = recipe.operands.iter().map(|&part| self.state.extents[part as usize]);
        self.state.extents[id] = Extent::around(parts, &self.tables.budget)?;
        self.state.values[id].value = self.follow(recipe)?.into();
        Ok(())
    }
}
