//! A module as words: byte order, the header, instructions in place, and packed strings.

use std::borrow::Cow;
use std::fmt;

pub use crate::grammar::OperandError;
use crate::{Opcode, Version};

/// The first word of every module.
pub const MAGIC: u32 = spirv::MAGIC_NUMBER;

/// The most words that one instruction can have, its first included.
pub const MAX_INSTRUCTION_WORDS: usize = u16::MAX as usize;

/// What is wrong with a module's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// There are no bytes at all.
    #[error("the input is empty")]
    Empty,
    /// The first word is not [`MAGIC`].
    #[error("not SPIR-V: the input does not start with the magic number 0x07230203")]
    NotSpirv,
    /// The bytes end within a word.
    #[error("the module is cut short: its length is not a multiple of 4 bytes")]
    PartialWord,
    /// The words end within the header.
    #[error("the module is cut short within its header")]
    PartialHeader,
    /// The words end within an instruction.
    #[error("the module is cut short: the instruction needs {needed} words and has {left}")]
    PartialInstruction {
        /// The instruction's word count.
        needed: u16,
        /// The words from its start to the module's end.
        left: u16,
    },
    /// The version is not one of 1.0 to 1.6.
    #[error("SPIR-V {0} is not supported: only 1.0 to 1.6 are")]
    UnsupportedVersion(Version),
    /// An instruction claims to have no words.
    #[error("the instruction's word count is zero")]
    ZeroWordCount,
    /// The grammar has no such opcode.
    #[error("unknown opcode")]
    UnknownOpcode,
    /// An `OpExtInst` does not name the import of a set that the grammar has.
    #[error("unknown extended instruction set")]
    UnknownExtSet,
    /// The form that the module is converted to cannot hold this instruction, for this reason.
    #[error("{0}")]
    Unrepresentable(&'static str),
    /// An instruction's words do not fit its grammar.
    #[error(transparent)]
    Operands(#[from] OperandError),
}

/// What is wrong with a module's words, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DecodeError {
    /// What is wrong.
    pub kind: DecodeErrorKind,
    /// The offset in words from the module's start.
    pub offset: usize,
    /// The instruction at that offset, if one starts there.
    pub opcode: Option<Opcode>,
}

impl DecodeError {
    fn at(offset: usize, kind: DecodeErrorKind) -> Self {
        Self {
            kind,
            offset,
            opcode: None,
        }
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, offset, .. } = self;
        match self.opcode.map(|opcode| (opcode.name(), opcode.0)) {
            Some((Some(name), _)) => write!(f, "{kind} (Op{name} at word {offset})"),
            Some((None, number)) => write!(f, "{kind} (opcode {number} at word {offset})"),
            None if *offset == 0 => write!(f, "{kind}"),
            None => write!(f, "{kind} (at word {offset})"),
        }
    }
}

impl std::error::Error for DecodeError {}

/// Whether `bytes` start with the magic number, in either byte order.
pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

/// The words of a module saved in either byte order. Aligned, native bytes are not copied.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Cow<'_, [u32]>, DecodeError> {
    if bytes.is_empty() {
        return Err(DecodeError::at(0, DecodeErrorKind::Empty));
    }
    if !has_magic(bytes) {
        return Err(DecodeError::at(0, DecodeErrorKind::NotSpirv));
    }
    if let Ok(words) = bytemuck::try_cast_slice(bytes) {
        return Ok(native_words(words));
    }
    let (chunks, []) = bytes.as_chunks() else {
        return Err(DecodeError::at(
            bytes.len() / 4,
            DecodeErrorKind::PartialWord,
        ));
    };
    Ok(match u32::from_le_bytes(chunks[0]) {
        MAGIC => chunks.iter().map(|&c| u32::from_le_bytes(c)).collect(),
        _ => chunks.iter().map(|&c| u32::from_be_bytes(c)).collect(),
    })
}

/// The same words, with their bytes swapped if the magic number shows that they need it.
pub fn native_words(words: &[u32]) -> Cow<'_, [u32]> {
    if words.first() == Some(&MAGIC.swap_bytes()) {
        words.iter().map(|word| word.swap_bytes()).collect()
    } else {
        Cow::Borrowed(words)
    }
}

/// The words before a module's first instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The version of SPIR-V.
    pub version: Version,
    /// The tool that made the module in the high half, and its version in the low half.
    pub generator: u32,
    /// A number above every id. It is only a claim, so do not allocate by it unchecked.
    pub bound: u32,
}

impl Header {
    /// The number of words in a header.
    pub const WORDS: usize = 5;

    /// Reads the header of a module in native byte order.
    pub fn parse(words: &[u32]) -> Result<Self, DecodeError> {
        let (offset, kind) = match *words {
            [MAGIC, version, generator, bound, _, ..] => {
                let version = Version::from_word(version);
                if version.is_known() {
                    return Ok(Self {
                        version,
                        generator,
                        bound,
                    });
                }
                (1, DecodeErrorKind::UnsupportedVersion(version))
            }
            [MAGIC, ..] => (words.len(), DecodeErrorKind::PartialHeader),
            [] => (0, DecodeErrorKind::Empty),
            _ => (0, DecodeErrorKind::NotSpirv),
        };
        Err(DecodeError::at(offset, kind))
    }

    /// The header as it is saved.
    pub fn to_words(self) -> [u32; Self::WORDS] {
        [MAGIC, self.version.to_word(), self.generator, self.bound, 0]
    }
}

/// One instruction, in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    /// The opcode, which the grammar may not know.
    pub opcode: Opcode,
    /// The offset of the first word from the module's start.
    pub offset: usize,
    /// The words after the first: result type, result and operands.
    pub words: &'a [u32],
}

impl Instruction<'_> {
    /// An error at this instruction.
    #[cold]
    pub fn error(&self, kind: impl Into<DecodeErrorKind>) -> DecodeError {
        DecodeError {
            kind: kind.into(),
            offset: self.offset,
            opcode: Some(self.opcode),
        }
    }
}

/// An iterator over a module's instructions. It ends after its first error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    module: &'a [u32],
    offset: usize,
}

impl<'a> Instructions<'a> {
    /// The instructions after the header of `module`, which is in native byte order.
    #[inline]
    pub fn new(module: &'a [u32]) -> Self {
        Self::starting_at(module, Header::WORDS)
    }

    /// The instructions from the one at `offset` on.
    #[inline]
    pub fn starting_at(module: &'a [u32], offset: usize) -> Self {
        Self { module, offset }
    }

    /// The offset of the next instruction.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, DecodeError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset;
        let first = *self.module.get(offset)?;
        let (count, opcode) = ((first >> 16) as u16, Opcode(first as u16));
        self.offset += usize::from(count);
        if let Some(words) = self.module.get(offset + 1..self.offset) {
            return Some(Ok(Instruction {
                opcode,
                offset,
                words,
            }));
        }
        self.offset = self.module.len();
        let kind = match count {
            0 => DecodeErrorKind::ZeroWordCount,
            needed => DecodeErrorKind::PartialInstruction {
                needed,
                left: (self.module.len() - offset) as u16,
            },
        };
        Some(Err(DecodeError {
            kind,
            offset,
            opcode: Some(opcode),
        }))
    }
}

/// How many words the string at the start of `words` takes, or `None` if it does not end.
#[inline]
pub fn string_word_count(words: &[u32]) -> Option<usize> {
    let has_zero_byte = |word: &u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
    Some(words.iter().position(has_zero_byte)? + 1)
}

/// The bytes of the string at the start of `words`, up to its zero byte or the words' end.
///
/// The specification asks for UTF-8, but compilers copy source text in whatever encoding it had.
#[inline]
pub fn unpack_string(words: &[u32]) -> Cow<'_, [u8]> {
    let words = &words[..string_word_count(words).unwrap_or(words.len())];
    let in_last = |word: &u32| word.to_le_bytes().iter().take_while(|&&b| b != 0).count();
    let length = words
        .last()
        .map_or(0, |last| 4 * (words.len() - 1) + in_last(last));
    if cfg!(target_endian = "little") {
        Cow::Borrowed(&bytemuck::cast_slice(words)[..length])
    } else {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        bytes.take(length).collect()
    }
}

/// Appends `bytes`, which must hold no zero, as a string operand.
#[inline]
pub fn pack_string(bytes: &[u8], out: &mut Vec<u32>) {
    let (chunks, tail) = bytes.as_chunks();
    out.extend(chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)));
    out.push(
        tail.iter()
            .rfold(0, |word, &byte| word << 8 | u32::from(byte)),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: [u32; 7] = [MAGIC, 0x0001_0300, 0, 1, 0, 0x0002_0011, 1];

    #[test]
    fn reads_either_byte_order_at_any_alignment() {
        for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
            for padding in 0..4 {
                let mut bytes = vec![0; padding];
                bytes.extend(MODULE.into_iter().flat_map(to_bytes));
                assert_eq!(*words_from_bytes(&bytes[padding..]).unwrap(), MODULE);
            }
        }
    }

    #[test]
    fn errors_say_what_and_where() {
        let error = |bytes: &[u8]| {
            let checked = words_from_bytes(bytes).and_then(|words| {
                Header::parse(&words)?;
                Instructions::new(&words).try_for_each(|instruction| instruction.map(drop))
            });
            checked.unwrap_err().to_string()
        };
        let mut bytes: Vec<u8> = MODULE.into_iter().flat_map(u32::to_le_bytes).collect();
        assert_eq!(error(&[]), "the input is empty");
        assert!(error(b"#version 450").starts_with("not SPIR-V"));
        assert!(error(&bytes[..8]).ends_with("within its header (at word 2)"));
        assert!(error(&bytes[..26]).ends_with("multiple of 4 bytes (at word 6)"));
        assert!(error(&bytes[..24]).ends_with("needs 2 words and has 1 (OpCapability at word 5)"));
        bytes[22] = 0;
        assert!(error(&bytes).ends_with("word count is zero (OpCapability at word 5)"));
        bytes[5] = 7;
        assert!(error(&bytes).starts_with("SPIR-V 1.7 is not supported"));
    }

    #[test]
    fn strings_keep_their_bytes() {
        let bytes = b"\x01\xff\x80abcde";
        for length in 0..=bytes.len() {
            let mut words = Vec::new();
            pack_string(&bytes[..length], &mut words);
            words.push(0x6161_6161);
            assert_eq!(string_word_count(&words), Some(length / 4 + 1));
            assert_eq!(*unpack_string(&words), bytes[..length]);
        }
    }
}
