//! Patterns: literal text, regular expressions and variables.

use std::collections::BTreeMap;

use fancy_regex::{Regex, escape};

use crate::output::{Output, Position, Span, fold_spaces};

pub(crate) type Variables = BTreeMap<String, String>;

pub(crate) struct Pattern(Vec<Piece>);

enum Piece {
    Text(String),
    Regex(String),
    Define { name: String, regex: String },
    Use(String),
}

pub(crate) struct Match {
    pub(crate) span: Span,
    pub(crate) defined: Variables,
}

impl Pattern {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = fold_spaces(text);
        let mut rest = text.as_str();
        let mut pieces = Vec::new();
        while let Some(mut start) = [rest.find("{{"), rest.find("[[")].into_iter().flatten().min() {
            // In `[[[N]] x i8]`, the first bracket is text.
            while rest[start..].starts_with("[[[") {
                start += 1;
            }
            pieces.push(Piece::Text(rest[..start].to_owned()));
            let body = &rest[start + 2..];
            let (piece, len) = if rest[start..].starts_with('{') {
                let len = closing(body, b'{', b'}').or_else(|| body.find("}}")).ok_or("`{{` is never closed")?;
                (Piece::Regex(body[..len].to_owned()), len)
            } else {
                let len = closing(body, b'[', b']').ok_or("`[[` is never closed")?;
                (variable(&body[..len])?, len)
            };
            pieces.push(piece);
            rest = &body[len + 2..];
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Self(pieces))
    }

    pub(crate) fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Define { .. } | Piece::Use(_)))
    }

    /// The variables that the pattern reads.
    pub(crate) fn uses(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter_map(|piece| if let Piece::Use(name) = piece { Some(name) } else { None })
    }

    /// Finds the first match that lies within `span`.
    pub(crate) fn find(&self, output: &Output, span: Span, variables: &Variables) -> Result<Option<Match>, String> {
        let regex = self.compile(variables)?;
        for (Position { line, column }, text) in output.lines(span) {
            let found = regex.captures_from_pos(text, column).map_err(|error| error.to_string())?;
            let Some(captures) = found else { continue };
            let whole = captures.get(0).expect("group 0 is the whole match");
            let value = |name: &str| Some((name.to_owned(), captures.name(name)?.as_str().to_owned()));
            return Ok(Some(Match {
                span: Position { line, column: whole.start() }..Position { line, column: whole.end() },
                defined: regex.capture_names().flatten().filter_map(value).collect(),
            }));
        }
        Ok(None)
    }

    fn compile(&self, variables: &Variables) -> Result<Regex, String> {
        let mut source = String::new();
        let mut defined_here = Vec::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => source += &escape(text),
                Piece::Regex(regex) => source += &format!("(?:{regex})"),
                Piece::Define { name, regex } => {
                    defined_here.push(name);
                    source += &format!("(?<{name}>{regex})");
                }
                Piece::Use(name) if defined_here.contains(&name) => source += &format!(r"\k<{name}>"),
                Piece::Use(name) => source += &escape(variables.get(name).ok_or(format!("`{name}` is not defined"))?),
            }
        }
        Regex::new(&source).map_err(|error| format!("bad regular expression: {error}"))
    }
}

/// Finds a doubled `close` that is neither escaped nor part of a pair inside the regular expression.
fn closing(body: &str, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0_usize;
    let mut bytes = body.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            _ if byte == open => depth += 1,
            _ if byte == close && depth > 0 => depth -= 1,
            _ if body.as_bytes()[index..].starts_with(&[close, close]) => return Some(index),
            _ => {}
        }
    }
    None
}

fn variable(body: &str) -> Result<Piece, String> {
    let (name, regex) = body.split_once(':').map_or((body, None), |(name, regex)| (name, Some(regex)));
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return Err(format!("`{name}` is not a variable name; write two literal brackets as `{{{{\\[\\[}}}}`"));
    }
    Ok(match regex {
        Some(regex) => Piece::Define { name: name.to_owned(), regex: regex.to_owned() },
        None => Piece::Use(name.to_owned()),
    })
}
