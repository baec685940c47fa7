//! Decisions, read from a fuzzer's bytes.

/// A zero byte, and so also the end of the input, gives the most ordinary choice.
pub(super) struct Choices<'a>(pub(super) &'a [u8]);

impl Choices<'_> {
    fn byte(&mut self) -> usize {
        self.0.split_off_first().map_or(0, |&byte| byte.into())
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        let low = self.byte();
        let high = if count > 256 { self.byte() } else { 0 };
        (high << 8 | low) % count
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(super) fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    /// A small number, or now and then one at the edge of a range.
    pub(super) fn word(&mut self) -> u32 {
        match self.one_in(6) {
            false => self.below(4) as u32,
            true => self.pick(&[
                4,
                5,
                16,
                31,
                32,
                64,
                255,
                65_536,
                1 << 31,
                u32::MAX - 1,
                u32::MAX,
            ]),
        }
    }
}
