//! Entry points, with their interfaces and execution modes.

use rspirv::dr::Operand;
use rspirv::spirv::{ExecutionMode, ExecutionModel, Op, StorageClass};
use sinter_ir::{Func, Global, Metadata, Type};

use super::error::Place;
use super::globals::Placed;
use super::options::Version;
use super::sections::{Id, string};
use super::writer::Writer;
use crate::binary::counterparts::{HINT_LANES, LISTED_MODES, MAY_CONTRACT, OTHER_MODES, SIZE_MODES};
use crate::binary::entry_points::is_kernel;
use crate::binary::grammar::is_id;
use crate::binary::refusal::{Result, needed, refuse};

/// Whether two different modes say the same thing in two ways. Those of floats are given once for each width.
fn contradict(first: &[u32], second: &[u32]) -> bool {
    use ExecutionMode::*;
    let is_for_one_width = |mode| {
        (DenormPreserve..=RoundingModeRTZ).contains(&mode)
            || (RoundingModeRTPINTEL..=FloatingPointModeIEEEINTEL).contains(&mode)
    };
    first.first() == second.first()
        && !first.first().and_then(|&mode| ExecutionMode::from_u32(mode)).is_some_and(is_for_one_width)
}

impl Writer<'_> {
    pub(super) fn entry_points(&mut self) -> Placed {
        let module = self.module;
        let kernels: Vec<Func> = module.functions().filter(|&func| is_kernel(module, func)).collect();
        // A mode may raise the version, on which the interfaces depend.
        for write in [Self::modes, Self::entry_point] {
            kernels.iter().try_for_each(|&kernel| {
                write(self, kernel).map_err(|refusal| (Place::Global(kernel.into()), refusal))
            })?;
        }
        Ok(())
    }

    fn entry_point(&mut self, kernel: Func) -> Result {
        let (module, id) = (self.module, self.headers[&kernel].id);
        if module.signature(kernel).result != Type::VOID || module.global_name(kernel).is_empty() {
            return refuse("a kernel must have a name, and return nothing");
        }
        let reached = module.reachable_globals([kernel.into()]);
        let variables = reached.iter().filter_map(|global| *self.variables.get(global)?);
        let is_input = |ty| self.types.as_pointer(ty).is_some_and(|(class, _)| class == StorageClass::Input);
        let listed = variables.filter(|variable| self.out.version >= Version::V1_4 || is_input(variable.ty));
        let mut interface: Vec<Id> = listed.map(|variable| variable.id).collect();
        interface.sort_unstable();
        let name = string(module.global_name(kernel))?;
        self.out.entry_points.push_all(Op::EntryPoint, &[&[ExecutionModel::Kernel as u32, id], &name, &interface])?;

        // Unless told not to, a driver may fuse a product with a sum.
        let is_imported = |global: Global| {
            module.as_func(global).is_some_and(|func| self.headers.contains_key(&func) && !module.is_defined(func))
        };
        let attrs = module.function_attrs(module.function(kernel).attrs);
        let may_contract = module.find_name(MAY_CONTRACT).is_some_and(|key| attrs.string(key).is_some());
        let is_strict =
            |global: &Global| !may_contract && (self.strict_functions.contains(global) || is_imported(*global));
        if reached.iter().any(|global| self.fenced.contains(global) || is_strict(global)) {
            self.out.modes.push(Op::ExecutionMode, [id, ExecutionMode::ContractionOff as u32]);
        }
        Ok(())
    }

    fn modes(&mut self, kernel: Func) -> Result {
        let module = self.module;
        let attached = |kind| Some(module.node(module.find_attached(module[kernel].attachments, kind)?));
        let numbers = |operands: &[Option<Metadata>]| -> Option<Vec<u32>> {
            operands.iter().map(|&operand| u32::try_from(module.md_as_u64(operand?)?).ok()).collect()
        };
        let mut modes: Vec<Option<Vec<u32>>> = Vec::new();
        for (node, mode, count) in
            SIZE_MODES.into_iter().filter_map(|(kind, mode, count)| Some((attached(kind)?, mode, count)))
        {
            let padded =
                |sizes: Vec<u32>| [mode as u32].into_iter().chain(sizes).chain([1; 3]).take(count + 1).collect();
            modes.push(numbers(&node.operands).map(padded));
        }
        if let Some(hint) =
            attached("vec_type_hint").and_then(|node| node.operand(0)?.as_const()).map(|hint| module.const_type(hint))
            && let Some(lane) = HINT_LANES.iter().position(|&lane| lane == module.scalar_type(hint))
        {
            let len = module.member_count(hint).unwrap_or(0) as u32;
            modes.push(Some(vec![ExecutionMode::VecTypeHint as u32, len << 16 | lane as u32]));
        }
        let listed = module
            .find_name(OTHER_MODES)
            .and_then(|key| module.function_attrs(module.function(kernel).attrs).string(key));
        for text in listed.map(|text| module.text(text)).iter() {
            modes.extend(text.split(',').map(|mode| mode.split_whitespace().map(|word| word.parse().ok()).collect()));
        }
        // As the Khronos translator lists them.
        for entry in module.named_metadata(LISTED_MODES).unwrap_or_default().iter().map(|&entry| module.node(entry)) {
            if entry.operand(0).and_then(Metadata::as_const).map(|subject| module.strip_const_casts(subject))
                == Some(kernel.into())
            {
                modes.push(numbers(&entry.operands[1..]));
            }
        }
        let mut modes =
            needed(modes.into_iter().collect::<Option<Vec<_>>>(), "an execution mode is not a list of numbers")?;
        modes.sort();
        modes.dedup();
        if let Some(pair) = modes.windows(2).find(|pair| contradict(&pair[0], &pair[1])) {
            return refuse(format!(
                "it has the execution modes {:?} and {:?}, which contradict each other",
                pair[0], pair[1]
            ));
        }
        modes.iter().try_for_each(|words| self.mode(kernel, words))
    }

    fn mode(&mut self, kernel: Func, words: &[u32]) -> Result {
        let mode =
            needed(words.first().and_then(|&mode| ExecutionMode::from_u32(mode)), "it has an unknown execution mode")?;
        if mode == ExecutionMode::ContractionOff {
            // Like a fence, this holds whatever else the kernel says.
            self.fenced.insert(kernel.into());
            return Ok(());
        }
        let shape = Operand::ExecutionMode(mode).additional_operands();
        if shape.iter().any(is_id) || shape.len() != words.len() - 1 {
            return refuse(format!("its execution mode {mode:?} does not have the literal operands that it needs"));
        }
        self.out.require_any(&Operand::ExecutionMode(mode).required_capabilities())?;
        if matches!(mode, ExecutionMode::Initializer | ExecutionMode::Finalizer) {
            self.out.require_version(Version::V1_1)?;
        }
        self.out.modes.push_all(Op::ExecutionMode, &[&[self.headers[&kernel].id], words])
    }
}
