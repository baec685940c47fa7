//! An allocator that knows the most memory that a thread ever had in use, and that can put memory
//! before a guard page.

#![allow(unsafe_code)]

#[cfg(unix)]
mod guard;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The `#[global_allocator]` of a program that calls [`peak_of`] or [`guarded`].
pub struct Counting;

thread_local! {
    /// Signed, since a thread may free what another took.
    static IN_USE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static IS_GUARDING: Cell<bool> = const { Cell::new(false) };
}

fn assert_in_use() {
    let before = IN_USE.get();
    let _probe = std::hint::black_box(Box::new(0u8));
    assert!(IN_USE.get() > before, "the allocator is not `Counting`");
}

/// Each block of memory that `make` takes ends at a page which cannot be read or written, so a step
/// past its end stops the process. Only Unix has the guard.
pub fn guarded<T>(make: impl FnOnce() -> T) -> T {
    assert_in_use();
    IS_GUARDING.set(true);
    let made = make();
    IS_GUARDING.set(false);
    made
}

/// Runs `job`, and gives the most bytes that it held at one time, spare capacity included.
pub fn peak_of<T>(job: impl FnOnce() -> T) -> (T, usize) {
    assert_in_use();
    let before = IN_USE.get();
    PEAK.set(before);
    let result = job();
    (result, PEAK.get().abs_diff(before))
}

fn count(freed: usize, taken: usize) {
    let change = taken.wrapping_sub(freed);
    IN_USE.set(IN_USE.get().wrapping_add_unsigned(change));
    PEAK.set(PEAK.get().max(IN_USE.get()));
}

// SAFETY: a block comes from the system allocator or from `guard`, and goes back to the same.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        #[cfg(unix)]
        if IS_GUARDING.get() {
            return guard::take(layout);
        }
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        #[cfg(unix)]
        if IS_GUARDING.get() {
            return guard::take(layout);
        }
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        #[cfg(unix)]
        if IS_GUARDING.get() || guard::owns(pointer) {
            // SAFETY: the caller vouches for the block and the size, and the new block is another.
            return unsafe {
                let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !new.is_null() {
                    new.copy_from_nonoverlapping(pointer, size.min(layout.size()));
                    self.dealloc(pointer, layout);
                }
                new
            };
        }
        count(layout.size(), size);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        #[cfg(unix)]
        if guard::owns(pointer) {
            // SAFETY: the caller has done with the block.
            return unsafe { guard::give_back(pointer, layout) };
        }
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}
