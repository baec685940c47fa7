//! Turns a graph into instructions: chooses kernels, and hands out registers.

mod flow;
mod lifetimes;
mod select;
#[cfg(native)]
pub(crate) mod single;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use self::lifetimes::Lifetimes;
use self::select::Choice;
use crate::graph::{Access, Analysis, Graph, Level, Op, Shape, Word};
use crate::machine::address::Form;
use crate::machine::{Build, Code, Instr, Kernel, Register, STOP, control, patterns, records};

pub(crate) fn emit(graph: &Graph, analysis: &Analysis, build: Build) -> Code {
    let choices = select::choose(graph, analysis, build);
    let mut emitter = Emitter {
        graph,
        lifetimes: &Lifetimes::of(graph, analysis, &choices),
        analysis,
        build,
        code: Code::default(),
        registers: vec![None; graph.word_count()],
        free: Vec::new(),
        held: BinaryHeap::new(),
        place: 0,
        record_words: 0,
        flow: flow::State::new(graph),
    };
    for node in analysis.order.iter().map(|&id| &graph[id]) {
        match node.op {
            Op::Constant(bits) => {
                emitter.register(node.result());
                *emitter.code.uniforms.last_mut().expect("it has a register") = bits;
            }
            Op::Input(input, _) => {
                let register = emitter.register(node.result());
                emitter.code.inputs.push((input, register));
            }
            // A whole batch runs in lockstep.
            Op::Barrier => {}
            _ => {}
        }
    }
    let setup = choices.partition_point(|choice| graph[choice.node].level == Level::SETUP);
    choices[..setup].iter().for_each(|it| emitter.emit(it));
    emitter.control(control::goto).targets[0] = STOP;
    emitter.code.batch_start = emitter.code.instrs.len();
    choices[setup..].iter().for_each(|it| emitter.emit(it));
    emitter.finish()
}

struct Emitter<'a> {
    graph: &'a Graph,
    analysis: &'a Analysis,
    lifetimes: &'a Lifetimes,
    build: Build,
    code: Code,
    registers: Vec<Option<Register>>,
    /// The last to be freed is the first to be used again, since it is still in the cache.
    free: Vec<u32>,
    /// The varying registers in use, each with the last place that needs it.
    held: BinaryHeap<Reverse<(u32, u32)>>,
    /// The place in the list of chosen nodes.
    place: u32,
    /// How many neighbouring words the last instruction loads or stores, if it could take another.
    record_words: usize,
    flow: flow::State,
}

impl Emitter<'_> {
    fn emit(&mut self, choice: &Choice) {
        let node = &self.graph[choice.node];
        let (args, record) = (
            self.arguments(choice),
            std::mem::take(&mut self.record_words),
        );
        match (node.op, choice.kernel) {
            (Op::Jump { label, when }, kernel) => {
                let test = kernel.map(|kernel| Instr::new(kernel, node.op, &args, &[]));
                self.jump(choice.node, label, test.zip(when));
            }
            (Op::Label(label), _) => self.label(choice.node, label),
            (Op::Loop(end), _) => self.open_loop(node, end),
            (Op::Repeat(end), _) => self.repeat(node, end),
            (Op::Probe(_), Some(kernel)) => {
                // A watcher knows an invocation by its lane.
                self.flow.pin_lanes(Level::BATCH);
                let place = self.code.probed.len() as u32;
                self.code.probed.push(args[1..].into());
                self.push(Instr::new(kernel, node.op, &args[..1], &[]))
                    .targets[0] = place;
            }
            (op, kernel) => {
                if matches!(op, Op::Across(..)) {
                    self.flow.pin_lanes(Level::BATCH);
                } else {
                    // These read a lane before they write it, so a result can replace an argument.
                    self.release(self.place + 1);
                }
                let results: SmallVec<[_; 2]> =
                    node.results().map(|it| self.register(it)).collect();
                let mut instr = Instr::new(kernel.expect("it has a kernel"), op, &args, &results);
                if matches!(op, Op::Load(_) | Op::Store(_))
                    && !(0..3).all(|at| instr.is_uniform(at))
                {
                    if let Some(part) = self.analysis.varying_part(node) {
                        instr.shape = self.analysis.shape(part);
                    }
                    self.push_access(instr, select::form(self.analysis, node), record);
                } else {
                    self.push(instr);
                }
            }
        }
        self.place += 1;
        self.release(self.place);
    }

    fn arguments(&mut self, choice: &Choice) -> SmallVec<[Register; 8]> {
        let fetch = |arg: &select::Arg| match self.read(arg.word) {
            uniform @ Register::Uniform(_) if arg.varying => {
                let spread = self.varying_until(self.place);
                self.copy(patterns::SPLAT.built(self.build), spread, uniform);
                spread
            }
            register => register,
        };
        choice.args.iter().map(fetch).collect()
    }

    fn read(&mut self, word: Word) -> Register {
        let register = self.register(word);
        self.flow.note_read(self.graph[word].level, register);
        register
    }

    /// A word's register, which it gets when it is first mentioned.
    fn register(&mut self, word: Word) -> Register {
        let word = self.lifetimes.home(word).unwrap_or(word);
        let register = self.registers[word.index()].unwrap_or_else(|| {
            if self.analysis.is_uniform(word) {
                self.new_uniform()
            } else {
                self.varying_until(self.lifetimes.end(word))
            }
        });
        *self.registers[word.index()].insert(register)
    }

    fn new_uniform(&mut self) -> Register {
        self.code.uniforms.push(0);
        Register::Uniform(self.code.uniforms.len() as u32 - 1)
    }

    fn varying_until(&mut self, end: u32) -> Register {
        let number = self.free.pop().unwrap_or_else(|| {
            self.code.varying_count += 1;
            self.code.varying_count as u32 - 1
        });
        self.held.push(Reverse((end, number)));
        Register::Varying(number)
    }

    /// Frees the registers that no place from `place` on needs.
    fn release(&mut self, place: u32) {
        while let Some(&Reverse((end, number))) = self.held.peek()
            && end < place
        {
            self.held.pop();
            self.free.push(number);
        }
    }

    fn push(&mut self, instr: Instr) -> &mut Instr {
        self.flow.note_instr(&instr);
        self.code.instrs.push_mut(instr)
    }

    /// Adds a load or store whose address varies to the last, which has `words`, if it follows on.
    fn push_access(&mut self, instr: Instr, form: Form, words: usize) {
        let is_load = matches!(instr.op, Op::Load(_));
        let can_join = instr.access.bytes == 4 && instr.shape != Shape::Step(0);
        let follows = |last: &&mut Instr| {
            let mut address = 0..if is_load { 4 } else { 3 };
            let offset = last.access.offset.checked_add(4 * words as u32);
            // A load that replaces a part of its own address ends the record.
            let is_kept = |at: usize| {
                !is_load
                    || at == 3
                    || last.is_uniform(at)
                    || !last.results[..words].contains(&last.args[at])
            };
            can_join
                && (1..records::WORDS).contains(&words)
                && matches!(last.op, Op::Load(_)) == is_load
                && offset.is_some_and(|offset| {
                    Access {
                        offset,
                        ..last.access
                    } == instr.access
                })
                && address.all(|at| {
                    last.args[at] == instr.args[at]
                        && last.is_uniform(at) == instr.is_uniform(at)
                        && is_kept(at)
                })
        };
        let Some(last) = self.code.instrs.last_mut().filter(follows) else {
            self.record_words = can_join.into();
            self.push(instr);
            return;
        };
        self.record_words = words + 1;
        if is_load {
            last.kernel = records::load_kernel(form, words + 1).built(self.build);
            last.results[words] = instr.results[0];
        } else {
            last.kernel = records::store_kernel(form, words + 1).built(self.build);
            last.args[3 + words] = instr.args[3];
            last.uniform_args |= u16::from(instr.is_uniform(3)) << (3 + words);
        }
    }

    fn copy(&mut self, kernel: Kernel, to: Register, from: Register) -> &mut Instr {
        self.push(Instr::new(kernel, Op::Fence, &[from], &[to]))
    }

    fn control(
        &mut self,
        run: fn(&mut crate::machine::Machine, &Instr, usize) -> usize,
    ) -> &mut Instr {
        self.push(Instr::new(Kernel::plain(run), Op::Fence, &[], &[]))
    }
}
