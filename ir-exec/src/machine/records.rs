//! Loads and stores of two to four neighbouring words for each lane, as a vector or a 64-bit number
//! in a buffer takes. A lane moves its words at once, and a transposition sorts them into registers.

use super::address::{Address, Form, Transfer};
use super::arithmetic::on_pair;
use super::memory::{are_neighbours, firsts};
use super::operand::Operand;
use super::raw::Isa;
use super::{BLOCK, Block, Instr, Live, Machine, Variants};
use crate::alu::narrow::IAdd;

/// The most words of a record.
pub(crate) const WORDS: usize = 4;

pub(crate) fn load_kernel(form: Form, words: usize) -> Variants {
    match words {
        2 => form.kernel::<Load<2>>(),
        3 => form.kernel::<Load<3>>(),
        _ => form.kernel::<Load<4>>(),
    }
}

pub(crate) fn store_kernel(form: Form, words: usize) -> Variants {
    match words {
        2 => form.kernel::<Store<2>>(),
        3 => form.kernel::<Store<3>>(),
        _ => form.kernel::<Store<4>>(),
    }
}

struct Load<const N: usize>;

/// A record that is partly out of bounds keeps the words that are inside.
#[inline(never)]
fn load_by_lanes<const N: usize>(
    address: Address,
    live: Live,
    indexes: &Block,
    results: [&[Block]; N],
) {
    let (records, results) = (
        address.elements(0),
        results.map(|it| &it[live.block as usize]),
    );
    for lane in live.lanes() {
        let index = indexes.lane(lane).get().wrapping_add(address.bias);
        let record: [u32; N] = match records.can_read(index) {
            true => records.get(index),
            false => std::array::from_fn(|word| address.elements(4 * word as u64).get(index)),
        };
        for (results, word) in results.iter().zip(record) {
            results.lane(lane).set(word);
        }
    }
}

impl<const N: usize> Transfer for Load<N> {
    #[inline(always)]
    fn run<'b, I: Isa>(
        machine: &Machine,
        instr: &Instr,
        address: Address,
        blocks: impl Iterator<Item = (Live, &'b Block)>,
    ) {
        let records = address.elements::<[u32; WORDS]>(0);
        let results: [&[Block]; N] = std::array::from_fn(|at| machine.lanes(instr.results[at]).0);
        let (pairs, step) = address.elements::<[u32; 2]>(0).chunks();
        for (live, indexes) in blocks {
            if address.is_mixed {
                load_by_lanes(address, live, indexes, results);
                continue;
            }
            let firsts = firsts(indexes, address.bias);
            if N == 2
                && are_neighbours::<I>(address.shape, live, indexes, step)
                && firsts.iter().all(|&it| pairs.can_read(it))
            {
                for (chunk, first) in firsts.into_iter().enumerate() {
                    for (result, column) in results.iter().zip(I::from_pairs(pairs.get(first))) {
                        result[live.block as usize].0[chunk].set(column);
                    }
                }
                continue;
            }
            for chunk in live.chunks() {
                let mut at = on_pair::<I, IAdd>(indexes.0[chunk].get(), [address.bias; 8]);
                if live.bits != !0 {
                    at = I::blend(live.bits, chunk, at, [0; 8]);
                }
                if let Some(columns) = I::gather_records(records, at) {
                    for (result, column) in results.iter().zip(columns) {
                        result[live.block as usize].0[chunk].set(column);
                    }
                } else {
                    let bits = live.bits & 0xFF << (8 * chunk);
                    load_by_lanes(address, Live { bits, ..live }, indexes, results);
                }
            }
        }
    }
}

struct Store<const N: usize>;

impl<const N: usize> Transfer for Store<N> {
    #[inline(always)]
    fn run<'b, I: Isa>(
        machine: &Machine,
        instr: &Instr,
        address: Address,
        blocks: impl Iterator<Item = (Live, &'b Block)>,
    ) {
        let records = address.elements::<[u32; N]>(0);
        let spares: [Block; N] = std::array::from_fn(|_| Block::default());
        let values: [_; N] =
            std::array::from_fn(|at| Operand::new(machine, instr, 3 + at, &spares[at]));
        let (pairs, step) = address.elements::<[u32; 2]>(0).chunks();
        for (live, indexes) in blocks {
            let block = |at: usize| values[at % N].block(live);
            let (values, firsts) = ([block(0), block(1), block(2), block(3)], firsts(indexes, 0));
            let column = |at: usize, chunk: usize| values[at].0[chunk].get();
            if N == 2
                && live.bits == !0
                && are_neighbours::<I>(address.shape, live, indexes, step)
                && firsts.iter().all(|&it| pairs.can_write(it))
            {
                for (chunk, first) in firsts.into_iter().enumerate() {
                    pairs.set(first, I::to_pairs([column(0, chunk), column(1, chunk)]));
                }
                continue;
            }
            let mut rows = [[0; WORDS]; BLOCK];
            for (at, rows) in rows.as_chunks_mut().0.iter_mut().enumerate() {
                *rows = I::to_records([column(0, at), column(1, at), column(2, at), column(3, at)]);
            }
            let record = |lane: usize| *rows[lane % BLOCK].first_chunk().expect("it is no longer");
            if !records.scatter_block::<I>(live, indexes, record) {
                std::hint::cold_path();
                for lane in live.lanes() {
                    for (word, value) in (0..).zip(record(lane)) {
                        address
                            .elements(4 * word)
                            .set(indexes.lane(lane).get(), value);
                    }
                }
            }
        }
    }
}
