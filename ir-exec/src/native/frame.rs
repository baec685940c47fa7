//! The memory that native code keeps for itself: one frame for the thread, and one for each gang.
//! The constants are offsets in bytes.

use std::cell::Cell;

/// Which frame something lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Frame {
    Thread,
    Gang,
}

/// In either frame: the code to go on at. The thread's frame follows the last gang's in the order,
/// and its code starts the next round.
pub(super) const RESUME: u32 = 0;

pub(super) mod gang {
    pub(in crate::native) const STEPS: u32 = 8;
    /// A bit for each active lane.
    pub(in crate::native) const LANES: u32 = 16;
    pub(in crate::native) const END: u32 = 24;
}

pub(super) mod thread {
    /// The steps after which a gang pauses.
    pub(in crate::native) const ALLOWANCE: u32 = 8;
    /// The list of the gangs' frames, in the order of their turns, and the place in it.
    pub(in crate::native) const ORDER: u32 = 16;
    pub(in crate::native) const TURN: u32 = 24;
    /// How many gangs have not ended.
    pub(in crate::native) const RUNNING: u32 = 32;
    /// The number of the loop that a gang has paused in.
    pub(in crate::native) const PAUSED_LOOP: u32 = 40;
    /// The function that runs a kernel of the interpreter, its first argument, and the varying
    /// registers that it uses.
    pub(in crate::native) const CALLEE: u32 = 48;
    pub(in crate::native) const CONTEXT: u32 = 56;
    pub(in crate::native) const VARYING: u32 = 64;
    /// The table of regions, and the number of its last entry, which is empty.
    pub(in crate::native) const REGIONS: u32 = 72;
    pub(in crate::native) const LAST_REGION: u32 = 80;
    /// What a scalar load that is out of bounds reads, and such a store writes.
    pub(in crate::native) const ZERO: u32 = 88;
    pub(in crate::native) const DISCARDED: u32 = 96;
    /// The uniform registers of a kernel.
    pub(in crate::native) const UNIFORMS: u32 = 128;
    /// Blocks through which words go between vectors and scalar code.
    pub(in crate::native) const EXCHANGE: u32 = 192;
    pub(in crate::native) const END: u32 = EXCHANGE + 5 * super::BLOCK_BYTES;
}

/// An entry in the table of regions.
pub(super) mod region {
    pub(in crate::native) const START: u32 = 0;
    pub(in crate::native) const READABLE: u32 = 8;
    pub(in crate::native) const WRITABLE: u32 = 16;
    pub(in crate::native) const BYTES: u32 = 32;
}

/// A word for each lane of a gang.
pub(super) const BLOCK_BYTES: u32 = 128;

/// A place in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub(super) frame: Frame,
    pub(super) offset: u32,
}

/// Hands out the rest of both frames.
pub(super) struct Layout {
    /// What the thread's frame holds at the start.
    pub(super) thread: Vec<u32>,
    pub(super) gang_bytes: u32,
    /// The rest of a line that is given to small slots, in each frame.
    partial: [std::ops::Range<u32>; 2],
}

impl Layout {
    pub(super) fn new() -> Self {
        Self {
            thread: vec![0; thread::END as usize / 4],
            gang_bytes: 64,
            partial: [0..0, gang::END..64],
        }
    }

    /// A slot of 8 bytes, or else of whole lines of the cache.
    pub(super) fn slot(&mut self, frame: Frame, bytes: u32) -> Slot {
        if bytes <= 8 {
            if self.partial[frame as usize].is_empty() {
                let line = self.slot(frame, 64).offset;
                self.partial[frame as usize] = line..line + 64;
            }
            self.partial[frame as usize].start += 8;
            return Slot {
                frame,
                offset: self.partial[frame as usize].start - 8,
            };
        }
        let bytes = bytes.next_multiple_of(64);
        let end = match frame {
            Frame::Thread => {
                self.thread
                    .resize(self.thread.len() + bytes as usize / 4, 0);
                4 * self.thread.len() as u32
            }
            Frame::Gang => {
                self.gang_bytes += bytes;
                self.gang_bytes
            }
        };
        Slot {
            frame,
            offset: end - bytes,
        }
    }

    /// A slot of the thread's that holds these words.
    pub(super) fn constant(&mut self, words: &[u32]) -> Slot {
        let slot = self.slot(Frame::Thread, 4 * words.len() as u32);
        self.thread[slot.offset as usize / 4..][..words.len()].copy_from_slice(words);
        slot
    }
}

/// Memory that native code writes too, from the start of a line of the cache.
pub(super) struct Words {
    cells: Box<[Cell<u32>]>,
    start: usize,
}

impl Words {
    pub(super) fn new(bytes: usize) -> Self {
        let cells: Box<[_]> = vec![Cell::new(0); bytes / 4 + 16].into();
        Self {
            start: cells.as_ptr().addr().wrapping_neg() % 64 / 4,
            cells,
        }
    }

    pub(super) fn from(&self, offset: usize) -> &[Cell<u32>] {
        &self.cells[self.start + offset / 4..]
    }

    pub(super) fn address(&self, offset: usize) -> u64 {
        self.from(offset).as_ptr().expose_provenance() as u64
    }

    pub(super) fn get(&self, offset: usize) -> u64 {
        let words = &self.from(offset)[..2];
        u64::from(words[1].get()) << 32 | u64::from(words[0].get())
    }

    pub(super) fn set(&self, offset: usize, value: u64) {
        let words = &self.from(offset)[..2];
        words[0].set(value as u32);
        words[1].set((value >> 32) as u32);
    }
}
