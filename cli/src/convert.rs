//! `shir convert`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use ir_core::Module;

use crate::batch::{Batch, Input, SearchArgs};
use crate::clashes;
use crate::failure::{Failure, Remarks, Result};
use crate::format::{Format, Wishes};
use crate::link::{self, Linking};
use crate::load::{LoadArgs, Opened, is_standard_stream, open};
use crate::output::{self, file_identity};
use crate::report::{self, Document, File};
use crate::transform::{Transforms, kept_name, list_passes};
use crate::verify::around_passes;
use crate::wgsl::WgslArgs;
use crate::wgsl_input::{Goal, Pipeline, would_replace};

const EXAMPLES: &str = "\
Examples:
  shir convert shader.spv                           Print a shader as IR
  shir convert shader.spv -o shader.spvasm          The extension chooses the format
  shir convert shader.spv -o shader.wgsl            Translate it for WebGPU
  shir convert a.spv -o a.wgsl --report a.json      The same, with its layouts as JSON
  shir convert shader.wgsl -o shader.spv            Compile WGSL for Vulkan
  shir convert - --to spv < in.spvasm > out.spv     Use standard input and output
  shir convert shader.spv --spec 0=64 -O -o b.spv   Fix a constant, then optimize
  shir convert shader.spv -O --verify -o b.spv      Optimize, and check the result
  shir convert v.spv f.spv --link -o sky.wgsl       Make one module of two stages
  shir convert shaders/ --to spv --out-dir build/   Convert a folder on all cores";

/// Convert shaders from one format to another, through the IR
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLES}", list_passes()))]
pub(crate) struct Args {
    /// A shader, or `-` for standard input. With --link, several. With --out-dir, any number of files and folders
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

    /// Write what a host needs to make pipelines, as JSON: layouts, overrides, features and more
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Make one module of all the inputs, in which stages match and share their resources.
    /// --spec comes before that, and the other transforms after
    #[arg(long, conflicts_with = "out_dir")]
    link: bool,

    /// Negate the Y of each vertex shader's position, after all transforms. WebGPU's Y points up
    /// where Vulkan's points down
    #[arg(long)]
    flip_y: bool,

    /// Run the shader before and after, as `shir verify` does, and write nothing unless the two agree
    #[arg(long)]
    verify: bool,

    #[command(flatten)]
    search: SearchArgs,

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
        (inputs, None) if args.link => convert_one(args, &link::title(inputs)),
        ([input], None) if !input.is_dir() => convert_one(args, input),
        _ => Err(Failure::wrong_call(
            "a folder or several inputs need `--to FORMAT --out-dir DIR`, or `--link` to become one module",
        )),
    }
}

/// The module to transform, and what is known of it.
struct Loaded {
    module: Module,
    /// Those that reading has not done already.
    transforms: Transforms,
    linking: Linking,
    warnings: Remarks,
}

fn load(args: &Args, paths: &[PathBuf], target: &Path, format: Format) -> Result<Loaded> {
    let inputs = paths.iter().map(|it| open(it, &args.load));
    let mut inputs = inputs.collect::<Result<Vec<_>>>()?;
    for (path, _) in paths.iter().zip(&inputs).filter(|it| it.1.is_wgsl()) {
        if !is_standard_stream(path)
            && path.is_file()
            && output::identity(path) == output::identity(target)
        {
            return Err(would_replace(path));
        }
    }
    let has_wgsl = inputs.iter().any(Opened::is_wgsl);
    let all = &args.transforms;
    let (constants, transforms) = match (has_wgsl, args.link) {
        (true, _) => all.split_off_values(),
        (false, true) => (all.constants().to_vec(), all.without_constants()),
        (false, false) => (Vec::new(), all.clone()),
    };
    // Linking may rename entry points, so one is chosen only after it.
    let entry = all
        .named("keep-entry-point")
        .next()
        .filter(|_| !args.link)
        .map(kept_name);
    let pipeline = Pipeline {
        constants: &constants,
        fixes_all: has_wgsl && all.named("specialize").next().is_some(),
        entry: entry.as_deref(),
    };
    let (goal, mut warnings) = (Goal::Write(format), Remarks::default());
    let (module, linking) = if args.link {
        let modules = link::specialized(paths, inputs, pipeline, goal, &mut warnings)?;
        // WGSL's bindings are checked once `--bind` has placed them.
        let options = ir_passes::LinkOptions::default()
            .with_binding_clashes_allowed(format == Format::Wgsl)
            .with_names_kept(args.wgsl.options().selected_names());
        link::link(paths, modules, &options, args.verify)?
    } else {
        let module = inputs
            .remove(0)
            .specialized(&paths[0], pipeline, goal, &mut warnings)?;
        (module, Linking::default())
    };
    Ok(Loaded {
        module,
        transforms,
        linking,
        warnings,
    })
}

/// The whole way from an input file to its output's bytes. With `--link`, `input` is only a title.
fn translate(
    args: &Args,
    input: &Path,
    target: &Path,
    format: Format,
) -> Result<(Vec<u8>, Remarks)> {
    let Loaded {
        mut module,
        transforms,
        linking,
        warnings,
    } = match args.link {
        true => {
            link::check_inputs(&args.inputs)?;
            load(args, &args.inputs, target, format)?
        }
        false => load(args, &[input.into()], target, format)?,
    };
    let original = args.verify.then(|| module.clone());
    transforms.apply(&mut module, input)?;
    let verified = original.map(|it| around_passes(it, &module, &transforms, format, input));
    let verified = verified.transpose()?.unwrap_or_default();
    let wishes = Wishes {
        // Only the report tells whether linked stages share a layout.
        wants_report: args.report.is_some() || args.link,
        flips_y: args.flip_y,
    };
    let (bytes, mut remarks) = format.encode(module, input, &args.wgsl, wishes)?;
    if args.link
        && let Some(clash) = remarks.pipelines.as_ref().and_then(clashes::in_linked)
    {
        return Err(Failure::in_file(input, clash));
    }
    linking.tell(&args.inputs, format, &mut remarks);
    remarks.extend(verified);
    remarks.prepend(warnings);
    Ok((bytes, remarks))
}

fn check_flags(args: &Args, format: Format) -> Result<()> {
    if args.wgsl.are_given() && format != Format::Wgsl {
        let message = "`--push-constants`, `--bind` and the other flags under \
                       \"WGSL output\" in `--help` are for WGSL output";
        return Err(Failure::wrong_call(message));
    } else if args.report.is_some() && format != Format::Wgsl {
        return Err(Failure::wrong_call(format_args!(
            "`--report` is for WGSL output, and .{} has none; `shir reflect --json` describes SPIR-V",
            format.extension()
        )));
    }
    args.wgsl.target().map(drop)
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
    if let Some(report) = &args.report {
        report::check_place(report, &args.inputs, [target.into()])?;
    }
    write_one(args, target, translate(args, input, target, format))
}

/// Writes an output and its report, both or neither. A refusal has a report too.
fn write_one(args: &Args, target: &Path, outcome: Result<(Vec<u8>, Remarks)>) -> Result<()> {
    let inputs = Vec::from_iter(args.inputs.iter().map(PathBuf::as_path));
    let report = args.report.as_deref().map(|path| {
        let file = File::new(&inputs, target, outcome.as_ref().map(|it| &it.1));
        (path, Document::new(vec![file]).contents())
    });
    let converted = outcome
        .iter()
        .map(|(bytes, _)| (target, output::bytes(bytes)));
    let written = output::write_all(converted.chain(report));
    both(outcome.as_ref().map(drop).map_err(Failure::clone), written)?;
    outcome.map(|(_, remarks)| remarks.report())
}

fn both(first: Result<()>, second: Result<()>) -> Result<()> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.and(second)),
        (first, second) => first.and(second),
    }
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
    let batch = Batch::find(&args.inputs, &args.search, Some(out_dir));
    let target_of = |input: &Input| out_dir.join(output_name(&input.relative, format));

    // Inputs that would share an output all fail, so that which one wins never depends on order.
    let mut claims: HashMap<PathBuf, Vec<&Path>> = HashMap::new();
    for input in batch.inputs() {
        claims
            .entry(file_identity(&target_of(input)))
            .or_default()
            .push(&input.path);
    }
    let sources = batch
        .inputs()
        .filter(|it| Format::of_path(&it.path) == Some(Format::Wgsl));
    let sources = sources.map(|it| &it.path).chain(&batch.hidden_sources);
    let sources = HashSet::<_>::from_iter(sources.map(|it| output::identity(it)));
    if let Some(report) = &args.report {
        let inputs = batch
            .inputs()
            .map(|it| &it.path)
            .chain(&batch.hidden_sources);
        let outputs = batch.inputs().map(target_of).chain([out_dir.into()]);
        report::check_place(report, inputs, outputs)?;
    }
    let results = batch.results(|input| {
        let target = target_of(input);
        if !sources.is_empty() && sources.contains(&output::identity(&target)) {
            return Err(would_replace(&target));
        }
        let claimants = &claims[&file_identity(&target)];
        if let Some(rival) = claimants.iter().find(|&&path| path != input.path) {
            let message = format!(
                "{} would also be written to {}",
                rival.display(),
                target.display()
            );
            return Err(Failure::in_file(&input.path, message));
        }
        let (bytes, remarks) = translate(args, &input.path, &target, format)?;
        let folder = target.parent().unwrap_or(out_dir);
        std::fs::create_dir_all(folder).map_err(|error| output::cannot_write(folder, &error))?;
        output::write(&target, &bytes).map(|()| remarks)
    });
    let converted = batch.sum_up("converted", &results);
    let Some(report) = args.report.as_deref() else {
        return converted;
    };
    let files = batch
        .inputs_by_result()
        .zip(&results)
        .map(|(input, result)| {
            let (path, target) = (input.map(|it| &*it.path), input.map(target_of));
            File::new(
                path.as_slice(),
                &target.unwrap_or_default(),
                result.as_ref(),
            )
        });
    let is_in_out_dir = |it: &&Path| output::identity(it).starts_with(output::identity(out_dir));
    if let Some(folder) = report.parent().filter(is_in_out_dir) {
        // No output may have made it. If this fails too, writing says why.
        _ = std::fs::create_dir_all(folder);
    }
    let document = Document::new(files.collect());
    both(
        converted,
        output::write_all([(report, document.contents())]),
    )
}

/// Replaces only a format's extension, so binaries named `a.vert` and `a.frag` stay apart.
fn output_name(input: &Path, format: Format) -> PathBuf {
    match Format::of_path(input) {
        Some(_) => input.with_extension(format.extension()),
        None => input.with_added_extension(format.extension()),
    }
}
