//! Findings as data, and the ends of a checked run. The shaders in `tests/cases/checks` cover the
//! verdicts.

use std::num::NonZeroUsize;

use ir_core::Module;
use ir_exec::{
    Bindings, Checks, CompileOptions, Error, ErrorKind, FindingKind, Invocation, Program, Resource,
    RunOptions, limits,
};

use crate::kernel;

fn checked(module: &Module, checks: Checks) -> Program {
    Program::compile_with(module, &CompileOptions::default().with_checks(checks)).unwrap()
}

fn run(module: &Module, groups: u32, data: &mut [u32]) -> Result<(), Error> {
    checked(module, Checks::Faults).dispatch([groups, 1, 1], &Bindings::new().buffer(0, 0, data))
}

fn at(workgroup: u32, local: u32) -> Option<Invocation> {
    Some(Invocation::Compute {
        workgroup: [workgroup, 0, 0],
        local: [local, 0, 0],
    })
}

#[test]
fn an_access_past_the_end_is_one_finding_and_the_run_goes_on() {
    let (module, mut data) = (kernel(4, "", "store %slot, 9u"), [0; 6]);
    let error = run(&module, 3, &mut data).unwrap_err();
    assert_eq!((error.kind(), data), (ErrorKind::Fault, [9; 6]));
    let [finding] = error.findings() else {
        panic!("{error}")
    };
    assert_eq!(finding.kind, FindingKind::OutOfBounds);
    assert_eq!(finding.variable.as_deref(), Some("data.values[6]"));
    assert_eq!(
        (finding.index, finding.bytes.clone()),
        (Some(6), Some(24..28))
    );
    // Six invocations load and store.
    assert_eq!(
        (finding.count, finding.events[0].invocation),
        (12, at(1, 2))
    );
    assert_eq!(
        finding.events[0].frames[0].ir.as_deref(),
        Some("%x:u32 = load %slot")
    );
    assert!(
        error
            .to_string()
            .contains("error[out-of-bounds]: `data.values[6]`")
    );
}

#[test]
fn threads_change_neither_the_findings_nor_the_result() {
    let module = kernel(64, "", "%y:u32 = spirv.i_add %x, 1u\nstore %slot, %y");
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(4)
        .build()
        .unwrap();
    let run = |length: usize, threads| {
        let (mut data, options) = (
            vec![5_u32; length],
            RunOptions::default().with_threads(threads),
        );
        let bindings = Bindings::new().buffer(0, 0, &mut data);
        let program = checked(&module, Checks::Faults);
        let outcome = pool.install(|| program.dispatch_with([1000, 1, 1], &bindings, &options));
        assert!(data.iter().all(|&it| it == 6));
        outcome
    };
    for length in [64_000, 50_000] {
        let outcome = run(length, NonZeroUsize::MIN);
        assert_eq!(outcome.is_ok(), length == 64_000);
        assert_eq!(run(length, NonZeroUsize::MAX), outcome);
    }
}

#[test]
fn a_race_is_found_between_slices_of_one_buffer() {
    let module = kernel(
        1,
        "%other:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(1)",
        "%to:ptr<StorageBuffer, u32> = access %other, 0u, %i
         store %to, %x",
    );
    let run = |start: usize| {
        let mut data = [1_u32, 2, 3, 4];
        let whole = Resource::buffer(&mut data);
        let bindings = Bindings::new().bind(0, 1, whole.slice(start..16).unwrap());
        checked(&module, Checks::Faults).dispatch([2, 1, 1], &bindings.bind(0, 0, whole))
    };
    assert_eq!([run(0), run(8)], [Ok(()), Ok(())]);
    let error = run(4).unwrap_err();
    let sides = error.findings()[0]
        .events
        .iter()
        .map(|it| (it.action.as_str(), it.invocation));
    assert_eq!(
        Vec::from_iter(sides),
        [("read", at(1, 0)), ("written", at(0, 0))]
    );
}

#[test]
fn a_run_that_is_stopped_keeps_its_findings() {
    let module = kernel(
        1,
        "%unset:ptr<Private, bool> = var",
        "loop [b: $B2, c: $B3] {
           $B2: { continue }
           $B3: {
             %done:bool = load %unset
             break_if %done exit_loop() next_iteration()
           }
         }",
    );
    let (mut data, options) = ([0_u32], RunOptions::default().with_step_budget(100));
    let bindings = Bindings::new().buffer(0, 0, &mut data);
    let outcome = checked(&module, Checks::Faults).dispatch_with([1; 3], &bindings, &options);
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfSteps);
    assert_eq!(error.findings()[0].variable.as_deref(), Some("unset"));
}

#[test]
fn a_nan_is_a_finding_only_when_asked_for() {
    let module = kernel(
        1,
        "!Floats = struct @Block { value: f32 @Offset(0) }
         %floats:ptr<StorageBuffer, !Floats> = var @DescriptorSet(0) @Binding(1)",
        "%to:ptr<StorageBuffer, f32> = access %floats, 0u
         %given:f32 = load %to
         %twice:f32 = spirv.f_add %given, %given
         store %to, %twice",
    );
    let cause = |checks, given: f32| {
        let (mut data, mut floats) = ([0_u32], [given]);
        let bindings = Bindings::new()
            .buffer(0, 0, &mut data)
            .buffer(0, 1, &mut floats);
        let error = checked(&module, checks).dispatch([1; 3], &bindings).err()?;
        let made = &error.findings()[0].events[1];
        Some(format!("{}: {}", made.action, made.frames[0].ir.as_ref()?))
    };
    assert_eq!(cause(Checks::Faults, f32::NAN), None);
    assert_eq!(cause(Checks::FaultsAndNan, 1.0), None);
    assert_eq!(
        cause(Checks::FaultsAndNan, f32::NAN).unwrap(),
        "first read: %given:f32 = load %to"
    );
    assert_eq!(
        cause(Checks::FaultsAndNan, f32::MAX).unwrap(),
        "made: %twice:f32 = spirv.f_add %given, %given"
    );
}

#[test]
fn findings_stop_at_their_limit() {
    let division = |at| format!("%q{at}:u32 = spirv.u_div 1u, %x\nstore %slot, %q{at}\n");
    let body = String::from_iter((0..2 * limits::FINDINGS).map(division));
    let error = run(&kernel(1, "", &body), 1, &mut [0]).unwrap_err();
    assert_eq!(error.findings().len(), limits::FINDINGS);
}

#[test]
fn a_name_stays_on_its_line() {
    let module = kernel(
        1,
        "%unset:ptr<Private, u32> = var @name(\"a\\nerror\u{1b}[2J\")",
        "%y:u32 = load %unset\nstore %slot, %y",
    );
    let text = run(&module, 1, &mut [0]).unwrap_err().findings()[0].to_string();
    assert!(text.contains(r"`a\nerror\u{1b}[2J`"), "{text}");
}
