//! `shir completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Result;
use crate::{Cli, output};

const EXAMPLES: &str = "\
Examples:
  source <(shir completions bash)
  shir completions fish > ~/.config/fish/completions/shir.fish";

/// Print a script that completes shir's arguments in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "shir", &mut script);
    output::print(&script)
}
