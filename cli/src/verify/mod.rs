//! `shir verify`, and the same check around the passes of `shir convert`.

mod passes;
mod replay;
mod sides;
mod words;

use std::num::NonZeroU32;
use std::path::PathBuf;

use ir_data::Tolerance;
use ir_passes::SpecValues;
use ir_verify::{Options, Verdict};

pub(crate) use self::passes::{around_link, around_passes};
use crate::constants::Constants;
use crate::failure::{Failure, Remarks, Result};
use crate::load::{LoadArgs, is_standard_stream};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  shir verify old.spv new.spv
  shir verify old.spv new.spv --save-inputs found/   Keep the inputs that show a difference
  shir verify f32.spv f16.spv --tolerance 0.01,1%    Allow for less precision

Exit status: 0 if the two agree, and 1 if they differ or could not be compared.";

/// Run two versions of a shader on the same generated inputs, and compare their outputs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shader that is taken to be right
    #[arg(value_name = "A")]
    old: PathBuf,

    /// The shader that should do the same
    #[arg(value_name = "B")]
    new: PathBuf,

    /// If they differ, write the inputs into this folder, and print the calls that run them again
    #[arg(long, visible_alias = "save", value_name = "DIR")]
    save_inputs: Option<PathBuf>,

    /// Compare only the entry points of this name [default: all]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// Fix a specialization constant or a WGSL override, as in `0=64` or `GAIN=0.5`. The others are tried at several values
    #[arg(long, value_name = "ID=VALUE")]
    spec: Vec<Constants>,

    /// How far a number of B's may be from A's, as in `0.001`, `0.1%`, `4ulp` or `0`
    /// [default: as far as rounding moves it in A]
    #[arg(long, value_name = "BOUNDS")]
    tolerance: Option<Tolerance>,

    /// Choose other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Try N times as many inputs, and let loops run N times as long
    #[arg(long, value_name = "N", default_value_t = NonZeroU32::MIN)]
    effort: NonZeroU32,

    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if is_standard_stream(&args.old) && is_standard_stream(&args.new) {
        return Err(Failure::wrong_call(
            "only one of the two can be standard input",
        ));
    }
    let (sides, constants) = sides::read(args)?;
    let report = ir_verify::verify(&sides[0].module, &sides[1].module, &args.options(constants));
    if report.entry_points().is_empty() {
        let named = args.entry.as_ref().map(|it| format!(" named {it:?}"));
        let message = format!(
            "neither shader has an entry point{}",
            named.unwrap_or_default()
        );
        return Err(Failure::refused(message));
    }
    let (mut failure, mut has_saved) = (None::<Failure>, false);
    for entry in report.entry_points() {
        let Some(complaint) = words::complaint(entry) else {
            output::print(format!("{}\n", words::agreement(entry)).as_bytes())?;
            let mut remarks = Remarks::default();
            words::add_warnings(entry, [&args.old, &args.new], &mut remarks);
            remarks.report();
            continue;
        };
        let advice = match entry.verdict() {
            Verdict::Unknown(obstacle) => words::advice(obstacle).to_owned(),
            Verdict::Differs(difference) => match (difference.inputs(), &args.save_inputs) {
                (Some(inputs), Some(folder)) if !has_saved => {
                    has_saved = true;
                    let saved =
                        replay::save(entry, (difference, inputs), &sides, &args.load, folder);
                    saved.unwrap_or_else(|failure| {
                        failure.report();
                        String::new()
                    })
                }
                (Some(_), Some(_)) => {
                    "\nto save these inputs, choose this entry point with `--entry`".into()
                }
                (Some(_), None) => "\n`--save-inputs DIR` saves the inputs".into(),
                (None, _) => String::new(),
            },
            Verdict::Agrees => String::new(),
        };
        if let Some(earlier) = failure.replace(Failure::refused(complaint + &advice)) {
            earlier.report();
        }
    }
    failure.map_or(Ok(()), Err)
}

impl Args {
    fn options(&self, constants: SpecValues) -> Options {
        let mut options = Options::default()
            .with_seed(self.seed)
            .with_effort(self.effort)
            .with_constants(constants);
        if let Some(name) = &self.entry {
            options = options.with_entry_point(name);
        }
        if let Some(tolerance) = self.tolerance {
            options = options.with_tolerance(tolerance);
        }
        options
    }
}
