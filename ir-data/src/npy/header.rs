//! The start of a `.npy` file: a signature, a version, a length, and a dictionary in Python.

use npyz::NpyHeader;

use super::Npy;
use crate::error::{Error, Result, refuse};

/// Past these, parsing the dictionary could take very long. NumPy itself stops at 10,000 bytes.
const MOST_BYTES: usize = 16_384;
const MOST_BRACKETS: usize = 12;

/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

/// The header, and the bytes after it.
pub(super) fn parse(file: &[u8]) -> Result<(NpyHeader, &[u8])> {
    let (len, rest) = match file.strip_prefix(Npy::SIGNATURE) {
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        _ if file.starts_with(b"PK") => {
            refuse!("this is an archive, such as `np.savez` writes; save one array with `np.save`")
        }
        _ => refuse!("this is no NumPy array, such as `np.save` writes"),
    };
    let Some((text, data)) = rest.split_at_checked(len as usize) else {
        refuse!("the file ends within its NumPy header");
    };
    check(text)?;
    let header = NpyHeader::from_reader(file).map_err(|error| {
        let error = error.to_string();
        let cause = error.split(':').take(2).collect::<Vec<_>>().join(":");
        let cause = cause.lines().next().unwrap_or_default();
        Error::new(format_args!("the NumPy header cannot be read: {cause}"))
    })?;
    Ok((header, data))
}

/// All that comes before the data, for a dtype and a shape that are spelled in Python.
pub(super) fn spell(dtype: &str, shape: &str) -> Result<Vec<u8>> {
    let text = format!("{{'descr': {dtype}, 'fortran_order': False, 'shape': {shape}, }}");
    // Only the third version is UTF-8.
    let (version, len_bytes) = if text.is_ascii() { (1, 2) } else { (3, 4) };
    let mut header = [Npy::SIGNATURE, &[version, 0]].concat();
    let start = header.len() + len_bytes;
    let end = (start + text.len() + 1).next_multiple_of(ALIGNMENT);
    header.extend(&((end - start) as u32).to_le_bytes()[..len_bytes]);
    header.extend(text.bytes());
    header.resize(end - 1, b' ');
    header.push(b'\n');
    check(&header[start..]).map(|()| header)
}

/// Refuses what would stall the parser, or overflow as it multiplies a shape.
fn check(text: &[u8]) -> Result<()> {
    if text.len() > MOST_BYTES {
        refuse!("more than the limit of {MOST_BYTES} bytes in a NumPy header");
    }
    let (mut depth, mut product, mut number) = (0_usize, 1_u64, 0_u64);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        if byte.is_ascii_digit() {
            number = number
                .saturating_mul(10)
                .saturating_add((byte - b'0').into());
            continue;
        }
        product = product.saturating_mul(std::mem::take(&mut number).max(1));
        match byte {
            _ if product >= 1 << 48 => refuse!("the NumPy array's shape is far too large"),
            b'\'' | b'"' => {
                while let Some(inner) = bytes.next().filter(|&it| it != byte) {
                    if inner == b'\\' {
                        bytes.next();
                    }
                }
            }
            b'{' if depth == 0 => depth = 1,
            b'(' | b'[' => (depth, product) = (depth + 1, 1),
            b')' | b']' => (depth, product) = (depth.saturating_sub(1), 1),
            b'{' | b'x' | b'X' | b'o' | b'O' | b'b' | b'B' | b'_' | b'+' | b'-' => {
                refuse!(
                    "the NumPy header cannot be read: it has a stray {:?}",
                    byte as char
                )
            }
            _ => {}
        }
        if depth > MOST_BRACKETS {
            refuse!("more than the limit of {MOST_BRACKETS} nested brackets in a NumPy header");
        }
    }
    Ok(())
}
