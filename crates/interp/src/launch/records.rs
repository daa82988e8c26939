//! The memory from which a kernel loads its ids and sizes. Fields that depend on neither stay uninitialised.

use sinter_gpu::Record;

use crate::lane::Lane;
use crate::machine::Machine;

fn holds_id(record: Record) -> bool {
    matches!(record, Record::Variable(query, _) if query.is_id())
}

/// Writes all that stays the same during the launch.
pub(super) fn fill_shape(machine: &mut Machine<'_, '_>) {
    fill(machine, |record| !holds_id(record));
}

/// Writes what concerns the work-item that is about to run.
pub(super) fn fill_ids(machine: &mut Machine<'_, '_>) {
    fill(machine, holds_id);
    let Some(place) = &machine.place else { return };
    for &(query, pointer) in &machine.program.sub_group_variables {
        let object = machine.memory.object_mut(pointer);
        for (at, byte) in (0..object.bytes.len()).zip(place.answer(query).to_le_bytes()) {
            object.store(at..at + 1, Lane::of(byte.into()));
        }
    }
}

fn fill(machine: &mut Machine<'_, '_>, is_chosen: impl Fn(Record) -> bool) {
    let Some(place) = &machine.place else { return };
    for &(record, pointer) in machine.program.records.iter().filter(|entry| is_chosen(entry.0)) {
        let object = machine.memory.object_mut(pointer);
        for (field, axis) in record.fields().flat_map(|field| (0..field.axes()).map(move |axis| (field, axis))) {
            let start = (field.offset + axis * field.size) as usize;
            let bytes = start..start + field.size as usize;
            if bytes.end <= object.bytes.len() {
                object.store(bytes, Lane::of(field.query.answer(axis, &place.range, place.local, place.position)));
            }
        }
    }
}
