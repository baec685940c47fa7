//! Which invocation each lane of a batch is.
//!
//! A batch is whole workgroups side by side, a tile of a picture, or a run of vertices. Its *unit*
//! of work is a workgroup, or else the batch itself.

use crate::graph::Input;
use crate::machine::{BLOCK, Machine, Register};

/// Enough lanes to hide the cost of an instruction, and few enough for the first-level cache.
pub(crate) const LANES: u32 = 512;

/// How many times as many workgroups a batch takes, when few lanes of each have work.
pub(crate) const WIDENING: u32 = 16;

const TILE_WIDTH: u32 = 32;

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
        block % 4 * 8 + quad % 4 * 2 + lane % 2,
        block / 4 * 4 + quad / 4 % 2 * 2 + lane / 2 % 2,
    ]
}

/// The place of the thing of this number in a grid whose first axis counts fastest.
fn unflatten(number: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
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
    /// The wider batch that the same code can run, if there is one.
    pub(crate) fn widened(self) -> Option<Self> {
        // The number of lanes is part of the address of a variable.
        let can_widen = self.units > 1 && self.private_bytes == 0;
        can_widen.then(|| Self {
            lanes: self.lanes * WIDENING,
            units: self.units * WIDENING,
            ..self
        })
    }

    fn grid(self, extent: [u32; 3]) -> [u32; 3] {
        match self.stage {
            Stage::Compute { .. } => extent,
            Stage::Fragment => [
                extent[0].div_ceil(TILE_WIDTH),
                extent[1].div_ceil(self.lanes / TILE_WIDTH),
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

    /// Sets the inputs of the batch that starts at unit `first`.
    pub(crate) fn place(
        self,
        machine: &mut Machine<'_>,
        inputs: &[(u8, Register)],
        extent: [u32; 3],
        first: u64,
    ) {
        let mut at = unflatten(first, self.grid(extent));
        let stride = match self.stage {
            Stage::Compute { stride, .. } => stride as usize,
            Stage::Fragment | Stage::Vertex => {
                at = self.origin(at);
                0
            }
        };
        for unit in 0..self.units as usize {
            for &(axis, register) in inputs {
                match register {
                    Register::Varying(number) => {
                        machine.lanes(number).fill(
                            unit * stride,
                            (unit + 1) * stride,
                            at[usize::from(axis)],
                        );
                    }
                    Register::Uniform(_) => machine.fill(register, |_| at[usize::from(axis)]),
                }
            }
            at[0] = at[0].wrapping_add(1);
            for axis in 0..2 {
                if at[axis] == extent[axis] {
                    (at[axis], at[axis + 1]) = (0, at[axis + 1].wrapping_add(1));
                }
            }
        }
    }

    fn origin(self, [x, y, _]: [u32; 3]) -> [u32; 3] {
        match self.stage {
            Stage::Fragment => [x * TILE_WIDTH, y * (self.lanes / TILE_WIDTH), 0],
            _ => [x * self.lanes, 0, 0],
        }
    }

    /// All that decides which lanes run in the batch that starts at unit `first`.
    pub(crate) fn room(self, extent: [u32; 3], first: u64) -> [u32; 2] {
        if let Stage::Compute { .. } = self.stage {
            return [
                (self.unit_count(extent) - first).min(self.units.into()) as u32,
                0,
            ];
        }
        let (origin, whole) = (
            self.origin(unflatten(first, self.grid(extent))),
            self.origin([1; 3]),
        );
        [0, 1].map(|axis| (extent[axis] - origin[axis]).min(whole[axis]))
    }

    /// A bit for each lane that runs, given the batch's [`Batch::room`].
    pub(crate) fn active(self, room: [u32; 2]) -> Vec<u32> {
        let runs = |lane: u32| match self.stage {
            Stage::Compute { size, stride, .. } => {
                lane / stride < room[0] && lane % stride < size.iter().product()
            }
            // A quad that is partly outside runs whole.
            Stage::Fragment => pixel(lane & !3)
                .into_iter()
                .zip(room)
                .all(|(at, room)| at < room),
            Stage::Vertex => lane < room[0],
        };
        let block = |first: u32| {
            (0..BLOCK as u32)
                .map(|lane| u32::from(runs(first + lane)) << lane)
                .sum()
        };
        (0..self.lanes).step_by(BLOCK).map(block).collect()
    }
}
