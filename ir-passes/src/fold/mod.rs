//! The value of an instruction whose operands are constants.

mod scalar;

use ir_core::{Constant, InstKind, Module, Op, Opcode, Operand, Type, TypeKind, Value};
use smallvec::SmallVec;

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
pub fn fold_constant(module: &mut Module, op: Op, ty: Type, operands: &[Operand]) -> Option<Value> {
    let mut args = SmallVec::<[Value; 4]>::new();
    for value in operands.iter().filter_map(|operand| operand.value()) {
        module.constant(value)?;
        args.push(value);
    }
    let indices = operands.iter().filter_map(|operand| operand.literal());
    let opcode = match op {
        Op::Ordinary(InstKind::Spirv(opcode)) => opcode,
        Op::Ordinary(InstKind::Builtin(_)) => return componentwise(module, op, ty, &args),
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
        (Opcode::Dot, &[a, b]) => {
            let scalar = module.numeric(ty)?.scalar;
            let apply = |opcode: Opcode, a, b| fold_scalar(opcode.into(), scalar, scalar, &[a, b]);
            let pairs = lanes(module, a)?.into_iter().zip(lanes(module, b)?);
            let products = pairs.map(|(a, b)| apply(Opcode::FMul, a, b));
            let sum = products.reduce(|sum, product| apply(Opcode::FAdd, sum?, product?))??;
            from_lanes(module, ty, &[sum])
        }
        _ => componentwise(module, op, ty, &args),
    }
}

pub(crate) fn is_undef(module: &Module, value: Value) -> bool {
    module.constant(value) == Some(Constant::Undef)
}

/// The components of a scalar or vector constant.
pub(crate) fn lanes(module: &Module, value: Value) -> Option<Lanes> {
    let constant = module.constant(value)?;
    let count = module.numeric(module.type_of(value))?.count;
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
    let constant = module.constant(whole)?;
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
        module.constant(*part).filter(|&it| it != Constant::Undef)?;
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

fn componentwise(module: &mut Module, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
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
        fold_scalar(
            op,
            first.scalar,
            result.scalar,
            &bits.collect::<Option<Lanes>>()?,
        )
    };
    let lanes: Lanes = (0..result.count.into()).map(lane).collect::<Option<_>>()?;
    from_lanes(module, ty, &lanes)
}
