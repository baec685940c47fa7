//! The subgroup operations from before SPIR-V 1.3, and those on a ballot's bits.

use ir_core::{
    Builder, BuiltIn, BuiltinFn, GroupOperation, Inst, IntoValue, Opcode, Scalar, ScalarKind,
    Scope, Value,
};

use super::builtin_input;
use crate::edit::result;

pub(super) fn expand(b: &mut Builder<'_>, inst: Inst, opcode: Opcode) -> Value {
    let ty = b.type_of(result(b, inst));
    let args = Vec::from_iter(b.args(inst));
    let value = match opcode {
        Opcode::SubgroupAllEqualKHR => all_equal(b, args[0]),
        Opcode::GroupNonUniformAllEqual => all_equal(b, args[1]),
        Opcode::GroupNonUniformInverseBallot => {
            let lane = builtin_input(b, BuiltIn::SubgroupLocalInvocationId);
            bit(b, args[1], lane)
        }
        Opcode::GroupNonUniformBallotBitExtract => bit(b, args[1], args[2]),
        Opcode::GroupNonUniformBallotBitCount => {
            let operation = b.operands(inst)[1].literal().map(GroupOperation);
            count_bits(b, args[1], operation)
        }
        Opcode::GroupNonUniformBallotFindLSB => find_bit(b, args[1], BuiltinFn::FindLsb),
        Opcode::GroupNonUniformBallotFindMSB => find_bit(b, args[1], BuiltinFn::FindMsb),
        _ => {
            let opcode = match opcode {
                Opcode::SubgroupBallotKHR => Opcode::GroupNonUniformBallot,
                Opcode::SubgroupFirstInvocationKHR => Opcode::GroupNonUniformBroadcastFirst,
                Opcode::SubgroupReadInvocationKHR => Opcode::GroupNonUniformShuffle,
                Opcode::SubgroupAllKHR => Opcode::GroupNonUniformAll,
                _ => Opcode::GroupNonUniformAny,
            };
            let scope = b.value(Scope::Subgroup.0);
            b.apply(opcode, ty, [&[scope], args.as_slice()].concat().as_slice())
        }
    };
    b.bitcast(ty, value)
}

fn all_equal(b: &mut Builder<'_>, mut value: Value) -> Value {
    let numeric = b
        .numeric(b.type_of(value))
        .expect("the value is a scalar or a vector");
    if numeric.scalar.kind == ScalarKind::Bool {
        value = b.convert(Scalar::U32, value);
    }
    let ty = b.type_of(value);
    let first = b.apply(
        Opcode::GroupNonUniformBroadcastFirst,
        ty,
        (Scope::Subgroup.0, value),
    );
    let mut is_same = b.eq(value, first);
    if numeric.count > 1 {
        is_same = b.apply(Opcode::All, Scalar::BOOL, is_same);
    }
    b.apply(
        Opcode::GroupNonUniformAll,
        Scalar::BOOL,
        (Scope::Subgroup.0, is_same),
    )
}

fn bit(b: &mut Builder<'_>, ballot: Value, index: Value) -> Value {
    let index = b.convert(Scalar::U32, index);
    let (word, place) = (b.shr(index, 5u32), b.and(index, 31u32));
    let word = b.apply(Opcode::VectorExtractDynamic, Scalar::U32, (ballot, word));
    let bit = b.apply(Opcode::BitFieldUExtract, Scalar::U32, (word, place, 1u32));
    b.ne(bit, 0u32)
}

/// The ballot that has the bits below `count`.
pub(super) fn bits_below(b: &mut Builder<'_>, count: impl IntoValue) -> Value {
    let starts = b.vector([0u32, 32, 64, 96]);
    let ends = b.vector([32u32, 64, 96, 128]);
    let count = b.value(count);
    let counts = b.vector([count; 4]);
    let (is_full, counts) = (
        b.ge(counts, ends),
        b.builtin(BuiltinFn::Max, (counts, starts)),
    );
    let places = b.and(counts, 31u32);
    let (ones, full) = (b.vector([1u32; 4]), b.vector([u32::MAX; 4]));
    let next = b.shl(ones, places);
    let partial = b.sub(next, ones);
    b.select(is_full, full, partial)
}

fn count_bits(b: &mut Builder<'_>, ballot: Value, operation: Option<GroupOperation>) -> Value {
    let count = match operation {
        Some(GroupOperation::ExclusiveScan) => builtin_input(b, BuiltIn::SubgroupLocalInvocationId),
        Some(GroupOperation::InclusiveScan) => {
            let lane = builtin_input(b, BuiltIn::SubgroupLocalInvocationId);
            b.add(lane, 1u32)
        }
        _ => builtin_input(b, BuiltIn::SubgroupSize),
    };
    let mask = bits_below(b, count);
    let kept = b.and(ballot, mask);
    let counts = b.apply(Opcode::BitCount, Scalar::U32.vec(4), kept);
    let counts = [0, 1, 2, 3].map(|word| b.extract(counts, &[word]));
    counts
        .into_iter()
        .reduce(|sum, count| b.add(sum, count))
        .expect("there are four")
}

fn find_bit(b: &mut Builder<'_>, ballot: Value, function: BuiltinFn) -> Value {
    let size = builtin_input(b, BuiltIn::SubgroupSize);
    find_bit_below(b, ballot, size, function)
}

/// The lowest or highest bit of a ballot that is below `end`. The highest is an `i32`, and -1 for none.
pub(super) fn find_bit_below(
    b: &mut Builder<'_>,
    ballot: Value,
    end: Value,
    function: BuiltinFn,
) -> Value {
    let mask = bits_below(b, end);
    let kept = b.and(ballot, mask);
    // An empty word gives all ones: the greatest `u32`, and as an `i32` less than any place.
    let (places, starts) = (b.builtin(function, kept), b.vector([0u32, 32, 64, 96]));
    let places = b.or(places, starts);
    let (places, best) = match function {
        BuiltinFn::FindLsb => (places, BuiltinFn::Min),
        _ => (b.bitcast(Scalar::I32.vec(4), places), BuiltinFn::Max),
    };
    let places = [0, 1, 2, 3].map(|word| b.extract(places, &[word]));
    places
        .into_iter()
        .reduce(|x, y| b.builtin(best, (x, y)))
        .expect("there are four")
}
