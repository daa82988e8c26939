//! What globals tell the linker.

use sinter_ir::{ComdatKind, DllStorage, Linkage, TlsModel, UnnamedAddr, Visibility};

use super::coded;

coded! { Linkage, "linkage":
    0 or 5 | 6 | 15 => External, 2 => Appending, 3 => Internal, 7 => ExternWeak, 8 => Common,
    9 or 13 | 14 => Private, 12 => AvailableExternally, 16 or 1 => Weak, 17 or 10 => WeakOdr, 18 or 4 => LinkOnce,
    19 or 11 => LinkOnceOdr,
}
coded! { Visibility, "visibility": 0 => Default, 1 => Hidden, 2 => Protected, }
coded! { DllStorage, "DLL storage class": 1 => Import, 2 => Export, }
coded! { UnnamedAddr, "kind of `unnamed_addr`": 1 => Global, 2 => Local, }
coded! { TlsModel, "thread-local model": 1 => GeneralDynamic, 2 => LocalDynamic, 3 => InitialExec, 4 => LocalExec, }
coded! { ComdatKind, "kind of comdat": 1 => Any, 2 => ExactMatch, 3 => Largest, 4 => NoDeduplicate, 5 => SameSize, }

/// From code 1.
pub(crate) const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];
