//! Arranges a function's instructions as a [`Tree`] of statements.
//!
//! A function is planned backwards, which counts the uses of its values, and then arranged
//! forwards. The module must be lowered first: no case falls through, no loop is left from inside
//! a switch, and no result or block parameter is a pointer or a handle.
//!
//! | word | means |
//! | --- | --- |
//! | region | A straight run of statements. A value is written in place only within its own |
//! | pending | Said of a value that waits for its use, though it reads memory or has an effect |
//! | carried | Said of a result or block parameter that is used, and so has a variable |
//! | move | An assignment to such a variable, on a jump |

mod branches;
mod joins;
mod loops;
mod memory;
mod plan;
mod presets;
mod schedule;
mod short_circuits;
mod vectors;

use ir_core::conventions::{ImageOp, Site, arguments, callee_of, class_of, is_handle, pointee_of};
use ir_core::{Block, IdMap, Inst, InstKind, Module, Op, Opcode, Step, Value};
use smallvec::SmallVec;

use self::branches::Frame;
pub use self::plan::for_each_use;
use self::presets::Presets;
pub use self::short_circuits::Logical;
pub use self::vectors::{Piece, vector_pieces};
use crate::Refusal;
use crate::survey::{Behaviour, FunctionFacts, Survey, behaviour_of, texture_op};
use crate::tree::{Body, Case, Node, NodeId, Statement, Traits, Tree};

/// What the arrangement must know of a language.
pub trait Dialect {
    /// No more constructs than this may lie one inside another.
    const MAX_NESTING: u32;

    /// As [`for_each_use`], for an image instruction.
    fn for_each_image_use(module: &Module, inst: Inst, op: ImageOp, each: impl FnMut(Value, u8));

    /// How a load or store of the variable or parameter `root` is written.
    fn access(&mut self, inst: Inst, root: Value) -> Access;

    /// Whether a load is [`Access::Synchronised`], so that it is written even if it is not used.
    fn synchronises(&self, _load: Inst) -> bool {
        false
    }
}

/// How a language writes a load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// As any other.
    Plain,
    /// As a load that waits for other invocations, and so must run in its turn.
    Synchronised,
    /// It has no such memory. A store is left out, and the language writes a constant for a load.
    Absent,
}

/// Arranges the functions of one module, each after those that it calls.
pub struct Arranger<'a, D> {
    module: &'a Module,
    survey: &'a Survey,
    dialect: D,
    keeps_unused: bool,
    tree: Tree,
    /// Where each block's last step is.
    block_ends: IdMap<Block, u32>,
    presets: Presets,
    draft: Draft,
    /// What is being arranged.
    site: Site,
}

/// The unfinished part of a function.
#[derive(Default)]
struct Draft {
    /// The statements of every block that is open, outermost first.
    nodes: Vec<Node>,
    /// The finished cases of every switch that is open.
    cases: Vec<Case>,
    /// Where the conditional exits of those blocks are, which still lack their `else`.
    exits: Vec<usize>,
    frames: Vec<Frame>,
    region: Option<Block>,
    pending: SmallVec<[Value; 16]>,
    /// Whether a pending value may have an effect.
    effect_pending: bool,
    /// How many returns and temporaries there have been.
    returns: u32,
    temporaries: u32,
    refusal: Option<Refusal>,
}

impl<'a, D: Dialect> Arranger<'a, D> {
    /// `keeps_unused` keeps, for the reader, the stores to named variables that are never read,
    /// and the samples that nothing uses.
    pub fn new(module: &'a Module, survey: &'a Survey, dialect: D, keeps_unused: bool) -> Self {
        // About one instruction in four is a statement.
        let statements = survey.steps.len() / 4 + 8;
        Self {
            module,
            survey,
            dialect,
            keeps_unused,
            tree: Tree {
                nodes: Vec::new(),
                cases: Vec::new(),
                slots: IdMap::with_len(module.value_count()),
            },
            block_ends: IdMap::new(),
            presets: Presets::default(),
            site: Site::Module,
            draft: Draft {
                nodes: Vec::with_capacity(statements),
                ..Draft::default()
            },
        }
    }

    /// What has been arranged.
    #[inline]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The dialect, with whatever it has noted.
    #[inline]
    pub fn dialect(&mut self) -> &mut D {
        &mut self.dialect
    }

    /// Arranges a function, in place of the one before, and gives its statements. Control
    /// never passes the last of them.
    ///
    /// # Errors
    ///
    /// If its control flow or its pointers nest too deep, or a case falls through.
    pub fn arrange(&mut self, facts: &FunctionFacts) -> Result<Body, Refusal> {
        self.tree.nodes.clear();
        self.tree.cases.clear();
        self.site = facts.function.into();
        self.plan(facts);
        for &param in facts.function.params(self.module) {
            if self.survey.is_by_value(self.module, param) {
                self.tree.slots[param].traits |= Traits::HOLDS_VALUE;
            }
        }
        let mut index = facts.steps.start;
        while index < facts.steps.end && self.draft.refusal.is_none() {
            index = match self.step(self.survey.steps[index]) {
                Some(skipped) => self.block_ends[skipped] as usize,
                None => index + 1,
            };
        }
        if let Some(refusal) = &self.draft.refusal {
            return Err(refusal.clone());
        } else if self.tree.nodes.is_empty() {
            // Nothing nests, so the draft is the whole tree.
            std::mem::swap(&mut self.tree.nodes, &mut self.draft.nodes);
            let end = self.tree.nodes.len() as u32;
            return Ok(Body { start: 0, end });
        }
        Ok(self.close(0))
    }

    /// Takes one step. It gives a block if the rest of that block is to be left out.
    #[inline]
    fn step(&mut self, step: Step) -> Option<Block> {
        match step {
            Step::Inst(inst) => {
                self.site = inst.into();
                self.write_presets(inst);
                match self.module.op(inst) {
                    Op::Ordinary(kind) => self.instruction(inst, kind),
                    Op::Terminator(terminator) => {
                        self.terminator(inst, terminator);
                        None
                    }
                }
            }
            Step::Enter(block) => self.enter(block),
            Step::Leave(block) => {
                self.leave(block);
                None
            }
            Step::End(construct) => self.end(construct),
        }
    }

    #[inline]
    fn instruction(&mut self, inst: Inst, kind: InstKind) -> Option<Block> {
        let module = self.module;
        match kind {
            InstKind::If(branch) => self.begin_if(branch),
            InstKind::Loop(looping) => self.begin_loop(looping),
            InstKind::Switch(switch) => self.begin_switch(switch),
            InstKind::BranchIf { when, jump } => self.branch_if(inst, when, jump),
            InstKind::Demote => self.discard(),
            InstKind::Discard => {
                self.discard();
                self.ret(None);
                return module.block_of(inst);
            }
            InstKind::Var => self.local_variable(inst),
            _ if !self.is_live(inst, kind) => {}
            InstKind::Store => self.store(inst),
            InstKind::Load => self.load(inst, module.result(inst)?),
            InstKind::Access { .. } if module.operands(inst).len() == 1 => {
                self.alias(module.result(inst)?, module.arg(inst, 0));
            }
            InstKind::Access { .. } | InstKind::Builtin(_) => {
                self.define(inst, module.result(inst)?, Behaviour::NONE);
            }
            InstKind::Call => self.call(inst),
            InstKind::Spirv(opcode) => self.other(inst, opcode),
        }
        None
    }

    #[inline]
    fn other(&mut self, inst: Inst, opcode: Opcode) {
        let module = self.module;
        let Some(result) = module.result(inst) else {
            self.prepare(inst, Behaviour::WRITES);
            return self.push(match opcode {
                Opcode::ControlBarrier | Opcode::MemoryBarrier => Statement::Barrier(inst),
                _ => Statement::Evaluate(inst),
            });
        };
        match opcode {
            // A handle is written as the variable that it comes from.
            Opcode::SampledImage | Opcode::Image => {}
            Opcode::CopyObject if is_handle(module, pointee_of(module, result)) => {}
            Opcode::CopyObject | Opcode::ExpectKHR => self.alias(result, module.arg(inst, 0)),
            Opcode::Undef => self.tree.slots[result].traits |= Traits::OF_CONSTANTS,
            Opcode::CompositeInsert | Opcode::VectorInsertDynamic => self.insert(inst, result),
            Opcode::AtomicCompareExchange => {
                self.prepare(inst, Behaviour::WRITES);
                self.name(result);
                self.push(Statement::CompareExchange(result));
            }
            _ => {
                let own = texture_op(opcode).map_or(Behaviour::of(opcode), behaviour_of);
                self.evaluate(inst, result, own);
            }
        }
    }

    /// Defines a result, or only runs its instruction if nothing uses it.
    #[inline]
    fn evaluate(&mut self, inst: Inst, result: Value, own: Behaviour) {
        if self.tree.is_used(result) {
            return self.define(inst, result, own);
        }
        self.prepare(inst, own);
        self.push(Statement::Evaluate(inst));
    }

    fn call(&mut self, inst: Inst) {
        let module = self.module;
        let mut own = self.survey.facts(callee_of(module, inst)).behaviour;
        for (_, arg) in arguments(module, inst) {
            if let Some(root) = self.survey.root(arg)
                && class_of(module, arg).is_some()
                && self.survey.is_mutable(root)
                && !self.tree.slots[root].traits.has(Traits::HOLDS_VALUE)
            {
                // What is passed by value is read among the arguments, so none may change it.
                own |= Behaviour::READS;
                if self.draft.effect_pending {
                    self.flush();
                }
            }
        }
        if let Some(result) = module.result(inst) {
            self.evaluate(inst, result, own);
        }
    }

    /// Adds a statement to the innermost block.
    #[inline]
    fn push(&mut self, statement: Statement) {
        let site = self.site;
        self.draft.nodes.push(Node { statement, site });
    }

    /// Makes a body of the draft's statements from `start` on.
    fn close(&mut self, start: usize) -> Body {
        let first = self.tree.nodes.len() as u32;
        self.tree
            .nodes
            .extend_from_slice(&self.draft.nodes[start..]);
        self.draft.nodes.truncate(start);
        Body {
            start: first,
            end: self.tree.nodes.len() as u32,
        }
    }

    /// Takes the draft's last statement, to be a clause of another.
    fn close_last(&mut self) -> NodeId {
        NodeId(self.close(self.draft.nodes.len() - 1).start)
    }

    #[cold]
    fn exceed(&mut self, inst: Inst, what: &str, most: u64) {
        let refusal = || Refusal::limit(self.module, inst, what, most);
        self.draft.refusal.get_or_insert_with(refusal);
    }
}
