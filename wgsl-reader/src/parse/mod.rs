//! From text to a syntax tree.
//!
//! The lexer makes all the tokens first, and the parser descends through them. It recurses only
//! into braces, parentheses, brackets and template lists, whose depth `limits` bounds. A rule that
//! fails reports its error, and the loop over statements or declarations skips to the next one.

mod attributes;
mod declarations;
mod directives;
mod errors;
mod expressions;
mod habits;
mod lexer;
mod literal;
mod recovery;
mod scan;
mod scopes;
mod statements;
mod token;

use self::scopes::Scopes;
use self::token::{Kind, Token};
use crate::arena::Table;
use crate::diagnostic::{Diagnostic, Report};
use crate::limits;
use crate::tree::{Attribute, Case, Clause, Expr, Ident, Span, Stmt, Symbol, Tree};

/// Parses a text, and binds each name that a function declares. After an error, the tree is not fit
/// to be checked.
pub(crate) fn parse<'t>(text: &'t str, report: &mut Report) -> Tree<'t> {
    let mut tree = Tree {
        text,
        ..Tree::default()
    };
    let tokens = match text.len() > limits::TEXT_BYTES {
        true => {
            let message = format!("the text has more than {} bytes", limits::TEXT_BYTES);
            Err(Diagnostic::error(Span::default(), message))
        }
        false => lexer::tokens(text, &mut tree.symbols),
    };
    let tokens = match tokens {
        Ok(tokens) => tokens,
        Err(error) => {
            report.add(error);
            return tree;
        }
    };
    // Room that is never touched costs less than a table that moves.
    tree.exprs = Table::with_capacity(tokens.len());
    tree.stmts = Table::with_capacity(tokens.len() / 6);
    tree.variables = Table::with_capacity(tokens.len() / 8);
    let mut parser = Parser {
        scopes: Scopes::new(&tree),
        tree,
        report,
        tokens,
        at: 0,
        pending: Pending::default(),
        block_depth: 0,
        expression_depth: 0,
        is_lost: false,
        reported_words: Vec::new(),
    };
    parser.module();
    parser.tree
}

/// A rule has failed, and has reported why.
struct Failed;

type Parsed<T> = Result<T, Failed>;

struct Parser<'t, 'r> {
    tree: Tree<'t>,
    report: &'r mut Report,
    tokens: Vec<Token>,
    /// The next token. It never passes `End`.
    at: usize,
    scopes: Scopes,
    pending: Pending,
    block_depth: usize,
    expression_depth: usize,
    /// Whether the braces of this function no longer tell where a statement ends.
    is_lost: bool,
    /// The reserved words that have had their error.
    reported_words: Vec<Symbol>,
}

/// The items of the lists that are open. Lists nest, so each goes to its pool only as it closes.
#[derive(Default)]
struct Pending {
    exprs: Vec<Expr>,
    stmts: Vec<Stmt>,
    attributes: Vec<Attribute>,
    clauses: Vec<Clause>,
    cases: Vec<Case>,
}

impl<'t> Parser<'t, '_> {
    #[inline]
    fn peek(&self) -> Kind {
        self.tokens[self.at].kind
    }

    /// The kind of a later token.
    fn ahead(&self, count: usize) -> Kind {
        (self.tokens.get(self.at + count)).map_or(Kind::End, |it| it.kind)
    }

    /// Of the next token.
    #[inline]
    fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// From the start of a span to the end of the last token taken.
    #[inline]
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    fn text(&self, span: Span) -> &'t str {
        &self.tree.text[span.range()]
    }

    /// Takes a token, which the caller knows not to be `End`.
    #[inline]
    fn take(&mut self) -> Span {
        self.at += 1;
        self.tokens[self.at - 1].span
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.peek() == kind;
        self.at += usize::from(is_there);
        is_there
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed<Span> {
        match self.peek() == kind {
            true => Ok(self.take()),
            false => Err(self.expected_token(kind)),
        }
    }

    /// Takes the token that closes the one at `open`.
    #[inline]
    fn close(&mut self, kind: Kind, open: Span) -> Parsed<()> {
        match self.eat(kind) {
            true => Ok(()),
            false => Err(self.unclosed("", kind, open)),
        }
    }

    /// After an item of a list, whether another follows. If not, takes the token that closes it.
    #[inline]
    fn goes_on(&mut self, close: Kind, open: Span) -> Parsed<bool> {
        let has_comma = self.eat(Kind::Comma);
        match self.eat(close) {
            true => Ok(false),
            false if has_comma => Ok(true),
            false => Err(self.unclosed("`,` or ", close, open)),
        }
    }

    #[inline]
    fn semicolon(&mut self) -> Parsed<()> {
        match self.eat(Kind::Semicolon) {
            true => Ok(()),
            false => self.missing_semicolon(),
        }
    }

    /// Takes an identifier. `what` says what was expected, if there is none.
    #[inline]
    fn ident(&mut self, what: &str) -> Parsed<Ident> {
        let Token { kind, symbol, span } = self.tokens[self.at];
        let Some(symbol) = symbol else {
            return Err(self.expected_name(what));
        };
        let ident = Ident { symbol, span };
        if kind == Kind::Reserved {
            self.reserved_word(ident)?;
        }
        self.at += 1;
        Ok(ident)
    }
}
