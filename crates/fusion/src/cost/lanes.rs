//! How a map treats the work-items that run in step, which is found by trying a few.

use sinter_affine::Var;
use sinter_gpu::Device;

use crate::analysis::Analysis;
use crate::schedule::Member;
use crate::space::{Role, Space};
use crate::summary::Access;

/// No more neighbours than this are tried.
const MOST_LANES: u64 = 16;

/// The work-items of a member that run in step with its first.
pub(super) struct Lanes {
    pub(super) own: Space,
    /// The coordinates of each, in the order of the variables of `own`.
    items: Vec<Vec<i128>>,
    /// How many lanes there are, busy or not.
    width: u64,
}

/// How the addresses of the lanes lie.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    /// The bytes that are fetched for each that is used.
    pub(super) waste: f64,
    /// How far each lane's address is from the one before, if that is always the same.
    pub(super) step: Option<i128>,
}

impl Lanes {
    pub(super) fn of(analysis: &Analysis<'_>, device: &Device, fused: &Space, member: &Member) -> Self {
        let (map, grid) = (&member.map, fused.grid());
        let own = analysis.summary(member.launch).space(map.is_by_iteration());
        let first: Vec<i128> = map.owner.coordinates().map(|at| at.evaluate(&|_| 0)).collect();
        // Without groups of its own, a range is cut along its first axis.
        let (ids, sizes) = if grid.group_size() == 1 { (fused.group, grid.groups) } else { (fused.local, grid.local) };
        let width = device.sub_group_size.min(MOST_LANES).min(sizes.iter().product());
        let mut items = Vec::new();
        for lane in 0..width {
            let place = [lane % sizes[0], lane / sizes[0] % sizes[1], lane / sizes[0] / sizes[1]];
            let point = |var: Var| match ids.iter().position(|&id| id == var) {
                Some(axis) => place[axis].into(),
                None => fused.vars().zip(&first).find(|pair| pair.0 == var).map_or(0, |pair| *pair.1),
            };
            if map.guard.contains(&point) {
                items.push(map.item.coordinates().map(|at| at.evaluate(&point)).collect());
            }
        }
        Self { own, items, width }
    }

    /// How many lanes there are for each that is busy.
    pub(super) fn idleness(&self) -> f64 {
        self.width as f64 / self.items.len().max(1) as f64
    }

    pub(super) fn spread(&self, device: &Device, access: &Access) -> Spread {
        let (unit, size) = (i128::from(device.transaction_bytes.max(access.size)), i128::from(access.size));
        if self.items.len() < 2 {
            return Spread { waste: 1.0, step: Some(0) };
        } else if access.address.mentions(&mut Role::Data.test()) {
            return Spread { waste: unit as f64 / size as f64, step: None };
        }
        let address = |item: &Vec<i128>| {
            access
                .address
                .evaluate(&|var| self.own.vars().zip(item).find(|pair| pair.0 == var).map_or(0, |pair| *pair.1))
        };
        let mut addresses: Vec<i128> = self.items.iter().map(address).collect();
        let step = Some(addresses[1] - addresses[0]);
        let step = step.filter(|&step| addresses.windows(2).all(|pair| pair[1] - pair[0] == step));
        addresses.sort_unstable();
        addresses.dedup();
        let fetched: i128 = addresses.windows(2).map(|pair| (pair[1] - pair[0]).clamp(size, unit)).sum();
        Spread { waste: (fetched + size) as f64 / (addresses.len() as i128 * size) as f64, step }
    }
}
