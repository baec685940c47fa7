//! Which invocation each lane of a batch is.
//!
//! A batch is whole workgroups side by side, a tile of a picture, or a run of vertices. Its *unit*
//! of work is a workgroup, or else the batch itself.

use std::ops::Range;

use crate::error::{Result, within};
use crate::graph::{Input, Lockstep};
use crate::machine::BLOCK;
use crate::{Invocation, limits};

/// Enough lanes to hide the cost of an instruction, and few enough for the first-level cache.
const LANES: u32 = 512;

/// How many times as many workgroups a batch takes, when few lanes of each have work.
pub(crate) const WIDENING: u32 = 16;

/// A tile is one row of blocks, so that it goes through each image in few and long stretches.
const TILE_HEIGHT: u32 = 4;

/// Past this many bytes of variables in a batch, fewer lanes do better.
const CACHED_BYTES: u64 = 1 << 20;
/// The bytes from one word of an invocation's own variables to the next.
pub(crate) const PRIVATE_GAP: u32 = 4 * BLOCK as u32;

/// How invocations are to be put together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grouping {
    pub(crate) lockstep: Lockstep,
    /// A power of two.
    pub(crate) subgroup_size: u32,
    /// The lanes in a unit of pixels or vertices, where they must be those of another batch.
    pub(crate) unit_lanes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// `stride` is the lanes that a workgroup takes: whole subgroups, if the shader can tell.
    Compute {
        size: [u32; 3],
        stride: u32,
        quads: Option<Quads>,
    },
    Fragment,
    Vertex,
}

/// Which invocations of a workgroup take derivatives together. They are four neighbouring lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quads {
    /// Those whose indexes follow one another.
    Linear,
    /// Those in a square of 2x2.
    Square,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Batch {
    pub(crate) stage: Stage,
    /// A whole number of blocks and of subgroups.
    pub(crate) lanes: u32,
    pub(crate) units: u32,
    pub(crate) subgroup_size: u32,
    /// The bytes of one invocation's variables, and of one workgroup's.
    pub(crate) private_bytes: u32,
    pub(crate) workgroup_bytes: u32,
}

/// A lane's pixel in its tile. Four lanes are a quad, and a block is 8x4 pixels.
fn pixel(lane: u32) -> [u32; 2] {
    let (quad, block) = (lane / 4, lane / BLOCK as u32);
    [
        block * 8 + quad % 4 * 2 + lane % 2,
        quad / 4 % 2 * 2 + lane / 2 % 2,
    ]
}

/// The place of the thing of this number in a grid whose first axis counts fastest.
fn unflatten(number: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    if number < width.into() {
        return [number as u32, 0, 0];
    }
    let row = number / u64::from(width);
    [
        number % u64::from(width),
        row % u64::from(height),
        row / u64::from(height),
    ]
    .map(|it| it as u32)
}

/// The place in its workgroup of the invocation in this lane of the workgroup's.
fn local_id(lane: u32, size: [u32; 3], quads: Option<Quads>) -> [u32; 3] {
    if quads != Some(Quads::Square) {
        return unflatten(lane.into(), size);
    }
    let [x, y, z] = unflatten((lane / 4).into(), [size[0] / 2, size[1] / 2, size[2]]);
    [2 * x + lane % 2, 2 * y + lane / 2 % 2, z]
}

impl Batch {
    pub(crate) fn new(
        stage: Stage,
        grouping: Grouping,
        private_bytes: u64,
        workgroup_bytes: u64,
    ) -> Result<Self> {
        let subgroup_size = grouping.subgroup_size;
        let (lanes, units) = match (stage, grouping.unit_lanes) {
            (Stage::Compute { stride, .. }, _) => {
                let fitting =
                    CACHED_BYTES / (private_bytes * u64::from(stride) + workgroup_bytes).max(1);
                let wanted = match grouping.lockstep {
                    Lockstep::Batch => LANES,
                    Lockstep::Block => BLOCK as u32,
                };
                let units = (wanted / stride).min(fitting as u32).max(1);
                (
                    (units * stride).next_multiple_of(subgroup_size.max(BLOCK as u32)),
                    units,
                )
            }
            (_, Some(lanes)) => (lanes, 1),
            _ if private_bytes * u64::from(LANES) > CACHED_BYTES => (128, 1),
            _ => (LANES, 1),
        };
        within(
            private_bytes * u64::from(lanes),
            limits::THREAD_BYTES,
            "bytes of variables for a thread",
        )?;
        Ok(Self {
            stage,
            lanes,
            units,
            subgroup_size,
            private_bytes: private_bytes as u32,
            workgroup_bytes: workgroup_bytes as u32,
        })
    }

    /// The bytes of its private memory, and of its workgroups'.
    pub(crate) fn memory_bytes(self) -> [usize; 2] {
        [
            self.private_bytes as usize * self.lanes as usize,
            self.workgroup_bytes as usize * self.units as usize,
        ]
    }

    /// The batch of one unit that the same code can run.
    pub(crate) fn narrowed(self) -> Self {
        let Stage::Compute { stride, .. } = self.stage else {
            return self;
        };
        Self {
            lanes: stride.next_multiple_of(self.subgroup_size.max(BLOCK as u32)),
            units: 1,
            ..self
        }
    }

    /// The wider batch that the same code can run, if there is one.
    pub(crate) fn widened(self) -> Option<Self> {
        // Its variables would not stay in the cache.
        let can_widen = self.units > 1 && self.private_bytes == 0;
        can_widen.then(|| Self {
            lanes: self.lanes * WIDENING,
            units: self.units * WIDENING,
            ..self
        })
    }

    pub(crate) fn tile_width(self) -> u32 {
        self.lanes / TILE_HEIGHT
    }

    fn grid(self, extent: [u32; 3]) -> [u32; 3] {
        match self.stage {
            Stage::Compute { .. } => extent,
            Stage::Fragment => [
                extent[0].div_ceil(self.tile_width()),
                extent[1].div_ceil(TILE_HEIGHT),
                1,
            ],
            Stage::Vertex => [extent[0].div_ceil(self.lanes), 1, 1],
        }
    }

    pub(crate) fn unit_count(self, extent: [u32; 3]) -> u64 {
        self.grid(extent)
            .into_iter()
            .map(u64::from)
            .fold(1, u64::saturating_mul)
    }

    /// What an input is in one lane, if it is the same in every batch.
    pub(crate) fn fixed_input(self, input: Input, lane: u32) -> Option<u32> {
        Some(match (input, self.stage) {
            (Input::Lane, _) => lane,
            (Input::PrivateStart, _) => {
                let block = BLOCK as u32;
                lane / block * block * self.private_bytes + lane % block * 4
            }
            (Input::GroupInBatch, Stage::Compute { stride, .. }) => lane / stride,
            (Input::LaneInGroup, Stage::Compute { stride, .. }) => lane % stride,
            (
                Input::Local(axis),
                Stage::Compute {
                    size,
                    stride,
                    quads,
                },
            ) => local_id(lane % stride, size, quads)[usize::from(axis)],
            (Input::Local(axis), Stage::Fragment) => pixel(lane)[usize::from(axis)],
            _ => return None,
        })
    }

    /// For each unit of the batch that starts at unit `first`: the place of its workgroup, or of
    /// its first pixel or vertex.
    pub(crate) fn places(self, extent: [u32; 3], first: u64) -> impl Iterator<Item = [u32; 3]> {
        let at = unflatten(first, self.grid(extent));
        let at = match self.stage {
            Stage::Compute { .. } => at,
            Stage::Fragment | Stage::Vertex => self.origin(at),
        };
        let next = move |&(mut at): &[u32; 3]| {
            at[0] = at[0].wrapping_add(1);
            for axis in 0..2 {
                if at[axis] == extent[axis] {
                    (at[axis], at[axis + 1]) = (0, at[axis + 1].wrapping_add(1));
                }
            }
            Some(at)
        };
        std::iter::successors(Some(at), next).take(self.units as usize)
    }

    /// The lanes that a unit takes.
    pub(crate) fn stride(self) -> u32 {
        match self.stage {
            Stage::Compute { stride, .. } => stride,
            Stage::Fragment | Stage::Vertex => self.lanes,
        }
    }

    /// The invocation in one lane of the batch that starts at unit `first`.
    pub(crate) fn invocation(self, extent: [u32; 3], first: u64, lane: u32) -> Invocation {
        let unit = first + u64::from(lane / self.stride());
        let place = self.places(extent, unit).next().unwrap_or_default();
        match self.stage {
            Stage::Compute {
                size,
                stride,
                quads,
            } => Invocation::Compute {
                workgroup: place,
                local: local_id(lane % stride, size, quads),
            },
            Stage::Fragment => {
                Invocation::Pixel([0, 1].map(|axis| place[axis] + pixel(lane)[axis]))
            }
            Stage::Vertex => Invocation::Vertex(place[0] + lane),
        }
    }

    fn origin(self, [x, y, _]: [u32; 3]) -> [u32; 3] {
        match self.stage {
            Stage::Fragment => [x * self.tile_width(), y * TILE_HEIGHT, 0],
            _ => [x * self.lanes, 0, 0],
        }
    }

    /// How much of a batch of the first of these units is to run: its workgroups, its pixels on each
    /// axis, or its vertices.
    fn coverage(self, extent: [u32; 3], Range { start: first, end }: Range<u64>) -> [u32; 2] {
        if let Stage::Compute { .. } = self.stage {
            return [(end - first).min(self.units.into()) as u32, 0];
        }
        let (origin, whole) = (
            self.origin(unflatten(first, self.grid(extent))),
            self.origin([1; 3]),
        );
        [0, 1].map(|axis| (extent[axis] - origin[axis]).min(whole[axis]))
    }

    fn runs(self, lane: u32, coverage: [u32; 2]) -> bool {
        match self.stage {
            Stage::Compute { size, stride, .. } => {
                lane / stride < coverage[0] && lane % stride < size.iter().product()
            }
            // A quad that is partly outside runs whole.
            Stage::Fragment => pixel(lane & !3)
                .into_iter()
                .zip(coverage)
                .all(|(at, end)| at < end),
            Stage::Vertex => lane < coverage[0],
        }
    }
}

/// The lanes that start a batch. Most batches have those of the one before.
#[derive(Default)]
pub(crate) struct StartingLanes {
    coverage: Option<[u32; 2]>,
    blocks: Vec<u32>,
}

impl StartingLanes {
    /// A bit for each lane that runs, in a batch of the first of these units.
    pub(crate) fn of(&mut self, batch: Batch, extent: [u32; 3], units: Range<u64>) -> &[u32] {
        let coverage = batch.coverage(extent, units);
        if self.coverage.replace(coverage) != Some(coverage) {
            let block = |first: u32| {
                (0..BLOCK as u32)
                    .map(|lane| u32::from(batch.runs(first + lane, coverage)) << lane)
                    .sum()
            };
            self.blocks = (0..batch.lanes).step_by(BLOCK).map(block).collect();
        }
        &self.blocks
    }
}
