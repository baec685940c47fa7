//! The guard pages that the executor's tests rely on do stop a process.
#![cfg(unix)]
#![allow(unsafe_code)]

use std::process::Command;

use tests::memory::{Counting, guarded};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Tells a child process which byte of a block of 100 to read.
const INDEX: &str = "SHIR_GUARDED_INDEX";

#[test]
fn a_read_of_the_first_byte_past_a_block_stops_the_process() {
    if let Ok(index) = std::env::var(INDEX) {
        let bytes = guarded(|| vec![7_u8; 100]);
        let place = bytes.as_ptr().wrapping_add(index.parse().unwrap());
        // SAFETY: none past the end, where this child process is meant to die.
        return assert_eq!(unsafe { place.read_volatile() }, 7);
    }
    let code = |index| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.env(INDEX, index).output().unwrap().status.code()
    };
    // A signal leaves no code.
    assert_eq!([code("99"), code("100")], [Some(0), None]);
}
