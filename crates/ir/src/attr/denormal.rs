//! What a function does with denormal floats.

use crate::keyword::keywords;

keywords! {
    /// What becomes of a denormal number.
    #[derive(Default)]
    pub enum DenormalKind {
        #[default]
        Ieee = "ieee",
        PreserveSign = "preservesign", PositiveZero = "positivezero", Dynamic = "dynamic",
    }
}

impl DenormalKind {
    /// Its word in the string attributes of LLVM 22 and before.
    const fn old_keyword(self) -> &'static str {
        ["ieee", "preserve-sign", "positive-zero", "dynamic"][self as usize]
    }
}

/// What becomes of denormal results and operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct DenormalMode {
    /// Of results.
    pub output: DenormalKind,
    /// Of operands.
    pub input: DenormalKind,
}

impl DenormalMode {
    /// Reads a value of `"denormal-fp-math"`, such as `preserve-sign,ieee`.
    pub(crate) fn from_old_text(text: &str) -> Option<Self> {
        let kind = |word| DenormalKind::ALL.iter().copied().find(|kind| kind.old_keyword() == word);
        let (output, input) = text.split_once(',').unwrap_or((text, text));
        Some(Self { output: kind(output)?, input: kind(input)? })
    }

    pub(crate) fn old_text(self) -> String {
        format!("{},{}", self.output.old_keyword(), self.input.old_keyword())
    }
}

/// The value of `denormal_fpenv`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct DenormalEnv {
    /// For every format but `float`.
    pub default: DenormalMode,
    /// For `float`.
    pub float: DenormalMode,
}

impl DenormalEnv {
    /// The keys of the string attributes that say the same in LLVM 22 and before: for `default`, and for `float`.
    pub const OLD_KEYS: [&'static str; 2] = ["denormal-fp-math", "denormal-fp-math-f32"];
}
