//! Partitioned subgroup operations. Each lane has a ballot of the lanes in its own subset.

use ir_core::{GroupOperation, ScalarKind, Value};

use super::Lowerer;
use super::number::{Num, Nums};
use crate::alu::Alu::{self, *};
use crate::error::Result;
use crate::graph::{Across, Span, Word};

/// Which lanes of its subset a lane's result covers, if the operation is a partitioned one.
pub(super) fn partitioned_span(operation: GroupOperation) -> Option<Span> {
    match operation {
        GroupOperation::PartitionedReduceEXT => Some(Span::All),
        GroupOperation::PartitionedInclusiveScanEXT => Some(Span::Inclusive),
        GroupOperation::PartitionedExclusiveScanEXT => Some(Span::Exclusive),
        _ => None,
    }
}

/// The highest lane of a ballot, or `own` if it has none.
fn highest<'a>(ballot: impl Iterator<Item = Num<'a>>, own: Num<'a>) -> Num<'a> {
    (0..).zip(ballot).fold(own, |lower, (at, word)| {
        let lane = word.apply(FindMsb, &[]).by(IAdd, 32 * at);
        word.by(Eq, 0).select(lower, lane)
    })
}

impl<'a> Lowerer<'a> {
    /// The words of the ballot of all active lanes, as far as a subgroup has them.
    fn active_lanes(&self) -> Nums<'a> {
        let (b, size) = (self.b, self.batch.subgroup_size);
        (0..size.div_ceil(32))
            .map(|at| self.across(Across::Ballot(at as u8), size, &[b.constant(!0)]))
            .map(|word| Num::word(b, word))
            .collect()
    }

    /// The ballot of the active lanes whose value equals the lane's own. A NaN is alone.
    pub(super) fn partition(&mut self, value: Value) -> Result<Vec<Word>> {
        let (numbers, size) = (self.plain(value)?, self.batch.subgroup_size);
        self.spend(numbers.len() * size as usize)?;
        let equals = match self.scalar(self.module.type_of(value))?.kind {
            ScalarKind::Float => FEq,
            _ => Eq,
        };
        let own = Num::word(self.b, self.lane_in(size));
        let mut ballot = vec![self.zero(); 4];
        for ((start, active), word) in (0..).step_by(32).zip(self.active_lanes()).zip(&mut ballot) {
            let bits = (start..size.min(start + 32)).map(|lane| {
                let (source, bit) = (own.int(lane.into()), 1 << (lane % 32));
                // A lane asks itself in place of an idle one.
                let asked = active.by(And, bit).by(Ne, 0).select(source, own);
                let same = (numbers.iter())
                    .map(|&it| it.apply(equals, &[self.fetch(it, size, asked)]))
                    .fold(own.int(-1), |all, it| it.apply(And, &[all]));
                same.apply(Or, &[own.apply(Eq, &[source])]).by(And, bit)
            });
            let bits = bits.fold(own.int(0), |all, it| it.apply(Or, &[all]));
            *word = bits.apply(And, &[active]).low;
        }
        Ok(ballot)
    }

    /// Each subset is a list, in which a lane points to the one before it. A round combines each
    /// lane with the one that it points to, and makes it point twice as far.
    pub(super) fn scan_subsets(
        &mut self,
        (alu, span): (Alu, Span),
        mut sums: Nums<'a>,
        identity: Num<'a>,
        ballot: Value,
    ) -> Result<Nums<'a>> {
        let size = self.batch.subgroup_size;
        let own = Num::word(self.b, self.lane_in(size));
        let ballot = self.read(ballot, ScalarKind::Uint)?;
        let subset = (self.active_lanes().into_iter().zip(ballot))
            .map(|(active, given)| active.apply(And, &[given.resized(32, false)]));
        let subset = Nums::from_iter(subset);
        let earlier = subset.iter().zip(self.bits_below(own));
        // The first of a list points to itself.
        let previous = highest(earlier.map(|(word, mask)| word.apply(And, &[mask])), own);

        let mut link = previous;
        for _ in 0..size.ilog2() {
            let is_done = link.apply(Eq, &[own]);
            for sum in &mut sums {
                *sum = is_done.select(*sum, self.fetch(*sum, size, link).apply(alu, &[*sum]));
            }
            let further = self.fetch(link, size, link);
            link = further.apply(Eq, &[link]).select(own, further);
        }
        let finish = |sum: Num<'a>| match span {
            Span::Inclusive => sum,
            Span::Exclusive => {
                (previous.apply(Eq, &[own])).select(identity, self.fetch(sum, size, previous))
            }
            Span::All => self.fetch(sum, size, highest(subset.iter().copied(), own)),
        };
        Ok(sums.into_iter().map(finish).collect())
    }
}
