//! Has a module write down what it reaches, what it compares, and how far it indexes.
//!
//! Invocations in lockstep all store to the same words, so a count is of the times that a batch came
//! by, and an operand is that of one invocation. That is enough to steer by.

use ir_core::conventions::{Family, ImageOp, Touch, Whereabouts, touch};
use ir_core::{
    Builder, Inst, InstKind, Module, Op, Opcode, Scalar, ScalarKind, StorageClass, Terminator,
    TypeKind, Value,
};

use super::{Words, class_of};

/// What each word of a trace means. Specialization does not change it.
#[derive(Debug, Default)]
pub(crate) struct Map {
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) comparisons: Vec<Comparison>,
    /// The words that hold an index into an array with no length.
    pub(crate) open_indexes: Vec<usize>,
    /// The words that hold the column and the row of a texel.
    pub(crate) coordinates: [Vec<usize>; 2],
    pub(crate) words: usize,
}

/// Instructions that always run together.
#[derive(Debug)]
pub(crate) struct Stretch {
    /// The word that counts its runs.
    pub(crate) word: usize,
    /// How many of them do something, which a bare jump does not.
    pub(crate) instructions: usize,
    /// About how many operations on words they come to.
    pub(crate) cost: u64,
    /// Whether one of them stores to a buffer, an image or an output.
    pub(crate) writes: bool,
    pub(crate) place: Whereabouts,
}

/// Two numbers that the shader compares. A case of a `switch` is one too.
#[derive(Debug)]
pub(crate) struct Comparison {
    /// The first of its words: one for each of the [`Outcomes`], and then the operands.
    word: usize,
    pub(crate) kind: ScalarKind,
}

/// Whether the first operand was ever less than the second, equal to it, and greater.
pub(crate) type Outcomes = [bool; 3];

const OPERANDS: usize = 3;
/// The most cases of one `switch` that are traced.
const CASES: usize = 32;
const COMPARISON_COST: u64 = 12;
const COUNTER_COST: u64 = 4;

impl Comparison {
    pub(crate) fn outcomes(&self, trace: &[u32]) -> Outcomes {
        [0, 1, 2].map(|it| trace[self.word + it] != 0)
    }

    pub(crate) fn operands(&self, trace: &[u32]) -> [f64; 2] {
        [0, 1].map(|it| {
            let word = trace[self.word + OPERANDS + it];
            match self.kind {
                ScalarKind::Float => f32::from_bits(word).into(),
                ScalarKind::Sint => word.cast_signed().into(),
                ScalarKind::Uint | ScalarKind::Bool => word.into(),
            }
        })
    }
}

impl Map {
    fn take(&mut self, words: usize) -> usize {
        self.words += words;
        self.words - words
    }
}

pub(super) fn add(module: &mut Module, code: &[Inst], trace: Words) -> Map {
    let mut map = Map::default();
    let starts = Vec::from_iter(code.iter().map(|&it| starts_stretch(module, it)));
    for (&inst, starts) in code.iter().zip(starts) {
        if module.op(inst) == Terminator::Unreachable.into() {
            continue;
        }
        if starts {
            let word = map.take(1);
            let mut b = Builder::before(module, inst);
            let count = trace.load(&mut b, word as u32);
            let count = b.add(count, 1_u32);
            trace.store(&mut b, word as u32, count);
            map.stretches.push(Stretch {
                word,
                instructions: 0,
                cost: COUNTER_COST,
                writes: false,
                place: Whereabouts::default(),
            });
        }
        let compared = map.comparisons.len();
        trace_operands(&mut Builder::before(module, inst), inst, trace, &mut map);
        let compared = (map.comparisons.len() - compared) as u64;
        let Some(stretch) = map.stretches.last_mut() else {
            continue;
        };
        stretch.cost += cost(module, inst) + compared * COMPARISON_COST;
        stretch.writes |= writes(module, inst);
        let is_bare = module.operands(inst).is_empty();
        if matches!(module.op(inst), Op::Ordinary(_)) || !is_bare {
            stretch.instructions += 1;
            if stretch.instructions == 1 || stretch.place.source.is_none() {
                stretch.place = Whereabouts::of(module, inst);
                stretch.place.subject = None;
            }
        }
    }
    map
}

fn starts_stretch(module: &Module, inst: Inst) -> bool {
    let mut before = std::iter::successors(module.prev_inst(inst), |&it| module.prev_inst(it));
    let previous = before.find(|&it| !module.is_debug_info(it));
    previous.is_none_or(|it| module.op(it).construct().is_some() || module.op(it).jump().is_some())
}

fn writes(module: &Module, inst: Inst) -> bool {
    use StorageClass as C;
    let is_seen = |it| {
        matches!(
            it,
            C::StorageBuffer | C::Uniform | C::PhysicalStorageBuffer | C::Output | C::Image
        )
    };
    module.op(inst) == Opcode::ImageWrite.into()
        || module.args(inst).enumerate().any(|(at, arg)| {
            class_of(module, arg).is_some_and(is_seen)
                && matches!(touch(module, inst, at), Touch::Write | Touch::ReadWrite)
        })
}

fn cost(module: &Module, inst: Inst) -> u64 {
    let value = module.result(inst).or(module.args(inst).last());
    let ty = value.and_then(|it| module.try_type_of(it));
    let words = ty.map_or(1, |it| super::undefined::scalars(module, it).unwrap_or(1));
    let opcode = module.op(inst).opcode();
    let each = match module.op(inst) {
        _ if opcode.and_then(ImageOp::of).is_some() => 16,
        _ if opcode.is_some_and(|it| Family::of(it) == Family::LinearAlgebra) => 6,
        Op::Ordinary(InstKind::Builtin(_)) => 6,
        _ => 1,
    };
    words.max(1).saturating_mul(each)
}

fn trace_operands(b: &mut Builder<'_>, inst: Inst, trace: Words, map: &mut Map) {
    match b.op(inst) {
        Op::Ordinary(InstKind::Spirv(opcode))
            if Family::of(opcode) == Family::Comparison && b.operands(inst).len() == 2 =>
        {
            let operands = [0, 1].map(|it| b.arg(inst, it));
            let Some(shape) = b.numeric(b.type_of(operands[0])) else {
                return;
            };
            for component in 0..shape.count.min(4) {
                let operands = operands.map(|it| match shape.count {
                    1 => it,
                    _ => b.extract(it, &[component.into()]),
                });
                trace_comparison(b, operands, kind_of(opcode, shape.scalar), trace, map);
            }
        }
        Op::Ordinary(InstKind::Switch(switch)) => {
            let selector = b.arg(inst, 0);
            let ty = b.type_of(selector);
            let cases = switch.cases(b).flat_map(|it| switch.selectors(b, it));
            for bits in Vec::from_iter(cases.copied().take(CASES)) {
                let case = b.scalar_constant(ty, bits);
                trace_comparison(b, [selector, case], ScalarKind::Sint, trace, map);
            }
        }
        Op::Ordinary(InstKind::Access { .. }) => {
            if let Some(index) = open_index(b, inst) {
                let (word, index) = (map.take(1), b.convert(Scalar::U32, index));
                trace.store(b, word as u32, index);
                map.open_indexes.push(word);
            }
        }
        Op::Ordinary(InstKind::Spirv(
            Opcode::ImageRead | Opcode::ImageWrite | Opcode::ImageFetch | Opcode::ImageTexelPointer,
        )) => {
            let coordinate = b.arg(inst, 1);
            let count = b.numeric(b.type_of(coordinate)).map_or(0, |it| it.count);
            for axis in 0..count.min(2) {
                let own = if count == 1 {
                    coordinate
                } else {
                    b.extract(coordinate, &[axis.into()])
                };
                let (word, own) = (map.take(1), b.convert(Scalar::U32, own));
                trace.store(b, word as u32, own);
                map.coordinates[usize::from(axis)].push(word);
            }
        }
        _ => {}
    }
}

/// How an opcode takes its operands, whatever sign their type has.
fn kind_of(opcode: Opcode, scalar: Scalar) -> ScalarKind {
    use Opcode as O;
    match opcode {
        O::SLessThan | O::SLessThanEqual | O::SGreaterThan | O::SGreaterThanEqual => {
            ScalarKind::Sint
        }
        O::ULessThan | O::ULessThanEqual | O::UGreaterThan | O::UGreaterThanEqual => {
            ScalarKind::Uint
        }
        _ => scalar.kind,
    }
}

fn trace_comparison(
    b: &mut Builder<'_>,
    operands: [Value; 2],
    kind: ScalarKind,
    trace: Words,
    map: &mut Map,
) {
    let word = map.take(OPERANDS + 2);
    let [left, right] = operands.map(|it| b.convert(Scalar { kind, width: 32 }, it));
    let (is_less, is_equal) = (b.lt(left, right), b.eq(left, right));
    let outcome = b.select(is_equal, word as u32 + 1, word as u32 + 2);
    let outcome = b.select(is_less, word as u32, outcome);
    trace.store(b, outcome, 1_u32);
    for (at, operand) in [left, right].into_iter().enumerate() {
        let bits = b.bitcast(Scalar::U32, operand);
        trace.store(b, (word + OPERANDS + at) as u32, bits);
    }
    map.comparisons.push(Comparison { word, kind });
}

/// The index that an access has for an array with no length in a buffer.
fn open_index(module: &Module, access: Inst) -> Option<Value> {
    let mut ty = module.pointee(module.type_of(module.arg(access, 0)))?;
    let mut is_in_struct = false;
    for index in module.args(access).skip(1) {
        ty = match module.type_kind(ty) {
            TypeKind::RuntimeArray { .. } if is_in_struct => return Some(index),
            TypeKind::Struct => {
                is_in_struct = true;
                module.part_type(ty, module.constant_bits(index)? as u32)?
            }
            _ => module.part_type(ty, 0)?,
        };
    }
    None
}
