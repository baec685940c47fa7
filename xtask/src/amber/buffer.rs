//! Buffers, their data types and their first contents.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use ir_core::{Scalar, ScalarKind};

use super::tokens::{Tokens, integer};

pub(super) struct Buffer {
    pub(super) ty: DataType,
    pub(super) bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct DataType {
    pub(super) scalar: Scalar,
    /// The components of a vector or a column, and the bytes from one of those to the next.
    pub(super) rows: usize,
    stride: usize,
    columns: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub(super) fn to_float(self) -> f64 {
        match self {
            Self::Int(it) => it as f64,
            Self::Float(it) => it,
        }
    }
}

pub(super) fn scalar(name: &str) -> Result<Scalar> {
    let (kind, width) = match name {
        "float" => (ScalarKind::Float, "32"),
        "double" => (ScalarKind::Float, "64"),
        "float16" => (ScalarKind::Float, "16"),
        _ if let Some(width) = name.strip_prefix("uint") => (ScalarKind::Uint, width),
        _ => (
            ScalarKind::Sint,
            name.strip_prefix("int").unwrap_or_default(),
        ),
    };
    ensure!(
        matches!(width, "8" | "16" | "32" | "64"),
        "`{name}` is not a data type"
    );
    Ok(Scalar {
        kind,
        width: width.parse()?,
    })
}

/// A word as a number of this type. Hexadecimal digits are its bits.
pub(super) fn parse(word: &str, scalar: Scalar) -> Result<Number> {
    let float = || {
        word.parse()
            .map(Number::Float)
            .with_context(|| format!("`{word}` is not a number"))
    };
    match scalar.kind {
        _ if word.starts_with("0x") => Ok(decode(scalar.truncate(integer(word)?), scalar)),
        ScalarKind::Float => float(),
        _ => integer(word)
            .map(Number::Int)
            .or_else(|error| match float()? {
                Number::Float(whole) if whole.fract() == 0.0 => Ok(Number::Int(whole as i128)),
                _ => Err(error),
            }),
    }
}

pub(super) fn encode(number: Number, scalar: Scalar) -> u64 {
    match (number, scalar.width) {
        (Number::Int(it), _) => scalar.truncate(it as u64),
        (Number::Float(it), 16) => truncated_half(it as f32).into(),
        (Number::Float(it), 32) => (it as f32).to_bits().into(),
        (Number::Float(it), _) => it.to_bits(),
    }
}

/// Amber drops the low bits of a number to make a half, and its scripts are written for that.
fn truncated_half(number: f32) -> u16 {
    let nearest = f16::from_f32(number);
    nearest.to_bits() - u16::from(nearest.to_f32().abs() > number.abs())
}

pub(super) fn decode(bits: u64, scalar: Scalar) -> Number {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => Number::Float(f16::from_bits(bits as u16).into()),
        (ScalarKind::Float, 32) => Number::Float(f32::from_bits(bits as u32).into()),
        (ScalarKind::Float, _) => Number::Float(f64::from_bits(bits)),
        (ScalarKind::Sint, _) => Number::Int(scalar.sign_extend(bits).into()),
        _ => Number::Int(bits.into()),
    }
}

impl DataType {
    fn parse(tokens: &mut Tokens<'_>) -> Result<Self> {
        let word = tokens.word()?;
        let (name, is_array) = word
            .strip_suffix("[]")
            .map_or((word, false), |it| (it, true));
        let (shape, component) = name
            .strip_suffix('>')
            .and_then(|it| it.split_once('<'))
            .unwrap_or(("", name));
        let (columns, rows) = match *shape.as_bytes() {
            [] => (b'1', b'1'),
            [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', rows),
            [
                b'm',
                b'a',
                b't',
                columns @ b'2'..=b'4',
                b'x',
                rows @ b'2'..=b'4',
            ] => (columns, rows),
            _ => bail!("`{word}` is not a data type"),
        };
        let (scalar, [columns, rows]) = (
            scalar(component)?,
            [columns, rows].map(|it| usize::from(it - b'0')),
        );
        let is_std140 = !tokens.accept("STD430") && tokens.accept("STD140");
        let least = if is_std140 && (is_array || columns > 1) {
            16
        } else {
            1
        };
        let stride =
            (rows.next_power_of_two() * usize::from(scalar.width / 8)).next_multiple_of(least);
        Ok(Self {
            scalar,
            rows,
            stride,
            columns,
        })
    }

    fn width(self) -> usize {
        (self.scalar.width / 8).into()
    }

    /// The first byte of the component of this number.
    fn offset(self, index: usize) -> usize {
        index / self.rows * self.stride + index % self.rows * self.width()
    }
}

impl Buffer {
    pub(super) fn parse(tokens: &mut Tokens<'_>, folder: &Path) -> Result<Self> {
        ensure!(
            tokens.accept("DATA_TYPE"),
            "a buffer of a compute test has a `DATA_TYPE`"
        );
        let ty = DataType::parse(tokens)?;
        let number = |word: &str| parse(word, ty.scalar);
        let items: usize = match tokens.word()? {
            "DATA" => {
                return Ok(Self::of(
                    ty,
                    &std::iter::from_fn(|| tokens.until_end().transpose())
                        .map(|it| number(it?))
                        .collect::<Result<Vec<_>>>()?,
                ));
            }
            "SIZE" => tokens.number()? as usize,
            "WIDTH" => tokens.number()? as usize * integer::<usize>(tokens.after("HEIGHT")?)?,
            other => bail!("`{other}` does not give a buffer its contents"),
        };
        let count = items * ty.columns * ty.rows;
        ensure!(
            ty.offset(count) <= ir_exec::limits::RESOURCE_BYTES,
            "the buffer is too large"
        );
        let mut buffer = match tokens.word()? {
            "FILL" => Self::of(ty, &vec![number(tokens.word()?)?; count]),
            "SERIES_FROM" => {
                let (start, step) = (number(tokens.word()?)?, number(tokens.after("INC_BY")?)?);
                let next = |&last: &Number| {
                    Some(match (last, step) {
                        (Number::Int(last), Number::Int(step)) => Number::Int(last + step),
                        _ => Number::Float(last.to_float() + step.to_float()),
                    })
                };
                Self::of(
                    ty,
                    &Vec::from_iter(std::iter::successors(Some(start), next).take(count)),
                )
            }
            "FILE" if tokens.accept("TEXT") => {
                let text = std::fs::read_to_string(folder.join(tokens.word()?))?;
                let mut words = Tokens::new(&text);
                Self::of(
                    ty,
                    &std::iter::from_fn(|| words.next_in_file())
                        .map(number)
                        .collect::<Result<Vec<_>>>()?,
                )
            }
            "FILE" => {
                tokens.accept("BINARY");
                Self {
                    ty,
                    bytes: std::fs::read(folder.join(tokens.word()?))?,
                }
            }
            other => bail!("`{other}` does not give a buffer its contents"),
        };
        buffer
            .bytes
            .resize(buffer.bytes.len().max(ty.offset(count)), 0);
        Ok(buffer)
    }

    fn of(ty: DataType, numbers: &[Number]) -> Self {
        let mut bytes = vec![0; ty.offset(numbers.len().next_multiple_of(ty.rows * ty.columns))];
        for (index, &number) in numbers.iter().enumerate() {
            bytes[ty.offset(index)..][..ty.width()]
                .copy_from_slice(&encode(number, ty.scalar).to_le_bytes()[..ty.width()]);
        }
        Self { ty, bytes }
    }

    /// The components from a byte on, without the padding between them.
    pub(super) fn numbers(&self, start: usize) -> impl Iterator<Item = Number> {
        (0..).map_while(move |index| {
            let bytes = self
                .bytes
                .get(start + self.ty.offset(index)..)?
                .get(..self.ty.width())?;
            Some(decode(
                bytes
                    .iter()
                    .rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
                self.ty.scalar,
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_is_rounded_toward_zero() {
        let halves = [1.0, 1.0009, -1.0009, 1.001].map(truncated_half);
        assert_eq!(halves, [0x3c00, 0x3c00, 0xbc00, 0x3c01]);
    }
}
