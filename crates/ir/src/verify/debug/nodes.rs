//! The debug-info nodes that code leads to.
//!
//! - Fields hold the kind of node that their name promises: a `file` is a `DIFile`, a `type` is a type, and so on.
//! - Locations, lexical blocks, local variables and labels lie in a subprogram or a lexical block.
//! - A subprogram that is a definition is distinct and has a compile unit; a declaration has none.
//! - A compile unit is distinct, and listed in `!llvm.dbg.cu`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{expression, field, listed_units};
use crate::di::Kind::{self, *};
use crate::di::dw;
use crate::handle::Node;
use crate::value::Metadata;
use crate::verify::{Verdict, Verifier};

/// What a field may hold.
#[derive(Clone, Copy)]
struct Content {
    /// One bit for each kind.
    kinds: u64,
    is_list: bool,
    is_required: bool,
    description: &'static str,
}

impl Content {
    const fn new(kinds: &[Kind], description: &'static str) -> Self {
        Self { kinds: 0, is_list: false, is_required: false, description }.or(kinds, description)
    }

    const fn or(mut self, mut kinds: &[Kind], description: &'static str) -> Self {
        while let [kind, rest @ ..] = kinds {
            (self.kinds, kinds) = (self.kinds | 1 << *kind as u8, rest);
        }
        Self { description, ..self }
    }

    const fn listed(self, description: &'static str) -> Self {
        Self { is_list: true, description, ..self }
    }

    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    fn of(kind: Kind, field: &str) -> Option<Self> {
        const TYPE: Content = Content::new(
            &[BasicType, FixedPointType, StringType, DerivedType, CompositeType, SubrangeType, SubroutineType],
            "a type",
        );
        const LOCAL: Content =
            Content::new(&[Subprogram, LexicalBlock, LexicalBlockFile], "a subprogram or lexical block");
        const SCOPE: Content = Content { kinds: TYPE.kinds | LOCAL.kinds, ..TYPE }
            .or(&[File, CompileUnit, Namespace, Module, CommonBlock], "a scope");
        Some(match (kind, field) {
            (Location | LexicalBlock | LexicalBlockFile | LocalVariable | Label, "scope") => LOCAL.required(),
            (_, "scope") => SCOPE,
            (CompileUnit, "file") => Self::new(&[File], "a `DIFile`").required(),
            (_, "file") => Self::new(&[File], "a `DIFile`"),
            (Location, "inlinedAt") => Self::new(&[Location], "a `DILocation`"),
            (Subprogram, "type") => Self::new(&[SubroutineType], "a `DISubroutineType`"),
            (Subprogram, "unit") => Self::new(&[CompileUnit], "a `DICompileUnit`"),
            (Subprogram, "declaration") => Self::new(&[Subprogram], "a `DISubprogram`"),
            (Subprogram, "retainedNodes") => TYPE
                .or(&[LocalVariable, Label, ImportedEntity, GlobalVariableExpression], "")
                .listed("a list of local entities"),
            (Macro | MacroFile, "type") => return None,
            (_, "type" | "baseType" | "containingType" | "vtableHolder") => TYPE,
            (_, "types" | "thrownTypes") => TYPE.listed("a list of types"),
            (_, "templateParams") => {
                Self::new(&[TemplateTypeParameter, TemplateValueParameter], "").listed("a list of template parameters")
            }
            (CompileUnit, "enums") => Self::new(&[CompositeType], "").listed("a list of enumerations"),
            (CompileUnit, "retainedTypes") => TYPE.or(&[Subprogram], "").listed("a list of types"),
            (CompileUnit, "globals") => Self::new(&[GlobalVariableExpression], "").listed("a list of global variables"),
            (CompileUnit, "imports") => Self::new(&[ImportedEntity], "").listed("a list of imported entities"),
            (CompileUnit, "macros") | (MacroFile, "nodes") => {
                Self::new(&[Macro, MacroFile], "").listed("a list of macros")
            }
            (GlobalVariableExpression, "var") => Self::new(&[GlobalVariable], "a `DIGlobalVariable`").required(),
            (GlobalVariableExpression, "expr") => Self::new(&[Expression], "a `DIExpression`"),
            _ => return None,
        })
    }

    #[inline(always)]
    fn admits(&self, module: &crate::Module, operand: Option<Metadata>, lists: &mut FxHashSet<(Node, u64)>) -> bool {
        match operand {
            None => !self.is_required,
            Some(list) if self.is_list => self.admits_list(module, list, lists),
            Some(item) => self.admits_item(module, item),
        }
    }

    #[inline(always)]
    fn admits_item(&self, module: &crate::Module, item: Metadata) -> bool {
        item.as_node().and_then(|node| module.node(node).kind).is_some_and(|kind| self.kinds >> kind as u8 & 1 == 1)
    }

    fn admits_list(&self, module: &crate::Module, list: Metadata, lists: &mut FxHashSet<(Node, u64)>) -> bool {
        // A list this short is quicker to check again than to look up.
        const SHORT: usize = 16;
        let Some(node) = list.as_node().filter(|&node| module.node(node).kind.is_none()) else { return false };
        let items = &module.node(node).operands;
        (items.len() > SHORT && !lists.insert((node, self.kinds)))
            || items.iter().all(|item| item.is_none_or(|item| self.admits_item(module, item)))
    }
}

/// For each kind, the positions of the fields that have a rule.
static CONTENTS: LazyLock<Vec<Vec<(usize, Content)>>> = LazyLock::new(|| {
    let rules = |&kind: &Kind| {
        let fields = kind.fields().iter().enumerate();
        fields.filter_map(|(position, field)| Some((position, Content::of(kind, field.name)?))).collect()
    };
    Kind::ALL.iter().map(rules).collect()
});

impl Verifier<'_> {
    /// Checks all new nodes that `root` leads to, and gives the first fault. Compile units are roots of their own, so
    /// that checking one function does not mean checking all that its unit lists.
    pub(super) fn check_reachable_nodes(&mut self, root: Node) -> Verdict {
        let (module, contents) = (self.module, &*CONTENTS);
        let mut verdict = Ok(());
        self.debug.checked.insert(root);
        self.debug.stack.push(root);
        while let Some(node) = self.debug.stack.pop() {
            let data = module.node(node);
            if let Some(kind) = data.kind
                && let Err(fault) = check_fields(module, node, &contents[kind as usize], &mut self.debug.checked_lists)
            {
                verdict = verdict.and(Err(fault));
            }
            for next in data.nodes() {
                if self.debug.checked.contains(next) {
                    continue;
                }
                if module.node(next).is(CompileUnit) {
                    verdict = verdict.and(self.check_listed(next));
                } else {
                    self.debug.checked.insert(next);
                    self.debug.stack.push(next);
                }
            }
        }
        verdict
    }

    fn check_listed(&mut self, unit: Node) -> Verdict {
        let listed = || listed_units(self.module).iter().copied().collect();
        // Adding it makes sure that it is reported once.
        ensure!(!self.debug.listed_units.get_or_insert_with(listed).insert(unit), UnlistedCompileUnit { unit });
        Ok(())
    }
}

#[inline(always)]
fn check_fields(
    module: &crate::Module,
    node: Node,
    rules: &[(usize, Content)],
    lists: &mut FxHashSet<(Node, u64)>,
) -> Verdict {
    let data = module.node(node);
    let Some(kind) = data.kind else { return Ok(()) };
    for (position, content) in rules {
        ensure!(
            content.admits(module, data.operand(*position), lists),
            WrongDebugField { node, field: kind.fields()[*position].name, expected: content.description }
        );
    }
    match kind {
        Subprogram => {
            let flags = field!(data, Subprogram.spFlags).and_then(|flags| module.md_as_number(flags));
            let has_unit = field!(data, Subprogram.unit).is_some();
            if flags.is_some_and(|flags| flags as u64 & dw::DISPFlagDefinition != 0) {
                ensure!(data.distinct, WrongDebugNode { node, expected: "distinct, since it is a definition" });
                ensure!(has_unit, WrongDebugField { node, field: "unit", expected: "given for a definition" });
            } else {
                ensure!(!has_unit, WrongDebugField { node, field: "unit", expected: "left out of a declaration" });
            }
        }
        CompileUnit | AssignId => ensure!(data.distinct, WrongDebugNode { node, expected: "distinct" }),
        Expression => ensure!(expression::is_valid(module, data), InvalidExpression { node }),
        _ => {}
    }
    Ok(())
}
