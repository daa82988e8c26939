//! Reading a module as LLVM's tools do: it is valid, or there is no module.

use std::io::{self, Read, Seek, SeekFrom};

use sinter_ir::{Module, VerifyErrors};

use crate::bodies::{File, InFile};
use crate::error::Fault;
use crate::outline::Outline;
use crate::{MAX_INPUT, Options, ParseError, foreign, module, parse_with, read};

/// How much of a file is read at a time: little enough to stay in the processor's cache until it is parsed.
const PIECE: usize = 1 << 17;

/// A module that has passed the verifier.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verified {
    /// The module.
    pub module: Module,
    /// Why its debug info was dropped, if it was. This deserves a warning.
    pub dropped_debug_info: Option<VerifyErrors>,
    /// What made its typed pointers be read as opaque ones, if something did. This deserves a warning too, since a
    /// consumer of typed pointers will refuse the module.
    pub made_opaque_by: Option<ParseError>,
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
    let text = text.as_ref();
    let (mut module, made_opaque_by) = read(text, options)?;
    let errors = match module.verify_or_strip_debug_info() {
        Ok(dropped_debug_info) => return Ok(Verified { module, dropped_debug_info, made_opaque_by }),
        Err(errors) => errors,
    };
    if module.dialect.typed_pointers
        && let Ok(mut module) = parse_with(text, &Options { opaque_pointers: true })
        && let Ok(dropped_debug_info) = module.verify_or_strip_debug_info()
    {
        return Ok(Verified { module, dropped_debug_info, made_opaque_by: first_fault(text, &errors) });
    }
    Err(errors.into())
}

/// As [`parse_verified`], for all the text of a file. Function bodies are read a few at a time, so a large module needs
/// less memory and less time. Text that has a fault is read once more, whole, to find its place.
///
/// ```
/// let file = std::io::Cursor::new("define void @f() {\n  ret void\n}\n");
/// assert!(sinter_parser::read_verified(file, &Default::default())??.module.find_function("f").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_verified(mut file: impl Read + Seek, options: &Options) -> io::Result<Result<Verified, ReadError>> {
    read_file(&mut file, options)
}

fn read_file(file: &mut dyn File, options: &Options) -> io::Result<Result<Verified, ReadError>> {
    let len = usize::try_from(file.seek(SeekFrom::End(0))?).unwrap_or(usize::MAX);
    file.rewind()?;
    let outline = if len <= MAX_INPUT { Outline::read(file, len, PIECE)? } else { None };
    let Some(outline) = outline else { return Ok(Err(foreign::too_large().into())) };
    if let Some(verified) = read_in_pieces(file, outline, PIECE, options) {
        return Ok(Ok(verified));
    }
    let mut text = Vec::with_capacity(len);
    file.rewind()?;
    file.take(MAX_INPUT as u64 + 1).read_to_end(&mut text)?;
    Ok(parse_verified(text, options))
}

/// Gives `None` if there is an error or a warning that names a place in the text, or the outline was a wrong guess.
fn read_in_pieces(file: &mut dyn File, outline: Outline, batch: usize, options: &Options) -> Option<Verified> {
    foreign::refuse_by_form(&outline.text).ok()?;
    let mut read = |typed| module::read(&outline.text, Some(InFile { file, cuts: &outline.cuts, batch }), typed).ok();
    let typed = if options.opaque_pointers { None } else { read(true) };
    let opaque = || read(false).filter(|opaque| options.opaque_pointers || !opaque.spells_typed_pointers);
    let mut module = typed.or_else(opaque)?.module;
    drop(outline);
    let dropped_debug_info = module.verify_or_strip_debug_info().ok()?;
    Some(Verified { module, dropped_debug_info, made_opaque_by: None })
}

fn first_fault(text: &[u8], errors: &VerifyErrors) -> Option<ParseError> {
    let finding = errors.findings().iter().find(|finding| !finding.fault.is_debug_info())?;
    Some(match module::place_of(text, finding.site) {
        Some(at) => Fault::new(at..at + 1, finding.message.clone()).locate(text),
        None => ParseError::of_whole_input(finding.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::{Options, Outline, ReadError, parse_verified, read_in_pieces};

    #[test]
    fn what_llvm_prints_needs_no_second_reading() {
        let texts =
            [include_str!("../tests/round_trip/debug-records.ll"), include_str!("../tests/round_trip/exceptions.ll")];
        for (text, piece) in texts.into_iter().flat_map(|text| [1, 200, usize::MAX >> 16].map(|piece| (text, piece))) {
            let outline = Outline::read(&mut text.as_bytes(), text.len(), piece).unwrap().unwrap();
            assert_eq!(outline.cuts.len(), text.matches("\ndefine ").count());
            let read = read_in_pieces(&mut std::io::Cursor::new(text), outline, piece, &Options::default());
            assert_eq!(read.unwrap().module.to_string(), text);
        }
    }

    #[test]
    fn pointers_stay_typed_only_if_that_is_valid() {
        let read =
            |result: &str| parse_verified(format!("define {result} @f(i8* %p) {{ ret i8* %p }}"), &Options::default());
        assert!(read("i8*").unwrap().module.dialect.typed_pointers);
        assert!(!read("i32*").unwrap().module.dialect.typed_pointers);
        assert!(matches!(read("i32"), Err(ReadError::Invalid(errors)) if errors.to_string().contains("`i8*`")));
    }

    #[test]
    fn the_line_that_makes_pointers_opaque_is_named() {
        let line = |statement: &str| {
            let text = format!("define i8* @f(i8* %p, i32* %q) {{\n  %a = add i8 1, 2\n  {statement}\n}}");
            parse_verified(text, &Options::default()).unwrap().made_opaque_by.map(|cause| cause.line().unwrap())
        };
        assert_eq!(line("ret i8* %p"), None);
        assert_eq!(line("ret i32* %q"), Some(3), "the verifier decides");
        assert_eq!(line("store i32 0, i8* %p\n  ret i8* %p"), Some(3), "the parser decides");
        assert_eq!(line("%b = or disjoint i8 1, 2\n  ret i8* %p"), Some(3), "the version decides");
        assert_eq!(line("%b = add i8 1, 2\n  ret ptr %p"), Some(4));
        assert_eq!(parse_verified("declare ptr @f()", &Options::default()).unwrap().made_opaque_by, None);
    }

    #[test]
    fn debug_info_without_a_version_is_dropped() {
        let text = "declare !dbg !0 void @f()\n!0 = !DISubprogram(spFlags: 0)";
        let read = parse_verified(text, &Options::default()).unwrap();
        assert_eq!(read.dropped_debug_info.unwrap().findings()[0].fault, sinter_ir::Fault::DebugVersion);
        assert_eq!(read.module.subprogram(read.module.find_function("f").unwrap()), None);
    }
}
