//! Expressions, node by node in their order of evaluation.

use ir_core::{self as ir, InstKind, Jump, Opcode, Operand, StorageClass, Value, ValueDef};
use smallvec::SmallVec;
use wgsl_lang::AddressSpace;

use super::places::Place;
use super::{Item, Lowerer};
use crate::arena::{Id, List};
use crate::program::{Meaning, Swizzle};
use crate::tree::{BinaryOp, Expr, ExprKind, UnaryOp, Variable};
use crate::types::{Type, TypeKind};

/// The most nodes of a right operand of `&&` or `||` that runs with no branch.
const EAGER_NODES: usize = 8;

impl Lowerer<'_, '_> {
    /// Runs an expression, and gives its value.
    pub(super) fn evaluate(&mut self, root: Expr) -> Value {
        self.run(root);
        self.value(root)
    }

    /// Runs an expression. Its result is then its [`item`](Self::item).
    pub(super) fn run(&mut self, root: Expr) {
        let (program, tree, floor) = (self.program, self.tree, self.pending.len());
        // Going backwards meets each node before its operands, so a constant is skipped whole.
        let (first, mut end) = (tree[root].first.index(), root.index() + 1);
        while end > first {
            let expr = Expr::new(end - 1);
            let (node, info) = (&tree[expr], &program[expr]);
            let is_mark = matches!(node.kind, ExprKind::ShortCircuit(..));
            if is_mark || (info.value.is_none() && info.meaning != Meaning::NoValue) {
                self.pending.push(expr);
                end -= 1;
            } else {
                end = node.first.index();
            }
        }
        while self.pending.len() > floor {
            let expr = self.pending.pop().expect("it is not empty");
            self.code.locate(tree[expr].span);
            self.items[expr] = match self.node(expr) {
                Item::Place(place) if program[expr].is_loaded => Item::Value(self.load(place)),
                item => item,
            };
        }
    }

    #[inline]
    pub(super) fn item(&mut self, expr: Expr) -> Item {
        match self.program[expr].value {
            Some(constant) => Item::Value(self.constant(constant)),
            None => self.items[expr],
        }
    }

    /// The value of a node that has run. A place that is left here is one that nothing writes.
    #[inline]
    pub(super) fn value(&mut self, expr: Expr) -> Value {
        match self.item(expr) {
            Item::Value(value) => value,
            Item::Place(place) => self.load(place),
            Item::Nothing => unreachable!("the checker has seen a value"),
        }
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::new();
        for &expr in exprs {
            values.push(self.value(expr));
        }
        values
    }

    pub(super) fn place(&self, expr: Expr) -> Place {
        match self.items[expr] {
            Item::Place(place) => place,
            _ => unreachable!("the checker has seen a reference, a pointer or a handle"),
        }
    }

    #[inline]
    fn node(&mut self, expr: Expr) -> Item {
        let (program, tree) = (self.program, self.tree);
        let ty = program[expr].ty;
        Item::Value(match (tree[expr].kind, program[expr].meaning) {
            (_, Meaning::Variable(variable)) => return self.variable(variable),
            (ExprKind::Member { base, .. }, meaning) => return self.select_part(base, meaning, ty),
            (ExprKind::Index { base, index }, _) => return self.index(base, index, ty),
            (ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Indirection, operand), _) => {
                return self.items[operand];
            }
            (ExprKind::Unary(op, operand), _) => self.unary(op, operand, ty),
            (ExprKind::ShortCircuit(op, left), _) => {
                self.start_short_circuit(expr, op, left);
                return Item::Nothing;
            }
            (
                ExprKind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right),
                _,
            ) => self.end_short_circuit(op, left, right),
            (ExprKind::Binary(op, left, right), _) => {
                let (left, right) = (self.operand(left), self.operand(right));
                self.binary(op, left, right, ty)
            }
            (ExprKind::Call { arguments, .. }, Meaning::Builtin(function)) => {
                return self.builtin(function, &tree[arguments], ty);
            }
            (ExprKind::Call { arguments, .. }, Meaning::Call(function)) => {
                self.call(function, &tree[arguments], tree[expr].span)
            }
            (ExprKind::Call { arguments, .. }, _) => self.construct(arguments, ty),
            _ => unreachable!("a literal has a value"),
        })
    }

    #[inline]
    fn variable(&mut self, variable: Variable) -> Item {
        if let Some(looping) = self.uncarried[variable].take() {
            self.bindings[variable] = self.carry(self.bindings[variable], looping);
        }
        self.bindings[variable]
    }

    fn select_part(&mut self, base: Expr, meaning: Meaning, ty: Type) -> Item {
        match (self.item(base), meaning) {
            (Item::Place(base), Meaning::Member(index)) => Item::Place(self.member(base, index)),
            (Item::Place(base), Meaning::Swizzle(it)) => Item::Place(self.swizzle(base, it, ty)),
            (Item::Value(base), Meaning::Member(it)) => Item::Value(self.extract(base, it, ty)),
            (Item::Value(base), Meaning::Swizzle(swizzle)) => {
                Item::Value(self.swizzle_value(base, swizzle, ty))
            }
            _ => unreachable!("the checker has seen a member or a swizzle"),
        }
    }

    pub(super) fn extract(&mut self, composite: Value, index: u32, part: Type) -> Value {
        let (ty, operands) = (self.ty(part), [composite.into(), Operand::Literal(index)]);
        self.code.emit(Opcode::CompositeExtract, ty, &operands)
    }

    pub(super) fn swizzle_value(&mut self, vector: Value, swizzle: Swizzle, ty: Type) -> Value {
        if let [component] = *swizzle.components() {
            return self.extract(vector, component.into(), ty);
        }
        let [x, y, z, w] = swizzle.components.map(|it| Operand::Literal(it.into()));
        let operands = &[vector.into(), vector.into(), x, y, z, w][..usize::from(2 + swizzle.len)];
        let ty = self.ty(ty);
        self.code.emit(Opcode::VectorShuffle, ty, operands)
    }

    fn index(&mut self, base: Expr, index: Expr, ty: Type) -> Item {
        let (types, whole) = (&self.program.types, self.program[base].ty);
        let (base, index) = (self.item(base), self.value(index));
        let base = match base {
            Item::Value(value) => value,
            Item::Place(place) => return Item::Place(self.element(place, index)),
            Item::Nothing => unreachable!("the checker has seen a composite"),
        };
        let count = types.part_count(whole).map_or(0, u64::from);
        if let Some(known) = self.code.constant_bits(index).filter(|&it| it < count) {
            return Item::Value(self.extract(base, known as u32, ty));
        }
        if let TypeKind::Vector(..) = types.kind(whole) {
            let ty = self.ty(ty);
            return Item::Value((self.code).apply(
                Opcode::VectorExtractDynamic,
                ty,
                &[base, index],
            ));
        }
        let copy = self.in_memory(base, whole);
        Item::Place(self.element(copy, index))
    }

    /// A variable that holds an array or a matrix, since SPIR-V indexes only memory in a run.
    fn in_memory(&mut self, value: Value, ty: Type) -> Place {
        if !self.code.is_global(value) {
            let copy = self.copy_of(value);
            return self.whole(copy, AddressSpace::Function, ty);
        }
        let known = self.tables.get(&value).copied();
        let table = known.unwrap_or_else(|| self.global(AddressSpace::Private, ty, value));
        self.tables.insert(value, table);
        self.whole(table, AddressSpace::Private, ty)
    }

    /// A variable that holds a value of this function. It is filled where the value is made, so a
    /// loop that reads it copies nothing.
    pub(super) fn copy_of(&mut self, value: Value) -> Value {
        if let Some(&known) = self.body.copies.get(&value) {
            return known;
        }
        let ty = self.code.type_of(value);
        let ty = self.code.pointer_type(StorageClass::Function, ty);
        let (variable, top) = (
            self.code.create_inst(InstKind::Var, Some(ty), &[]),
            self.top(),
        );
        self.code.insert(ir::Place::Start(top), variable);
        let pointer = self.code.result(variable).expect("it has a type");
        let made = match self.code.def(value) {
            ValueDef::Inst(inst) => ir::Place::After(inst),
            ValueDef::Result(construct) => ir::Place::After(construct.inst(&self.code)),
            ValueDef::BlockParam(block) => ir::Place::Start(block.block()),
            ValueDef::FunctionParam(_) | ValueDef::Global(_) => ir::Place::After(variable),
        };
        let operands = [pointer.into(), value.into()];
        let store = self.code.create_inst(InstKind::Store, None, &operands);
        self.code.insert(made, store);
        self.body.copies.insert(value, pointer);
        pointer
    }

    fn construct(&mut self, arguments: List<Expr>, ty: Type) -> Value {
        let arguments = &self.tree[arguments];
        let mut parts = self.values(arguments);
        match (ty.numeric(), arguments) {
            (_, []) => return self.zero(ty),
            (Some(numeric), &[only]) => {
                let from = self.program[only].ty;
                return match from.numeric().is_some_and(|it| it.rows == numeric.rows) {
                    true => self.convert(parts[0], from, ty),
                    false => self.splat(parts[0], ty),
                };
            }
            (Some(matrix), _) if matrix.is_matrix() && parts.len() > matrix.columns.into() => {
                let column = self.ty(Type::vector(matrix.scalar, matrix.rows));
                let columns = parts.chunks(matrix.rows.into());
                parts = columns
                    .map(|it| self.code.apply(Opcode::CompositeConstruct, column, it))
                    .collect();
            }
            _ => {}
        }
        let ty = self.ty(ty);
        self.code.apply(Opcode::CompositeConstruct, ty, &parts)
    }

    /// Whether the right operand after a mark is short, and can run even where WGSL skips it: it
    /// has no effect, no index, and no read that could race.
    fn is_harmless(&self, mark: Expr, left: Expr) -> bool {
        for expr in (1..=EAGER_NODES + 1).map(|step| Expr::new(mark.index() + step)) {
            let info = &self.program[expr];
            match self.tree[expr].kind {
                ExprKind::Binary(_, of, _) if of == left => return true,
                _ if info.value.is_some() => {}
                ExprKind::Call { .. } | ExprKind::Index { .. } => break,
                ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => break,
                _ if info.reference.is_some() && self.may_be_shared(expr) => break,
                _ => {}
            }
        }
        false
    }

    /// Whether a reference is to other memory than the invocation's own, or is through a pointer,
    /// which may hold an index.
    fn may_be_shared(&self, reference: Expr) -> bool {
        use AddressSpace::{Function, Private};
        let space = self.program[reference].reference.map(|it| it.space);
        !matches!(space, Some(Function | Private))
            || match self.tree[reference].kind {
                ExprKind::Member { base, .. } => self.program[base].reference.is_none(),
                kind => !matches!(kind, ExprKind::Name { .. }),
            }
    }

    fn start_short_circuit(&mut self, mark: Expr, op: BinaryOp, left: Expr) {
        let condition = self.value(left);
        self.items[left] = Item::Value(condition);
        if self.body.is_specializing || self.is_harmless(mark, left) {
            return self.body.short_circuits.push(None);
        }
        let branch = self.code.create_if(condition);
        let outer = self.open(branch.into(), self.tree[mark].span);
        self.body.short_circuits.push(Some((branch, outer)));
        let (mut runs, mut skips) = (
            branch.true_block(&self.code),
            branch.false_block(&self.code),
        );
        if op == BinaryOp::LogicalOr {
            (runs, skips) = (skips, runs);
        }
        let known = self.code.value(op == BinaryOp::LogicalOr);
        self.code.enter(skips);
        self.code.emit_void(Jump::ExitIf(branch), &[known.into()]);
        self.code.enter(runs);
    }

    fn end_short_circuit(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Value {
        let right = self.operand(right);
        let Some((branch, outer)) = self.body.short_circuits.pop().flatten() else {
            let left = self.operand(left);
            return self.binary(op, left, right, Type::BOOL);
        };
        (self.code).emit_void(Jump::ExitIf(branch), &[right.value.into()]);
        self.close(branch.into(), outer);
        let ty = self.ty(Type::BOOL);
        branch.construct().add_result(&mut self.code, ty)
    }
}
