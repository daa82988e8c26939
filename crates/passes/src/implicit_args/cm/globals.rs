//! The globals that carry implicit values into subroutines, with their debug info.

use sinter_ir::di::{Kind, dw};
use sinter_ir::{
    Global, GlobalData, GlobalKind, Linkage, Metadata, Module, Name, Node, NodeData, Type, TypeKind, Variable,
};

use super::value::Implicit;

pub(super) fn add_global(module: &mut Module, value: Implicit) -> Global {
    let (name, ty) = (module.name(format!("__imparg_{}", value.name())), value.ty(module));
    let mut data = GlobalData::new(Some(name), ty, 0, GlobalKind::Variable(Variable::new(Some(module.undef(ty)))));
    (data.symbol.linkage, data.symbol.dso_local) = (Linkage::Internal, true);
    if let Some(unit) = compile_unit(module) {
        let description = describe(module, unit, value);
        data.attachments = module.with_attachment(data.attachments, Name::DBG, Some(description));
        list_in_unit(module, unit, description);
    }
    module.add_global(data)
}

/// The first compile unit that asks for debug info.
fn compile_unit(module: &Module) -> Option<Node> {
    let emission_kind = |unit| module.md_as_number(module.node(unit).field("emissionKind")?);
    module
        .named_metadata("llvm.dbg.cu")?
        .iter()
        .copied()
        .find(|&unit| emission_kind(unit).is_some_and(|kind| kind != 0))
}

fn describe(module: &Module, unit: Node, value: Implicit) -> Node {
    let name = module.md_string(format!("__{}", value.name().replace('.', "_")));
    let mut fields = vec![
        ("name", name),
        ("linkageName", name),
        ("scope", unit.into()),
        ("type", describe_type(module, value.ty(module)).into()),
        ("isLocal", module.md_number(1)),
    ];
    fields.extend(module.node(unit).field("file").map(|file| ("file", file)));
    let variable = module.intern_node(NodeData { distinct: true, ..node_data(Kind::GlobalVariable, &fields) });
    let expression = module.intern_node(node_data(Kind::Expression, &[]));
    let fields = [("var", variable.into()), ("expr", expression.into())];
    module.intern_node(node_data(Kind::GlobalVariableExpression, &fields))
}

fn describe_type(module: &Module, ty: Type) -> Node {
    let number = |number: u64| module.md_number(number.into());
    let bits = module.int_width(module.scalar_type(ty)).expect("implicit values are integers").into();
    let name = module.md_string(format!("ui{bits}"));
    let fields = [("name", name), ("size", number(bits)), ("encoding", number(dw::DW_ATE_unsigned))];
    let scalar = module.intern_node(node_data(Kind::BasicType, &fields));
    let &TypeKind::Vector { len, .. } = module.ty(ty) else { return scalar };
    let range = node_data(Kind::Subrange, &[("count", number(len.into())), ("lowerBound", number(0))]);
    let fields = [
        ("tag", number(dw::DW_TAG_array_type)),
        ("baseType", scalar.into()),
        ("size", number(bits * u64::from(len))),
        ("flags", number(dw::DIFlagVector)),
        ("elements", module.tuple([module.intern_node(range)]).into()),
    ];
    module.intern_node(node_data(Kind::CompositeType, &fields))
}

fn list_in_unit(module: &mut Module, unit: Node, description: Node) {
    let mut data = module.node(unit).clone();
    let listed = data.node_field("globals").into_iter().flat_map(|list| module.node(list).nodes());
    data.operands[field_index(Kind::CompileUnit, "globals")] = Some(module.tuple(listed.chain([description])).into());
    module.set_node(unit, data);
}

fn node_data(kind: Kind, fields: &[(&str, Metadata)]) -> NodeData {
    let mut operands = vec![None; kind.fields().len()];
    fields.iter().for_each(|&(name, value)| operands[field_index(kind, name)] = Some(value));
    NodeData { kind: Some(kind), distinct: false, operands: operands.into() }
}

fn field_index(kind: Kind, name: &str) -> usize {
    kind.field_index(name).expect("nodes of this kind have this field")
}
