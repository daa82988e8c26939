//! Walks a parsed module, and makes its global stores non-temporal.
//!
//! ```sh
//! cargo run --example rewrite_module -- examples/audio/kernels.ll
//! ```

use std::error::Error;

use sinter_gpu::Target;
use sinter_ir::{Body, Func, Inst, Module, Op, Type};

/// The plain stores of `body` that go to a buffer.
fn buffer_stores(module: &Module, body: &Body) -> Vec<Inst> {
    let goes_to_buffer = |&inst: &Inst| match (body[inst].op, body.operands(inst)) {
        (Op::Store(_), &[_, pointer]) => {
            module.address_space(module.type_of(body, pointer)) == Some(Target::GLOBAL_SPACE)
        }
        _ => false,
    };
    body.insts().filter(goes_to_buffer).filter(|&store| module.is_simple_access(body, store)).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: rewrite_module FILE.ll")?;
    let mut module = sinter_parser::parse_verified(std::fs::read(path)?, &Default::default())?.module;
    let target = Target::of(&module)?;
    let kernels: Vec<Func> = module.functions().filter(|&func| target.is_kernel(&module, func)).collect();

    let (kind, hint) = (module.name("nontemporal"), module.tuple([module.md_int(Type::I32, 1)]));
    for kernel in kernels {
        // The body is lent out, so that it can change while the rest of the module is read.
        module.edit_body(kernel, |module, body| {
            for store in buffer_stores(module, body) {
                body[store].attachments = module.with_attachment(body[store].attachments, kind, Some(hint));
                let value = module.speller().enter(body).value(body.operand(store, 0));
                eprintln!("@{}: the store of {value} is now non-temporal", module.global_text(kernel));
            }
        });
    }
    module.verify()?;
    module.write_to(&mut std::io::stdout().lock())?;
    Ok(())
}
