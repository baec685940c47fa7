//! Indexes, members and swizzles, and the operators between pointers and references.

use wgsl_lang::AddressSpace;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::program::{ExprInfo, Meaning, Phase, Swizzle};
use crate::tree::{Expr, ExprKind, Ident, Span};
use crate::types::{Count, Type, TypeKind};

/// A struct with more members has them in a map.
pub(super) const MOST_SEARCHED_MEMBERS: usize = 24;

const LETTERS: [&[u8; 4]; 2] = [b"xyzw", b"rgba"];

impl Checker<'_, '_> {
    /// What a part is taken from. A pointer stands for its reference.
    #[inline]
    fn whole(&mut self, base: Expr) -> ExprInfo {
        let ty = self.operand(base);
        let mut info = self.program[base];
        if let TypeKind::Pointer(memory, store) = self.program.types.kind(ty) {
            (info.ty, info.reference) = (store, Some(memory));
        }
        info
    }

    pub(super) fn index(&mut self, base: Expr, index: Expr) -> ExprInfo {
        let mut whole = self.whole(base);
        let is_integer = self.integer(index, "an index");
        let span = self.tree[index].span;
        match self.program.types.kind(whole.ty) {
            TypeKind::Vector(..) | TypeKind::Matrix { .. } | TypeKind::Array(..) if is_integer => {}
            TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Array(..)
            | TypeKind::Error => {
                return ExprInfo::ERROR;
            }
            _ => {
                self.error(
                    self.tree[base].span,
                    format!("cannot index `{}`", self.show(whole.ty)),
                );
                return ExprInfo::ERROR;
            }
        }
        let phase = self.program[index].phase;
        if phase > Phase::Const && whole.phase == Phase::Const {
            self.concretize(base);
            whole = self.program[base];
        }
        let position = self
            .int(index)
            .and_then(|at| self.in_bounds(at, whole.ty, span));
        let program = &mut self.program;
        ExprInfo {
            meaning: Meaning::Plain,
            ty: program.types.part(whole.ty, 0).unwrap_or(Type::ERROR),
            phase: phase.max(whole.phase),
            value: (whole.value.zip(position))
                .map(|(it, at)| program.constants.part(&program.types, it, at)),
            ..whole
        }
    }

    fn in_bounds(&mut self, index: i64, whole: Type, span: Span) -> Option<usize> {
        let count = match self.program.types.kind(whole) {
            TypeKind::Array(_, count) => self.count_value(count),
            _ => self.program.types.part_count(whole).map(i64::from),
        };
        if (0..count.unwrap_or(i64::MAX)).contains(&index) {
            return Some(index as usize);
        }
        let message = format!(
            "the index {index} is out of bounds for `{}`",
            self.show(whole)
        );
        self.value_error(Diagnostic::error(span, message).with_label(match count {
            Some(count) => format!("it must be from 0 to {}", count - 1),
            None => "it cannot be negative".into(),
        }));
        None
    }

    pub(super) fn member(&mut self, base: Expr, name: Ident) -> ExprInfo {
        let whole = self.whole(base);
        let text = self.tree.name(name.symbol);
        let members = self.program.types.members(whole.ty);
        let index = match members.len() > MOST_SEARCHED_MEMBERS {
            true => self
                .member_indexes
                .get(&(whole.ty, name.symbol))
                .map(|&it| it as usize),
            false => members.iter().position(|it| it.name == text),
        };
        let program = &mut self.program;
        match (index, program.types.kind(whole.ty)) {
            (Some(index), _) => ExprInfo {
                meaning: Meaning::Member(index as u32),
                ty: program.types.members(whole.ty)[index].ty,
                value: whole
                    .value
                    .map(|it| program.constants.part(&program.types, it, index)),
                ..whole
            },
            (_, TypeKind::Vector(scalar, size)) => {
                let Some(swizzle) = parse_swizzle(text, size) else {
                    return self.bad_swizzle(whole.ty, size, name);
                };
                let ty = Type::vector(scalar, swizzle.len);
                let value = whole.value.map(|vector| {
                    let parts = swizzle
                        .components
                        .map(|it| program.constants.parts(vector)[usize::from(it)]);
                    match swizzle.len {
                        1 => parts[0],
                        len => program.constants.add_composite(ty, &parts[..len.into()]),
                    }
                });
                ExprInfo {
                    meaning: Meaning::Swizzle(swizzle),
                    ty,
                    value,
                    ..whole
                }
            }
            (_, TypeKind::Error) => ExprInfo::ERROR,
            _ => self.no_member(whole.ty, name),
        }
    }

    #[cold]
    fn no_member(&mut self, ty: Type, name: Ident) -> ExprInfo {
        let (text, types) = (self.tree.name(name.symbol), &self.program.types);
        let error = Diagnostic::error(
            name.span,
            format!("`{}` has no member `{text}`", self.show(ty)),
        );
        let error = match types.kind(ty) {
            TypeKind::Struct(record) => {
                let error = error.with_suggestion(text, types.members(ty).iter().map(|it| it.name));
                match types[record].span {
                    Some(span) => error.with_related(span, "the struct is declared here"),
                    None => error,
                }
            }
            TypeKind::Array(_, Count::Runtime) if matches!(text, "length" | "len") => {
                error.with_help("use `arrayLength(&…)`")
            }
            _ => error,
        };
        self.report.add(error);
        ExprInfo::ERROR
    }

    #[cold]
    fn bad_swizzle(&mut self, ty: Type, size: u8, name: Ident) -> ExprInfo {
        let text = self.tree.name(name.symbol);
        let [first, second] = LETTERS.map(|it| String::from_utf8_lossy(&it[..size.into()]));
        let error = Diagnostic::error(
            name.span,
            format!("`{text}` is no swizzle of `{}`", self.show(ty)),
        );
        self.report.add(error.with_label(format!(
            "a swizzle is one to four letters, all of `{first}` or all of `{second}`"
        )));
        ExprInfo::ERROR
    }

    pub(super) fn address_of(&mut self, operand: Expr, span: Span) -> ExprInfo {
        let ty = self.operand(operand);
        let info = self.program[operand];
        let message = match info.reference {
            _ if ty == Type::ERROR => return ExprInfo::ERROR,
            Some(_) if self.vector_of(operand).is_some() => {
                "cannot take the address of a part of a vector"
            }
            Some(memory) => {
                let pointer = self.program.types.intern(TypeKind::Pointer(memory, ty));
                return ExprInfo {
                    root: info.root,
                    ..ExprInfo::value(pointer, Phase::Runtime, None)
                };
            }
            None if info
                .root
                .and_then(|it| self.program[it].memory)
                .is_some_and(|it| it.space == AddressSpace::Handle) =>
            {
                "cannot take the address of a texture or a sampler"
            }
            None => "cannot take the address of a value that is not in a `var`",
        };
        let error = self.blame_declaration(Diagnostic::error(span, message), operand);
        self.report.add(error);
        ExprInfo::ERROR
    }

    pub(super) fn indirection(&mut self, operand: Expr, span: Span) -> ExprInfo {
        let ty = self.value(operand);
        match self.program.types.kind(ty) {
            TypeKind::Pointer(memory, store) => ExprInfo {
                reference: Some(memory),
                root: self.program[operand].root,
                ..ExprInfo::value(store, Phase::Runtime, None)
            },
            TypeKind::Error => ExprInfo::ERROR,
            _ => {
                self.error(
                    span,
                    format!("`*` takes a pointer, not `{}`", self.show(ty)),
                );
                ExprInfo::ERROR
            }
        }
    }

    /// The vector, or pointer to one, from which an expression takes components.
    pub(super) fn vector_of(&self, expr: Expr) -> Option<Expr> {
        let (ExprKind::Index { base, .. } | ExprKind::Member { base, .. }) = self.tree[expr].kind
        else {
            return None;
        };
        let mut ty = self.program[base].ty;
        if let TypeKind::Pointer(_, store) = self.program.types.kind(ty) {
            ty = store;
        }
        ty.numeric()?.is_vector().then_some(base)
    }
}

fn parse_swizzle(text: &str, size: u8) -> Option<Swizzle> {
    let text = text.as_bytes();
    let letters = LETTERS.into_iter().find(|it| it.contains(&text[0]))?;
    let mut components = [0; 4];
    for (at, letter) in text.iter().enumerate() {
        *components.get_mut(at)? = letters[..size.into()].iter().position(|it| it == letter)? as u8;
    }
    Some(Swizzle {
        components,
        len: text.len() as u8,
    })
}
