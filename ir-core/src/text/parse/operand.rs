//! Types, constants and lists of operands.

use smallvec::smallvec;
use spirv_syntax::Opcode;
use spirv_syntax::binary::pack_string;
use spirv_syntax::grammar::{ExtSet, OperandCursor, OperandKind};

use super::lexer::Kind;
use super::scope::{Operands, UNDEFINED_TYPE};
use super::{ANGLES, PARENTHESES, Parser, Result, parse_word};
use crate::text::literal::{parse_bits, parse_unsigned, split_suffix};
use crate::text::vocabulary::{
    SPIRV, ids_cursor, named_opcode, named_scalar, opcode_cursor, word_type,
};
use crate::{Operand, Scalar, ScalarKind, Type, TypeKind, Value, limits};

/// A list of operands as it is being read.
struct List {
    operands: Operands,
    cursor: OperandCursor,
    /// The set that the first operand imports.
    set: Option<&'static ExtSet>,
    /// The type that a constant's literal has.
    result: Option<Type>,
}

impl List {
    fn new(cursor: OperandCursor, result: Option<Type>) -> Self {
        let operands = Operands::new();
        Self {
            operands,
            cursor,
            set: None,
            result,
        }
    }
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '-')
}

fn scalar_definition(scalar: Scalar) -> (Opcode, Operands) {
    let width = Operand::Literal(scalar.width.into());
    match scalar.kind {
        ScalarKind::Bool => (Opcode::TypeBool, smallvec![]),
        ScalarKind::Sint => (Opcode::TypeInt, smallvec![width, Operand::Literal(1)]),
        ScalarKind::Uint => (Opcode::TypeInt, smallvec![width, Operand::Literal(0)]),
        ScalarKind::Float => (Opcode::TypeFloat, smallvec![width]),
    }
}

impl Parser<'_> {
    /// The operands up to the end of the line or the first attribute. A comma continues the line.
    pub(super) fn operands(
        &mut self,
        cursor: OperandCursor,
        result: Option<Type>,
    ) -> Result<Operands> {
        let mut list = List::new(cursor, result);
        if matches!(
            self.token.kind,
            Kind::Word | Kind::Value | Kind::Type | Kind::String
        ) {
            self.list_item(&mut list)?;
            while self.eat(",") {
                self.skip_newlines();
                self.list_item(&mut list)?;
            }
        }
        Ok(list.operands)
    }

    /// Operands in brackets, or none if no bracket opens.
    pub(super) fn operands_in(
        &mut self,
        brackets: [&str; 2],
        cursor: OperandCursor,
    ) -> Result<Operands> {
        let mut list = List::new(cursor, None);
        if self.token.text == brackets[0] {
            self.bracketed(brackets, |parser| parser.list_item(&mut list))?;
        }
        Ok(list.operands)
    }

    fn list_item(&mut self, list: &mut List) -> Result<()> {
        let (token, start) = (self.token, list.operands.len());
        let expected = list.cursor.peek().map(|info| info.kind);
        if start == 0 && token.kind == Kind::Value {
            list.set = self.scope.ext_sets.get(token.text).copied();
        }
        let named = match expected.filter(|_| token.kind == Kind::Word) {
            Some(OperandKind::Enum(kind)) => kind.parse(token.text),
            Some(OperandKind::ExtInstruction) => list
                .set
                .and_then(|set| set.instruction_named(token.text))
                .map(|it| it.number),
            Some(OperandKind::SpecOpcode) => named_opcode(token.text).map(|it| it.0.into()),
            _ => None,
        };
        // Where a constant belongs, `1` is a slip for `1u`. Raw words there are hexadecimal.
        let wants_suffix = matches!(expected, Some(OperandKind::Id | OperandKind::Number));
        let raw = parse_word(token.text).filter(|_| !wants_suffix || token.text.starts_with("0x"));
        if let Some(word) = named.or(raw) {
            self.take();
            list.operands.push(Operand::Literal(word));
        } else if expected == Some(OperandKind::Number) {
            let words = self.constant_words(list.result)?;
            list.operands.extend(words.map(Operand::Literal));
        } else if self.eat("packed") {
            let mut words = Vec::new();
            self.expect("(")?;
            pack_string(&self.string_bytes()?, &mut words);
            self.expect(")")?;
            list.operands
                .extend(words.into_iter().map(Operand::Literal));
        } else if let Some(kind @ (OperandKind::Enum(_) | OperandKind::ExtInstruction)) = expected
            && token.text.starts_with(|c: char| c.is_ascii_uppercase())
        {
            return self.expected(kind);
        } else {
            list.operands.push(self.operand()?);
        }
        if let Some(set) = list.set {
            list.cursor.set_ext_set(set);
        }
        let word = match list.operands[start..] {
            [Operand::Literal(word)] => word,
            _ => 0,
        };
        // Operands that break the grammar are the validator's to report.
        list.cursor.advance(word).ok();
        Ok(())
    }

    fn constant_words(&mut self, ty: Option<Type>) -> Result<impl Iterator<Item = u32> + use<>> {
        let token = self.token;
        let (scalar, bits) = self.number()?;
        if let Some(ty) = ty
            && self.module.type_opcode(ty) != UNDEFINED_TYPE
            && self.module.type_kind(ty) != TypeKind::Scalar(scalar)
        {
            return self.fail(
                token,
                format_args!("{token} has type {scalar}, and the result does not"),
            );
        }
        Ok(scalar.literal_words(bits))
    }

    /// A number with its type: `4u`, or `f32(0x7f800000)` by its bits.
    pub(super) fn number(&mut self) -> Result<(Scalar, u64)> {
        let token = self.token;
        if let Some(scalar) = named_scalar(token.text).filter(|&it| it != Scalar::BOOL) {
            self.take();
            self.expect("(")?;
            let bits = self.word(format_args!("the bits of {token} in hexadecimal"), |text| {
                parse_unsigned(text)
                    .filter(|&bits| text.starts_with("0x") && scalar.truncate(bits) == bits)
            })?;
            self.expect(")")?;
            return Ok((scalar, bits));
        }
        let what = "a number with a suffix, such as `1u`, `-1i` or `1.0f`";
        let Some((digits, scalar)) = split_suffix(token.text).filter(|_| is_number(token.text))
        else {
            return self.expected(what);
        };
        self.take();
        match parse_bits(digits, scalar) {
            Some(bits) => Ok((scalar, bits)),
            None => self.fail(token, format_args!("{token} is not a value of {}", scalar)),
        }
    }

    fn scalar_constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let (opcode, operands) = scalar_definition(scalar);
        let ty = self.inline_type(opcode, operands);
        let (opcode, words) = match (scalar.kind, bits) {
            (ScalarKind::Bool, 0) => (Opcode::ConstantFalse, Operands::new()),
            (ScalarKind::Bool, _) => (Opcode::ConstantTrue, Operands::new()),
            _ => (
                Opcode::Constant,
                scalar.literal_words(bits).map(Operand::Literal).collect(),
            ),
        };
        self.inline_constant(opcode, ty, words)
    }

    /// Runs `read` one level deeper. This is what bounds the parser's recursion.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::TEXT_NESTING {
            let limit = limits::TEXT_NESTING;
            let message =
                format!("brackets nest past the limit of {limit}: give an inner part a handle");
            return self.fail(self.token, message);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// A value, a type, a function or a string.
    pub(super) fn operand(&mut self) -> Result<Operand> {
        let token = self.token;
        let value = match (token.kind, token.text) {
            (Kind::String, _) => return Ok(self.string()?.into()),
            (Kind::Value, handle) => {
                self.take();
                match self.scope.functions.get(handle) {
                    Some(&function) => return Ok(function.into()),
                    None => self.use_value(token),
                }
            }
            (Kind::Word, word @ ("true" | "false")) => {
                self.take();
                self.scalar_constant(Scalar::BOOL, (word == "true").into())
            }
            (Kind::Word, word @ ("null" | "undef")) => {
                self.take();
                let opcode = if word == "null" {
                    Opcode::ConstantNull
                } else {
                    Opcode::Undef
                };
                let ty = self.type_argument()?;
                self.inline_constant(opcode, ty, Operands::new())
            }
            (Kind::Word, word)
                if is_number(word)
                    || named_scalar(word).is_some() && self.peek_second().text == "(" =>
            {
                let (scalar, bits) = self.number()?;
                self.scalar_constant(scalar, bits)
            }
            (Kind::Word | Kind::Type, _) => {
                let ty = self.type_or("a value or a type")?;
                if self.token.text != "(" {
                    return Ok(ty.into());
                }
                let parts = self.nested(|parser| parser.operands_in(PARENTHESES, ids_cursor()))?;
                self.inline_constant(Opcode::ConstantComposite, ty, parts)
            }
            _ => return self.expected("a value or a type"),
        };
        Ok(value.into())
    }

    pub(super) fn value(&mut self) -> Result<Value> {
        let token = self.token;
        match self.operand()? {
            Operand::Value(value) => Ok(value),
            _ => self.fail(token, format_args!("expected a value, found {token}")),
        }
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        self.type_or("a type")
    }

    fn type_or(&mut self, what: &str) -> Result<Type> {
        let token = self.token;
        if token.kind == Kind::Type {
            self.take();
            return Ok(self.use_type(token));
        }
        match self.nested(|parser| parser.type_body(what))? {
            (Opcode::TypeStruct, _) => {
                self.fail(token, "a struct needs a line and a handle of its own")
            }
            (opcode, operands) => Ok(self.inline_type(opcode, operands)),
        }
    }

    /// `<type>`
    pub(super) fn type_argument(&mut self) -> Result<Type> {
        self.expect("<")?;
        let ty = self.ty()?;
        self.expect(">")?;
        Ok(ty)
    }

    /// The opcode and operands of a type that is spelled out.
    pub(super) fn type_body(&mut self, what: &str) -> Result<(Opcode, Operands)> {
        let word = self.token.text;
        let size = |digits: &str| digits.parse().ok().map(Operand::Literal);
        let matrix = word
            .strip_prefix("mat")
            .and_then(|shape| shape.split_once('x'));
        if let Some(scalar) = named_scalar(word) {
            self.take();
            Ok(scalar_definition(scalar))
        } else if let Some(count) = word.strip_prefix("vec").and_then(size) {
            self.take();
            Ok((
                Opcode::TypeVector,
                smallvec![self.type_argument()?.into(), count],
            ))
        } else if let Some((count, rows)) = matrix.and_then(|it| size(it.0).zip(size(it.1))) {
            self.take();
            let element = self.type_argument()?;
            let column = self.inline_type(Opcode::TypeVector, smallvec![element.into(), rows]);
            Ok((Opcode::TypeMatrix, smallvec![column.into(), count]))
        } else if self.eat("fn") {
            let mut operands = self.operands_in(PARENTHESES, ids_cursor())?;
            self.expect(":")?;
            operands.insert(0, self.ty()?.into());
            Ok((Opcode::TypeFunction, operands))
        } else {
            let opcode = self.word(what, |word| match word.strip_prefix(SPIRV) {
                Some(name) => named_opcode(name),
                None => word_type(word),
            })?;
            Ok((opcode, self.operands_in(ANGLES, opcode_cursor(opcode))?))
        }
    }
}
