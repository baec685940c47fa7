//! Four-byte ids, and the vectors that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares ids. The limit on a text's length keeps every index within 32 bits.
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(std::num::NonZeroU32);

        impl $name {
            const fn at(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl $crate::arena::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}
pub(crate) use ids;

/// Lets each kind of id index a struct, by the field that holds its table.
macro_rules! index {
    ($owner:ident: $($field:ident[$key:ty]: $output:ty;)*) => {$(
        impl std::ops::Index<$key> for $owner<'_> {
            type Output = $output;

            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }
    )*};
}
pub(crate) use index;

/// A vector that an id indexes: the things themselves, or a fact about each.
#[derive(Clone, Debug)]
pub(crate) struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I: Id, T> Table<I, T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity), PhantomData)
    }

    /// A table with `value` for each id of `other`.
    pub(crate) fn beside<U>(other: &Table<I, U>, value: T) -> Self
    where
        T: Clone,
    {
        Self(vec![value; other.len()], PhantomData)
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) -> I {
        let id = self.next_id();
        self.0.push(item);
        id
    }

    /// The id that the next item will get.
    #[inline]
    pub(crate) fn next_id(&self) -> I {
        I::new(self.0.len())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn ids(&self) -> Run<I> {
        Run::between(I::new(0), self.next_id())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(&self.0)
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// Ids that follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run<I> {
    start: u32,
    end: u32,
    id: PhantomData<I>,
}

impl<I: Id> Run<I> {
    /// From `start` to just before `end`.
    #[inline]
    pub(crate) fn between(start: I, end: I) -> Self {
        Self {
            start: start.index() as u32,
            end: end.index() as u32,
            id: PhantomData,
        }
    }

    /// From `first` to `last`, with both.
    #[inline]
    pub(crate) fn through(first: I, last: I) -> Self {
        Self::between(first, I::new(last.index() + 1))
    }
}

impl<I: Id> Iterator for Run<I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        (self.start < self.end).then(|| {
            self.start += 1;
            I::new(self.start as usize - 1)
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = (self.end - self.start) as usize;
        (len, Some(len))
    }
}

impl<I: Id> ExactSizeIterator for Run<I> {}

/// A slice of a [`Pool`].
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> List<T> {
    pub(crate) const EMPTY: Self = Self {
        start: 0,
        len: 0,
        item: PhantomData,
    };

    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// The items of many lists, so that a list is no allocation of its own.
#[derive(Clone, Debug)]
pub(crate) struct Pool<T>(Vec<T>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pool<T> {
    /// The items of every list.
    pub(crate) fn all(&self) -> &[T] {
        &self.0
    }

    #[inline]
    pub(crate) fn add(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.0.len();
        self.0.extend(items);
        List {
            start: start as u32,
            len: (self.0.len() - start) as u32,
            item: PhantomData,
        }
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.start as usize..][..list.len as usize]
    }
}
