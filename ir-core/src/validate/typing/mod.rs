//! The types of operands and results.
//!
//! A rule matches the operands that it needs, so passing it also proves their shape, and the
//! grammar is asked only about optional tails, unlisted opcodes and failures. Likewise, only a
//! failure asks whether an extension's type is involved, for which the core rules do not hold.

mod arithmetic;
mod builtin;
mod composite;
mod constant;
mod conversion;
mod image;
mod matrix;
mod memory;
mod subgroup;
mod types;

pub(super) use self::types::check_type;
use super::error::{Checked, Fault, FaultKind};
use super::shape::check_instruction;
use crate::inst::InstData;
use crate::{
    InstKind, Module, Numeric, Opcode, Operand, Scalar, ScalarKind, Type, TypeKind, Value,
};

/// An instruction whose ids are known to be good.
#[derive(Clone, Copy)]
pub(super) struct Typing<'m> {
    module: &'m Module,
    /// Whether there is a result, and its type if it has one.
    pub(super) result: Option<Option<Type>>,
    pub(super) operands: &'m [Operand],
    is_global: bool,
}

/// A set of [`ScalarKind`]s.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kinds(u8);

impl Kinds {
    const BOOL: Self = Self(1 << ScalarKind::Bool as u8);
    const SINT: Self = Self(1 << ScalarKind::Sint as u8);
    const UINT: Self = Self(1 << ScalarKind::Uint as u8);
    const FLOAT: Self = Self(1 << ScalarKind::Float as u8);
    const INT: Self = Self(Self::SINT.0 | Self::UINT.0);
    const SIGNED: Self = Self(Self::SINT.0 | Self::FLOAT.0);
    const NUMBER: Self = Self(Self::INT.0 | Self::FLOAT.0);
    const ANY: Self = Self(Self::NUMBER.0 | Self::BOOL.0);

    #[inline]
    fn has(self, scalar: Scalar) -> bool {
        self.0 & (1 << scalar.kind as u8) != 0
    }

    #[cold]
    fn missed_by(self, what: &str, count: Option<u16>) -> Fault {
        let kind = match self {
            Self::BOOL => "bool",
            Self::SINT => "signed integer",
            Self::UINT => "unsigned integer",
            Self::FLOAT => "float",
            Self::INT => "integer",
            Self::SIGNED => "signed integer or float",
            Self::NUMBER => "integer or float",
            _ => "bool, integer or float",
        };
        let shape = match count {
            None => "a scalar or vector".into(),
            Some(1) => "a scalar".into(),
            Some(count) => format!("a {count}-component vector"),
        };
        let message = format_args!("{what} must be {shape} of {kind} type");
        Fault::of(FaultKind::CoreTypes, message)
    }
}

/// A rule of the core types.
#[inline]
fn require(holds: bool, message: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(broken(message)) }
}

#[cold]
fn broken(message: &'static str) -> Fault {
    Fault::of(FaultKind::CoreTypes, message)
}

/// A rule that holds whatever the types are.
#[inline]
fn always(holds: bool, message: &'static str) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(Fault::types(message))
    }
}

#[cold]
fn bad_shape() -> Fault {
    Fault::of(FaultKind::Shape, "the operands are not of the right kinds")
}

/// Whether `ty` is a type of an extension that takes part in core instructions, such as a
/// cooperative matrix or an untyped pointer, or holds one near its top.
fn is_extended(module: &Module, ty: Type, depth: u8) -> bool {
    let is_handle = matches!(
        module.type_opcode(ty),
        Opcode::TypeAccelerationStructureKHR | Opcode::TypeRayQueryKHR
    );
    let parts = module.type_operands(ty).iter().take(2);
    module.type_kind(ty) == TypeKind::Other && !is_handle
        || depth > 0
            && parts
                .filter_map(|part| part.ty())
                .any(|part| is_extended(module, part, depth - 1))
}

macro_rules! any_of {
    ($($name:ident)*) => { $(crate::Opcode::$name)|* };
}
use any_of;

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
        let module = self.module;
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
        let args = self.operands.iter();
        let mut types = args
            .filter_map(|it| module.try_type_of(it.value()?))
            .chain(self.result.flatten());
        if fault.kind() == FaultKind::CoreTypes && types.any(|ty| is_extended(module, ty, 2)) {
            return Ok(());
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
            InstKind::Builtin(builtin) => self.builtin(builtin),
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
        match opcode {
            any_of!(FAdd FSub FMul FDiv FRem FMod) => self.uniform::<2>(Kinds::FLOAT),
            any_of!(
                FNegate QuantizeToF16 DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse
                DPdyCoarse FwidthCoarse
            ) => self.uniform::<1>(Kinds::FLOAT),
            Opcode::FmaKHR => self.uniform::<3>(Kinds::FLOAT),
            any_of!(UDiv UMod) => self.uniform::<2>(Kinds::UINT),
            any_of!(LogicalEqual LogicalNotEqual LogicalOr LogicalAnd) => {
                self.uniform::<2>(Kinds::BOOL)
            }
            Opcode::LogicalNot => self.uniform::<1>(Kinds::BOOL),
            Opcode::BitReverse => self.uniform::<1>(Kinds::INT),
            any_of!(IAdd ISub IMul SDiv SRem SMod BitwiseOr BitwiseXor BitwiseAnd) => {
                self.any_sign::<2>()
            }
            any_of!(SNegate Not) => self.any_sign::<1>(),
            any_of!(ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical) => self.shift(),
            Opcode::BitFieldInsert => self.bit_field::<4>(),
            any_of!(BitFieldSExtract BitFieldUExtract) => self.bit_field::<3>(),
            Opcode::BitCount => self.convert(Kinds::INT, Kinds::INT).map(drop),
            any_of!(IAddCarry ISubBorrow UMulExtended) => self.wide_result(Kinds::UINT),
            Opcode::SMulExtended => self.wide_result(Kinds::INT),
            Opcode::Dot => self.dot(),
            Opcode::VectorTimesScalar => self.vector_times_scalar(),
            any_of!(SDot UDot SUDot SDotAccSat UDotAccSat SUDotAccSat) => self.integer_dot(opcode),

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

            Opcode::ConvertFToU => self.convert(Kinds::FLOAT, Kinds::UINT).map(drop),
            Opcode::ConvertFToS => self.convert(Kinds::FLOAT, Kinds::INT).map(drop),
            any_of!(ConvertSToF ConvertUToF) => self.convert(Kinds::INT, Kinds::FLOAT).map(drop),
            Opcode::UConvert if !self.is_global => self.resize(Kinds::INT, Kinds::UINT),
            any_of!(UConvert SConvert) => self.resize(Kinds::INT, Kinds::INT),
            Opcode::FConvert => self.resize(Kinds::FLOAT, Kinds::FLOAT),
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
            any_of!(ConstantNull Undef) => self.empty_constant(),
            Opcode::SpecConstantOp => self.spec_operation(),

            any_of!(PtrAccessChain InBoundsPtrAccessChain) => self.access(1),
            any_of!(PtrEqual PtrNotEqual) => self.compare_pointers(Kinds::BOOL),
            Opcode::PtrDiff => self.compare_pointers(Kinds::INT),
            Opcode::CopyMemory => self.copy_memory(),
            Opcode::ArrayLength => self.array_length(),
            Opcode::UntypedVariableKHR => self.untyped_variable(),
            any_of!(
                AtomicLoad AtomicStore AtomicExchange AtomicCompareExchange
                AtomicCompareExchangeWeak AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub
                AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor
                AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT
            ) => self.atomic(opcode),
            Opcode::ControlBarrier => self.barrier::<3>(),
            Opcode::MemoryBarrier => self.barrier::<2>(),

            _ => {
                self.grammar(opcode)?;
                self.image_rule(opcode)?;
                self.subgroup_rule(opcode)
            }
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

    /// What `ty` is, which must be a scalar or vector of one of `kinds`.
    #[inline(always)]
    fn numeric(&self, what: &str, ty: Type, kinds: Kinds) -> Checked<Numeric> {
        let numeric = self.module.numeric(ty).filter(|it| kinds.has(it.scalar));
        numeric.ok_or_else(|| kinds.missed_by(what, None))
    }

    /// The scalar of `ty`, which must have `count` components of one of `kinds`.
    #[inline]
    fn sized(&self, what: &str, ty: Type, kinds: Kinds, count: u16) -> Checked<Scalar> {
        match self.module.numeric(ty) {
            Some(it) if kinds.has(it.scalar) && it.count == count => Ok(it.scalar),
            _ => Err(kinds.missed_by(what, Some(count))),
        }
    }

    #[inline]
    fn scalar(&self, what: &str, ty: Type, kinds: Kinds) -> Checked<Scalar> {
        self.sized(what, ty, kinds, 1)
    }

    /// Checks a scope or memory semantics.
    fn control_word(&self, ty: Type) -> Checked {
        let is_word = |it: Numeric| it.scalar.is_int() && it.scalar.width == 32 && it.count == 1;
        always(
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
            always(fits, "each argument must have its parameter's type")?;
        }
        let fits = self.result()? == callee.return_type(module);
        always(fits, "the result must have the function's return type")
    }
}
