//! The edges into a join, and the phis that its values need.

use ir_core::{Inst, InstKind, Join, Jump, Op, Opcode, Value};
use smallvec::SmallVec;

use crate::Error;
use crate::error::Result;
use crate::ids::Id;
use crate::writer::Writer;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: Id,
    /// What gives the arguments. `None` for an edge that only keeps a continue construct valid,
    /// and is never taken.
    pub(super) inst: Option<Inst>,
}

/// A block that is still to be written, with the edges into it so far.
#[derive(Default)]
pub(super) struct Target {
    pub(super) label: Id,
    pub(super) edges: SmallVec<[Edge; 2]>,
}

impl Target {
    pub(super) fn new(label: Id) -> Self {
        Self {
            label,
            edges: SmallVec::new(),
        }
    }

    /// Notes an edge, and returns the label to branch to.
    #[inline]
    pub(super) fn add_edge(&mut self, from: Id, inst: Option<Inst>) -> Id {
        self.edges.push(Edge { from, inst });
        self.label
    }
}

impl Writer<'_> {
    /// Notes that `inst` jumps from the current block, and returns the label to branch to.
    #[inline]
    pub(super) fn add_jump(&mut self, inst: Inst, jump: Jump) -> Result<Id> {
        let join = jump.target(self.module);
        let construct = match join {
            Join::After(construct) => construct,
            Join::Start(block) => block.construct(self.module),
        };
        let frame = self
            .flow
            .frames
            .get_mut(self.flow.depths[construct] as usize);
        let Some(frame) = frame.filter(|frame| frame.construct == construct) else {
            return Err(Error::invalid(
                "a jump stands outside the construct that it names",
            ));
        };
        let target = match join {
            Join::After(_) => &mut frame.merge,
            Join::Start(_) => &mut frame.next,
        };
        Ok(target.add_edge(self.flow.label, Some(inst)))
    }

    /// What `edge` passes for `value`, a value of `join`.
    #[inline]
    pub(super) fn edge_arg(&self, edge: Inst, join: Join, value: Value) -> Result<Value> {
        let module = self.module;
        let arg = match module.op(edge) {
            Op::Ordinary(InstKind::Switch(_)) => module.initial_value(value),
            _ => module
                .edge_args(edge, join)
                .get(module.position(value))
                .and_then(|arg| arg.value()),
        };
        let arg = arg.ok_or(Error::invalid("an edge has too few arguments"))?;
        Ok(self.ids.original(arg))
    }

    /// Begins the block of a join that has all its edges.
    #[inline]
    pub(super) fn begin_join(&mut self, join: Join, target: &Target) -> Result<()> {
        self.begin_block(target.label);
        for &value in self.module.join_values(join) {
            self.write_join_value(join, value, &target.edges)?;
        }
        Ok(())
    }

    fn write_join_value(&mut self, join: Join, value: Value, edges: &[Edge]) -> Result<()> {
        let mut args = SmallVec::<[Option<Value>; 4]>::new();
        for edge in edges {
            args.push(
                edge.inst
                    .map(|inst| self.edge_arg(inst, join, value))
                    .transpose()?,
            );
        }
        let first = args.iter().find_map(|&arg| arg);
        if let Some(first) = first
            && args.iter().flatten().all(|&arg| arg == first)
            && self.module.annotations(value).is_empty()
        {
            self.ids.alias(value, first);
            return Ok(());
        }
        let (ty, id) = (
            self.ids.ty(self.module.type_of(value)),
            self.ids.define(value),
        );
        let code = &mut self.out.code;
        match first {
            None => code.emit(Opcode::Undef, [ty.0, id.0]),
            Some(first) => {
                let start = code.begin(Opcode::Phi, [ty.0, id.0]);
                for (edge, arg) in edges.iter().zip(args) {
                    code.words
                        .extend([self.ids.value(arg.unwrap_or(first)).0, edge.from.0]);
                }
                code.end(start);
            }
        }
        self.annotate(self.module, value, id);
        Ok(())
    }
}
