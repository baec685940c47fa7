//! Control flow keeps its form: merges, hints and the order of cases.

use ir_core::Opcode;

use crate::{printed_body, read, written, written_body};

#[test]
fn a_branch_with_no_merge_stays_one() {
    let module = read(
        "",
        "OpBranch %head
         %head = OpLabel OpLoopMerge %end %next None OpBranch %first
         %first = OpLabel OpBranchConditional %yes %second %end 3 7
         %second = OpLabel OpBranchConditional %yes %end %next
         %next = OpLabel OpBranch %head
         %end = OpLabel OpReturn",
    );
    assert_eq!(printed_body(&module).matches("branch_if").count(), 2);
    assert!(written(&module, Opcode::SelectionMerge).is_empty());
    let [first, second] = &written(&module, Opcode::BranchConditional)[..] else {
        panic!("{module}")
    };
    assert_eq!((first[2], &first[3..]), (second[1], &[3, 7][..]));
}

#[test]
fn a_loop_headers_branch_gets_no_merge_and_a_selection_of_that_shape_keeps_its_own() {
    let with_header = |header: &str| {
        let rest = "%next = OpLabel OpBranch %head %end = OpLabel OpReturn";
        read(
            "",
            &format!("OpBranch %head %head = OpLabel OpLoopMerge %end %next None {header} {rest}"),
        )
    };
    assert_eq!(
        written_body(&with_header("OpBranchConditional %yes %next %end")),
        "Branch Label LoopMerge BranchConditional Label Branch Label Return"
    );
    let selection = with_header(
        "OpBranch %body %body = OpLabel OpSelectionMerge %dead None OpBranchConditional %yes %a %b
         %a = OpLabel OpBranch %next %b = OpLabel OpBranch %end %dead = OpLabel OpUnreachable",
    );
    assert_eq!(written(&selection, Opcode::SelectionMerge).len(), 1);
}

#[test]
fn hints_are_kept() {
    let module = read(
        "",
        "OpBranch %head
         %head = OpLabel OpLoopMerge %end %head DontUnroll|DependencyLength 5 OpBranchConditional %yes %head %end
         %end = OpLabel OpSelectionMerge %last Flatten OpBranchConditional %yes %then %last
         %then = OpLabel OpBranch %last
         %last = OpLabel OpReturn",
    );
    assert_eq!(written(&module, Opcode::LoopMerge)[0][2..], [0b1010, 5]);
    assert_eq!(written(&module, Opcode::SelectionMerge)[0][1], 1);
}

#[test]
fn a_default_stands_between_the_cases_that_it_falls_from_and_into() {
    let module = read(
        "",
        "OpSelectionMerge %end None OpSwitch %one %default 5 %first 6 %last 7 %end
         %last = OpLabel %c = OpIMul %u32 %one %one OpBranch %end
         %default = OpLabel %b = OpISub %u32 %one %one OpBranch %last
         %first = OpLabel %a = OpIAdd %u32 %one %one OpBranch %default
         %end = OpLabel OpReturn",
    );
    assert_eq!(
        written_body(&module),
        "SelectionMerge Switch Label IAdd Branch Label ISub Branch Label IMul Branch Label Return"
    );
}

#[test]
fn a_phi_with_one_input_stays_only_if_it_has_something_to_keep() {
    let body = "OpBranch %next %next = OpLabel %p = OpPhi %u32 %one %entry OpReturn";
    assert_eq!(written_body(&read("", body)), "Return");
    let named = read(r#"OpName %p "kept" --"#, body);
    assert_eq!(
        written(&named, Opcode::Name)[0][0],
        written(&named, Opcode::Phi)[0][1]
    );
}

#[test]
fn a_dead_end_in_a_continue_construct_still_leads_to_the_back_edge() {
    let module = read(
        "",
        "OpBranch %head
         %head = OpLabel OpLoopMerge %end %next None OpBranchConditional %yes %next %end
         %next = OpLabel OpSelectionMerge %latch None OpBranchConditional %yes %spin %latch
         %spin = OpLabel OpLoopMerge %dead %spin None OpBranch %spin
         %dead = OpLabel OpBranch %latch
         %latch = OpLabel OpBranch %head
         %end = OpLabel OpReturn",
    );
    assert!(written(&module, Opcode::Unreachable).is_empty());
}
