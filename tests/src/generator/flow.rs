//! Bodies, their exits, selections and switches.

use super::blocks::{Label, Role};
use super::builder::Builder;
use super::sketch::{Body, Kind, Step};
use super::types::{BOOL, DATA, I32, U32, Value};
use super::{Shape, Stage};

/// Where a body may branch to, besides new blocks.
#[derive(Clone, Default)]
pub(super) struct Exits {
    pub(super) targets: Vec<(Exit, Label)>,
    /// A continue construct must reach its back edge, so nothing in it returns or kills.
    pub(super) in_continue: bool,
    pub(super) in_switch: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Break,
    Continue,
    SwitchBreak,
    IfMerge,
    NextCase,
    /// A later body of the same ladder.
    Rung,
}

impl Exits {
    /// What stays open inside a nested construct.
    fn keep(&self, kinds: &[Exit]) -> Self {
        let mut inner = self.clone();
        inner.targets.retain(|(exit, _)| kinds.contains(exit));
        inner
    }

    fn inside_if(&self) -> Self {
        self.keep(&[Exit::Break, Exit::Continue, Exit::SwitchBreak])
    }

    fn with(mut self, exit: Exit, labels: &[Label]) -> Self {
        self.targets
            .extend(labels.iter().map(|&label| (exit, label)));
        self
    }

    fn kind_of(&self, label: Label) -> Option<Exit> {
        self.targets
            .iter()
            .find(|target| target.1 == label)
            .map(|target| target.0)
    }

    fn labels(&self) -> Vec<Label> {
        self.targets.iter().map(|target| target.1).collect()
    }
}

impl Builder<'_> {
    pub(super) fn steps(&mut self, body: &Body, exits: &Exits) {
        for step in &body.steps {
            self.step(step, exits);
        }
    }

    pub(super) fn step(&mut self, step: &Step, exits: &Exits) {
        self.with_dice(step.dice, |this| {
            let is_observed = !this.dice.one_in(2) || step.kind == Kind::Observe;
            if exits.in_continue && step.kind.ends_block() && !step.bodies.is_empty() {
                this.note(Shape::ConstructInContinue);
            }
            if let Some(value) = this.write_step(step, exits)
                && is_observed
            {
                this.observe(&value);
            }
        });
    }

    fn write_step(&mut self, step: &Step, exits: &Exits) -> Option<Value> {
        match step.kind {
            Kind::Observe => return self.pick(|_| true),
            Kind::Arithmetic => return Some(self.arithmetic()),
            Kind::Builtin => return Some(self.builtin()),
            Kind::Logic => return Some(self.logic()),
            Kind::Float => return Some(self.float()),
            Kind::Composite => return Some(self.composite()),
            Kind::Repeat => return self.repeat(),
            Kind::Chain => return Some(self.chain()),
            Kind::Load => return Some(self.load()),
            Kind::Image => return self.image(),
            Kind::Call => return self.define_and_call(step.body(0)),
            Kind::CallAgain => return self.call_again(),
            Kind::Declare => drop(self.declare(&DATA)),
            Kind::Store => self.store(),
            Kind::Line => self.source_line(),
            Kind::Leave => self.leave_or_stay(exits),
            Kind::Split => self.split(),
            Kind::Trap => self.trap(exits),
            Kind::If => self.selection(step, exits),
            Kind::Ladder => self.ladder(step, exits),
            Kind::Switch => self.switch(step, exits),
            Kind::Loop => self.full_loop(step, exits),
            Kind::SingleBlockLoop => self.single_block_loop(step.body(0)),
            Kind::Orphan => self.orphan(step.body(0), exits),
        }
        None
    }

    fn source_line(&mut self) {
        self.note(Shape::Line);
        self.module.uses_lines = true;
        let line = match self.dice.below(32) {
            0..8 => "OpNoLine".into(),
            number => format!("OpLine %file {number} 1"),
        };
        self.line(line);
    }

    fn note_exit(&mut self, label: Label, exits: &Exits) {
        if exits.in_switch && matches!(exits.kind_of(label), Some(Exit::Break | Exit::Continue)) {
            self.note(Shape::LoopExitFromSwitch);
        }
    }

    /// A target that lets a conditional branch go without a merge.
    fn known_target(&mut self, exits: &Exits) -> Option<Label> {
        let mut known = exits.labels();
        let seen = &self.block(self.current).seen;
        known.retain(|&label| exits.kind_of(label) != Some(Exit::Rung) || seen.contains(&label));
        // The innermost come last.
        known.reverse();
        (!known.is_empty()).then(|| self.dice.choose(&known))
    }

    fn branch_without_merge(&mut self, targets: [Label; 2], exits: &Exits) {
        let kinds = targets.map(|target| exits.kind_of(target).filter(|&exit| exit != Exit::Rung));
        for (target, kind) in targets.into_iter().zip(kinds) {
            self.note_exit(target, exits);
            match kind {
                Some(Exit::Break) => self.note(Shape::BreakWithoutMerge),
                Some(Exit::Continue) => self.note(Shape::ContinueWithoutMerge),
                Some(Exit::SwitchBreak) => self.note(Shape::SwitchBreakWithoutMerge),
                Some(Exit::IfMerge) => self.note(Shape::IfExitWithoutMerge),
                Some(Exit::NextCase) => self.note(Shape::ConditionalFallthrough),
                Some(Exit::Rung) | None => {}
            }
        }
        match kinds {
            _ if targets[0] == targets[1] => {}
            [Some(_), Some(_)] => self.note(Shape::TwoExits),
            [None, None] if exits.in_continue => self.note(Shape::LenientInContinue),
            [None, None] => self.note(Shape::LenientBranch),
            _ => {}
        }
        self.branch_somehow(targets);
    }

    fn leave_or_stay(&mut self, exits: &Exits) {
        if let Some(target) = self.known_target(exits) {
            let next = self.new_block(Role::Block);
            self.branch_without_merge([target, next], exits);
            self.enter(next);
        }
    }

    fn split(&mut self) {
        let next = self.new_block(Role::Block);
        self.branch(next);
        self.enter(next);
    }

    /// Ends a body: most often at `next`, else at another exit or with the function.
    pub(super) fn end_body(&mut self, next: Label, exits: &Exits) {
        match self.dice.below(16) {
            10 | 11 if let Some(other) = self.known_target(exits) => {
                self.branch_without_merge([other, next], exits);
            }
            12 | 13 if !exits.targets.is_empty() => {
                let target = self.dice.choose(&exits.labels());
                self.note_exit(target, exits);
                self.branch(target);
            }
            14 if !exits.in_continue => self.return_early(),
            9 | 15 if !exits.in_continue && self.module.stage == Stage::Fragment => self.kill(),
            _ => self.branch(next),
        }
    }

    /// Leaves the block free of instructions where a loop might take it as its header.
    pub(super) fn enter_body(&mut self, label: Label, body: &Body) {
        match body.steps.first().map(|step| step.kind) {
            Some(Kind::Loop | Kind::SingleBlockLoop) => self.enter_plain(label),
            _ => self.enter(label),
        }
    }

    /// Writes `body` from `label` on.
    fn arm(&mut self, label: Label, body: &Body, next: Label, exits: &Exits) {
        self.in_region(body.dice, |this| {
            this.enter_body(label, body);
            this.steps(body, exits);
            this.end_body(next, exits);
        });
    }

    pub(super) fn selection_merge(&mut self, merge: Label) {
        let hint = self
            .dice
            .choose(&["None", "None", "None", "None", "Flatten", "DontFlatten"]);
        let line = format!("OpSelectionMerge {} {hint}", self.block(merge).id);
        self.here().ending.push(line);
    }

    pub(super) fn branch_with_merge(&mut self, condition: &str, mut to: [Label; 2], merge: Label) {
        // A selection cannot end in `OpBranch`, which is what one target twice becomes in 1.6.
        if to[0] == to[1] && self.module.minor_version >= 6 {
            to[1] = merge;
        }
        self.selection_merge(merge);
        self.branch_if(condition, to);
    }

    /// Goes on in the merge of a construct whose header was live or not.
    pub(super) fn enter_merge(&mut self, merge: Label, was_reached: bool) {
        if was_reached && self.live_sources(merge).is_empty() {
            self.module.shapes.insert(Shape::DeadMerge);
        }
        self.enter(merge);
    }

    fn selection(&mut self, step: &Step, exits: &Exits) {
        self.note(Shape::If);
        let was_reached = self.is_reached();
        let merge = self.new_block(Role::Merge);
        let exits = exits.inside_if().with(Exit::IfMerge, &[merge]);
        let mut targets = [merge; 2];
        for at in 0..2 {
            let is_bare = step.body(at).steps.is_empty() && !self.dice.one_in(3);
            let exit = if self.dice.one_in(2) {
                self.dice.choose(&exits.labels())
            } else {
                merge
            };
            let is_second_use = at == 1 && exit == targets[0];
            targets[at] = if is_bare && !(is_second_use && self.module.minor_version >= 6) {
                if exit != merge {
                    self.note(Shape::BareExitArm);
                }
                exit
            } else if at == 1 && exits.kind_of(targets[0]).is_none() && self.dice.one_in(32) {
                targets[0]
            } else {
                self.new_block(Role::Arm)
            };
        }
        let condition = self.condition();
        self.branch_with_merge(&condition, targets, merge);
        for (at, label) in targets.into_iter().enumerate() {
            if exits.kind_of(label).is_none() && !targets[..at].contains(&label) {
                self.arm(label, step.body(at), merge, &exits);
            }
        }
        self.enter_merge(merge, was_reached);
    }

    fn ladder(&mut self, step: &Step, exits: &Exits) {
        let was_reached = self.is_reached();
        let merge = self.new_block(Role::Merge);
        let count = step.bodies.len().max(2);
        let rungs = Vec::from_iter((0..count).map(|_| self.new_block(Role::Arm)));
        let mut first = [
            rungs[0],
            rungs[if self.dice.one_in(4) { count - 1 } else { 1 }],
        ];
        first.rotate_left(self.dice.below(2));
        let condition = self.condition();
        self.branch_with_merge(&condition, first, merge);

        for (at, &rung) in rungs.iter().enumerate() {
            let later = &rungs[at + 1..];
            let exits = exits
                .inside_if()
                .with(Exit::IfMerge, &[merge])
                .with(Exit::Rung, later);
            self.in_region(step.body(at).dice, |this| {
                this.enter_body(rung, step.body(at));
                this.steps(step.body(at), &exits);
                let unentered = later
                    .iter()
                    .find(|&&rung| this.block(rung).incoming.is_empty());
                let next = *unentered.or(later.first()).unwrap_or(&merge);
                match this.known_target(&exits) {
                    Some(other) if this.dice.below(3) != 0 && other != next => {
                        this.branch_without_merge([other, next], &exits);
                    }
                    _ => this.branch(next),
                }
            });
        }

        if was_reached && rungs.iter().any(|&rung| self.live_sources(rung).len() > 1) {
            let shapes = [
                (Shape::Rejoin, true),
                (Shape::RejoinWithBypass, self.live_sources(merge).len() > 1),
                (Shape::RejoinInContinue, exits.in_continue),
            ];
            self.module
                .shapes
                .extend(shapes.iter().filter(|shape| shape.1).map(|shape| shape.0));
        }
        self.enter_merge(merge, was_reached);
    }

    fn switch(&mut self, step: &Step, exits: &Exits) {
        self.note(Shape::Switch);
        let (header, was_reached) = (self.current, self.is_reached());
        let count = step.bodies.len();
        let merge = self.new_block(Role::Merge);
        // One past the last body, the default is the merge.
        let default_at = count - self.dice.below(count + 1);
        let role = |at| {
            if at == default_at {
                Role::Default
            } else {
                Role::Case
            }
        };
        let cases = Vec::from_iter((0..count).map(|at| self.new_block(role(at))));
        let default = *cases.get(default_at).unwrap_or(&merge);

        // A case that falls through must come just before its target in this list.
        let mut listed = Vec::new();
        for &case in &cases {
            let literals = usize::from(case != default) + usize::from(self.dice.one_in(3));
            listed.extend(std::iter::repeat_n(case, literals));
        }
        if self.dice.one_in(4) && listed.len() < 8 {
            listed.push(merge);
        }
        let range = if listed.len() < 4 { 4 } else { 8 };
        let is_signed = self.dice.one_in(3);
        let lowest = if is_signed { -2 } else { 0 };
        let mut selector = match self.dice.one_in(12) {
            true => self.module.constant(U32, self.dice.below(range) as u32),
            false => self.masked(U32, range as u32 - 1),
        };
        if is_signed {
            selector = self.with_constant("OpISub", I32, &selector, 2);
        }
        self.selection_merge(merge);
        self.terminate(String::new(), &[&listed[..], &[default]].concat());

        let inner = exits
            .keep(&[Exit::Break, Exit::Continue])
            .with(Exit::SwitchBreak, &[merge]);
        let inner = Exits {
            in_switch: true,
            ..inner
        };
        let mut has_fallthrough = false;
        for (at, &case) in cases.iter().enumerate() {
            match cases.get(at + 1) {
                Some(&next) if self.dice.one_in(2) => {
                    let end = if self.dice.one_in(4) { merge } else { next };
                    let exits = inner.clone().with(Exit::NextCase, &[next]);
                    self.arm(case, step.body(at), end, &exits);
                    has_fallthrough |= self.block(next).incoming.len() > 1;
                    if was_reached && self.live_sources(next).len() > 1 {
                        let shapes = &mut self.module.shapes;
                        shapes.insert(Shape::Fallthrough);
                        shapes.extend((next == default).then_some(Shape::FallIntoDefault));
                        shapes.extend((case == default).then_some(Shape::FallOutOfDefault));
                    }
                }
                _ => self.arm(case, step.body(at), merge, &inner),
            }
        }

        if !has_fallthrough && listed.len() > 2 && self.dice.one_in(2) {
            self.module
                .shapes
                .extend(was_reached.then_some(Shape::InterleavedLiterals));
            listed.rotate_left(1);
        }
        let (first, stride) = (self.dice.below(range), self.dice.choose(&[1, 3]));
        let mut line = format!("OpSwitch {selector} {}", self.block(default).id);
        for (at, &case) in listed.iter().enumerate() {
            let literal = lowest + ((first + at * stride) % range) as i32;
            line += &format!(" {literal} {}", self.block(case).id);
        }
        *self.blocks[header.0]
            .ending
            .last_mut()
            .expect("the place was kept above") = line;
        self.enter_merge(merge, was_reached);
    }

    fn trap(&mut self, exits: &Exits) {
        if exits.in_continue {
            return;
        }
        self.note(Shape::Trap);
        let (merge, arm) = (self.new_block(Role::Merge), self.new_block(Role::Arm));
        let (small, limit) = (self.masked(U32, 15), self.module.constant(U32, 15));
        let never = self.emit("OpUGreaterThan", BOOL, &[&small, &limit]);
        self.branch_with_merge(&never, [arm, merge], merge);
        self.enter_plain(arm);
        self.terminate("OpUnreachable".into(), &[]);
        self.enter(merge);
    }

    fn orphan(&mut self, body: &Body, exits: &Exits) {
        self.note(Shape::Orphan);
        let (orphan, next) = (self.new_block(Role::Orphan), self.new_block(Role::Block));
        self.branch(next);
        self.arm(orphan, body, next, exits);
        self.enter(next);
    }
}
