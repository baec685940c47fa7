//! Each guard gives WGSL's result on edge values, before and after `-O`, and is written back as the
//! plain operation.

use ir_core::{Builder, BuiltIn, Module, Opcode, Scalar, Value, Version};
use ir_passes::guards;

const INTEGERS: [u32; 8] = [0, 1, 7, 32, 33, i32::MAX as u32, 1 << 31, u32::MAX];
const FLOATS: [f32; 8] = [-0.5, 2.9, -2.9, 3e9, -3e9, 5e9, f32::INFINITY, f32::NAN];

struct Case {
    operand: Scalar,
    build: fn(&mut Builder, Value, Value) -> Value,
    result: fn(u32, u32) -> u32,
    /// What WGSL for it has.
    text: &'static str,
}

/// Each invocation replaces the first word of its pair by the result. One operand may be a constant.
fn module(case: &Case, count: u16, constants: [Option<u32>; 2]) -> Module {
    let mut module = Module::new(Version::V1_3);
    // The writer takes out only the guards of what was WGSL.
    let note = module.add_symbol("wgsl module: read");
    module.declare(Opcode::SourceExtension, None, &[note.into()]);
    let b = &mut Builder::compute(&mut module, "main", [64, 1, 1]);
    let buffer = b.add_storage_buffer(0, 0, Scalar::U32.vec(2));
    let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
    let [x, y] = [0, 1].map(|side| {
        let ty = b.scalar_type(case.operand);
        let scalar = match constants[side] {
            Some(bits) => b.scalar_constant(ty, bits.into()),
            None => {
                let pointer = b.access(buffer, (0, index, side as u32));
                let bits = b.load(pointer);
                b.bitcast(ty, bits)
            }
        };
        match count {
            1 => scalar,
            _ => b.vector([scalar; 2]),
        }
    });
    let mut result = (case.build)(b, x, y);
    if count > 1 {
        result = b.extract(result, &[1]);
    }
    let (pointer, bits) = (
        b.access(buffer, (0, index, 0)),
        b.bitcast(Scalar::U32, result),
    );
    b.store(pointer, bits);
    module
}

fn check(case: Case) {
    let edges = match case.operand {
        Scalar::F32 => FLOATS.map(f32::to_bits),
        _ => INTEGERS,
    };
    let pairs = Vec::from_iter(edges.into_iter().flat_map(|x| edges.map(|y| [x, y])));
    let fixed = edges
        .into_iter()
        .flat_map(|it| [[Some(it), None], [None, Some(it)]]);
    for constants in fixed.chain([[None; 2]]) {
        for (count, is_optimized) in [(1, false), (1, true), (2, false), (2, true)] {
            let mut module = module(&case, count, constants);
            if is_optimized {
                ir_passes::optimize(&mut module);
            }
            let words = crate::run(&module, pairs.as_flattened().to_vec());
            for (pair, got) in pairs.iter().zip(words.chunks(2)) {
                let [x, y] = [0, 1].map(|it| constants[it].unwrap_or(pair[it]));
                assert_eq!(got[0], (case.result)(x, y), "of {x} and {y} in\n{module}");
            }
            let output = wgsl_writer::write(&module).unwrap();
            let text = output.text();
            let parsed = naga::front::wgsl::parse_str(text);
            parsed.unwrap_or_else(|it| panic!("{it}\n{text}"));
            if constants == [None; 2] {
                let has_guard = ["select(", "min(", "max(", "& "]
                    .iter()
                    .any(|it| text.contains(it));
                assert!(text.contains(case.text) && !has_guard, "{text}");
            }
        }
    }
}

/// The first component of a value, as a `u32`.
fn first(b: &mut Builder, value: Value) -> Value {
    let is_vector = b.part_count(b.type_of(value)).is_some();
    let scalar = if is_vector {
        b.extract(value, &[0])
    } else {
        value
    };
    b.bitcast(Scalar::U32, scalar)
}

/// The bits of the field of WGSL's `offset` and `count`.
fn field(offset: u32, count: u32) -> u32 {
    let offset = offset.min(32);
    (((1u64 << count.min(32 - offset)) - 1) << offset) as u32
}

/// A NaN gives `low`.
fn n_clamp(bits: u32, low: f32, high: f32) -> f32 {
    f32::from_bits(bits).max(low).min(high)
}

macro_rules! cases {
    ($($name:ident: $operand:ident, $text:literal, $build:expr, $result:expr;)*) => {$(
        #[test]
        fn $name() {
            check(Case { operand: Scalar::$operand, text: $text, build: $build, result: $result });
        }
    )*};
}

cases! {
    unsigned_quotients: U32, " / ", guards::divide, |x, y| x.checked_div(y).unwrap_or(x);
    unsigned_remainders: U32, " % ", guards::remainder, |x, y| x.checked_rem(y).unwrap_or(0);
    signed_quotients: I32, " / ", guards::divide,
        |x, y| (x as i32).checked_div(y as i32).map_or(x, |it| it as u32);
    signed_remainders: I32, " % ", guards::remainder,
        |x, y| (x as i32).checked_rem(y as i32).unwrap_or(0) as u32;
    left_shifts: U32, " << ", guards::shift_left, u32::wrapping_shl;
    right_shifts: U32, " >> ", guards::shift_right, u32::wrapping_shr;
    signed_conversions: F32, "i", |b, x, _| guards::float_to_integer(b, Scalar::I32, x),
        |x, _| n_clamp(x, -2147483648.0, 2147483520.0) as i32 as u32;
    unsigned_conversions: F32, "u", |b, x, _| guards::float_to_integer(b, Scalar::U32, x),
        |x, _| n_clamp(x, 0.0, 4294967040.0) as u32;
    clamps: I32, "clamp(", |b, x, y| { let high = b.neg(y); guards::clamp(b, x, y, high) },
        |x, y| (x as i32).max(y as i32).min((y as i32).wrapping_neg()) as u32;
    extracted_bits: U32, "extractBits(",
        |b, x, y| {
            let (value, offset, count) = (b.not(x), first(b, x), first(b, y));
            guards::extract_bits(b, value, offset, count)
        },
        |x, y| (!x & field(x, y)).unbounded_shr(x);
    inserted_bits: U32, "insertBits(",
        |b, x, y| {
            let (bits, offset, count) = (b.not(y), first(b, x), first(b, y));
            guards::insert_bits(b, x, bits, offset, count)
        },
        |x, y| x & !field(x, y) | (!y).unbounded_shl(x) & field(x, y);
}
