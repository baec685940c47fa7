//! What each address space can hold.

use wgsl_lang::{Access, AddressSpace};

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::tree::{Expr, Span};
use crate::types::{Memory, Traits, Type, TypeKind, Types};

pub(super) fn default_memory(space: AddressSpace) -> Memory {
    use AddressSpace::*;
    let access = match space {
        Function | Private | Workgroup => Access::ReadWrite,
        Uniform | Storage | Immediate | Handle => Access::Read,
    };
    Memory { space, access }
}

/// Why memory cannot hold a type, and the trait that shows which part is to blame.
fn objection(
    types: &Types<'_>,
    ty: Type,
    memory: Memory,
) -> Option<(String, Option<(Traits, bool)>)> {
    use AddressSpace::*;
    let (space, has) = (memory.space, |traits| types.has(ty, traits));
    let is_buffer = matches!(types.kind(ty), TypeKind::Buffer(_));
    let can_be_unsized = matches!(space, Storage | Uniform | Workgroup);
    let holds = |traits| Some((traits, true));
    let (reason, blame) = if !has(Traits::PLAIN) && !is_buffer {
        match types.kind(ty) {
            TypeKind::Pointer(..) => ("a pointer cannot be stored", None),
            _ => (
                "a texture or a sampler is a module-scope `var` with no address space",
                None,
            ),
        }
    } else if is_buffer && !can_be_unsized {
        (
            "a `buffer` is in `storage`, `uniform` or `workgroup` memory",
            None,
        )
    } else if has(Traits::FIXED) && !has(Traits::CREATION_FIXED) && space != Workgroup {
        ("only `workgroup` memory can be sized by overrides", None)
    } else if !has(Traits::FIXED) && !can_be_unsized {
        ("an array here needs a count", Some((Traits::FIXED, false)))
    } else if matches!(space, Uniform | Storage | Immediate) && !has(Traits::HOST_SHAREABLE) {
        (
            "a `bool` has no layout that a host can share; use a `u32`",
            Some((Traits::HOST_SHAREABLE, false)),
        )
    } else if has(Traits::HOLDS_WIDE_ATOMIC) && space != Storage {
        (
            "only `storage` memory holds `atomic<vec2<u32>>`",
            holds(Traits::HOLDS_WIDE_ATOMIC),
        )
    } else if has(Traits::HOLDS_ATOMIC) && !(can_be_unsized && memory.access == Access::ReadWrite) {
        (
            "an atomic is in `workgroup` memory, or in `storage` memory that is `read_write`",
            holds(Traits::HOLDS_ATOMIC),
        )
    } else if has(Traits::HOLDS_ARRAY) && space == Immediate {
        (
            "`immediate` memory holds no arrays",
            holds(Traits::HOLDS_ARRAY),
        )
    } else if has(Traits::HOLDS_LONG_ARRAY) && space != Storage {
        let reason = format!(
            "only `storage` memory holds an array of more than {} elements",
            limits::ARRAY_ELEMENTS
        );
        return Some((reason, holds(Traits::HOLDS_LONG_ARRAY)));
    } else {
        return None;
    };
    Some((reason.into(), blame))
}

impl Checker<'_, '_> {
    /// The address space and the access mode in the template list of a `var` or a `ptr`.
    pub(super) fn memory(&mut self, space: Expr, access: Option<Expr>) -> Option<Memory> {
        let mut memory = default_memory(self.address_space(space)?);
        if let Some(expr) = access {
            memory.access = self.access_mode(expr)?;
            let span = self.tree[expr].span;
            if memory.space != AddressSpace::Storage {
                self.error(
                    span,
                    format!("`{}` memory takes no access mode", memory.space),
                );
                return None;
            }
            if memory.access == Access::Write {
                let error = Diagnostic::error(span, "`storage` memory cannot be `write`");
                self.report.add(error.with_help("use `read_write`"));
                return None;
            }
        }
        Some(memory)
    }

    /// Whether a pointer or a variable can have this type in this memory.
    #[inline]
    pub(super) fn check_in_space(&mut self, ty: Type, memory: Memory, span: Span) -> bool {
        let Some((reason, blame)) = objection(&self.program.types, ty, memory) else {
            return true;
        };
        let message = format!("`{}` memory cannot hold `{}`", memory.space, self.show(ty));
        let error = Diagnostic::error(span, message).with_note(reason);
        self.report.add(self.blame_member(error, ty, blame));
        false
    }

    /// Points at the innermost member that has a trait, or that lacks it.
    fn blame_member(
        &self,
        error: Diagnostic,
        mut ty: Type,
        blame: Option<(Traits, bool)>,
    ) -> Diagnostic {
        let Some((traits, has)) = blame else {
            return error;
        };
        let types = &self.program.types;
        let mut culprit = None;
        loop {
            if let TypeKind::Array(element, _) = types.kind(ty) {
                ty = element;
            } else if let Some(member) = types
                .members(ty)
                .iter()
                .find(|it| types.has(it.ty, traits) == has)
            {
                (culprit, ty) = (Some(member), member.ty);
            } else {
                break;
            }
        }
        match culprit {
            Some(member) => error.with_related(
                member.span,
                format!("this member is `{}`", self.show(member.ty)),
            ),
            None => error,
        }
    }

    /// Whether a value of this type can be made, held and passed. `what` describes its place.
    #[inline]
    pub(super) fn check_constructible(&mut self, ty: Type, what: &str, span: Span) -> bool {
        let types = &self.program.types;
        if !types.has(ty, Traits::CONSTRUCTIBLE) {
            self.not_constructible(ty, what, span);
            return false;
        }
        !types.has(ty, Traits::HOLDS_LONG_ARRAY)
            || self.check_in_space(ty, default_memory(AddressSpace::Function), span)
    }

    #[cold]
    pub(super) fn not_constructible(&mut self, ty: Type, what: &str, span: Span) {
        let types = &self.program.types;
        let error = Diagnostic::error(
            span,
            format!("{what} cannot be of type `{}`", self.show(ty)),
        );
        let error = if types.has(ty, Traits::HOLDS_ATOMIC) {
            let error = error.with_help("an atomic is reached only through functions such as `atomicLoad` and `atomicStore`");
            self.blame_member(error, ty, Some((Traits::HOLDS_ATOMIC, true)))
        } else if types.has(ty, Traits::PLAIN) {
            let error = error.with_note("the size of a value must be a constant");
            self.blame_member(error, ty, Some((Traits::CREATION_FIXED, false)))
        } else {
            error
        };
        self.report.add(error);
    }

    /// The same for a place that also takes pointers, textures and samplers.
    #[inline]
    pub(super) fn check_passable(&mut self, ty: Type, what: &str, span: Span) -> bool {
        is_view_or_handle(self.program.types.kind(ty)) || self.check_constructible(ty, what, span)
    }
}

pub(super) fn is_handle(kind: TypeKind) -> bool {
    matches!(
        kind,
        TypeKind::Texture(_) | TypeKind::Sampler | TypeKind::ComparisonSampler
    )
}

pub(super) fn is_view_or_handle(kind: TypeKind) -> bool {
    is_handle(kind) || matches!(kind, TypeKind::Pointer(..))
}
