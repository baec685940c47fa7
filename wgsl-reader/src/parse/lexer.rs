//! From text to tokens, with the discovery of template lists.
//!
//! A `<` after a name starts a template list if a `>` closes it at the same depth of parentheses
//! and brackets, before anything that a list cannot hold. So the lexer keeps the candidates on a
//! stack, and marks both tokens when it meets the `>`.

use std::hash::{BuildHasher, BuildHasherDefault};

use hashbrown::HashTable;
use ir_core::hash::FastHasher;

use wgsl_lang::{continues_word, starts_word};

use super::token::{Kind, Token};
use super::{habits, scan};
use crate::arena::Table;
use crate::diagnostic::{Diagnostic, is_line_break};
use crate::tree::{BinaryOp, Span, Symbol};

/// The tokens, of which the last is `End`. After an error here, parsing would only add noise.
pub(super) fn tokens<'t>(
    text: &'t str,
    symbols: &mut Table<Symbol, &'t str>,
) -> Result<Vec<Token>, Diagnostic> {
    if text.as_bytes().contains(&0) {
        let at = text.find('\0').unwrap_or(0);
        let error = Diagnostic::error(span(at, at + 1), "WGSL cannot hold a null character");
        return Err(error);
    }
    let words = (text.len() / 32).min(1 << 12);
    let mut lexer = Lexer {
        text,
        symbols,
        words: HashTable::with_capacity(words),
        tokens: Vec::with_capacity(text.len() / 3 + 1),
        candidates: Vec::new(),
        depth: 0,
    };
    lexer.run()?;
    Ok(lexer.tokens)
}

struct Lexer<'t, 's> {
    text: &'t str,
    symbols: &'s mut Table<Symbol, &'t str>,
    words: HashTable<Word<'t>>,
    tokens: Vec<Token>,
    candidates: Vec<Candidate>,
    /// The parentheses and brackets that are open. They are counted only while there are candidates.
    depth: u32,
}

/// A spelling that the text has had.
struct Word<'t> {
    text: &'t str,
    digest: u64,
    kind: Kind,
    symbol: Option<Symbol>,
}

/// A `<` that may yet start a template list.
struct Candidate {
    token: usize,
    depth: u32,
}

const LETTER: u8 = 1;
const BLANK: u8 = 2;
const DIGIT: u8 = 4;
/// It can be the second character of an operator, or of the start of a comment.
const SECOND: u8 = 8;

/// What a byte tells of the token that it starts.
#[derive(Clone, Copy)]
struct Class {
    is: u8,
    /// The bytes after it with which it may make a longer token.
    joins: u8,
    /// Its kind otherwise.
    alone: Option<Kind>,
}

static CLASSES: [Class; 256] = {
    let mut classes = [class_of(0); 256];
    let mut byte = 0;
    while byte < 0x80 {
        classes[byte as usize] = class_of(byte);
        byte += 1;
    }
    classes
};

const fn class_of(byte: u8) -> Class {
    let is = match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => LETTER,
        b' ' | b'\t'..=b'\r' => BLANK,
        b'0'..=b'9' => DIGIT,
        b'=' | b'+' | b'-' | b'&' | b'|' | b'>' | b'/' | b'*' => SECOND,
        _ => 0,
    };
    let (joins, alone) = match byte {
        b'(' => (0, Some(Kind::OpenParen)),
        b')' => (0, Some(Kind::CloseParen)),
        b'[' => (0, Some(Kind::OpenBracket)),
        b']' => (0, Some(Kind::CloseBracket)),
        b'{' => (0, Some(Kind::OpenBrace)),
        b'}' => (0, Some(Kind::CloseBrace)),
        b';' => (0, Some(Kind::Semicolon)),
        b':' => (0, Some(Kind::Colon)),
        b',' => (0, Some(Kind::Comma)),
        b'@' => (0, Some(Kind::At)),
        b'.' => (DIGIT, Some(Kind::Dot)),
        b'=' => (SECOND, Some(Kind::Equals)),
        b'+' => (SECOND, Some(Kind::Binary(BinaryOp::Add))),
        b'-' => (SECOND, Some(Kind::Minus)),
        b'*' => (SECOND, Some(Kind::Star)),
        b'/' => (SECOND, Some(Kind::Binary(BinaryOp::Divide))),
        b'&' => (SECOND, Some(Kind::Ampersand)),
        _ => (0, None),
    };
    Class { is, joins, alone }
}

impl Lexer<'_, '_> {
    fn run(&mut self) -> Result<(), Diagnostic> {
        let bytes = self.text.as_bytes();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let next = || bytes.get(at + 1).copied().unwrap_or(0);
            let class = CLASSES[usize::from(byte)];
            // The likeliest come first, as tests are predicted better than a jump through a table.
            at = match byte {
                _ if let Some(kind) = class.alone
                    && class.joins & CLASSES[usize::from(next())].is == 0
                    && self.candidates.is_empty() =>
                {
                    self.push(kind, at, at + 1)
                }
                _ if class.is & LETTER != 0 => self.word(at),
                _ if class.is & BLANK != 0 => scan::blank_end(bytes, at),
                b'0'..=b'9' => self.number(at),
                b'.' if next().is_ascii_digit() => self.number(at),
                b'/' if next() == b'/' => self.line_comment(at),
                b'/' if next() == b'*' => self.block_comment(at)?,
                b'#' | b'$' => match habits::preprocessor(self.text, at) {
                    Some(error) => return Err(error),
                    None => self.push(Kind::Stray, at, at + 1),
                },
                0x80.. => self.beyond_ascii(at),
                _ => {
                    let (kind, len) = self.mark(byte, next(), at);
                    self.push(kind, at, at + len)
                }
            };
            // Half of all tokens have a space after them, and this passes it with no branch.
            at += usize::from(bytes.get(at) == Some(&b' '));
        }
        // Just after the last token, an error about the end has a line to show.
        let end = self.tokens.last().map_or(0, |it| it.span.end as usize);
        self.push(Kind::End, end, end);
        Ok(())
    }

    #[inline]
    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        let (symbol, span) = (None, span(start, end));
        self.tokens.push(Token { kind, symbol, span });
        end
    }

    /// The punctuation at a position, and its length.
    #[inline]
    fn mark(&mut self, byte: u8, next: u8, at: usize) -> (Kind, usize) {
        use BinaryOp::*;
        let text = self.text;
        let shift = |op| match text.as_bytes().get(at + 2) {
            Some(b'=') => (Kind::Compound(op), 3),
            _ => (Kind::Binary(op), 2),
        };
        let operator = |op, alone| match next {
            b'=' => (Kind::Compound(op), 2),
            _ => (alone, 1),
        };
        match (byte, next) {
            (b'(', _) => self.open(Kind::OpenParen),
            (b'[', _) => self.open(Kind::OpenBracket),
            (b')', _) => self.close(Kind::CloseParen),
            (b']', _) => self.close(Kind::CloseBracket),
            (b'=', b'=') => (Kind::Binary(Equal), 2),
            (b'=', _) => self.reset(Kind::Equals),
            (b';', _) => self.reset(Kind::Semicolon),
            (b':', _) => self.reset(Kind::Colon),
            (b'{', _) => self.reset(Kind::OpenBrace),
            (b'}', _) => (Kind::CloseBrace, 1),
            (b',', _) => (Kind::Comma, 1),
            (b'.', _) => (Kind::Dot, 1),
            (b'@', _) => (Kind::At, 1),
            (b'~', _) => (Kind::Tilde, 1),
            (b'!', b'=') => (Kind::Binary(NotEqual), 2),
            (b'!', _) => (Kind::Bang, 1),
            (b'<', b'<') => shift(ShiftLeft),
            (b'<', b'=') => (Kind::Binary(LessEqual), 2),
            (b'<', _) => self.less(),
            (b'>', _) => match (self.take_candidate(), next) {
                (Some(open), _) => {
                    self.tokens[open.token].kind = Kind::OpenTemplate;
                    (Kind::CloseTemplate, 1)
                }
                (None, b'>') => shift(ShiftRight),
                (None, b'=') => (Kind::Binary(GreaterEqual), 2),
                (None, _) => (Kind::Binary(Greater), 1),
            },
            (b'&', b'&') => self.logical(LogicalAnd),
            (b'|', b'|') => self.logical(LogicalOr),
            (b'+', b'+') => (Kind::PlusPlus, 2),
            (b'-', b'-') => (Kind::MinusMinus, 2),
            (b'-', b'>') => (Kind::Arrow, 2),
            (b'+', _) => operator(Add, Kind::Binary(Add)),
            (b'-', _) => operator(Subtract, Kind::Minus),
            (b'*', _) => operator(Multiply, Kind::Star),
            (b'/', _) => operator(Divide, Kind::Binary(Divide)),
            (b'%', _) => operator(Remainder, Kind::Binary(Remainder)),
            (b'&', _) => operator(And, Kind::Ampersand),
            (b'|', _) => operator(Or, Kind::Binary(Or)),
            (b'^', _) => operator(Xor, Kind::Binary(Xor)),
            _ => (Kind::Stray, 1),
        }
    }

    fn less(&mut self) -> (Kind, usize) {
        let before = self.tokens.last().map(|it| it.kind);
        if matches!(before, Some(Kind::Ident | Kind::Reserved | Kind::Var)) {
            let (token, depth) = (self.tokens.len(), self.depth);
            self.candidates.push(Candidate { token, depth });
        }
        (Kind::Binary(BinaryOp::Less), 1)
    }

    fn take_candidate(&mut self) -> Option<Candidate> {
        self.candidates.pop_if(|it| it.depth == self.depth)
    }

    fn open(&mut self, kind: Kind) -> (Kind, usize) {
        self.depth += 1;
        (kind, 1)
    }

    fn close(&mut self, kind: Kind) -> (Kind, usize) {
        while self.take_candidate().is_some() {}
        self.depth = self.depth.saturating_sub(1);
        (kind, 1)
    }

    fn logical(&mut self, op: BinaryOp) -> (Kind, usize) {
        while self.take_candidate().is_some() {}
        (Kind::Binary(op), 2)
    }

    /// For a token that no expression can hold.
    fn reset(&mut self, kind: Kind) -> (Kind, usize) {
        self.candidates.clear();
        self.depth = 0;
        (kind, 1)
    }

    #[inline(always)]
    fn word(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let (mut end, mut digest) = scan::word_end(bytes, start);
        let mut is_exact = end - start < 8;
        if bytes.get(end).is_some_and(|it| !it.is_ascii()) {
            let rest = &self.text[end..];
            if let more @ 1.. = rest.find(|it| !continues_word(it)).unwrap_or(rest.len()) {
                let hasher = BuildHasherDefault::<FastHasher>::default();
                (end, is_exact) = (end + more, false);
                digest = hasher.hash_one(&bytes[start..end]);
            }
        }
        let word = &bytes[start..end];
        let is_same = |it: &Word<'_>| {
            it.digest == digest
                && it.text.len() == word.len()
                && (is_exact || it.text.as_bytes() == word)
        };
        let (kind, symbol) = match self.words.find(digest, is_same) {
            Some(known) => (known.kind, known.symbol),
            None => self.new_word(start, end, digest),
        };
        let span = span(start, end);
        self.tokens.push(Token { kind, symbol, span });
        end
    }

    #[inline(never)]
    fn new_word(&mut self, start: usize, end: usize, digest: u64) -> (Kind, Option<Symbol>) {
        let text = &self.text[start..end];
        let (kind, symbol) = match Kind::keyword(text) {
            Some(keyword) => (keyword, None),
            None if text.starts_with("__") || wgsl_lang::is_reserved(text) => {
                (Kind::Reserved, Some(self.symbols.push(text)))
            }
            None => (Kind::Ident, Some(self.symbols.push(text))),
        };
        let word = Word {
            text,
            digest,
            kind,
            symbol,
        };
        self.words.insert_unique(digest, word, |it| it.digest);
        (kind, symbol)
    }

    /// No word or dot can follow a number, so they are taken too, and make one error with it.
    fn number(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let in_number = |it: u8| it.is_ascii_alphanumeric() || it == b'_' || it == b'.';
        let mut end = skip(bytes, start, in_number);
        if matches!(bytes.get(end), Some(b'+' | b'-')) {
            let is_hex = matches!(bytes[start..], [b'0', b'x' | b'X', ..]);
            if bytes[end - 1].to_ascii_lowercase() == if is_hex { b'p' } else { b'e' } {
                end = skip(bytes, end + 1, in_number);
            }
        }
        self.push(Kind::Number, start, end)
    }

    fn line_comment(&self, mut at: usize) -> usize {
        loop {
            at = scan::printable_end(self.text.as_bytes(), at);
            match self.text[at..].chars().next() {
                Some(other) if !is_line_break(other) => at += other.len_utf8(),
                _ => return at,
            }
        }
    }

    fn block_comment(&self, start: usize) -> Result<usize, Diagnostic> {
        let (mut at, mut depth, mut nests) = (start + 2, 1, false);
        while depth > 0 {
            match self.text.as_bytes()[at..] {
                [b'/', b'*', ..] => (at, depth, nests) = (at + 2, depth + 1, true),
                [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                [_, ..] => at += 1,
                [] => {
                    let span = span(start, start + 2);
                    let error = Diagnostic::error(span, "this comment is never closed");
                    return Err(match nests {
                        true => error.with_note("comments nest, so each `/*` needs its own `*/`"),
                        false => error,
                    });
                }
            }
        }
        Ok(at)
    }

    #[cold]
    fn beyond_ascii(&mut self, at: usize) -> usize {
        let first = self.text[at..].chars().next().unwrap_or_default();
        let end = at + first.len_utf8();
        match first {
            '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}' => end,
            _ if starts_word(first) => self.word(at),
            _ => self.push(Kind::Stray, at, end),
        }
    }
}

#[inline]
fn skip(bytes: &[u8], mut at: usize, goes_on: impl Fn(u8) -> bool) -> usize {
    while at < bytes.len() && goes_on(bytes[at]) {
        at += 1;
    }
    at
}

#[inline]
pub(super) fn span(start: usize, end: usize) -> Span {
    let (start, end) = (start as u32, end as u32);
    Span { start, end }
}
