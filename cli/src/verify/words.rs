//! A report in words.

use std::path::Path;

use ir_core::ExecutionModel;
use ir_verify::{EntryReport, Obstacle, ObstacleKind, Reach, Verdict};

use crate::failure::Remarks;

/// The places that are named, of those that no input reached.
const MISSES_SHOWN: usize = 6;

fn title(entry: &EntryReport) -> String {
    let stage = match entry.stage() {
        ExecutionModel::GLCompute => "compute".into(),
        stage => stage.to_string().to_lowercase(),
    };
    format!("{:?} ({stage})", entry.name())
}

fn counted(count: u64, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

/// Rounded down, so that only all is 100%.
fn percent(reach: &Reach) -> usize {
    (100 * reach.reached)
        .checked_div(reach.instructions)
        .unwrap_or(100)
}

fn reach(entry: &EntryReport) -> String {
    let [old, new] = entry
        .reach()
        .each_ref()
        .map(|it| (percent(it), it.reached, it.instructions));
    format!(
        "reached {}% of A ({} of {} instructions) and {}% of B ({} of {})",
        old.0, old.1, old.2, new.0, new.1, new.2
    )
}

pub(super) fn agreement(entry: &EntryReport) -> String {
    format!(
        "{}: A and B agree on {} from {}, which {}",
        title(entry),
        counted(entry.numbers_compared(), "number", "numbers"),
        counted(entry.rounds(), "set of inputs", "sets of inputs"),
        reach(entry)
    )
}

/// `None` if the two agree.
pub(super) fn complaint(entry: &EntryReport) -> Option<String> {
    let title = title(entry);
    let mut text = match entry.verdict() {
        Verdict::Agrees => return None,
        Verdict::Differs(difference) => {
            let notes = String::from_iter(difference.notes().iter().map(|it| format!("\n{it}")));
            format!("{title}: A and B differ\n{difference}{notes}")
        }
        Verdict::Unknown(obstacle) => format!("{title} could not be verified\n{obstacle}"),
    };
    if entry.rounds() > 0 {
        let rounds = counted(entry.rounds(), "set of inputs", "sets of inputs");
        text += &format!("\n{rounds} showed no difference, and {}", reach(entry));
    }
    Some(text)
}

/// A line about the flags of `shir verify` that may help, or nothing.
pub(super) fn advice(obstacle: &Obstacle) -> &'static str {
    match obstacle.kind() {
        ObstacleKind::OutOfSteps => "\n`--effort N` allows N times as many",
        ObstacleKind::NothingWritten => "\n`--effort N` tries N times as many",
        ObstacleKind::Unstable => "\nwith `--tolerance`, that counts as a difference",
        _ => "",
    }
}

pub(super) fn add_warnings(entry: &EntryReport, paths: [&Path; 2], remarks: &mut Remarks) {
    let title = title(entry);
    for warning in entry.warnings() {
        remarks.warn(paths[0], format_args!("{title}: {warning}"));
    }
    for ((reach, path), side) in entry.reach().iter().zip(paths).zip(["A", "B"]) {
        let count = (reach.instructions - reach.reached) as u64;
        if count == 0 {
            continue;
        }
        let shown = reach.missed.iter().take(MISSES_SHOWN);
        let mut places = String::from_iter(shown.map(|it| format!("\n{it}")));
        if let Some(more @ 1..) = reach.missed.len().checked_sub(MISSES_SHOWN) {
            places += &format!(
                "\nand in {}",
                counted(more as u64, "more place", "more places")
            );
        }
        let count = counted(count, "instruction", "instructions");
        remarks.warn(
            path,
            format_args!("{title}: no input reached {count} of {side}{places}"),
        );
    }
}
