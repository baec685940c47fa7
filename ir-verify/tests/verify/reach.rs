//! The inputs get past guards, and what they cannot reach or run is said.

use std::num::NonZeroU32;

use ir_exec::{Program, RunOptions};
use ir_verify::{ObstacleKind, Options, Place, Verdict};

use crate::{agree, differ, kernel, module, obstacle, report, report_with, when};

fn guarded(before: &str, condition: &str, stored: u32) -> String {
    kernel(
        "",
        &format!(
            "{before}; {}",
            when(condition, &format!("store %whole, {stored}u"))
        ),
    )
}

#[test]
fn guards_are_passed() {
    for (before, condition) in [
        ("", "spirv.u_less_than %i, %count"),
        ("", "spirv.i_equal %n, 123456789u"),
        (
            "%1:u32 = spirv.add %count, 77000u",
            "spirv.i_equal %1, 90001u",
        ),
        (
            "%1:f32 = spirv.f_mul %a, 0.001f",
            "spirv.f_ord_greater_than %1, 50.0f",
        ),
        ("", "spirv.i_equal %i, 700u"),
    ] {
        differ(
            &guarded(before, condition, 1000),
            &guarded(before, condition, 1001),
            "A gives 1000, and B gives 1001",
        );
    }
}

#[test]
fn a_bound_that_is_off_by_one_is_caught() {
    let bounded = |test| guarded("", &format!("spirv.{test} %n, 5000u"), 1000);
    differ(
        &bounded("u_less_than"),
        &bounded("u_less_than_equal"),
        "B gives 1000",
    );
}

#[test]
fn a_branch_that_only_b_has_is_tried() {
    let plain = kernel("", "store %whole, 7u");
    let special = kernel(
        "",
        &format!(
            "store %whole, 7u; {}",
            when("spirv.i_equal %count, 4242u", "store %whole, 8u")
        ),
    );
    differ(&plain, &special, "A gives 7, and B gives 8");
}

#[test]
fn an_array_grows_to_meet_its_index() {
    let far = |stored| {
        kernel(
            "",
            &format!(
                "%1:u32 = spirv.add %i, 30000u; %2:ptr<StorageBuffer, u32> = access %data, 0u, %1, 5u; store %2, {stored}u"
            ),
        )
    };
    differ(&far(1000), &far(1001), "records[30000].whole");
}

#[test]
fn code_that_cannot_run_is_counted() {
    let never = when(
        "spirv.u_less_than %n, 0u",
        "%1:u32 = spirv.add %n, 1u; store %whole, %1",
    );
    let shader = kernel("", &format!("store %real, %a; {never}"));
    let entry = agree(&shader, &shader);
    let reach = &entry.reach()[0];
    assert_eq!(reach.instructions - reach.reached, 2);
    assert_eq!(reach.missed, ["in function \"main\""]);
}

fn looping(end: &str) -> String {
    let code = format!(
        "%r:u32 = loop 0u [b: $L, c: $C] {{; $L (%x:u32): {{
           %done:bool = spirv.i_equal %x, {end}; branch_if %done exit_loop(%x); continue; }}
         $C: {{; %y:u32 = spirv.add %x, 2u; next_iteration %y; }}; }}; store %whole, %r"
    );
    kernel("", &code)
}

#[test]
fn a_long_loop_gets_more_steps() {
    differ(
        &looping("40000u"),
        &looping("40002u"),
        "A gives 40000, and B gives 40002",
    );
}

#[test]
fn a_loop_that_never_ends_is_not_passed() {
    assert_eq!(
        obstacle(&looping("1u"), &looping("1u")),
        ObstacleKind::OutOfSteps
    );
    differ(&looping("2u"), &looping("1u"), "and B not within");
}

#[test]
fn shaders_that_can_write_nothing_agree_with_a_warning() {
    let (silent, writing) = (
        module(&kernel("", "")),
        module(&kernel("", "store %whole, %n")),
    );
    let report = ir_verify::verify(&silent, &silent, &Options::default());
    assert!(report.agrees() && report.entry_points()[0].warnings()[0].contains("neither has"));
    assert!(!ir_verify::verify(&silent, &writing, &Options::default()).agrees());
    assert!(!ir_verify::verify(&writing, &silent, &Options::default()).agrees());
}

#[test]
fn code_that_ran_only_without_ending_is_not_passed() {
    let shader = kernel(
        "",
        "%odd:u32 = spirv.bitwise_and %n, 1u
         %hangs:bool = spirv.i_equal %odd, 1u
         if %hangs [t: $B12, f: $B13] {
           $B12: {
             loop [b: $B14, c: $B15] {
               $B14: {
                 store %whole, 1u
                 continue
               }
               $B15: { next_iteration }
             }
             unreachable
           }
           $B13: { exit_if }
         }
         store %whole, 7u",
    );
    assert_eq!(obstacle(&shader, &shader), ObstacleKind::OutOfSteps);
}

#[test]
fn inputs_on_which_a_does_not_end_are_told() {
    let shader = looping("%count");
    let entry = agree(&shader, &shader);
    assert!(
        entry
            .warnings()
            .iter()
            .any(|it| it.contains("were not compared"))
    );
}

#[test]
fn what_compares_nothing_is_not_passed() {
    let unreached = guarded("", "spirv.u_less_than %n, 0u", 1);
    assert_eq!(
        obstacle(&unreached, &unreached),
        ObstacleKind::NothingWritten
    );
    let geometry = "%main = @geometry func():void { $B1: { ret } }";
    assert_eq!(obstacle(geometry, geometry), ObstacleKind::Refused);
    assert!(!ir_verify::verify(&module(""), &module(""), &Options::default()).agrees());
}

#[test]
fn the_seed_decides_the_inputs_and_the_effort_their_count() {
    let shader = kernel("", "store %whole, %n");
    let count = |options| {
        let entry = report_with(&shader, &shader, &options);
        (entry.rounds(), entry.numbers_compared())
    };
    let usual = count(Options::default());
    assert_eq!(count(Options::default()), usual);
    assert_ne!(count(Options::default().with_seed(1)), usual);
    assert!(count(Options::default().with_effort(NonZeroU32::new(3).unwrap())).0 > 2 * usual.0);
}

#[test]
fn the_inputs_of_a_difference_show_it_again() {
    let shaders = [1000, 1001].map(|it| guarded("", "spirv.i_equal %count, 99u", it));
    let entry = report(&shaders[0], &shaders[1]);
    let Verdict::Differs(difference) = entry.verdict() else {
        panic!("{:?}", entry.verdict());
    };
    assert!(matches!(
        difference.place(),
        Some(Place::Descriptor {
            set: 0,
            binding: 0,
            ..
        })
    ));
    for (shader, number) in shaders.iter().zip(difference.numbers().unwrap()) {
        let mut memory = difference.inputs().unwrap().clone();
        let program = Program::compile(&module(shader)).unwrap();
        memory.run(&program, &RunOptions::default()).unwrap();
        assert_eq!(number.ty().read(&memory.parts()[0].bytes()[20..]), number);
    }
}
