//! A round trip keeps the meaning of generated programs and of the runnable cases.

use tests::cases::{self, Case};
use tests::generator::{Stage, check, programs_for, tangles};
use tests::properties::check_all;

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

#[test]
fn compute_programs_keep_every_property() {
    check(programs_for(Stage::Compute), 400, |program| {
        check_all(&program.words())
    });
}

#[test]
fn fragment_programs_keep_every_property() {
    check(programs_for(Stage::Fragment), 150, |program| {
        check_all(&program.words())
    });
}

#[test]
fn tangles_keep_every_property() {
    check(tangles(), 1000, |program| check_all(&program.words()));
}

fn check_cases(cases: impl IntoIterator<Item = Case>) {
    let failures = cases.into_iter().filter_map(|case| {
        let error = check_all(&case.words).err()?;
        Some(format!("{}: {error}\n", case.name))
    });
    let failures = String::from_iter(failures);
    assert!(failures.is_empty(), "{failures}");
}

/// The evaluator's own tests show that its result for each case is the expected one.
#[test]
fn control_flow_cases_keep_every_property() {
    check_cases(
        cases::control_flow()
            .into_iter()
            .filter(|case| case.expected.is_some()),
    );
}

#[test]
fn programs_that_once_failed_keep_every_property() {
    check_cases(cases::found());
}
