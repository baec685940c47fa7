//! Checked runs. `INTERNALS.md` says how the parts fit together.

mod atomics;
mod cells;
mod clock;
mod finding;
mod frames;
mod history;
mod log;
mod names;
mod order;
pub(crate) mod plan;
mod prepare;
mod report;
mod sweep;
mod touches;
mod watch;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use ir_core::Module;

use self::cells::Cells;
pub use self::finding::{Event, Finding, FindingKind, Frame};
use self::history::Format;
use self::log::Log;
use self::order::{Numbering, Released};
pub(crate) use self::plan::{Plan, Probe};
pub(crate) use self::prepare::{Positions, prepare};
use self::report::Reporter;
pub(crate) use self::watch::Watch;
use crate::error::{ErrorKind, Result, within};
use crate::lower::Lowered;
use crate::runner::Setting;

/// The checks of one run.
pub(crate) struct Checker<'a> {
    plan: &'a Plan,
    lowered: &'a Lowered,
    extent: [u32; 3],
    /// For each need, its first region and how many it has.
    spans: Vec<[u32; 2]>,
    numbering: Numbering,
    format: Format,
    /// One thread runs all batches, but several can be under way.
    shared: Mutex<Shared>,
}

/// What outlasts a batch.
#[derive(Default)]
struct Shared {
    cells: Cells,
    /// What has been released to the whole device, by the address of the atomic.
    released: Released<usize>,
    /// The first units of the batches that are under way.
    running: BTreeSet<u64>,
    log: Log,
    is_out_of_time: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(plan: &'a Plan, lowered: &'a Lowered, setting: &Setting<'_>) -> Result<Self> {
        let numbering = Numbering::of(lowered.batch, lowered.batch.unit_count(setting.extent));
        Ok(Self {
            plan,
            lowered,
            extent: setting.extent,
            spans: setting.spans.clone(),
            numbering,
            format: Format::new(numbering, plan.touches.len())?,
            shared: Mutex::new(Shared {
                cells: Cells::new(plan, setting),
                ..Shared::default()
            }),
        })
    }

    fn shared(&self) -> std::sync::MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The outcome of the run, with what it found. `module` is the prepared one.
    pub(crate) fn verdict(
        self,
        mut outcome: Result<()>,
        module: &Module,
        positions: &Positions,
    ) -> Result<()> {
        let shared = std::mem::take(&mut *self.shared());
        if shared.is_out_of_time {
            let what = "barriers and releases in a workgroup, in a checked run of this size";
            outcome = outcome.and(within(u64::MAX, self.format.most_time(), what));
        }
        let findings = Reporter::new(&self, module, &positions.original).findings(&shared.log);
        let error = match outcome {
            Ok(()) if findings.is_empty() => return Ok(()),
            Ok(()) => {
                let texts = findings.iter().map(|it| format!("\n\n{it}"));
                ErrorKind::Fault.because(format_args!(
                    "the shader has faults:{}",
                    String::from_iter(texts)
                ))
            }
            Err(error) => error,
        };
        Err(error.with_findings(findings))
    }
}
