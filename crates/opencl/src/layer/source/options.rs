//! Sorting a program's build options into those for clang and those for the driver.
//!
//! Only options that are known here reach clang, so none can make it write a file or load a plug-in.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// They change what clang makes of a source. A fused module is not built with them: they are in its instructions,
/// and on the whole they would let the driver contract across launches.
const FOR_CLANG: [&str; 7] = [
    "-cl-single-precision-constant",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-fp32-correctly-rounded-divide-sqrt",
];
/// They change nothing that a kernel computes.
const IDLE: [&str; 12] = [
    "-w",
    "-Werror",
    "-g",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-cl-kernel-arg-info",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-no-subgroup-ifp",
    "-cl-nv-verbose",
];
/// With these a driver adds options of which the layer would not know.
const HIDDEN: [&str; 4] =
    ["POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND", "InjectApiBuildOptions"];

#[derive(Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(in crate::layer) struct BuildOptions {
    /// What follows each `-D`.
    pub(super) defines: Vec<String>,
    pub(super) for_clang: Vec<String>,
    /// The version of OpenCL C that is asked for, as in `__OPENCL_C_VERSION__`.
    pub(super) version: Option<u32>,
    /// Those that a fused module must be built with too, in one order.
    pub(in crate::layer) for_driver: String,
    #[serde(skip)]
    pub(in crate::layer) include_folders: Vec<PathBuf>,
}

impl BuildOptions {
    pub(super) fn version_option(version: u32) -> String {
        format!("-cl-std=CL{}.{}", version / 100, version / 10 % 10)
    }

    pub(in crate::layer) fn parse(text: &[u8]) -> Result<Self, String> {
        if let Some(name) = HIDDEN.iter().find(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty())) {
            return Err(format!("`{name}` gives the driver build options that the layer does not see"));
        }
        let text = str::from_utf8(text).map_err(|_| "its build options are not UTF-8")?;
        let (mut options, mut for_driver, mut words) = (Self::default(), Vec::new(), words(text));
        while let Some(word) = words.next() {
            let mut value = |joined| if str::is_empty(joined) { words.next().unwrap_or_default() } else { joined };
            let unknown = || format!("the layer does not know its build option `{word}`");
            if let Some(folder) = word.strip_prefix("-I").map(&mut value) {
                options.include_folders.push(folder.trim_matches('"').into());
            } else if let Some(define) = word.strip_prefix("-D").map(&mut value) {
                if define.is_empty() || define.contains(['"', '\\']) {
                    return Err(format!("drivers differ in how they read its build option `-D{define}`"));
                }
                options.defines.push(define.to_owned());
            } else if let Some(version) = word.strip_prefix("-cl-std=") {
                let known = ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"].iter().zip([100, 110, 120, 200, 300]);
                options.version = Some(known.into_iter().find(|pair| *pair.0 == version).ok_or_else(unknown)?.1);
            } else if FOR_CLANG.contains(&word) {
                options.for_clang.push(word.to_owned());
                for_driver.extend(word.contains("correctly-rounded").then_some(word));
            } else if !IDLE.contains(&word) {
                // Such as `-cl-denorms-are-zero`, and those of a vendor.
                for_driver.push(
                    Some(word)
                        .filter(|word| word.starts_with("-cl-") && !word.starts_with("-cl-ext"))
                        .ok_or_else(unknown)?,
                );
            }
        }
        for_driver.sort_unstable();
        for_driver.dedup();
        Ok(Self { for_driver: for_driver.join(" "), ..options })
    }
}

/// Splits at white space outside double quotes.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let separates = move |c: char| {
        is_quoted ^= c == '"';
        c.is_ascii_whitespace() && !is_quoted
    };
    text.split(separates).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_go_to_whoever_can_honour_them() {
        let text = br#"-DA=1 -D  B(x)=$x; -I "my folder" -Iother -w -cl-std=CL2.0 -cl-mad-enable -cl-denorms-are-zero"#;
        let expected = BuildOptions {
            defines: vec!["A=1".into(), "B(x)=$x;".into()],
            for_clang: vec!["-cl-mad-enable".into()],
            version: Some(200),
            for_driver: "-cl-denorms-are-zero".into(),
            include_folders: vec!["my folder".into(), "other".into()],
        };
        assert_eq!(BuildOptions::parse(text), Ok(expected));
    }

    #[test]
    fn what_is_unknown_or_ambiguous_is_refused() {
        for text in ["-o /tmp/x", "-fplugin=x.so", "@file", "-cl-std=CLC++", r#"-DA="b c""#, "-D", "-x spir"] {
            assert!(BuildOptions::parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
