//! The parser. It checks the notation and leaves the IR's rules to the validator, so that a test
//! can spell an invalid module.
//!
//! Anything may be used before its definition. A value or type gets its id when it is first
//! mentioned, and its definition fills that in. Functions get theirs from a scan ahead.

mod attribute;
mod declaration;
mod error;
mod function;
mod inst;
mod lexer;
mod operand;
mod scope;

use std::fmt;

use spirv_syntax::Version;
use spirv_syntax::grammar::EnumKind;

pub use self::error::ParseError;
use self::function::FunctionNotes;
use self::lexer::{Kind, Lexer, Token};
use self::scope::Scope;
use super::literal::{parse_unsigned, unescape};
use super::{FORMAT, nest::Nest};
use crate::{Function, IdMap, Location, Markers, Module, Symbol, limits};

type Result<T> = std::result::Result<T, ParseError>;

/// Reads the text that a [`Module`] prints as.
///
/// The module is not checked against the IR's rules: [`validate`](crate::validate) does that.
///
/// ```
/// let module = ir_core::parse(
///     "shir 1
///      capability Shader
///      %main = @compute @workgroup_size(8u, 1u, 1u) func():void {
///        $B1: {
///          %sum:u32 = spirv.add<u32> 4u, 5u
///          ret
///        }
///      }",
/// )?;
/// assert_eq!(module.text(module.entry_points()[0].name), "main");
///
/// let error = ir_core::parse("shir 1\ncapability Shadder").unwrap_err();
/// assert_eq!((error.line(), error.column()), (2, 12));
/// # Ok::<(), ir_core::ParseError>(())
/// ```
///
/// # Errors
///
/// At the first place where the text breaks the notation or passes one of the [`limits`].
pub fn parse(text: &str) -> std::result::Result<Module, ParseError> {
    if text.len() > limits::TEXT_BYTES {
        let message = format!(
            "the text is longer than the limit of {} bytes",
            limits::TEXT_BYTES
        );
        return Err(ParseError::new(text, 0..0, message));
    }
    let mut lexer = Lexer::new(text);
    let mut parser = Parser {
        text,
        token: lexer.next_token(),
        lexer,
        module: Module::new(Version::V1_6),
        scope: Scope::scan(text),
        functions: IdMap::new(),
        nest: Nest::default(),
        markers: Markers::default(),
        location: None,
        depth: 0,
    };
    parser.format_line()?;
    while parser.skip_newlines().kind != Kind::End {
        parser.module_line()?;
        parser.end_line()?;
    }
    parser.check_all_defined()?;
    parser.finish_functions()?;
    Ok(parser.module)
}

struct Parser<'t> {
    text: &'t str,
    lexer: Lexer<'t>,
    /// The next token, which `lexer` is past.
    token: Token<'t>,
    module: Module,
    scope: Scope<'t>,
    functions: IdMap<Function, FunctionNotes<'t>>,
    nest: Nest,
    markers: Markers,
    /// The location of `markers`, once something has needed it.
    location: Option<Location>,
    /// How deep the type or constant being read is nested.
    depth: usize,
}

impl<'t> Parser<'t> {
    fn format_line(&mut self) -> Result<()> {
        if self.skip_newlines().text != "shir" {
            return self.expected(format_args!("`shir {FORMAT}`, which starts IR text"));
        }
        self.take();
        let token = self.token;
        if self.integer()? != FORMAT {
            return self.fail(
                token,
                format_args!("format {token} is unknown: this reads format {FORMAT}"),
            );
        }
        self.end_line()
    }

    #[cold]
    fn fail<T>(&self, at: Token<'_>, message: impl fmt::Display) -> Result<T> {
        Err(ParseError::new(self.text, at.span(), message))
    }

    #[cold]
    fn expected<T>(&self, what: impl fmt::Display) -> Result<T> {
        self.fail(
            self.token,
            format_args!("expected {what}, found {}", self.token),
        )
    }

    fn take(&mut self) -> Token<'t> {
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    /// The token after the next.
    fn peek_second(&self) -> Token<'t> {
        self.lexer.clone().next_token()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.token.text == text;
        if found {
            self.take();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            self.expected(format_args!("`{text}`"))
        }
    }

    fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'t>> {
        if self.token.kind == kind {
            Ok(self.take())
        } else {
            self.expected(what)
        }
    }

    fn skip_newlines(&mut self) -> Token<'t> {
        while self.token.kind == Kind::Newline {
            self.take();
        }
        self.token
    }

    /// A closing brace ends a line too, so that a short block fits on one.
    fn end_line(&mut self) -> Result<()> {
        if matches!(self.token.kind, Kind::Newline | Kind::End) || self.token.text == "}" {
            return Ok(());
        }
        self.expected("the end of the line")
    }

    /// Items between commas and then `close`, over any number of lines.
    fn bracketed(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        while self.skip_newlines().text != close {
            item(self)?;
            if self.skip_newlines().text != close && !self.eat(",") {
                return self.expected(format_args!("`,` or `{close}`"));
            }
        }
        self.expect(close)
    }

    /// Takes a word that `meaning` knows.
    fn word<T>(
        &mut self,
        what: impl fmt::Display,
        meaning: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        match meaning(self.token.text).filter(|_| self.token.kind == Kind::Word) {
            Some(found) => {
                self.take();
                Ok(found)
            }
            None => self.expected(what),
        }
    }

    fn integer(&mut self) -> Result<u32> {
        self.word("a 32-bit number with no suffix", parse_word)
    }

    fn enumerant(&mut self, kind: EnumKind) -> Result<u32> {
        self.word(format_args!("a value of {kind:?}"), |text| {
            kind.parse(text).or_else(|| parse_word(text))
        })
    }

    /// The bytes of `quoted`, which is the string that `token` is or holds.
    fn unquote(&self, token: Token<'t>, quoted: &str) -> Result<Vec<u8>> {
        match unescape(&quoted[1..quoted.len() - 1]) {
            Ok(bytes) if bytes.contains(&0) => {
                self.fail(token, "a SPIR-V string cannot hold a zero byte")
            }
            Ok(bytes) => Ok(bytes),
            Err(offset) => {
                let start = token.start + usize::from(token.kind != Kind::String) + 1 + offset;
                let message = r#"expected one of the escapes \" \\ \n \r \t \xNN \u{N}"#;
                Err(ParseError::new(self.text, start..start + 1, message))
            }
        }
    }

    fn string_bytes(&mut self) -> Result<Vec<u8>> {
        let token = self.expect_kind(Kind::String, "a string")?;
        self.unquote(token, token.text)
    }

    fn string(&mut self) -> Result<Symbol> {
        let bytes = self.string_bytes()?;
        Ok(self.module.add_symbol(bytes))
    }
}

fn parse_word(text: &str) -> Option<u32> {
    parse_unsigned(text)?.try_into().ok()
}

const PARENTHESES: [&str; 2] = ["(", ")"];
const SQUARE: [&str; 2] = ["[", "]"];
const ANGLES: [&str; 2] = ["<", ">"];
