//! Walking the directives over the output.

use std::mem;

use crate::Mismatch;
use crate::directive::{Directive, Kind};
use crate::output::{Output, Position, Span};
use crate::pattern::{Match, Variables};

pub(crate) fn run(directives: &[Directive<'_>], output: &Output) -> Result<(), Mismatch> {
    let mut matcher = Matcher {
        output,
        cursor: Position::default(),
        limit: output.end(),
        variables: Variables::new(),
        forbidden: Vec::new(),
    };
    for section in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
        matcher.section(section)?;
    }
    matcher.advance(output.end()..output.end())
}

struct Matcher<'a> {
    output: &'a Output,
    /// The end of the previous match.
    cursor: Position,
    /// Where the next label starts, or else the end of the output.
    limit: Position,
    variables: Variables,
    /// The `NOT` directives that wait for the next match to close their region.
    forbidden: Vec<&'a Directive<'a>>,
}

impl<'a> Matcher<'a> {
    /// Matches directives of which only the last can be a label. The label is found first, to fence in the others.
    fn section(&mut self, directives: &'a [Directive<'a>]) -> Result<(), Mismatch> {
        self.limit = self.output.end();
        let mut fence = self.limit..self.limit;
        if let Some(label) = directives.last().filter(|last| last.kind == Kind::Label) {
            fence = self.require(label, self.cursor, "no match for the label")?.span;
            self.limit = fence.start;
        }
        for group in directives.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let directive = &group[0];
            match directive.kind {
                Kind::Count(times) => self.repeated(directive, times)?,
                Kind::Next => self.on_line(directive, self.cursor.line + 1)?,
                Kind::Same => self.on_line(directive, self.cursor.line)?,
                Kind::Empty => self.empty_line(directive)?,
                Kind::Not => self.forbidden.push(directive),
                Kind::Dag => self.in_any_order(group)?,
                Kind::Label => self.advance(fence.clone())?,
            }
        }
        Ok(())
    }

    fn repeated(&mut self, directive: &Directive<'_>, times: usize) -> Result<(), Mismatch> {
        for done in 0..times {
            let reason = if done == 0 { "no match".to_owned() } else { format!("only {done} of {times} matches") };
            self.accept(self.require(directive, self.cursor, &reason)?)?;
        }
        Ok(())
    }

    fn on_line(&mut self, directive: &Directive<'_>, line: usize) -> Result<(), Mismatch> {
        let found = self.require(directive, self.cursor, "no match")?;
        if found.span.start.line != line {
            let reason = format!("the first match is on output line {}, not {}", found.span.start.line + 1, line + 1);
            return Err(self.mismatch(directive, &reason, line));
        }
        self.accept(found)
    }

    fn empty_line(&mut self, directive: &Directive<'_>) -> Result<(), Mismatch> {
        let next = Position { line: self.cursor.line + 1, column: 0 };
        if next > self.limit || !self.output.is_empty_line(next.line) {
            return Err(self.mismatch(directive, "no empty line follows", next.line));
        }
        self.advance(next..next)
    }

    fn in_any_order(&mut self, group: &[Directive<'_>]) -> Result<(), Mismatch> {
        let mut taken: Vec<Span> = Vec::new();
        let mut covered = self.limit..self.cursor;
        for directive in group {
            let mut found = self.require(directive, self.cursor, "no match")?;
            while let Some(other) =
                taken.iter().find(|other| other.start < found.span.end && found.span.start < other.end)
            {
                found = self.require(directive, other.end, "every match is taken by an earlier `DAG` line")?;
            }
            covered = covered.start.min(found.span.start)..covered.end.max(found.span.end);
            self.variables.extend(found.defined);
            taken.push(found.span);
        }
        self.advance(covered)
    }

    fn accept(&mut self, found: Match) -> Result<(), Mismatch> {
        self.variables.extend(found.defined);
        self.advance(found.span)
    }

    /// Moves past a match, unless something forbidden lies on the way to it.
    fn advance(&mut self, matched: Span) -> Result<(), Mismatch> {
        for directive in mem::take(&mut self.forbidden) {
            if let Some(found) = self.find(directive, self.cursor..matched.start)? {
                return Err(self.mismatch(directive, "found what must not be there", found.span.start.line));
            }
        }
        self.cursor = matched.end;
        Ok(())
    }

    fn require(&self, directive: &Directive<'_>, from: Position, reason: &str) -> Result<Match, Mismatch> {
        self.find(directive, from..self.limit)?.ok_or_else(|| {
            let end = if self.limit == self.output.end() {
                "the end".to_owned()
            } else {
                format!("the label on line {}", self.limit.line + 1)
            };
            self.mismatch(directive, &format!("{reason} from output line {} to {end}", from.line + 1), from.line)
        })
    }

    fn find(&self, directive: &Directive<'_>, span: Span) -> Result<Option<Match>, Mismatch> {
        directive.pattern.find(self.output, span, &self.variables).map_err(|reason| directive.mismatch(&reason, ""))
    }

    fn mismatch(&self, directive: &Directive<'_>, reason: &str, focus: usize) -> Mismatch {
        let value = |name| Some(format!("\n  where {name} is `{}`", self.variables.get(name)?));
        let values: String = directive.pattern.uses().filter_map(value).collect();
        directive.mismatch(reason, &(values + &self.output.excerpt(focus)))
    }
}
