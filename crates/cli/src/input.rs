//! Reading files and modules, and telling the user what is wrong with them.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use sinter_gpu::nvvm;
use sinter_ir::{Dialect, Feature, Module, VerifyErrors};
use sinter_parser::{Options, ParseError, ReadError, Verified};

use crate::failure::{Failure, say};
use crate::format::has_extension;
use crate::specialize::Specialization;

/// How many bytes of a long line are shown on each side of an error.
const CONTEXT: usize = 50;

/// What messages call the input at `path`.
pub(crate) fn name(path: &Path) -> Cow<'_, str> {
    if path == "-" { "<stdin>".into() } else { path.to_string_lossy() }
}

/// The bytes of a file, or of standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let (mut bytes, limit) = (Vec::new(), sinter_parser::MAX_INPUT as u64);
    let mut fill = || {
        if path == "-" {
            return std::io::stdin().take(limit + 1).read_to_end(&mut bytes).map(|len| len as u64);
        }
        let file = File::open(path)?;
        match file.metadata()?.len() {
            len if len > limit => Ok(len),
            len => {
                bytes.reserve_exact(len as usize);
                file.take(limit + 1).read_to_end(&mut bytes).map(|len| len as u64)
            }
        }
    };
    match fill() {
        Ok(len) if len <= limit => Ok(bytes),
        Ok(_) => Err(Failure::error(format!("{} is larger than the limit of 2 GiB", name(path)))),
        Err(error) => Err(cannot_read(path, error)),
    }
}

/// Reads a module and verifies it.
pub(crate) fn load_module(path: &Path, options: &Options, spec: &Specialization) -> Result<Module, Failure> {
    match open_text(path) {
        Some(file) => load_text(path, file, options, spec),
        None => load_whole(path, &read(path)?, options, spec),
    }
}

fn load_text(path: &Path, file: File, options: &Options, spec: &Specialization) -> Result<Module, Failure> {
    let verified = sinter_parser::read_verified(file, options).map_err(|error| cannot_read(path, error))?;
    // Only an error shows a piece of the text.
    let text = if verified.is_ok() { Vec::new() } else { read(path)? };
    let mut module = from_text(path, &text, verified)?;
    spec.apply(&mut module)?;
    Ok(module)
}

/// The file at `path`, if it holds text and can be read more than once, as a pipe cannot.
fn open_text(path: &Path) -> Option<File> {
    let (mut file, mut magic) = ((path != "-" && path.is_file()).then(|| File::open(path))?.ok()?, [0; 4]);
    file.read_exact(&mut magic).ok()?;
    let len = file.metadata().ok()?.len();
    let is_text = !is_spirv(path, &magic) && !is_bitcode(path, &magic);
    (is_text && (1..=sinter_parser::MAX_INPUT as u64).contains(&len)).then_some(file)
}

fn cannot_read(path: &Path, error: std::io::Error) -> Failure {
    Failure::error(format!("cannot read {}: {error}", name(path)))
}

/// Reads a module that is to be linked into `program`, and verifies it. With `only_needed`, bitcode is decoded only as
/// far as `program` leads, unless there are specialisation constants to look for.
///
/// If it is libdevice, `program` is made to call it for what NVPTX has no instructions for.
pub(crate) fn load_library(
    path: &Path,
    program: &mut Module,
    only_needed: bool,
    spec: &Specialization,
) -> Result<Module, Failure> {
    let library = match open_text(path) {
        Some(file) => load_text(path, file, &Options::default(), spec)?,
        None => {
            let bytes = read(path)?;
            if only_needed && is_bitcode(path, &bytes) && spec.is_empty() {
                return load_needed(path, &bytes, program);
            }
            load_whole(path, &bytes, &Options::default(), spec)?
        }
    };
    if library.triple == nvvm::LIBDEVICE_TRIPLE {
        nvvm::call_libdevice(program);
    }
    Ok(library)
}

fn load_needed(path: &Path, bitcode: &[u8], program: &mut Module) -> Result<Module, Failure> {
    let library = from_bitcode(path, sinter_bitcode::Lazy::open(bitcode))?;
    if library.triple() == nvvm::LIBDEVICE_TRIPLE {
        nvvm::call_libdevice(program);
    }
    verified(path, from_bitcode(path, library.read_needed_by(program))?)
}

fn load_whole(path: &Path, text: &[u8], options: &Options, spec: &Specialization) -> Result<Module, Failure> {
    let mut module = if is_spirv(path, text) {
        decode(path, text, spec)?
    } else if is_bitcode(path, text) {
        let module = verified(path, from_bitcode(path, sinter_bitcode::read(text))?)?;
        if options.opaque_pointers { with_opaque_pointers(path, module)? } else { module }
    } else {
        from_text(path, text, sinter_parser::parse_verified(text, options))?
    };
    spec.apply(&mut module)?;
    Ok(module)
}

fn with_opaque_pointers(path: &Path, module: Module) -> Result<Module, Failure> {
    if !module.dialect.typed_pointers {
        return Ok(module);
    }
    let dialect = Dialect::llvm(module.dialect.version.max(Feature::OpaquePointers.since()));
    module.converted_to(dialect).map_err(|error| Failure::error(format!("{}: {error}", name(path))))
}

fn from_text(path: &Path, text: &[u8], read: Result<Verified, ReadError>) -> Result<Module, Failure> {
    let verified = read.map_err(|error| match error {
        ReadError::Parse(error) => parse_failure(path, text, &error),
        ReadError::Invalid(errors) => invalid(path, &errors),
        other => Failure::error(format!("{}: {other}", name(path))),
    })?;
    if let Some(cause) = verified.made_opaque_by {
        let line = cause.line().map(|line| format!(":{line}")).unwrap_or_default();
        let (name, cause) = (name(path), cause.message());
        say(format_args!("warning: {name}{line}: reading the typed pointers as opaque ones: {cause}"));
    }
    warn_of_dropped_debug_info(path, verified.dropped_debug_info);
    Ok(verified.module)
}

fn verified(path: &Path, mut module: Module) -> Result<Module, Failure> {
    warn_of_dropped_debug_info(path, module.verify_or_strip_debug_info().map_err(|errors| invalid(path, &errors))?);
    Ok(module)
}

fn invalid(path: &Path, errors: &VerifyErrors) -> Failure {
    Failure::error(format!("{} is not valid IR:\n{errors}", name(path)))
}

fn warn_of_dropped_debug_info(path: &Path, errors: Option<VerifyErrors>) {
    if let Some(errors) = errors {
        say(format_args!("warning: {}: dropping invalid debug info:\n{errors}", name(path)));
    }
}

fn is_bitcode(path: &Path, bytes: &[u8]) -> bool {
    sinter_bitcode::is_bitcode(bytes) || bytes.len() < 4 && has_extension(path, "bc")
}

fn from_bitcode<T>(path: &Path, read: Result<T, sinter_bitcode::ReadError>) -> Result<T, Failure> {
    read.map_err(|error| Failure::error(format!("{}: cannot read the bitcode {error}", name(path))))
}

/// Reads a module without verifying it.
pub(crate) fn parse_module(path: &Path, options: &Options, spec: &Specialization) -> Result<Module, Failure> {
    let text = read(path)?;
    if is_spirv(path, &text) {
        return decode(path, &text, spec);
    }
    if is_bitcode(path, &text) {
        return from_bitcode(path, sinter_bitcode::read(&text));
    }
    sinter_parser::parse_with(&text, options).map_err(|error| parse_failure(path, &text, &error))
}

/// A binary that is cut off ahead of its magic number would otherwise pass for the text of an empty module.
fn is_spirv(path: &Path, bytes: &[u8]) -> bool {
    sinter_spirv::is_binary(bytes) || bytes.len() < 4 && has_extension(path, "spv")
}

fn decode(path: &Path, bytes: &[u8], spec: &Specialization) -> Result<Module, Failure> {
    let decoded = spec.decode(bytes).map_err(|error| Failure::error(format!("{}: {error}", name(path))))?;
    decoded.warnings.iter().for_each(|warning| say(format_args!("warning: {}: {warning}", name(path))));
    Ok(decoded.module)
}

/// Reads a launch plan.
pub(crate) fn load_plan(path: &Path) -> Result<sinter_gpu::Plan, Failure> {
    sinter_gpu::Plan::from_json(&read(path)?).map_err(|error| Failure::error(format!("{}: {error}", name(path))))
}

fn parse_failure(path: &Path, text: &[u8], error: &ParseError) -> Failure {
    match error.span() {
        Some(span) => Failure::Failed(render(&name(path), text, error, span)),
        None => Failure::error(format!("{}: {}", name(path), error.message())),
    }
}

fn render(name: &str, text: &[u8], error: &ParseError, span: Range<usize>) -> String {
    let (excerpt, marked) = excerpt(text, span);
    let (line, column) = (error.line().unwrap_or(1), error.column().unwrap_or(1));
    let counted = excerpt[..marked.start].chars().count() + 1;
    let snippet =
        Snippet::source(&excerpt).path(name).line_start(line).annotation(AnnotationKind::Primary.span(marked));
    let report = Level::ERROR.primary_title(error.message()).element(snippet);
    let rendered = Renderer::plain().term_width(usize::from(u8::MAX)).render(&[report]);
    // The renderer counts columns in the excerpt, which may start in the middle of the line.
    rendered.replacen(&format!(":{line}:{counted}\n"), &format!(":{line}:{column}\n"), 1)
}

/// The part of its line that lies around `span`, and where the span is in it.
fn excerpt(text: &[u8], span: Range<usize>) -> (String, Range<usize>) {
    let (before, rest) = text.split_at(span.start.min(text.len()));
    let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let rest = rest.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
    let (marked, after) = rest.split_at(span.len().min(rest.len()).min(CONTEXT));
    let ellipsis = |side: &[u8]| if side.len() > CONTEXT { "..." } else { "" };

    let mut shown = ellipsis(before).to_owned();
    shown += &String::from_utf8_lossy(&before[before.len().saturating_sub(CONTEXT)..]);
    let start = shown.len();
    shown += &String::from_utf8_lossy(marked);
    let end = shown.len();
    shown += &String::from_utf8_lossy(&after[..after.len().min(CONTEXT)]);
    (shown + ellipsis(after), start..end)
}
