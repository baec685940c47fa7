//! The types of operands and results.
//!
//! A rule matches the operands that it needs, so passing it also proves their shape, and the
//! grammar is asked only about optional tails, unlisted opcodes and failures. A rule that an
//! extension widens says so itself, and no type excuses an instruction from its rule.

mod arithmetic;
mod builtin;
mod composite;
mod constant;
mod conversion;
mod cooperative;
mod image;
mod matrix;
mod memory;
mod number;
mod signature;
mod types;
mod untyped;

use self::builtin::Signs;
pub(super) use self::constant::{is_constant, is_integer_constant};
use self::number::{Component, Count, Kinds, Number};
pub(super) use self::types::check_type;
use super::error::{Checked, Fault, FaultKind};
use super::shape::check_instruction;
use crate::conventions::Family;
use crate::inst::InstData;
use crate::{InstKind, Module, Numeric, Opcode, Operand, Type, TypeKind, Value};

/// An instruction whose ids are known to be good.
#[derive(Clone, Copy)]
pub(super) struct Typing<'m> {
    module: &'m Module,
    /// Whether there is a result, and its type if it has one.
    pub(super) result: Option<Option<Type>>,
    pub(super) operands: &'m [Operand],
    is_global: bool,
}

#[inline]
fn require(holds: bool, message: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(broken(message)) }
}

#[cold]
fn broken(message: &'static str) -> Fault {
    Fault::types(message)
}

#[cold]
fn bad_shape() -> Fault {
    Fault::of(FaultKind::Shape, "the operands are not of the right kinds")
}

macro_rules! any_of {
    ($($name:ident)*) => { $(crate::Opcode::$name)|* };
}
pub(super) use any_of;

impl<'m> Typing<'m> {
    #[inline(always)]
    pub(super) fn of(module: &'m Module, inst: &InstData) -> Self {
        Self {
            module,
            result: inst.result.map(|it| module.try_type_of(it)),
            operands: module.operand_pool.get(inst.operands),
            is_global: inst.block.is_none(),
        }
    }

    #[inline(always)]
    pub(super) fn check(&self, kind: InstKind) -> Checked {
        self.rule(kind).or_else(|fault| self.explain(kind, fault))
    }

    #[cold]
    fn explain(&self, kind: InstKind, fault: Fault) -> Checked {
        match kind {
            InstKind::Builtin(builtin) => {
                let (name, arity) = (builtin.name(), builtin.arity());
                let values = self.operands.iter().map_while(|it| it.value()).count();
                if self.result().is_err() || values != arity || self.operands.len() != arity {
                    let rule = format_args!("`{name}` has a result, and takes {arity} value(s)");
                    return Err(Fault::new(rule));
                }
            }
            // Its storage class is not an operand, as it is in the grammar.
            InstKind::Var => {}
            _ => kind.opcode().map_or(Ok(()), |it| self.grammar(it))?,
        }
        Err(fault)
    }

    #[inline(always)]
    fn rule(&self, kind: InstKind) -> Checked {
        match kind {
            InstKind::Var => self.variable(),
            InstKind::Load => self.load(),
            InstKind::Store => self.store(),
            InstKind::Access { .. } => self.access(0),
            InstKind::Call => self.call(),
            InstKind::Builtin(builtin) => self.builtin(builtin, Signs::InTypes),
            InstKind::Spirv(opcode) => self.opcode_rule(opcode),
            InstKind::Demote => self.grammar(Opcode::DemoteToHelperInvocation),
            InstKind::If(_)
            | InstKind::Loop(_)
            | InstKind::Switch(_)
            | InstKind::BranchIf { .. }
            | InstKind::Discard => unreachable!("control flow has its own checks"),
        }
    }

    fn opcode_rule(&self, opcode: Opcode) -> Checked {
        // What an operation on each component of a cooperative matrix takes.
        const FLOATS: Kinds = Kinds::FLOAT.or_cooperative();
        const INTS: Kinds = Kinds::INT.or_cooperative();
        const UINTS: Kinds = Kinds::UINT.or_cooperative();
        const ANY_FLOATS: Kinds = FLOATS.or_encoded();
        match opcode {
            any_of!(FAdd FSub FMul FDiv) => self.uniform::<2>(FLOATS),
            any_of!(FRem FMod) => self.uniform::<2>(Kinds::FLOAT),
            Opcode::FNegate => self.uniform::<1>(FLOATS),
            Opcode::QuantizeToF16 => self.quantize(),
            Opcode::FmaKHR => self.uniform::<3>(Kinds::FLOAT),
            Opcode::UDiv => self.uniform::<2>(UINTS),
            Opcode::UMod => self.uniform::<2>(Kinds::UINT),
            any_of!(LogicalEqual LogicalNotEqual LogicalOr LogicalAnd) => {
                self.uniform::<2>(Kinds::BOOL)
            }
            Opcode::LogicalNot => self.uniform::<1>(Kinds::BOOL),
            Opcode::BitReverse => self.uniform::<1>(Kinds::INT),
            any_of!(IAdd ISub IMul SDiv) => self.any_sign::<2>(INTS),
            any_of!(SRem SMod BitwiseOr BitwiseXor BitwiseAnd) => self.any_sign::<2>(Kinds::INT),
            Opcode::SNegate => self.any_sign::<1>(INTS),
            Opcode::Not => self.any_sign::<1>(Kinds::INT),
            any_of!(ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical) => self.shift(),
            Opcode::BitFieldInsert => self.bit_field::<4>(),
            any_of!(BitFieldSExtract BitFieldUExtract) => self.bit_field::<3>(),
            Opcode::BitCount => self.convert(Kinds::INT, Kinds::INT).map(drop),
            any_of!(IAddCarry ISubBorrow UMulExtended) => self.wide_result(Kinds::UINT),
            Opcode::SMulExtended => self.wide_result(Kinds::INT),
            Opcode::Dot => self.dot(),
            Opcode::VectorTimesScalar => self.vector_times_scalar(),

            any_of!(
                IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual
                ULessThan SLessThan ULessThanEqual SLessThanEqual
            ) => self.compare(Kinds::INT),
            any_of!(
                FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan
                FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual
                FOrdGreaterThanEqual FUnordGreaterThanEqual LessOrGreater Ordered Unordered
            ) => self.compare(Kinds::FLOAT),
            any_of!(IsNan IsInf IsFinite IsNormal SignBitSet) => {
                self.convert(Kinds::FLOAT, Kinds::BOOL).map(drop)
            }
            any_of!(Any All) => self.reduce_bools(),
            Opcode::Select => self.select(),

            Opcode::ConvertFToU => self.convert(ANY_FLOATS, UINTS).map(drop),
            Opcode::ConvertFToS => self.convert(ANY_FLOATS, INTS).map(drop),
            any_of!(ConvertSToF ConvertUToF) => self.convert(INTS, ANY_FLOATS).map(drop),
            Opcode::UConvert if !self.is_global => self.resize(INTS, UINTS),
            any_of!(UConvert SConvert) => self.resize(INTS, INTS),
            Opcode::FConvert => self.resize(ANY_FLOATS, ANY_FLOATS),
            any_of!(ConvertPtrToU ConvertUToPtr) => self.convert_address(opcode),
            Opcode::Bitcast => self.bitcast(),

            Opcode::MatrixTimesScalar => self.matrix_times_scalar(),
            any_of!(VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix OuterProduct) => {
                self.matrix_product(opcode)
            }
            Opcode::Transpose => self.transpose(),

            Opcode::CompositeConstruct => self.construct(),
            Opcode::CompositeConstructReplicateEXT => self.replicate(),
            Opcode::CompositeExtract => self.extract(),
            Opcode::CompositeInsert => self.insert(),
            Opcode::VectorExtractDynamic => self.extract_dynamic(),
            Opcode::VectorInsertDynamic => self.insert_dynamic(),
            Opcode::VectorShuffle => self.shuffle(),
            Opcode::CopyObject => self.copy(),
            Opcode::CopyLogical => self.copy_logical(),

            any_of!(ConstantTrue ConstantFalse SpecConstantTrue SpecConstantFalse) => {
                self.bool_constant()
            }
            any_of!(Constant SpecConstant) => self.number_constant(),
            any_of!(ConstantComposite SpecConstantComposite) => self.composite_constant(),
            any_of!(ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT) => {
                self.constant_operands().and_then(|()| self.replicate())
            }
            Opcode::ConstantNull => self.null(),
            any_of!(Undef PoisonKHR) => self.empty_constant(),
            Opcode::SpecConstantOp => self.spec_operation(),

            any_of!(PtrAccessChain InBoundsPtrAccessChain) => self.access(1),
            any_of!(PtrEqual PtrNotEqual) => self.compare_pointers(Kinds::BOOL),
            Opcode::PtrDiff => self.compare_pointers(Kinds::INT),
            any_of!(CopyMemory CopyMemorySized) => self.copy_memory(opcode),
            Opcode::ArrayLength => self.array_length(),
            Opcode::UntypedVariableKHR => self.untyped_variable(),
            any_of!(UntypedAccessChainKHR UntypedInBoundsAccessChainKHR) => self.untyped_access(0),
            any_of!(UntypedPtrAccessChainKHR UntypedInBoundsPtrAccessChainKHR) => {
                self.untyped_access(1)
            }
            Opcode::UntypedArrayLengthKHR => self.untyped_array_length(),
            Opcode::UntypedImageTexelPointerEXT => self.untyped_texel_pointer(),
            Opcode::ControlBarrier => self.barrier::<3>(),
            Opcode::MemoryBarrier => self.barrier::<2>(),

            any_of!(ExtInst ExtInstWithForwardRefsKHR) => self.extended(opcode),
            _ => match Family::of(opcode) {
                Family::Derivative => self.uniform::<1>(Kinds::FLOAT),
                Family::IntegerDot => self.integer_dot(opcode),
                Family::Atomic => self.atomic(opcode),
                _ => {
                    self.grammar(opcode)?;
                    self.image_rule(opcode)
                        .unwrap_or_else(|| self.signature_rule(opcode))
                }
            },
        }
    }

    fn grammar(&self, opcode: Opcode) -> Checked {
        check_instruction(self.module, opcode, self.result, self.operands)
    }

    #[inline(always)]
    fn result(&self) -> Checked<Type> {
        self.result.flatten().ok_or_else(bad_shape)
    }

    #[inline]
    fn no_result(&self) -> Checked {
        self.result.map_or(Ok(()), |_| Err(bad_shape()))
    }

    #[inline(always)]
    fn value(&self, operand: Operand) -> Checked<(Value, Type)> {
        let typed = |value| Some((value, self.module.try_type_of(value)?));
        operand.value().and_then(typed).ok_or_else(bad_shape)
    }

    #[inline(always)]
    fn type_of(&self, operand: Operand) -> Checked<Type> {
        Ok(self.value(operand)?.1)
    }

    /// The types of the first `N` operands, and the operands after those.
    #[inline(always)]
    fn leading<const N: usize>(&self) -> Checked<([Type; N], &'m [Operand])> {
        let (first, rest) = self
            .operands
            .split_first_chunk::<N>()
            .ok_or_else(bad_shape)?;
        let mut types = [crate::ids::id_at(0); N];
        for index in 0..N {
            types[index] = self.type_of(first[index])?;
        }
        Ok((types, rest))
    }

    /// The types of the operands, which are `N` values.
    #[inline(always)]
    fn args<const N: usize>(&self) -> Checked<[Type; N]> {
        match self.leading()? {
            (types, []) => Ok(types),
            _ => Err(bad_shape()),
        }
    }

    /// A void result is no value, and passes remove such instructions with no thought of uses.
    fn no_void_operands(&self) -> Checked {
        let module = self.module;
        let mut types = self
            .operands
            .iter()
            .filter_map(|it| module.try_type_of(it.value()?));
        require(
            types.all(|ty| module.type_kind(ty) != TypeKind::Void),
            "an operand cannot be void",
        )
    }

    /// Checks a scope or memory semantics.
    fn control_word(&self, ty: Type) -> Checked {
        let is_word = |it: Numeric| it.scalar.is_int() && it.scalar.width == 32 && it.count == 1;
        require(
            self.module.numeric(ty).is_some_and(is_word),
            "scopes and memory semantics must be 32-bit integers",
        )
    }

    fn call(&self) -> Checked {
        let module = self.module;
        let [Operand::Function(callee), args @ ..] = self.operands else {
            return Err(Fault::new("operand 0 must be a function"));
        };
        let params = callee.params(module);
        if args.len() != params.len() {
            let (args, params) = (args.len(), params.len());
            return Err(Fault::new(format_args!(
                "the number of arguments ({args}) must be that of the parameters ({params})"
            )));
        }
        for (&arg, &param) in args.iter().zip(params) {
            let fits = Some(self.type_of(arg)?) == module.try_type_of(param);
            require(fits, "each argument must have its parameter's type")?;
        }
        let fits = self.result()? == callee.return_type(module);
        require(fits, "the result must have the function's return type")
    }
}
