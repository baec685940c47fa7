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
use crate::lower::{Loops, Waits};
use crate::runner::{Pause, Runner};

/// The most workgroups that a thread has under way.
const MOST_RESIDENTS: usize = 512;

/// The steps that a thread waits, with no workgroup ending anywhere, before it starts another.
const PATIENCE: u64 = 16 * SLICES.start;

/// The steps that a resident gets in a round while it spins, and does not lead.
const GLANCE: u64 = 16;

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

/// What a resident did in its last turn, from the most worth a turn to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doing {
    /// It is in a loop that waits for no other workgroup, or has just begun.
    Working,
    /// It is in one that may, but its registers changed.
    Polling,
    Spinning,
}

/// A workgroup that is under way.
struct Resident<'a> {
    runner: Box<dyn Runner + 'a>,
    unit: u64,
    allowance: u64,
    pause: Option<Pause>,
    doing: Doing,
    digest: Option<u64>,
    /// Its steps as leader in its last turn.
    lead: u64,
    /// Its steps of work, and those of polling since any workgroup last ended.
    worked: u64,
    polled: u64,
}

impl<'a> Resident<'a> {
    fn begin(mut runner: Box<dyn Runner + 'a>, unit: u64) -> Self {
        runner.begin(unit..unit + 1);
        Self {
            runner,
            unit,
            allowance: 0,
            pause: None,
            doing: Doing::Working,
            digest: None,
            lead: 0,
            worked: 0,
            polled: 0,
        }
    }

    /// Says whether it has ended.
    fn advance(&mut self, steps: u64, loops: &Loops) -> bool {
        self.allowance = self.allowance.saturating_add(steps);
        self.pause = self.runner.resume(self.allowance);
        let Some(pause) = self.pause else {
            return true;
        };
        let digest = (loops.ended_by(pause.end).waits == Waits::OnOtherWorkgroups)
            .then(|| self.runner.digest());
        if digest.is_none() {
            (self.doing, self.worked) = (Doing::Working, self.worked + steps);
        } else if digest != self.digest {
            (self.doing, self.polled) = (Doing::Polling, self.polled + steps);
        } else if std::mem::replace(&mut self.doing, Doing::Spinning) != Doing::Spinning {
            self.lead = 0;
        }
        self.digest = digest;
        false
    }

    /// What counts against the budget. `spun` is its thread's.
    fn spent(&self, spun: u64) -> u64 {
        match self.doing {
            Doing::Working => self.worked,
            Doing::Polling => self.polled,
            Doing::Spinning => spun,
        }
    }
}

/// The oldest of those that are most worth a turn.
fn leader<'r, 'a>(residents: &'r mut [Resident<'a>]) -> Option<&'r mut Resident<'a>> {
    residents.iter_mut().min_by_key(|it| it.doing)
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
        // The steps in which all residents spun, and those since any ended, worked or was added.
        let (mut spun, mut stalled) = (0_u64, 0_u64);
        let (mut wanted, mut outgrown) = (1, None);
        while self.goes_on() {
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
                residents.push(Resident::begin(idle.pop().unwrap_or_else(new), unit));
            }
            // One leads, with up to as many steps as all the others, and only it is held to the
            // budget. So an endless loop takes no longer to find for there being many.
            let count = residents.len();
            let Some(first) = leader(&mut residents) else {
                break;
            };
            let left = match budget.saturating_sub(first.spent(spun)) {
                0 if first.doing != Doing::Working => GLANCE,
                left => left,
            };
            first.lead = (2 * first.lead)
                .clamp(SLICES.start, SLICES.start * count as u64)
                .min(left);
            let (leading, lead) = (first.unit, first.lead);
            if first.doing == Doing::Spinning {
                spun = spun.saturating_add(lead);
            }
            let has_ended = |it: &mut Resident<'_>| {
                let steps = match it.doing {
                    _ if it.unit == leading => lead,
                    Doing::Spinning => GLANCE,
                    Doing::Working | Doing::Polling => SLICES.start,
                };
                it.advance(steps, &executable.lowered.loops)
            };
            for resident in residents.extract_if(.., has_ended) {
                self.stuck.endings.fetch_add(1, SeqCst);
                self.report(1);
                if may_outgrow && outgrown.is_none() {
                    outgrown = self.outgrown_by(batch, resident.runner.effort());
                }
                idle.push(resident.runner);
            }
            if residents.len() < count {
                wanted = residents.len().max(1);
            }
            let (has_hope, endings) = (
                self.stuck.hopeful.load(SeqCst) > 0,
                self.stuck.endings.load(SeqCst),
            );
            if std::mem::replace(&mut seen, endings) != endings {
                (spun, stalled) = (0, 0);
                residents.iter_mut().for_each(|it| it.polled = 0);
            }
            let (doing, stuck) = leader(&mut residents).map_or((Doing::Working, None), |it| {
                (
                    it.doing,
                    it.pause
                        .filter(|_| it.spent(spun) >= budget)
                        .zip(Some(it.unit)),
                )
            });
            match stuck {
                None => _ = hope.get_or_insert_with(|| self.stuck.hope()),
                Some(_) if doing != Doing::Working && has_hope => hope = None,
                Some((pause, unit)) => self.fail(plan, unit, pause),
            }
            stalled = if doing == Doing::Working {
                0
            } else {
                stalled + lead
            };
            if stalled > PATIENCE.min(budget / 32) {
                (wanted, stalled) = (2 * residents.len().max(1), 0);
                std::thread::yield_now();
            }
        }
        outgrown.filter(|_| self.error.get().is_none())
    }
}
