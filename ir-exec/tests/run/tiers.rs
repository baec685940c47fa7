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

/// The buffer after one workgroup of 64, which must be the same on each back end.
fn on_every_backend(body: &str, input: [u32; 64]) -> [u32; 64] {
    let module = kernel(64, "", body);
    let backends = [Backend::Auto, Backend::Interpreter, Backend::Native];
    let mut results = backends
        .into_iter()
        .filter(|it| it.is_available())
        .map(|backend| {
            let (options, mut data) = (CompileOptions::default().with_backend(backend), input);
            let program = Program::compile_with(&module, &options).unwrap();
            program
                .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
                .unwrap();
            data
        });
    let first = results.next().unwrap();
    results.for_each(|it| assert_eq!(it, first));
    first
}

#[test]
fn a_batch_that_starts_again_in_a_later_form_writes_only_once() {
    let body = "%last:u32 = loop 0u [b: $B2, c: $B3] {
                  $B2 (%k:u32): { continue }
                  $B3: {
                    %next:u32 = spirv.add %k, 1u
                    %done:bool = spirv.i_equal %next, %x
                    break_if %done exit_loop(%next) next_iteration(%next)
                  }
                }
                %old:u32 = spirv.atomic_i_add %slot, 1u, 0u, %last";
    // In the second, the first block has gone ahead and ended when the batch proves long.
    for trips in [[2_000_000; 2], [40_000, 2_000_000]] {
        let input = std::array::from_fn(|lane| trips[lane / 32]);
        assert_eq!(on_every_backend(body, input), input.map(|it| 2 * it));
    }
}

#[test]
fn unrolling_keeps_a_write_past_an_array_dropped() {
    let body = "%array:ptr<Function, array<u32, 4u>> = var
                loop 0u [b: $B2, c: $B3] {
                  $B2 (%k:u32): {
                    %element:ptr<Function, u32> = access %array, %k
                    store %element, %x
                    continue
                  }
                  $B3: {
                    %next:u32 = spirv.add %k, 1u
                    %done:bool = spirv.i_equal %next, 6u
                    break_if %done exit_loop() next_iteration(%next)
                  }
                }
                %past:ptr<Function, u32> = access %array, 5u
                %read:u32 = load %past
                store %slot, %read";
    assert_eq!(on_every_backend(body, [9; 64]), [0; 64]);
}

#[test]
fn a_shader_that_is_too_much_native_code_is_interpreted() {
    let hop = |at: u32| {
        format!(
            "%p{at}:ptr<StorageBuffer, u32> = access %data, 0u, %v{at}\n%v{}:u32 = load %p{at}\n",
            at + 1
        )
    };
    let hops = String::from_iter((0..20_001).map(hop));
    let module = kernel(
        1,
        "",
        &format!("%v0:u32 = spirv.add %x, 1u\n{hops}store %slot, %v20001"),
    );
    let error = Program::compile_with(
        &module,
        &CompileOptions::default().with_backend(Backend::Native),
    )
    .unwrap_err();
    assert_eq!(
        error.to_string().contains("instructions in native code"),
        Backend::Native.is_available(),
        "{error}"
    );
    let mut data = [0_u32, 2, 1];
    Program::compile(&module)
        .unwrap()
        .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
        .unwrap();
    assert_eq!(data[0], 2);
}
