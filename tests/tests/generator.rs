//! The generator reaches every shape, and its programs are worth running.

use std::collections::BTreeSet;

use proptest::strategy::ValueTree;
use tests::evaluator::evaluate;
use tests::generator::{Census, Program, Shape, check, draw, programs, shrink};

fn series(count: u64) -> impl Iterator<Item = Program> {
    let strategy = programs();
    (0..count).map(move |index| draw(&strategy, 0, index).current())
}

/// `cargo test -p tests --test generator -- --nocapture` shows the table.
#[test]
fn no_shape_is_dead() {
    let mut census = Census::default();
    series(1000).for_each(|program| census.add(&program));
    println!("{census}");
    let rare = Vec::from_iter(Shape::ALL.iter().filter(|&&shape| census.count(shape) < 3));
    assert!(rare.is_empty(), "{rare:?} hardly occur");
}

#[test]
fn programs_end_with_a_defined_result() {
    check(programs(), 300, |program| {
        evaluate(&program.words()).map(drop)
    });
}

#[test]
fn invocations_get_different_results() {
    let varied = series(200).filter(|program| {
        let outcome = evaluate(&program.words()).unwrap();
        outcome.words != Vec::from_iter(0..64) && BTreeSet::from_iter(outcome.words).len() > 32
    });
    assert!(varied.count() > 180);
}

#[test]
fn a_seed_names_one_program() {
    let text = |seed, index| draw(&programs(), seed, index).current().text().to_owned();
    assert_eq!(text(5, 9), text(5, 9));
    assert_ne!(text(5, 9), text(6, 9));
    assert_ne!(text(5, 9), text(5, 10));
}

#[test]
fn large_programs_shrink_to_a_page() {
    let strategy = programs();
    let length = |program: &Program| program.text().lines().count();
    for shape in [
        Shape::RejoinInContinue,
        Shape::ConditionalFallthrough,
        Shape::PointerEscapes,
    ] {
        let holds = |program: &Program| program.shapes().contains(&shape);
        let mut trees = (0..1000).map(|index| draw(&strategy, 0, index));
        let large = trees.find(|tree| holds(&tree.current()) && length(&tree.current()) > 500);
        let small = shrink(large.unwrap(), holds);
        assert!(holds(&small) && length(&small) < 90, "{shape:?}: {small:?}");
    }
}
