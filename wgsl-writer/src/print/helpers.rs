//! Small functions for what WGSL lacks. A template's first line is all of its head after the name.

use ir_core::{Numeric, Scalar, Type};
use text_writer::helpers::{Helper, Instance, Part};
use text_writer::names::Span;

use super::{Printer, put};

/// The names that templates declare while `$R` is in use. No struct may have them.
pub(super) const LOCAL_NAMES: [&[u8]; 7] = [b"a", b"b", b"c", b"d", b"s", b"t", b"parts"];

text_writer::helpers! {
    /// Hides a constant from the compiler, which would reject what SPIR-V allows.
    RUNTIME "runtime" = "(a: $R) -> $R\nreturn a;";
    FLOAT "from_bits" = "(bits: u32) -> f32\nreturn bitcast<f32>(bits);";
    HALF "from_bits" = "(bits: u32) -> $T\nreturn bitcast<vec2h>(bits).x;";
    CHOOSE "choose" = "(a: $R, b: $R, c: bool) -> $R\nif c { return b; }\nreturn a;";
    /// These go by bits, since a compiler may take `a != a` to be false.
    IS_NAN "is_nan" = "(a: $T) -> $B\nreturn (bitcast<$U>($F(a)) & $U(0x7fffffff)) > $U(0x7f800000);";
    IS_INF "is_inf" = "(a: $T) -> $B\nreturn (bitcast<$U>($F(a)) & $U(0x7fffffff)) == $U(0x7f800000);";
    DIFFERS "less_or_greater" = "(a: $T, b: $T) -> $B\nreturn (a < b) | (a > b);";
    N_MIN "min_number" needs IS_NAN =
        "(a: $T, b: $T) -> $T\nreturn select(select(min(a, b), a, $0(b)), b, $0(a));";
    N_MAX "max_number" needs IS_NAN =
        "(a: $T, b: $T) -> $T\nreturn select(select(max(a, b), a, $0(b)), b, $0(a));";
    F_MOD "mod" = "(a: $T, b: $T) -> $T\nreturn a - b * floor(a / b);";
    /// Unsigned, since `%` of a negative number is undefined on some drivers that WGSL runs on.
    S_MOD "mod" = "(a: $T, b: $T) -> $T\nlet rest = $T($U(abs(a)) % $U(abs(b)));\n\
        let size = select(rest, abs(b) - rest, ((a ^ b) < $T(0)) & (rest != $T(0)));\n\
        return select(size, -size, b < $T(0));";
    ADD_CARRY "add_carry" = "(a: $T, b: $T) -> $R\nreturn $R(a + b, $T($U(a + b) < $U(a)));";
    SUB_BORROW "sub_borrow" = "(a: $T, b: $T) -> $R\nreturn $R(a - b, $T($U(a) < $U(b)));";
    MUL_HIGH "mul_high" = "(left: $T, right: $T) -> $U\nlet mask = $U(0xffff);\nlet half = $U(16);\n\
        let a = $U(left);\nlet b = $U(right);\n\
        let low = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);\n\
        let middle = (a & mask) * (b >> half) + (low & mask);\n\
        return (a >> half) * (b >> half) + (low >> half) + (middle >> half);";
    U_MUL_WIDE "mul_wide" needs MUL_HIGH = "(a: $T, b: $T) -> $R\nreturn $R(a * b, $T($0(a, b)));";
    S_MUL_WIDE "mul_wide_signed" needs MUL_HIGH = "(a: $T, b: $T) -> $R\n\
        let s = select($T(0), b, $I(a) < $I(0)) + select($T(0), a, $I(b) < $I(0));\n\
        return $R(a * b, $T($0(a, b)) - s);";
    MODF "modf" = "(a: $T) -> $R\nlet parts = modf(a);\nreturn $R(parts.fract, parts.whole);";
    FREXP "frexp" = "(a: $T) -> $R\nlet parts = frexp(a);\nreturn $R(parts.fract, parts.exp);";
    /// naga gives the exponent of a half another type. Every half is a normal `f32`, too.
    FREXP_HALF "frexp" = "(a: $T) -> $R\nlet parts = frexp($F(a));\nreturn $R($T(parts.fract), parts.exp);";
    FREXP_HALF_UNSIGNED "frexp" = "(a: $T) -> $R\nlet parts = frexp($F(a));\nreturn $R($T(parts.fract), $U(parts.exp));";
    FREXP_UNSIGNED "frexp" = "(a: $T) -> $R\nlet parts = frexp(a);\nreturn $R(parts.fract, $U(parts.exp));";
    /// No compiler fuses or rearranges float arithmetic across an operation on the bits. This one
    /// only makes one NaN another.
    PRECISE "precise" = "(a: $T) -> $T\nreturn $T(bitcast<$F>(min(bitcast<$U>($F(a)), $U(0xfffffffe))));";
    /// The exponent of the last place of the half that is next to an `f32`.
    HALF_PLACE "half_place" = "(a: $T) -> $I\nreturn max($I(extractBits(bitcast<$U>(a), 23, 8)), $I(113)) - 137;";
    /// These round an `f32` to a half's places first, so that the conversion has no choice.
    HALF_NEAREST "half_nearest" needs HALF_PLACE =
        "(a: $T) -> $H\nreturn $H(ldexp(round(ldexp(a, -$0(a))), $0(a)));";
    HALF_TOWARD_ZERO "half_toward_zero" needs HALF_PLACE, IS_INF =
        "(a: $T) -> $H\nlet b = ldexp(trunc(ldexp(a, -$0(a))), $0(a));\n\
        return $H(select(b, sign(a) * 65504, (abs(a) > $T(65504)) & !$1(a)));";
    HALF_UP "half_up" needs HALF_PLACE, IS_INF =
        "(a: $T) -> $H\nlet b = ldexp(ceil(ldexp(a, -$0(a))), $0(a));\n\
        return $H(select(b, $T(-65504), (a < $T(-65504)) & !$1(a)));";
    HALF_DOWN "half_down" needs HALF_UP = "(a: $T) -> $H\nreturn -$0(-a);";
    /// `$T` is of `f32`, which holds the product exactly. An inexact sum gets an odd last bit, so
    /// that rounding it again gives what rounding once would.
    HALF_FMA "fused_half" needs PRECISE = "(a: $H, b: $H, c: $H) -> $T\n\
        let product = $0($T(a) * $T(b));\nlet sum = $0(product + $T(c));\nlet part = $0(sum - product);\n\
        let lost = $0(product - $0(sum - part)) + $0($T(c) - part);\n\
        let bits = bitcast<$U>(sum) - $U((lost < $T(0)) != (sum < $T(0)));\n\
        return select(sum, bitcast<$T>(bits | $U(1)), abs(lost) > $T(0));";
    /// WGSL has these three only for vectors.
    FACE_FORWARD "face_forward" = "(n: $T, i: $T, r: $T) -> $T\nreturn select(-n, n, r * i < 0);";
    REFLECT "reflect" = "(i: $T, n: $T) -> $T\nreturn i - 2 * (n * i) * n;";
    REFRACT "refract" = "(i: $T, n: $T, eta: $T) -> $T\nreturn refract(vec2(i, 0), vec2(n, 0), eta).x;";
    /// The first operand is a column, and `$R` the matrix.
    OUTER_2 "outer_product" = "(a: $T, b: vec2<$S>) -> $R\nreturn $R(a * b.x, a * b.y);";
    OUTER_3 "outer_product" = "(a: $T, b: vec3<$S>) -> $R\nreturn $R(a * b.x, a * b.y, a * b.z);";
    OUTER_4 "outer_product" = "(a: $T, b: vec4<$S>) -> $R\nreturn $R(a * b.x, a * b.y, a * b.z, a * b.w);";
    INVERSE_2 "inverse" = "(m: $R) -> $R\nreturn $R(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1 / determinant(m));";
    INVERSE_3 "inverse" = "(m: $R) -> $R\n\
        let rows = $R(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));\n\
        return transpose(rows) * (1 / determinant(m));";
    INVERSE_4 "inverse" = "(m: $R) -> $R\n\
        let a = m[0].xyz;\nlet b = m[1].xyz;\nlet c = m[2].xyz;\nlet d = m[3].xyz;\n\
        let s = cross(a, b);\nlet t = cross(c, d);\n\
        let u = a * m[1].w - b * m[0].w;\nlet v = c * m[3].w - d * m[2].w;\n\
        let rows = $R(\n    $T(cross(b, v) + t * m[1].w, -dot(b, t)),\n    $T(cross(v, a) - t * m[0].w, dot(a, t)),\n\
        \x20   $T(cross(d, u) + s * m[3].w, -dot(d, s)),\n    $T(cross(u, c) - s * m[2].w, dot(c, s)),\n);\n\
        return transpose(rows) * (1 / (dot(s, v) + dot(t, u)));";
}

impl Printer<'_> {
    /// Writes a helper's name. A call is never a const-expression, so nothing needs hiding.
    pub(super) fn call_helper(
        &mut self,
        helper: &'static Helper,
        operand: Numeric,
        other: Option<Type>,
    ) {
        self.defer_next = false;
        if self.overrides.in_initializer {
            return self.refuse("this operation in an expression of specialization constants");
        }
        self.template_part(Part::Call(Instance {
            helper,
            operand,
            other,
        }));
    }

    fn template_part(&mut self, part: Part) {
        match part {
            Part::Text(text) => put!(self, text),
            Part::Numeric(numeric) => put!(self, numeric),
            Part::Type(ty) => put!(self, ty),
            Part::Call(instance) => {
                let known = self.helpers.get(instance);
                put!(self, known.unwrap_or_else(|| self.declare_helper(instance)));
            }
        }
    }

    fn declare_helper(&mut self, instance: Instance) -> Span {
        let ty = self.capture(|p| p.template_part(instance.namesake()));
        let name = self.names.claim_for_type(instance.helper.name, ty);
        self.helpers.insert(instance, name);
        self.aside(
            |it| &mut it.helpers,
            |p| {
                let mut lines = instance.lines();
                put!(p, "fn ", name);
                lines
                    .next()
                    .into_iter()
                    .flatten()
                    .for_each(|it| p.template_part(it));
                p.braces(|p| {
                    for line in lines {
                        p.line(|p| line.for_each(|it| p.template_part(it)));
                    }
                });
            },
        );
        name
    }

    /// Writes the name of a helper whose template needs only `$R`.
    pub(super) fn call_helper_for(&mut self, helper: &'static Helper, ty: Type) {
        self.call_helper(helper, Scalar::BOOL.vec(1), Some(ty));
    }
}
