//! `OpKill` reads as `discard` then `ret`, and that pair writes back as `OpKill` alone.

use ir_core::{Capability, Opcode};

use crate::{printed_body, read, written, written_body};

/// `main`, and then a function that returns `ty` and is only an `OpKill`.
fn killing_function(declarations: &str, ty: &str) -> ir_core::Module {
    read(
        &format!("{declarations}\n%f_type = OpTypeFunction {ty}"),
        &format!(
            "OpReturn OpFunctionEnd %f = OpFunction {ty} None %f_type %start = OpLabel OpKill"
        ),
    )
}

#[test]
fn at_the_top_of_a_function() {
    let module = read("", "OpKill");
    assert_eq!(printed_body(&module), "discard ret");
    assert_eq!(written_body(&module), "Kill");
    assert_eq!(module.capabilities(), [Capability::Shader]);
}

#[test]
fn inside_an_if() {
    let module = read(
        "",
        "OpSelectionMerge %end None OpBranchConditional %yes %then %end
         %then = OpLabel OpKill
         %end = OpLabel OpReturn",
    );
    assert_eq!(
        printed_body(&module),
        "if true [t: $B2, f: $B3] { $B2: { discard ret } $B3: { exit_if } } ret"
    );
    assert_eq!(
        written_body(&module),
        "SelectionMerge BranchConditional Label Kill Label Return"
    );
}

#[test]
fn inside_a_loop() {
    let module = read(
        "",
        "OpBranch %head
         %head = OpLabel OpLoopMerge %end %next None OpBranch %body
         %body = OpLabel OpKill
         %next = OpLabel OpBranch %head
         %end = OpLabel OpReturn",
    );
    assert_eq!(
        printed_body(&module),
        "loop [b: $B2, c: $B3] { $B2: { discard ret } $B3: { next_iteration } } unreachable"
    );
    assert_eq!(
        written_body(&module),
        "Branch Label LoopMerge Branch Label Kill Label Branch Label Unreachable"
    );
}

#[test]
fn in_a_function_that_returns_a_value_the_zero_is_never_written() {
    let module = killing_function("", "%bool");
    assert_eq!(printed_body(&module), "discard ret false");
    assert_eq!(written_body(&module), "Kill");
    assert!(written(&module, Opcode::ConstantFalse).is_empty());

    assert_eq!(
        printed_body(&killing_function("", "%u32")),
        "discard ret 0u"
    );
}

#[test]
fn a_type_with_no_zero_returns_undef() {
    let module = killing_function("%sampler = OpTypeSampler", "%sampler");
    assert!(printed_body(&module).starts_with("discard ret undef"));
    assert!(written(&module, Opcode::Undef).is_empty());
}

#[test]
fn the_other_ways_to_stop_stay_apart() {
    for (body, ir, spirv) in [
        (
            "OpDemoteToHelperInvocation OpReturn",
            "demote ret",
            "DemoteToHelperInvocation Return",
        ),
        (
            "OpTerminateInvocation",
            "terminate_invocation",
            "TerminateInvocation",
        ),
        ("OpUnreachable", "unreachable", "Unreachable"),
    ] {
        let module = read("", body);
        assert_eq!(
            (
                printed_body(&module).as_str(),
                written_body(&module).as_str()
            ),
            (ir, spirv)
        );
    }
}
