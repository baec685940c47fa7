//! Expressions, and types, which are names with template lists.

use super::token::Kind;
use super::{Failed, Parsed, Parser, literal};
use crate::arena::List;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::tree::{BinaryOp, Expr, ExprKind, ExprNode, Span, UnaryOp};

/// The kinds of binary operator, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Logical,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
}

impl Level {
    #[inline]
    fn of(op: BinaryOp) -> Self {
        use BinaryOp::*;
        match op {
            LogicalAnd | LogicalOr => Self::Logical,
            And | Or | Xor => Self::Bitwise,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Self::Comparison,
            ShiftLeft | ShiftRight => Self::Shift,
            Add | Subtract => Self::Sum,
            Multiply | Divide | Remainder => Self::Product,
        }
    }
}

/// Whether an operand of `outer` may be an `inner` operation with no parentheses.
#[inline]
fn may_hold(outer: BinaryOp, inner: BinaryOp) -> bool {
    match Level::of(outer) {
        Level::Logical => inner == outer || Level::of(inner) >= Level::Comparison,
        Level::Bitwise => inner == outer,
        Level::Comparison => Level::of(inner) > Level::Comparison,
        Level::Shift => false,
        Level::Sum | Level::Product => true,
    }
}

/// An expression, and where its outermost operator is, if that is binary and not in parentheses.
#[derive(Clone, Copy)]
struct Operand {
    expr: Expr,
    operator: Option<(BinaryOp, Span)>,
}

/// Where an expression starts, with its parentheses.
#[derive(Clone, Copy)]
struct Start {
    first: Expr,
    span: Span,
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        Ok(self.operation(None)?.expr)
    }

    pub(super) fn type_name(&mut self) -> Parsed<Expr> {
        let ty = self.name("a type")?;
        self.refuse_open_template()?;
        Ok(ty)
    }

    #[inline]
    fn start(&self) -> Start {
        Start {
            first: self.tree.exprs.next_id(),
            span: self.span(),
        }
    }

    /// Adds a node that ends with the last token taken.
    #[inline]
    fn node(&mut self, start: Start, kind: ExprKind) -> Expr {
        let (first, span) = (start.first, self.since(start.span));
        self.tree.exprs.push(ExprNode { kind, span, first })
    }

    /// Operands, and the operators between them that are tighter than `floor`. It recurses once
    /// for each level at most.
    fn operation(&mut self, floor: Option<Level>) -> Parsed<Operand> {
        let start = self.start();
        let mut left = Operand {
            expr: self.unary()?,
            operator: None,
        };
        while let Some(op) = self.peek().binary()
            && Some(Level::of(op)) > floor
        {
            let span = self.binary_operator()?;
            if Level::of(op) == Level::Logical {
                self.node(start, ExprKind::ShortCircuit(op, left.expr));
            }
            let right = self.operation(Some(Level::of(op)))?;
            self.check_mix((op, span), left)?;
            self.check_mix((op, span), right)?;
            left = Operand {
                expr: self.node(start, ExprKind::Binary(op, left.expr, right.expr)),
                operator: Some((op, span)),
            };
        }
        Ok(left)
    }

    /// Takes an operator. Of `--` it takes only the first half.
    #[inline]
    fn binary_operator(&mut self) -> Parsed<Span> {
        if self.peek() != Kind::MinusMinus {
            return Ok(self.take());
        }
        if !self.ahead(1).starts_expression() {
            return Err(self.expected("an operator"));
        }
        let token = &mut self.tokens[self.at];
        let Span { start, .. } = token.span;
        (token.kind, token.span.start) = (Kind::Minus, start + 1);
        Ok(Span {
            start,
            end: start + 1,
        })
    }

    #[inline]
    fn check_mix(&mut self, outer: (BinaryOp, Span), operand: Operand) -> Parsed<()> {
        match operand.operator {
            Some(inner) if !may_hold(outer.0, inner.0) => Err(self.mixed(outer, inner)),
            _ => Ok(()),
        }
    }

    #[cold]
    fn mixed(&mut self, outer: (BinaryOp, Span), inner: (BinaryOp, Span)) -> Failed {
        let mut operators = [outer, inner];
        operators.sort_by_key(|(_, span)| span.start);
        let [a, b] = operators.map(|(op, _)| op.spelling());
        let error = match operators.map(|(op, _)| Level::of(op)) {
            [Level::Comparison, Level::Comparison] => {
                Diagnostic::error(operators[1].1, "comparisons cannot be chained")
                    .with_help(format!("write `x {a} y && y {b} z`, or `(x {a} y) {b} z`"))
            }
            _ => Diagnostic::error(
                operators[1].1,
                format!("`{b}` after `{a}` needs parentheses"),
            )
            .with_help(format!("write `(x {a} y) {b} z`, or `x {a} (y {b} z)`")),
        };
        self.fail(error.with_related(operators[0].1, ""))
    }

    /// An expression with no binary operator outside its parentheses.
    pub(super) fn unary(&mut self) -> Parsed<Expr> {
        let from = self.at;
        while self.peek().is_prefix() {
            self.at += 1;
        }
        let (prefixes, start) = (from..self.at, self.start());
        let mut expr = self.primary(start)?;
        while matches!(self.peek(), Kind::Dot | Kind::OpenBracket) {
            let kind = self.postfix(expr)?;
            expr = self.node(start, kind);
        }
        for prefix in prefixes.rev() {
            expr = self.prefix(prefix, start.first, expr);
        }
        Ok(expr)
    }

    fn prefix(&mut self, token: usize, first: Expr, mut operand: Expr) -> Expr {
        let token = self.tokens[token];
        let start = Start {
            first,
            span: token.span,
        };
        let op = match token.kind {
            Kind::Bang => UnaryOp::Not,
            Kind::Tilde => UnaryOp::Complement,
            Kind::Star => UnaryOp::Indirection,
            Kind::Ampersand => UnaryOp::AddressOf,
            _ => UnaryOp::Negate,
        };
        if token.kind == Kind::MinusMinus {
            let mut second = start;
            second.span.start += 1;
            operand = self.node(second, ExprKind::Unary(op, operand));
        }
        self.node(start, ExprKind::Unary(op, operand))
    }

    fn postfix(&mut self, base: Expr) -> Parsed<ExprKind> {
        if self.eat(Kind::Dot) {
            let name = self.ident("a member's name")?;
            return Ok(ExprKind::Member { base, name });
        }
        let index = self.enclosed(Kind::CloseBracket)?;
        Ok(ExprKind::Index { base, index })
    }

    #[inline]
    fn primary(&mut self, start: Start) -> Parsed<Expr> {
        let kind = match self.peek() {
            Kind::Number => self.number(),
            Kind::OpenParen => return self.enclosed(Kind::CloseParen),
            truth @ (Kind::True | Kind::False) => {
                self.take();
                ExprKind::Bool(truth == Kind::True)
            }
            _ => {
                let callee = self.name("an expression")?;
                if self.peek() != Kind::OpenParen {
                    return Ok(callee);
                }
                let arguments = self.arguments()?;
                ExprKind::Call { callee, arguments }
            }
        };
        Ok(self.node(start, kind))
    }

    fn number(&mut self) -> ExprKind {
        let span = self.take();
        literal::number(self.text(span), span).unwrap_or_else(|error| {
            self.report.add(error);
            ExprKind::Bool(false)
        })
    }

    #[inline]
    fn name(&mut self, what: &str) -> Parsed<Expr> {
        let start = self.start();
        let symbol = self.ident(what)?.symbol;
        let local = self.scopes.meaning(symbol);
        let template = self.template_list()?;
        Ok(self.node(
            start,
            ExprKind::Name {
                symbol,
                local,
                template,
            },
        ))
    }

    /// The template list, if one comes next.
    #[inline]
    pub(super) fn template_list(&mut self) -> Parsed<List<Expr>> {
        match self.peek() {
            Kind::OpenTemplate => self.list(Kind::CloseTemplate),
            _ => Ok(List::EMPTY),
        }
    }

    /// Expressions in parentheses, of which the first is the next token.
    pub(super) fn arguments(&mut self) -> Parsed<List<Expr>> {
        if self.ahead(1) == Kind::CloseParen {
            self.at += 2;
            return Ok(List::EMPTY);
        }
        self.list(Kind::CloseParen)
    }

    /// One or more expressions, between the next token and `close`.
    fn list(&mut self, close: Kind) -> Parsed<List<Expr>> {
        let (open, from) = (self.descend()?, self.pending.exprs.len());
        loop {
            let item = self.expression()?;
            self.pending.exprs.push(item);
            if !self.goes_on(close, open)? {
                break;
            }
        }
        self.expression_depth -= 1;
        Ok(self.tree.expr_lists.add(self.pending.exprs.drain(from..)))
    }

    fn enclosed(&mut self, close: Kind) -> Parsed<Expr> {
        let open = self.descend()?;
        let expr = self.expression()?;
        self.close(close, open)?;
        self.expression_depth -= 1;
        Ok(expr)
    }

    /// Takes a token that opens a level of an expression.
    #[inline]
    fn descend(&mut self) -> Parsed<Span> {
        self.expression_depth += 1;
        match self.expression_depth > limits::EXPRESSION_NESTING {
            true => Err(self.too_deep("this expression nests", limits::EXPRESSION_NESTING)),
            false => Ok(self.take()),
        }
    }
}
