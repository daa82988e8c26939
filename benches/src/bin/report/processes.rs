//! Whole processes, in turn with LLVM's tools on the same work.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use sinter_benches::SCALAR_PASSES;
use wait4::Wait4;

use crate::table::{Row, Target, median};

/// After one pair to warm the file cache.
const PAIRS: usize = 9;

pub(crate) struct Paths {
    pub(crate) sinter: PathBuf,
    pub(crate) corpus: PathBuf,
    pub(crate) kernels: PathBuf,
    pub(crate) plan: PathBuf,
    pub(crate) scratch: PathBuf,
}

#[derive(Clone, Copy)]
enum Figure {
    Cpu,
    Wall,
    Memory,
}

/// In commands, `P` stands for the scalar passes, and files named `out` lie in the scratch folder.
struct Comparison {
    label: &'static str,
    ours: &'static str,
    theirs: &'static str,
    targets: &'static [(Figure, f64)],
}

const COMPARISONS: &[Comparison] = &[
    Comparison {
        label: "libclc",
        ours: "sinter opt -S --threads 1 libclc-amdgcn.ll",
        theirs: "opt-22 -S libclc-amdgcn.ll",
        targets: &[(Figure::Cpu, 6.0), (Figure::Memory, 2.0)],
    },
    Comparison {
        label: "libclc, two threads",
        ours: "sinter opt -S --threads 2 libclc-amdgcn.ll",
        theirs: "opt-22 -S libclc-amdgcn.ll",
        targets: &[(Figure::Wall, 9.0)],
    },
    Comparison {
        label: "C++ with debug info",
        ours: "sinter opt -S --threads 1 cxx-regex.ll",
        theirs: "opt-22 -S cxx-regex.ll",
        targets: &[(Figure::Cpu, 5.0)],
    },
    Comparison {
        label: "Rust with debug info",
        ours: "sinter opt -S --threads 1 rust-words.ll",
        theirs: "opt-22 -S rust-words.ll",
        targets: &[(Figure::Cpu, 5.0)],
    },
    Comparison {
        label: "Rust, eight passes",
        ours: "sinter opt -S --threads 1 -passes P rust-words.ll",
        theirs: "opt-22 -S -passes P rust-words.ll",
        targets: &[(Figure::Cpu, 4.0)],
    },
    Comparison {
        label: "libclc as bitcode",
        ours: "sinter opt --threads 1 out.amdgcn.bc -o out.bc",
        theirs: "opt-22 out.amdgcn.bc -o out.bc",
        targets: &[(Figure::Cpu, 5.0)],
    },
    Comparison {
        label: "Fusing four kernels",
        ours: "sinter fuse chain4.ll plan.json -o out.ll --plan-out out.json",
        theirs: "opt-22 -O2 -S chain4.ll -o out.ll",
        targets: &[(Figure::Cpu, 3.0)],
    },
    Comparison {
        label: "Linking libclc",
        ours: "sinter link -S --threads 1 --only-needed darktable-basic-nvptx.ll libclc-nvptx.ll",
        theirs: "llvm-link-22 -S --only-needed darktable-basic-nvptx.ll libclc-nvptx.ll",
        targets: &[(Figure::Cpu, 3.0)],
    },
    Comparison {
        label: "Linking bitcode",
        ours: "sinter link --threads 1 --only-needed out.darktable.bc out.nvptx.bc -o out.bc",
        theirs: "llvm-link-22 --only-needed out.darktable.bc out.nvptx.bc -o out.bc",
        targets: &[(Figure::Cpu, 3.0)],
    },
    Comparison {
        label: "Reading SPIR-V",
        ours: "sinter opt --threads 1 libclc.spv -o out.libclc.ll",
        theirs: "llvm-spirv-15 -r libclc.spv -o out.libclc.bc",
        targets: &[(Figure::Cpu, 3.0)],
    },
    Comparison {
        label: "Writing SPIR-V",
        ours: "sinter opt --threads 1 out.libclc.ll -o out.spv",
        theirs: "llvm-spirv-15 out.libclc.bc -o out.spv",
        targets: &[(Figure::Cpu, 3.0)],
    },
];

/// The bitcode that both tools read is LLVM's own.
const PREPARATIONS: [&str; 3] = [
    "llvm-as-22 libclc-amdgcn.ll -o out.amdgcn.bc",
    "llvm-as-22 libclc-nvptx.ll -o out.nvptx.bc",
    "llvm-as-22 darktable-basic-nvptx.ll -o out.darktable.bc",
];

pub(crate) fn rows(paths: &Paths) -> Vec<Row> {
    for error in PREPARATIONS.iter().filter_map(|command| paths.run(command).err()) {
        eprintln!("left out: {error}");
    }
    let measured = COMPARISONS.iter().filter_map(|comparison| {
        eprintln!("measuring: {}", comparison.label);
        comparison.rows(paths).inspect_err(|error| eprintln!("left out: {error}")).ok()
    });
    measured.flatten().collect()
}

impl Comparison {
    fn rows(&self, paths: &Paths) -> io::Result<Vec<Row>> {
        let pairs = (0..=PAIRS).map(|_| Ok((paths.run(self.ours)?, paths.run(self.theirs)?)));
        let pairs = &pairs.collect::<io::Result<Vec<_>>>()?[1..];
        let row = |&(figure, least): &(Figure, f64)| {
            let (name, unit) = [("CPU time", "ms"), ("wall time", "ms"), ("peak memory", "MiB")][figure as usize];
            let own = median(pairs.iter().map(|pair| pair.0[figure as usize]));
            Row {
                label: format!("{}: {name}", self.label),
                work: format!("`{}`", self.ours),
                against: format!("`{}`", self.theirs),
                own: format!("{own:.0} {unit} {name}"),
                ratio: median(pairs.iter().map(|(ours, theirs)| theirs[figure as usize] / ours[figure as usize])),
                target: Target::TimesLess(least),
            }
        };
        Ok(self.targets.iter().map(row).collect())
    }
}

impl Paths {
    /// Each [`Figure`] of one run.
    fn run(&self, command: &str) -> io::Result<[f64; 3]> {
        let mut words = command.split(' ').map(|word| match word {
            "sinter" => self.sinter.clone(),
            "chain4.ll" => self.kernels.clone(),
            "plan.json" => self.plan.clone(),
            "P" => SCALAR_PASSES.into(),
            _ if word.starts_with("out.") => self.scratch.join(word),
            _ if word.contains('.') => self.corpus.join(word),
            _ => word.into(),
        });
        let mut process = Command::new(words.next().unwrap_or_default());
        let (start, child) = (Instant::now(), process.args(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn());
        let used = child.map_err(|error| io::Error::other(format!("cannot start `{command}`: {error}")))?.wait4()?;
        if !used.status.success() {
            return Err(io::Error::other(format!("{process:?} failed")));
        }
        let [cpu, wall] = [used.rusage.utime + used.rusage.stime, start.elapsed()].map(|time| time.as_secs_f64() * 1e3);
        Ok([cpu, wall, used.rusage.maxrss as f64 / f64::from(1 << 20)])
    }
}
