//! Compute modules of a given shape and any size, for tests of limits and of growth.
//!
//! Invocation `i` reads word `i` of the buffer at set 0, binding 0, and writes it back changed.
//!
//! ```
//! use tests::scale::Shape;
//!
//! assert!(Shape::Nest.words(100).len() > Shape::Nest.words(10).len());
//! ```

use std::fmt::Write;

/// What a module has many of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// If/else constructs in sequence, each ending in a phi.
    Chain,
    /// Nested ifs. The innermost value reaches the outside through a phi at each merge.
    Nest,
    /// Nested do-while loops that share one rising counter, so that the run time stays linear.
    Loops,
    /// Cases of one switch, which meet in a phi.
    Cases,
    /// Cases of one switch, each falling into the next.
    Fallthrough,
    /// Values defined inside [`ESCAPE_DEPTH`] one-trip constructs, and used after them with no phi.
    Escape,
    /// Conditional breaks with no selection merge, in one loop.
    Breaks,
    /// Functions in a call chain, each caller placed before its callee.
    Functions,
    /// Structurally distinct structs and constants, all of them used.
    Types,
    /// Dependent arithmetic instructions in one block.
    Straight,
}

/// How many constructs each value of [`Shape::Escape`] leaves.
pub const ESCAPE_DEPTH: usize = 50;

const PREAMBLE: &str = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index_in %data
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %index_in BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%main_type = OpTypeFunction %void
%unary_type = OpTypeFunction %u32 %u32
%words = OpTypeRuntimeArray %u32
%Data = OpTypeStruct %words
%ptr_Data = OpTypePointer StorageBuffer %Data
%ptr_word = OpTypePointer StorageBuffer %u32
%ptr_input = OpTypePointer Input %u32
%data = OpVariable %ptr_Data StorageBuffer
%index_in = OpVariable %ptr_input Input
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%three = OpConstant %u32 3
"#;

/// Every body starts inside `%entry` with the input in `%v0`, and ends by defining `%result`.
const ENTER: &str = "%main = OpFunction %void None %main_type
%entry = OpLabel
%index = OpLoad %u32 %index_in
%slot = OpAccessChain %ptr_word %data %zero %index
%v0 = OpLoad %u32 %slot
";
const LEAVE: &str = "OpStore %slot %result\nOpReturn\nOpFunctionEnd\n";

/// Appends one line for each format string.
macro_rules! emit {
    ($out:expr, $($line:literal),+ $(,)?) => {{
        $(writeln!($out, $line).expect("a string takes any text");)+
    }};
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 10] = [
        Self::Chain,
        Self::Nest,
        Self::Loops,
        Self::Cases,
        Self::Fallthrough,
        Self::Escape,
        Self::Breaks,
        Self::Functions,
        Self::Types,
        Self::Straight,
    ];

    /// The name in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The largest size that SPIR-V allows, for the shapes that reach a limit before the id bound.
    pub fn limit(self) -> Option<usize> {
        match self {
            Self::Nest | Self::Loops => Some(1023),
            Self::Cases | Self::Fallthrough => Some(16_383),
            // The longest possible `OpPhi`.
            Self::Breaks => Some(32_766),
            Self::Chain | Self::Escape | Self::Functions | Self::Types | Self::Straight => None,
        }
    }

    /// The module of size `n`, which is at least 1, as SPIR-V 1.6.
    pub fn words(self, n: usize) -> Vec<u32> {
        spirv_syntax::assemble(&self.assembly(n)).expect("every instruction is short enough")
    }

    /// The same module as assembly text.
    pub fn assembly(self, n: usize) -> String {
        assert!(n >= 1, "a shape's size is at least 1");
        let mut text = PREAMBLE.to_owned();
        let out = &mut text;
        if self == Self::Types {
            structs(out, n);
        }
        out.push_str(ENTER);
        match self {
            Self::Chain => chain(out, n),
            Self::Nest => nest(out, n),
            Self::Loops => loops(out, n),
            Self::Cases => cases(out, n),
            Self::Fallthrough => fallthrough(out, n),
            Self::Escape => escape(out, n),
            Self::Breaks => breaks(out, n),
            Self::Functions => emit!(out, "%result = OpFunctionCall %u32 %f0 %v0"),
            Self::Types => types(out, n),
            Self::Straight => straight(out, n),
        }
        out.push_str(LEAVE);
        if self == Self::Functions {
            callees(out, n);
        }
        text
    }
}

/// Each index below `n`, with the one after it.
fn steps(n: usize) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    (0..n).map(|i| (i, i + 1))
}

/// The label `%{name}{i - 1}`, or the entry block's for the first.
fn before(name: &str, i: usize) -> String {
    i.checked_sub(1)
        .map_or("%entry".to_owned(), |i| format!("%{name}{i}"))
}

fn chain(out: &mut String, n: usize) {
    for (i, next) in steps(n) {
        emit!(
            out,
            "%low{i} = OpBitwiseAnd %u32 %v{i} %one\n%odd{i} = OpIEqual %bool %low{i} %one",
            "OpSelectionMerge %end{i} None\nOpBranchConditional %odd{i} %then{i} %else{i}",
            "%then{i} = OpLabel\n%a{i} = OpIAdd %u32 %v{i} %v0\nOpBranch %end{i}",
            "%else{i} = OpLabel\n%b{i} = OpIAdd %u32 %v{i} %three\nOpBranch %end{i}",
            "%end{i} = OpLabel\n%v{next} = OpPhi %u32 %a{i} %then{i} %b{i} %else{i}",
        );
    }
    emit!(out, "%result = OpIAdd %u32 %v{n} %one");
}

fn nest(out: &mut String, n: usize) {
    for (i, next) in steps(n) {
        emit!(
            out,
            "%go{i} = OpINotEqual %bool %v{i} %zero",
            "OpSelectionMerge %end{i} None\nOpBranchConditional %go{i} %then{i} %end{i}",
            "%then{i} = OpLabel\n%v{next} = OpISub %u32 %v{i} %three",
        );
    }
    let (mut value, mut block) = (format!("%v{n}"), before("then", n));
    for i in (0..n).rev() {
        let header = before("then", i);
        emit!(
            out,
            "OpBranch %end{i}\n%end{i} = OpLabel",
            "%p{i} = OpPhi %u32 {value} {block} %v0 {header}",
        );
        (value, block) = (format!("%p{i}"), format!("%end{i}"));
    }
    emit!(out, "%result = OpIAdd %u32 {value} %one");
}

fn loops(out: &mut String, n: usize) {
    for (i, next) in steps(n) {
        let outer = before("head", i);
        emit!(
            out,
            "OpBranch %head{i}\n%head{i} = OpLabel",
            "%v{next} = OpPhi %u32 %v{i} {outer} %next{i} %latch{i}",
            "OpLoopMerge %end{i} %latch{i} None",
        );
    }
    emit!(out, "OpBranch %body\n%body = OpLabel");
    let mut value = format!("%v{n}");
    for i in (0..n).rev() {
        emit!(
            out,
            "OpBranch %latch{i}\n%latch{i} = OpLabel\n%next{i} = OpIAdd %u32 {value} %one",
            "%go{i} = OpULessThan %bool %next{i} %three",
            "OpBranchConditional %go{i} %head{i} %end{i}",
            "%end{i} = OpLabel\n%p{i} = OpPhi %u32 %next{i} %latch{i}",
        );
        value = format!("%p{i}");
    }
    emit!(out, "%result = OpIAdd %u32 {value} %one");
}

fn open_switch(out: &mut String, n: usize) {
    let targets: String = (0..n).map(|i| format!(" {i} %case{i}")).collect();
    emit!(
        out,
        "OpSelectionMerge %end None\nOpSwitch %v0 %end{targets}"
    );
}

fn cases(out: &mut String, n: usize) {
    open_switch(out, n);
    for i in 0..n {
        emit!(
            out,
            "%case{i} = OpLabel\n%a{i} = OpIMul %u32 %v0 %three\nOpBranch %end"
        );
    }
    let incoming: String = (0..n).map(|i| format!(" %a{i} %case{i}")).collect();
    emit!(
        out,
        "%end = OpLabel\n%result = OpPhi %u32 %v0 %entry{incoming}"
    );
}

fn fallthrough(out: &mut String, n: usize) {
    open_switch(out, n);
    let mut fallen = String::new();
    for (i, next) in steps(n) {
        emit!(
            out,
            "%case{i} = OpLabel\n%p{i} = OpPhi %u32 %v0 %entry{fallen}",
            "%a{i} = OpIAdd %u32 %p{i} %three",
        );
        if next < n {
            emit!(out, "OpBranch %case{next}");
        }
        fallen = format!(" %a{i} %case{i}");
    }
    emit!(
        out,
        "OpBranch %end\n%end = OpLabel\n%result = OpPhi %u32 %v0 %entry{fallen}"
    );
}

fn escape(out: &mut String, n: usize) {
    let is_loop = |depth: usize| depth % 2 == 1;
    for d in 0..ESCAPE_DEPTH {
        if is_loop(d) {
            emit!(
                out,
                "OpBranch %head{d}\n%head{d} = OpLabel",
                "OpLoopMerge %end{d} %latch{d} None\nOpBranch %body{d}",
            );
        } else {
            emit!(
                out,
                "OpSelectionMerge %end{d} None\nOpSwitch %zero %body{d}"
            );
        }
        emit!(out, "%body{d} = OpLabel");
    }
    for (i, next) in steps(n) {
        emit!(out, "%v{next} = OpIAdd %u32 %v{i} %three");
    }
    for d in (0..ESCAPE_DEPTH).rev() {
        emit!(out, "OpBranch %end{d}");
        if is_loop(d) {
            emit!(out, "%latch{d} = OpLabel\nOpBranch %head{d}");
        }
        emit!(out, "%end{d} = OpLabel");
    }
    emit!(out, "%sum0 = OpIAdd %u32 %v0 %one");
    for (i, next) in steps(n) {
        emit!(out, "%sum{next} = OpIAdd %u32 %sum{i} %v{next}");
    }
    emit!(out, "%result = OpIAdd %u32 %sum{n} %one");
}

fn breaks(out: &mut String, n: usize) {
    emit!(
        out,
        "OpBranch %head\n%head = OpLabel\n%a0 = OpPhi %u32 %zero %entry %a{n} %step{n}",
        "OpLoopMerge %end %step{n} None\nOpBranch %step0",
    );
    for (i, next) in steps(n) {
        emit!(
            out,
            "%step{i} = OpLabel\n%a{next} = OpIAdd %u32 %a{i} %three",
            "%stop{i} = OpUGreaterThan %bool %a{next} %v0",
            "OpBranchConditional %stop{i} %end %step{next}",
        );
    }
    let incoming: String = steps(n)
        .map(|(i, next)| format!(" %a{next} %step{i}"))
        .collect();
    emit!(
        out,
        "%step{n} = OpLabel\nOpBranch %head\n%end = OpLabel\n%result = OpPhi %u32{incoming}"
    );
}

fn callees(out: &mut String, n: usize) {
    for (i, next) in steps(n) {
        emit!(
            out,
            "%f{i} = OpFunction %u32 None %unary_type\n%arg{i} = OpFunctionParameter %u32",
            "%start{i} = OpLabel\n%a{i} = OpIAdd %u32 %arg{i} %three",
        );
        if next < n {
            emit!(
                out,
                "%r{i} = OpFunctionCall %u32 %f{next} %a{i}\nOpReturnValue %r{i}"
            );
        } else {
            emit!(out, "OpReturnValue %a{i}");
        }
        emit!(out, "OpFunctionEnd");
    }
}

fn structs(out: &mut String, n: usize) {
    for i in 0..n {
        let length = i + 4;
        emit!(
            out,
            "%length{i} = OpConstant %u32 {length}\n%Array{i} = OpTypeArray %u32 %length{i}",
            "%Struct{i} = OpTypeStruct %u32 %Array{i}\n%null{i} = OpConstantNull %Array{i}",
        );
    }
}

fn types(out: &mut String, n: usize) {
    for (i, next) in steps(n) {
        emit!(
            out,
            "%s{i} = OpCompositeConstruct %Struct{i} %length{i} %null{i}",
            "%a{i} = OpCompositeExtract %u32 %s{i} 0\n%v{next} = OpIAdd %u32 %v{i} %a{i}",
        );
    }
    emit!(out, "%result = OpIAdd %u32 %v{n} %one");
}

fn straight(out: &mut String, n: usize) {
    let operations = [
        ("OpIMul", "%three"),
        ("OpIAdd", "%one"),
        ("OpBitwiseXor", "%v0"),
    ];
    for ((i, next), (opcode, operand)) in steps(n).zip(operations.into_iter().cycle()) {
        emit!(out, "%v{next} = {opcode} %u32 %v{i} {operand}");
    }
    emit!(out, "%result = OpIAdd %u32 %v{n} %one");
}
