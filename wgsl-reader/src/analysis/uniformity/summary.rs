//! What the callers of a function must know of it.

use super::graph::Input;
use crate::arena::{List, Pool, Table};
use crate::diagnostic::Severity;
use crate::tree::{Expr, Function, Tree};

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

/// What a function's result depends on, or what it leaves behind a pointer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    /// The position of the pointer parameter, or `None` for the result.
    pub pointer: Option<u8>,
    /// Set if it may not be uniform whatever the inputs are: see `Source::origin`.
    pub origin: Option<Expr>,
    pub inputs: List<Input>,
}

#[derive(Debug)]
pub(super) struct Summaries {
    needs_of: Table<Function, List<(Input, Need)>>,
    /// Worked out only for a function on whose effects some need depends.
    effects_of: Table<Function, Option<List<Effect>>>,
    needs: Pool<(Input, Need)>,
    effects: Pool<Effect>,
    pub inputs: Pool<Input>,
}

impl Summaries {
    pub(super) fn new(tree: &Tree<'_>) -> Self {
        Self {
            needs_of: Table::beside(&tree.functions, List::EMPTY),
            effects_of: Table::beside(&tree.functions, None),
            needs: Pool::default(),
            effects: Pool::default(),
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

    pub(super) fn effects(&self, function: Function) -> Option<&[Effect]> {
        self.effects_of[function].map(|list| &self.effects[list])
    }

    /// One of the effects of a function whose effects are known.
    pub(super) fn effect(&self, function: Function, index: usize) -> Effect {
        self.effects(function).unwrap_or_default()[index]
    }

    pub(super) fn set_effects(&mut self, function: Function, effects: &[Effect]) {
        self.effects_of[function] = Some(self.effects.add(effects.iter().copied()));
    }
}
