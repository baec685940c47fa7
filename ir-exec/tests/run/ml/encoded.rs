//! Conversions of bfloat16 and of the floats of 8 bits, beside a search in the list of their values.

use half::{bf16, f16};
use ir_exec::{CompileOptions, Program};

use super::{BF16, E4M3, E5M2, from_bytes, list, mix, run, size_of, to_bytes};
use crate::kernel;

const SATURATED: &str = "@SaturatedToLargestFloat8NormalConversionEXT";

/// What the bits of a float stand for.
pub(super) fn value_of(ty: &str, bits: u64) -> f64 {
    match ty {
        "f16" => f16::from_bits(bits as u16).into(),
        "f32" => f32::from_bits(bits as u32).into(),
        "f64" => f64::from_bits(bits),
        BF16 => bf16::from_bits(bits as u16).into(),
        E5M2 => f16::from_bits((bits as u16) << 8).into(),
        _ => {
            let size = match (bits >> 3 & 15, bits & 7) {
                (15, 7) => f64::NAN,
                (0, fraction) => fraction as f64 / 512.0,
                (exponent, fraction) => ((8 + fraction) << exponent) as f64 / 1024.0,
            };
            if bits & 0x80 == 0 { size } else { -size }
        }
    }
}

/// Each finite value that is not negative, and then the one that would follow the greatest.
fn ladder(ty: &str) -> Vec<f64> {
    let mut all = Vec::from_iter(
        (0..)
            .map(|it| value_of(ty, it))
            .take_while(|it| it.is_finite()),
    );
    all.push(2.0 * all[all.len() - 1] - all[all.len() - 2]);
    all
}

fn rounded(ty: &str, ladder: &[f64], value: f64, decorations: &str) -> f64 {
    let (size, last) = (value.abs(), ladder.len() - 1);
    let below = ladder.partition_point(|&it| it <= size).max(1) - 1;
    let grows = below < last
        && size != ladder[below]
        && match () {
            () if decorations.contains("RTZ") => false,
            () if decorations.contains("RTP") => value > 0.0,
            () if decorations.contains("RTN") => value < 0.0,
            () => {
                let tie = (ladder[below] + ladder[below + 1]) / 2.0;
                size > tie || size == tie && below % 2 == 1
            }
        };
    let size = match below + usize::from(grows) {
        _ if value.is_nan() => f64::NAN,
        at if at < last => ladder[at],
        _ if decorations.contains(SATURATED) => ladder[last - 1],
        _ if ty == E4M3 => f64::NAN,
        _ => f64::INFINITY,
    };
    size.copysign(value)
}

/// The bits that `operation` gives for each of `numbers`, which is its `%v`.
fn converted(from: &str, to: &str, globals: &str, operation: &str, numbers: &[u64]) -> Vec<u64> {
    let lists = list("in", 1, from, size_of(from)) + &list("out", 2, to, size_of(to));
    let module = kernel(
        64,
        &(lists + globals),
        &format!(
            "%from:ptr<StorageBuffer, {from}> = access %in, 0u, %i
             %to:ptr<StorageBuffer, {to}> = access %out, 0u, %i
             %v:{from} = load %from
             {operation}
             store %to, %r"
        ),
    );
    let given = [
        vec![0; 4],
        to_bytes(from, numbers.to_vec()),
        vec![0; numbers.len() * size_of(to)],
    ];
    let groups = numbers.len().div_ceil(64) as u32;
    from_bytes(
        to,
        &run(&module, &CompileOptions::default(), groups, &given)[2],
    )
}

#[track_caller]
fn check(from: &str, to: &str, operation: &str, numbers: &[u64], right: impl Fn(u64) -> f64) {
    let found = converted(
        from,
        to,
        "",
        &format!("%r:{to} = spirv.{operation}"),
        numbers,
    );
    for (&number, found) in numbers.iter().zip(found) {
        let (found, right) = (value_of(to, found), right(number));
        assert!(
            found.to_bits() == right.to_bits() || found.is_nan() && right.is_nan(),
            "{operation} of {from} {number:#x} to {to}: {found}, not {right}"
        );
    }
}

fn every(ty: &str) -> Vec<u64> {
    (0..1 << (8 * size_of(ty))).collect()
}

#[test]
fn every_value_is_widened_exactly() {
    for from in [BF16, E4M3, E5M2] {
        let (all, value) = (every(from), |it| value_of(from, it));
        check(from, "f32", "f_convert %v", &all, value);
        check(from, "f64", "f_convert %v", &all, value);
        check(from, "f16", "f_convert %v", &all, |it| {
            f16::from_f32(value(it) as f32).into()
        });
        let whole = converted(from, "i32", "", "%r:i32 = spirv.convert_f_to_s %v", &all);
        let right = all.iter().map(|&it| u64::from(value(it) as i32 as u32));
        assert!(whole.into_iter().eq(right), "{from}");
    }
}

/// The singles or doubles at and around each value and each tie, of both signs, and some far ones.
fn edges(from: &str, ladder: &[f64]) -> Vec<u64> {
    let ties = ladder.windows(2).map(|it| (it[0] + it[1]) / 2.0);
    let values = ladder
        .iter()
        .copied()
        .chain(ties)
        .chain([1e-300, 1e-42, 1e30, 1e300]);
    let bits = |it: f64| match from {
        "f32" => (it as f32).to_bits().into(),
        _ => it.to_bits(),
    };
    let near = values.flat_map(|it| [bits(it).saturating_sub(1), bits(it), bits(it) + 1]);
    let all = near.chain([f64::INFINITY, f64::NAN].map(bits));
    all.flat_map(|it| [it, it | bits(-0.0)]).collect()
}

#[test]
fn floats_round_to_8_bits_once_and_overflow_as_the_decoration_says() {
    for to in [E4M3, E5M2] {
        let ladder = ladder(to);
        let other = if to == E4M3 { E5M2 } else { E4M3 };
        let up = format!("{SATURATED} @FPRoundingMode(RTP)");
        for (from, decorations) in [
            ("f32", ""),
            ("f32", SATURATED),
            ("f32", "@FPRoundingMode(RTZ)"),
            ("f32", "@FPRoundingMode(RTN)"),
            ("f64", ""),
            ("f64", &up),
            ("f16", ""),
            (BF16, SATURATED),
            (other, ""),
        ] {
            let numbers = match size_of(from) {
                ..=2 => every(from),
                _ => edges(from, &ladder),
            };
            let right = |it| rounded(to, &ladder, value_of(from, it), decorations);
            check(
                from,
                to,
                &format!("f_convert %v {decorations}"),
                &numbers,
                right,
            );
        }
    }
}

#[test]
fn floats_round_to_bfloat16_by_way_of_a_single() {
    let ladder = ladder(BF16);
    let (singles, doubles) = (edges("f32", &ladder), edges("f64", &ladder));
    for mode in ["RTE", "RTZ", "RTP", "RTN"] {
        let right = |it| rounded(BF16, &ladder, value_of("f32", it), mode);
        check(
            "f32",
            BF16,
            &format!("f_convert %v @FPRoundingMode({mode})"),
            &singles,
            right,
        );
    }
    for (from, numbers) in [("f64", doubles), ("f16", every("f16")), (E4M3, every(E4M3))] {
        let right = |it| bf16::from_f32(value_of(from, it) as f32).into();
        check(from, BF16, "f_convert %v", &numbers, right);
    }
}

#[test]
fn integers_round_too() {
    let numbers = (0..700).chain((0..3000).map(|it| i64::from(mix(it)) << 7 >> (it % 24)));
    let numbers = Vec::from_iter(numbers.flat_map(|it| [it as u64, -it as u64]));
    for (to, decorations) in [(BF16, ""), (E4M3, ""), (E5M2, ""), (E4M3, SATURATED)] {
        let ladder = ladder(to);
        let right = |single: f32| rounded(to, &ladder, single.into(), decorations);
        let signed = format!("convert_s_to_f %v {decorations}");
        check("i64", to, &signed, &numbers, |it| right(it as i64 as f32));
        let unsigned = format!("convert_u_to_f %v {decorations}");
        check("u16", to, &unsigned, &numbers, |it| {
            right((it as u16).into())
        });
    }
}

#[test]
fn the_modes_of_halves_do_not_reach_bfloat16() {
    let modes = "execution_mode %main RoundingModeRTZ(16)
         execution_mode %main DenormFlushToZero(16)";
    let operation = format!("%r:{BF16} = spirv.f_convert %v");
    let found = converted("f32", BF16, modes, &operation, &[0x3F80_C000, 0x0001_0000]);
    assert_eq!(found, [0x3F81, 0x0001]);
}

#[test]
fn a_dot_product_is_summed_in_singles_and_vectors_keep_their_bits() {
    let operation = format!(
        "%four:vec4<{BF16}> = bitcast %v
         %turned:vec4<{BF16}> = spirv.vector_shuffle %four, %four, 1, 2, 3, 0
         %r:{BF16} = spirv.dot %four, %turned"
    );
    let part = |it: u32| bf16::from_f32((mix(it) % 4001) as f32 / 100.0 - 20.0);
    let vectors = Vec::from_iter((0..200).map(|it| [0, 1, 2, 3].map(|at| part(4 * it + at))));
    let bits = |all: &[bf16; 4]| {
        all.iter()
            .rfold(0, |bits, it| bits << 16 | u64::from(it.to_bits()))
    };
    let found = converted(
        "u64",
        BF16,
        "",
        &operation,
        &Vec::from_iter(vectors.iter().map(bits)),
    );
    let dot = |all: &[bf16; 4]| {
        (0..4)
            .map(|at| all[at].to_f32() * all[(at + 1) % 4].to_f32())
            .sum()
    };
    let right = vectors
        .iter()
        .map(|it| u64::from(bf16::from_f32(dot(it)).to_bits()));
    assert_eq!(found, Vec::from_iter(right));
}

#[test]
fn constants_and_specialization_constants_have_their_own_encoding() {
    for (ty, three, tenth) in [
        (BF16, 0x4040, 0.100_097_656_25),
        (E4M3, 0x44, 0.101_562_5),
        (E5M2, 0x42, 0.093_75),
    ] {
        let module = kernel(
            1,
            &format!(
                "%fixed:{ty} = spirv.constant {three:#x}
                 %open:{ty} = spirv.spec_constant {three:#x} @SpecId(0)
                 %wide:f32 = spirv.spec_constant_op f_convert, %open
                 %pair:vec2<{ty}> = spirv.constant_composite %fixed, %fixed"
            ),
            &format!(
                "%part:{ty} = spirv.composite_extract %pair, 1
                 %zero:{ty} = spirv.composite_extract null<vec2<{ty}>>, 1
                 %a:f32 = spirv.f_convert %part
                 %b:f32 = spirv.f_convert %zero
                 %sum:f32 = spirv.f_add %a, %b
                 %y:f32 = spirv.f_add %sum, %wide
                 %bits:u32 = bitcast %y
                 store %slot, %bits"
            ),
        );
        let with = |text: &str| CompileOptions::default().with_constants(text.parse().unwrap());
        for (options, open) in [
            (CompileOptions::default(), 3.0),
            (with("0=0.1"), tenth),
            (with("0=-2"), -2.0),
            (with(&format!("0={three:#x}")), 3.0),
        ] {
            let found = from_bytes("f32", &run(&module, &options, 1, &[vec![0; 4]])[0]);
            assert_eq!(value_of("f32", found[0]), 3.0 + open, "{ty}");
        }
        for text in ["0=1e39", "0=0x10000", "0=true"] {
            let error = Program::compile_with(&module, &with(text)).unwrap_err();
            assert!(error.to_string().contains("cannot be"), "{error}");
        }
    }
}
