//! The value of an instruction whose operands are constants.

mod float;
mod modes;
mod scalar;

use ir_core::conventions::Rounding;
use ir_core::{Constant, InstKind, Module, Op, Opcode, Operand, Scalar, Type, TypeKind, Value};
use smallvec::SmallVec;

pub(crate) use self::modes::FloatModes;
pub use self::scalar::fold_scalar;

/// The most parts of a constant that is rebuilt to change one of them.
const REBUILT_PARTS: u64 = 1_024;

/// The bits of each component of a scalar or vector.
pub(crate) type Lanes = SmallVec<[u64; 4]>;

/// The constant that `op` gives for these operands, as a value of type `ty`.
///
/// This covers what [`fold_scalar`] does, on vectors too, and the operations that build composites
/// and take them apart. The answer is `None` if an operand is not a constant, or if the result is
/// undefined.
///
/// Where an entry point asks for rounding toward zero or for denormals to be flushed, a conversion
/// between floats does that, and other arithmetic of that width is not folded.
pub fn fold_constant(module: &mut Module, op: Op, ty: Type, operands: &[Operand]) -> Option<Value> {
    let mut args = operands.iter().filter_map(|operand| operand.value());
    args.all(|arg| is_constant(module, arg)).then_some(())?;
    let types = operands
        .iter()
        .filter_map(|it| module.try_type_of(it.value()?));
    let modes = if types.chain([ty]).any(|it| is_float(module, it)) {
        FloatModes::of(module)
    } else {
        FloatModes::default()
    };
    fold_under(module, modes, op, ty, operands)
}

/// As [`fold_constant`], for a caller that knows the module's modes.
pub(crate) fn fold_under(
    module: &mut Module,
    modes: FloatModes,
    op: Op,
    ty: Type,
    operands: &[Operand],
) -> Option<Value> {
    let mut args = SmallVec::<[Value; 4]>::new();
    for value in operands.iter().filter_map(|operand| operand.value()) {
        is_constant(module, value).then_some(())?;
        args.push(value);
    }
    let indices = operands.iter().filter_map(|operand| operand.literal());
    let types = args.iter().map(|&arg| module.type_of(arg));
    let is_default = types
        .chain([ty])
        .all(|it| modes.are_default_for(module, it));
    let per_lane = |operand, result, bits: &[u64]| fold_scalar(op, operand, result, bits);
    let opcode = match op {
        Op::Ordinary(InstKind::Spirv(opcode)) => opcode,
        Op::Ordinary(InstKind::Builtin(_)) if is_default => {
            return componentwise(module, ty, &args, per_lane);
        }
        _ => return None,
    };
    match (opcode, &args[..]) {
        (Opcode::CopyObject, &[value]) => Some(value),
        (Opcode::CompositeConstruct, _) => construct(module, ty, &args),
        (Opcode::CompositeExtract, &[whole]) => indices
            .into_iter()
            .try_fold(whole, |it, index| constant_part_of(module, it, index)),
        (Opcode::CompositeInsert, &[part, whole]) => insert(module, part, whole, indices),
        (Opcode::VectorShuffle, &[first, second]) => {
            let mut all = parts(module, first)?;
            all.extend(parts(module, second)?);
            // An index that is out of range marks a component as undefined.
            let chosen = indices.map(|index| all.get(index as usize).or(all.first()).copied());
            composite(module, ty, chosen.collect::<Option<_>>()?)
        }
        (Opcode::Select, &[condition, a, b]) if module.constant_bits(condition).is_some() => {
            Some(if module.constant_bits(condition)? != 0 {
                a
            } else {
                b
            })
        }
        (Opcode::Any | Opcode::All, &[vector]) => {
            let lanes = lanes(module, vector)?;
            let truth = match opcode {
                Opcode::Any => lanes.contains(&1),
                _ => !lanes.contains(&0),
            };
            from_lanes(module, ty, &[truth.into()])
        }
        (Opcode::FConvert, &[value]) => fold_conversion(module, modes, None, ty, value),
        // These give the same in every mode.
        (Opcode::Select | Opcode::Bitcast | Opcode::QuantizeToF16, _) => {
            componentwise(module, ty, &args, per_lane)
        }
        _ if !is_default => None,
        (Opcode::Dot, &[a, b]) => {
            // Drivers sum the products of halves in more digits than a half has.
            let scalar = module.numeric(ty).filter(|it| it.scalar.width > 16)?.scalar;
            let apply = |opcode: Opcode, a, b| fold_scalar(opcode.into(), scalar, scalar, &[a, b]);
            let pairs = lanes(module, a)?.into_iter().zip(lanes(module, b)?);
            let products = pairs.map(|(a, b)| apply(Opcode::FMul, a, b));
            let sum = products.reduce(|sum, product| apply(Opcode::FAdd, sum?, product?))??;
            from_lanes(module, ty, &[sum])
        }
        _ => componentwise(module, ty, &args, per_lane),
    }
}

/// `OpFConvert` of a constant. `own` is the rounding that the instruction is decorated with.
pub(crate) fn fold_conversion(
    module: &mut Module,
    modes: FloatModes,
    own: Option<Rounding>,
    ty: Type,
    value: Value,
) -> Option<Value> {
    (is_float(module, ty) && is_float(module, module.try_type_of(value)?)).then_some(())?;
    componentwise(module, ty, &[value], |from, to, bits| {
        float::convert_under(modes, own, [from, to], bits[0])
    })
}

/// Whether `ty` is a float, or a vector of them.
pub(crate) fn is_float(module: &Module, ty: Type) -> bool {
    let numeric = module.numeric(ty);
    numeric.is_some_and(|it| it.scalar.kind == ir_core::ScalarKind::Float)
}

pub(crate) fn is_constant(module: &Module, value: Value) -> bool {
    module.constant(value).is_some() || replicated(module, value).is_some()
}

/// The part that a replicated constant repeats.
fn replicated(module: &Module, value: Value) -> Option<Value> {
    let operands = crate::edit::operands_of(module, value, Opcode::ConstantCompositeReplicateEXT)?;
    operands.first()?.value()
}

pub(crate) fn is_undef(module: &Module, value: Value) -> bool {
    module.constant(value) == Some(Constant::Undef)
}

/// The components of a scalar or vector constant.
pub(crate) fn lanes(module: &Module, value: Value) -> Option<Lanes> {
    is_constant(module, value).then_some(())?;
    let count = module.numeric(module.type_of(value))?.count;
    let Some(constant) = module.constant(value) else {
        let bits = module.constant_bits(replicated(module, value)?)?;
        return Some(smallvec::smallvec![bits; count.into()]);
    };
    match constant {
        Constant::Scalar(bits) => Some(smallvec::smallvec![bits]),
        Constant::Null => Some(smallvec::smallvec![0; count.into()]),
        Constant::Composite(parts) => parts
            .iter()
            .map(|part| module.constant_bits(part.value()?))
            .collect(),
        Constant::Undef => None,
    }
}

/// The scalar or vector constant with these components. One alone stands for all of them.
pub(crate) fn from_lanes(module: &mut Module, ty: Type, lanes: &[u64]) -> Option<Value> {
    let count = module.numeric(ty)?.count.into();
    let Some(element) = module.part_type(ty, 0) else {
        return Some(module.scalar_constant(ty, *lanes.first()?));
    };
    let lanes = lanes.iter().cycle().take(count);
    let parts: SmallVec<[Value; 4]> = lanes
        .map(|&it| module.scalar_constant(element, it))
        .collect();
    Some(module.composite_constant(ty, &parts))
}

/// The part at `index` of a constant.
pub(crate) fn constant_part_of(module: &mut Module, whole: Value, index: u32) -> Option<Value> {
    let Some(constant) = module.constant(whole) else {
        let part = replicated(module, whole)?;
        return (u64::from(index) < module.part_count(module.type_of(whole))?).then_some(part);
    };
    let ty = module.part_type(module.type_of(whole), index)?;
    match constant {
        Constant::Composite(parts) => parts.get(index as usize)?.value(),
        Constant::Null => Some(module.zero(ty)),
        Constant::Undef => Some(module.undef(ty)),
        Constant::Scalar(_) => None,
    }
}

fn parts(module: &mut Module, whole: Value) -> Option<SmallVec<[Value; 4]>> {
    let count = module.part_count(module.type_of(whole));
    let count = count.filter(|&count| count <= REBUILT_PARTS)?;
    (0..count as u32)
        .map(|index| constant_part_of(module, whole, index))
        .collect()
}

/// A part that is undefined becomes zero, which every consumer of constants can spell.
fn composite(module: &mut Module, ty: Type, mut parts: SmallVec<[Value; 4]>) -> Option<Value> {
    if module.part_count(ty)? != parts.len() as u64 {
        return None;
    }
    if !parts.is_empty() && parts.iter().all(|&part| is_undef(module, part)) {
        return Some(module.undef(ty));
    }
    for part in &mut parts {
        if is_undef(module, *part) {
            *part = module.zero(module.type_of(*part));
        }
        (is_constant(module, *part) && !is_undef(module, *part)).then_some(())?;
    }
    Some(module.composite_constant(ty, &parts))
}

fn construct(module: &mut Module, ty: Type, args: &[Value]) -> Option<Value> {
    let is_vector = |module: &Module, ty| matches!(module.type_kind(ty), TypeKind::Vector { .. });
    let mut flat = SmallVec::new();
    for &arg in args {
        if is_vector(module, ty) && is_vector(module, module.type_of(arg)) {
            flat.extend(parts(module, arg)?);
        } else {
            flat.push(arg);
        }
    }
    composite(module, ty, flat)
}

fn insert(
    module: &mut Module,
    part: Value,
    whole: Value,
    indices: impl Iterator<Item = u32>,
) -> Option<Value> {
    let (mut levels, mut inner) = (Vec::new(), whole);
    for index in indices {
        let parts = parts(module, inner)?;
        let ty = module.type_of(inner);
        inner = *parts.get(index as usize)?;
        levels.push((ty, parts, index as usize));
    }
    levels
        .into_iter()
        .try_rfold(part, |part, (ty, mut parts, index)| {
            parts[index] = part;
            composite(module, ty, parts)
        })
}

/// `per_lane` gets the scalar types of the first operand and of the result, and the operands' bits.
fn componentwise(
    module: &mut Module,
    ty: Type,
    args: &[Value],
    per_lane: impl Fn(Scalar, Scalar, &[u64]) -> Option<u64>,
) -> Option<Value> {
    let result = module.numeric(ty)?;
    let first = module.numeric(module.type_of(*args.first()?))?;
    if first.count != result.count {
        return None;
    }
    let args: SmallVec<[Lanes; 3]> = args
        .iter()
        .map(|&it| lanes(module, it))
        .collect::<Option<_>>()?;
    let lane = |index: usize| {
        // A scalar beside a vector, as in `OpVectorTimesScalar`, goes with every component.
        let bits = args
            .iter()
            .map(|arg| arg.get(index).or(arg.first()).copied());
        per_lane(
            first.scalar,
            result.scalar,
            &bits.collect::<Option<Lanes>>()?,
        )
    };
    let lanes: Lanes = (0..result.count.into()).map(lane).collect::<Option<_>>()?;
    from_lanes(module, ty, &lanes)
}
