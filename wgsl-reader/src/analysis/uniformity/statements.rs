//! Builds the graph of a function from its statements.
//!
//! In a few places Dawn follows a path that cannot be taken, and so refuses a little more than the
//! specification. We do the same, since a browser would refuse such a text. So what variables hold
//! matters even after a statement that never ends normally.

use super::contents::{Contents, Join};
use super::expressions::Operand;
use super::graph::{Graph, Input, Mark, Node};
use super::loops::{Loop, Tail};
use super::rules::Rules;
use super::summary::{Need, Summaries};
use crate::arena::{List, Run, Table};
use crate::program::{Behavior, Program};
use crate::tree::{
    Block, Case, Clause, Expr, ExprKind, Function, Stmt, StmtKind, Variable, VariableKind,
};

/// A node that must be uniform.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub node: Node,
    pub need: Need,
    /// The call in this function that makes the demand.
    pub call: Expr,
    /// The argument that it is about, unless it is about control flow.
    pub argument: Option<Expr>,
}

/// The vectors here are used again for each function.
pub(super) struct Builder<'a> {
    pub program: &'a Program<'a>,
    pub rules: Rules<'a>,
    pub summaries: Summaries,
    pub graph: Graph,
    pub demands: Vec<Demand>,
    /// What the function returns.
    pub result: Node,
    /// Of the function's `var`s, and of what its pointer parameters point to.
    pub contents: Contents,
    /// The value of each `let` and parameter.
    pub values: Table<Variable, Node>,
    /// The control flow at the point that the walk has reached.
    pub flow: Node,
    /// One for each node of the expression in hand.
    pub operands: Vec<Operand>,
    /// The control flow outside each `&&` and `||` that the walk is in, and the join at its end.
    pub outer_flows: Vec<(Node, Join)>,
    pub function: Function,
    /// Each offset in the function at which a variable may change, in order.
    pub changes: Vec<(u32, Variable)>,
}

/// Where `break`, `continue` and `return` go.
#[derive(Clone, Copy)]
pub(super) struct Exits {
    pub on_break: Join,
    pub on_continue: Join,
    on_return: Join,
}

impl<'a> Builder<'a> {
    pub(super) fn new(rules: Rules<'a>, function: Function) -> Self {
        let program = rules.program;
        Self {
            program,
            rules,
            summaries: Summaries::new(program.tree),
            graph: Graph::default(),
            demands: Vec::new(),
            result: Node::UNIFORM,
            contents: Contents::new(program.tree),
            values: Table::beside(&program.tree.variables, Node::UNIFORM),
            flow: Node::UNIFORM,
            operands: Vec::new(),
            outer_flows: Vec::new(),
            function,
            changes: Vec::new(),
        }
    }

    /// Afterwards `contents` has what the function leaves behind its pointer parameters.
    pub(super) fn build(&mut self, function: Function, exprs: Run<Expr>) {
        let (program, node) = (self.program, &self.program.tree[function]);
        self.graph.clear();
        self.demands.clear();
        self.contents.clear();
        self.function = function;
        self.result = Node::UNIFORM;
        self.flow = self.graph.leaf(Mark::Input(Input::Flow));
        for (parameter, index) in node.parameters.zip(0..=u8::MAX) {
            self.values[parameter] = self.graph.leaf(Mark::Input(Input::Value(index)));
            if program.pointee(program[parameter].ty).is_some() {
                let contents = self.graph.leaf(Mark::Input(Input::Contents(index)));
                self.contents.declare(parameter, contents);
            }
        }
        self.find_changes(exprs);
        let end = self.contents.open_join();
        let exits = Exits {
            on_break: end,
            on_continue: end,
            on_return: end,
        };
        self.block(node.body, exits);
        // For Dawn the end of the body counts even if it cannot be reached.
        self.contents.arrive(end);
        self.contents.close_join(end, &mut self.graph);
    }

    /// Walks the statements that can run, and says how they can end.
    pub(super) fn block(&mut self, block: Block, exits: Exits) -> Behavior {
        let program = self.program;
        let mut behavior = Behavior::NEXT;
        for &stmt in &program.tree[block.stmts] {
            self.statement(stmt, exits);
            behavior = behavior.then(program[stmt]);
            if !behavior.has(Behavior::NEXT) {
                break;
            }
        }
        behavior
    }

    /// Walks a block whose end leads to a join, and then takes back its changes.
    fn path(&mut self, block: Block, end: Join, exits: Exits) -> Behavior {
        let start = self.contents.checkpoint();
        let behavior = self.block(block, exits);
        if behavior.has(Behavior::NEXT) {
            self.contents.arrive(end);
        }
        self.contents.rewind(start);
        behavior
    }

    pub(super) fn statement(&mut self, stmt: Stmt, exits: Exits) {
        let (program, before) = (self.program, self.flow);
        let node = &program.tree[stmt];
        match node.kind {
            StmtKind::Block(block) => {
                let start = self.contents.checkpoint();
                if !self.block(block, exits).has(Behavior::NEXT) {
                    self.contents.rewind(start);
                }
            }
            StmtKind::Declare(variable) => self.declare(variable),
            StmtKind::Assign { target, op, value } => {
                self.assign(target, op.is_some(), Some(value));
            }
            StmtKind::Step { target, .. } => self.assign(target, true, None),
            StmtKind::Phony(expr) | StmtKind::Call(expr) => _ = self.evaluate(expr),
            StmtKind::If { clauses, otherwise } => self.choice(clauses, otherwise, exits),
            StmtKind::Switch {
                selector, cases, ..
            } => self.switch(selector, cases, exits),
            StmtKind::Loop { body, continuing } => {
                let tail = continuing.filter(|it| !it.stmts.is_empty());
                let parts = Loop {
                    stmt,
                    start: node.span.start,
                    condition: None,
                    body,
                    tail: tail.map(Tail::Continuing),
                };
                self.repeat(parts, exits);
            }
            StmtKind::For {
                init,
                condition,
                update,
                body,
            } => {
                if let Some(init) = init {
                    self.statement(init, exits);
                }
                let parts = Loop {
                    stmt,
                    start: init.map_or(node.span.start, |it| program.tree[it].span.end),
                    condition,
                    body,
                    tail: update.map(Tail::Update),
                };
                self.repeat(parts, exits);
            }
            StmtKind::Break => self.contents.arrive(exits.on_break),
            StmtKind::BreakIf(condition) => {
                self.branch(condition);
                self.contents.arrive(exits.on_break);
            }
            StmtKind::Continue => self.contents.arrive(exits.on_continue),
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    let value = self.evaluate_here(value);
                    self.result = self.graph.both(self.result, value);
                }
                self.contents.arrive(exits.on_return);
            }
            // An invocation that is discarded runs on as a helper.
            StmtKind::Discard | StmtKind::ConstAssert(_) => {}
        }
        // Invocations that part in a statement meet again after it, unless some can jump away.
        if program[stmt] == Behavior::NEXT {
            self.flow = before;
        }
    }

    /// The node of a value, with the control flow that computes it.
    fn evaluate_here(&mut self, expr: Expr) -> Node {
        let value = self.evaluate(expr).value;
        self.graph.both(self.flow, value)
    }

    /// Makes control flow depend on a condition.
    pub(super) fn branch(&mut self, condition: Expr) {
        let value = self.evaluate(condition).value;
        self.steer(condition, value);
    }

    fn declare(&mut self, variable: Variable) {
        let node = &self.program.tree[variable];
        match (node.kind, node.initializer) {
            // A `const` can vary too, in an operand that `&&` or `||` skips.
            (VariableKind::Let | VariableKind::Const, Some(value)) => {
                self.values[variable] = self.evaluate(value).value;
            }
            (VariableKind::Var, value) => {
                let value = value.map_or(self.flow, |it| self.evaluate_here(it));
                self.contents.declare(variable, value);
            }
            _ => {}
        }
    }

    fn assign(&mut self, target: Expr, is_compound: bool, value: Option<Expr>) {
        let info = &self.program[target];
        let place = self.evaluate(target);
        let value = value.map_or(self.flow, |it| self.evaluate_here(it));
        let Some(root) = info.root.filter(|&it| self.is_tracked(it)) else {
            return;
        };
        let mut node = self.graph.both(place.value, value);
        if self.assigns_part(target, root) {
            node = self.graph.both(node, place.loaded);
        }
        if is_compound {
            node = self.graph.both(node, place.contents);
        }
        self.contents.set(root, node);
    }

    /// Swizzles assign the whole vector only if each has just as many components.
    fn assigns_part(&self, mut target: Expr, root: Variable) -> bool {
        let program = self.program;
        while !self.is_part(program[target].ty, root) {
            match program.tree[target].kind {
                ExprKind::Member { base, .. } if program[base].reference.is_some() => target = base,
                _ => return false,
            }
        }
        true
    }

    fn choice(&mut self, clauses: List<Clause>, otherwise: Option<Block>, exits: Exits) {
        let clauses = &self.program.tree[clauses];
        self.branch(clauses[0].condition);
        let end = self.contents.open_join();
        let mut after = Node::UNIFORM;
        let mut arm = |this: &mut Self, body| {
            let start = this.flow;
            if this.path(body, end, exits) != Behavior::NEXT {
                after = this.graph.both(after, this.flow);
            }
            this.flow = start;
        };
        arm(self, clauses[0].body);
        for clause in &clauses[1..] {
            self.branch(clause.condition);
            arm(self, clause.body);
        }
        match otherwise {
            Some(body) => arm(self, body),
            None => self.contents.arrive(end),
        }
        self.contents.close_join(end, &mut self.graph);
        self.flow = after;
    }

    fn switch(&mut self, selector: Expr, cases: List<Case>, mut exits: Exits) {
        self.branch(selector);
        let (start, mut after) = (self.flow, Node::UNIFORM);
        exits.on_break = self.contents.open_join();
        for case in &self.program.tree[cases] {
            self.flow = start;
            self.path(case.body, exits.on_break, exits);
            after = self.graph.both(after, self.flow);
        }
        self.contents.close_join(exits.on_break, &mut self.graph);
        self.flow = after;
    }
}
