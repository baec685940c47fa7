//! Arithmetic, comparisons and conversions, whose opcodes follow from their arguments' types.

use smallvec::SmallVec;

use super::{Builder, IntoType, IntoValues};
use crate::{BuiltinFn, IntoValue, Opcode, Scalar, ScalarKind, Type, TypeKind, Value};

macro_rules! operators {
    ($helper:ident: $($name:ident $symbol:literal { $($($kind:ident)|+ => $opcode:ident),* })*) => {$(
        #[doc = concat!("`a ", $symbol, " b`, for each component. A scalar beside a vector is repeated.")]
        #[track_caller]
        pub fn $name(&mut self, a: impl IntoValue, b: impl IntoValue) -> Value {
            let (a, b) = (self.value(a), self.value(b));
            #[allow(unreachable_patterns)]
            let opcode = match self.numeric_of(a).scalar.kind {
                $($(ScalarKind::$kind)|+ => Opcode::$opcode,)*
                kind => panic!("`{}` takes no {kind:?}", $symbol),
            };
            self.$helper(opcode, a, b)
        }
    )*};
}

impl Builder<'_> {
    operators! { binary:
        add "+" { Sint | Uint => IAdd, Float => FAdd }
        sub "-" { Sint | Uint => ISub, Float => FSub }
        mul "*" { Sint | Uint => IMul, Float => FMul }
        div "/" { Sint => SDiv, Uint => UDiv, Float => FDiv }
        rem "%" { Sint => SRem, Uint => UMod, Float => FRem }
        and "&" { Sint | Uint => BitwiseAnd, Bool => LogicalAnd }
        or "|" { Sint | Uint => BitwiseOr, Bool => LogicalOr }
        xor "^" { Sint | Uint => BitwiseXor, Bool => LogicalNotEqual }
        shl "<<" { Sint | Uint => ShiftLeftLogical }
        shr ">>" { Sint => ShiftRightArithmetic, Uint => ShiftRightLogical }
    }

    operators! { compare:
        eq "==" { Sint | Uint => IEqual, Float => FOrdEqual, Bool => LogicalEqual }
        ne "!=" { Sint | Uint => INotEqual, Float => FUnordNotEqual, Bool => LogicalNotEqual }
        lt "<" { Sint => SLessThan, Uint => ULessThan, Float => FOrdLessThan }
        le "<=" { Sint => SLessThanEqual, Uint => ULessThanEqual, Float => FOrdLessThanEqual }
        gt ">" { Sint => SGreaterThan, Uint => UGreaterThan, Float => FOrdGreaterThan }
        ge ">=" {
            Sint => SGreaterThanEqual, Uint => UGreaterThanEqual, Float => FOrdGreaterThanEqual
        }
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let (a, b) = (self.widen(a, b), self.widen(b, a));
        self.apply(opcode, self.type_of(a), (a, b))
    }

    fn compare(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let (a, b) = (self.widen(a, b), self.widen(b, a));
        self.apply(opcode, Scalar::BOOL.vec(self.numeric_of(a).count), (a, b))
    }

    /// Repeats a scalar to make it as wide as `other`, if that is a vector.
    fn widen(&mut self, value: Value, other: Value) -> Value {
        let count = |value| self.numeric(self.type_of(value)).map(|it| it.count);
        match (count(value), count(other)) {
            (Some(1), Some(count @ 2..)) => self.vector(vec![value; count.into()].as_slice()),
            _ => value,
        }
    }

    /// `-value`
    pub fn neg(&mut self, value: impl IntoValue) -> Value {
        let value = self.value(value);
        let opcode = match self.numeric_of(value).scalar.kind {
            ScalarKind::Float => Opcode::FNegate,
            _ => Opcode::SNegate,
        };
        self.apply(opcode, self.type_of(value), value)
    }

    /// `!value`, of a `bool` or of an integer's bits.
    pub fn not(&mut self, value: impl IntoValue) -> Value {
        let value = self.value(value);
        let opcode = match self.numeric_of(value).scalar.kind {
            ScalarKind::Bool => Opcode::LogicalNot,
            _ => Opcode::Not,
        };
        self.apply(opcode, self.type_of(value), value)
    }

    /// `if_true` where `condition` holds, and `if_false` elsewhere.
    pub fn select(
        &mut self,
        condition: impl IntoValue,
        if_true: impl IntoValue,
        if_false: impl IntoValue,
    ) -> Value {
        let (condition, if_true) = (self.value(condition), self.value(if_true));
        // Before SPIR-V 1.4, vectors need a condition for each component.
        let condition = self.widen(condition, if_true);
        let ty = self.type_of(if_true);
        self.apply(Opcode::Select, ty, (condition, if_true, if_false))
    }

    /// The dot product of two float vectors.
    pub fn dot(&mut self, a: Value, b: Value) -> Value {
        self.apply(Opcode::Dot, self.numeric_of(a).scalar, (a, b))
    }

    /// The product of two matrices, or of a matrix and a vector in either order.
    pub fn matrix_product(&mut self, a: Value, b: Value) -> Value {
        use TypeKind::Matrix;
        let kind = |value| self.type_kind(self.type_of(value));
        let (opcode, ty) = match (kind(a), kind(b)) {
            (Matrix { column, .. }, Matrix { count, .. }) => {
                (Opcode::MatrixTimesMatrix, self.matrix_type(column, count))
            }
            (Matrix { column, .. }, _) => (Opcode::MatrixTimesVector, column),
            (TypeKind::Vector { element, .. }, Matrix { count, .. }) => {
                (Opcode::VectorTimesMatrix, self.vector_type(element, count))
            }
            _ => panic!("a matrix product takes a matrix, and a matrix or a vector"),
        };
        self.apply(opcode, ty, (a, b))
    }

    /// The bits of `value` as a `ty`. A value of that type is returned as it is.
    pub fn bitcast(&mut self, ty: impl IntoType, value: impl IntoValue) -> Value {
        let (ty, value) = (ty.into_type(self), self.value(value));
        if self.type_of(value) == ty {
            return value;
        }
        self.apply(Opcode::Bitcast, ty, value)
    }

    /// Each component of `value` as a `to`. An integer is extended by its own sign, a float is cut
    /// toward zero, `true` is 1, and all but zero is `true`.
    pub fn convert(&mut self, to: Scalar, value: impl IntoValue) -> Value {
        use ScalarKind::{Bool, Float, Sint, Uint};
        let value = self.value(value);
        let from = self.numeric_of(value);
        let ty = to.vec(from.count);
        let opcode = match (from.scalar.kind, to.kind) {
            _ if from.scalar == to => return value,
            (_, Bool) => {
                let ty = self.type_of(value);
                let zero = self.zero(ty);
                return self.ne(value, zero);
            }
            (Bool, _) => {
                let (scalar, vector) = (to.into_type(self), ty.into_type(self));
                let one = self.scalar_constant(scalar, one_bits(to));
                let zero = self.zero(vector);
                let one = self.widen(one, zero);
                return self.select(value, one, zero);
            }
            (Float, Float) => Opcode::FConvert,
            (Float, Sint) => Opcode::ConvertFToS,
            (Float, Uint) => Opcode::ConvertFToU,
            (Sint, Float) => Opcode::ConvertSToF,
            (Uint, Float) => Opcode::ConvertUToF,
            _ if from.scalar.width == to.width => Opcode::Bitcast,
            (Sint, _) => Opcode::SConvert,
            (Uint, _) => {
                let unsigned = Scalar { kind: Uint, ..to }.vec(from.count);
                let converted = self.apply(Opcode::UConvert, unsigned, value);
                return self.bitcast(ty, converted);
            }
        };
        self.apply(opcode, ty, value)
    }

    /// A function of GLSL.std.450.
    pub fn builtin(&mut self, function: BuiltinFn, args: impl IntoValues) -> Value {
        let mut values = SmallVec::<[Value; 3]>::new();
        args.for_each_value(self, |value| values.push(value));
        let ty = self.builtin_result(function, self.type_of(values[0]));
        self.apply(function, ty, values.as_slice())
    }

    fn builtin_result(&mut self, function: BuiltinFn, first: Type) -> Type {
        use BuiltinFn::*;
        let part = |ty| self.part_type(ty, 0).unwrap_or(ty);
        let numeric = match function {
            Length | Distance => return part(first),
            Determinant => return part(part(first)),
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                return self.pointee(first).expect("the argument is a pointer");
            }
            ModfStruct => return self.struct_type(&[first, first]),
            FrexpStruct => {
                let count = self.numeric(first).map_or(1, |numeric| numeric.count);
                let exponent = self.numeric_type(Scalar::I32, count);
                return self.struct_type(&[first, exponent]);
            }
            PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => {
                Scalar::U32.vec(1)
            }
            PackDouble2x32 => Scalar {
                width: 64,
                ..Scalar::F32
            }
            .vec(1),
            UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => Scalar::F32.vec(2),
            UnpackSnorm4x8 | UnpackUnorm4x8 => Scalar::F32.vec(4),
            UnpackDouble2x32 => Scalar::U32.vec(2),
            _ => return first,
        };
        numeric.into_type(self)
    }
}

fn one_bits(scalar: Scalar) -> u64 {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => half::f16::ONE.to_bits().into(),
        (ScalarKind::Float, 32) => 1f32.to_bits().into(),
        (ScalarKind::Float, _) => 1f64.to_bits(),
        _ => 1,
    }
}
