//! From the lane graph to a listing for one gang.

mod across;
mod addresses;
mod arithmetic;
mod atomics;
mod calls;
mod flow;
mod loads;
mod stepped;
mod stores;

use ir_core::hash::FastMap;

pub(super) use self::calls::Callee;
use self::stepped::{Offsets, Stepped};
use super::builder::{Builder, Parts};
use super::frame::{BLOCK_BYTES, Frame, Layout, Slot};
use super::listing::{Class, Listing, Var};
use super::vector_ops::VectorOp;
use super::vectors::Truth;

use crate::error::{Result, within};
use crate::graph::{Analysis, Graph, Input, Label, Level, Node, Op, Word};
use crate::limits;
use crate::lower::Lowered;
use crate::machine::BLOCK;

/// How a word is held.
#[derive(Clone, Copy)]
enum Value {
    Stepped(Stepped),
    /// All parts are one variable if it is uniform.
    Vector(Parts),
    Truth(Parts),
    /// With AVX2, a word that is the same within each quad. Each row has its quad of every part.
    Quads(Var),
}

/// A slot that Rust fills.
#[derive(Clone, Copy)]
pub(super) struct Given {
    pub(super) input: Input,
    pub(super) slot: Slot,
    /// It has a word for each lane, and not only the first lane's.
    pub(super) is_whole: bool,
}

pub(super) struct Translation {
    pub(super) listing: Listing,
    pub(super) layout: Layout,
    pub(super) given: Vec<Given>,
    /// What `Call` and `Pause` refer to.
    pub(super) kernels: Vec<Callee>,
    pub(super) loops: Vec<Label>,
    pub(super) has_barrier: bool,
}

struct Translator<'a> {
    graph: &'a Graph,
    analysis: &'a Analysis,
    lowered: &'a Lowered,
    b: &'a Builder,
    values: Vec<Option<Value>>,
    offsets: Offsets,
    /// The bits of the active lanes, as a variable that never changes.
    active: Var,
    flow: flow::State,
    given: Vec<Given>,
    kernels: Vec<Callee>,
    /// The number of the kernel for an operation, by a bit for each uniform argument.
    known_kernels: FastMap<(Op, u16), u32>,
}

pub(super) fn translate(
    graph: &Graph,
    analysis: &Analysis,
    lowered: &Lowered,
    b: Builder,
) -> Result<Translation> {
    let mut translator = Translator {
        graph,
        analysis,
        lowered,
        b: &b,
        values: vec![None; graph.word_count()],
        offsets: Offsets::new(),
        active: Var::ACTIVE,
        flow: flow::State::new(graph, analysis),
        given: Vec::new(),
        kernels: Vec::new(),
        known_kernels: FastMap::default(),
    };
    let is_setup = |node: &Node| node.level == Level::SETUP || matches!(node.op, Op::Input(..));
    let mut rest = analysis.order.as_slice();
    while let Some(&id) = rest.first() {
        if translator.active == Var::ACTIVE && !is_setup(&graph[id]) {
            b.end_setup();
            translator.note_active();
        }
        rest = &rest[translator.node(rest)..];
        within(
            b.count.get(),
            limits::NATIVE_INSTRUCTIONS,
            "instructions in native code",
        )?;
    }
    translator.end();
    let Translator {
        given,
        kernels,
        flow,
        ..
    } = translator;
    let (listing, layout) = b.finish();
    Ok(Translation {
        listing,
        layout,
        given,
        kernels,
        loops: flow.paused_loops,
        has_barrier: flow.has_barrier,
    })
}

impl<'a> Translator<'a> {
    /// Translates the first of these nodes, or the first few, and says how many.
    fn node(&mut self, ids: &[crate::graph::NodeId]) -> usize {
        let (id, node) = (ids[0], &self.graph[ids[0]]);
        let value = match node.op {
            Op::Constant(bits) => Some(Value::Stepped(Stepped::uniform(self.b.constant(bits)))),
            Op::Input(input, _) => Some(self.input(input)),
            Op::Alu(alu) => self.alu(alu, node),
            Op::Across(across, size) => self.across(across, size.into(), node),
            Op::Load(_) if let Some(record) = self.record(ids) => return self.load(&record),
            Op::Store(_) if let Some(record) = self.record(ids) => return self.store(&record),
            Op::Atomic(access, update) if self.atomic(access, update, node) => return 1,
            Op::Wide(alu) if self.wide(alu, node) => return 1,
            Op::Jump { .. } | Op::Label(_) | Op::Loop(_) | Op::Repeat(_) | Op::Barrier => {
                self.control(id);
                return 1;
            }
            _ => None,
        };
        let values = value.map_or_else(|| self.call(node), |it| vec![it]);
        node.results()
            .zip(values)
            .for_each(|(word, value)| self.define(word, value));
        1
    }

    fn give(&mut self, input: Input, frame: Frame, is_whole: bool) -> Slot {
        let slot = self.b.slot(frame, if is_whole { BLOCK_BYTES } else { 8 });
        self.given.push(Given {
            input,
            slot,
            is_whole,
        });
        slot
    }

    fn input(&mut self, input: Input) -> Value {
        let (b, batch) = (self.b, self.lowered.batch);
        let scalar = |slot| b.bounded(b.given(Class::Scalar, slot), u32::MAX.into(), 0);
        if input.is_fixed_for_run() {
            return Value::Stepped(Stepped::uniform(scalar(self.give(
                input,
                Frame::Thread,
                false,
            ))));
        } else if matches!(input, Input::Place(_)) && batch.units == 1 {
            return Value::Stepped(Stepped::uniform(scalar(self.give(
                input,
                Frame::Gang,
                false,
            ))));
        }
        let words = (0..batch.lanes).map(|lane| batch.fixed_input(input, lane));
        let words = words.collect::<Option<Vec<_>>>().unwrap_or_default();
        let gangs = words.as_chunks::<BLOCK>().0;
        let offsets = |gang: &[u32; BLOCK]| gang.map(|it| it.wrapping_sub(gang[0]));
        match gangs {
            [first, ..] if gangs.iter().all(|it| it == first) => {
                self.stepped_value(b.constant(0_u32), *first)
            }
            [first, ..] if gangs.iter().all(|it| offsets(it) == offsets(first)) => {
                let bases = gangs.iter().map(|it| it[0]);
                let (most, all) = (
                    bases.clone().fold(0, u32::max),
                    bases.fold(0, |all, it| all | it),
                );
                let base = b.bounded(
                    scalar(self.give(input, Frame::Gang, false)),
                    most.into(),
                    all.trailing_zeros(),
                );
                self.stepped_value(base, offsets(first))
            }
            _ => {
                let Slot { frame, offset } = self.give(input, Frame::Gang, true);
                Value::Vector(b.each(|part| {
                    b.given(
                        Class::Vector,
                        Slot {
                            frame,
                            offset: offset + part as u32 * b.isa.vector_bytes(),
                        },
                    )
                }))
            }
        }
    }

    fn define(&mut self, word: Word, value: Value) {
        self.values[word.index()] = Some(match value {
            // A word in the frame is less to load than a vector.
            Value::Vector(parts) if self.graph[word].level == Level::SETUP => {
                Value::Stepped(Stepped::uniform(self.b.vector(parts[0]).first_lane()))
            }
            _ => value,
        });
    }

    fn value(&self, word: Word) -> Value {
        self.values[word.index()].expect("a word is defined before it is used")
    }

    fn parts(&self, word: Word) -> Parts {
        let b = self.b;
        match self.value(word) {
            Value::Stepped(stepped) => self.spread(stepped),
            Value::Vector(parts) => parts,
            Value::Quads(quads) => b.each(|part| {
                b.vector(quads)
                    .apply_with(VectorOp::PermuteInRows, &[], 0x55 * part as u8)
                    .var
            }),
            Value::Truth(parts) => b.each(|part| b.truth(parts[part]).words().var),
        }
    }

    fn truths(&self, word: Word) -> Parts {
        match self.value(word) {
            Value::Truth(parts) => parts,
            _ => {
                let parts = self.parts(word);
                self.b.each(|part| self.b.vector(parts[part]).signs().var)
            }
        }
    }

    /// What the first lane has, even if it is idle.
    fn first_lane(&self, word: Word) -> Var {
        match self.value(word) {
            Value::Stepped(stepped) => self.in_lane(stepped, 0),
            _ => self.b.vector(self.parts(word)[0]).first_lane(),
        }
    }

    fn is_uniform(&self, word: Word) -> bool {
        self.analysis.is_uniform(word)
            || match self.value(word) {
                Value::Stepped(stepped) => stepped.is_uniform(),
                Value::Vector(_) | Value::Truth(_) | Value::Quads(_) => false,
            }
    }

    fn active_in(&self, part: usize) -> Truth<'a> {
        self.b.lanes_of(self.active, part)
    }

    /// A bit for each active lane where something holds.
    fn active_bits(&self, truths: Parts) -> Var {
        self.b.word(
            super::listing::ScalarOp::And,
            self.b.bits(truths),
            self.active,
        )
    }
}
