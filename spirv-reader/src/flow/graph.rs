//! A function's blocks as SPIR-V has them, and how many live edges enter each.

use std::ops::{Index, IndexMut};

use ir_core::conventions::Family;
use ir_core::hash::FastSet;
use ir_core::{Opcode, Operand};
use spirv_syntax::binary::Instructions;

use super::frames::Depth;
use crate::Error;
use crate::error::{Result, invalid};
use crate::function::cut_short;
use crate::ids::{Id, Scope};
use crate::reader::Reader;

/// A block of the SPIR-V function, by its place in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(u32);

impl Node {
    pub(super) const ENTRY: Self = Self(0);
}

/// What a branch to a block means at this point of the descent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// No construct has claimed it.
    Free,
    Merge(Depth),
    Continue(Depth),
    /// The header of an open loop.
    Header(Depth),
    /// A case, with its number among the switch's distinct targets and then among its cases.
    Case(Depth, u32),
    /// A block where the arms of a selection meet before its merge.
    Rejoin(Depth),
    /// The merge of a selection whose arms have all met, which opens again at a fork to here.
    Postponed(Depth),
    /// It has been read, or its construct has closed.
    Done,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Unseen,
    OnPath,
    Left,
}

/// Offsets are in words from the module's start.
#[derive(Clone, Copy)]
pub(super) struct NodeData {
    pub(super) id: Id,
    /// Its label, or the line markers before that.
    pub(super) start: u32,
    pub(super) first_phi: u32,
    pub(super) phi_count: u32,
    /// Its merge instruction, or its terminator if it has none.
    pub(super) end: u32,
    pub(super) terminator: u32,
    /// How many edges from live blocks enter it, back edges aside.
    pub(super) edges_in: u32,
    pub(super) role: Role,
    /// Whether the search for a case's fallthrough has passed it.
    pub(super) searched: bool,
    visit: Visit,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<NodeData>,
    /// The depth-first path, each node with the number of successors that it has handed out.
    path: Vec<(Node, Targets)>,
    /// The ids in this function that are 64-bit integers, once a switch has asked.
    wide_values: Option<FastSet<Id>>,
}

impl Index<Node> for Graph {
    type Output = NodeData;

    #[inline]
    fn index(&self, node: Node) -> &NodeData {
        &self.nodes[node.0 as usize]
    }
}

impl IndexMut<Node> for Graph {
    #[inline]
    fn index_mut(&mut self, node: Node) -> &mut NodeData {
        &mut self.nodes[node.0 as usize]
    }
}

/// The offsets of the labels that a terminator names.
pub(super) type Targets = std::iter::StepBy<std::ops::Range<usize>>;

#[inline]
fn is_terminator(opcode: Opcode) -> bool {
    Family::of(opcode) == Family::Terminator
}

impl<'a> Reader<'a> {
    /// Finds the blocks up to `OpFunctionEnd`, and defines their labels.
    pub(super) fn scan_blocks(&mut self, stream: &mut Instructions<'a>) -> Result<()> {
        self.flow.graph.nodes.clear();
        self.flow.graph.wide_values = None;
        loop {
            let start = stream.offset();
            let label = loop {
                let inst = stream.next().ok_or_else(cut_short)??;
                self.offset = inst.offset;
                match (inst.opcode, inst.words) {
                    (Opcode::Label, &[id]) => break Id(id),
                    (Opcode::Line | Opcode::NoLine, _) => {}
                    (Opcode::ExtInst, words) if self.is_debug_marker(words) => {}
                    (Opcode::FunctionEnd, _) => return Ok(()),
                    _ => return Err(invalid!("this instruction stands outside any block")),
                }
            };
            let place = Operand::Literal(self.flow.graph.nodes.len() as u32);
            self.define(label, place, Scope::LABEL)?;
            let node = self.scan_block(label, start, stream)?;
            self.flow.graph.nodes.push(node);
        }
    }

    #[inline]
    fn scan_block(
        &mut self,
        id: Id,
        start: usize,
        stream: &mut Instructions<'a>,
    ) -> Result<NodeData> {
        let (mut first_phi, mut phi_count, mut merge) = (0, 0, None);
        let terminator = loop {
            let inst = stream.next().ok_or_else(cut_short)??;
            let refuse = |error: Error| Err(error.at(inst.offset, Some(inst.opcode)));
            match inst.opcode {
                opcode if is_terminator(opcode) => break inst,
                _ if merge.is_some() => {
                    return refuse(invalid!(
                        "a merge instruction is not followed by its branch"
                    ));
                }
                Opcode::Phi if inst.words.len() < 2 || inst.words.len() % 2 != 0 => {
                    return refuse(Error::operand_count());
                }
                Opcode::Phi => {
                    if phi_count == 0 {
                        first_phi = inst.offset as u32;
                    }
                    phi_count += 1;
                }
                Opcode::SelectionMerge | Opcode::LoopMerge => merge = Some(inst.offset),
                Opcode::Label
                | Opcode::Function
                | Opcode::FunctionParameter
                | Opcode::FunctionEnd => {
                    return refuse(invalid!("block {id} has no terminator"));
                }
                _ => {}
            }
        };
        Ok(NodeData {
            id,
            start: start as u32,
            first_phi,
            phi_count,
            end: merge.unwrap_or(terminator.offset) as u32,
            terminator: terminator.offset as u32,
            edges_in: 0,
            role: Role::Free,
            searched: false,
            visit: Visit::Unseen,
        })
    }

    /// The block of this function that has the label `id`.
    #[inline]
    pub(super) fn node(&self, id: u32) -> Result<Node> {
        let entry = self.ids.get(Id(id));
        let place = entry
            .operand
            .literal()
            .filter(|_| entry.scope == Scope::LABEL);
        let is_here = |&place: &u32| {
            self.flow
                .graph
                .nodes
                .get(place as usize)
                .is_some_and(|it| it.id.0 == id)
        };
        place
            .filter(is_here)
            .map(Node)
            .ok_or_else(|| self.not_a(Id(id), "block of this function"))
    }

    /// The opcode of a block's merge instruction.
    #[inline]
    pub(super) fn merge_opcode(&self, node: Node) -> Option<Opcode> {
        let NodeData {
            end, terminator, ..
        } = self.flow.graph[node];
        (end != terminator).then(|| Opcode(self.words[end as usize] as u16))
    }

    /// A conditional branch with one target and no selection counts as a single edge.
    #[inline]
    pub(super) fn targets(&mut self, node: Node) -> Result<Targets> {
        let inst = self.instruction_at(self.flow.graph[node].terminator as usize);
        self.offset = inst.offset;
        let (first, count, stride) = match (inst.opcode, inst.words) {
            (Opcode::Branch, [_]) => (1, 1, 1),
            (Opcode::BranchConditional, [_, a, b] | [_, a, b, _, _]) => {
                let is_one = a == b && self.merge_opcode(node) != Some(Opcode::SelectionMerge);
                (2, if is_one { 1 } else { 2 }, 1)
            }
            (Opcode::Switch, &[selector, _, ref cases @ ..]) => {
                let stride = if self.is_wide_selector(Id(selector)) {
                    3
                } else {
                    2
                };
                if cases.len() % stride != 0 {
                    return Err(Error::operand_count());
                }
                (2, 1 + cases.len() / stride, stride)
            }
            (Opcode::Branch | Opcode::BranchConditional | Opcode::Switch, _) => {
                return Err(Error::operand_count());
            }
            _ => (0, 0, 1),
        };
        let first = inst.offset + first;
        Ok((first..first + count * stride).step_by(stride))
    }

    /// The selector may not have been read yet, so this looks at the function's words.
    fn is_wide_selector(&mut self, selector: Id) -> bool {
        if !self.declarations.has_wide_integers {
            return false;
        }
        if let Some(value) = self.ids.get(selector).operand.value() {
            return self
                .module
                .try_type_of(value)
                .is_some_and(|ty| self.is_wide_integer(ty));
        }
        let wide = self.flow.graph.wide_values.take().unwrap_or_else(|| {
            let start = self.flow.graph[Node::ENTRY].start as usize;
            let insts = Instructions::starting_at(self.words, start).flatten();
            let wide = insts
                .take_while(|inst| inst.opcode != Opcode::FunctionEnd)
                .filter_map(|inst| {
                    let &[ty, id, ..] = inst.words else {
                        return None;
                    };
                    let has_type = self.grammar.instruction(inst.opcode)?.has_result_type;
                    (has_type && self.is_wide_integer(self.ids.get(Id(ty)).operand.ty()?))
                        .then_some(Id(id))
                });
            wide.collect()
        });
        self.flow.graph.wide_values.insert(wide).contains(&selector)
    }

    /// Counts the forward edges into each block, by a depth-first search from the entry.
    pub(super) fn count_edges(&mut self) -> Result<()> {
        let mut targets = self.targets(Node::ENTRY)?;
        let mut node = Node::ENTRY;
        self.flow.graph[node].visit = Visit::OnPath;
        loop {
            let Some(label) = targets.next() else {
                self.flow.graph[node].visit = Visit::Left;
                let Some(parent) = self.flow.graph.path.pop() else {
                    return Ok(());
                };
                (node, targets) = parent;
                self.offset = self.flow.graph[node].terminator as usize;
                continue;
            };
            let target = self.node(self.words[label])?;
            let data = &mut self.flow.graph[target];
            data.edges_in += u32::from(data.visit != Visit::OnPath);
            if data.visit == Visit::Unseen {
                data.visit = Visit::OnPath;
                self.flow.graph.path.push((node, targets));
                (node, targets) = (target, self.targets(target)?);
            }
        }
    }
}
