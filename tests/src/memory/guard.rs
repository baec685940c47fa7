//! Blocks of zeros that end at a guard page. All lie in one range of addresses, which is closed
//! wherever no block is.

use std::alloc::Layout;
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

const RANGE_BYTES: usize = 1 << 36;

/// A multiple of any system's page.
const PAGE: usize = 1 << 16;

static START: OnceLock<usize> = OnceLock::new();

/// How many blocks are out, and the bytes of the range that have been handed out since none was.
static USED: Mutex<(usize, usize)> = Mutex::new((0, 0));

/// Maps pages that can be neither read nor written.
///
/// # Safety
///
/// With `MAP_FIXED`, nothing may use those that were there.
unsafe fn close(place: *mut u8, bytes: usize, flags: libc::c_int) -> *mut u8 {
    let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANON;
    // SAFETY: as the caller says.
    let pages = unsafe { libc::mmap(place.cast(), bytes, libc::PROT_NONE, flags, -1, 0) };
    if pages == libc::MAP_FAILED {
        std::process::abort();
    }
    pages.cast()
}

pub(super) fn owns(block: *mut u8) -> bool {
    (START.get()).is_some_and(|start| block.addr().wrapping_sub(*start) < RANGE_BYTES)
}

/// Null if there is no space.
pub(super) fn take(layout: Layout) -> *mut u8 {
    let start = *START.get_or_init(|| {
        // SAFETY: the system chooses the place.
        let pages = unsafe { close(null_mut(), RANGE_BYTES + PAGE, 0) };
        pages.expose_provenance().next_multiple_of(PAGE)
    });
    let size = layout.pad_to_align().size();
    let bytes = size.next_multiple_of(PAGE);
    let Ok(mut used) = USED.lock() else {
        return null_mut();
    };
    if layout.align() > PAGE || bytes + PAGE > RANGE_BYTES - used.1 {
        return null_mut();
    }
    let pages = std::ptr::with_exposed_provenance_mut::<u8>(start + used.1);
    *used = (used.0 + 1, used.1 + bytes + PAGE);
    drop(used);
    // SAFETY: the pages lie in the range, and no other block has them.
    match unsafe { libc::mprotect(pages.cast(), bytes, libc::PROT_READ | libc::PROT_WRITE) } {
        0 => pages.wrapping_add(bytes - size),
        _ => null_mut(),
    }
}

/// # Safety
///
/// The block must have come from [`take`] with this layout, and be in use no more.
pub(super) unsafe fn give_back(block: *mut u8, layout: Layout) {
    let pages = block.map_addr(|it| it / PAGE * PAGE);
    // SAFETY: these are the block's own pages.
    unsafe { close(pages, layout.size().next_multiple_of(PAGE), libc::MAP_FIXED) };
    if let Ok(mut used) = USED.lock() {
        *used = if used.0 == 1 {
            (0, 0)
        } else {
            (used.0 - 1, used.1)
        };
    }
}
