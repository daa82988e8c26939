//! A function that is being written: what is in scope, and how operands are found in it.

use super::debug_info::{DebugInfo, Subprogram};
use crate::recipe::Choices;
use crate::types::{Ty, list};
use crate::writer::{Code, Unit};

#[derive(Clone)]
pub(super) struct Value {
    pub(super) text: String,
    pub(super) ty: Ty,
    pub(super) may_be_poison: bool,
}

impl Value {
    pub(super) fn safe(text: impl Into<String>, ty: Ty) -> Self {
        Self { text: text.into(), ty, may_be_poison: false }
    }
}

/// With its type, as most operands are written.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

/// Whether an operand may be poison.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Any,
    Safe,
}

/// Initialised memory, aligned to 16 bytes.
#[derive(Clone)]
pub(super) struct Variable {
    pub(super) pointer: String,
    pub(super) ty: Ty,
    pub(super) is_constant: bool,
}

impl Variable {
    /// What helpers take a pointer to.
    pub(super) fn words() -> Ty {
        Ty::Array(4, Ty::I32.into())
    }

    pub(super) fn any_type(choices: &mut Choices<'_>) -> Ty {
        match choices.below(6) {
            0 | 1 => Ty::number(choices),
            2 | 3 => Self::words(),
            4 => Ty::Array(2, Ty::number(choices).into()),
            _ => Ty::Struct(vec![Ty::number(choices), Ty::Array(2, Ty::number(choices).into())], false),
        }
    }
}

/// A function `i32 (i32 %a, i32 %fuel, [4 x i32]* %words)`, which may call itself while it has fuel.
pub(super) struct Helper {
    pub(super) name: String,
    linkage: &'static str,
    attributes: &'static str,
    /// The attributes of the pointer.
    pub(super) passing: String,
    /// Roughly how many statements a call runs.
    pub(super) cost: u32,
}

impl Helper {
    pub(super) fn new(index: usize, choices: &mut Choices<'_>) -> Self {
        let linkage = choices.pick(&["internal ", "", "linkonce_odr "]);
        let attributes = choices.pick(&["", " alwaysinline", " noinline", " nounwind"]);
        let passing = if choices.one_in(4) { format!(" byval({}) align 16", Variable::words()) } else { String::new() };
        Self { name: format!("@test.f{index}"), linkage, attributes, passing, cost: 0 }
    }
}

/// A branch or a loop that has not been closed yet.
pub(super) struct Region {
    /// How many values and variables were in scope before it.
    pub(super) scope: (usize, usize),
    /// The block after it, with the type and the entries of its phi.
    pub(super) exit: String,
    pub(super) ty: Ty,
    pub(super) entries: Vec<String>,
    /// The arms of a branch that are still to come.
    pub(super) arms: Vec<String>,
    pub(super) cycle: Option<Cycle>,
}

pub(super) struct Cycle {
    pub(super) head: String,
    pub(super) latch: String,
    pub(super) counter: String,
    pub(super) carried: String,
    /// The trip count, if the latch is what tests it.
    pub(super) bound: Option<String>,
}

pub(super) struct Function<'a> {
    pub(super) unit: &'a mut Unit,
    pub(super) code: Code,
    /// The helper that this is, unless it is `@test.main`.
    pub(super) own: Option<&'a Helper>,
    pub(super) helpers: &'a [Helper],
    /// Each with whether anything uses it. The others are observed when they go out of scope.
    pub(super) values: Vec<(Value, bool)>,
    pub(super) variables: Vec<Variable>,
    pub(super) regions: Vec<Region>,
    /// The last instruction that can be repeated, and its result.
    pub(super) last: Option<(String, Value)>,
    pub(super) cost: u32,
    pub(super) is_recursive: bool,
    pub(super) has_called_last_helper: bool,
    subprogram: Option<Subprogram>,
}

/// The most times that a loop runs, and that a helper is on the stack.
pub(super) const REPEATS: u32 = 4;

impl<'a> Function<'a> {
    pub(super) fn new(
        unit: &'a mut Unit,
        debug_info: Option<&DebugInfo>,
        globals: &[Variable],
        helpers: &'a [Helper],
        own: Option<&'a Helper>,
    ) -> Self {
        let mut subprogram = debug_info.map(|info| info.subprogram(unit, own.map_or("main", |own| &own.name[1..])));
        let (mut code, mut variables) = (Code::new(), globals.to_vec());
        if let Some(subprogram) = &mut subprogram {
            subprogram.go_to_line(unit, &mut code, 1);
        }
        let mut parameters = vec![("%c", 8), ("%b", 64), ("%a", 32)];
        if own.is_some() {
            parameters = vec![("%fuel", 32), ("%a", 32)];
            variables.push(Variable { pointer: "%words".to_owned(), ty: Variable::words(), is_constant: false });
        }
        Self {
            unit,
            code,
            own,
            helpers,
            values: parameters.into_iter().map(|(name, width)| (Value::safe(name, Ty::Int(width)), true)).collect(),
            variables,
            regions: Vec::new(),
            last: None,
            cost: 1,
            is_recursive: false,
            has_called_last_helper: false,
            subprogram,
        }
    }

    /// How often the next statement may run in one call.
    pub(super) fn frequency(&self) -> u32 {
        REPEATS.pow(self.regions.iter().filter(|region| region.cycle.is_some()).count() as u32)
    }

    /// Starts a statement.
    pub(super) fn locate(&mut self, choices: &mut Choices<'_>) {
        self.cost += self.frequency();
        let line = choices.below(8);
        if let Some(subprogram) = &mut self.subprogram {
            subprogram.go_to_line(self.unit, &mut self.code, line);
            if let Some((value, _)) = self.values.last().filter(|(value, _)| value.ty == Ty::I32 && line > 3) {
                subprogram.describe(self.unit, &mut self.code, &value.text);
            }
        }
    }

    /// Writes an instruction whose result is only a step on the way to another.
    pub(super) fn step(&mut self, instruction: String, ty: Ty, may_be_poison: bool) -> Value {
        let value = Value { text: self.code.value(&instruction), ty, may_be_poison };
        self.last = (!instruction.contains(" volatile ") && !instruction.contains("@test.f"))
            .then(|| (instruction, value.clone()));
        value
    }

    /// Writes an instruction whose result later statements may use.
    pub(super) fn define(&mut self, instruction: String, ty: Ty, may_be_poison: bool) {
        let value = self.step(instruction, ty, may_be_poison);
        self.values.push((value, false));
    }

    /// The text of a call to an intrinsic, which is declared on the way.
    pub(super) fn intrinsic_call(&mut self, result: &str, name: &str, arguments: &[&Value]) -> String {
        let parameters = list(arguments.iter().map(|argument| argument.ty.to_string()));
        self.unit.declarations.insert(format!("declare {result} @llvm.{name}({parameters})"));
        format!("call {result} @llvm.{name}({})", list(arguments.iter().map(ToString::to_string)))
    }

    fn find(&mut self, choices: &mut Choices<'_>, accepts: impl Fn(&Value) -> bool) -> Option<Value> {
        let mut found: Vec<_> = self.values.iter_mut().filter(|(value, _)| accepts(value)).collect();
        let position = choices.recent(found.len().max(1));
        let (value, is_used) = &mut **found.get_mut(position)?;
        *is_used = true;
        Some(value.clone())
    }

    /// Some value that is in scope.
    pub(super) fn any(&mut self, choices: &mut Choices<'_>, need: Need) -> Value {
        self.find(choices, |value| need == Need::Any || !value.may_be_poison).expect("the parameters are in scope")
    }

    /// A value of type `ty`: one in scope, a constant, or a conversion.
    pub(super) fn operand(&mut self, choices: &mut Choices<'_>, ty: &Ty, need: Need) -> Value {
        let kind = choices.below(8);
        if matches!(kind, 1..=3) {
            return Value::safe(ty.constant(self.unit.dialect, choices), ty.clone());
        }
        let fits = |value: &Value| kind != 7 && value.ty == *ty && (need == Need::Any || !value.may_be_poison);
        self.find(choices, fits).unwrap_or_else(|| {
            let other = self.any(choices, need);
            self.convert(other, ty, choices.one_in(2))
        })
    }

    /// Converts between any two types of numbers, without making poison.
    pub(super) fn convert(&mut self, value: Value, to: &Ty, is_signed: bool) -> Value {
        let (from, poison) = (value.ty.clone(), value.may_be_poison);
        let instruction = match (from.lanes(), to.lanes(), from.is_float(), to.is_float()) {
            _ if from == *to => return value,
            (Some(len), other, ..) if other != Some(len) => {
                let lane = self.step(format!("extractelement {value}, i32 {}", len - 1), from.scalar().clone(), poison);
                return self.convert(lane, to, is_signed);
            }
            (None, Some(len), ..) => {
                let lane = self.convert(value, to.scalar(), is_signed);
                let first = self.step(format!("insertelement {to} poison, {lane}, i32 0"), to.clone(), true);
                format!("shufflevector {first}, {to} poison, <{len} x i32> zeroinitializer")
            }
            (.., true, false) => {
                let name = format!("fpto{}i.sat.{}.{}", if is_signed { 's' } else { 'u' }, to.suffix(), from.suffix());
                self.intrinsic_call(&to.to_string(), &name, &[&value])
            }
            (.., false, true) => format!("{}itofp {value} to {to}", if is_signed { 's' } else { 'u' }),
            (.., true, true) => {
                format!("{} {value} to {to}", if to.width() < from.width() { "fptrunc" } else { "fpext" })
            }
            _ if to.width() < from.width() => format!("trunc {value} to {to}"),
            _ => format!("{} {value} to {to}", if is_signed { "sext" } else { "zext" }),
        };
        self.step(instruction, to.clone(), poison)
    }

    /// The newest safe value as a `ty`, which is what a region or the function gives.
    pub(super) fn outcome(&mut self, ty: &Ty) -> String {
        let (value, is_used) =
            self.values.iter_mut().rfind(|(value, _)| !value.may_be_poison).expect("parameters are safe");
        *is_used |= value.ty == *ty;
        let value = value.clone();
        self.convert(value, ty, false).text
    }

    fn observe(&mut self, value: Value) {
        if let Some(len) = value.ty.lanes() {
            for lane in 0..len {
                let lane = self.step(format!("extractelement {value}, i32 {lane}"), value.ty.scalar().clone(), true);
                self.observe(lane);
            }
            return;
        }
        if value.ty.width() > 64 {
            let high = self.step(format!("lshr {value}, 64"), value.ty.clone(), true);
            let high = self.convert(high, &Ty::I64, false);
            self.observe(high);
        }
        let (name, ty) = if value.ty.is_float() { ("float", Ty::F64) } else { ("int", Ty::I64) };
        let effects =
            if self.unit.dialect.version < 16 { "inaccessiblememonly" } else { "memory(inaccessiblemem: readwrite)" };
        self.unit.declarations.insert(format!("declare void @observe.{name}({ty}) nounwind {effects}"));
        let value = self.convert(value, &ty, false);
        self.code.effect(format_args!("call void @observe.{name}({value})"));
    }

    /// Forgets what came into scope after there were this many values and variables.
    pub(super) fn end_scope(&mut self, (values, variables): (usize, usize)) {
        for (value, _) in self.values.split_off(values).into_iter().filter(|(_, is_used)| !is_used) {
            self.observe(value);
        }
        self.variables.truncate(variables);
        self.last = None;
    }

    /// Adds the function to the module, and returns its cost.
    pub(super) fn finish(mut self) -> u32 {
        let result = self.outcome(&Ty::I32);
        self.end_scope((0, 0));
        self.code.effect(format_args!("ret i32 {result}"));
        let header = match self.own {
            Some(Helper { name, linkage, attributes, passing, .. }) => {
                let words = self.unit.pointer(Variable::words(), 0);
                format!("{linkage}i32 {name}(i32 %a, i32 %fuel, {words}{passing} %words){attributes}")
            }
            None => "i32 @test.main(i32 %a, i64 %b, i8 %c)".to_owned(),
        };
        let debug_info = self.subprogram.map(|subprogram| format!(" !dbg {}", subprogram.node)).unwrap_or_default();
        self.unit.functions.push(format!("define {header}{debug_info} {}", self.code.finish()));
        self.cost * if self.is_recursive { REPEATS } else { 1 }
    }
}
