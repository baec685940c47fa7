//! Runs a shader whose workgroups may wait for one another.
//!
//! Workgroups start in order, one to a batch, so one that waits for an earlier one waits for one
//! that is running. If it waits long, its thread starts later ones beside it, as a GPU would have.
//! And waiting does not use up the budget while anything else can still end.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use super::{Outgrown, Plan, Run, SLICES};
use crate::executable::Executable;
use crate::limits;
use crate::lower::Waits;
use crate::runner::{Pause, Runner};

/// The most workgroups that a thread has under way.
const MOST_RESIDENTS: usize = 512;

/// The steps that a thread waits, with no workgroup ending anywhere, before it starts another.
const PATIENCE: u64 = 16 * SLICES.start;

/// What threads share to tell that none of them can go on.
#[derive(Default)]
pub(super) struct Stuck {
    /// How many workgroups have ended.
    endings: AtomicU64,
    /// How many threads have work and have not passed the budget.
    hopeful: AtomicU64,
}

/// A thread's share in [`Stuck::hopeful`].
struct Hope<'a>(&'a Stuck);

impl Stuck {
    fn hope(&self) -> Hope<'_> {
        self.hopeful.fetch_add(1, SeqCst);
        Hope(self)
    }
}

impl Drop for Hope<'_> {
    fn drop(&mut self) {
        self.0.hopeful.fetch_sub(1, SeqCst);
    }
}

/// A workgroup that is under way.
struct Resident<'a> {
    runner: Box<dyn Runner + 'a>,
    unit: u64,
    allowance: u64,
}

impl Resident<'_> {
    fn advance(&mut self, steps: u64) -> Option<Pause> {
        self.allowance = self.allowance.saturating_add(steps);
        self.runner.resume(self.allowance)
    }
}

impl<'a> Run<'a> {
    fn claim_one(&self) -> Option<u64> {
        Some(self.claimed.fetch_add(1, SeqCst)).filter(|&it| it < self.total)
    }

    pub(super) fn work_with_waits(
        &self,
        plan: &Plan<'a>,
        mut unfinished: Option<Range<u64>>,
        may_outgrow: bool,
    ) -> Option<Outgrown> {
        let (executable, batch, budget) =
            (plan.tier.executable, plan.batch, self.options.step_budget);
        let bytes = Executable::memory_bytes(batch);
        let most = limits::THREAD_BYTES / (bytes as u64 + executable.register_bytes(batch));
        let most = (most as usize).clamp(1, MOST_RESIDENTS);
        // Pages of zeros cost nothing until a resident uses them.
        let mut memory = vec![0; bytes * most.min(self.total as usize).max(1)];
        let mut memories = memory.chunks_exact_mut(bytes);
        let (mut residents, mut idle) = (Vec::<Resident<'_>>::new(), Vec::new());
        let (mut hope, mut seen) = (Some(self.stuck.hope()), 0);
        // The oldest resident's steps, in loops that may wait and in others.
        let (mut waited, mut worked, mut is_waiting) = (0_u64, 0_u64, false);
        let (mut wanted, mut outgrown) = (1, None);
        while self.error.get().is_none() {
            while residents.len() < wanted.min(most)
                && (outgrown.is_none() || !residents.is_empty())
            {
                let next = unfinished.as_mut().and_then(Iterator::next);
                let Some(unit) = next.or_else(|| self.claim_one()) else {
                    break;
                };
                let new = || {
                    executable.runner(
                        batch,
                        &plan.setting,
                        memories.next().expect("each resident has memory"),
                    )
                };
                let mut runner = idle.pop().unwrap_or_else(new);
                runner.begin(unit..unit + 1);
                residents.push(Resident {
                    runner,
                    unit,
                    allowance: 0,
                });
            }
            // The oldest gets as many steps as all the others, and only its steps count. So an
            // endless loop takes no longer to find for there being many.
            let left = budget
                .checked_sub(if is_waiting { waited } else { worked })
                .filter(|&it| it > 0);
            let lead =
                (SLICES.start * residents.len() as u64).min(left.unwrap_or(is_waiting.into()));
            let Some(oldest) = residents.first().map(|it| it.unit) else {
                break;
            };
            let mut stuck_at = None;
            for mut resident in std::mem::take(&mut residents) {
                let is_oldest = resident.unit == oldest;
                match resident.advance(if is_oldest { lead } else { SLICES.start }) {
                    Some(pause) => {
                        stuck_at = stuck_at.or(is_oldest.then_some(pause));
                        residents.push(resident);
                    }
                    None => {
                        self.stuck.endings.fetch_add(1, SeqCst);
                        self.report(1);
                        if may_outgrow && outgrown.is_none() {
                            outgrown = self.outgrown_by(batch, resident.runner.effort());
                        }
                        idle.push(resident.runner);
                    }
                }
            }
            let Some(pause) = stuck_at else {
                (wanted, waited, worked, is_waiting) = (residents.len().max(1), 0, 0, false);
                hope.get_or_insert_with(|| self.stuck.hope());
                continue;
            };
            is_waiting =
                executable.lowered.loops.ended_by(pause.end).waits == Waits::OnOtherWorkgroups;
            if !is_waiting {
                worked += lead;
                hope.get_or_insert_with(|| self.stuck.hope());
                if worked >= budget {
                    self.fail(plan, oldest, pause);
                }
                continue;
            }
            waited = waited.saturating_add(lead);
            let (has_hope, endings) = (
                self.stuck.hopeful.load(SeqCst) > 0,
                self.stuck.endings.load(SeqCst),
            );
            if std::mem::replace(&mut seen, endings) != endings {
                waited = 0;
                hope.get_or_insert_with(|| self.stuck.hope());
            } else if waited >= budget && has_hope {
                hope = None;
            } else if waited >= budget {
                self.fail(plan, oldest, pause);
            }
            if waited >= PATIENCE.min(budget / 2) {
                wanted = 2 * residents.len();
                std::thread::yield_now();
            }
        }
        outgrown.filter(|_| self.error.get().is_none())
    }
}
