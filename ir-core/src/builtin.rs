//! The functions of GLSL.std.450, named without their signedness.

macro_rules! builtins {
    ($($variant:ident $name:literal $arity:literal,)*) => {
        /// A function of GLSL.std.450.
        ///
        /// The operands' type says whether it is the float, signed or unsigned one: `SClamp`,
        /// `UClamp` and `FClamp` are all [`BuiltinFn::Clamp`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum BuiltinFn {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl BuiltinFn {
            /// Every builtin.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// Its name in the IR's text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The builtin with this name in the IR's text.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// How many arguments it takes.
            #[inline]
            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$variant => $arity,)*
                }
            }
        }
    };
}

builtins! {
    Round "round" 1,
    RoundEven "round_even" 1,
    Trunc "trunc" 1,
    Abs "abs" 1,
    Sign "sign" 1,
    Floor "floor" 1,
    Ceil "ceil" 1,
    Fract "fract" 1,
    Radians "radians" 1,
    Degrees "degrees" 1,
    Sin "sin" 1,
    Cos "cos" 1,
    Tan "tan" 1,
    Asin "asin" 1,
    Acos "acos" 1,
    Atan "atan" 1,
    Sinh "sinh" 1,
    Cosh "cosh" 1,
    Tanh "tanh" 1,
    Asinh "asinh" 1,
    Acosh "acosh" 1,
    Atanh "atanh" 1,
    Atan2 "atan2" 2,
    Pow "pow" 2,
    Exp "exp" 1,
    Log "log" 1,
    Exp2 "exp2" 1,
    Log2 "log2" 1,
    Sqrt "sqrt" 1,
    InverseSqrt "inverse_sqrt" 1,
    Determinant "determinant" 1,
    MatrixInverse "matrix_inverse" 1,
    Modf "modf" 2,
    ModfStruct "modf_struct" 1,
    Min "min" 2,
    Max "max" 2,
    Clamp "clamp" 3,
    Mix "mix" 3,
    Step "step" 2,
    SmoothStep "smooth_step" 3,
    Fma "fma" 3,
    Frexp "frexp" 2,
    FrexpStruct "frexp_struct" 1,
    Ldexp "ldexp" 2,
    PackSnorm4x8 "pack_snorm4x8" 1,
    PackUnorm4x8 "pack_unorm4x8" 1,
    PackSnorm2x16 "pack_snorm2x16" 1,
    PackUnorm2x16 "pack_unorm2x16" 1,
    PackHalf2x16 "pack_half2x16" 1,
    PackDouble2x32 "pack_double2x32" 1,
    UnpackSnorm2x16 "unpack_snorm2x16" 1,
    UnpackUnorm2x16 "unpack_unorm2x16" 1,
    UnpackHalf2x16 "unpack_half2x16" 1,
    UnpackSnorm4x8 "unpack_snorm4x8" 1,
    UnpackUnorm4x8 "unpack_unorm4x8" 1,
    UnpackDouble2x32 "unpack_double2x32" 1,
    Length "length" 1,
    Distance "distance" 2,
    Cross "cross" 2,
    Normalize "normalize" 1,
    FaceForward "face_forward" 3,
    Reflect "reflect" 2,
    Refract "refract" 3,
    FindLsb "find_lsb" 1,
    FindMsb "find_msb" 1,
    InterpolateAtCentroid "interpolate_at_centroid" 1,
    InterpolateAtSample "interpolate_at_sample" 2,
    InterpolateAtOffset "interpolate_at_offset" 2,
    NMin "n_min" 2,
    NMax "n_max" 2,
    NClamp "n_clamp" 3,
}
