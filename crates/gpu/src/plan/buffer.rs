//! Buffers, and what they hold before the first launch.

use std::collections::TryReserveError;

use super::{Scalar, ScalarType};

/// An array in global memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Buffer {
    /// The type of its elements. A kernel may view the bytes as another type.
    pub ty: ScalarType,
    /// The number of elements.
    pub len: u64,
    /// What it holds when the plan is run as a test. Fusion never relies on this.
    pub init: Init,
    /// Whether nobody reads it after the last launch. It may still be an input.
    pub temp: bool,
}

/// How a buffer is filled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Init {
    /// Every byte is zero.
    #[default]
    Zero,
    /// Element `i` is `i`, wrapped or rounded to the type.
    Iota,
    /// One output of splitmix64 with this seed for each element. Floats lie in `[0, 1)`.
    Random(u64),
    /// The host never set it. It is filled as by `Random(0)`.
    Unknown,
}

impl Buffer {
    /// `len` zeros, which the host reads after the last launch.
    pub fn new(ty: ScalarType, len: u64) -> Self {
        Self { ty, len, init: Init::Zero, temp: false }
    }

    /// The same buffer with other contents before the first launch.
    #[must_use]
    pub fn with_init(self, init: Init) -> Self {
        Self { init, ..self }
    }

    /// The same buffer as a temporary, or as none.
    #[must_use]
    pub fn with_temp(self, temp: bool) -> Self {
        Self { temp, ..self }
    }

    /// The size in bytes. It saturates only for buffers that [`Plan::validate`](super::Plan::validate) refuses.
    pub fn byte_size(&self) -> u64 {
        self.len.saturating_mul(self.ty.size() as u64)
    }

    /// The bytes before the first launch. Fails if the host cannot allocate them.
    pub fn initial_contents(&self) -> Result<Vec<u8>, TryReserveError> {
        let size = usize::try_from(self.byte_size()).unwrap_or(usize::MAX);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size)?;
        match self.init {
            Init::Unknown => (0..self.len).for_each(|index| bytes.extend(random(self.ty, 0, index).bytes())),
            Init::Zero => bytes.resize(size, 0),
            Init::Iota => (0..self.len).for_each(|index| bytes.extend(iota(self.ty, index).bytes())),
            Init::Random(seed) => (0..self.len).for_each(|index| bytes.extend(random(self.ty, seed, index).bytes())),
        }
        Ok(bytes)
    }
}

fn iota(ty: ScalarType, index: u64) -> Scalar {
    match ty {
        ScalarType::F16 => Scalar::f16(index as f64),
        ScalarType::F32 => (index as f32).into(),
        ScalarType::F64 => (index as f64).into(),
        _ => Scalar::from_bits(ty, index),
    }
}

fn random(ty: ScalarType, seed: u64, index: u64) -> Scalar {
    let bits = splitmix64(seed, index);
    match ty {
        ScalarType::F16 => Scalar::f16((bits >> 53) as f64 / f64::from(1 << 11)),
        ScalarType::F32 => ((bits >> 40) as f32 / (1_u64 << 24) as f32).into(),
        ScalarType::F64 => ((bits >> 11) as f64 / (1_u64 << 53) as f64).into(),
        _ => Scalar::from_bits(ty, bits),
    }
}

fn splitmix64(seed: u64, index: u64) -> u64 {
    let z = seed.wrapping_add((index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

#[cfg(test)]
mod tests {
    use super::ScalarType::*;
    use super::*;

    fn contents(ty: ScalarType, len: u64, init: Init) -> Vec<u8> {
        Buffer { ty, len, init, temp: false }.initial_contents().unwrap()
    }

    #[test]
    fn random_integers_take_the_low_bits_and_floats_the_high_ones() {
        let outputs = [0x63CB_E1E4_5932_0DD7_u64, 0x044C_3CD7_F43C_661C];
        assert_eq!(contents(U64, 2, Init::Random(7)), outputs.map(u64::to_le_bytes).concat());
        assert_eq!(contents(I16, 2, Init::Random(7)), [0xD7, 0x0D, 0x1C, 0x66]);
        assert_eq!(contents(F32, 1, Init::Random(7)), 0x3EC7_97C2_u32.to_le_bytes());
        assert_eq!(contents(F64, 1, Init::Random(7)), 0x3FD8_F2F8_7916_4C82_u64.to_le_bytes());
    }

    #[test]
    fn iota_wraps_and_zero_fills() {
        assert_eq!(contents(I8, 258, Init::Iota)[254..], [254, 255, 0, 1]);
        assert_eq!(contents(F32, 3, Init::Iota), [0.0, 1.0, 2.0].map(f32::to_le_bytes).concat());
        assert_eq!(contents(F64, 2, Init::Zero), [0; 16]);
    }

    #[test]
    fn halves_are_rounded_to_even() {
        let half = |bytes: &[u8], index: usize| u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]);
        // 798 / 2048.
        assert_eq!(half(&contents(F16, 1, Init::Random(7)), 0), 0x363C);
        let iota = contents(F16, 65521, Init::Iota);
        assert_eq!(
            [1, 2049, 2051, 65519, 65520].map(|index| half(&iota, index)),
            [0x3C00, 0x6800, 0x6802, 0x7BFF, 0x7C00]
        );
    }

    #[test]
    fn unknown_contents_are_the_first_random_ones() {
        assert_eq!(contents(F32, 4, Init::Unknown), contents(F32, 4, Init::Random(0)));
    }

    #[test]
    fn a_buffer_beyond_memory_is_an_error() {
        assert!(Buffer { ty: F64, len: u64::MAX, init: Init::Zero, temp: false }.initial_contents().is_err());
    }
}
