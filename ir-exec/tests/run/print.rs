//! `debugPrintfEXT`

use std::sync::OnceLock;

use ir_core::Module;
use ir_exec::{Bindings, Checks, CompileOptions, Printout, Program, RunOptions, limits};

use crate::{kernel, programs};

/// Each of `calls` is a format and its arguments.
fn printing(size: u32, calls: &[(&str, &str)]) -> Module {
    let mut globals = String::from("^printf = spirv.ext_inst_import \"NonSemantic.DebugPrintf\"\n");
    let mut body = String::new();
    for (at, (format, args)) in calls.iter().enumerate() {
        globals += &format!("^format{at} = spirv.string \"{format}\"\n");
        body += &format!(
            "%printed{at}:void = spirv.ext_inst ^printf, DebugPrintf, ^format{at}{args}\n"
        );
    }
    kernel(size, &globals, &body)
}

fn printout(program: &Program, groups: u32) -> Printout {
    let (kept, mut data) = (OnceLock::new(), vec![0_u32; 1 << 16]);
    let printer = |it: &Printout| kept.set(it.clone()).unwrap();
    let options = RunOptions::default().with_printer(&printer);
    let bindings = Bindings::new().buffer(0, 0, &mut data);
    program
        .dispatch_with([groups, 1, 1], &bindings, &options)
        .unwrap();
    kept.into_inner().unwrap()
}

#[test]
fn the_first_messages_come_in_the_order_of_invocations() {
    let module = printing(48, &[("first %u", ", %i"), ("second %u", ", %i")]);
    let mut all = programs(&module, &CompileOptions::default());
    all.push(
        Program::compile_with(
            &module,
            &CompileOptions::default().with_checks(Checks::Faults),
        )
        .unwrap(),
    );
    for program in all {
        let printout = printout(&program, 1000);
        let right = (0..).flat_map(|it| [format!("first {it}"), format!("second {it}")]);
        assert!(
            printout
                .messages()
                .map(|it| it.1)
                .eq(right.take(limits::PRINTED_MESSAGES))
        );
        assert_eq!(printout.omitted(), 96_000 - limits::PRINTED_MESSAGES as u64);
    }
}

#[test]
fn formats_are_those_of_c_and_of_the_extension() {
    let long = "x".repeat(2 * limits::MESSAGE_BYTES);
    let cases = [
        (
            "%d %i %u %x %04X %o",
            ", -3i, 4294967295u, -1i, 255u, 255u, 8u",
            "-3 -1 4294967295 ff 00FF 10",
        ),
        (
            "%f %.2e %g %+6.1f %a",
            ", 1.5f, 1250.0f, 0.0001f, 2.25f, 3.0f",
            "1.500000 1.25e+03 0.0001   +2.2 0x1.8p+1",
        ),
        (
            "(%1.1v3f) [%v2d]",
            ", vec3<f32>(1.0f, 2.0f, 3.0f), vec2<i32>(-1i, 2i)",
            "(1.0, 2.0, 3.0) [-1, 2]",
        ),
        (
            "%lu %lx %ul %ld",
            ", 5000000000u64, 5000000000u64, 255u64, -5000000000i64",
            "5000000000 12a05f200 ff -5000000000",
        ),
        (
            "%f %f %d %u",
            ", 0.5h, 0.1f64, -2i8, true",
            "0.500000 0.100000 -2 1",
        ),
        ("%x %f", ", 1.0f, 7u", "3f800000 7.000000"),
        (
            "100%% %s %n %999999d %d %d %",
            ", 1i",
            "100% %s %n %999999d 1 %d %",
        ),
        (&long, "", &long[..limits::MESSAGE_BYTES]),
    ];
    let module = printing(1, &cases.map(|it| (it.0, it.1)));
    let printout = printout(&Program::compile(&module).unwrap(), 1);
    assert_eq!(
        Vec::from_iter(printout.messages().map(|it| it.1)),
        cases.map(|it| it.2)
    );
}
