//! Mapping instructions, bodies and the headers of globals.

use smallvec::SmallVec;

use super::Remapper;
use crate::body::{Body, InstData};
use crate::global::{GlobalData, GlobalKind};
use crate::handle::{Block, Global, Inst};
use crate::op::{Bundle, Call, DebugOp, Op};
use crate::value::{Value, ValueKind};

impl Remapper<'_> {
    /// Maps an operand; local values stay as they are.
    pub fn value(&mut self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Inst(_) | ValueKind::Param(_) | ValueKind::Block(_) => value,
            ValueKind::Const(constant) => self.constant(constant).into(),
            ValueKind::Node(node) => self.node(node).into(),
            ValueKind::String(text) => Value::string(self.name(text)),
        }
    }

    /// Maps all of an instruction but its operands.
    pub fn inst(&mut self, data: InstData) -> InstData {
        let InstData { op, ty, flags, name, loc, attachments } = data;
        InstData {
            op: self.op(op),
            ty: self.ty(ty),
            flags,
            name: name.map(|name| self.name(name)),
            loc: loc.map(|loc| self.node(loc)),
            attachments: self.attachments(attachments),
        }
    }

    pub(super) fn op(&mut self, mut op: Op) -> Op {
        if !self.crosses_modules() {
            return op;
        }
        match &mut op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => *call = self.call(*call),
            Op::Alloca { ty, .. } | Op::Gep(ty) => *ty = self.ty(*ty),
            Op::Load(access) | Op::Store(access) | Op::CmpXchg(access, _) | Op::AtomicRmw(_, access) => {
                self.rename(&mut access.scope);
            }
            Op::Fence(_, scope) => self.rename(scope),
            Op::ExtractValue(path) | Op::InsertValue(path) => *path = self.to.index_path(self.from.indices(*path)),
            Op::Debug(DebugOp { call: Some((attrs, _)), .. }) => *attrs = self.attr_list(*attrs),
            _ => {}
        }
        op
    }

    fn call(&mut self, call: Call) -> Call {
        let bundles = call.bundles.map(|bundles| {
            let renamed = self.from.bundles(bundles).iter().map(|&old| Bundle { tag: self.name(old.tag), ..old });
            self.to.bundle_list(&renamed.collect::<SmallVec<[_; 4]>>())
        });
        Call { ty: self.ty(call.ty), attrs: self.attr_list(call.attrs), bundles, ..call }
    }

    /// Maps a body where it is, so its handles stay valid.
    pub fn body(&mut self, body: &mut Body) {
        for param in body.params() {
            body[param].ty = self.ty(body[param].ty);
            self.rename(&mut body[param].name);
        }
        for block in body.blocks().collect::<Vec<Block>>() {
            body.set_name(block, body.name(block).map(|name| self.name(name)));
        }
        body.rekey_addressed_blocks(|key| self.name(key));
        for inst in body.insts().collect::<Vec<Inst>>() {
            body[inst] = self.inst(body[inst]);
            body.map_operands(inst, |operand| self.value(operand));
        }
    }

    /// Maps what a global is, short of [its contents](Self::global_contents), which may mention other globals.
    pub(crate) fn global_header(&mut self, data: &GlobalData) -> GlobalData {
        let mut data = data.clone();
        data.value_type = self.ty(data.value_type);
        let symbol = &mut data.symbol;
        for name in [&mut data.name, &mut symbol.section, &mut symbol.partition, &mut symbol.comdat] {
            self.rename(name);
        }
        match &mut data.kind {
            GlobalKind::Variable(variable) => {
                variable.attrs = self.attr_set(variable.attrs);
                self.rename(&mut variable.code_model);
            }
            GlobalKind::Function(function) => {
                function.attrs = self.attr_list(function.attrs);
                self.rename(&mut function.gc);
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
        }
        data
    }

    /// A mapped copy of the body that `global` has, if it has one.
    pub(crate) fn body_of(&mut self, global: Global) -> Option<Body> {
        let mut body = self.from.body(self.from.as_func(global)?)?.clone();
        self.body(&mut body);
        Some(body)
    }

    /// Maps the constants and metadata of a global.
    pub(crate) fn global_contents(&mut self, data: &mut GlobalData) {
        data.kind.operands_mut().for_each(|operand| *operand = self.constant(*operand));
        data.attachments = self.attachments(data.attachments);
    }
}
