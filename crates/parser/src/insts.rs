//! Instructions, apart from calls and those that reach memory. Each leaves its operands in the parser.

use sinter_ir::{BinaryOp, CastOp, Flags, FloatPredicate, Indices, InstData, IntPredicate, Op, Type, TypeKind};
use smallvec::SmallVec;

use crate::error::{Fault, Parsed};
use crate::parser::Parser;

#[inline(always)]
pub(crate) fn flagged(op: Op, ty: Type, flags: Flags) -> InstData {
    let mut data = InstData::new(op, ty);
    data.flags = flags;
    data
}

impl Parser<'_, '_> {
    #[inline]
    pub(crate) fn inst(&mut self) -> Parsed<InstData> {
        let (at, word) = (self.at, self.peek_word());
        self.advance(word.len());
        match word {
            b"load" => self.load(at),
            b"store" => self.store(at),
            b"getelementptr" => self.gep(at),
            b"call" => self.call(Flags::empty()),
            b"tail" => self.tail_call(Flags::TAIL),
            b"musttail" => self.tail_call(Flags::MUSTTAIL),
            b"notail" => self.tail_call(Flags::NOTAIL),
            b"br" => self.branch(),
            b"ret" => self.ret(),
            b"phi" => self.phi(),
            b"alloca" => self.alloca(),
            b"icmp" => self.comparison(Flags::SAMESIGN, |word| IntPredicate::from_keyword(word).map(Op::ICmp)),
            b"fcmp" => self.comparison(Flags::FAST, |word| FloatPredicate::from_keyword(word).map(Op::FCmp)),
            b"select" => self.plain(at, Op::Select, 3, Flags::FAST),
            b"extractelement" => self.plain(at, Op::ExtractElement, 2, Flags::empty()),
            b"insertelement" => self.plain(at, Op::InsertElement, 3, Flags::empty()),
            b"shufflevector" => self.plain(at, Op::ShuffleVector, 3, Flags::empty()),
            b"fneg" => self.plain(at, Op::FNeg, 1, Flags::FAST),
            b"freeze" => self.plain(at, Op::Freeze, 1, Flags::empty()),
            b"extractvalue" => self.aggregate_access(at, Op::ExtractValue, 1),
            b"insertvalue" => self.aggregate_access(at, Op::InsertValue, 2),
            b"unreachable" => Ok(InstData::new(Op::Unreachable, Type::VOID)),
            b"switch" => self.switch(),
            b"indirectbr" => self.indirect_branch(),
            b"invoke" => self.invoke(),
            b"callbr" => self.call_branch(),
            b"fence" => self.fence(),
            b"cmpxchg" => self.cmpxchg(at),
            b"atomicrmw" => self.atomic_rmw(at),
            b"va_arg" => self.va_arg(),
            b"resume" => self.typed_operand().map(|_| InstData::new(Op::Resume, Type::VOID)),
            b"landingpad" => self.landing_pad(),
            b"catchswitch" => self.catch_switch(),
            b"catchpad" => self.funclet_pad(Op::CatchPad),
            b"cleanuppad" => self.funclet_pad(Op::CleanupPad),
            b"catchret" => self.funclet_return(Op::CatchRet),
            b"cleanupret" => self.funclet_return(Op::CleanupRet),
            _ => match BinaryOp::from_keyword(word) {
                Some(op) => self.binary(op),
                None => self.cast(CastOp::from_keyword(word).ok_or_else(|| self.unknown_inst(at))?),
            },
        }
    }

    #[cold]
    fn unknown_inst(&self, at: usize) -> Fault {
        let start = self.back_at(at);
        if start.peek() == b'}' || self.back_at(at).label().is_ok_and(|label| label.is_some()) {
            return start.fault("the block before this has no terminator, such as `br` or `ret`");
        }
        let common =
            ["load", "store", "call", "alloca", "getelementptr", "icmp", "fcmp", "select", "phi", "switch", "ret"];
        let tabled = BinaryOp::ALL.iter().map(|op| op.keyword()).chain(CastOp::ALL.iter().map(|op| op.keyword()));
        start.expected_one_of("an instruction", common.into_iter().chain(tabled))
    }

    /// `type left, right`
    #[inline(always)]
    fn operand_pair(&mut self) -> Parsed<Type> {
        let ty = self.typed_operand()?;
        self.expect(b',')?;
        self.operand(ty).map(|()| ty)
    }

    fn binary(&mut self, op: BinaryOp) -> Parsed<InstData> {
        let flags = self.flags(op.allowed_flags());
        Ok(flagged(Op::Binary(op), self.operand_pair()?, flags))
    }

    fn cast(&mut self, op: CastOp) -> Parsed<InstData> {
        let flags = self.flags(op.allowed_flags());
        self.typed_operand()?;
        self.expect_word("to")?;
        Ok(flagged(Op::Cast(op), self.ty()?, flags))
    }

    fn comparison(&mut self, allowed: Flags, predicate: impl FnOnce(&[u8]) -> Option<Op>) -> Parsed<InstData> {
        let flags = self.flags(allowed);
        let op = self.expect_keyword("a predicate", predicate)?;
        let compared = self.operand_pair()?;
        Ok(flagged(op, self.shaped_like(compared, Type::I1), flags))
    }

    fn typed_operands(&mut self, count: usize) -> Parsed<()> {
        self.typed_operand()?;
        (1..count).try_for_each(|_| self.next_operand().map(drop))
    }

    /// An instruction that is only its flags and `count` typed operands.
    fn plain(&mut self, at: usize, op: Op, count: usize, allowed: Flags) -> Parsed<InstData> {
        let flags = self.flags(allowed);
        self.typed_operands(count)?;
        Ok(flagged(op, self.derived_type(at, op, &self.operands)?, flags))
    }

    fn aggregate_access(&mut self, at: usize, op: fn(Indices) -> Op, count: usize) -> Parsed<InstData> {
        self.typed_operands(count)?;
        self.expect(b',')?;
        let mut path = SmallVec::<[u32; 4]>::from_slice(&[self.number()?]);
        while self.eat_comma_if(|after| after.peek() != b'!') {
            path.push(self.number()?);
        }
        let op = op(self.module().index_path(&path));
        Ok(InstData::new(op, self.derived_type(at, op, &self.operands)?))
    }

    fn phi(&mut self) -> Parsed<InstData> {
        let (flags, start) = (self.flags(Flags::FAST), self.cursor);
        let ty = self.ty()?;
        if ty == Type::LABEL {
            return Err(start.fault("a phi cannot choose a label"));
        }
        let mut has_more = self.peek() == b'[';
        while has_more {
            self.expect(b'[')?;
            self.operand(ty)?;
            self.expect(b',')?;
            self.operand(Type::LABEL)?;
            self.expect(b']')?;
            has_more = self.eat_comma_if(|after| after.peek() != b'!');
        }
        Ok(flagged(Op::Phi, ty, flags))
    }

    fn ret(&mut self) -> Parsed<InstData> {
        let ty = self.result_type()?;
        if ty != Type::VOID {
            self.operand(ty)?;
        }
        Ok(InstData::new(Op::Ret, Type::VOID))
    }

    fn branch(&mut self) -> Parsed<InstData> {
        if self.is_at("label") {
            return self.label_operand().map(|()| InstData::new(Op::Br, Type::VOID));
        }
        self.typed_operand()?;
        for _ in 0..2 {
            self.expect(b',')?;
            self.label_operand()?;
        }
        Ok(InstData::new(Op::CondBr, Type::VOID))
    }

    fn switch(&mut self) -> Parsed<InstData> {
        let value_and_target = |p: &mut Self| {
            p.typed_operand()?;
            p.expect(b',')?;
            p.label_operand()
        };
        value_and_target(self)?;
        self.expect(b'[')?;
        while !self.eat(b']') {
            value_and_target(self)?;
        }
        Ok(InstData::new(Op::Switch, Type::VOID))
    }

    fn indirect_branch(&mut self) -> Parsed<InstData> {
        self.typed_operand()?;
        self.expect(b',')?;
        self.label_list().map(|()| InstData::new(Op::IndirectBr, Type::VOID))
    }

    /// `[label %a, ...]`
    pub(crate) fn label_list(&mut self) -> Parsed<()> {
        self.expect(b'[')?;
        self.list(b']', Self::label_operand)
    }

    fn va_arg(&mut self) -> Parsed<InstData> {
        self.typed_operand()?;
        self.expect(b',')?;
        Ok(InstData::new(Op::VaArg, self.ty()?))
    }

    fn landing_pad(&mut self) -> Parsed<InstData> {
        let (ty, cleanup) = (self.ty()?, self.eat_word("cleanup"));
        while let Some(is_filter) = self.keyword(|word| matches!(word, b"catch" | b"filter").then(|| word == b"filter"))
        {
            let (start, clause) = (self.cursor, self.typed_operand()?);
            if is_filter != matches!(self.module().ty(clause), TypeKind::Array { .. }) {
                return Err(start.fault("a `filter` takes an array, and a `catch` does not"));
            }
        }
        Ok(InstData::new(Op::LandingPad { cleanup }, ty))
    }

    /// `unwind to caller` or `unwind label %block`. Returns whether there is a block.
    fn unwind_target(&mut self) -> Parsed<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller").map(|()| false)
        } else {
            self.label_operand().map(|()| true)
        }
    }

    fn catch_switch(&mut self) -> Parsed<InstData> {
        self.expect_word("within")?;
        self.operand(Type::TOKEN)?;
        self.label_list()?;
        Ok(InstData::new(Op::CatchSwitch { unwinds: self.unwind_target()? }, Type::TOKEN))
    }

    fn funclet_pad(&mut self, op: Op) -> Parsed<InstData> {
        self.expect_word("within")?;
        self.operand(Type::TOKEN)?;
        self.expect(b'[')?;
        self.list(b']', |p| p.typed_operand().map(drop))?;
        Ok(InstData::new(op, Type::TOKEN))
    }

    fn funclet_return(&mut self, op: Op) -> Parsed<InstData> {
        self.expect_word("from")?;
        self.operand(Type::TOKEN)?;
        if op == Op::CatchRet {
            self.expect_word("to")?;
            self.label_operand()?;
        } else {
            self.unwind_target()?;
        }
        Ok(InstData::new(op, Type::VOID))
    }
}
