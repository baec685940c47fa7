use ir_exec::{Bindings, CompileOptions, ErrorKind, Program, RunOptions, limits};

use crate::{kernel, programs};

#[test]
fn out_of_bounds_reads_give_zero_and_writes_are_dropped() {
    let module = kernel(
        64,
        "",
        "%far:ptr<StorageBuffer, u32> = access %data, 0u, %x
         %y:u32 = load %far
         store %far, 9u
         %z:u32 = spirv.add %y, 1u
         store %slot, %z",
    );
    for program in programs(&module, &CompileOptions::default()) {
        // Four times each of the last three wraps around to an offset inside the buffer.
        let mut memory = [77, 5, 6, 1 << 30, 1 << 31, 3 << 30, 77, 77];
        let bindings = Bindings::new().buffer::<u32>(0, 0, &mut memory[1..6]);
        program
            .dispatch([9, 1, 1], &bindings)
            .unwrap_or_else(|it| panic!("{it}"));
        assert_eq!([memory[0], memory[6], memory[7]], [77; 3]);
        assert_eq!(memory[2..6], [1; 4]);
    }
}

#[test]
fn only_a_buffers_last_array_runs_on_to_the_buffers_end() {
    let module = kernel(
        1,
        "!pair = array<u32, 2u> @ArrayStride(4)
         !Pairs = struct @Block { first: !pair @Offset(4), last: !pair @Offset(12) }
         %pairs:ptr<StorageBuffer, !Pairs> = var @DescriptorSet(0) @Binding(0)",
        "%in_first:ptr<StorageBuffer, u32> = access %pairs, 0u, %x
         store %in_first, 8u
         %in_last:ptr<StorageBuffer, u32> = access %pairs, 1u, %x
         store %in_last, 9u",
    );
    for program in programs(&module, &CompileOptions::default()) {
        for (index, right) in [(2, [2, 0, 0, 0, 0, 9, 0]), (3, [3, 0, 0, 0, 0, 0, 0])] {
            let mut memory: [u32; 7] = [index, 0, 0, 0, 0, 0, 0];
            program
                .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut memory[..6]))
                .unwrap();
            assert_eq!(memory, right);
        }
    }
}

#[test]
fn a_wide_step_of_a_pointer_does_not_wrap_around() {
    let module = kernel(
        1,
        "!stepping = ptr<StorageBuffer, u32> @ArrayStride(4)",
        "%start:!stepping = access %data, 0u, 0u
         %wide:i64 = spirv.s_convert %x
         %far:i64 = spirv.add %wide, 4294967296i64
         %near:!stepping = spirv.ptr_access_chain %start, %wide
         %beyond:!stepping = spirv.ptr_access_chain %start, %far
         store %near, 8u
         store %beyond, 9u",
    );
    for program in programs(&module, &CompileOptions::default()) {
        let mut data = [1_u32, 0];
        program
            .dispatch([1, 1, 1], &Bindings::new().buffer(0, 0, &mut data))
            .unwrap();
        assert_eq!(data, [1, 8]);
    }
}

#[test]
fn division_never_traps() {
    let module = kernel(
        2,
        "",
        "%a:u32 = spirv.s_div 2147483648u, %x
         %b:u32 = spirv.s_mod %a, %x
         %c:u32 = spirv.u_div %b, %x
         %d:u32 = spirv.u_mod %c, %x
         %odd:u32 = spirv.bitwise_or %d, 1u
         store %slot, %odd",
    );
    for program in programs(&module, &CompileOptions::default()) {
        let mut data = [0, u32::MAX];
        let bindings = Bindings::new().buffer(0, 0, &mut data);
        program.dispatch([1, 1, 1], &bindings).unwrap();
        assert_eq!(data[0] % 2, 1);
    }
}

#[test]
fn the_step_budget_ends_a_loop() {
    let module = kernel(
        1,
        "",
        "loop %x [b: $B2, c: $B3] {
           $B2 (%left:u32): {
             store %slot, %left
             continue
           }
           $B3: {
             %next:u32 = spirv.sub %left, 2u
             %done:bool = spirv.i_equal %next, 0u
             break_if %done exit_loop() next_iteration(%next)
           }
         }",
    );
    let options = RunOptions::default().with_step_budget(1000);
    for program in programs(&module, &CompileOptions::default()) {
        let run = |start: u32| {
            let mut data = [start];
            let bindings = Bindings::new().buffer(0, 0, &mut data);
            let outcome = program.dispatch_with([1, 1, 1], &bindings, &options);
            outcome.map_err(|it| it.kind())
        };
        assert_eq!(run(1800), Ok(()));
        assert_eq!(run(1801), Err(ErrorKind::OutOfSteps));
    }
}

#[test]
fn a_missing_or_read_only_binding_is_named_before_the_run() {
    let module = kernel(
        1,
        "%other:ptr<StorageBuffer, !Data> = var @DescriptorSet(2) @Binding(5)",
        "store %slot, 1u
         %there:ptr<StorageBuffer, u32> = access %other, 0u, 0u
         store %there, 1u",
    );
    let program = Program::compile(&module).unwrap();
    let mut data = [0u32];
    let missing = Bindings::new().buffer(0, 0, &mut data);
    for bindings in [missing.clone(), missing.read_only_buffer(2, 5, &[0u32])] {
        let error = program.dispatch([1, 1, 1], &bindings).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Binding);
        assert!(error.to_string().contains("2:5"), "{error}");
    }
    assert_eq!(data, [0]);
}

#[test]
fn what_cannot_run_is_refused_when_it_is_compiled() {
    let huge = |class: &str| {
        kernel(
            1,
            &format!("%huge:ptr<{class}, array<u32, 1000000000u>> = var"),
            &format!(
                "%there:ptr<{class}, u32> = access %huge, %x
                 store %there, 1u
                 %here:ptr<{class}, u32> = access %huge, %i
                 %y:u32 = load %here
                 store %slot, %y"
            ),
        )
    };
    let clock = "%time:u64 = spirv.read_clock_khr 3u
                 %low:u32 = spirv.u_convert %time
                 store %slot, %low";
    let crowd = kernel(limits::WORKGROUP_INVOCATIONS + 1, "", "");
    for (module, kind, cause) in [
        (huge("Workgroup"), ErrorKind::Limit, "bytes"),
        (huge("Private"), ErrorKind::Limit, "bytes"),
        (crowd, ErrorKind::Limit, "invocations"),
        (
            kernel(1, "", clock),
            ErrorKind::Unsupported,
            "OpReadClockKHR",
        ),
    ] {
        let error = Program::compile(&module).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}
