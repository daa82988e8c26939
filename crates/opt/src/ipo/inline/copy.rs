//! Copying the callee's blocks and instructions into the caller.

use sinter_ir::{Block, Body, Handle, Inst, Name, Position, Remap, SideTable, Value, ValueKind};

use super::locations::Locations;
use super::{Site, stack};

/// Copies the entry block's instructions to `start`, and the other blocks before `exit`. Returns the copies.
pub(super) fn body(
    site: Site<'_>,
    body: &mut Body,
    map: &mut Remap,
    arguments: &[Value],
    start: Position,
    exit: Option<Block>,
) -> Vec<Inst> {
    let Site { module, source, .. } = site;
    let renamed = |name: Option<Name>| name.map(|name| module.name([module.bytes(name), b".i"].concat()));
    let mut locations = Locations::new(site, body);
    map.copy_identities(module, source);
    let mut mapper = map.within(module);

    let head = match start {
        Position::Before(inst) => body.block_of(inst),
        Position::End(block) => block,
    };
    let mut blocks = SideTable::filled(source.block_bound(), head);
    let mut insts = SideTable::<Inst, Option<Inst>>::filled(source.inst_bound(), None);
    let (mut copies, mut allocas) = (Vec::new(), Vec::new());
    for block in source.blocks() {
        let mut position = start;
        if block != source.entry() {
            blocks[block] = body.create_block(renamed(source.name(block)));
            body.place_block(blocks[block], exit);
            position = Position::End(blocks[block]);
        }
        for inst in source.block_insts(block) {
            let is_fixed = stack::is_fixed_alloca(module, source, inst);
            let Some(mut data) = locations.relocate(mapper.inst(source[inst]), is_fixed) else { continue };
            data.name = renamed(data.name);
            let copy = body.insert(position, data, &[]);
            insts[inst] = Some(copy);
            copies.push(copy);
            allocas.extend(is_fixed.then_some(copy));
        }
    }
    for alloca in allocas.into_iter().rev() {
        body.place(alloca, body.start_of(body.entry()));
    }

    // Operands come second, since a phi may use what is defined after it.
    let mut operands = Vec::new();
    for (inst, copy) in source.insts().filter_map(|inst| Some((inst, insts[inst]?))) {
        operands.clear();
        operands.extend(source.operands(inst).iter().map(|&operand| match operand.kind() {
            ValueKind::Inst(used) => insts[used].map_or_else(|| module.poison(source[used].ty).into(), Value::from),
            ValueKind::Param(param) => arguments[param.index()],
            ValueKind::Block(block) => blocks[block].into(),
            _ => mapper.value(operand),
        }));
        body.push_operands(copy, &operands);
    }
    copies
}
