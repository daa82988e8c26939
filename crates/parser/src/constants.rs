//! Constants and constant expressions.

use sinter_ir::{
    BinaryOp, CastOp, Const, ConstExpr, ConstKind, Feature, Flags, Float, FloatKind, FloatPredicate, Func, Global,
    GlobalData, GlobalKind, Handle, InRange, Int, IntPredicate, Op, Type, TypeKind, Value, Variable,
};
use smallvec::SmallVec;

use crate::cursor::Ident;
use crate::error::{Fault, Parsed};
use crate::parser::{BlockAddress, Parser};
use crate::unit::Forward;
use crate::window;

impl Parser<'_, '_> {
    pub(crate) fn typed_constant(&mut self) -> Parsed<Const> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(crate) fn constant(&mut self, ty: Type) -> Parsed<Const> {
        let short = if matches!(self.peek(), b'@' | b'<' | b's') { None } else { window::short_token(self.rest()) };
        let Some((spelling, len)) = short else { return self.long_constant(ty) };
        let key = spelling.of_type(ty);
        if let Some(constant) = self.caches.short_constants.get(key) {
            self.advance(len);
            return Ok(constant);
        }
        // These are quickly read again, so a table of all of them would cost more than it saves.
        let (start, constant) = (self.cursor, self.constant_of_type(ty)?);
        if start.peek_literal().len() == len && self.has_read_just(start, len) {
            self.caches.short_constants.insert(key, constant);
        }
        Ok(constant)
    }

    #[inline(never)]
    fn long_constant(&mut self, ty: Type) -> Parsed<Const> {
        let spelling = match self.peek() {
            b'@' => return self.global_address(ty),
            b'<' => self.peek_through(b'>'),
            b's' => self.peek_through(b')'),
            _ => Some(self.peek_literal()),
        };
        if let Some(spelling) = spelling
            && let Some(&constant) = self.caches.constants[ty].get(spelling)
        {
            self.advance(spelling.len());
            return Ok(constant);
        }
        self.new_constant(ty, spelling.map_or(0, <[u8]>::len))
    }

    /// Reads a constant, and remembers it if it is exactly the next `len` bytes.
    #[inline(never)]
    fn new_constant(&mut self, ty: Type, len: usize) -> Parsed<Const> {
        let (start, constant) = (self.cursor, self.constant_of_type(ty)?);
        if self.has_read_just(start, len) {
            self.caches.constants[ty].insert(start.rest()[..len].into(), constant);
        }
        Ok(constant)
    }

    #[inline(never)]
    fn constant_of_type(&mut self, ty: Type) -> Parsed<Const> {
        let (at, constant) = (self.at, self.any_constant(ty)?);
        self.require_type(at, self.module().const_type(constant), ty)?;
        Ok(constant)
    }

    fn any_constant(&mut self, ty: Type) -> Parsed<Const> {
        match (self.peek(), self.peek_word()) {
            (b'[' | b'<' | b'{', _) => self.nested(|p| p.aggregate(ty)),
            (b'0'..=b'9' | b'-' | b'+', _) | (_, [b'u' | b's' | b'f', b'0', b'x', ..]) => self.literal(ty),
            (_, b"splat") => self.nested(|p| p.splat(ty)),
            (_, b"blockaddress") => self.block_address(ty),
            (_, b"dso_local_equivalent" | b"no_cfi" | b"ptrauth") => self.nested(|p| p.wrapped_address(ty)),
            (_, b"true" | b"false" | b"null" | b"none" | b"zeroinitializer" | b"undef" | b"poison" | b"c") => {
                self.word_constant(ty)
            }
            _ => self.constant_expr(),
        }
    }

    #[cold]
    fn misfit(&self, at: usize, ty: Type) -> Fault {
        self.back_at(at).fault_about(format_args!("is not a constant of type `{}`", self.spell(ty)))
    }

    fn word_constant(&mut self, ty: Type) -> Parsed<Const> {
        let (at, word) = (self.at, self.peek_word());
        self.advance(word.len());
        if word == b"c" {
            return self.string_constant(ty);
        } else if word == b"poison" {
            self.needs(Feature::Poison);
        }
        let module = self.module();
        match (word, module.ty(ty)) {
            (b"true" | b"false", _) => Ok((word == b"true").into()),
            (_, TypeKind::Label | TypeKind::Function(_) | TypeKind::Metadata) => Err(self.misfit(at, ty)),
            (b"null", TypeKind::Ptr { .. }) | (b"none", TypeKind::Token) | (b"zeroinitializer", _) => {
                Ok(module.const_zero(ty))
            }
            (b"undef", _) => Ok(module.undef(ty)),
            (b"poison", _) => Ok(module.poison(ty)),
            _ => Err(self.misfit(at, ty)),
        }
    }

    fn string_constant(&mut self, ty: Type) -> Parsed<Const> {
        let (bytes, module) = (self.string()?, self.module());
        let Some(element) = module.member_type(ty, 0).filter(|&element| *module.ty(element) == TypeKind::Byte(8))
        else {
            return Ok(module.const_bytes(&bytes));
        };
        let member = |&byte: &u8| module.intern_const(element, ConstKind::Byte(Int::new(8, byte.into())));
        let members: Vec<Const> = bytes.iter().map(member).collect();
        Ok(module.const_aggregate(module.array_type(element, members.len() as u64), &members))
    }

    fn literal(&mut self, ty: Type) -> Parsed<Const> {
        let (module, token) = (self.module(), self.peek_literal());
        let bits = |width| integer(token, width).ok_or_else(|| self.misfit(self.at, ty));
        let constant = match *module.ty(ty) {
            TypeKind::Int(width) => module.const_wide(bits(width)?),
            TypeKind::Byte(width) => module.intern_const(ty, ConstKind::Byte(bits(width)?)),
            TypeKind::Float(kind) => return self.float(kind),
            _ => return Err(self.misfit(self.at, ty)),
        };
        self.advance(token.len());
        Ok(constant)
    }

    fn float(&mut self, kind: FloatKind) -> Parsed<Const> {
        let mut token = self.peek_literal();
        if token.ends_with(b"nan") && self.peek_at(token.len()) == b'(' {
            token = self.peek_through(b')').unwrap_or(token);
        }
        let literal = Float::parse(kind, token).map_err(|why| self.fault(why.to_string()))?;
        self.advance(token.len());
        self.note_float(token, literal);
        Ok(self.module().const_float(literal.value))
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Const> {
        let (at, open, packed) = (self.at, self.peek(), self.is_at_packed_struct());
        let close = match (self.module().ty(ty), self.module().struct_body(ty)) {
            (TypeKind::Array { .. }, _) if open == b'[' => b']',
            (TypeKind::Vector { scalable: false, .. }, _) if open == b'<' && !packed => b'>',
            (_, Some(body)) if body.packed == packed && (packed || open == b'{') => b'}',
            _ => return Err(self.back_at(at).expected(&format!("a constant of type `{}`", self.spell(ty)))),
        };
        self.advance(1);
        self.advance(packed.into());
        let mut members = Vec::new();
        self.list(close, |p| {
            let (at, written) = (p.at, p.ty()?);
            match p.module().member_type(ty, members.len() as u64) {
                Some(expected) if expected != written => {
                    Err(p.back_at(at).expected(&format!("`{}`", p.spell(expected))))
                }
                _ => p.constant(written).map(|member| members.push(member)),
            }
        })?;
        if packed {
            self.expect(b'>')?;
        }
        self.finish_aggregate(at, ty, &members)
    }

    fn finish_aggregate(&mut self, at: usize, ty: Type, members: &[Const]) -> Parsed<Const> {
        let module = self.module();
        let (expected, found) = (module.member_count(ty).unwrap_or(0), members.len() as u64);
        if expected != found {
            return Err(self
                .back_at(at)
                .fault(format!("`{}` has {expected} members, but {found} are given", self.spell(ty))));
        }
        let constant = module.const_aggregate(ty, members);
        // A shuffle mask is listed in every dialect, so vectors of `i32` prove nothing.
        let is_evidence = matches!(module.constant(constant).kind, ConstKind::Splat(lane)
            if module.as_float(lane).is_some() || module.as_int(lane).is_some_and(|lane| lane.width() != 32));
        self.findings.evidence.listed_splats |= is_evidence;
        Ok(constant)
    }

    fn splat(&mut self, ty: Type) -> Parsed<Const> {
        let at = self.at;
        self.expect_word("splat")?;
        self.expect(b'(')?;
        let lane = self.typed_constant()?;
        self.expect(b')')?;
        if !matches!(*self.module().ty(ty), TypeKind::Vector { element, .. } if element == self.module().const_type(lane))
        {
            return Err(self.misfit(at, ty));
        }
        self.needs(Feature::Splats);
        self.findings.evidence.splats = true;
        Ok(self.module().const_splat(ty, lane))
    }

    #[inline]
    fn global_address(&mut self, ty: Type) -> Parsed<Const> {
        let (at, global) = (self.at, self.global(Some(ty))?);
        self.require_type(at, self.module().const_type(global.into()), ty)?;
        Ok(global.into())
    }

    /// `@name`. If it is not defined yet, it is taken to have an address of type `ty`.
    #[inline]
    pub(crate) fn global(&mut self, ty: Option<Type>) -> Parsed<Global> {
        let (at, ident) = (self.at, self.ident()?);
        match self.names().globals.get(&ident) {
            Some(global) => Ok(global),
            None => {
                let unit = self.unit_for_forward(at)?;
                let (module, pointer) = (&mut unit.module, ty.unwrap_or(Type::PTR));
                let name = if let Ident::Name(name) = &ident { Some(module.name(name)) } else { None };
                let (pointee, space) =
                    (module.pointee(pointer).unwrap_or(Type::I8), module.address_space(pointer).unwrap_or(0));
                let global =
                    module.add_global(GlobalData::new(name, pointee, space, GlobalKind::Variable(Variable::new(None))));
                unit.names.globals.insert(ident, global);
                unit.undefined_globals.insert(global);
                unit.forwards.push((Forward::Global(global, ty), at));
                Ok(global)
            }
        }
    }

    fn block_address(&mut self, ty: Type) -> Parsed<Const> {
        let at = self.at;
        self.expect_word("blockaddress")?;
        self.expect(b'(')?;
        if self.peek() != b'@' || !self.module().is_pointer(ty) {
            return Err(self.misfit(at, ty));
        }
        let func = Func::from_index(self.global(None)?.index());
        self.expect(b',')?;
        let at = self.at;
        let label = if self.peek() == b'%' { self.ident()? } else { return Err(self.expected("a label")) };
        self.expect(b')')?;
        // No name starts with a NUL, which keeps the keys of `%1` and `%"1"` apart.
        let key = match &label {
            Ident::Name(name) => self.module().name(name),
            Ident::Number(number) => self.module().name(format!("\0{number}")),
        };
        self.findings.block_addresses.push(BlockAddress { func, label: label.into_owned(), key, at });
        Ok(self.module().intern_const(ty, ConstKind::BlockAddress(func, key)))
    }

    fn wrapped_address(&mut self, ty: Type) -> Parsed<Const> {
        let (at, word) = (self.at, self.peek_word());
        self.advance(word.len());
        let kind = match (word, self.peek()) {
            (b"no_cfi", b'@') => ConstKind::NoCfi(self.global_address(ty)?),
            (b"dso_local_equivalent", b'@') => ConstKind::DsoLocalEquivalent(self.global_address(ty)?),
            (b"ptrauth", b'(') => {
                self.advance(1);
                let operands = self.collect(b')', Self::typed_constant)?;
                self.needs(if operands.len() > 4 { Feature::PtrAuthDeactivation } else { Feature::PtrAuth });
                if !(2..=5).contains(&operands.len()) || self.module().const_type(operands[0]) != ty {
                    return Err(self.misfit(at, ty));
                }
                ConstKind::PtrAuth(operands.into_boxed_slice())
            }
            _ => return Err(self.misfit(at, ty)),
        };
        Ok(self.module().intern_const(ty, kind))
    }

    /// An expression, which states its own type.
    pub(crate) fn constant_expr(&mut self) -> Parsed<Const> {
        let at = self.at;
        let mut expr = self.expr_head()?;
        let mut operands = SmallVec::<[Const; 4]>::new();
        let (mut path, mut cast_type) = (Vec::new(), None);
        self.nested(|p| {
            p.list(b')', |p| {
                if p.peek().is_ascii_digit() && matches!(expr.op, Op::ExtractValue(_) | Op::InsertValue(_)) {
                    return p.number().map(|index| path.push(index));
                }
                if matches!(expr.op, Op::Gep(_)) && p.eat_word("inrange") {
                    expr.in_range = Some(InRange::Operand(operands.len() as u32));
                }
                operands.push(p.typed_constant()?);
                if matches!(expr.op, Op::Cast(_)) {
                    p.expect_word("to")?;
                    cast_type = Some(p.ty()?).filter(|_| operands.len() == 1);
                }
                Ok(())
            })
        })?;
        expr.operands = operands.into_boxed_slice();
        if let Op::ExtractValue(indices) | Op::InsertValue(indices) = &mut expr.op {
            *indices = self.module().index_path(&path);
        }
        self.finish_expr(at, expr, cast_type)
    }

    /// Everything ahead of an expression's first operand.
    fn expr_head(&mut self) -> Parsed<ConstExpr> {
        let no_path = self.module().index_path(&[]);
        let mut op = self.expect_keyword("a value", |word| match word {
            b"getelementptr" => Some(Op::Gep(Type::I8)),
            b"icmp" => Some(Op::ICmp(IntPredicate::Eq)),
            b"fcmp" => Some(Op::FCmp(FloatPredicate::False)),
            b"select" => Some(Op::Select),
            b"fneg" => Some(Op::FNeg),
            b"extractelement" => Some(Op::ExtractElement),
            b"insertelement" => Some(Op::InsertElement),
            b"shufflevector" => Some(Op::ShuffleVector),
            b"extractvalue" => Some(Op::ExtractValue(no_path)),
            b"insertvalue" => Some(Op::InsertValue(no_path)),
            _ => CastOp::from_keyword(word).map(Op::Cast).or(BinaryOp::from_keyword(word).map(Op::Binary)),
        })?;
        let flags = self.flags(match op {
            Op::Gep(_) => Flags::GEP_INBOUNDS | Flags::NUW,
            Op::Binary(op) => op.allowed_flags(),
            _ => Flags::empty(),
        });
        let mut in_range = None;
        match &mut op {
            Op::ICmp(predicate) => *predicate = self.expect_keyword("a predicate", IntPredicate::from_keyword)?,
            Op::FCmp(predicate) => *predicate = self.expect_keyword("a predicate", FloatPredicate::from_keyword)?,
            Op::Gep(_) if self.eat_word("inrange") => {
                self.needs(Feature::ByteRanges);
                let (start, end) = self.offset_pair()?;
                in_range = Some(InRange::Bytes(start, end));
            }
            _ => {}
        }
        self.expect(b'(')?;
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        Ok(ConstExpr { op, flags, operands: Box::default(), in_range })
    }

    /// `(start, end)`
    pub(crate) fn offset_pair(&mut self) -> Parsed<(i64, i64)> {
        self.expect(b'(')?;
        let start = self.signed_number()?;
        self.expect(b',')?;
        let end = self.signed_number()?;
        self.expect(b')').map(|()| (start, end))
    }

    fn finish_expr(&mut self, at: usize, expr: ConstExpr, cast_type: Option<Type>) -> Parsed<Const> {
        self.note_operation(&expr.op, expr.flags);
        let values: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
        let ty = cast_type.map_or_else(|| self.derived_type(at, expr.op, &values), Ok)?;
        let (module, first) = (self.module(), expr.operands[0]);
        // These are what typed pointers leave behind when they are read as opaque.
        let does_nothing = match expr.op {
            Op::Cast(CastOp::Bitcast) => true,
            Op::Gep(_) => expr.in_range.is_none() && expr.operands[1..].iter().all(|&index| module.is_zero(index)),
            _ => false,
        };
        if does_nothing && module.const_type(first) == ty {
            return Ok(first);
        }
        Ok(module.intern_const(ty, ConstKind::Expr(Box::new(expr))))
    }
}

/// An integer literal, wrapped to `width` bits.
pub(crate) fn integer(token: &[u8], width: u32) -> Option<Int> {
    let all = |digits: &[u8], test: fn(&u8) -> bool| !digits.is_empty() && digits.iter().all(test);
    match token {
        [b'-', digits @ ..] => all(digits, u8::is_ascii_digit).then(|| Int::from_decimal(width, digits, true)),
        [sign @ (b'u' | b's'), b'0', b'x', digits @ ..] if all(digits, u8::is_ascii_hexdigit) => {
            let value = Int::from_hex(width, digits);
            // LLVM takes the highest bit that is set for the sign.
            let used = width - value.leading_zeros();
            let fits = digits.iter().skip_while(|&&digit| digit == b'0').count() as u64 * 4 < u64::from(used) + 4;
            Some(if *sign == b's' && used > 0 && fits { value.trunc(used).sext(width) } else { value })
        }
        digits => all(digits, u8::is_ascii_digit).then(|| Int::from_decimal(width, digits, false)),
    }
}
