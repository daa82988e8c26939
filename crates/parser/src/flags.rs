//! The optional words after an opcode, such as `nsw` and `volatile`.

use sinter_ir::Flags;

use crate::cursor::Cursor;

macro_rules! flag_words {
    ($($word:literal = $flag:ident,)*) => {
        const FLAG_WORDS: &[&[u8]] = &[$($word),*];

        fn flag(word: &[u8]) -> Option<Flags> {
            match word {
                $($word => Some(Flags::$flag),)*
                _ => None,
            }
        }
    };
}

flag_words! {
    b"nuw" = NUW,
    b"nsw" = NSW,
    b"nusw" = NUSW,
    b"inbounds" = GEP_INBOUNDS,
    b"exact" = EXACT,
    b"disjoint" = DISJOINT,
    b"nneg" = NNEG,
    b"samesign" = SAMESIGN,
    b"fast" = FAST,
    b"reassoc" = REASSOC,
    b"nnan" = NNAN,
    b"ninf" = NINF,
    b"nsz" = NSZ,
    b"arcp" = ARCP,
    b"contract" = CONTRACT,
    b"afn" = AFN,
    b"weak" = WEAK,
    b"volatile" = VOLATILE,
    b"inalloca" = INALLOCA,
    b"swifterror" = SWIFTERROR,
    b"elementwise" = ELEMENTWISE,
}

impl Cursor<'_> {
    /// Those of the `allowed` flags that are next, in any order.
    #[inline(always)]
    pub(crate) fn flags(&mut self, allowed: Flags) -> Flags {
        if self.may_be_at_flag() { self.some_flags(allowed) } else { Flags::empty() }
    }

    /// Most types start otherwise, which spares looking at the word.
    #[inline(always)]
    fn may_be_at_flag(&self) -> bool {
        static STARTS: [u32; 256] = {
            let (mut starts, mut index) = ([0; 256], 0);
            while index < FLAG_WORDS.len() {
                let word = FLAG_WORDS[index];
                starts[word[0] as usize] |= 1 << (word[1] % 32);
                index += 1;
            }
            starts
        };
        matches!(*self.rest(), [first, second, ..] if STARTS[usize::from(first)] >> (second % 32) & 1 == 1)
    }

    fn some_flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        while self.may_be_at_flag()
            && let Some(flag) = self.keyword(|word| flag(word).filter(|&flag| allowed.contains(flag)))
        {
            flags |= flag;
        }
        flags
    }
}
