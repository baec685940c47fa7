//! Shrinks a sketch until no single edit keeps the failure.
//!
//! proptest's own shrinking passes over a list once, and cannot lift a body out of its construct.

use proptest::prelude::*;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;

use super::sketch::{Body, Dice, sketches};
use super::{Program, Stage, functions};

#[derive(Debug)]
pub(super) struct Programs {
    stage: Stage,
    sketches: BoxedStrategy<Body>,
}

impl Programs {
    pub(super) fn new(stage: Stage) -> Self {
        Self {
            stage,
            sketches: sketches(),
        }
    }
}

impl Strategy for Programs {
    type Tree = Shrinker;
    type Value = Program;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let sketch = self.sketches.new_tree(runner)?.current();
        let program = functions::write_program(&sketch, self.stage);
        Ok(Shrinker {
            failing: (sketch, program),
            trial: None,
            edit: 0,
            has_shrunk: false,
        })
    }
}

pub(super) struct Shrinker {
    failing: (Body, Program),
    trial: Option<(Body, Program)>,
    /// The number of the edit that `trial` holds.
    edit: usize,
    /// Whether this pass over the edits has kept any.
    has_shrunk: bool,
}

impl Shrinker {
    fn next_trial(&mut self) -> bool {
        loop {
            let mut sketch = self.failing.0.clone();
            let mut edit = NthEdit(self.edit);
            if edit.cut(&mut sketch) || edit.zero_all(&mut sketch) {
                let program = functions::write_program(&sketch, self.failing.1.stage);
                if program.text == self.failing.1.text {
                    self.failing.0 = sketch;
                    continue;
                }
                self.trial = Some((sketch, program));
                return true;
            }
            if !std::mem::take(&mut self.has_shrunk) {
                return false;
            }
            self.edit = 0;
        }
    }
}

impl ValueTree for Shrinker {
    type Value = Program;

    fn current(&self) -> Program {
        self.trial.as_ref().unwrap_or(&self.failing).1.clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            self.failing = trial;
            self.has_shrunk = true;
        }
        self.next_trial()
    }

    fn complicate(&mut self) -> bool {
        self.edit += 1;
        self.trial.take().is_some() && self.next_trial()
    }
}

/// Counts down over the possible edits, and makes the one at which it reaches zero. Every edit
/// removes a node or zeroes a face, so shrinking ends.
struct NthEdit(usize);

impl NthEdit {
    fn is_due(&mut self) -> bool {
        self.0 = self.0.wrapping_sub(1);
        self.0 == usize::MAX
    }

    fn cut(&mut self, body: &mut Body) -> bool {
        for at in 0..body.steps.len() {
            if self.is_due() {
                body.steps.remove(at);
                return true;
            }
            for inner in 0..body.steps[at].bodies.len() {
                if self.is_due() {
                    let lifted = body.steps[at].bodies.remove(inner).steps;
                    body.steps.splice(at..=at, lifted);
                    return true;
                }
                if self.is_due() {
                    body.steps[at].bodies.remove(inner);
                    return true;
                }
            }
        }
        body.steps
            .iter_mut()
            .flat_map(|step| &mut step.bodies)
            .any(|inner| self.cut(inner))
    }

    fn zero_all(&mut self, body: &mut Body) -> bool {
        self.zero(&mut body.dice)
            || body.steps.iter_mut().any(|step| {
                self.zero(&mut step.dice) || step.bodies.iter_mut().any(|body| self.zero_all(body))
            })
    }

    fn zero(&mut self, dice: &mut Dice) -> bool {
        if dice.faces.iter().any(|&face| face != 0) && self.is_due() {
            *dice = Dice::default();
            return true;
        }
        let face = dice
            .faces
            .iter_mut()
            .find(|face| **face != 0 && self.is_due());
        face.map(|face| *face = 0).is_some()
    }
}
