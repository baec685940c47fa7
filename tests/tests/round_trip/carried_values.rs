//! A value that SPIR-V uses by dominance alone becomes a result or a parameter, and no phi.

use ir_core::{InstKind, Op, Opcode, ValueDef};

use crate::{printed_body, read, written};

#[test]
fn a_body_value_reaches_the_continuing_block_as_its_parameter() {
    let module = read(
        "",
        "OpBranch %head
         %head = OpLabel OpLoopMerge %end %next None OpBranch %body
         %body = OpLabel %a = OpIAdd %u32 %one %two OpBranch %next
         %next = OpLabel %b = OpIMul %u32 %a %a OpBranchConditional %yes %end %head
         %end = OpLabel OpReturn",
    );
    let body = module.functions()[0].body(&module).unwrap();
    let Op::Ordinary(InstKind::Loop(the_loop)) = module.op(module.first_inst(body).unwrap()) else {
        panic!("{module}");
    };
    let continuing = the_loop.continuing(&module);
    let &[param] = continuing.params(&module) else {
        panic!("{module}")
    };
    assert_eq!(module.def(param), ValueDef::BlockParam(continuing));
    assert!(printed_body(&module).contains("%2:u32 = spirv.add<u32> 1u, 2u continue %2 }"));
    assert!(printed_body(&module).contains("$B3 (%3:u32): { %4:u32 = spirv.mul<u32> %3, %3"));
    assert!(written(&module, Opcode::Phi).is_empty());
}

#[test]
fn several_values_from_any_depth_follow_the_real_phis() {
    let module = read(
        "",
        "OpBranch %head
         %head = OpLabel %i = OpPhi %u32 %one %entry %d %next
                 OpLoopMerge %end %next None OpBranch %body
         %body = OpLabel %a = OpIAdd %u32 %i %one
                 OpSelectionMerge %outer_end None OpBranchConditional %yes %outer %outer_end
         %outer = OpLabel %b = OpIAdd %u32 %a %two
                 OpSelectionMerge %inner_end None OpBranchConditional %yes %inner %inner_end
         %inner = OpLabel OpBranch %next
         %inner_end = OpLabel OpBranch %next
         %outer_end = OpLabel OpBranch %end
         %next = OpLabel %p = OpPhi %u32 %one %inner %two %inner_end
                 %c = OpIMul %u32 %b %a %d = OpISub %u32 %p %i OpBranch %head
         %end = OpLabel OpReturn",
    );
    let text = printed_body(&module);
    assert!(
        text.contains("continue 1u, %4, %3 }") && text.contains("continue 2u, %4, %3 }"),
        "{text}"
    );
    assert!(
        text.contains("(%5:u32, %6:u32, %7:u32): { %8:u32 = spirv.mul<u32> %6, %7"),
        "{text}"
    );
    // The body's own parameter is visible there as it is.
    assert!(text.contains("spirv.sub<u32> %5, %2"), "{text}");
    assert_eq!(written(&module, Opcode::Phi).len(), 2);
}

#[test]
fn a_value_that_leaves_a_construct_becomes_its_result() {
    let inside = "%inside = OpLabel %a = OpIAdd %u32 %one %two OpBranch %end";
    for (construct, result, exit) in [
        (
            "OpSelectionMerge %end None OpBranchConditional %yes %inside %other %other = OpLabel OpReturn",
            "if",
            "exit_if",
        ),
        (
            "OpSelectionMerge %end None OpSwitch %one %inside",
            "switch",
            "exit_switch",
        ),
        (
            "OpBranch %head %head = OpLabel OpLoopMerge %end %next None OpBranch %inside %next = OpLabel OpBranch %head",
            "loop",
            "exit_loop",
        ),
    ] {
        let module = read(
            "",
            &format!("{construct} {inside} %end = OpLabel %b = OpIMul %u32 %a %a OpReturn"),
        );
        let text = printed_body(&module);
        assert!(text.starts_with(&format!("%2:u32 = {result} ")), "{text}");
        assert!(text.contains(&format!("{exit} %3 }}")), "{text}");
        assert!(
            text.ends_with("%4:u32 = spirv.mul<u32> %2, %2 ret"),
            "{text}"
        );
        assert!(written(&module, Opcode::Phi).is_empty());
    }
}

#[test]
fn a_value_passes_only_through_the_constructs_whose_merge_it_dominates() {
    let module = read(
        "",
        "OpBranch %head
         %head = OpLabel OpLoopMerge %end %next None OpBranch %body
         %body = OpLabel OpSelectionMerge %stay None OpBranchConditional %yes %leave %stay
         %leave = OpLabel %a = OpIAdd %u32 %one %two OpBranch %end
         %stay = OpLabel OpBranch %next
         %next = OpLabel OpBranch %head
         %end = OpLabel %b = OpIMul %u32 %a %a OpReturn",
    );
    let text = printed_body(&module);
    assert!(
        text.starts_with("%2:u32 = loop [b: $B2, c: $B3] { $B2: { if true"),
        "{text}"
    );
    assert!(
        text.contains("exit_loop %3 }") && text.contains("$B3: { next_iteration }"),
        "{text}"
    );
}

#[test]
fn a_pointer_that_flags_cut_off_from_its_use_is_made_again() {
    let module = read(
        "%pair = OpTypeVector %u32 2 %to_pair = OpTypePointer Function %pair %to_u32 = OpTypePointer Function %u32",
        "%var = OpVariable %to_pair Function
         OpSelectionMerge %end None OpBranchConditional %yes %left %shared
         %left = OpLabel %part = OpAccessChain %to_u32 %var %one OpBranchConditional %yes %end %shared
         %shared = OpLabel OpReturn
         %end = OpLabel OpStore %part %two OpReturn",
    );
    let [first, again] = &written(&module, Opcode::AccessChain)[..] else {
        panic!("{module}")
    };
    assert_eq!(first[2..], again[2..]);
    assert_eq!(written(&module, Opcode::Store)[0][0], again[1]);
}
