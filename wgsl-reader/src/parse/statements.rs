//! Statements and blocks.

use super::token::Kind;
use super::{Failed, Parsed, Parser};
use crate::arena::List;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::tree::{
    Attribute, BinaryOp, Block, Case, Clause, ExprKind, Selector, Span, Stmt, StmtKind, StmtNode,
};

/// What a block belongs to, which says how it may end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// It may end in `continuing`.
    Loop,
    /// It may end in `break if`.
    Continuing,
    Other,
}

impl Parser<'_, '_> {
    /// A block with its attributes, in a scope of its own.
    fn block(&mut self, owner: Owner) -> Parsed<(Block, Option<Block>)> {
        let outer = self.scopes.open(self.tree.variables.next_id());
        let block = self.braces(owner);
        self.scopes.close(outer);
        block
    }

    fn plain_block(&mut self) -> Parsed<Block> {
        Ok(self.block(Owner::Other)?.0)
    }

    /// A block in the scope that is open, and the `continuing` block that it ends in.
    pub(super) fn braces(&mut self, owner: Owner) -> Parsed<(Block, Option<Block>)> {
        let attributes = self.attributes()?;
        let (open, from) = (self.open_brace()?, self.pending.stmts.len());
        let mut continuing = None;
        loop {
            match self.peek() {
                Kind::CloseBrace => break,
                Kind::Semicolon => self.at += 1,
                Kind::Continuing if owner == Owner::Loop => continuing = Some(self.continuing()?),
                _ => {
                    let (start, depth) = (self.at, self.block_depth);
                    match self.statement(owner) {
                        Ok(stmt) => self.pending.stmts.push(stmt),
                        Err(Failed) => self.skip_statement(start, depth)?,
                    }
                }
            }
        }
        self.close_brace();
        let stmts = self.tree.stmt_lists.add(self.pending.stmts.drain(from..));
        let span = self.since(open);
        Ok((
            Block {
                attributes,
                stmts,
                span,
            },
            continuing,
        ))
    }

    fn open_brace(&mut self) -> Parsed<Span> {
        if self.block_depth == limits::BLOCK_NESTING {
            self.is_lost = true;
            return Err(self.too_deep("these braces nest", limits::BLOCK_NESTING));
        }
        self.block_depth += 1;
        self.expect(Kind::OpenBrace)
    }

    fn close_brace(&mut self) {
        self.block_depth -= 1;
        self.take();
    }

    fn continuing(&mut self) -> Parsed<Block> {
        let keyword = self.take();
        let (block, _) = self.block(Owner::Continuing)?;
        self.expect_last("`continuing`", keyword, "loop")?;
        Ok(block)
    }

    fn statement(&mut self, owner: Owner) -> Parsed<Stmt> {
        let start = self.at;
        let mut attributes = self.attributes()?;
        let span = self.span();
        let kind = match self.peek() {
            Kind::OpenBrace => {
                let attributes = std::mem::replace(&mut attributes, List::EMPTY);
                self.plain_block().map(|block| {
                    StmtKind::Block(Block {
                        attributes,
                        ..block
                    })
                })
            }
            Kind::If => self.if_statement(),
            Kind::Switch => self.switch_statement(),
            Kind::Loop => self.loop_statement(),
            Kind::For => self.for_statement(),
            Kind::While => self.while_statement(),
            Kind::Fn | Kind::End => Err(self.unclosed_function(start)),
            _ => return self.terminated(attributes, owner),
        }?;
        Ok(self.tree.stmts.push(StmtNode {
            kind,
            attributes,
            span,
        }))
    }

    /// A statement that ends in a semicolon.
    fn terminated(&mut self, attributes: List<Attribute>, owner: Owner) -> Parsed<Stmt> {
        self.refuse_attributes(attributes, "this statement");
        let start = self.span();
        let kind = if self.eat(Kind::Return) {
            let has_value = !matches!(self.peek(), Kind::Semicolon | Kind::CloseBrace);
            StmtKind::Return(has_value.then(|| self.expression()).transpose()?)
        } else if self.eat(Kind::Break) {
            match self.eat(Kind::If) {
                true => StmtKind::BreakIf(self.expression()?),
                false => StmtKind::Break,
            }
        } else if self.eat(Kind::Continue) {
            StmtKind::Continue
        } else if self.eat(Kind::Discard) {
            StmtKind::Discard
        } else if self.eat(Kind::ConstAssert) {
            StmtKind::ConstAssert(self.expression()?)
        } else {
            self.initializer()?
        };
        let stmt = self.simple(start, kind);
        self.semicolon()?;
        if let StmtKind::BreakIf(_) = kind {
            self.check_break_if(self.tree[stmt].span, owner)?;
        }
        Ok(stmt)
    }

    fn check_break_if(&mut self, span: Span, owner: Owner) -> Parsed<()> {
        if owner == Owner::Continuing {
            while self.eat(Kind::Semicolon) {}
            return self.expect_last("`break if`", span, "`continuing` block");
        }
        let error = Diagnostic::error(span, "`break if` can only end a `continuing` block");
        self.report
            .add(error.with_help("elsewhere, write `if condition { break; }`"));
        Ok(())
    }

    #[inline]
    fn simple(&mut self, start: Span, kind: StmtKind) -> Stmt {
        let (attributes, span) = (List::EMPTY, self.since(start));
        self.tree.stmts.push(StmtNode {
            kind,
            attributes,
            span,
        })
    }

    /// What may start a `for`: a declaration, or an update.
    fn initializer(&mut self) -> Parsed<StmtKind> {
        if !matches!(self.peek(), Kind::Var | Kind::Let | Kind::Const) {
            return self.update();
        }
        let variable = self.variable(List::EMPTY)?;
        self.bind(variable);
        Ok(StmtKind::Declare(variable))
    }

    /// An assignment, an increment, a decrement or a call. A target is read as any unary
    /// expression: those that the grammar leaves out are no references, which the checker refuses.
    fn update(&mut self) -> Parsed<StmtKind> {
        let (start, first) = (self.at, self.peek());
        match first {
            Kind::Underscore => {
                self.take();
                self.expect(Kind::Equals)?;
                return Ok(StmtKind::Phony(self.expression()?));
            }
            Kind::Ident | Kind::OpenParen | Kind::Star | Kind::Ampersand => {}
            Kind::Reserved if self.foreign_word().is_none() => {}
            _ => return Err(self.no_statement()),
        }
        let target = self.unary()?;
        let op = match self.peek() {
            Kind::Equals => None,
            Kind::Compound(op) => Some(op),
            Kind::PlusPlus | Kind::MinusMinus => {
                let op = self.peek().binary().unwrap_or(BinaryOp::Add);
                self.take();
                return Ok(StmtKind::Step { target, op });
            }
            _ => {
                let is_call = matches!(self.tree[target].kind, ExprKind::Call { .. });
                return match is_call && first != Kind::OpenParen {
                    true => Ok(StmtKind::Call(target)),
                    false => Err(self.no_assignment(start)),
                };
            }
        };
        self.take();
        let value = self.expression()?;
        Ok(StmtKind::Assign { target, op, value })
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let from = self.pending.clauses.len();
        let mut otherwise = None;
        while self.eat(Kind::If) {
            let condition = self.expression()?;
            let body = self.plain_block()?;
            self.pending.clauses.push(Clause { condition, body });
            if !self.eat(Kind::Else) {
                break;
            }
            if self.peek() != Kind::If {
                otherwise = Some(self.plain_block()?);
                break;
            }
        }
        let clauses = self.tree.clauses.add(self.pending.clauses.drain(from..));
        Ok(StmtKind::If { clauses, otherwise })
    }

    fn switch_statement(&mut self) -> Parsed<StmtKind> {
        self.take();
        let selector = self.expression()?;
        let body_attributes = self.attributes()?;
        self.open_brace()?;
        let from = self.pending.cases.len();
        while self.peek() != Kind::CloseBrace {
            let selectors = self.selectors()?;
            self.eat(Kind::Colon);
            let body = self.plain_block()?;
            self.pending.cases.push(Case { selectors, body });
        }
        self.close_brace();
        let cases = self.tree.cases.add(self.pending.cases.drain(from..));
        Ok(StmtKind::Switch {
            selector,
            body_attributes,
            cases,
        })
    }

    fn selectors(&mut self) -> Parsed<List<Selector>> {
        if self.peek() == Kind::Default {
            let selector = Selector::Default(self.take());
            return Ok(self.tree.selectors.add([selector]));
        }
        if !self.eat(Kind::Case) {
            return Err(self.expected("`case`, `default` or `}`"));
        }
        let mut selectors = smallvec::SmallVec::<[Selector; 4]>::new();
        loop {
            selectors.push(match self.peek() {
                Kind::Default => Selector::Default(self.take()),
                _ => Selector::Value(self.expression()?),
            });
            if !self.eat(Kind::Comma)
                || matches!(self.peek(), Kind::Colon | Kind::OpenBrace | Kind::At)
            {
                return Ok(self.tree.selectors.add(selectors));
            }
        }
    }

    fn loop_statement(&mut self) -> Parsed<StmtKind> {
        self.take();
        let (body, continuing) = self.block(Owner::Loop)?;
        Ok(StmtKind::Loop { body, continuing })
    }

    fn while_statement(&mut self) -> Parsed<StmtKind> {
        self.take();
        let condition = Some(self.expression()?);
        let body = self.plain_block()?;
        Ok(StmtKind::For {
            init: None,
            condition,
            update: None,
            body,
        })
    }

    fn for_statement(&mut self) -> Parsed<StmtKind> {
        self.take();
        let outer = self.scopes.open(self.tree.variables.next_id());
        let statement = self.for_in_its_scope();
        self.scopes.close(outer);
        statement
    }

    fn for_in_its_scope(&mut self) -> Parsed<StmtKind> {
        let open = self.expect(Kind::OpenParen)?;
        let init = self.header_part(Kind::Semicolon, Self::initializer)?;
        self.expect(Kind::Semicolon)?;
        let has_condition = self.peek() != Kind::Semicolon;
        let condition = has_condition.then(|| self.expression()).transpose()?;
        self.expect(Kind::Semicolon)?;
        let update = self.header_part(Kind::CloseParen, Self::update)?;
        self.close(Kind::CloseParen, open)?;
        let body = self.plain_block()?;
        Ok(StmtKind::For {
            init,
            condition,
            update,
            body,
        })
    }

    /// A statement in the header of a `for`, unless `end` comes at once.
    fn header_part(
        &mut self,
        end: Kind,
        rule: fn(&mut Self) -> Parsed<StmtKind>,
    ) -> Parsed<Option<Stmt>> {
        if self.peek() == end {
            return Ok(None);
        }
        let start = self.span();
        let kind = rule(self)?;
        Ok(Some(self.simple(start, kind)))
    }
}
