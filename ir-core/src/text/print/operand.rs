//! Types, values and lists of operands, as they are written where they are used.

use std::fmt::{self, Display};

use spirv_syntax::Opcode;
use spirv_syntax::binary::{pack_string, string_word_count, unpack_string};
use spirv_syntax::grammar::{EnumKind, ExtSet, OperandCursor, OperandKind};

use super::Printer;
use super::plan::Spelling;
use super::survey::canonical_bits;
use crate::text::literal::{number, quoted};
use crate::text::vocabulary::{
    SPIRV, ids_cursor, is_bare_name, opcode_cursor, opcode_name, type_word,
};
use crate::{Constant, Function, Id, Operand, Symbol, Type, TypeKind, Value};

impl Printer<'_> {
    /// A type: `vec4<f32>`, `!Light` or `!3`.
    pub(crate) fn ty(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| match self.plan.types[ty] {
            Spelling::Inline(_) => self.write_type_body(f, ty),
            spelling => self.write_handle(f, '!', spelling, ty.index()),
        })
    }

    /// What a type is, after its handle if it has one, on one line.
    pub(crate) fn type_definition(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| {
            if !matches!(self.plan.types[ty], Spelling::Inline(_)) {
                write!(f, "{} = ", self.ty(ty))?;
            }
            match self.module.type_kind(ty) {
                TypeKind::Struct => write!(
                    f,
                    "struct {{ {} }}",
                    self.ids(self.module.type_operands(ty))
                ),
                _ => self.write_type_body(f, ty),
            }
        })
    }

    /// A value: `4u`, `%color`, `%3`, or `^3` at module level.
    pub(crate) fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.plan.values[value] {
            Spelling::Inline(_) => self.write_constant(f, value),
            spelling @ Spelling::Number(_) if self.module.is_global(value) => {
                self.write_handle(f, '^', spelling, value.index())
            }
            spelling => self.write_handle(f, '%', spelling, value.index()),
        })
    }

    /// A function: `%main` or `%3`.
    pub(crate) fn function(&self, function: Function) -> impl Display {
        fmt::from_fn(move |f| {
            self.write_handle(f, '%', self.plan.functions[function], function.index())
        })
    }

    pub(super) fn string(&self, symbol: Symbol) -> impl Display {
        let is_ours = symbol.index() < self.module.symbols.len();
        quoted(if is_ours {
            self.module.bytes(symbol)
        } else {
            b"?"
        })
    }

    /// A name, in quotes if it needs them.
    pub(super) fn name(&self, name: Symbol) -> impl Display {
        fmt::from_fn(move |f| {
            if is_bare_name(self.module.bytes(name)) {
                f.write_str(&self.module.text(name))
            } else {
                self.string(name).fmt(f)
            }
        })
    }

    fn write_handle(
        &self,
        f: &mut fmt::Formatter<'_>,
        sigil: char,
        spelling: Spelling,
        index: usize,
    ) -> fmt::Result {
        match spelling {
            Spelling::Number(number) => write!(f, "{sigil}{number}"),
            Spelling::Name(name, 1) => write!(f, "{sigil}{}", self.name(name)),
            Spelling::Name(name, nth) => write!(f, "{sigil}{}~{nth}", self.name(name)),
            Spelling::Undefined | Spelling::Inline(_) => write!(f, "{sigil}?{index}"),
        }
    }

    /// What a type is, whether or not it has a handle. A struct's members are not named here.
    pub(super) fn write_type_body(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        let module = self.module;
        let (opcode, operands) = (module.type_opcode(ty), module.type_operands(ty));
        match module.type_kind(ty) {
            TypeKind::Scalar(scalar) => return scalar.fmt(f),
            TypeKind::Vector { element, count } => {
                return write!(f, "vec{count}<{}>", self.ty(element));
            }
            TypeKind::Matrix { column, count } => {
                if let Spelling::Inline(_) = self.plan.types[column]
                    && let TypeKind::Vector {
                        element,
                        count: rows,
                    } = module.type_kind(column)
                {
                    return write!(f, "mat{count}x{rows}<{}>", self.ty(element));
                }
            }
            TypeKind::Function { result } => {
                return write!(f, "fn({}):{}", self.ids(&operands[1..]), self.ty(result));
            }
            _ => {}
        }
        match type_word(opcode) {
            Some(word) => f.write_str(word)?,
            None => write!(f, "{SPIRV}{}", opcode_name(opcode))?,
        }
        if operands.is_empty() {
            return Ok(());
        }
        write!(f, "<{}>", self.list(operands, opcode_cursor(opcode), None))
    }

    fn write_constant(&self, f: &mut fmt::Formatter<'_>, value: Value) -> fmt::Result {
        let ty = self.module.type_of(value);
        match (self.module.constant(value), self.module.type_kind(ty)) {
            (Some(Constant::Scalar(bits)), TypeKind::Scalar(scalar)) => number(scalar, bits).fmt(f),
            (Some(Constant::Composite(parts)), _) => {
                write!(f, "{}({})", self.ty(ty), self.ids(parts))
            }
            (Some(Constant::Null), _) => write!(f, "null<{}>", self.ty(ty)),
            _ => write!(f, "undef<{}>", self.ty(ty)),
        }
    }

    pub(super) fn ids(&self, operands: &[Operand]) -> impl Display {
        self.list(operands, ids_cursor(), None)
    }

    /// Operands between commas. `result` is the type that a constant's literal has.
    pub(super) fn list(
        &self,
        operands: &[Operand],
        cursor: OperandCursor,
        result: Option<Type>,
    ) -> impl Display {
        fmt::from_fn(move |f| {
            let (mut cursor, mut rest) = (cursor, operands);
            let set = operands.first().and_then(|&first| self.ext_set(first));
            while let Some(&operand) = rest.first() {
                let expected = cursor.peek().map(|info| info.kind);
                let taken = match operand {
                    Operand::Value(value) => self.value(value).fmt(f).map(|()| 1),
                    Operand::Type(ty) => self.ty(ty).fmt(f).map(|()| 1),
                    Operand::Function(function) => self.function(function).fmt(f).map(|()| 1),
                    Operand::String(symbol) => self.string(symbol).fmt(f).map(|()| 1),
                    Operand::Literal(word) => match self.wide_literal(rest, expected, result) {
                        Some((text, words)) => f.write_str(&text).map(|()| words),
                        None => write_word(f, word, expected, set).map(|()| 1),
                    },
                }?;
                if let Some(set) = set {
                    cursor.set_ext_set(set);
                }
                // Operands that break the grammar are printed all the same.
                let word = operand.literal().filter(|_| taken == 1);
                cursor.advance(word.unwrap_or(0)).ok();
                rest = &rest[taken..];
                if !rest.is_empty() {
                    f.write_str(", ")?;
                }
            }
            Ok(())
        })
    }

    fn ext_set(&self, operand: Operand) -> Option<&'static ExtSet> {
        let module = self.module;
        let value = operand
            .value()
            .filter(|it| it.index() < module.value_count())?;
        let (op, [Operand::String(name), ..]) = module.def_op(value)? else {
            return None;
        };
        let is_import =
            op.opcode()? == Opcode::ExtInstImport && name.index() < module.symbols.len();
        is_import.then(|| ExtSet::from_import_name(module.bytes(*name)))?
    }

    /// A number or string that the first words of `rest` spell, and how many it takes.
    fn wide_literal(
        &self,
        rest: &[Operand],
        expected: Option<OperandKind>,
        result: Option<Type>,
    ) -> Option<(String, usize)> {
        match expected? {
            OperandKind::Number => {
                let ty = result.filter(|ty| ty.index() < self.module.type_count())?;
                let (scalar, bits) = canonical_bits(self.module, ty, rest)?;
                Some((number(scalar, bits).to_string(), rest.len()))
            }
            OperandKind::String => {
                let words: Vec<u32> = rest.iter().map_while(|it| it.literal()).collect();
                let words = &words[..string_word_count(&words)?];
                let (bytes, mut packed) = (unpack_string(words), Vec::new());
                pack_string(&bytes, &mut packed);
                (packed == words).then(|| (format!("packed({})", quoted(&bytes)), words.len()))
            }
            _ => None,
        }
    }
}

fn write_word(
    f: &mut fmt::Formatter<'_>,
    word: u32,
    expected: Option<OperandKind>,
    set: Option<&ExtSet>,
) -> fmt::Result {
    match expected {
        Some(OperandKind::Enum(kind)) => enumerant(kind, word).fmt(f),
        Some(OperandKind::ExtInstruction) => match set.and_then(|set| set.instruction(word)) {
            Some(info) => f.write_str(info.name),
            None => word.fmt(f),
        },
        Some(OperandKind::SpecOpcode) => match u16::try_from(word) {
            Ok(opcode) => opcode_name(Opcode(opcode)).fmt(f),
            Err(_) => word.fmt(f),
        },
        Some(OperandKind::Integer) | None => word.fmt(f),
        // Raw bits. In decimal they would look like a constant that lacks its suffix.
        Some(OperandKind::Id | OperandKind::Number | OperandKind::Float | OperandKind::String) => {
            write!(f, "{word:#x}")
        }
    }
}

/// An enumerant or mask by name if all of it has one, and else as a number.
pub(super) fn enumerant(kind: EnumKind, value: u32) -> impl Display {
    fmt::from_fn(move |f| {
        let mut bits = (0..32).map(|bit| value & 1 << bit);
        if kind.is_mask() && bits.any(|bit| bit != 0 && kind.name(bit).is_none()) {
            write!(f, "{value:#x}")
        } else {
            kind.display(value).fmt(f)
        }
    })
}
