//! Statements. Each function here says whether control can go on after what it lowers, and code
//! that nothing reaches is left out.

use ir_core::hash::FastMap;
use ir_core::{self as ir, Construct, InstKind, Join, Jump, Operand, Terminator, Value, ValueDef};
use smallvec::SmallVec;
use wgsl_lang::AddressSpace;

use super::interface::Output;
use super::operators::Typed;
use super::places::Place;
use super::{Item, Lowerer, requirements};
use crate::constants::Number;
use crate::limits;
use crate::tree::{
    BinaryOp, Block, Case, Clause, Expr, Selector, Span, Stmt, StmtKind, Variable, VariableKind,
};
use crate::types::Type;

/// With more jumps to a continuing block than this, a value gets there through a variable, so that
/// the size does not grow as jumps times values.
const CARRYING_JUMPS: usize = 8;

/// What is known while one function's body is lowered.
#[derive(Default)]
pub(super) struct Body {
    /// The construct of the top block that is open. Variables are declared before it.
    outermost: Option<Construct>,
    depth: usize,
    breaks: Option<Jump>,
    innermost_loop: Option<ir::Loop>,
    /// Each open `&&` and `||` with the block around it, unless it needs no branch.
    pub short_circuits: Vec<Option<(ir::If, ir::Block)>>,
    /// The values that must be in memory too, and the variables that hold them.
    pub copies: FastMap<Value, Value>,
    /// Where an entry point's result goes.
    pub outputs: Vec<Output>,
    /// Whether the code is to become specialization constants.
    pub is_specializing: bool,
}

impl Lowerer<'_, '_> {
    /// The current function's top block.
    pub(super) fn top(&self) -> ir::Block {
        let around = |it: Construct| self.code.block_of(it.inst(&self.code));
        (self.body.outermost.and_then(around)).unwrap_or(self.code.block())
    }

    /// Adds a construct, and gives the block that it stands in.
    pub(super) fn open(&mut self, construct: Construct, span: Span) -> ir::Block {
        let (outer, inst) = (self.code.block(), construct.inst(&self.code));
        self.code.insert(ir::Place::End(outer), inst);
        self.body.outermost.get_or_insert(construct);
        self.body.depth += 1;
        if self.body.depth > limits::CONTROL_NESTING {
            let limit = limits::CONTROL_NESTING;
            let message = format!(
                "control flow nests more than {limit} deep here, with a level for each `else if`"
            );
            self.fail(span, message);
        }
        outer
    }

    /// Goes on after a construct, and says whether anything leaves it.
    pub(super) fn close(&mut self, construct: Construct, outer: ir::Block) -> bool {
        self.code.enter(outer);
        self.body.depth -= 1;
        self.body.outermost.take_if(|it| *it == construct);
        self.code.jumps_to(Join::After(construct)).next().is_some()
    }

    /// Ends the current block with `end`, or as it must if control does not get there.
    pub(super) fn end_block(&mut self, goes_on: bool, end: impl Into<ir::Op>) {
        if goes_on {
            self.code.emit_void(end, &[]);
        } else if self.code.terminator(self.code.block()).is_none() {
            self.code.emit_void(Terminator::Unreachable, &[]);
        }
    }

    pub(super) fn block(&mut self, block: &Block) -> bool {
        let stmts = &self.tree[block.stmts];
        stmts.iter().all(|&stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: Stmt) -> bool {
        let tree = self.tree;
        let span = tree[stmt].span;
        self.code.locate(span);
        if !self.has_room(span) {
            return false;
        }
        match &tree[stmt].kind {
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { clauses, otherwise } => self.branch(&tree[*clauses], otherwise.as_ref()),
            StmtKind::Switch {
                selector, cases, ..
            } => self.switch(*selector, &tree[*cases], span),
            StmtKind::Loop { body, continuing } => {
                self.repeat(None, body, span, |this, looping| {
                    continuing.and_then(|it| this.continuing(body, &it, looping))
                })
            }
            StmtKind::For {
                init,
                condition,
                update,
                body,
            } => {
                init.inspect(|&it| _ = self.statement(it));
                self.repeat(*condition, body, span, |this, _| {
                    update.inspect(|&it| _ = this.statement(it));
                    None
                })
            }
            kind => self.simple_statement(kind, span),
        }
    }

    #[inline(never)]
    fn simple_statement(&mut self, kind: &StmtKind, span: Span) -> bool {
        match *kind {
            StmtKind::Declare(variable) => self.declare(variable, span),
            StmtKind::Assign {
                target,
                op: None,
                value,
            } => {
                self.run(target);
                let value = self.evaluate(value);
                self.code.locate(span);
                self.store(self.place(target), value);
            }
            StmtKind::Assign {
                target,
                op: Some(op),
                value,
            } => self.update(target, op, Some(value), span),
            StmtKind::Step { target, op } => self.update(target, op, None, span),
            StmtKind::Phony(expr) | StmtKind::Call(expr) => self.run(expr),
            StmtKind::Discard => {
                requirements::of_discard(&mut self.code);
                self.code.emit_void(InstKind::Demote, &[]);
            }
            StmtKind::Return(value) => {
                let value = value.map(|it| self.evaluate(it));
                self.code.locate(span);
                let value = value.filter(|&it| !self.store_outputs(it));
                let value = value.map(Operand::from);
                self.code.emit_void(Terminator::Return, value.as_slice());
                return false;
            }
            _ if let Some(jump) = self.jump(kind) => {
                self.code.emit_void(jump, &[]);
                return false;
            }
            _ => {}
        }
        true
    }

    fn jump(&self, kind: &StmtKind) -> Option<Jump> {
        match kind {
            StmtKind::Break => self.body.breaks,
            StmtKind::Continue => self.body.innermost_loop.map(Jump::Continue),
            _ => None,
        }
    }

    fn declare(&mut self, variable: Variable, span: Span) {
        let (node, ty) = (&self.tree[variable], self.program[variable].ty);
        let name = self.tree.name(node.name.symbol);
        self.uncarried[variable] = None;
        self.bindings[variable] = match (node.kind, node.initializer) {
            (VariableKind::Var, initializer) => {
                let value = match initializer {
                    Some(initializer) => self.evaluate(initializer),
                    None => self.zero(ty),
                };
                self.code.locate(span);
                // An initializer runs once in a call, and a declaration once in each pass of a loop.
                let is_once = self.body.innermost_loop.is_none();
                let initializer = self.code.constant(value).filter(|_| is_once).map(|_| value);
                let place = self.local(ty, initializer);
                let pointer = self.pointer(place);
                self.code.add_name(pointer, None, name);
                if initializer.is_none() {
                    self.code.store(pointer, value);
                }
                Item::Place(place)
            }
            (VariableKind::Let, Some(initializer)) if self.place_space(ty).is_some() => {
                self.run(initializer);
                self.items[initializer]
            }
            (VariableKind::Let, Some(initializer)) => {
                let value = self.evaluate(initializer);
                // Other values are shared, or would need a phi to bear a name.
                let is_own = matches!(
                    self.code.def(value),
                    ValueDef::Inst(_) | ValueDef::Result(_)
                );
                if is_own && self.code.annotations(value).is_empty() {
                    self.code.add_name(value, None, name);
                }
                Item::Value(value)
            }
            _ => Item::Nothing,
        };
    }

    /// A new variable of the current function.
    pub(super) fn local(&mut self, ty: Type, initializer: Option<Value>) -> Place {
        let pointer = self.pointer_type(AddressSpace::Function, ty);
        let initializer = initializer.map(Operand::from);
        let inst = (self.code).create_inst(InstKind::Var, Some(pointer), initializer.as_slice());
        let place = match self.body.outermost {
            Some(construct) => ir::Place::Before(construct.inst(&self.code)),
            None => ir::Place::End(self.code.block()),
        };
        self.code.insert(place, inst);
        let pointer = self.code.result(inst).expect("it has a type");
        self.whole(pointer, AddressSpace::Function, ty)
    }

    /// `target op= value`, with a value of 1 if there is none. The target is read first.
    fn update(&mut self, target: Expr, op: BinaryOp, value: Option<Expr>, span: Span) {
        self.run(target);
        let (place, ty) = (self.pinned(self.place(target)), self.program[target].ty);
        let old = Typed::new(self.load(place), ty);
        let operand = match value {
            Some(value) => {
                self.run(value);
                self.operand(value)
            }
            None => Typed::new(self.number(ty, Number::Int(1)), ty),
        };
        self.code.locate(span);
        let new = self.binary(op, old, operand, ty);
        self.store(place, new);
    }

    fn branch(&mut self, clauses: &[Clause], otherwise: Option<&Block>) -> bool {
        let tree = self.tree;
        if let ([only], None) = (clauses, otherwise)
            && let [stmt] = tree[only.body.stmts]
            && let Some(jump) = self.jump(&tree[stmt].kind)
        {
            self.jump_if(only.condition, true, jump);
            return true;
        }
        let mut open = SmallVec::<[(ir::If, ir::Block); 4]>::new();
        for clause in clauses {
            let condition = self.evaluate(clause.condition);
            let branch = self.code.create_if(condition);
            open.push((
                branch,
                self.open(branch.into(), tree[clause.condition].span),
            ));
            self.code.enter(branch.true_block(&self.code));
            let goes_on = self.block(&clause.body);
            self.end_block(goes_on, Jump::ExitIf(branch));
            self.code.enter(branch.false_block(&self.code));
        }
        let mut goes_on = otherwise.is_none_or(|it| self.block(it));
        while let Some((branch, outer)) = open.pop() {
            self.end_block(goes_on, Jump::ExitIf(branch));
            goes_on = self.close(branch.into(), outer);
        }
        goes_on
    }

    fn jump_if(&mut self, condition: Expr, when: bool, jump: Jump) {
        let condition = self.evaluate(condition);
        (self.code).emit_void(InstKind::BranchIf { when, jump }, &[condition.into()]);
    }

    fn switch(&mut self, selector: Expr, cases: &[Case], span: Span) -> bool {
        let (program, selector) = (self.program, self.evaluate(selector));
        let switch = self.code.create_switch(selector);
        let outer = self.open(switch.into(), span);
        let breaks = self.body.breaks.replace(Jump::ExitSwitch(switch));
        for case in cases {
            let selectors = &self.tree[case.selectors];
            let bits = |selector: &Selector| match *selector {
                Selector::Value(expr) => program.constants.int(program[expr].value?),
                Selector::Default(_) => None,
            };
            let values = selectors.iter().filter_map(bits);
            let values = SmallVec::<[u64; 4]>::from_iter(values.map(|it| u64::from(it as u32)));
            let block = switch.add_case(&mut self.code, &values);
            if values.len() < selectors.len() {
                switch.set_default_case(&mut self.code, block);
            }
            self.code.enter(block.block());
            let goes_on = self.block(&case.body);
            self.end_block(goes_on, Jump::ExitSwitch(switch));
        }
        self.body.breaks = breaks;
        self.close(switch.into(), outer)
    }

    /// A loop. `continuing` fills that block, and gives the condition that ends the loop there.
    fn repeat(
        &mut self,
        condition: Option<Expr>,
        body: &Block,
        span: Span,
        continuing: impl FnOnce(&mut Self, ir::Loop) -> Option<Value>,
    ) -> bool {
        let looping = self.code.create_loop();
        self.code.locate(span);
        let outer = self.open(looping.into(), span);
        let breaks = self.body.breaks.replace(Jump::ExitLoop(looping));
        let outer_loop = self.body.innermost_loop.replace(looping);
        self.code.enter(looping.body(&self.code).block());
        if let Some(condition) = condition {
            self.jump_if(condition, false, Jump::ExitLoop(looping));
        }
        let goes_on = self.block(body);
        self.end_block(goes_on, Jump::Continue(looping));

        let block = looping.continuing(&self.code);
        self.code.enter(block.block());
        let is_reached = self.code.jumps_to(Join::Start(block)).next().is_some();
        match is_reached.then(|| continuing(self, looping)).flatten() {
            Some(is_done) => {
                let end = Terminator::BreakIf {
                    when: true,
                    target: looping,
                };
                self.code.emit_void(end, &[is_done.into()]);
            }
            None => self.end_block(true, Terminator::NextIteration(looping)),
        }
        (self.body.breaks, self.body.innermost_loop) = (breaks, outer_loop);
        self.close(looping.into(), outer)
    }

    fn continuing(&mut self, body: &Block, continuing: &Block, looping: ir::Loop) -> Option<Value> {
        let tree = self.tree;
        for &stmt in &tree[body.stmts] {
            if let StmtKind::Declare(variable) = tree[stmt].kind {
                self.uncarried[variable] = Some(looping);
            }
        }
        let goes_on = self.block(continuing);
        match tree[*tree[continuing.stmts].last()?].kind {
            StmtKind::BreakIf(condition) if goes_on => Some(self.evaluate(condition)),
            _ => None,
        }
    }

    /// Makes what a loop's body has worked out visible in its continuing block. WGSL lets no
    /// `continue` come before the declaration, so every jump there can pass it.
    #[cold]
    pub(super) fn carry(&mut self, item: Item, looping: ir::Loop) -> Item {
        match item {
            Item::Nothing => item,
            Item::Value(value) => Item::Value(self.carry_value(value, looping)),
            Item::Place(place) => {
                let (mut shape, mut values) = (Vec::new(), SmallVec::new());
                self.describe(place, &mut shape, &mut values);
                values
                    .iter_mut()
                    .for_each(|it| *it = self.carry_value(*it, looping));
                Item::Place(self.rebuild(&mut shape.into_iter(), &mut values.into_iter()))
            }
        }
    }

    fn carry_value(&mut self, value: Value, looping: ir::Loop) -> Value {
        let (block, ty) = (looping.continuing(&self.code), self.code.type_of(value));
        let join = Join::Start(block);
        if self.code.is_global(value) || self.code.pointee(ty).is_some() {
            return value;
        } else if self.code.jumps_to(join).nth(CARRYING_JUMPS).is_none() {
            return self.code.add_join_value(join, ty, |_, _, _| value);
        }
        let copy = self.copy_of(value);
        let load = self
            .code
            .create_inst(InstKind::Load, Some(ty), &[copy.into()]);
        self.code.insert(ir::Place::Start(block.block()), load);
        self.code.result(load).expect("it has a type")
    }
}
