//! A kernel's parameters, and the header that drivers look for.

use sinter_ir::{Attr, AttrKind, Func, Metadata, ParamData, Type, Value};

use super::{Expr, KernelBuilder, Misuse};
use crate::target::Target;

impl KernelBuilder<'_> {
    /// Adds a parameter that takes an integer, a float or a vector of them. Parameters are in the order of their adding.
    pub fn value_param(&mut self, name: &str, ty: Type) -> Expr {
        self.compute(|k| match k.opencl_name(ty) {
            Some(spelled) => Ok(k.add_param(name, ty, spelled)),
            None => Err(Misuse::operand(
                "value_param",
                "an integer of 8 to 64 bits, a float or a vector of 2, 3, 4, 8 or 16 of them",
                k.spell(ty),
            )),
        })
    }

    pub(super) fn pointer_param(
        &mut self,
        operation: &'static str,
        name: &str,
        element: Type,
        space: u32,
    ) -> Result<Value, Misuse> {
        self.size_of(operation, element)?;
        let spelled = format!("{}*", self.opencl_name(element).as_deref().unwrap_or("void"));
        Ok(self.add_param(name, self.module.pointer_to(element, space), spelled))
    }

    fn add_param(&mut self, name: &str, ty: Type, spelled: String) -> Value {
        self.params.push((ParamData { ty, name: self.local_name(name) }, spelled));
        self.body.set_params(self.params.iter().map(|param| param.0));
        self.body.params().next_back().expect("one was just added").into()
    }

    fn opencl_name(&self, ty: Type) -> Option<String> {
        sinter_spirv::type_name(self.module, ty, false).filter(|_| ty != Type::VOID)
    }

    pub(super) fn add_header(&mut self) -> Func {
        let module = &mut *self.module;
        let types: Vec<Type> = self.params.iter().map(|param| param.0.ty).collect();
        let attrs = module.function_attr_list([AttrKind::Convergent, AttrKind::NoUnwind].map(Attr::from));
        let func =
            module.add_function(&self.name, module.function_type(Type::VOID, &types), self.target.kernel_conv(), attrs);
        if self.target != Target::Spir {
            return func;
        }
        // OpenCL's drivers find no kernel without these.
        let column = |entry: &dyn Fn(Type, &str) -> Metadata| {
            module.tuple(self.params.iter().map(|(param, spelled)| entry(param.ty, spelled)))
        };
        let names = column(&|_, spelled| module.md_string(spelled));
        let lists = [
            ("addr_space", column(&|ty, _| module.md_int(Type::I32, module.address_space(ty).unwrap_or(0).into()))),
            ("access_qual", column(&|_, _| module.md_string("none"))),
            ("type", names),
            ("base_type", names),
            ("type_qual", column(&|_, _| module.md_string(""))),
        ];
        for (kind, list) in lists {
            let kind = module.name(format!("kernel_arg_{kind}"));
            module[func].attachments = module.with_attachment(module[func].attachments, kind, Some(list));
        }
        func
    }
}
