//! What a shader's barriers and atomics can order at all. A run follows no more than that.

use ir_core::conventions::Family;
use ir_core::hash::FastMap;
use ir_core::{ConstructKind, Inst, InstKind, Module, Opcode, StorageClass};

use crate::check::plan::{Class, Reach, Semantics};

pub(super) struct Survey {
    /// Those of each barrier and atomic, with its place in the code.
    semantics: Vec<(usize, Semantics)>,
    /// The atomics whose results are used. Each has the first place in the code that can follow it,
    /// and whether other workgroups can reach its memory.
    readers: FastMap<Inst, (usize, bool)>,
}

/// Those of a barrier or an atomic. A compare-and-exchange has a second, for when it does not write.
pub(super) fn semantics_of(module: &Module, inst: Inst) -> Option<[Semantics; 2]> {
    let known = |at| module.constant_bits(module.arg(inst, at));
    let at = |scope, bits| Semantics {
        reach: Reach::of(known(scope)),
        bits: known(bits).map_or(u32::MAX, |it| it as u32),
    };
    match module.op(inst).opcode()? {
        Opcode::MemoryBarrier => Some([at(0, 1).of_fence(); 2]),
        Opcode::ControlBarrier => Some([at(1, 2).of_fence(); 2]),
        Opcode::AtomicCompareExchange | Opcode::AtomicCompareExchangeWeak => {
            Some([at(1, 2), at(1, 3)])
        }
        opcode => (Family::of(opcode) == Family::Atomic).then(|| [at(1, 2); 2]),
    }
}

fn outermost_loop(module: &Module, inst: Inst) -> Option<Inst> {
    let around = |inst| module.parent_construct(module.block_of(inst)?);
    let constructs = std::iter::successors(around(inst), |it| around(it.inst(module)));
    let loops = constructs.filter(|it| matches!(it.kind(module), ConstructKind::Loop(_)));
    loops.last().map(|it| it.inst(module))
}

impl Survey {
    pub(super) fn of(module: &Module, code: &[Inst]) -> Self {
        let places = FastMap::from_iter(code.iter().copied().zip(0_usize..));
        let has_calls = code
            .iter()
            .any(|&it| module.op(it) == InstKind::Call.into());
        let is_atomic =
            |&inst: &Inst| module.op(inst).opcode().map(Family::of) == Some(Family::Atomic);
        let used = code
            .iter()
            .flat_map(|&it| module.args(it))
            .filter_map(|it| module.def_inst(it));
        let reader = |inst| {
            let place = if has_calls {
                0
            } else {
                places[&outermost_loop(module, inst).unwrap_or(inst)]
            };
            let class = module.storage_class(module.type_of(module.arg(inst, 0)));
            (inst, (place, class != Some(StorageClass::Workgroup)))
        };
        let all = code
            .iter()
            .enumerate()
            .filter_map(|(place, &inst)| Some(semantics_of(module, inst)?.map(|it| (place, it))));
        Self {
            semantics: all.flatten().collect(),
            readers: used.filter(is_atomic).map(reader).collect(),
        }
    }

    pub(super) fn any(&self, holds: impl Fn(Semantics) -> bool) -> bool {
        self.semantics.iter().any(|it| holds(it.1))
    }

    pub(super) fn is_used(&self, atomic: Inst) -> bool {
        self.readers.contains_key(&atomic)
    }

    /// Whether something can acquire, within this reach, what an atomic has read.
    pub(super) fn listens(&self, class: Class, reach: Reach) -> bool {
        let readers = self
            .readers
            .values()
            .filter(|it| it.1 || reach < Reach::Device);
        let Some(first) = readers.map(|it| it.0).min() else {
            return false;
        };
        // What is passed on within a wider reach is passed on within this one too.
        let covers = |it: Semantics, reach| it.acquires(class, reach) || it.releases(class, reach);
        let ends_here = |it| {
            covers(it, reach)
                && Reach::ALL
                    .get(reach as usize + 1)
                    .is_none_or(|&wider| !covers(it, wider))
        };
        let has_local_atomics = reach == Reach::Workgroup && self.readers.values().any(|it| !it.1);
        (self.any(ends_here) || has_local_atomics)
            && (self.semantics.iter())
                .any(|&(place, it)| place >= first && it.acquires(class, reach))
    }
}
