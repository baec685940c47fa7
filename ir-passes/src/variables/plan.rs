//! Finds the variables of a function that can become values, and the constructs that carry each.
//!
//! Time here is a count of the steps of a walk.

use ir_core::hash::FastMap;
use ir_core::{
    Block, Construct, IdMap, Inst, InstKind, Module, Op, Opcode, Operand, Step, Type, Value,
};
use smallvec::SmallVec;

use super::{constant_part, is_plain_access};
use crate::accounting::is_pinned;
use crate::edit::{PHI_EDGES, is_loop, joins, result};
use crate::memory::Memory;

/// Promotion adds at most this many arguments to the jumps of a function, plus [`GROWTH`] for each
/// of its instructions. Without a bound they can grow as jumps times variables.
const ALLOWANCE: usize = 1 << 16;
const GROWTH: usize = 32;
/// The most indices from a variable to a part that is loaded or stored.
const DEPTH: usize = 32;

/// A variable's place in [`Plan::variables`].
pub(super) type Slot = usize;

pub(super) struct Variable {
    pub(super) pointer: Value,
    pub(super) ty: Type,
    pub(super) is_promoted: bool,
    is_small: bool,
    /// A store of the whole variable that comes before every other access, with its block.
    first_store: Option<(u32, Block)>,
    last_access: u32,
    last_load: u32,
    last_store: u32,
}

/// A part of a variable, or all of it.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) slot: Slot,
    pub(super) path: SmallVec<[u32; 4]>,
}

/// A variable that a construct changes.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub(super) slot: Slot,
    /// Whether it may be loaded after the construct.
    pub(super) is_result: bool,
}

enum Event {
    Open(Construct),
    Close,
    Store(Slot),
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) variables: Vec<Variable>,
    /// What each pointer into a variable points to.
    pub(super) parts: FastMap<Value, Part>,
    pub(super) carried: FastMap<Construct, Vec<Carried>>,
    events: Vec<(u32, Event)>,
}

/// When each block and construct ends. One pair of tables serves all functions.
#[derive(Default)]
pub(super) struct Ends {
    blocks: IdMap<Block, u32>,
    constructs: IdMap<Construct, u32>,
}

impl Plan {
    /// `None` if no variable can be promoted.
    pub(super) fn new(
        module: &Module,
        memory: &mut Memory,
        ends: &mut Ends,
        body: Block,
    ) -> Option<Self> {
        let mut plan = Self::default();
        for inst in module
            .insts(body)
            .filter(|&it| module.op(it) == InstKind::Var.into())
        {
            plan.add_variable(module, memory, result(module, inst));
        }
        if plan.variables.is_empty() {
            return None;
        }
        for (time, step) in (1..).zip(module.steps(body)) {
            match step {
                Step::Inst(inst) => plan.visit(module, memory, inst, time),
                Step::Leave(block) => ends.blocks[block] = time,
                Step::End(construct) => {
                    ends.constructs[construct] = time;
                    plan.events.push((time, Event::Close));
                }
                Step::Enter(_) => {}
            }
        }
        plan.find_carriers(
            module,
            ends,
            ALLOWANCE + GROWTH * ends.blocks[body] as usize,
        );
        plan.parts
            .retain(|_, part| plan.variables[part.slot].is_promoted);
        (!plan.parts.is_empty()).then_some(plan)
    }

    fn add_variable(&mut self, module: &Module, memory: &mut Memory, pointer: Value) {
        let contents = memory.plain_variable(module, pointer);
        if let Some((contents, ty)) = contents.zip(module.pointee(module.type_of(pointer))) {
            let (slot, path) = (self.variables.len(), SmallVec::new());
            self.parts.insert(pointer, Part { slot, path });
            self.variables.push(Variable {
                pointer,
                ty,
                is_promoted: true,
                is_small: contents.is_small(),
                first_store: None,
                last_access: 0,
                last_load: 0,
                last_store: 0,
            });
        }
    }

    fn visit(&mut self, module: &Module, memory: &mut Memory, inst: Inst, time: u32) {
        for (index, pointer) in module.args(inst).enumerate() {
            let is_pointer = module
                .try_type_of(pointer)
                .and_then(|ty| module.pointee(ty));
            if let Some(part) = is_pointer.and_then(|_| self.parts.get(&pointer)).cloned()
                && !module.is_debug_info(inst)
            {
                let slot = part.slot;
                let is_known = index == 0 && self.note(module, memory, inst, part, time).is_some();
                self.variables[slot].is_promoted &= is_known;
            }
        }
        if let Some(construct) = module.op(inst).construct() {
            self.events.push((time, Event::Open(construct)));
        }
    }

    /// Notes an instruction whose first operand points to `part`. `None` if it rules out promotion.
    fn note(
        &mut self,
        module: &Module,
        memory: &mut Memory,
        inst: Inst,
        mut part: Part,
        time: u32,
    ) -> Option<()> {
        let op = module.op(inst);
        if let Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(Opcode::CopyObject)) = op {
            let mut ty = module.pointee(module.type_of(module.arg(inst, 0)))?;
            for &operand in &module.operands(inst)[1..] {
                let (index, inner) = constant_part(module, ty, operand)?;
                part.path.push(index);
                ty = inner;
            }
            (part.path.len() <= DEPTH && !is_pinned(module, result(module, inst))).then_some(())?;
            self.parts.insert(result(module, inst), part);
            return Some(());
        }
        is_plain_access(module, memory, inst).then_some(())?;
        let variable = &mut self.variables[part.slot];
        if op == InstKind::Load.into() {
            variable.last_load = time;
        } else if variable.last_access == 0 && part.path.is_empty() {
            variable.first_store = module.block_of(inst).map(|block| (time, block));
        } else {
            // A large aggregate stays in memory, where changing it does not copy it.
            variable.is_small.then_some(())?;
        }
        variable.last_access = time;
        if op == InstKind::Store.into() {
            self.events.push((time, Event::Store(part.slot)));
        }
        Some(())
    }

    /// Gives each construct the variables that it stores to and that outlive one run of it.
    fn find_carriers(&mut self, module: &Module, ends: &Ends, mut budget: usize) {
        struct Open {
            construct: Construct,
            start: u32,
            /// The start of the innermost loop around it, or 0.
            loop_start: u32,
            edges: usize,
        }
        let mut open: Vec<Open> = Vec::new();
        for (time, event) in std::mem::take(&mut self.events) {
            let slot = match event {
                Event::Open(construct) => {
                    let loop_start = open.last().map_or(0, |outer| {
                        let is_loop = is_loop(module, outer.construct);
                        if is_loop {
                            outer.start
                        } else {
                            outer.loop_start
                        }
                    });
                    open.push(Open {
                        construct,
                        start: time,
                        loop_start,
                        edges: edge_count(module, construct),
                    });
                    continue;
                }
                Event::Close => {
                    open.pop();
                    continue;
                }
                Event::Store(slot) => slot,
            };
            let variable = &mut self.variables[slot];
            // If one block holds all its accesses and starts them with a store, it is born there.
            let birth = variable
                .first_store
                .filter(|&(_, block)| variable.last_access < ends.blocks[block])
                .map_or(0, |(time, _)| time);
            let known = birth.max(std::mem::replace(&mut variable.last_store, time));
            for open in open.iter().rev().take_while(|open| open.start > known) {
                variable.is_promoted &= open.edges <= budget.min(PHI_EDGES);
                if !variable.is_promoted {
                    break;
                }
                budget -= open.edges;
                let is_result =
                    variable.last_load > ends.constructs[open.construct] || open.loop_start > birth;
                let carried = self.carried.entry(open.construct).or_default();
                carried.push(Carried { slot, is_result });
            }
        }
    }
}

impl Part {
    pub(super) fn indices(&self) -> impl Iterator<Item = Operand> {
        self.path.iter().map(|&index| Operand::Literal(index))
    }
}

fn edge_count(module: &Module, construct: Construct) -> usize {
    let joins = joins(module, construct).into_iter();
    1 + joins
        .map(|join| module.jumps_to(join).count())
        .sum::<usize>()
}
