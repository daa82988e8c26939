//! The handles of a driver's objects, each kind with a type of its own.

use std::ffi::c_void;
use std::ops::Deref;

use super::dispatch::{Driver, call};
use super::status::CallError;

macro_rules! handles {
    ($($name:ident)*) => {$(
        /// It has the layout of the pointer that it stands for, so a slice of them is a list that a driver takes.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub(crate) struct $name(usize);

        impl $name {
            pub(crate) fn from_raw(raw: *mut c_void) -> Self {
                Self(raw.expose_provenance())
            }

            pub(crate) fn raw(self) -> *mut c_void {
                std::ptr::with_exposed_provenance_mut(self.0)
            }
        }

        impl From<usize> for $name {
            fn from(address: usize) -> Self {
                Self::from_raw(std::ptr::with_exposed_provenance_mut(address))
            }
        }
    )*};
}

handles!(Platform DeviceId Context Queue Mem Program Kernel Event);

/// An object that lives for as long as someone has a reference to it.
pub(crate) trait Counted: Copy {
    fn retain(self, driver: Driver) -> Result<(), CallError>;
    fn release(self, driver: Driver) -> Result<(), CallError>;
}

macro_rules! counted {
    ($($name:ident: $retain:ident, $release:ident;)*) => {$(
        impl Counted for $name {
            fn retain(self, driver: Driver) -> Result<(), CallError> {
                // SAFETY: the handle is alive.
                unsafe { call!(driver.$retain(self.raw())) }
            }

            fn release(self, driver: Driver) -> Result<(), CallError> {
                // SAFETY: the handle is alive.
                unsafe { call!(driver.$release(self.raw())) }
            }
        }
    )*};
}

counted! {
    Context: clRetainContext, clReleaseContext;
    Queue: clRetainCommandQueue, clReleaseCommandQueue;
    Mem: clRetainMemObject, clReleaseMemObject;
    Program: clRetainProgram, clReleaseProgram;
    Kernel: clRetainKernel, clReleaseKernel;
    Event: clRetainEvent, clReleaseEvent;
}

/// One reference to an object, which is given back when this is dropped.
#[derive(Debug)]
pub(crate) struct Owned<T: Counted> {
    driver: Driver,
    handle: T,
}

impl<T: Counted> Owned<T> {
    /// Takes over the reference with which an object was made.
    pub(super) fn adopt(driver: Driver, handle: T) -> Self {
        Self { driver, handle }
    }

    /// Takes a new reference to an object that is alive.
    pub(crate) fn retain(driver: Driver, handle: T) -> Result<Self, CallError> {
        handle.retain(driver).map(|()| Self { driver, handle })
    }
}

impl<T: Counted> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Counted> Drop for Owned<T> {
    fn drop(&mut self) {
        // Nothing could be done about a failure.
        let _ = self.handle.release(self.driver);
    }
}
