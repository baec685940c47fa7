//! The memory that native code keeps for itself: one frame for the thread, and one for each gang.
//! The constants are offsets in bytes.

use std::cell::Cell;

use crate::emit::single::REGISTERS;
use crate::machine::BLOCK;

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
    /// The varying registers of an image instruction. Between two calls `allocate` lets its
    /// arguments and the last one's results lie there, since no register is both.
    pub(in crate::native) const PASSED: u32 = EXCHANGE + 5 * super::BLOCK_BYTES;
    pub(in crate::native) const END: u32 = PASSED + super::REGISTERS as u32 * super::BLOCK_BYTES;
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
    /// In each frame, the rest of a line that is given to slots of 8 bytes, and of one for 32.
    partial: [[std::ops::Range<u32>; 2]; 2],
}

impl Layout {
    pub(super) fn new() -> Self {
        Self {
            thread: vec![0; thread::END as usize / 4],
            gang_bytes: 64,
            partial: [[0..0, 0..0], [gang::END..64, 0..0]],
        }
    }

    /// A slot of 8 bytes or 32, or else of whole lines of the cache.
    pub(super) fn slot(&mut self, frame: Frame, bytes: u32) -> Slot {
        if let Some((kind, size)) = [8, 32].into_iter().enumerate().find(|it| bytes <= it.1) {
            if self.partial[frame as usize][kind].is_empty() {
                let line = self.slot(frame, 64).offset;
                self.partial[frame as usize][kind] = line..line + 64;
            }
            let rest = &mut self.partial[frame as usize][kind];
            rest.start += size;
            return Slot {
                frame,
                offset: rest.start - size,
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
pub(crate) struct Words {
    cells: Box<[Cell<u32>]>,
    start: usize,
}

impl Words {
    pub(crate) fn new(bytes: usize) -> Self {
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

/// The uniform registers in a thread's frame.
pub(crate) fn uniforms(frame: &Words) -> &[Cell<u32>; REGISTERS] {
    frame
        .from(thread::UNIFORMS as usize)
        .first_chunk()
        .expect("the frame has them")
}

/// A varying register in a thread's frame.
pub(crate) fn varying(frame: &Words, number: u32) -> &[Cell<u32>; BLOCK] {
    frame
        .from((thread::PASSED + BLOCK_BYTES * number) as usize)
        .first_chunk()
        .expect("the frame has it")
}
