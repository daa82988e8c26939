//! Statements that use memory, always within bounds and never before it is initialised.

use super::function::{Function, Need, Value, Variable};
use crate::recipe::Choices;
use crate::types::Ty;

/// A pointer to a number.
struct Place {
    /// With its type.
    pointer: String,
    ty: Ty,
    align: u32,
}

impl Function<'_> {
    fn new_variable(&mut self, choices: &mut Choices<'_>, ty: Ty) -> Variable {
        let pointer = self.code.alloca(format_args!("{ty}, align 16"));
        let value = if ty.width() > 0 {
            self.operand(choices, &ty, Need::Safe).text
        } else {
            ty.constant(self.unit.dialect, choices)
        };
        self.code.effect(format_args!("store {ty} {value}, {} {pointer}, align 16", self.unit.pointer(&ty, 0)));
        self.variables.push(Variable { pointer, ty, is_constant: false });
        self.variables[self.variables.len() - 1].clone()
    }

    pub(super) fn declare(&mut self, choices: &mut Choices<'_>) {
        let ty = Variable::any_type(choices);
        self.new_variable(choices, ty);
    }

    /// A variable in scope, of type `ty` if that is given, or else a new one.
    pub(super) fn variable(&mut self, choices: &mut Choices<'_>, ty: Option<&Ty>, is_written: bool) -> Variable {
        let fits =
            |variable: &&Variable| !(is_written && variable.is_constant) && ty.is_none_or(|ty| *ty == variable.ty);
        let found: Vec<&Variable> = self.variables.iter().filter(fits).collect();
        found.get(choices.recent(found.len().max(1))).copied().cloned().unwrap_or_else(|| {
            let ty = ty.cloned().unwrap_or_else(|| Variable::any_type(choices));
            self.new_variable(choices, ty)
        })
    }

    fn place(&mut self, choices: &mut Choices<'_>, is_written: bool) -> Place {
        let Variable { mut pointer, mut ty, .. } = self.variable(choices, None, is_written);
        if ty == Variable::words() && choices.one_in(4) {
            let (element, len) =
                choices.pick(&[(Ty::Int(8), 16), (Ty::Int(16), 8), (Ty::I64, 2), (Ty::Vector(4, Ty::I32.into()), 1)]);
            let view = Ty::Array(len, element.into());
            pointer = self.code.view(self.unit, &pointer, [&ty.to_string(), &view.to_string()], 0);
            ty = view;
        }
        let (whole, mut path) = (ty.clone(), String::new());
        loop {
            let (index, member) = match &ty {
                Ty::Array(len, element) => (self.index(choices, *len).to_string(), (**element).clone()),
                Ty::Struct(fields, _) => {
                    let field = choices.below(fields.len());
                    (format!("i32 {field}"), fields[field].clone())
                }
                _ => break,
            };
            (path, ty) = (format!("{path}, {index}"), member);
        }
        if !path.is_empty() {
            let (flag, base) = (choices.pick(&[" inbounds", ""]), self.unit.pointer(&whole, 0));
            pointer = self.code.value(format_args!("getelementptr{flag} {whole}, {base} {pointer}, i32 0{path}"));
        }
        // Every data layout aligns a number to its size or to 4 bytes, whichever is less.
        let align = ty.width().div_ceil(8).next_power_of_two().min(4);
        Place { pointer: format!("{} {pointer}", self.unit.pointer(&ty, 0)), ty, align }
    }

    pub(super) fn load(&mut self, choices: &mut Choices<'_>) {
        let Place { pointer, ty, align } = self.place(choices, false);
        let volatile = if choices.one_in(16) { " volatile" } else { "" };
        self.define(format!("load{volatile} {ty}, {pointer}, align {align}"), ty, false);
    }

    pub(super) fn store(&mut self, choices: &mut Choices<'_>) {
        let Place { pointer, ty, align } = self.place(choices, true);
        let value = self.operand(choices, &ty, Need::Safe);
        match choices.below(12) {
            9 => self.code.effect(format_args!("store volatile {value}, {pointer}, align {align}")),
            10 if ty == Ty::I32 => {
                let op =
                    choices.pick(&["add", "xchg", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"]);
                self.define(format!("atomicrmw {op} {pointer}, {value} monotonic, align 4"), ty, false);
            }
            11 if ty == Ty::I32 => {
                let expected = self.operand(choices, &ty, Need::Safe);
                let pair =
                    self.code.value(format_args!("cmpxchg {pointer}, {expected}, {value} seq_cst monotonic, align 4"));
                self.define(format!("extractvalue {{ i32, i1 }} {pair}, 1"), Ty::I1, false);
            }
            _ => self.code.effect(format_args!("store {value}, {pointer}, align {align}")),
        }
        if choices.one_in(2) {
            self.define(format!("load {}, {pointer}, align {align}", value.ty), value.ty, false);
        }
    }

    /// Makes a second name for a variable, which an analysis may not see through.
    pub(super) fn alias(&mut self, choices: &mut Choices<'_>) {
        let first = self.variable(choices, None, true);
        let (ty, pointer) = (self.unit.pointer(&first.ty, 0), &first.pointer);
        let pointer = match choices.below(3) {
            0 => {
                let (second, condition) =
                    (self.variable(choices, Some(&first.ty), true), self.condition(choices, Need::Safe));
                self.code.value(format_args!("select {condition}, {ty} {pointer}, {ty} {}", second.pointer))
            }
            1 => {
                let (slot, slot_type) = (self.code.alloca(format_args!("{ty}, align 8")), self.unit.pointer(&ty, 0));
                self.code.effect(format_args!("store {ty} {pointer}, {slot_type} {slot}, align 8"));
                self.code.value(format_args!("load {ty}, {slot_type} {slot}, align 8"))
            }
            _ => {
                let address = self.code.value(format_args!("ptrtoint {ty} {pointer} to i64"));
                self.code.value(format_args!("inttoptr i64 {address} to {ty}"))
            }
        };
        self.variables.push(Variable { pointer, ..first });
    }

    /// `memset`, `memmove`, or a copy of a whole aggregate.
    pub(super) fn overwrite(&mut self, choices: &mut Choices<'_>) {
        let kind = choices.below(3);
        let to = self.variable(choices, (kind != 0).then(Variable::words).as_ref(), true);
        let from = self.variable(choices, Some(&to.ty), false);
        if kind == 0 {
            let (ty, pointer) = (&to.ty, self.unit.pointer(&to.ty, 0));
            let value = self.code.value(format_args!("load {ty}, {pointer} {}, align 16", from.pointer));
            return self.code.effect(format_args!("store {ty} {value}, {pointer} {}, align 16", to.pointer));
        }
        let (bytes, suffix) =
            (self.unit.pointer("i8", 0), if self.unit.dialect.typed_pointers { "p0i8" } else { "p0" });
        let as_bytes = |this: &mut Self, variable: &Variable| {
            this.code.view(this.unit, &variable.pointer, [&variable.ty.to_string(), "i8"], 0)
        };
        let (name, source_type, source) = if kind == 1 {
            let Value { text, .. } = self.operand(choices, &Ty::Int(8), Need::Safe);
            (format!("memset.{suffix}.i64"), "i8", text)
        } else {
            (format!("memmove.{suffix}.{suffix}.i64"), bytes.as_str(), as_bytes(self, &from))
        };
        let (to, len) = (as_bytes(self, &to), choices.pick(&[16, 4, 8, 7, 0]));
        self.unit.declarations.insert(format!("declare void @llvm.{name}({bytes}, {source_type}, i64, i1)"));
        self.code
            .effect(format_args!("call void @llvm.{name}({bytes} {to}, {source_type} {source}, i64 {len}, i1 false)"));
    }
}
