//! `sinter completions`

use clap_complete::Shell;

use crate::failure::Failure;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sinter completions bash > ~/.local/share/bash-completion/completions/sinter
  sinter completions fish > ~/.config/fish/completions/sinter.fish")]
pub(crate) struct Args {
    /// The shell to write a script for
    shell: Shell,
}

pub(crate) fn run(args: Args, mut command: clap::Command) -> Result<(), Failure> {
    // The generator panics if it cannot write, so it gets memory to write to.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "sinter", &mut script);
    output::write("-".as_ref(), |out| out.write_all(&script))
}
