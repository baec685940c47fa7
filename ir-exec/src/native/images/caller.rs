//! Finds and enters the routine for each call that one thread makes.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use ir_core::hash::FastMap;

use super::{Form, Routine, Routines, SCRATCH_BYTES, scratch};
use crate::graph::Texel;
use crate::machine::{Machine, Register};
use crate::native::frame::Words;

/// The most choices of a routine that a thread remembers. Other calls go to the kernels.
const MOST_CHOICES: usize = 4_096;

/// The number of an instruction, and the values of its two keys.
type Key = (u32, u32, u32);

/// A routine, with all that it is entered with.
#[derive(Clone, Copy)]
struct Bound {
    constants: *const u8,
    entry: *const u8,
    scratch: u64,
    image: usize,
}

/// What an instruction ran last, and the words that its uniform registers must have to do so again.
type Last = Option<(Bound, [(u8, u32); 2])>;

/// Every call must have the same machine and the same uniform registers, with
/// [`REGISTERS`](crate::emit::single::REGISTERS) of each kind, and each number one form.
pub(crate) struct Caller<'a> {
    routines: &'a Routines,
    /// It keeps each routine alive.
    chosen: RefCell<FastMap<Key, Option<(Bound, Arc<Routine>)>>>,
    last: Box<[Cell<Last>]>,
    scratch: OnceCell<Words>,
}

impl Bound {
    /// Says whether it has done the call.
    #[inline(always)]
    fn enter(self, lanes: u32) -> bool {
        type Enter = unsafe extern "sysv64" fn(
            constants: *const u8,
            scratch: u64,
            lanes: u32,
            image: usize,
        ) -> u32;
        // SAFETY: a routine is such a function, and a processor that runs native code has AVX2. Its
        // caller keeps it and the scratch memory alive. Besides those it touches only the machine's
        // registers and the image, which has the layout that it was made for, and can be written if
        // it writes.
        lanes != 0
            && unsafe {
                std::mem::transmute::<*const u8, Enter>(self.entry)(
                    self.constants,
                    self.scratch,
                    lanes,
                    self.image,
                )
            } == 0
    }
}

impl<'a> Caller<'a> {
    /// Instructions have numbers below `count`.
    pub(crate) fn new(routines: &'a Routines, count: usize) -> Self {
        Self {
            routines,
            chosen: RefCell::default(),
            last: vec![Cell::new(None); count].into(),
            scratch: OnceCell::new(),
        }
    }

    /// Says whether the routine that the instruction ran last has done this call too.
    #[inline(always)]
    pub(crate) fn repeat(&self, number: u32, uniforms: &[Cell<u32>], lanes: u32) -> bool {
        self.last[number as usize]
            .get()
            .is_some_and(|(bound, keys)| {
                keys.iter()
                    .all(|&(register, word)| uniforms[usize::from(register)].get() == word)
                    && bound.enter(lanes)
            })
    }

    /// Says whether a routine has done the call. If not, the registers are ready for the kernel.
    pub(crate) fn run(
        &self,
        machine: &Machine<'_>,
        uniforms: &[Cell<u32>],
        (number, form): (u32, &Form),
        lanes: u32,
    ) -> bool {
        for (at, register) in form.args.into_iter().enumerate() {
            if let (Register::Uniform(register), true) = (register, form.is_zero(at)) {
                uniforms[register as usize].set(0);
            }
        }
        let registers = form.keys().map(|at| form.args[at]);
        let [Some(image), Some(second)] = registers.map(|register| match register {
            Register::Uniform(register) => Some(uniforms[register as usize].get()),
            Register::Varying(register) => machine.lanes(register).shared_by(lanes),
        }) else {
            return false;
        };
        let (key, chosen) = ((number, image, second), &mut *self.chosen.borrow_mut());
        if chosen.len() >= MOST_CHOICES && !chosen.contains_key(&key) {
            return false;
        }
        let Some((bound, _)) = *chosen
            .entry(key)
            .or_insert_with(|| self.bind(machine, uniforms, form, key))
        else {
            return false;
        };
        if let [Register::Uniform(first), Register::Uniform(other)] = registers {
            let first = (first as u8, image);
            let other = if form.is_zero(form.keys()[1]) {
                first
            } else {
                (other as u8, second)
            };
            self.last[number as usize].set(Some((bound, [first, other])));
        }
        bound.enter(lanes)
    }

    #[cold]
    fn bind(
        &self,
        machine: &Machine<'_>,
        uniforms: &[Cell<u32>],
        form: &Form,
        (_, image, second): Key,
    ) -> Option<(Bound, Arc<Routine>)> {
        let (layout, memory) = (machine.layout(image)?, machine.region(image));
        let is_whole = memory.len() == layout.level_range(layout.levels()).start;
        (is_whole && (form.texel != Texel::Write || memory.is_writable())).then_some(())?;
        let routine = self
            .routines
            .find(form, layout, machine.sampler(second), second)?;
        let scratch = self
            .scratch
            .get_or_init(|| Words::new(SCRATCH_BYTES as usize));
        scratch.set(
            scratch::UNIFORMS as usize,
            uniforms.as_ptr().expose_provenance() as u64,
        );
        scratch.set(scratch::VARYING as usize, machine.varying_address() as u64);
        let bound = Bound {
            constants: routine.memory.as_ptr(),
            entry: routine.memory[routine.entry..].as_ptr(),
            scratch: scratch.address(0),
            image: memory.address(),
        };
        Some((bound, routine))
    }
}
