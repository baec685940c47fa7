//! Passes on, through atomics, what invocations release to those that acquire.

use super::order::Seat;
use super::plan::{Class, Reach, Semantics};
use super::{Watch, lock};

impl Watch<'_> {
    /// Whether an atomic with these semantics could have anything to pass on.
    pub(super) fn has_news(&self, semantics: Semantics) -> bool {
        let is_any_left = !self.released.is_empty() || !lock(&self.checker.released).is_empty();
        is_any_left
            || self
                .orders
                .iter()
                .flatten()
                .any(|it| it.may_tell(semantics))
    }

    /// Gives an invocation what was released at an address, and leaves there what it releases.
    pub(super) fn pass_on(
        &mut self,
        seat: Seat,
        (memory, address): (Class, usize),
        [reads, writes]: [bool; 2],
        semantics: Semantics,
    ) {
        let (numbering, listens) = (self.checker.numbering, self.checker.plan.listens);
        let mut far = lock(&self.checker.released);
        for reach in Reach::ALL {
            let is_unseen = (memory, reach) == (Class::Workgroup, Reach::Device);
            if is_unseen || !listens.iter().any(|it| it[reach as usize]) {
                continue;
            }
            let bits = [numbering.subgroup_bits, numbering.group_bits]
                .get(reach as usize)
                .copied();
            let local = bits.map(|bits| (address, reach, seat >> bits));
            let old = match local {
                Some(_) if self.released.is_empty() => None,
                Some(key) => self.released.remove(&key),
                None if far.is_empty() => None,
                None => far.remove(&address),
            };
            // A store starts afresh, and any other write passes on what it has read.
            let mut clocks = old.filter(|_| reads);
            for (class, order) in self.orders.iter_mut().enumerate() {
                let Some(order) = order else { continue };
                if let Some(clocks) = &clocks {
                    order.hear(seat, reach, &clocks[class], semantics);
                }
                if let Some(news) = writes
                    .then(|| order.tell(seat, reach, semantics, self.now))
                    .flatten()
                {
                    clocks.get_or_insert_default()[class].learn(&news);
                }
            }
            match (clocks, local) {
                (Some(clocks), Some(key)) => drop(self.released.insert(key, clocks)),
                (Some(clocks), None) => drop(far.insert(address, clocks)),
                (None, _) => {}
            }
        }
    }
}
