//! Loads of a few words for each lane of a part, by a plain load for each. With AVX2 that beats the
//! gather instruction.

use super::builder::Builder;
use super::listing::{Action, Address};
use super::vector_ops::VectorOp::*;
use super::vectors::Vector;

impl Builder {
    /// The 1 to 4 words at `start` plus each of the offsets that lie at `offsets`. Nothing is
    /// checked. With AVX-512, `words` must be 4.
    pub(super) fn load_by_lanes(
        &self,
        start: Address,
        offsets: Address,
        words: usize,
    ) -> Vec<Vector<'_>> {
        let place =
            |lane: usize| start.indexed(self.load_scalar(offsets.plus(4 * lane as u32), 4), 0);
        // Each load fills the whole vector, and keeps its share.
        let blended = |op, lanes: &[usize]| {
            let (load, share) = (
                |lane| self.load(Action::vector(op, &[]), place(lane)),
                8 / lanes.len(),
            );
            (1..lanes.len()).fold(load(lanes[0]), |others, at| {
                others.apply_with(
                    BlendBy,
                    &[load(lanes[at])],
                    ((1 << share) - 1) << (share * at),
                )
            })
        };
        match words {
            1 => vec![blended(LoadWord, &[0, 1, 2, 3, 4, 5, 6, 7])],
            2 => {
                let [low, high] = [[0, 1, 4, 5], [2, 3, 6, 7]].map(|it| blended(LoadPair, &it));
                [0x88, 0xDD]
                    .map(|words| low.apply_with(Shuffle, &[high], words))
                    .into()
            }
            3 => [
                self.load_by_lanes(start, offsets, 2),
                self.load_by_lanes(start.plus(8), offsets, 1),
            ]
            .concat(),
            _ => {
                let [r0, r1, r2, r3] = [0, 1, 2, 3].map(|first| {
                    let first_row = self.load(Action::vector(LoadRow, &[]), place(first));
                    (1..self.isa.lanes() / 4).fold(first_row, |rows, row| {
                        self.load(
                            Action::vector(InsertRow, &[rows.var]).with(row as u8),
                            place(first + 4 * row),
                        )
                    })
                });
                let columns = |words| {
                    let (low, high) = (r0.apply(words, &[r1]), r2.apply(words, &[r3]));
                    [InterleaveLowPairs, InterleaveHighPairs].map(|pairs| low.apply(pairs, &[high]))
                };
                [InterleaveLow, InterleaveHigh].map(columns).concat()
            }
        }
    }
}
