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

/// The invocations that must go through a loop, and all that follows it, together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Company {
    Subgroup,
    Workgroup,
    Batch,
}

#[derive(Clone, Copy)]
pub(crate) struct LoopFacts {
    pub(crate) source: Inst,
    /// The end of the loop that it lies in.
    outer: Option<Label>,
    /// The rest is the same for loops that lie in one another.
    pub(crate) waits: Waits,
    pub(crate) company: Company,
    /// A lane that is still in it has changed nothing of the caller's, so it could start again.
    pub(crate) has_left_no_trace: bool,
}

#[derive(Default)]
pub(crate) struct Loops {
    by_end: FastMap<Label, LoopFacts>,
    /// The most that any of them waits.
    pub(crate) waits: Waits,
    /// Whether a subgroup may need another to run before it can leave one of them.
    pub(crate) may_need_turns: bool,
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
        let (mut waits, mut has_written) = (Waits::Never, false);
        // The loops that are open, and all so far, each with the one around it.
        let (mut open, mut all) = (Vec::new(), Vec::new());
        // How many of them have been given their facts, and how many need each company but the least.
        let (mut settled, mut in_workgroup, mut in_batch) = (0, 0, 0);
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
            // GLSL lets a shader poll workgroup memory with no decoration to say so.
            let may_poll = !open.is_empty() && (reads || matches!(node.op, Op::Load(_)));
            if may_poll && owner() == Waits::OnItsWorkgroup {
                (loops.may_need_turns, in_workgroup) = (true, all.len());
            } else if waits == Waits::OnOtherWorkgroups {
                (loops.may_need_turns, in_batch) = (true, all.len());
            }
            match node.op {
                Op::Barrier => in_workgroup = all.len(),
                Op::Loop(end) => {
                    all.push((end, open.last().copied()));
                    open.push(end);
                    // What an earlier part of its nest needs, it needs too.
                    for count in [&mut in_workgroup, &mut in_batch]
                        .into_iter()
                        .filter(|it| **it > settled)
                    {
                        *count = all.len();
                    }
                }
                Op::Label(label) if open.pop_if(|it| *it == label).is_some() && open.is_empty() => {
                    let waits = std::mem::take(&mut waits);
                    loops.waits = loops.waits.max(waits);
                    loops
                        .by_end
                        .extend(all[settled..].iter().map(|&(end, outer)| {
                            let facts = LoopFacts {
                                source: sources[&end],
                                outer,
                                waits,
                                company: Company::Subgroup,
                                has_left_no_trace: !has_written,
                            };
                            (end, facts)
                        }));
                    settled = all.len();
                }
                _ => {}
            }
        }
        for (count, company) in [
            (in_workgroup, Company::Workgroup),
            (in_batch, Company::Batch),
        ] {
            for (end, _) in &all[..count] {
                loops
                    .by_end
                    .entry(*end)
                    .and_modify(|it| it.company = company);
            }
        }
        loops
    }

    pub(crate) fn ended_by(&self, end: Label) -> LoopFacts {
        self.by_end[&end]
    }

    /// The instruction of a loop, and then those of the loops around it.
    pub(crate) fn sources_from(&self, end: Label) -> impl Iterator<Item = Inst> {
        std::iter::successors(Some(self.ended_by(end)), |it| {
            Some(self.ended_by(it.outer?))
        })
        .map(|it| it.source)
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
