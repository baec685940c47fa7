//! Puts the declarations in an order in which each comes after those that it names.

use super::names::{Scope, declared_name};
use crate::arena::{Run, Table};
use crate::diagnostic::{Diagnostic, Report};
use crate::tree::{Expr, Global, GlobalKind, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    New,
    Open,
    Done,
}

/// A declaration that is being searched, and the name in it that led to the next.
struct Visit {
    global: Global,
    rest: Run<Expr>,
    through: Option<Expr>,
}

/// A cycle is an error, and is cut where it closes.
pub(super) fn by_dependency(tree: &Tree<'_>, scope: &Scope, report: &mut Report) -> Vec<Global> {
    let mut marks = Table::beside(&tree.globals, Mark::New);
    let mut order = Vec::with_capacity(tree.globals.len());
    let mut path = Vec::new();
    let visit = |global| Visit {
        global,
        rest: tree[global].exprs,
        through: None,
    };
    for root in tree.globals.ids() {
        if marks[root] == Mark::New {
            marks[root] = Mark::Open;
            path.push(visit(root));
        }
        while let Some(top) = path.last_mut() {
            let next = top.rest.find_map(|expr| {
                let global = scope.global_named(&tree[expr].kind)?;
                (marks[global] != Mark::Done).then_some((expr, global))
            });
            let Some((expr, global)) = next else {
                marks[top.global] = Mark::Done;
                order.push(top.global);
                path.pop();
                continue;
            };
            top.through = Some(expr);
            if marks[global] == Mark::New {
                marks[global] = Mark::Open;
                path.push(visit(global));
            } else if !report.is_full() {
                report.add(cycle(tree, &path, global, expr));
            }
        }
    }
    order
}

/// The declarations that these name, directly or not, with themselves.
pub(super) fn reached(
    tree: &Tree<'_>,
    scope: &Scope,
    mut open: Vec<Global>,
) -> Table<Global, bool> {
    let mut is_reached = Table::beside(&tree.globals, false);
    while let Some(global) = open.pop() {
        if !std::mem::replace(&mut is_reached[global], true) {
            let exprs = tree[global].exprs;
            open.extend(exprs.filter_map(|expr| scope.global_named(&tree[expr].kind)));
        }
    }
    is_reached
}

fn cycle(tree: &Tree<'_>, path: &[Visit], start: Global, last: Expr) -> Diagnostic {
    const MOST_STEPS_SHOWN: usize = 8;
    let name = |global| declared_name(tree, global).map_or("", |it| tree.name(it.symbol));
    let mut error = match tree[start].kind {
        GlobalKind::Function(_) => {
            Diagnostic::error(tree[last].span, format!("`{}` calls itself", name(start)))
                .with_note("WGSL has no recursion")
        }
        _ => Diagnostic::error(
            tree[last].span,
            format!("`{}` depends on itself", name(start)),
        ),
    };
    let from = path.iter().rposition(|it| it.global == start).unwrap_or(0);
    for pair in path[from..].windows(2).take(MOST_STEPS_SHOWN) {
        if let Some(expr) = pair[0].through {
            let label = format!(
                "`{}` uses `{}` here",
                name(pair[0].global),
                name(pair[1].global)
            );
            error = error.with_related(tree[expr].span, label);
        }
    }
    error
}
