//! What the callers of a function must know of it.

use ir_core::hash::FastMap;

use super::graph::{Input, Output};
use crate::arena::{List, Pool, Table};
use crate::diagnostic::Severity;
use crate::tree::{Expr, Function, Tree, Variable};

/// Why something must be uniform.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub severity: Severity,
    /// The call of a builtin that it all starts from, in this function or in one that it calls.
    pub builtin: Expr,
    /// Whether the builtin needs it for an argument, rather than for its control flow.
    pub is_for_argument: bool,
    /// The branch nearest to the builtin, if there is one on the way from it.
    pub branch: Option<Expr>,
}

/// What an output depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    /// Set if it may not be uniform whatever the inputs are: see `Source::origin`.
    pub origin: Option<Expr>,
    pub inputs: List<Input>,
}

#[derive(Debug)]
pub(super) struct Summaries {
    needs_of: Table<Function, List<(Input, Need)>>,
    /// These two are worked out only where some need may depend on them.
    results: Table<Function, Option<Effect>>,
    pointees: FastMap<Variable, Effect>,
    needs: Pool<(Input, Need)>,
    pub inputs: Pool<Input>,
}

impl Summaries {
    pub(super) fn new(tree: &Tree<'_>) -> Self {
        Self {
            needs_of: Table::beside(&tree.functions, List::EMPTY),
            results: Table::beside(&tree.functions, None),
            pointees: FastMap::default(),
            needs: Pool::default(),
            inputs: Pool::default(),
        }
    }

    /// The inputs that must be uniform.
    pub(super) fn needs(&self, function: Function) -> &[(Input, Need)] {
        &self.needs[self.needs_of[function]]
    }

    pub(super) fn set_needs(&mut self, function: Function, needs: &[(Input, Need)]) {
        self.needs_of[function] = self.needs.add(needs.iter().copied());
    }

    pub(super) fn effect(&self, output: Output) -> Option<Effect> {
        match output.pointer {
            Some(pointer) => self.pointees.get(&pointer).copied(),
            None => self.results[output.function],
        }
    }

    pub(super) fn set_effect(&mut self, output: Output, effect: Effect) {
        match output.pointer {
            Some(pointer) => _ = self.pointees.insert(pointer, effect),
            None => self.results[output.function] = Some(effect),
        }
    }
}
