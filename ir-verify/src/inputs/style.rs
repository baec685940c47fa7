//! The ways to fill one member of a buffer, one image or one input.

use ir_data::{Number, NumberType};

use crate::constants::Harvest;
use crate::random::Random;

/// What a member is likely to be for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// An integer, or a vector of them, in no array: a count, a size, a stride or a flag.
    Count,
    /// Many integers.
    Integers,
    /// A float, or a vector or matrix of them, in no array.
    Parameter,
    /// Many floats.
    Floats,
    /// A float input of a vertex or fragment shader.
    Varying,
    BuiltIn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Same(f64),
    /// From the first up to the second. An integer gets the whole part.
    Between(f64, f64),
    /// The same, in whole numbers, so that floats are often equal.
    Whole(f64, f64),
    /// Of any size and sign, up to two to this power.
    Wide(u32),
    /// The shader's own constants, and their neighbours.
    Harvested,
    /// Any bits.
    Bits,
    /// Integers that hold floats of this type.
    Holding(NumberType),
    /// The first number, and how much each next one grows.
    Counting(f64, f64),
    /// It changes by about so much from one pixel, vertex or element to the next.
    Smooth(f64),
    /// Matrices are so far from the identity.
    NearIdentity(f64),
    /// Zero, but for one in a few.
    Sparse,
    /// Each number has a style of its own.
    Mixed,
}

/// Which of its member's numbers one is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    /// Counted through the member.
    pub(super) ordinal: u32,
    /// The column and row of its pixel or texel, or its element and 0.
    pub(super) at: [u32; 2],
    pub(super) component: u8,
    /// Whether it is on the diagonal, if it may be in a matrix.
    pub(super) is_diagonal: Option<bool>,
}

impl Style {
    /// The style that suits most shaders.
    pub(super) fn mild(class: Class) -> Self {
        match class {
            Class::Count => Self::Between(1.0, 9.0),
            Class::Integers => Self::Between(0.0, 16.0),
            Class::BuiltIn => Self::Between(0.0, 4.0),
            Class::Parameter | Class::Floats | Class::Varying => Self::Between(0.05, 1.0),
        }
    }

    /// Any style for a class. `size` is the number of invocations.
    pub(crate) fn any(class: Class, size: u32, random: &mut Random) -> Self {
        let size = f64::from(size);
        let common = match class {
            Class::BuiltIn => return Self::mild(class),
            Class::Count => {
                let round = f64::from(1 << random.below(9));
                let small = random.below(6) as f64;
                return random.pick([
                    Self::Same(round),
                    Self::Same(small),
                    Self::Same(size),
                    Self::Between(0.0, 2.0),
                    Self::Between(0.0, 5.0),
                    Self::Between(1.0, 9.0),
                    Self::Between(1.0, 9.0),
                    Self::Between(1.0, 40.0),
                    Self::Between(1.0, 2.0 * size),
                    Self::Between(-4.0, 5.0),
                    Self::Wide(8),
                    Self::Bits,
                    Self::Holding(NumberType::F32),
                    Self::Harvested,
                    Self::Harvested,
                    Self::Mixed,
                ]);
            }
            Class::Integers => {
                return random.pick([
                    Self::Between(0.0, 4.0),
                    Self::Between(0.0, 16.0),
                    Self::Between(0.0, 256.0),
                    Self::Between(-8.0, 9.0),
                    Self::Counting(0.0, 1.0),
                    Self::Counting(1.0, 1.0),
                    Self::Wide(31),
                    Self::Bits,
                    Self::Bits,
                    Self::Holding(NumberType::F32),
                    Self::Holding(NumberType::F16),
                    Self::Harvested,
                    Self::Sparse,
                    Self::Mixed,
                ]);
            }
            Class::Parameter => [
                Self::NearIdentity(0.02),
                Self::NearIdentity(0.2),
                Self::Between(0.0, 0.1),
            ],
            Class::Floats => [
                Self::Counting(0.0, 1.0),
                Self::NearIdentity(0.1),
                Self::Smooth(0.05),
            ],
            Class::Varying => [Self::Smooth(0.01), Self::Smooth(0.06), Self::Smooth(0.3)],
        };
        let of_class = random.pick(common);
        random.pick([
            of_class,
            of_class,
            of_class,
            of_class,
            Self::Between(0.0, 1.0),
            Self::Between(0.0, 1.0),
            Self::Between(-1.0, 1.0),
            Self::Between(-1.0, 1.0),
            Self::Between(-4.0, 4.0),
            Self::Between(0.0, 20.0),
            Self::Whole(-2.0, 5.0),
            Self::Wide(8),
            Self::Harvested,
            Self::Mixed,
        ])
    }

    pub(super) fn number(
        self,
        ty: NumberType,
        position: Position,
        seed: u64,
        harvest: &Harvest,
    ) -> Number {
        let random = &mut Random::new(seed, position.ordinal.into());
        let value = match self {
            Self::Same(value) => return wrapped(ty, value),
            Self::Between(low, high) => random.between(low, high),
            Self::Whole(low, high) => random.between(low, high).floor(),
            Self::Wide(power) => {
                let least = if ty.is_float() { -(power as i32) } else { 0 };
                let power = least + random.below((power as i32 - least) as usize) as i32;
                random.sign() * random.between(1.0, 2.0) * 2_f64.powi(power)
            }
            Self::Harvested if ty.is_float() => harvest.float(random),
            Self::Harvested => return ty.read(&harvest.integer(random).to_le_bytes()),
            Self::Bits | Self::Holding(_) if ty.is_float() => random.between(-2.0, 2.0),
            Self::Bits => return ty.read(&random.bits().to_le_bytes()),
            Self::Holding(float) => {
                let mut bytes = [0; 8];
                for chunk in bytes.chunks_exact_mut(float.bytes()) {
                    float.nearest(random.between(-1.0, 2.0)).write(chunk);
                }
                return ty.read(&bytes);
            }
            Self::Counting(first, step) => first + step * f64::from(position.at[0]),
            Self::Smooth(step) => {
                let random = &mut Random::new(!seed, position.component.into());
                let start = random.between(-0.2, 1.0);
                let grown = position
                    .at
                    .map(|it| f64::from(it) * random.between(-step, step));
                start + grown[0] + grown[1]
            }
            Self::NearIdentity(distance) => match position.is_diagonal {
                Some(it) => f64::from(it) + random.between(-distance, distance),
                None => random.between(0.05, 1.0),
            },
            Self::Sparse if random.one_in(5) => random.between(1.0, 9.0),
            Self::Sparse => 0.0,
            Self::Mixed => {
                let style = random.pick([
                    Self::Between(0.0, 2.0),
                    Self::Between(-4.0, 4.0),
                    Self::Whole(0.0, 4.0),
                    Self::Harvested,
                    Self::Harvested,
                    Self::Wide(10),
                ]);
                return style.number(ty, position, random.bits(), harvest);
            }
        };
        wrapped(ty, if ty.is_signed() { value } else { value.abs() })
    }
}

/// The nearest float, or the integer below with its low bits.
pub(super) fn wrapped(ty: NumberType, value: f64) -> Number {
    match ty.is_float() {
        true => ty.nearest(value),
        false => ty.read(&(value.floor() as i64).to_le_bytes()),
    }
}

/// A number of [`Inputs::gentle`](crate::Inputs::gentle).
pub(super) fn gentle(ty: NumberType, seed: u64) -> Number {
    let eighths = seed.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 61;
    ty.nearest(match ty.is_float() {
        true => (eighths + 1) as f64 / 8.0,
        false => (eighths / 2) as f64,
    })
}
