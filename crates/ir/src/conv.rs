//! Calling conventions.

/// A calling convention, by LLVM's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct CallingConv(pub u16);

impl CallingConv {
    /// `ccc`, the default.
    pub const C: Self = Self(0);
    /// `ptx_kernel`
    pub const PTX_KERNEL: Self = Self(71);
    /// `ptx_device`
    pub const PTX_DEVICE: Self = Self(72);
    /// `spir_func`
    pub const SPIR_FUNC: Self = Self(75);
    /// `spir_kernel`
    pub const SPIR_KERNEL: Self = Self(76);
    /// `amdgpu_kernel`
    pub const AMDGPU_KERNEL: Self = Self(91);
}

macro_rules! conventions {
    ($($number:literal $word:literal)*) => {
        impl CallingConv {
            /// Its word, if it is not spelled `cc N`.
            pub fn keyword(self) -> Option<&'static [u8]> {
                match self.0 {
                    $($number => Some($word),)*
                    _ => None,
                }
            }

            /// The convention that `word` spells.
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                match word {
                    $($word => Some(Self($number)),)*
                    _ => None,
                }
            }
        }
    };
}

conventions! {
    0 b"ccc"  8 b"fastcc"  9 b"coldcc"  10 b"ghccc"  12 b"webkit_jscc"  13 b"anyregcc"  14 b"preserve_mostcc"
    15 b"preserve_allcc"  16 b"swiftcc"  17 b"cxx_fast_tlscc"  18 b"tailcc"  19 b"cfguard_checkcc"
    20 b"swifttailcc"  21 b"preserve_nonecc"  64 b"x86_stdcallcc"  65 b"x86_fastcallcc"  66 b"arm_apcscc"
    67 b"arm_aapcscc"  68 b"arm_aapcs_vfpcc"  69 b"msp430_intrcc"  70 b"x86_thiscallcc"  71 b"ptx_kernel"
    72 b"ptx_device"  75 b"spir_func"  76 b"spir_kernel"  77 b"intel_ocl_bicc"  78 b"x86_64_sysvcc"  79 b"win64cc"
    80 b"x86_vectorcallcc"  81 b"hhvmcc"  82 b"hhvm_ccc"  83 b"x86_intrcc"  84 b"avr_intrcc"  85 b"avr_signalcc"
    87 b"amdgpu_vs"  88 b"amdgpu_gs"  89 b"amdgpu_ps"  90 b"amdgpu_cs"  91 b"amdgpu_kernel"  92 b"x86_regcallcc"
    93 b"amdgpu_hs"  95 b"amdgpu_ls"  96 b"amdgpu_es"  97 b"aarch64_vector_pcs"  98 b"aarch64_sve_vector_pcs"
    100 b"amdgpu_gfx"  102 b"aarch64_sme_preservemost_from_x0"  103 b"aarch64_sme_preservemost_from_x2"
    104 b"amdgpu_cs_chain"  105 b"amdgpu_cs_chain_preserve"  106 b"m68k_rtdcc"  107 b"graalcc"
    110 b"riscv_vector_cc"  111 b"aarch64_sme_preservemost_from_x1"  124 b"amdgpu_gfx_whole_wave"
    125 b"cheriot_compartmentcallcc"  126 b"cheriot_compartmentcalleecc"  127 b"cheriot_librarycallcc"
}
