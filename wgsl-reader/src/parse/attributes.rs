//! Attributes. The checker says which may stand on what.

use wgsl_lang::{BuiltinValue, DepthMode, Interpolation, Sampling, ShaderStage};

use super::token::Kind;
use super::{Failed, Parsed, Parser, habits};
use crate::arena::List;
use crate::diagnostic::Diagnostic;
use crate::tree::{Attribute, AttributeKind, Expr, Span};

/// What follows an attribute's name.
#[derive(Clone, Copy)]
enum Form {
    Bare(AttributeKind),
    Value(fn(Expr) -> AttributeKind),
    Builtin,
    Diagnostic,
    Interpolate,
    WorkgroupSize,
}

const FORMS: &[(&str, Form)] = &[
    ("group", Form::Value(AttributeKind::Group)),
    ("binding", Form::Value(AttributeKind::Binding)),
    ("location", Form::Value(AttributeKind::Location)),
    ("builtin", Form::Builtin),
    (
        "vertex",
        Form::Bare(AttributeKind::Stage(ShaderStage::Vertex)),
    ),
    (
        "fragment",
        Form::Bare(AttributeKind::Stage(ShaderStage::Fragment)),
    ),
    (
        "compute",
        Form::Bare(AttributeKind::Stage(ShaderStage::Compute)),
    ),
    ("workgroup_size", Form::WorkgroupSize),
    ("interpolate", Form::Interpolate),
    ("align", Form::Value(AttributeKind::Align)),
    ("size", Form::Value(AttributeKind::Size)),
    ("id", Form::Value(AttributeKind::Id)),
    ("blend_src", Form::Value(AttributeKind::BlendSrc)),
    ("subgroup_size", Form::Value(AttributeKind::SubgroupSize)),
    ("invariant", Form::Bare(AttributeKind::Invariant)),
    ("must_use", Form::Bare(AttributeKind::MustUse)),
    ("diagnostic", Form::Diagnostic),
];

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn attributes(&mut self) -> Parsed<List<Attribute>> {
        if self.peek() != Kind::At {
            return Ok(List::EMPTY);
        }
        self.pending.attributes.clear();
        while self.peek() == Kind::At {
            let (start, at) = (self.at, self.take());
            match self.attribute(at) {
                Ok(kind) => {
                    let span = self.since(at);
                    self.pending.attributes.push(Attribute { kind, span });
                }
                Err(Failed) => self.skip_attribute(start)?,
            }
        }
        Ok(self.tree.attributes.add(self.pending.attributes.drain(..)))
    }

    /// Reports attributes where the grammar has none.
    #[inline]
    pub(super) fn refuse_attributes(&mut self, attributes: List<Attribute>, owner: &str) {
        if let Some(first) = self.tree[attributes].first() {
            let error = Diagnostic::error(first.span, format!("{owner} takes no attributes"));
            self.report.add(error);
        }
    }

    fn attribute(&mut self, at: Span) -> Parsed<AttributeKind> {
        let name = self.text(self.span());
        let Some(&(_, form)) = FORMS.iter().find(|it| it.0 == name) else {
            return Err(self.unknown_attribute(at, name));
        };
        self.take();
        match form {
            Form::Bare(_) if self.peek() == Kind::OpenParen => {
                let message = format!("`@{name}` takes no parentheses");
                Err(self.fail(Diagnostic::error(self.span(), message)))
            }
            Form::Bare(kind) => Ok(kind),
            Form::Value(kind) => {
                let values = self.values(at, 1, "one argument")?;
                Ok(kind(self.tree[values][0]))
            }
            Form::WorkgroupSize => {
                let sizes = self.values(at, 3, "one to three arguments")?;
                Ok(AttributeKind::WorkgroupSize(sizes))
            }
            Form::Diagnostic => Ok(AttributeKind::Diagnostic(self.filter()?)),
            Form::Builtin => self.builtin(),
            Form::Interpolate => {
                let open = self.expect(Kind::OpenParen)?;
                let kind =
                    self.choice("an interpolation", Interpolation::NAMES, Interpolation::ALL)?;
                let sampling =
                    self.last_choice(open, "a sampling", Sampling::NAMES, Sampling::ALL)?;
                Ok(AttributeKind::Interpolate(kind, sampling))
            }
        }
    }

    fn builtin(&mut self) -> Parsed<AttributeKind> {
        let open = self.expect(Kind::OpenParen)?;
        let value = self.choice("a builtin value", BuiltinValue::NAMES, BuiltinValue::ALL)?;
        let mode = self.last_choice(open, "a depth mode", DepthMode::NAMES, DepthMode::ALL)?;
        if mode.is_some() && value != BuiltinValue::FragDepth {
            let message = format!("`{value}` takes no depth mode: only `frag_depth` does");
            self.report
                .add(Diagnostic::error(self.since(open), message));
        }
        Ok(AttributeKind::Builtin(value, mode))
    }

    /// From one to `most` arguments, of the attribute whose name was the last token.
    fn values(&mut self, at: Span, most: usize, count: &str) -> Parsed<List<Expr>> {
        let name = self.text(self.since(at));
        let values = match self.peek() {
            Kind::OpenParen => self.arguments()?,
            _ => List::EMPTY,
        };
        if (1..=most).contains(&values.len()) {
            return Ok(values);
        }
        let message = format!("`{name}` takes {count}, and has {}", values.len());
        Err(self.fail(Diagnostic::error(self.since(at), message)))
    }

    /// Takes one of a few names, which mean something only here.
    pub(super) fn choice<T: Copy>(&mut self, what: &str, names: &[&str], all: &[T]) -> Parsed<T> {
        if !matches!(self.peek(), Kind::Ident | Kind::Reserved) {
            return Err(self.expected(what));
        }
        let span = self.take();
        let name = self.text(span);
        match names.iter().position(|&it| it == name) {
            Some(index) => Ok(all[index]),
            None => {
                let error = Diagnostic::error(span, format!("`{name}` is not {what}"));
                Err(self.fail(error.with_choices(name, names)))
            }
        }
    }

    /// A second argument, if there is one, and the closing parenthesis.
    fn last_choice<T: Copy>(
        &mut self,
        open: Span,
        what: &str,
        names: &[&str],
        all: &[T],
    ) -> Parsed<Option<T>> {
        if !self.goes_on(Kind::CloseParen, open)? {
            return Ok(None);
        }
        let choice = self.choice(what, names, all)?;
        self.eat(Kind::Comma);
        self.close(Kind::CloseParen, open)?;
        Ok(Some(choice))
    }

    #[cold]
    fn unknown_attribute(&mut self, at: Span, name: &str) -> Failed {
        if !name.starts_with(char::is_alphabetic) {
            return self.expected("an attribute's name");
        }
        let span = at.to(self.span());
        if matches!(name, "if" | "elif" | "else") {
            return self.give_up(habits::for_preprocessor(span, &format!("@{name}")));
        }
        let error = Diagnostic::error(span, format!("there is no attribute `@{name}`"));
        self.fail(match habits::attribute(name) {
            Some(help) => error.with_help(help),
            None => error.with_suggestion(name, FORMS.iter().map(|it| it.0)),
        })
    }
}
