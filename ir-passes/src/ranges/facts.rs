//! What is known at a place in a function: the range of each integer, and what conditions imply.

use ir_core::{BuiltinFn, IdMap, Module, Opcode, Operand, Value, ValueDef};
use smallvec::SmallVec;

use super::range::{Range, Sign};
use crate::accounting::{Role, roles};
use crate::fold::lanes;
use crate::guards::plain_divisor;
use crate::opcodes::opposite;

/// The most parts of one condition that are looked at.
const CONDITION_PARTS: usize = 32;
/// How many of the latest limits of one value are looked at.
const LIMITS: usize = 4;
/// The most casts and copies in a row that are looked through.
const CASTS: usize = 4;

/// How the two sides of a [`Comparison`] stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Less(Sign),
    AtMost(Sign),
    Equal,
    Differs,
}

/// Something that holds of two integers, in each of their components. Both are [`origin`]s.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub(super) left: Value,
    pub(super) relation: Relation,
    pub(super) right: Value,
}

impl Comparison {
    /// What holds where `condition` is `truth`, if it compares two integers of 32 bits.
    pub(super) fn of(module: &Module, condition: Value, truth: bool) -> Option<Self> {
        use {Opcode as O, Relation::*, Sign::*};
        let (op, &[Operand::Value(a), Operand::Value(b)]) = module.def_op(condition)? else {
            return None;
        };
        let opcode = op.opcode()?;
        let (left, relation, right) = match if truth { opcode } else { opposite(opcode)? } {
            O::ULessThan => (a, Less(Unsigned), b),
            O::SLessThan => (a, Less(Signed), b),
            O::ULessThanEqual => (a, AtMost(Unsigned), b),
            O::SLessThanEqual => (a, AtMost(Signed), b),
            O::UGreaterThan => (b, Less(Unsigned), a),
            O::SGreaterThan => (b, Less(Signed), a),
            O::UGreaterThanEqual => (b, AtMost(Unsigned), a),
            O::SGreaterThanEqual => (b, AtMost(Signed), a),
            O::IEqual => (a, Equal, b),
            O::INotEqual => (a, Differs, b),
            _ => return None,
        };
        let (left, right) = (origin(module, left), origin(module, right));
        (is_exact(module, condition) && is_tracked(module, left) && is_tracked(module, right))
            .then_some(Self {
                left,
                relation,
                right,
            })
    }

    /// All that holds where `condition` is `truth`.
    pub(super) fn all_of(module: &Module, condition: Value, truth: bool) -> SmallVec<[Self; 4]> {
        let mut found = SmallVec::new();
        let mut pending = SmallVec::<[_; 8]>::from_slice(&[(condition, truth)]);
        for _ in 0..CONDITION_PARTS {
            let Some((condition, truth)) = pending.pop() else {
                break;
            };
            let Some(inst) = module.def_inst(condition) else {
                pending.extend(
                    short_circuit(module, condition, truth)
                        .into_iter()
                        .flatten(),
                );
                continue;
            };
            match (module.op(inst).opcode(), truth) {
                (Some(Opcode::LogicalAnd | Opcode::All), true)
                | (Some(Opcode::LogicalOr | Opcode::Any), false) => {
                    pending.extend(module.args(inst).map(|it| (it, truth)));
                }
                (Some(Opcode::LogicalNot), _) => pending.push((module.arg(inst, 0), !truth)),
                _ => found.extend(Self::of(module, condition, truth)),
            }
        }
        found
    }
}

/// The two conditions that hold if `result`, which an `If` makes of `&&` or `||`, is `truth`.
fn short_circuit(module: &Module, result: Value, truth: bool) -> Option<[(Value, bool); 2]> {
    let ValueDef::Result(construct) = module.def(result) else {
        return None;
    };
    matches!(construct.kind(module), ir_core::ConstructKind::If(_)).then_some(())?;
    let condition = module.arg(construct.inst(module), 0);
    let mut edges = module.incoming(result).map(|edge| {
        let is_taken = module.block_of(edge.inst) == Some(construct.blocks(module)[0]);
        (module.arg(edge.inst, edge.index), is_taken)
    });
    let (Some(first), Some(second), None) = (edges.next(), edges.next(), edges.next()) else {
        return None;
    };
    let is_excluded = |(arg, is_taken): (Value, bool)| {
        let known = module.constant_bits(arg).map(|it| it != 0);
        known.or((arg == condition).then_some(is_taken)) == Some(!truth)
    };
    let (arg, is_taken) = [(first, second), (second, first)]
        .into_iter()
        .find(|it| is_excluded(it.0))?
        .1;
    Some([(arg, truth), (condition, is_taken)])
}

/// Whether no decoration lets a value differ from what its operation says, as fewer bits would.
#[inline]
pub(super) fn is_exact(module: &Module, value: Value) -> bool {
    roles(module, value)
        .all(|it| matches!(it, Role::NonUniform | Role::Precise | Role::Description))
}

/// Whether a value is made of 32-bit integers, and is the same at each use.
#[inline]
pub(super) fn is_tracked(module: &Module, value: Value) -> bool {
    let numeric = module.try_type_of(value).and_then(|it| module.numeric(it));
    numeric.is_some_and(|it| it.scalar.is_int() && it.scalar.width == 32)
        && is_exact(module, value)
        && module
            .def_op(value)
            .is_none_or(|it| it.0 != Opcode::Undef.into())
}

/// The value whose bits `value` only copies, perhaps with the other sign.
#[inline]
pub(super) fn origin(module: &Module, mut value: Value) -> Value {
    for _ in 0..CASTS {
        match module.def_op(value) {
            Some((op, &[Operand::Value(source)]))
                if matches!(op.opcode(), Some(Opcode::Bitcast | Opcode::CopyObject))
                    && is_tracked(module, value)
                    && is_tracked(module, source) =>
            {
                value = source;
            }
            _ => break,
        }
    }
    value
}

/// `n`, if `value` is `n` but for a 1 in place of 0. Otherwise `value`. Both are origins.
pub(super) fn without_floor(module: &Module, value: Value) -> Value {
    let value = origin(module, value);
    let is_unsigned =
        || module.numeric(module.type_of(value)).map(|it| it.scalar) == Some(ir_core::Scalar::U32);
    let floored = match module.def_op(value) {
        _ if !is_tracked(module, value) => None,
        Some((op, &[Operand::Value(n), Operand::Value(one)])) if op == BuiltinFn::Max.into() => {
            (is_unsigned() && constant_range(module, one).and_then(Range::only) == Some(1))
                .then_some(n)
        }
        _ => plain_divisor(module, None, value),
    };
    floored.map_or(value, |it| origin(module, it))
}

fn constant_range(module: &Module, value: Value) -> Option<Range> {
    let each = lanes(module, value)?.into_iter();
    each.map(|it| Range::new(it, it)).reduce(Range::union)
}

/// What is known of one value.
#[derive(Clone, Copy, Default)]
struct Known {
    range: Range,
    /// The place in [`Facts::learned`] of the latest thing that a condition said of it.
    latest: Option<u32>,
}

/// Something that a condition says of `value`, and that is forgotten where the condition ends.
struct Learned {
    value: Value,
    before: Known,
    /// The comparison that it is the left side of.
    limit: Option<Comparison>,
}

/// A place in the history of [`Facts`] to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

#[derive(Default)]
pub(super) struct Facts {
    known: IdMap<Value, Known>,
    learned: Vec<Learned>,
}

impl Facts {
    /// The range of all components of a value. One that the walk has not passed can be anything.
    pub(super) fn range(&self, module: &Module, value: Value) -> Range {
        let value = origin(module, value);
        let constant = || constant_range(module, value).filter(|_| is_tracked(module, value));
        let constant = module.is_global(value).then(constant).flatten();
        constant.unwrap_or(self.known[value].range)
    }

    /// Gives a value the range that it has wherever it is used.
    pub(super) fn define(&mut self, value: Value, range: Range) {
        self.known[value].range = range;
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.learned.len())
    }

    pub(super) fn forget_since(&mut self, mark: Mark) {
        for it in self.learned.drain(mark.0..).rev() {
            self.known[it.value] = it.before;
        }
    }

    /// Learns what follows if `condition` is `truth`.
    pub(super) fn assume(&mut self, module: &Module, condition: Value, truth: bool) {
        for it in Comparison::all_of(module, condition, truth) {
            let (a, b) = (self.range(module, it.left), self.range(module, it.right));
            let (a, b) = match it.relation {
                Relation::Less(sign) | Relation::AtMost(sign) => {
                    let gap = i64::from(it.relation == Relation::Less(sign));
                    (
                        a.within(sign, i64::MIN, b.read(sign).high - gap),
                        b.within(sign, a.read(sign).low + gap, i64::MAX),
                    )
                }
                Relation::Equal => {
                    let both = std::cmp::min_by_key(a, b, |it| it.high - it.low);
                    (both, both)
                }
                Relation::Differs => (without(a, b), without(b, a)),
            };
            self.learn(it.left, a, Some(it));
            self.learn(it.right, b, None);
        }
    }

    fn learn(&mut self, value: Value, range: Range, limit: Option<Comparison>) {
        let latest = Some(self.learned.len() as u32);
        let before = std::mem::replace(&mut self.known[value], Known { range, latest });
        self.learned.push(Learned {
            value,
            before,
            limit,
        });
    }

    /// The latest comparisons that have `value`, an origin, on their left.
    fn limits(&self, value: Value) -> impl Iterator<Item = Comparison> {
        let at = |place: Option<u32>| Some(&self.learned[place? as usize]);
        let history =
            std::iter::successors(at(self.known[value].latest), move |it| at(it.before.latest));
        history.take(LIMITS).filter_map(|it| it.limit)
    }

    /// Whether `a <= b` in each component.
    pub(super) fn is_at_most(&self, module: &Module, a: Value, b: Value, sign: Sign) -> bool {
        let (a, b) = (origin(module, a), origin(module, b));
        let own = self.range(module, a);
        if own.read(sign).high <= self.range(module, b).read(sign).low {
            return true;
        }
        // What lies above a number that is not negative does so for either sign.
        let holds_for =
            |found: Sign| found == sign || found == Sign::Signed && own.signed().low >= 0;
        let length = (sign == Sign::Unsigned)
            .then(|| self.length_before(module, b))
            .flatten();
        let is_length = |it| length.is_some_and(|length| without_floor(module, it) == length);
        let is_remainder = match module.def_op(a) {
            Some((op, &[_, Operand::Value(divisor)])) if op == Opcode::UMod.into() => {
                is_tracked(module, a) && is_length(divisor) && !self.range(module, divisor).has(0)
            }
            _ => false,
        };
        is_remainder
            || self.limits(a).any(|it| match it.relation {
                Relation::Less(found) => holds_for(found) && (it.right == b || is_length(it.right)),
                Relation::AtMost(found) => holds_for(found) && it.right == b,
                Relation::Equal | Relation::Differs => false,
            })
    }

    /// `n`, if `last` is `n - 1` or `max(n, 1) - 1`. What is below `max(n, 1)` is at most either.
    fn length_before(&self, module: &Module, last: Value) -> Option<Value> {
        let (op, &[Operand::Value(length), Operand::Value(one)]) = module.def_op(last)? else {
            return None;
        };
        let is_last = op == Opcode::ISub.into() && self.range(module, one).only() == Some(1);
        let length = is_last.then(|| without_floor(module, length))?;
        (is_tracked(module, last) && is_tracked(module, length)).then_some(length)
    }

    /// What a condition is in all its components, if the ranges of its operands decide that.
    pub(super) fn truth(&self, module: &Module, condition: Value) -> Option<bool> {
        self.truth_within(module, condition, 2)
    }

    fn truth_within(&self, module: &Module, condition: Value, depth: u32) -> Option<bool> {
        let inst = module.def_inst(condition)?;
        if let Some(opcode @ (Opcode::LogicalAnd | Opcode::LogicalOr)) = module.op(inst).opcode() {
            let (decisive, depth) = (opcode == Opcode::LogicalOr, depth.checked_sub(1)?);
            let [a, b] = [0, 1].map(|it| self.truth_within(module, module.arg(inst, it), depth));
            return [a, b]
                .contains(&Some(decisive))
                .then_some(decisive)
                .or(a.and(b));
        }
        let holds = |&truth: &bool| {
            Comparison::of(module, condition, truth).is_some_and(|it| {
                let (a, b) = (self.range(module, it.left), self.range(module, it.right));
                match it.relation {
                    Relation::Less(sign) => a.read(sign).high < b.read(sign).low,
                    Relation::AtMost(sign) => a.read(sign).high <= b.read(sign).low,
                    Relation::Equal => a.only().is_some() && a.only() == b.only(),
                    Relation::Differs => [(a, b), (b, a)]
                        .into_iter()
                        .any(|(a, b)| b.only().is_some_and(|bits| !a.has(bits))),
                }
            })
        };
        [true, false].into_iter().find(holds)
    }
}

/// `range` without the one number of `other`, if that is at one of its ends.
fn without(range: Range, other: Range) -> Range {
    match other.only() {
        Some(bits) if range.low as u32 == bits => Range::new(range.low + 1, range.high),
        Some(bits) if range.high as u32 == bits => Range::new(range.low, range.high - 1),
        _ => range,
    }
}
