//! Loads and stores of a few words for each lane of a part, by a plain access for each. With AVX2
//! that beats the instructions that gather or take a mask. Nothing here is checked.

use super::builder::Builder;
use super::listing::{Action, Address};
use super::vector_ops::VectorOp::*;
use super::vectors::Vector;

impl Builder {
    /// For each lane: `start` plus its offset among those that lie at `offsets`.
    pub(super) fn places(&self, start: Address, offsets: Address) -> impl Fn(usize) -> Address {
        move |lane| start.indexed(self.load_scalar(offsets.plus(4 * lane as u32), 4), 0)
    }

    /// The 1 to 4 words at each lane's place. With AVX-512, `words` must be 4.
    pub(super) fn load_by_lanes(
        &self,
        place: &dyn Fn(usize) -> Address,
        words: usize,
    ) -> Vec<Vector<'_>> {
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
                self.load_by_lanes(place, 2),
                self.load_by_lanes(&|lane| place(lane).plus(8), 1),
            ]
            .concat(),
            _ => {
                let rows = [0, 1, 2, 3].map(|first| {
                    let first_row = self.load(Action::vector(LoadRow, &[]), place(first));
                    (1..self.isa.lanes() / 4).fold(first_row, |rows, row| {
                        self.load(
                            Action::vector(InsertRow, &[rows.var]).with(row as u8),
                            place(first + 4 * row),
                        )
                    })
                });
                transposed(rows).into()
            }
        }
    }

    /// Stores 1 to 4 words at each lane's place, from the first lane to the last. Only for AVX2.
    pub(super) fn store_by_lanes(&self, place: &dyn Fn(usize) -> Address, words: &[Vector<'_>]) {
        let store = |op, vector: Vector<'_>, lane: usize, address| {
            let row = if lane < 4 {
                vector
            } else {
                vector.apply_with(ExtractRow, &[], 1)
            };
            self.effect(
                Action::vector(op, &[row.var])
                    .with(lane as u8 % 4)
                    .at(address),
            );
        };
        for lane in 0..8 {
            let address = place(lane);
            match *words {
                [a, b, c, d] => store(StoreRow, transposed([a, b, c, d])[lane % 4], lane, address),
                [a, b, ..] => {
                    let pairs = a.apply([InterleaveLow, InterleaveHigh][lane / 2 % 2], &[b]);
                    store(
                        [StoreLowPair, StoreHighPair][lane % 2],
                        pairs,
                        lane,
                        address,
                    );
                }
                _ => {}
            }
            if words.len() % 2 == 1 {
                store(
                    StoreWord,
                    words[words.len() - 1],
                    lane,
                    address.plus(4 * (words.len() as u32 - 1)),
                );
            }
        }
    }
}

/// Each row of four lanes apart.
pub(super) fn transposed([a, b, c, d]: [Vector<'_>; 4]) -> [Vector<'_>; 4] {
    [0, 1, 2, 3].map(|at| {
        let (words, pairs) = (
            [InterleaveLow, InterleaveHigh][at / 2],
            [InterleaveLowPairs, InterleaveHighPairs][at % 2],
        );
        a.apply(words, &[b]).apply(pairs, &[c.apply(words, &[d])])
    })
}
