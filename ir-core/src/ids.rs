//! Four-byte ids, the arenas that hand them out, and dense tables keyed by them.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use id_arena::ArenaBehavior;

mod sealed {
    pub trait FromIndex {
        fn from_index(index: usize) -> Self;
    }
}

/// An id of something in a [`Module`](crate::Module).
///
/// An id means something only to the module that made it, and to that module's clones. It stays
/// valid while the module lives, even after what it names is removed.
pub trait Id: Copy + Eq + sealed::FromIndex {
    /// A small number that no other id of this kind has in the module.
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl sealed::FromIndex for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                assert!(index < u32::MAX as usize, "an arena holds fewer than 2^32 items");
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl Id for $name {
            #[inline]
            fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

ids! {
    /// A type.
    Type;
    /// An SSA value: a constant, a variable, a parameter or a result.
    Value;
    /// An instruction, in a block or at module level.
    Inst;
    /// A list of instructions that ends in a terminator.
    Block;
    /// An `If`, `Loop` or `Switch`: the blocks that it owns and the results that it yields.
    Construct;
    /// A function.
    Function;
    /// A string that the module holds.
    Symbol;
    /// A source position and debug scope.
    Location;
}

/// Makes `id-arena` hand out our ids, which carry no arena number.
#[derive(Clone)]
pub(crate) struct Compact<I>(PhantomData<I>);

impl<I: Id> ArenaBehavior for Compact<I> {
    type Id = I;

    #[inline]
    fn new_id(_: u32, index: usize) -> I {
        I::from_index(index)
    }

    #[inline]
    fn index(id: I) -> usize {
        id.index()
    }

    #[inline]
    fn arena_id(_: I) -> u32 {
        0
    }

    #[inline]
    fn new_arena_id() -> u32 {
        0
    }
}

/// An arena whose indexing is small enough to stand in every caller.
#[derive(Clone)]
pub(crate) struct Arena<I: Id, T>(id_arena::Arena<T, Compact<I>>);

impl<I: Id, T> Arena<I, T> {
    pub(crate) fn new() -> Self {
        Self(id_arena::Arena::new())
    }

    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(id_arena::Arena::with_capacity(capacity))
    }
}

impl<I: Id, T> Deref for Arena<I, T> {
    type Target = id_arena::Arena<T, Compact<I>>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<I: Id, T> DerefMut for Arena<I, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        match self.0.get(id) {
            Some(item) => item,
            None => foreign_id(),
        }
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        match self.0.get_mut(id) {
            Some(item) => item,
            None => foreign_id(),
        }
    }
}

#[cold]
#[inline(never)]
fn foreign_id() -> ! {
    panic!("an id was used with another module than the one that made it")
}

pub(crate) fn id_at<I: Id>(index: usize) -> I {
    I::from_index(index)
}

/// A dense table with a `T` for every id. Entries start as `T::default()`, and it grows on write.
#[derive(Clone, Debug)]
pub struct IdMap<I, T> {
    entries: Vec<T>,
    default: T,
    key: PhantomData<I>,
}

impl<I: Id, T: Clone + Default> IdMap<I, T> {
    /// A table of defaults.
    pub fn new() -> Self {
        Self::with_len(0)
    }

    /// A table of defaults that need not grow for the first `len` ids.
    pub fn with_len(len: usize) -> Self {
        Self {
            entries: vec![T::default(); len],
            default: T::default(),
            key: PhantomData,
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.entries.resize(len, T::default());
    }
}

impl<I: Id, T: Clone + Default> Default for IdMap<I, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I: Id, T> Index<I> for IdMap<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.entries.get(id.index()).unwrap_or(&self.default)
    }
}

impl<I: Id, T: Clone + Default> IndexMut<I> for IdMap<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        if id.index() >= self.entries.len() {
            self.grow(id.index() + 1);
        }
        &mut self.entries[id.index()]
    }
}
