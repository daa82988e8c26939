//! Whole processes, in turn with LLVM's tools on the same work.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, io};

use sinter_benches::SCALAR_PASSES;
use sinter_benches::scaling::arithmetic_chain;
use wait4::Wait4;

use crate::table::{MOST_GROWTH, Row, Target, median};

/// After one pair to warm the file cache.
const PAIRS: usize = 9;

pub(crate) struct Paths {
    pub(crate) sinter: PathBuf,
    pub(crate) corpus: PathBuf,
    pub(crate) scratch: PathBuf,
}

/// The input of `fuse`.
pub(crate) struct Application {
    pub(crate) kernels: PathBuf,
    pub(crate) plan: PathBuf,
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
        targets: &[(Figure::Cpu, 10.0), (Figure::Memory, 3.0)],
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
        targets: &[(Figure::Cpu, 8.0)],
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
        targets: &[(Figure::Cpu, 7.0)],
    },
    Comparison {
        label: "libclc as bitcode",
        ours: "sinter opt --threads 1 out.amdgcn.bc -o out.bc",
        theirs: "opt-22 out.amdgcn.bc -o out.bc",
        targets: &[(Figure::Cpu, 8.0)],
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

const FUSING: Comparison = Comparison {
    label: "Fusing, at worst",
    ours: "sinter fuse --aggressive out.kernels.ll out.plan.json -o out.ll --plan-out out.json",
    theirs: "opt-22 -O2 -S out.kernels.ll -o out.ll",
    targets: &[(Figure::Cpu, 2.0)],
};

/// The bitcode that both tools read is LLVM's own.
const PREPARATIONS: [&str; 3] = [
    "llvm-as-22 libclc-amdgcn.ll -o out.amdgcn.bc",
    "llvm-as-22 libclc-nvptx.ll -o out.nvptx.bc",
    "llvm-as-22 darktable-basic-nvptx.ll -o out.darktable.bc",
];

pub(crate) fn rows(paths: &Paths, applications: &[Application]) -> Vec<Row> {
    for error in PREPARATIONS.iter().filter_map(|command| paths.run(command).err()) {
        eprintln!("left out: {error}");
    }
    let measured = COMPARISONS.iter().filter_map(|comparison| {
        eprintln!("measuring: {}", comparison.label);
        comparison.rows(paths).inspect_err(|error| eprintln!("left out: {error}")).ok()
    });
    let mut rows: Vec<Row> = measured.flatten().collect();
    rows.extend(worst_fusion(paths, applications).inspect_err(|error| eprintln!("left out: {error}")).ok().flatten());
    rows
}

fn worst_fusion(paths: &Paths, applications: &[Application]) -> io::Result<Option<Row>> {
    let mut rows = Vec::new();
    for Application { kernels, plan } in applications {
        let name = kernels.file_stem().unwrap_or_default().display();
        eprintln!("measuring: fusing {name}");
        fs::copy(kernels, paths.scratch.join("out.kernels.ll"))?;
        fs::copy(plan, paths.scratch.join("out.plan.json"))?;
        let work = format!("`sinter fuse --aggressive` on the worst of {} applications, `{name}`", applications.len());
        let against = "`opt-22 -O2 -S` on its kernels";
        rows.extend(FUSING.rows(paths)?.into_iter().map(|row| Row {
            work: work.clone(),
            against: against.into(),
            ..row
        }));
    }
    Ok(rows.into_iter().min_by(|left, right| left.ratio.total_cmp(&right.ratio)))
}

/// One function of 1,000,000 instructions against one of 100,000.
pub(crate) fn long_chain_rows(paths: &Paths) -> io::Result<Vec<Row>> {
    eprintln!("measuring: a long chain");
    fs::write(paths.scratch.join("out.short.ll"), arithmetic_chain(10_000))?;
    fs::write(paths.scratch.join("out.long.ll"), arithmetic_chain(100_000))?;
    let row = |command: &str| {
        let pairs = paths.in_turn(&format!("{command} out.long.ll"), &format!("{command} out.short.ll"))?;
        let cpu = Figure::Cpu as usize;
        Ok(Row {
            label: String::new(),
            work: format!("`{command}` on a chain of 1,000,000 instructions"),
            against: "A chain of 100,000".to_owned(),
            own: format!("{:.0} ms CPU time", median(pairs.iter().map(|(long, _)| long[cpu]))),
            ratio: median(pairs.iter().map(|(long, short)| long[cpu] / short[cpu])),
            target: Target::TimesAsMuch(MOST_GROWTH),
        })
    };
    ["sinter opt --threads 1", "sinter opt --threads 1 -passes P"].into_iter().map(row).collect()
}

impl Comparison {
    fn rows(&self, paths: &Paths) -> io::Result<Vec<Row>> {
        let pairs = paths.in_turn(self.ours, self.theirs)?;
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
    fn in_turn(&self, first: &str, second: &str) -> io::Result<Vec<([f64; 3], [f64; 3])>> {
        let pairs = (0..=PAIRS).map(|_| Ok((self.run(first)?, self.run(second)?)));
        Ok(pairs.collect::<io::Result<Vec<_>>>()?.split_off(1))
    }

    /// Each [`Figure`] of one run.
    fn run(&self, command: &str) -> io::Result<[f64; 3]> {
        let mut words = command.split(' ').map(|word| match word {
            "sinter" => self.sinter.clone(),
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
