//! Statements, and the ways in which each can end.

use ir_core::hash::FastMap;
use wgsl_lang::Scalar;

use super::Checker;
use super::attributes::Host;
use super::entry_points::Restricted;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Behavior, Phase};
use crate::tree::{Block, Case, Clause, Expr, Selector, Span, Stmt, StmtKind, Variable};
use crate::types::{Type, TypeKind};

/// What the statements around the current one allow it.
#[derive(Default)]
pub(super) struct Flow {
    can_break: bool,
    can_continue: bool,
    /// The innermost `continuing` block, even if a loop lies between.
    continuing: Option<Span>,
    /// The first `continue` of the innermost loop so far.
    first_continue: Option<Span>,
    /// For each open `continuing` block, a `continue` and the text up to the block, which it skips.
    bypasses: Vec<(Span, Span)>,
}

impl Checker<'_, '_> {
    pub(super) fn block(&mut self, block: Block) -> Behavior {
        self.attributes(block.attributes, Host::Statement);
        let mut behavior = Behavior::NEXT;
        for &stmt in &self.tree[block.stmts] {
            if self.report.is_full() {
                return Behavior::RETURN;
            }
            behavior = behavior.then(self.statement(stmt));
        }
        behavior
    }

    fn statement(&mut self, stmt: Stmt) -> Behavior {
        let tree = self.tree;
        let node = &tree[stmt];
        self.attributes(node.attributes, Host::Statement);
        let behavior = match node.kind {
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { clauses, otherwise } => self.branches(&tree[clauses], otherwise),
            StmtKind::Switch {
                selector,
                body_attributes,
                cases,
            } => {
                self.attributes(body_attributes, Host::Statement);
                self.selectors(selector, &tree[cases], node.span);
                self.cases(&tree[cases])
            }
            StmtKind::Loop { body, continuing } => {
                let behavior = self.loop_blocks(body, continuing);
                self.loop_behavior(behavior, node.span)
            }
            StmtKind::For {
                init,
                condition,
                update,
                body,
            } => {
                for stmt in init.into_iter().chain(update) {
                    self.statement(stmt);
                }
                let mut behavior = self.loop_blocks(body, None);
                if let Some(condition) = condition {
                    self.condition(condition);
                    behavior = behavior | Behavior::BREAK;
                }
                self.loop_behavior(behavior, node.span)
            }
            _ => self.simple_statement(stmt),
        };
        self.program.behaviors[stmt] = behavior;
        behavior
    }

    /// A statement that holds no other. It is apart so that nested blocks take little stack.
    fn simple_statement(&mut self, stmt: Stmt) -> Behavior {
        let span = self.tree[stmt].span;
        match self.tree[stmt].kind {
            StmtKind::Declare(variable) => self.variable(variable),
            StmtKind::Assign { target, op, value } => self.assign(target, op, value, span),
            StmtKind::Step { target, op } => self.step(target, op),
            StmtKind::Phony(value) => self.phony(value),
            StmtKind::Call(call) => self.call_statement(call),
            StmtKind::ConstAssert(condition) => self.const_assert(condition),
            StmtKind::Discard => self.restrict(Restricted::Discard, span),
            StmtKind::BreakIf(condition) => {
                self.condition(condition);
                return Behavior::BREAK | Behavior::NEXT;
            }
            StmtKind::Break => {
                if !self.flow.can_break {
                    self.stray_jump("`break`", "a loop or a `switch`", span);
                }
                return Behavior::BREAK;
            }
            StmtKind::Continue if self.flow.can_continue => {
                self.flow.first_continue.get_or_insert(span);
                return Behavior::CONTINUE;
            }
            StmtKind::Continue => self.stray_jump("`continue`", "a loop", span),
            StmtKind::Return(value) => {
                self.return_statement(value, span);
                return Behavior::RETURN;
            }
            StmtKind::Block(_)
            | StmtKind::If { .. }
            | StmtKind::Switch { .. }
            | StmtKind::Loop { .. }
            | StmtKind::For { .. } => {}
        }
        Behavior::NEXT
    }

    fn stray_jump(&mut self, keyword: &str, target: &str, span: Span) {
        self.report.add(match self.flow.continuing {
            Some(_) => {
                Diagnostic::error(span, format!("{keyword} cannot leave a `continuing` block"))
                    .with_note("only `break if`, as its last statement, can")
            }
            None => Diagnostic::error(span, format!("{keyword} must be in {target}")),
        });
    }

    fn return_statement(&mut self, value: Option<Expr>, span: Span) {
        if self.flow.continuing.is_some() {
            self.stray_jump("`return`", "a function", span);
        }
        let Some(function) = self.function else {
            return;
        };
        let (tree, result) = (self.tree, self.program[function].result);
        let written = tree[function].result.map(|it| tree[it].span);
        let found = value.map(|it| (it, self.top_value(it)));
        let error = match (found, written) {
            (None, None) | (Some((_, Type::ERROR)), _) => return,
            (Some((value, _)), Some(written)) => {
                self.expect(value, result, Some((written, "expected because of this")));
                return;
            }
            (None, Some(written)) => Diagnostic::error(span, "this `return` needs a value")
                .with_related(written, "the function returns this type"),
            (Some((value, ty)), None) => {
                let ty = self.program.types.concrete(ty);
                Diagnostic::error(tree[value].span, "this function returns no value")
                    .with_related(tree[function].name.span, "declared with no return type")
                    .with_help(format!("add `-> {}` after its parameters", self.show(ty)))
            }
        };
        self.report.add(error);
    }

    fn condition(&mut self, condition: Expr) {
        let ty = self.top_value(condition);
        if ty == Type::BOOL || ty == Type::ERROR {
            return;
        }
        let error = Diagnostic::error(
            self.tree[condition].span,
            format!("a condition must be a `bool`, not `{}`", self.show(ty)),
        );
        self.report.add(match self.program.types.kind(ty) {
            TypeKind::Vector(Scalar::Bool, _) => error.with_help("use `all(…)` or `any(…)`"),
            TypeKind::Scalar(_) => error.with_help("compare it, as in `… != 0`"),
            _ => error,
        });
    }

    fn branches(&mut self, clauses: &[Clause], otherwise: Option<Block>) -> Behavior {
        let mut behavior = Behavior::default();
        for clause in clauses {
            self.condition(clause.condition);
            behavior = behavior | self.block(clause.body);
        }
        behavior | otherwise.map_or(Behavior::NEXT, |it| self.block(it))
    }

    fn cases(&mut self, cases: &[Case]) -> Behavior {
        let could_break = std::mem::replace(&mut self.flow.can_break, true);
        let mut behavior = Behavior::default();
        for case in cases {
            behavior = behavior | self.block(case.body);
        }
        self.flow.can_break = could_break;
        match behavior.has(Behavior::BREAK) || cases.is_empty() {
            true => behavior.without(Behavior::BREAK) | Behavior::NEXT,
            false => behavior,
        }
    }

    fn selectors(&mut self, selector: Expr, cases: &[Case], span: Span) {
        let tree = self.tree;
        let all = cases.iter().flat_map(|it| &tree[it.selectors]);
        if all.clone().count() > limits::CASE_SELECTORS {
            return self.error(
                span,
                format!(
                    "a `switch` has at most {} selectors",
                    limits::CASE_SELECTORS
                ),
            );
        }
        let values = all.clone().filter_map(|it| match *it {
            Selector::Value(expr) => Some(expr),
            Selector::Default(_) => None,
        });
        let mut common = Type::scalar(Scalar::AbstractInt);
        for expr in std::iter::once(selector).chain(values.clone()) {
            let ty = self.top_value(expr);
            if !matches!(self.program.types.kind(ty), TypeKind::Scalar(it) if it.is_integer()) {
                self.integer(expr, "a selector");
                self.program.exprs[expr].ty = Type::ERROR;
            } else if let Some(next) = self.program.types.common(common, ty) {
                common = next;
            }
        }
        let common = self.program.types.concrete(common);
        self.expect(selector, common, None);
        let mut seen = FastMap::default();
        for expr in values {
            if self.expect(
                expr,
                common,
                Some((
                    tree[selector].span,
                    "the selectors of a `switch` have one type",
                )),
            ) && self.known_by(Phase::Const, expr, "a case")
                && let Some(value) = self.int(expr)
                && let Some(first) = seen.insert(value, tree[expr].span)
            {
                let error =
                    Diagnostic::error(tree[expr].span, format!("the case {value} is given twice"));
                self.report
                    .add(error.with_related(first, "first given here"));
            }
        }
        let mut defaults = all.filter_map(|it| match *it {
            Selector::Default(span) => Some(span),
            Selector::Value(_) => None,
        });
        self.report.add(match (defaults.next(), defaults.next()) {
            (None, _) => Diagnostic::error(span, "a `switch` needs a `default`")
                .with_help("add `default: {}`"),
            (Some(first), Some(second)) => Diagnostic::error(second, "`default` is given twice")
                .with_related(first, "first given here"),
            (Some(_), None) => return,
        });
    }

    /// Checks the blocks of a loop, and gives the ways in which one pass can end.
    fn loop_blocks(&mut self, body: Block, continuing: Option<Block>) -> Behavior {
        let flow = &mut self.flow;
        let outer = (
            flow.can_break,
            flow.can_continue,
            flow.continuing,
            flow.first_continue.take(),
        );
        (flow.can_break, flow.can_continue) = (true, true);
        let mut behavior = self.block(body);
        if let Some(block) = continuing {
            let flow = &mut self.flow;
            (flow.can_break, flow.can_continue, flow.continuing) = (false, false, Some(block.span));
            let open = flow.bypasses.len();
            flow.bypasses.extend(flow.first_continue.map(|it| {
                (
                    it,
                    Span {
                        start: it.end,
                        end: block.span.start,
                    },
                )
            }));
            let own = self.block(block);
            self.flow.bypasses.truncate(open);
            if behavior.has(Behavior::NEXT | Behavior::CONTINUE) {
                behavior = behavior | own;
            }
        }
        let flow = &mut self.flow;
        (
            flow.can_break,
            flow.can_continue,
            flow.continuing,
            flow.first_continue,
        ) = outer;
        behavior
    }

    fn loop_behavior(&mut self, pass: Behavior, span: Span) -> Behavior {
        let returns = pass.without(Behavior::NEXT | Behavior::BREAK | Behavior::CONTINUE);
        if pass.has(Behavior::BREAK) {
            return returns | Behavior::NEXT;
        }
        if !returns.has(Behavior::RETURN) {
            let error = Diagnostic::error(span, "this loop never ends");
            self.report
                .add(error.with_label("no `break` or `return` in it can be reached"));
        }
        Behavior::RETURN
    }

    /// A `continuing` block cannot use what a `continue` may have left undeclared.
    #[inline]
    pub(super) fn check_not_bypassed(&mut self, variable: Variable, span: Span) {
        for &(jump, skipped) in &self.flow.bypasses {
            let name = self.tree[variable].name;
            if (skipped.start..skipped.end).contains(&name.span.start) {
                let message = format!(
                    "a `continue` skips the declaration of `{}`",
                    self.tree.name(name.symbol)
                );
                let error =
                    Diagnostic::error(span, message).with_label("used in the `continuing` block");
                self.report.add(
                    error
                        .with_related(jump, "this jumps there")
                        .with_related(name.span, "declared after it"),
                );
            }
        }
    }
}
