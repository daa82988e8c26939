//! Random changes to the text of a function. Nothing here uses the parser that is being measured.

use std::ops::Range;

/// SplitMix64, so that a seed means the same on every machine and in every version.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        items.get((mixed ^ mixed >> 31).checked_rem(items.len() as u64)? as usize)
    }
}

pub(crate) struct Mutant {
    pub(crate) text: String,
    /// From 1.
    pub(crate) line: usize,
    pub(crate) change: &'static str,
}

/// The lines of a function without their comments, its header first, and the one to change.
pub(crate) struct Function<'a> {
    lines: &'a mut [String],
    chosen: usize,
    random: &'a mut Random,
}

/// A description, which lines the change is for, and the change.
pub(crate) type Change = (&'static str, fn(&str) -> bool, fn(&mut Function<'_>) -> Option<()>);

pub(crate) const CHANGES: &[Change] = &[
    ("replaced an operand", is_inst, replace_operand),
    ("swapped two operands", is_inst, swap_operands),
    ("changed a type", |line| is_inst(line) || line.starts_with("define"), change_type),
    ("changed an opcode", is_inst, change_opcode),
    ("moved an instruction", is_inst, move_inst),
    ("dropped an instruction", is_inst, drop_inst),
    ("redirected a branch", |line| line.contains("label %"), replace_label),
    ("broke a phi", |line| line.contains("= phi "), break_phi),
];

const TYPES: &[&str] = &["i1", "i8", "i16", "i32", "i64", "half", "float", "double", "void", "ptr"];

/// Opcodes that have the same syntax.
const OPCODES: &[&[&str]] = &[
    &["add", "sub", "mul", "udiv", "srem", "shl", "lshr", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv"],
    &[
        "trunc",
        "zext",
        "sext",
        "fptrunc",
        "fpext",
        "fptosi",
        "uitofp",
        "ptrtoint",
        "inttoptr",
        "bitcast",
        "addrspacecast",
    ],
    &["icmp", "fcmp"],
    &["select", "insertelement", "shufflevector"],
];

/// Applies `change` to one line of `text`, if the line that is drawn allows it.
pub(crate) fn apply((change, suits, edit): Change, text: &str, random: &mut Random) -> Option<Mutant> {
    let mut lines: Vec<String> = text.lines().map(|line| without_comment(line).trim().to_owned()).collect();
    let bodies = (0..lines.len()).filter(|&start| lines[start].starts_with("define ")).filter_map(|start| {
        Some(start..start + lines[start..].iter().position(|line| line.ends_with('}') && !line.contains('{'))?)
    });
    let candidates = bodies.flat_map(|body| body.clone().map(move |line| (body.clone(), line)));
    let candidates: Vec<_> = candidates.filter(|&(_, line)| suits(&lines[line])).collect();
    let (body, line) = random.pick(&candidates)?.clone();
    let before = lines[body.clone()].to_vec();
    edit(&mut Function { lines: &mut lines[body.clone()], chosen: line - body.start, random })?;
    (before != lines[body]).then(|| Mutant { text: lines.join("\n"), line: line + 1, change })
}

fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let starts_comment = |character| {
        is_quoted ^= character == '"';
        character == ';' && !is_quoted
    };
    line.split(starts_comment).next().unwrap_or_default()
}

fn is_inst(line: &str) -> bool {
    !line.is_empty() && !line.ends_with([':', '{']) && !line.starts_with("define ")
}

/// Where the words of `line` that `wanted` accepts are.
fn words(line: &str, wanted: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let is_break = |character: char| !character.is_ascii_alphanumeric() && !"%@!#._-+$\"".contains(character);
    let mut start = 0;
    let spans = line.split(is_break).map(|word| {
        let span = start..start + word.len();
        start = span.end + line[span.end..].chars().next().map_or(0, char::len_utf8);
        span
    });
    spans.filter(|span| wanted(&line[span.clone()])).collect()
}

/// The local names in `line`, other than the one that it defines.
fn operands(line: &str) -> Vec<Range<usize>> {
    words(line, |word| word.starts_with('%')).into_iter().filter(|span| span.start > 0).collect()
}

impl Function<'_> {
    fn line(&self) -> &str {
        &self.lines[self.chosen]
    }

    /// Puts one of `words` in one of `spans`.
    fn replace(&mut self, spans: &[Range<usize>], words: &[impl AsRef<str>]) -> Option<()> {
        let span = self.random.pick(spans)?.clone();
        self.lines[self.chosen].replace_range(span, self.random.pick(words)?.as_ref());
        Some(())
    }

    fn labels(&self) -> Vec<String> {
        self.lines.iter().filter_map(|line| Some(format!("%{}", line.strip_suffix(':')?))).collect()
    }

    /// The lines near the chosen one, where values are likely to have the same types.
    fn neighbours(&self) -> Range<usize> {
        self.chosen.saturating_sub(12)..self.lines.len().min(self.chosen + 12)
    }
}

fn replace_operand(function: &mut Function<'_>) -> Option<()> {
    let result = |line: &String| Some(line.split_once(" = ").filter(|_| line.starts_with('%'))?.0.to_owned());
    let results: Vec<String> = function.lines[function.neighbours()].iter().filter_map(result).collect();
    function.replace(&operands(function.line()), &results)
}

fn swap_operands(function: &mut Function<'_>) -> Option<()> {
    let (line, spans) = (function.line().to_owned(), operands(function.line()));
    let (first, second) = (function.random.pick(&spans)?.clone(), function.random.pick(&spans)?.clone());
    (first.end <= second.start).then(|| {
        function.lines[function.chosen].replace_range(second.clone(), &line[first.clone()]);
        function.lines[function.chosen].replace_range(first, &line[second]);
    })
}

fn change_type(function: &mut Function<'_>) -> Option<()> {
    // A new `ptr` would change which pointers the whole file has.
    function.replace(&words(function.line(), |word| TYPES.contains(&word)), &TYPES[..TYPES.len() - 1])
}

fn change_opcode(function: &mut Function<'_>) -> Option<()> {
    let family = *function.random.pick(OPCODES)?;
    function.replace(&words(function.line(), |word| family.contains(&word)), family)
}

fn move_inst(function: &mut Function<'_>) -> Option<()> {
    let places: Vec<usize> = function.neighbours().filter(|&line| line > 0).collect();
    let (from, to) = (function.chosen, *function.random.pick(&places)?);
    if from < to {
        function.lines[from..=to].rotate_left(1)
    } else {
        function.lines[to..=from].rotate_right(1)
    }
    Some(())
}

fn drop_inst(function: &mut Function<'_>) -> Option<()> {
    function.lines[function.chosen].clear();
    Some(())
}

fn replace_label(function: &mut Function<'_>) -> Option<()> {
    let labels = function.labels();
    function.replace(&words(function.line(), |word| labels.iter().any(|label| label == word)), &labels)
}

/// Drops an entry, repeats one, or gives one another block or value.
fn break_phi(function: &mut Function<'_>) -> Option<()> {
    let line = function.line();
    let span = line.rfind(", [")?..line.rfind(']')? + 1;
    let twice = line.get(span.clone())?.repeat(2);
    match function.random.pick(&[0, 1, 2])? {
        0 => function.replace(&[span], &["", &twice]),
        1 => replace_label(function),
        _ => replace_operand(function),
    }
}
