//! The code behind each of the program's OpenCL programs, as it was when the program was built.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use hashlink::LinkedHashMap;
use opencl_sys::{CL_KERNEL_FUNCTION_NAME, CL_KERNEL_NUM_ARGS, CL_PROGRAM_DEVICES};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Layer;
use super::builds::{Build, Entry, Language, Text};
use super::kernels::Definition;
use super::source::{self, BuildOptions};
use super::store::{Key, Kind};
use super::table::Table;
use crate::ffi::{Context, DeviceId, Kernel, Owned, Program, Subject, system};

/// So many notes on binaries are kept in memory too, for when the cache cannot be written.
const MOST_NOTES: usize = 256;

/// What a program was made from.
#[derive(Clone)]
pub(crate) enum Origin {
    Spirv(Arc<[u8]>),
    Source(Arc<[u8]>),
    /// A binary, by the key of the note that says what it was made from.
    Binary(Key),
    Unreadable(&'static str),
}

impl Origin {
    pub(crate) fn of_binaries(binaries: &[&[u8]]) -> Self {
        match binaries {
            [first, rest @ ..] if rest.iter().all(|other| other == first) => Self::Binary(note_key(first)),
            _ => Self::Unreadable("its program has different binaries for different devices"),
        }
    }
}

fn note_key(binary: &[u8]) -> Key {
    Key::of(Kind::Note, &[binary])
}

struct ProgramRecord {
    context: Context,
    origin: Origin,
    /// The error completes "a kernel is not fused, because".
    build: Result<Arc<Build>, Arc<str>>,
    definitions: FxHashMap<String, Arc<Definition>>,
}

#[derive(Default)]
pub(crate) struct Programs {
    table: Table<Program, ProgramRecord>,
    notes: Mutex<LinkedHashMap<Key, Arc<Text>>>,
    /// How many builds are under way.
    building: AtomicUsize,
}

/// That a build has been counted as under way.
pub(crate) struct Building;

const NOT_BUILT: &str = "its program was not built by one successful `clBuildProgram`";

impl Programs {
    pub(crate) fn add(&self, program: Program, context: Context, origin: Origin) {
        let record = ProgramRecord { context, origin, build: Err(NOT_BUILT.into()), definitions: FxHashMap::default() };
        self.table.insert(program, record);
    }

    pub(crate) fn retain(&self, program: Program) {
        self.table.retain(program);
    }

    pub(crate) fn release(&self, program: Program) {
        self.table.release(program);
    }

    pub(crate) fn specialize(&self, program: Program) {
        self.table
            .with(program, |record| record.origin = Origin::Unreadable("its program has specialisation constants"));
    }

    pub(super) fn is_building(&self) -> bool {
        self.building.load(Ordering::Relaxed) > 0
    }
}

impl Layer {
    /// A program with kernels cannot be built again, so the layer lets go of those that it has made for itself.
    pub(crate) fn forget_build(&'static self, program: Program) {
        let forget = |record: &mut ProgramRecord| {
            record.build = Err(NOT_BUILT.into());
            std::mem::take(&mut record.definitions)
        };
        let definitions = self.programs.table.with(program, forget).unwrap_or_default();
        if !definitions.is_empty() {
            self.flush_all();
        }
        definitions.values().for_each(|definition| definition.copies.clear());
    }

    pub(crate) fn before_build(&'static self, program: Program, devices: &[DeviceId], options: &[u8]) -> Building {
        self.forget_build(program);
        if let Some((context, origin)) =
            self.programs.table.with(program, |record| (record.context, record.origin.clone()))
        {
            let build = self.text(origin, options).and_then(|text| {
                let (devices, digest) = (self.alike_devices(program, devices)?, FxBuildHasher.hash_one(&text));
                Ok(Arc::new(Build { text, context, devices, module: OnceLock::new(), digest }))
            });
            self.programs.table.with(program, |record| record.build = build.map_err(Into::into));
        }
        self.programs.building.fetch_add(1, Ordering::Relaxed);
        Building
    }

    pub(crate) fn after_build(&'static self, program: Program, has_succeeded: bool, building: Option<Building>) {
        self.courier.note_activity();
        if building.is_some() {
            self.programs.building.fetch_sub(1, Ordering::Relaxed);
        }
        if !has_succeeded || building.is_none() {
            self.forget_build(program);
        }
    }

    fn text(&self, origin: Origin, options: &[u8]) -> Result<Arc<Text>, String> {
        let options = BuildOptions::parse(options)?;
        Ok(match origin {
            Origin::Spirv(bytes) => Text { language: Language::Spirv, bytes: bytes.to_vec(), options }.into(),
            Origin::Source(bytes) => {
                let bytes = source::with_includes(&bytes, &options.include_folders)?;
                Text { language: Language::OpenClC, bytes, options }.into()
            }
            Origin::Binary(key) => {
                let text = self.note(key).ok_or("its program is a binary that was not made under sinter")?;
                if text.options.for_driver != options.for_driver {
                    return Err("its program is a binary that is built with other options than it was made with".into());
                }
                text
            }
            Origin::Unreadable(why) => return Err(why.into()),
        })
    }

    /// The devices that a program is built for, if its source means the same on all of them.
    fn alike_devices(&self, program: Program, given: &[DeviceId]) -> Result<Vec<DeviceId>, String> {
        let mut devices: Vec<DeviceId> =
            self.driver.list(Subject::Program(program), CL_PROGRAM_DEVICES).map_err(|error| error.to_string())?;
        devices.retain(|device| given.is_empty() || given.contains(device));
        let records = devices.iter().map(|&id| self.sites.device(self.driver, id, &self.mode));
        let records: Vec<_> = records.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        if records.windows(2).any(|pair| pair[0].identity != pair[1].identity) {
            return Err("its program is built for devices of several kinds".into());
        }
        Ok(devices)
    }

    fn note(&self, key: Key) -> Option<Arc<Text>> {
        let known = self.programs.notes.lock().get(&key).cloned();
        known.or_else(|| postcard::from_bytes::<Text>(&self.store.read(key)?).ok().map(Arc::new))
    }

    /// The program has asked for the binaries of a build, and may make a program of them, in this run or a later one.
    pub(crate) fn binaries_taken(&'static self, program: Program, binaries: &[&[u8]]) {
        let Some(Ok(build)) = self.programs.table.with(program, |record| record.build.clone()) else { return };
        for key in binaries.iter().map(|binary| note_key(binary)) {
            let mut notes = self.programs.notes.lock();
            notes.insert(key, build.text.clone());
            if notes.len() > MOST_NOTES {
                notes.pop_front();
            }
            drop(notes);
            // The worker may be busy for long, or stopped before it gets to this.
            let note = postcard::to_allocvec(&*build.text).expect("a text is plain data");
            let _ = system::spawn_quietly(move || self.store.write(key, &note)).map(|thread| thread.join());
        }
    }

    pub(crate) fn kernel_made(&self, kernel: Kernel, program: Program) {
        let name = self.driver.text(Subject::Kernel(kernel), CL_KERNEL_FUNCTION_NAME).unwrap_or_default();
        let Ok(arguments) = self.driver.number(Subject::Kernel(kernel), CL_KERNEL_NUM_ARGS) else { return };
        let Ok(retained) = Owned::retain(self.driver, program).map(Arc::new) else { return };
        let define = |record: &mut ProgramRecord| {
            let build = record.build.clone()?;
            let definition = record.definitions.entry(name.clone()).or_insert_with(|| {
                let (digest, reading, is_requested) =
                    (FxBuildHasher.hash_one((build.digest, &name)), OnceLock::new(), false.into());
                Definition::new(retained.clone(), Entry { name: name.clone(), build, digest, reading, is_requested })
                    .into()
            });
            Ok(definition.clone())
        };
        let definition = self.programs.table.with(program, define);
        let definition = definition.unwrap_or_else(|| Err("its program was linked, or made by an extension".into()));
        self.kernels.add(kernel, name, definition, arguments as usize);
    }
}
