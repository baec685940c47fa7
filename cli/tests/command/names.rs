//! Resources and constants by their names, buffers by their addresses, and what is given in vain.

use crate::Sandbox;

/// It follows `head` and then `next`, and stores that node's value times `GAIN`.
pub(crate) const CHASE: &str = r#"
OpCapability Shader
OpCapability PhysicalStorageBufferAddresses
OpMemoryModel PhysicalStorageBuffer64 GLSL450
OpEntryPoint GLCompute %main "main" %push %out
OpExecutionMode %main LocalSize 1 1 1
OpName %gain "GAIN"
OpName %out "result"
OpMemberName %Node 0 "next"
OpMemberName %Node 1 "value"
OpMemberName %Push 0 "head"
OpDecorate %gain SpecId 5
OpDecorate %Node Block
OpDecorate %Push Block
OpDecorate %Out Block
OpMemberDecorate %Node 0 Offset 0
OpMemberDecorate %Node 1 Offset 8
OpMemberDecorate %Push 0 Offset 0
OpMemberDecorate %Out 0 Offset 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%u32 = OpTypeInt 32 0
OpTypeForwardPointer %link PhysicalStorageBuffer
%Node = OpTypeStruct %link %u32
%link = OpTypePointer PhysicalStorageBuffer %Node
%Push = OpTypeStruct %link
%Out = OpTypeStruct %u32
%to_push = OpTypePointer PushConstant %Push
%to_head = OpTypePointer PushConstant %link
%to_next = OpTypePointer PhysicalStorageBuffer %link
%to_value = OpTypePointer PhysicalStorageBuffer %u32
%to_out = OpTypePointer StorageBuffer %Out
%to_result = OpTypePointer StorageBuffer %u32
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%gain = OpSpecConstant %u32 1
%push = OpVariable %to_push PushConstant
%out = OpVariable %to_out StorageBuffer
%main = OpFunction %void None %fn
%entry = OpLabel
%a = OpAccessChain %to_head %push %zero
%first = OpLoad %link %a
%b = OpAccessChain %to_next %first %zero
%second = OpLoad %link %b Aligned 8
%c = OpAccessChain %to_value %second %one
%value = OpLoad %u32 %c Aligned 4
%scaled = OpIMul %u32 %value %gain
OpStore %c %scaled Aligned 4
%d = OpAccessChain %to_result %out %zero
OpStore %d %scaled
OpReturn
OpFunctionEnd"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("chase.spvasm", CHASE);
    sandbox
}

#[test]
fn a_variable_a_block_or_its_only_member_names_a_binding() {
    let sandbox = Sandbox::new();
    for name in ["numbers", "Numbers", "values"] {
        let call = format!("run a.spvasm --buffer {name}=[6] --expect 0:0=[8] --save {name}=-");
        assert_eq!(sandbox.prints(&call), r#"{"values":[8]}"#);
    }
    let parts = [
        "\"numbres\" is given",
        "binding 0:0 (\"numbers\")",
        "is not given",
    ];
    sandbox.fails("run a.spvasm --buffer numbres=[6]", 1, &parts);
    sandbox.fails("run a.spvasm --buffer 0.0=[6]", 2, &["0:1=data.bin"]);
}

#[test]
fn addresses_lead_through_buffers_that_have_no_binding() {
    let sandbox = sandbox();
    let run = |flags: &str| format!("run chase.spvasm --buffer result=0 --spec GAIN=3 {flags}");
    let list = r#"--push {"head":"&z"} --buffer z={"next":"&a"} --buffer a={"value":7}"#;
    let saves = "--expect result=21 --save z=z.json --save a=-";
    assert_eq!(
        sandbox.prints(&run(&format!("{list} {saves}"))),
        r#"{"next":0,"value":21}"#
    );
    // An address that was saved holds again.
    sandbox.succeeds(&run(
        "--buffer a=u32:[0,0,2] --buffer z=z.json --push &z --expect result=6",
    ));
    let within = r#"--push &pool --buffer pool=u64:["&pool+16",0,0,5] --expect result=15"#;
    assert_eq!(sandbox.succeeds(&run(within)).stderr, "");
    sandbox.fails(&run("--push &absent"), 1, &["\"absent\"", "no such buffer"]);
    sandbox.fails(
        &run(r#"--push &a --buffer a={"value":"&a"}"#),
        1,
        &["goes in a pointer"],
    );
}

#[test]
fn a_constant_is_set_by_its_name() {
    let sandbox = sandbox();
    let convert = |key| sandbox.prints(&format!("convert chase.spvasm --spec {key}=9"));
    assert_eq!(convert("GAIN"), convert("5"));
    sandbox.fails("run chase.spvasm --spec gain=2", 1, &["only [\"GAIN\"]"]);
}

#[test]
fn what_is_surplus_or_repeated_gets_a_warning() {
    let sandbox = Sandbox::new();
    let run = |flags| format!("run a.spvasm --buffer 0:0=[6] --expect 0:0=[8] {flags}");
    assert_eq!(sandbox.succeeds(&run("")).stderr, "");
    for (flags, cause) in [
        (
            "--buffer 0:7=[1]",
            "binding 0:7 is given, but the shader does not use it",
        ),
        ("--image 1:0=zeros:2x2", "binding 1:0 is given, but"),
        (
            "--buffer numbers=[27]",
            "given 2 times, and the shader gets only the first",
        ),
        ("--save 0:0=a.bin --save 0:0=a.bin", "saved to again"),
        ("--push {}", "the shader uses none"),
        ("--sampler nearest", "the shader uses none"),
        ("--sampler 0:0=nearest", "has none there"),
    ] {
        let errors = sandbox.succeeds(&run(flags)).stderr;
        assert!(
            errors.starts_with("warning") && errors.contains(cause),
            "{errors}"
        );
    }
}

#[test]
fn an_input_that_the_shader_does_not_read_gets_a_warning() {
    let sandbox = Sandbox::new();
    let shader = "shir 1
        %turn:ptr<Input, mat2x2<f32>> = var @Location(1)
        %color:ptr<Output, vec2<f32>> = var @Location(0)
        %main = @fragment func():void { $B1: {
          %1:ptr<Input, vec2<f32>> = access %turn, 1u
          %2:vec2<f32> = load %1
          store %color, %2
        } }";
    sandbox.write("turn.shir", shader);
    let draw = "draw turn.shir --size 1x1 -o out.png --input 1=0 --input 2=1";
    assert_eq!(sandbox.succeeds(draw).stderr, "");
    for location in [0, 3] {
        let errors = sandbox
            .succeeds(&format!("{draw} --input {location}=1"))
            .stderr;
        assert!(errors.contains("reads none there"), "{errors}");
    }
}
