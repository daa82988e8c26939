//! One work-group of a kernel in which each work-item computes one number.

use std::collections::BTreeSet;

use sinter_gpu::plan::{Arg, Buffer, Launch, ScalarType};
use sinter_gpu::{NdRange, Plan, Target};
use sinter_interp::{Fault, Interpreter, Options, RunError};

/// What is shown for a number that is uninitialised or poison.
pub(crate) const UNDEFINED: i32 = i32::MIN + 1;

pub(crate) struct Kernel {
    target: Target,
    size: u64,
    pub(crate) globals: &'static str,
    /// What stands between the parameters and the body.
    pub(crate) properties: &'static str,
    pub(crate) dynamic_local: u64,
}

/// Declares every function that `text` calls and does not define. Each call must have a line of its own.
fn declarations(text: &str) -> String {
    let declare = |line: &str| {
        let (result, rest) = line.split_once("call ")?.1.split_once(" @")?;
        let (name, arguments) = rest.trim_end().strip_suffix(')')?.split_once('(')?;
        let types = arguments.split(", ").filter_map(|argument| Some(argument.rsplit_once(' ')?.0));
        let declaration = format!("declare {result} @{name}({})\n", types.collect::<Vec<_>>().join(", "));
        (!text.contains(&format!("define {result} @{name}("))).then_some(declaration)
    };
    text.lines().filter_map(declare).collect::<BTreeSet<_>>().into_iter().collect()
}

impl Kernel {
    /// On SPIR, sub-groups have four lanes.
    pub(crate) fn new(target: Target, size: u64) -> Self {
        Self { target, size, globals: "", properties: "", dynamic_local: 0 }
    }

    /// Runs `body`, which gets the local id in `%i`, and leaves an `i32` in `%r`. It may go to `%leave`, which leaves 0.
    pub(crate) fn run(&self, body: &str) -> Result<Vec<i32>, RunError> {
        let (triple, convention, id) = match self.target {
            Target::Spir => ("spir", "spir_kernel", "_Z19get_local_linear_idv"),
            Target::Nvptx => ("nvptx64", "ptx_kernel", "llvm.nvvm.read.ptx.sreg.tid.x"),
            _ => ("amdgcn", "amdgpu_kernel", "llvm.amdgcn.workitem.id.x"),
        };
        let Self { globals, properties, .. } = self;
        let text = format!(
            r#"target triple = "{triple}"
            {globals}
            define {convention} void @k(ptr addrspace(1) %out) {properties} {{
            entry:
              %i = call i32 @{id}()
              %own = getelementptr i32, ptr addrspace(1) %out, i32 %i
              {body}
              store i32 %r, ptr addrspace(1) %own
              ret void
            leave:
              ret void
            }}"#
        );
        let module = sinter_parser::parse(format!("{text}\n{}", declarations(&text))).unwrap();
        module.verify().unwrap();
        let launch =
            Launch::new("k", NdRange::new(&[self.size], Some(&[self.size]), None).unwrap(), [Arg::buffer("out")]);
        let plan = Plan::new(
            [("out", Buffer::new(ScalarType::I32, self.size))],
            [launch.with_dynamic_local(self.dynamic_local)],
        );
        let mut options = Options::default();
        options.sub_group_size = 4;
        let contents = &Interpreter::new(&module, options).run(&plan)?.buffers["out"];
        let numbers = contents.bytes().chunks(4).map(|bytes| i32::from_le_bytes(bytes.try_into().unwrap()));
        // Only the first is told apart.
        let undefined = contents.first_undefined().map(|offset| offset / 4);
        Ok(numbers.enumerate().map(|(at, number)| if Some(at) == undefined { UNDEFINED } else { number }).collect())
    }

    #[track_caller]
    pub(crate) fn gives(&self, body: &str, expected: impl Fn(i32) -> i32) {
        let found = self.run(body).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(found, (0..self.size as i32).map(expected).collect::<Vec<_>>(), "{body}");
    }

    #[track_caller]
    pub(crate) fn fault(&self, body: &str) -> Fault {
        *self.run(body).unwrap_err().fault
    }
}

/// Lets only the work-items for which `test`, such as `ult i32 %i, 3`, holds go on.
pub(crate) fn only(test: &str) -> String {
    format!("%stays = icmp {test}\nbr i1 %stays, label %stay, label %leave\nstay:\n")
}
