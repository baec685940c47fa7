//! A quick look at a function, which spares most functions a graph.

use super::SEVERITIES;
use super::graph::Input;
use super::rules::uniform_argument;
use super::statements::Builder;
use super::summary::Need;
use crate::arena::Run;
use crate::program::{Behavior, Meaning, Program};
use crate::tree::{BinaryOp, Expr, ExprKind, Function, Span, Stmt, StmtKind};

pub(super) enum Survey {
    NoDemand,
    /// Each demand is on control flow that no branch steers. This is the gravest.
    OnlyFlow(Need),
    NeedsGraph,
}

pub(super) fn survey(builder: &Builder<'_>, function: Function, exprs: Run<Expr>) -> Survey {
    let (program, tree) = (builder.program, builder.program.tree);
    let mut stmts = &tree[tree[function].body.stmts];
    let mut gravest = None::<Need>;
    let mut short_circuits = 0;
    for expr in exprs {
        let span = tree[expr].span;
        let need = match (program[expr].meaning, tree[expr].kind) {
            (Meaning::Builtin(builtin), _) => match builder.rules.severity(builtin, span) {
                None => continue,
                Some(_) if uniform_argument(builtin).is_some() => return Survey::NeedsGraph,
                Some(severity) => Need {
                    severity,
                    builtin: expr,
                    is_for_argument: false,
                    branch: None,
                },
            },
            (Meaning::Call(callee), _) => match builder.summaries.needs(callee) {
                [] => continue,
                &[(Input::Flow, need)] => need,
                _ => return Survey::NeedsGraph,
            },
            (_, ExprKind::ShortCircuit(..)) => {
                short_circuits += 1;
                continue;
            }
            (_, ExprKind::Binary(BinaryOp::LogicalAnd | BinaryOp::LogicalOr, ..)) => {
                short_circuits -= 1;
                continue;
            }
            _ => continue,
        };
        if short_circuits > 0 || !runs_straight_to(program, &mut stmts, span) {
            return Survey::NeedsGraph;
        }
        let rank = |need: Need| SEVERITIES.iter().position(|&it| it == need.severity);
        if gravest.is_none_or(|it| rank(need) < rank(it)) {
            gravest = Some(need);
        }
    }
    gravest.map_or(Survey::NoDemand, Survey::OnlyFlow)
}

/// Whether the call is in one of these statements, outside any block, and none before it can jump.
/// It drops those before it.
fn runs_straight_to(program: &Program<'_>, stmts: &mut &[Stmt], call: Span) -> bool {
    while let [stmt, rest @ ..] = *stmts {
        let node = &program.tree[*stmt];
        // The span of a statement that has blocks holds no call.
        if call.start < node.span.end {
            return node.span.start <= call.start && !matches!(node.kind, StmtKind::Block(_));
        }
        if program[*stmt] != Behavior::NEXT {
            return false;
        }
        *stmts = rest;
    }
    false
}
