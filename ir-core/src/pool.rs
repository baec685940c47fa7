//! Many short lists in one vector, so that making an instruction does not allocate.

use std::marker::PhantomData;
use std::ops::Range;

/// Set in `List::len` once a list has moved to a place with room up to the next power of two.
const ROOMY: u32 = 1 << 31;

/// A list in a [`Pool`]. A copy shares its storage, so handles never leave the crate.
#[derive(Clone, Copy)]
pub(crate) struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self {
            start: 0,
            len: 0,
            item: PhantomData,
        }
    }
}

impl<T> List<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        (self.len & !ROOMY) as usize
    }

    #[inline]
    fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len -= self.len().saturating_sub(len) as u32;
    }
}

/// Where the items of one pool went in another.
pub(crate) struct Appended<T>(List<T>);

impl<T> Appended<T> {
    /// What a list of the first pool is in the second.
    pub(crate) fn of(&self, list: List<T>) -> List<T> {
        let start = self.0.start + list.start;
        List { start, ..list }
    }
}

#[derive(Clone)]
pub(crate) struct Pool<T>(Vec<T>);

impl<T: Copy> Pool<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// How many items all its lists have ever taken.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn add(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.0.len();
        self.0.extend(items);
        self.list_from(start)
    }

    /// Adds all the lists of `other`.
    pub(crate) fn append(&mut self, other: &Self, change: impl Fn(T) -> T) -> Appended<T> {
        Appended(self.add(other.0.iter().copied().map(change)))
    }

    /// The items of all its lists, and of those that are gone.
    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    #[inline(always)]
    pub(crate) fn add_slice(&mut self, items: &[T]) -> List<T> {
        let start = self.0.len();
        // Most lists are too short to repay a call of `memcpy`.
        match *items {
            [] => {}
            [a] => self.0.push(a),
            [a, b] => self.0.extend([a, b]),
            _ => self.0.extend_from_slice(items),
        }
        self.list_from(start)
    }

    #[inline]
    fn list_from(&self, start: usize) -> List<T> {
        assert!(
            self.0.len() < ROOMY as usize,
            "a pool holds fewer than 2^31 items"
        );
        List {
            start: start as u32,
            len: (self.0.len() - start) as u32,
            item: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn get(&self, list: List<T>) -> &[T] {
        &self.0[list.range()]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.0[list.range()]
    }

    /// Appends in amortised constant time.
    #[inline]
    pub(crate) fn push(&mut self, list: &mut List<T>, item: T) {
        let (len, end) = (list.len(), list.range().end);
        if len == 0 {
            *list = self.add([item]);
            return;
        }
        if list.len & ROOMY == 0 && end == self.0.len() {
            self.0.push(item);
        } else if list.len & ROOMY != 0 && !len.is_power_of_two() {
            self.0[end] = item;
        } else {
            self.move_to_end(list, item);
        }
        list.len += 1;
    }

    fn move_to_end(&mut self, list: &mut List<T>, filler: T) {
        let start = self.0.len();
        self.0.extend_from_within(list.range());
        self.add(std::iter::repeat_n(
            filler,
            (list.len() + 1).next_power_of_two() - list.len(),
        ));
        list.start = start as u32;
        list.len |= ROOMY;
    }

    pub(crate) fn insert(&mut self, list: &mut List<T>, index: usize, item: T) {
        self.push(list, item);
        self.get_mut(*list)[index..].rotate_right(1);
    }

    pub(crate) fn retain(&mut self, list: &mut List<T>, mut keep: impl FnMut(usize, T) -> bool) {
        let items = self.get_mut(*list);
        let mut kept = 0;
        for index in 0..items.len() {
            if keep(index, items[index]) {
                items[kept] = items[index];
                kept += 1;
            }
        }
        list.truncate(kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_that_grow_and_shrink_in_turn_stay_apart_and_compact() {
        let mut pool = Pool::with_capacity(0);
        let mut lists = [List::default(); 3];
        let mut expected = [vec![], vec![], vec![]];
        for item in 0..3000 {
            let which = item % 3;
            pool.push(&mut lists[which], item);
            expected[which].push(item);
            if item % 700 == 0 {
                pool.retain(&mut lists[which], |_, item| item % 5 != 0);
                expected[which].retain(|item| item % 5 != 0);
            }
        }
        for (list, expected) in lists.into_iter().zip(expected) {
            assert_eq!(pool.get(list), expected);
        }
        assert!(pool.0.len() < 4 * 3000);
    }
}
