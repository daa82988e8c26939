//! Reading a [`Request`] from the metadata of a stub: a declaration that carries `!sycl.kernel.fused`.

use sinter_ir::{Func, Module};

use super::dense::{CONSTANTS, ELEMENT_SIZE, LOCAL_SIZE, PROMOTE};
use super::operand::Operand;
use super::request::{Memory, Promotion, Request};
use crate::error::FusionError;
use crate::merge::ParamRef;

const FUSED: &str = "sycl.kernel.fused";
const RANGES: &str = "sycl.kernel.nd-ranges";
const RANGE: &str = "sycl.kernel.nd-range";
const IDENTITIES: &str = "sycl.kernel.param";

pub(super) struct Stub<'a> {
    module: &'a Module,
    func: Func,
}

impl<'a> Stub<'a> {
    pub(super) fn new(module: &'a Module, func: Func) -> Option<Self> {
        (!module.is_defined(func) && Operand::attached(module, func, FUSED).is_some()).then_some(Self { module, func })
    }

    fn required<T>(
        &self,
        key: &'static str,
        shape: &str,
        read: impl FnOnce(Operand<'a>) -> Option<T>,
    ) -> Result<T, FusionError> {
        let malformed = |problem| FusionError::Malformed { key, problem };
        let operand = Operand::attached(self.module, self.func, key).ok_or_else(|| malformed("is missing".into()))?;
        read(operand).ok_or_else(|| malformed(format!("must be {shape}")))
    }

    /// A list of parameters, each with a value; empty if the key is missing.
    fn per_param<T>(
        &self,
        key: &'static str,
        what: &str,
        read: impl Fn(Operand<'a>) -> Option<T>,
    ) -> Result<Vec<(ParamRef, T)>, FusionError> {
        if Operand::attached(self.module, self.func, key).is_none() {
            return Ok(Vec::new());
        }
        let pair = |pair: Operand<'a>| pair.tuple().and_then(|[param, value]| Some((param.param()?, read(value)?)));
        self.required(key, &format!("a list of pairs of a parameter and {what}"), |list| list.each(pair))
    }

    /// The fused name and those of the inputs.
    pub(super) fn names(&self) -> Result<(&'a [u8], Vec<&'a [u8]>), FusionError> {
        self.required(FUSED, "a name and a list of names", |fused| {
            let [name, inputs] = fused.tuple()?;
            Some((name.bytes().filter(|name| !name.is_empty() && !name.contains(&0))?, inputs.each(Operand::bytes)?))
        })
    }

    pub(super) fn request(&self) -> Result<Request, FusionError> {
        let (name, kernels) = self.names()?;
        let find = |name| {
            self.module
                .find_function(name)
                .ok_or_else(|| FusionError::UnknownKernel { kernel: String::from_utf8_lossy(name).into() })
        };
        let kernels = kernels.into_iter().map(find).collect::<Result<Vec<Func>, _>>()?;
        let one_each = |list: Operand<'_>| list.each(Operand::range).filter(|ranges| ranges.len() == kernels.len());
        let ranges = self.required(RANGES, "one valid range for each input", one_each)?;
        Ok(Request {
            name: name.to_vec(),
            inputs: kernels.into_iter().zip(ranges).collect(),
            range: self.required(RANGE, "a valid range", Operand::range)?,
            identities: self.per_param(IDENTITIES, "another", Operand::param)?,
            promotions: self.promotions()?,
            constants: self.per_param(CONSTANTS, "a string", |value| value.bytes().map(<[u8]>::to_vec))?,
        })
    }

    fn promotions(&self) -> Result<Vec<(ParamRef, Promotion)>, FusionError> {
        let memories = self.per_param(PROMOTE, "`private` or `local`", |memory| Memory::from_name(memory.bytes()?))?;
        let (lens, element_sizes) = (
            self.per_param(LOCAL_SIZE, "a number", Operand::int)?,
            self.per_param(ELEMENT_SIZE, "a number", Operand::int)?,
        );
        let size = |key, sizes: &[(ParamRef, u64)], at: ParamRef| {
            let missing = || FusionError::Malformed {
                key,
                problem: format!("has no entry for parameter {} of input {}", at.param, at.input),
            };
            sizes.iter().find(|size| size.0 == at).map(|size| size.1).ok_or_else(missing)
        };
        let promotion = |(at, memory)| {
            Ok((
                at,
                Promotion {
                    memory,
                    len: size(LOCAL_SIZE, &lens, at)?,
                    element_size: size(ELEMENT_SIZE, &element_sizes, at)?,
                },
            ))
        };
        memories.into_iter().map(promotion).collect()
    }
}
