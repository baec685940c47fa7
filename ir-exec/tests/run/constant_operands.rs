//! Division by a constant and whole powers, which have formulas of their own.

use ir_exec::{Bindings, CompileOptions};

use crate::{kernel, programs};

/// `body` makes `%r` from `%x`.
#[track_caller]
fn check(body: &str, inputs: &[u32], right: impl Fn(u32) -> u32) {
    let module = kernel(inputs.len() as u32, "", &format!("{body}\nstore %slot, %r"));
    for program in programs(&module, &CompileOptions::default()) {
        let mut data = inputs.to_vec();
        let bindings = Bindings::new().buffer(0, 0, &mut data);
        program.dispatch([1, 1, 1], &bindings).unwrap();
        drop(bindings);
        for (&x, got) in inputs.iter().zip(data) {
            assert_eq!(got, right(x), "{body}\nwhere %x is {x:#x}");
        }
    }
}

/// The numbers beside the multiples of `by` that lie nearest to each end of a range.
fn edges(by: u32, mask: u32) -> Vec<u32> {
    let ends = [0, by, mask / 3, mask / 2, mask / 2 + 1, mask];
    let marks = ends.into_iter().flat_map(|it| [it, it - it % by]);
    let near = marks.flat_map(|it| [it.wrapping_sub(1), it, it.wrapping_add(1)]);
    near.flat_map(|it| [it, it.wrapping_neg()]).collect()
}

fn signed_modulo(a: i32, by: i32) -> i32 {
    let rest = a.wrapping_rem(by);
    match rest != 0 && (rest < 0) != (by < 0) {
        true => rest + by,
        false => rest,
    }
}

#[test]
fn division_by_a_constant_is_exact_over_each_range() {
    let small = [1, 2, 3, 7, 10, 14, 16, 19, 255, 641, 65_537, 1_000_000_007];
    let large = [i32::MAX, i32::MIN, i32::MIN + 1, -1, -2, -3, -7, -16];
    type Operation = fn(i32, i32) -> i32;
    let operations: [(&str, Operation); 5] = [
        ("u_div", |a, by| (a as u32 / by as u32) as i32),
        ("u_mod", |a, by| (a as u32 % by as u32) as i32),
        ("s_div", i32::wrapping_div),
        ("s_rem", i32::wrapping_rem),
        ("s_mod", signed_modulo),
    ];
    for by in small.into_iter().chain(large) {
        for mask in [0xFF, 0xFFFF, u32::MAX >> 1, u32::MAX] {
            for (name, operation) in operations {
                let body = format!(
                    "%a:u32 = spirv.bitwise_and %x, {mask}u
                     %r:u32 = spirv.{name} %a, {}u",
                    by as u32
                );
                let mut inputs = edges(by as u32, mask);
                inputs.extend(edges(by.unsigned_abs(), mask));
                check(&body, &inputs, |x| operation((x & mask) as i32, by) as u32);
            }
        }
    }
}

#[test]
fn a_remainder_is_taken_to_reach_all_that_it_can() {
    for (name, operation) in [
        ("u_mod", (|x| x % 9) as fn(u32) -> u32),
        ("s_mod", |x| (x as i32).rem_euclid(9) as u32),
        ("s_rem", |x| (x as i32 % 9) as u32),
    ] {
        let body = format!("%m:u32 = spirv.{name} %x, 9u\n%r:u32 = spirv.u_div %m, 8u");
        check(&body, &edges(9, u32::MAX), |x| operation(x) / 8);
    }
}

#[test]
fn long_division_by_a_power_of_two_is_exact() {
    for by in [1, 8, 1 << 31, 1 << 32, 1 << 40, 1 << 63, (1 << 32) + 4_u64] {
        for (name, half) in [("u_div", 0), ("u_div", 1), ("u_mod", 0), ("u_mod", 1)] {
            let body = format!(
                "%y:u32 = spirv.not %x
                 %pair:vec2<u32> = spirv.composite_construct %y, %x
                 %a:u64 = spirv.bitcast %pair
                 %long:u64 = spirv.{name} %a, {by}u64
                 %halves:vec2<u32> = spirv.bitcast %long
                 %r:u32 = spirv.composite_extract %halves, {half}"
            );
            check(&body, &edges(256, u32::MAX), |x| {
                let a = u64::from(x) << 32 | u64::from(!x);
                ((if name == "u_div" { a / by } else { a % by }) >> (32 * half)) as u32
            });
        }
    }
}

#[test]
fn a_whole_power_takes_any_base() {
    let bases = [-3.0, -2.0, -1.0, -0.5, -0.0, 0.0, 1.5, f32::INFINITY];
    for exponent in [0, 1, 2, 3, 5, 8, 13, -1, -2, -3] {
        let power = |base: f32| {
            let product: f32 = (0..i32::abs(exponent)).map(|_| base).product();
            if exponent < 0 { 1.0 / product } else { product }.to_bits()
        };
        let rest = format!("%p:f32 = pow %a, {exponent}.0f\n%r:u32 = spirv.bitcast %p");
        let loaded = format!("%a:f32 = spirv.bitcast %x\n{rest}");
        check(&loaded, &bases.map(f32::to_bits), |x| {
            power(f32::from_bits(x))
        });
        for base in [-3.0, 0.0, 2.0_f32] {
            let folded = format!("%a:f32 = spirv.copy_object {base:?}f\n{rest}");
            check(&folded, &[0], |_| power(base));
        }
    }
}
