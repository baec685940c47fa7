//! Spreads the batches of a run over threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::batch::Batch;
use crate::error::{ErrorKind, Result};
use crate::graph::Input;
use crate::machine::{BLOCK, Effort, Machine, regions};
use crate::{Bindings, Program, Resource, RunOptions};

/// The most batches that a thread takes at once. Neighbours share cache lines and pages.
const MOST_CLAIMED: u64 = 64;

struct Run<'a> {
    program: &'a Program,
    options: &'a RunOptions<'a>,
    extent: [u32; 3],
    resources: Vec<Resource<'a>>,
    /// For each need, its first resource and how many it has.
    spans: Vec<[u32; 2]>,
    threads: u64,
    total: u64,
    claimed: AtomicU64,
    done: AtomicU64,
    is_out_of_steps: AtomicBool,
}

pub(crate) fn run(
    program: &Program,
    extent: [u32; 3],
    bindings: &Bindings<'_>,
    options: &RunOptions<'_>,
) -> Result<()> {
    let mut resources = vec![Resource::NONE; regions::FIRST_BUFFER as usize];
    resources[regions::TABLES as usize] = Resource::read_only_buffer(&program.tables);
    resources.extend_from_slice(&bindings.addressed);
    let mut spans = Vec::new();
    for need in &program.needs {
        let found = need.find(bindings, extent)?;
        spans.push([resources.len() as u32, found.len() as u32]);
        resources.extend(found);
    }
    let total = program.batch.unit_count(extent);
    let mut threads = total.div_ceil(program.batch.units.into());
    threads = options
        .threads
        .map_or(threads, |most| threads.min(most.get() as u64));
    if threads > 1 {
        threads = threads.min(rayon::current_num_threads() as u64);
    }
    let run = Run {
        program,
        options,
        extent,
        resources,
        spans,
        threads,
        total,
        claimed: AtomicU64::new(0),
        done: AtomicU64::new(0),
        is_out_of_steps: AtomicBool::new(false),
    };
    match threads {
        0 => {}
        1 => run.work(),
        _ => rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| run.work()));
            run.work();
        }),
    }
    if run.is_out_of_steps.into_inner() {
        let budget = options.step_budget;
        let message = format!(
            "the shader's loops passed the budget of {budget} steps, so one may be endless"
        );
        return Err(ErrorKind::OutOfSteps.because(message));
    }
    Ok(())
}

impl Run<'_> {
    fn work(&self) {
        let batch = self.program.batch;
        let wider = batch
            .widened()
            .filter(|it| self.total >= 4 * self.threads * u64::from(it.units));
        if self.work_in(batch, wider.is_some()) {
            wider.map(|batch| self.work_in(batch, false));
        }
    }

    /// Takes units, a share of what is left at a time, so that all threads end together.
    fn claim(&self, batch: Batch, most: u64) -> Option<std::ops::Range<u64>> {
        let units = u64::from(batch.units);
        let left = self.total.saturating_sub(self.claimed.load(Relaxed));
        let count = (left / units / self.threads / 8).clamp(1, most) * units;
        let start = self.claimed.fetch_add(count, Relaxed);
        (start < self.total).then(|| start..self.total.min(start + count))
    }

    /// Runs batches until none is left, or until wider ones would do better, and says if so.
    fn work_in(&self, batch: Batch, can_widen: bool) -> bool {
        let words = |bytes: u32, count: u32| vec![0_u32; bytes as usize / 4 * count as usize];
        let mut private = words(batch.private_bytes, batch.lanes);
        let mut shared = words(batch.workgroup_bytes, batch.units);
        let mut resources = self.resources.clone();
        resources[regions::PRIVATE as usize] = Resource::buffer(&mut private);
        resources[regions::WORKGROUP as usize] = Resource::buffer(&mut shared);
        let mut machine = Machine::new(&self.program.code, batch.lanes as usize / BLOCK, resources);
        let mut placed = Vec::new();
        for &(input, register) in &self.program.code.inputs {
            match input {
                Input::Place(axis) => placed.push((axis, register)),
                Input::Extent(axis) => machine.fill(register, |_| self.extent[usize::from(axis)]),
                Input::FirstRegion(need) => {
                    machine.fill(register, |_| self.spans[need as usize][0])
                }
                Input::RegionCount(need) => {
                    machine.fill(register, |_| self.spans[need as usize][1])
                }
                _ => machine.fill(register, |lane| batch.fixed_input(input, lane).unwrap_or(0)),
            }
        }
        machine.run_setup();

        let (mut room, mut active, mut most) = (None, Vec::new(), 1);
        while let Some(units) = self.claim(batch, most) {
            let mut is_sparse = can_widen;
            for first in units.clone().step_by(batch.units as usize) {
                let new_room = batch.room(self.extent, first);
                if room.replace(new_room) != Some(new_room) {
                    active = batch.active(new_room);
                }
                batch.place(&mut machine, &placed, self.extent, first);
                match machine.run_batch(&active, self.options.step_budget) {
                    Ok(effort) if !self.is_out_of_steps.load(Relaxed) => {
                        is_sparse &= has_few_lanes(effort)
                    }
                    _ => {
                        self.is_out_of_steps.store(true, Relaxed);
                        return false;
                    }
                }
            }
            if let Some(progress) = self.options.progress {
                let count = units.end - units.start;
                progress(self.done.fetch_add(count, Relaxed) + count, self.total);
            }
            if is_sparse {
                return true;
            }
            most = MOST_CLAIMED.min(most * 4);
        }
        false
    }
}

/// Whether a batch spent long in loops, with so few lanes that dispatch cost more than the work.
fn has_few_lanes(effort: Effort) -> bool {
    effort.steps >= 256 && effort.blocks < 3 * effort.steps
}
