//! The text under test, as lines with their spaces folded.

use std::ops::Range;

/// A place in the output. Both parts count from 0, and the column counts bytes of the folded line.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

pub(crate) type Span = Range<Position>;

pub(crate) struct Output {
    lines: Vec<String>,
}

impl Output {
    pub(crate) fn new(text: &str) -> Self {
        Self { lines: text.lines().map(fold_spaces).collect() }
    }

    pub(crate) fn end(&self) -> Position {
        Position { line: self.lines.len(), column: 0 }
    }

    /// The lines that `span` touches, each cut at the span's end, with the place at which the span enters it.
    pub(crate) fn lines(&self, span: Span) -> impl Iterator<Item = (Position, &str)> {
        let Span { start, end } = span;
        self.lines.iter().enumerate().take(end.line + 1).skip(start.line).map(move |(line, text)| {
            let column = if line == start.line { start.column } else { 0 };
            (Position { line, column }, if line == end.line { &text[..end.column] } else { text })
        })
    }

    pub(crate) fn is_empty_line(&self, line: usize) -> bool {
        self.lines.get(line).is_some_and(String::is_empty)
    }

    /// Numbered lines around `focus`, which is marked.
    pub(crate) fn excerpt(&self, focus: usize) -> String {
        let shown = self.lines.iter().enumerate().skip(focus.saturating_sub(2)).take(12);
        shown
            .map(|(line, text)| format!("\n{} {:4} | {text}", if line == focus { '>' } else { ' ' }, line + 1))
            .collect()
    }
}

/// Turns each run of spaces and tabs into one space.
pub(crate) fn fold_spaces(line: &str) -> String {
    let mut chars: Vec<char> = line.replace('\t', " ").chars().collect();
    chars.dedup_by(|next, previous| (*previous, *next) == (' ', ' '));
    chars.into_iter().collect()
}
