//! What lowering tells the checker: the meaning of each probe, and of each origin.

use ir_core::{Inst, Scope, Type, Value};

use crate::graph::Planes;
use crate::lower::Spacing;

/// An index into [`Plan::sites`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SiteId(pub(crate) u32);

/// An index into [`Plan::touches`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TouchId(pub(crate) u32);

/// How far apart two invocations are, or how far something has an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reach {
    Subgroup,
    Workgroup,
    Device,
}

impl Reach {
    pub(crate) const ALL: [Self; 3] = [Self::Subgroup, Self::Workgroup, Self::Device];

    /// `None` for a scope of one invocation.
    pub(crate) fn of(scope: Option<u64>) -> Option<Self> {
        match scope.map(|it| Scope(it as u32)) {
            Some(Scope::Invocation) => None,
            Some(Scope::Subgroup) => Some(Self::Subgroup),
            Some(Scope::Workgroup) => Some(Self::Workgroup),
            _ => Some(Self::Device),
        }
    }
}

/// The kinds of shared memory. Each is ordered by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Workgroup,
    Buffer,
    Image,
}

impl Class {
    pub(crate) const ALL: [Self; 3] = [Self::Workgroup, Self::Buffer, Self::Image];
}

/// What a barrier or an atomic orders.
#[derive(Clone, Copy)]
pub(crate) struct Semantics {
    pub(crate) reach: Option<Reach>,
    /// SPIR-V's memory semantics.
    pub(crate) bits: u32,
}

impl Semantics {
    const ACQUIRE: u32 = 0x2;
    const RELEASE: u32 = 0x4;
    /// `AcquireRelease` and `SequentiallyConsistent`.
    const BOTH: u32 = 0x18;
    pub(crate) const MAKE_AVAILABLE: u32 = 0x2000;
    pub(crate) const MAKE_VISIBLE: u32 = 0x4000;

    /// Older compilers give a fence only its kinds of memory.
    pub(crate) fn of_fence(self) -> Self {
        match self.bits & (Self::ACQUIRE | Self::RELEASE | Self::BOTH) {
            0 => Self {
                bits: self.bits | Self::BOTH,
                ..self
            },
            _ => self,
        }
    }

    fn covers(self, direction: u32, class: Class, reach: Reach) -> bool {
        let memory = match class {
            Class::Workgroup if reach == Reach::Device => 0,
            Class::Workgroup => 0x100,
            Class::Buffer => 0x40,
            Class::Image => 0x800,
        };
        self.bits & (direction | Self::BOTH) != 0
            && self.bits & memory != 0
            && self.reach >= Some(reach)
    }

    pub(crate) fn acquires(self, class: Class, reach: Reach) -> bool {
        self.covers(Self::ACQUIRE, class, reach)
    }

    pub(crate) fn releases(self, class: Class, reach: Reach) -> bool {
        self.covers(Self::RELEASE, class, reach)
    }
}

/// A load, a store or an atomic on memory that invocations share.
pub(crate) struct Touch {
    pub(crate) site: SiteId,
    pub(crate) class: Class,
    pub(crate) action: Action,
    pub(crate) home: Option<Home>,
    /// The offset and size of each word.
    pub(crate) pieces: Box<[(u32, u8)]>,
    /// Other workgroups can be ordered with it.
    pub(crate) is_shared: bool,
    /// It writes through to other workgroups, or reads what they wrote.
    pub(crate) is_coherent: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Load,
    Store,
    Atomic {
        reads: bool,
        /// The shader uses what it reads.
        is_used: bool,
        may_write: bool,
        /// For when it writes, and for when it does not.
        semantics: [Semantics; 2],
    },
}

impl Touch {
    pub(super) fn may_write(&self) -> bool {
        matches!(
            self.action,
            Action::Store
                | Action::Atomic {
                    may_write: true,
                    ..
                }
        )
    }

    /// The invocations for which it is atomic.
    pub(super) fn atomic_within(&self) -> Option<Reach> {
        match self.action {
            Action::Atomic { semantics, .. } => semantics[0].reach,
            Action::Load | Action::Store => None,
        }
    }
}

/// The variable that an access is sure to be in.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub(crate) variable: Value,
    pub(crate) need: Option<u32>,
    /// Its first byte in the workgroup's memory, or 0.
    pub(crate) start: u32,
    pub(crate) spacing: Spacing,
}

/// One step from a variable toward what is accessed.
#[derive(Clone, Copy)]
pub(crate) enum PathStep {
    Member(Type, u32),
    Index { count: Option<u32>, is_signed: bool },
}

/// What an undefined value must not reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sink {
    Branch,
    Address,
    Buffer,
    Image,
    Output,
}

/// Each variant lists the probe's arguments.
pub(crate) enum Probe {
    /// `region, first byte, end, indexes…`: an access is out of bounds.
    Bounds {
        site: SiteId,
        variable: Option<Value>,
        path: Box<[PathStep]>,
        writes: bool,
        is_in_buffer: bool,
        /// The path leads to just what is accessed, and not only to where the access starts from.
        is_whole: bool,
    },
    /// `region, x, y, z, layer, level, sample`: a texel is outside its image.
    Texel {
        site: SiteId,
        variable: Option<Value>,
        writes: bool,
    },
    /// `region, offset`, and then the words that it stores, or whether an atomic wrote.
    Touch(TouchId),
    /// `origin`: something depends on a value that is undefined or not finite.
    Use {
        site: SiteId,
        sink: Sink,
        variable: Option<Value>,
    },
    /// Such a value is stored in an output, which is a fault if it stays there.
    Output(SiteId),
    /// A fence, or a barrier that waits for the invocations within some reach.
    Barrier {
        site: SiteId,
        waits_for: Option<Reach>,
        semantics: Semantics,
    },
}

/// What makes values undefined or not finite. Each has a range of origins, and its variant says
/// what the place of an origin in that range is.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// A variable of the original module. The place is a word in it.
    Unset(Value),
    /// An `OpUndef`.
    Undef,
    /// 0 for a divisor of zero, and 1 for an overflow.
    Division(SiteId),
    /// Holds the width of the value. The place is the count, up to [`Source::MOST_DETAIL`].
    Shift(SiteId, u8),
    BitField(SiteId),
    /// Holds the width of the result, and whether it is signed.
    Conversion(SiteId, u8, bool),
    /// The lane that was asked for, up to [`Source::MOST_DETAIL`].
    InactiveLane(SiteId),
    /// Holds whether it was read, and not computed.
    NotFinite(SiteId, bool),
}

impl Source {
    pub(crate) const MOST_DETAIL: u32 = 128;
}

/// A part of workgroup memory that starts unset.
pub(crate) struct Unset {
    pub(crate) start: u32,
    pub(crate) words: u32,
    pub(crate) first_origin: u32,
}

pub(crate) struct Plan {
    pub(crate) planes: Planes,
    /// Each is an instruction of the original module, and then the calls that led to it.
    pub(crate) sites: Vec<Box<[Inst]>>,
    pub(crate) touches: Vec<Touch>,
    pub(crate) unset: Vec<Unset>,
    /// Each with its first origin.
    sources: Vec<(u32, Source)>,
    origin_count: u32,
    /// By class and reach: whether the shader can acquire what an atomic has read.
    pub(crate) listens: [[bool; 3]; 3],
    /// By class: whether anything in the shader acquires it. If not, no barrier orders it.
    pub(crate) acquires: [bool; 3],
}

impl Plan {
    pub(crate) fn new(planes: Planes) -> Self {
        Self {
            planes,
            sites: Vec::new(),
            touches: Vec::new(),
            unset: Vec::new(),
            sources: Vec::new(),
            origin_count: 0,
            listens: Default::default(),
            acquires: [false; 3],
        }
    }

    /// Gives a source so many origins, and returns the first. None is zero.
    pub(crate) fn add_source(&mut self, source: Source, count: u32) -> u32 {
        let first = self.origin_count.saturating_add(1);
        self.sources.push((first, source));
        self.origin_count = self.origin_count.saturating_add(count.max(1));
        first
    }

    /// The source of an origin, and the origin's place in its range.
    pub(super) fn source_of(&self, origin: u32) -> Option<(Source, u32)> {
        let after = self.sources.partition_point(|it| it.0 <= origin);
        let (first, source) = self.sources[after.checked_sub(1)?];
        Some((source, origin - first))
    }

    pub(super) fn touch(&self, id: TouchId) -> &Touch {
        &self.touches[id.0 as usize]
    }
}
