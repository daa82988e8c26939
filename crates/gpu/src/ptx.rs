//! Inline PTX that does nothing but load or store, as CUDA's `__ldcs`, `__stcg` and their kin do.
//!
//! The assembly must be one unpredicated `ld`, `ldu` or `st`, and every word of it must be known. Anything else is not
//! recognised, and may then do anything at all.

use sinter_ir::{Body, ConstKind, Inst, Module, Op, Type};

/// What a call of such assembly does. The address is aligned to [`bytes`](Self::bytes), as PTX demands.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryAccess {
    /// Whether it loads or stores.
    pub direction: Direction,
    /// The position of the call's argument that is the address: a pointer, or an integer that holds one.
    pub address: usize,
    /// The bytes that are added to the address.
    pub offset: i64,
    /// The memory that the address belongs to.
    pub space: StateSpace,
    /// The type of each element.
    pub element: Element,
    /// Where each element goes or comes from. They lie side by side in memory, in this order.
    pub values: Vec<Operand>,
    /// How it is ordered with the accesses of other threads.
    pub semantics: Semantics,
    /// Whether it reads through a cache that does not see writes of the same launch: `ld.global.nc` and `ldu`.
    pub non_coherent: bool,
    /// The cache operator. Like the eviction and prefetch hints, which are not kept, it changes no result.
    pub cache: Option<CacheOperator>,
}

/// Which way the bytes go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Direction {
    Load,
    Store,
}

/// PTX's name for an address space.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateSpace {
    /// None is named, so the address may belong to any.
    Generic,
    /// Buffers and variables.
    Global,
    /// What a work-group shares, which OpenCL calls local.
    Shared,
    /// A thread's own memory, which OpenCL calls private.
    Local,
    /// Constant memory.
    Const,
}

/// A type such as `.f32`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    /// How a load fills a register that is wider.
    pub kind: ElementKind,
    /// The size in memory.
    pub bytes: u64,
}

/// The letter of a type. A load extends the sign of `Signed`, and fills the rest with zeros.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum ElementKind {
    Bits,
    Unsigned,
    Signed,
    Float,
}

/// One element's register. It is a scalar at least as wide as the element; only an integer is ever wider.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// The result of the call, or this member of it if it is a struct.
    Result(usize),
    /// The call's argument at this position.
    Argument(usize),
    /// An integer in the text.
    Immediate(i64),
}

/// The place of an access in PTX's memory model. The last three are atomic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "named after PTX's qualifiers")]
#[non_exhaustive]
pub enum Semantics {
    Weak,
    Volatile,
    Relaxed,
    Acquire,
    Release,
}

/// At which levels the bytes are cached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CacheOperator {
    /// `.ca`
    AllLevels,
    /// `.cg`
    Global,
    /// `.cs`
    Streaming,
    /// `.lu`
    LastUse,
    /// `.cv`
    FetchAgain,
    /// `.wb`
    WriteBack,
    /// `.wt`
    WriteThrough,
}

impl MemoryAccess {
    /// What `inst` does, if it calls inline PTX that only loads or stores. The module must be for NVPTX.
    pub fn of_call(module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        let callee = body.callee(inst).filter(|_| matches!(body[inst].op, Op::Call(_)))?;
        let ConstKind::Asm(asm) = &module.constant(callee.as_const()?).kind else { return None };
        let call = Call { module, body, inst, outputs: count_outputs(&module.text(asm.constraints))? };
        let text = module.text(asm.text);
        let (mnemonic, operands) = only_statement(&text)?.split_once(char::is_whitespace)?;
        let (mut access, lanes) = Self::from_mnemonic(mnemonic)?;

        let (before, rest) = operands.split_once('[')?;
        let (address, after) = rest.split_once(']')?;
        let values = match (access.direction, before.trim(), after.trim()) {
            (Direction::Load, values, after) if after.is_empty() || call.is_cache_policy(after) => {
                values.strip_suffix(',')?
            }
            (Direction::Store, "", after) => call.without_cache_policy(after.strip_prefix(',')?),
            _ => return None,
        };
        (access.address, access.offset) = call.address(address)?;
        let values = values.trim();
        let values = if lanes > 1 { values.strip_prefix('{')?.strip_suffix('}')? } else { values };
        access.values = values.split(',').map(|value| call.operand(value)).collect::<Option<_>>()?;
        (access.values.len() == lanes && call.fits(&access)).then_some(access)
    }

    /// How many bytes it reads or writes.
    pub fn bytes(&self) -> u64 {
        self.element.bytes * self.values.len() as u64
    }

    /// Reads a word such as `ld.global.cs.v4.f32`, and gives the number of its elements too.
    fn from_mnemonic(mnemonic: &str) -> Option<(Self, usize)> {
        const HINTS: [&str; 12] = [
            "L1::evict_normal",
            "L1::evict_unchanged",
            "L1::evict_first",
            "L1::evict_last",
            "L1::no_allocate",
            "L2::evict_normal",
            "L2::evict_first",
            "L2::evict_last",
            "L2::cache_hint",
            "L2::64B",
            "L2::128B",
            "L2::256B",
        ];
        let mut words = mnemonic.split('.');
        let (direction, mut non_coherent) = match words.next()? {
            "ld" => (Direction::Load, false),
            "ldu" => (Direction::Load, true),
            "st" => (Direction::Store, false),
            _ => return None,
        };
        let (mut space, mut semantics, mut cache, mut element, mut lanes) = (None, None, None, None, None);
        for word in words {
            let is_repeated = if let Some(found) = state_space(word) {
                space.replace(found).is_some()
            } else if let Some(found) = memory_semantics(word) {
                semantics.replace(found).is_some()
            } else if let Some(found) = cache_operator(word) {
                cache.replace(found).is_some()
            } else if let Some(found) = element_type(word) {
                element.replace(found).is_some()
            } else if let "v2" | "v4" | "v8" = word {
                lanes.replace(word[1..].parse().ok()?).is_some()
            } else if word == "nc" && direction == Direction::Load {
                std::mem::replace(&mut non_coherent, true)
            } else if HINTS.contains(&word) || matches!(word, "cta" | "cluster" | "gpu" | "sys") {
                false
            } else {
                return None;
            };
            if is_repeated {
                return None;
            }
        }
        let access = Self {
            direction,
            address: 0,
            offset: 0,
            space: space.unwrap_or(StateSpace::Generic),
            element: element?,
            values: Vec::new(),
            semantics: semantics.unwrap_or(Semantics::Weak),
            non_coherent,
            cache,
        };
        Some((access, lanes.unwrap_or(1)))
    }
}

/// The text of a [`MemoryAccess`], changed so that it is no longer [non-coherent](MemoryAccess::non_coherent).
///
/// ```
/// assert_eq!(sinter_gpu::ptx::coherent("ld.global.nc.f32 $0, [$1];"), "ld.global.f32 $0, [$1];");
/// assert_eq!(sinter_gpu::ptx::coherent("ldu.global.f32 $0, [$1];"), "ld.global.f32 $0, [$1];");
/// ```
pub fn coherent(text: &str) -> String {
    text.replace(".nc", "").replace("ldu.", "ld.")
}

fn state_space(word: &str) -> Option<StateSpace> {
    Some(match word {
        "global" => StateSpace::Global,
        "shared" | "shared::cta" => StateSpace::Shared,
        "local" => StateSpace::Local,
        "const" => StateSpace::Const,
        _ => return None,
    })
}

fn memory_semantics(word: &str) -> Option<Semantics> {
    Some(match word {
        "weak" => Semantics::Weak,
        "volatile" => Semantics::Volatile,
        "relaxed" => Semantics::Relaxed,
        "acquire" => Semantics::Acquire,
        "release" => Semantics::Release,
        _ => return None,
    })
}

fn cache_operator(word: &str) -> Option<CacheOperator> {
    Some(match word {
        "ca" => CacheOperator::AllLevels,
        "cg" => CacheOperator::Global,
        "cs" => CacheOperator::Streaming,
        "lu" => CacheOperator::LastUse,
        "cv" => CacheOperator::FetchAgain,
        "wb" => CacheOperator::WriteBack,
        "wt" => CacheOperator::WriteThrough,
        _ => return None,
    })
}

fn element_type(word: &str) -> Option<Element> {
    let (letter, bits) = word.split_at_checked(1)?;
    let kind = match (letter, bits) {
        ("b", "8" | "16" | "32" | "64" | "128") => ElementKind::Bits,
        ("u", "8" | "16" | "32" | "64") => ElementKind::Unsigned,
        ("s", "8" | "16" | "32" | "64") => ElementKind::Signed,
        ("f", "32" | "64") => ElementKind::Float,
        _ => return None,
    };
    Some(Element { kind, bytes: bits.parse::<u64>().ok()? / 8 })
}

/// The statement without its semicolon, if there is just one. It may stand in a block of its own.
fn only_statement(text: &str) -> Option<&str> {
    let text = text.trim();
    let inner = text.strip_prefix('{').and_then(|block| block.strip_suffix('}')).unwrap_or(text);
    inner.trim().strip_suffix(';').filter(|statement| !statement.contains(';'))
}

/// How many of the operands are results, if all operands are registers or constants.
fn count_outputs(constraints: &str) -> Option<usize> {
    let is_plain = |code: &str| matches!(code, "h" | "r" | "l" | "q" | "f" | "d" | "n" | "i");
    let mut outputs = 0;
    for constraint in constraints.split(',').filter(|constraint| !constraint.starts_with('~')) {
        match constraint.strip_prefix('=') {
            Some(code) if is_plain(code.trim_start_matches('&')) => outputs += 1,
            // A number ties an input to an output, which a load then overwrites.
            None if is_plain(constraint) || constraint.parse::<usize>().is_ok() => {}
            _ => return None,
        }
    }
    Some(outputs)
}

/// A decimal or hexadecimal literal. One with a leading zero would be octal.
fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None if digits.starts_with('0') && digits != "0" => return None,
        None => digits.parse().ok()?,
    };
    Some((magnitude as i64).wrapping_mul(sign))
}

/// A call of inline assembly. Its text numbers the results first, and then the arguments.
struct Call<'a> {
    module: &'a Module,
    body: &'a Body,
    inst: Inst,
    outputs: usize,
}

impl Call<'_> {
    /// Reads `$1`, `${1}` or a literal.
    fn operand(&self, text: &str) -> Option<Operand> {
        let text = text.trim();
        let Some(number) = text.strip_prefix('$') else { return integer(text).map(Operand::Immediate) };
        let number = number.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(number);
        let number: usize = number.parse().ok()?;
        match number.checked_sub(self.outputs) {
            None => Some(Operand::Result(number)),
            Some(position) => (position < self.body.arguments(self.inst).len()).then_some(Operand::Argument(position)),
        }
    }

    /// Reads `$1`, `$1+16` or `$1+$2` with a constant `$2`, as the position of an argument and an offset.
    fn address(&self, text: &str) -> Option<(usize, i64)> {
        let (base, offset) = text.split_once('+').unwrap_or((text, "0"));
        let offset = match self.operand(offset)? {
            Operand::Immediate(offset) => offset,
            Operand::Argument(position) => self.module.as_int(self.body.arguments(self.inst)[position])?.to_i64()?,
            Operand::Result(_) => return None,
        };
        let Operand::Argument(position) = self.operand(base)? else { return None };
        let ty = self.argument_type(position);
        let is_address = self.module.is_pointer(ty) || matches!(self.module.int_width(ty), Some(32 | 64));
        is_address.then_some((position, offset))
    }

    /// Whether `text` is the last operand that `.L2::cache_hint` brings, with its comma.
    fn is_cache_policy(&self, text: &str) -> bool {
        let operand = text.strip_prefix(',').and_then(|operand| self.operand(operand));
        matches!(operand, Some(Operand::Argument(_) | Operand::Immediate(_)))
    }

    fn without_cache_policy<'t>(&self, values: &'t str) -> &'t str {
        let is_closed = |text: &str| text.matches('{').count() == text.matches('}').count();
        match values.rfind(',') {
            Some(comma) if is_closed(&values[..comma]) && self.is_cache_policy(&values[comma..]) => &values[..comma],
            _ => values,
        }
    }

    fn argument_type(&self, position: usize) -> Type {
        self.module.type_of(self.body, self.body.arguments(self.inst)[position])
    }

    /// Whether the registers suit the elements, and a load defines each result once.
    fn fits(&self, access: &MemoryAccess) -> bool {
        let (module, result) = (self.module, self.body[self.inst].ty);
        let holds_element = |ty: Type| match module.int_width(ty) {
            Some(bits) if access.element.kind != ElementKind::Float => u64::from(bits) >= 8 * access.element.bytes,
            _ => module.member_count(ty).is_none() && module.store_size(ty) == Some(access.element.bytes),
        };
        let fits = |value: &Operand| match (access.direction, *value) {
            (Direction::Load, Operand::Result(_)) if self.outputs == 1 => holds_element(result),
            (Direction::Load, Operand::Result(at)) => module.member_type(result, at as u64).is_some_and(holds_element),
            (Direction::Store, Operand::Argument(position)) => holds_element(self.argument_type(position)),
            (Direction::Store, Operand::Immediate(_)) => {
                access.element.kind != ElementKind::Float && access.element.bytes <= 8
            }
            _ => false,
        };
        let is_written_once = |at| access.values.iter().filter(|&&value| value == Operand::Result(at)).count() == 1;
        access.values.iter().all(fits) && (0..self.outputs).all(is_written_once)
    }
}
