//! Vector clocks over all the invocations of a run.
//!
//! A clock is a binary tree over invocations' numbers, whose copies share their nodes. So one that
//! differs from another in one workgroup costs one path, however much the two know.

use std::sync::Arc;

/// Counts the barriers and releases of a batch. It starts at 1.
pub(super) type Time = u32;

/// For each invocation, a time before which its accesses are known to have happened.
#[derive(Clone, Default)]
pub(super) struct Clock {
    /// No invocation below this node has a lesser time.
    floor: Time,
    halves: Option<Arc<[Clock; 2]>>,
}

impl Clock {
    pub(super) fn even(floor: Time) -> Self {
        Self {
            floor,
            halves: None,
        }
    }

    fn of_halves(halves: [Self; 2]) -> Self {
        match &halves {
            [low, high] if low.halves.is_none() && low.is(high) => low.clone(),
            _ => Self {
                floor: 0,
                halves: Some(Arc::new(halves)),
            },
        }
    }

    /// There must be a power of two of them.
    pub(super) fn of_times(times: &[Time]) -> Self {
        match times {
            &[only] => Self::even(only),
            _ => {
                let (low, high) = times.split_at(times.len() / 2);
                Self::of_halves([low, high].map(Self::of_times))
            }
        }
    }

    /// This clock of `2^own_bits` invocations as a part of one of `2^bits`: the part that holds `id`.
    pub(super) fn placed(self, id: u64, own_bits: u32, bits: u32) -> Self {
        (own_bits..bits).fold(self, |inner, bit| match id >> bit & 1 {
            0 => Self::of_halves([inner, Self::default()]),
            _ => Self::of_halves([Self::default(), inner]),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.floor == 0 && self.halves.is_none()
    }

    /// Whether the two are one, which equal clocks need not be.
    pub(super) fn is(&self, other: &Self) -> bool {
        let node = |it: &Self| it.halves.as_ref().map(Arc::as_ptr);
        self.floor == other.floor && node(self) == node(other)
    }

    pub(super) fn time_of(&self, id: u64, mut bits: u32) -> Time {
        let (mut node, mut time) = (self, self.floor);
        while let Some(halves) = &node.halves {
            bits -= 1;
            node = &halves[(id >> bits & 1) as usize];
            time = time.max(node.floor);
        }
        time
    }

    /// Adds what the other knows.
    pub(super) fn learn(&mut self, other: &Self) {
        self.floor = self.floor.max(other.floor);
        match (&self.halves, &other.halves) {
            (_, None) => {}
            (Some(own), Some(others)) if !Arc::ptr_eq(own, others) => {
                let mut both = <[Self; 2]>::clone(own);
                (both.iter_mut().zip(&**others)).for_each(|(own, other)| own.learn(other));
                let is = |halves: &[Self; 2]| both[0].is(&halves[0]) && both[1].is(&halves[1]);
                // Sharing a node makes the next join stop there.
                if is(others) {
                    self.halves = other.halves.clone();
                } else if !is(own) {
                    self.halves = Some(Arc::new(both));
                }
            }
            (Some(_), Some(_)) => {}
            (None, Some(_)) => self.halves = other.halves.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_join_has_the_later_time_of_each_invocation() {
        let mut clock = Clock::of_times(&[1, 5, 0, 2]).placed(9, 2, 4);
        let before = clock.clone();
        clock.learn(&Clock::even(3).placed(8, 1, 4));
        clock.learn(&Clock::even(7).placed(2, 0, 4));
        let times = |clock: &Clock| Vec::from_iter((0..16).map(|id| clock.time_of(id, 4)));
        assert_eq!(
            times(&clock),
            [0, 0, 7, 0, 0, 0, 0, 0, 3, 5, 0, 2, 0, 0, 0, 0]
        );
        assert_eq!(times(&before)[8..12], [1, 5, 0, 2]);
    }

    #[test]
    fn learning_nothing_new_shares_the_tree() {
        let mut later = Clock::even(2).placed(5, 0, 20);
        let mut earlier = later.clone();
        later.learn(&Clock::even(2).placed(70_000, 0, 20));
        earlier.learn(&later);
        assert!(earlier.is(&later));
    }
}
