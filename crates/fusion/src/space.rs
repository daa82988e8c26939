//! The variables of the planner's formulas: what each stands for, and the spaces of work-items that they span.

use sinter_affine::{AffineExpr, IntegerSet, Var};
use sinter_gpu::{NdRange, Query};

/// What a variable stands for. Terms are summed in this order, so those that change most often come last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The position along an axis: the local id plus the group id times the group's size.
    Position,
    /// The local id along an axis of the fused range.
    FusedLocal,
    FusedGroup,
    /// The local id along an axis of a launch's own range.
    Local,
    Group,
    /// A counter of the loops around a phase.
    Trip,
    /// How often a loop of the kernel has gone round.
    Counter,
    /// Which of several accesses at even distances is meant.
    Repeat,
    /// A value that cannot be expressed, such as one that is loaded.
    Data,
    /// A value of a loop while its step is being guessed.
    Probe,
    /// A helper within one computation.
    Scratch,
}

impl Role {
    const ALL: [Self; 11] = [
        Self::Position,
        Self::FusedLocal,
        Self::FusedGroup,
        Self::Local,
        Self::Group,
        Self::Trip,
        Self::Counter,
        Self::Repeat,
        Self::Data,
        Self::Probe,
        Self::Scratch,
    ];
    const INDEX_BITS: u32 = 26;
    /// Marks the variables of the second of two executions that are compared.
    const OTHER: u32 = 1 << 31;

    pub(crate) fn var(self, index: usize, extent: impl Into<i128>) -> Var {
        Var::new((self as u32) << Self::INDEX_BITS | index as u32, extent.into())
    }

    pub(crate) fn of(var: Var) -> Self {
        Self::ALL[((var.id() & !Self::OTHER) >> Self::INDEX_BITS).min(Self::Scratch as u32) as usize]
    }

    pub(crate) fn index(var: Var) -> usize {
        (var.id() & ((1 << Self::INDEX_BITS) - 1)) as usize
    }

    /// A test for `mentions`.
    pub(crate) fn test(self) -> impl Fn(Var) -> bool {
        move |var| Self::of(var) == self
    }
}

/// The same variable in another execution.
pub(crate) fn other(var: Var) -> AffineExpr {
    Var::new(var.id() | Role::OTHER, var.extent()).into()
}

/// How formulas name their variables in print.
pub(crate) fn name(var: Var) -> String {
    let index = Role::index(var);
    let axis = ["x", "y", "z"].get(index).copied().unwrap_or("?");
    match Role::of(var) {
        Role::Position => axis.to_owned(),
        Role::FusedLocal => format!("L.{axis}"),
        Role::FusedGroup => format!("G.{axis}"),
        Role::Local => format!("local.{axis}"),
        Role::Group => format!("group.{axis}"),
        Role::Trip => format!("T{index}"),
        Role::Counter => format!("k{index}"),
        Role::Repeat => "j".to_owned(),
        Role::Data => format!("data{index}"),
        Role::Probe | Role::Scratch => format!("s{index}"),
    }
}

/// The sizes of a range whose groups are fixed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grid {
    /// The size of a work-group along each axis.
    pub local: [u64; 3],
    /// The number of work-groups along each axis.
    pub groups: [u64; 3],
}

impl Grid {
    /// The grid of `range` in groups of `local`, which divides it.
    pub fn new(range: &NdRange, local: [u64; 3]) -> Self {
        Self { local, groups: std::array::from_fn(|axis| range.global()[axis] / local[axis]) }
    }

    /// The work-items in a group.
    pub fn group_size(&self) -> u64 {
        self.local.into_iter().fold(1, u64::saturating_mul)
    }

    /// The number of groups.
    pub fn group_count(&self) -> u64 {
        self.groups.into_iter().fold(1, u64::saturating_mul)
    }

    /// The number of work-items.
    pub fn count(&self) -> u64 {
        self.group_size().saturating_mul(self.group_count())
    }

    /// The work-items along each axis.
    pub fn global(&self) -> [u64; 3] {
        std::array::from_fn(|axis| self.local[axis].saturating_mul(self.groups[axis]))
    }
}

/// The variables that tell one piece of work from another: the ids, and the counters of loops.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Space {
    /// The local id along each axis.
    pub local: [Var; 3],
    /// The group id along each axis.
    pub group: [Var; 3],
    /// The counters, the fastest first.
    pub counters: Vec<Var>,
}

/// A place in a [`Space`], as expressions in the variables of another.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The local id along each axis.
    pub local: [AffineExpr; 3],
    /// The group id along each axis.
    pub group: [AffineExpr; 3],
    /// The value of each counter.
    pub counters: Vec<AffineExpr>,
}

impl Space {
    fn with_roles(grid: Grid, local: Role, group: Role, counters: Vec<Var>) -> Self {
        Self {
            local: std::array::from_fn(|axis| local.var(axis, grid.local[axis])),
            group: std::array::from_fn(|axis| group.var(axis, grid.groups[axis])),
            counters,
        }
    }

    /// The work-items of a launch.
    pub(crate) fn own(grid: Grid) -> Self {
        Self::with_roles(grid, Role::Local, Role::Group, Vec::new())
    }

    /// The work-items of a fused launch, within loops that go round as often as `trips` says.
    pub fn fused(grid: Grid, trips: &[u64]) -> Self {
        let counters = trips.iter().enumerate().map(|(index, &extent)| Role::Trip.var(index, extent));
        Self::with_roles(grid, Role::FusedLocal, Role::FusedGroup, counters.collect())
    }

    /// The sizes of its range.
    pub fn grid(&self) -> Grid {
        Grid { local: self.local.map(|id| id.extent() as u64), groups: self.group.map(|id| id.extent() as u64) }
    }

    /// How often each of its loops goes round.
    pub fn trips(&self) -> Vec<u64> {
        self.counters.iter().map(|counter| counter.extent() as u64).collect()
    }

    /// The local ids, the group ids and the counters.
    pub fn vars(&self) -> impl Iterator<Item = Var> + Clone {
        self.local.iter().chain(&self.group).chain(&self.counters).copied()
    }

    /// How many points it has.
    pub fn count(&self) -> i128 {
        self.vars().fold(1, |count, var| count.saturating_mul(var.extent()))
    }

    /// The point with this expression for each variable.
    pub fn point(&self, mut coordinate: impl FnMut(Var) -> AffineExpr) -> Point {
        Point {
            local: self.local.map(&mut coordinate),
            group: self.group.map(&mut coordinate),
            counters: self.counters.iter().copied().map(coordinate).collect(),
        }
    }

    /// The point that is each variable itself.
    pub fn identity(&self) -> Point {
        self.point(AffineExpr::from)
    }

    /// The substitution that puts the coordinates of `point` in place of the variables.
    pub fn at<'a>(&'a self, point: &'a Point) -> impl Fn(Var) -> Option<AffineExpr> + 'a {
        move |var| self.vars().zip(point.coordinates()).find(|pair| pair.0 == var).map(|pair| pair.1.clone())
    }

    /// Where `point` lies within the space.
    pub fn holds(&self, point: &Point) -> IntegerSet {
        IntegerSet::all(self.vars().zip(point.coordinates()).map(|(var, at)| IntegerSet::in_range(at, var.extent())))
    }

    /// The substitution that writes the ids along each axis as parts of one position.
    pub(crate) fn by_position(&self) -> impl Fn(Var) -> Option<AffineExpr> + use<> {
        let (space, grid) = (Self { counters: Vec::new(), ..self.clone() }, self.grid());
        let positions = std::array::from_fn(|axis| Role::Position.var(axis, grid.global()[axis]).into());
        let point = Point::at_position(grid, positions);
        move |var| space.at(&point)(var)
    }
}

impl Point {
    /// The work-item of `grid` at this position along each axis.
    pub fn at_position(grid: Grid, position: [AffineExpr; 3]) -> Self {
        let parts: [_; 3] = std::array::from_fn(|axis| position[axis].div_mod(grid.local[axis].into()));
        Self {
            local: parts.each_ref().map(|part| part.1.clone()),
            group: parts.map(|part| part.0),
            counters: Vec::new(),
        }
    }

    /// The local ids, the group ids and the counters.
    pub fn coordinates(&self) -> impl Iterator<Item = &AffineExpr> + Clone {
        self.local.iter().chain(&self.group).chain(&self.counters)
    }

    /// The same point with variables replaced.
    #[must_use]
    pub fn substitute(&self, replacement: &dyn Fn(Var) -> Option<AffineExpr>) -> Self {
        let new = |expr: &AffineExpr| expr.substitute(replacement);
        Self {
            local: self.local.each_ref().map(new),
            group: self.group.each_ref().map(new),
            counters: self.counters.iter().map(new).collect(),
        }
    }

    /// Its position along each axis of `grid`, without any offset.
    pub fn position(&self, grid: Grid) -> [AffineExpr; 3] {
        std::array::from_fn(|axis| &self.group[axis] * grid.local[axis].into() + &self.local[axis])
    }

    /// What the work-item here is told by a launch of `range` in groups of `grid`.
    pub(crate) fn answer(&self, query: Query, axis: u64, range: &NdRange, grid: Grid) -> AffineExpr {
        match (query, axis as usize) {
            (Query::GlobalLinearId, _) => linearize(self.position(grid), grid.global()),
            (Query::LocalLinearId, _) => linearize(self.local.clone(), grid.local),
            (Query::GlobalId, at) if axis < 3 => &self.position(grid)[at] + i128::from(range.offset()[at]),
            (Query::LocalId, at) if axis < 3 => self.local[at].clone(),
            (Query::GroupId, at) if axis < 3 => self.group[at].clone(),
            _ => AffineExpr::constant(query.answer(axis, range, grid.local, [0; 3])),
        }
    }
}

/// The number of a place in a block of these sizes, the first axis fastest.
pub(crate) fn linearize(place: [AffineExpr; 3], sizes: [u64; 3]) -> AffineExpr {
    AffineExpr::linearize(place.into_iter().zip(sizes.map(i128::from)))
}

/// The opposite of [`linearize`].
pub(crate) fn delinearize(number: &AffineExpr, sizes: [u64; 3]) -> [AffineExpr; 3] {
    number.delinearize(&sizes.map(i128::from)).try_into().expect("there is a digit for each size")
}
