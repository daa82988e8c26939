//! The one table of what a kernel may say about itself, with the rule by which a fused kernel says it too.
//!
//! What is not in the table is unknown. It must then be equal in all members, and the fused kernel is launched on a
//! range that one of them had, since the property may restrict that.

use sinter_gpu::Target;
use sinter_ir::{Attr, AttrKind, BinaryOp, Body, Flags, Func, Metadata, Module, Name, Node, Op, Value};

use crate::merge::ExecutionMode;

/// How the members' values of a property give the fused kernel's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rule {
    /// It decides what instructions mean, so the members must agree.
    Equal,
    /// A need: it holds if any member has it.
    Any,
    /// A promise: it holds if all members make it.
    All,
    /// It is worked out anew for the fused kernel: sizes of groups, per-parameter metadata, debug info.
    Restated,
    /// A hint, or a promise that may not hold any more.
    Dropped,
}

/// Attributes, kinds of metadata and annotations by name, and SPIR-V's execution modes by number.
/// A final `*` stands for any ending.
const RULES: [(Rule, &str); 5] = [
    (
        Rule::Equal,
        "target-cpu target-features tune-cpu denormal-fp-math denormal-fp-math-f32 denormal_fpenv nvptx-f32ftz \
         amdgpu-ieee amdgpu-dx10-clamp amdgpu-unsafe-fp-atomics strictfp unsafe-fp-math approx-func-fp-math \
         no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math less-precise-fpmad \
         correctly-rounded-divide-sqrt-fp-math spirv-execution-modes sycl_fixed_targets \
         mode.35 mode.4459 mode.4460 mode.4461 mode.4462 mode.4463",
    ),
    (Rule::Any, "convergent null_pointer_is_valid noimplicitfloat no-builtins nobuiltin no-builtin-* mode.31"),
    (
        Rule::All,
        "nounwind norecurse mustprogress no-trapping-math uniform-work-group-size amdgpu-implicitarg-num-bytes",
    ),
    (
        Rule::Restated,
        "dbg kernel nvvm.kernel kernel_arg_* spirv.ParameterDecorations reqd_work_group_size nvvm.reqntid reqntid* \
         nvvm.maxntid maxntid* amdgpu-flat-work-group-size max_work_group_size max_linear_work_group_size \
         intel_reqd_sub_group_size spirv-may-contract",
    ),
    (
        Rule::Dropped,
        "memory argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly readnone readonly writeonly nofree nosync \
         willreturn nocallback speculatable nocreateundeforpoison noinline alwaysinline inlinehint optnone optsize minsize \
         cold hot uwtable nonlazybind noredzone ssp sspstrong sspreq frame-pointer no-frame-pointer-elim* \
         stack-protector-buffer-size min-legal-vector-width disable-tail-calls no-jump-tables use-soft-float probe-stack \
         amdgpu-no-* amdgpu-agpr-alloc amdgpu-waves-per-eu amdgpu-num-sgpr amdgpu-num-vgpr amdgpu-max-num-workgroups \
         amdgpu-memory-bound amdgpu-wave-limiter nvvm.minctasm minctasm nvvm.maxnreg maxnreg sycl-module-id sycl-optlevel \
         sycl-entry-point sycl_kernel_omit_args sycl_used_aspects srcloc prof work_group_size_hint vec_type_hint",
    ),
];

fn rule(key: &str) -> Option<Rule> {
    let matches = |pattern: &str| pattern.strip_suffix('*').map_or(pattern == key, |start| key.starts_with(start));
    RULES.iter().find(|row| row.1.split(' ').any(matches)).map(|row| row.0)
}

/// Something that a kernel says about itself, in the place where it says it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Property {
    Attribute(Attr),
    Attachment(Name, Node),
    Annotation(Name, Metadata),
    ExecutionMode(ExecutionMode),
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Entry {
    key: String,
    rule: Option<Rule>,
    property: Property,
}

/// Whether a SPIR-V driver may contract a product and a sum that have no flags.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contraction {
    /// The kernel has no such pair.
    Indifferent,
    Allowed,
    Forbidden,
}

#[derive(Debug, Clone)]
pub(crate) struct Properties {
    entries: Vec<Entry>,
    pub(crate) contraction: Contraction,
    pub(crate) sub_group_size: Option<Node>,
    pub(crate) required_local: Option<[u64; 3]>,
    pub(crate) largest_group: Option<u64>,
    /// Whether it has an operation that a compiler may merge with its neighbours.
    pub(crate) has_loose_floats: bool,
}

impl Properties {
    pub(crate) const MAY_CONTRACT: &str = "spirv-may-contract";
    pub(crate) const SUB_GROUP_SIZE: &str = "intel_reqd_sub_group_size";

    /// Those of `kernel`, whose code with all calls inlined is `body`.
    pub(super) fn of(module: &Module, target: Target, kernel: Func, body: &Body) -> Self {
        let mut entries = Vec::new();
        for (key, property) in stated(module, target, kernel) {
            let rule = rule(&key);
            let is_off = rule == Some(Rule::Equal)
                && key.ends_with("math")
                && module.string_attr(kernel, &key).is_some_and(|value| value == "false");
            if !is_off && !matches!(rule, Some(Rule::Restated | Rule::Dropped)) {
                entries.push(Entry { key, rule, property });
            }
        }
        let is_op = |value: Value, ops: &[BinaryOp]| {
            value.as_inst().is_some_and(|inst| matches!(body[inst].op, Op::Binary(op) if ops.contains(&op)))
        };
        let has_op = |ops: &[BinaryOp]| body.insts().any(|inst| is_op(inst.into(), ops));
        let has_pair = || {
            let mut sums = body.insts().filter(|&inst| is_op(inst.into(), &[BinaryOp::FAdd, BinaryOp::FSub]));
            sums.any(|sum| body.operands(sum).iter().any(|&operand| is_op(operand, &[BinaryOp::FMul])))
        };
        let contraction = match module.string_attr(kernel, Self::MAY_CONTRACT) {
            Some(_) if has_pair() => Contraction::Allowed,
            None if has_op(&[BinaryOp::FMul]) && has_op(&[BinaryOp::FAdd, BinaryOp::FSub]) => Contraction::Forbidden,
            _ => Contraction::Indifferent,
        };
        let loose = Flags::CONTRACT | Flags::REASSOC | Flags::ARCP | Flags::AFN | Flags::NSZ;
        Self {
            entries,
            contraction,
            sub_group_size: module.find_attached(module[kernel].attachments, Self::SUB_GROUP_SIZE),
            required_local: target.required_local_size(module, kernel),
            largest_group: target.largest_group(module, kernel),
            has_loose_floats: contraction == Contraction::Allowed
                || module.string_attr(kernel, "unsafe-fp-math").is_some_and(|value| value == "true")
                || body.insts().any(|inst| body[inst].flags.intersects(loose)),
        }
    }

    pub(crate) fn has_unknown(&self) -> bool {
        self.entries.iter().any(|entry| entry.rule.is_none())
    }

    /// The name of a property that keeps the two kernels apart.
    pub(crate) fn conflict<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        let lacking = |ours: &'a Self, theirs: &Self| {
            let mut binding = ours.entries.iter().filter(|entry| matches!(entry.rule, Some(Rule::Equal) | None));
            binding.find(|entry| !theirs.entries.contains(entry)).map(|entry| entry.key.as_str())
        };
        let modes = [self.contraction, other.contraction];
        let contraction_differs = modes.contains(&Contraction::Allowed) && modes.contains(&Contraction::Forbidden);
        let sizes_differ = self.sub_group_size.zip(other.sub_group_size).is_some_and(|(ours, theirs)| ours != theirs);
        lacking(self, other)
            .or_else(|| lacking(other, self))
            .or(contraction_differs.then_some("ContractionOff"))
            .or(sizes_differ.then_some(Self::SUB_GROUP_SIZE))
    }

    /// What a kernel says that is fused from `members`, no two of which conflict.
    pub(crate) fn merge(members: &[&Self]) -> Vec<Property> {
        let mut merged: Vec<Property> = Vec::new();
        for entry in members.iter().flat_map(|member| &member.entries) {
            let holds = || entry.rule != Some(Rule::All) || members.iter().all(|member| member.entries.contains(entry));
            if !merged.contains(&entry.property) && holds() {
                merged.push(entry.property.clone());
            }
        }
        merged
    }
}

/// All that `kernel` says about itself, each with its name in [`RULES`].
fn stated(module: &Module, target: Target, kernel: Func) -> Vec<(String, Property)> {
    let text = |name: Name| module.text(name).into_owned();
    let mut stated = Vec::new();
    for attr in module.function_attrs(module.function(kernel).attrs).iter() {
        let key = if let (Attr::String(key, _), AttrKind::String) = (attr, attr.kind()) {
            text(key)
        } else {
            attr.kind().keyword().to_owned()
        };
        stated.push((key, Property::Attribute(attr)));
    }
    for attachment in module.attachments(module[kernel].attachments) {
        stated.push((text(attachment.kind), Property::Attachment(attachment.kind, attachment.node)));
    }
    stated.extend(target.annotations(module, kernel).map(|(key, value)| (text(key), Property::Annotation(key, value))));
    let modes = ExecutionMode::of(module, kernel);
    stated.extend(modes.map(|mode| (format!("mode.{}", mode.number), Property::ExecutionMode(mode))));
    stated
}
