//! When LLVM gained each target-independent intrinsic, and when some changed their names.
//!
//! A name here stands for itself and for all that go on after a dot; the longest that fits decides.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Dialect;

/// The intrinsics that each version brought, without their `llvm.`. Those between 7 and 14 count as 14.
const ADDED: [(u8, &str); 10] = [
    (
        14,
        "abs arithmetic.fence asan.check.memaccess call.preallocated eh.recoverfp expect.with.probability \
         experimental.gc.get.pointer experimental.noalias.scope.decl experimental.stepvector \
         experimental.vector.extract experimental.vector.insert experimental.vector.reverse \
         experimental.vector.splice experimental.widenable.condition fptosi.sat fptoui.sat get.active.lane.mask \
         hwasan.check.memaccess instrprof.cover is.constant llrint llround loop.decrement lrint lround matrix maximum \
         memcpy.inline minimum objc preserve pseudoprobe ptrauth ptrmask read_volatile_register roundeven sadd.sat \
         sdiv.fix seh set.loop.iterations set.rounding smax smin smul.fix sponentry sshl.sat ssub.sat \
         start.loop.iterations swift.async.context.addr test.set.loop.iterations test.start.loop.iterations uadd.sat \
         ubsantrap udiv.fix umax umin umul.fix ushl.sat usub.sat vector.reduce vp vscale",
    ),
    (15, "fptrunc.round is.fpclass memset.inline public.type.test vector.extract vector.insert"),
    (16, "dbg.assign get.rounding threadlocal.address"),
    (
        17,
        "callbr.landingpad experimental.convergence experimental.get.vector.length experimental.vector.deinterleave2 \
         experimental.vector.interleave2 frexp get.fpenv instrprof.timestamp ldexp reset.fpenv set.fpenv \
         type.checked.load.relative vector.reduce.fmaximum vector.reduce.fminimum",
    ),
    (18, "exp10 experimental.cttz.elts get.fpmode instrprof.mcdc preserve.static.offset reset.fpmode set.fpmode"),
    (
        19,
        "acos allow.runtime.check allow.ubsan.check asin atan cosh experimental.vector.compress \
         experimental.vector.histogram experimental.vector.partial.reduce instrprof.callsite readsteadycounter scmp \
         sinh tan tanh ucmp vector.deinterleave2 vector.interleave2 vector.reverse vector.splice",
    ),
    (
        20,
        "atan2 experimental.memset.pattern experimental.vector.extract.last.active experimental.vector.match fake.use \
         maximumnum minimumnum sincos stepvector",
    ),
    (
        21,
        "modf nvvm.barrier.cta sincospi vector.deinterleave3 vector.deinterleave4 vector.deinterleave5 \
         vector.deinterleave6 vector.deinterleave7 vector.deinterleave8 vector.interleave3 vector.interleave4 \
         vector.interleave5 vector.interleave6 vector.interleave7 vector.interleave8",
    ),
    (
        22,
        "alloc.token.id allow.sanitize clmul loop.dependence nvvm.barrier.cta.red protected.field.ptr reloc.none \
         stackaddress vector.partial.reduce vector.splice.left vector.splice.right",
    ),
    (
        23,
        "cond.loop convert.from.arbitrary.fp convert.to.arbitrary.fp looptrap masked.sdiv masked.srem masked.udiv \
         masked.urem pdep pext structured write_volatile_register",
    ),
];

/// An intrinsic that does what an older one did, under another name.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Renaming {
    pub(crate) since: u8,
    /// The new name, with as much of its overload as the old one has no place for.
    pub(crate) new: &'static str,
    pub(crate) old: &'static str,
}

const fn renamed(since: u8, new: &'static str, old: &'static str) -> Renaming {
    Renaming { since, new, old }
}

/// Pointers are named as opaque ones. LLVM itself reads the old names, so these matter only on the way down.
pub(crate) const RENAMINGS: &[Renaming] = &[
    renamed(14, "prefetch.p0", "prefetch"),
    renamed(14, "frameaddress.p0", "frameaddress"),
    renamed(14, "addressofreturnaddress.p0", "addressofreturnaddress"),
    renamed(14, "powi.f32.i32", "powi.f32"),
    renamed(14, "powi.f64.i32", "powi.f64"),
    renamed(14, "memcpy.inline", "memcpy"),
    renamed(15, "memset.inline", "memset"),
    renamed(15, "vector.extract", "experimental.vector.extract"),
    renamed(15, "vector.insert", "experimental.vector.insert"),
    renamed(16, "get.rounding", "flt.rounds"),
    renamed(16, "var.annotation.p0.p0", "var.annotation"),
    renamed(16, "ptr.annotation.p0.p0", "ptr.annotation.p0"),
    renamed(18, "stacksave.p0", "stacksave"),
    renamed(18, "stackrestore.p0", "stackrestore"),
    renamed(18, "amdgcn.mul.i24.i32", "amdgcn.mul.i24"),
    renamed(18, "amdgcn.mul.u24.i32", "amdgcn.mul.u24"),
    renamed(19, "va_start.p0", "va_start"),
    renamed(19, "va_end.p0", "va_end"),
    renamed(19, "va_copy.p0", "va_copy"),
    renamed(19, "eh.typeid.for.p0", "eh.typeid.for"),
    renamed(19, "vector.reverse", "experimental.vector.reverse"),
    renamed(19, "amdgcn.readfirstlane.i32", "amdgcn.readfirstlane"),
    renamed(19, "amdgcn.readlane.i32", "amdgcn.readlane"),
    renamed(19, "amdgcn.writelane.i32", "amdgcn.writelane"),
    renamed(19, "amdgcn.permlane16.i32", "amdgcn.permlane16"),
    renamed(19, "amdgcn.permlanex16.i32", "amdgcn.permlanex16"),
    renamed(19, "amdgcn.permlane64.i32", "amdgcn.permlane64"),
    renamed(20, "stepvector", "experimental.stepvector"),
    renamed(21, "thread.pointer.p0", "thread.pointer"),
    renamed(21, "nvvm.barrier.cta.sync.aligned.all", "nvvm.bar.sync"),
    renamed(21, "nvvm.barrier.cta.sync.aligned.count", "nvvm.barrier"),
    renamed(21, "nvvm.barrier.cta.sync.all", "nvvm.barrier.sync"),
    renamed(21, "nvvm.barrier.cta.sync.count", "nvvm.barrier.sync.cnt"),
    renamed(21, "nvvm.fabs.f32", "nvvm.fabs.f"),
    renamed(21, "nvvm.fabs.ftz.f32", "nvvm.fabs.ftz.f"),
    renamed(21, "nvvm.fabs.f64", "nvvm.fabs.d"),
    renamed(22, "nvvm.ex2.approx.f32", "nvvm.ex2.approx.f"),
    renamed(22, "nvvm.ex2.approx.ftz.f32", "nvvm.ex2.approx.ftz.f"),
    renamed(23, "returnaddress.p0", "returnaddress"),
    renamed(23, "clear_cache.p0", "clear_cache"),
];

/// What is left of `name` after `llvm.` and `stem`, if it is that intrinsic or an overload of it.
pub(crate) fn after_stem<'a>(name: &'a [u8], stem: &str) -> Option<&'a [u8]> {
    let rest = name.strip_prefix(b"llvm.")?.strip_prefix(stem.as_bytes())?;
    matches!(rest, [] | [b'.', ..]).then_some(rest)
}

/// The oldest LLVM that knows the intrinsic of this name. One that belongs to a target counts as known to all,
/// unless it has only been renamed.
pub fn intrinsic_since(name: &[u8]) -> u8 {
    static STEMS: LazyLock<FxHashMap<&[u8], u8>> = LazyLock::new(|| {
        let added = ADDED.iter().flat_map(|&(since, stems)| stems.split(' ').map(move |stem| (stem, since)));
        let all = added.chain(RENAMINGS.iter().map(|renaming| (renaming.new, renaming.since)));
        all.map(|(stem, since)| (stem.as_bytes(), since)).collect()
    });
    const LONGEST_STEM: usize = 64;
    let Some(rest) = name.strip_prefix(b"llvm.") else { return Dialect::NVVM };
    let ends = (0..=rest.len().min(LONGEST_STEM)).rev().filter(|&end| matches!(rest.get(end), None | Some(b'.')));
    ends.filter_map(|end| STEMS.get(&rest[..end]).copied()).next().unwrap_or(Dialect::NVVM)
}

#[cfg(test)]
mod tests {
    use super::intrinsic_since;

    #[test]
    fn the_longest_stem_decides() {
        assert_eq!(intrinsic_since(b"llvm.vector.reduce.fmax.v4f32"), 14);
        assert_eq!(intrinsic_since(b"llvm.vector.reduce.fmaximum.v4f32"), 17);
        assert_eq!(intrinsic_since(b"llvm.stacksave"), 7);
        assert_eq!(intrinsic_since(b"llvm.stacksave.p0"), 18);
        assert_eq!(intrinsic_since(b"llvm.tanh.f32"), 19);
        assert_eq!(intrinsic_since(b"llvm.nvvm.tanh.approx.f32"), 7);
    }
}
