//! What the text gives away about the LLVM that it was written for.

use sinter_ir::{Dialect, Feature, Flags, Literal, LiteralForm, Op, Type, intrinsic_since};

use crate::parser::Parser;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Evidence {
    version: u8,
    /// The place of the first thing that no LLVM with typed pointers reads.
    too_new_for_typed: Option<usize>,
    /// Something that only LLVM 7 reads, or that marks a module as NVIDIA's.
    pub(crate) is_for_nvvm: bool,
    pub(crate) typed_pointers: bool,
    pub(crate) debug_records: bool,
    pub(crate) debug_calls: bool,
    pub(crate) splats: bool,
    /// A vector that could have been a `splat`, written out.
    pub(crate) listed_splats: bool,
    decimal_halves: bool,
    hexadecimal_halves: bool,
}

impl Evidence {
    pub(crate) fn merge(&mut self, other: Self) {
        self.version = self.version.max(other.version);
        self.too_new_for_typed = self.too_new_for_typed.into_iter().chain(other.too_new_for_typed).min();
        self.is_for_nvvm |= other.is_for_nvvm;
        self.typed_pointers |= other.typed_pointers;
        self.debug_records |= other.debug_records;
        self.debug_calls |= other.debug_calls;
        self.splats |= other.splats;
        self.listed_splats |= other.listed_splats;
        self.decimal_halves |= other.decimal_halves;
        self.hexadecimal_halves |= other.hexadecimal_halves;
    }

    /// The oldest dialect that the text allows, or else the place of what is too new for typed pointers.
    pub(crate) fn dialect(self, typed_pointers: bool) -> Result<Dialect, usize> {
        let oldest = match self.too_new_for_typed {
            _ if !typed_pointers => Feature::OpaquePointers.since(),
            Some(at) => return Err(at),
            None if self.is_for_nvvm && self.version <= Dialect::NVVM => Dialect::NVVM,
            None => Dialect::OLDEST,
        };
        let mut dialect = Dialect::llvm(self.version.max(oldest));
        dialect.typed_pointers = typed_pointers;
        dialect.debug_records = self.debug_records || (dialect.debug_records && !self.debug_calls);
        dialect.splats = self.splats || (dialect.splats && !self.listed_splats);
        dialect.decimal_halves |= self.decimal_halves && !self.hexadecimal_halves;
        Ok(dialect)
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub(crate) fn needs(&mut self, feature: Feature) {
        self.needs_version(feature.since());
    }

    #[inline]
    pub(crate) fn needs_version(&mut self, version: u8) {
        if version > self.findings.evidence.version {
            let evidence = &mut self.findings.evidence;
            evidence.version = version;
            if Feature::TypedPointers.is_retired_in(version) {
                // The cursor has passed the space after the token, which may end its line.
                let end = self.cursor.text[..self.cursor.at].trim_ascii_end().len();
                evidence.too_new_for_typed.get_or_insert(end.saturating_sub(1));
            }
        }
    }

    #[inline]
    pub(crate) fn note_operation(&mut self, op: &Op, flags: Flags) {
        if let Some(feature) = Feature::of_op(op) {
            self.needs(feature);
        }
        if !flags.is_empty()
            && let Some((feature, _)) = Feature::of_flags(op, flags)
        {
            self.needs(feature);
        }
    }

    /// Atomics have been given more types over time.
    pub(crate) fn note_atomic(&mut self, op: Op, value: Type) {
        if let Some(feature) = self.module().atomic_feature(&op, value) {
            self.needs(feature);
        }
    }

    /// Passes must add the intrinsics that the text's LLVM has.
    pub(crate) fn note_declaration(&mut self, name: &[u8], params: usize) {
        if name.starts_with(b"llvm.lifetime.") && params == 1 {
            self.needs(Feature::UnsizedLifetimes);
        } else if self.typed_pointers {
            // An LLVM reads intrinsics that it does not know, so these cannot outweigh typed pointers.
            self.needs_version(intrinsic_since(name).min(Dialect::OLDEST));
        } else {
            self.needs_version(intrinsic_since(name));
        }
    }

    pub(crate) fn note_float(&mut self, token: &[u8], literal: Literal) {
        let (is_half, evidence) = (literal.value.kind().bits() == 16, &mut self.findings.evidence);
        match literal.form {
            LiteralForm::New => self.needs(Feature::FloatLiterals),
            LiteralForm::OldHex => evidence.hexadecimal_halves |= is_half,
            // People write `1.0`, which says nothing about an LLVM.
            LiteralForm::Decimal => evidence.decimal_halves |= is_half && token.len() >= "1.000000e+00".len(),
        }
    }
}
