//! Random SPIR-V programs, as proptest strategies.
//!
//! A strategy draws a *sketch*, a tree of steps with dice. Every sketch stands for a program, since
//! a die only ever chooses among what is legal at its place, so shrinking may cut the tree anywhere.
//! The sketch is written straight to assembly text. It never passes through the IR, and so reaches
//! shapes that our writer would not make.
//!
//! A program is valid for `spirv-val`, ends, and gives one defined result. Each of 64 invocations
//! reads its own word of the buffer at set 0, binding 0, and leaves there a hash of the values that
//! it met on its way.

mod blocks;
mod builder;
mod compute;
mod flow;
mod functions;
mod loops;
mod memory;
mod module;
mod shape;
mod shrink;
mod sketch;
mod tangle;
mod types;

use std::collections::BTreeSet;
use std::fmt;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

pub use shape::{Census, Shape};
pub use tangle::tangles;

/// The stage of a program's entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// One workgroup of 64 invocations.
    Compute,
    /// May also kill the invocation and sample images. Its index is the input at location 0.
    Fragment,
}

/// A generated module. It prints as its assembly text.
#[derive(Clone)]
pub struct Program {
    text: String,
    stage: Stage,
    shapes: BTreeSet<Shape>,
}

impl Program {
    /// The assembly text, which states its SPIR-V version.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The assembled module.
    pub fn words(&self) -> Vec<u32> {
        spirv_syntax::assemble(&self.text)
            .unwrap_or_else(|error| panic!("{error}\nin the generated program\n{}", self.text))
    }

    /// The stage of its entry point, `main`.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The shapes that it holds.
    pub fn shapes(&self) -> &BTreeSet<Shape> {
        &self.shapes
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{}", self.text)
    }
}

/// Programs of one stage.
pub fn programs_for(stage: Stage) -> impl Strategy<Value = Program> {
    shrink::Programs::new(stage)
}

/// Programs of every kind: one in six is a fragment shader, and one in six is a [tangle](tangles).
pub fn programs() -> impl Strategy<Value = Program> {
    prop_oneof![
        4 => programs_for(Stage::Compute),
        1 => programs_for(Stage::Fragment),
        1 => tangles(),
    ]
}

/// Draws number `index` of the series that `seed` names, without drawing those before it.
pub fn draw<S: Strategy>(strategy: &S, seed: u64, index: u64) -> S::Tree {
    let key = [seed, index, 0, 0].map(u64::to_le_bytes).concat();
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &key);
    let mut runner = TestRunner::new_with_rng(Config::default(), random);
    strategy
        .new_tree(&mut runner)
        .expect("the strategy rejects nothing")
}

/// The smallest value found in `tree` that still fails. Its current value must fail.
pub fn shrink<T: ValueTree>(mut tree: T, mut fails: impl FnMut(&T::Value) -> bool) -> T::Value {
    let mut smallest = tree.current();
    let mut has_next = tree.simplify();
    while has_next {
        let candidate = tree.current();
        has_next = if fails(&candidate) {
            smallest = candidate;
            tree.simplify()
        } else {
            tree.complicate()
        };
    }
    smallest
}

/// Checks `property` on `count` values, the same on every run, and panics with a shrunk failure.
pub fn check<S: Strategy, E: fmt::Display>(
    strategy: S,
    count: u32,
    property: impl Fn(&S::Value) -> Result<(), E>,
) {
    let config = Config {
        cases: count,
        failure_persistence: None,
        max_shrink_iters: 100_000,
        ..Config::default()
    };
    let random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let outcome = TestRunner::new_with_rng(config, random).run(&strategy, |value| {
        property(&value).map_err(|error| TestCaseError::fail(error.to_string()))
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}
