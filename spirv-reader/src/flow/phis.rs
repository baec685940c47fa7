//! Phis become the values of joins, and the arguments of the edges into them.

use ir_core::hash::FastMap;
use ir_core::{Join, Jump, Opcode, Operand, Type};
use spirv_syntax::binary::Instruction;

use super::graph::{Node, Role};
use crate::error::{Result, invalid};
use crate::ids::{Id, Scope};
use crate::reader::Reader;

/// Up to this many pairs, searching a phi is quicker than indexing it.
const NARROW: usize = 8;

/// The value that a wide phi, by its offset, takes from each block. Block `%0` marks it as indexed.
pub(super) type WidePhis = FastMap<(u32, Id), Id>;

/// An `OpPhi`, whose operands the scan has counted.
#[derive(Clone, Copy)]
pub(super) struct Phi<'a>(Instruction<'a>);

impl Phi<'_> {
    fn id(self) -> Id {
        Id(self.0.words[1])
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn phis(&self, node: Node) -> impl Iterator<Item = Phi<'a>> + use<'a> {
        let data = &self.flow.graph[node];
        let insts =
            spirv_syntax::binary::Instructions::starting_at(self.words, data.first_phi as usize);
        insts
            .flatten()
            .filter(|inst| inst.opcode == Opcode::Phi)
            .take(data.phi_count as usize)
            .map(Phi)
    }

    pub(super) fn phi_type(&self, phi: Phi<'a>) -> Result<Type> {
        self.ty(Id(phi.0.words[0]))
            .map_err(|error| error.at(phi.0.offset, Some(Opcode::Phi)))
    }

    /// The id that `phi` takes on the edge from `from`.
    fn phi_input(&mut self, phi: Phi<'a>, from: Node) -> Result<Id> {
        let from = self.flow.graph[from].id;
        let (pairs, _) = phi.0.words[2..].as_chunks();
        let found = if pairs.len() <= NARROW {
            pairs
                .iter()
                .find(|&&[_, block]| block == from.0)
                .map(|&[value, _]| Id(value))
        } else {
            let (index, offset) = (&mut self.flow.wide_phis, phi.0.offset as u32);
            if index.insert((offset, Id(0)), Id(0)).is_none() {
                index.extend(
                    pairs
                        .iter()
                        .map(|&[value, block]| ((offset, Id(block)), Id(value))),
                );
            }
            index.get(&(offset, from)).copied()
        };
        found.ok_or_else(|| invalid!("phi {} has no value for block {from}", phi.id()))
    }

    /// Appends to `self.operands` what the phis of `to` take on the edge from `from`.
    #[inline]
    pub(super) fn push_phi_args(&mut self, from: Node, to: Node) -> Result<()> {
        let branch = self.offset;
        for phi in self.phis(to) {
            self.offset = phi.0.offset;
            let input = self.phi_input(phi, from)?;
            let value = self.value(input)?;
            self.operands.push(value.into());
        }
        self.offset = branch;
        Ok(())
    }

    /// Gives a join a value for each phi of `node`, at its first edge: a dead join gets none.
    #[inline]
    pub(super) fn ensure_join_values(&mut self, join: Join, node: Node) -> Result<()> {
        if self.flow.graph[node].phi_count == 0 || !self.module.join_values(join).is_empty() {
            return Ok(());
        }
        for phi in self.phis(node) {
            let ty = self.phi_type(phi)?;
            match join {
                Join::After(construct) => construct.add_result(&mut self.module, ty),
                Join::Start(block) => block.add_param(&mut self.module, ty),
            };
        }
        Ok(())
    }

    /// Starts on a block whose phis take the values in `Flow::arriving`, which are made for them.
    #[inline]
    pub(super) fn arrive(&mut self, node: Node) -> Result<()> {
        self.flow.graph[node].role = Role::Done;
        if self.merge_opcode(node) == Some(Opcode::LoopMerge) {
            self.open_loop(node)?;
        }
        for (position, phi) in self.phis(node).enumerate() {
            self.offset = phi.0.offset;
            self.define(
                phi.id(),
                self.flow.arriving[position].into(),
                self.flow.scopes.current(),
            )?;
        }
        Ok(())
    }

    /// Starts on a block that has one live edge, so that each phi is just its input.
    #[inline]
    pub(super) fn follow_edge(&mut self, from: Node, node: Node) -> Result<()> {
        self.operands.clear();
        self.push_phi_args(from, node)?;
        self.flow.arriving.clear();
        self.flow
            .arriving
            .extend(self.operands.iter().filter_map(|operand| operand.value()));
        if self.operands.is_empty() || self.merge_opcode(node) == Some(Opcode::LoopMerge) {
            return self.arrive(node);
        }
        if self
            .phis(node)
            .any(|phi| self.ids.get(phi.id()).notes.is_some())
        {
            self.join_arriving(node)?;
            return self.arrive(node);
        }
        self.flow.graph[node].role = Role::Done;
        for (position, phi) in self.phis(node).enumerate() {
            self.offset = phi.0.offset;
            let value = self.flow.arriving[position];
            if self.module.type_of(value) != self.phi_type(phi)? {
                return Err(invalid!("the phi's input has another type"));
            }
            let scope = if self.module.is_global(value) {
                Scope::GLOBAL
            } else {
                self.flow.scopes.current()
            };
            self.define(phi.id(), value.into(), scope)?;
        }
        Ok(())
    }

    /// A phi with a name or a decoration needs a value of its own to keep them, and only a join
    /// makes one. So this passes the arriving values through an `If` that does nothing.
    #[cold]
    fn join_arriving(&mut self, node: Node) -> Result<()> {
        let always = self.module.value(true);
        let construct = self.module.create_if(always);
        self.place(construct.inst(&self.module));
        self.ensure_join_values(Join::After(construct.into()), node)?;
        let args: Vec<Operand> = self
            .flow
            .arriving
            .iter()
            .map(|&value| value.into())
            .collect();
        for block in [
            construct.true_block(&self.module),
            construct.false_block(&self.module),
        ] {
            let exit = self
                .module
                .create_inst(Jump::ExitIf(construct), None, &args);
            self.module.insert(ir_core::Place::End(block), exit);
        }
        self.flow.carried.note_end(construct.into(), &self.module);
        self.flow.arriving.clear();
        self.flow
            .arriving
            .extend(construct.construct().results(&self.module));
        Ok(())
    }
}
