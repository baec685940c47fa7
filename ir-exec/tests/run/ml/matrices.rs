//! A cooperative matrix as a value: its elements, its length, and what is refused.

use ir_core::Module;
use ir_exec::{CompileOptions, ErrorKind, Program};

use super::{E4M3, SUBGROUP_SIZES, from_bytes, list, matrix, run, subgroups_of, to_bytes};
use crate::kernel;

/// A shader that loads the integers `%m`, of the type `!ints`, and stores `%r` in their place. The
/// rows are the specialization constant 0, and there are 8 columns.
fn shader(invocations: u32, globals: &str, body: &str) -> Module {
    let types = [
        ("ints", "i32"),
        ("floats", "f32"),
        ("bytes", "i8"),
        ("naturals", "u32"),
        ("small", E4M3),
    ]
    .map(|(name, ty)| {
        format!("!{name} = spirv.type_cooperative_matrix_khr<{ty}, 3u, %rows, 8u, 2u>\n")
    });
    kernel(
        invocations,
        &format!(
            "%rows:u32 = spirv.spec_constant 1u @SpecId(0)\n{}{}{globals}",
            types.concat(),
            list("all", 1, "i32", 4)
        ),
        &format!(
            "%p:ptr<StorageBuffer, i32> = access %all, 0u, 0u
             %m:!ints = spirv.cooperative_matrix_load_khr %p, 0u, 8u
             {body}
             spirv.cooperative_matrix_store_khr %p, %r, 0u, 8u"
        ),
    )
}

/// Checks a matrix of 16 rows, and gives the word of each invocation, which starts as 1.
fn check(lanes: u32, globals: &str, body: &str, each: fn(i32) -> i32) -> Vec<u64> {
    let options = subgroups_of(lanes).with_constants("0=16".parse().unwrap());
    let numbers = |each: fn(i32) -> i32| to_bytes("i32", (-64..64).map(|it| each(it) as u64));
    let given = [to_bytes("u32", vec![1; lanes as usize]), numbers(|it| it)];
    let found = run(&shader(lanes, globals, body), &options, 1, &given);
    assert_eq!(found[1], numbers(each), "{body}");
    from_bytes("u32", &found[0])
}

#[test]
fn arithmetic_and_conversions_work_on_each_element() {
    let integers = "%square:!ints = spirv.mul %m, %m
         %sum:!ints = spirv.add %square, %three
         %negated:!ints = spirv.s_negate %sum
         %less:!ints = spirv.sub %negated, %m
         %scaled:!ints = spirv.matrix_times_scalar %less, 5i
         %r:!ints = spirv.s_div %scaled, %three";
    let three = "%three:!ints = spirv.constant_composite 3i";
    check(32, three, integers, |it| (-(it * it + 3) - it) * 5 / 3);
    let floats = "%f:!floats = spirv.convert_s_to_f %m
         %one:f32 = spirv.convert_u_to_f %x
         %ones:!floats = spirv.composite_construct %one
         %sum:!floats = spirv.f_add %f, %ones
         %square:!floats = spirv.f_mul %sum, %f
         %fours:!floats = spirv.matrix_times_scalar %ones, 4.0f
         %part:!floats = spirv.f_div %square, %fours
         %negated:!floats = spirv.f_negate %part
         %less:!floats = spirv.f_sub %negated, %f
         %r:!ints = spirv.convert_f_to_s %less";
    check(8, "", floats, |it| -((it + 1) * it + 4 * it) / 4);
    let widths = "%many:!ints = spirv.matrix_times_scalar %m, 7i
         %cut:!bytes = spirv.s_convert %many
         %grown:!naturals = spirv.u_convert %cut
         %twos:!naturals = spirv.composite_construct 2u
         %half:!naturals = spirv.u_div %grown, %twos
         %r:!ints = bitcast %half";
    check(64, "", widths, |it| ((7 * it) & 255) / 2);
    let saturated = "%many:!ints = spirv.matrix_times_scalar %m, 128i
         %cut:!small = spirv.convert_s_to_f %many @SaturatedToLargestFloat8NormalConversionEXT
         %r:!ints = spirv.convert_f_to_s %cut";
    check(16, "", saturated, |it| (128 * it).clamp(-448, 448));
}

#[test]
fn a_loop_to_the_length_meets_each_element_once() {
    let body = "%pair:ptr<Function, array<!ints, 2u>> = var
         %second:ptr<Function, !ints> = access %pair, %x
         store %second, %m
         %length:u32 = spirv.cooperative_matrix_length_khr !ints
         loop 0u [b: $B2, c: $B3] {
           $B2 (%k:u32): { continue }
           $B3: {
             %element:ptr<Function, i32> = access %pair, 1u, %k
             %old:i32 = load %element
             %new:i32 = spirv.mul %old, %old
             store %element, %new
             %next:u32 = spirv.add %k, 1u
             %done:bool = spirv.i_equal %next, %length
             break_if %done exit_loop() next_iteration(%next)
           }
         }
         %beyond:ptr<Function, i32> = access %pair, 0u, %length
         store %beyond, 77i
         store %slot, %length
         %r:!ints = load %second";
    for lanes in SUBGROUP_SIZES {
        let lengths = check(lanes, "", body, |it| it * it);
        assert_eq!(lengths, vec![128 / u64::from(lanes); lanes as usize]);
    }
}

#[test]
fn a_literal_index_names_an_element_or_else_reads_zero_and_writes_nothing() {
    let body = "%a:i32 = spirv.composite_extract %m, 0
         %b:i32 = spirv.composite_extract %m, 1
         %none:i32 = spirv.composite_extract %m, 1234
         %minus_a:i32 = spirv.sub %none, %a
         %minus_b:i32 = spirv.s_negate %b
         %empty:!ints = spirv.composite_extract null<array<!ints, 2u>>, 1
         %same:!ints = spirv.add %m, %empty
         %one:!ints = spirv.composite_insert %minus_a, %same, 0
         %both:!ints = spirv.composite_insert %minus_b, %one, 1
         %r:!ints = spirv.composite_insert %a, %both, 2";
    check(64, "", body, |it| -it);
}

#[test]
fn the_elements_go_to_the_invocations_row_by_row() {
    let ty = matrix("u32", [16, 16], 2);
    let body = format!(
        "%p:ptr<StorageBuffer, u32> = access %all, 0u, 0u
         %m:{ty} = spirv.cooperative_matrix_load_khr %p, 0u, 16u
         %third:u32 = spirv.composite_extract %m, 3
         store %slot, %third"
    );
    for lanes in [4, 32, 64] {
        let module = kernel(lanes, &list("all", 1, "u32", 4), &body);
        let given = [vec![0; 4 * lanes as usize], to_bytes("u32", 0..256)];
        let found = run(&module, &subgroups_of(lanes), 1, &given);
        assert_eq!(
            found[0],
            to_bytes("u32", (3 * lanes..4 * lanes).map(u64::from))
        );
    }
}

#[test]
fn the_length_can_be_that_of_an_array() {
    let globals = "%length:u32 = spirv.spec_constant_op cooperative_matrix_length_khr, !ints
         %twice:u32 = spirv.spec_constant_op add, %length, %length
         %copy:ptr<Private, array<u32, %twice>> = var";
    let body = "%last:u32 = spirv.sub %twice, %x
         %end:ptr<Private, u32> = access %copy, %last
         store %end, %twice
         %y:u32 = load %end
         store %slot, %y
         %r:!ints = spirv.copy_object %m";
    assert_eq!(check(32, globals, body, |it| it), [8; 32]);
}

#[test]
fn what_is_left_out_is_refused_by_name() {
    let refusal = |invocations, globals: &str, body: &str| {
        let module = shader(invocations, globals, body);
        let error = Program::compile_with(&module, &CompileOptions::default()).unwrap_err();
        (error.kind(), error.to_string())
    };
    let made = |ty: &str| format!("%r:{ty} = spirv.composite_construct 1i");
    let load = |rest: &str| format!("%r:!ints = spirv.cooperative_matrix_load_khr %p, {rest}");
    let of_workgroup = "spirv.type_cooperative_matrix_khr<i32, 2u, 8u, 8u, 2u>";
    let transposed = format!("%r:{} = spirv.s_convert %m", matrix("i8", [8, 1], 1));
    for (invocations, body, cause) in [
        (48, made("!ints"), "not a whole number of subgroups of 32"),
        (32, made(of_workgroup), "of the scope Workgroup"),
        (32, made(&matrix("i32", [0, 8], 2)), "size is zero"),
        (32, load("4202u, 8u"), "RowBlockedInterleavedARM"),
        (32, load("0u"), "no stride"),
        (32, transposed, "transposes"),
        (
            32,
            "%r:!ints = spirv.cooperative_matrix_convert_nv %m".into(),
            "OpCooperativeMatrixConvert",
        ),
    ] {
        let (kind, message) = refusal(invocations, "", &body);
        assert!(
            kind == ErrorKind::Unsupported && message.contains(cause),
            "{message}"
        );
    }
    let vast = matrix("i32", [1 << 30, 1 << 30], 2);
    let large = matrix("i32", [2048, 2048], 2);
    for body in [
        made(&vast),
        format!("%r:{vast} = spirv.cooperative_matrix_load_khr %p, 0u, 8u"),
        format!(
            "%a:{large} = spirv.composite_construct 1i
                 %r:{large} = spirv.cooperative_matrix_mul_add_khr %a, %a, %a"
        ),
    ] {
        assert_eq!(refusal(32, "", &body).0, ErrorKind::Limit);
    }
}
