//! The lane graph: a shader as one list of SSA operations on 32-bit words.
//!
//! Vectors, structs and pointers have been taken apart, and a 64-bit number is two words. Control
//! flow is labels and forward jumps, inside loops that nest. Lanes that jump wait at the label
//! while the others go on, so lanes meet again at the first label that they have in common.

mod analysis;
mod build;
mod divide;
mod shadow;
mod simplify;

use std::ops::{Index, Range};

use ir_core::hash::FastMap;
use smallvec::SmallVec;

pub(crate) use self::analysis::{Analysis, moves};
pub(crate) use self::build::Builder;
pub(crate) use self::divide::Sign;
pub(crate) use self::shadow::{Planes, with_shadows};
use crate::alu::Alu;

/// One word for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Word(u32);

/// A node. Ids rise in the order in which nodes were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

/// A place that jumps go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label(u32);

/// A place where a run shows lanes to its watcher. It is an index into the shader's probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ProbeId(pub(crate) u32);

macro_rules! indexes {
    ($($id:ty),*) => {$(
        impl $id {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indexes!(Word, NodeId, Label, ProbeId);

impl Label {
    /// The end of the shader. Lanes that jump here are done.
    pub(crate) const END: Self = Self(0);
}

/// How deep in loops something stands. It is computed once for each pass through that loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Level(pub(crate) u32);

impl Level {
    /// Before a thread's first batch.
    pub(crate) const SETUP: Self = Self(0);
    /// In each batch, outside the shader's loops.
    pub(crate) const BATCH: Self = Self(1);
}

/// The lanes that run in lockstep, for which a graph is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lockstep {
    /// A whole batch, as in the interpreter.
    #[default]
    Batch,
    /// One block, as in native code.
    Block,
}

impl Lockstep {
    /// The lanes in the runs that [`Shape::Step`] speaks of.
    pub(crate) fn run(self) -> u32 {
        match self {
            Self::Batch => 8,
            Self::Block => 32,
        }
    }

    /// What is the same in each block is uniform, where a block runs alone.
    fn sharpen(self, shape: Shape) -> Shape {
        match (self, shape) {
            (Self::Block, Shape::Step(0)) => Shape::Uniform,
            _ => shape,
        }
    }
}

/// What is known about how a word differs between the lanes that run in lockstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// It is the same in all, and is stored once.
    Uniform,
    /// In each aligned [run](Lockstep::run) of lanes it rises by this much from one lane to the next.
    Step(u32),
    Varying,
}

/// A word that comes from outside the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// The lane's number in the batch.
    Lane,
    /// Which of the batch's workgroups the lane is in.
    GroupInBatch,
    /// The lane's number in its workgroup.
    LaneInGroup,
    /// Where the lane's own variables start in the batch's private memory.
    PrivateStart,
    /// The lane's place on this axis of its workgroup or tile.
    Local(u8),
    /// The place on this axis of the lane's workgroup, or of the batch's first pixel or vertex.
    Place(u8),
    /// How many workgroups, pixels or vertices there are on this axis.
    Extent(u8),
    /// The region of the first buffer of a descriptor, by its place among those that are used.
    FirstRegion(u32),
    /// How many buffers that descriptor has.
    RegionCount(u32),
}

impl Input {
    /// Whether it is the same for every invocation of a run.
    pub(crate) fn is_fixed_for_run(self) -> bool {
        matches!(
            self,
            Self::Extent(_) | Self::FirstRegion(_) | Self::RegionCount(_)
        )
    }
}

/// Something to ask of a buffer, an image or a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Measure {
    Bytes,
    Side(u8),
    Layers,
    Levels,
    Samples,
    /// How many its format has.
    Components,
    LodBias,
    MinLod,
    MaxLod,
    MixesLevels,
    /// Whether it magnifies and minifies alike.
    HasOneFilter,
}

/// An operation on an image. Those that read it yield four components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Texel {
    /// `image, x, y, z, layer, level, sample`
    Fetch,
    /// The same, and then four components.
    Write,
    /// `image, sampler, u, v, w, level of detail, layer, depth`, and three offsets. `gathers` names
    /// the component to take from each of four texels.
    Sample { compares: bool, gathers: Option<u8> },
}

/// The constant part of an address. The arguments `region, base, index` give the rest: the place
/// is `base + offset + index * scale`, and is out of bounds unless `index < limit`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) offset: u32,
    pub(crate) scale: u32,
    pub(crate) limit: u32,
    pub(crate) bytes: u8,
}

/// What an atomic operation puts in place of the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Update {
    Keep,
    Replace,
    /// The first value, if the old one equals the second.
    ReplaceIfEqual,
    Combine(Alu),
    /// As `Combine`, on half floats.
    CombineHalves(Alu),
}

/// Which lanes of a cluster a lane's result covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Span {
    All,
    Inclusive,
    Exclusive,
}

/// An operation across the active lanes of each cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Across {
    /// The lowest active lane's number in the cluster.
    First,
    /// `condition`: this word of the lanes' bits.
    Ballot(u8),
    /// `value, lane`
    Shuffle,
    /// `value, identity`, of one word each or of two.
    Scan(Alu, Span),
    /// `value`: the difference between two lanes of a quad.
    Derivative { is_vertical: bool, is_fine: bool },
}

/// Sets or asks for the shadow of a word. [`with_shadows`] turns these into arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shadowing {
    /// `value, origin`: the value, which is undefined where the origin is not zero.
    Spoil,
    /// `value, is_not_finite, origin`: the value. If no operand of it was the cause that it is not
    /// finite, then this origin is.
    Blame,
    /// `value`: why it is undefined, or zero.
    WhyUndefined,
    /// `value`: why it is not finite, or zero.
    WhyNotFinite,
}

/// What a node does. Each variant lists its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(u32),
    Input(Input, Shape),
    Alu(Alu),
    /// Arguments and result are pairs of words, low word first.
    Wide(Alu),
    /// `region, level`
    Measure(Measure),
    Texel(Texel),
    /// `region, base, index`
    Load(Access),
    /// `region, base, index, value`
    Store(Access),
    /// `region, base, index, values…`: yields the old value.
    Atomic(Access, Update),
    /// Orders memory accesses between threads.
    Fence,
    /// No lane passes until its whole workgroup is here.
    Barrier,
    Shadowing(Shadowing),
    /// `condition, arguments…`: shows the run's watcher the lanes whose condition holds.
    Probe(ProbeId),
    /// Holds the size of a cluster, which is a power of two up to 128.
    Across(Across, u8),
    /// `condition?, arguments…`: lanes whose condition equals `when` go to the label.
    Jump {
        label: Label,
        when: Option<bool>,
    },
    /// Its results are the arguments of the jumps to it.
    Label(Label),
    /// `first values…`: starts the loop that this label ends. Its results are the loop's variables.
    Loop(Label),
    /// `next values…`: starts again the loop that this label ends.
    Repeat(Label),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) op: Op,
    pub(crate) args: SmallVec<[Word; 4]>,
    pub(crate) level: Level,
    results: Range<u32>,
}

impl Node {
    pub(crate) fn results(&self) -> impl ExactSizeIterator<Item = Word> + Clone + use<> {
        self.results.clone().map(Word)
    }

    pub(crate) fn result(&self) -> Word {
        Word(self.results.start)
    }

    /// The arguments that a `Jump`, `Loop` or `Repeat` passes on.
    pub(crate) fn passed(&self) -> &[Word] {
        let conditional = matches!(self.op, Op::Jump { when: Some(_), .. });
        &self.args[usize::from(conditional)..]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct LabelData {
    pub(crate) level: Level,
    pub(crate) jumps: SmallVec<[NodeId; 2]>,
    /// Its `Label` node, unless it turned out not to be needed.
    pub(crate) node: Option<NodeId>,
    /// The `Loop` and `Repeat` nodes of the loop that it ends.
    pub(crate) header: Option<NodeId>,
    pub(crate) repeat: Option<NodeId>,
}

impl LabelData {
    fn at(level: Level) -> Self {
        Self {
            level,
            jumps: SmallVec::new(),
            node: None,
            header: None,
            repeat: None,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(crate) lockstep: Lockstep,
    pub(crate) nodes: Vec<Node>,
    pub(crate) labels: Vec<LabelData>,
    /// The nodes in the order in which they run: the setup, then the batch.
    pub(crate) order: Vec<NodeId>,
    /// The node that yields each word.
    definitions: Vec<NodeId>,
    /// The most that each input can be.
    input_bounds: FastMap<Word, u32>,
}

impl Graph {
    pub(crate) fn word_count(&self) -> usize {
        self.definitions.len()
    }

    pub(crate) fn definition(&self, word: Word) -> NodeId {
        self.definitions[word.index()]
    }

    pub(crate) fn constant(&self, word: Word) -> Option<u32> {
        match self[word].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The results of a label's node.
    pub(crate) fn params(&self, label: Label) -> impl Iterator<Item = Word> + Clone + use<> {
        let node = self[label].node.map(|node| self[node].results());
        node.into_iter().flatten()
    }

    /// The `Loop` node of the loop that a label ends.
    pub(crate) fn header(&self, label: Label) -> &Node {
        &self[self[label].header.expect("the label ends a loop")]
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

/// The node that yields the word.
impl Index<Word> for Graph {
    type Output = Node;

    fn index(&self, word: Word) -> &Node {
        &self[self.definition(word)]
    }
}

impl Index<Label> for Graph {
    type Output = LabelData;

    fn index(&self, label: Label) -> &LabelData {
        &self.labels[label.index()]
    }
}
