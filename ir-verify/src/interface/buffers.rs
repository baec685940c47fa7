//! A buffer as one variable sees it.

use std::hash::{Hash, Hasher};

use ir_core::hash::FastHasher;
use ir_data::{BufferType, Field};

/// Past this, a buffer is cut short. A read there gives zero, and a write is dropped.
const MOST_BYTES: usize = 1 << 24;

/// Stands for the numbers that one declaration makes, such as `lights[].color[]`. They are all
/// generated in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MemberKey(pub(crate) u64);

impl MemberKey {
    pub(crate) fn of(parts: impl Hash) -> Self {
        let mut hasher = FastHasher::default();
        parts.hash(&mut hasher);
        Self(hasher.finish())
    }

    pub(crate) fn of_field(field: &Field<'_>) -> Self {
        field.members().fold(Self(0), |key, it| Self::of((key, it)))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct View {
    pub(crate) ty: BufferType,
    /// Whether the type is laid end to end, as for a pointer that the shader may step.
    pub(crate) repeats: bool,
    /// The members that hold addresses, or may.
    pub(crate) links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) member: MemberKey,
    /// Whether it is declared as an address. If not, it is an integer or a pair of them.
    pub(crate) is_certain: bool,
    /// The addressed buffers that its elements point to, in turn.
    pub(crate) targets: Vec<u32>,
}

impl View {
    fn len_with(&self, elements: usize) -> usize {
        let len = self.ty.len_with(elements as u64);
        len.map_or(MOST_BYTES, |it| it.min(MOST_BYTES))
    }

    /// The bytes from one element to the next, if the buffer decides how many there are.
    pub(crate) fn stride(&self) -> Option<usize> {
        let repeated = || self.repeats.then(|| self.len_with(0).max(1));
        self.ty.open_stride().or_else(repeated)
    }

    /// Its bytes with so many such elements. A driver takes whole words.
    pub(crate) fn len(&self, elements: usize) -> usize {
        let len = match self.ty.open_stride() {
            None if self.repeats => self.len_with(0).saturating_mul(elements).min(MOST_BYTES),
            _ => self.len_with(elements),
        };
        len.next_multiple_of(4)
    }

    /// Visits each number with its offset, and which repeat of the type it is in.
    pub(crate) fn walk(&self, len: usize, mut visit: impl FnMut(usize, Field<'_>, Option<usize>)) {
        match self.stride().filter(|_| self.ty.open_stride().is_none()) {
            None => self
                .ty
                .walk(len, |field| visit(field.offset(), field, None)),
            Some(stride) => (0..len / stride).for_each(|repeat| {
                let start = repeat * stride;
                (self.ty).walk(stride, |it| visit(start + it.offset(), it, Some(repeat)));
            }),
        }
    }

    /// Whether the two have the same numbers in the same places, whatever those are called.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let outline = |view: &Self| {
            let mut key = MemberKey::of(view.len(2));
            view.walk(view.len(2), |at, it, _| {
                key = MemberKey::of((key, at, it.ty()))
            });
            key
        };
        outline(self) == outline(other)
    }
}
