//! The kinds of memory, which need not be told by the address spaces of pointers.

/// Who may reach an object.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Sharing {
    #[default]
    Private,
    Constant,
    Local,
    Global,
}
