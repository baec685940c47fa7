//! `shir run`

use ir_core::ExecutionModel;

use super::ShaderArgs;
use super::resources::Resources;
use crate::failure::Result;

const EXAMPLES: &str = "\
Examples:
  shir run add.spv --groups 64 --buffer 0:0=in.bin --buffer 0:1=zeros:16384 --save 0:1=out.bin
  shir run add.spv --groups 1 --buffer '0:0=[1, 2, 3]' --push '{\"scale\": 2}' --save 0:0=-
  shir run add.spv --buffer a=a.npy --buffer sum=zeros:1024 --expect sum=sum.npy --tolerance 1e-6
  shir run walk.spv --buffer 'list=[1, 2, 3]' --push '{\"head\": \"&list\"}' --save list=-
  shir run blur.spv --groups 32,32 --image 0:0=in.png --image 0:1=zeros:256x256 --save 0:1=out.png";

/// Run a compute shader on the CPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// How many workgroups to run
    #[arg(long, value_name = "X[,Y,Z]", value_parser = groups, default_value = "1")]
    groups: [u32; 3],

    #[command(flatten)]
    shader: ShaderArgs,
}

fn groups(text: &str) -> std::result::Result<[u32; 3], &'static str> {
    let mut groups = [1; 3];
    for (axis, count) in text.split(',').enumerate() {
        let slot = groups.get_mut(axis).ok_or("there are three axes")?;
        *slot = count
            .trim()
            .parse()
            .map_err(|_| "give whole numbers, as in `64` or `8,8`")?;
    }
    Ok(groups)
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let shader = args.shader.compile(ExecutionModel::GLCompute)?;
    let mut resources = Resources::load(&args.shader.resources, &shader, None)?;
    let is_output_taken = resources.saves_to_stdout();
    let bindings = resources.bind();
    args.shader.execute(is_output_taken, |options| {
        shader
            .program
            .dispatch_with(args.groups, &bindings, options)
    })?;
    resources.finish()
}
