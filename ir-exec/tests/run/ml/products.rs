//! `A * B + C` beside three plain loops.

use half::{bf16, f16};

use super::encoded::value_of;
use super::{
    BF16, E4M3, E5M2, SUBGROUP_SIZES, from_bytes, list, matrix, mix, run, size_of, subgroups_of,
    to_bytes,
};
use crate::kernel;

/// The component types of `A`, `B`, `C` and the result.
type Types = [&'static str; 4];

/// `[M, N, K]`
type Size = [usize; 3];

/// The bits of the result, by rows. `element` gives those of each operand's element.
fn product(
    types: Types,
    [m, n, k]: Size,
    (invocations, subgroup_size): (u32, u32),
    operands: &str,
    element: impl Fn(usize, usize) -> u64,
) -> Vec<u64> {
    let (mut globals, mut body, mut given) = (String::new(), String::new(), vec![vec![0; 4]]);
    let sizes = [[m, k], [k, n], [m, n], [m, n]];
    for (at, (ty, size)) in types.into_iter().zip(sizes).enumerate() {
        let matrix = matrix(ty, size, at.min(2) as u32);
        globals += &list(&format!("buffer{at}"), at + 1, ty, size_of(ty));
        body += &format!("%p{at}:ptr<StorageBuffer, {ty}> = access %buffer{at}, 0u, 0u\n");
        body += &match at {
            3 => format!(
                "%d:{matrix} = spirv.cooperative_matrix_mul_add_khr %m0, %m1, %m2{operands}\n"
            ),
            _ => format!(
                "%m{at}:{matrix} = spirv.cooperative_matrix_load_khr %p{at}, 0u, {}u\n",
                size[1]
            ),
        };
        let bits = (0..size[0] * size[1]).map(|it| if at < 3 { element(at, it) } else { 0 });
        given.push(to_bytes(ty, bits));
    }
    body += &format!("spirv.cooperative_matrix_store_khr %p3, %d, 0u, {n}u");
    let module = kernel(invocations, &globals, &body);
    from_bytes(
        types[3],
        &run(&module, &subgroups_of(subgroup_size), 1, &given)[4],
    )
}

fn check_floats(types: Types, size @ [m, n, k]: Size, lanes: (u32, u32)) {
    let element = |at: usize, index: usize| {
        let noise = mix((3 * index + at) as u32);
        let value = (noise % 2001) as f32 / 333.0 - 3.0;
        match types[at] {
            "f16" => f16::from_f32(value).to_bits().into(),
            "f32" => value.to_bits().into(),
            "f64" => (f64::from(value) / 3.0).to_bits(),
            BF16 => bf16::from_f32(value).to_bits().into(),
            // Any sign, and any size below 8.
            _ => u64::from(noise % 0x48 + (noise & 0x80)),
        }
    };
    let value = |at: usize, index| value_of(types[at], element(at, index));
    let right = (0..m * n).map(|at| {
        let factors = (0..k).map(|it| (value(0, at / n * k + it), value(1, it * n + at % n)));
        if types[3] == "f64" {
            return factors
                .fold(value(2, at), |sum, (a, b)| a.mul_add(b, sum))
                .to_bits();
        }
        let sum = factors.fold(value(2, at) as f32, |sum, (a, b)| {
            (a as f32).mul_add(b as f32, sum)
        });
        match types[3] {
            "f16" => f16::from_f32(sum).to_bits().into(),
            BF16 => bf16::from_f32(sum).to_bits().into(),
            _ => sum.to_bits().into(),
        }
    });
    let found = product(types, size, lanes, "", element);
    assert_eq!(found, Vec::from_iter(right), "{types:?} {size:?} {lanes:?}");
}

#[test]
fn a_product_is_the_same_in_subgroups_of_every_size() {
    for lanes in SUBGROUP_SIZES {
        for size in [[16, 16, 16], [16, 8, 4], [9, 2, 32], [5, 11, 19]] {
            check_floats(["f16", "f16", "f32", "f32"], size, (lanes, lanes));
        }
    }
    // A workgroup that is smaller than a subgroup holds the matrix by itself.
    for lanes in [(1, 32), (2, 4), (16, 32), (64, 128)] {
        check_floats(["f32"; 4], [8, 4, 8], lanes);
    }
}

#[test]
fn floats_of_every_kind_are_summed_in_singles_or_doubles() {
    for types in [
        ["f16"; 4],
        ["f16", "f16", "f16", "f32"],
        [BF16, BF16, "f32", "f32"],
        [BF16; 4],
        [E4M3, E5M2, "f16", "f16"],
        ["f32", "f64", "f32", "f64"],
    ] {
        check_floats(types, [8, 16, 12], (32, 32));
    }
}

/// `signs` has a bit for each of the four types. `shift` keeps the factors small.
fn check_integers(types: Types, signs: usize, saturates: bool, shift: usize) {
    let [m, n, k] = [8, 8, 6];
    let (bits, is_signed) = (
        |at: usize| 8 * size_of(types[at]),
        |at: usize| signs >> at & 1 != 0,
    );
    let range = |at| match is_signed(at) {
        true => (-1_i128 << (bits(at) - 1), (1 << (bits(at) - 1)) - 1),
        false => (0, (1 << bits(at)) - 1),
    };
    let value = |at: usize, index: usize| {
        let ((least, most), noise) = (range(at), i128::from(mix((3 * index + at) as u32)));
        let any = least + noise.pow(3) % (most - least + 1);
        match (at, index % 3) {
            (0 | 1, _) => any >> shift,
            (_, 0) => least + noise % 9,
            (_, 1) => most - noise % 9,
            _ => any,
        }
    };
    let right = (0..m * n).map(|at| {
        let products =
            (0..k).map(|it| value(0, at / n * k + it).wrapping_mul(value(1, it * n + at % n)));
        let (product, (least, most)) = (products.fold(0, i128::wrapping_add), range(3));
        assert!(!saturates || (least..=most).contains(&product));
        let sum = product.wrapping_add(value(2, at));
        (if saturates {
            sum.clamp(least, most)
        } else {
            sum
        }) as u64
            & (u64::MAX >> (64 - bits(3)))
    });
    let names = ["A", "B", "C", "Result"].map(|it| format!("Matrix{it}SignedComponentsKHR"));
    let mut flags = Vec::from_iter((0..4).filter(|&it| is_signed(it)).map(|it| &*names[it]));
    flags.extend(saturates.then_some("SaturatingAccumulationKHR"));
    let operands = match flags.is_empty() {
        true => String::new(),
        false => format!(", {}", flags.join("|")),
    };
    let found = product(types, [m, n, k], (16, 16), &operands, |at, it| {
        value(at, it) as u64
    });
    assert_eq!(found, Vec::from_iter(right), "{types:?}{operands}");
}

#[test]
fn the_operands_and_not_the_types_say_how_integers_grow() {
    for signs in [0b0000, 0b0001, 0b0110, 0b1111] {
        check_integers(["i8", "u8", "i16", "u32"], signs, false, 0);
        check_integers(["u32", "i16", "i32", "i64"], signs, false, 0);
    }
    check_integers(["u64", "u8", "u32", "u8"], 0b0011, false, 0);
}

#[test]
fn a_saturating_sum_stops_at_the_ends_of_the_results_range() {
    for signs in [0b0000, 0b0100, 0b1001, 0b1111] {
        check_integers(["u8", "u8", "u32", "u32"], signs, true, 0);
        check_integers(["i8", "i8", "i8", "i8"], signs, true, 6);
        check_integers(["u16", "u16", "u64", "u64"], signs, true, 0);
        check_integers(["u8", "u8", "u64", "u16"], signs, true, 3);
    }
}
