//! Reading a module as LLVM's tools do: it is valid, or there is no module.

use sinter_ir::{Module, VerifyErrors};

use crate::{Options, ParseError, parse_with};

/// A module that has passed the verifier.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verified {
    /// The module.
    pub module: Module,
    /// Why its debug info was dropped, if it was. This deserves a warning.
    pub dropped_debug_info: Option<VerifyErrors>,
}

/// Why text is not a valid module.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It cannot be parsed.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// It breaks a rule of the verifier.
    #[error(transparent)]
    Invalid(#[from] VerifyErrors),
}

/// Parses and verifies a module. Invalid debug info is dropped, and text whose typed pointers disagree about what they
/// point to is read with opaque ones.
///
/// ```
/// let verified = sinter_parser::parse_verified("define void @f() { ret void }", &Default::default())?;
/// assert!(verified.module.find_function("f").is_some() && verified.dropped_debug_info.is_none());
/// assert!(sinter_parser::parse_verified("define i32 @f() { ret void }", &Default::default()).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse_verified(text: impl AsRef<[u8]>, options: &Options) -> Result<Verified, ReadError> {
    let module = parse_with(&text, options)?;
    let has_typed_pointers = module.dialect.typed_pointers;
    let mut verdict = verify(module);
    if verdict.is_err()
        && has_typed_pointers
        && let Ok(Ok(opaque)) = parse_with(&text, &Options { opaque_pointers: true }).map(verify)
    {
        verdict = Ok(opaque);
    }
    Ok(verdict?)
}

fn verify(mut module: Module) -> Result<Verified, VerifyErrors> {
    let dropped_debug_info = module.verify().err();
    match dropped_debug_info {
        Some(errors) if !errors.is_only_debug_info() => return Err(errors),
        Some(_) => {
            module.strip_debug_info();
            // Code may have used the result of a malformed debug call.
            module.verify()?;
        }
        None => {}
    }
    Ok(Verified { module, dropped_debug_info })
}

#[cfg(test)]
mod tests {
    use super::{Options, ReadError, parse_verified};

    #[test]
    fn pointers_stay_typed_only_if_that_is_valid() {
        let read =
            |result: &str| parse_verified(format!("define {result} @f(i8* %p) {{ ret i8* %p }}"), &Options::default());
        assert!(read("i8*").unwrap().module.dialect.typed_pointers);
        assert!(!read("i32*").unwrap().module.dialect.typed_pointers);
        assert!(matches!(read("i32"), Err(ReadError::Invalid(errors)) if errors.to_string().contains("`i8*`")));
    }

    #[test]
    fn debug_info_without_a_version_is_dropped() {
        let text = "declare !dbg !0 void @f()\n!0 = !DISubprogram(spFlags: 0)";
        let read = parse_verified(text, &Options::default()).unwrap();
        assert_eq!(read.dropped_debug_info.unwrap().findings()[0].fault, sinter_ir::Fault::DebugVersion);
        assert_eq!(read.module.subprogram(read.module.find_function("f").unwrap()), None);
    }
}
