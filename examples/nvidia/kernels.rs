//! Two kernels for `nvptx64-nvidia-cuda`, of which the second reads what the first writes.

#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

use core::arch::nvptx::{_block_dim_x, _block_idx_x, _thread_idx_x};

unsafe extern "C" {
    /// From libdevice.
    safe fn __nv_expf(x: f32) -> f32;
}

fn index() -> usize {
    // SAFETY: these only read the thread's own registers.
    unsafe { (_block_idx_x() * _block_dim_x() + _thread_idx_x()) as usize }
}

/// # Safety
/// Both buffers hold `len` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn scale(input: *const f32, output: *mut f32, factor: f32, len: usize) {
    let i = index();
    if i < len {
        unsafe { *output.add(i) = factor * *input.add(i) }
    }
}

/// # Safety
/// Both buffers hold `len` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn sigmoid(input: *const f32, output: *mut f32, len: usize) {
    let i = index();
    if i < len {
        unsafe { *output.add(i) = 1.0 / (1.0 + __nv_expf(-*input.add(i))) }
    }
}
