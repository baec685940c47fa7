//! Numbers and strings, spelled so that they read back with the same bits.

use std::fmt::{self, Write};

use half::f16;

use super::vocabulary::named_scalar;
use crate::{Scalar, ScalarKind};

const F16: Scalar = Scalar {
    kind: ScalarKind::Float,
    width: 16,
};

const SHORT_SUFFIXES: [(&str, Scalar); 4] = [
    ("u", Scalar::U32),
    ("i", Scalar::I32),
    ("f", Scalar::F32),
    ("h", F16),
];

/// A scalar with its type: `true`, `4u`, `-1i8`, `0.5f`, or `f32(0x7f800000)` for what is not finite.
pub(super) fn number(scalar: Scalar, bits: u64) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let (half, single) = (f16::from_bits(bits as u16), f32::from_bits(bits as u32));
        let double = f64::from_bits(bits);
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => return write!(f, "{}", bits != 0),
            (ScalarKind::Uint, _) => write!(f, "{bits}")?,
            (ScalarKind::Sint, _) => write!(f, "{}", scalar.sign_extend(bits))?,
            (ScalarKind::Float, 16) if half.is_finite() => write!(f, "{:?}", shortest(half))?,
            (ScalarKind::Float, 32) if single.is_finite() => write!(f, "{single:?}")?,
            (ScalarKind::Float, 64) if double.is_finite() => write!(f, "{double:?}")?,
            (ScalarKind::Float, _) => return write!(f, "{}({bits:#x})", scalar),
        }
        match SHORT_SUFFIXES.iter().find(|it| it.1 == scalar) {
            Some((suffix, _)) => f.write_str(suffix),
            None => write!(f, "{}", scalar),
        }
    })
}

/// The number with the fewest decimal digits that rounds to `half`.
fn shortest(half: f16) -> f64 {
    let exact = half.to_f64();
    (0..5)
        .filter_map(|digits| format!("{exact:.digits$e}").parse().ok())
        .find(|&rounded| f16::from_f64_const(rounded).to_bits() == half.to_bits())
        .unwrap_or(exact)
}

/// A decimal or hexadecimal number with no sign and no suffix.
pub(super) fn parse_unsigned(text: &str) -> Option<u64> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |hex| (hex, 16));
    u64::from_str_radix(digits, radix).ok()
}

/// Splits `-1i8` into its digits and its type.
pub(super) fn split_suffix(text: &str) -> Option<(&str, Scalar)> {
    let is_hex = text.trim_start_matches('-').starts_with("0x");
    let letters: &[char] = if is_hex {
        &['u', 'i']
    } else {
        &['u', 'i', 'f', 'h']
    };
    let (digits, suffix) = text.split_at(text.find(letters)?);
    let short = SHORT_SUFFIXES.iter().find(|it| it.0 == suffix);
    let scalar = short.map(|it| it.1).or_else(|| named_scalar(suffix))?;
    Some((digits, scalar))
}

/// The bits of a number, or `None` if its type cannot hold it.
pub(super) fn parse_bits(digits: &str, scalar: Scalar) -> Option<u64> {
    if scalar.is_int() {
        let wanted = match digits.strip_prefix('-') {
            Some(magnitude) => -i128::from(parse_unsigned(magnitude)?),
            None => i128::from(parse_unsigned(digits)?),
        };
        let bits = scalar.truncate(wanted as u64);
        let held = match scalar.kind {
            ScalarKind::Sint => i128::from(scalar.sign_extend(bits)),
            _ => i128::from(bits),
        };
        return (held == wanted).then_some(bits);
    }
    let double = digits.parse::<f64>().ok().filter(|it| it.is_finite())?;
    match scalar.width {
        16 => Some(f16::from_f64_const(double))
            .filter(|it| it.is_finite())
            .map(|it| it.to_bits().into()),
        32 => digits
            .parse::<f32>()
            .ok()
            .filter(|it| it.is_finite())
            .map(|it| it.to_bits().into()),
        _ => Some(double.to_bits()),
    }
}

/// Any bytes in quotes, on one line, with nothing that a terminal or an editor would act on.
pub(super) fn quoted(bytes: &[u8]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for chunk in bytes.utf8_chunks() {
            for c in chunk.valid().chars() {
                match c {
                    '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", c.escape_default())?,
                    ' '..='~' => f.write_char(c)?,
                    _ if c.is_alphanumeric() => f.write_char(c)?,
                    _ => write!(f, "{}", c.escape_unicode())?,
                }
            }
            for byte in chunk.invalid() {
                write!(f, "\\x{byte:02x}")?;
            }
        }
        f.write_char('"')
    })
}

/// The bytes of what stands between quotes, or the offset of an escape that means nothing.
pub(super) fn unescape(text: &str) -> Result<Vec<u8>, usize> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        rest = push_escape(escape, &mut bytes).ok_or(text.len() - escape.len() - 1)?;
    }
    bytes.extend_from_slice(rest.as_bytes());
    Ok(bytes)
}

/// Takes one escape off the start of `text`, which is what follows a backslash.
fn push_escape<'t>(text: &'t str, bytes: &mut Vec<u8>) -> Option<&'t str> {
    let (letter, mut rest) = text.split_at_checked(1)?;
    match letter {
        "\"" | "\\" => bytes.extend_from_slice(letter.as_bytes()),
        "n" => bytes.push(b'\n'),
        "r" => bytes.push(b'\r'),
        "t" => bytes.push(b'\t'),
        "x" => {
            let digits;
            (digits, rest) = rest.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
        }
        "u" => {
            let digits;
            (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
            let c = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
        _ => return None,
    }
    Some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<(Scalar, u64)> {
        let (digits, scalar) = split_suffix(text)?;
        Some((scalar, parse_bits(digits, scalar)?))
    }

    #[test]
    fn every_finite_half_reads_back() {
        for bits in (0..=u16::MAX).filter(|&bits| f16::from_bits(bits).is_finite()) {
            let text = number(F16, bits.into()).to_string();
            assert_eq!(read(&text), Some((F16, bits.into())), "{text}");
        }
        assert_eq!(number(F16, 0x2e66).to_string(), "0.1h");
    }

    #[test]
    fn numbers_at_the_edges_read_back() {
        for text in [
            "-0.0f",
            "1e-45f",
            "3.4028235e38f",
            "5e-324f64",
            "-128i8",
            "255u8",
            "-2147483648i",
            "18446744073709551615u64",
        ] {
            let (scalar, bits) = read(text).unwrap();
            assert_eq!(number(scalar, bits).to_string(), text);
        }
        assert_eq!(read("0xffu"), Some((Scalar::U32, 255)));
    }

    #[test]
    fn a_number_that_does_not_fit_is_refused() {
        for text in ["128i8", "-1u", "1e39f", "70000.0h", "1.5u", "1f8", "0x1f"] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn any_bytes_stay_on_one_harmless_line() {
        let bytes = b"a\"\\\n\x1b[2J\xff\xe2\x80\xae\xc3\xa9\xe2";
        let text = quoted(bytes).to_string();
        assert_eq!(text, r#""a\"\\\n\u{1b}[2J\xff\u{202e}é\xe2""#);
        assert_eq!(unescape(&text[1..text.len() - 1]).unwrap(), bytes);
        assert_eq!(unescape(r"ab\q"), Err(2));
    }
}
