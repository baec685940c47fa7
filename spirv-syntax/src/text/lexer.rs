//! Splits assembly text into tokens.

use std::fmt;
use std::ops::Range;

/// A word, a `=`, or a string with its quotes. It is empty at the end of the text.
#[derive(Clone, Copy, Default)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(super) fn is_opcode(self) -> bool {
        matches!(self.text.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..])
    }
}

/// The token as a message quotes it: short, on one line, with no control character.
impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.is_empty() {
            return f.write_str("the end of the text");
        }
        let mut characters = self.text.chars();
        f.write_str("`")?;
        for c in characters.by_ref().take(64) {
            if c.is_control() {
                write!(f, "{}", c.escape_default())?
            } else {
                write!(f, "{c}")?
            }
        }
        f.write_str(if characters.next().is_some() {
            "...`"
        } else {
            "`"
        })
    }
}

/// Tokens with two of look-ahead, which is what it takes to see `%name =`.
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
    ahead: [Token<'a>; 2],
    version: Option<Token<'a>>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut lexer = Self {
            text,
            position: 0,
            ahead: Default::default(),
            version: None,
        };
        lexer.ahead = [lexer.scan(), lexer.scan()];
        lexer
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.ahead[0]
    }

    pub(super) fn take(&mut self) -> Token<'a> {
        let token = self.ahead[0];
        self.ahead = [self.ahead[1], self.scan()];
        token
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.peek().text.is_empty()
    }

    pub(super) fn is_at_result(&self) -> bool {
        self.ahead[0].text.starts_with('%') && self.ahead[1].text == "="
    }

    /// Whether the next token can be an operand. Line breaks do not end an instruction.
    pub(super) fn is_at_operand(&self) -> bool {
        !(self.is_at_end() || self.peek().is_opcode() || self.is_at_result())
    }

    /// The number in the first `; Version: 1.3` comment passed so far.
    pub(super) fn version_comment(&self) -> Option<Token<'a>> {
        self.version
    }

    fn scan(&mut self) -> Token<'a> {
        let is_blank = |c: char| c.is_whitespace() || c == '\u{feff}';
        let mut rest = self.text[self.position..].trim_start_matches(is_blank);
        while let Some(comment) = rest.strip_prefix(';') {
            let length = comment.find(['\n', '\r']).unwrap_or(comment.len());
            self.note_version(comment, length);
            rest = comment[length..].trim_start_matches(is_blank);
        }
        let length = match rest.as_bytes().first() {
            Some(b'=') => Some(1),
            Some(b'"') => string_length(rest),
            _ => rest.find(|c| is_blank(c) || matches!(c, ';' | '=' | '"')),
        };
        let token = self.token(rest, length.unwrap_or(rest.len()));
        self.position = token.span().end;
        token
    }

    /// The first `length` bytes of `rest`, which runs to the end of the text.
    fn token(&self, rest: &'a str, length: usize) -> Token<'a> {
        Token {
            text: &rest[..length],
            start: self.text.len() - rest.len(),
        }
    }

    fn note_version(&mut self, comment: &'a str, length: usize) {
        let line = comment[..length].trim_start();
        let number = line
            .strip_prefix("Version:")
            .unwrap_or_default()
            .trim_start();
        if self.version.is_none() && number.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = number.find(char::is_whitespace).unwrap_or(number.len());
            self.version = Some(self.token(&comment[length - number.len()..], digits));
        }
    }
}

/// The length of the string that `text` starts with, quotes included, or `None` if it does not end.
pub(super) fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (index, b'"') => return Some(index + 1),
            _ => {}
        }
    }
}
