//! The optional words of an instruction.

bitflags::bitflags! {
    /// The optional words of an instruction.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
    pub struct Flags: u32 {
        /// `inbounds`; it always comes with [`Flags::NUSW`].
        const INBOUNDS = 1;
        /// `nusw`
        const NUSW = 1 << 1;
        /// `nuw`
        const NUW = 1 << 2;
        /// `nsw`
        const NSW = 1 << 3;
        /// `exact`
        const EXACT = 1 << 4;
        /// `disjoint`
        const DISJOINT = 1 << 5;
        /// `nneg`
        const NNEG = 1 << 6;
        /// `samesign`
        const SAMESIGN = 1 << 7;
        /// `reassoc`
        const REASSOC = 1 << 8;
        /// `nnan`
        const NNAN = 1 << 9;
        /// `ninf`
        const NINF = 1 << 10;
        /// `nsz`
        const NSZ = 1 << 11;
        /// `arcp`
        const ARCP = 1 << 12;
        /// `contract`
        const CONTRACT = 1 << 13;
        /// `afn`
        const AFN = 1 << 14;
        /// `weak`
        const WEAK = 1 << 15;
        /// `volatile`
        const VOLATILE = 1 << 16;
        /// `inalloca`
        const INALLOCA = 1 << 17;
        /// `swifterror`
        const SWIFTERROR = 1 << 18;
        /// `tail`
        const TAIL = 1 << 19;
        /// `musttail`
        const MUSTTAIL = 1 << 20;
        /// `notail`
        const NOTAIL = 1 << 21;
        /// `elementwise`
        const ELEMENTWISE = 1 << 22;

        /// `fast`: all the fast-math flags.
        const FAST = 0x7F << 8;
        /// What the word `inbounds` sets.
        const GEP_INBOUNDS = 3;
        /// The promises whose breach makes the result poison.
        const POISON_GENERATING = 0xFF | 3 << 9;
    }
}
