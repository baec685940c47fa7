//! Exact bits, under each mode. Each case runs on loaded operands and on constants, which fold.

use std::fmt::Write;

use ir_exec::{Bindings, CompileOptions};

use crate::{kernel, programs};

/// A scalar's type and bits.
type Number = (&'static str, u64);

fn half(bits: u16) -> Number {
    ("f16", bits.into())
}

fn single(value: f32) -> Number {
    ("f32", value.to_bits().into())
}

fn double(value: f64) -> Number {
    ("f64", value.to_bits())
}

/// Code that makes `%NAME` from the two words `%NAME_low` and `%NAME_high`.
fn from_words(name: char, ty: &str) -> String {
    match &ty[1..] {
        "16" => format!(
            "%{name}_pair:vec2<{ty}> = spirv.bitcast %{name}_low
             %{name}:{ty} = spirv.composite_extract %{name}_pair, 0"
        ),
        "32" => format!("%{name}:{ty} = spirv.bitcast %{name}_low"),
        _ => format!(
            "%{name}_pair:vec2<u32> = spirv.composite_construct %{name}_low, %{name}_high
             %{name}:{ty} = spirv.bitcast %{name}_pair"
        ),
    }
}

/// Code that stores `%r` in the first words.
fn store_result(ty: &str) -> String {
    let words = match &ty[1..] {
        "16" => {
            format!("vec4<{ty}> = spirv.composite_construct %r, null<{ty}>, null<{ty}>, null<{ty}>")
        }
        "32" => format!("vec2<{ty}> = spirv.composite_construct %r, null<{ty}>"),
        _ => format!("{ty} = spirv.copy_object %r"),
    };
    format!(
        "%padded:{words}
         %out:vec2<u32> = spirv.bitcast %padded
         %out_low:u32 = spirv.composite_extract %out, 0
         %out_high:u32 = spirv.composite_extract %out, 1
         %second:ptr<StorageBuffer, u32> = access %data, 0u, 1u
         store %slot, %out_low
         store %second, %out_high"
    )
}

/// `code` makes `%r` from `%a`, `%b` and `%c`. `modes` has `;` between execution modes.
#[track_caller]
fn check(modes: &str, code: &str, args: &[Number], right: Number) {
    let modes = modes.split(';').filter(|it| !it.is_empty());
    let modes = String::from_iter(modes.map(|it| format!("execution_mode %main {it}\n")));
    let input = Vec::from_iter(args.iter().map(|it| it.1));
    for is_loaded in [true, false] {
        let mut body = String::new();
        for ((name, &(ty, bits)), first) in ('a'..).zip(args).zip((0..).step_by(2)) {
            for (at, part) in [(0, "low"), (1, "high")] {
                let word = format!("%{name}_{part}");
                match is_loaded {
                    true => writeln!(
                        body,
                        "{word}_index:u32 = spirv.add %i, {}u
                         {word}_place:ptr<StorageBuffer, u32> = access %data, 0u, {word}_index
                         {word}:u32 = load {word}_place",
                        first + at
                    ),
                    false => writeln!(
                        body,
                        "{word}:u32 = spirv.copy_object {}u",
                        (bits >> (32 * at)) as u32
                    ),
                }
                .unwrap();
            }
            writeln!(body, "{}", from_words(name, ty)).unwrap();
        }
        let module = kernel(
            1,
            &modes,
            &format!("{body}{code}\n{}", store_result(right.0)),
        );
        for (way, program) in programs(&module, &CompileOptions::default())
            .iter()
            .enumerate()
        {
            let mut data = input.clone();
            program
                .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
                .unwrap();
            let (got, right) = (data[0], right.1);
            assert!(
                got == right,
                "{modes}{code}\ngives {got:#x}, not {right:#x} (loaded: {is_loaded}, way {way})"
            );
        }
    }
}

/// As [`check`], for one instruction that takes all the arguments.
#[track_caller]
fn check_op(modes: &str, op: &str, args: &[Number], right: Number) {
    let operands = ["%a", "%b", "%c"][..args.len()].join(", ");
    let (op, decorations) = op.split_once(' ').unwrap_or((op, ""));
    check(
        modes,
        &format!("%r:{} {decorations} = {op} {operands}", right.0),
        args,
        right,
    );
}

/// The sign bit, one and a NaN, for each width.
const FORMATS: [(&str, u64, u64, u64); 3] = [
    ("f16", 1 << 15, 0x3C00, 0x7E00),
    ("f32", 1 << 31, 0x3F80_0000, 0x7FC0_0000),
    ("f64", 1 << 63, 0x3FF << 52, 0xFFF << 51),
];

#[test]
fn minus_zero_is_less_than_zero_and_a_nan_loses() {
    for (ty, sign, one, nan) in FORMATS {
        let [plus, minus, one, minus_one, nan, minus_nan] =
            [0, sign, one, one | sign, nan, nan | sign].map(|it| (ty, it));
        for (least, most) in [("min", "max"), ("n_min", "n_max")] {
            for pair in [[plus, minus], [minus, plus]] {
                check_op("", least, &pair, minus);
                check_op("", most, &pair, plus);
            }
        }
        for clamp in ["clamp", "n_clamp"] {
            check_op("", clamp, &[minus, plus, one], plus);
            check_op("", clamp, &[plus, minus_one, minus], minus);
        }
        check_op("", "n_min", &[one, minus_nan], one);
        check_op("", "n_min", &[minus_nan, one], one);
        check_op("", "n_max", &[minus_one, nan], minus_one);
        check_op("", "n_max", &[nan, minus_one], minus_one);
    }
}

#[test]
fn subgroups_and_atomics_order_zeros_too() {
    let globals = "!Floats = struct @Block { least: f32 @Offset(16), most: f32 @Offset(20) }
                   %floats:ptr<StorageBuffer, !Floats> = var @DescriptorSet(0) @Binding(0)";
    for (op, member, start, right) in [("min", 0, 0, 1 << 31), ("max", 1, 1 << 31, 0)] {
        let body = format!(
            "%zero:f32 = spirv.bitcast %x
             %all:f32 = spirv.group_non_uniform_f_{op} 3u, Reduce, %zero
             %bits:u32 = spirv.bitcast %all
             store %slot, %bits
             %place:ptr<StorageBuffer, f32> = access %floats, {member}u
             %old:f32 = spirv.atomic_f_{op}_ext %place, 1u, 0u, %zero"
        );
        for program in programs(&kernel(4, globals, &body), &CompileOptions::default()) {
            let mut data: [u32; 6] = [start, start, right, start, start, start];
            program
                .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
                .unwrap();
            assert_eq!([data[0], data[3], data[4 + member]], [right; 3], "{op}");
        }
    }
}

#[test]
fn the_sign_of_a_nan_is_a_number() {
    for (ty, sign, one, nan) in FORMATS {
        let code = format!(
            "%s:{ty} = sign %a\n%is:bool = spirv.is_nan %s\n%r:u32 = spirv.select %is, 1u, 0u"
        );
        check("", &code, &[(ty, nan)], ("u32", 0));
        check_op("", "sign", &[(ty, sign | 1)], (ty, sign | one));
        check_op("", "sign", &[(ty, 0)], (ty, 0));
    }
}

#[test]
fn a_fused_multiply_add_rounds_once() {
    let fma = "spirv.fma_khr";
    // The product is a tie, which the addend breaks.
    check_op(
        "",
        fma,
        &[half(0x3C20), half(0x3C10), half(1)],
        half(0x3C31),
    );
    check_op(
        "",
        fma,
        &[half(0x3C01), half(0x3E00), half(0x8001)],
        half(0x3E01),
    );
    let (above, below) = (single(1.0 + f32::EPSILON), single(1.0 - f32::EPSILON));
    check_op(
        "",
        fma,
        &[above, below, single(-1.0)],
        single(-f32::EPSILON * f32::EPSILON),
    );
    let (above, below) = (double(1.0 + f64::EPSILON), double(1.0 - f64::EPSILON));
    check_op(
        "",
        fma,
        &[above, below, double(-1.0)],
        double(-f64::EPSILON * f64::EPSILON),
    );
}

#[test]
fn sums_of_halves_are_kept_in_singles_unless_contraction_is_forbidden() {
    // (1 + 2^-10)^2 - (1 + 2^-9) is 2^-20, which a half loses from the product.
    let args = [half(0x3C01), half(0x3C02), half(0x3C00)];
    let columns = "%left:vec2<f16> = spirv.composite_construct %a, %b
                   %right:vec2<f16> = spirv.composite_construct %c, %a
                   %matrix:mat2x2<f16> = spirv.composite_construct %left, %right
                   %minus:f16 = spirv.f_negate %c
                   %turned:vec2<f16> = spirv.composite_construct %a, %minus";
    for op in ["determinant %matrix", "spirv.dot %left, %turned"] {
        for (modes, decoration, right) in [
            ("", "", 0x10),
            ("", "@NoContraction", 0),
            ("", "@FPFastMathMode(NSZ)", 0),
            ("FPFastMathDefault(f16, 0u)", "", 0),
            ("FPFastMathDefault(f32, 0u)", "", 0x10),
            (
                "FPFastMathDefault(f16, 0u)",
                "@FPFastMathMode(AllowContract)",
                0x10,
            ),
        ] {
            check(
                modes,
                &format!("{columns}\n%r:f16 {decoration} = {op}"),
                &args,
                half(right),
            );
        }
    }
}

#[test]
fn a_conversion_rounds_as_it_is_decorated() {
    let (minus, tiny) = (
        |it: Number| (it.0, it.1 | 1 << (it.0[1..].parse::<u32>().unwrap() - 1)),
        1e-30,
    );
    // For RTE, RTZ, RTP and RTN.
    for (op, from, ty, rights) in [
        (
            "f_convert",
            single(2051.0),
            "f16",
            [0x6802, 0x6801, 0x6802, 0x6801],
        ),
        ("f_convert", single(2050.0), "f16", [0x6801; 4]),
        (
            "f_convert",
            single(1e9),
            "f16",
            [0x7C00, 0x7BFF, 0x7C00, 0x7BFF],
        ),
        ("f_convert", single(f32::INFINITY), "f16", [0x7C00; 4]),
        ("f_convert", double(tiny), "f16", [0, 0, 1, 0]),
        (
            "f_convert",
            double(1.0 + 1e-12),
            "f32",
            [0, 0, 1, 0].map(|it| 0x3F80_0000 + it),
        ),
        ("f_convert", half(0x3C01), "f32", [0x3F80_2000; 4]),
        (
            "convert_s_to_f",
            ("i32", 2051),
            "f16",
            [0x6802, 0x6801, 0x6802, 0x6801],
        ),
        (
            "convert_s_to_f",
            ("i32", 0x7FFF_FFFF),
            "f32",
            [1, 0, 1, 0].map(|it| 0x4EFF_FFFF + it),
        ),
        (
            "convert_s_to_f",
            ("i64", (1 << 53) + 1),
            "f64",
            [0, 0, 1, 0].map(|it| (0x434 << 52) + it),
        ),
        (
            "convert_u_to_f",
            ("u64", u64::MAX),
            "f32",
            [1, 0, 1, 0].map(|it| 0x5F7F_FFFF + it),
        ),
    ] {
        let negated = match from {
            ("i32", bits) => Some(("i32", (bits as u32).wrapping_neg().into())),
            ("i64", bits) => Some(("i64", bits.wrapping_neg())),
            ("u64", _) => None,
            _ => Some(minus(from)),
        };
        for (at, mode) in ["RTE", "RTZ", "RTP", "RTN"].into_iter().enumerate() {
            // The decoration overrides the entry point's mode.
            let (modes, op) = (
                format!("RoundingModeRTZ({})", &ty[1..]),
                format!("spirv.{op} @FPRoundingMode({mode})"),
            );
            check_op(&modes, &op, &[from], (ty, rights[at]));
            if let Some(negated) = negated {
                check_op("", &op, &[negated], minus((ty, rights[[0, 1, 3, 2][at]])));
            }
        }
    }
}

#[test]
fn each_width_rounds_toward_zero_by_its_own_mode() {
    for (ty, sign, one, nan) in FORMATS {
        // The NaN has the exponent's bits and the top one of the fraction.
        let (infinity, one_and_half) = (nan & (nan - 1), one | nan & nan.wrapping_neg());
        let two = sign >> 1;
        for (op, args, nearest, toward_zero) in [
            ("spirv.f_add", &[one, sign | 1][..], one, one - 1),
            (
                "spirv.f_sub",
                &[sign | one, sign | 1],
                sign | one,
                sign | (one - 1),
            ),
            ("spirv.f_add", &[one, sign | one], 0, 0),
            (
                "spirv.f_mul",
                &[one + 1, one_and_half],
                one_and_half + 2,
                one_and_half + 1,
            ),
            ("spirv.f_mul", &[infinity - 1, two], infinity, infinity - 1),
            ("spirv.f_mul", &[sign, one], sign, sign),
            ("spirv.fma_khr", &[sign | 1, 1, one], one, one - 1),
            ("fract", &[sign | 1], one, one - 1),
        ] {
            let args = Vec::from_iter(args.iter().map(|&it| (ty, it)));
            let modes = |own, others| {
                let mode = |it: &str| {
                    format!(
                        "RoundingMode{}({});",
                        if it == ty { own } else { others },
                        &it[1..]
                    )
                };
                String::from_iter(FORMATS.map(|it| mode(it.0)))
            };
            check_op(&modes("RTZ", "RTE"), op, &args, (ty, toward_zero));
            check_op(&modes("RTE", "RTZ"), op, &args, (ty, nearest));
        }
        let mode = format!("RoundingModeRTZ({})", &ty[1..]);
        check_op(
            &mode,
            "ldexp",
            &[(ty, 3), ("i32", u32::MAX.into())],
            (ty, 1),
        );
        let dot = format!(
            "%v:vec2<{ty}> = spirv.composite_construct %a, %b
             %w:vec2<{ty}> = spirv.composite_construct %a, %a
             %r:{ty} = spirv.dot %v, %w"
        );
        check(&mode, &dot, &[(ty, one), (ty, sign | 1)], (ty, one - 1));
    }
    check_op(
        "RoundingModeRTZ(16)",
        "spirv.f_convert",
        &[single(2051.0)],
        half(0x6801),
    );
    check_op(
        "RoundingModeRTZ(32)",
        "spirv.f_convert",
        &[single(2051.0)],
        half(0x6802),
    );
    check_op(
        "RoundingModeRTZ(32)",
        "spirv.convert_u_to_f",
        &[("u32", u32::MAX.into())],
        ("f32", 0x4F7F_FFFF),
    );
    let pack = "%v:vec2<f32> = spirv.composite_construct %a, 0.0f\n%r:u32 = pack_half2x16 %v";
    check(
        "RoundingModeRTZ(16)",
        pack,
        &[single(2051.0)],
        ("u32", 0x6801),
    );
}

#[test]
fn each_width_flushes_denormals_by_its_own_mode() {
    for (ty, sign, one, nan) in FORMATS {
        let denormal = nan & nan.wrapping_neg();
        let (least_normal, one_half) = (2 * denormal, one - 2 * denormal);
        for (op, args, kept, flushed) in [
            ("spirv.f_mul", &[5, one][..], 5, 0),
            (
                "spirv.f_mul",
                &[sign | least_normal, one_half],
                sign | denormal,
                sign,
            ),
            (
                "spirv.f_mul",
                &[least_normal, one],
                least_normal,
                least_normal,
            ),
            ("spirv.f_sub", &[least_normal + 1, least_normal], 1, 0),
            ("spirv.f_div", &[5, one], 5, 0),
            ("spirv.f_negate", &[5], sign | 5, sign),
            ("abs", &[sign | 5], 5, 0),
            ("max", &[5, 3], 5, 0),
            // Nothing that only moves a number may flush it.
            ("spirv.copy_object", &[5], 5, 5),
        ] {
            let args = Vec::from_iter(args.iter().map(|&it| (ty, it)));
            let modes = |own, others| {
                let mode = |it: &str| {
                    format!(
                        "Denorm{}({});",
                        if it == ty { own } else { others },
                        &it[1..]
                    )
                };
                String::from_iter(FORMATS.map(|it| mode(it.0)))
            };
            check_op(&modes("FlushToZero", "Preserve"), op, &args, (ty, flushed));
            check_op(&modes("Preserve", "FlushToZero"), op, &args, (ty, kept));
        }
    }
    check_op(
        "DenormFlushToZero(16)",
        "spirv.f_convert",
        &[single(1e-6)],
        half(0),
    );
    let unpack = "%v:vec2<f32> = unpack_half2x16 %a\n%r:f32 = spirv.composite_extract %v, 0";
    check("DenormFlushToZero(16)", unpack, &[("u32", 1)], single(0.0));
    check(
        "DenormFlushToZero(32)",
        unpack,
        &[("u32", 1)],
        single(1.0 / 16_777_216.0),
    );
}

#[test]
fn special_values_are_preserved() {
    for (ty, sign, one, nan) in FORMATS {
        let mode = format!("SignedZeroInfNanPreserve({})", &ty[1..]);
        let infinity = nan & (nan - 1);
        check_op(&mode, "spirv.f_add", &[(ty, sign), (ty, 0)], (ty, 0));
        check_op(&mode, "spirv.f_sub", &[(ty, 0), (ty, 0)], (ty, 0));
        check_op(
            &mode,
            "spirv.f_mul",
            &[(ty, sign | one), (ty, 0)],
            (ty, sign),
        );
        let code = format!(
            "%p:{ty} = spirv.f_mul %a, null<{ty}>\n%is:bool = spirv.is_nan %p\n%r:u32 = spirv.select %is, 1u, 0u"
        );
        check(&mode, &code, &[(ty, infinity)], ("u32", 1));
    }
}
