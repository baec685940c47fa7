//! The format of a `debugPrintfEXT`: that of C, with `v2` to `v4` for vectors, and `%ul` for 64 bits
//! in hexadecimal.

use fish_printf::{ToArg, printf_c_locale};
use ir_core::{Scalar, ScalarKind};

use crate::limits;

/// The type of something that is printed.
#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub(crate) scalar: Scalar,
    pub(crate) components: usize,
}

enum Piece {
    Text(String),
    /// C's specifier for each component.
    Field(String, Argument),
}

pub(crate) struct Template(Vec<Piece>);

/// Splits what follows a `%` into C's specifier and the rest.
fn specifier(text: &str) -> Option<(String, &str)> {
    let (style, rest) = text.split_at(text.find(|it| !"0123456789.+-# ".contains(it))?);
    // A field may not be wider than a message.
    let mut numbers = style.split(|it: char| !it.is_ascii_digit());
    let is_small = |it: &str| {
        it.parse()
            .is_ok_and(|it: usize| it <= limits::MESSAGE_BYTES)
    };
    numbers
        .all(|it| it.is_empty() || is_small(it))
        .then_some(())?;
    // The argument's own type says how many components it has, and how wide they are.
    let rest = rest
        .strip_prefix('v')
        .map_or(Some(rest), |it| it.strip_prefix(['2', '3', '4']))?;
    let rest = rest.trim_start_matches(['l', 'h']);
    if let Some(rest) = rest.strip_prefix("ul") {
        return Some((format!("%{style}x"), rest));
    }
    match rest.split_at_checked(1)? {
        ("p", rest) => Some((format!("%#{style}x"), rest)),
        (letter, rest) => "diouxXaAeEfFgG"
            .contains(letter)
            .then(|| (format!("%{style}{letter}"), rest)),
    }
}

impl Template {
    /// What is no specifier, or has no argument, stays as text.
    pub(crate) fn new(mut format: &str, arguments: impl IntoIterator<Item = Argument>) -> Self {
        let (mut pieces, mut arguments) = (Vec::new(), arguments.into_iter());
        while let Some((before, after)) = format.split_once('%') {
            pieces.push(Piece::Text(before.into()));
            let piece;
            (piece, format) = match specifier(after).and_then(|it| Some((it, arguments.next()?))) {
                Some(((specifier, rest), argument)) => (Piece::Field(specifier, argument), rest),
                None => (
                    Piece::Text("%".into()),
                    after.strip_prefix('%').unwrap_or(after),
                ),
            };
            pieces.push(piece);
        }
        pieces.push(Piece::Text(format.into()));
        Self(pieces)
    }

    /// `words` has two for each component, the low one first: a double, or a 64-bit integer.
    pub(crate) fn fill(&self, words: &[u32]) -> String {
        let mut numbers = words
            .chunks(2)
            .map(|it| u64::from(it[1]) << 32 | u64::from(it[0]));
        let mut text = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(own) => text += &own[..own.floor_char_boundary(limits::MESSAGE_BYTES)],
                Piece::Field(specifier, argument) => {
                    for (at, bits) in numbers.by_ref().take(argument.components).enumerate() {
                        text += if at == 0 { "" } else { ", " };
                        write_number(&mut text, specifier, argument.scalar, bits);
                    }
                }
            }
            if text.len() > limits::MESSAGE_BYTES {
                text.truncate(text.floor_char_boundary(limits::MESSAGE_BYTES));
                break;
            }
        }
        text
    }
}

/// A specifier of the other kind shows an integer's value as a float, and a float's bits.
fn write_number(text: &mut String, specifier: &str, scalar: Scalar, bits: u64) {
    let float = match scalar.kind {
        ScalarKind::Float => f64::from_bits(bits),
        ScalarKind::Sint => bits.cast_signed() as f64,
        _ => bits as f64,
    };
    let bits = match (scalar.kind, scalar.width) {
        (ScalarKind::Float, ..64) => (float as f32).to_bits().into(),
        _ => bits,
    };
    // As in C, what is narrower has been widened to 32 bits.
    let number = match (specifier.chars().next_back(), scalar.width) {
        (Some('d' | 'i'), 64) => bits.cast_signed().to_arg(),
        (Some('d' | 'i'), _) => (bits as i32).to_arg(),
        (Some('o' | 'u' | 'x' | 'X'), 64) => bits.to_arg(),
        (Some('o' | 'u' | 'x' | 'X'), _) => (bits as u32).to_arg(),
        _ => float.to_arg(),
    };
    if printf_c_locale(text, specifier, &mut [number]).is_err() {
        *text += specifier;
    }
}
