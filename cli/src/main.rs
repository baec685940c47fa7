//! The `shir` command: files, flags, progress and messages. It holds no compiler logic.
//!
//! Each subcommand is a module with an `Args` and a `run`.

mod batch;
mod bindings;
mod clashes;
mod completions;
mod constants;
mod convert;
mod execute;
mod failure;
mod format;
mod input;
mod link;
mod load;
mod output;
mod recognize;
mod reflect;
mod remedies;
mod report;
mod target;
mod transform;
mod validate;
mod verify;
mod wgsl;
mod wgsl_input;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const AFTER_HELP: &str = "\
Examples:
  shir convert shader.spv                    Print a shader as IR
  shir convert shader.spvasm -o shader.spv   Change its format
  shir convert shader.spv -O -o small.spv    Optimize it
  shir validate shaders/                     Check every shader in a folder
  shir reflect shader.spv                    Show its bindings and layouts
  shir convert shader.spv -o shader.wgsl     Translate it for WebGPU
  shir convert shader.wgsl -o shader.spv     Compile WGSL for Vulkan
  shir verify old.spv new.spv                Check that a change kept its results
  shir draw frag.spv --size 64x64 -o a.png   Run a fragment shader on the CPU
  shir test tests/                           Run test files, with checks on

Exit status: 0 for success, 1 for refused input, 2 for a wrong call.";

/// Converts, checks and runs Vulkan and WebGPU shaders
#[derive(Parser)]
#[command(name = "shir", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Convert(convert::Args),
    Validate(validate::Args),
    Reflect(reflect::Args),
    Run(execute::run::Args),
    Draw(execute::draw::Args),
    Test(execute::test::Args),
    Verify(verify::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Convert(args) => convert::run(&args),
        Command::Validate(args) => validate::run(&args),
        Command::Reflect(args) => reflect::run(&args),
        Command::Run(args) => execute::run::run(&args),
        Command::Draw(args) => execute::draw::run(&args),
        Command::Test(args) => execute::test::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Completions(args) => completions::run(&args),
    };
    result.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
