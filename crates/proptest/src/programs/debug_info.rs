//! Just enough debug info that a transform has to keep it valid.

use crate::writer::{Code, Unit};

pub(super) struct DebugInfo {
    file: String,
    compile_unit: String,
}

/// The debug info of one function.
pub(super) struct Subprogram {
    pub(super) node: String,
    variable: String,
    location: String,
}

impl DebugInfo {
    pub(super) fn new(unit: &mut Unit) -> Self {
        let file = unit.node(r#"!DIFile(filename: "test.c", directory: "/")"#);
        let compile_unit =
            unit.node(format!("distinct !DICompileUnit(language: DW_LANG_C99, file: {file}, emissionKind: FullDebug)"));
        let version = unit.node(r#"!{i32 2, !"Debug Info Version", i32 3}"#);
        unit.named_metadata.push(format!("!llvm.dbg.cu = !{{{compile_unit}}}\n!llvm.module.flags = !{{{version}}}"));
        Self { file, compile_unit }
    }

    pub(super) fn subprogram(&self, unit: &mut Unit, name: &str) -> Subprogram {
        let Self { file, compile_unit } = self;
        let ty = unit.node("!DISubroutineType(types: !{null})");
        let node = unit.node(format!(
            r#"distinct !DISubprogram(name: "{name}", file: {file}, type: {ty}, spFlags: DISPFlagDefinition, unit: {compile_unit})"#
        ));
        let int = unit.node(r#"!DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)"#);
        let variable = unit.node(format!(r#"!DILocalVariable(name: "x", scope: {node}, file: {file}, type: {int})"#));
        Subprogram { node, variable, location: String::new() }
    }
}

impl Subprogram {
    pub(super) fn go_to_line(&mut self, unit: &mut Unit, code: &mut Code, line: usize) {
        self.location = unit.node(format!("!DILocation(line: {line}, scope: {})", self.node));
        code.attachments = format!(", !dbg {}", self.location);
    }

    /// Says that the variable now has this `i32` value.
    pub(super) fn describe(&self, unit: &mut Unit, code: &mut Code, value: &str) {
        let Self { variable, location, .. } = self;
        if unit.dialect.debug_records {
            return code.line(format_args!("  #dbg_value(i32 {value}, {variable}, !DIExpression(), {location})"));
        }
        unit.declarations.insert("declare void @llvm.dbg.value(metadata, metadata, metadata)".to_owned());
        code.effect(format_args!(
            "call void @llvm.dbg.value(metadata i32 {value}, metadata {variable}, metadata !DIExpression())"
        ));
    }
}
