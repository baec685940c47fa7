//! The functions of GLSL.std.450.

use super::{Checked, Fault, Kinds, Number, Typing, bad_shape, broken, require};
use crate::effects::is_debug_set;
use crate::validate::shape::{extended_set, is_id};
use crate::{BuiltinFn, Numeric, Opcode, Operand, Scalar, StorageClass, Type, TypeKind};

/// What says whether a function's integers are signed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signs {
    /// Their types do, as for a builtin, so signs must agree.
    InTypes,
    /// Its name does, as for an `OpExtInst`, so any sign will do.
    InName,
}

const F64: Scalar = Scalar {
    width: 64,
    ..Scalar::F32
};

impl Typing<'_> {
    /// GLSL.std.450 stays an `OpExtInst` where the types cannot give the sign, as for long vectors.
    pub(super) fn extended(&self, opcode: Opcode) -> Checked {
        let module = self.module;
        let &[
            Operand::Value(import),
            Operand::Literal(number),
            ref ids @ ..,
        ] = self.operands
        else {
            return Err(bad_shape());
        };
        let set = match module.def_op(import) {
            Some((op, &[Operand::String(name)])) if op == Opcode::ExtInstImport.into() => {
                module.bytes(name)
            }
            _ => return Err(bad_shape()),
        };
        // Such a set takes any ids after any number, which spares the grammar most debug information.
        let is_non_semantic = set.starts_with(b"NonSemantic.");
        if !(is_non_semantic && ids.iter().all(|&it| is_id(it))) {
            self.grammar(opcode)?;
        }
        let is_void = module.type_kind(self.result()?) == TypeKind::Void;
        match set {
            b"GLSL.std.450" => {}
            _ if !is_void && is_debug_set(set) => {
                return Err(broken("the result of debug information must be void"));
            }
            _ if is_non_semantic || is_debug_set(set) => return Ok(()),
            _ => return self.no_void_operands(),
        }
        let set = extended_set(module, self.operands)?;
        let name = set.instruction(number).map_or("", |it| it.name);
        require(!self.is_global, "it belongs in a function")?;
        let operands = &self.operands[2..];
        let call = Self { operands, ..*self };
        match name {
            "SAbs" | "SSign" | "FindILsb" | "FindSMsb" | "FindUMsb" => {
                call.any_sign::<1>(Kinds::INT)
            }
            "UMin" | "SMin" | "UMax" | "SMax" => call.any_sign::<2>(Kinds::INT),
            "UClamp" | "SClamp" => call.any_sign::<3>(Kinds::INT),
            "FAbs" | "FSign" => call.uniform::<1>(Kinds::FLOAT),
            "FMin" | "FMax" => call.uniform::<2>(Kinds::FLOAT),
            "FClamp" | "FMix" => call.uniform::<3>(Kinds::FLOAT),
            _ => {
                let is_it = |it: &&BuiltinFn| it.name().replace('_', "").eq_ignore_ascii_case(name);
                let builtin = BuiltinFn::ALL.iter().find(is_it);
                let reserved = || Fault::new(format_args!("{name} is reserved"));
                call.builtin(*builtin.ok_or_else(reserved)?, Signs::InName)
            }
        }
    }

    pub(super) fn builtin(&self, builtin: BuiltinFn, signs: Signs) -> Checked {
        use BuiltinFn::*;
        // The writer chooses the instruction by the first operand, and takes all else for floats.
        if let Abs | Sign | Min | Max | Clamp | FindLsb | FindMsb = builtin
            && self.module.numeric(self.result()?).is_none()
            && self.numeric("", self.result()?, Kinds::INT).is_ok()
        {
            return Err(broken(
                "on the integers of an extension's type it must be an OpExtInst",
            ));
        }
        let exactly = |operand, result| self.exactly(operand, result, signs);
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
                let kinds = match signs {
                    Signs::InTypes => Kinds::SINT,
                    Signs::InName => Kinds::INT,
                };
                self.sized("the exponent", exponent, kinds, count).map(drop)
            }
            PackSnorm4x8 | PackUnorm4x8 => exactly(floats(4), word),
            PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => exactly(floats(2), word),
            PackDouble2x32 => exactly(Scalar::U32.vec(2), F64.vec(1)),
            UnpackSnorm4x8 | UnpackUnorm4x8 => exactly(word, floats(4)),
            UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => exactly(word, floats(2)),
            UnpackDouble2x32 => exactly(F64.vec(1), Scalar::U32.vec(2)),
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

    fn first_is_result(&self, first: Type, result: Type) -> Checked<Number> {
        require(
            self.are_alike(first, result),
            "the first operand must have the result's type",
        )?;
        self.numeric("the result", result, Kinds::FLOAT)
    }

    fn measure<const N: usize>(&self) -> Checked {
        let (result, args) = (self.result()?, self.args::<N>()?);
        self.numeric("an operand", args[0], Kinds::FLOAT)?;
        require(
            args == [args[0]; N] && result == self.component(args[0]).unwrap_or(args[0]),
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
            let fits = self.scalar("the result", result, Kinds::FLOAT)? == grid.scalar;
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
            self.writable(pointer)?;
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

    fn exactly(&self, operand: Numeric, result: Numeric, signs: Signs) -> Checked {
        let sides = [
            ("the result", self.result()?, result),
            ("the operand", self.args::<1>()?[0], operand),
        ];
        for (what, ty, Numeric { scalar, count }) in sides {
            let kinds = match signs {
                Signs::InName if scalar.is_int() => Kinds::INT,
                _ => Kinds::only(scalar.kind),
            };
            let fits = self.sized(what, ty, kinds, count)?.width == scalar.width;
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
