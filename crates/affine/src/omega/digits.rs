//! Taking a band apart into the digits of a number in a mixed radix.

use std::cell::OnceCell;

use smallvec::SmallVec;

use crate::interval::{Interval, gcd};

/// Fewer values than this can be tried one by one.
pub(super) const FEW_VALUES: i128 = 16;

/// The points at which a row is from 0 to `slack`.
#[derive(Clone, Copy)]
pub(super) struct Band<'a> {
    pub(super) row: &'a [i128],
    pub(super) slack: i128,
}

/// A row that follows from a band, and the most that it can be. If that is negative, the band is empty.
pub(super) struct Digit {
    pub(super) row: Vec<i128>,
    pub(super) slack: i128,
}

/// A division of a row's terms into small and large ones.
#[derive(Clone, Copy)]
struct Cut {
    /// How many are small.
    small: usize,
    /// What divides every large coefficient.
    unit: i128,
    /// Where the sum of the large terms lies.
    room: Interval,
}

impl Cut {
    /// The least that the sum of the large terms can be, in units.
    fn least(self) -> i128 {
        -(-self.room.least).div_euclid(self.unit)
    }

    fn slack(self) -> i128 {
        self.room.most.div_euclid(self.unit) - self.least()
    }
}

#[derive(Clone, Copy, Default)]
struct Bounds {
    least: Option<i128>,
    most: Option<i128>,
}

/// What the inequalities of a system say of its variables.
struct Limits<'a> {
    /// For each column, from the rows of that variable alone.
    bounds: Vec<Bounds>,
    /// The rows of several variables.
    guards: SmallVec<[&'a [i128]; 16]>,
}

impl<'a> Limits<'a> {
    fn of(rows: &'a [i128], width: usize) -> Self {
        let (mut bounds, mut guards) = (vec![Bounds::default(); width], SmallVec::new());
        for row in rows.chunks_exact(width) {
            let mut columns = (1..width).filter(|&column| row[column] != 0);
            match (columns.next().map(|column| (row[column], &mut bounds[column])), columns.next()) {
                (_, Some(_)) => guards.push(row),
                (Some((1, Bounds { least, .. })), None) => *least = (*least).max(Some(-row[0])),
                (Some((-1, Bounds { most, .. })), None) => *most = Some(most.map_or(row[0], |most| most.min(row[0]))),
                _ => {}
            }
        }
        Self { bounds, guards }
    }

    /// By how much the terms of `row` in `columns`, times `sign`, must stay below what their bounds alone would allow.
    ///
    /// With groups of 32 and `x < 4`, `3*l + 96*x` could be 381. A guard `l + 32*x < 100` holds it to 297, which is 84
    /// less. Guards on different variables add up.
    fn overestimate(&self, row: &[i128], columns: &[usize], sign: i128) -> i128 {
        let mut free = vec![false; row.len()];
        columns.iter().for_each(|&column| free[column] = true);
        let mut total = 0;
        for guard in &self.guards {
            let own = || (1..row.len()).filter(|&column| guard[column] != 0);
            let excess = || {
                let first = own().next().filter(|_| own().all(|column| free[column]))?;
                let factor = Some(-sign * row[first] / guard[first]).filter(|&factor| factor > 0)?;
                // The guard is least where these terms are greatest, and it cannot be negative.
                let mut least = guard[0];
                for column in own() {
                    let bounds = self.bounds[column];
                    let end = if guard[column] > 0 { bounds.least } else { bounds.most };
                    let is_alike = guard[column].checked_mul(factor) == Some(-sign * row[column]);
                    least = least.checked_add(guard[column].checked_mul(end.filter(|_| is_alike)?)?)?;
                }
                least.checked_mul(-factor).filter(|excess| (1..1 << 100).contains(excess))
            };
            if let Some(excess) = excess() {
                own().for_each(|column| free[column] = false);
                total += excess;
            }
        }
        total
    }
}

/// Finds digits under the inequalities of one system.
pub(super) struct Digits<'a> {
    rows: &'a [i128],
    width: usize,
    limits: OnceCell<Limits<'a>>,
}

impl<'a> Digits<'a> {
    pub(super) fn new(rows: &'a [i128], width: usize) -> Self {
        Self { rows, width, limits: OnceCell::new() }
    }

    fn limits(&self) -> &Limits<'a> {
        self.limits.get_or_init(|| Limits::of(self.rows, self.width))
    }

    /// The terms of `band` with the largest coefficients, if the others can move their sum by only a few steps.
    ///
    /// Addresses are numbers in a mixed radix, and are equal only if each digit is. In `640*y + 3*x = 640*v + 16*u`
    /// with `3*x` and `16*u` below 640, the digit is `y - v`, and it can only be 0. Finding that first is far cheaper
    /// than finding it by projection.
    pub(super) fn leading(&self, band: Band<'_>) -> Option<Digit> {
        let row = band.row;
        // Without a step of more than 1 there is only one digit.
        row[1..].iter().find(|number| number.abs() > 1)?;
        let mut columns: SmallVec<[usize; 16]> = (1..self.width).filter(|&column| row[column] != 0).collect();
        columns.sort_unstable_by_key(|&column| row[column].abs());
        // The sum of the large terms lies in this interval, less the small terms.
        let (mut room, mut best) = (Interval::new(-row[0], band.slack - row[0]), None::<Cut>);
        for (count, &column) in columns.iter().enumerate().take(columns.len().saturating_sub(1)) {
            let large = &columns[count + 1..];
            if row[large[large.len() - 1]].abs() == row[column].abs() {
                break;
            }
            let Bounds { least: Some(least), most: Some(most) } = self.limits().bounds[column] else {
                break;
            };
            room = room.plus_multiple(-row[column], Interval::new(least, most));
            let unit = large.iter().fold(0, |unit, &column| gcd(unit, row[column]));
            if unit > row[column].abs() && room.magnitude() < 1 << 120 {
                let cut = Cut { small: count + 1, unit, room };
                best = best.filter(|known| known.slack() < cut.slack()).or(Some(cut));
            }
        }
        let mut cut = best?;
        let (small, large) = columns.split_at(cut.small);
        if (1..FEW_VALUES).contains(&cut.slack()) {
            cut.room.least += self.limits().overestimate(row, small, 1);
            cut.room.most -= self.limits().overestimate(row, small, -1);
        }
        let mut digit = vec![0; self.width];
        large.iter().for_each(|&column| digit[column] = row[column] / cut.unit);
        digit[0] = -cut.least();
        Some(Digit { row: digit, slack: cut.slack() })
    }
}
