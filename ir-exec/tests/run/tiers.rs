//! A long run moves from the interpreter to unrolled or native code, and no bit may change.

use ir_exec::{Backend, Bindings, CompileOptions, Program};

use crate::kernel;

/// The short loop is unrolled only in a later form, where its exponents become constants.
const BODY: &str = "
    %start:f32 = spirv.convert_u_to_f %x
    %sum:f32 = loop 0u, 0.0f [b: $B2, c: $B3] {
      $B2 (%k:u32, %so_far:f32): { continue }
      $B3: {
        %exponent:f32 = spirv.convert_u_to_f %k
        %base:f32 = spirv.f_mul %start, 0.00037f
        %power:f32 = pow %base, %exponent
        %more:f32 = spirv.f_add %so_far, %power
        %next:u32 = spirv.add %k, 1u
        %done:bool = spirv.i_equal %next, 6u
        break_if %done exit_loop(%more) next_iteration(%next, %more)
      }
    }
    %bits:u32 = spirv.bitcast %sum
    store %slot, %bits";

#[test]
fn a_long_run_gives_the_bits_of_many_short_ones() {
    let (module, input) = (
        kernel(64, "", BODY),
        Vec::from_iter((0..1 << 20).map(|it| 1 + it % 4_096)),
    );
    let compile = |backend| {
        Program::compile_with(&module, &CompileOptions::default().with_backend(backend)).unwrap()
    };
    let run = |program: &Program, input: &[u32]| {
        let mut data = input.to_vec();
        program
            .dispatch(
                [input.len() as u32 / 64, 1, 1],
                &Bindings::new().buffer(0, 0, &mut data),
            )
            .unwrap();
        data
    };
    let short = run(&compile(Backend::Interpreter), &input[..4_096]);
    let sum = (0..6)
        .map(|it| (4_096.0 * 0.000_37_f32).powi(it))
        .sum::<f32>();
    assert!((f32::from_bits(short[4_095]) - sum).abs() < 1e-4);
    let backends = [
        Backend::Auto,
        Backend::Interpreter,
        Backend::Native,
        Backend::NativeAvx2,
    ];
    for backend in backends.into_iter().filter(|it| it.is_available()) {
        let program = compile(backend);
        // The first changes its form on the way, and the others start in the later one.
        for len in [input.len(), input.len(), 4_096] {
            assert!(
                run(&program, &input[..len])
                    .chunks(4_096)
                    .all(|it| it == short),
                "{backend:?}"
            );
        }
    }
}
