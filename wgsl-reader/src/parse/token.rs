//! Tokens.

use crate::tree::{BinaryOp, Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    /// Of an `Ident` or a `Reserved`.
    pub symbol: Option<Symbol>,
    pub span: Span,
}

macro_rules! kinds {
    (
        keywords { $($keyword:ident = $word:literal,)* }
        marks { $($mark:ident = $spelling:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Kind {
            Ident,
            /// A word that looks like an identifier, and may not be one.
            Reserved,
            /// All that starts like a number. The parser finds out whether it is one.
            Number,
            /// An operator that has no other use.
            Binary(BinaryOp),
            /// `+=` and the like.
            Compound(BinaryOp),
            /// A character that starts no token.
            Stray,
            End,
            $($keyword,)*
            $($mark,)*
        }

        impl Kind {
            pub(super) const KEYWORDS: &[&str] = &[$($word,)*];

            pub(super) fn keyword(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$keyword),)*
                    _ => None,
                }
            }

            /// How every token of this kind is written, if that is fixed.
            pub(super) fn spelling(self) -> &'static str {
                match self {
                    $(Self::$keyword => $word,)*
                    $(Self::$mark => $spelling,)*
                    _ => "",
                }
            }
        }
    };
}

kinds! {
    keywords {
        Alias = "alias",
        Break = "break",
        Case = "case",
        Const = "const",
        ConstAssert = "const_assert",
        Continue = "continue",
        Continuing = "continuing",
        Default = "default",
        Diagnostic = "diagnostic",
        Discard = "discard",
        Else = "else",
        Enable = "enable",
        False = "false",
        Fn = "fn",
        For = "for",
        If = "if",
        Let = "let",
        Loop = "loop",
        Override = "override",
        Requires = "requires",
        Return = "return",
        Struct = "struct",
        Switch = "switch",
        True = "true",
        Var = "var",
        While = "while",
        Underscore = "_",
    }
    marks {
        OpenParen = "(",
        CloseParen = ")",
        OpenBracket = "[",
        CloseBracket = "]",
        OpenBrace = "{",
        CloseBrace = "}",
        OpenTemplate = "<",
        CloseTemplate = ">",
        Comma = ",",
        Colon = ":",
        Semicolon = ";",
        Dot = ".",
        At = "@",
        Arrow = "->",
        Equals = "=",
        Bang = "!",
        Tilde = "~",
        Minus = "-",
        Star = "*",
        Ampersand = "&",
        PlusPlus = "++",
        MinusMinus = "--",
    }
}

impl Kind {
    /// What it means between two operands. There, `--` is a subtraction and a negation.
    #[inline]
    pub(super) fn binary(self) -> Option<BinaryOp> {
        match self {
            Self::Binary(op) => Some(op),
            Self::Minus | Self::MinusMinus => Some(BinaryOp::Subtract),
            Self::Star => Some(BinaryOp::Multiply),
            Self::Ampersand => Some(BinaryOp::And),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn is_prefix(self) -> bool {
        use Kind::*;
        matches!(self, Minus | MinusMinus | Star | Ampersand | Bang | Tilde)
    }

    pub(super) fn starts_expression(self) -> bool {
        use Kind::*;
        self.is_prefix() || matches!(self, Ident | Reserved | Number | True | False | OpenParen)
    }
}
