//! Which of a function's declarations each name means.

use super::Parser;
use crate::arena::Table;
use crate::diagnostic::Diagnostic;
use crate::tree::{Symbol, Tree, Variable, VariableKind};

pub(super) struct Scopes {
    meanings: Table<Symbol, Option<Variable>>,
    /// What each visible declaration has hidden.
    hidden: Vec<(Symbol, Option<Variable>)>,
    /// Ids follow the text, so a visible variable from this one on is of the innermost scope.
    first: Variable,
}

/// What to go back to when a scope closes.
#[derive(Clone, Copy)]
pub(super) struct Outer {
    hidden: usize,
    first: Variable,
}

impl Scopes {
    pub(super) fn new(tree: &Tree) -> Self {
        Self {
            meanings: Table::beside(&tree.symbols, None),
            hidden: Vec::new(),
            first: tree.variables.next_id(),
        }
    }

    #[inline]
    pub(super) fn meaning(&self, symbol: Symbol) -> Option<Variable> {
        self.meanings[symbol]
    }

    /// Opens a scope, whose first declaration would be `first`.
    pub(super) fn open(&mut self, first: Variable) -> Outer {
        Outer {
            hidden: self.hidden.len(),
            first: std::mem::replace(&mut self.first, first),
        }
    }

    pub(super) fn close(&mut self, outer: Outer) {
        for (symbol, meaning) in self.hidden.drain(outer.hidden..).rev() {
            self.meanings[symbol] = meaning;
        }
        self.first = outer.first;
    }
}

impl Parser<'_, '_> {
    /// Makes a variable visible, until the innermost scope closes.
    pub(super) fn bind(&mut self, variable: Variable) {
        let name = self.tree[variable].name;
        let earlier = self.scopes.meanings[name.symbol].replace(variable);
        self.scopes.hidden.push((name.symbol, earlier));
        if let Some(earlier) = earlier.filter(|&it| it >= self.scopes.first) {
            let earlier = &self.tree[earlier];
            let label = match earlier.kind {
                VariableKind::Parameter => "first declared here, as a parameter",
                _ => "first declared here",
            };
            let message = format!("`{}` is declared twice in one scope", self.text(name.span));
            let error = Diagnostic::error(name.span, message).with_label("declared again here");
            self.report
                .add(error.with_related(earlier.name.span, label));
        }
    }
}
