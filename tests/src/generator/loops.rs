//! Loops. Each has a counter, and a test of it that every trip passes.

use super::Shape;
use super::blocks::{Carries, Label, Role};
use super::builder::{Builder, Region};
use super::flow::{Exit, Exits};
use super::sketch::{Body, Step};
use super::types::{BOOL, U32};

/// The most times that a header runs.
const MOST_TRIPS: usize = 4;

/// Where the counter is tested.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Header,
    /// By a branch with no merge at the top of the body, as glslang writes a `for`.
    BodyBranch,
    BodyIfBreak,
    /// The merge is then dead, unless something else breaks.
    BodyIfReturn,
    BackEdge,
}

enum Counter {
    Phi(String),
    Variable(String),
}

struct Loop {
    header: Label,
    merge: Label,
    counter: Counter,
    was_reached: bool,
}

impl Builder<'_> {
    pub(super) fn full_loop(&mut self, step: &Step, exits: &Exits) {
        use Test::*;
        let test = match self.dice.choose(&[
            Header,
            BodyBranch,
            BackEdge,
            BodyIfBreak,
            Header,
            BackEdge,
            BodyBranch,
            BodyIfReturn,
        ]) {
            BodyIfReturn if exits.in_continue => BodyIfBreak,
            test => test,
        };
        self.in_loop(step.body(0), |this, state| {
            let target = this.new_block(Role::Continue);
            let is_tested_outside_body = matches!(test, Header | BackEdge);
            let is_bodiless =
                is_tested_outside_body && step.body(1).steps.is_empty() && this.dice.one_in(2);
            let first = if is_bodiless {
                target
            } else {
                this.new_block(Role::Block)
            };
            this.loop_merge(state, target);
            match (test, this.dice.below(6)) {
                (Header, _) => drop(this.test_counter(state, first, state.merge)),
                (BackEdge, 3 | 4) => {
                    this.note(Shape::HeaderSkipsBody);
                    this.branch_somehow([first, target]);
                }
                (_, 5) => this.branch_somehow([first, state.merge]),
                _ => this.branch(first),
            }

            let body = this.in_region(step.body(1).dice, |this| {
                if !is_bodiless {
                    let targets = vec![(Exit::Break, state.merge), (Exit::Continue, target)];
                    let exits = Exits {
                        targets,
                        in_continue: exits.in_continue,
                        in_switch: false,
                    };
                    this.enter(first);
                    this.test_in_body(state, test, step.body(3));
                    this.steps(step.body(1), &exits);
                    this.end_body(target, &exits);
                }
            });
            if state.was_reached && this.live_sources(target).is_empty() {
                this.module.shapes.insert(Shape::DeadContinue);
            }
            this.regions[body] = Region::Continuing;
            this.continue_construct(state, target, step.body(2), test);
            this.regions[body] = Region::Closed;
        });
    }

    pub(super) fn single_block_loop(&mut self, body: &Body) {
        self.note(Shape::SingleBlockLoop);
        self.in_loop(body, |this, state| {
            this.loop_merge(state, state.header);
            this.back_edge(state, Test::BackEdge);
        });
    }

    /// Writes the header's phis and instructions, lets `rest` go on to the back edge, and enters
    /// the merge.
    fn in_loop(&mut self, header_body: &Body, rest: impl FnOnce(&mut Self, &Loop)) {
        self.note(Shape::Loop);
        let (merge, was_reached) = (self.new_block(Role::Merge), self.is_reached());
        let variable = self.dice.one_in(4).then(|| {
            let (variable, zero) = (
                self.hidden_variable(U32, None),
                self.module.constant(U32, 0),
            );
            self.line(format!("OpStore {variable} {zero}"));
            variable
        });
        self.enter_header();

        self.trips *= MOST_TRIPS;
        self.in_region(header_body.dice, |this| {
            this.carry_trace();
            let counter = match variable {
                Some(variable) => Counter::Variable(variable),
                None => Counter::Phi(this.add_phi(Carries::Counter)),
            };
            for _ in 0..this.dice.below(4) {
                this.add_data_phi();
                this.note(Shape::LoopPhi);
            }
            this.straight_steps(header_body);
            let header = this.current;
            rest(
                this,
                &Loop {
                    header,
                    merge,
                    counter,
                    was_reached,
                },
            );
        });
        self.trips /= MOST_TRIPS;
        self.enter_merge(merge, was_reached);
    }

    /// Writes those steps of `body` that stay in the current block.
    fn straight_steps(&mut self, body: &Body) {
        for step in body.steps.iter().filter(|step| !step.kind.ends_block()) {
            self.step(step, &Exits::default());
        }
    }

    /// A block that holds only phis so far may be the header itself, whatever else it is.
    fn enter_header(&mut self) {
        // `spirv-val` refuses a loop that only its own back edge enters.
        let is_root = self.here().incoming.is_empty();
        if is_root || !self.here().lines.is_empty() || self.dice.one_in(4) {
            let header = self.new_block(Role::Header);
            self.branch(header);
            return self.enter_plain(header);
        }
        match self.here().role {
            Role::Continue => self.note(Shape::ContinueTargetIsHeader),
            Role::Case | Role::Default => self.note(Shape::CaseIsHeader),
            Role::Merge => self.note(Shape::MergeIsHeader),
            Role::Block | Role::Arm | Role::Header | Role::Orphan => {}
        }
    }

    fn loop_merge(&mut self, state: &Loop, target: Label) {
        let hint = self
            .dice
            .choose(&["None", "None", "None", "None", "Unroll", "DontUnroll"]);
        let [merge, target] = [state.merge, target].map(|label| &self.block(label).id);
        let line = format!("OpLoopMerge {merge} {target} {hint}");
        self.here().ending.push(line);
    }

    fn count(&mut self, state: &Loop) -> String {
        match &state.counter {
            Counter::Phi(phi) => phi.clone(),
            Counter::Variable(variable) => self.emit("OpLoad", U32, &[variable]),
        }
    }

    /// Branches to `more` while the counter is below a limit, and says if that is the true target.
    fn test_counter(&mut self, state: &Loop, more: Label, done: Label) -> bool {
        let count = self.count(state);
        let limit = match self.dice.below(5) {
            0..=2 => self.module.constant(U32, self.dice.choose(&[2, 3, 1, 3])),
            _ => self.masked(U32, 3),
        };
        let more_if_true = !self.dice.one_in(2);
        let (opcode, targets) = match more_if_true {
            true => ("OpULessThan", [more, done]),
            false => ("OpUGreaterThanEqual", [done, more]),
        };
        let condition = self.emit(opcode, BOOL, &[&count, &limit]);
        self.branch_if(&condition, targets);
        more_if_true
    }

    fn test_in_body(&mut self, state: &Loop, test: Test, last: &Body) {
        match test {
            Test::Header | Test::BackEdge => {}
            Test::BodyBranch => {
                let next = self.new_block(Role::Block);
                self.test_counter(state, next, state.merge);
                self.enter(next);
            }
            Test::BodyIfBreak | Test::BodyIfReturn => {
                let (merge, arm) = (self.new_block(Role::Merge), self.new_block(Role::Arm));
                self.selection_merge(merge);
                self.test_counter(state, merge, arm);
                self.in_region(last.dice, |this| {
                    this.enter(arm);
                    // This arm may be the loop's one exit, and so dominate all that follows.
                    this.straight_steps(last);
                    match test {
                        Test::BodyIfBreak => this.branch(state.merge),
                        _ => this.return_early(),
                    }
                });
                self.enter(merge);
            }
        }
    }

    fn continue_construct(&mut self, state: &Loop, first: Label, body: &Body, test: Test) {
        self.in_region(body.dice, |this| {
            this.enter_body(first, body);
            this.steps(
                body,
                &Exits {
                    in_continue: true,
                    ..Exits::default()
                },
            );
            this.back_edge(state, test);
        });
    }

    fn back_edge(&mut self, state: &Loop, test: Test) {
        let Loop { header, merge, .. } = *state;
        let count = self.count(state);
        let next = self.with_constant("OpIAdd", U32, &count, 1);
        match (test, self.dice.below(12)) {
            (Test::BackEdge, _) => match self.test_counter(state, header, merge) {
                true => self.note(Shape::BackEdgeIfTrue),
                false => self.note(Shape::BackEdgeIfFalse),
            },
            (_, 9 | 10) => self.branch_somehow([header, merge]),
            (_, 11) => self.branch_somehow([header, header]),
            _ => self.branch(header),
        }
        if let Counter::Variable(variable) = &state.counter {
            self.line(format!("OpStore {variable} {next}"));
        }
        for at in 0..self.block(header).phis.len() {
            self.feed_phi(header, at, self.current, &next);
        }
    }
}
