//! `compile MODULE [OPTION]...` hands a module to libNVVM, and prints the PTX.

use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null_mut;

type Program = *mut c_void;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetText = unsafe extern "C" fn(Program, *mut u8) -> c_int;

#[link(name = "nvvm")]
unsafe extern "C" {
    fn nvvmCreateProgram(program: *mut Program) -> c_int;
    fn nvvmAddModuleToProgram(program: Program, module: *const u8, size: usize, name: *const c_char) -> c_int;
    fn nvvmVerifyProgram(program: Program, count: c_int, options: *const *const c_char) -> c_int;
    fn nvvmCompileProgram(program: Program, count: c_int, options: *const *const c_char) -> c_int;
    fn nvvmGetCompiledResultSize(program: Program, size: *mut usize) -> c_int;
    fn nvvmGetCompiledResult(program: Program, text: *mut u8) -> c_int;
    fn nvvmGetProgramLogSize(program: Program, size: *mut usize) -> c_int;
    fn nvvmGetProgramLog(program: Program, text: *mut u8) -> c_int;
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let module = std::fs::read(arguments.next().ok_or("usage: compile MODULE [OPTION]...")?)?;
    let options = arguments.map(CString::new).collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<*const c_char> = options.iter().map(|option| option.as_ptr()).collect();
    let (count, mut program) = (pointers.len().try_into()?, null_mut());

    // SAFETY: each pointer is to what `nvvm.h` asks for, and lives until the end.
    unsafe {
        if nvvmCreateProgram(&raw mut program) == 0
            && nvvmAddModuleToProgram(program, module.as_ptr(), module.len(), c"module".as_ptr()) == 0
            && nvvmVerifyProgram(program, count, pointers.as_ptr()) == 0
            && nvvmCompileProgram(program, count, pointers.as_ptr()) == 0
        {
            print!("{}", text(program, nvvmGetCompiledResultSize, nvvmGetCompiledResult));
            return Ok(());
        }
        eprintln!("{}", text(program, nvvmGetProgramLogSize, nvvmGetProgramLog));
    }
    Err("libNVVM refuses the module".into())
}

/// # Safety
/// `get` writes at most as many bytes as `size` gives.
unsafe fn text(program: Program, size: GetSize, get: GetText) -> String {
    let mut len = 0;
    unsafe { size(program, &raw mut len) };
    let mut bytes = vec![0; len];
    unsafe { get(program, bytes.as_mut_ptr()) };
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()
}
