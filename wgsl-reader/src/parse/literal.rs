//! The values of numbers.
//!
//! Where WGSL lets a value round either way, it rounds as in Dawn. A decimal goes to the nearest
//! `f64`, and from there to the nearest `f32`, or towards zero to an `f16`. A hexadecimal float
//! goes towards zero.

use half::f16;
use wgsl_lang::Scalar;

use crate::diagnostic::Diagnostic;
use crate::tree::{ExprKind, Span};

enum Fault {
    Malformed(&'static str),
    /// The suffix starts at this byte.
    Suffix(usize),
    LeadingZero,
    Range(Scalar),
    Inexact(Scalar),
}

/// The value of a `Number` token, which is all ASCII.
#[inline]
pub(super) fn number(text: &str, span: Span) -> Result<ExprKind, Diagnostic> {
    let (radix, start, exponent_mark) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2, b'p'),
        _ => (10, 0, b'e'),
    };
    let value = Parts::of(text, radix, start, exponent_mark).and_then(|parts| parts.value());
    value.map_err(|fault| fault.explain(text, span))
}

struct Parts<'t> {
    radix: u32,
    whole: &'t str,
    fraction: Option<&'t str>,
    /// With its sign.
    exponent: Option<&'t str>,
    /// All but the suffix.
    body: &'t str,
    suffix: &'t str,
}

impl<'t> Parts<'t> {
    #[inline]
    fn of(text: &'t str, radix: u32, start: usize, exponent_mark: u8) -> Result<Self, Fault> {
        let bytes = text.as_bytes();
        let digits_end = |from: usize, radix| {
            let digits = bytes[from..].iter();
            from + (digits.take_while(|&&it| char::from(it).is_digit(radix))).count()
        };
        let mut at = digits_end(start, radix);
        let whole = &text[start..at];
        let (mut fraction, mut exponent) = (None, None);
        if bytes.get(at) == Some(&b'.') {
            let end = digits_end(at + 1, radix);
            (fraction, at) = (Some(&text[at + 1..end]), end);
        }
        if whole.is_empty() && fraction.is_none_or(str::is_empty) {
            return Err(Fault::Malformed("this number has no digits"));
        }
        if bytes.get(at).map(u8::to_ascii_lowercase) == Some(exponent_mark) {
            let digits = at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-')));
            let end = digits_end(digits, 10);
            if end == digits {
                return Err(Fault::Malformed("this number's exponent has no digits"));
            }
            (exponent, at) = (Some(&text[at + 1..end]), end);
        }
        let (body, suffix) = text.split_at(at);
        Ok(Self {
            radix,
            whole,
            fraction,
            exponent,
            body,
            suffix,
        })
    }

    #[inline]
    fn value(&self) -> Result<ExprKind, Fault> {
        let is_whole = self.fraction.is_none() && self.exponent.is_none();
        let takes_float_suffix = self.radix == 10 || self.exponent.is_some();
        match self.suffix.as_bytes() {
            b"" if is_whole => self.integer(Scalar::AbstractInt),
            b"i" if is_whole => self.integer(Scalar::I32),
            b"u" if is_whole => self.integer(Scalar::U32),
            b"" => self.float(Scalar::AbstractFloat),
            b"f" if takes_float_suffix => self.float(Scalar::F32),
            b"h" if takes_float_suffix => self.float(Scalar::F16),
            _ => Err(Fault::Suffix(self.body.len())),
        }
    }

    fn integer(&self, scalar: Scalar) -> Result<ExprKind, Fault> {
        if self.radix == 10 && self.whole.len() > 1 && self.whole.starts_with('0') {
            return Err(Fault::LeadingZero);
        }
        match i64::from_str_radix(self.whole, self.radix) {
            Ok(value) if value <= greatest_integer(scalar) => Ok(ExprKind::Int(value, scalar)),
            _ => Err(Fault::Range(scalar)),
        }
    }

    fn float(&self, scalar: Scalar) -> Result<ExprKind, Fault> {
        let wide = match self.radix {
            10 => self.body.parse().unwrap_or(f64::INFINITY),
            _ => self.hexadecimal()?,
        };
        if wide > greatest_float(scalar) {
            return Err(Fault::Range(scalar));
        }
        let value = match scalar {
            Scalar::F32 => f64::from(wide as f32),
            Scalar::F16 => match f16::from_f64(wide) {
                above if above.to_f64() > wide => f16::from_bits(above.to_bits() - 1).to_f64(),
                below => below.to_f64(),
            },
            _ => wide,
        };
        match self.radix == 16 && value != wide {
            true => Err(Fault::Inexact(scalar)),
            false => Ok(ExprKind::Float(value, scalar)),
        }
    }

    fn hexadecimal(&self) -> Result<f64, Fault> {
        let fraction = self.fraction.unwrap_or("").trim_end_matches('0');
        let mut significand = 0u128;
        for digit in self.whole.chars().chain(fraction.chars()) {
            significand = significand << 4 | u128::from(digit.to_digit(16).unwrap_or(0));
            if significand >> 96 != 0 {
                break;
            }
        }
        let Some(top) = significand.checked_ilog2().map(i64::from) else {
            return Ok(0.0);
        };
        // Dawn keeps 64 bits after the first one, or in a pure fraction with it.
        let most = 64 - i64::from(self.whole.bytes().all(|it| it == b'0'));
        let idle = match fraction.is_empty() {
            true => 0,
            false => significand.trailing_zeros(),
        };
        if top - i64::from(idle) > most {
            return Err(Fault::Malformed(
                "this hexadecimal float has too many digits",
            ));
        }
        // An exponent of any length parses as a float, and is exact wherever it matters.
        let written = self.exponent.and_then(|it| it.parse::<f64>().ok());
        let exponent = written.unwrap_or(0.0).clamp(-1e12, 1e12) as i64 - 4 * fraction.len() as i64;
        // An `f64` has 53 bits, of which none is worth less than 2^-1074.
        let dropped = (top - 52).max(-1074 - exponent).clamp(0, 127);
        let scale = (exponent + dropped).clamp(-2000, 2000) as i32;
        Ok(libm::scalbn((significand >> dropped) as f64, scale))
    }
}

fn greatest_integer(scalar: Scalar) -> i64 {
    match scalar {
        Scalar::I32 => i32::MAX.into(),
        Scalar::U32 => u32::MAX.into(),
        _ => i64::MAX,
    }
}

fn greatest_float(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F16 => f16::MAX.into(),
        Scalar::F32 => f32::MAX.into(),
        _ => f64::MAX,
    }
}

impl Fault {
    #[cold]
    fn explain(self, text: &str, span: Span) -> Diagnostic {
        match self {
            Self::Malformed(message) => Diagnostic::error(span, message),
            Self::Suffix(at) => {
                let suffix = super::errors::shortened(&text[at..]);
                Diagnostic::error(span, format!("this number cannot end in `{suffix}`"))
                    .with_help("an integer may end in `i` or `u`, and a float in `f` or `h`")
            }
            Self::LeadingZero => Diagnostic::error(span, "an integer cannot start with `0`")
                .with_help("WGSL has no octal numbers: take the zero away, or start with `0x`"),
            Self::Range(scalar) => {
                let greatest = match scalar.is_integer() {
                    true => greatest_integer(scalar).to_string(),
                    false => format!("{:e}", greatest_float(scalar)),
                };
                let error = Diagnostic::error(span, format!("this number does not fit `{scalar}`"))
                    .with_note(format!("the greatest `{scalar}` is {greatest}"));
                match text {
                    "2147483648i" => error.with_help("the least `i32` is `i32(-2147483648)`"),
                    _ => error,
                }
            }
            Self::Inexact(scalar) => {
                Diagnostic::error(span, format!("`{scalar}` cannot hold this number exactly"))
                    .with_note("a hexadecimal float with a suffix is never rounded")
            }
        }
    }
}
