//! Linear forms as a programmer would write them.

use super::eval::Ids;
use super::linear::Linear;
use super::space::{Meaning, Space};

const AXES: [&str; 3] = ["x", "y", "z"];

impl Space {
    /// `offset` counted in elements of `size` bytes, such as `i - 1` or `64*x + y`, if it is a whole
    /// number that the ids explain in a few words.
    pub(crate) fn describe_index(&self, ids: &Ids, offset: &Linear, size: u64) -> Option<String> {
        (offset.divisor().checked_rem(size.into())? == 0)
            .then(|| self.describe(ids, offset.divided(size.into()), 3))
            .filter(|text| !text.contains('?') && text.len() <= 72)
    }

    fn describe(&self, ids: &Ids, mut form: Linear, depth: u32) -> String {
        let mut terms = Vec::new();
        let coefficient_in = |form: &Linear, var| form.terms.iter().find(|term| term.0 == var).map_or(0, |term| term.1);
        for (axis, name) in AXES.into_iter().enumerate() {
            let id = ids.global(axis);
            let factor = id.terms.iter().find(|term| term.1 == 1).map_or(0, |term| coefficient_in(&form, term.0));
            if factor != 0
                && id.terms.iter().all(|term| factor.checked_mul(term.1) == Some(coefficient_in(&form, term.0)))
            {
                form = form - &(id * factor);
                terms.push((factor, if ids.range.dims() == 1 { "i" } else { name }.to_owned()));
            }
        }
        for &(var, coefficient) in &form.terms {
            let variable = &self.variables[var.0 as usize];
            form.constant = form.constant.saturating_sub(coefficient.saturating_mul(variable.least));
            terms.push((coefficient, self.describe_meaning(ids, &variable.meaning, depth)));
        }
        let mut text = String::new();
        let constant = (form.constant != 0 || terms.is_empty()).then(|| (form.constant, String::new()));
        for (factor, name) in terms.into_iter().chain(constant) {
            text += match (text.is_empty(), factor < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &match (factor.unsigned_abs(), name.is_empty()) {
                (size, true) => size.to_string(),
                (1, false) => name,
                (size, false) => format!("{size}*{name}"),
            };
        }
        text
    }

    fn describe_meaning(&self, ids: &Ids, meaning: &Meaning, depth: u32) -> String {
        match meaning {
            Meaning::LocalId(axis) => format!("local.{}", AXES[*axis]),
            Meaning::GroupId(axis) => format!("group.{}", AXES[*axis]),
            Meaning::Counter => "k".to_owned(),
            Meaning::Operation(name, operands) if depth > 0 => {
                let operands: Vec<String> =
                    operands.iter().map(|operand| self.describe(ids, operand.clone(), depth - 1)).collect();
                if name.len() > 1 {
                    return format!("{name}({})", operands.join(", "));
                }
                let bracketed =
                    operands.into_iter().map(|text| if text.contains(' ') { format!("({text})") } else { text });
                format!("({})", bracketed.collect::<Vec<_>>().join(&format!(" {name} ")))
            }
            _ => "?".to_owned(),
        }
    }
}
