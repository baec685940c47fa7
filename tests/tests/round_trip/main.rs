//! What the reader and the writer promise together, each behaviour on its own.

mod carried_values;
mod declarations;
mod kill;
mod refusals;
mod shapes;
mod signedness;
mod trailing_return;

use ir_core::{Module, Opcode};
use spirv_syntax::binary::Instructions;

/// A fragment shader's text. `preamble` holds annotations and then declarations, split by `--`.
/// `body` follows the entry block's label, and may end `main` and go on to another function.
fn shader(preamble: &str, body: &str) -> String {
    let (annotations, declarations) = preamble.split_once("--").unwrap_or(("", preamble));
    format!(
        r#"; Version: 1.3
        OpCapability Shader
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main"
        OpExecutionMode %main OriginUpperLeft
        {annotations}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %u32 = OpTypeInt 32 0
        %main_type = OpTypeFunction %void
        %yes = OpConstantTrue %bool
        %one = OpConstant %u32 1
        %two = OpConstant %u32 2
        {declarations}
        %main = OpFunction %void None %main_type
        %entry = OpLabel
        {body}
        OpFunctionEnd"#
    )
}

fn assemble(text: &str) -> Vec<u32> {
    spirv_syntax::assemble(text).unwrap()
}

/// Reads a valid shader, and checks that its second trip gives the same words as its first.
fn read(preamble: &str, body: &str) -> Module {
    let module = spirv_reader::read(&assemble(&shader(preamble, body))).unwrap();
    let first = write(&module);
    assert_eq!(write(&spirv_reader::read(&first).unwrap()), first);
    module
}

fn write(module: &Module) -> Vec<u32> {
    ir_core::validate(module).unwrap();
    spirv_writer::write(module).unwrap()
}

/// The operand words of each written instruction with this opcode.
fn written(module: &Module, opcode: Opcode) -> Vec<Vec<u32>> {
    let words = write(module);
    let matching = Instructions::new(&words)
        .map(Result::unwrap)
        .filter(|inst| inst.opcode == opcode);
    matching.map(|inst| inst.words.to_vec()).collect()
}

/// The opcodes that the last function is written as, between its first label and its end.
fn written_body(module: &Module) -> String {
    let words = write(module);
    let all: Vec<_> = Instructions::new(&words)
        .map(|inst| inst.unwrap().opcode)
        .collect();
    let function = all
        .rsplit(|&opcode| opcode == Opcode::Function)
        .next()
        .unwrap();
    let body = function
        .iter()
        .skip_while(|&&opcode| opcode != Opcode::Label)
        .skip(1);
    let names = body
        .take_while(|&&opcode| opcode != Opcode::FunctionEnd)
        .map(|it| it.name().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

/// The last function's text on one line, without its signature and comments.
fn printed_body(module: &Module) -> String {
    let text = module.to_string();
    let lines = text.rsplit("func(").next().unwrap().lines().skip(2);
    let lines: Vec<_> = lines
        .map(|line| line.split("  #").next().unwrap().trim())
        .collect();
    lines[..lines.len() - 2].join(" ")
}
