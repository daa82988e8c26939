//! The codes with which a driver refuses a call.

use std::fmt;

use opencl_sys::*;

/// A call that the driver refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct CallError {
    /// The function, such as `clBuildProgram`.
    pub function: &'static str,
    /// The error code.
    pub status: i32,
}

impl CallError {
    pub(super) fn check(function: &'static str, status: cl_int) -> Result<(), Self> {
        if status == CL_SUCCESS { Ok(()) } else { Err(Self { function, status }) }
    }

    /// The name of the code, if it is one that sinter's calls can get.
    fn status_name(self) -> Option<&'static str> {
        macro_rules! name_among {
            ($($code:ident)*) => {
                match self.status {
                    $($code => Some(stringify!($code)),)*
                    _ => None,
                }
            };
        }
        name_among! {
            CL_DEVICE_NOT_AVAILABLE CL_COMPILER_NOT_AVAILABLE CL_MEM_OBJECT_ALLOCATION_FAILURE CL_OUT_OF_RESOURCES
            CL_OUT_OF_HOST_MEMORY CL_PROFILING_INFO_NOT_AVAILABLE CL_BUILD_PROGRAM_FAILURE
            CL_MISALIGNED_SUB_BUFFER_OFFSET CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST CL_INVALID_VALUE
            CL_INVALID_BINARY CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM_EXECUTABLE CL_INVALID_KERNEL_NAME
            CL_INVALID_KERNEL_DEFINITION CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE CL_INVALID_ARG_SIZE
            CL_INVALID_MEM_OBJECT CL_INVALID_SAMPLER CL_INVALID_KERNEL_ARGS CL_INVALID_WORK_GROUP_SIZE
            CL_INVALID_WORK_ITEM_SIZE CL_INVALID_GLOBAL_OFFSET CL_INVALID_GLOBAL_WORK_SIZE CL_INVALID_OPERATION
            CL_INVALID_BUFFER_SIZE
        }
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status_name() {
            Some(name) => write!(f, "`{}` fails with {name}", self.function),
            None => write!(f, "`{}` fails with error {}", self.function, self.status),
        }
    }
}
