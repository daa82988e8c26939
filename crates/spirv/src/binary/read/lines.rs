//! `OpLine`, as the least debug info that gives instructions a location.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;
use sinter_ir::di::{Kind, dw};
use sinter_ir::{Func, Location, Metadata, Module, Name, Node, Type};

use super::error::{ReadError, Result, malformed};
use super::file::{Entry, File};
use super::globals::Definition;
use super::stream::{Id, Operands};

/// The scopes of one function.
pub(super) struct Lines {
    subprogram: Node,
    /// One for each file that the function's lines lie in.
    scopes: FxHashMap<Id, Node>,
}

impl Lines {
    /// Gives `func` a subprogram, if it has any lines.
    pub(super) fn start(
        file: &mut File<'_>,
        func: Func,
        definition: &Definition<'_, '_>,
    ) -> Result<Option<Self>, ReadError> {
        let Some(first) = definition.code.iter().find(|inst| inst.op == Op::Line) else { return Ok(None) };
        let (id, line, source) = first.read(|_, mut operands| {
            let [id, line] = operands.array()?;
            Ok((id, line, source_file(file, id)?))
        })?;
        let (unit, module) = (compile_unit(file, source), &file.module);
        let no_types = module.tuple::<Metadata>([]);
        let fields = [
            ("name", Metadata::string(module[func].name().unwrap_or(Name::EMPTY))),
            ("scope", source.into()),
            ("file", source.into()),
            ("line", module.md_number(line.into())),
            ("type", module.debug_node(Kind::SubroutineType, &[("types", no_types.into())]).into()),
            ("spFlags", module.md_number(dw::DISPFlagDefinition.into())),
            ("unit", unit.into()),
        ];
        let subprogram = module.debug_node(Kind::Subprogram, &fields);
        file.module.attach(func, "dbg", Some(subprogram));
        Ok(Some(Self { subprogram, scopes: [(id, subprogram)].into_iter().collect() }))
    }

    /// Line 0. Calls must have a location, even where the binary gives none.
    pub(super) fn nowhere(&self, module: &Module) -> Node {
        module.location_node(Location::new(0, 0, self.subprogram), false)
    }

    pub(super) fn location(&mut self, file: &File<'_>, mut operands: Operands<'_>) -> Result<Node> {
        let [id, line, column] = operands.array()?;
        if !self.scopes.contains_key(&id) {
            let fields = [("scope", self.subprogram.into()), ("file", source_file(file, id)?.into())];
            self.scopes.insert(id, file.module.debug_node(Kind::LexicalBlockFile, &fields));
        }
        // LLVM's columns have 16 bits.
        let column = u16::try_from(column).unwrap_or(0).into();
        Ok(file.module.location_node(Location::new(line, column, self.scopes[&id]), false))
    }
}

fn source_file(file: &File<'_>, id: Id) -> Result<Node> {
    let Some(&Entry::Text(path)) = file.entries.get(&id) else { return malformed(format!("%{id} is not a string")) };
    Ok(file.module.debug_node(Kind::File, &[("filename", Metadata::string(path))]))
}

fn compile_unit(file: &mut File<'_>, source: Node) -> Node {
    const LINE_TABLES_ONLY: i128 = 2;
    let module = &mut file.module;
    *file.compile_unit.get_or_insert_with(|| {
        let fields = [
            ("language", module.md_number(dw::DW_LANG_OpenCL.into())),
            ("file", source.into()),
            ("emissionKind", module.md_number(LINE_TABLES_ONLY)),
        ];
        let unit = module.debug_node(Kind::CompileUnit, &fields);
        let [warns, version] = [2, 3].map(|number| module.md_int(Type::I32, number));
        let flag = module.tuple([warns, module.md_string("Debug Info Version"), version]);
        module.named_metadata_mut("llvm.dbg.cu").push(unit);
        module.named_metadata_mut("llvm.module.flags").push(flag);
        unit
    })
}
