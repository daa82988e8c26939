//! Noting the features of LLVM that the text uses, as [evidence](crate::evidence) of its version.

use sinter_ir::{Dialect, Feature, Flags, Literal, LiteralForm, Op, Type, intrinsic_since};

use crate::parser::Parser;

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
