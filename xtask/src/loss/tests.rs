//! One module, and edits to it that the comparison must notice or must allow.

use spirv_syntax::assemble;

use super::{compare, compare_in_order};

const MODULE: &str = r#"; Version: 1.3
OpCapability Shader
OpCapability Float64
OpExtension "SPV_KHR_storage_buffer_storage_class"
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 8 1 1
%file = OpString "a.comp"
OpSource GLSL 450 %file "void ma"
OpSourceContinued "in() {}"
OpName %sum "sum"
OpName %merged "merged"
OpName %then "then"
OpName %lost "lost"
OpMemberName %Pair 0 "first"
OpModuleProcessed "client vulkan100"
OpDecorate %group RelaxedPrecision
%group = OpDecorationGroup
OpGroupDecorate %group %sum %clamped
OpGroupMemberDecorate %group %Pair 1
OpDecorate %Strided ArrayStride 4
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%f64 = OpTypeFloat 64
%one = OpConstant %u32 1
%two = OpConstant %u32 2
%unused = OpConstant %f64 0.5
%Pair = OpTypeStruct %u32 %u32
%Twin1 = OpTypeStruct %u32
%Twin2 = OpTypeStruct %u32
%Strided = OpTypeArray %u32 %two
%Packed = OpTypeArray %u32 %two
%Nested = OpTypeStruct %Strided
%pointer = OpTypePointer Private %u32
%a = OpVariable %pointer Private
%b = OpVariable %pointer Private
%signature = OpTypeFunction %void
%main = OpFunction %void DontInline %signature
%entry = OpLabel
OpLine %file 3 0
%before = OpLoad %u32 %a Volatile
OpNoLine
OpStore %a %one
%after = OpLoad %u32 %a Volatile
%sum = OpIAdd %u32 %before %after
%clamped = OpExtInst %u32 %glsl SClamp %sum %one %two
%small = OpULessThan %bool %clamped %two
%large = OpUGreaterThan %bool %clamped %two
OpSelectionMerge %join Flatten
OpBranchConditional %small %then %else
%then = OpLabel
OpStore %b %two
OpBranch %join
%else = OpLabel
%product = OpIMul %u32 %sum %sum
OpBranch %join
%dead = OpLabel
%lost = OpISub %u32 %one %one
OpBranch %join
%join = OpLabel
%merged = OpPhi %u32 %sum %then %product %else %lost %dead
%same = OpPhi %u32 %sum %then %sum %else %sum %dead
OpBranch %head
%head = OpLabel
OpLoopMerge %end %latch DependencyLength 4
OpBranch %body
%body = OpLabel
OpStore %a %merged
OpBranchConditional %large %latch %rest
%rest = OpLabel
OpSelectionMerge %cases None
OpSwitch %same %cases 5 %five
%five = OpLabel
OpBranch %end
%cases = OpLabel
OpBranch %latch
%latch = OpLabel
OpStore %b %same
OpBranch %head
%end = OpLabel
OpKill
OpFunctionEnd
"#;

fn edited(edits: &[(&str, &str)]) -> Vec<u32> {
    let mut text = MODULE.to_owned();
    for (from, to) in edits {
        assert!(text.contains(from), "nothing to edit: {from}");
        text = text.replace(from, to);
    }
    assemble(&text).unwrap()
}

#[track_caller]
fn notices(from: &str, to: &str, cause: &str) {
    let loss = compare(&edited(&[]), &edited(&[(from, to)])).expect_err("went unnoticed");
    assert_eq!(loss.cause, cause);
}

#[track_caller]
fn allows(edits: &[(&str, &str)]) {
    if let Err(loss) = compare(&edited(&[]), &edited(edits)) {
        panic!("{loss}");
    }
}

#[test]
fn notices_changes_to_the_preamble() {
    notices("Version: 1.3", "Version: 1.4", "the version changed");
    for (from, to, opcode) in [
        ("OpCapability Float64", "", "Capability"),
        ("storage_buffer_storage_class", "multiview", "Extension"),
        ("Logical GLSL450", "Logical Simple", "MemoryModel"),
        ("%main \"main\"", "%main \"other\"", "EntryPoint"),
        ("%main \"main\"", "%main \"main\" %a", "EntryPoint"),
        ("LocalSize 8", "LocalSize 4", "ExecutionMode"),
        ("OpSourceContinued \"in() {}\"", "", "Source"),
        ("a.comp", "b.comp", "String"),
        ("client vulkan100", "", "ModuleProcessed"),
    ] {
        notices(from, to, &format!("lost: a declaration of Op{opcode}"));
    }
    let more = "OpCapability Float64\nOpCapability Int64";
    notices(
        "OpCapability Float64",
        more,
        "added: a declaration of OpCapability",
    );
}

#[test]
fn notices_changes_to_declarations() {
    for (from, to, opcode) in [
        ("%unused = OpConstant %f64 0.5", "", "Constant"),
        ("%f64 0.5", "%f64 0.5000000000000001", "Constant"),
        ("%Twin2 = OpTypeStruct %u32", "", "TypeStruct"),
        (
            "OpTypeStruct %Strided",
            "OpTypeStruct %Packed",
            "TypeStruct",
        ),
        ("DontInline", "None", "Function"),
    ] {
        notices(from, to, &format!("lost: a declaration of Op{opcode}"));
    }
}

#[test]
fn notices_lost_names_and_decorations() {
    for (from, to, cause) in [
        ("OpName %sum \"sum\"", "", "an instruction of OpIAdd"),
        (
            "OpName %merged \"merged\"",
            "",
            "a name or decoration of OpPhi",
        ),
        (
            "%Pair 0 \"first\"",
            "%Pair 1 \"first\"",
            "a declaration of OpTypeStruct",
        ),
        (
            "ArrayStride 4",
            "ArrayStride 8",
            "a declaration of OpTypeArray",
        ),
        (
            "%group %sum %clamped",
            "%group %sum",
            "an instruction of OpExtInst",
        ),
        (
            "%group %Pair 1",
            "%group %Pair 0",
            "a declaration of OpTypeStruct",
        ),
    ] {
        notices(from, to, &format!("lost: {cause}"));
    }
}

#[test]
fn notices_changes_to_instructions() {
    for (from, to, cause) in [
        ("OpStore %b %two", "", "an instruction of OpStore"),
        ("OpKill", "OpReturn", "an instruction of OpKill"),
        ("SClamp", "UClamp", "an instruction of OpExtInst"),
        (" Volatile", "", "an instruction of OpLoad"),
        (
            "%sum %one %two",
            "%sum %two %one",
            "the operands of OpExtInst",
        ),
        ("%before %after", "%after %after", "the operands of OpIAdd"),
        (
            "OpStore %a %one",
            "OpStore %b %one",
            "the operands of OpStore",
        ),
        (
            "OpStore %a %merged",
            "OpStore %a %sum",
            "the operands of OpStore",
        ),
        (
            "%product %else %lost",
            "%one %else %lost",
            "the operands of OpStore",
        ),
        (
            "OpLine %file 3",
            "OpLine %file 4",
            "the line or scope of OpLoad",
        ),
    ] {
        notices(from, to, &format!("lost: {cause}"));
    }
    let twice = "OpStore %b %two\nOpStore %b %two";
    notices("OpStore %b %two", twice, "added: an instruction of OpStore");
}

#[test]
fn notices_changes_to_order_and_control_flow() {
    let (store, load) = ("OpStore %a %one", "%after = OpLoad %u32 %a Volatile");
    let (before, after) = (format!("{store}\n{load}"), format!("{load}\n{store}"));
    notices(&before, &after, "lost: the successors of OpStore");
    for (from, to, cause) in [
        ("Flatten", "None", "a hint of OpSelectionMerge"),
        (
            "DependencyLength 4",
            "DependencyLength 5",
            "a hint of OpLoopMerge",
        ),
        (
            "%large %latch",
            "%small %latch",
            "the condition of OpBranchConditional",
        ),
        ("5 %five", "6 %five", "the condition of OpSwitch"),
        (
            "%large %latch %rest",
            "%large %head %rest",
            "the successors of OpBranchConditional",
        ),
        (
            "%large %latch %rest",
            "%large %rest %latch",
            "the successors of OpBranchConditional",
        ),
    ] {
        notices(from, to, &format!("lost: {cause}"));
    }
}

const SIGNED: (&str, &str) = ("%f64 = Op", "%i32 = OpTypeInt 32 1\n%f64 = Op");

#[test]
fn notices_a_lost_bitcast_that_is_near_no_builtin() {
    let bitcast = ("OpKill", "%cast = OpBitcast %i32 %after\nOpKill");
    let loss = compare(&edited(&[SIGNED, bitcast]), &edited(&[SIGNED])).unwrap_err();
    assert_eq!(loss.cause, "lost: a bitcast of OpBitcast");
}

#[test]
fn allows_bitcasts_around_a_builtin() {
    let builtin = "%x = OpBitcast %i32 %sum\n%y = OpBitcast %i32 %one\n%z = OpBitcast %i32 %two
        %signed = OpExtInst %i32 %glsl SClamp %x %y %z\n%clamped = OpBitcast %u32 %signed";
    allows(&[
        SIGNED,
        ("%group %sum %clamped", "%group %sum %signed"),
        (
            "%clamped = OpExtInst %u32 %glsl SClamp %sum %one %two",
            builtin,
        ),
    ]);
}

#[test]
fn allows_other_ids_orders_and_spellings() {
    let bool = "%bool = OpTypeBool\n";
    allows(&[(bool, ""), ("%signature =", &format!("{bool}%signature ="))]);
    allows(&[("ma\"\nOpSourceContinued \"in", "main")]);
    allows(&[
        (
            "OpGroupDecorate %group %sum %clamped",
            "OpDecorate %sum RelaxedPrecision\nOpDecorate %clamped RelaxedPrecision",
        ),
        (
            "OpGroupMemberDecorate %group %Pair 1",
            "OpMemberDecorate %Pair 1 RelaxedPrecision",
        ),
        (
            "OpDecorate %group RelaxedPrecision\n%group = OpDecorationGroup",
            "",
        ),
    ]);
}

#[test]
fn allows_a_line_to_be_marked_before_its_function() {
    let line = "OpLine %file 3 0\n";
    allows(&[(line, ""), ("%main = ", &format!("{line}%main = "))]);
}

#[test]
fn allows_other_labels_phis_and_dead_blocks() {
    allows(&[
        ("OpName %then \"then\"\nOpName %lost \"lost\"", ""),
        (
            "%dead = OpLabel\n%lost = OpISub %u32 %one %one\nOpBranch %join",
            "",
        ),
        (
            " %lost %dead\n%same = OpPhi %u32 %sum %then %sum %else %sum %dead",
            "",
        ),
        ("%same", "%sum"),
        (
            "OpStore %a %one",
            "OpBranch %split\n%split = OpLabel\nOpStore %a %one",
        ),
    ]);
}

#[test]
fn allows_a_branch_on_a_flag_and_still_notices_a_loss_there() {
    let flag = ("%one = Op", "%true = OpConstantTrue %bool\n%one = Op");
    let guard = "OpSelectionMerge %past None\nOpBranchConditional %true %guarded %past
        %guarded = OpLabel\nOpStore %b %same\nOpBranch %past\n%past = OpLabel";
    let guard = ("OpStore %b %same", guard);
    allows(&[flag, guard]);
    let other = edited(&[flag, guard, ("OpStore %b %same", "OpStore %b %one")]);
    assert!(compare(&edited(&[]), &other).is_err());
}

#[test]
fn in_order_comparison_allows_only_other_numbers() {
    let module = edited(&[]);
    let options = spirv_syntax::AssembleOptions::default().with_preserved_numeric_ids();
    let renumbered =
        spirv_syntax::assemble_with(&MODULE.replace("%sum", "%900"), &options).unwrap();
    assert_ne!(module, renumbered);
    assert!(compare_in_order(&module, &renumbered).is_ok());
    for edit in [
        ("0.5", "0.25"),
        ("%before %after", "%after %before"),
        ("OpFunctionEnd", ""),
    ] {
        assert!(compare_in_order(&module, &edited(&[edit])).is_err());
    }
}
