//! Finding and replacing the uses of a value. A module that is never asked pays nothing.

use std::ops::Range;

use crate::pool::{List, Pool};
use crate::{IdMap, Inst, Module, Operand, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use {
    /// The instruction.
    pub inst: Inst,
    /// The operand's place among its operands.
    pub index: usize,
}

/// Every place where each value has stood since it was last asked about. Edits only add entries;
/// a question drops those that have gone stale.
#[derive(Clone)]
pub(crate) struct UseIndex {
    lists: IdMap<Value, List<(Inst, u32)>>,
    pool: Pool<(Inst, u32)>,
}

impl UseIndex {
    fn record(&mut self, inst: Inst, operands: &[Operand], range: Range<usize>) {
        for index in range {
            if let Operand::Value(value) = operands[index] {
                self.pool.push(&mut self.lists[value], (inst, index as u32));
            }
        }
    }
}

impl Module {
    #[inline]
    pub(crate) fn record_uses(&mut self, inst: Inst, range: Range<usize>) {
        if self.use_index.is_some() {
            self.extend_index(inst, range);
        }
    }

    #[inline(never)]
    fn extend_index(&mut self, inst: Inst, range: Range<usize>) {
        if let Some(index) = &mut self.use_index {
            index.record(
                inst,
                self.operand_pool.get(self.insts[inst].operands),
                range,
            );
        }
    }

    fn index_uses(&self) -> Box<UseIndex> {
        let lists = IdMap::with_len(self.value_count());
        let mut index = UseIndex {
            lists,
            pool: Pool::with_capacity(3 * self.inst_count()),
        };
        for (inst, data) in self.insts.iter() {
            index.record(
                inst,
                self.operand_pool.get(data.operands),
                0..data.operands.len(),
            );
        }
        Box::new(index)
    }

    /// The instructions' operands that are `value`, in the order in which the instructions were
    /// made. Types, annotations and entry points do not count.
    ///
    /// The first call indexes the whole module. Later ones cost as much as the answer is long.
    pub fn uses(&mut self, value: Value) -> Vec<Use> {
        let mut index = self.use_index.take().unwrap_or_else(|| self.index_uses());
        let UseIndex { lists, pool } = &mut *index;
        let list = &mut lists[value];
        pool.get_mut(*list).sort_unstable();
        let mut previous = None;
        pool.retain(list, |_, (inst, index)| {
            previous.replace((inst, index)) != Some((inst, index))
                && self.operands(inst).get(index as usize) == Some(&Operand::Value(value))
        });
        let uses = pool.get(*list).iter().map(|&(inst, index)| Use {
            inst,
            index: index as usize,
        });
        let uses = uses.collect();
        self.use_index = Some(index);
        uses
    }

    /// Makes every one of the [`Module::uses`] of `old` use `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        for Use { inst, index } in self.uses(old) {
            self.set_operand(inst, index, new);
        }
    }

    /// Frees the index behind [`Module::uses`], which edits otherwise keep up to date.
    pub fn forget_uses(&mut self) {
        self.use_index = None;
    }
}
