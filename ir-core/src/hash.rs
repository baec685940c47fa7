//! The workspace's one hasher, for interning and for sparse facts.
//!
//! Never let the order of these maps reach output.

use std::hash::{BuildHasherDefault, Hasher};

/// `fxhash` with a final mix. Without one, keys that differ only in their high bits, as float
/// constants do, all land in one bucket.
#[derive(Clone, Default)]
pub struct FastHasher(fxhash::FxHasher64);

impl Hasher for FastHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.0.write_u32(word);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0.write_u64(word ^ (word >> 32));
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn finish(&self) -> u64 {
        let hash = self.0.finish();
        hash ^ (hash >> 32)
    }
}

/// A hash map with [`FastHasher`].
pub type FastMap<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<FastHasher>>;

/// A hash set with [`FastHasher`].
pub type FastSet<K> = std::collections::HashSet<K, BuildHasherDefault<FastHasher>>;
