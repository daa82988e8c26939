//! The variables that linear forms are made of, and questions about two executions at once.

use rustc_hash::FxHashMap;

use super::linear::{Linear, Var, gcd};
use super::solver::System;

/// Between whom a value may differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Varies {
    /// It is an exact function of the group ids, or a constant.
    ByGroup,
    /// It is an exact function of the ids.
    ByItem,
    /// It may differ even within one work-item, or is known only roughly.
    Freely,
}

/// What a variable stands for, less the least value that it can have.
#[derive(Debug, Clone)]
pub(super) enum Meaning {
    LocalId(usize),
    GroupId(usize),
    /// An operator or function, and its operands.
    Operation(&'static str, Vec<Linear>),
    Counter,
    Unknown,
}

#[derive(Debug, Clone)]
pub(super) struct Variable {
    pub(super) meaning: Meaning,
    /// What was taken off to make it start at 0.
    pub(super) least: i128,
    max: i128,
    varies: Varies,
    // Both can be met whatever the earlier variables are, so stating them never rules out an execution.
    zero: Option<Linear>,
    non_negative: Vec<Linear>,
}

/// All the variables of an analysis.
#[derive(Debug, Default)]
pub(crate) struct Space {
    pub(super) variables: Vec<Variable>,
    divisions: FxHashMap<(Linear, i128), (Linear, Linear)>,
}

impl Space {
    /// A new value from `least` to `most`.
    pub(super) fn fresh(&mut self, meaning: Meaning, varies: Varies, (least, most): (i128, i128)) -> Linear {
        if least >= most {
            return Linear::constant(least);
        }
        self.variables.push(Variable {
            meaning,
            least,
            max: most - least,
            varies,
            zero: None,
            non_negative: Vec::new(),
        });
        Linear::from(Var(self.variables.len() as u32 - 1)) + least
    }

    /// States that `row` is not negative, as part of what the [fresh](Self::fresh) value `subject` is.
    pub(super) fn constrain(&mut self, subject: &Linear, row: Linear) {
        if let [(var, _)] = subject.terms[..] {
            self.variables[var.0 as usize].non_negative.push(row);
        }
    }

    fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.0 as usize]
    }

    /// The least and the greatest value, going by each variable's own bounds.
    pub(crate) fn bounds(&self, form: &Linear) -> (i128, i128) {
        let reaches = form.terms.iter().map(|&(var, coefficient)| coefficient.saturating_mul(self.variable(var).max));
        reaches.fold((form.constant, form.constant), |(least, most), reach| {
            (least.saturating_add(reach.min(0)), most.saturating_add(reach.max(0)))
        })
    }

    pub(crate) fn varies(&self, form: &Linear) -> Varies {
        form.terms.iter().map(|term| self.variable(term.0).varies).fold(Varies::ByGroup, Varies::max)
    }

    /// Those of `ids` that `form` does not depend on, summed. None is negative, so the sum is 0 only if each is.
    pub(crate) fn unused_by<'a>(form: &Linear, ids: impl Iterator<Item = &'a Linear>) -> Linear {
        ids.fold(Linear::default(), |sum, id| sum + &id.part(|var, _| form.terms.iter().all(|term| term.0 != var)))
    }

    /// The terms of `form` that vary more than `limit`.
    pub(crate) fn part_beyond(&self, form: &Linear, limit: Varies) -> Linear {
        form.part(|var, _| self.variable(var).varies > limit)
    }

    /// Whether `form` takes every multiple of its stride within its bounds, as the ids run through their ranges.
    pub(crate) fn is_dense_in_ids(&self, form: &Linear) -> bool {
        let mut terms = form.terms.clone();
        terms.sort_by_key(|term| term.1.abs());
        let mut covered = 0;
        terms.into_iter().all(|(var, coefficient)| {
            let leaves_no_gap = coefficient.abs() <= covered + form.stride();
            covered += coefficient.abs() * self.variable(var).max;
            leaves_no_gap && matches!(self.variable(var).meaning, Meaning::LocalId(_) | Meaning::GroupId(_))
        })
    }

    /// The quotient, rounded down, and the remainder. New variables are made only where the terms do not tell.
    pub(crate) fn divide(&mut self, form: &Linear, divisor: i128) -> (Linear, Linear) {
        let quotients =
            |space: &Self, form: &Linear| <[i128; 2]>::from(space.bounds(form)).map(|bound| bound.div_euclid(divisor));
        let [least, most] = quotients(self, form);
        if least == most {
            return (Linear::constant(least), form.clone() - least * divisor);
        }
        let whole = form.part(|_, coefficient| coefficient % divisor == 0);
        if !whole.terms.is_empty() {
            let (quotient, remainder) = self.divide(&(form.clone() - &whole), divisor);
            return (quotient + &whole.divided(divisor), remainder);
        }
        let common = gcd(form.stride(), divisor);
        if common > 1 {
            let (quotient, remainder) = self.divide(&form.divided(common), divisor / common);
            return (quotient, remainder * common + form.constant.rem_euclid(common));
        }
        if let Some(known) = self.divisions.get(&(form.clone(), divisor)) {
            return known.clone();
        }
        let (varies, operands) = (self.varies(form), vec![form.clone(), Linear::constant(divisor)]);
        let quotient = self.fresh(Meaning::Operation("/", operands.clone()), varies, (least, most));
        let remainder = self.fresh(Meaning::Operation("%", operands), varies, (0, divisor - 1));
        let definition = quotient.clone() * divisor + &remainder - form;
        for &(var, _) in quotient.terms.iter().chain(&remainder.terms) {
            self.variables[var.0 as usize].zero = Some(definition.clone());
        }
        self.divisions.entry((form.clone(), divisor)).or_insert((quotient, remainder)).clone()
    }

    /// The value of an integer of `width` bits that is congruent to `form`.
    pub(super) fn wrapped(&mut self, form: &Linear, width: u32, signed: bool) -> Linear {
        let bias = if signed { 1 << (width - 1) } else { 0 };
        self.divide(&(form.clone() + bias), 1 << width).1 - bias
    }
}

/// Which of two executions a form is about. Each has its own copy of every variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    First,
    Second,
}

/// Conditions on two executions, to ask whether they can all hold. A row is a form of the first minus one of the second.
#[derive(Debug, Clone, Default)]
pub(crate) struct Question {
    rows: Vec<([Linear; 2], bool)>,
}

impl Question {
    /// Adds that each of `forms` is not negative on one side.
    pub(crate) fn given<'a>(mut self, side: Side, forms: impl IntoIterator<Item = &'a Linear>) -> Self {
        for form in forms {
            self = match side {
                Side::First => self.at_least(form.clone(), Linear::default()),
                Side::Second => self.at_least(Linear::default(), form.clone() * -1),
            };
        }
        self
    }

    pub(crate) fn at_least(mut self, first: Linear, second: Linear) -> Self {
        self.rows.push(([first, second * -1], false));
        self
    }

    pub(crate) fn at_most(self, first: Linear, second: Linear) -> Self {
        self.at_least(first * -1, second * -1)
    }

    pub(crate) fn equal(mut self, first: &Linear, second: &Linear) -> Self {
        self.rows.push(([first.clone(), second.clone() * -1], true));
        self
    }

    /// Adds that two runs of bytes, each a start and a length, have one in common.
    pub(crate) fn overlapping(self, first: (&Linear, u64), second: (&Linear, u64)) -> Self {
        let last = |(start, len): (&Linear, u64)| start.clone() + i128::from(len) - 1;
        self.at_least(last(first), second.0.clone()).at_most(first.0.clone(), last(second))
    }

    /// Whether the two forms are surely equal whenever the conditions hold.
    pub(crate) fn implies_equal(&self, space: &Space, first: &Linear, second: &Linear) -> bool {
        self.clone().at_least(first.clone() - 1, second.clone()).refuted(space)
            && self.clone().at_most(first.clone() + 1, second.clone()).refuted(space)
    }

    /// Whether `form` is surely not negative on one side whenever the conditions hold.
    pub(crate) fn implies(&self, space: &Space, side: Side, form: &Linear) -> bool {
        space.bounds(form).0 >= 0 || self.clone().given(side, [&(form.clone() * -1 - 1)]).refuted(space)
    }

    /// True only if no two executions meet the conditions.
    pub(crate) fn refuted(mut self, space: &Space) -> bool {
        // Past this many, what defines a variable is left out, which can only lose a proof.
        const MOST_DEFINED: usize = 96;
        let mut columns = indexmap::IndexSet::<(usize, Var)>::new();
        let mut next = 0;
        while let Some((forms, _)) = self.rows.get(next) {
            next += 1;
            let mentioned = (0..2).flat_map(|side| forms[side].terms.iter().map(move |term| (side, term.0)));
            for (side, var) in mentioned.filter(|&column| columns.insert(column)).collect::<Vec<_>>() {
                let variable = space.variable(var);
                let bounds = [Linear::from(var), Linear::from(var) * -1 + variable.max].map(|row| (row, false));
                let definition = variable
                    .non_negative
                    .iter()
                    .map(|row| (row.clone(), false))
                    .chain(variable.zero.clone().map(|row| (row, true)));
                for (row, is_zero) in bounds.into_iter().chain(definition.filter(|_| columns.len() <= MOST_DEFINED)) {
                    let mut forms = <[Linear; 2]>::default();
                    forms[side] = row;
                    self.rows.push((forms, is_zero));
                }
            }
        }
        let mut system = System::default();
        for (forms, is_zero) in self.rows {
            let mut row = vec![0; columns.len() + 1];
            for (side, form) in forms.iter().enumerate() {
                row[0] += form.constant;
                form.terms
                    .iter()
                    .for_each(|&(var, coefficient)| row[1 + columns.insert_full((side, var)).0] = coefficient);
            }
            if is_zero { system.zero.push(row) } else { system.non_negative.push(row) }
        }
        system.refuted()
    }
}
