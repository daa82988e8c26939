//! Where the code came from: its language, and a line for each instruction.

use rspirv::spirv::{Op, SourceLanguage};
use sinter_ir::Node;

use super::sections::Id;
use super::writer::Writer;

impl Writer<'_> {
    pub(super) fn source(&mut self) {
        let module = self.module;
        let pair = |list| {
            let node = module.node(*module.named_metadata(list)?.first()?);
            let number = |position| u32::try_from(module.md_as_u64(node.operand(position)?)?).ok();
            Some([number(0)?, number(1)?])
        };
        let opencl =
            |[major, minor]: [u32; 2]| [SourceLanguage::OpenCL_C as u32, major % 100 * 100_000 + minor % 100 * 1000];
        let source = pair("spirv.Source").filter(|&[language, _]| SourceLanguage::from_u32(language).is_some());
        if let Some(source) = source.or_else(|| pair("opencl.ocl.version").map(opencl)) {
            self.out.sources.push(Op::Source, source);
        }
    }

    /// Makes `location` hold for the instructions that follow in this block.
    pub(super) fn locate(&mut self, location: Option<Node>) {
        let module = self.module;
        let location = location.and_then(|node| module.location(node)).filter(|location| location.line != 0);
        let line =
            location.and_then(|at| Some([self.path(module.node(at.scope).node_field("file")?), at.line, at.column]));
        match (line, std::mem::replace(&mut self.locals.line, line)) {
            (new, old) if new == old => {}
            (Some(line), _) => self.out.code.push(Op::Line, line),
            (None, _) => self.out.code.push(Op::NoLine, []),
        }
    }

    fn path(&mut self, file: Node) -> Id {
        let module = self.module;
        *self.paths.entry(file).or_insert_with(|| {
            let part =
                |field| module.node(file).field(field).and_then(|part| module.md_as_bytes(part)).unwrap_or_default();
            let (folder, name, id) = (part("directory"), part("filename"), self.out.fresh_id());
            let stands_alone = folder.is_empty() || matches!(name, [b'/' | b'\\', ..] | [_, b':', ..]);
            let path = if stands_alone {
                name.to_vec()
            } else {
                [folder.strip_suffix(b"/").unwrap_or(folder), b"/", name].concat()
            };
            self.out.sources.push_described(Op::String, id, &path);
            id
        })
    }
}
