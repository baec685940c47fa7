//! Builds the graph of an expression.
//!
//! Every value depends on the control flow that computes it. The nodes here leave that out, and
//! it is added where a value is stored, returned or demanded. So most operators make no node.

use wgsl_lang::{Access, AddressSpace, BuiltinFunction};

use super::graph::{Input, Mark, Node, Output, Source};
use super::rules::{Variation, uniform_argument};
use super::statements::{Builder, Demand};
use super::summary::{Effect, Need};
use crate::arena::Id;
use crate::program::Meaning;
use crate::tree::{BinaryOp, Expr, ExprKind, Function, Variable, VariableKind};
use crate::types::{Memory, Type};

#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    /// For a reference or a pointer, the address.
    pub value: Node,
    /// What the root of a reference or a pointer holds once the address is known.
    pub contents: Node,
    /// What a load from it gives, which is more if others can write the memory.
    pub loaded: Node,
}

impl Operand {
    const UNIFORM: Self = Self::of(Node::UNIFORM);

    const fn of(value: Node) -> Self {
        Self {
            value,
            contents: Node::UNIFORM,
            loaded: Node::UNIFORM,
        }
    }
}

/// The operands of the expression in hand, by the first of its nodes.
#[derive(Clone, Copy)]
struct Frame(Expr);

impl Frame {
    fn get(self, operands: &[Operand], expr: Expr) -> Operand {
        operands[expr.index() - self.0.index()]
    }
}

/// Whether this is module-scope memory that can be written. The analysis does not follow what
/// that holds.
fn can_change(memory: Memory) -> bool {
    memory.access != Access::Read
        && !matches!(memory.space, AddressSpace::Function | AddressSpace::Handle)
}

impl Builder<'_> {
    pub(super) fn evaluate(&mut self, root: Expr) -> Operand {
        let (program, tree) = (self.program, self.program.tree);
        let frame = Frame(tree[root].first);
        self.operands.clear();
        for expr in tree.post_order(root) {
            let mut operand = self.operand(expr, frame);
            if program[expr].is_loaded {
                operand.value = self.graph.both(operand.value, operand.loaded);
            }
            self.operands.push(operand);
        }
        frame.get(&self.operands, root)
    }

    #[inline]
    fn operand(&mut self, expr: Expr, frame: Frame) -> Operand {
        let info = &self.program[expr];
        let get = |expr| frame.get(&self.operands, expr);
        match (self.program.tree[expr].kind, info.meaning) {
            (ExprKind::Name { .. }, Meaning::Variable(variable)) => self.name(expr, variable),
            (ExprKind::Name { template, .. }, _) if !template.is_empty() => {
                // A call in a type never runs.
                let in_type = self.program.tree[expr].first..expr;
                while self
                    .demands
                    .pop_if(|it| in_type.contains(&it.call))
                    .is_some()
                {}
                Operand::UNIFORM
            }
            (ExprKind::Unary(_, base) | ExprKind::Member { base, .. }, _) => get(base),
            (ExprKind::Index { base, index }, _) => {
                let (mut base, index) = (get(base), get(index));
                base.value = self.graph.both(base.value, index.value);
                // A call in the index may have changed the contents.
                if let Some(root) = info.root.filter(|&it| self.is_tracked(it)) {
                    let is_own = base.loaded == base.contents;
                    base.contents = self.contents.get(root);
                    base.loaded = if is_own { base.contents } else { base.loaded };
                }
                base
            }
            (ExprKind::ShortCircuit(_, left), _) => {
                let value = get(left).value;
                // What a call in the right operand stores may not happen.
                let end = self.contents.open_join();
                self.contents.arrive(end);
                self.outer_flows.push((self.flow, end));
                self.steer(left, value);
                Operand::UNIFORM
            }
            (ExprKind::Binary(op, left, right), _) => {
                let (left, right) = (get(left).value, get(right).value);
                if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
                    && let Some((outer, end)) = self.outer_flows.pop()
                {
                    self.contents.arrive(end);
                    self.contents.close_join(end, &mut self.graph);
                    self.flow = outer;
                }
                Operand::of(self.graph.both(left, right))
            }
            (ExprKind::Call { .. }, Meaning::Call(callee)) => {
                Operand::of(self.call(expr, callee, frame))
            }
            (ExprKind::Call { .. }, Meaning::Builtin(builtin)) => {
                self.builtin(expr, builtin, frame)
            }
            (ExprKind::Call { .. }, _) => Operand::of(self.all_arguments(expr, frame)),
            _ => Operand::UNIFORM,
        }
    }

    /// Makes control flow depend on the value of a condition.
    pub(super) fn steer(&mut self, condition: Expr, value: Node) {
        if value != Node::UNIFORM {
            let branch = self.graph.marked(Mark::Branch(condition), value);
            self.flow = self.graph.both(self.flow, branch);
        }
    }

    /// Whether `contents` follows this root.
    pub(super) fn is_tracked(&self, root: Variable) -> bool {
        let info = &self.program[root];
        match info.memory {
            Some(memory) => memory.space == AddressSpace::Function,
            None => self.program.pointee(info.ty).is_some(),
        }
    }

    /// Whether a view of this type is less than its root. No type holds itself.
    pub(super) fn is_part(&self, store: Type, root: Variable) -> bool {
        let whole = self.program[root].ty;
        store != self.program.pointee(whole).map_or(whole, |it| it.1)
    }

    fn source(&mut self, origin: Expr) -> Node {
        let through = None;
        self.graph.leaf(Mark::Source(Source { origin, through }))
    }

    fn name(&mut self, expr: Expr, variable: Variable) -> Operand {
        let program = self.program;
        let is_parameter = program.tree[variable].kind == VariableKind::Parameter;
        if is_parameter && let Some(stage) = program[self.function].stage {
            return match self.rules.is_uniform_input(variable, stage) {
                true => Operand::UNIFORM,
                false => Operand::of(self.source(expr)),
            };
        }
        let value = self.values[variable];
        let Some(root) = program[expr].root else {
            return Operand::of(value);
        };
        let contents = match program[root].memory {
            Some(memory) if can_change(memory) => self.source(expr),
            _ if self.is_tracked(root) => self.contents.get(root),
            _ => Node::UNIFORM,
        };
        // Through a `let`, Dawn takes what such a parameter points to as the caller's concern.
        let is_shared = is_parameter
            && (program.pointee(program[variable].ty)).is_some_and(|it| can_change(it.0));
        let loaded = match is_shared {
            true => self.source(expr),
            false => contents,
        };
        Operand {
            value,
            contents,
            loaded,
        }
    }

    fn all_arguments(&mut self, call: Expr, frame: Frame) -> Node {
        let arguments = self.program.arguments(call).iter();
        arguments.fold(Node::UNIFORM, |all, &argument| {
            (self.graph).both(all, frame.get(&self.operands, argument).value)
        })
    }

    fn builtin(&mut self, call: Expr, builtin: BuiltinFunction, frame: Frame) -> Operand {
        let program = self.program;
        let arguments = program.arguments(call);
        if let Some(severity) = self.rules.severity(builtin, program.tree[call].span) {
            let argument = uniform_argument(builtin).map(|it| Input::Value(it.0 as u8));
            for input in [Input::Flow].into_iter().chain(argument) {
                let need = Need {
                    severity,
                    builtin: call,
                    is_for_argument: input != Input::Flow,
                    branch: None,
                };
                self.demand(call, input, need, frame);
            }
        }
        let mut result = Operand::of(match self.rules.variation(builtin, arguments) {
            Variation::Never => Node::UNIFORM,
            Variation::WithArguments => self.all_arguments(call, frame),
            Variation::Always => self.source(call),
        });
        // A view of a buffer. Dawn takes a load straight from the call as uniform.
        if program[call].root.is_some() {
            result.contents = frame.get(&self.operands, arguments[0]).contents;
        }
        result
    }

    /// What a call gives as an input, apart from its control flow.
    fn input(&mut self, call: Expr, input: Input, frame: Frame) -> Node {
        let arguments = self.program.arguments(call);
        let operand = |index| frame.get(&self.operands, arguments[usize::from(index)]);
        match input {
            Input::Flow => Node::UNIFORM,
            Input::Value(index) => operand(index).value,
            Input::Contents(index) => {
                let pointer = operand(index);
                self.graph.both(pointer.value, pointer.contents)
            }
        }
    }

    fn demand(&mut self, call: Expr, input: Input, need: Need, frame: Frame) {
        let given = self.input(call, input, frame);
        let arguments = self.program.arguments(call);
        self.demands.push(Demand {
            node: self.graph.both(given, self.flow),
            need,
            call,
            argument: input.parameter().map(|it| arguments[usize::from(it)]),
        });
    }

    fn call(&mut self, call: Expr, callee: Function, frame: Frame) -> Node {
        for index in 0..self.summaries.needs(callee).len() {
            let (input, need) = self.summaries.needs(callee)[index];
            self.demand(call, input, need, frame);
        }
        let (program, mut given) = (self.program, None);
        let mut node_of = |this: &mut Self, pointer| {
            let output = Output {
                function: callee,
                pointer,
            };
            match this.summaries.effect(output) {
                Some(effect) => this.apply(call, effect, frame),
                // That is never too little, so a search that does not meet this node would not
                // meet it with its true effect either.
                None => {
                    let all = *given.get_or_insert_with(|| this.all_inputs(call, frame));
                    this.graph.marked(Mark::Unknown(output), all)
                }
            }
        };
        for (parameter, &argument) in program.tree[callee].parameters.zip(program.arguments(call)) {
            if program.pointee(program[parameter].ty).is_some() {
                let node = node_of(self, Some(parameter));
                self.leave(argument, node, frame);
            }
        }
        match program[callee].result {
            Type::VOID => Node::UNIFORM,
            _ => node_of(self, None),
        }
    }

    fn apply(&mut self, call: Expr, effect: Effect, frame: Frame) -> Node {
        let mut node = Node::UNIFORM;
        if let Some(origin) = effect.origin {
            let through = Some(call);
            node = self.graph.leaf(Mark::Source(Source { origin, through }));
        }
        for index in 0..effect.inputs.len() {
            let given = self.input(call, self.summaries.inputs[effect.inputs][index], frame);
            node = self.graph.both(node, given);
        }
        node
    }

    /// All that goes into a call.
    fn all_inputs(&mut self, call: Expr, frame: Frame) -> Node {
        let mut given = self.all_arguments(call, frame);
        for &argument in self.program.arguments(call) {
            if self.program.pointee(self.program[argument].ty).is_some() {
                given = (self.graph).both(given, frame.get(&self.operands, argument).contents);
            }
        }
        given
    }

    /// Notes what a call leaves behind an argument, if that is a pointer.
    fn leave(&mut self, argument: Expr, mut node: Node, frame: Frame) {
        let info = &self.program[argument];
        if let (Some((_, store)), Some(root)) = (self.program.pointee(info.ty), info.root)
            && self.is_tracked(root)
        {
            node = self.graph.both(node, self.flow);
            if self.is_part(store, root) {
                let address = frame.get(&self.operands, argument).value;
                let kept = self.graph.both(address, self.contents.get(root));
                node = self.graph.both(node, kept);
            }
            self.contents.set(root, node);
        }
    }
}
