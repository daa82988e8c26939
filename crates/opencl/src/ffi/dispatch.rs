//! The table of OpenCL's functions, and calling through it.

use opencl_sys::cl_icd::cl_icd_dispatch;

/// The functions of OpenCL. Those that the loader lacks fail with `CL_INVALID_OPERATION`.
#[derive(Clone, Copy)]
pub(crate) struct Driver(pub(crate) &'static cl_icd_dispatch);

impl std::fmt::Debug for Driver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Driver")
    }
}

/// Calls a function that returns its status.
macro_rules! call {
    ($driver:ident.$function:ident($($argument:expr),* $(,)?)) => {{
        let status = match $driver.0.$function {
            Some(function) => function($($argument),*),
            None => opencl_sys::CL_INVALID_OPERATION,
        };
        CallError::check(stringify!($function), status)
    }};
}

pub(super) use call;
