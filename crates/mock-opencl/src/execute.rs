//! Running one launch on the interpreter.

use std::sync::Arc;

use sinter_gpu::plan::{Arg, Buffer, Launch, Scalar, ScalarType};
use sinter_gpu::{NdRange, Plan};
use sinter_interp::{Interpreter, Val};
use sinter_ir::{Module, Type};

use crate::world::{Memory, View};

/// A plan starts from fresh buffers, so it first has each one filled by a call back to us.
const UPLOAD: &str = "
declare spir_func void @fill(ptr addrspace(1), i64)
define spir_kernel void @upload(ptr addrspace(1) %to, i64 %index) {
  call spir_func void @fill(ptr addrspace(1) %to, i64 %index)
  ret void
}";

pub(crate) enum Value {
    Buffer(View),
    Bytes(Vec<u8>),
}

/// `module` with what [`run`] needs.
pub(crate) fn prepared(mut module: Module) -> Module {
    module.link(&sinter_parser::parse(UPLOAD).unwrap(), &Default::default()).unwrap();
    module
}

pub(crate) fn run(module: &Module, kernel: &str, range: NdRange, values: &[Value]) {
    let (mut memories, mut args) = (Vec::<&Memory>::new(), Vec::new());
    for (value, &ty) in values.iter().zip(&module.signature(module.find_function(kernel).unwrap()).params) {
        args.push(match value {
            Value::Buffer(view) => {
                let index =
                    memories.iter().position(|known| Arc::ptr_eq(known, &view.memory)).unwrap_or(memories.len());
                memories.extend((index == memories.len()).then_some(&view.memory));
                Arg::buffer_at(index.to_string(), view.offset as u64)
            }
            Value::Bytes(bytes) => {
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Arg::scalar(Scalar::from_bits(if ty == Type::I32 { ScalarType::I32 } else { ScalarType::I64 }, bits))
            }
        });
    }
    let mut plan = Plan::default();
    for (index, memory) in memories.iter().enumerate() {
        plan.buffers.insert(index.to_string(), Buffer::new(ScalarType::U8, memory.lock().unwrap().len() as u64));
        let args = [Arg::buffer(index.to_string()), Arg::scalar(index as u64)];
        plan.launches.push(Launch::new("upload", NdRange::new(&[1], None, None).unwrap(), args));
    }
    plan.launches.push(Launch::new(kernel, range, args));

    let mut interpreter = Interpreter::new(module, Default::default());
    interpreter.define("fill", |host, args| {
        let [Val::Pointer(to), Val::Int(index)] = args else { unreachable!("`upload` passes these") };
        host.write(*to, &memories[index.low_u64() as usize].lock().unwrap())?;
        Ok(Val::Void)
    });
    for (index, contents) in interpreter.run(&plan).unwrap().buffers {
        memories[index.parse::<usize>().unwrap()].lock().unwrap().copy_from_slice(contents.bytes());
    }
}
