//! Branches that open no construct: what each edge means, and the jump that it becomes.

use ir_core::{ConstructKind, Inst, InstKind, Jump, Opcode, Value};

use super::Next;
use super::frames::Open;
use super::graph::{Node, Role};
use crate::error::{Result, unstructured};
use crate::ids::Id;
use crate::reader::Reader;

/// The operands of an `OpBranchConditional`.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub(super) condition: Id,
    /// For true, then for false.
    pub(super) targets: [Node; 2],
    weights: Option<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub(super) enum Branch {
    To(Node),
    Fork(Fork),
}

impl Reader<'_> {
    /// The terminator of `node`, which is a branch whose operands have been counted.
    #[inline]
    pub(super) fn branch_of(&mut self, node: Node) -> Result<Branch> {
        self.offset = self.flow.graph[node].terminator as usize;
        let words = self.instruction_at(self.offset).words;
        let &[condition, a, b, ref weights @ ..] = words else {
            return Ok(Branch::To(self.node(words[0])?));
        };
        let targets = [self.node(a)?, self.node(b)?];
        if a == b && self.merge_opcode(node) != Some(Opcode::SelectionMerge) {
            self.value(Id(condition))?;
            return Ok(Branch::To(targets[0]));
        }
        Ok(Branch::Fork(Fork {
            condition: Id(condition),
            targets,
            weights: weights.try_into().ok(),
        }))
    }

    #[inline]
    pub(super) fn keep_weights(&mut self, inst: Inst, fork: Fork) {
        if fork.weights.is_some() {
            self.module.set_branch_weights(inst, fork.weights);
        }
    }

    /// Whether an edge to `node` only goes on in the current block.
    #[inline]
    fn is_plain(&self, node: Node) -> bool {
        let data = &self.flow.graph[node];
        data.role == Role::Free && data.edges_in == 1
    }

    #[inline]
    fn is_postponed(&self, node: Node) -> bool {
        self.flow.graph[node].role == Role::Postponed(self.next_depth())
    }

    pub(super) fn read_branch(&mut self, from: Node) -> Result<Next> {
        let branch = self.branch_of(from)?;
        let is_loop_header = self.merge_opcode(from).is_some();
        if is_loop_header {
            let construct = self.top().construct;
            self.locate_here(construct.inst(&self.module));
        }
        let targets = match branch {
            Branch::To(target) => [target; 2],
            Branch::Fork(fork) => fork.targets,
        };
        for target in targets {
            if let Role::Header(depth) = self.flow.graph[target].role {
                return self.read_back_edge(from, depth);
            }
        }
        match branch {
            Branch::To(target) => self.go_to(from, target),
            Branch::Fork(fork) if is_loop_header => self.open_if(from, fork, None),
            Branch::Fork(fork) => self.read_branch_if(from, fork),
        }
    }

    fn read_branch_if(&mut self, from: Node, fork: Fork) -> Result<Next> {
        if let Some(merge) = fork.targets.into_iter().find(|&it| self.is_postponed(it)) {
            self.flow.graph[merge].role = Role::Merge(self.next_depth());
            return self.open_if(from, fork, Some(merge));
        }
        let (when, exit, rest) = match fork.targets {
            [a, b] if !self.is_plain(a) => (true, a, b),
            [a, b] if !self.is_plain(b) => (false, b, a),
            _ => {
                return Err(unstructured!(
                    "the branch has no OpSelectionMerge, and leaves no construct"
                ));
            }
        };
        let condition = self.value(fork.condition)?;
        let jump = self.prepare_jump(from, exit, Some(condition))?;
        let inst = self.append(InstKind::BranchIf { when, jump }, None);
        self.keep_weights(inst, fork);
        self.go_to(from, rest)
    }

    /// Takes the edge from `from` to `node`, as the last thing that `from` does.
    #[inline]
    pub(super) fn go_to(&mut self, from: Node, node: Node) -> Result<Next> {
        if self.is_plain(node) || self.is_postponed(node) && self.flow.graph[node].edges_in == 1 {
            return Ok(Next::Follow { node, from });
        }
        let jump = self.prepare_jump(from, node, None)?;
        self.append(jump, None);
        Ok(Next::Close)
    }

    /// The jump for an edge, with its operands in `self.operands`.
    fn prepare_jump(&mut self, from: Node, to: Node, condition: Option<Value>) -> Result<Jump> {
        let Some(jump) = self.jump_to(to) else {
            let (from, to) = (self.flow.graph[from].id, self.flow.graph[to].id);
            return Err(unstructured!(
                "block {from} may not branch to {to} from its construct"
            ));
        };
        self.operands.clear();
        self.operands.extend(condition.map(ir_core::Operand::Value));
        if let Jump::ExitIf(_) = jump {
            self.push_selection_args(from, to)?;
        } else {
            self.ensure_join_values(jump.target(&self.module), to)?;
            self.push_phi_args(from, to)?;
        }
        Ok(jump)
    }

    /// `None` if structured control flow has no such edge from here.
    #[inline]
    fn jump_to(&self, to: Node) -> Option<Jump> {
        let top = self.flow.frames.last()?;
        let in_body = |depth| {
            let is_body = matches!(&self.frame(depth).open, Open::Loop(it) if !it.in_continuing);
            is_body && top.innermost_loop == Some(depth)
        };
        let exit_top = || match top.construct.kind(&self.module) {
            ConstructKind::If(construct) => Some(Jump::ExitIf(construct)),
            ConstructKind::Loop(_) | ConstructKind::Switch(_) => None,
        };
        match self.flow.graph[to].role {
            Role::Merge(depth) => {
                let allowed = match self.frame(depth).open {
                    Open::If(_) => self.is_innermost(depth),
                    Open::Loop(_) => in_body(depth),
                    Open::Switch(_) => top.innermost_breakable == Some(depth),
                };
                allowed.then(|| self.frame(depth).construct.exit(&self.module))
            }
            Role::Continue(depth) => match &self.frame(depth).open {
                Open::Loop(open) if in_body(depth) => Some(Jump::Continue(open.construct)),
                _ => None,
            },
            Role::Case(depth, position) => match &top.open {
                Open::Switch(open) if self.is_innermost(depth) => {
                    open.fallthrough(position, &self.module)
                }
                _ => None,
            },
            Role::Rejoin(depth) => exit_top().filter(|_| self.is_innermost(depth)),
            Role::Free => exit_top(),
            Role::Postponed(_) | Role::Header(_) | Role::Done => None,
        }
    }
}
