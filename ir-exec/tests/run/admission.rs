//! What is refused before any work, and what is large only when it is spelled out.

use std::fmt::Write;

use ir_core::Module;
use ir_exec::{Bindings, CompileOptions, ErrorKind, Program, limits};

use crate::{kernel, module, programs};

#[track_caller]
fn assert_refused(module: &Module, kind: ErrorKind, cause: &str) {
    for optimize in [false, true] {
        let options = CompileOptions::default().with_optimization(optimize);
        let error = Program::compile_with(module, &options).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn what_is_on_no_list_is_refused_by_name_wherever_it_stands() {
    let odd = "@SideEffectsINTEL";
    let call = "%y:void = call %f, %x";
    for (globals, body) in [
        (format!("%v:ptr<Private, u32> = var {odd}"), "store %v, %x"),
        (
            format!("!S = struct {odd} {{ a: u32 }}"),
            "%y:!S = spirv.composite_construct %x",
        ),
        (
            format!("!S = struct {{ a: u32 {odd} }}\n%v:ptr<Private, array<!S, 2u>> = var"),
            "%y:array<!S, 2u> = load %v",
        ),
        (
            format!("%c:u32 = spirv.constant 7u {odd}"),
            "store %slot, %c",
        ),
        (
            format!("%f = func(%p:u32 {odd}):void {{ $B9: {{ ret }} }}"),
            call,
        ),
        (
            format!("%f = {odd} func(%p:u32):void {{ $B9: {{ ret }} }}"),
            call,
        ),
        (String::new(), "%y:u32 @SideEffectsINTEL = spirv.add %x, %x"),
    ] {
        assert_refused(
            &kernel(1, &globals, body),
            ErrorKind::Unsupported,
            "the decoration SideEffectsINTEL",
        );
    }
    for (globals, body, cause) in [
        (
            "execution_mode %main RoundingModeRTPINTEL(32)",
            "",
            "the execution mode RoundingModeRTPINTEL",
        ),
        (
            "",
            "%y:f32 @FPRoundingMode(RTP) = spirv.f_add 1.0f, 1.0f",
            "the decoration FPRoundingMode",
        ),
        (
            "",
            "store %slot, %x, NoAliasINTELMask, %x",
            "the memory operand NoAliasINTELMask",
        ),
        (
            "%v:ptr<Private, u32> = var @LinkageAttributes(\"v\", Import)",
            "store %v, %x",
            "the decoration LinkageAttributes",
        ),
    ] {
        assert_refused(&kernel(1, globals, body), ErrorKind::Unsupported, cause);
    }
}

#[test]
fn what_the_entry_point_does_not_reach_is_not_held_against_it() {
    let module = kernel(
        1,
        "%v:ptr<Private, u32> = var @SideEffectsINTEL",
        "store %slot, 7u, Volatile|Nontemporal",
    );
    for program in programs(&module, &CompileOptions::default()) {
        let mut data = [0_u32];
        program
            .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
            .unwrap();
        assert_eq!(data, [7]);
    }
}

/// Each function calls the one before it twice, and the first has `leaf` for a body.
fn doubling_functions(depth: u32, leaf: &str) -> String {
    let mut functions =
        format!("%f0 = func(%p:ptr<StorageBuffer, u32>):void {{ $B1: {{ {leaf} }} }}\n");
    for level in 1..=depth {
        let call = format!("void = call %f{}, %p", level - 1);
        writeln!(functions, "%f{level} = func(%p:ptr<StorageBuffer, u32>):void {{ $B1: {{\n%a:{call}\n%b:{call}\n}} }}").unwrap();
    }
    functions
}

fn call_tree(depth: u32, leaf: &str) -> Module {
    kernel(
        1,
        &doubling_functions(depth, leaf),
        &format!("%done:void = call %f{depth}, %slot"),
    )
}

#[test]
fn calls_are_counted_before_they_are_expanded() {
    let count = "%old:u32 = load %p\n%new:u32 = spirv.add %old, 1u\nstore %p, %new";
    let limit = format!("limit of {} operations", limits::OPERATIONS);
    // Past 64 levels, the count itself would overflow.
    for (depth, leaf) in [(40, count), (40, "ret"), (200, count)] {
        assert_refused(&call_tree(depth, leaf), ErrorKind::Limit, &limit);
    }
    for program in programs(&call_tree(8, count), &CompileOptions::default()) {
        let mut data = [0_u32];
        program
            .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
            .unwrap();
        assert_eq!(data, [256]);
    }
}

#[test]
fn costly_instructions_are_refused_before_most_are_lowered() {
    let invert = "%matrix:ptr<StorageBuffer, mat4x4<f32>> = access %block, 0u
                  %m:mat4x4<f32> = load %matrix
                  %n:mat4x4<f32> = matrix_inverse %m
                  store %matrix, %n";
    let functions = doubling_functions(16, invert);
    let globals = format!(
        "!Block = struct @Block {{ m: mat4x4<f32> @Offset(0) @ColMajor @MatrixStride(16) }}
         %block:ptr<StorageBuffer, !Block> = var @DescriptorSet(0) @Binding(1)
         {functions}"
    );
    // The first call is well within the limit, and the executor cannot run what follows it.
    let start = "%a:void = call %f10, %slot
                 %time:vec2<u32> = spirv.read_clock_khr 3u
                 %low:u32 = spirv.composite_extract %time, 0
                 store %slot, %low";
    let small = kernel(1, &globals, start);
    assert_refused(&small, ErrorKind::Unsupported, "OpReadClockKHR");
    let large = kernel(1, &globals, &format!("{start}\n%b:void = call %f16, %slot"));
    let limit = format!("limit of {} operations", limits::OPERATIONS);
    assert_refused(&large, ErrorKind::Limit, &limit);
}

/// `!Vast` has 2^50 empty structs, and `!Long` 2^62.
fn empty_types() -> String {
    let mut types = String::from("!t0 = struct { }\n");
    for level in 1..50 {
        writeln!(
            types,
            "!t{level} = struct {{ a: !t{0}, b: !t{0} }}",
            level - 1
        )
        .unwrap();
    }
    types
        + "!Vast = struct { a: !t49, b: !t49 }\n!Long = array<array<!t0, 2147483648u>, 2147483648u>\n"
}

#[test]
fn empty_things_cost_nothing() {
    for class in ["Private", "Workgroup"] {
        let globals = format!(
            "{}!Mixed = struct {{ vast: !Vast, word: u32, long: !Long }}
             %from:ptr<{class}, !Mixed> = var
             %to:ptr<{class}, !Mixed> = var",
            empty_types()
        );
        let body = format!(
            "%made:!Mixed = spirv.composite_construct null<!Vast>, %x, null<!Long>
             store %from, %made
             spirv.copy_memory %to, %from
             %element:ptr<{class}, !t0> = access %to, 2u, %x, %i
             store %element, null<!t0>
             %copied:!Mixed = load %to
             %word:u32 = spirv.composite_extract %copied, 1
             %y:u32 = spirv.add %word, 1u
             store %slot, %y"
        );
        for program in programs(&kernel(1, &globals, &body), &CompileOptions::default()) {
            let mut data = [6_u32];
            program
                .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
                .unwrap();
            assert_eq!(data, [7]);
        }
    }
}

#[test]
fn an_output_of_countless_parts_is_refused_with_the_limit() {
    for part in ["!Vast", "!Long"] {
        let module = module(&format!(
            "{}!Mixed = struct {{ word: f32, rest: {part} }}
             %out:ptr<Output, !Mixed> = var @Location(0)
             %main = @vertex func():void {{ $B1: {{ store %out, null<!Mixed> }} }}",
            empty_types()
        ));
        assert_refused(&module, ErrorKind::Limit, "limit of 4096 parts");
    }
}
