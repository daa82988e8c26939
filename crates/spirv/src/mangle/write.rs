//! Mangling.

use super::signature::{Numbering, Params, Qualifiers, Scalar, Signature, Type};

impl Signature {
    /// Writes the mangled name, with a back-reference wherever one is possible, as compilers do.
    pub fn mangle(&self) -> String {
        let mut writer = Writer { text: "_Z".to_owned(), numbering: self.numbering, seen: Vec::new() };
        writer.word(&self.name);
        writer.params(&self.params);
        writer.text
    }
}

/// Something that a back-reference counts.
#[derive(PartialEq)]
enum Entry<'a> {
    Type(&'a Type),
    /// A name or a prefix of one.
    Path(&'a [String]),
    /// The unwritten qualifier of [`Numbering::CountPrivate`], which only takes up a number.
    Private,
}

struct Writer<'a> {
    text: String,
    numbering: Numbering,
    seen: Vec<Entry<'a>>,
}

impl<'a> Writer<'a> {
    fn params(&mut self, params: &'a Params) {
        params.types.iter().for_each(|ty| self.ty(ty));
        if params.variadic {
            self.text.push('z');
        } else if params.types.is_empty() {
            self.text.push('v');
        }
    }

    fn ty(&mut self, ty: &'a Type) {
        if let Some(index) = self.find(Entry::Type(ty)) {
            return self.back_reference(index);
        }
        match ty {
            Type::Scalar(scalar) => return self.scalar(*scalar),
            Type::Named(path) => return self.path(path),
            Type::Vector(len, element) => {
                self.text += &format!("Dv{len}_");
                self.scalar(*element);
            }
            Type::Pointer(pointee) => {
                self.wrapped("P", pointee);
                if self.numbering == Numbering::CountPrivate && !matches!(**pointee, Type::Qualified(..)) {
                    self.seen.push(Entry::Private);
                }
            }
            Type::Qualified(inner, qualifiers) => self.wrapped(&qualifier_codes(*qualifiers), inner),
            Type::Atomic(inner) => self.wrapped("U7_Atomic", inner),
            Type::Block(function) => self.wrapped("U13block_pointer", function),
            Type::Function(result, params) => {
                self.wrapped("F", result);
                self.params(params);
                self.text.push('E');
            }
        }
        self.seen.push(Entry::Type(ty));
    }

    fn wrapped(&mut self, code: &str, inner: &'a Type) {
        self.text += code;
        self.ty(inner);
    }

    fn scalar(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::BitInt { bits, signed } => self.text += &format!("D{}{bits}_", if signed { 'B' } else { 'U' }),
            _ => self.text += scalar.code_and_spelling().0,
        }
    }

    fn path(&mut self, path: &'a [String]) {
        let longest_seen = (1..=path.len()).rev().find_map(|len| Some((len, self.find(Entry::Path(&path[..len]))?)));
        let known = longest_seen.map_or(0, |(len, _)| len);
        let nested = path.len() > 1 && known < path.len();
        if nested {
            self.text.push('N');
        }
        if let Some((_, index)) = longest_seen {
            self.back_reference(index);
        }
        for last in known..path.len() {
            self.word(&path[last]);
            self.seen.push(Entry::Path(&path[..=last]));
        }
        if nested {
            self.text.push('E');
        }
    }

    fn find(&self, entry: Entry<'a>) -> Option<usize> {
        self.seen.iter().position(|seen| *seen == entry)
    }

    fn back_reference(&mut self, index: usize) {
        self.text.push('S');
        if let Some(number) = index.checked_sub(1) {
            self.base36(number);
        }
        self.text.push('_');
    }

    fn base36(&mut self, number: usize) {
        if number >= 36 {
            self.base36(number / 36);
        }
        self.text.push(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36].into());
    }

    fn word(&mut self, word: &str) {
        self.text += &format!("{}{word}", word.len());
    }
}

fn qualifier_codes(Qualifiers { address_space, restrict, volatile, constant, space_last }: Qualifiers) -> String {
    let word = address_space.map(|space| format!("AS{space}"));
    let space = word.map(|word| format!("U{}{word}", word.len())).unwrap_or_default();
    let keywords = [(restrict, 'r'), (volatile, 'V'), (constant, 'K')];
    let keywords: String = keywords.into_iter().filter_map(|(set, code)| set.then_some(code)).collect();
    if space_last { keywords + &space } else { space + &keywords }
}
