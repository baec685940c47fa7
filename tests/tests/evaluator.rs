//! The reference evaluator gives the results that drivers give, and refuses to guess.

use tests::cases;
use tests::evaluator::{Error, Outcome, evaluate};

#[test]
fn control_flow_cases_give_their_expected_words() {
    for case in cases::control_flow() {
        let words = evaluate(&case.words).map(|outcome| outcome.words);
        match case.expected {
            Some(expected) => assert_eq!(words, Ok(expected), "{}", case.name),
            None => assert!(matches!(words, Err(Error::Unsupported(_))), "{}", case.name),
        }
    }
}

/// Runs `body`, in which `%x` is the invocation's word and `%slot` points to it.
fn run(body: &str) -> Result<Outcome, Error> {
    let text = format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %index_in %data
        %void = OpTypeVoid
        %main_type = OpTypeFunction %void
        %bool = OpTypeBool
        %u32 = OpTypeInt 32 0
        %words = OpTypeRuntimeArray %u32
        %Data = OpTypeStruct %words
        %ptr_Data = OpTypePointer StorageBuffer %Data
        %ptr_word = OpTypePointer StorageBuffer %u32
        %ptr_input = OpTypePointer Input %u32
        %data = OpVariable %ptr_Data StorageBuffer
        %index_in = OpVariable %ptr_input Input
        %zero = OpConstant %u32 0
        %two = OpConstant %u32 2
        %maybe = OpUndef %bool
        %main = OpFunction %void None %main_type
        %entry = OpLabel
        %x = OpLoad %u32 %index_in
        %slot = OpAccessChain %ptr_word %data %zero %x
        {body}
        OpFunctionEnd"#
    );
    evaluate(&spirv_syntax::assemble(&text).unwrap())
}

#[test]
fn undefined_behaviour_is_an_error() {
    for body in [
        "OpUnreachable",
        "%q = OpUDiv %u32 %two %x OpStore %slot %q OpReturn",
        "%s = OpShiftLeftLogical %u32 %two %x OpStore %slot %s OpReturn",
        "OpBranchConditional %maybe %a %b %a = OpLabel OpReturn %b = OpLabel OpReturn",
        "%far = OpIAdd %u32 %x %two %p = OpAccessChain %ptr_word %data %zero %far
         OpStore %p %x OpReturn",
    ] {
        assert!(matches!(run(body), Err(Error::Undefined(_))), "{body}");
    }
}

#[test]
fn an_undefined_value_that_is_not_used_does_no_harm() {
    let outcome = run("%q = OpUDiv %u32 %x %zero OpStore %slot %two OpReturn").unwrap();
    assert_eq!(outcome.words, [2; 64]);
}

#[test]
fn an_endless_loop_is_an_error() {
    assert_eq!(
        run("OpBranch %again %again = OpLabel OpBranch %again"),
        Err(Error::Endless)
    );
}

#[test]
fn a_kill_is_part_of_the_outcome() {
    let body = "%low = OpULessThan %bool %x %two OpBranchConditional %low %a %b
        %a = OpLabel OpKill %b = OpLabel OpReturn";
    assert_eq!(run(body).unwrap().killed, 0b11);
}
