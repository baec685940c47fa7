//! What each name means outside functions. The parser has bound those that functions declare.

use ir_core::hash::FastSet;
use wgsl_lang::Predeclared;

use super::Checker;
use crate::arena::Table;
use crate::diagnostic::{Diagnostic, Report};
use crate::tree::{Expr, ExprKind, Global, GlobalKind, Ident, Span, Symbol, Tree, Variable};
use crate::types::Type;

#[derive(Clone, Copy, Debug)]
pub(super) enum Entity {
    Local(Variable),
    Global(Global),
    Predeclared(Predeclared),
    Unknown,
}

pub(super) struct Scope {
    /// Nothing stands for a name that no declaration has, until it is first looked up.
    entities: Table<Symbol, Option<Entity>>,
    /// The type that each struct or alias declares.
    pub types: Table<Global, Type>,
    /// The unknown names that have had their error.
    reported: FastSet<Symbol>,
}

/// The name that a declaration gives. An assertion gives none.
pub(super) fn declared_name(tree: &Tree<'_>, global: Global) -> Option<Ident> {
    match tree[global].kind {
        GlobalKind::Variable(it) => Some(tree[it].name),
        GlobalKind::Function(it) => Some(tree[it].name),
        GlobalKind::Struct(it) => Some(tree[it].name),
        GlobalKind::Alias(name, _) => Some(name),
        GlobalKind::ConstAssert(_) => None,
    }
}

impl Scope {
    pub(super) fn new(tree: &Tree<'_>, report: &mut Report) -> Self {
        let mut entities = Table::beside(&tree.symbols, None);
        for global in tree.globals.ids() {
            let Some(name) = declared_name(tree, global) else {
                continue;
            };
            let Some(Entity::Global(first)) = entities[name.symbol] else {
                entities[name.symbol] = Some(Entity::Global(global));
                continue;
            };
            if let Some(first) = declared_name(tree, first).filter(|_| !report.is_full()) {
                let message = format!("`{}` is declared twice", tree.name(name.symbol));
                report.add(
                    Diagnostic::error(name.span, message)
                        .with_related(first.span, "first declared here"),
                );
            }
        }
        Self {
            entities,
            types: Table::beside(&tree.globals, Type::ERROR),
            reported: FastSet::default(),
        }
    }

    /// The declaration at module scope that an expression names, if it is such a name.
    #[inline]
    pub(super) fn global_named(&self, kind: &ExprKind) -> Option<Global> {
        let &ExprKind::Name {
            symbol,
            local: None,
            ..
        } = kind
        else {
            return None;
        };
        match self.entities[symbol] {
            Some(Entity::Global(global)) => Some(global),
            _ => None,
        }
    }
}

impl Checker<'_, '_> {
    /// What an expression names. One that is no name gives `Unknown`.
    #[inline]
    pub(super) fn entity(&mut self, expr: Expr) -> Entity {
        match self.tree[expr].kind {
            ExprKind::Name {
                local: Some(local), ..
            } => Entity::Local(local),
            ExprKind::Name { symbol, .. } => {
                *self.scope.entities[symbol].get_or_insert_with(|| {
                    Predeclared::from_name(self.tree.name(symbol))
                        .map_or(Entity::Unknown, Entity::Predeclared)
                })
            }
            _ => Entity::Unknown,
        }
    }

    /// Where what an expression names is declared, if the program declares it.
    pub(super) fn declaration_span(&mut self, expr: Expr) -> Option<Span> {
        match self.entity(expr) {
            Entity::Local(local) => Some(self.tree[local].name.span),
            Entity::Global(global) => Some(declared_name(self.tree, global)?.span),
            _ => None,
        }
    }

    #[cold]
    pub(super) fn unknown_name(&mut self, symbol: Symbol, span: Span) {
        if self.report.is_full() || !self.scope.reported.insert(symbol) {
            return;
        }
        let tree = self.tree;
        let name = tree.name(symbol);
        let error = Diagnostic::error(span, format!("cannot find `{name}`"))
            .with_label("not declared in this scope");
        let locals = self.function.into_iter().flat_map(|function| {
            let function = &tree[function];
            function
                .parameters
                .chain(function.locals)
                .map(|it| tree[it].name)
        });
        if let Some(hidden) = locals.clone().find(|it| it.symbol == symbol) {
            let label = match hidden.span.start < span.start {
                true => "this one is not in scope there",
                false => "it is declared later, here",
            };
            return self.report.add(error.with_related(hidden.span, label));
        }
        let earlier = locals.filter(|it| it.span.start < span.start);
        let globals = tree.globals.ids().filter_map(|it| declared_name(tree, it));
        let declared = earlier.chain(globals).map(|it| tree.name(it.symbol));
        let candidates = declared.chain(Predeclared::names().map(|it| -> &str { it }));
        self.report.add(match super::habits::help_for(name) {
            Some(help) => error.with_help(help),
            None => error.with_suggestion(name, candidates),
        });
    }

    /// Refuses an expression that is not of the kind that its place takes.
    #[cold]
    pub(super) fn expected(&mut self, wanted: &str, expr: Expr) {
        let tree = self.tree;
        let found = match self.entity(expr) {
            Entity::Global(global) => match tree[global].kind {
                GlobalKind::Function(_) => "function",
                GlobalKind::Variable(_) => "value",
                _ => "type",
            },
            Entity::Predeclared(Predeclared::Function(_)) => "builtin function",
            Entity::Predeclared(Predeclared::AddressSpace(_)) => "address space",
            Entity::Predeclared(Predeclared::Access(_)) => "access mode",
            Entity::Predeclared(Predeclared::TexelFormat(_)) => "texel format",
            Entity::Predeclared(_) => "type",
            Entity::Local(_) | Entity::Unknown => "value",
        };
        let message = match tree[expr].kind {
            ExprKind::Name { symbol, .. } => format!(
                "expected {wanted}, found the {found} `{}`",
                tree.name(symbol)
            ),
            _ => format!("expected {wanted}, found a value"),
        };
        let mut error = Diagnostic::error(tree[expr].span, message);
        if let Some(span) = self.declaration_span(expr) {
            let hides = matches!(tree[expr].kind, ExprKind::Name { symbol, .. } if Predeclared::from_name(tree.name(symbol)).is_some());
            let label = if hides {
                "this hides what WGSL calls so"
            } else {
                "declared here"
            };
            error = error.with_related(span, label);
        }
        if wanted == "a value"
            && found != "value"
            && (found == "type" || found.ends_with("function"))
        {
            error = error.with_help("to call it, add `(…)`");
        }
        self.report.add(error);
    }
}
