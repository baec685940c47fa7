//! Builds a listing. As in the graph, a pure instruction is shared with an equal one, and lifted
//! out of every loop that it does not depend on. What depends on constants alone goes to the setup.

use std::cell::{Cell, RefCell};

use ir_core::hash::FastMap;

use super::Isa;
use super::frame::{Frame, Layout, Slot};
use super::listing::{Action, Address, Class, Home, Inst, Listing, Mark, Op, Var, VarData};

const SETUP: usize = 0;
const BODY: usize = 1;

/// What is known of a variable while the listing is built. It holds whatever the shader is given,
/// in idle lanes too, so bounds checks can rest on it.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    level: usize,
    /// The pure instruction that gives it.
    pub(super) definition: Option<Action>,
    /// The word in all lanes of a vector.
    pub(super) repeated: Option<u32>,
    /// A scalar is no larger than this, and has so many zeros at its low end.
    pub(super) most: u64,
    pub(super) zeros: u32,
}

/// The instructions so far of the setup, the body, or a loop that is still open.
#[derive(Default)]
struct Level {
    insts: Vec<Inst>,
    /// The pure instructions that have run wherever the code gets here, each with its result.
    shared: Vec<(Action, Var)>,
    /// For a variable with a home: its copy for this loop.
    held: FastMap<Var, Var>,
}

struct State {
    vars: Vec<VarData>,
    facts: Vec<Facts>,
    levels: Vec<Level>,
    known: FastMap<Action, Var>,
    fields: FastMap<Slot, Var>,
    scalars: FastMap<u64, Var>,
    vectors: FastMap<[u32; 16], Var>,
    /// For each mark: how many variables there were at the first jump to it.
    first_jumps: Vec<Option<Var>>,
}

/// Its methods take `&self`, so that calls can nest as the formulas that they build do.
pub(super) struct Builder {
    pub(super) isa: Isa,
    pub(super) layout: RefCell<Layout>,
    state: RefCell<State>,
    part: Cell<u8>,
    is_cold: Cell<bool>,
    /// How many instructions it has.
    pub(super) count: Cell<u64>,
}

/// A variable for each part of a gang. With two parts, the last two repeat the first two.
pub(super) type Parts = [Var; 4];

impl State {
    fn var(&mut self, class: Class, home: Home, level: usize) -> Var {
        self.vars.push(VarData {
            class,
            home,
            is_held: false,
        });
        self.facts.push(Facts {
            level,
            definition: None,
            repeated: None,
            most: u64::MAX,
            zeros: 0,
        });
        Var(self.vars.len() as u32 - 1)
    }

    /// A copy that is made before the loop of this level.
    fn held(&mut self, var: Var, level: usize) -> Var {
        let data = self.vars[var.index()];
        if !matches!(data.home, Home::Slot(_) | Home::Repeated(_)) {
            return var;
        } else if let Some(&copy) = self.levels[level].held.get(&var) {
            return copy;
        }
        let copy = self.var(data.class, data.home, level - 1);
        self.vars[copy.index()].is_held = true;
        self.levels[level].held.insert(var, copy);
        let action = Action::new(Op::Copy, &[var]);
        self.levels[level - 1].insts.push(Inst {
            action,
            result: Some(copy),
            is_definition: true,
            is_cold: false,
            part: 0,
        });
        copy
    }

    /// Stops sharing the instructions of the innermost level whose results are from `since` on.
    fn forget(&mut self, since: Var) {
        let shared = &mut self.levels.last_mut().expect("a level is open").shared;
        while let Some((action, _)) = shared.pop_if(|it| it.1 >= since) {
            self.known.remove(&action);
        }
    }
}

impl Builder {
    pub(super) fn new(isa: Isa) -> Self {
        let mut state = State {
            vars: Vec::new(),
            facts: Vec::new(),
            levels: vec![Level::default()],
            known: FastMap::default(),
            fields: FastMap::default(),
            scalars: FastMap::default(),
            vectors: FastMap::default(),
            first_jumps: Vec::new(),
        };
        for level in [SETUP, BODY, BODY] {
            state.var(Class::Scalar, Home::None, level);
        }
        Self {
            isa,
            layout: Layout::new().into(),
            state: state.into(),
            part: 0.into(),
            is_cold: false.into(),
            count: 0.into(),
        }
    }

    pub(super) fn end_setup(&self) {
        self.state.borrow_mut().levels.push(Level::default());
    }

    pub(super) fn finish(self) -> (Listing, Layout) {
        let State {
            vars,
            levels,
            first_jumps,
            ..
        } = self.state.into_inner();
        let mut lists = levels.into_iter().map(|it| it.insts);
        let [setup, body] = [(); 2].map(|()| lists.next().unwrap_or_default());
        (
            Listing {
                vars,
                setup,
                body,
                mark_count: first_jumps.len() as u32,
            },
            self.layout.into_inner(),
        )
    }

    fn level(&self) -> usize {
        self.state.borrow().levels.len() - 1
    }

    pub(super) fn facts(&self, var: Var) -> Facts {
        self.state.borrow().facts[var.index()]
    }

    pub(super) fn class(&self, var: Var) -> Class {
        self.state.borrow().vars[var.index()].class
    }

    pub(super) fn home(&self, var: Var) -> Home {
        self.state.borrow().vars[var.index()].home
    }

    /// Notes what is known of a scalar, and gives it back.
    pub(super) fn bounded(&self, var: Var, most: u64, zeros: u32) -> Var {
        let facts = &mut self.state.borrow_mut().facts[var.index()];
        (facts.most, facts.zeros) = (most, zeros);
        var
    }

    pub(super) fn slot(&self, frame: Frame, bytes: u32) -> Slot {
        self.layout.borrow_mut().slot(frame, bytes)
    }

    pub(super) fn address_of(slot: Slot) -> Address {
        Address::at(
            match slot.frame {
                Frame::Thread => Var::THREAD,
                Frame::Gang => Var::GANG,
            },
            slot.offset,
        )
    }

    /// What Rust puts in a slot: once, if it is the thread's, and else for each batch.
    pub(super) fn given(&self, class: Class, slot: Slot) -> Var {
        let level = if slot.frame == Frame::Thread {
            SETUP
        } else {
            BODY
        };
        self.state.borrow_mut().var(class, Home::Slot(slot), level)
    }

    /// The same scalar each time, for a slot of the thread's.
    pub(super) fn field(&self, slot: Slot) -> Var {
        let known = self.state.borrow().fields.get(&slot).copied();
        let var = known.unwrap_or_else(|| self.given(Class::Scalar, slot));
        *self.state.borrow_mut().fields.entry(slot).or_insert(var)
    }

    pub(super) fn constant(&self, value: impl Into<u64>) -> Var {
        let (value, state) = (value.into(), &mut *self.state.borrow_mut());
        if let Some(&var) = state.scalars.get(&value) {
            return var;
        }
        let var = state.var(Class::Scalar, Home::Immediate(value), SETUP);
        let facts = &mut state.facts[var.index()];
        (facts.most, facts.zeros) = (value, value.trailing_zeros());
        state.scalars.insert(value, var);
        var
    }

    pub(super) fn as_constant(&self, var: Var) -> Option<u64> {
        match self.home(var) {
            Home::Immediate(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn vector_constant(&self, word: impl Fn(usize) -> u32) -> Var {
        let lanes = self.isa.lanes();
        let words = std::array::from_fn(|lane| word(lane % lanes));
        let state = &mut *self.state.borrow_mut();
        if let Some(&var) = state.vectors.get(&words) {
            return var;
        }
        let (repeated, layout) = (
            (words == [words[0]; 16]).then_some(words[0]),
            &mut *self.layout.borrow_mut(),
        );
        let home = match (repeated, self.isa) {
            (Some(word), Isa::Avx512) => Home::Repeated(layout.constant(&[word])),
            _ => Home::Slot(layout.constant(&words[..lanes])),
        };
        let var = state.var(Class::Vector, home, SETUP);
        state.facts[var.index()].repeated = repeated;
        state.vectors.insert(words, var);
        var
    }

    /// A scalar's word in every lane.
    pub(super) fn repeated(&self, scalar: Var) -> Var {
        let action = Action::new(Op::Repeat, &[scalar]);
        match (self.home(scalar), self.isa) {
            (Home::Immediate(value), _) => self.vector_constant(|_| value as u32),
            (Home::Slot(slot), Isa::Avx512) => {
                let state = &mut *self.state.borrow_mut();
                if let Some(&var) = state.known.get(&action) {
                    return var;
                }
                let var = state.var(
                    Class::Vector,
                    Home::Repeated(slot),
                    state.facts[scalar.index()].level,
                );
                state.facts[var.index()].definition = Some(action);
                state.known.insert(action, var);
                var
            }
            _ => self.pure(Class::Vector, action),
        }
    }

    fn new_var(&self, class: Class, level: usize) -> Var {
        let bytes = if class == Class::Vector {
            self.isa.vector_bytes()
        } else {
            8
        };
        let home = if level == SETUP {
            Home::Slot(self.slot(Frame::Thread, bytes))
        } else {
            Home::None
        };
        self.state.borrow_mut().var(class, home, level)
    }

    /// A variable that is given its values by [`Self::set`]. It has one all through its level.
    pub(super) fn mutable(&self, class: Class) -> Var {
        self.new_var(class, self.level())
    }

    /// The same, of a level that is so many loops further out, or in if that is negative.
    pub(super) fn mutable_outside(&self, class: Class, loops: isize) -> Var {
        self.new_var(class, self.level().saturating_add_signed(-loops))
    }

    fn push(&self, mut action: Action, result: Option<Var>, is_definition: bool, level: usize) {
        self.count.update(|it| it + 1);
        let is_cold = self.is_cold.get() && level != SETUP;
        let state = &mut *self.state.borrow_mut();
        if level > BODY && !is_cold {
            action.rename(|var| state.held(var, level));
        }
        state.levels[level].insts.push(Inst {
            action,
            result,
            is_definition,
            is_cold,
            part: self.part.get(),
        });
    }

    /// An instruction whose result depends on its arguments alone, and that cannot fault.
    pub(super) fn pure(&self, class: Class, action: Action) -> Var {
        if let Some(&var) = self.state.borrow().known.get(&action) {
            return var;
        }
        let level = action
            .reads()
            .map(|it| self.facts(it).level)
            .max()
            .unwrap_or(SETUP);
        // Lifted out of cold code, it would run far more often.
        let level = if self.is_cold.get() && level != SETUP {
            self.level()
        } else {
            level
        };
        let var = self.new_var(class, level);
        self.push(action, Some(var), true, level);
        let state = &mut *self.state.borrow_mut();
        state.facts[var.index()].definition = Some(action);
        state.known.insert(action, var);
        state.levels[level].shared.push((action, var));
        var
    }

    /// An instruction that must run just here, if its result is used.
    pub(super) fn read(&self, class: Class, action: Action) -> Var {
        let var = self.mutable(class);
        self.push(action, Some(var), true, self.level());
        var
    }

    pub(super) fn set(&self, var: Var, action: Action) {
        self.push(action, Some(var), false, self.level());
    }

    pub(super) fn copy(&self, to: Var, from: Var) {
        self.set(to, Action::new(Op::Copy, &[from]));
    }

    pub(super) fn effect(&self, action: Action) {
        self.push(action, None, false, self.level());
    }

    /// Builds something for each part of a gang.
    pub(super) fn each(&self, mut build: impl FnMut(usize) -> Var) -> Parts {
        let (mut parts, outer) = ([Var::THREAD; 4], self.part.get());
        for part in 0..4 {
            self.part.set(part as u8);
            parts[part] = if part < self.isa.parts() {
                build(part)
            } else {
                parts[part - 2]
            };
        }
        self.part.set(outer);
        parts
    }

    pub(super) fn mark(&self) -> Mark {
        let first_jumps = &mut self.state.borrow_mut().first_jumps;
        first_jumps.push(None);
        Mark(first_jumps.len() as u32 - 1)
    }

    /// Adds an instruction that may go to `mark`.
    pub(super) fn go(&self, action: Action, mark: Mark) {
        self.effect(action);
        let state = &mut *self.state.borrow_mut();
        state.first_jumps[mark.0 as usize].get_or_insert(Var(state.vars.len() as u32));
    }

    pub(super) fn jump(&self, mark: Mark) {
        self.go(Action::new(Op::Jump(mark), &[]), mark);
    }

    /// The first variable that a jump to the mark can skip, if there is a jump.
    pub(super) fn first_skipped(&self, mark: Mark) -> Option<Var> {
        self.state.borrow().first_jumps[mark.0 as usize]
    }

    pub(super) fn place(&self, mark: Mark) {
        if let Some(since) = self.first_skipped(mark) {
            self.state.borrow_mut().forget(since);
        }
        self.effect(Action::new(Op::Mark(mark), &[]));
    }

    /// Starts a loop, and gives the mark that repeats it.
    pub(super) fn open_loop(&self) -> Mark {
        self.state.borrow_mut().levels.push(Level::default());
        self.effect(Action::new(Op::LoopStart, &[]));
        let start = self.mark();
        self.place(start);
        start
    }

    pub(super) fn close_loop(&self) {
        self.effect(Action::new(Op::LoopEnd, &[]));
        let state = &mut *self.state.borrow_mut();
        state.forget(Var(0));
        let inner = state.levels.pop().expect("the loop is open").insts;
        state
            .levels
            .last_mut()
            .expect("the body is open")
            .insts
            .extend(inner);
    }

    pub(super) fn is_cold(&self) -> bool {
        self.is_cold.get()
    }

    /// Builds code that is seldom run. It starts at a mark and ends in a jump.
    pub(super) fn cold(&self, build: impl FnOnce()) {
        let was_cold = self.is_cold.replace(true);
        build();
        self.is_cold.set(was_cold);
    }

    /// Builds `other` at `start`, if the code so far can branch there. Both then go on together.
    pub(super) fn or_do(&self, start: Mark, is_rare: bool, other: impl FnOnce()) {
        let (Some(since), end) = (self.first_skipped(start), self.mark()) else {
            return;
        };
        let build = || {
            self.place(start);
            other();
            self.jump(end);
        };
        if is_rare && !self.is_cold.get() {
            self.cold(build);
        } else {
            self.jump(end);
            build();
        }
        self.state.borrow_mut().forget(since);
        self.place(end);
    }

    /// The same, where both ways give vectors.
    pub(super) fn or_else(
        &self,
        usual: Vec<Parts>,
        start: Mark,
        is_rare: bool,
        other: impl FnOnce() -> Vec<Parts>,
    ) -> Vec<Parts> {
        if self.first_skipped(start).is_none() {
            return usual;
        }
        let results = Vec::from_iter(
            usual
                .iter()
                .map(|_| self.each(|_| self.mutable(Class::Vector))),
        );
        let pass = |values: Vec<Parts>| {
            for (to, from) in results.iter().zip(values) {
                (0..self.isa.parts()).for_each(|part| self.copy(to[part], from[part]));
            }
        };
        pass(usual);
        self.or_do(start, is_rare, || pass(other()));
        results
    }
}
