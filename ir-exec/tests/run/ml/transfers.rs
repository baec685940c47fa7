//! Loads and stores of cooperative matrices, byte by byte.

use ir_exec::{Bindings, Resource};

use super::{SUBGROUP_SIZES, list, matrix, mix, run, size_of, subgroups_of, to_bytes};
use crate::{kernel, programs};

const GROUPS: usize = 3;

/// The element of an array, and its bytes.
type Unit = (&'static str, usize);

const UNITS: [Unit; 8] = [
    ("u8", 1),
    ("f16", 2),
    ("vec2<u8>", 2),
    ("vec2<f16>", 4),
    ("vec3<u16>", 6),
    ("u32", 4),
    ("vec4<u32>", 16),
    ("u64", 8),
];

fn noise(count: usize, seed: u32) -> Vec<u8> {
    (0..count as u32).map(|it| mix(it + seed) as u8).collect()
}

/// Each workgroup is one subgroup, and has its own part of each buffer. It takes a matrix from
/// `%a` to workgroup memory, and that memory to `%b`. It then fills that memory from `%a`, and takes
/// a matrix from there to `%c`. Each matrix is stored in the other layout than it was loaded in.
fn check_transfer(
    component: &str,
    size: [usize; 2],
    (unit, bytes): Unit,
    layout: usize,
    lanes: u32,
) {
    let element = size_of(component);
    let (ty, other) = (matrix(component, size, 0), 1 - layout);
    let stride = (size[0].max(size[1]) * element).div_ceil(bytes) + 1;
    let count = stride * size[0].max(size[1]) + 2;
    let copy = |id: u32, from: &str, to: &str| {
        let [from, to] = [from, to].map(|it| match it {
            "tile" => format!("ptr<Workgroup, {unit}> = access %tile, %k{id}"),
            _ => format!("ptr<StorageBuffer, {unit}> = access %{it}, 0u, %far{id}"),
        });
        format!(
            "spirv.control_barrier 2u, 2u, 264u
             loop %lane [b: $B{id}0, c: $B{id}1] {{
               $B{id}0 (%k{id}:u32): {{
                 %inside{id}:bool = spirv.u_less_than %k{id}, {count}u
                 if %inside{id} [t: $B{id}2, f: $B{id}3] {{
                   $B{id}2: {{ exit_if }}
                   $B{id}3: {{ exit_loop }}
                 }}
                 %far{id}:u32 = spirv.add %base, %k{id}
                 %from{id}:{from}
                 %to{id}:{to}
                 %unit{id}:{unit} = load %from{id}
                 store %to{id}, %unit{id}
                 continue
               }}
               $B{id}1: {{
                 %next{id}:u32 = spirv.add %k{id}, {lanes}u
                 next_iteration %next{id}
               }}
             }}
             spirv.control_barrier 2u, 2u, 264u"
        )
    };
    let globals = [("a", 1), ("b", 2), ("c", 3)].map(|it| list(it.0, it.1, unit, bytes));
    let module = kernel(
        lanes,
        &format!(
            "{}%tile:ptr<Workgroup, array<{unit}, {count}u>> = var",
            globals.concat()
        ),
        &format!(
            "%lane:u32 = spirv.u_mod %i, {lanes}u
             %group:u32 = spirv.u_div %i, {lanes}u
             %base:u32 = spirv.mul %group, {count}u
             %source:ptr<StorageBuffer, {unit}> = access %a, 0u, %base
             %target:ptr<StorageBuffer, {unit}> = access %c, 0u, %base
             %shared:ptr<Workgroup, {unit}> = access %tile, 2u
             %m:{ty} = spirv.cooperative_matrix_load_khr %source, {layout}u, %x
             spirv.cooperative_matrix_store_khr %shared, %m, {other}u, {stride}u
             {}
             {}
             %n:{ty} = spirv.cooperative_matrix_load_khr %shared, {layout}u, %x, NonPrivatePointer
             spirv.cooperative_matrix_store_khr %target, %n, {other}u, %x",
            copy(2, "tile", "b"),
            copy(3, "a", "tile"),
        ),
    );
    let all = GROUPS * count * bytes;
    let strides = to_bytes("u32", vec![stride as u64; GROUPS * lanes as usize]);
    let given = [strides, noise(all, 1), vec![0; all], noise(all, 99)];
    let mut right = given.clone();
    for (group, row, column) in (0..GROUPS * size[0] * size[1])
        .map(|it| (it / size[1] / size[0], it / size[1] % size[0], it % size[1]))
    {
        let place = |first: usize, layout: usize| {
            let (line, along) = [(row, column), (column, row)][layout];
            let start = (group * count + first + line * stride) * bytes + along * element;
            start..start + element
        };
        right[2][place(2, other)].copy_from_slice(&given[1][place(0, layout)]);
        right[3][place(0, other)].copy_from_slice(&given[1][place(2, layout)]);
    }
    let found = run(&module, &subgroups_of(lanes), GROUPS as u32, &given);
    assert!(
        found == right,
        "{ty} in {unit}, layout {layout}, {lanes} lanes"
    );
}

#[test]
fn elements_of_any_width_lie_in_arrays_of_any_type() {
    for (case, unit) in UNITS.into_iter().enumerate() {
        for (at, component) in ["i8", "f16", "f32", "u64"].into_iter().enumerate() {
            check_transfer(component, [8, 16], unit, (case + at) % 2, 32);
        }
    }
}

#[test]
fn a_matrix_of_any_size_is_moved_by_a_subgroup_of_any_size() {
    for (case, lanes) in SUBGROUP_SIZES.into_iter().enumerate() {
        for (at, size) in [[16, 8], [5, 3], [1, 9]].into_iter().enumerate() {
            check_transfer(super::BF16, size, UNITS[3], (case + at) % 2, lanes);
        }
    }
}

/// The 4x4 words at binding 1, after `%from` and `stride` have given the matrix for there.
fn loaded(globals: &str, pointer: &str, stride: &str, words: &[u32]) -> Vec<u32> {
    let ty = matrix("u32", [4, 4], 0);
    let module = kernel(
        4,
        &format!("{}{globals}", list("out", 1, "u32", 4)),
        &format!(
            "{pointer}
             %m:{ty} = spirv.cooperative_matrix_load_khr %from, 0u, {stride}
             %to:ptr<StorageBuffer, u32> = access %out, 0u, 0u
             spirv.cooperative_matrix_store_khr %to, %m, 0u, 4u"
        ),
    );
    let words = bytemuck::cast_slice(words).to_vec();
    let given = [vec![0; 16], vec![0xFF; 64], words];
    let found = run(&module, &subgroups_of(4), 1, &given);
    Vec::from_iter(
        super::from_bytes("u32", &found[1])
            .iter()
            .map(|&it| it as u32),
    )
}

#[test]
fn a_load_stops_at_the_end_of_its_array_and_goes_on_through_arrays_of_arrays() {
    let globals = "!row = array<u32, 4u> @ArrayStride(4)
         !rows = array<!row, 3u> @ArrayStride(16)
         !In = struct @Block { rows: !rows @Offset(0), last: !row @Offset(48) }
         %in:ptr<StorageBuffer, !In> = var @DescriptorSet(0) @Binding(2)";
    let words = Vec::from_iter(1..=22);
    let from = |path: &str, stride: &str| {
        let pointer = format!("%from:ptr<StorageBuffer, u32> = access %in, {path}");
        loaded(globals, &pointer, stride, &words)
    };
    let padded = |start: &[u32]| [start, &[0; 16][start.len()..]].concat();
    assert_eq!(from("0u, 0u, 1u", "4u"), padded(&words[1..12]));
    assert_eq!(from("0u, 1u, %x", "4u"), padded(&words[4..12]));
    assert_eq!(from("0u, 0u, 0u", "0u"), [1, 2, 3, 4].repeat(4));
    // The last array of a buffer goes on as far as the buffer does.
    assert_eq!(from("1u, 0u", "4u"), padded(&words[12..]));
    // A place that is too far for 32 bits does not wrap back into the array.
    assert_eq!(from("0u, 0u, 0u", "2147483648u"), padded(&words[..4]));
    assert_eq!(from("0u, 0u, 1u", "4294967295u"), padded(&words[1..5]));
}

#[test]
fn a_store_past_its_array_leaves_other_workgroup_memory_alone() {
    let ty = matrix("u32", [8, 8], 2);
    let module = kernel(
        4,
        "%tile:ptr<Workgroup, array<u32, 20u>> = var
         %after:ptr<Workgroup, array<u32, 4u>> = var",
        &format!(
            "%lane:u32 = spirv.u_mod %i, 4u
             %own:ptr<Workgroup, u32> = access %after, %lane
             store %own, 5u
             %m:{ty} = spirv.composite_construct 9u
             %to:ptr<Workgroup, u32> = access %tile, 0u
             spirv.cooperative_matrix_store_khr %to, %m, 0u, 8u
             spirv.control_barrier 2u, 2u, 264u
             %end:ptr<Workgroup, u32> = access %tile, 19u
             %inside:u32 = load %end
             %outside:u32 = load %own
             %y:u32 = spirv.mul %inside, %outside
             store %slot, %y"
        ),
    );
    let found = run(&module, &subgroups_of(4), 5, &[vec![0; 80]]);
    assert_eq!(found, [to_bytes("u32", [45; 20])]);
}

#[test]
fn a_matrix_is_loaded_and_stored_through_an_address() {
    let ty = matrix("u16", [8, 8], 2);
    let module = kernel(
        32,
        "!Push = struct @Block { at: ptr<PhysicalStorageBuffer, u32> @Offset(0) }
         %push:ptr<PushConstant, !Push> = var",
        &format!(
            "%member:ptr<PushConstant, ptr<PhysicalStorageBuffer, u32>> = access %push, 0u
             %at:ptr<PhysicalStorageBuffer, u32> = load %member
             %m:{ty} = spirv.cooperative_matrix_load_khr %at, 0u, 4u, Aligned, 16
             spirv.cooperative_matrix_store_khr %at, %m, 1u, 4u, Aligned, 16"
        ),
    );
    for program in programs(&module, &subgroups_of(32)) {
        let (mut halves, mut unused) = (Vec::from_iter(0..64_u16), [0_u32]);
        let mut bindings = Bindings::new().buffer(0, 0, &mut unused);
        let push = [bindings.add_address(Resource::buffer(&mut halves))];
        program
            .dispatch([1; 3], &bindings.push_constants(&push))
            .unwrap();
        assert_eq!(
            halves,
            Vec::from_iter((0..64).map(|it| it % 8 * 8 + it / 8))
        );
    }
}
