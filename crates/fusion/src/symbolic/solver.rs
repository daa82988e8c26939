//! Whether linear constraints have a solution in the integers, by Pugh's Omega test.
//!
//! Equalities are substituted away, and then one variable at a time is projected out of the inequalities. The work is
//! bounded, and when it runs out or a number overflows, the answer is that there may be a solution.

use std::collections::BTreeMap;

use super::linear::gcd;

/// A constant, then a coefficient for each variable.
pub(super) type Row = Vec<i128>;

/// Rows that may be made in answering one question.
const BUDGET: usize = 20_000;

/// Rows of one length: those that are to be zero, and those that are not to be negative.
#[derive(Debug, Clone, Default)]
pub(super) struct System {
    pub(super) zero: Vec<Row>,
    pub(super) non_negative: Vec<Row>,
}

/// Why the work on a system stopped.
enum Stop {
    Impossible,
    GaveUp,
}

impl System {
    /// True only if there is surely no solution.
    pub(super) fn refuted(self) -> bool {
        self.refute(&mut { BUDGET })
    }

    fn refute(mut self, budget: &mut usize) -> bool {
        matches!(self.search(budget), Err(Stop::Impossible))
    }

    /// Returns `Ok` if no constraint is left.
    fn search(&mut self, budget: &mut usize) -> Result<(), Stop> {
        loop {
            *budget = budget.checked_sub(1 + self.non_negative.len()).ok_or(Stop::GaveUp)?;
            while let Some(row) = self.zero.pop() {
                self.substitute(row)?;
            }
            self.tighten()?;
            if !self.zero.is_empty() {
                continue;
            }
            let Some((column, is_exact)) = self.easiest_column() else { return Ok(()) };
            let real = self.shadow(column, false, budget)?;
            if is_exact {
                *self = real;
                continue;
            }
            // A solution lies in the dark shadow, or else close to one of the lower bounds.
            let is_impossible = real.refute(budget)
                || (self.shadow(column, true, budget)?.refute(budget)
                    && self.splinters(column).all(|splinter| splinter.refute(budget)));
            return Err(if is_impossible { Stop::Impossible } else { Stop::GaveUp });
        }
    }

    /// Removes a variable by means of `row = 0`. Changes of variable shrink its coefficients, as in Euclid's
    /// algorithm, until one is 1.
    fn substitute(&mut self, mut row: Row) -> Result<(), Stop> {
        let divisor = stride(&row);
        if row[0].checked_rem(divisor).unwrap_or(row[0]) != 0 {
            return Err(Stop::Impossible);
        }
        row.iter_mut().for_each(|number| *number /= divisor.max(1));
        while let Some(pivot) =
            (1..row.len()).filter(|&column| row[column] != 0).min_by_key(|&column| row[column].abs())
        {
            let is_last = row[pivot].abs() == 1;
            let mut change: Row = row.iter().map(|number| number / row[pivot]).collect();
            change[pivot] = is_last.into();
            for other in self.zero.iter_mut().chain(&mut self.non_negative).chain([&mut row]) {
                if other[pivot] != 0 {
                    *other = combine((1, other), (-other[pivot], &change))?;
                }
            }
        }
        Ok(())
    }

    /// Rounds each inequality, keeps the strongest of parallel ones, and turns opposite ones that meet into equalities.
    fn tighten(&mut self) -> Result<(), Stop> {
        let mut strongest = BTreeMap::<Row, i128>::new();
        for mut row in std::mem::take(&mut self.non_negative) {
            match stride(&row) {
                0 if row[0] < 0 => return Err(Stop::Impossible),
                0 => continue,
                1 => {}
                divisor => row.iter_mut().for_each(|number| *number = number.div_euclid(divisor)),
            }
            let constant = std::mem::take(&mut row[0]);
            strongest.entry(row).and_modify(|known| *known = constant.min(*known)).or_insert(constant);
        }
        for (direction, &constant) in &strongest {
            let opposite: Row = direction.iter().map(|number| -number).collect();
            let mut row = direction.clone();
            row[0] = constant;
            match strongest.get(&opposite).map(|other| constant.saturating_add(*other)) {
                Some(..0) => return Err(Stop::Impossible),
                Some(0) => self.zero.push(row),
                _ => self.non_negative.push(row),
            }
        }
        Ok(())
    }

    /// The variable whose projection is cheapest, and whether that projection loses nothing.
    fn easiest_column(&self) -> Option<(usize, bool)> {
        let cost = |column: usize| {
            let side = |sign: i128| {
                let coefficients =
                    self.non_negative.iter().map(|row| row[column] * sign).filter(|&coefficient| coefficient > 0);
                coefficients.fold((0usize, 0), |(count, largest), coefficient| (count + 1, coefficient.max(largest)))
            };
            let (lower, upper) = (side(1), side(-1));
            (lower.0 + upper.0 > 0).then(|| (lower.1.min(upper.1).max(1), lower.0 * upper.0, column))
        };
        let (inexactness, _, column) = (1..self.non_negative.first()?.len()).filter_map(cost).min()?;
        Some((column, inexactness == 1))
    }

    /// What the rest must satisfy for the variable to have room: any room, or if `dark`, surely room for an integer.
    fn shadow(&self, column: usize, dark: bool, budget: &mut usize) -> Result<Self, Stop> {
        let with_sign = |sign: i128| self.non_negative.iter().filter(move |row| row[column].signum() == sign);
        let mut rows: Vec<Row> = with_sign(0).cloned().collect();
        for (lower, upper) in with_sign(1).flat_map(|lower| with_sign(-1).map(move |upper| (lower, upper))) {
            *budget = budget.checked_sub(1).ok_or(Stop::GaveUp)?;
            let (below, above) = (lower[column], -upper[column]);
            let mut row = combine((above, lower), (below, upper))?;
            let margin = if dark { (below - 1).checked_mul(above - 1) } else { Some(0) };
            row[0] = margin.and_then(|margin| row[0].checked_sub(margin)).ok_or(Stop::GaveUp)?;
            rows.push(row);
        }
        Ok(Self { zero: Vec::new(), non_negative: rows })
    }

    fn splinters(&self, column: usize) -> impl Iterator<Item = Self> {
        let largest = self.non_negative.iter().map(|row| -row[column]).fold(1, i128::max);
        self.non_negative.iter().filter(move |row| row[column] > 0).flat_map(move |lower| {
            let farthest = lower[column] - 1 - (lower[column] + largest - 1) / largest;
            (0..=farthest).map(move |distance| {
                let mut row = lower.clone();
                row[0] -= distance;
                Self { zero: vec![row], non_negative: self.non_negative.clone() }
            })
        })
    }
}

fn stride(row: &[i128]) -> i128 {
    row[1..]
        .iter()
        .filter(|&&number| number != 0)
        .try_fold(0, |divisor, &number| Some(gcd(divisor, number)).filter(|&divisor| divisor != 1))
        .unwrap_or(1)
}

/// The sum of two multiples of rows. It leaves a few bits spare, so that negating and adding two entries is safe.
fn combine(left: (i128, &[i128]), right: (i128, &[i128])) -> Result<Row, Stop> {
    let entry = |(own, other): (&i128, &i128)| match (own, other) {
        (0, 0) => Some(0),
        _ => own
            .checked_mul(left.0)?
            .checked_add(other.checked_mul(right.0)?)
            .filter(|sum| sum.unsigned_abs() < 1 << 124),
    };
    left.1.iter().zip(right.1).map(entry).collect::<Option<Row>>().ok_or(Stop::GaveUp)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_with_real_points_but_no_integer_ones_is_impossible() {
        // 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4.
        let rows = vec![vec![-27, 11, 13], vec![45, -11, -13], vec![10, 7, -9], vec![4, -7, 9]];
        assert!(System { zero: Vec::new(), non_negative: rows }.refuted());
    }

    #[test]
    fn small_systems_get_the_verdict_of_trying_every_point() {
        let mut state = 1u64;
        let mut random = |bound: u64| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            i128::from((state >> 33) % (2 * bound + 1)) - i128::from(bound)
        };
        let mut impossible = 0;
        for round in 0..1500 {
            let mut row = || vec![random(12), random(6), random(6), random(6)];
            let mut system =
                System { zero: (0..round % 2).map(|_| row()).collect(), non_negative: (0..3).map(|_| row()).collect() };
            for (column, (constant, sign)) in (1..4).flat_map(|column| [(column, (0, 1)), (column, (4, -1))]) {
                system
                    .non_negative
                    .push((0..4).map(|at| if at == 0 { constant } else { sign * i128::from(at == column) }).collect());
            }
            let holds = |point: i128| {
                let value =
                    |row: &Row| row[0] + row[1] * (point % 5) + row[2] * (point / 5 % 5) + row[3] * (point / 25);
                system.zero.iter().all(|row| value(row) == 0) && system.non_negative.iter().all(|row| value(row) >= 0)
            };
            let expected = !(0..125).any(holds);
            impossible += usize::from(expected);
            assert_eq!(system.clone().refuted(), expected, "{system:?}");
        }
        assert!((300..1200).contains(&impossible), "both verdicts are tried, not {impossible} of one");
    }
}
