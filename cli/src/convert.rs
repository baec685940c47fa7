//! `shir convert`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::batch::{Batch, Input};
use crate::failure::{Failure, Remarks, Result};
use crate::format::Format;
use crate::load::{LoadArgs, is_standard_stream, load};
use crate::output;
use crate::transform::{Transforms, list_passes};
use crate::verify::around_passes;
use crate::wgsl::WgslArgs;

const EXAMPLES: &str = "\
Examples:
  shir convert shader.spv                           Print a shader as IR
  shir convert shader.spv -o shader.spvasm          The extension chooses the format
  shir convert shader.spv -o shader.wgsl            Translate it for WebGPU
  shir convert - --to spv < in.spvasm > out.spv     Use standard input and output
  shir convert shader.spv --spec 0=64 -O -o b.spv   Fix a constant, then optimize
  shir convert shader.spv -O --verify -o b.spv      Optimize, and check the result
  shir convert shaders/ --to spv --out-dir build/   Convert a folder on all cores";

/// Convert shaders from one format to another, through the IR
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLES}", list_passes()))]
pub(crate) struct Args {
    /// A shader, or `-` for standard input. With --out-dir, any number of files and folders
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,

    /// The format to write [default: OUT's extension, or shir on standard output]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,

    /// The folder to write into, one file for each input
    #[arg(long, value_name = "DIR", requires = "to")]
    out_dir: Option<PathBuf>,

    /// Run the shader before and after, as `shir verify` does, and write nothing unless the two agree
    #[arg(long)]
    verify: bool,

    #[command(flatten)]
    load: LoadArgs,

    #[command(flatten)]
    transforms: Transforms,

    #[command(flatten)]
    wgsl: WgslArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    match (&args.inputs[..], args.out_dir.as_deref().zip(args.to)) {
        (_, Some((out_dir, format))) => convert_many(args, out_dir, format),
        ([input], None) if !input.is_dir() => convert_one(args, input),
        _ => Err(Failure::wrong_call(
            "a folder or several inputs need `--to FORMAT --out-dir DIR`",
        )),
    }
}

/// The whole way from an input file to its output's bytes.
fn translate(args: &Args, input: &Path, format: Format) -> Result<(Vec<u8>, Remarks)> {
    let mut module = load(input, &args.load)?;
    let original = args.verify.then(|| module.clone());
    args.transforms.apply(&mut module, input)?;
    let verified = original.map(|it| around_passes(it, &module, &args.transforms, format, input));
    let verified = verified.transpose()?.unwrap_or_default();
    let (bytes, mut remarks) = format.encode(module, input, &args.wgsl)?;
    remarks.extend(verified);
    Ok((bytes, remarks))
}

fn check_flags(args: &Args, format: Format) -> Result<()> {
    if args.wgsl.are_given() && format != Format::Wgsl {
        let message = "`--push-constants` and `--sampler-offset` are for WGSL output";
        return Err(Failure::wrong_call(message));
    }
    Ok(())
}

fn convert_one(args: &Args, input: &Path) -> Result<()> {
    let target = args.output.as_deref().unwrap_or(Path::new("-"));
    if target.is_dir() {
        let message = format!("{} is a folder; use `--out-dir` for one", target.display());
        return Err(Failure::wrong_call(message));
    }
    let to_stdout = output::is_stdout(target);
    let format = args
        .to
        .or(Format::of_path(target))
        .or(to_stdout.then_some(Format::Shir));
    let format = format.ok_or_else(|| unknown_extension(target))?;
    if format == Format::Spv {
        let advice = "binary SPIR-V is not written to a terminal; use `-o FILE` or `--to spvasm`";
        output::refuse_terminal(target, advice)?;
    }
    check_flags(args, format)?;
    let (bytes, remarks) = translate(args, input, format)?;
    output::write(target, &bytes)?;
    remarks.report();
    Ok(())
}

fn unknown_extension(target: &Path) -> Failure {
    let known: Vec<_> = Format::value_variants()
        .iter()
        .map(|f| f.extension())
        .collect();
    Failure::wrong_call(format_args!(
        "cannot tell the format of {}; end its name in one of .{}, or use `--to FORMAT`",
        target.display(),
        known.join(" ."),
    ))
}

fn convert_many(args: &Args, out_dir: &Path, format: Format) -> Result<()> {
    if args.inputs.iter().any(|input| is_standard_stream(input)) {
        return Err(Failure::wrong_call(
            "standard input has no name to use in `--out-dir`",
        ));
    }
    check_flags(args, format)?;
    let batch = Batch::find(&args.inputs, Some(out_dir));
    let target_of = |input: &Input| out_dir.join(output_name(&input.relative, format));

    // Inputs that would share an output all fail, so that which one wins never depends on order.
    let mut claims: HashMap<PathBuf, Vec<&Path>> = HashMap::new();
    for input in batch.inputs() {
        claims
            .entry(file_identity(&target_of(input)))
            .or_default()
            .push(&input.path);
    }
    batch.run("converted", |input| {
        let target = target_of(input);
        let claimants = &claims[&file_identity(&target)];
        if let Some(rival) = claimants.iter().find(|&&path| path != input.path) {
            let message = format!(
                "{} would also be written to {}",
                rival.display(),
                target.display()
            );
            return Err(Failure::in_file(&input.path, message));
        }
        let (bytes, remarks) = translate(args, &input.path, format)?;
        let folder = target.parent().unwrap_or(out_dir);
        std::fs::create_dir_all(folder).map_err(|error| output::cannot_write(folder, &error))?;
        output::write(&target, &bytes).map(|()| remarks)
    })
}

/// Replaces only a format's extension, so binaries named `a.vert` and `a.frag` stay apart.
fn output_name(input: &Path, format: Format) -> PathBuf {
    match Format::of_path(input) {
        Some(_) => input.with_extension(format.extension()),
        None => input.with_added_extension(format.extension()),
    }
}

/// Equal for two paths that name one file on this system's usual file system.
fn file_identity(path: &Path) -> PathBuf {
    if cfg!(any(windows, target_os = "macos")) {
        path.to_string_lossy().to_lowercase().into()
    } else {
        path.into()
    }
}
