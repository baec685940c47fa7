//! Bad input gets an error that says what and where.

use ir_core::Opcode;
use spirv_reader::{Error, ErrorKind};

use crate::{assemble, shader};

fn refuse(preamble: &str, body: &str) -> Error {
    spirv_reader::read(&assemble(&shader(preamble, body))).unwrap_err()
}

#[test]
fn an_error_gives_the_word_the_instruction_the_function_and_the_line() {
    let text = shader(
        r#"%file = OpString "a.frag" --"#,
        "OpLine %file 12 1 %a = OpIAdd %u32 %one %missing OpReturn",
    );
    let words = assemble(&text);
    let error = spirv_reader::read(&words).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.message().ends_with("is undefined"), "{error}");
    assert_eq!(
        (error.opcode(), words[error.offset()] as u16),
        (Some(Opcode::IAdd), Opcode::IAdd.0)
    );
    assert_eq!(
        (error.function(), error.source_line()),
        (Some("main"), Some(("a.frag", 12)))
    );
}

#[test]
fn a_module_cut_short_anywhere_is_refused() {
    let words = assemble(&shader("", "%a = OpIAdd %u32 %one %one OpReturn"));
    for length in 1..words.len() {
        let error = spirv_reader::read(&words[..length]).unwrap_err();
        assert!(error.message().contains("cut short"), "{length}: {error}");
    }
}

#[test]
fn a_kernel_is_unsupported() {
    let words =
        assemble("OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL");
    let error = spirv_reader::read(&words).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(
        error
            .to_string()
            .starts_with("unsupported: this is an OpenCL kernel")
    );
}

#[test]
fn a_name_for_nothing_is_refused() {
    assert!(
        refuse(r#"OpName %missing "x" --"#, "OpReturn")
            .message()
            .ends_with("is undefined")
    );
}

#[test]
fn a_use_that_its_definition_does_not_dominate_is_refused() {
    let define = "%a = OpIAdd %u32 %one %one";
    let use_it = "%b = OpIMul %u32 %a %a";
    for [left, right, end] in [
        [define, "", use_it],
        [define, use_it, ""],
        [use_it, define, ""],
    ] {
        let body = format!(
            "OpSelectionMerge %end None OpBranchConditional %yes %left %right
             %left = OpLabel {left} OpBranch %end %right = OpLabel {right} OpBranch %end
             %end = OpLabel {end} OpReturn"
        );
        let error = refuse("", &body);
        assert!(error.message().ends_with("does not dominate"), "{error}");
        assert_eq!(error.opcode(), Some(Opcode::IMul));
    }
}

#[test]
fn unstructured_flow_is_refused() {
    let bodies = [
        // A split with no merge.
        "OpBranchConditional %yes %a %b %a = OpLabel OpReturn %b = OpLabel OpReturn",
        // A cycle with no loop.
        "OpBranch %a %a = OpLabel OpBranch %a",
        // A cycle with two ways in.
        "OpSelectionMerge %end None OpBranchConditional %yes %a %b
         %a = OpLabel OpBranch %b %b = OpLabel OpBranchConditional %yes %a %end %end = OpLabel OpReturn",
        // A shared merge.
        "OpSelectionMerge %end None OpBranchConditional %yes %a %end
         %a = OpLabel OpSelectionMerge %end None OpBranchConditional %yes %b %end
         %b = OpLabel OpBranch %end %end = OpLabel OpReturn",
        // Leaving two switches at once.
        "OpSelectionMerge %end None OpSwitch %one %a
         %a = OpLabel OpSelectionMerge %inner None OpSwitch %one %b
         %b = OpLabel OpBranch %end %inner = OpLabel OpBranch %end %end = OpLabel OpReturn",
        // Cases in a circle.
        "OpSelectionMerge %end None OpSwitch %one %a 1 %b
         %a = OpLabel OpBranch %b %b = OpLabel OpBranch %a %end = OpLabel OpReturn",
        // A return in a continue construct.
        "OpBranch %head %head = OpLabel OpLoopMerge %end %next None OpBranchConditional %yes %next %end
         %next = OpLabel OpReturn %end = OpLabel OpReturn",
    ];
    for body in bodies {
        let error = refuse("", body);
        assert!(
            error.message().starts_with("unstructured control flow"),
            "{body}: {error}"
        );
    }
}
