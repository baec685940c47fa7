//! Finds the end of a run of bytes, eight at a time. A loop over single bytes would mispredict a
//! branch at the end of nearly every word.

const ONES: u64 = u64::MAX / 0xff;
const HIGHS: u64 = 0x80 * ONES;

/// The eight bytes from a position, with the first lowest. Those past the end are 0.
#[inline]
fn chunk(bytes: &[u8], at: usize) -> u64 {
    let rest = &bytes[at..];
    match rest.first_chunk() {
        Some(&whole) => u64::from_le_bytes(whole),
        None => (rest.iter().rev()).fold(0, |chunk, &byte| chunk << 8 | u64::from(byte)),
    }
}

/// Sets the high bit of each byte that is from `least` to `most`, which are ASCII.
#[inline]
fn within(chunk: u64, least: u8, most: u8) -> u64 {
    let low = chunk & !HIGHS;
    let reaches = |bound: u8| low + u64::from(0x80 - bound) * ONES;
    reaches(least) & !reaches(most + 1) & !chunk & HIGHS
}

/// How many of the first bytes are marked by their high bit.
#[inline]
fn leading(marks: u64) -> usize {
    (!marks & HIGHS).trailing_zeros() as usize / 8
}

#[inline]
fn run_end(bytes: &[u8], mut at: usize, marks: impl Fn(u64) -> u64) -> usize {
    loop {
        let count = leading(marks(chunk(bytes, at)));
        at += count;
        if count < 8 {
            return at;
        }
    }
}

/// The end of a run of ASCII blankspace.
#[inline]
pub(super) fn blank_end(bytes: &[u8], at: usize) -> usize {
    run_end(bytes, at, |it| {
        within(it, b' ', b' ') | within(it, b'\t', b'\r')
    })
}

/// The end of a run of printable ASCII.
#[inline]
pub(super) fn printable_end(bytes: &[u8], at: usize) -> usize {
    run_end(bytes, at, |it| within(it, b' ', b'~'))
}

/// The end of a run of ASCII letters, digits and underscores, and a digest of it. Two runs of
/// fewer than eight bytes are equal if their digests are.
#[inline]
pub(super) fn word_end(bytes: &[u8], mut at: usize) -> (usize, u64) {
    let mut digest = 0u64;
    loop {
        let chunk = chunk(bytes, at);
        let letters = within(chunk | (0x20 * ONES), b'a', b'z');
        let count = leading(letters | within(chunk, b'0', b'9') | within(chunk, b'_', b'_'));
        let kept = chunk & !u64::MAX.unbounded_shl(8 * count as u32);
        digest = mix(digest ^ kept);
        at += count;
        if count < 8 {
            return (at, digest);
        }
    }
}

/// Spreads each bit over the others, and maps no two numbers to one.
#[inline]
fn mix(bits: u64) -> u64 {
    let product = (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_at_each_position_ends_the_runs_that_it_is_no_part_of() {
        for (byte, at) in (0..=u8::MAX).flat_map(|it| (0..20).map(move |at| (it, at))) {
            let text = |filler| [vec![filler; at], vec![byte]].concat();
            let end = |goes_on| at + usize::from(goes_on);
            let is_word = byte.is_ascii_alphanumeric() || byte == b'_';
            assert_eq!(word_end(&text(b'a'), 0).0, end(is_word));
            assert_eq!(
                blank_end(&text(b' '), 0),
                end(matches!(byte, b' ' | 9..=13))
            );
            assert_eq!(
                printable_end(&text(b'a'), 0),
                end(matches!(byte, b' '..=b'~'))
            );
        }
    }
}
