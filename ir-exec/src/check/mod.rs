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

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ir_core::Module;

use self::cells::Cells;
pub use self::finding::{Event, Finding, FindingKind, Frame};
use self::history::Format;
use self::log::{Fault, Key, Log};
use self::order::{Numbering, Released};
use self::plan::{Action, Class};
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
    cells: Cells,
    /// What has been released to the whole device, by the address of the atomic.
    released: Mutex<Released<usize>>,
    log: Mutex<Log>,
    /// By touch.
    race_counts: Vec<AtomicU64>,
    has_faults: AtomicBool,
    is_out_of_time: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
            cells: Cells::new(plan, setting),
            released: Mutex::default(),
            log: Mutex::default(),
            race_counts: plan.touches.iter().map(|_| AtomicU64::new(0)).collect(),
            has_faults: AtomicBool::new(false),
            is_out_of_time: AtomicBool::new(false),
        })
    }

    fn note(&self, key: Key, count: usize, fault: impl FnOnce() -> Fault) {
        self.has_faults.store(true, Relaxed);
        lock(&self.log).add(key, count, fault);
    }

    pub(crate) fn has_faults(&self) -> bool {
        self.has_faults.load(Relaxed)
    }

    /// The regions that the run may write, if it can be tried on several threads. With an atomic
    /// that workgroups share, it could go another way there, and the threads would fight for pages.
    /// With a cell for each byte, there is no room for a copy.
    pub(crate) fn regions_to_copy(&self) -> Option<Vec<usize>> {
        let mut shared = self
            .plan
            .touches
            .iter()
            .filter(|it| it.class != Class::Workgroup);
        let has_atomics = shared.any(|it| matches!(it.action, Action::Atomic { .. }));
        let is_bytes = |region| {
            self.cells
                .of(region as u32)
                .is_some_and(|it| it.shift() == 0)
        };
        (!has_atomics && !self.cells.regions().any(is_bytes))
            .then(|| self.cells.regions().collect())
    }

    /// The outcome of the run, with what it found. `module` is the prepared one.
    pub(crate) fn verdict(
        self,
        mut outcome: Result<()>,
        module: &Module,
        positions: &Positions,
    ) -> Result<()> {
        if self.is_out_of_time.load(Relaxed) {
            let what = "barriers and releases in a workgroup, in a checked run of this size";
            outcome = outcome.and(within(u64::MAX, self.format.most_time(), what));
        }
        let findings = Reporter::new(&self, module, &positions.original).findings(&lock(&self.log));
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
