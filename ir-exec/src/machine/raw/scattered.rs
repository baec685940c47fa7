//! Moves the elements of a block's lanes one by one, after one test of all their bounds. That is
//! faster than the gather instructions of AVX2, and serves every width.

use std::hint::black_box;

use bytemuck::Pod;

use super::{Elements, Isa, read, write};
use crate::alu::narrow::{IAdd, IMul, Or, UMin, Xor};
use crate::machine::arithmetic::on_pair;
use crate::machine::{BLOCK, Block, Chunk, Live};

/// An integer that a lane's word is loaded from and stored as.
pub(crate) trait Unit: Pod + Into<u32> {
    fn truncate(word: u32) -> Self;
    fn widen_all<I: Isa>(units: [Self; 8]) -> Chunk;
    fn truncate_all<I: Isa>(words: Chunk) -> [Self; 8];
}

macro_rules! units {
    ($($ty:ty: $widen:expr, $truncate:expr;)*) => {$(
        impl Unit for $ty {
            #[inline(always)]
            fn truncate(word: u32) -> Self {
                word as Self
            }

            #[inline(always)]
            fn widen_all<I: Isa>(units: [Self; 8]) -> Chunk {
                $widen(units)
            }

            #[inline(always)]
            fn truncate_all<I: Isa>(words: Chunk) -> [Self; 8] {
                $truncate(words)
            }
        }
    )*};
}

units! {
    u8: I::from_bytes, I::to_bytes;
    u16: I::from_shorts, I::to_shorts;
    u32: std::convert::identity, std::convert::identity;
}

impl<T: Pod> Elements<'_, T> {
    /// Puts each lane's distance from the start in `offsets`, and says whether the indexes of the
    /// live lanes are all below `count`. If so, no offset is past that of element `count - 1`.
    #[inline(always)]
    fn locate<I: Isa>(
        self,
        count: u32,
        (live, indexes, bias): (Live, &Block, u32),
        offsets: &Block,
    ) -> bool {
        let (last, mut outside) = (count.wrapping_sub(1), [0; 8]);
        for chunk in 0..4 {
            let mut wanted = on_pair::<I, IAdd>(indexes.0[chunk].get(), [bias; 8]);
            if live.bits != !0 {
                // An idle lane holds anything, and would miss the cache.
                wanted = I::blend(live.bits, chunk, wanted, [0; 8]);
            }
            let inside = on_pair::<I, UMin>(wanted, [last; 8]);
            outside = on_pair::<I, Or>(outside, on_pair::<I, Xor>(inside, wanted));
            offsets.0[chunk].set(on_pair::<I, IMul>(inside, [self.scale as u32; 8]));
        }
        // A lane is quicker to take from memory than from a vector.
        black_box(offsets);
        count != 0 && I::is_zero(outside)
    }

    /// Hands `take` an element for every lane, if those of the live lanes are all inside, and says if so.
    #[inline(always)]
    pub(crate) fn gather_block<I: Isa>(
        self,
        live: Live,
        indexes: &Block,
        bias: u32,
        take: impl Fn(usize, T),
    ) -> bool {
        let offsets = Block::default();
        let is_inside = self.locate::<I>(self.readable, (live, indexes, bias), &offsets);
        if is_inside {
            for lane in 0..BLOCK {
                let place = self.start.wrapping_add(offsets.lane(lane).get() as usize);
                // SAFETY: `locate` puts no place past the last element that can be read.
                take(lane, unsafe { read(place.cast()) });
            }
        }
        is_inside
    }

    /// Sets the elements of the live lanes, in order, if they are all inside, and says if so.
    #[inline(always)]
    pub(crate) fn scatter_block<I: Isa>(
        self,
        live: Live,
        indexes: &Block,
        value: impl Fn(usize) -> T,
    ) -> bool {
        let offsets = Block::default();
        let is_inside = self.locate::<I>(self.writable, (live, indexes, 0), &offsets);
        let store = |lane| {
            let place = self.start.wrapping_add(offsets.lane(lane).get() as usize);
            // SAFETY: `locate` puts no place past the last element that can be written.
            unsafe { write(place.cast(), value(lane)) }
        };
        match (is_inside, live.bits) {
            (true, u32::MAX) => (0..BLOCK).for_each(store),
            (true, _) => live.lanes().for_each(store),
            (false, _) => {}
        }
        is_inside
    }
}
