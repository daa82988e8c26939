//! Whether linear constraints have a solution in the integers, by Pugh's Omega test.
//!
//! Equalities are substituted away, and then one variable at a time is projected out of the inequalities. Take
//! `l + 64*d = m` with `0 <= l, m <= 63` and `d >= 1`. The equality removes `m`, which leaves `l + 64*d <= 63`.
//! Projecting `l` out against `l >= 0` gives `64*d <= 63`, which rounds to `d <= 0` and contradicts `d >= 1`.

mod digits;

use self::digits::{Band, Digit, Digits, FEW_VALUES};
use crate::interval::gcd;

/// What is known of the solutions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Empty,
    Inhabited,
    /// The budget ran out, or a number overflowed.
    Unknown,
}

/// Rows of one width, each a constant and then a coefficient for each variable, end to end.
#[derive(Debug, Clone)]
pub(crate) struct System {
    width: usize,
    zero: Vec<i128>,
    non_negative: Vec<i128>,
    /// Rows that constrain nothing, but follow each change of variables.
    watched: Vec<i128>,
    /// Right after tightening, where each row starts that is followed by its opposite.
    banded: Vec<usize>,
}

/// A step either leaves a smaller system, or settles the question.
type Step<T = ()> = Result<T, Verdict>;

/// A variable to project out.
struct Projection {
    column: usize,
    /// Whether every integer point of the projection comes from an integer point.
    is_exact: bool,
}

const MANY_ROWS: usize = 48;

impl System {
    pub(crate) fn new(variables: usize) -> Self {
        Self {
            width: variables + 1,
            zero: Vec::new(),
            non_negative: Vec::new(),
            watched: Vec::new(),
            banded: Vec::new(),
        }
    }

    pub(crate) fn add_zero(&mut self, constant: i128, entries: &[(usize, i128)]) {
        push_row(&mut self.zero, self.width, constant, entries);
    }

    pub(crate) fn add_non_negative(&mut self, constant: i128, entries: &[(usize, i128)]) {
        push_row(&mut self.non_negative, self.width, constant, entries);
    }

    pub(crate) fn watch(&mut self, constant: i128, entries: &[(usize, i128)]) {
        push_row(&mut self.watched, self.width, constant, entries);
    }

    /// For each watched row, whether the equalities that can be found without a projection make it 0.
    pub(crate) fn vanishing(mut self, budget: &mut usize) -> Step<Vec<bool>> {
        self.remove_equalities(budget)?;
        Ok(self.watched.chunks_exact(self.width).map(|row| row.iter().all(|&number| number == 0)).collect())
    }

    pub(crate) fn decide(self, budget: &mut usize) -> Verdict {
        self.reduce(budget).unwrap_or_else(|verdict| verdict)
    }

    fn rows(&self) -> std::slice::ChunksExact<'_, i128> {
        self.non_negative.chunks_exact(self.width)
    }

    /// Substitutes equalities until neither opposite rows nor digits give another. Returns the narrowest digit.
    fn remove_equalities(&mut self, budget: &mut usize) -> Step<Option<Digit>> {
        loop {
            spend(budget, 1 + self.rows().len())?;
            while !self.zero.is_empty() {
                let row = self.zero.split_off(self.zero.len() - self.width);
                let digit = self.digits().leading(Band { row: &row, slack: 0 });
                if let Some(digit) = digit.filter(|digit| digit.slack <= 0) {
                    self.zero.extend(row);
                    self.substitute(equality(digit)?)?;
                } else {
                    self.substitute(row)?;
                }
            }
            self.drop_unused_columns();
            self.tighten()?;
            if !self.zero.is_empty() {
                continue;
            }
            match self.narrowest_digit() {
                Some(digit) if digit.slack <= 0 => self.zero = equality(digit)?,
                digit => return Ok(digit),
            }
        }
    }

    fn reduce(mut self, budget: &mut usize) -> Step<Verdict> {
        loop {
            let digit = self.remove_equalities(budget)?;
            let Some(Projection { column, is_exact }) = self.easiest_projection() else {
                return Ok(Verdict::Inhabited);
            };
            // Projecting multiplies the rows, and trying each of a few values does not.
            let is_costly = !is_exact || self.rows().len() > MANY_ROWS;
            if let Some(digit) = digit.filter(|digit| is_costly && digit.slack < 3) {
                return self.try_each(&[Band { row: &digit.row, slack: digit.slack }], budget);
            } else if let Some(band) = self.narrowest_band().filter(|band| is_costly && band.slack < FEW_VALUES) {
                return self.try_each(&[band], budget);
            }
            let real = self.shadow(column, false, budget)?;
            if is_exact {
                self = real;
                continue;
            }
            return match real.decide(budget) {
                Verdict::Inhabited => self.look_closely(column, budget),
                verdict => Ok(verdict),
            };
        }
    }

    /// A solution lies in the dark shadow, or else close to one of the lower bounds of `column`.
    fn look_closely<'a>(&'a self, column: usize, budget: &mut usize) -> Step<Verdict> {
        match self.shadow(column, true, budget)?.decide(budget) {
            Verdict::Empty => {}
            verdict => return Ok(verdict),
        }
        let largest = self.rows().map(|row| -row[column]).fold(1, i128::max);
        let splinter = |row: &'a [i128]| Band { row, slack: row[column] - 1 - (row[column] + largest - 1) / largest };
        let splinters: Vec<Band<'_>> = self.rows().filter(|row| row[column] > 0).map(splinter).collect();
        let count = splinters.iter().fold(0, |count: i128, band| count.saturating_add(band.slack + 1));
        match self.narrowest_band().filter(|band| band.slack < count) {
            Some(band) => self.try_each(&[band], budget),
            None => self.try_each(&splinters, budget),
        }
    }

    /// Decides a system whose every solution lies in one of `bands`.
    fn try_each(&self, bands: &[Band<'_>], budget: &mut usize) -> Step<Verdict> {
        for band in bands {
            for value in 0..=band.slack {
                let mut slice = Self { zero: band.row.to_vec(), ..self.clone() };
                slice.zero[0] -= value;
                match slice.decide(budget) {
                    Verdict::Empty => {}
                    verdict => return Ok(verdict),
                }
            }
        }
        Ok(Verdict::Empty)
    }

    /// The rows that an opposite one bounds. Tightening has made them neighbours.
    fn bands(&self) -> impl Iterator<Item = Band<'_>> {
        self.banded.iter().map(|&start| {
            let row = &self.non_negative[start..][..self.width];
            Band { row, slack: row[0] + self.non_negative[start + self.width] }
        })
    }

    fn digits(&self) -> Digits<'_> {
        Digits::new(&self.non_negative, self.width)
    }

    fn narrowest_digit(&self) -> Option<Digit> {
        let digits = self.digits();
        self.bands().filter_map(|band| digits.leading(band)).min_by_key(|digit| digit.slack)
    }

    fn narrowest_band(&self) -> Option<Band<'_>> {
        self.bands().min_by_key(|band| band.slack)
    }

    /// Removes a variable by means of `row = 0`. Changes of variable shrink its coefficients, as in Euclid's
    /// algorithm, until one is 1.
    fn substitute(&mut self, mut row: Vec<i128>) -> Step {
        let divisor = stride(&row);
        if row[0].checked_rem(divisor).unwrap_or(row[0]) != 0 {
            return Err(Verdict::Empty);
        } else if divisor > 1 {
            row.iter_mut().for_each(|number| *number /= divisor);
        }
        let smallest = |row: &[i128]| (1..row.len()).filter(|&at| row[at] != 0).min_by_key(|&at| row[at].abs());
        while let Some(pivot) = smallest(&row) {
            let mut change: Vec<i128> =
                row.iter().map(|&number| if number == 0 { 0 } else { number / row[pivot] }).collect();
            change[pivot] = (row[pivot].abs() == 1).into();
            let lists = [&mut self.zero, &mut self.non_negative, &mut self.watched];
            let others = lists.into_iter().flat_map(|rows| rows.chunks_exact_mut(self.width));
            for other in others.chain([&mut row[..]]).filter(|other| other[pivot] != 0) {
                let factor = -other[pivot];
                for (entry, &step) in other.iter_mut().zip(&change).filter(|(_, step)| **step != 0) {
                    *entry = combine((1, *entry), (factor, step))?;
                }
            }
        }
        Ok(())
    }

    /// Each step removes a variable, and the later steps need not carry its zeros along. There must be no equality.
    fn drop_unused_columns(&mut self) {
        let rows = || self.rows().chain(self.watched.chunks_exact(self.width));
        let is_used: Vec<bool> =
            (0..self.width).map(|column| column == 0 || rows().any(|row| row[column] != 0)).collect();
        let width = is_used.iter().filter(|&&is_used| is_used).count();
        if 4 * width <= 3 * self.width {
            for rows in [&mut self.non_negative, &mut self.watched] {
                let mut columns = is_used.iter().cycle();
                rows.retain(|_| columns.next() == Some(&true));
            }
            self.width = width;
        }
    }

    /// Rounds each inequality, keeps the strongest of parallel ones, and turns opposite ones that meet into equalities.
    fn tighten(&mut self) -> Step {
        let mut rows: Vec<(SortKey, &[i128])> = Vec::with_capacity(self.non_negative.len() / self.width);
        for row in self.non_negative.chunks_exact_mut(self.width) {
            match stride(row) {
                0 if row[0] < 0 => return Err(Verdict::Empty),
                0 => continue,
                1 => {}
                divisor => row
                    .iter_mut()
                    .filter(|number| **number != 0)
                    .for_each(|number| *number = number.div_euclid(divisor)),
            }
            rows.push((SortKey::of(row), row));
        }
        rows.sort_unstable_by_key(|&(key, _)| key);
        rows.dedup_by(|weaker, kept| weaker.0.is_parallel(kept.0) && weaker.1[1..] == kept.1[1..]);
        let mut kept = Vec::with_capacity(rows.len() * self.width);
        self.banded.clear();
        for parallel in rows.chunk_by(|left, right| left.0.is_parallel(right.0) && are_opposite(left.1, right.1)) {
            match *parallel {
                [(_, upper), (_, lower)] if upper[0] + lower[0] < 0 => return Err(Verdict::Empty),
                [(_, upper), (_, lower)] if upper[0] + lower[0] == 0 => self.zero.extend_from_slice(lower),
                _ => {
                    self.banded.extend((parallel.len() == 2).then_some(kept.len()));
                    parallel.iter().for_each(|(_, row)| kept.extend_from_slice(row));
                }
            }
        }
        self.non_negative = kept;
        Ok(())
    }

    /// An exact projection if there is one, and otherwise the one with the smallest coefficients.
    fn easiest_projection(&self) -> Option<Projection> {
        let cost = |column: usize| {
            let (mut lower, mut upper, mut steepest_lower, mut steepest_upper) = (0_isize, 0_isize, 0, 0);
            for row in self.rows() {
                match row[column] {
                    0 => {}
                    slope @ 1.. => (lower, steepest_lower) = (lower + 1, slope.max(steepest_lower)),
                    slope => (upper, steepest_upper) = (upper + 1, (-slope).max(steepest_upper)),
                }
            }
            let steepness = steepest_lower.min(steepest_upper).max(1);
            (lower + upper > 0).then_some((steepness, lower * upper - lower - upper, column))
        };
        (1..self.width)
            .filter_map(cost)
            .min()
            .map(|(steepness, _, column)| Projection { column, is_exact: steepness == 1 })
    }

    /// The projection without `column`. Above each point of the `dark` one there is sure to be an integer.
    fn shadow(&self, column: usize, dark: bool, budget: &mut usize) -> Step<Self> {
        let mut rows = Vec::with_capacity(self.non_negative.len());
        self.rows().filter(|row| row[column] == 0).for_each(|row| rows.extend_from_slice(row));
        for lower in self.rows().filter(|row| row[column] > 0) {
            for upper in self.rows().filter(|row| row[column] < 0) {
                spend(budget, 1)?;
                let (below, above, start) = (lower[column], -upper[column], rows.len());
                for (&low, &high) in lower.iter().zip(upper) {
                    rows.push(combine((above, low), (below, high))?);
                }
                if dark {
                    rows[start] = combine((1, rows[start]), (1 - below, above - 1))?;
                }
            }
        }
        Ok(Self { width: self.width, zero: Vec::new(), non_negative: rows, watched: Vec::new(), banded: Vec::new() })
    }
}

/// The row that a digit without slack sets to 0.
fn equality(digit: Digit) -> Step<Vec<i128>> {
    if digit.slack < 0 { Err(Verdict::Empty) } else { Ok(digit.row) }
}

fn push_row(rows: &mut Vec<i128>, width: usize, constant: i128, entries: &[(usize, i128)]) {
    let start = rows.len();
    rows.resize(start + width, 0);
    rows[start] = constant;
    entries.iter().for_each(|&(column, coefficient)| rows[start + 1 + column] += coefficient);
}

fn spend(budget: &mut usize, rows: usize) -> Step {
    *budget = budget.checked_sub(rows).ok_or(Verdict::Unknown)?;
    Ok(())
}

/// Puts parallel rows side by side: those that point one way, the strongest first, and then their opposites.
/// If two directions share a hash, rows may be kept that could have gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    direction_hash: u64,
    is_forward: bool,
    constant: i128,
}

impl SortKey {
    fn of(row: &[i128]) -> Self {
        let mix = |sum: i64, &number: &i128| sum.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(number as i64);
        let sum = row[1..].iter().fold(0, mix);
        let is_forward = row[1..].iter().find(|&&number| number != 0).is_some_and(|&first| first > 0);
        Self { direction_hash: sum.unsigned_abs(), is_forward, constant: row[0] }
    }

    fn is_parallel(self, other: Self) -> bool {
        self.direction_hash == other.direction_hash
    }
}

/// Whatever their constants.
fn are_opposite(left: &[i128], right: &[i128]) -> bool {
    left[1..].iter().zip(&right[1..]).all(|(&own, &other)| own == -other)
}

fn stride(row: &[i128]) -> i128 {
    let mut coefficients = row[1..].iter().filter(|&&number| number != 0);
    coefficients.try_fold(0, |divisor, &number| Some(gcd(number, divisor)).filter(|&divisor| divisor != 1)).unwrap_or(1)
}

/// The sum of two products. It leaves a few bits spare, so that negating and adding two entries is safe.
fn combine(left: (i128, i128), right: (i128, i128)) -> Step<i128> {
    let product = |(factor, number): (i128, i128)| match (i64::try_from(factor), i64::try_from(number)) {
        (Ok(factor), Ok(number)) => Some(i128::from(factor) * i128::from(number)),
        _ => factor.checked_mul(number),
    };
    let sum = product(left).zip(product(right)).and_then(|(left, right)| left.checked_add(right));
    sum.filter(|sum| sum.unsigned_abs() < 1 << 124).ok_or(Verdict::Unknown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_with_real_points_but_no_integer_ones_is_empty() {
        // 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4.
        let mut system = System::new(2);
        for (constant, x, y) in [(-27, 11, 13), (45, -11, -13), (10, 7, -9), (4, -7, 9)] {
            system.add_non_negative(constant, &[(0, x), (1, y)]);
        }
        assert_eq!(system.clone().decide(&mut 10_000), Verdict::Empty);
        assert_eq!(system.decide(&mut 8), Verdict::Unknown);
    }
}
