//! Native code as a back end: fills the frames, enters the code, and serves its calls.
//!
//! Its `unsafe` rests on the code that `translate` builds,
//! which touches only its frames, the kernels' registers and what the table of regions gives it.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::Code;
use super::frame::{Frame, RESUME, Words, gang, region, thread, uniforms};
use super::images::{Caller, run_by_kernel};
use super::translate::Callee;
use crate::Resource;
use crate::batch::{Batch, StartingLanes};

use crate::graph::Input;

use crate::machine::{BLOCK, Machine, regions};
use crate::runner::{Pause, Runner, Setting, digest};

/// What a call from native code needs.
struct Context<'a> {
    caller: Caller<'a>,
    machine: RefCell<Machine<'a>>,
    kernels: &'a [Callee],
    /// The thread's frame, each gang's, the order of their turns and the table of regions.
    memory: Words,
}

extern "sysv64" fn run_kernel(context: &Context<'_>, number: u32, lanes: u32) {
    if !context.caller.repeat(number, &context.memory, lanes) {
        run_anew(context, number, lanes);
    }
}

#[inline(never)]
fn run_anew(context: &Context<'_>, number: u32, lanes: u32) {
    let (Callee { kernel, form }, frame) = (&context.kernels[number as usize], &context.memory);
    let machine = &mut *context.machine.borrow_mut();
    match form {
        Some(form) if context.caller.run(machine, frame, (number, form), lanes) => {}
        Some(form) => run_by_kernel(machine, frame, (&kernel.instr, form), lanes),
        None => machine.run_alone(&kernel.instr, lanes, uniforms(frame)),
    }
}

pub(super) struct Native<'a> {
    code: &'a Code,
    /// Native code holds its address, so it must not move.
    context: Rc<Context<'a>>,
    batch: Batch,
    extent: [u32; 3],
    starting: StartingLanes,
    /// Where the gangs' frames and their order start in the memory.
    gangs: usize,
    order: usize,
    /// How many gangs the order has.
    count: usize,
    is_paused: bool,
}

impl<'a> Native<'a> {
    pub(super) fn new(
        code: &'a Code,
        batch: Batch,
        setting: &Setting<'a>,
        resources: Vec<Resource<'a>>,
    ) -> Self {
        let count = batch.lanes as usize / BLOCK;
        let gangs = 4 * code.layout.thread.len();
        let order = gangs + count * code.layout.gang_bytes as usize;
        let table = order + 8 * (count + 1);
        let memory = Words::new(table + (resources.len() + 1) * region::BYTES as usize);
        memory
            .from(0)
            .iter()
            .zip(&code.layout.thread)
            .for_each(|(cell, &word)| cell.set(word));
        for (entry, resource) in (table..).step_by(region::BYTES as usize).zip(&resources) {
            if let Some(it) = resource.memory {
                memory.set(entry + region::START as usize, it.address() as u64);
                memory.set(entry + region::READABLE as usize, it.len() as u64);
                memory.set(
                    entry + region::WRITABLE as usize,
                    if it.is_writable() { it.len() as u64 } else { 0 },
                );
            }
        }
        // The code takes the lengths of these from the batch that it was made for.
        let own = [regions::PRIVATE, regions::WORKGROUP]
            .map(|it| resources[it as usize].memory.map_or(0, |it| it.len()));
        assert_eq!(own, code.memory_bytes);
        let last_region = resources.len() as u64;
        let machine = Machine::new(&code.registers, 1, resources);
        let varying = machine.varying_address() as u64;
        code.routines.make_space();
        let context = Rc::new(Context {
            machine: machine.into(),
            caller: Caller::new(&code.routines, code.kernels.len()),
            kernels: &code.kernels,
            memory,
        });
        let memory = &context.memory;
        for (field, value) in [
            (RESUME, code.address(code.entries.next_round)),
            (thread::ORDER, memory.address(order)),
            (
                thread::CALLEE,
                (run_kernel as *const ()).expose_provenance() as u64,
            ),
            (
                thread::CONTEXT,
                Rc::as_ptr(&context).expose_provenance() as u64,
            ),
            (thread::VARYING, varying),
            (thread::REGIONS, memory.address(table)),
            (thread::LAST_REGION, last_region),
        ] {
            memory.set(field as usize, value);
        }
        let native = Self {
            code,
            context,
            batch,
            extent: setting.extent,
            starting: StartingLanes::default(),
            gangs,
            order,
            count: 0,
            is_paused: false,
        };
        native.fill_inputs(setting);
        native.enter(code.entries.setup);
        native
    }

    fn frame(&self, gang: usize) -> usize {
        self.gangs + gang * self.code.layout.gang_bytes as usize
    }

    fn fill_inputs(&self, setting: &Setting<'_>) {
        let memory = &self.context.memory;
        for given in &self.code.given {
            let offset = given.slot.offset as usize;
            if given.slot.frame == Frame::Thread {
                memory.set(offset, setting.input(given.input).unwrap_or(0).into());
                continue;
            }
            for lane in (0..self.batch.lanes).step_by(if given.is_whole { 1 } else { BLOCK }) {
                let cell =
                    &memory.from(self.frame(lane as usize / BLOCK) + offset)[lane as usize % BLOCK];
                cell.set(self.batch.fixed_input(given.input, lane).unwrap_or(0));
            }
        }
    }

    fn fill_places(&self, first: u64) {
        let (memory, stride) = (&self.context.memory, self.batch.stride() as usize);
        for (unit, place) in self.batch.places(self.extent, first).enumerate() {
            for given in &self.code.given {
                let Input::Place(axis) = given.input else {
                    continue;
                };
                let mut lane = unit * stride;
                while lane < (unit + 1) * stride {
                    memory.from(self.frame(lane / BLOCK) + given.slot.offset as usize)
                        [lane % BLOCK]
                        .set(place[usize::from(axis)]);
                    lane += if given.is_whole { 1 } else { BLOCK };
                }
            }
        }
    }

    fn enter(&self, entry: usize) {
        type Enter = unsafe extern "sysv64" fn(frame: u64, entry: u64);
        // SAFETY: the code starts with such a function, and this processor has its instructions.
        // The frames are those that it was laid out for, and all their pointers are alive for `'a`.
        // It checks each access against the table of regions, which come from borrowed slices.
        // Like the interpreter's kernels it may race with other threads there: see `machine/raw`.
        unsafe {
            let enter = std::mem::transmute::<*const u8, Enter>(self.code.memory.as_ptr());
            enter(self.context.memory.address(0), self.code.address(entry));
        }
    }

    /// The offset in the order of the gang whose turn it is.
    fn turn(&self) -> usize {
        let memory = &self.context.memory;
        (memory.get(thread::TURN as usize) - memory.address(0)) as usize
    }

    /// Puts the paused gang after the others that are yet to reach the barrier, since it may be
    /// waiting for one of them.
    fn give_way(&self) {
        let (memory, last) = (&self.context.memory, self.order + 8 * (self.count - 1));
        let paused = memory.get(self.turn());
        (self.turn()..last)
            .step_by(8)
            .for_each(|at| memory.set(at, memory.get(at + 8)));
        memory.set(last, paused);
    }
}

impl Runner for Native<'_> {
    fn begin(&mut self, units: Range<u64>) {
        self.fill_places(units.start);
        self.context.machine.borrow().clear_variables();
        let (memory, body) = (
            &self.context.memory,
            self.code.address(self.code.entries.body),
        );
        let frames = (self.gangs..).step_by(self.code.layout.gang_bytes as usize);
        self.count = 0;
        for (frame, &lanes) in frames
            .zip(self.starting.of(self.batch, self.extent, units))
            .filter(|it| *it.1 != 0)
        {
            memory.set(frame + RESUME as usize, body);
            memory.set(frame + gang::STEPS as usize, 0);
            memory.set(frame + gang::LANES as usize, lanes.into());
            memory.set(self.order + 8 * self.count, memory.address(frame));
            self.count += 1;
        }
        memory.set(self.order + 8 * self.count, memory.address(0));
        memory.set(thread::TURN as usize, memory.address(self.order));
        memory.set(thread::RUNNING as usize, self.count as u64);
    }

    fn resume(&mut self, allowance: u64) -> Option<Pause> {
        let memory = &self.context.memory;
        if self.is_paused && self.code.takes_turns {
            self.give_way();
        }
        memory.set(thread::ALLOWANCE as usize, allowance);
        if memory.get(thread::RUNNING as usize) > 0 {
            self.enter(self.code.entries.resume);
        }
        self.is_paused = memory.get(thread::RUNNING as usize) > 0;
        self.is_paused.then(|| {
            let frame = (memory.get(self.turn()) - memory.address(0)) as usize;
            let gang = (frame - self.gangs) / self.code.layout.gang_bytes as usize;
            let lane =
                (gang * BLOCK) as u32 + memory.get(frame + gang::LANES as usize).trailing_zeros();
            Pause {
                end: self.code.loops[memory.get(thread::PAUSED_LOOP as usize) as usize],
                lane,
                is_in_lockstep: false,
            }
        })
    }

    fn digest(&self) -> u64 {
        // A gang that takes turns keeps all its variables in its own frame, after its count of steps.
        let words = (self.code.layout.gang_bytes - gang::LANES) as usize / 4;
        let own = |gang| {
            &self
                .context
                .memory
                .from(self.frame(gang) + gang::LANES as usize)[..words]
        };
        digest((0..self.code.gangs).flat_map(own).map(Cell::get))
    }
}
