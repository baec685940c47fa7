//! Counts what inlining would copy, before anything is copied.
//!
//! A few kilobytes of calls can stand for 2⁴⁰ instructions. Counting them takes one step for each
//! call.

use ir_core::conventions::{Call, CallGraph, named_functions};
use ir_core::{Function, IdMap, Inst, InstKind, Module, limits};

use crate::edit::copy_cost;

/// Inlining copies at most this many instructions, plus [`GROWTH`] times those of the module.
const ALLOWANCE: u64 = 1 << 18;
const GROWTH: u64 = 16;

/// The functions that can run, and what each costs to copy.
pub(super) struct Census {
    pub(super) graph: CallGraph,
    pub(super) is_root: IdMap<Function, bool>,
    costs: IdMap<Function, u64>,
}

/// What may still be copied.
pub(super) struct Budget {
    left: u64,
    /// The functions whose calls stay, since the module cannot take all that was chosen.
    too_costly: IdMap<Function, bool>,
}

impl Census {
    pub(super) fn of(module: &Module) -> Self {
        let (mut is_root, mut costs) = (IdMap::new(), IdMap::<Function, u64>::new());
        let roots = crate::dead::needed_functions(module);
        roots.iter().for_each(|&root| is_root[root] = true);
        let graph = CallGraph::search(roots, |function, calls| {
            let body = function.body(module).into_iter();
            for inst in body.flat_map(|it| module.walk(it)) {
                costs[function] += copy_cost(module, inst);
                calls.extend(named_functions(module, inst).map(|callee| Call { inst, callee }));
            }
        });
        Self {
            graph,
            is_root,
            costs,
        }
    }

    /// Asks `choose` only if inlining every call would be too much.
    pub(super) fn budget(
        &self,
        module: &Module,
        choose: &mut impl FnMut(&Module, Inst) -> bool,
    ) -> Budget {
        let functions = self.graph.callees_first().iter();
        let size: u64 = functions.map(|&it| self.costs[it]).sum();
        let room = u64::from(limits::ID_BOUND / 2).saturating_sub(size);
        let left = room.min(ALLOWANCE + GROWTH * size);
        let mut too_costly = IdMap::new();
        if self.copied(|_| true) > left {
            let mut chosen = IdMap::<Inst, bool>::new();
            for &Call { inst, .. } in self.graph.calls() {
                chosen[inst] = module.op(inst) == InstKind::Call.into() && choose(module, inst);
            }
            let is_chosen = |call: Call| chosen[call.inst];
            if self.copied(is_chosen) > left {
                too_costly = self.multiplying(is_chosen);
            }
        }
        Budget { left, too_costly }
    }

    /// The cost of all the copies.
    fn copied(&self, is_chosen: impl Fn(Call) -> bool) -> u64 {
        let sizes = self.graph.expanded_sizes(|it| self.costs[it], &is_chosen);
        let mut stays = self.is_root.clone();
        for &call in self.graph.calls() {
            stays[call.callee] |= !is_chosen(call);
        }
        let staying = self.graph.callees_first().iter().filter(|&&it| stays[it]);
        staying
            .map(|&it| sizes[it] - self.costs[it])
            .fold(0, u64::saturating_add)
    }

    /// The functions that have several calls, and are not tiny once their own calls are inlined.
    fn multiplying(&self, is_chosen: impl Fn(Call) -> bool) -> IdMap<Function, bool> {
        let sizes = self.graph.expanded_sizes(|it| self.costs[it], is_chosen);
        let (mut is_called, mut found) = (IdMap::new(), IdMap::new());
        for &Call { callee, .. } in self.graph.calls() {
            found[callee] =
                std::mem::replace(&mut is_called[callee], true) && sizes[callee] > GROWTH;
        }
        found
    }
}

impl Budget {
    pub(super) fn allows(&self, callee: Function) -> bool {
        !self.too_costly[callee]
    }

    /// `None` if there is not that much left. That can happen though all was counted, since a call
    /// may be chosen in a copy and not in the original.
    pub(super) fn spend(&mut self, cost: u64) -> Option<()> {
        self.left = self.left.checked_sub(cost)?;
        Some(())
    }
}
