//! Giving a source the macros that it has on its device.

use std::collections::BTreeSet;
use std::fmt::Write;

use opencl_sys::*;

use super::options::BuildOptions;
use super::probe::{Answer, Probe};
use super::scan::{directive, names, without_comments};
use crate::ffi::{CallError, Driver, Subject};
use crate::properties::Properties;

/// Reserved names on which clang agrees with a driver once it has the prelude. Most are defined by neither.
const AGREED: &str = "__OPENCL_VERSION__ __OPENCL_C_VERSION__ __ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __EMBEDDED_PROFILE__ \
    __FAST_RELAXED_MATH__ __cplusplus __OPENCL_CPP_VERSION__ __CUDACC__ __CUDA_ARCH__ __HIPCC__ __HIP_DEVICE_COMPILE__ \
    __METAL_VERSION__ __APPLE__ _WIN32 _WIN64 _MSC_VER _OPENMP";
/// The starts of macros that tell compilers or runs apart. A source may at most test whether they are defined.
const TELLING: [&str; 10] =
    ["__clang", "__GNUC", "__SPIR", "__x86", "__VERSION__", "__FILE", "__BASE_FILE", "__DATE__", "__TIME", "POCL_"];
const CONDITIONALS: [&str; 6] = ["if", "ifdef", "ifndef", "elif", "elifdef", "elifndef"];

/// What a device tells a source about itself.
#[derive(Debug)]
pub(in crate::layer) struct Dialect {
    /// As in `__OPENCL_VERSION__`.
    version: u32,
    address_bits: u32,
    has_images: bool,
    is_embedded: bool,
    extensions: BTreeSet<String>,
}

impl Dialect {
    pub(in crate::layer) fn of(driver: Driver, properties: &Properties) -> Result<Self, CallError> {
        let subject = Subject::Device(properties.id);
        // It is like `OpenCL 3.0 and the vendor's words`.
        let version = driver.text(subject, CL_DEVICE_VERSION)?;
        let version = version.split(' ').nth(1).and_then(|number| number.parse::<f64>().ok()).unwrap_or(1.2);
        Ok(Self {
            version: (100.0 * version).round() as u32,
            address_bits: properties.address_bits,
            has_images: driver.number(subject, CL_DEVICE_IMAGE_SUPPORT)? != 0,
            is_embedded: driver.text(subject, CL_DEVICE_PROFILE)? == "EMBEDDED_PROFILE",
            extensions: driver.text(subject, CL_DEVICE_EXTENSIONS)?.split_whitespace().map(str::to_owned).collect(),
        })
    }
}

/// All that clang is given.
#[derive(Debug)]
pub(in crate::layer) struct Compilation {
    pub(in crate::layer) arguments: Vec<String>,
    pub(in crate::layer) source: Vec<u8>,
}

/// The names of a source that matter to its preprocessor.
#[derive(Default)]
struct Macros<'a> {
    /// Those that it defines itself, or that its options do.
    own: BTreeSet<&'a str>,
    /// Those that decide a conditional, directly or through a macro of its own.
    tested: BTreeSet<&'a str>,
    /// Those that it has anywhere else.
    used: BTreeSet<&'a str>,
}

impl<'a> Macros<'a> {
    fn of(plain: &'a str, defines: &'a [String]) -> Self {
        let mut macros = Self::default();
        let mut definitions: Vec<&str> = defines.iter().map(String::as_str).collect();
        for line in plain.lines() {
            match directive(line) {
                Some(("define", operands)) => definitions.push(operands),
                Some((name, operands)) if CONDITIONALS.contains(&name) => macros.tested.extend(names(operands)),
                _ => macros.used.extend(names(line)),
            }
        }
        for definition in definitions {
            let mut words = names(definition);
            let Some(name) = words.next() else { continue };
            macros.own.insert(name);
            // A test of `A` is one of `B` too if `A` is defined as that.
            let is_tested = macros.tested.contains(name);
            for word in words {
                macros.used.insert(word);
                macros.tested.extend((is_tested && !is_keyword(word)).then_some(word));
            }
        }
        macros
    }

    /// The tested names that only the driver's compiler knows about.
    fn doubtful(&self) -> BTreeSet<&'a str> {
        let is_compilers =
            |name: &str| is_flag(name) || is_telling(name) || (is_reserved(name) && !self.own.contains(name));
        self.tested
            .iter()
            .copied()
            .filter(|name| is_compilers(name) && !AGREED.split(' ').any(|known| known == *name))
            .collect()
    }
}

fn is_keyword(name: &str) -> bool {
    ["__attribute__", "__VA_ARGS__", "__global", "__local", "__constant", "__private", "__kernel"].contains(&name)
}

/// Whether it is 1 wherever it is defined.
fn is_flag(name: &str) -> bool {
    name.starts_with("__opencl_c_") || name.starts_with("FP_FAST_FMA")
}

fn is_telling(name: &str) -> bool {
    TELLING.iter().any(|start| name.starts_with(start))
}

fn is_reserved(name: &str) -> bool {
    name.strip_prefix('_').is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_ascii_uppercase()))
}

impl Compilation {
    /// The driver is asked only if the source could tell what it would answer.
    pub(in crate::layer) fn new(
        source: &[u8],
        options: &BuildOptions,
        device: &Dialect,
        ask: impl FnOnce(&Probe) -> Option<String>,
    ) -> Result<Self, String> {
        let plain = String::from_utf8_lossy(&without_comments(source)).into_owned();
        let macros = Macros::of(&plain, &options.defines);
        let sees_version = [&macros.tested, &macros.used].iter().any(|names| names.contains("__OPENCL_C_VERSION__"));
        let mut doubtful = macros.doubtful();
        doubtful.extend(macros.used.iter().filter(|name| is_flag(name)));
        let answer = if doubtful.is_empty() && (options.version.is_some() || !sees_version) {
            Answer { version: options.version.unwrap_or(120), defined: BTreeSet::new() }
        } else {
            let kernels = ask(&Probe::new(&doubtful, options));
            kernels.as_deref().and_then(Answer::parse).ok_or("the driver does not say which macros it defines")?
        };
        let has_unknown_value = doubtful.iter().filter(|name| answer.defined.contains(**name) && !is_flag(name));
        if let Some(name) = macros.used.iter().filter(|name| is_telling(name)).chain(has_unknown_value).next() {
            return Err(format!("its source uses `{name}`, in which clang may differ from the driver's compiler"));
        }

        let mut values = device.macros(&macros);
        values.extend(doubtful.iter().map(|&name| (name, answer.defined.contains(name).then_some(1))));
        values.retain(|&(name, _)| !options.defines.iter().any(|define| names(define).next() == Some(name)));
        // This comes after clang's own header, which defines every extension there is.
        let mut prelude = String::new();
        for (name, value) in values {
            let _ = writeln!(prelude, "#undef {name}");
            let _ = value.map(|value| writeln!(prelude, "#define {name} {value}"));
        }
        let source =
            [prelude.as_bytes(), b"#line 1\n", source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source)].concat();
        Ok(Self { arguments: device.arguments(options, answer.version), source })
    }
}

impl Dialect {
    /// The macros that follow from what the device says of itself, each with its value unless it is undefined.
    fn macros<'a>(&self, macros: &Macros<'a>) -> Vec<(&'a str, Option<u32>)> {
        let mut values = vec![
            ("__OPENCL_VERSION__", Some(self.version)),
            ("__IMAGE_SUPPORT__", self.has_images.then_some(1)),
            ("__EMBEDDED_PROFILE__", self.is_embedded.then_some(1)),
            ("CL_VERSION_3_1", (self.version >= 310).then_some(310)),
        ];
        let extensions = macros.tested.iter().filter(|name| name.starts_with("cl_") || name.starts_with("cles_"));
        values.extend(extensions.map(|&name| (name, self.extensions.contains(name).then_some(1))));
        values
    }

    fn arguments(&self, options: &BuildOptions, version: u32) -> Vec<String> {
        let target = if self.address_bits == 32 { "spir" } else { "spir64" };
        let version = BuildOptions::version_option(version);
        let fixed =
            format!("-x cl -target {target} {version} -Xclang -finclude-default-header -O2 -w -S -emit-llvm -o - -");
        let mut arguments: Vec<String> = fixed.split(' ').map(str::to_owned).collect();
        // Without doubles, a literal such as `0.1` is a float.
        if !self.extensions.contains("cl_khr_fp64") {
            arguments.extend(["-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64"].map(str::to_owned));
        }
        arguments.extend(options.for_clang.iter().cloned());
        arguments.extend(options.defines.iter().map(|define| format!("-D{define}")));
        arguments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a driver that assumes OpenCL C 3.0, and defines `__AVX2__` and `FP_FAST_FMAF`.
    fn compile(source: &str, options: &str) -> Result<Compilation, String> {
        let extensions = ["cl_khr_fp64".to_owned()].into();
        let device = Dialect { version: 310, address_bits: 64, has_images: false, is_embedded: false, extensions };
        let ask = |probe: &Probe| {
            let has_avx = probe.source.contains("#ifdef __AVX2__\n");
            Some(format!("defined_FP_FAST_FMAF;version_300{}", if has_avx { ";defined___AVX2__" } else { "" }))
        };
        Compilation::new(source.as_bytes(), &BuildOptions::parse(options.as_bytes()).unwrap(), &device, ask)
    }

    #[test]
    fn a_source_sees_the_extensions_of_its_device() {
        let source = "#define HAS cl_khr_fp16\n#if HAS || defined cl_khr_fp64 || cl_mine\n#endif";
        let text = String::from_utf8(compile(source, "-Dcl_mine").unwrap().source).unwrap();
        assert!(text.contains("#define __OPENCL_VERSION__ 310\n") && !text.contains("#undef cl_mine"));
        assert!(text.contains("#undef cl_khr_fp16\n#undef cl_khr_fp64\n#define cl_khr_fp64 1\n#line 1\n"));
    }

    #[test]
    fn the_default_version_is_asked_for_only_if_it_shows() {
        let version = |source, options| compile(source, options).unwrap().arguments[4].clone();
        assert_eq!(version("int a; // __OPENCL_C_VERSION__", ""), "-cl-std=CL1.2");
        assert_eq!(version("int a = __OPENCL_C_VERSION__;", ""), "-cl-std=CL3.0");
        assert_eq!(version("int a = __OPENCL_C_VERSION__;", "-cl-std=CL1.1"), "-cl-std=CL1.1");
    }

    #[test]
    fn the_driver_decides_the_macros_of_compilers() {
        let text = String::from_utf8(compile("#if FP_FAST_FMAF || defined __SPIR__", "").unwrap().source).unwrap();
        assert!(text.contains("#define FP_FAST_FMAF 1\n#undef __SPIR__\n#line 1\n"), "{text}");
    }

    #[test]
    fn a_source_that_could_tell_the_compilers_apart_is_refused() {
        for source in ["#if __AVX2__", "int a = __clang_major__;", "#define A __AVX2__\n#if A"] {
            assert!(compile(source, "").is_err(), "{source}");
        }
        let harmless = "#ifndef __A_H\n#define __A_H\n#ifndef G\n#define G __global\n#ifdef __CUDACC__\n// __SPIR__";
        assert_eq!(compile(harmless, "").unwrap().arguments[4], "-cl-std=CL1.2");
    }
}
