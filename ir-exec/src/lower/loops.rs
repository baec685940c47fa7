//! What a run must know of each loop, to decide what to do when it pauses there.

use ir_core::conventions::MemoryOperands;
use ir_core::hash::FastMap;
use ir_core::{Annotated, AnnotationKind, Decoration, Inst, MemoryAccess, Module};

use crate::graph::{Analysis, Graph, Label, Level, Op, Texel};
use crate::machine::regions;

/// Whose progress a loop may be waiting for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Waits {
    #[default]
    Never,
    OnItsWorkgroup,
    OnOtherWorkgroups,
}

/// Loops that lie in one another have the same facts.
#[derive(Clone, Copy)]
pub(crate) struct LoopFacts {
    pub(crate) source: Inst,
    pub(crate) waits: Waits,
    /// A batch that is still in it has changed nothing of the caller's, so it could start again.
    pub(crate) has_left_no_trace: bool,
}

#[derive(Default)]
pub(crate) struct Loops {
    by_end: FastMap<Label, LoopFacts>,
    /// The most that any of them waits.
    pub(crate) waits: Waits,
}

impl Loops {
    /// `sources` gives the instruction of each loop of the graph.
    pub(super) fn of(
        module: &Module,
        code: &[Inst],
        sources: Vec<(Label, Inst)>,
        graph: &Graph,
        analysis: &Analysis,
    ) -> Self {
        let mut loops = Self::default();
        if sources.is_empty() {
            return loops;
        }
        let (sources, polls) = (FastMap::from_iter(sources), can_poll(module, code));
        let (mut nest, mut waits, mut has_written) = (Vec::new(), Waits::Never, false);
        for node in analysis.order.iter().map(|&id| &graph[id]) {
            let owner = || match graph.constant(node.args[0]) {
                Some(regions::PRIVATE | regions::TABLES) => Waits::Never,
                Some(regions::WORKGROUP) => Waits::OnItsWorkgroup,
                _ => Waits::OnOtherWorkgroups,
            };
            let (reads, writes) = match node.op {
                Op::Atomic(..) => (node.results().any(|it| analysis.uses(it) > 0), true),
                Op::Load(_) | Op::Texel(Texel::Fetch) => (polls, false),
                Op::Store(_) | Op::Texel(Texel::Write) => (false, true),
                _ => (false, false),
            };
            has_written |= writes && owner() == Waits::OnOtherWorkgroups;
            if reads && node.level > Level::BATCH {
                waits = waits.max(owner());
            }
            match node.op {
                Op::Loop(end) => nest.push(end),
                Op::Label(label) if nest.first() == Some(&label) => {
                    let waits = std::mem::take(&mut waits);
                    loops.waits = loops.waits.max(waits);
                    loops.by_end.extend(nest.drain(..).map(|end| {
                        let (source, has_left_no_trace) = (sources[&end], !has_written);
                        (
                            end,
                            LoopFacts {
                                source,
                                waits,
                                has_left_no_trace,
                            },
                        )
                    }));
                }
                _ => {}
            }
        }
        loops
    }

    pub(crate) fn ended_by(&self, end: Label) -> LoopFacts {
        self.by_end[&end]
    }
}

/// Whether a plain read in the module is meant to see what another invocation has just written.
fn can_poll(module: &Module, code: &[Inst]) -> bool {
    let is_coherent = |target: Annotated| {
        module.annotations(target).iter().any(|it| {
            matches!(
                it.kind(),
                AnnotationKind::Decoration(Decoration::Coherent | Decoration::Volatile)
            )
        })
    };
    let asks_for_fresh = |&inst: &Inst| {
        let read = MemoryOperands::of(module, inst).read;
        read.contains(MemoryAccess::Volatile) || read.contains(MemoryAccess::NonPrivatePointer)
    };
    module.variables().any(|it| is_coherent(it.into()))
        || module.all_types().any(|it| is_coherent(it.into()))
        || module.memory_model().1 == ir_core::MemoryModel::Vulkan
            && code.iter().any(|&it| reads_image(module, it))
        || code.iter().any(asks_for_fresh)
}

/// Under Vulkan's memory model, only its own operands say that a read of an image is coherent.
fn reads_image(module: &Module, inst: Inst) -> bool {
    module.op(inst).opcode() == Some(ir_core::Opcode::ImageRead)
}
