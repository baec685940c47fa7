//! Partitions, and reductions and scans over their subsets, with some invocations idle.

use super::{SUBGROUP_SIZES, from_bytes, list, mix, run, size_of, subgroups_of, to_bytes};
use crate::kernel;

/// The last subgroup is not full.
const INVOCATIONS: usize = 250;

/// The subset that an invocation asks for. With 0 it takes no part.
fn key(i: usize) -> u64 {
    (mix(i as u32) % if i < 128 { 3 } else { 11 }).into()
}

/// The active invocations of the subgroup of `i`.
fn company(i: usize, size: u32) -> impl Iterator<Item = usize> {
    let first = i / size as usize * size as usize;
    (first..INVOCATIONS.min(first + size as usize)).filter(|&it| key(it) != 0)
}

/// The bytes of each invocation's `%r`, which `body` makes from its `%v` and its key `%x`.
fn results(size: u32, [from, to]: [(&str, usize); 2], body: &str, values: Vec<u8>) -> Vec<u8> {
    let module = kernel(
        INVOCATIONS as u32,
        &(list("in", 1, from.0, from.1) + &list("out", 2, to.0, to.1)),
        &format!(
            "%takes_part:bool = spirv.i_not_equal %x, 0u
             if %takes_part [t: $B2, f: $B3] {{
               $B2: {{
                 %from:ptr<StorageBuffer, {0}> = access %in, 0u, %i
                 %to:ptr<StorageBuffer, {1}> = access %out, 0u, %i
                 %v:{0} = load %from
                 {body}
                 store %to, %r
                 exit_if
               }}
               $B3: {{ exit_if }}
             }}",
            from.0, to.0
        ),
    );
    let given = [
        to_bytes("u32", (0..INVOCATIONS).map(key)),
        values,
        vec![0; INVOCATIONS * to.1],
    ];
    run(&module, &subgroups_of(size), 1, &given).remove(2)
}

#[test]
fn a_partition_has_the_active_invocations_with_an_equal_value() {
    let floats = [0.0, -0.0, 1.5, f32::NAN];
    let pair = |i: usize| [floats[mix(i as u32 + 500) as usize % 4], (i % 2) as f32];
    let values = Vec::from_iter((0..INVOCATIONS).flat_map(pair).flat_map(f32::to_le_bytes));
    let body = "%r:vec4<u32> = spirv.group_non_uniform_partition_ext %v";
    for size in SUBGROUP_SIZES {
        for ty in ["vec2<f32>", "u64"] {
            let is_equal = |a: usize, b: usize| match ty {
                "u64" => pair(a).map(f32::to_bits) == pair(b).map(f32::to_bits),
                _ => a == b || pair(a) == pair(b),
            };
            let ballot = |i| {
                let subset = company(i, size).filter(|&it| key(i) != 0 && is_equal(i, it));
                subset.map(|it| 1 << (it % size as usize)).sum::<u128>()
            };
            let found = results(size, [(ty, 8), ("vec4<u32>", 16)], body, values.clone());
            let right = (0..INVOCATIONS).flat_map(|it| ballot(it).to_le_bytes());
            assert!(found.into_iter().eq(right), "{ty} in subgroups of {size}");
        }
    }
}

/// `combine` and `identity` are on bits, and `combine` must not depend on the order.
fn check(
    size: u32,
    ty: &str,
    name: &str,
    value: fn(usize) -> u64,
    identity: u64,
    combine: fn(u64, u64) -> u64,
) {
    let mask = u64::MAX >> (64 - 8 * size_of(ty));
    type Covers = fn(usize, usize) -> bool;
    let spans: [(_, Covers); 3] = [
        ("Reduce", |_, _| true),
        ("InclusiveScan", |other, own| other <= own),
        ("ExclusiveScan", |other, own| other < own),
    ];
    for (span, covers) in spans {
        // The ballots are given the bits of all idle lanes too, which must be ignored.
        let body = format!(
            "%subset:vec4<u32> = spirv.group_non_uniform_partition_ext %x
             %active:vec4<u32> = spirv.group_non_uniform_ballot 3u, true
             %idle:vec4<u32> = spirv.not %active
             %ballot:vec4<u32> = spirv.bitwise_or %subset, %idle
             %r:{ty} = spirv.group_non_uniform_{name} 3u, Partitioned{span}EXT, %v, %ballot"
        );
        let values = to_bytes(ty, (0..INVOCATIONS).map(value));
        let found = from_bytes(ty, &results(size, [(ty, size_of(ty)); 2], &body, values));
        let right = (0..INVOCATIONS).map(|i| {
            let subset = company(i, size).filter(|&it| key(it) == key(i) && covers(it, i));
            let result = subset.map(|it| value(it) & mask).fold(identity, combine);
            if key(i) == 0 { 0 } else { result & mask }
        });
        assert_eq!(
            found,
            Vec::from_iter(right),
            "{name} {span} of {ty} in subgroups of {size}"
        );
    }
}

#[test]
fn each_subset_is_reduced_and_scanned_by_itself() {
    let noise = |it| u64::from(mix(it as u32 + 900)).wrapping_mul(0x1234_5678_9ABC_DEF1) | 1;
    for size in SUBGROUP_SIZES {
        check(size, "u32", "i_add", noise, 0, u64::wrapping_add);
    }
    check(32, "u64", "i_mul", noise, 1, u64::wrapping_mul);
    check(64, "i8", "s_min", noise, 127, |a, b| {
        (a as i8).min(b as i8) as u64
    });
    check(16, "u16", "bitwise_and", noise, !0, |a, b| a & b);
    let whole = |it| (mix(it as u32) as u8 as f32 - 99.5).to_bits().into();
    let add = |a, b| {
        (f32::from_bits(a as u32) + f32::from_bits(b as u32))
            .to_bits()
            .into()
    };
    let max = |a, b| {
        f32::from_bits(a as u32)
            .max(f32::from_bits(b as u32))
            .to_bits()
            .into()
    };
    check(32, "f32", "f_add", whole, 0, add);
    check(
        8,
        "f32",
        "f_max",
        whole,
        f32::NEG_INFINITY.to_bits().into(),
        max,
    );
}
