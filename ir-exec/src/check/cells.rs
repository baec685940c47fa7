//! The histories of the buffers and images that a run writes.
//!
//! A *cell* is 8 bytes, for the smallest part of a resource that the shader accesses. It holds the
//! one stamp that most histories come to, or else the place of a whole history.

use std::sync::{Mutex, MutexGuard};

use super::history::{Gap, History, Judge, Stamp};
use super::lock;
use super::plan::{Class, Plan};
use crate::runner::Setting;

/// The cells that threads take turns at, and that are made when the shader first comes to one.
const PAGE: usize = 1024;

#[derive(Default)]
struct Page {
    cells: Vec<u64>,
    /// For an image, a digest of what was last written to each texel.
    digests: Vec<u32>,
    histories: Vec<History>,
    free: Vec<usize>,
}

/// Memory that one resource has, or several that overlap.
struct Stretch {
    pages: Vec<Mutex<Page>>,
    /// A cell stands for two to the power of this many bytes. A texel counts as four.
    shift: u32,
}

/// Where a region lies among the stretches.
#[derive(Clone, Copy)]
struct Window {
    stretch: usize,
    start: usize,
}

#[derive(Default)]
pub(super) struct Cells {
    /// By region. One that nothing writes has none.
    windows: Vec<Option<Window>>,
    stretches: Vec<Stretch>,
}

/// A cell of some stretch.
#[derive(Clone, Copy)]
pub(super) struct CellId {
    stretch: usize,
    index: usize,
}

/// The cells of one region. It holds the page that it was last asked for, and so no thread may
/// have two.
pub(super) struct Cursor<'a> {
    stretch: &'a Stretch,
    window: Window,
    held: Option<(usize, MutexGuard<'a, Page>)>,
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
            let cells = texels.unwrap_or((end - first.start).div_ceil(1 << shift));
            let pages = (0..cells.div_ceil(PAGE))
                .map(|_| Mutex::default())
                .collect();
            all.stretches.push(Stretch { pages, shift });
        }
        all
    }

    /// The regions that the run may write.
    pub(super) fn regions(&self) -> impl Iterator<Item = usize> {
        (0..self.windows.len()).filter(|&it| self.windows[it].is_some())
    }

    #[inline]
    pub(super) fn of(&self, region: u32) -> Option<Cursor<'_>> {
        let window = (*self.windows.get(region as usize)?)?;
        Some(Cursor {
            stretch: &self.stretches[window.stretch],
            window,
            held: None,
        })
    }

    /// Frees the history of a cell, if one stamp can now stand for it.
    pub(super) fn condense(&self, id: CellId, condensed: impl Fn(&History) -> Option<Stamp>) {
        let page = &mut *lock(&self.stretches[id.stretch].pages[id.index / PAGE]);
        let cell = &mut page.cells[id.index % PAGE];
        let place = (*cell >> 1) as usize;
        if *cell & Stamp::FOREIGN != 0
            && let Some(stamp) = condensed(&page.histories[place])
        {
            *cell = stamp.0;
            page.free.push(place);
            if page.free.len() == page.histories.len() {
                (page.free, page.histories) = Default::default();
            }
        }
    }
}

impl Cursor<'_> {
    /// A cell stands for two to the power of this many bytes.
    #[inline]
    pub(super) fn shift(&self) -> u32 {
        self.stretch.shift
    }

    #[inline(always)]
    fn index(&self, offset: u32) -> usize {
        (self.window.start + offset as usize) >> self.stretch.shift
    }

    #[inline(always)]
    fn page(&mut self, index: usize) -> Option<&mut Page> {
        if self.held.as_ref().is_none_or(|it| it.0 != index / PAGE) {
            self.turn_to(index / PAGE);
        }
        self.held.as_mut().map(|it| &mut *it.1)
    }

    #[inline(never)]
    fn turn_to(&mut self, number: usize) {
        self.held = None;
        self.held = self.stretch.pages.get(number).map(|it| (number, lock(it)));
        if let Some((_, page)) = self.held.as_mut().filter(|it| it.1.cells.is_empty()) {
            page.cells = vec![0; PAGE];
        }
    }

    #[inline(always)]
    pub(super) fn cell(&mut self, offset: u32) -> Option<&mut u64> {
        let index = self.index(offset);
        self.page(index)?.cells.get_mut(index % PAGE)
    }

    pub(super) fn digest(&mut self, offset: u32) -> Option<&mut u32> {
        let index = self.index(offset);
        let digests = &mut self.page(index)?.digests;
        digests.resize(PAGE, 0);
        digests.get_mut(index % PAGE)
    }

    /// Adds an access to the cell of a byte, and gives an earlier one that it races with. A cell that
    /// comes to need a history goes on the list.
    pub(super) fn record(
        &mut self,
        judge: &Judge<'_>,
        offset: u32,
        (new, has_same_value): (Stamp, bool),
        grown: &mut Vec<CellId>,
    ) -> Option<(Stamp, Gap)> {
        let (stretch, index) = (self.window.stretch, self.index(offset));
        let page = self.page(index)?;
        let cell = &mut page.cells[index % PAGE];
        if *cell & Stamp::FOREIGN != 0 {
            return judge.record(
                &mut page.histories[(*cell >> 1) as usize],
                new,
                has_same_value,
            );
        } else if judge.format.can_merge(Stamp(*cell), new) {
            *cell = Stamp(*cell).then(new, has_same_value).0;
            return None;
        }
        let mut history = [Stamp(*cell), Stamp::NONE, Stamp::NONE];
        let race = judge.record(&mut history, new, has_same_value);
        *cell = history[0].0;
        if history[1] != Stamp::NONE {
            let place = page.free.pop().unwrap_or_else(|| {
                page.histories.push(history);
                page.histories.len() - 1
            });
            page.histories[place] = history;
            *cell = (place as u64) << 1 | Stamp::FOREIGN;
            grown.push(CellId { stretch, index });
        }
        race
    }
}
