//! The builtin functions that are one function of the IR, with the same operands.
//!
//! The two may differ where SPIR-V leaves a result undefined, or in the types that they take.

use ir_core::BuiltinFn;

use crate::BuiltinFunction;

macro_rules! pairs {
    ($($same:ident)*; $($wgsl:ident = $ir:ident,)*) => {
        impl BuiltinFunction {
            #[inline]
            pub fn to_ir(self) -> Option<BuiltinFn> {
                match self {
                    $(Self::$same => Some(BuiltinFn::$same),)*
                    $(Self::$wgsl => Some(BuiltinFn::$ir),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn from_ir(function: BuiltinFn) -> Option<Self> {
                match function {
                    $(BuiltinFn::$same => Some(Self::$same),)*
                    $(BuiltinFn::$ir => Some(Self::$wgsl),)*
                    // It may round a half either way.
                    BuiltinFn::Round => Some(Self::Round),
                    _ => None,
                }
            }
        }
    };
}

pairs! {
    Abs Acos Acosh Asin Asinh Atan Atan2 Atanh Ceil Clamp Cos Cosh Cross Degrees Determinant
    Distance Exp Exp2 FaceForward Floor Fma Fract InverseSqrt Ldexp Length Log Log2 Max Min Mix
    Normalize Pow Radians Reflect Refract Sign Sin Sinh Sqrt Step Tan Tanh Trunc;
    FirstLeadingBit = FindMsb,
    FirstTrailingBit = FindLsb,
    Frexp = FrexpStruct,
    Modf = ModfStruct,
    Pack2x16float = PackHalf2x16,
    Pack2x16snorm = PackSnorm2x16,
    Pack2x16unorm = PackUnorm2x16,
    Pack4x8snorm = PackSnorm4x8,
    Pack4x8unorm = PackUnorm4x8,
    Round = RoundEven,
    Smoothstep = SmoothStep,
    Unpack2x16float = UnpackHalf2x16,
    Unpack2x16snorm = UnpackSnorm2x16,
    Unpack2x16unorm = UnpackUnorm2x16,
    Unpack4x8snorm = UnpackSnorm4x8,
    Unpack4x8unorm = UnpackUnorm4x8,
}
