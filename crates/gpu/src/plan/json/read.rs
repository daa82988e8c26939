//! Reading a plan from JSON.

use indexmap::IndexMap;

use super::non_finite;
use super::value::{Record, Value, choose};
use crate::NdRange;
use crate::plan::{
    Address, Arg, Buffer, Fault, Init, Launch, Place, Plan, PlanError, PointerField, Scalar, ScalarType,
};

impl Plan {
    /// Reads and [validates](Self::validate) a plan.
    ///
    /// ```
    /// let plan = sinter_gpu::Plan::from_json(br#"{
    ///     "buffers": {"a": {"type": "f32", "len": 1024, "init": "iota"}},
    ///     "launches": [{"kernel": "scale", "global": [1024], "args": [{"buffer": "a"}, {"f32": 2, "const": true}]}]
    /// }"#)?;
    /// assert_eq!(plan.buffers["a"].byte_size(), 4096);
    /// # Ok::<(), sinter_gpu::plan::PlanError>(())
    /// ```
    pub fn from_json(bytes: &[u8]) -> Result<Self, PlanError> {
        // ASCII text saved as UTF-16 is valid UTF-8 too, but full of NULs.
        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or(PlanError::NotUtf8)?;
        let root = Value::parse(text.trim_start_matches('\u{feff}'))?;
        let (buffers, launches) = sections(root).map_err(|fault| fault.at(Place::Plan))?;
        let mut plan = Self::default();
        for (name, value) in buffers {
            let buffer = buffer(value).map_err(|fault| fault.at(Place::Buffer(name.clone())))?;
            plan.buffers.insert(name, buffer);
        }
        for (index, value) in launches.into_iter().enumerate() {
            plan.launches.push(launch(index, value)?);
        }
        plan.validate()?;
        Ok(plan)
    }
}

fn sections(root: Value<'_>) -> Result<(IndexMap<String, Value<'_>>, Vec<Value<'_>>), Fault> {
    let record = root.record(&["buffers", "launches"])?;
    Ok((record.require("buffers")?.members()?, record.require("launches")?.list()?.collect()))
}

fn buffer(value: Value<'_>) -> Result<Buffer, Fault> {
    let record = value.record(&["type", "len", "init", "temp"])?;
    Ok(Buffer {
        ty: scalar_type(record.require("type")?.string()?)?,
        len: record.require("len")?.unsigned()?,
        init: record.get("init").map_or(Ok(Init::Zero), init)?,
        temp: record.flag("temp")?,
    })
}

fn scalar_type(name: String) -> Result<ScalarType, Fault> {
    Ok(ScalarType::ALL[choose("type", name, &ScalarType::ALL.map(ScalarType::name))?])
}

fn init(value: Value<'_>) -> Result<Init, Fault> {
    if value.text().starts_with('{') {
        return Ok(Init::Random(value.record(&["random"])?.require("random")?.unsigned()?));
    }
    match value.string() {
        Ok(word) if word != "random" => {
            Ok([Init::Zero, Init::Iota, Init::Unknown][choose("init", word, &["zero", "iota", "unknown"])?])
        }
        _ => Err(value.unexpected(r#"`"zero"`, `"iota"`, `"unknown"` or `{"random": seed}`"#)),
    }
}

fn launch(index: usize, value: Value<'_>) -> Result<Launch, PlanError> {
    let (mut launch, args) = launch_header(value).map_err(|fault| {
        let kernel = value.members().ok().and_then(|members| members.get("kernel")?.string().ok());
        fault.at(Place::Launch { index, kernel })
    })?;
    for (position, value) in args.enumerate() {
        let place = || Place::Arg { launch: index, kernel: launch.kernel.clone(), index: position };
        launch.args.push(arg(value).map_err(|fault| fault.at(place()))?);
    }
    Ok(launch)
}

/// Reads all of a launch but its arguments, whose faults have a place of their own.
fn launch_header(value: Value<'_>) -> Result<(Launch, impl Iterator<Item = Value<'_>>), Fault> {
    let record = value.record(&["kernel", "global", "local", "offset", "dynamic_local", "args"])?;
    let kernel = record.require("kernel")?.string()?;
    let global = sizes(record.require("global")?)?;
    let local = record.get("local").map(sizes).transpose()?;
    let offset = record.get("offset").map(sizes).transpose()?;
    let range = NdRange::new(&global, local.as_deref(), offset.as_deref())?;
    let dynamic_local = record.count("dynamic_local")?;
    Ok((Launch { kernel, range, args: Vec::new(), dynamic_local }, record.require("args")?.list()?))
}

fn sizes(value: Value<'_>) -> Result<Vec<u64>, Fault> {
    value.list()?.map(Value::unsigned).collect()
}

fn arg(value: Value<'_>) -> Result<Arg, Fault> {
    const KINDS: [&str; 4] = ["buffer", "null", "local", "bytes"];
    const MODIFIERS: [&str; 3] = ["const", "offset", "pointers"];
    let record = value.record(&[&KINDS[..], &MODIFIERS, &ScalarType::ALL.map(ScalarType::name)].concat())?;
    let mut kinds = record.fields().filter(|(key, _)| !MODIFIERS.contains(key));
    let (kind, payload) = kinds.next().ok_or(Fault::EmptyArg)?;
    if let Some((second, _)) = kinds.next() {
        return Err(Fault::AmbiguousArg { first: kind, second });
    }
    for (key, owner) in [("offset", "buffer"), ("pointers", "bytes")] {
        if kind != owner && record.get(key).is_some() {
            return Err(Fault::MisplacedKey { key, owner, kind });
        }
    }
    let constant = record.flag("const")?;
    Ok(match kind {
        "buffer" | "null" | "local" if constant => return Err(Fault::MisplacedConst { kind }),
        "buffer" => Arg::Buffer(address(&record)?),
        "null" if payload.text() == "true" => Arg::Null,
        "null" => return Err(payload.unexpected("`true`")),
        "local" => Arg::Local(payload.unsigned()?),
        "bytes" => {
            let pointers = record.get("pointers").map_or(Ok(Vec::new()), pointer_fields)?;
            Arg::Bytes { bytes: hex(&payload.string()?)?, constant, pointers }
        }
        _ => Arg::Scalar { value: scalar(scalar_type(kind.to_owned())?, payload)?, constant },
    })
}

fn address(record: &Record<'_>) -> Result<Address, Fault> {
    Ok(Address { buffer: record.require("buffer")?.string()?, offset: record.count("offset")? })
}

fn pointer_fields(list: Value<'_>) -> Result<Vec<PointerField>, Fault> {
    let field = |value: Value<'_>| {
        let record = value.record(&["at", "buffer", "offset"])?;
        Ok(PointerField { at: record.require("at")?.unsigned()?, address: address(&record)? })
    };
    list.list()?.map(field).collect()
}

/// Decodes pairs of digits, with optional spaces between the pairs.
fn hex(text: &str) -> Result<Vec<u8>, Fault> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let byte = |pair: &[u8]| match (pair.first().and_then(digit), pair.get(1).and_then(digit)) {
        (Some(high), Some(low)) => Ok((high << 4 | low) as u8),
        _ => Err(Fault::BadHex { digits: String::from_utf8_lossy(pair).into_owned() }),
    };
    text.split_ascii_whitespace().flat_map(|word| word.as_bytes().chunks(2)).map(byte).collect()
}

fn scalar(ty: ScalarType, value: Value<'_>) -> Result<Scalar, Fault> {
    let literal = if value.text() == "-0" { "0" } else { value.text() };
    let scalar = if ty.is_float() {
        if let Some(scalar) = non_finite(ty, literal.trim_matches('"')) {
            return Ok(scalar);
        }
        float(ty, literal.parse().map_err(|_| value.unexpected("a number"))?)
    } else if literal.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
        integer(ty, literal)
    } else {
        return Err(value.unexpected("an integer"));
    };
    scalar.ok_or_else(|| Fault::OutOfRange { ty, literal: format!("{literal:.60}") })
}

/// A narrow float is rounded twice, by way of `f64`, which is what every runner that uses a JSON library does.
fn float(ty: ScalarType, wide: f64) -> Option<Scalar> {
    let rounded = match ty {
        ScalarType::F16 => Scalar::f16(wide),
        ScalarType::F32 => (wide as f32).into(),
        _ => wide.into(),
    };
    rounded.to_f64()?.is_finite().then_some(rounded)
}

fn integer(ty: ScalarType, literal: &str) -> Option<Scalar> {
    let value: i128 = literal.parse().ok()?;
    let count = 1_i128 << (8 * ty.size());
    let signed = matches!(ty, ScalarType::I8 | ScalarType::I16 | ScalarType::I32 | ScalarType::I64);
    let range = if signed { -count / 2..count / 2 } else { 0..count };
    range.contains(&value).then(|| Scalar::from_bits(ty, value as u64))
}
