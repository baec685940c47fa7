//! The edge values of each type, and the rows of operands that are made from them.

use std::f64::consts::{FRAC_PI_2, PI};

use ir_data::Random;
use wgsl_lang::Scalar::{self, *};

use super::operations::{Operation, Type};

/// An operation on scalars gets every combination of edges, or so many if there are more.
const SCALAR_ROWS: usize = 1280;
/// Any other gets so many.
const OTHER_ROWS: usize = 64;

/// A truth is an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Int(i64),
    Float(f64),
}

/// The numbers of each operand, by columns.
pub(super) type Row = Vec<Vec<Number>>;

/// What a float type can hold.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub epsilon: f64,
    pub least_normal: f64,
    pub largest: f64,
}

impl Precision {
    pub(super) fn of(scalar: Scalar) -> Self {
        use half::f16;
        let [epsilon, least_normal, largest] = match scalar {
            F16 => [f16::EPSILON, f16::MIN_POSITIVE, f16::MAX].map(f64::from),
            F32 => [f32::EPSILON, f32::MIN_POSITIVE, f32::MAX].map(f64::from),
            _ => [f64::EPSILON, f64::MIN_POSITIVE, f64::MAX],
        };
        Self {
            epsilon,
            least_normal,
            largest,
        }
    }

    /// The gap between the floats around a number.
    pub(super) fn ulp(self, value: f64) -> f64 {
        let power_of_two = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
        power_of_two.max(self.least_normal) * self.epsilon
    }

    pub(super) fn is_subnormal(self, value: f64) -> bool {
        value != 0.0 && value.abs() < self.least_normal
    }
}

impl Number {
    pub(super) fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub(super) fn literal(self, scalar: Scalar) -> String {
        let suffix = match scalar {
            I32 => "i",
            U32 => "u",
            F32 => "f",
            F16 => "h",
            _ => "",
        };
        match self {
            Self::Int(value) if scalar == Bool => (value != 0).to_string(),
            Self::Int(i64::MIN) => format!("({} - 1)", -i64::MAX),
            Self::Int(value) if scalar == I32 && value < 0 => format!("i32({value})"),
            Self::Int(value) => format!("{value}{suffix}"),
            Self::Float(value) => format!("{value:?}{suffix}"),
        }
    }

    /// The word that holds a number of a concrete type. An `f16` goes as an `f32`.
    pub(super) fn word(self) -> u32 {
        match self {
            Self::Int(value) => value as u32,
            Self::Float(value) => (value as f32).to_bits(),
        }
    }
}

/// In rising order.
fn edges(scalar: Scalar) -> Vec<Number> {
    let words = [
        0,
        1,
        2,
        3,
        7,
        16,
        17,
        30,
        31,
        32,
        33,
        127,
        128,
        255,
        256,
        2051,
        65504,
        65505,
        0x3c00_bc01,
        0x100_0001,
        0x3f80_0000,
        0x7f7f_ffff,
        0x7f80_0000,
        0x7fff_ffff,
    ];
    let below_zero = [
        -1,
        -2,
        -7,
        -24,
        -128,
        -129,
        -150,
        -65505,
        -0x7fff_ffff,
        -0x8000_0000,
    ];
    let high = [63, 64, 0x8000_0000, 0x8001_80ff, 0xffff_fffe, 0xffff_ffff];
    let wide = [
        -0x8000_0001,
        1024,
        1025,
        1 << 32,
        (1 << 53) + 1,
        1 << 62,
        i64::MAX,
        i64::MIN,
    ];
    let mut integers = match scalar {
        Bool => vec![0, 1],
        I32 => [&words[..], &below_zero].concat(),
        U32 => [&words[..], &high].concat(),
        AbstractInt => [&words[..], &below_zero, &high, &wide].concat(),
        _ => return float_edges(scalar).into_iter().map(Number::Float).collect(),
    };
    integers.sort();
    integers.into_iter().map(Number::Int).collect()
}

/// There is no negative zero. WGSL need not keep its sign, and among Dawn's constants both zeros
/// take the sign of whichever came first.
fn float_edges(scalar: Scalar) -> Vec<f64> {
    let precision @ Precision {
        epsilon,
        least_normal,
        largest,
    } = Precision::of(scalar);
    let single = f64::from(f32::MAX);
    let both_signs = [
        least_normal,
        0.1,
        0.5,
        1.0,
        1.5,
        2.5,
        PI,
        100.0,
        2f64.powi(31),
        largest,
    ];
    let others = [
        0.0,
        least_normal * epsilon,
        1.0 - epsilon / 2.0,
        1.0 + epsilon,
        FRAC_PI_2,
        2.0,
        7.0,
        largest.ln() - 0.25,
        largest.sqrt() * 1.01,
        2051.0,
        65504.0,
        65505.0,
        2147483520.0,
        2f64.powi(32),
        single,
        single * (1.0 + 1e-9),
    ];
    let all = both_signs
        .into_iter()
        .flat_map(|it| [it, -it])
        .chain(others);
    let rounded = all.map(|it| (it / precision.ulp(it)).round() * precision.ulp(it));
    let mut all = Vec::from_iter(rounded.filter(|it| it.abs() <= largest));
    all.sort_by(f64::total_cmp);
    all.dedup();
    all
}

/// The same rows every time.
pub(super) fn rows(operation: &Operation) -> Vec<Row> {
    let pools = Vec::from_iter(operation.parameters.iter().map(|it| edges(it.scalar)));
    let are_scalars = operation.parameters.iter().all(|it| it.numbers() == 1);
    if are_scalars && pools.iter().map(Vec::len).product::<usize>() <= 2 * SCALAR_ROWS {
        return pools.iter().fold(vec![Vec::new()], |rows, pool| {
            let longer = |row: &Row, number| [&row[..], &[vec![number]]].concat();
            (rows.iter())
                .flat_map(|row| pool.iter().map(|&it| longer(row, it)))
                .collect()
        });
    }
    let mut random = Random::new(0);
    let mut below = |end: usize| random.bits() as usize % end;
    let mut operand = |row: usize, ty: &Type, pool: &[Number]| -> Vec<Number> {
        // One bad number spoils a whole vector, so most rows keep to neighbours or to small values.
        let small = pool
            .iter()
            .filter(|it| it.float() == 0.0 || (0.05..=31.0).contains(&it.float().abs()));
        let pool = match row % 4 {
            0 | 1 => pool.to_vec(),
            _ => small.copied().collect(),
        };
        let pool = match row % 2 {
            0 => &pool[..],
            _ => &pool[below(pool.len() - 1)..][..2],
        };
        (0..ty.numbers()).map(|_| pool[below(pool.len())]).collect()
    };
    let count = if are_scalars { SCALAR_ROWS } else { OTHER_ROWS };
    let operands = || operation.parameters.iter().zip(&pools);
    (0..count)
        .map(|row| {
            operands()
                .map(|(ty, pool)| operand(row, ty, pool))
                .collect()
        })
        .collect()
}

/// The text of each operand of a row.
pub(super) fn literals(operation: &Operation, row: &Row) -> Vec<String> {
    (operation.parameters.iter().zip(row))
        .map(|(ty, numbers)| ty.construct(numbers.iter().map(|it| it.literal(ty.scalar))))
        .collect()
}

/// The expressions of type `u32` that hold a scalar.
pub(super) fn encode(scalar: Scalar, value: &str) -> Vec<String> {
    let halves = |it: &str| {
        [0, 32]
            .map(|by| format!("u32(({it} >> {by}) & 0xffffffff)"))
            .to_vec()
    };
    match scalar {
        Bool => vec![format!("u32({value})")],
        AbstractInt => halves(value),
        AbstractFloat => {
            let high = format!("frexp({value}).fract * 0x1p26");
            let parts = [
                format!("frexp({value}).exp"),
                format!("({high}) % 1 * 0x1p27"),
                high,
            ];
            parts.map(|it| format!("u32(i32({it}))")).to_vec()
        }
        F16 => vec![format!("bitcast<u32>(f32({value}))")],
        _ => vec![format!("bitcast<u32>({value})")],
    }
}

/// The numbers in words that [`encode`] gave.
pub(super) fn decode(scalar: Scalar, words: &[u32]) -> Vec<Number> {
    let number = |words: &[u32]| match (scalar, words) {
        (AbstractInt, &[low, high]) => Number::Int(i64::from(low) | i64::from(high) << 32),
        (AbstractFloat, &[exponent, low, high]) => {
            let fraction =
                f64::from(high as i32) / 2f64.powi(26) + f64::from(low as i32) / 2f64.powi(53);
            // In two steps, since the whole power can be out of range.
            let half = exponent as i32 / 2;
            Number::Float(fraction * 2f64.powi(half) * 2f64.powi(exponent as i32 - half))
        }
        (F32 | F16, _) => Number::Float(f32::from_bits(words[0]).into()),
        (I32, _) => Number::Int((words[0] as i32).into()),
        _ => Number::Int(words[0].into()),
    };
    words.chunks(encode(scalar, "").len()).map(number).collect()
}
