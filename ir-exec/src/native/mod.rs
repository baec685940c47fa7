//! The native back end, for x86-64 with AVX-512 or AVX2.
//!
//! A *gang* is a block of 32 lanes that runs the whole shader alone, and is also a subgroup. Its
//! words lie in two or four vector registers, each a *part*. A uniform word is a scalar.
//!
//! | step | does |
//! | --- | --- |
//! | `translate` | Expands each node of the graph into a `listing`, with the `builder` and the `templates` |
//! | `tidy` | Drops what is unused, and orders and merges the rest |
//! | `allocate` | Gives each variable a register or a slot in a `frame` |
//! | `encode` | Makes the machine code |
//! | `runner` | Runs it. What has no template calls a routine of `images`, or a kernel of the interpreter |

mod allocate;
mod builder;
mod by_lanes;
mod encode;
pub(crate) mod frame;
mod functions;
pub(crate) mod images;
mod listing;
mod loans;
mod runner;
mod scalars;
mod spans;
mod templates;
#[cfg(all(test, unix))]
mod tests;
mod tidy;
mod translate;
mod vector_ops;
mod vectors;
mod wide;

use memmap2::{Mmap, MmapMut};

use self::builder::Builder;
use self::encode::{Encoded, Entries};
use self::frame::{Frame, Layout};
use self::translate::{Callee, Given, Translation};
use crate::batch::Batch;
use crate::emit::single::REGISTERS;
use crate::error::{Result, unsupported, within};
use crate::graph::{Analysis, Graph, Label, Level};
use crate::lower::Lowered;
use crate::machine::{self, BLOCK};
use crate::runner::{Runner, Setting};
use crate::{Backend, Resource, limits};

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Isa {
    Avx2,
    Avx512,
}

macro_rules! has_features {
    ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
}

impl Isa {
    fn is_present(self) -> bool {
        has_features!("avx2" "fma" "f16c" "bmi1" "bmi2" "popcnt")
            && (self == Self::Avx2 || has_features!("avx512f" "avx512dq" "avx512bw" "avx512cd"))
    }

    /// The lanes in a part.
    fn lanes(self) -> usize {
        match self {
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }

    fn parts(self) -> usize {
        BLOCK / self.lanes()
    }

    fn vector_bytes(self) -> u32 {
        4 * self.lanes() as u32
    }
}

/// A shader as machine code.
pub(crate) struct Code {
    memory: Mmap,
    entries: Entries,
    layout: Layout,
    given: Vec<Given>,
    kernels: Vec<Callee>,
    routines: images::Routines,
    /// Gives the machine that runs those kernels its registers.
    registers: machine::Code,
    loops: Vec<Label>,
    /// Whether a gang that pauses lets the others run.
    takes_turns: bool,
    gangs: usize,
    memory_bytes: [usize; 2],
}

pub(crate) fn is_available() -> bool {
    Isa::Avx2.is_present()
}

pub(crate) fn compile(
    graph: &Graph,
    analysis: &Analysis,
    lowered: &Lowered,
    backend: Backend,
) -> Result<Code> {
    let wanted = [Isa::Avx512, Isa::Avx2]
        .into_iter()
        .skip(usize::from(backend == Backend::NativeAvx2));
    let Some(isa) = wanted.into_iter().find(|it| it.is_present()) else {
        return unsupported("native code on a processor without AVX2");
    };
    if lowered.batch.subgroup_size as usize > BLOCK {
        return unsupported("subgroups of more than 32 invocations as native code");
    }
    within(
        analysis.order.len() as u64,
        limits::NATIVE_OPERATIONS,
        "operations in native code",
    )?;
    let deepest = graph
        .nodes
        .iter()
        .map(|it| it.level)
        .max()
        .unwrap_or(Level::BATCH);
    within(
        (deepest.0 - Level::BATCH.0).into(),
        limits::NATIVE_LOOP_NESTING,
        "loops inside one another in native code",
    )?;

    let Translation {
        mut listing,
        mut layout,
        given,
        kernels,
        loops,
        has_barrier,
    } = translate::translate(graph, analysis, lowered, Builder::new(isa))?;
    tidy::tidy(&mut listing, isa);
    // Gangs that never take turns can share their slots, which then stay in the cache.
    let takes_turns = lowered.loops.may_need_turns;
    let frame = if has_barrier || takes_turns {
        Frame::Gang
    } else {
        Frame::Thread
    };
    let allocation = allocate::allocate(&listing, isa, &mut layout, frame);
    let Encoded { code, entries } = encode::encode(&listing, &allocation, isa, &mut layout, frame);
    Ok(Code {
        memory: executable(&code).or_else(|error| {
            unsupported(format_args!(
                "native code, since memory for it was refused: {error}"
            ))
        })?,
        entries,
        layout,
        given,
        kernels,
        routines: images::Routines::default(),
        registers: machine::Code {
            uniforms: vec![0; REGISTERS],
            varying_count: REGISTERS,
            ..machine::Code::default()
        },
        loops,
        takes_turns,
        gangs: lowered.batch.lanes as usize / BLOCK,
        memory_bytes: lowered.batch.memory_bytes(),
    })
}

/// Memory that was writable, and now is only executable.
fn executable(bytes: &[u8]) -> std::io::Result<Mmap> {
    let mut memory = MmapMut::map_anon(bytes.len())?;
    memory.copy_from_slice(bytes);
    memory.make_exec()
}

impl Code {
    fn address(&self, offset: usize) -> u64 {
        (self.memory.as_ptr().expose_provenance() + offset) as u64
    }

    pub(crate) fn frame_bytes(&self) -> usize {
        4 * self.layout.thread.len() + self.gangs * self.layout.gang_bytes as usize
    }

    pub(crate) fn runner<'a>(
        &'a self,
        batch: Batch,
        setting: &Setting<'a>,
        resources: Vec<Resource<'a>>,
    ) -> Box<dyn Runner + 'a> {
        Box::new(runner::Native::new(self, batch, setting, resources))
    }
}
