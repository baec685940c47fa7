//! Loads and stores of two to four neighbouring words for each lane, as a vector in a buffer takes.
//! A lane moves its words at once, and a transposition sorts them into registers.

use super::memory::{View, view, with_bias};
use super::raw::{Isa, Vectorized};
use super::{Block, Instr, Machine, Variants};

/// The most words of a record.
pub(crate) const WORDS: usize = 4;

pub(crate) fn load_kernel(words: usize) -> Variants {
    let kernels = [
        Variants::of::<Load<2>>(),
        Variants::of::<Load<3>>(),
        Variants::of::<Load<4>>(),
    ];
    kernels[words - 2]
}

pub(crate) fn store_kernel(words: usize) -> Variants {
    let kernels = [
        Variants::of::<Store<2>>(),
        Variants::of::<Store<3>>(),
        Variants::of::<Store<4>>(),
    ];
    kernels[words - 2]
}

struct Load<const N: usize>;

impl<const N: usize> Vectorized for Load<N> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let View {
            indexes, address, ..
        } = view(machine, instr);
        let (records, bias) = (address.elements::<[u32; WORDS]>(0), instr.bias(machine));
        let results: [&[Block]; N] = std::array::from_fn(|at| machine.lanes(instr.results[at]).0);
        for live in machine.active.blocks() {
            let block = live.block as usize;
            for chunk in live.chunks() {
                let indexes = with_bias::<I>(&indexes[block].0[chunk], bias);
                let columns = I::gather_records(records, indexes).unwrap_or_else(|| {
                    // A record that is partly out of bounds keeps the words that are inside.
                    std::array::from_fn(|word| address.elements(4 * word as u64).gather(indexes))
                });
                for (result, column) in results.iter().zip(columns) {
                    result[block].0[chunk].set(column);
                }
            }
        }
        pc + 1
    }
}

struct Store<const N: usize>;

impl<const N: usize> Vectorized for Store<N> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let View {
            indexes, address, ..
        } = view(machine, instr);
        let records = address.elements::<[u32; N]>(0);
        let values: [&[Block]; N] = std::array::from_fn(|at| machine.lanes(instr.args[3 + at]).0);
        for live in machine.active.blocks() {
            let block = live.block as usize;
            for chunk in live.chunks() {
                let column = |at: usize| values[at % N][block].0[chunk].get();
                let rows = I::to_records([column(0), column(1), column(2), column(3)]);
                for (lane, row) in rows.iter().enumerate() {
                    let index = indexes[block].lane(8 * chunk + lane).get();
                    if live.bits >> (8 * chunk + lane) & 1 == 0 {
                        continue;
                    }
                    match row.first_chunk() {
                        Some(&record) if records.can_write(index) => records.set(index, record),
                        _ => {
                            std::hint::cold_path();
                            for (word, &value) in (0..).zip(&row[..N]) {
                                address.elements(4 * word).set(index, value);
                            }
                        }
                    }
                }
            }
        }
        pc + 1
    }
}
