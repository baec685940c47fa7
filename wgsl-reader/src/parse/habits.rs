//! Help for what is right in C, GLSL, old WGSL or a preprocessor's input.

use super::Parser;
use super::lexer::span;
use super::token::Kind;
use crate::diagnostic::Diagnostic;
use crate::tree::{BinaryOp, Span};

/// The error for a `#` or a `$`, if it starts what a preprocessor would replace.
#[cold]
pub(super) fn preprocessor(text: &str, at: usize) -> Option<Diagnostic> {
    let rest = &text.as_bytes()[at + 1..];
    let in_word = |it: &&u8| it.is_ascii_alphanumeric() || **it == b'_';
    let word = |from: usize| from + rest[from..].iter().take_while(in_word).count();
    let len = match (text.as_bytes()[at], rest.first()?) {
        (_, b'{') => word(1) + usize::from(rest.get(word(1)) == Some(&b'}')),
        (b'#', _) => word(usize::from(rest[0] == b' ')),
        _ => return None,
    };
    let span = span(at, at + 1 + len);
    let directive = super::errors::shortened(text[span.range()].trim_end());
    Some(match &*directive {
        "#version" => Diagnostic::error(span, "`#version` starts GLSL, which is not WGSL"),
        _ => for_preprocessor(span, &directive),
    })
}

pub(super) fn for_preprocessor(span: Span, directive: &str) -> Diagnostic {
    let message = format!("`{directive}` is for a preprocessor, and is not WGSL");
    Diagnostic::error(span, message)
        .with_help("run the preprocessor first, such as naga_oil or WESL, and give what it writes")
}

/// The error for a character that starts no token.
pub(super) fn stray(span: Span, text: &str) -> Diagnostic {
    let first = text.chars().next().unwrap_or_default();
    let name = match first {
        '\u{feff}' => "a byte-order mark".to_string(),
        '`' => "a backtick".to_string(),
        _ if first.is_ascii_graphic() => format!("`{first}`"),
        _ => format!("the character U+{:04X}", u32::from(first)),
    };
    let error = Diagnostic::error(span, format!("{name} cannot stand in WGSL"));
    error.with_help(match first {
        '?' => "for `c ? a : b`, write `select(b, a, c)`",
        '"' | '\'' => "WGSL has no strings or characters",
        '\u{feff}' => "take it away when you decode the text",
        _ if first.is_whitespace() => "write a plain space",
        _ => "take it away, or put it in a comment",
    })
}

/// Help for an attribute that WGSL lacks.
pub(super) fn attribute(name: &str) -> Option<&'static str> {
    Some(match name {
        "stage" => "write `@vertex`, `@fragment` or `@compute`",
        "stride" => "an array's stride follows from its element: give a member `@size`",
        "block" => "a struct needs no attribute to be a buffer's type",
        "set" => "write `@group`",
        "const" => "only builtin functions can stand in a constant expression",
        _ => return None,
    })
}

impl Parser<'_, '_> {
    /// Help for the next token, if it is a word that starts something in another language.
    pub(super) fn foreign_word(&self) -> Option<&'static str> {
        if matches!(self.ahead(1), Kind::Equals | Kind::Compound(_) | Kind::Dot) {
            return None;
        }
        Some(match self.text(self.span()) {
            "type" | "typedef" | "using" => "a type gets a name as in `alias Color = vec4f;`",
            "static_assert" => "write `const_assert`",
            "do" => "write `loop { ... continuing { break if !condition; } }`",
            "fallthrough" => "cases that share a body share a `case`, as in `case 1, 2: {}`",
            "layout" | "uniform" | "cbuffer" => {
                "a resource is declared as in `@group(0) @binding(0) var<uniform> u: Params;`"
            }
            "match" => "write `switch x { case 1 { ... } default { ... } }`",
            "elseif" | "elif" => "write `else if`",
            "precision" => "this looks like GLSL, which is not WGSL",
            _ => return None,
        })
    }

    /// Help for the tokens around an error, whatever was expected there.
    pub(super) fn habit(&self) -> Option<&'static str> {
        let before = self.at.checked_sub(1).map(|at| self.tokens[at].kind);
        Some(match (before, self.peek(), self.ahead(1)) {
            (_, Kind::PlusPlus | Kind::MinusMinus, _) => {
                "`++` and `--` make statements of their own, and give no value"
            }
            (_, Kind::Colon, Kind::Colon) => {
                "`::` is for a preprocessor, such as naga_oil or WESL, and is not WGSL"
            }
            (_, Kind::OpenBracket, Kind::OpenBracket) => {
                "attributes are written as in `@group(0) @binding(0)`"
            }
            (Some(Kind::Ident), Kind::OpenBracket, _) => {
                "an array's type is written as in `array<f32, 4>`"
            }
            (Some(Kind::CloseTemplate), Kind::Ident | Kind::Number, _) if self.in_expression() => {
                "`<` and `>` made a template list: to compare, put parentheses around each"
            }
            (Some(Kind::Ident), Kind::OpenTemplate, _) if self.in_expression() => {
                "`<` and `>` made a template list: to compare, put parentheses around each"
            }
            (Some(Kind::Binary(BinaryOp::Equal | BinaryOp::NotEqual)), Kind::Equals, _) => {
                "WGSL compares with `==` and `!=`"
            }
            (Some(Kind::Arrow), ..) | (_, Kind::Arrow, _) if self.block_depth > 0 => {
                "a member is reached with `.`, through a pointer too"
            }
            (_, Kind::Reserved, _) if self.text(self.span()) == "as" => {
                "a value converts as in `f32(x)`"
            }
            (_, Kind::Ident, _) if matches!(self.text(self.span()), "and" | "or") => {
                "conditions join with `&&` and `||`"
            }
            (Some(Kind::Ident), ..)
                if matches!(self.text(self.tokens[self.at - 1].span), "elseif" | "elif") =>
            {
                "write `else if`"
            }
            (Some(Kind::For), Kind::Ident, Kind::Ident) => {
                "a loop is written as in `for (var i = 0; i < 10; i++) { ... }`"
            }
            (Some(Kind::Equals), Kind::If, _) => {
                "for a value by a condition, write `select(no, yes, condition)`"
            }
            (Some(Kind::Ident), Kind::OpenBrace, Kind::Ident)
                if self.ahead(2) == Kind::Colon && self.block_depth > 0 =>
            {
                "a struct is made as in `Light(a, b)`, with its members in order"
            }
            (Some(Kind::Colon), Kind::Ampersand | Kind::Star, _) => {
                "a pointer's type is written as in `ptr<function, f32>`"
            }
            (Some(Kind::CloseParen), Kind::Ident | Kind::Number, _) if self.follows_cast() => {
                "a value converts as in `f32(x)`"
            }
            _ => return None,
        })
    }

    /// Whether the last tokens are such as `(f32)`.
    fn follows_cast(&self) -> bool {
        matches!(self.tokens[..self.at], [.., open, name, _] if open.kind == Kind::OpenParen
            && matches!(self.text(name.span), "f32" | "f16" | "i32" | "u32" | "float" | "int" | "uint"))
    }

    fn in_expression(&self) -> bool {
        self.expression_depth > 0
    }
}
