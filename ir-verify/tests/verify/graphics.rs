//! Inputs and outputs of fragment and vertex shaders.

use crate::{agree, differ, when};

/// `code` gets the input as `%v`, with `%x` as its first component, and may store to `%color`.
fn shader(stage: &str, code: &str) -> String {
    format!(
        "%in:ptr<Input, vec4<f32>> = var @Location(2)
         %color:ptr<Output, vec4<f32>> = var @Location(1)
         %main = @{stage} func():void {{ $B0: {{
           %v:vec4<f32> = load %in
           %x:f32 = spirv.composite_extract %v, 0
           {}
         }} }}",
        code.replace(';', "\n")
    )
}

const PASS_ON: &str = "store %color, %v";
const SWAPPED: &str = "%1:vec4<f32> = spirv.vector_shuffle %v, %v, 0, 1, 3, 2; store %color, %1";

#[test]
fn an_output_is_named_with_its_pixel_or_vertex() {
    for (stage, invocation) in [("fragment", "pixel (0, 0)"), ("vertex", "vertex 0")] {
        agree(&shader(stage, PASS_ON), &shader(stage, PASS_ON));
        let words = format!("the output at location 1 (\"color\"), component 2 of {invocation}");
        differ(&shader(stage, PASS_ON), &shader(stage, SWAPPED), &words);
    }
}

#[test]
fn a_discard_is_an_output() {
    let cut = |at| {
        let test = when(
            &format!("spirv.f_ord_less_than %x, {at}f"),
            "discard; unreachable",
        );
        shader(
            "fragment",
            &test.replace("unreachable; exit_if", "unreachable"),
        )
    };
    agree(&cut("0.5"), &cut("0.5"));
    differ(&cut("0.5"), &cut("0.51"), "only B discards pixel");
}

#[test]
fn what_the_pipeline_sees_of_a_stage_must_stay() {
    let original = shader("fragment", PASS_ON);
    for (old, new, words) in [
        (
            "@Location(2)",
            "@Location(3)",
            "B has component 0 of the input at location 3",
        ),
        (
            "@Location(1)",
            "@Location(4)",
            "A has component 0 of the output at location 1",
        ),
        ("@Location(2)", "@Location(2) @Flat", "is interpolated as"),
        (
            "%main =",
            "execution_mode %main EarlyFragmentTests\n%main =",
            "EarlyFragmentTests",
        ),
    ] {
        differ(&original, &original.replace(old, new), words);
    }
}

#[test]
fn builtins_are_varied() {
    let facing = "%facing:ptr<Input, bool> = var @BuiltIn(FrontFacing)\n";
    let code = "%1:bool = load %facing; %2:f32 = spirv.select %1, 1.0f, -1.0f
                %3:vec4<f32> = spirv.vector_times_scalar %v, %2; store %color, %3";
    differ(
        &(facing.to_owned() + &shader("fragment", code)),
        &shader("fragment", PASS_ON),
        "color",
    );
}
