//! The functions of GLSL.std.450. Their signedness is that of their types, so signs must agree.

use super::{Checked, Kinds, Typing, require};
use crate::{BuiltinFn, Numeric, Scalar, StorageClass, Type};

const F64: Scalar = Scalar {
    width: 64,
    ..Scalar::F32
};

impl Typing<'_> {
    pub(super) fn builtin(&self, builtin: BuiltinFn) -> Checked {
        use BuiltinFn::*;
        let (word, floats) = (Scalar::U32.vec(1), |count| Scalar::F32.vec(count));
        match builtin {
            Round | RoundEven | Trunc | Floor | Ceil | Fract | Radians | Degrees | Sin | Cos
            | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Exp | Log
            | Exp2 | Log2 | Sqrt | InverseSqrt | Normalize => self.uniform::<1>(Kinds::FLOAT),
            Atan2 | Pow | Step | Reflect | NMin | NMax => self.uniform::<2>(Kinds::FLOAT),
            Mix | SmoothStep | Fma | FaceForward | NClamp => self.uniform::<3>(Kinds::FLOAT),
            Abs | Sign => self.uniform::<1>(Kinds::SIGNED),
            Min | Max => self.uniform::<2>(Kinds::NUMBER),
            Clamp => self.uniform::<3>(Kinds::NUMBER),
            FindLsb | FindMsb => self.uniform::<1>(Kinds::INT),
            Cross => {
                self.uniform::<2>(Kinds::FLOAT)?;
                self.sized("the result", self.result()?, Kinds::FLOAT, 3)
                    .map(drop)
            }
            Length => self.measure::<1>(),
            Distance => self.measure::<2>(),
            Refract => self.refract(),
            Determinant | MatrixInverse => self.square_matrix(builtin),
            Modf | Frexp | ModfStruct | FrexpStruct => self.split_float(builtin),
            Ldexp => {
                let (result, [fraction, exponent]) = (self.result()?, self.args()?);
                let count = self.first_is_result(fraction, result)?.count;
                self.sized("the exponent", exponent, Kinds::SINT, count)
                    .map(drop)
            }
            PackSnorm4x8 | PackUnorm4x8 => self.exactly(floats(4), word),
            PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => self.exactly(floats(2), word),
            PackDouble2x32 => self.exactly(Scalar::U32.vec(2), F64.vec(1)),
            UnpackSnorm4x8 | UnpackUnorm4x8 => self.exactly(word, floats(4)),
            UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => self.exactly(word, floats(2)),
            UnpackDouble2x32 => self.exactly(F64.vec(1), Scalar::U32.vec(2)),
            InterpolateAtCentroid => self.interpolate(self.args::<1>()?[0]),
            InterpolateAtSample => {
                let [pointer, sample] = self.args()?;
                self.scalar("the sample", sample, Kinds::INT)?;
                self.interpolate(pointer)
            }
            InterpolateAtOffset => {
                let [pointer, offset] = self.args()?;
                self.sized("the offset", offset, Kinds::FLOAT, 2)?;
                self.interpolate(pointer)
            }
        }
    }

    fn first_is_result(&self, first: Type, result: Type) -> Checked<Numeric> {
        require(
            first == result,
            "the first operand must have the result's type",
        )?;
        self.numeric("the result", result, Kinds::FLOAT)
    }

    fn measure<const N: usize>(&self) -> Checked {
        let (result, args) = (self.result()?, self.args::<N>()?);
        let operand = self.numeric("an operand", args[0], Kinds::FLOAT)?;
        require(
            args == [args[0]; N] && self.module.numeric(result) == Some(operand.scalar.vec(1)),
            "the operands must have one type, and the result that of their components",
        )
    }

    fn refract(&self) -> Checked {
        let (result, [incident, normal, ratio]) = (self.result()?, self.args()?);
        self.first_is_result(incident, result)?;
        self.scalar("the ratio", ratio, Kinds::FLOAT)?;
        require(normal == result, "the normal must have the result's type")
    }

    fn square_matrix(&self, builtin: BuiltinFn) -> Checked {
        let (result, [matrix]) = (self.result()?, self.args()?);
        let grid = self.matrix(matrix)?;
        require(grid.rows == grid.columns, "the matrix must be square")?;
        if builtin == BuiltinFn::Determinant {
            let fits = self.module.numeric(result) == Some(grid.scalar.vec(1));
            require(fits, "the result must have the components' type")
        } else {
            require(result == matrix, "the result must have the matrix's type")
        }
    }

    /// The second part goes through a pointer, or comes as a struct's second member.
    fn split_float(&self, builtin: BuiltinFn) -> Checked {
        let (module, result) = (self.module, self.result()?);
        let (whole, first, second) = if builtin.arity() == 2 {
            let [whole, pointer] = self.args()?;
            (whole, result, self.pointer(pointer)?.1)
        } else {
            let ([whole], mut members) = (self.args()?, module.members(result));
            match [(); 3].map(|()| members.next()) {
                [Some(first), Some(second), None] => (whole, first, second),
                _ => return require(false, "the result must be a struct of two members"),
            }
        };
        let count = self.first_is_result(whole, first)?.count;
        if let BuiltinFn::Frexp | BuiltinFn::FrexpStruct = builtin {
            self.sized("the exponent", second, Kinds::INT, count)
                .map(drop)
        } else {
            require(second == whole, "both parts must have the operand's type")
        }
    }

    fn exactly(&self, operand: Numeric, result: Numeric) -> Checked {
        let sides = [
            ("the result", self.result()?, result),
            ("the operand", self.args::<1>()?[0], operand),
        ];
        for (what, ty, Numeric { scalar, count }) in sides {
            let kinds = Kinds(1 << scalar.kind as u8);
            let fits = self.sized(what, ty, kinds, count)? == scalar;
            require(fits, "the components are not of the width that is packed")?;
        }
        Ok(())
    }

    fn interpolate(&self, pointer: Type) -> Checked {
        let result = self.result()?;
        self.numeric("the result", result, Kinds::FLOAT)?;
        require(
            self.pointer(pointer)? == (StorageClass::Input, result),
            "the first operand must point to an input of the result's type",
        )
    }
}
