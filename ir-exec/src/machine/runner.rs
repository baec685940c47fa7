//! The interpreter as a back end: it starts, pauses and resumes batches.

use std::cell::Cell;
use std::ops::Range;

use super::{BLOCK, Code, Machine, Register};
use crate::Resource;
use crate::batch::{Batch, StartingLanes};
use crate::graph::{Input, Op};
use crate::lower::{Company, Loops};
use crate::runner::{Effort, Pause, Runner, Setting, digest};

/// After so many steps a batch may be in an endless loop, and some of its lanes go on alone.
const FIRST_SUSPICION: u64 = 1 << 15;

pub(crate) struct Interpreter<'a> {
    machine: Machine<'a>,
    batch: Batch,
    extent: [u32; 3],
    /// The registers that hold the place of a lane's unit, each with its axis.
    placed: Vec<(u8, Register)>,
    starting: StartingLanes,
    loops: &'a Loops,
    behind: Option<Behind>,
    /// Lanes that went ahead have ended.
    has_ended_lanes: bool,
    /// The steps after which lanes are next sent ahead.
    suspicion: u64,
}

/// The lanes that stand still while a few blocks go ahead. One block uses up the budget in an
/// endless loop many times sooner than a batch does. Varying registers need no copy, since an
/// instruction leaves alone the blocks that have no active lane.
struct Behind {
    paused: Option<usize>,
    uniforms: Box<[u32]>,
    active: Vec<u32>,
    rooms: Box<[u32]>,
    occupied: Box<[bool]>,
    effort: Effort,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(
        code: &'a Code,
        batch: Batch,
        setting: &Setting<'a>,
        resources: Vec<Resource<'a>>,
        loops: &'a Loops,
    ) -> Self {
        let blocks = batch.lanes as usize / BLOCK;
        let mut machine = Machine::new(code, blocks, resources);
        let mut placed = Vec::new();
        for &(input, register) in &code.inputs {
            match (input, setting.input(input)) {
                (Input::Place(axis), _) => placed.push((axis, register)),
                (_, Some(value)) => machine.fill(register, |_| value),
                _ => machine.fill(register, |lane| batch.fixed_input(input, lane).unwrap_or(0)),
            }
        }
        machine.run_setup();
        machine.watcher = setting.observer.map(|it| it.watcher(batch));
        Self {
            machine,
            batch,
            extent: setting.extent,
            placed,
            starting: StartingLanes::default(),
            loops,
            behind: None,
            has_ended_lanes: false,
            suspicion: FIRST_SUSPICION,
        }
    }

    /// How many blocks can go on without the others from where it has paused, if any can.
    fn independent_blocks(&self) -> Option<usize> {
        let Op::Repeat(end) = self.machine.code.instrs[self.machine.paused?].op else {
            return None;
        };
        let together = match self.loops.ended_by(end).company {
            Company::Subgroup => self.batch.subgroup_size,
            Company::Workgroup => self.batch.stride(),
            Company::Batch => return None,
        };
        (1..self.machine.blocks).find(|it| (it * BLOCK).is_multiple_of(together as usize))
    }

    /// Leaves behind all lanes but the first independent blocks that are active.
    fn go_ahead(&mut self, count: usize) {
        let machine = &mut self.machine;
        let (blocks, first) = (machine.blocks, machine.active.blocks()[0].block as usize);
        let is_ahead = |index: usize| index % blocks / count == first / count;
        let split = |ahead: &mut [u32]| -> Vec<u32> {
            let take = |(index, bits): (usize, &mut u32)| {
                if is_ahead(index) {
                    0
                } else {
                    std::mem::take(bits)
                }
            };
            ahead.iter_mut().enumerate().map(take).collect()
        };
        let mut ahead = vec![0; blocks];
        machine.active.add_to(&mut ahead);
        let active = split(&mut ahead);
        if active.iter().any(|&bits| bits != 0) {
            machine.active.assign(ahead.into_iter());
            self.behind = Some(Behind {
                paused: machine.paused,
                uniforms: machine.uniforms.clone(),
                active,
                rooms: split(&mut machine.rooms).into(),
                occupied: machine.occupied.clone(),
                effort: machine.effort,
            });
        }
    }

    fn catch_up(&mut self, behind: Behind) {
        let machine = &mut self.machine;
        machine.active.assign(behind.active.into_iter());
        (machine.paused, machine.uniforms) = (behind.paused, behind.uniforms);
        (machine.rooms, machine.occupied) = (behind.rooms, behind.occupied);
        machine.effort = behind.effort;
        self.has_ended_lanes = true;
    }
}

impl Runner for Interpreter<'_> {
    fn begin(&mut self, units: Range<u64>) {
        let (machine, stride) = (&mut self.machine, self.batch.stride() as usize);
        let first = units.start;
        for (unit, place) in self.batch.places(self.extent, first).enumerate() {
            for &(axis, register) in &self.placed {
                let value = place[usize::from(axis)];
                match register {
                    Register::Varying(number) => {
                        machine
                            .lanes(number)
                            .fill(unit * stride, (unit + 1) * stride, value)
                    }
                    Register::Uniform(_) => machine.fill(register, |_| value),
                }
            }
        }
        machine.clear_variables();
        machine.active.assign(
            self.starting
                .of(self.batch, self.extent, units)
                .iter()
                .copied(),
        );
        machine.show_start(first);
        let work = (machine.code.instrs.len() - machine.code.batch_start) * machine.active.len;
        machine.effort = Effort {
            work: work as u64,
            ..Effort::default()
        };
        (self.suspicion, self.has_ended_lanes) = (FIRST_SUSPICION, false);
    }

    fn resume(&mut self, allowance: u64) -> Option<Pause> {
        let machine = &self.machine;
        if self.behind.is_none()
            && machine.effort.steps > self.suspicion
            && !machine.packing.has_moved()
            && let Some(count) = self.independent_blocks()
        {
            self.suspicion = machine.effort.steps.saturating_mul(4);
            self.go_ahead(count);
        }
        loop {
            let (code, machine) = (self.machine.code, &mut self.machine);
            machine.allowance = allowance;
            let paused = machine.paused.take();
            machine.run(paused.map_or(code.batch_start, |pc| code.instrs[pc].targets[0] as usize));
            if let Some(Op::Repeat(end)) = machine.paused.map(|pc| code.instrs[pc].op) {
                let lane = machine.active.lanes().next().unwrap_or(0) as u32;
                return Some(Pause {
                    end,
                    lane: machine.packing.home_of(lane),
                    is_in_lockstep: !self.has_ended_lanes,
                });
            }
            let behind = self.behind.take()?;
            self.catch_up(behind);
        }
    }

    fn digest(&self) -> u64 {
        let varying = self
            .machine
            .varying
            .iter()
            .flat_map(super::raw::cells)
            .map(Cell::get);
        digest(varying.chain(self.machine.uniforms.iter().copied()))
    }

    fn effort(&self) -> Effort {
        self.machine.effort
    }
}
