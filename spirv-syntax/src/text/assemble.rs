//! Assembly text to words.

use std::fmt::Display;
use std::ops::Range;

use super::AssembleError;
use super::ids::Ids;
use super::lexer::{Lexer, Token, string_length};
use super::number::NumberType;
use crate::binary::{Header, MAX_INSTRUCTION_WORDS, pack_string};
use crate::definitions::Definitions;
use crate::grammar::{EnumKind, Grammar, InstructionInfo, OperandCursor, OperandKind};
use crate::{Opcode, Version};

type Result<T> = std::result::Result<T, AssembleError>;

/// Choices for [`assemble_with`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// The module's version. Without it, that of a `; Version: 1.3` comment, or else 1.6.
    pub version: Option<Version>,
    /// Whether `%7` is id 7. Otherwise all ids are numbered in order of first appearance.
    pub preserve_numeric_ids: bool,
}

impl AssembleOptions {
    /// Sets [`version`](Self::version).
    pub fn with_version(mut self, version: Version) -> Self {
        self.version = Some(version);
        self
    }

    /// Sets [`preserve_numeric_ids`](Self::preserve_numeric_ids).
    pub fn with_preserved_numeric_ids(mut self) -> Self {
        self.preserve_numeric_ids = true;
        self
    }
}

/// Leads from assembled words back to their text, to report what a later stage finds.
#[derive(Debug, Default)]
pub struct SourceMap<'a> {
    /// Each instruction's word offset and its bytes in the text.
    instructions: Vec<(usize, Range<usize>)>,
    ids: Ids<'a>,
}

impl<'a> SourceMap<'a> {
    /// The bytes of the instruction that holds the word at `offset`.
    pub fn instruction_span(&self, offset: usize) -> Option<Range<usize>> {
        let after = self
            .instructions
            .partition_point(|&(start, _)| start <= offset);
        Some(self.instructions[after.checked_sub(1)?].1.clone())
    }

    /// How the text spells an id, without the `%`. This searches all the ids.
    pub fn id_name(&self, id: u32) -> Option<&'a str> {
        self.ids.name(id)
    }
}

/// Assembles text as `spirv-as` does. It checks each instruction's syntax, and no more.
pub fn assemble(text: &str) -> Result<Vec<u32>> {
    assemble_with(text, &AssembleOptions::default())
}

/// [`assemble`], with options.
pub fn assemble_with(text: &str, options: &AssembleOptions) -> Result<Vec<u32>> {
    assemble_with_map(text, options).map(|(words, _)| words)
}

/// [`assemble_with`], which also tells where each instruction and id came from.
pub fn assemble_with_map<'a>(
    text: &'a str,
    options: &AssembleOptions,
) -> Result<(Vec<u32>, SourceMap<'a>)> {
    let mut assembler = Assembler {
        text,
        lexer: Lexer::new(text),
        last: Token::default(),
        has_crlf: text
            .split_once('\n')
            .is_some_and(|(line, _)| line.ends_with('\r')),
        words: vec![0; Header::WORDS],
        definitions: Definitions::default(),
        map: SourceMap::default(),
    };
    if options.preserve_numeric_ids {
        assembler.map.ids.preserve_numbers(text);
    }
    while !assembler.lexer.is_at_end() {
        let (offset, start) = (assembler.words.len(), assembler.lexer.peek().start);
        assembler.instruction()?;
        let span = start..assembler.last.span().end;
        assembler.map.instructions.push((offset, span));
    }
    let version = match (options.version, assembler.lexer.version_comment()) {
        (Some(version), _) => version,
        (None, Some(token)) => token.text.parse().map_err(|e| assembler.error(token, e))?,
        (None, None) => Version::V1_6,
    };
    let header = Header {
        version,
        generator: 0,
        bound: assembler.map.ids.bound(),
    };
    assembler.words[..Header::WORDS].copy_from_slice(&header.to_words());
    Ok((assembler.words, assembler.map))
}

struct Assembler<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The token taken last.
    last: Token<'a>,
    /// In a file saved with CRLF, a line break within a string is still one `\n`.
    has_crlf: bool,
    words: Vec<u32>,
    definitions: Definitions,
    map: SourceMap<'a>,
}

impl<'a> Assembler<'a> {
    fn error(&self, token: Token<'_>, message: impl Display) -> AssembleError {
        AssembleError::new(self.text, token.span(), message.to_string())
    }

    fn expected(&self, what: impl Display, found: Token<'_>) -> AssembleError {
        self.error(found, format_args!("expected {what}, found {found}"))
    }

    fn take(&mut self) -> Token<'a> {
        self.last = self.lexer.take();
        self.last
    }

    fn is_at_immediate(&self) -> bool {
        self.lexer.peek().text.starts_with('!')
    }

    fn instruction(&mut self) -> Result<()> {
        if self.is_at_immediate() {
            return self.raw_operands();
        }
        let result = self
            .lexer
            .is_at_result()
            .then(|| (self.take(), self.take()).0);
        let name = self.take();
        let info = self.opcode(name)?;
        match (result, info.has_result) {
            (None, true) => {
                let name_text = name.text;
                let message = format!("{name} needs a result, as in `%name = {name_text}`");
                return Err(self.error(name, message));
            }
            (Some(result), false) => {
                return Err(self.error(result, format!("{name} has no result")));
            }
            _ => {}
        }

        let start = self.words.len();
        self.words.push(0);
        let mut is_raw = false;
        if info.has_result_type {
            if !self.lexer.is_at_operand() {
                return Err(self.error(name, format!("{name} needs a result type")));
            }
            is_raw = self.is_at_immediate();
            let token = self.take();
            if is_raw {
                self.raw_operand(token)?
            } else {
                self.id(token)?
            }
        }
        if let Some(result) = result {
            self.id(result)?;
        }
        if is_raw {
            self.raw_operands()?;
        } else {
            self.operands(info, start)?;
        }

        let count = self.words.len() - start;
        if count > MAX_INSTRUCTION_WORDS {
            let message = format!("{name} has {count} words; the limit is {MAX_INSTRUCTION_WORDS}");
            return Err(self.error(name, message));
        }
        self.words[start] = (count as u32) << 16 | u32::from(info.opcode.0);
        self.definitions.record(info, &self.words[start + 1..]);
        Ok(())
    }

    fn opcode(&self, token: Token<'_>) -> Result<&'static InstructionInfo> {
        let Some(name) = token.text.strip_prefix("Op") else {
            return Err(self.expected("an instruction", token));
        };
        Opcode::from_name(name)
            .and_then(|opcode| Grammar::get().instruction(opcode))
            .ok_or_else(|| self.error(token, format_args!("unknown opcode {token}")))
    }

    /// Reads the operands of the instruction whose first word is at `start`.
    fn operands(&mut self, info: &InstructionInfo, start: usize) -> Result<()> {
        let mut cursor = info.cursor();
        while self.lexer.is_at_operand() {
            let Some(next) = cursor.peek() else {
                // An immediate starts an instruction. So may a word on a line of its own.
                let extra = self.lexer.peek();
                let gap = &self.text[self.last.span().end..extra.start];
                if self.is_at_immediate() || gap.contains('\n') {
                    break;
                }
                let message = format!("too many operands for `Op{}`: found {extra}", info.name);
                return Err(self.error(extra, message));
            };
            if self.is_at_immediate() {
                return self.raw_operands();
            }
            let (token, first) = (self.take(), self.words.len());
            self.operand(next.kind, token, start, &mut cursor)?;
            cursor
                .advance(self.words[first])
                .map_err(|e| self.error(token, e))?;
        }
        let name = info.name;
        cursor
            .finish()
            .map_err(|e| self.error(self.last, format_args!("`Op{name}` has {e}")))
    }

    fn operand(
        &mut self,
        kind: OperandKind,
        token: Token<'a>,
        start: usize,
        cursor: &mut OperandCursor,
    ) -> Result<()> {
        let so_far = &self.words[start + 1..];
        let word = match kind {
            OperandKind::Id => return self.id(token),
            OperandKind::String => return self.string(token),
            OperandKind::Integer => return self.number(NumberType::U32, token),
            OperandKind::Float => return self.number(NumberType::F32, token),
            OperandKind::Number => {
                let Some(number_type) = self.definitions.number_type(so_far) else {
                    let message =
                        "this number's type is not an integer or float type declared above";
                    return Err(self.error(token, message));
                };
                return self.number(number_type, token);
            }
            OperandKind::ExtInstruction => {
                let Some(set) = self.definitions.ext_set(so_far) else {
                    let message = "this instruction's set is not a known one imported above";
                    return Err(self.error(token, message));
                };
                cursor.set_ext_set(set);
                let named = set.instruction_named(token.text).map(|info| info.number);
                named.or_else(|| token.text.parse().ok()).ok_or_else(|| {
                    self.error(token, format_args!("unknown extended instruction {token}"))
                })?
            }
            OperandKind::SpecOpcode => match Opcode::from_name(token.text) {
                Some(opcode) => opcode.0.into(),
                None => return Err(self.expected("an opcode without `Op`", token)),
            },
            OperandKind::Enum(kind) => self.enumerant(kind, token)?,
        };
        self.words.push(word);
        Ok(())
    }

    fn enumerant(&self, kind: EnumKind, token: Token<'_>) -> Result<u32> {
        let unknown = || self.error(token, format_args!("unknown {kind:?} {token}"));
        kind.parse(token.text).ok_or_else(unknown)
    }

    fn id(&mut self, token: Token<'a>) -> Result<()> {
        let Some(name) = token.text.strip_prefix('%') else {
            return Err(self.expected("an id, such as `%name`", token));
        };
        if name.is_empty() || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') {
            return Err(self.expected("an id of ASCII letters, digits and `_`", token));
        }
        self.words.push(self.map.ids.number(name));
        Ok(())
    }

    fn number(&mut self, number_type: NumberType, token: Token<'_>) -> Result<()> {
        let parsed = number_type.parse(token.text, &mut self.words);
        parsed
            .ok_or_else(|| self.error(token, format_args!("{token} is not a valid {number_type}")))
    }

    fn string(&mut self, token: Token<'_>) -> Result<()> {
        if !token.text.starts_with('"') {
            return Err(self.expected("a string in double quotes", token));
        }
        let Some(length) = string_length(token.text) else {
            let quote = Token {
                text: "\"",
                ..token
            };
            return Err(self.error(quote, "this string does not end"));
        };
        if token.text.contains('\0') {
            return Err(self.error(token, "a string cannot hold a zero byte"));
        }
        let mut bytes = Vec::with_capacity(length);
        let mut rest = &token.text.as_bytes()[1..length - 1];
        loop {
            let byte;
            (byte, rest) = match rest {
                [b'\r', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..] if self.has_crlf => {
                    (&b'\n', rest)
                }
                [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (byte, rest),
                [] => break,
            };
            bytes.push(*byte);
        }
        pack_string(&bytes, &mut self.words);
        Ok(())
    }

    /// After a `!` immediate the grammar no longer applies, and each token says its own kind.
    fn raw_operands(&mut self) -> Result<()> {
        while self.lexer.is_at_operand() {
            let token = self.take();
            self.raw_operand(token)?;
        }
        Ok(())
    }

    fn raw_operand(&mut self, token: Token<'a>) -> Result<()> {
        match token.text.as_bytes() {
            [b'%', ..] => self.id(token),
            [b'"', ..] => self.string(token),
            [b'!', ..] => {
                let parsed = NumberType::U32.parse(&token.text[1..], &mut self.words);
                parsed.ok_or_else(|| self.expected("a 32-bit word after `!`", token))
            }
            _ if token.text.contains('.') => self.number(NumberType::F32, token),
            [b'-', ..] => self.number(NumberType::I32, token),
            _ => self.number(NumberType::U32, token),
        }
    }
}
