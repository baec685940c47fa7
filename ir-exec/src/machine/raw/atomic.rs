//! Atomic updates of a region's elements.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use bytemuck::Pod;

use super::Elements;

/// An update that the processor has an instruction for, with its operand.
#[derive(Clone, Copy)]
pub(crate) enum Direct {
    Add(u64),
    And(u64),
    Or(u64),
    Xor(u64),
    Swap(u64),
}

/// An integer that can be updated atomically. Values are given and returned in 64 bits.
pub(crate) trait Atomic: Pod + Into<u64> {
    fn truncate(bits: u64) -> Self;

    /// Replaces an element by what `new` makes of it, and returns the old one. `direct` must be the
    /// same update. Without it, an element that would not change is not written.
    fn update(
        elements: Elements<'_, Self>,
        index: u32,
        direct: Option<Direct>,
        new: impl Fn(u64) -> u64,
    ) -> u64;
}

/// Stands in for the processor where an element is not aligned. Every thread finds the same
/// element unaligned, so they all come here for it.
static UNALIGNED: Mutex<()> = Mutex::new(());

#[cold]
fn update_by_lock<T: Atomic>(elements: Elements<T>, index: u32, new: &dyn Fn(u64) -> u64) -> u64 {
    let _guard = elements.can_write(index).then(|| UNALIGNED.lock());
    let old = elements.get(index).into();
    elements.set(index, T::truncate(new(old)));
    old
}

macro_rules! atomics {
    ($($ty:ty: $atomic:ty),*) => {$(
        impl Atomic for $ty {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn update(
                elements: Elements<'_, Self>,
                index: u32,
                direct: Option<Direct>,
                new: impl Fn(u64) -> u64,
            ) -> u64 {
                let place = elements.at(index);
                if !elements.can_write(index) || !place.cast::<$atomic>().is_aligned() {
                    return update_by_lock(elements, index, &new);
                }
                // SAFETY: the element is aligned, and lies in a writable region. Plain accesses may
                // race with this one, which `read` speaks of.
                let atomic = unsafe { <$atomic>::from_ptr(place) };
                u64::from(match direct {
                    Some(Direct::Add(value)) => atomic.fetch_add(value as Self, SeqCst),
                    Some(Direct::And(value)) => atomic.fetch_and(value as Self, SeqCst),
                    Some(Direct::Or(value)) => atomic.fetch_or(value as Self, SeqCst),
                    Some(Direct::Xor(value)) => atomic.fetch_xor(value as Self, SeqCst),
                    Some(Direct::Swap(value)) => atomic.swap(value as Self, SeqCst),
                    None => {
                        let changed = |old| Some(new(u64::from(old)) as Self).filter(|&it| it != old);
                        let outcome = atomic.fetch_update(SeqCst, SeqCst, changed);
                        outcome.unwrap_or_else(|old| old)
                    }
                })
            }
        }
    )*};
}

atomics!(u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);
