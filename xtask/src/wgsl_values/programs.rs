//! Whole programs: each entry point runs on Dawn and on the executor, over the same memory.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ir_core::{ExecutionModel, Module};
use ir_exec::{Checks, ErrorKind, FindingKind};
use regex_lite::Regex;
use wgsl_reader::Options;

use super::job::Job;
use super::{memory, read};
use crate::driver::Kind;
use crate::regress::{Outcome, Stop, each};

/// The stages of skips.
const NO_RESULT: &str = "nothing to compare";
pub(super) const BEYOND_DEVICE: &str = "lavapipe lacks a feature";
const LEFT_OPEN: &str = "WGSL leaves the result open";
const NOT_COMPARED: &str = "not compared";

/// The programs whose results differ by what WGSL leaves open and no checked run can find.
const KNOWN_OPEN: [(&str, &str); 3] = [
    (
        "benchmark/particles.wgsl",
        "it multiplies the error of `cos` by 500, and keeps the fraction",
    ),
    ("builtins/gen/var/textureGather/3b32cc.wgsl", CORNER),
    ("builtins/gen/var/textureGather/d4b5c6.wgsl", CORNER),
];
const CORNER: &str = "it gathers four texels at the corner of a cube, which has three";

/// Compares the compute entry points of a test.
pub(super) fn test_agrees(test: &str, code: &str) -> Outcome {
    let reason = KNOWN_OPEN.iter().find(|it| it.0 == test).map(|it| it.1);
    match (agrees(code, ExecutionModel::GLCompute), reason) {
        (Err(Stop::Failed(it)), Some(reason)) if it.message.starts_with(DIFFERS) => {
            Err(Stop::skipped(LEFT_OPEN, reason))
        }
        (outcome, _) => outcome,
    }
}

const DIFFERS: &str = "a result differs";

/// Compares each entry point of this stage.
pub(super) fn agrees(code: &str, stage: ExecutionModel) -> Outcome {
    let overrides = overrides_without_defaults(code);
    let options = (overrides.iter()).fold(Options::default(), |all, (key, &value)| {
        all.with_override(key, value)
    });
    let modules = read(code, &options)?;
    let reflection = ir_reflect::reflect(&modules[0].1).map_err(Stop::at("reflect"))?;
    let mut entries = Vec::from_iter(&reflection.entry_points);
    entries.retain(|it| it.stage == stage);
    if entries.is_empty() {
        return Err(Stop::DoesNotApply);
    }
    entries.retain(|entry| entry.bindings.iter().any(|it| it.declared_access.writes()));
    if entries.is_empty() {
        return Err(Stop::skipped(
            NO_RESULT,
            "it can write no buffer or texture",
        ));
    }
    each(entries.into_iter().map(|entry| {
        let job = memory::make_up(code, &reflection, entry);
        let mut job = job.map_err(|it| Stop::skipped(NOT_COMPARED, it))?;
        job.overrides.clone_from(&overrides);
        compare(code, &options, &modules, &job)
    }))
}

fn overrides_without_defaults(code: &str) -> BTreeMap<String, f64> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\s*(?:@id\((\d+)\)\s*)?override\s+(\w+)\s*:\s*\w+\s*;")
            .expect("the pattern is valid")
    });
    let keys = DECLARATION
        .captures_iter(code)
        .filter_map(|it| it.get(1).or(it.get(2)));
    keys.map(|key| (key.as_str().to_owned(), 4.0)).collect()
}

fn compare(
    code: &str,
    options: &Options,
    modules: &[(&'static str, Module)],
    job: &Job,
) -> Outcome {
    let mut ours = Vec::new();
    for (stage, module) in modules {
        ours.push(match job.on_executor(module, Checks::Off) {
            Ok(after) => (*stage, after),
            Err(error) if ours.is_empty() && error.kind() == ErrorKind::OutOfSteps => {
                return Err(Stop::skipped(NO_RESULT, "it does not end"));
            }
            Err(error) if ours.is_empty() && error.kind() == ErrorKind::Unsupported => {
                return Err(Stop::skipped(NOT_COMPARED, error));
            }
            Err(error) => return Err(Stop::failed(stage, error)),
        });
    }
    let dawns = job.on_dawn(Kind::Lavapipe, code)?.map_err(refusal)?;
    let fault = |dawns: &Job| {
        (ours.iter()).find_map(|(stage, ours)| Some((*stage, memory::difference(ours, dawns)?)))
    };
    let Some((stage, difference)) = fault(&dawns) else {
        return match memory::difference(job, &dawns) {
            Some(_) => Ok(()),
            None => Err(Stop::skipped(NO_RESULT, "it changes no number")),
        };
    };
    // Each driver has faults of its own, so one that gives our numbers is enough.
    if (job.on_dawn(Kind::SwiftShader, code)?).is_ok_and(|it| fault(&it).is_none()) {
        return Ok(());
    }
    let [(_, unbounded), _] = read(code, &options.clone().with_bounds_checks(false))?;
    let checked = job.on_executor(&unbounded, Checks::FaultsAndNan).err();
    let leaves_open = (checked.iter().flat_map(|it| it.findings())).find(|it| {
        use FindingKind::*;
        matches!(it.kind, DataRace | OutOfBounds | InactiveLane | Nan)
    });
    Err(match leaves_open {
        Some(finding) => Stop::skipped(LEFT_OPEN, finding.kind),
        None => Stop::failed(stage, format!("{DIFFERS}\n{difference}")),
    })
}

fn refusal(complaint: String) -> Stop {
    let formats = [
        "does not support storage",
        "includes TextureUsage::StorageBinding",
        "FeatureName::TextureFormatsTier",
    ];
    let limits = [
        "exceeds the maximum per-stage limit",
        "is not in the allowed range",
    ];
    if formats.iter().any(|it| complaint.contains(it)) {
        Stop::skipped(BEYOND_DEVICE, "a storage format, or its access")
    } else if limits.iter().any(|it| complaint.contains(it)) {
        Stop::skipped(BEYOND_DEVICE, "so many textures, or such a subgroup")
    } else {
        Stop::failed("Dawn", complaint)
    }
}

/// Fails unless a checked run of a program of one entry point finds no fault.
pub(super) fn is_safe(code: &str) -> Outcome {
    for (stage, module) in read(code, &Options::default())? {
        let reflection = ir_reflect::reflect(&module).map_err(Stop::at("reflect"))?;
        for entry in &reflection.entry_points {
            let job = memory::make_up(code, &reflection, entry).map_err(Stop::at(stage))?;
            job.on_executor(&module, Checks::Faults)
                .map_err(Stop::at(stage))?;
        }
    }
    Ok(())
}
