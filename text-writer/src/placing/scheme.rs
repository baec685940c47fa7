//! The fixed places of what a language adds or moves.

use std::ops::Range;

use ir_core::hash::{FastMap, FastSet};
use ir_passes::references::{
    DEFAULT_COMPARISON_OFFSET, DEFAULT_ELEMENT_OFFSET, DEFAULT_ELEMENT_STRIDE,
};

use super::Binding;

/// Resources with no binding get one of these, which lie above the numbers that engines count up
/// from 0, and below those that they shift by 100.
const UNBOUND: Range<u32> = 64..100;

/// Where things go that the module gives no binding of their own. Each stays in its set.
///
/// The defaults share out the thousand bindings of WebGPU. For a resource at binding `b`:
///
/// | bindings | hold |
/// | --- | --- |
/// | 100 + 32 `b` + `e` | The sampler of element `e`. HLSL's shifts use these numbers, but HLSL has no combined samplers |
/// | 500 + `b` | Its sampler |
/// | 550 + `b` | A second sampler or other resource |
/// | 600 + 32 `b` + `e` | Element `e`, from 1 on |
/// | 999 | The push constants, in set 0 |
#[derive(Clone, Copy, Debug)]
pub struct Scheme {
    pub sampler_offset: u32,
    pub second_offset: u32,
    pub element_offset: u32,
    pub element_sampler_offset: u32,
    pub element_stride: u32,
    /// The highest binding that every device has.
    pub last: u32,
    /// Whether a sampler moves that is declared at the binding of any texture.
    pub parts_samplers_from_textures: bool,
}

impl Default for Scheme {
    fn default() -> Self {
        Self {
            sampler_offset: ir_passes::DEFAULT_SAMPLER_OFFSET,
            second_offset: DEFAULT_COMPARISON_OFFSET,
            element_offset: DEFAULT_ELEMENT_OFFSET,
            element_sampler_offset: 100,
            element_stride: DEFAULT_ELEMENT_STRIDE,
            last: 999,
            parts_samplers_from_textures: true,
        }
    }
}

/// A binding, and whether the scheme has room for it. If not, it is only where to start a search,
/// but files that search from one place mostly end at one.
pub(super) type Spot = (u32, bool);

impl Scheme {
    pub(super) fn push_constants(&self) -> Binding {
        Binding::new(0, self.last)
    }

    pub(super) fn shifted(&self, binding: u32, offset: u32) -> Spot {
        match binding.checked_add(offset).filter(|&it| it <= self.last) {
            Some(binding) => (binding, true),
            None => (self.spare(binding), false),
        }
    }

    pub(super) fn element(&self, binding: u32, element: u32, is_sampler: bool) -> Spot {
        let highest = self.element_offset.max(self.element_sampler_offset);
        let room = u64::from(self.last.saturating_sub(highest));
        let index = u64::from(binding) * u64::from(self.element_stride) + u64::from(element);
        let first = match is_sampler {
            true => self.element_sampler_offset,
            false => self.element_offset,
        };
        match index.checked_rem(room) {
            Some(wrapped) => (
                first + wrapped as u32,
                index < room && element < self.element_stride,
            ),
            None => (self.spare(binding), false),
        }
    }

    /// A binding near the end, where the scheme puts least.
    pub(super) fn spare(&self, binding: u32) -> u32 {
        self.last.saturating_sub(1 + binding % 97)
    }

    /// The name is all that two files can know a resource with no binding by.
    pub(super) fn unbound(name: &str) -> u32 {
        let mix = |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(u32::from(byte));
        UNBOUND.start + name.bytes().fold(0, mix) % UNBOUND.len() as u32
    }
}

/// Hands out the bindings that nothing has.
pub(super) struct FreeBindings {
    taken: FastSet<Binding>,
    last: u32,
    /// For each set that is full, how far the search past its end has come.
    overflow: FastMap<u32, u32>,
}

impl FreeBindings {
    pub(super) fn new(scheme: &Scheme, taken: impl Iterator<Item = Binding>) -> Self {
        Self {
            taken: taken.collect(),
            last: scheme.last,
            overflow: FastMap::default(),
        }
    }

    /// The first free binding from `start` up, or else down. Low numbers come last, since other
    /// stages declare those.
    pub(super) fn take(&mut self, start: Binding) -> Binding {
        let mut claim = |binding| {
            let place = Binding { binding, ..start };
            self.taken.insert(place).then_some(place)
        };
        let first = start.binding.min(self.last);
        if !self.overflow.contains_key(&start.set)
            && let Some(place) = (first..self.last)
                .chain((0..first).rev())
                .find_map(&mut claim)
        {
            return place;
        }
        let next = self.overflow.entry(start.set).or_insert(self.last);
        loop {
            *next = next.wrapping_add(1);
            if let Some(place) = claim(*next) {
                return place;
            }
        }
    }
}
