//! The `target datalayout` string: sizes and alignments of scalars, and the special address spaces.

use crate::align::Align;

/// The alignment that the ABI demands, and the one that the target prefers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Aligns {
    pub(crate) abi: Align,
    pub(crate) preferred: Align,
}

impl Aligns {
    pub(crate) fn natural(bits: u64) -> Self {
        let align = Align::covering(bits.div_ceil(8));
        Self { abi: align, preferred: align }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PointerSpec {
    pub(crate) bits: u32,
    pub(crate) aligns: Aligns,
    index_bits: u32,
}

/// Why a data layout string was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{part}` is not a valid part of a data layout")]
pub struct DataLayoutError {
    part: String,
}

/// A parsed data layout. The default is LLVM's, for a module that states none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    big_endian: bool,
    alloca_space: u32,
    program_space: u32,
    globals_space: u32,
    non_integral: Vec<u32>,
    pub(crate) aggregate: Aligns,
    // Each is sorted by its key: a width in bits, or an address space.
    ints: Vec<(u32, Aligns)>,
    floats: Vec<(u32, Aligns)>,
    vectors: Vec<(u32, Aligns)>,
    pointers: Vec<(u32, PointerSpec)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u32| (bits, Aligns::natural(bits.into()));
        let (four, eight) = (Align::covering(4), Align::covering(8));
        Self {
            text: String::new(),
            big_endian: false,
            alloca_space: 0,
            program_space: 0,
            globals_space: 0,
            non_integral: Vec::new(),
            aggregate: Aligns { abi: Align::ONE, preferred: eight },
            ints: vec![natural(1), natural(8), natural(16), natural(32), (64, Aligns { abi: four, preferred: eight })],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![(0, PointerSpec { bits: 64, aligns: Aligns::natural(64), index_bits: 64 })],
        }
    }
}

fn set<T>(table: &mut Vec<(u32, T)>, key: u32, value: T) {
    match table.binary_search_by_key(&key, |entry| entry.0) {
        Ok(at) => table[at].1 = value,
        Err(at) => table.insert(at, (key, value)),
    }
}

fn get<T: Copy>(table: &[(u32, T)], key: u64) -> Option<T> {
    table.binary_search_by_key(&key, |entry| entry.0.into()).ok().map(|at| table[at].1)
}

/// Reads `abi[:preferred]`, in bits.
fn aligns(numbers: &[u32]) -> Option<Aligns> {
    let align = |bits: u32| if bits.is_multiple_of(8) { Align::new(u64::from(bits / 8).max(1)) } else { None };
    let abi = align(*numbers.first()?)?;
    let preferred = numbers.get(1).map_or(Some(abi), |&bits| align(bits))?;
    (preferred >= abi).then_some(Aligns { abi, preferred })
}

impl std::str::FromStr for DataLayout {
    type Err = DataLayoutError;

    fn from_str(text: &str) -> Result<Self, DataLayoutError> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(part).ok_or_else(|| DataLayoutError { part: part.to_owned() })?;
        }
        Ok(layout)
    }
}

impl DataLayout {
    fn apply(&mut self, part: &str) -> Option<()> {
        if part.starts_with("m:") {
            return Some(());
        }
        let (letters, rest) = part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
        let mut fields = rest.split(':');
        let number = |field: &str| field.parse::<u32>().ok().filter(|&number| number < 1 << 24);
        let key = fields.next().filter(|key| !key.is_empty()).map_or(Some(0), number)?;
        let numbers = fields.map(number).collect::<Option<Vec<_>>>()?;
        match letters {
            "e" | "E" => self.big_endian = letters == "E",
            "A" => self.alloca_space = key,
            "P" => self.program_space = key,
            "G" => self.globals_space = key,
            "ni" => self.non_integral.extend(numbers),
            "a" => self.aggregate = aligns(&numbers)?,
            "i" if key > 0 => set(&mut self.ints, key, aligns(&numbers)?),
            "f" if key > 0 => set(&mut self.floats, key, aligns(&numbers)?),
            "v" if key > 0 => set(&mut self.vectors, key, aligns(&numbers)?),
            "p" | "pe" | "pu" | "peu" | "pue" => {
                let (&bits, rest) = numbers.split_first().filter(|(bits, _)| (1..=1 << 23).contains(*bits))?;
                let index_bits = rest.get(2).copied().unwrap_or(bits).clamp(1, bits);
                set(&mut self.pointers, key, PointerSpec { bits, aligns: aligns(rest)?, index_bits });
            }
            // Stack alignment, native widths and function pointers decide nothing that is asked here.
            "S" | "n" | "Fi" | "Fn" | "s" => {}
            _ => return None,
        }
        Some(())
    }

    /// The string as it was written; empty for the default.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The address space of `alloca`.
    pub fn alloca_space(&self) -> u32 {
        self.alloca_space
    }

    /// The address space of functions.
    pub fn program_space(&self) -> u32 {
        self.program_space
    }

    /// The default address space of global variables.
    pub fn globals_space(&self) -> u32 {
        self.globals_space
    }

    /// Whether pointers of this space have no stable value as integers.
    pub fn is_non_integral(&self, space: u32) -> bool {
        self.non_integral.contains(&space)
    }

    /// The width of a pointer.
    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    pub(crate) fn pointer(&self, space: u32) -> PointerSpec {
        get(&self.pointers, space.into()).unwrap_or(self.pointers[0].1)
    }

    /// An unlisted width takes after the next wider one, or else the widest.
    pub(crate) fn int(&self, bits: u32) -> Aligns {
        self.ints[self.ints.partition_point(|entry| entry.0 < bits).min(self.ints.len() - 1)].1
    }

    pub(crate) fn float(&self, bits: u32) -> Aligns {
        get(&self.floats, bits.into()).unwrap_or(Aligns::natural(bits.into()))
    }

    pub(crate) fn vector(&self, bits: u64) -> Aligns {
        get(&self.vectors, bits).unwrap_or(Aligns::natural(bits))
    }
}
