//! Writes a module as text, numbered and spelled as LLVM does it.
//!
//! Everything module-wide is numbered first. After that, functions and nodes can be printed in any order, and so by
//! several threads. The text is ASCII: other bytes are escaped.

mod attrs;
mod constants;
mod globals;
mod insts;
mod locals;
mod metadata;
mod numbering;
mod printer;
mod speller;
mod struct_order;
mod survey;
mod text;
mod types;

use std::sync::Mutex;
use std::{fmt, io};

use numbering::Numbering;
use printer::{PIECE, Printer, Spill};
pub use speller::Speller;
use text::Text;

use crate::body::Body;
use crate::dialect::Feature;
use crate::global::ComdatKind;
use crate::intern::lock;
use crate::module::{AsmBlock, Module};
use crate::parallel;

impl Module {
    /// Writes the module as LLVM IR text. `out` needs no buffer of its own.
    ///
    /// ```
    /// let (module, mut text) = (sinter_parser::parse("@answer=global i32 42")?, Vec::new());
    /// module.write_to(&mut text)?;
    /// assert!(text.ends_with(b"@answer = global i32 42\n"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_to(&self, out: &mut (impl io::Write + ?Sized)) -> io::Result<()> {
        self.print(&mut |piece| out.write_all(piece))
    }

    fn print<E>(&self, sink: &mut dyn FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let numbering = Numbering::new(self);
        let lines = |&func: &_| self.body(func).map_or(0, Body::inst_bound) + 4;
        let total = numbering.functions.iter().map(lines).sum::<usize>() + numbering.nodes.len();
        let mut printers: Vec<_> = (0..parallel::worker_count(total)).map(|_| Printer::new(self, &numbering)).collect();

        printers[0].preamble();
        print_all(&mut printers, &numbering.functions, lines, Printer::function, sink)?;
        printers[0].groups_and_lists();
        print_all(&mut printers, &numbering.nodes, |_| 2, |printer, node, _| printer.node_definition(node), sink)
    }
}

/// Hands on what the first printer holds, and then the text of each item in order.
fn print_all<'a, T: Copy + Sync, E>(
    printers: &mut [Printer<'a>],
    items: &[T],
    lines: impl Fn(&T) -> usize,
    print: fn(&mut Printer<'a>, T, Spill<'_>),
    sink: &mut dyn FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let mut flush = |text: &mut Vec<u8>| sink(text).map(|()| text.clear());
    if let [printer] = printers {
        for &item in items {
            let mut spilt = Ok(());
            let mut spill = |text: &mut Vec<u8>| {
                if spilt.is_ok() {
                    spilt = flush(text);
                }
            };
            print(printer, item, &mut spill);
            printer.spill_if_full(&mut spill);
            spilt?;
        }
        return flush(&mut printer.out);
    }
    flush(&mut printers[0].out)?;
    let mut filled = 0;
    let has_room = |item: &T, _: &T| {
        filled = Some(filled + lines(item)).filter(|&lines| lines * 128 < PIECE).unwrap_or(0);
        filled != 0
    };
    let pieces: Vec<&[T]> = items.chunk_by(has_room).collect();
    // Fresh memory costs more than the text that goes into it, so buffers go round.
    let spare = Mutex::new(Vec::new());
    for batch in pieces.chunks(16 * printers.len()) {
        let mut texts = parallel::map(printers, batch, |printer, piece| {
            piece.iter().for_each(|&item| print(printer, item, &mut |_| {}));
            std::mem::replace(&mut printer.out, lock(&spare).pop().unwrap_or_default())
        });
        texts.iter_mut().try_for_each(&mut flush)?;
        lock(&spare).append(&mut texts);
    }
    Ok(())
}

impl Printer<'_> {
    /// Everything ahead of the functions.
    fn preamble(&mut self) {
        let (module, numbering) = (self.module, self.numbering);
        let settings = [
            ("source_filename = ", module.source_filename.map_or(&[][..], |name| module.bytes(name))),
            ("target datalayout = ", module.data_layout().as_str().as_bytes()),
            ("target triple = ", module.triple.as_bytes()),
        ];
        for (label, text) in settings.into_iter().filter(|setting| !setting.1.is_empty()) {
            self.put(label);
            self.out.quoted(text);
            self.put("\n");
        }
        self.paragraph(&module.asm, Self::asm_block);
        self.paragraph(numbering.unnamed_structs.iter().chain(&numbering.named_structs), |p, &ty| {
            p.type_definition(ty)
        });
        for &name in &numbering.comdats {
            self.identifier("\n$", name);
            self.put(" = comdat ");
            self.put(match module.comdat(name).unwrap_or(ComdatKind::Any) {
                ComdatKind::NoDeduplicate if !self.has(Feature::NoDeduplicate) => "noduplicates",
                kind => kind.keyword(),
            });
            self.put("\n");
        }
        for globals in [&numbering.variables, &numbering.aliases, &numbering.ifuncs] {
            self.paragraph(globals, |p, &global| p.global_definition(global));
        }
    }

    fn asm_block(&mut self, block: &AsmBlock) {
        let is_block = self.has(Feature::AsmBlocks);
        if is_block {
            self.put("module asm");
            let mut separator = "(";
            for (name, value) in block.properties() {
                self.put(std::mem::replace(&mut separator, ", "));
                self.put(name);
                self.put(": ");
                self.out.quoted(value);
            }
            self.put(if separator == "(" { "\n" } else { ")\n" });
        }
        for line in block.text.strip_suffix(b"\n").unwrap_or(&block.text).split(|&byte| byte == b'\n') {
            self.put(if is_block { "    " } else { "module asm " });
            self.out.quoted(line);
            self.put("\n");
        }
    }

    /// Everything between the functions and the numbered nodes.
    fn groups_and_lists(&mut self) {
        self.paragraph(self.numbering.attr_groups.iter().enumerate(), |p, (number, &set)| p.attr_group(number, set));
        self.paragraph(self.module.all_named_metadata(), |p, (name, nodes)| {
            p.out.metadata_name(p.module.bytes(name));
            p.put(" = !{");
            p.list(nodes.iter().copied(), Self::node_ref);
            p.put("}\n");
        });
        self.put(if self.numbering.nodes.is_empty() { "" } else { "\n" });
    }

    /// A blank line and then the items, if there are any.
    fn paragraph<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        for (at, item) in items.into_iter().enumerate() {
            self.put(if at == 0 { "\n" } else { "" });
            each(self, item);
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.print(&mut |piece| f.write_str(&String::from_utf8_lossy(piece)))
    }
}
