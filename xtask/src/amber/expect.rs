//! `EXPECT`

use std::cmp::Ordering;
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::buffer::{Buffer, Number, decode, encode, parse};
use super::named;
use super::tokens::Tokens;

/// Floats this close are equal to Amber, where a script gives no tolerance.
const EPSILON: f64 = 1e-6;

pub(super) fn check(
    name: &str,
    tokens: &mut Tokens<'_>,
    buffers: &BTreeMap<String, Buffer>,
) -> Result<()> {
    let buffer = named(buffers, name)?;
    let kind = tokens.word()?;
    if kind == "IDX" {
        return check_values(tokens, buffer);
    }
    let other = named(buffers, tokens.word()?)?;
    ensure!(
        buffer.bytes.len() == other.bytes.len(),
        "the buffers differ in size"
    );
    match kind {
        "EQ_BUFFER" => {
            let first = buffer
                .bytes
                .iter()
                .zip(&other.bytes)
                .position(|(a, b)| a != b);
            first.map_or(Ok(()), |at| bail!("the buffers differ from byte {at}"))
        }
        "RMSE_BUFFER" => {
            let tolerance: f64 = tokens.after("TOLERANCE")?.parse()?;
            let squares = Vec::from_iter(
                buffer
                    .numbers(0)
                    .zip(other.numbers(0))
                    .map(|(a, b)| (a.to_float() - b.to_float()).powi(2)),
            );
            let error = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
            ensure!(error <= tolerance, "the root mean square error is {error}");
            Ok(())
        }
        _ => bail!("`{kind}` is not an expectation of a compute test"),
    }
}

/// An amount, and whether that is in percent.
fn tolerance(word: &str) -> Option<(f64, bool)> {
    Some((
        word.trim_end_matches('%').parse().ok()?,
        word.ends_with('%'),
    ))
}

fn check_values(tokens: &mut Tokens<'_>, buffer: &Buffer) -> Result<()> {
    let (start, scalar) = (tokens.number()? as usize, buffer.ty.scalar);
    let (has_tolerances, mut tolerances) = (tokens.accept("TOLERANCE"), Vec::new());
    let mut comparator = tokens.word()?;
    while let Some(tolerance) = tolerance(comparator).filter(|_| has_tolerances) {
        tolerances.push(tolerance);
        comparator = tokens.word()?;
    }
    let (mut found, mut count) = (buffer.numbers(start), 0);
    while let Some(word) = tokens.next() {
        let found = found
            .next()
            .context("the buffer ends before the values do")?;
        let wanted = match parse(word, scalar)? {
            // Amber compares a half with the nearest `float`.
            Number::Float(it) if scalar.width == 16 => Number::Float((it as f32).into()),
            number => decode(encode(number, scalar), scalar),
        };
        let difference = (found.to_float() - wanted.to_float()).abs();
        let is_equal = found == wanted
            || match (
                tolerances.get(count % tolerances.len().max(1)),
                found,
                wanted,
            ) {
                (_, Number::Float(a), Number::Float(b)) if a.is_nan() || b.is_nan() => {
                    a.is_nan() && b.is_nan()
                }
                (Some(&(percent, true)), ..) => {
                    difference <= percent / 100.0 * wanted.to_float().abs()
                }
                (Some(&(amount, false)), ..) => difference <= amount,
                (None, Number::Float(_), _) => difference <= EPSILON,
                (None, Number::Int(_), _) => false,
            };
        let order = found.partial_cmp(&wanted);
        let holds = match comparator {
            "EQ" => is_equal,
            "NE" => !is_equal,
            "LT" => order.is_some_and(Ordering::is_lt),
            "LE" => order.is_some_and(Ordering::is_le),
            "GT" => order.is_some_and(Ordering::is_gt),
            "GE" => order.is_some_and(Ordering::is_ge),
            _ => bail!("`{comparator}` is not a comparator"),
        };
        ensure!(
            holds,
            "value {count} from byte {start} is {found:?}, which is not {comparator} {word}"
        );
        count += 1;
    }
    ensure!(count > 0, "no value is expected");
    Ok(())
}
