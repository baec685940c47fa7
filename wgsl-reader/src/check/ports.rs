//! The attributes of inputs and outputs, as far as they can be checked with no entry point.

use ir_core::hash::FastMap;
use wgsl_lang::{BuiltinValue, Enable, Interpolation, Sampling, Scalar};

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::program::Port;
use crate::tree::{Attribute, AttributeKind, Span};
use crate::types::{Count, Member, Type, TypeKind};

const MOST_CLIP_DISTANCES: u32 = 8;

fn directive_for(builtin: BuiltinValue) -> Option<Enable> {
    use BuiltinValue::*;
    match builtin {
        ClipDistances => Some(Enable::ClipDistances),
        PrimitiveIndex => Some(Enable::PrimitiveIndex),
        SubgroupInvocationId | SubgroupSize | SubgroupId | NumSubgroups => Some(Enable::Subgroups),
        _ => None,
    }
}

impl Checker<'_, '_> {
    pub(super) fn port(&mut self, attributes: &[Attribute], ty: Type) -> Port {
        let mut port = Port::default();
        for &Attribute { kind, span } in attributes {
            match kind {
                AttributeKind::Builtin(builtin, depth_mode) => {
                    (port.builtin, port.depth_mode) = (Some(builtin), depth_mode);
                    self.check_builtin_type(builtin, ty, span);
                }
                AttributeKind::Location(expr) => {
                    // A wrong number stands as one that clashes with no other.
                    port.location = self
                        .attribute_number(expr, "a location")
                        .or(Some(!span.start));
                    let is_number = ty
                        .numeric()
                        .is_some_and(|it| !it.is_matrix() && it.scalar != Scalar::Bool);
                    if !is_number && ty != Type::ERROR {
                        let error = Diagnostic::error(
                            span,
                            format!("`{}` cannot have a location", self.show(ty)),
                        );
                        self.report.add(
                            error.with_note("a location holds a number or a vector of numbers"),
                        );
                    }
                }
                AttributeKind::BlendSrc(expr) => {
                    self.need(Enable::DualSourceBlending, "`@blend_src`", span);
                    port.blend_src = self.attribute_number(expr, "the index of `@blend_src`");
                }
                AttributeKind::Interpolate(interpolation, sampling) => {
                    port.interpolation = Some((interpolation, sampling));
                }
                AttributeKind::Invariant => port.is_invariant = true,
                _ => {}
            }
        }
        for attribute in attributes {
            if let Some(message) = misuse(attribute.kind, port, ty) {
                self.error(attribute.span, message);
            }
        }
        port
    }

    fn check_builtin_type(&mut self, builtin: BuiltinValue, ty: Type, span: Span) {
        use BuiltinValue::*;
        if let Some(enable) = directive_for(builtin) {
            self.need(enable, format_args!("`{builtin}`"), span);
        }
        let wanted = match builtin {
            ClipDistances => {
                let kind = self.program.types.kind(ty);
                if !matches!(
                    kind,
                    TypeKind::Array(Type::F32, Count::Fixed(..=MOST_CLIP_DISTANCES))
                        | TypeKind::Error
                ) {
                    let message = format!(
                        "`{builtin}` is an array of at most {MOST_CLIP_DISTANCES} `f32`, not `{}`",
                        self.show(ty)
                    );
                    self.error(span, message);
                }
                return;
            }
            Position => Type::vector(Scalar::F32, 4),
            FrontFacing => Type::BOOL,
            FragDepth => Type::F32,
            LocalInvocationId | GlobalInvocationId | WorkgroupId | NumWorkgroups => {
                Type::vector(Scalar::U32, 3)
            }
            _ => Type::U32,
        };
        if ty != wanted && ty != Type::ERROR {
            self.error(
                span,
                format!(
                    "`{builtin}` is `{}`, not `{}`",
                    self.show(wanted),
                    self.show(ty)
                ),
            );
        }
    }

    /// Checks that members do not share a location, but for the two sources of a blend.
    pub(super) fn check_locations(&mut self, members: &[Member<'_>]) {
        let mut taken = FastMap::default();
        for member in members {
            if let Some(location) = member.port.location
                && let Some(first) = taken.insert((location, member.port.blend_src), member.span)
            {
                return self.location_taken(location, member.span, first);
            }
        }
        let Some(source) = members.iter().find(|it| it.port.blend_src.is_some()) else {
            return;
        };
        let mut others = members
            .iter()
            .filter(|it| it.port.location.is_some() && it.span != source.span);
        let error = match (
            others.clone().find(|it| it.port.blend_src.is_none()),
            others.next(),
        ) {
            (Some(plain), _) => Diagnostic::error(
                plain.span,
                "beside `@blend_src`, a struct has no other location",
            ),
            (_, None) => Diagnostic::error(
                source.span,
                "a struct has both `@blend_src(0)` and `@blend_src(1)`, or neither",
            ),
            (_, Some(twin))
                if twin.ty != source.ty && twin.ty != Type::ERROR && source.ty != Type::ERROR =>
            {
                Diagnostic::error(twin.span, "the two sources of a blend must have one type")
                    .with_label(self.show(twin.ty))
                    .with_related(source.span, self.show(source.ty))
            }
            _ => return,
        };
        self.report.add(error);
    }

    pub(super) fn location_taken(&mut self, location: u32, span: Span, first: Span) {
        let error = Diagnostic::error(span, format!("location {location} is used twice"));
        self.report
            .add(error.with_related(first, "first used here"));
    }
}

/// What is wrong with an attribute, given the others beside it.
fn misuse(kind: AttributeKind, port: Port, ty: Type) -> Option<String> {
    let is_integer = ty.numeric().is_some_and(|it| it.scalar.is_integer());
    Some(match kind {
        AttributeKind::Invariant if port.builtin != Some(BuiltinValue::Position) => {
            "`@invariant` is only for `@builtin(position)`".into()
        }
        AttributeKind::Builtin(builtin, Some(mode)) if builtin != BuiltinValue::FragDepth => {
            format!("`{mode}` is only for `frag_depth`")
        }
        AttributeKind::BlendSrc(_) if port.location != Some(0) => {
            "`@blend_src` needs `@location(0)`".into()
        }
        AttributeKind::BlendSrc(_) if port.blend_src > Some(1) => {
            "the index of `@blend_src` is 0 or 1".into()
        }
        AttributeKind::Interpolate(..) if port.location.is_none() => {
            "`@interpolate` needs `@location`".into()
        }
        AttributeKind::Interpolate(interpolation, _)
            if is_integer && interpolation != Interpolation::Flat =>
        {
            format!("integers can only be `flat`, not `{interpolation}`")
        }
        AttributeKind::Interpolate(interpolation, Some(sampling))
            if (interpolation == Interpolation::Flat)
                != matches!(sampling, Sampling::First | Sampling::Either) =>
        {
            format!("`{interpolation}` cannot be sampled at `{sampling}`")
        }
        _ => return None,
    })
}
