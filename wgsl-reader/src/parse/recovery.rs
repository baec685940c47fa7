//! Where to go on after an error. Skipping too much costs an error, which the next run gives.
//! Skipping too little would give false ones.

use super::token::Kind;
use super::{Failed, Parsed, Parser};
use crate::diagnostic::{Diagnostic, is_line_break};
use crate::tree::Span;

impl Parser<'_, '_> {
    /// Goes past the statement that starts at the token `start`, in a block at this depth.
    #[cold]
    pub(super) fn skip_statement(&mut self, start: usize, block_depth: usize) -> Parsed<()> {
        if self.is_lost || self.report.is_full() {
            return Err(Failed);
        }
        (self.block_depth, self.expression_depth) = (block_depth, 0);
        let failure = std::mem::replace(&mut self.at, start);
        let (mut braces, mut in_header) = (0usize, false);
        loop {
            let kind = self.peek();
            match kind {
                // The error may have been about the braces, so no other is reported for them.
                Kind::End => return Err(Failed),
                Kind::Fn if self.at > failure => return Err(Failed),
                Kind::CloseBrace if braces == 0 => return Ok(()),
                Kind::CloseBrace => braces -= 1,
                Kind::OpenBrace => (braces, in_header) = (braces + 1, false),
                Kind::For if self.ahead(1) == Kind::OpenParen && self.at <= failure => {
                    in_header = braces == 0;
                }
                _ => {}
            }
            self.at += 1;
            let ends = match kind {
                Kind::Semicolon => !in_header,
                Kind::CloseBrace => self.starts_line(self.span()),
                _ => false,
            };
            if ends && braces == 0 && self.at > failure && self.peek() != Kind::Else {
                return Ok(());
            }
        }
    }

    /// Goes past the attribute that starts at the token `start`, if its end is plain to see.
    #[cold]
    pub(super) fn skip_attribute(&mut self, start: usize) -> Parsed<()> {
        let name = self.text(self.tokens[start + 1].span);
        if self.is_lost || self.report.is_full() || !name.starts_with(char::is_alphabetic) {
            return Err(Failed);
        }
        let mut parentheses = 0usize;
        for at in start + 2.. {
            match self.tokens[at].kind {
                Kind::OpenParen => parentheses += 1,
                _ if parentheses == 0 && at == start + 2 => self.at = at,
                Kind::CloseParen => (parentheses, self.at) = (parentheses - 1, at + 1),
                Kind::End | Kind::At | Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace => {
                    return Err(Failed);
                }
                _ => {}
            }
            if parentheses == 0 {
                break;
            }
        }
        self.expression_depth = 0;
        match self.peek() {
            Kind::Number | Kind::Equals | Kind::CloseParen | Kind::Comma => Err(Failed),
            _ => Ok(()),
        }
    }

    /// Goes past the declaration that starts at the token `start`. Braces may be astray, so the
    /// next one starts at a keyword that no function holds, or at one that is not indented more.
    #[cold]
    pub(super) fn skip_declaration(&mut self, start: usize) {
        (self.block_depth, self.expression_depth, self.is_lost) = (0, 0, false);
        let indent = match self.tokens[start].kind {
            Kind::At | Kind::Fn | Kind::Struct | Kind::Var | Kind::Const => {
                self.indent(self.tokens[start].span)
            }
            _ => 0,
        };
        self.at = self.at.max(start + 1);
        let mut braces = 0isize;
        for token in &self.tokens[start..self.at] {
            braces += brace_step(token.kind);
        }
        loop {
            let span = self.span();
            let follows_end = matches!(
                self.tokens[self.at - 1].kind,
                Kind::Semicolon | Kind::CloseBrace | Kind::CloseParen
            );
            match self.peek() {
                Kind::End => return,
                Kind::Fn if self.ahead(1) == Kind::Ident => return,
                Kind::Struct | Kind::Alias | Kind::Override | Kind::Enable | Kind::Requires
                    if braces <= 0 && follows_end =>
                {
                    return;
                }
                Kind::At | Kind::Var | Kind::Const | Kind::ConstAssert | Kind::Let
                    if braces <= 0 && self.starts_line(span) && self.indent(span) <= indent =>
                {
                    return;
                }
                kind => braces += brace_step(kind),
            }
            self.at += 1;
        }
    }

    /// Reports that a function's body runs into the next function, or the end of the text. The
    /// attributes of that function start at the token `next`.
    #[cold]
    pub(super) fn unclosed_function(&mut self, next: usize) -> Failed {
        self.is_lost = true;
        let tokens = &self.tokens[..next];
        let function = tokens.iter().rposition(|it| it.kind == Kind::Fn);
        // The likely one is the first that is closed by a brace with less indentation.
        let (mut open, mut suspect) = (Vec::new(), None);
        for token in &tokens[function.unwrap_or(0)..] {
            if token.kind == Kind::OpenBrace {
                open.push(token.span);
            } else if token.kind == Kind::CloseBrace
                && let Some(brace) = open.pop()
                && self.starts_line(token.span)
                && self.indent(token.span) < self.indent(brace)
            {
                suspect.get_or_insert(brace);
            }
        }
        let brace = suspect.or(open.pop()).unwrap_or_default();
        let label = match self.peek() {
            Kind::End => "the text ends here",
            _ => "the next function starts here",
        };
        let error = Diagnostic::error(brace, "this `{` is never closed");
        self.fail(error.with_related(self.span(), label))
    }

    /// The last token, if it closed a function whose statements seem to go on, by their indentation.
    pub(super) fn early_end_of_function(&self) -> Option<Span> {
        let (_, function) = self.tree.functions.iter().last()?;
        let last = self.tokens[self.at - 1].span;
        let is_inside = self.indent(self.span()) > self.indent(function.name.span);
        (function.body.span.end == last.end && is_inside).then_some(last)
    }

    /// What comes before a span on its line, or at least the last few hundred bytes of that.
    fn line_before(&self, span: Span) -> &str {
        let (text, end) = (self.tree.text, span.start as usize);
        let near = &text[text.floor_char_boundary(end.saturating_sub(400))..end];
        near.rsplit(is_line_break).next().unwrap_or(near)
    }

    fn starts_line(&self, span: Span) -> bool {
        self.line_before(span).trim_start().is_empty()
    }

    /// Of the line that a span starts on.
    fn indent(&self, span: Span) -> usize {
        let before = self.line_before(span);
        before.len() - before.trim_start().len()
    }
}

fn brace_step(kind: Kind) -> isize {
    isize::from(kind == Kind::OpenBrace) - isize::from(kind == Kind::CloseBrace)
}
