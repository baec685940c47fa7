//! The numbers that a shader mentions, which are the likeliest to matter as inputs.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::{
    Constant, Declaration, Decoration, InstKind, Module, Op, Opcode, Scalar, ScalarKind, Value,
};
use ir_data::{Number, NumberType};
use ir_passes::{SpecValue, SpecValues};

use crate::instrument::code_of;
use crate::random::Random;

#[derive(Debug, Default)]
pub(crate) struct Harvest {
    pub(crate) integers: Vec<i64>,
    pub(crate) floats: Vec<f64>,
}

impl Harvest {
    /// Each module has one entry point.
    pub(crate) fn of(modules: [&Module; 2]) -> Self {
        let (mut integers, mut floats) = (BTreeSet::from([0, 1]), BTreeSet::new());
        let mut add_floats = |values: &[f64]| floats.extend(values.iter().map(|it| it.to_bits()));
        add_floats(&[0.0, 1.0]);
        for module in modules {
            for inst in code_of(module) {
                match module.op(inst) {
                    Op::Ordinary(InstKind::Access { .. }) => continue,
                    Op::Ordinary(InstKind::Switch(switch)) => {
                        let cases = switch
                            .cases(module)
                            .flat_map(|it| switch.selectors(module, it));
                        integers.extend(cases.map(|it| it.cast_signed()));
                    }
                    // A compiler may assume that there are none, so only a shader that asks gets them.
                    Op::Ordinary(InstKind::Spirv(Opcode::IsNan)) => add_floats(&[f64::NAN]),
                    Op::Ordinary(InstKind::Spirv(Opcode::IsInf)) => add_floats(&[f64::INFINITY]),
                    _ => {}
                }
                for number in module.args(inst).flat_map(|it| numbers_in(module, it)) {
                    match (number.to_integer(), number.to_f64()) {
                        (Some(integer), _) => _ = integers.insert(integer as i64),
                        (None, float) if float.abs() < 1e12 => add_floats(&[float]),
                        _ => {}
                    }
                }
            }
        }
        Self {
            integers: integers.into_iter().collect(),
            floats: floats.into_iter().map(f64::from_bits).collect(),
        }
    }

    /// One of them, or a neighbour.
    pub(crate) fn integer(&self, random: &mut Random) -> i64 {
        let integer = random.among(&self.integers).copied().unwrap_or(0);
        integer.wrapping_add(random.pick([0, 0, 0, 0, 1, -1]))
    }

    pub(crate) fn float(&self, random: &mut Random) -> f64 {
        let float = random.among(&self.floats).copied().unwrap_or(0.0);
        match random.below(8) {
            0 => float * random.between(0.5, 1.5),
            1 => float + random.between(-1.0, 1.0),
            2 => self.integer(random).clamp(-4_096, 4_096) as f64,
            _ => float,
        }
    }
}

/// The numbers of a constant scalar or vector.
fn numbers_in(module: &Module, value: Value) -> Vec<Number> {
    let number = |value| {
        let bits = module.constant_bits(value)?;
        let scalar = module.numeric(module.type_of(value))?.scalar;
        Some(NumberType::of(scalar)?.read(&bits.to_le_bytes()))
    };
    match module.constant(value) {
        Some(Constant::Composite(parts)) => (parts.iter().take(4))
            .filter_map(|it| number(it.value()?))
            .collect(),
        _ => number(value).into_iter().collect(),
    }
}

/// The type and default of each specialization constant, by its id.
pub(crate) fn declared(module: &Module) -> BTreeMap<u32, (Scalar, u64)> {
    let describe = |declaration: &Declaration| {
        let &Declaration::Inst(inst) = declaration else {
            return None;
        };
        let value = module.result(inst)?;
        let id = module.decoration_literal(value, Decoration::SpecId)?;
        let scalar = module.numeric(module.type_of(value))?.scalar;
        Some((id, (scalar, module.spec_default_bits(value)?)))
    };
    module.declarations().iter().filter_map(describe).collect()
}

/// Settings of the constants that are not `fixed`, to try after the defaults. Each `bool` is flipped
/// in the first, and each other constant is changed in the second.
pub(crate) fn settings(module: &Module, fixed: &SpecValues, seed: u64) -> Vec<SpecValues> {
    const MOST: usize = 10;
    let mut free = declared(module);
    free.retain(|&id, _| fixed.get(id).is_none());
    let (mut random, mut all) = (Random::new(seed, 0), vec![fixed.clone()]);
    for turn in 0..(2 + 2 * free.len()).min(MOST) {
        let mut setting = fixed.clone();
        for (&id, &(scalar, bits)) in &free {
            let is_changed = match turn {
                0 | 1 => (scalar.kind == ScalarKind::Bool) == (turn == 0),
                _ => random.one_in(2),
            };
            if is_changed && let Some(value) = other_value(scalar, bits, turn, &mut random) {
                setting.set(id, value);
            }
        }
        if !all.contains(&setting) {
            all.push(setting);
        }
    }
    all.split_off(1)
}

fn other_value(scalar: Scalar, bits: u64, turn: usize, random: &mut Random) -> Option<SpecValue> {
    if scalar.kind == ScalarKind::Bool {
        return Some((bits == 0).into());
    }
    let default = NumberType::of(scalar)?.read(&bits.to_le_bytes());
    let Some(integer) = default.to_integer() else {
        return Some((default.to_f64() * 0.5 + random.pick([0.25, 0.75, -1.5, 3.0])).into());
    };
    // Most are sizes, which stay sound when they are halved or doubled.
    let near = if integer > 4 {
        integer / 2
    } else {
        integer + 1
    };
    let other = match turn {
        1 => near,
        _ => random.pick([near, integer + 1, integer * 2, 0, 1, 2, 3, 4]),
    };
    Some(i64::try_from(other).ok()?.into())
}
