//! Finding the directives in a test file.

use crate::Mismatch;
use crate::pattern::Pattern;

pub(crate) struct Directive<'a> {
    pub(crate) kind: Kind,
    pub(crate) pattern: Pattern,
    line: usize,
    /// As written, from the prefix to the end of the line.
    text: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `CHECK-COUNT-n`, or a plain `CHECK` for 1.
    Count(usize),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

impl Directive<'_> {
    pub(crate) fn mismatch(&self, reason: &str, details: &str) -> Mismatch {
        Mismatch { line: Some(self.line), message: format!("{reason}\n  {}{details}", self.text) }
    }
}

pub(crate) fn parse<'a>(test_file: &'a str, prefixes: &[&str]) -> Result<Vec<Directive<'a>>, Mismatch> {
    let mut directives: Vec<Directive<'_>> = Vec::new();
    let mut unused = prefixes.to_vec();
    for (line, source) in (1..).zip(test_file.lines()) {
        let Some((prefix, text)) = find(source, prefixes) else { continue };
        let fail = |reason: String| Mismatch { line: Some(line), message: format!("{reason}\n  {text}") };
        let (kind, pattern) = parse_after_prefix(&text[prefix.len()..]).map_err(fail)?;
        let is_anchored = || directives.iter().any(|earlier| earlier.kind != Kind::Not);
        if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && !is_anchored() {
            return Err(fail("there is no earlier match to follow".into()));
        }
        unused.retain(|&other| other != prefix);
        directives.push(Directive { kind, pattern, line, text });
    }
    match unused.first() {
        Some(prefix) => Err(Mismatch { line: None, message: format!("the file has no `{prefix}:` directive") }),
        None if directives.is_empty() => Err(Mismatch { line: None, message: "no prefix was given".into() }),
        None => Ok(directives),
    }
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// Finds a prefix that is followed by a colon or that opens a comment, and the text from there on.
fn find<'a, 'p>(line: &'a str, prefixes: &[&'p str]) -> Option<(&'p str, &'a str)> {
    let mut rest = line;
    let mut opens_comment = true;
    while let Some(start) = rest.find(is_word_char) {
        let text = rest[start..].trim_end();
        rest = text.trim_start_matches(is_word_char);
        let word = &text[..text.len() - rest.len()];
        let has_colon = rest.starts_with(':');
        if has_colon && matches!(word, "RUN" | "COM") {
            return None;
        }
        let begins_word = |prefix: &&str| {
            word.strip_prefix(prefix).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with(['-', '_']))
        };
        let prefix = prefixes.iter().copied().filter(begins_word).max_by_key(|prefix| prefix.len());
        if let Some(prefix) = prefix.filter(|_| has_colon || (opens_comment && line.trim_start().starts_with(';'))) {
            return Some((prefix, text));
        }
        opens_comment = false;
    }
    None
}

fn parse_after_prefix(text: &str) -> Result<(Kind, Pattern), String> {
    let rest = text.trim_start_matches(is_word_char);
    let kind = kind(&text[..text.len() - rest.len()])?;
    let text = rest.strip_prefix(':').ok_or("a colon must follow the directive")?.trim();
    let pattern = Pattern::parse(text)?;
    match kind {
        Kind::Empty if !text.is_empty() => Err("`-EMPTY` takes no pattern".into()),
        Kind::Label if pattern.has_variables() => Err("a label cannot define or use variables".into()),
        _ if kind != Kind::Empty && text.is_empty() => Err("the pattern is empty".into()),
        _ => Ok((kind, pattern)),
    }
}

fn kind(suffix: &str) -> Result<Kind, String> {
    Ok(match suffix {
        "" => Kind::Count(1),
        "-NEXT" => Kind::Next,
        "-SAME" => Kind::Same,
        "-EMPTY" => Kind::Empty,
        "-NOT" => Kind::Not,
        "-DAG" => Kind::Dag,
        "-LABEL" => Kind::Label,
        _ => {
            let count = suffix.strip_prefix("-COUNT-").and_then(|count| count.parse().ok()).filter(|&count| count > 0);
            let valid = "-NEXT, -SAME, -EMPTY, -NOT, -DAG, -LABEL or -COUNT-n with n above 0";
            Kind::Count(count.ok_or_else(|| format!("unknown suffix `{suffix}`; expected {valid}"))?)
        }
    })
}
