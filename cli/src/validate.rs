//! `shir validate`.

use std::path::{Path, PathBuf};

use ir_passes::Pass;

use crate::batch::{Batch, SearchArgs};
use crate::constants::Constants;
use crate::failure::{Failure, Remarks, Result};
use crate::format::Format;
use crate::load::{LoadArgs, Opened, open};
use crate::transform::{keep_entry_point, kept_name, names_stage};
use crate::wgsl_input::{Goal, Pipeline};

const EXAMPLES: &str = "\
Examples:
  shir validate shader.spv
  shir validate shaders/ extra.spvasm
  shir validate blur.wgsl --entry main --spec radius=4";

/// Read shaders and check their ids, structure and types, and WGSL as a browser does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files and folders, or `-` for standard input
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,

    /// Check a pipeline of this entry point: WGSL's overrides then take their defaults
    #[arg(long, value_name = "NAME", value_parser = keep_entry_point)]
    entry: Option<Pass>,

    /// Check a pipeline with this constant or override, as in `0=64` or `GAIN=0.5`, and the others at their defaults
    #[arg(long, value_name = "ID=VALUE")]
    spec: Vec<Constants>,

    #[command(flatten)]
    search: SearchArgs,

    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    Batch::find(&args.inputs, &args.search, None).run("valid", |input| validate(args, &input.path))
}

fn validate(args: &Args, path: &Path) -> Result<Remarks> {
    let entry = args.entry.as_ref().map(kept_name);
    let pipeline = Pipeline {
        constants: &args.spec,
        fixes_all: !args.spec.is_empty() || entry.is_some(),
        entry: entry.as_deref(),
    };
    let mut remarks = Remarks::default();
    match open(path, &args.load)? {
        // Only the pass knows whether the entry point is of a stage that the flag names.
        Opened::Wgsl(text) if !args.entry.as_ref().is_some_and(names_stage) => {
            text.check(pipeline, &mut remarks)?;
        }
        opened => {
            let goal = Goal::Write(Format::Shir);
            let mut module = opened.specialized(path, pipeline, goal, &mut remarks)?;
            if let Some(entry) = &args.entry {
                entry
                    .run(&mut module)
                    .map_err(|it| Failure::in_file(path, it))?;
            }
        }
    }
    Ok(remarks)
}
