//! The command line of `cargo xtask`.

use anyhow::Result;
use clap::Parser;
use xtask::{
    amber, api, bench, corpus, dawn, driver, fuzz, package, pictures, pipelines, regress,
    stored_cases, tools, verify, wgsl_corpus, wgsl_values,
};

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

/// Development tasks for shir.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the outside programs that checks need.
    Tools(tools::Args),
    /// Run every check over the corpus, or over a folder of shaders.
    Regress(regress::Args),
    /// Check the WGSL reader on texts whose verdicts are known.
    WgslCorpus(wgsl_corpus::Args),
    /// Run AmberScript compute tests on the executor.
    Amber(amber::Args),
    /// Compare the executor's pictures with those of the software drivers.
    Pictures,
    /// Run the cases of tests/cases/pipelines on Dawn, with layouts from the report.
    Pipelines,
    /// Compare the results of WGSL's builtins, operators and programs with Dawn's.
    WgslValues(wgsl_values::Args),
    /// Measure how often `shir verify` passes an optimised shader, and catches a planted change.
    Verify(verify::Args),
    /// Measure speed and memory, beside the peers and the targets.
    Bench(bench::Args),
    /// Have Dawn make the pipelines of files of WGSL.
    Dawn(dawn::Args),
    /// The child process that holds a Vulkan driver.
    #[command(hide = true)]
    DriverWorker,
    /// Write the modules that the regression suite runs over as .spv files.
    Corpus(corpus::Args),
    /// Compile the cases in tests/cases/wgsl, checks and pipelines, and store their IR for `cargo test`.
    StoreCases,
    /// Check generated programs with spirv-val, the evaluator and a driver.
    Fuzz(fuzz::Args),
    /// Compare the public API with its listing.
    Api(api::Args),
    /// Install the command from git and from its packages, and build a crate outside the workspace.
    Package,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Tools(args) => tools::run(&args),
        Task::Dawn(args) => dawn::run(&args),
        Task::DriverWorker => driver::serve(),
        Task::Regress(args) => regress::run(&args),
        Task::WgslCorpus(args) => wgsl_corpus::run(&args),
        Task::Amber(args) => amber::run(&args),
        Task::Pictures => pictures::run(),
        Task::Pipelines => pipelines::run(),
        Task::WgslValues(args) => wgsl_values::run(&args),
        Task::Verify(args) => verify::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Corpus(args) => corpus::run(&args),
        Task::StoreCases => stored_cases::run(),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Api(args) => api::run(&args),
        Task::Package => package::run(),
    }
}
