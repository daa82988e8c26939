//! What the name of an OpenCL builtin says of its parameters and IR types do not.

use std::ops::Range;

use Hint::{Atomic, Const, Order, Sampler, Scope, Unsigned, Void, Volatile};

/// One fact about a parameter. The qualifiers, `Atomic` and `Void` speak of a pointee; the last three are type names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hint {
    Unsigned,
    Const,
    Volatile,
    Atomic,
    Void,
    Order,
    Scope,
    Sampler,
}

const ALL: Range<usize> = 0..usize::MAX;

pub(super) struct Hints {
    /// The name to write, without markers.
    pub(super) name: String,
    pub(super) unmangled: bool,
    facts: Vec<(Hint, Range<usize>)>,
}

impl Hints {
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), unmangled: false, facts: Vec::new() }
    }

    fn unmangled(name: &str) -> Self {
        Self { unmangled: true, ..Self::named(name) }
    }

    fn over(mut self, hint: Hint, positions: Range<usize>) -> Self {
        self.facts.push((hint, positions));
        self
    }

    fn at(self, hint: Hint, position: usize) -> Self {
        self.over(hint, position..position + 1)
    }

    pub(super) fn has(&self, hint: Hint, position: usize) -> bool {
        self.facts.iter().any(|(known, positions)| *known == hint && positions.contains(&position))
    }
}

/// The hints for a call of `name` with `count` arguments. The first row that matches applies.
pub(super) fn look_up(name: &str, count: usize) -> Hints {
    let (starts, has) = (|prefix: &str| name.starts_with(prefix), |part: &str| name.contains(part));
    let (same, last) = (Hints::named(name), count.saturating_sub(1));
    let without = |marker: &str| Hints::named(&name.replacen(marker, "", 1));
    match name {
        _ if starts("async_work_group") => same.over(Unsigned, ALL).at(Const, 1),
        _ if starts("printf") => Hints::unmangled("printf"),
        _ if starts("write_imageui") => same.at(Unsigned, last),
        "prefetch" => same.at(Const, 0).at(Unsigned, 1),
        _ if starts("__enqueue_kernel") => Hints::unmangled(name),
        _ if has("_pipe") || matches!(name, "to_global" | "to_local" | "to_private") => {
            Hints::unmangled(&format!("__{name}"))
        }
        "get_fence" => same.at(Const, 0).at(Void, 0),
        _ if starts("get_") || starts("shuffle") || matches!(name, "nan" | "mem_fence") => same.over(Unsigned, ALL),
        _ if has("barrier") => same.at(Unsigned, 0).at(Scope, 1),
        "atomic_work_item_fence" => same.at(Unsigned, 0).at(Order, 1).at(Scope, 2),
        _ if starts("atom_") || starts("atomic") => atomic(name),
        _ if starts("uconvert_") => without("u").at(Unsigned, 0),
        "s_upsample" => without("s_").at(Unsigned, 1),
        _ if starts("s_") => without("s_"),
        _ if starts("u_") => without("u_").over(Unsigned, ALL),
        "fclamp" => without("f"),
        "capture_event_profiling_info" => same.at(Void, 2),
        "enqueue_marker" => same.at(Unsigned, 1).at(Const, 2),
        _ if starts("vload") => same.at(Unsigned, 0).at(Const, 1),
        _ if starts("vstore") => same.at(Unsigned, 1),
        _ if starts("ndrange_") => same.over(Unsigned, ALL).over(Const, ALL),
        _ if has("umax") || has("umin") => unsigned_extremum(name),
        _ if has("broadcast") => same.over(Unsigned, ALL),
        _ if starts("sampled_read_image") => without("sampled_").at(Sampler, 1),
        "intel_sub_group_shuffle_up" | "intel_sub_group_shuffle_down" => same.at(Unsigned, 2),
        _ if starts("intel_sub_group_shuffle") => same.at(Unsigned, 1),
        _ if starts("intel_sub_group_block_write") && count == 2 => same.over(Unsigned, ALL),
        _ if starts("intel_sub_group_block_write") => same.at(Unsigned, 2),
        _ if starts("intel_sub_group_block_read") && count == 1 => same.at(Unsigned, 0).at(Const, 0),
        _ if starts("intel_sub_group_media_block_write") => same.at(Unsigned, 3),
        "intel_sub_group_avc_ime_ref_window_size" => same.at(Unsigned, 0),
        "sub_group_ballot" => same,
        _ if starts("sub_group_") && has("ballot") => same.over(Unsigned, ALL),
        _ if starts("sub_group_") && (has("shuffle") || has("clustered")) => same.at(Unsigned, last),
        "bitfield_insert" => same.over(Unsigned, 2..4),
        _ if starts("bitfield_extract_") => same.over(Unsigned, 1..3),
        "dot_acc_sat_4x8packed_uu_uint" => same.over(Unsigned, ALL),
        _ if starts("dot_") && has("4x8packed") => same.over(Unsigned, 0..2),
        "dot_uu" | "dot_acc_sat_uu" => without("_uu").over(Unsigned, ALL),
        "dot_su" | "dot_acc_sat_su" => without("_su").at(Unsigned, 1),
        "dot_ss" | "dot_acc_sat_ss" => without("_ss"),
        _ => same,
    }
}

fn unsigned_extremum(name: &str) -> Hints {
    Hints::named(&name.replace("umax", "max").replace("umin", "min")).over(Unsigned, ALL)
}

fn atomic(name: &str) -> Hints {
    let is_unsigned = name.contains("umax") || name.contains("umin");
    let hints = if is_unsigned { unsigned_extremum(name) } else { Hints::named(name) }.at(Volatile, 0);
    let stem = name.split_once('_').map_or("", |(_, stem)| stem);
    if "add sub xchg cmpxchg inc dec min max umin umax and or xor".split(' ').any(|legacy| legacy == stem) {
        return hints;
    }
    let orders = match stem {
        _ if !stem.ends_with("_explicit") => return hints.at(Atomic, 0),
        _ if stem.starts_with("compare_exchange") => 3..5,
        _ if stem.starts_with("load") || stem.starts_with("flag") => 1..2,
        _ => 2..3,
    };
    hints.at(Atomic, 0).at(Scope, orders.end).over(Order, orders)
}
