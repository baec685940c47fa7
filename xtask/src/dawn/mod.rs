//! Dawn, the browser's WebGPU, as the judge of WGSL: it makes a shader's pipelines, or runs one.
//!
//! Each thread keeps a Node.js process for each backend, since starting one costs as much as a
//! hundred verdicts. A verdict is remembered on disk, under a hash of the text.
//!
//! ```no_run
//! let verdict = xtask::dawn::compile("@compute @workgroup_size(1) fn main() {}")?;
//! assert_eq!(verdict, Ok(()));
//! # anyhow::Ok(())
//! ```

pub(crate) mod job;
mod rejection;
pub mod scene;
mod worker;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

pub use ::tests::wgsl_case::Buffers;
use anyhow::{Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;
use wgsl_writer::report::Report;
use xxhash_rust::xxh3::xxh3_128;

pub use self::rejection::Rejection;
use crate::driver::Kind;
use crate::memo::{self, Reply};
use crate::tools::Tool;

/// One workgroup of a shader's only entry point, or 64 fragments of it.
///
/// A fragment shader may take its index as a flat `u32` at location 0. Samplers take the nearest
/// texel, clamp, and compare with "less". A texture is 8 texels each way, with 2 levels and 12
/// layers where its type has them. A texel is `(x, y, z + 100 * level, binding)`, where `z` counts
/// slices, layers or faces, and a depth is `(x + 0.5) / 8`.
#[derive(Clone, Debug, Default)]
pub struct Dispatch {
    /// The words of each buffer in group 0, by binding. The shader need not use them all.
    pub buffers: Buffers,
    /// What the pipeline sets.
    pub overrides: Overrides,
}

/// Values for overrides, by id or by name.
pub type Overrides = BTreeMap<String, f64>;

impl Dispatch {
    /// The interface of the control-flow cases and of generated programs.
    pub fn over_64_words() -> Self {
        Self {
            buffers: [(0, (0..64).collect())].into(),
            ..Self::default()
        }
    }
}

/// Dawn's verdict on `code` and on a pipeline for each of its entry points, with every optional
/// feature on and the highest limits. The outer error is a fault of the machine, and the inner one
/// is Dawn's first complaint.
pub fn compile(code: &str) -> Result<Result<(), Rejection>> {
    compile_with(code, &Overrides::new())
}

/// As [`compile`], with pipelines that set these overrides.
pub fn compile_with(code: &str, overrides: &Overrides) -> Result<Result<(), Rejection>> {
    // Dawn is much faster with no driver. But then its limits are the lowest, and it does not
    // evaluate the overrides of a render pipeline.
    match compile_on(None, code, overrides)? {
        Ok(()) if code.contains("override") => compile_on(Some(Kind::Lavapipe), code, overrides),
        Err(Rejection::BeyondDevice(_)) => compile_on(Some(Kind::Lavapipe), code, overrides),
        verdict => Ok(verdict),
    }
}

fn compile_on(
    driver: Option<Kind>,
    code: &str,
    overrides: &Overrides,
) -> Result<Result<(), Rejection>> {
    let package = fs::read(Tool::Dawn.path()?.with_file_name("package.json"))?;
    let texts = [&package, worker::SCRIPT.as_bytes(), code.as_bytes()].map(xxh3_128);
    let answer = memo::remember(&(texts, driver, overrides), || {
        Ok(match worker::ask(driver, code, overrides, None)? {
            Ok(answer) => Reply::Answered(answer.map(|_| Vec::new())),
            Err(death) => Reply::Died(death.to_string()),
        })
    })?;
    Ok(answer.map(drop).map_err(Rejection::new))
}

/// Dawn's verdict on a pipeline for each entry point of `code` that is made only from `report`, as
/// JSON, and on whether the report asks for more than is needed. Only a limit that the report
/// states can be beyond the device.
pub fn follow_report(code: &str, report: &Report) -> Result<Result<(), Rejection>> {
    let devices = report.device.iter().map(|it| &it.required_limits);
    let layouts = [&report.render_layout, &report.compute_layout]
        .into_iter()
        .flatten();
    let raises_limits = devices
        .chain(layouts.map(|it| &it.limits))
        .any(|it| !it.is_empty());
    // As in `compile_with`.
    let driver = (raises_limits || code.contains("override")).then_some(Kind::Lavapipe);
    let request = serde_json::json!({ "code": code, "report": report });
    let package = fs::read(Tool::Dawn.path()?.with_file_name("package.json"))?;
    let texts = [
        &package,
        worker::SCRIPT.as_bytes(),
        request.to_string().as_bytes(),
    ]
    .map(xxh3_128);
    let answer = memo::remember(&(texts, driver), || {
        Ok(match worker::send(driver, &request, false)? {
            Ok(answer) => Reply::Answered(answer.map(|_| Vec::new())),
            Err(death) => Reply::Died(death.to_string()),
        })
    })?;
    Ok(answer.map(drop).map_err(Rejection::of_report))
}

/// The buffers after Dawn has run `code` on `driver`, or why it could not.
fn run_on(driver: Kind, code: &str, dispatch: &Dispatch) -> Result<Result<Buffers, String>> {
    let answer = worker::ask(
        Some(driver),
        code,
        &dispatch.overrides,
        Some(&dispatch.buffers),
    )?;
    Ok(answer.unwrap_or_else(|death| Err(death.to_string())))
}

/// Whether a run leaves the buffers starting with the `expected` words. A float may be off by
/// `tolerance`, relative to the right one or to 1.
///
/// Each driver has faults of its own, so one that gives the words is enough.
pub fn gives(
    code: &str,
    dispatch: &Dispatch,
    expected: &Buffers,
    tolerance: f32,
) -> Result<Result<(), String>> {
    let mut faults = Vec::new();
    for driver in Kind::ALL {
        let after = run_on(driver, code, dispatch)?;
        match after.and_then(|after| compare(&after, expected, tolerance)) {
            Ok(()) => return Ok(Ok(())),
            Err(fault) => faults.push(format!("on {}, {fault}", driver.name())),
        }
    }
    Ok(Err(faults.join("\n")))
}

fn compare(found: &Buffers, expected: &Buffers, tolerance: f32) -> Result<(), String> {
    let mut faults = Vec::new();
    for (binding, expected) in expected {
        if found[binding].len() < expected.len() {
            return Err(format!(
                "binding {binding} is shorter than what is expected"
            ));
        }
        for (index, (&found, &right)) in found[binding].iter().zip(expected).enumerate() {
            let floats @ [x, y] = [found, right].map(f32::from_bits);
            // Small integers are subnormal or NaN as floats, so they stay exact.
            let is_near = floats.iter().all(|it| it.is_normal() || *it == 0.0)
                && (x - y).abs() < tolerance * y.abs().max(1.0);
            if found != right && !is_near {
                faults.push(format!(
                    "word {index} of binding {binding} is {found:#x} ({x:?}), not {right:#x} ({y:?})"
                ));
            }
        }
    }
    match faults.len() {
        0 => Ok(()),
        count => Err(format!(
            "{count} words differ\n{}",
            faults[..count.min(3)].join("\n")
        )),
    }
}

/// The arguments of `cargo xtask dawn`.
#[derive(clap::Args)]
pub struct Args {
    /// Files of WGSL, or folders to search for them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

/// Prints Dawn's complaint for each file that it rejects.
pub fn run(args: &Args) -> Result<()> {
    let mut files = Vec::new();
    for path in &args.paths {
        for entry in WalkDir::new(path).sort_by_file_name() {
            files.push(entry?.into_path());
        }
    }
    files.retain(|file| file.extension().is_some_and(|it| it == "wgsl"));
    ensure!(!files.is_empty(), "no .wgsl file was found");
    let judge = |file| compile(&fs::read_to_string(file)?);
    let verdicts: Vec<_> = files.par_iter().map(judge).collect::<Result<_>>()?;
    let mut rejected = 0;
    for (file, verdict) in files.iter().zip(verdicts) {
        if let Err(complaint) = verdict {
            rejected += 1;
            let complaint = complaint.to_string().trim_end().replace('\n', "\n    ");
            println!("{}: {complaint}", file.display());
        }
    }
    println!(
        "Dawn compiles {} of {}",
        files.len() - rejected,
        files.len()
    );
    ensure!(rejected == 0, "{rejected} rejected");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Dawn"]
    fn a_report_that_asks_for_too_little_or_too_much_is_rejected() -> Result<()> {
        let module = ir_core::parse(include_str!("../../../api/report.shir"))?;
        let output =
            wgsl_writer::write_with(&module, &wgsl_writer::Options::default().with_report(true))?;
        let right = output.pipeline_report().expect("it was asked for");
        assert_eq!(follow_report(output.text(), right)?, Ok(()));
        let faults: [fn(&mut Report) -> Option<()>; 5] = [
            |it| {
                it.entry_points[0].inputs[0]
                    .format
                    .replace("uint32".into())
                    .map(drop)
            },
            |it| {
                it.entry_points[1].layout.as_mut()?.groups[0]
                    .entries
                    .pop()
                    .map(drop)
            },
            |it| it.render_layout.as_mut()?.groups.pop().map(drop),
            |it| {
                it.entry_points[2]
                    .device
                    .as_mut()?
                    .required_limits
                    .pop_last()
                    .map(drop)
            },
            |it| {
                it.entry_points[2]
                    .device
                    .as_mut()?
                    .required_features
                    .insert("shader-f16".into())
                    .then_some(())
            },
        ];
        for (index, plant) in faults.into_iter().enumerate() {
            let mut wrong = right.clone();
            plant(&mut wrong).expect("the report has that part");
            let verdict = follow_report(output.text(), &wrong)?;
            assert!(
                matches!(verdict, Err(Rejection::Invalid(_))),
                "{index}: {verdict:?}"
            );
        }
        Ok(())
    }

    #[test]
    #[ignore = "needs Dawn"]
    fn a_fault_of_the_text_is_told_from_one_of_a_pipeline() -> Result<()> {
        let is_of_the_text = |code| anyhow::Ok(compile(code)?.map_err(|it| it.is_of_the_text()));
        assert_eq!(is_of_the_text("const a = abs();")?, Err(true));
        let unset = "override n: u32; @compute @workgroup_size(n) fn main() {}";
        assert_eq!(is_of_the_text(unset)?, Err(false));
        Ok(())
    }

    #[test]
    fn the_tolerance_is_for_floats_alone() {
        let agree = |found: u32, right: u32, tolerance| {
            compare(
                &[(0, vec![found])].into(),
                &[(0, vec![right])].into(),
                tolerance,
            )
            .is_ok()
        };
        let one = 1f32.to_bits();
        assert!(agree(one + 1, one, 1e-5) && !agree(one + 1, one, 0.0));
        assert!(!agree(2, 3, 1e-5) && !agree(u32::MAX, u32::MAX - 1, 1e-5));
        assert!(!agree((-0f32).to_bits(), 0, 0.0));
    }
}
