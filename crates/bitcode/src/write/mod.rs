//! From a module to bitcode.
//!
//! A survey numbers what all functions share. After that each function's block stands alone, and so can be encoded by
//! any thread. Constants, and the metadata that only one function uses, go into that function's block: a reader that
//! skips the function then pays nothing for them.

mod attrs;
mod body;
mod calls;
mod constants;
mod debug_info;
mod encoder;
mod globals;
mod ids;
mod insts;
mod metadata;
mod parts;
mod shapes;
mod survey;
mod types;

use sinter_ir::{Body, Func, Module, Name, parallel};

use self::encoder::Encoder;
use self::survey::Survey;
use crate::error::WriteError;
use crate::schema::codes::{MAGIC, identification, metadata as metadata_code, module as module_code, only};
use crate::stream::{Shapes, StreamWriter};

/// The version of modules whose globals have their names in a string table.
const MODULE_VERSION: u64 = 2;
/// About how many instructions a thread encodes at a time.
const BATCH: usize = 4096;

/// Writes a module as the bitcode of its dialect, which that LLVM and later ones read.
///
/// # Panics
/// It may, if the module is not [valid](Module::verify).
pub fn write(module: &Module) -> Result<Vec<u8>, WriteError> {
    write_pieces(module).map(|pieces| pieces.concat())
}

/// As [`write()`], in pieces that follow each other. For a large module that goes to a file, this saves a copy.
pub fn write_pieces(module: &Module) -> Result<Vec<Vec<u8>>, WriteError> {
    let survey = Survey::of(module)?;
    let mut encoder = Encoder::new(module, &survey);
    encoder.out.start_with(MAGIC);
    encoder.identification();

    encoder.out.enter_defining(&shapes::MODULE);
    encoder.out.record(module_code::VERSION, &[MODULE_VERSION]);
    encoder.out.block_info(&shapes::REPEATED);
    encoder.types();
    encoder.attrs();
    encoder.settings();
    encoder.collect_shared();
    let strings = encoder.globals();
    encoder.constants();
    encoder.metadata_kinds();
    encoder.module_metadata();
    encoder.names(&shapes::BUNDLE_TAGS, only::BUNDLE_TAG, survey.bundle_tags.items());
    encoder.names(&shapes::SYNC_SCOPES, only::SYNC_SCOPE, survey.sync_scopes.items());

    let mut out = std::mem::replace(&mut encoder.out, StreamWriter::inside(&shapes::MODULE));
    let mut pieces = encode_bodies(encoder);
    let bodies_at = out.leave_after(pieces.iter().map(Vec::len).sum());

    out.enter_defining(&shapes::STRING_TABLE);
    out.blob_record(only::STRING_TABLE, &[], &strings);
    out.leave();
    let mut head = out.take();
    pieces.push(head.split_off(bodies_at));
    pieces.insert(0, head);
    Ok(pieces)
}

fn encode_bodies(encoder: Encoder<'_>) -> Vec<Vec<u8>> {
    let bodies: Vec<(Func, &Body)> = encoder.module.bodies().collect();
    let size = bodies.iter().map(|(_, body)| body.inst_bound()).sum();
    let mut filled = 0;
    let has_room = |(_, body): &(Func, &Body), _: &_| {
        filled = Some(filled + 1 + body.inst_bound()).filter(|&filled| filled < BATCH).unwrap_or(0);
        filled != 0
    };
    let batches: Vec<&[(Func, &Body)]> = bodies.chunk_by(has_room).collect();
    let mut encoders = vec![encoder; parallel::worker_count(size)];
    parallel::map(&mut encoders, &batches, |encoder, batch| {
        batch.iter().for_each(|&(func, body)| encoder.function(func, body));
        let mut blocks = encoder.out.take();
        blocks.shrink_to_fit();
        blocks
    })
}

impl Encoder<'_> {
    fn identification(&mut self) {
        // Readers take the dialect from the number.
        let producer = format!("LLVM{}.0.0-sinter", self.module.dialect.version);
        self.out.enter(&shapes::IDENTIFICATION);
        self.out.text_record(identification::PRODUCER, &[], producer.as_bytes());
        self.out.record(identification::EPOCH, &[0]);
        self.out.leave();
    }

    fn settings(&mut self) {
        let module = self.module;
        let settings = [
            (module_code::TRIPLE, module.triple.as_bytes()),
            (module_code::DATA_LAYOUT, module.data_layout().as_str().as_bytes()),
            (module_code::SOURCE_FILENAME, module.bytes(module.source_filename.unwrap_or(Name::EMPTY))),
        ];
        for (code, text) in settings.into_iter().filter(|(_, text)| !text.is_empty()) {
            self.out.text_record(code, &[], text);
        }
        for block in &module.asm {
            for (key, value) in block.properties() {
                self.out.text_record(module_code::ASM_PROPERTY, &[], &[key.as_bytes(), b"\0", value].concat());
            }
            self.out.text_record(module_code::ASM, &[], &block.text);
        }
    }

    /// LLVM prints the kinds that are not its own in the order in which it reads them here.
    fn metadata_kinds(&mut self) {
        let mut kinds = self.survey.metadata_kinds.items().to_vec();
        kinds.sort_by_key(|&kind| self.module.metadata_kind_rank(kind));
        self.out.enter(&shapes::METADATA_KINDS);
        for kind in kinds {
            self.out.text_record(metadata_code::KIND, &[self.survey.metadata_kinds.id(kind)], self.module.bytes(kind));
        }
        self.out.leave();
    }

    /// A block in which each record is a name.
    fn names(&mut self, block: &'static Shapes, code: u32, names: &[Name]) {
        self.out.enter(block);
        names.iter().for_each(|&name| self.out.text_record(code, &[], self.module.bytes(name)));
        self.out.leave();
    }
}
