//! Bounding one index, or a vector of them.

use ir_core::{
    Builder, BuiltinFn, Decoration, Inst, InstKind, Module, Op, Operand, Scalar, ScalarKind, Value,
};

use crate::edit::inherit;
use crate::fold::lanes;
use crate::guards::{numeric_of, splat};

/// No limit or condition that this pass makes has more instructions than this.
const LARGEST_EXPRESSION: u32 = 64;

/// How many things an index can choose among. It is at least 1.
#[derive(Clone, Copy)]
pub(super) enum Length {
    Fixed(u64),
    /// An integer with as many components as the index.
    Of(Value),
}

/// Whether an index is a constant zero, which is within every length.
pub(super) fn is_zero(module: &Module, index: Value) -> bool {
    lanes(module, index).is_some_and(|lanes| lanes.iter().all(|&it| it == 0))
}

/// Whether a scalar index is a constant in bounds.
#[inline]
pub(super) fn is_known_within(module: &Module, index: Value, length: Length) -> bool {
    module
        .constant_bits(index)
        .is_some_and(|bits| match length {
            Length::Fixed(count) => bits < count && !is_negative(module, index, bits),
            Length::Of(_) => bits == 0,
        })
}

#[inline]
fn is_negative(module: &Module, index: Value, bits: u64) -> bool {
    // Only a narrow index can be negative and still look small.
    bits > i8::MAX as u64 && {
        let scalar = numeric_of(module, index).scalar;
        scalar.kind == ScalarKind::Sint && scalar.sign_extend(bits) < 0
    }
}

/// Bounds an operand of `inst`, which the builder is just before. Returns whether it changed.
pub(super) fn operand(
    b: &mut Builder,
    inst: Inst,
    position: usize,
    length: impl FnOnce(&mut Builder) -> Length,
) -> bool {
    let index = b.arg(inst, position);
    let bounded = bound(b, inst, index, length);
    b.set_operand(inst, position, bounded);
    bounded != index
}

/// `index` or else the last index, for `inst`, which the builder is just before.
pub(super) fn bound(
    b: &mut Builder,
    inst: Inst,
    index: Value,
    length: impl FnOnce(&mut Builder) -> Length,
) -> Value {
    if is_zero(b, index) {
        return index;
    }
    let mark = b.prev_inst(inst);
    let numeric = numeric_of(b, index);
    let mut scalar = unsigned(numeric.scalar);
    let last = match length(b) {
        length if is_known_within(b, index, length) => return index,
        Length::Fixed(count) => {
            if count > u32::MAX.into() {
                scalar.width = 64;
            }
            let last = splat(b, scalar.vec(numeric.count), count.saturating_sub(1));
            if count == 1 || b.constant_bits(index).is_some() {
                return last;
            }
            last
        }
        Length::Of(length) => {
            scalar.width = scalar.width.max(numeric_of(b, length).scalar.width);
            let length = convert(b, scalar, length);
            let one = splat(b, scalar.vec(numeric.count), 1);
            b.sub(length, one)
        }
    };
    if let Some((op, &[_, Operand::Value(limit)])) = b.def_op(index)
        && op == BuiltinFn::Min.into()
        && are_same(b, limit, last)
    {
        take_back(b, mark, inst);
        return index;
    }
    let converted = convert(b, scalar, index);
    let bounded = b.builtin(BuiltinFn::Min, (converted, last));
    inherit(b, index, bounded, Decoration::NonUniform);
    bounded
}

/// The type that an index is compared in. A negative one is then too large.
pub(super) fn unsigned(index: Scalar) -> Scalar {
    Scalar {
        kind: ScalarKind::Uint,
        width: index.width.max(32),
    }
}

/// As [`Builder::convert`], but a constant that only changes its sign stays a constant.
pub(super) fn convert(b: &mut Builder, to: Scalar, value: Value) -> Value {
    match b.constant_bits(value) {
        Some(bits) if numeric_of(b, value).scalar.width == to.width => splat(b, to.vec(1), bits),
        _ => b.convert(to, value),
    }
}

/// Removes the instructions between `mark` and `inst`.
pub(super) fn take_back(module: &mut Module, mark: Option<Inst>, inst: Inst) {
    while let Some(made) = module.prev_inst(inst).filter(|&it| Some(it) != mark) {
        module.remove(made);
    }
}

/// Whether `old` is computed as `new` is, which this pass has just made. That loads only images,
/// so the two are equal.
pub(super) fn are_same(module: &Module, old: Value, new: Value) -> bool {
    let mut fuel = LARGEST_EXPRESSION;
    compare(module, old, new, &mut fuel)
}

fn compare(module: &Module, old: Value, new: Value, fuel: &mut u32) -> bool {
    if old == new {
        return true;
    } else if *fuel == 0 || module.try_type_of(old) != module.try_type_of(new) {
        return false;
    }
    *fuel -= 1;
    let (Some(first), Some(second)) = (module.def_inst(old), module.def_inst(new)) else {
        return false;
    };
    let is_repeatable = match module.op(first) {
        Op::Ordinary(InstKind::Load) => module.image_type(module.type_of(old)).is_some(),
        _ => module.constant(old).is_some() || module.effects(first).is_pure(),
    };
    let (ours, theirs) = (module.operands(first), module.operands(second));
    is_repeatable
        && module.op(first) == module.op(second)
        && ours.len() == theirs.len()
        && std::iter::zip(ours, theirs).all(|pair| match pair {
            (&Operand::Value(old), &Operand::Value(new)) => compare(module, old, new, fuel),
            (old, new) => old == new,
        })
}
