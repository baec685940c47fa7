//! Small shaders whose right results are worked out here. `cargo xtask amber` and `pictures` cover
//! the instruction set.

mod admission;
mod checks;
mod compute;
mod constant_operands;
mod floats;
mod graphics;
mod ml;
mod print;
mod progress;
mod quads;
mod safety;
mod tiers;
mod widths;

use ir_core::Module;
use ir_exec::{Backend, CompileOptions, Program};

fn module(text: &str) -> Module {
    let module = ir_core::parse(&format!("shir 1\nspirv 1.3\n{text}"));
    let module = module.unwrap_or_else(|error| panic!("{error}"));
    ir_core::validate(&module).unwrap_or_else(|error| panic!("{error}"));
    module
}

/// A compute shader in which `%i` is the invocation, `%slot` its word of the buffer `%data` at 0:0,
/// and `%x` what that holds.
fn kernel(size: u32, globals: &str, body: &str) -> Module {
    module(&format!(
        "!words = runtime_array<u32> @ArrayStride(4)
         !Data = struct @Block {{ values: !words @Offset(0) }}
         %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
         %id:ptr<Input, vec3<u32>> = var @BuiltIn(GlobalInvocationId)
         {globals}
         %main = @compute @workgroup_size({size}u, 1u, 1u) func():void {{ $B1: {{
           %ids:vec3<u32> = load %id
           %i:u32 = spirv.composite_extract %ids, 0
           %slot:ptr<StorageBuffer, u32> = access %data, 0u, %i
           %x:u32 = load %slot
           {body}
         }} }}"
    ))
}

/// The module compiled with and without the optimiser, which could hide a fault or cause one, for
/// each build of the interpreter's kernels and each instruction set of native code.
fn programs(module: &Module, options: &CompileOptions) -> Vec<Program> {
    let mut all = Vec::new();
    for optimize in [false, true] {
        for (backend, portable) in [
            (Backend::Interpreter, false),
            (Backend::Interpreter, true),
            (Backend::Native, false),
            (Backend::NativeAvx2, false),
        ] {
            let options = options
                .clone()
                .with_optimization(optimize)
                .with_portable_kernels(portable);
            match Program::compile_with(module, &options.with_backend(backend)) {
                Err(_) if !backend.is_available() => {}
                Err(error) if error.to_string().contains("subgroups of more than 32") => {}
                program => all.push(program.unwrap()),
            }
        }
    }
    all
}
