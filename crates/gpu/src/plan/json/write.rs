//! Writing a plan as JSON, laid out for people: a line for each buffer and two for each launch.

use super::NON_FINITE;
use crate::plan::{Arg, Buffer, Init, Launch, Plan, Scalar, ScalarType};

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
        Init::Random(seed) => format!(r#", "init": {{"random": {seed}}}"#),
    };
    let temp = if temp { r#", "temp": true"# } else { "" };
    format!(r#"{{"type": "{ty}", "len": {len}{init}{temp}}}"#)
}

fn launch(Launch { kernel, range, args }: &Launch) -> String {
    let offset = Some(range.offset()).filter(|&offset| offset != [0; 3]);
    let sizes: String = [("global", Some(range.global())), ("local", range.local()), ("offset", offset)]
        .into_iter()
        .filter_map(|(key, sizes)| Some(format!(r#", "{key}": {:?}"#, &sizes?[..range.dims()])))
        .collect();
    let args: Vec<_> = args.iter().map(arg).collect();
    format!("{{\"kernel\": {}{sizes},\n     \"args\": [{}]}}", quote(kernel), args.join(", "))
}

fn arg(arg: &Arg) -> String {
    let (payload, constant) = match arg {
        Arg::Buffer(name) => (format!(r#""buffer": {}"#, quote(name)), false),
        Arg::Local(size) => (format!(r#""local": {size}"#), false),
        Arg::Scalar { value, constant } => (scalar(*value), *constant),
        Arg::Bytes { bytes, constant } => (hex(bytes), *constant),
    };
    let constant = if constant { r#", "const": true"# } else { "" };
    format!("{{{payload}{constant}}}")
}

fn scalar(value: Scalar) -> String {
    let ty = value.ty();
    if let Some((name, ..)) =
        NON_FINITE.iter().find(|&&(_, narrow, wide)| value == narrow.into() || value == wide.into())
    {
        return format!(r#""{ty}": "{name}""#);
    }
    match ty {
        ScalarType::F32 if f32::from_bits(value.bits() as u32).is_nan() => hex(value.bytes()),
        ScalarType::F64 if f64::from_bits(value.bits()).is_nan() => hex(value.bytes()),
        _ => format!(r#""{ty}": {value}"#),
    }
}

fn hex(bytes: &[u8]) -> String {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    format!(r#""bytes": "{digits}""#)
}
