//! The command line of `cargo xtask`.

use anyhow::Result;
use clap::Parser;
use xtask::{corpus, driver, tools};

/// Development tasks for shir.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the outside programs that checks need.
    Tools(tools::Args),
    /// The child process that holds a Vulkan driver.
    #[command(hide = true)]
    DriverWorker,
    /// Write the modules that the regression suite runs over as .spv files.
    Corpus(corpus::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Tools(args) => tools::run(&args),
        Task::DriverWorker => driver::serve(),
        Task::Corpus(args) => corpus::run(&args),
    }
}
