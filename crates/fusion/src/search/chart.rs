//! A space of work-items, seen as digits that can be merged and split until they line up with another's.
//!
//! With groups of 64, `4*local + 256*group` has two digits that merge into one of stride 4. A neighbour with rows of
//! 500 floats then has it split into a row and a column. Each step is a bijection, and the chart keeps both directions.

use sinter_affine::{AffineExpr, IntegerSet, Operation, Var};

use crate::space::{Point, Role, Space};

#[derive(Debug, Clone)]
pub(super) struct Digit {
    pub(super) var: Var,
    /// In the variables of the space.
    pub(super) value: AffineExpr,
}

#[derive(Debug, Clone)]
pub(super) struct Chart {
    pub(super) digits: Vec<Digit>,
    /// The work-item that the digits stand for.
    pub(super) point: Point,
    /// Where they stand for one at all. Splitting may have added padding.
    pub(super) guard: IntegerSet,
    /// The work-items that the digits still reach, in the variables of the space.
    pub(super) reached: IntegerSet,
    /// The work-items that matter.
    live: IntegerSet,
    /// The address that gives each digit its stride.
    address: AffineExpr,
    /// The address that should stay coalesced, which orders the digits that are left over.
    lead: AffineExpr,
    made: usize,
}

/// No chart takes more steps than this to read an address.
const MOST_STEPS: usize = 12;

impl Chart {
    /// A chart with a digit for each of `vars`. The other variables of `space` stay as they are.
    pub(super) fn new(
        space: &Space,
        vars: impl Iterator<Item = Var>,
        live: &IntegerSet,
        address: &AffineExpr,
        lead: &AffineExpr,
    ) -> Self {
        let digits = vars.filter(|var| var.extent() > 1).map(|var| Digit { var, value: var.into() }).collect();
        let (live, address, lead) = (live.clone(), address.clone(), lead.clone());
        Self {
            digits,
            point: space.identity(),
            guard: IntegerSet::UNIVERSE,
            reached: IntegerSet::UNIVERSE,
            live,
            address,
            lead,
            made: 0,
        }
    }

    pub(super) fn vars(&self) -> Vec<Var> {
        self.digits.iter().map(|digit| digit.var).collect()
    }

    pub(super) fn value(&self, var: Var) -> AffineExpr {
        self.digits.iter().find(|digit| digit.var == var).map(|digit| digit.value.clone()).unwrap_or_default()
    }

    /// The bytes that the address moves by when this digit goes up by one.
    pub(super) fn stride(&self, var: Var) -> i128 {
        self.address.coefficient(var)
    }

    /// The least address where all digits are 0.
    pub(super) fn base(&self) -> i128 {
        let digits = self.vars();
        (&self.address - self.address.part(|term| term.atom.as_var().is_some_and(|var| digits.contains(&var))))
            .bounds()
            .least
    }

    /// These digits in the order that keeps neighbours close in memory, the fastest first.
    pub(super) fn by_locality(&self, mut vars: Vec<Var>) -> Vec<Var> {
        vars.sort_by_key(|&var| (self.lead.coefficient(var) == 0, self.lead.coefficient(var).abs()));
        vars
    }

    fn add_digit(&mut self, extent: i128, value: AffineExpr) -> Var {
        self.made += 1;
        let var = Role::Scratch.var(self.made, extent);
        self.digits.extend((extent > 1).then_some(Digit { var, value }));
        var
    }

    fn replace(&mut self, old: &[(Var, AffineExpr)]) {
        let replacement = |var| old.iter().find(|pair| pair.0 == var).map(|pair| pair.1.clone());
        self.digits.retain(|digit| replacement(digit.var).is_none());
        self.point = self.point.substitute(&replacement);
        (self.guard, self.live) = (self.guard.substitute(&replacement), self.live.substitute(&replacement));
        (self.address, self.lead) = (self.address.substitute(&replacement), self.lead.substitute(&replacement));
    }

    /// One digit for all of `vars`, the fastest first.
    pub(super) fn merge(&mut self, vars: &[Var]) -> Var {
        let vars: Vec<Var> = vars.iter().copied().filter(|var| var.extent() > 1).collect();
        if let [only] = vars[..] {
            return only;
        }
        let extents: Vec<i128> = vars.iter().map(|var| var.extent()).collect();
        let value = AffineExpr::linearize(vars.iter().map(|&var| (self.value(var), var.extent())));
        let merged = self.add_digit(extents.iter().product(), value);
        self.replace(&vars.into_iter().zip(AffineExpr::from(merged).delinearize(&extents)).collect::<Vec<_>>());
        merged
    }

    /// The remainder and the quotient of a digit by `size`, each as a digit.
    pub(super) fn split(&mut self, var: Var, size: i128) -> [Var; 2] {
        if size >= var.extent() {
            return [var, self.add_digit(1, AffineExpr::default())];
        }
        let (quotient, remainder) = self.value(var).div_mod(size);
        let [low, high] = [self.add_digit(size, remainder), self.add_digit((var.extent() + size - 1) / size, quotient)];
        let whole = AffineExpr::from(high) * size + AffineExpr::from(low);
        let is_inside = IntegerSet::in_range(&whole, var.extent());
        self.replace(&[(var, whole)]);
        self.guard = is_inside & self.guard.clone();
        [low, high]
    }

    /// Cuts off the values of a digit that no live work-item has.
    pub(super) fn tighten(&mut self, var: Var) -> Var {
        let extent = AffineExpr::from(var).bounds_within(&self.live).most + 1;
        if !(1..var.extent()).contains(&extent) {
            return var;
        }
        self.reached = &self.reached & &IntegerSet::in_range(&self.value(var), extent);
        let shorter = self.add_digit(extent, self.value(var));
        self.replace(&[(var, shorter.into())]);
        shorter
    }

    /// Makes a digit count from `start` on. The values before that go to its end; if it is negative, padding is added.
    pub(super) fn start_at(&mut self, var: Var, start: i128) {
        let (value, extent) = (self.value(var) - start, var.extent());
        if start > 0 {
            let turned = AffineExpr::from(self.add_digit(extent, value.modulo(extent)));
            let stride = self.stride(var);
            let others = &self.address - AffineExpr::from(var) * stride;
            self.replace(&[(var, (&turned + start).modulo(extent))]);
            // The values that wrap around have no neighbour, so their addresses need not be right.
            self.address = others + (turned + start) * stride;
        } else if start < 0 {
            let moved = AffineExpr::from(self.add_digit(extent - start, value)) + start;
            self.replace(&[(var, moved.clone())]);
            self.guard = IntegerSet::non_negative(moved) & self.guard.clone();
        }
    }

    /// Rewrites the digits until the address is a sum of as few as possible, each with a positive stride.
    pub(super) fn read_address(&mut self) {
        for _ in 0..MOST_STEPS {
            let Some((run, divisor)) =
                self.address.terms().iter().find_map(|term| self.divided_run(term.atom.as_operation()?))
            else {
                break;
            };
            let merged = self.merge(&run);
            self.split(merged, divisor);
        }
        for var in self.vars().into_iter().filter(|&var| self.stride(var) < 0).collect::<Vec<_>>() {
            let last = var.extent() - 1;
            let reversed = self.add_digit(var.extent(), -self.value(var) + last);
            self.replace(&[(var, -AffineExpr::from(reversed) + last)]);
        }
        for _ in 0..MOST_STEPS {
            self.vars().into_iter().for_each(|var| _ = self.tighten(var));
            let mut vars = self.vars();
            vars.retain(|&var| self.stride(var) > 0);
            vars.sort_by_key(|&var| self.stride(var));
            let above =
                |low: Var| vars.iter().copied().find(|&high| self.stride(high) == self.stride(low) * low.extent());
            let Some(pair) = vars.iter().find_map(|&low| Some([low, above(low)?])) else { break };
            self.merge(&pair);
        }
    }

    /// The digits whose number `operation` divides, the fastest first, and the divisor.
    fn divided_run(&self, operation: &Operation) -> Option<(Vec<Var>, i128)> {
        let (Operation::Div(number, divisor) | Operation::Mod(number, divisor)) = operation else { return None };
        if let Some(inner) = number.as_atom().and_then(|atom| atom.as_operation()) {
            return self.divided_run(inner);
        }
        let digits = self.vars();
        let mut run: Vec<Var> = number
            .terms()
            .iter()
            .map(|term| term.atom.as_var().filter(|var| digits.contains(var)))
            .collect::<Option<_>>()?;
        run.sort_by_key(|&var| number.coefficient(var));
        (*number == AffineExpr::linearize(run.iter().map(|&var| (var.into(), var.extent())))).then_some((run, *divisor))
    }
}
