//! Expressions of overrides as specialization constants, and the sizes that need them.
//!
//! An expression is lowered as ordinary code in a scratch function. If each instruction has a
//! counterpart at module level, it is then copied there.

use ir_core::hash::FastMap;
use ir_core::{
    self as ir, BuiltinFn, Inst, InstKind, Module, Op, Opcode, Operand, ScalarKind, Value,
};

use super::{Item, Lowerer};
use crate::program::Meaning;
use crate::tree::{Expr, Span, Variable};
use crate::types::{Count, Type};

/// How an instruction becomes specialization constants.
#[derive(Clone, Copy)]
enum Lift {
    Same(Opcode),
    Composite,
    /// From one sign of integer to the other, by adding zero.
    Retype,
    /// `min`, `max`, `clamp`, `abs` or `sign` of integers, by selects.
    Choice(BuiltinFn),
}

fn lift_of(module: &Module, inst: Inst) -> Option<Lift> {
    use {BuiltinFn as F, Opcode as O};
    let ty = module.type_of(module.result(inst)?);
    let is_integer = |ty| module.numeric(ty).is_some_and(|it| it.scalar.is_int());
    let of_integers = is_integer(ty) && module.args(inst).all(|it| is_integer(module.type_of(it)));
    Some(match module.op(inst) {
        Op::Ordinary(InstKind::Builtin(it @ (F::Min | F::Max | F::Clamp | F::Abs | F::Sign)))
            if of_integers =>
        {
            Lift::Choice(it)
        }
        op => match op.opcode()? {
            O::Bitcast if of_integers => Lift::Retype,
            O::CompositeConstruct
                if module.part_count(ty) == Some(module.operands(inst).len() as u64) =>
            {
                Lift::Composite
            }
            opcode @ (O::SNegate
            | O::Not
            | O::IAdd
            | O::ISub
            | O::IMul
            | O::UDiv
            | O::SDiv
            | O::UMod
            | O::ShiftRightLogical
            | O::ShiftRightArithmetic
            | O::ShiftLeftLogical
            | O::BitwiseOr
            | O::BitwiseXor
            | O::BitwiseAnd
            | O::VectorShuffle
            | O::CompositeExtract
            | O::LogicalOr
            | O::LogicalAnd
            | O::LogicalNot
            | O::LogicalEqual
            | O::LogicalNotEqual
            | O::Select
            | O::IEqual
            | O::INotEqual
            | O::ULessThan
            | O::SLessThan
            | O::UGreaterThan
            | O::SGreaterThan
            | O::ULessThanEqual
            | O::SLessThanEqual
            | O::UGreaterThanEqual
            | O::SGreaterThanEqual) => Lift::Same(opcode),
            _ => return None,
        },
    })
}

pub(super) fn declare(module: &mut Module, op: Opcode, ty: ir::Type, args: &[Operand]) -> Value {
    let inst = module.declare(op, Some(ty), args);
    module.result(inst).expect("it has a type")
}

fn operation(module: &mut Module, opcode: Opcode, ty: ir::Type, args: &[Value]) -> Value {
    let mut operands = vec![Operand::Literal(opcode.0.into())];
    operands.extend(args.iter().map(|&it| Operand::from(it)));
    declare(module, Opcode::SpecConstantOp, ty, &operands)
}

/// The constant with `number` in each component of an integer type.
fn integer(module: &mut Module, ty: ir::Type, number: i32) -> Value {
    let numeric = module.numeric(ty).expect("it is an integer type");
    let scalar = module.scalar_type(numeric.scalar);
    let part = module.scalar_constant(scalar, number.cast_unsigned().into());
    match numeric.count {
        1 => part,
        count => module.composite_constant(ty, &[part; 4][..count.into()]),
    }
}

pub(super) fn retype(module: &mut Module, ty: ir::Type, value: Value) -> Value {
    let zero = integer(module, ty, 0);
    operation(module, Opcode::IAdd, ty, &[value, zero])
}

fn choice(module: &mut Module, function: BuiltinFn, ty: ir::Type, args: &[Value]) -> Value {
    let numeric = module.numeric(ty).expect("it is an integer type");
    let truths = module.numeric_type(ir::Scalar::BOOL, numeric.count);
    let less = match numeric.scalar.kind {
        ScalarKind::Sint => Opcode::SLessThan,
        _ => Opcode::ULessThan,
    };
    let (compared, chosen) = match function {
        BuiltinFn::Min => ([args[0], args[1]], [args[0], args[1]]),
        BuiltinFn::Max => ([args[0], args[1]], [args[1], args[0]]),
        BuiltinFn::Abs => {
            let negated = operation(module, Opcode::SNegate, ty, args);
            ([args[0], integer(module, ty, 0)], [negated, args[0]])
        }
        BuiltinFn::Sign => {
            let [low, high] = [-1, 1].map(|it| integer(module, ty, it));
            return choice(module, BuiltinFn::Clamp, ty, &[args[0], low, high]);
        }
        _ => {
            let raised = choice(module, BuiltinFn::Max, ty, args);
            return choice(module, BuiltinFn::Min, ty, &[raised, args[2]]);
        }
    };
    let is_less = operation(module, less, truths, &compared);
    operation(module, Opcode::Select, ty, &[is_less, chosen[0], chosen[1]])
}

impl Lowerer<'_, '_> {
    /// What `make` works out, as a specialization constant, if SPIR-V can say it.
    pub(super) fn specialize(&mut self, make: impl FnOnce(&mut Self) -> Value) -> Option<Value> {
        let void = self.ty(Type::VOID);
        let scratch = self.overrides.scratch;
        let scratch = scratch.unwrap_or_else(|| self.code.function(void, &[]));
        self.overrides.scratch = Some(scratch);
        let (value, block) = self.within(scratch, |this| {
            this.body.is_specializing = true;
            (make(this), this.code.block())
        });
        let module = &mut *self.code;
        let insts = Vec::from_iter(module.insts(block));
        let lifts: Option<Vec<_>> = insts.iter().map(|&it| lift_of(module, it)).collect();
        let mut lifted = FastMap::<Value, Value>::default();
        for (&inst, &lift) in insts.iter().zip(lifts.iter().flatten()) {
            let result = module.result(inst).expect("what is lifted has a result");
            let (ty, mut operands) = (module.type_of(result), module.operands(inst).to_vec());
            for operand in &mut operands {
                if let Some(&new) = operand.value().and_then(|it| lifted.get(&it)) {
                    *operand = new.into();
                }
            }
            let args = Vec::from_iter(operands.iter().filter_map(|it| it.value()));
            let new = match lift {
                Lift::Same(opcode) => {
                    operands.insert(0, Operand::Literal(opcode.0.into()));
                    declare(module, Opcode::SpecConstantOp, ty, &operands)
                }
                Lift::Composite => declare(module, Opcode::SpecConstantComposite, ty, &operands),
                Lift::Retype => retype(module, ty, args[0]),
                Lift::Choice(function) => choice(module, function, ty, &args),
            };
            lifted.insert(result, new);
        }
        insts.into_iter().rev().for_each(|it| module.remove(it));
        lifts.map(|_| *lifted.get(&value).unwrap_or(&value))
    }

    pub(super) fn remove_scratch(&mut self) {
        if let Some(scratch) = self.overrides.scratch {
            self.code.retain_functions(|_, it| it != scratch);
        }
    }

    /// The constant that a type's count stands for, unless only a run knows.
    pub(super) fn count(&mut self, count: Count) -> Option<Value> {
        if let Some(&known) = self.overrides.counts.get(&count) {
            return Some(known);
        }
        let size = match count {
            Count::Fixed(count) => return Some(self.code.u32(count)),
            Count::Runtime => return None,
            Count::Expression(expr) => self.size(expr),
            Count::Override(variable) => {
                let value = match self.bindings[variable] {
                    Item::Value(value) => Some(value),
                    _ => None,
                };
                self.valid_size(value, self.tree[variable].name.span, vec![variable])
            }
        };
        self.overrides.counts.insert(count, size);
        Some(size)
    }

    /// A constant or a specialization constant for a size. It is an `i32` or a `u32`.
    pub(super) fn size(&mut self, expr: Expr) -> Value {
        let (program, span) = (self.program, self.tree[expr].span);
        if let Some(constant) = program[expr].value {
            let value = self.constant(constant);
            return self.valid_size(Some(value), span, Vec::new());
        }
        let named = self.tree.post_order(expr);
        let named = named.filter_map(|it| match program[it].meaning {
            Meaning::Variable(variable) if program[variable].value.is_none() => Some(variable),
            _ => None,
        });
        let value = self.specialize(|this| this.evaluate(expr));
        self.valid_size(value, span, named.collect())
    }

    /// A size that SPIR-V takes. One that no pipeline could have is in code that none uses.
    fn valid_size(&mut self, value: Option<Value>, span: Span, named: Vec<Variable>) -> Value {
        let Some(value) = value else {
            if !named.is_empty() {
                self.overrides.blocked.push((span, named));
            }
            return self.code.u32(1);
        };
        self.start_at_one(named);
        let ty = self.code.type_of(value);
        let is_signed = ty == self.ty(Type::I32);
        let is_positive = |bits: u64| bits != 0 && !(is_signed && (bits as i32) < 0);
        match (
            self.code.constant_bits(value),
            self.code.spec_default_bits(value),
        ) {
            (Some(bits), _) => (self.code).u32(if is_positive(bits) { bits as u32 } else { 1 }),
            // SPIR-V checks a default, and WGSL only the value that a pipeline has.
            (_, Some(bits)) if !is_positive(bits) => retype(&mut self.code, ty, value),
            _ => value,
        }
    }

    /// Makes 1 the default of each integer behind a size that has none.
    fn start_at_one(&mut self, mut pending: Vec<Variable>) {
        while let Some(variable) = pending.pop() {
            let (info, state) = (
                &self.program[variable],
                &mut self.overrides.states[variable],
            );
            if std::mem::replace(&mut state.is_in_size, true) {
                continue;
            }
            pending.extend(&info.overrides);
            if let Some(inst) = state.given.and_then(|it| self.code.def_inst(it))
                && self.tree[variable].initializer.is_none()
                && matches!(info.ty, Type::I32 | Type::U32)
            {
                self.code.set_operand(inst, 0, Operand::Literal(1));
            }
        }
    }

    /// A size over `unit`, rounded up.
    pub(super) fn divide_size(&mut self, size: Value, unit: u32) -> Value {
        if let Some(known) = self.code.constant_bits(size) {
            return self.code.u32((known as u32).div_ceil(unit));
        }
        let (ty, spare, unit) = (
            self.ty(Type::U32),
            self.code.u32(unit - 1),
            self.code.u32(unit),
        );
        let padded = operation(&mut self.code, Opcode::IAdd, ty, &[size, spare]);
        operation(&mut self.code, Opcode::UDiv, ty, &[padded, unit])
    }
}
