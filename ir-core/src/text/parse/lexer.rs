//! Splits text into tokens. It never fails: what it cannot read is a token that nothing accepts.

use std::fmt;
use std::ops::Range;

use crate::text::vocabulary::is_name_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a number, an enumerant or a mask.
    Word,
    /// `%name` or `^3`.
    Value,
    /// `!name`.
    Type,
    /// `$name`.
    Label,
    /// `@word`.
    Attribute,
    /// Text in quotes.
    String,
    /// A string with no closing quote on its line.
    OpenString,
    /// Any other single character.
    Mark,
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub(super) kind: Kind,
    pub(super) text: &'t str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The token as a message quotes it: short, and harmless on a terminal.
impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Newline => return f.write_str("the end of the line"),
            Kind::End => return f.write_str("the end of the text"),
            Kind::OpenString => return f.write_str("a string with no closing quote"),
            _ => f.write_str("`")?,
        }
        let mut chars = self.text.chars();
        for c in chars.by_ref().take(60) {
            match c {
                ' '..='~' => write!(f, "{c}")?,
                _ => write!(f, "{}", c.escape_debug())?,
            }
        }
        f.write_str(if chars.next().is_some() { "…`" } else { "`" })
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'t> {
    text: &'t str,
    offset: usize,
}

fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || matches!(byte, b'|' | b'+' | b'-')
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        let offset = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { text, offset }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    /// Returns whether there was any such byte.
    fn skip_while(&mut self, accept: impl Fn(u8) -> bool) -> bool {
        let start = self.offset;
        while self.peek().is_some_and(&accept) {
            self.offset += 1;
        }
        self.offset > start
    }

    /// Goes from after an opening quote to after the closing one, if the line has it.
    fn skip_string(&mut self) -> bool {
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            if !self.eat(b'\\') {
                return self.eat(b'"');
            }
            let _ = self.eat(b'"') || self.eat(b'\\');
        }
    }

    fn handle(&mut self, kind: Kind) -> Kind {
        if self.eat(b'"') {
            if !self.skip_string() {
                return Kind::OpenString;
            }
        } else if !self.skip_while(is_name_byte) {
            return Kind::Mark;
        }
        if self.eat(b'~') {
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        kind
    }

    pub(super) fn next_token(&mut self) -> Token<'t> {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
        if self.eat(b'#') {
            self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'));
        }
        let start = self.offset;
        let first = self.text[start..].chars().next();
        self.offset += first.map_or(0, char::len_utf8);
        let kind = match first {
            None => Kind::End,
            Some('\n') => Kind::Newline,
            Some('\r') => {
                self.eat(b'\n');
                Kind::Newline
            }
            Some('%' | '^') => self.handle(Kind::Value),
            Some('!') => self.handle(Kind::Type),
            Some('$') => self.handle(Kind::Label),
            Some('@') if self.skip_while(is_name_byte) => Kind::Attribute,
            Some('"') if self.skip_string() => Kind::String,
            Some('"') => Kind::OpenString,
            Some(c) if u8::try_from(c).is_ok_and(is_word_byte) => {
                self.skip_while(is_word_byte);
                Kind::Word
            }
            Some(_) => Kind::Mark,
        };
        let text = &self.text[start..self.offset];
        Token { kind, text, start }
    }
}
