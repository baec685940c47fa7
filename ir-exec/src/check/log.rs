//! The faults of a run as it meets them: the first of each, and a count.

use ir_core::hash::FastMap;

use super::history::Gap;
use super::order::Id;
use super::plan::{SiteId, TouchId};
use crate::ImageLayout;
use crate::graph::ProbeId;

/// Faults past so many are not kept. Many of them make one finding.
const MOST_FAULTS: usize = 1 << 16;

/// What makes two faults the same while the shader runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Probe(ProbeId),
    /// With the first origin of the source.
    Use(ProbeId, u32),
    Race([TouchId; 2]),
}

/// One of the two accesses of a race.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) touch: TouchId,
    pub(super) invocation: Id,
    pub(super) writes: bool,
    /// It is a store that also stands for a load, or for a store of another value.
    pub(super) is_strict: bool,
}

pub(super) enum Fault {
    /// Of a probe of bounds, with its arguments.
    Bounds {
        probe: ProbeId,
        invocation: Id,
        args: Vec<u32>,
        bytes: usize,
        layout: Option<ImageLayout>,
    },
    Use {
        probe: ProbeId,
        site: SiteId,
        invocation: Id,
        origin: u32,
    },
    Race {
        /// The earlier first.
        sides: [Side; 2],
        gap: Gap,
        region: u32,
        /// In the buffer, or in the workgroup's memory.
        offset: u32,
        bytes: u8,
        layout: Option<ImageLayout>,
    },
    Barrier {
        site: SiteId,
        present: Id,
        absent: Id,
        /// How many of the workgroup came, and how many it has.
        counts: [usize; 2],
    },
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) faults: Vec<(Fault, u64)>,
    places: FastMap<Key, usize>,
}

impl Log {
    pub(super) fn add(&mut self, key: Key, count: usize, fault: impl FnOnce() -> Fault) {
        if let Some(&place) = self.places.get(&key) {
            self.faults[place].1 += count as u64;
        } else if self.faults.len() < MOST_FAULTS {
            self.places.insert(key, self.faults.len());
            self.faults.push((fault(), count as u64));
        }
    }
}
