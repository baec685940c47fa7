//! `shir validate`.

use std::path::PathBuf;

use crate::batch::Batch;
use crate::failure::{Remarks, Result};
use crate::load::{LoadArgs, load};

const EXAMPLES: &str = "\
Examples:
  shir validate shader.spv
  shir validate shaders/ extra.spvasm";

/// Read shaders and check their ids, structure and types
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files and folders, or `-` for standard input
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    Batch::find(&args.inputs, None).run("valid", |input| {
        load(&input.path, &args.load).map(|_| Remarks::default())
    })
}
