//! What the scheduler asks of a back end.

use std::hash::Hasher;
use std::ops::Range;

use ir_core::hash::FastHasher;

use crate::Resource;
use crate::graph::{Input, Label};
use crate::watch::Observer;

/// Runs batches on one thread, one at a time.
pub(crate) trait Runner {
    /// Makes ready a batch of the first of these units, as many as it holds. The last batch must
    /// have ended.
    fn begin(&mut self, units: Range<u64>);

    /// Runs the batch to its end, or until an invocation has taken more than `allowance` steps
    /// since it began.
    fn resume(&mut self, allowance: u64) -> Option<Pause>;

    /// A number that is the same at two pauses if the registers are, and else hardly ever.
    fn digest(&self) -> u64;

    /// What the batch has cost so far, if the back end counts that.
    fn effort(&self) -> Effort {
        Effort::default()
    }
}

/// Where a batch has stopped, to go on later.
#[derive(Clone, Copy)]
pub(crate) struct Pause {
    /// The end of the loop that was about to repeat.
    pub(crate) end: Label,
    /// A lane that is in that loop.
    pub(crate) lane: u32,
    /// No lane has gone on past that loop.
    pub(crate) is_in_lockstep: bool,
}

pub(crate) fn digest(words: impl Iterator<Item = u32>) -> u64 {
    let mut hasher = FastHasher::default();
    words.for_each(|it| hasher.write_u32(it));
    hasher.finish()
}

/// What a batch has cost the interpreter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    /// Iterations of loops.
    pub(crate) steps: u64,
    /// The sum over those steps of the lanes that were active, or of somewhat more.
    pub(crate) lanes: u64,
    /// About how many times an instruction has run on a block.
    pub(crate) work: u64,
}

/// What is the same for all batches of a run.
pub(crate) struct Setting<'a> {
    pub(crate) extent: [u32; 3],
    /// By region. A runner adds its own private and workgroup memory.
    pub(crate) resources: Vec<Resource<'a>>,
    /// For each need, its first resource and how many it has.
    pub(crate) spans: Vec<[u32; 2]>,
    /// What the shader's probes report to.
    pub(crate) observer: Option<&'a Observer<'a>>,
}

impl<'a> Setting<'a> {
    /// What an input is, if it is the same for the whole run.
    pub(crate) fn input(&self, input: Input) -> Option<u32> {
        match input {
            Input::Extent(axis) => Some(self.extent[usize::from(axis)]),
            Input::FirstRegion(need) => Some(self.spans[need as usize][0]),
            Input::RegionCount(need) => Some(self.spans[need as usize][1]),
            _ => None,
        }
    }

    /// The resources of a runner that has this private and workgroup memory.
    pub(crate) fn resources_with(&self, [private, shared]: [&'a mut [u8]; 2]) -> Vec<Resource<'a>> {
        use crate::machine::regions::{PRIVATE, WORKGROUP};
        let mut resources = self.resources.clone();
        resources[PRIVATE as usize] = Resource::buffer(private);
        resources[WORKGROUP as usize] = Resource::buffer(shared);
        resources
    }
}
