//! What the parser says when the next token is wrong.

use std::borrow::Cow;

use super::token::Kind;
use super::{Failed, Parsed, Parser, habits};
use crate::diagnostic::{Diagnostic, is_line_break};
use crate::tree::{BinaryOp, Ident, Span};

/// A token's text, at a length that suits a message.
pub(super) fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

impl Parser<'_, '_> {
    #[cold]
    pub(super) fn fail(&mut self, error: Diagnostic) -> Failed {
        self.report.add(error);
        Failed
    }

    /// Reports that the text is not WGSL at all, and reads no more of it.
    #[cold]
    pub(super) fn give_up(&mut self, error: Diagnostic) -> Failed {
        (self.at, self.is_lost) = (self.tokens.len() - 1, true);
        self.fail(error)
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Failed {
        self.fail(self.expectation(what))
    }

    fn expectation(&self, what: &str) -> Diagnostic {
        let (span, text) = (self.span(), self.text(self.span()));
        let found = match self.peek() {
            Kind::Stray => return habits::stray(span, text),
            Kind::End => "the end of the text".to_string(),
            _ if Kind::KEYWORDS.contains(&text) && text != "_" => format!("the keyword `{text}`"),
            _ => format!("`{}`", shortened(text)),
        };
        let error = Diagnostic::error(span, format!("expected {what}, found {found}"));
        match self.habit() {
            Some(help) => error.with_help(help),
            None => error,
        }
    }

    #[cold]
    pub(super) fn expected_token(&mut self, kind: Kind) -> Failed {
        let error = self.expectation(&format!("`{}`", kind.spelling()));
        let is_statement = !matches!(self.peek(), Kind::End | Kind::Equals | Kind::CloseParen);
        self.fail(match kind {
            _ if error.help().is_some() => error,
            Kind::Colon => error.with_help("a name comes before its type, as in `count: u32`"),
            Kind::OpenBrace if self.block_depth > 1 && self.peek() == Kind::Case => {
                error.with_help("cases that share a body share a `case`, as in `case 1, 2: {}`")
            }
            Kind::OpenBrace if self.block_depth > 1 && is_statement => {
                error.with_help("a body needs braces, even around one statement")
            }
            Kind::OpenBrace if self.peek() == Kind::Equals => {
                error.with_help("`==` compares, and `=` only assigns")
            }
            Kind::OpenBrace if self.block_depth == 1 && self.peek() == Kind::Colon => {
                error.with_help("a function's result follows `->`")
            }
            _ => error,
        })
    }

    #[cold]
    pub(super) fn expected_name(&mut self, what: &str) -> Failed {
        let error = self.expectation(what);
        self.fail(match self.peek() {
            Kind::OpenBrace | Kind::OpenBracket if what == "an expression" => {
                error.with_help("a constructor makes a value, as in `array(1, 2)` or `Light(a, b)`")
            }
            Kind::OpenBracket if what == "a type" => {
                error.with_help("an array's type is written as in `array<f32, 4>`")
            }
            Kind::Binary(BinaryOp::Add) if what == "an expression" => {
                error.with_help("WGSL has no unary `+`")
            }
            _ => error,
        })
    }

    /// `before` is what else could have come, with its "or".
    #[cold]
    pub(super) fn unclosed(&mut self, before: &str, close: Kind, open: Span) -> Failed {
        let error = self.expectation(&format!("{before}`{}`", close.spelling()));
        self.fail(match (close, self.peek()) {
            (Kind::CloseBrace, Kind::Semicolon) => {
                error.with_help("commas part the members of a struct")
            }
            (_, Kind::Stray) => error,
            _ => error.with_related(open, format!("this `{}` is open", self.text(open))),
        })
    }

    /// At the end of a line or a block, the parser goes on as if the semicolon were there.
    #[cold]
    pub(super) fn missing_semicolon(&mut self) -> Parsed<()> {
        let (next, end) = (self.span(), self.tokens[self.at - 1].span.end);
        let gap = self.text(Span {
            start: end,
            end: next.start.max(end),
        });
        let ends_here = match self.peek() {
            Kind::CloseBrace | Kind::End => true,
            Kind::Stray | Kind::Colon | Kind::Comma | Kind::CloseParen | Kind::OpenBrace => false,
            _ => gap.contains(is_line_break),
        };
        let error = self.expectation("`;`");
        if !ends_here {
            return Err(self.fail(error));
        }
        let error = Diagnostic::error(Span { start: end, end }, error.message());
        self.report.add(error.with_label("add `;` here"));
        Ok(())
    }

    /// Where only a template list can follow, a plain `<` is one that nothing closes.
    #[inline]
    pub(super) fn refuse_open_template(&mut self) -> Parsed<()> {
        if self.peek() != Kind::Binary(BinaryOp::Less) {
            return Ok(());
        }
        Err(self.fail(Diagnostic::error(
            self.span(),
            "no `>` closes this template list",
        )))
    }

    /// Reports a reserved word at its first use. It then passes for a name.
    #[cold]
    pub(super) fn reserved_word(&mut self, word: Ident) -> Parsed<()> {
        let name = self.text(word.span);
        let error = match name.starts_with("__") {
            true => Diagnostic::error(word.span, "a name cannot start with `__`"),
            false => Diagnostic::error(word.span, format!("`{name}` is a reserved word")),
        };
        if self.ahead(1) == Kind::Ident {
            return Err(self.fail(match name {
                "mut" => error.with_help("what can change is declared with `var`"),
                _ if let Some(help) = self.foreign_word() => error.with_help(help),
                _ => error,
            }));
        }
        if !self.report.is_full() && !self.reported_words.contains(&word.symbol) {
            self.reported_words.push(word.symbol);
            self.report
                .add(error.with_help(match (name, self.ahead(1)) {
                    ("mod", Kind::OpenParen) if self.block_depth > 0 => {
                        "write `x % y`, or `x - y * floor(x / y)` for the sign that GLSL gives"
                    }
                    ("shared" | "groupshared", Kind::CloseTemplate) => "WGSL calls it `workgroup`",
                    _ => "choose another name",
                }));
        }
        Ok(())
    }

    #[cold]
    pub(super) fn too_deep(&mut self, what: &str, limit: usize) -> Failed {
        self.fail(Diagnostic::error(
            self.span(),
            format!("{what} more than {limit} deep"),
        ))
    }

    /// Checks that the block ends after what is at `span`.
    pub(super) fn expect_last(&mut self, what: &str, span: Span, owner: &str) -> Parsed<()> {
        if self.peek() == Kind::CloseBrace {
            return Ok(());
        }
        let error = self.expectation("`}`");
        self.is_lost = true;
        Err(self.fail(error.with_related(span, format!("{what} must come last in its {owner}"))))
    }

    #[cold]
    pub(super) fn no_initializer(&mut self, keyword: Kind, name: Ident, has_type: bool) -> Failed {
        let (keyword, text) = (keyword.spelling(), self.text(name.span));
        if self.peek() != Kind::Semicolon {
            return self.expected(if has_type { "`=`" } else { "`:` or `=`" });
        }
        let error = Diagnostic::error(name.span, format!("`{keyword} {text}` needs a value"));
        self.fail(error.with_help("add `= value`, or declare a `var` to assign it later"))
    }

    #[cold]
    pub(super) fn no_statement(&mut self) -> Failed {
        let error = self.expectation("a statement");
        let help = match self.peek() {
            Kind::Override | Kind::Struct | Kind::Alias => "that is declared only at module scope",
            Kind::Enable | Kind::Requires | Kind::Diagnostic => "a directive starts the module",
            Kind::Continuing => "`continuing` can only end the body of a `loop`",
            Kind::Else => "`else` must follow the `}` of an `if`",
            Kind::Case | Kind::Default => "a case stands directly in a `switch`",
            Kind::PlusPlus | Kind::MinusMinus => "`++` and `--` follow what they change",
            _ => match self.foreign_word() {
                Some(help) => help,
                None => return self.fail(error),
            },
        };
        self.fail(error.with_help(help))
    }

    /// For an expression from the token `start` on, which stands where a statement should.
    #[cold]
    pub(super) fn no_assignment(&mut self, start: usize) -> Failed {
        let (error, first) = (
            self.expectation("an assignment or a call"),
            self.tokens[start],
        );
        let word = self.text(first.span);
        let is_type = self.at == start + 1 || self.tokens[self.at - 1].kind == Kind::CloseTemplate;
        self.fail(match self.peek() {
            _ if error.help().is_some() => error,
            Kind::Ident | Kind::Colon if is_type => error
                .with_help("a declaration starts with `var`, `let` or `const`: `var x: f32 = 1;`")
                .with_suggestion(word, Kind::KEYWORDS.iter().copied()),
            Kind::Semicolon | Kind::CloseBrace => {
                Diagnostic::error(self.since(first.span), "this expression is not a statement")
                    .with_help("give it to `return`, or drop its value with `_ =`")
                    .with_suggestion(word, ["break", "continue", "discard", "return"])
            }
            kind if kind.binary().is_some() => {
                error.with_help("a value is given to `return`, or assigned")
            }
            _ => error,
        })
    }

    #[cold]
    pub(super) fn no_declaration(&mut self) -> Failed {
        let (span, word) = (self.span(), self.text(self.span()));
        if word == "import" {
            return self.give_up(habits::for_preprocessor(span, word));
        }
        let error = self.expectation("a declaration");
        if let Some(brace) = self.early_end_of_function() {
            return self.fail(error.with_related(brace, "the function ends here"));
        }
        self.fail(match (self.peek(), self.foreign_word()) {
            (Kind::Let, _) => Diagnostic::error(span, "`let` can only stand in a function")
                .with_help("at module scope, write `const`"),
            (Kind::CloseBrace, _) => Diagnostic::error(span, "this `}` closes nothing"),
            (_, Some(help)) => error.with_help(help),
            (Kind::Ident, _) if self.ahead(1) == Kind::Ident => {
                let help = match self.ahead(2) {
                    Kind::OpenParen => "a function is written as in `fn f(x: f32) -> f32 {}`",
                    _ => "a declaration starts with a keyword, as in `const x: f32 = 1;`",
                };
                error
                    .with_help(help)
                    .with_suggestion(word, Kind::KEYWORDS.iter().copied())
            }
            _ => error,
        })
    }
}
