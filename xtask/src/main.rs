//! The command line of `cargo xtask`.

use anyhow::Result;
use clap::Parser;
use xtask::{driver, tools};

/// Development tasks for shir.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the outside programs that checks need.
    Tools(tools::Args),
    /// The child process that holds a Vulkan driver.
    #[command(hide = true)]
    DriverWorker,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Tools(args) => tools::run(&args),
        Task::DriverWorker => driver::serve(),
    }
}
