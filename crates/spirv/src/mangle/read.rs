//! Demangling.

use super::signature::{Numbering, Params, Qualifiers, SCALARS, Scalar, Signature, Type};

/// How deep types may nest, counting what back-references stand for.
const MAX_DEPTH: usize = 64;
/// How many nodes and bytes of names may be copied for back-references, each of which can double a type's size.
const MAX_COPIED: usize = 1 << 16;

/// Why a name has no [`Signature`]. Offsets count bytes from the start of the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum DemangleError {
    #[error("the name does not start with `_Z`")]
    NotMangled,
    #[error("the name leaves the grammar of builtins at byte {offset}")]
    NotUnderstood { offset: usize },
    #[error("the back-reference at byte {offset} refers to no earlier type")]
    DanglingReference { offset: usize },
    #[error("the name's types are too large, or nested more than {MAX_DEPTH} deep")]
    TooComplex,
}

/// The function's own name, without a look at the parameters and without allocating.
///
/// ```
/// # use sinter_spirv::mangle::base_name;
/// assert_eq!(base_name(b"_Z13get_global_idj"), Some(&b"get_global_id"[..]));
/// assert_eq!(base_name(b"printf"), None);
/// ```
pub fn base_name(mangled: &[u8]) -> Option<&[u8]> {
    let (name, _) = split_word(mangled.strip_prefix(b"_Z")?)?;
    Some(name)
}

/// Splits off a decimal number that has no leading zero.
fn split_number(text: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    if matches!(digits, [] | [b'0', _, ..]) {
        return None;
    }
    let push = |number: u32, digit: &u8| number.checked_mul(10)?.checked_add(u32::from(digit - b'0'));
    Some((digits.iter().try_fold(0, push)?, rest))
}

/// Splits off a word that is prefixed by its length.
fn split_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (len, rest) = split_number(text).filter(|&(len, _)| len > 0)?;
    rest.split_at_checked(len as usize)
}

impl Signature {
    /// Reads a mangled name. [`Numbering::CountPrivate`] is tried if a back-reference is out of range without it.
    pub fn demangle(mangled: &[u8]) -> Result<Self, DemangleError> {
        let rest = mangled.strip_prefix(b"_Z").ok_or(DemangleError::NotMangled)?;
        let read = |numbering| Reader { len: mangled.len(), rest, numbering, seen: Vec::new(), copied: 0 }.signature();
        match read(Numbering::Standard) {
            Err(DemangleError::DanglingReference { .. }) => read(Numbering::CountPrivate),
            result => result,
        }
    }
}

struct Reader<'a> {
    /// The length of the whole name, from which `rest` gives offsets.
    len: usize,
    rest: &'a [u8],
    numbering: Numbering,
    /// The types that a back-reference can name, in the order in which their text ended.
    seen: Vec<Type>,
    copied: usize,
}

impl Reader<'_> {
    fn signature(mut self) -> Result<Signature, DemangleError> {
        let name = self.word()?;
        let params = self.params(0)?;
        if !self.rest.is_empty() {
            return Err(self.not_understood());
        }
        Ok(Signature { name, params, numbering: self.numbering })
    }

    fn params(&mut self, depth: usize) -> Result<Params, DemangleError> {
        let mut params = Params::default();
        if self.eat("v") {
            return Ok(params);
        }
        loop {
            if self.eat("z") {
                return Ok(Params { variadic: true, ..params });
            }
            if self.rest.starts_with(b"v") {
                return Err(self.not_understood());
            }
            params.types.push(self.ty(depth)?);
            if matches!(self.rest, [] | [b'E', ..]) {
                return Ok(params);
            }
        }
    }

    fn ty(&mut self, depth: usize) -> Result<Type, DemangleError> {
        if depth >= MAX_DEPTH {
            return Err(DemangleError::TooComplex);
        }
        let ty = match self.rest.first().copied() {
            Some(b'S') => return self.back_reference(depth),
            Some(b'N') => return self.nested_name(depth),
            Some(b'0'..=b'9') => Type::named(self.word()?),
            _ if self.eat("P") => self.pointer(depth)?,
            _ if self.eat("Dv") => Type::Vector(self.number_and_underscore()?, self.scalar()?),
            _ if self.eat("U7_Atomic") => Type::Atomic(Box::new(self.ty(depth + 1)?)),
            _ if self.eat("U13block_pointer") => Type::Block(Box::new(self.ty(depth + 1)?)),
            _ if self.eat("F") => {
                let function = Type::Function(Box::new(self.ty(depth + 1)?), self.params(depth + 1)?);
                self.expect("E")?;
                function
            }
            Some(b'U' | b'r' | b'V' | b'K') => {
                let qualifiers = self.qualifiers()?;
                Type::Qualified(Box::new(self.ty(depth + 1)?), qualifiers)
            }
            _ => return self.scalar().map(Type::Scalar),
        };
        self.remember(&ty, depth)?;
        Ok(ty)
    }

    fn pointer(&mut self, depth: usize) -> Result<Type, DemangleError> {
        let pointee = self.ty(depth + 1)?;
        if self.numbering == Numbering::CountPrivate && !matches!(pointee, Type::Qualified(..)) {
            self.remember(&pointee, depth)?;
        }
        Ok(Type::Pointer(Box::new(pointee)))
    }

    fn qualifiers(&mut self) -> Result<Qualifiers, DemangleError> {
        let leading = self.address_space();
        let (restrict, volatile, constant) = (self.eat("r"), self.eat("V"), self.eat("K"));
        let address_space = leading.or_else(|| self.address_space());
        let space_last = leading.is_none() && address_space.is_some();
        let qualifiers = Qualifiers { address_space, restrict, volatile, constant, space_last };
        if qualifiers.is_empty() { Err(self.not_understood()) } else { Ok(qualifiers) }
    }

    fn address_space(&mut self) -> Option<u32> {
        let (word, rest) = split_word(self.rest.strip_prefix(b"U")?)?;
        let (space, []) = split_number(word.strip_prefix(b"AS")?)? else { return None };
        self.rest = rest;
        Some(space)
    }

    fn scalar(&mut self) -> Result<Scalar, DemangleError> {
        if let Some(&(scalar, ..)) = SCALARS.iter().find(|(_, code, _)| self.eat(code)) {
            return Ok(scalar);
        }
        let signed = self.eat("DB");
        if !signed {
            self.expect("DU")?;
        }
        Ok(Scalar::BitInt { bits: self.number_and_underscore()?, signed })
    }

    fn nested_name(&mut self, depth: usize) -> Result<Type, DemangleError> {
        self.expect("N")?;
        let mut path = Vec::new();
        if self.rest.starts_with(b"S") {
            let offset = self.offset();
            // A reference that hits something other than a name may have been counted by the other numbering.
            let Type::Named(prefix) = self.back_reference(depth)? else {
                return Err(DemangleError::DanglingReference { offset });
            };
            path = prefix;
        }
        loop {
            path.push(self.word()?);
            let name = Type::Named(path.clone());
            self.remember(&name, depth)?;
            if self.eat("E") {
                return Ok(name);
            }
        }
    }

    fn back_reference(&mut self, depth: usize) -> Result<Type, DemangleError> {
        let offset = self.offset();
        self.expect("S")?;
        let mut number = None;
        while let [byte @ (b'0'..=b'9' | b'A'..=b'Z'), rest @ ..] = self.rest {
            let digit = if byte.is_ascii_digit() { byte - b'0' } else { byte - b'A' + 10 };
            number = Some(number.unwrap_or(0_usize).saturating_mul(36).saturating_add(digit.into()));
            self.rest = rest;
        }
        self.expect("_")?;
        let index = number.map_or(0, |number| number.saturating_add(1));
        let ty = self.seen.get(index).ok_or(DemangleError::DanglingReference { offset })?.clone();
        self.charge_copy(&ty, depth)?;
        Ok(ty)
    }

    fn remember(&mut self, ty: &Type, depth: usize) -> Result<(), DemangleError> {
        self.charge_copy(ty, depth)?;
        self.seen.push(ty.clone());
        Ok(())
    }

    /// Counts a copy of `ty`, placed at `depth`, against both limits.
    fn charge_copy(&mut self, ty: &Type, depth: usize) -> Result<(), DemangleError> {
        self.copied += 1;
        match ty {
            Type::Scalar(_) | Type::Vector(..) => {}
            Type::Named(path) => self.copied += path.iter().map(String::len).sum::<usize>(),
            Type::Pointer(inner) | Type::Qualified(inner, _) | Type::Atomic(inner) | Type::Block(inner) => {
                self.charge_copy(inner, depth + 1)?;
            }
            Type::Function(result, params) => {
                params.types.iter().chain([&**result]).try_for_each(|part| self.charge_copy(part, depth + 1))?;
            }
        }
        if depth >= MAX_DEPTH || self.copied > MAX_COPIED { Err(DemangleError::TooComplex) } else { Ok(()) }
    }

    fn word(&mut self) -> Result<String, DemangleError> {
        let (word, rest) = split_word(self.rest).ok_or(self.not_understood())?;
        let word = str::from_utf8(word).map_err(|_| self.not_understood())?;
        self.rest = rest;
        Ok(word.to_owned())
    }

    fn number_and_underscore(&mut self) -> Result<u32, DemangleError> {
        let (number, rest) = split_number(self.rest).ok_or(self.not_understood())?;
        self.rest = rest;
        self.expect("_")?;
        Ok(number)
    }

    fn eat(&mut self, code: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(code.as_bytes()) else { return false };
        self.rest = rest;
        true
    }

    fn expect(&mut self, code: &str) -> Result<(), DemangleError> {
        if self.eat(code) { Ok(()) } else { Err(self.not_understood()) }
    }

    fn offset(&self) -> usize {
        self.len - self.rest.len()
    }

    fn not_understood(&self) -> DemangleError {
        DemangleError::NotUnderstood { offset: self.offset() }
    }
}
