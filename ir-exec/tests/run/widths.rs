//! Loads, stores, atomics and subgroup operations at every width, in every shape that has a path of
//! its own, and with all, most and few of the lanes active.

use ir_core::Module;
use ir_exec::{Bindings, CompileOptions, Resource};

use crate::{kernel, programs};

const LANES: u32 = 256;

/// Which invocations take part.
const MASKS: [fn(u32) -> bool; 4] = [
    |_| true,
    |i| mix(i) & 7 != 0,
    |i| i % 13 == 5,
    |i| (40..200).contains(&i),
];

/// Each invocation's element. The last three go past the end of 300.
const INDEXES: [fn(u32) -> u32; 6] = [
    |i| i + 3,
    |i| i / 8,
    |i| mix(i) % 299,
    |i| i + 50,
    |i| 3 * i,
    |i| if i % 40 == 7 { !i } else { i },
];

fn mix(i: u32) -> u32 {
    i.wrapping_add(1).wrapping_mul(0x9E37_79B1) >> 9
}

fn noise(count: u32) -> Vec<u8> {
    (0..count).map(|it| mix(it) as u8).collect()
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |all, &it| all << 8 | u64::from(it))
}

/// A shader in which the invocations whose `%x` is not all ones run `body`. It has three buffers of
/// `ty`: `%a`, of which `%at` is element `%x`, and `%b` and `%c`, of which `%in` and `%out` are its own.
fn shader(ty: &str, bytes: usize, body: &str) -> Module {
    let globals = format!(
        "!list = runtime_array<{ty}> @ArrayStride({bytes})
         !List = struct @Block {{ values: !list @Offset(0) }}
         %a:ptr<StorageBuffer, array<!List, 2u>> = var @DescriptorSet(0) @Binding(1)
         %b:ptr<StorageBuffer, !List> = var @DescriptorSet(0) @Binding(2)
         %c:ptr<StorageBuffer, !List> = var @DescriptorSet(0) @Binding(3)"
    );
    let body = format!(
        "%takes_part:bool = spirv.i_not_equal %x, 4294967295u
         if %takes_part [t: $B2, f: $B3] {{
           $B2: {{
             %in:ptr<StorageBuffer, {ty}> = access %b, 0u, %i
             %out:ptr<StorageBuffer, {ty}> = access %c, 0u, %i
             %value:{ty} = load %in
             {body}
             exit_if
           }}
           $B3: {{ exit_if }}
         }}"
    );
    kernel(LANES, &globals, &body)
}

/// The text that makes `%which`, the buffer of `%a` that an invocation reaches, and its meaning.
type Choice = (&'static str, fn(u32) -> usize);

const CHOICES: [Choice; 3] = [
    ("%which:u32 = spirv.add 0u, 0u", |_| 0),
    ("%which:u32 = spirv.u_div %i, 128u", |i| i as usize / 128),
    ("%which:u32 = spirv.u_mod %i, 2u", |i| i as usize % 2),
];

/// Checks `body` against `step`, which gets an invocation's element, if that is inside, and its
/// value, and returns its result.
fn check_access(ty: &str, bytes: usize, body: &str, step: impl Fn(&mut [u8], &[u8]) -> Vec<u8>) {
    for (choice, which) in CHOICES {
        let body =
            format!("{choice}\n%at:ptr<StorageBuffer, {ty}> = access %a, %which, 0u, %x\n{body}");
        let programs = programs(&shader(ty, bytes, &body), &CompileOptions::default());
        for (case, (is_active, index)) in
            (MASKS.iter().flat_map(|mask| INDEXES.map(|it| (mask, it)))).enumerate()
        {
            let indexes =
                Vec::from_iter((0..LANES).map(|i| if is_active(i) { index(i) } else { !0 }));
            let (given, values) = (
                noise(600 * bytes as u32),
                noise(700 * bytes as u32).split_off(99),
            );
            let (mut memory, mut results) = (given.clone(), vec![0xAA; LANES as usize * bytes]);
            for i in (0..LANES).filter(|&i| is_active(i)) {
                let mut buffer = memory
                    .chunks_mut(300 * bytes)
                    .nth(which(i))
                    .unwrap()
                    .chunks_mut(bytes);
                let (mut outside, own) =
                    (vec![0; bytes], i as usize * bytes..(i as usize + 1) * bytes);
                let element = buffer.nth(index(i) as usize).unwrap_or(&mut outside);
                results[own.clone()].copy_from_slice(&step(element, &values[own]));
            }
            for program in &programs {
                let (mut indexes, mut got, mut out) =
                    (indexes.clone(), given.clone(), vec![0xAA_u8; results.len()]);
                let bindings = Bindings::new()
                    .buffer(0, 0, &mut indexes)
                    .bind_array(0, 1, got.chunks_mut(300 * bytes).map(Resource::buffer))
                    .read_only_buffer(0, 2, &values)
                    .buffer(0, 3, &mut out);
                program.dispatch([1, 1, 1], &bindings).unwrap();
                assert!(got == memory && out == results, "case {case} of\n{body}");
            }
        }
    }
}

const TYPES: [(&str, usize); 6] = [
    ("u8", 1),
    ("u16", 2),
    ("u32", 4),
    ("u64", 8),
    ("vec4<u16>", 8),
    ("vec4<u32>", 16),
];

#[test]
fn loads_are_right_in_every_shape() {
    for (ty, bytes) in TYPES {
        let body = format!("%old:{ty} = load %at\nstore %out, %old");
        check_access(ty, bytes, &body, |element, _| element.to_vec());
    }
}

/// Where several invocations store to one element, the last one's value stays.
#[test]
fn stores_are_right_in_every_shape() {
    for (ty, bytes) in TYPES {
        check_access(
            ty,
            bytes,
            "store %at, %value\nstore %out, %value",
            |element, value| {
                element.copy_from_slice(value);
                value.to_vec()
            },
        );
    }
}

type Function = fn(u64, u64) -> u64;

#[test]
fn atomics_take_their_turns_in_order() {
    let updates: [(&str, Function); 6] = [
        ("i_add", u64::wrapping_add),
        ("u_min", u64::min),
        ("and", |a, b| a & b),
        ("or", |a, b| a | b),
        ("xor", |a, b| a ^ b),
        ("exchange", |_, b| b),
    ];
    for (name, update) in updates {
        for (ty, bytes) in [("u32", 4), ("u64", 8)] {
            let body =
                format!("%old:{ty} = spirv.atomic_{name} %at, 1u, 0u, %value\nstore %out, %old");
            check_access(ty, bytes, &body, |element, value| {
                let (old, new) = (element.to_vec(), update(number(element), number(value)));
                element.copy_from_slice(&new.to_le_bytes()[..bytes]);
                old
            });
        }
    }
}

/// Checks the 64-bit `%result` of `body`, for each size of subgroup. `right` gets the active lanes
/// of an invocation's subgroup, its own, and each lane's value.
fn check_subgroups(body: &str, right: impl Fn(&[u32], u32, &dyn Fn(u32) -> u64) -> u64) {
    let module = shader("u64", 8, &format!("{body}\nstore %out, %result"));
    let values = Vec::from_iter(noise(8 * LANES).chunks(8).map(number));
    for size in [4, 8, 16, 32, 64, 128] {
        let programs = programs(&module, &CompileOptions::default().with_subgroup_size(size));
        for is_active in MASKS {
            let result = |i: u32| {
                let first = i / size * size;
                let lanes = Vec::from_iter((0..size).filter(|it| is_active(first + it)));
                right(&lanes, i - first, &|lane| values[(first + lane) as usize])
            };
            let results =
                Vec::from_iter((0..LANES).map(|i| if is_active(i) { result(i) } else { 0 }));
            for program in &programs {
                let mut flags =
                    Vec::from_iter((0..LANES).map(|i| if is_active(i) { i } else { !0 }));
                let mut out = vec![0_u64; results.len()];
                let bindings = Bindings::new()
                    .buffer(0, 0, &mut flags)
                    .read_only_buffer(0, 2, &values)
                    .buffer(0, 3, &mut out);
                program.dispatch([1, 1, 1], &bindings).unwrap();
                assert_eq!(out, results, "subgroups of {size} in\n{body}");
            }
        }
    }
}

#[test]
fn scans_are_right_for_every_size_of_subgroup() {
    let functions: [(&str, u64, Function); 3] = [
        ("i_add", 0, u64::wrapping_add),
        ("u_min", !0, u64::min),
        ("bitwise_xor", 0, |a, b| a ^ b),
    ];
    for (span, reach) in [("Reduce", 128), ("InclusiveScan", 1), ("ExclusiveScan", 0)] {
        for (name, identity, function) in functions {
            let body = format!("%result:u64 = spirv.group_non_uniform_{name} 3u, {span}, %value");
            check_subgroups(&body, |lanes, own, value| {
                let covered = lanes.iter().filter(|&&it| it < own + reach);
                covered.map(|&it| value(it)).fold(identity, function)
            });
        }
        // Rounding shows the order of this sum.
        let body = format!(
            "%float:f64 = spirv.convert_u_to_f %value
             %sum:f64 = spirv.group_non_uniform_f_add 3u, {span}, %float
             %result:u64 = spirv.bitcast %sum"
        );
        check_subgroups(&body, |lanes, own, value| {
            let covered = lanes.iter().filter(|&&it| it < own + reach);
            covered
                .fold(0.0, |sum, &it| sum + value(it) as f64)
                .to_bits()
        });
    }
}

#[test]
fn votes_and_shuffles_are_right_for_every_size_of_subgroup() {
    let first = "%result:u64 = spirv.group_non_uniform_broadcast_first 3u, %value";
    check_subgroups(first, |lanes, _, value| value(lanes[0]));
    let shuffle = "%result:u64 = spirv.group_non_uniform_shuffle_down 3u, %value, 3u";
    check_subgroups(shuffle, |lanes, own, value| {
        if lanes.contains(&(own + 3)) {
            value(own + 3)
        } else {
            0
        }
    });
    let ballot = "%signed:i64 = spirv.bitcast %value
        %zero:i64 = spirv.sub %signed, %signed
        %vote:bool = spirv.s_less_than %signed, %zero
        %votes:vec4<u32> = spirv.group_non_uniform_ballot 3u, %vote
        %halves:vec2<u64> = spirv.bitcast %votes
        %low:u64 = spirv.composite_extract %halves, 0
        %high:u64 = spirv.composite_extract %halves, 1
        %result:u64 = spirv.sub %low, %high";
    check_subgroups(ballot, |lanes, _, value| {
        let votes: u128 = lanes
            .iter()
            .map(|&it| u128::from(value(it) >> 63) << it)
            .sum();
        (votes as u64).wrapping_sub((votes >> 64) as u64)
    });
}

#[test]
fn a_long_shift_by_a_constant_is_right() {
    let shifts: [(&str, Function); 3] = [
        ("shift_left_logical", |a, b| a << b),
        ("shift_right_logical", |a, b| a >> b),
        ("shift_right_arithmetic", |a, b| {
            (a.cast_signed() >> b).cast_unsigned()
        }),
    ];
    for (name, shift) in shifts {
        for count in [0, 1, 31, 32, 33, 63] {
            let body = format!("%result:u64 = spirv.{name} %value, {count}u");
            check_subgroups(&body, |_, own, value| shift(value(own), count));
        }
    }
}
