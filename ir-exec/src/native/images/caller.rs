//! Finds and enters the routine for each call that one thread makes.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use ir_core::hash::FastMap;

use super::{Form, Routine, Routines, SCRATCH_BYTES, scratch};
use crate::emit::single::REGISTERS;
use crate::graph::Texel;
use crate::machine::{BLOCK, Instr, Machine, Register};
use crate::native::frame::{Words, uniforms, varying};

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

/// The same, with what keeps its code alive.
type Kept = (Bound, Arc<Routine>);

/// What an instruction ran last, and the words that its uniform registers must have to do so again.
type Last = Option<(Bound, [(u8, u32); 2])>;

/// Every call must have the same resources and the same frame, and each number one form.
pub(crate) struct Caller<'a> {
    routines: &'a Routines,
    chosen: RefCell<FastMap<Key, Option<Kept>>>,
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
        // caller keeps it and the scratch memory alive. Besides those it touches only the registers in
        // the frame and the image, which has the layout that it was made for, and can be written if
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
    pub(crate) fn repeat(&self, number: u32, frame: &Words, lanes: u32) -> bool {
        self.last[number as usize]
            .get()
            .is_some_and(|(bound, keys)| {
                let uniforms = uniforms(frame);
                keys.iter().all(|&(register, word)| {
                    uniforms[usize::from(register) % REGISTERS].get() == word
                }) && bound.enter(lanes)
            })
    }

    /// Says whether a routine has done the call.
    pub(crate) fn run(
        &self,
        machine: &Machine<'_>,
        frame: &Words,
        (number, form): (u32, &Form),
        lanes: u32,
    ) -> bool {
        self.choose(machine, frame, (number, form), lanes)
            .is_some_and(|it| it.enter(lanes))
    }

    fn choose(
        &self,
        machine: &Machine<'_>,
        frame: &Words,
        (number, form): (u32, &Form),
        lanes: u32,
    ) -> Option<Bound> {
        let word = |at: usize| match form.args[at] {
            _ if form.is_zero(at) => Some(0),
            Register::Uniform(register) => Some(uniforms(frame)[register as usize].get()),
            Register::Varying(register) => shared_word(varying(frame, register), lanes),
        };
        let keys = form.keys();
        let (image, second) = (word(keys[0])?, word(keys[1])?);
        let (key, chosen) = ((number, image, second), &mut *self.chosen.borrow_mut());
        (chosen.len() < MOST_CHOICES || chosen.contains_key(&key)).then_some(())?;
        let bound = chosen
            .entry(key)
            .or_insert_with(|| self.bind(machine, frame, form, key))
            .as_ref()?
            .0;
        if let (Register::Uniform(first), Register::Uniform(other)) =
            (form.args[keys[0]], form.args[keys[1]])
        {
            let first = (first as u8, image);
            let other = if form.is_zero(keys[1]) {
                first
            } else {
                (other as u8, second)
            };
            self.last[number as usize].set(Some((bound, [first, other])));
        }
        Some(bound)
    }

    #[cold]
    fn bind(
        &self,
        machine: &Machine<'_>,
        frame: &Words,
        form: &Form,
        (_, image, second): Key,
    ) -> Option<Kept> {
        let (layout, memory) = (machine.layout(image)?, machine.region(image));
        let is_whole = memory.len() == layout.level_range(layout.levels()).start;
        (is_whole && (form.texel != Texel::Write || memory.is_writable())).then_some(())?;
        let routine = self
            .routines
            .find(form, layout, machine.sampler(second), second)?;
        let scratch = self
            .scratch
            .get_or_init(|| Words::new(SCRATCH_BYTES as usize));
        scratch.set(scratch::CALLER as usize, frame.address(0));
        let bound = Bound {
            constants: routine.memory.as_ptr(),
            entry: routine.memory[routine.entry..].as_ptr(),
            scratch: scratch.address(0),
            image: memory.address(),
        };
        Some((bound, routine))
    }
}

/// The word that these lanes of a register share, if they do.
fn shared_word(words: &[Cell<u32>; BLOCK], lanes: u32) -> Option<u32> {
    let first = words.get(lanes.trailing_zeros() as usize)?.get();
    let is_everywhere = words
        .iter()
        .fold(0, |differences, it| differences | it.get() ^ first)
        == 0;
    (is_everywhere || (0..BLOCK).all(|lane| lanes >> lane & 1 == 0 || words[lane].get() == first))
        .then_some(first)
}

/// Has the kernel do a call that no routine has done.
pub(in crate::native) fn run_by_kernel(
    machine: &mut Machine<'_>,
    frame: &Words,
    (instr, form): (&Instr, &Form),
    lanes: u32,
) {
    for (at, &register) in form.args.iter().enumerate() {
        match register {
            Register::Uniform(number) if form.is_zero(at) => {
                uniforms(frame)[number as usize].set(0)
            }
            Register::Uniform(_) => {}
            Register::Varying(number) => {
                copy(machine.lanes(number).first_block(), varying(frame, number))
            }
        }
    }
    machine.run_alone(instr, lanes, uniforms(frame));
    for number in form.results.into_iter().flatten() {
        copy(varying(frame, number), machine.lanes(number).first_block());
    }
}

fn copy(to: &[Cell<u32>; BLOCK], from: &[Cell<u32>; BLOCK]) {
    to.iter()
        .zip(from)
        .for_each(|(to, from)| to.set(from.get()));
}
