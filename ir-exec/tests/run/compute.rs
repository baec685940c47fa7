use ir_core::Module;
use ir_exec::{Bindings, CompileOptions};

use crate::{kernel, programs};

#[track_caller]
fn check(module: &Module, options: &CompileOptions, groups: u32, input: &[u32], right: &[u32]) {
    for program in programs(module, options) {
        let mut data = input.to_vec();
        let bindings = Bindings::new().buffer(0, 0, &mut data);
        program.dispatch([groups, 1, 1], &bindings).unwrap();
        assert_eq!(data, right);
    }
}

#[test]
fn atomics_are_right_across_threads() {
    let module = kernel(
        64,
        "",
        "%bin:u32 = spirv.u_mod %i, 3u
         %count:ptr<StorageBuffer, u32> = access %data, 0u, %bin
         %old:u32 = spirv.atomic_i_add %count, 1u, 0u, 2u",
    );
    let options = CompileOptions::default();
    check(&module, &options, 3000, &[0; 3], &[128_000; 3]);
}

#[test]
fn each_workgroup_has_its_own_memory() {
    let module = kernel(
        24,
        "%tile:ptr<Workgroup, array<u32, 24u>> = var",
        "%local:u32 = spirv.u_mod %i, 24u
         %mine:ptr<Workgroup, u32> = access %tile, %local
         store %mine, %x
         spirv.control_barrier 2u, 2u, 264u
         %mirror:u32 = spirv.sub 23u, %local
         %theirs:ptr<Workgroup, u32> = access %tile, %mirror
         %y:u32 = load %theirs
         store %slot, %y",
    );
    let input = Vec::from_iter(0..24 * 101);
    let mut right = input.clone();
    right.chunks_mut(24).for_each(<[u32]>::reverse);
    check(&module, &CompileOptions::default(), 101, &input, &right);
}

#[test]
fn a_subgroup_has_the_chosen_size_and_only_its_active_lanes() {
    let module = kernel(
        128,
        "",
        "%rest:u32 = spirv.u_mod %i, 3u
         %takes_part:bool = spirv.i_not_equal %rest, 0u
         if %takes_part [t: $B2, f: $B3] {
           $B2: {
             %sum:u32 = spirv.group_non_uniform_i_add 3u, Reduce, %x
             store %slot, %sum
             exit_if
           }
           $B3: { exit_if }
         }",
    );
    let input = Vec::from_iter(0..256);
    for size in [4, 8, 32, 64, 128] {
        let sum_near = |i: u32| {
            let first = i / size * size;
            (first..first + size).filter(|it| it % 3 != 0).sum()
        };
        let right = Vec::from_iter((0..256).map(|i| if i % 3 == 0 { i } else { sum_near(i) }));
        let options = CompileOptions::default().with_subgroup_size(size);
        check(&module, &options, 2, &input, &right);
    }
}

#[test]
fn a_program_takes_constants_and_runs_many_times() {
    let module = kernel(
        2,
        "%scale:u32 = spirv.spec_constant 2u @SpecId(7)
         !Push = struct @Block { bias: u32 @Offset(4) }
         %push:ptr<PushConstant, !Push> = var",
        "%at:ptr<PushConstant, u32> = access %push, 0u
         %bias:u32 = load %at
         %scaled:u32 = spirv.mul %x, %scale
         %y:u32 = spirv.add %scaled, %bias
         store %slot, %y",
    );
    let options = CompileOptions::default().with_constants("7=10".parse().unwrap());
    for program in programs(&module, &options) {
        let mut data = [1u32, 2];
        for bias in [3u32, 4] {
            let push = [0, bias];
            let bindings = Bindings::new().buffer(0, 0, &mut data);
            let bindings = bindings.push_constants(&push);
            program.dispatch([1, 1, 1], &bindings).unwrap();
        }
        assert_eq!(data, [134, 234]);
    }
}

#[test]
fn vectors_in_a_buffer_keep_the_words_that_are_in_bounds() {
    for count in 2..=4 {
        let module = kernel(
            40,
            &format!(
                "!vectors = runtime_array<vec{count}<u32>> @ArrayStride(16)
                 !Vectors = struct @Block {{ all: !vectors @Offset(0) }}
                 %vectors:ptr<StorageBuffer, !Vectors> = var @DescriptorSet(0) @Binding(0)"
            ),
            &format!(
                "%is_skipped:bool = spirv.i_equal %i, 11u
                 if %is_skipped [t: $B2, f: $B3] {{
                   $B2: {{ ret }}
                   $B3: {{ exit_if }}
                 }}
                 %mine:ptr<StorageBuffer, vec{count}<u32>> = access %vectors, 0u, %i
                 %old:vec{count}<u32> = load %mine
                 %turned:vec{count}<u32> = spirv.vector_shuffle %old, %old, {}, 0
                 store %mine, %turned",
                Vec::from_iter((1..count).map(|it| it.to_string())).join(", ")
            ),
        );
        // The buffer ends two words into a vector.
        let input = Vec::from_iter(1..=4 * 21 + 2);
        let mut right = input.clone();
        right.extend([0, 0]);
        let vectors = right.chunks_mut(4).enumerate().filter(|it| it.0 != 11);
        vectors.for_each(|(_, vector)| vector[..count].rotate_left(1));
        check(
            &module,
            &CompileOptions::default(),
            1,
            &input,
            &right[..input.len()],
        );
    }
}

#[test]
fn shuffles_and_ballots_see_the_lanes_of_their_own_subgroup() {
    let module = kernel(
        128,
        "",
        "%theirs:u32 = spirv.group_non_uniform_shuffle_xor 3u, %x, 19u
         %rest:u32 = spirv.u_mod %x, 3u
         %votes_yes:bool = spirv.i_equal %rest, 0u
         %ballot:vec4<u32> = spirv.group_non_uniform_ballot 3u, %votes_yes
         %votes:u32 = spirv.composite_extract %ballot, 0
         %y:u32 = spirv.bitwise_xor %theirs, %votes
         store %slot, %y",
    );
    let input = Vec::from_iter(0..128);
    for size in [32, 64] {
        let votes = |i: u32| -> u32 {
            (0..32)
                .map(|lane| u32::from((i / size * size + lane).is_multiple_of(3)) << lane)
                .sum()
        };
        let right = Vec::from_iter((0..128).map(|i| i ^ 19 ^ votes(i)));
        let options = CompileOptions::default().with_subgroup_size(size);
        check(&module, &options, 1, &input, &right);
    }
}

#[test]
fn any_word_but_zero_in_a_buffer_is_true() {
    let module = kernel(
        4,
        "!flags = runtime_array<bool> @ArrayStride(4)
         !Flags = struct @Block { values: !flags @Offset(0) }
         %flags:ptr<StorageBuffer, !Flags> = var @DescriptorSet(0) @Binding(0)",
        "%place:ptr<StorageBuffer, bool> = access %flags, 0u, %i
         %flag:bool = load %place
         %y:u32 = spirv.select %flag, 7u, 8u
         store %slot, %y",
    );
    check(
        &module,
        &CompileOptions::default(),
        1,
        &[0, 1, 1 << 31, 2],
        &[8, 7, 7, 7],
    );
}
