//! Attributes, and the definitions of values that carry them.

use spirv_syntax::Decoration;
use spirv_syntax::grammar::EnumKind;

use super::lexer::{Kind, Token};
use super::scope::Operands;
use super::{PARENTHESES, Parser, Result, parse_word};
use crate::text::vocabulary::parameters_cursor;
use crate::{Annotated, AnnotationKind, Symbol, Type, Value, ValueDef};

/// An annotation that waits for its target.
#[derive(Clone)]
pub(super) struct Note {
    pub(super) member: Option<u32>,
    pub(super) kind: AnnotationKind,
    pub(super) operands: Operands,
}

impl Note {
    pub(super) fn name(member: Option<u32>, name: Symbol) -> Self {
        let (kind, operands) = (AnnotationKind::Name(name), Operands::new());
        Self {
            member,
            kind,
            operands,
        }
    }
}

/// `%handle:type @attributes`, of a value that is not made yet.
pub(super) struct Definition<'t> {
    pub(super) handle: Token<'t>,
    pub(super) ty: Option<Type>,
    pub(super) notes: Vec<Note>,
}

impl<'t> Parser<'t> {
    /// Reads names and decorations, which are about `member` unless they say otherwise.
    pub(super) fn annotations(&mut self, member: Option<u32>, notes: &mut Vec<Note>) -> Result<()> {
        while self.token.kind == Kind::Attribute {
            notes.push(self.annotation(member)?);
        }
        Ok(())
    }

    pub(super) fn annotation(&mut self, member: Option<u32>) -> Result<Note> {
        let token = self.take();
        let word = &token.text[1..];
        let explicit = word
            .split_once('.')
            .and_then(|(index, word)| Some((parse_word(index)?, word)));
        let (member, word) = explicit.map_or((member, word), |(index, word)| (Some(index), word));
        if word == "name" {
            self.expect("(")?;
            let name = self.string()?;
            self.expect(")")?;
            return Ok(Note::name(member, name));
        }
        let Some(which) = EnumKind::Decoration
            .parse(word)
            .or_else(|| parse_word(word))
        else {
            return self.fail(
                token,
                format_args!("{token} is not a decoration, nor an attribute of this"),
            );
        };
        let operands =
            self.operands_in(PARENTHESES, parameters_cursor(EnumKind::Decoration, which))?;
        let kind = AnnotationKind::Decoration(Decoration(which));
        Ok(Note {
            member,
            kind,
            operands,
        })
    }

    /// Applies `notes`, after the name that `handle` gives unless they name the target themselves.
    pub(super) fn annotate(
        &mut self,
        target: impl Into<Annotated>,
        handle: Option<Token<'t>>,
        notes: &[Note],
    ) -> Result<()> {
        let target = target.into();
        let names =
            |note: &Note| note.member.is_none() && matches!(note.kind, AnnotationKind::Name(_));
        if let Some(handle) = handle.filter(|_| !notes.iter().any(names))
            && let Some(name) = self.handle_name(handle)?
        {
            self.module
                .annotate(target, None, AnnotationKind::Name(name), &[]);
        }
        for note in notes {
            self.module
                .annotate(target, note.member, note.kind, &note.operands);
        }
        Ok(())
    }

    pub(super) fn definition(&mut self) -> Result<Definition<'t>> {
        let handle = self.expect_kind(Kind::Value, "a value's handle, such as `%1`")?;
        let ty = if self.eat(":") {
            Some(self.ty()?)
        } else {
            None
        };
        let mut notes = Vec::new();
        self.annotations(None, &mut notes)?;
        Ok(Definition { handle, ty, notes })
    }

    /// Makes a value that has to have a type.
    pub(super) fn define(
        &mut self,
        definition: &Definition<'t>,
        def: ValueDef,
        position: usize,
    ) -> Result<Value> {
        if definition.ty.is_none() {
            let handle = definition.handle;
            return self.fail(
                handle,
                format_args!("{handle} needs a type, as in `%1:u32`"),
            );
        }
        self.define_untyped(definition, def, position)
    }

    pub(super) fn define_untyped(
        &mut self,
        Definition { handle, ty, notes }: &Definition<'t>,
        def: ValueDef,
        position: usize,
    ) -> Result<Value> {
        let value = self.define_value(*handle, *ty, def, position)?;
        self.annotate(value, Some(*handle), notes)?;
        Ok(value)
    }
}
