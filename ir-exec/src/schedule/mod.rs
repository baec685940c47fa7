//! Spreads the batches of a run over threads, and moves a long run on to a faster form.

mod waiting;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ir_core::conventions::Site;

use crate::batch::Batch;
use crate::error::{Error, ErrorKind, Result};
use crate::executable::Executable;
use crate::lower::Waits;
use crate::runner::{Effort, Pause, Runner, Setting};
use crate::tiers::{Tier, Tiers};
use crate::watch::Observer;
use crate::{Bindings, RunOptions};

/// The most lanes that a thread takes at once. Neighbours share cache lines and pages.
const MOST_CLAIMED_LANES: u64 = 1 << 15;

/// The fewest and the most steps between two looks at a batch.
const SLICES: Range<u64> = 256..1 << 18;

/// The most outer loops that an error names.
const MOST_NAMED_LOOPS: usize = 4;

struct Run<'a> {
    tiers: &'a Tiers,
    bindings: &'a Bindings<'a>,
    options: &'a RunOptions<'a>,
    observer: Option<&'a Observer<'a>>,
    extent: [u32; 3],
    threads: u64,
    /// These count units.
    total: u64,
    claimed: AtomicU64,
    done: AtomicU64,
    /// The interpreter's work that counts toward compiling again.
    spent: &'a AtomicU64,
    stuck: waiting::Stuck,
    error: OnceLock<Error>,
}

/// A way to run batches.
struct Plan<'a> {
    tier: Tier<'a>,
    batch: Batch,
    setting: Setting<'a>,
}

/// The first form has done enough.
struct Outgrown {
    /// What its last batch cost.
    effort: Effort,
    /// The units that the thread has taken and not done.
    unfinished: Option<Range<u64>>,
}

pub(crate) fn run(
    tiers: &Tiers,
    extent: [u32; 3],
    bindings: &Bindings<'_>,
    options: &RunOptions<'_>,
    observer: Option<&Observer<'_>>,
) -> Result<()> {
    let mut plan = Plan::of(tiers.first(), extent, bindings)?;
    let total = plan.batch.unit_count(extent);
    // A run on one thread must go the same way each time, so it owes nothing to earlier ones.
    let (is_repeatable, own_work) = (
        options.threads.is_some_and(|it| it.get() == 1),
        AtomicU64::new(0),
    );
    let mut may_outgrow = true;
    if observer.is_some() {
        (plan.setting.observer, may_outgrow) = (observer, false);
    } else if tiers.demands_native() {
        (plan, may_outgrow) = (
            Plan::of(tiers.native().expect("it was compiled"), extent, bindings)?,
            false,
        );
    } else if tiers.is_known_dense() && !is_repeatable {
        (plan, may_outgrow) = (
            Plan::for_dense(tiers, extent, bindings).unwrap_or(plan),
            false,
        );
    }
    let batches = total.div_ceil(plan.batch.units.into());
    let mut threads = options
        .threads
        .map_or(batches, |most| batches.min(most.get() as u64));
    if threads > 1 {
        threads = threads.min(rayon::current_num_threads() as u64);
    }
    let run = Run {
        tiers,
        bindings,
        options,
        observer,
        extent,
        threads,
        total,
        claimed: AtomicU64::new(0),
        done: AtomicU64::new(0),
        spent: if is_repeatable {
            &own_work
        } else {
            &tiers.spent
        },
        stuck: waiting::Stuck::default(),
        error: OnceLock::new(),
    };
    let work = || run.work(&plan, may_outgrow);
    match threads {
        0 => {}
        1 => work(),
        _ => rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work()));
            work();
        }),
    }
    run.error.into_inner().map_or(Ok(()), Err)
}

impl<'a> Plan<'a> {
    fn of(tier: Tier<'a>, extent: [u32; 3], bindings: &'a Bindings<'a>) -> Result<Self> {
        let lowered = &tier.executable.lowered;
        let batch = match lowered.loops.waits {
            // In lockstep, one workgroup that waits would hold up the one that it waits for.
            Waits::OnOtherWorkgroups => tier.executable.narrowest_batch(),
            Waits::Never | Waits::OnItsWorkgroup => lowered.batch,
        };
        Ok(Self {
            tier,
            batch,
            setting: tier.executable.setting(extent, bindings)?,
        })
    }

    /// The fastest way, for a shader that keeps most lanes busy.
    fn for_dense(tiers: &'a Tiers, extent: [u32; 3], bindings: &'a Bindings<'a>) -> Option<Self> {
        let of = |tier| Self::of(tier, extent, bindings).ok();
        tiers
            .native()
            .and_then(of)
            .or_else(|| of(tiers.interpreted()))
    }

    fn waits(&self) -> Waits {
        self.tier.executable.lowered.loops.waits
    }
}

impl<'a> Run<'a> {
    fn work(&self, plan: &Plan<'a>, may_outgrow: bool) {
        if let Some(outgrown) = self.work_by(plan, None, may_outgrow) {
            let later = self.plan_after(plan.batch, outgrown.effort);
            self.work_by(later.as_ref().unwrap_or(plan), outgrown.unfinished, false);
        }
    }

    /// The interpreter packs the busy lanes of many sparse workgroups, and so beats native code.
    fn plan_after(&self, batch: Batch, effort: Effort) -> Option<Plan<'a>> {
        let packed = || {
            let plan = Plan::of(self.tiers.interpreted(), self.extent, self.bindings).ok()?;
            let batch = plan.batch.widened()?;
            (self.total >= 4 * self.threads * u64::from(batch.units))
                .then_some(Plan { batch, ..plan })
        };
        let packed = is_sparse(batch, effort).then(packed).flatten();
        self.tiers.is_known_dense.store(packed.is_none(), Relaxed);
        packed.or_else(|| Plan::for_dense(self.tiers, self.extent, self.bindings))
    }

    /// Takes units, a share of what is left at a time, so that all threads end together.
    fn claim(&self, batch: Batch, most_batches: u64) -> Option<Range<u64>> {
        let units = u64::from(batch.units);
        let count = (self.units_left() / units / self.threads / 8).clamp(1, most_batches) * units;
        let start = self.claimed.fetch_add(count, Relaxed);
        (start < self.total).then(|| start..self.total.min(start + count))
    }

    fn goes_on(&self) -> bool {
        self.error.get().is_none() && !self.observer.is_some_and(Observer::has_seen_enough)
    }

    fn units_left(&self) -> u64 {
        self.total.saturating_sub(self.claimed.load(Relaxed))
    }

    fn report(&self, units: u64) {
        if let Some(progress) = self.options.progress {
            progress(self.done.fetch_add(units, Relaxed) + units, self.total);
        }
    }

    /// Whether the work so far, and what is left if it is all like this batch, is worth compiling.
    fn is_long(&self, batch: Batch, effort: Effort) -> bool {
        let batches = 1 + self.units_left() / u64::from(batch.units);
        let foreseen = effort.work.saturating_mul(batches);
        foreseen.saturating_add(self.spent.load(Relaxed)) > self.tiers.threshold()
    }

    /// The last batch may be about to end, and no other would pay back the work that is lost with it.
    fn is_worth_dropping(&self, batch: Batch, effort: Effort) -> bool {
        self.is_long(batch, effort)
            && (self.units_left() > 0 || effort.work > 4 * self.tiers.threshold())
    }

    /// Runs the `unfinished` units, and then others until none is left.
    fn work_by(
        &self,
        plan: &Plan<'a>,
        mut unfinished: Option<Range<u64>>,
        may_outgrow: bool,
    ) -> Option<Outgrown> {
        if plan.waits() == Waits::OnOtherWorkgroups {
            return self.work_with_waits(plan, unfinished, may_outgrow);
        }
        let batch = plan.batch;
        let mut memory = vec![0; Executable::memory_bytes(batch)];
        let mut runner = plan
            .tier
            .executable
            .runner(batch, &plan.setting, &mut memory);
        let mut most = 1;
        while let Some(units) = unfinished.take().or_else(|| self.claim(batch, most)) {
            for first in units.clone().step_by(batch.units as usize) {
                runner.begin(first..units.end);
                let ending = self.finish(plan, &mut *runner, first, may_outgrow)?;
                if ending == Ending::Dropped {
                    return Some(Outgrown {
                        effort: runner.effort(),
                        unfinished: Some(units),
                    });
                }
            }
            self.report(units.end - units.start);
            if !may_outgrow {
                most = (most * 4).min(MOST_CLAIMED_LANES.div_ceil(batch.lanes.into()));
            } else if let Some(outgrown) = self.outgrown_by(batch, runner.effort()) {
                return Some(outgrown);
            }
        }
        None
    }

    /// Counts a finished batch of the first form.
    fn outgrown_by(&self, batch: Batch, effort: Effort) -> Option<Outgrown> {
        let is_long = self.is_long(batch, effort);
        self.spent.fetch_add(effort.work, Relaxed);
        if is_long && self.units_left() == 0 {
            // Only a later run can gain, so that one compiles.
            self.tiers
                .is_known_dense
                .store(!is_sparse(batch, effort), Relaxed);
            return None;
        }
        is_long.then_some(Outgrown {
            effort,
            unfinished: None,
        })
    }

    /// Runs a batch that has begun. Gives `None` if the run has failed.
    fn finish(
        &self,
        plan: &Plan<'a>,
        runner: &mut dyn Runner,
        first: u64,
        may_drop: bool,
    ) -> Option<Ending> {
        let budget = self.options.step_budget;
        let mut allowance = SLICES.start.min(budget);
        while self.goes_on() {
            let Some(pause) = runner.resume(allowance) else {
                return Some(Ending::Done);
            };
            let facts = plan.tier.executable.lowered.loops.ended_by(pause.end);
            if allowance == budget {
                self.fail(plan, first, pause);
            } else if may_drop
                && facts.has_left_no_trace
                && pause.is_in_lockstep
                && self.is_worth_dropping(plan.batch, runner.effort())
            {
                return Some(Ending::Dropped);
            }
            // A block that waits for another lets that one run only at a pause.
            let slice = if facts.waits == Waits::Never {
                allowance.min(SLICES.end)
            } else {
                SLICES.start
            };
            allowance = allowance.saturating_add(slice).min(budget);
        }
        None
    }

    #[cold]
    fn fail(&self, plan: &Plan<'a>, first: u64, pause: Pause) {
        let mut sources = plan.tier.executable.lowered.loops.sources_from(pause.end);
        let (budget, invocation) = (
            self.options.step_budget,
            plan.batch.invocation(self.extent, first, pause.lane),
        );
        let message = format!(
            "the shader's loops passed the budget of {budget} steps, so one may be endless: {invocation} is still in a loop"
        );
        let site = |inst| Site::from(inst).describe(plan.tier.module);
        let own = sources.next().map(site).unwrap_or_default();
        // Any loop around it may be the one that never ends.
        let outer = Vec::from_iter(sources.map(site).filter(|it| *it != own));
        let outer = String::from_iter(
            outer[outer.len().saturating_sub(MOST_NAMED_LOOPS)..]
                .iter()
                .map(|it| format!(", inside another{it}")),
        );
        self.error
            .get_or_init(|| ErrorKind::OutOfSteps.because(message + &own + &outer));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Done,
    /// It had changed nothing yet, and is to start again in a faster form.
    Dropped,
}

/// Whether a batch spent long in loops that kept only a lane or two of each workgroup busy.
fn is_sparse(batch: Batch, effort: Effort) -> bool {
    effort.steps >= SLICES.start && effort.lanes <= effort.steps * (2 * u64::from(batch.units) + 2)
}
