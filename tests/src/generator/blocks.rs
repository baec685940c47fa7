//! A function's flat blocks, with their dominator tree, phis and order.
//!
//! A block is entered only after all its forward edges exist, so its dominator is known then. A
//! block may use the values of every block above it in the tree, wherever constructs end.

use super::Shape;
use super::builder::{Builder, Trace};
use super::types::{Form, Type, U32, Value};

/// An index into the builder's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub(super) usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Block,
    Arm,
    Case,
    Default,
    Merge,
    Header,
    Continue,
    Orphan,
}

#[derive(Default)]
pub(super) struct Block {
    pub(super) id: String,
    pub(super) role: Role,
    pub(super) incoming: Vec<Label>,
    /// Whether a path leads here from the function's entry.
    pub(super) is_live: bool,
    /// Its dominator. A dead block has none, and takes any block that was written before it.
    parent: Option<Label>,
    /// The targets of conditional branches on the way here. `spirv-val` lets a conditional branch
    /// go without a merge when it has met one of the targets before.
    pub(super) seen: Vec<Label>,
    pub(super) phis: Vec<Phi>,
    pub(super) lines: Vec<String>,
    /// The merge instruction, if any, and the terminator.
    pub(super) ending: Vec<String>,
    pub(super) values: Vec<Value>,
    /// The hash so far, where the function keeps it in phis.
    pub(super) trace: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Carries {
    Trace,
    Counter,
    Data(Type),
}

pub(super) struct Phi {
    pub(super) id: String,
    pub(super) carries: Carries,
    text: String,
}

impl Builder<'_> {
    pub(super) fn new_block(&mut self, role: Role) -> Label {
        let id = self.module.fresh(&format!("{role:?}").to_lowercase());
        self.blocks.push(Block {
            id,
            role,
            ..Block::default()
        });
        Label(self.blocks.len() - 1)
    }

    pub(super) fn block(&self, label: Label) -> &Block {
        &self.blocks[label.0]
    }

    pub(super) fn here(&mut self) -> &mut Block {
        &mut self.blocks[self.current.0]
    }

    pub(super) fn live_sources(&self, label: Label) -> Vec<Label> {
        let sources = self.block(label).incoming.iter().copied();
        sources
            .filter(|&source| self.block(source).is_live)
            .collect()
    }

    /// `label` and its dominators, the nearest first.
    fn ancestors(&self, label: Label) -> impl Iterator<Item = Label> {
        std::iter::successors(Some(label), |&label| self.block(label).parent)
    }

    /// What the end of a block may use, the newest first.
    pub(super) fn visible(&self, label: Label) -> impl Iterator<Item = &Value> {
        self.ancestors(label)
            .flat_map(|label| self.block(label).values.iter().rev())
    }

    /// Ends the current block with `terminator`, whose successors are `targets`.
    pub(super) fn terminate(&mut self, terminator: String, targets: &[Label]) {
        self.here().ending.push(terminator);
        for target in targets {
            let incoming = &mut self.blocks[target.0].incoming;
            if !incoming.contains(&self.current) {
                incoming.push(self.current);
            }
        }
    }

    pub(super) fn branch(&mut self, target: Label) {
        self.terminate(format!("OpBranch {}", self.block(target).id), &[target]);
    }

    pub(super) fn branch_if(&mut self, condition: &str, targets: [Label; 2]) {
        if targets[0] == targets[1] {
            // SPIR-V 1.6 forbids this.
            if self.module.minor_version >= 6 {
                return self.branch(targets[0]);
            }
            self.note(Shape::SameTargets);
        }
        let [yes, no] = targets.map(|target| &self.blocks[target.0].id);
        self.terminate(
            format!("OpBranchConditional {condition} {yes} {no}"),
            &targets,
        );
        self.here().seen.extend(targets);
    }

    /// Branches on a random condition, either way round.
    pub(super) fn branch_somehow(&mut self, mut targets: [Label; 2]) {
        let condition = self.condition();
        targets.rotate_left(self.dice.below(2));
        self.branch_if(&condition, targets);
    }

    /// Goes on in `label`, with no phis but the trace's.
    pub(super) fn enter_plain(&mut self, label: Label) {
        let live = self.live_sources(label);
        let incoming = self.block(label).incoming.clone();
        let sources = if live.is_empty() { &incoming } else { &live };
        let common = |a: Label, b: Label| {
            let is_above_b = |&above: &Label| self.ancestors(b).any(|other| other == above);
            self.ancestors(a)
                .find(is_above_b)
                .expect("the entry is above all")
        };
        let parent = sources
            .iter()
            .copied()
            .reduce(common)
            .unwrap_or(self.current);
        let mut seen = Vec::from_iter(live.iter().flat_map(|&from| self.block(from).seen.clone()));
        seen.sort_by_key(|label| label.0);
        seen.dedup();
        let trace = self
            .block(*incoming.first().unwrap_or(&parent))
            .trace
            .clone();
        let traces_differ = incoming
            .iter()
            .any(|&source| self.block(source).trace != trace);

        self.current = label;
        let block = self.here();
        (block.parent, block.is_live) = (Some(parent), !live.is_empty());
        (block.seen, block.trace) = (seen, trace);
        if traces_differ {
            self.add_phi(Carries::Trace);
        }
    }

    /// Goes on in `label`, perhaps with phis, perhaps using what has just come into view.
    pub(super) fn enter(&mut self, label: Label) {
        self.enter_plain(label);
        let phis = match self.here().incoming.len() {
            0 => 0,
            1 => usize::from(self.dice.one_in(12)),
            _ => self.dice.below(3),
        };
        for _ in 0..phis {
            self.add_data_phi();
            self.note(Shape::Phi);
        }
        let role = self.here().role;
        if (phis > 0 || matches!(role, Role::Merge | Role::Continue)) && !self.dice.one_in(3) {
            let newest = Vec::from_iter(self.visible(label).take(phis.max(1)).cloned());
            for value in &newest {
                self.note_use(value);
                self.observe(value);
            }
        }
    }

    /// A phi of a type that some predecessor has lately computed.
    pub(super) fn add_data_phi(&mut self) {
        let sources = self.here().incoming.clone();
        let source = if sources.is_empty() {
            self.current
        } else {
            self.dice.choose(&sources)
        };
        let ty = self
            .pick_in(source, Value::is_data)
            .map_or(U32, |value| value.ty);
        if ty.is_composite() {
            self.note(Shape::CompositePhi);
        }
        self.add_phi(Carries::Data(ty));
    }

    /// Adds a phi to the current block, with an input for each edge so far.
    pub(super) fn add_phi(&mut self, carries: Carries) -> String {
        let (stem, ty) = match carries {
            Carries::Trace => ("trace", U32),
            Carries::Counter => ("count", U32),
            Carries::Data(ty) => ("phi", ty),
        };
        let id = self.module.fresh(stem);
        if self.dice.one_in(16) {
            self.module.name(&id);
        }
        let text = format!("{id} = OpPhi {}", self.module.type_id(ty));
        self.here().phis.push(Phi {
            id: id.clone(),
            carries,
            text,
        });
        let (label, at) = (self.current, self.here().phis.len() - 1);
        let zero = self.module.constant(U32, 0);
        for source in self.here().incoming.clone() {
            self.feed_phi(label, at, source, &zero);
        }
        match carries {
            Carries::Trace => self.here().trace = id.clone(),
            _ => drop(self.publish(id.clone(), ty, Form::Plain, None)),
        }
        id
    }

    /// Makes sure that the current block, a loop header, has a phi for the trace if it needs one.
    pub(super) fn carry_trace(&mut self) {
        let has_one = self
            .here()
            .phis
            .iter()
            .any(|phi| phi.carries == Carries::Trace);
        if self.trace == Trace::Phis && !has_one {
            self.add_phi(Carries::Trace);
        }
    }

    /// Gives a phi its input from `source`, which for a loop counter is `count`.
    pub(super) fn feed_phi(&mut self, label: Label, at: usize, source: Label, count: &str) {
        let is_dead = !self.block(source).is_live;
        if is_dead && self.block(label).is_live {
            self.module.shapes.insert(Shape::DeadPhiInput);
        }
        let carries = self.block(label).phis[at].carries;
        let input = match carries {
            Carries::Trace => self.block(source).trace.clone(),
            Carries::Counter => count.to_owned(),
            Carries::Data(ty) if is_dead && self.dice.one_in(2) => self.module.blank(ty, "OpUndef"),
            Carries::Data(ty) => match self.pick_in(source, |value| value.is(ty)) {
                Some(value) if !self.dice.one_in(6) => value.id,
                _ => self.random_constant(ty),
            },
        };
        let mut phis = self.block(label).phis.iter().enumerate();
        if phis.any(|(other, phi)| other != at && phi.id == input) {
            self.note(Shape::PhiReadsPhi);
        }
        let pair = format!(" {input} {}", self.block(source).id);
        self.blocks[label.0].phis[at].text += &pair;
    }

    /// The blocks as text, in some order that has each after its dominator.
    pub(super) fn layout(&mut self) -> String {
        let is_shuffled = self.dice.one_in(3) && self.blocks.len() > 3;
        if is_shuffled {
            self.module.shapes.insert(Shape::ShuffledBlocks);
        }
        let mut text = String::new();
        let mut ready = vec![Label(0)];
        while !ready.is_empty() {
            let back = if is_shuffled {
                self.dice.below(ready.len())
            } else {
                0
            };
            let label = ready.remove(ready.len() - 1 - back);
            let block = self.block(label);
            text += &format!("{} = OpLabel\n", block.id);
            let variables = if label.0 == 0 {
                self.variables.as_slice()
            } else {
                &[]
            };
            let phis = block.phis.iter().map(|phi| &phi.text);
            for line in variables
                .iter()
                .chain(phis)
                .chain(&block.lines)
                .chain(&block.ending)
            {
                text.extend(["  ", line, "\n"]);
            }
            // A construct's merge was made before its arms, and reads best after them.
            let mut children = Vec::from_iter((0..self.blocks.len()).rev().map(Label));
            children.retain(|&child| self.block(child).parent == Some(label));
            children.sort_by_key(|&child| match self.block(child).role {
                Role::Merge => 0,
                Role::Continue => 1,
                _ => 2,
            });
            ready.extend(children);
        }
        text
    }
}
