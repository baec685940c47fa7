//! The histories of the buffers and images that a run writes.
//!
//! A *cell* is 8 bytes, for the smallest part of a resource that the shader accesses. It holds the
//! one stamp that most histories come to, or else the place of a whole history.

use super::history::{Gap, History, Judge, Stamp};
use super::plan::{Class, Plan};
use crate::runner::Setting;

/// Memory that one resource has, or several that overlap.
struct Stretch {
    cells: Vec<u64>,
    /// A cell stands for two to the power of this many bytes. A texel counts as four.
    shift: u32,
    /// For an image, a digest of what was last written to each texel.
    digests: Vec<u32>,
}

/// Where a region lies among the stretches.
#[derive(Clone, Copy)]
pub(super) struct Window {
    stretch: usize,
    start: usize,
}

#[derive(Default)]
pub(super) struct Cells {
    /// By region. One that nothing writes has none.
    windows: Vec<Option<Window>>,
    stretches: Vec<Stretch>,
    histories: Vec<History>,
    free: Vec<usize>,
    /// The cells that have come to need a history since they were last condensed.
    grown: Vec<(usize, usize)>,
}

/// How a run may access a region.
#[derive(Clone, Copy)]
struct Usage {
    is_written: bool,
    /// The bits that the offset or the size of an access may have.
    grain: usize,
}

fn usages(plan: &Plan, setting: &Setting<'_>) -> Vec<Usage> {
    let unused = Usage {
        is_written: false,
        grain: 4,
    };
    // The last is for pointers that may lead to any buffer.
    let mut by_need = vec![unused; setting.spans.len() + 1];
    for touch in plan
        .touches
        .iter()
        .filter(|it| it.class != Class::Workgroup)
    {
        let need = touch.home.and_then(|it| it.need);
        let usage = &mut by_need[need.map_or(setting.spans.len(), |it| it as usize)];
        usage.is_written |= touch.may_write();
        usage.grain = (touch.pieces.iter()).fold(usage.grain, |all, it| all | usize::from(it.1));
    }
    let mut usages = vec![by_need[setting.spans.len()]; setting.resources.len()];
    for (&[first, count], own) in setting.spans.iter().zip(by_need) {
        for usage in &mut usages[first as usize..][..count as usize] {
            usage.is_written |= own.is_written;
            usage.grain |= own.grain;
        }
    }
    usages
}

impl Cells {
    pub(super) fn new(plan: &Plan, setting: &Setting<'_>) -> Self {
        let mut regions = Vec::new();
        for (number, (resource, usage)) in setting
            .resources
            .iter()
            .zip(usages(plan, setting))
            .enumerate()
        {
            if let Some(memory) = resource
                .memory
                .filter(|it| it.is_writable() && it.len() > 0)
            {
                regions.push((
                    memory.address()..memory.address() + memory.len(),
                    number,
                    usage,
                ));
            }
        }
        regions.sort_by_key(|it| it.0.start);
        let mut all = Self {
            windows: vec![None; setting.resources.len()],
            ..Self::default()
        };
        let mut rest = &regions[..];
        while let Some((first, number, _)) = rest.first() {
            let (mut end, mut count) = (first.end, 1);
            while let Some(next) = rest.get(count).filter(|it| it.0.start < end) {
                (end, count) = (end.max(next.0.end), count + 1);
            }
            let overlapping = rest.split_off(..count).unwrap_or_default();
            if !overlapping.iter().any(|it| it.2.is_written) {
                continue;
            }
            let (mut grain, stretch) = (0, all.stretches.len());
            for (range, number, usage) in overlapping {
                let start = range.start - first.start;
                grain |= start | usage.grain;
                all.windows[*number] = Some(Window { stretch, start });
            }
            let texels = setting.resources[*number]
                .layout
                .map(|it| it.texels_before(1) as usize);
            let shift = texels.map_or(grain.trailing_zeros(), |_| 2);
            // Pages of zeros cost nothing until the shader comes to them.
            all.stretches.push(Stretch {
                cells: vec![0; texels.unwrap_or((end - first.start).div_ceil(1 << shift))],
                shift,
                digests: vec![0; texels.unwrap_or(0)],
            });
        }
        all
    }

    #[inline]
    pub(super) fn window(&self, region: u32) -> Option<Window> {
        *self.windows.get(region as usize)?
    }

    /// The cells from a region's first byte on, and the shift that gives a byte's cell.
    pub(super) fn of_region(&mut self, region: u32) -> Option<(&mut [u64], u32)> {
        let window = self.window(region)?;
        let stretch = &mut self.stretches[window.stretch];
        Some((
            &mut stretch.cells[window.start >> stretch.shift..],
            stretch.shift,
        ))
    }

    pub(super) fn digest(&mut self, region: u32, offset: u32) -> Option<&mut u32> {
        let window = self.window(region)?;
        self.stretches[window.stretch]
            .digests
            .get_mut(offset as usize / 4)
    }

    /// Adds an access to some bytes, and gives an earlier one that it races with.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        judge: &Judge<'_>,
        window: Window,
        (offset, bytes): (u32, u8),
        new: Stamp,
        is_unchanged: impl Fn(u32, u32) -> bool,
    ) -> Option<(Stamp, Gap)> {
        let shift = self.stretches[window.stretch].shift;
        let (first, mut race) = ((window.start + offset as usize) >> shift, None);
        for part in 0..u32::from(bytes) >> shift {
            let index = first + part as usize;
            let cell = self.stretches[window.stretch].cells.get_mut(index)?;
            let old = Stamp(*cell);
            if old == Stamp::NONE {
                *cell = new.0;
            } else if judge.format.can_merge(old, new) {
                *cell = old.then(new, is_unchanged(part, shift)).0;
            } else {
                race = race.or(self.record_among_others(
                    judge,
                    (window.stretch, index),
                    new,
                    is_unchanged(part, shift),
                ));
            }
        }
        race
    }

    fn record_among_others(
        &mut self,
        judge: &Judge<'_>,
        (stretch, index): (usize, usize),
        new: Stamp,
        has_same_value: bool,
    ) -> Option<(Stamp, Gap)> {
        let cell = &mut self.stretches[stretch].cells[index];
        if *cell & Stamp::FOREIGN != 0 {
            return judge.record(
                &mut self.histories[(*cell >> 1) as usize],
                new,
                has_same_value,
            );
        }
        let mut history = [Stamp(*cell), Stamp::NONE, Stamp::NONE];
        let race = judge.record(&mut history, new, has_same_value);
        *cell = history[0].0;
        if history[1] != Stamp::NONE {
            let place = self.free.pop().unwrap_or_else(|| {
                self.histories.push(history);
                self.histories.len() - 1
            });
            self.histories[place] = history;
            *cell = (place as u64) << 1 | Stamp::FOREIGN;
            self.grown.push((stretch, index));
        }
        race
    }

    /// Frees the histories that one stamp can now stand for.
    pub(super) fn condense(&mut self, condensed: impl Fn(&History) -> Option<Stamp>) {
        for (stretch, index) in self.grown.drain(..) {
            let cell = &mut self.stretches[stretch].cells[index];
            let place = (*cell >> 1) as usize;
            if let Some(stamp) = condensed(&self.histories[place]) {
                *cell = stamp.0;
                self.free.push(place);
            }
        }
    }
}
