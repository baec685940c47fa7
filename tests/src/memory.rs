//! An allocator that knows the most memory that a thread ever had in use.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The `#[global_allocator]` of a program that calls [`peak_of`].
pub struct Counting;

thread_local! {
    /// Signed, since a thread may free what another took.
    static IN_USE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

/// Runs `job`, and gives the most bytes that it held at one time, spare capacity included.
pub fn peak_of<T>(job: impl FnOnce() -> T) -> (T, usize) {
    let before = IN_USE.get();
    let probe = std::hint::black_box(Box::new(0u8));
    assert!(IN_USE.get() > before, "the allocator is not `Counting`");
    drop(probe);
    PEAK.set(before);
    let result = job();
    (result, PEAK.get().abs_diff(before))
}

fn count(freed: usize, taken: usize) {
    let change = taken.wrapping_sub(freed);
    IN_USE.set(IN_USE.get().wrapping_add_unsigned(change));
    PEAK.set(PEAK.get().max(IN_USE.get()));
}

// SAFETY: each call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}
