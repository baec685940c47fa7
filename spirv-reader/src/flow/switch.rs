//! Switches, and the order in which their cases fall into each other.

use ir_core::{Jump, Module, Switch, TypeKind};

use super::Next;
use super::frames::{Depth, Open};
use super::graph::{Node, Role};
use crate::error::{Result, invalid, unstructured};
use crate::ids::Id;
use crate::reader::Reader;

pub(super) struct OpenSwitch {
    construct: Switch,
    /// The block that each case starts at. One may be the merge block.
    targets: Vec<Node>,
    begun: usize,
}

impl OpenSwitch {
    /// The jump to the case at `position`, if that is the next.
    pub(super) fn fallthrough(&self, position: u32, module: &Module) -> Option<Jump> {
        let case = self
            .construct
            .case(module, self.begun)
            .filter(|_| position as usize == self.begun);
        case.map(Jump::Fallthrough)
    }
}

/// One of a switch's distinct targets.
struct Target {
    node: Node,
    selectors: smallvec::SmallVec<[u64; 2]>,
    falls_into: Option<usize>,
    falls_from: Option<usize>,
    is_placed: bool,
}

impl Reader<'_> {
    pub(super) fn open_switch(&mut self, header: Node) -> Result<Next> {
        let words = self.instruction_at(self.offset).words;
        let (selector, default) = (self.value(Id(words[0]))?, self.node(words[1])?);
        let scalar = match self.module.type_kind(self.module.type_of(selector)) {
            TypeKind::Scalar(scalar) if scalar.is_int() => scalar,
            _ => return Err(invalid!("the selector is not an integer")),
        };
        let (merge, control) = self.selection_merge(header)?;
        let construct = self.module.create_switch(selector);
        self.place(construct.inst(&self.module));
        if control != 0 {
            construct
                .construct()
                .set_hints(&mut self.module, &[control]);
        }

        let (mut targets, mut merge_target) = (Vec::new(), None);
        let literal_words = if scalar.width > 32 { 2 } else { 1 };
        for case in words[2..].chunks_exact(literal_words + 1) {
            let (literal, label) = case.split_at(literal_words);
            let bits = literal
                .iter()
                .rfold(0, |bits, &word| bits << 32 | u64::from(word));
            let index =
                self.intern_target(self.node(label[0])?, &mut targets, &mut merge_target)?;
            targets[index].selectors.push(scalar.truncate(bits));
        }
        self.intern_target(default, &mut targets, &mut merge_target)?;

        let depth = self.next_depth();
        let order = self.order_cases(&mut targets, merge)?;
        for (position, &index) in order.iter().enumerate() {
            let Target {
                node,
                ref selectors,
                ..
            } = targets[index];
            let case = construct.add_case(&mut self.module, selectors);
            if node == default {
                construct.set_default_case(&mut self.module, case);
            }
            if node == merge {
                continue;
            }
            self.flow.graph[node].role = Role::Case(depth, position as u32);
            self.ensure_join_values(ir_core::Join::Start(case), node)?;
            self.operands.clear();
            self.push_phi_args(header, node)?;
            for (position, initial) in self.operands.iter().filter_map(|it| it.value()).enumerate()
            {
                let param = case.params(&self.module)[position];
                self.module
                    .push_arg(construct.inst(&self.module), param, initial);
            }
        }
        let targets = order.into_iter().map(|index| targets[index].node).collect();
        let open = OpenSwitch {
            construct,
            targets,
            begun: 0,
        };
        self.push_frame(Open::Switch(open), construct.into(), header, Some(merge))?;
        self.position.reset();
        self.advance_switch()
    }

    /// The number of `node` among the distinct targets of the switch that is about to open.
    fn intern_target(
        &mut self,
        node: Node,
        targets: &mut Vec<Target>,
        merge: &mut Option<usize>,
    ) -> Result<usize> {
        let (depth, next) = (self.next_depth(), targets.len());
        let index = match self.flow.graph[node].role {
            Role::Case(owner, index) if owner == depth => index as usize,
            Role::Merge(owner) if owner == depth => *merge.get_or_insert(next),
            _ => self
                .claim(node, Role::Case(depth, next as u32))
                .map(|()| next)?,
        };
        if index == next {
            let selectors = smallvec::SmallVec::new();
            targets.push(Target {
                node,
                selectors,
                falls_into: None,
                falls_from: None,
                is_placed: false,
            });
        }
        Ok(index)
    }

    /// The targets in the order of their first literals, with each chain of fallthroughs together.
    fn order_cases(&mut self, targets: &mut [Target], merge: Node) -> Result<Vec<usize>> {
        let (depth, branch) = (self.next_depth(), self.offset);
        for from in 0..targets.len() {
            if targets[from].node != merge
                && let Some(into) = self.find_fallthrough(targets[from].node, depth)?
            {
                targets[from].falls_into = Some(into);
                if targets[into].falls_from.replace(from).is_some() {
                    let id = self.flow.graph[targets[into].node].id;
                    return Err(unstructured!("two cases fall into block {id}"));
                }
            }
        }
        self.offset = branch;
        let mut order = Vec::with_capacity(targets.len());
        for index in 0..targets.len() {
            if targets[index].is_placed {
                continue;
            }
            let mut first = index;
            while let Some(earlier) = targets[first].falls_from {
                if earlier == index {
                    return Err(unstructured!("the cases fall into each other in a circle"));
                }
                first = earlier;
            }
            let mut next = Some(first);
            while let Some(index) = next {
                targets[index].is_placed = true;
                order.push(index);
                next = targets[index].falls_into;
            }
        }
        Ok(order)
    }

    /// Follows a case's own blocks, over nested constructs, to a branch into another case.
    fn find_fallthrough(&mut self, case: Node, depth: Depth) -> Result<Option<usize>> {
        let mut next = Some(case);
        while let Some(node) = next.take() {
            self.flow.graph[node].searched = true;
            let merge = self.flow.graph[node].end as usize + 1;
            let labels = match self.merge_opcode(node) {
                Some(_) => (merge..merge + 1).step_by(1),
                None => self.targets(node)?,
            };
            for label in labels {
                let target = self.node(self.words[label])?;
                let data = &self.flow.graph[target];
                match data.role {
                    Role::Case(owner, index) if owner == depth => return Ok(Some(index as usize)),
                    Role::Free if data.edges_in > 0 && !data.searched => next = Some(target),
                    _ => {}
                }
            }
        }
        Ok(None)
    }

    /// Begins the next case, or goes on after the last.
    pub(super) fn advance_switch(&mut self) -> Result<Next> {
        let frame = self.flow.frames.last_mut().expect("a construct is open");
        let Open::Switch(open) = &mut frame.open else {
            unreachable!("the frame is a switch's")
        };
        let Some(case) = open.construct.case(&self.module, open.begun) else {
            return Ok(self.close_construct());
        };
        let (target, header) = (open.targets[open.begun], frame.header);
        open.begun += 1;
        self.flow.scopes.open(case.block(), &self.module);
        if frame.merge == Some(target) {
            self.offset = self.flow.graph[header].terminator as usize;
            return self.go_to(header, target);
        }
        self.flow.arriving.clear();
        self.flow.arriving.extend(case.params(&self.module));
        Ok(Next::Arrive(target))
    }
}
