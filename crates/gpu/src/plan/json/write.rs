//! Writing a plan as JSON, laid out for people: a line for each buffer and two for each launch.

use super::{NON_FINITE, non_finite};
use crate::plan::{Address, Arg, Buffer, Init, Launch, Plan, PointerField, Scalar};

impl Plan {
    /// Writes the plan, leaving out defaults. [`from_json`](Self::from_json) gives it back bit for bit.
    ///
    /// A NaN with a sign or a payload has no spelling as a number, so it is written as `bytes`.
    pub fn to_json(&self) -> String {
        let buffers = lines(self.buffers.iter().map(|(name, spec)| format!("{}: {}", quote(name), buffer(spec))));
        let launches = lines(self.launches.iter().map(launch));
        format!("{{\n  \"buffers\": {{{buffers}}},\n  \"launches\": [{launches}]\n}}\n")
    }
}

fn lines(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { String::new() } else { format!("\n    {}\n  ", items.join(",\n    ")) }
}

fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn buffer(&Buffer { ty, len, init, temp }: &Buffer) -> String {
    let init = match init {
        Init::Zero => String::new(),
        Init::Iota => r#", "init": "iota""#.to_owned(),
        Init::Unknown => r#", "init": "unknown""#.to_owned(),
        Init::Random(seed) => format!(r#", "init": {{"random": {seed}}}"#),
    };
    let temp = if temp { r#", "temp": true"# } else { "" };
    format!(r#"{{"type": "{ty}", "len": {len}{init}{temp}}}"#)
}

fn launch(Launch { kernel, range, args, dynamic_local }: &Launch) -> String {
    let offset = Some(range.offset()).filter(|&offset| offset != [0; 3]);
    let sizes: String = [("global", Some(range.global())), ("local", range.local()), ("offset", offset)]
        .into_iter()
        .filter_map(|(key, sizes)| Some(format!(r#", "{key}": {:?}"#, &sizes?[..range.dims()])))
        .collect();
    let dynamic_local = unless_zero("dynamic_local", *dynamic_local);
    let args: Vec<_> = args.iter().map(arg).collect();
    format!("{{\"kernel\": {}{sizes}{dynamic_local},\n     \"args\": [{}]}}", quote(kernel), args.join(", "))
}

fn arg(arg: &Arg) -> String {
    let (payload, constant) = match arg {
        Arg::Buffer(target) => (address(target), false),
        Arg::Null => (r#""null": true"#.to_owned(), false),
        Arg::Local(size) => (format!(r#""local": {size}"#), false),
        Arg::Scalar { value, constant } => (scalar(*value), *constant),
        Arg::Bytes { bytes, constant, pointers } => (hex(bytes) + &pointer_fields(pointers), *constant),
    };
    let constant = if constant { r#", "const": true"# } else { "" };
    format!("{{{payload}{constant}}}")
}

fn address(Address { buffer, offset }: &Address) -> String {
    format!(r#""buffer": {}{}"#, quote(buffer), unless_zero("offset", *offset))
}

fn pointer_fields(pointers: &[PointerField]) -> String {
    let field = |pointer: &PointerField| format!(r#"{{"at": {}, {}}}"#, pointer.at, address(&pointer.address));
    let fields: Vec<_> = pointers.iter().map(field).collect();
    if fields.is_empty() { String::new() } else { format!(r#", "pointers": [{}]"#, fields.join(", ")) }
}

fn unless_zero(key: &str, count: u64) -> String {
    if count == 0 { String::new() } else { format!(r#", "{key}": {count}"#) }
}

fn scalar(value: Scalar) -> String {
    let ty = value.ty();
    match NON_FINITE.iter().find(|name| non_finite(ty, name) == Some(value)) {
        Some(name) => format!(r#""{ty}": "{name}""#),
        None if value.to_f64().is_some_and(f64::is_nan) => hex(value.bytes()),
        None => format!(r#""{ty}": {value}"#),
    }
}

fn hex(bytes: &[u8]) -> String {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    format!(r#""bytes": "{digits}""#)
}
