//! Finds what a module's effects depend on. Everything starts dead, so cycles do not keep
//! themselves alive.

use ir_core::hash::FastMap;
use ir_core::{
    Block, Construct, Declaration, IdMap, Inst, InstKind, Join, Module, Op, Opcode, Operand,
    StorageClass, Terminator, Value, ValueDef,
};

use crate::accounting::{Role, is_pinned, roles};
use crate::edit::{bodies, is_loop, joins, pinned_values};
use crate::memory::{Memory, Region};
use crate::opcodes::is_harmless_per_lane;
use crate::sample_shading;

/// The parts of a value that are needed, a bit each. The last bit stands for all later parts too.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Parts(u32);

impl Parts {
    const NONE: Self = Self(0);
    const ALL: Self = Self(u32::MAX);
    const LAST: u32 = u32::BITS - 1;

    fn one(index: u32) -> Self {
        Self(1 << index.min(Self::LAST))
    }

    fn has(self, index: u32) -> bool {
        self.0 & Self::one(index).0 != 0
    }

    fn without(self, index: u32) -> Self {
        Self(if index < Self::LAST {
            self.0 & !(1 << index)
        } else {
            self.0
        })
    }
}

pub(super) struct Liveness {
    insts: IdMap<Inst, bool>,
    values: IdMap<Value, Parts>,
}

impl Liveness {
    /// All of a function is live if its top block is not among `editable`, which is in order.
    pub(super) fn new(module: &Module, memory: &mut Memory, editable: &[Block]) -> Self {
        let mut search = Search {
            module,
            memory,
            found: Self {
                insts: IdMap::with_len(module.inst_count()),
                values: IdMap::with_len(module.value_count()),
            },
            stores: FastMap::default(),
            pending_insts: Vec::new(),
            pending_values: Vec::new(),
        };
        for &declaration in module.declarations() {
            if let Declaration::Inst(inst) = declaration
                && !module.is_debug_info(inst)
            {
                search.need_all(inst);
            }
        }
        let mut editable = editable.iter().peekable();
        for (_, body) in bodies(module) {
            if editable.next_if_eq(&&body).is_some() {
                module.walk(body).for_each(|inst| search.start_from(inst));
            } else {
                module.walk(body).for_each(|inst| search.need_all(inst));
            }
        }
        for load in sample_shading::anchors(module) {
            search.run(load);
        }
        loop {
            if let Some(value) = search.pending_values.pop() {
                search.follow_value(value);
            } else if let Some(inst) = search.pending_insts.pop() {
                search.follow_inst(inst);
            } else {
                return search.found;
            }
        }
    }

    pub(super) fn runs(&self, inst: Inst) -> bool {
        self.insts[inst]
    }

    /// A value can be needed though its instruction need not run: an insert of a part that
    /// nothing reads stands for the composite that it inserts into.
    pub(super) fn is_needed(&self, value: Value) -> bool {
        self.values[value] != Parts::NONE
    }
}

struct Search<'a> {
    module: &'a Module,
    memory: &'a mut Memory,
    found: Liveness,
    /// The stores that matter only if their variable does.
    stores: FastMap<Value, Vec<Inst>>,
    pending_insts: Vec<Inst>,
    pending_values: Vec<Value>,
}

impl Search<'_> {
    fn start_from(&mut self, inst: Inst) {
        let module = self.module;
        let is_root = match module.op(inst) {
            Op::Ordinary(InstKind::Store) => match self.memory.accessed_region(module, inst) {
                Region::Variable(variable)
                    if module.storage_class(module.type_of(variable))
                        != Some(StorageClass::Output) =>
                {
                    self.stores.entry(variable).or_default().push(inst);
                    false
                }
                _ => true,
            },
            // A loop that nothing exits is kept, since what follows it must not run.
            op if op.construct().is_some() => op.construct().is_some_and(|it| {
                self.need_pinned_values(it);
                is_loop(module, it) && module.jumps_to(Join::After(it)).next().is_none()
            }),
            Op::Ordinary(InstKind::Var) => is_pinned(module, crate::edit::result(module, inst)),
            Op::Ordinary(InstKind::BranchIf { .. })
            | Op::Terminator(
                Terminator::Jump(_)
                | Terminator::NextIteration(_)
                | Terminator::BreakIf { .. }
                | Terminator::Unreachable,
            ) => false,
            Op::Terminator(
                Terminator::Return | Terminator::TerminateInvocation | Terminator::EndInvocation(_),
            ) => true,
            Op::Ordinary(_) => self.memory.must_run(module, inst) && !module.is_debug_info(inst),
        };
        if is_root {
            self.run(inst);
        }
    }

    fn need_pinned_values(&mut self, construct: Construct) {
        let module = self.module;
        for value in pinned_values(module, construct) {
            self.need(value, Parts::ALL);
        }
    }

    fn run(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.found.insts[inst], true) {
            self.pending_insts.push(inst);
        }
    }

    fn need(&mut self, value: Value, parts: Parts) {
        let known = &mut self.found.values[value];
        if parts.0 & !known.0 != 0 {
            known.0 |= parts.0;
            self.pending_values.push(value);
        }
    }

    fn need_all(&mut self, inst: Inst) {
        self.module
            .args(inst)
            .for_each(|arg| self.need(arg, Parts::ALL));
    }

    fn follow_inst(&mut self, inst: Inst) {
        let module = self.module;
        if let Some(parent) = module
            .block_of(inst)
            .and_then(|it| module.parent_construct(it))
        {
            self.run(parent.inst(module));
        }
        let op = module.op(inst);
        match op {
            Op::Ordinary(InstKind::If(_) | InstKind::Switch(_) | InstKind::BranchIf { .. })
            | Op::Terminator(Terminator::BreakIf { .. }) => {
                self.need(module.arg(inst, 0), Parts::ALL)
            }
            Op::Ordinary(InstKind::Loop(_))
            | Op::Terminator(Terminator::Jump(_) | Terminator::NextIteration(_)) => {}
            _ if self.goes_by_parts(inst) => {}
            _ => self.need_all(inst),
        }
        if let Some(construct) = op.construct() {
            self.run_jumps(construct);
        }
    }

    fn run_jumps(&mut self, construct: Construct) {
        for join in joins(self.module, construct) {
            self.module.jumps_to(join).for_each(|jump| self.run(jump));
        }
    }

    fn follow_value(&mut self, value: Value) {
        let (module, parts) = (self.module, self.found.values[value]);
        if module
            .def_inst(value)
            .is_some_and(|it| module.is_variable(it))
        {
            for store in self.stores.remove(&value).unwrap_or_default() {
                self.run(store);
            }
        }
        match module.def(value) {
            ValueDef::Inst(inst) if self.goes_by_parts(inst) => self.follow_parts(inst, parts),
            ValueDef::Inst(inst) => self.run(inst),
            ValueDef::Result(construct) => self.run(construct.inst(module)),
            ValueDef::BlockParam(block) => self.run(block.construct(module).inst(module)),
            ValueDef::Global(_) | ValueDef::FunctionParam(_) => {}
        }
        for edge in module.incoming(value) {
            self.need(module.arg(edge.inst, edge.index), parts);
        }
    }

    /// Whether what `inst` needs of its operands depends on what is needed of its result.
    fn goes_by_parts(&mut self, inst: Inst) -> bool {
        let module = self.module;
        let Some(result) = module.result(inst).filter(|&it| !is_pinned(module, it)) else {
            return false;
        };
        let ty = module.type_of(result);
        match module.op(inst) {
            Op::Ordinary(InstKind::Spirv(Opcode::CompositeExtract)) => true,
            Op::Ordinary(InstKind::Spirv(
                Opcode::CompositeInsert | Opcode::CompositeConstruct | Opcode::VectorShuffle,
            )) => {
                module.part_count(ty).is_some()
                    && self.memory.is_data(module, result)
                    && roles(module, result).all(|it| it != Role::NonUniform)
            }
            op => module.numeric(ty).is_some_and(|it| it.count > 1) && is_harmless_per_lane(op),
        }
    }

    fn follow_parts(&mut self, inst: Inst, parts: Parts) {
        let module = self.module;
        let operands = module.operands(inst);
        let lanes = |value| {
            module
                .numeric(module.type_of(value))
                .map_or(1, |it| u32::from(it.count))
        };
        match (module.op(inst).opcode(), operands) {
            (
                Some(Opcode::CompositeExtract),
                &[Operand::Value(whole), Operand::Literal(index), ..],
            ) => {
                self.need(whole, Parts::one(index));
            }
            (
                Some(Opcode::CompositeInsert),
                &[
                    Operand::Value(part),
                    Operand::Value(whole),
                    Operand::Literal(index),
                    ref deeper @ ..,
                ],
            ) => {
                let count = module.part_count(module.type_of(whole)).unwrap_or(u64::MAX);
                let existing = Parts(parts.0 & (u32::MAX >> (32 - count.clamp(1, 32))));
                let is_replaced = deeper.is_empty();
                self.need(
                    whole,
                    if is_replaced {
                        existing.without(index)
                    } else {
                        parts
                    },
                );
                if !parts.has(index) {
                    return self.need(whole, parts);
                }
                self.need(part, Parts::ALL);
            }
            (
                Some(Opcode::VectorShuffle),
                &[Operand::Value(a), Operand::Value(b), ref chosen @ ..],
            ) => {
                for (_, chosen) in (0..).zip(chosen).filter(|&(lane, _)| parts.has(lane)) {
                    let chosen = chosen.literal().unwrap_or(0);
                    match chosen.checked_sub(lanes(a)) {
                        None => self.need(a, Parts::one(chosen)),
                        Some(lane) => self.need(b, Parts::one(lane)),
                    }
                }
            }
            (Some(Opcode::CompositeConstruct), _) => {
                let is_vector = lanes(crate::edit::result(module, inst)) > 1;
                let mut next = 0;
                for arg in module.args(inst) {
                    let width = if is_vector { lanes(arg) } else { 1 };
                    for lane in (0..width).filter(|lane| parts.has(next + lane)) {
                        self.need(
                            arg,
                            if width > 1 {
                                Parts::one(lane)
                            } else {
                                Parts::ALL
                            },
                        );
                    }
                    next += width;
                }
            }
            (Some(Opcode::CompositeExtract | Opcode::CompositeInsert), _) => self.need_all(inst),
            _ => {
                for arg in module.args(inst) {
                    self.need(arg, if lanes(arg) > 1 { parts } else { Parts::ALL });
                }
            }
        }
        self.run(inst);
    }
}
