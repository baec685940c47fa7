//! Expressions that name types, and the template lists of the predeclared ones.

use wgsl_lang::Scalar::{Bool, F16, F32, I32, U32};
use wgsl_lang::{Access, AddressSpace, Enable, Predeclared, Scalar, Texture};

use super::Checker;
use super::names::Entity;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Meaning, Phase};
use crate::tree::{Expr, Span, VariableKind};
use crate::types::{Count, Traits, Type, TypeKind};

/// The template list that a name takes, as a message shows it, and its least and greatest length.
fn template_of(predeclared: Predeclared) -> Option<(&'static str, usize, usize)> {
    use Predeclared::*;
    Some(match predeclared {
        Vector(_, None) | Matrix(.., None) | SampledTexture(_) | MultisampledTexture => {
            ("<f32>", 1, 1)
        }
        Atomic => ("<u32>", 1, 1),
        Array => ("<f32, 4>", 1, 2),
        Pointer => ("<function, f32>", 2, 3),
        Buffer => ("<64>", 0, 1),
        StorageTexture(_) => ("<rgba8unorm, write>", 2, 2),
        _ => return None,
    })
}

fn too_large(bytes: i128, span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        format!(
            "this type takes {bytes} bytes, and the most is {}",
            u32::MAX
        ),
    )
}

impl Checker<'_, '_> {
    /// Checks an expression that no other holds, and uses it as a type.
    pub(super) fn top_type(&mut self, root: Expr) -> Type {
        self.expression(root);
        self.type_of_name(root)
    }

    /// Uses an expression as a type.
    pub(super) fn type_of_name(&mut self, expr: Expr) -> Type {
        let info = self.program[expr];
        if info.ty == Type::ERROR || (info.meaning == Meaning::NoValue && info.ty != Type::VOID) {
            return info.ty;
        }
        match self.entity(expr) {
            Entity::Predeclared(it) if let Some((example, ..)) = template_of(it) => {
                self.wrong_template(expr, example)
            }
            _ => self.expected("a type", expr),
        }
        Type::ERROR
    }

    #[cold]
    fn wrong_template(&mut self, expr: Expr, example: &str) {
        let name = self.spelling(expr);
        self.error(
            self.tree[expr].span,
            format!("`{name}` takes a template list such as `{name}{example}`"),
        );
    }

    #[cold]
    pub(super) fn refuse_template(&mut self, expr: Expr) {
        let message = format!("`{}` takes no template list", self.spelling(expr));
        let mut error = Diagnostic::error(self.tree[expr].span, message);
        if let Some(span) = self.declaration_span(expr) {
            error = error.with_related(span, "declared here");
        }
        self.report.add(error);
    }

    /// The type that a predeclared name gives. It is `Type::VOID` for an enumerant, and for a name
    /// that lacks its template list, as a constructor may.
    pub(super) fn predeclared_type(
        &mut self,
        predeclared: Predeclared,
        expr: Expr,
        template: &[Expr],
    ) -> Type {
        use Predeclared::*;
        let span = self.tree[expr].span;
        match (template_of(predeclared), template.len()) {
            (None, 0) => {}
            (None, _) => {
                self.refuse_template(expr);
                return Type::ERROR;
            }
            (Some((_, 1.., _)), 0) => return Type::VOID,
            (Some((_, least, most)), len) if (least..=most).contains(&len) => {}
            (Some((example, ..)), _) => {
                self.wrong_template(expr, example);
                return Type::ERROR;
            }
        }
        if let Scalar(F16) | Vector(_, Some(F16)) | Matrix(.., Some(F16)) = predeclared {
            self.need(
                Enable::F16,
                format_args!("`{}`", &self.tree.text[span.range()]),
                span,
            );
        }
        let ty = match predeclared {
            Scalar(scalar) => Some(Type::scalar(scalar)),
            Vector(size, scalar) => {
                let scalar = scalar
                    .or_else(|| self.scalar(template[0], &[Bool, I32, U32, F32, F16], "a vector"));
                scalar.map(|it| Type::vector(it, size))
            }
            Matrix(columns, rows, scalar) => {
                let scalar = scalar.or_else(|| self.scalar(template[0], &[F32, F16], "a matrix"));
                scalar.map(|it| Type::matrix(it, columns, rows))
            }
            Array => self.array(template, span),
            Function(_) | AddressSpace(_) | Access(_) | TexelFormat(_) => Some(Type::VOID),
            _ => self
                .opaque(predeclared, template)
                .map(|it| self.program.types.intern(it)),
        };
        ty.unwrap_or(Type::ERROR)
    }

    fn opaque(&mut self, predeclared: Predeclared, template: &[Expr]) -> Option<TypeKind> {
        const SAMPLED: &[Scalar] = &[F32, I32, U32];
        Some(TypeKind::Texture(match predeclared {
            Predeclared::Atomic => return self.atomic(template[0]),
            Predeclared::Pointer => return self.pointer(template),
            Predeclared::Buffer => return self.buffer(template.first().copied()),
            Predeclared::Sampler => return Some(TypeKind::Sampler),
            Predeclared::ComparisonSampler => return Some(TypeKind::ComparisonSampler),
            Predeclared::Texture(texture) => texture,
            Predeclared::SampledTexture(it) => {
                Texture::Sampled(it, self.scalar(template[0], SAMPLED, "a texture")?)
            }
            Predeclared::MultisampledTexture => {
                Texture::Multisampled(self.scalar(template[0], SAMPLED, "a texture")?)
            }
            Predeclared::StorageTexture(dimension) => {
                let format = self.enumerant(template[0], "a texel format", |it| match it {
                    Predeclared::TexelFormat(format) => Some(format),
                    _ => None,
                });
                Texture::Storage(dimension, format?, self.access_mode(template[1])?)
            }
            _ => return None,
        }))
    }

    /// Uses an expression as one of these scalar types.
    fn scalar(&mut self, expr: Expr, allowed: &[Scalar], holder: &str) -> Option<Scalar> {
        let ty = self.type_of_name(expr);
        let scalar = allowed.iter().copied().find(|&it| Type::scalar(it) == ty);
        if scalar.is_none() && ty != Type::ERROR {
            let names: Vec<_> = allowed.iter().map(|it| format!("`{it}`")).collect();
            let error = Diagnostic::error(
                self.tree[expr].span,
                format!("{holder} cannot hold `{}`", self.show(ty)),
            );
            self.report
                .add(error.with_label(format!("expected one of {}", names.join(", "))));
        }
        scalar
    }

    fn enumerant<T>(
        &mut self,
        expr: Expr,
        what: &str,
        pick: impl Fn(Predeclared) -> Option<T>,
    ) -> Option<T> {
        match self.entity(expr) {
            _ if self.program[expr].ty == Type::ERROR => None,
            Entity::Predeclared(it) if let Some(found) = pick(it) => Some(found),
            _ => {
                self.expected(what, expr);
                None
            }
        }
    }

    pub(super) fn address_space(&mut self, expr: Expr) -> Option<AddressSpace> {
        self.enumerant(expr, "an address space", |it| match it {
            Predeclared::AddressSpace(space) => Some(space),
            _ => None,
        })
    }

    pub(super) fn access_mode(&mut self, expr: Expr) -> Option<Access> {
        self.enumerant(expr, "an access mode", |it| match it {
            Predeclared::Access(access) => Some(access),
            _ => None,
        })
    }

    fn atomic(&mut self, expr: Expr) -> Option<TypeKind> {
        let wide = Type::vector(U32, 2);
        if self.program[expr].ty == wide && self.program[expr].meaning == Meaning::NoValue {
            self.need(
                Enable::AtomicVec2uMinMax,
                "`atomic<vec2<u32>>`",
                self.tree[expr].span,
            );
            return Some(TypeKind::Atomic(wide));
        }
        Some(TypeKind::Atomic(Type::scalar(self.scalar(
            expr,
            &[I32, U32],
            "an atomic",
        )?)))
    }

    fn pointer(&mut self, template: &[Expr]) -> Option<TypeKind> {
        let memory = self.memory(template[0], template.get(2).copied());
        let store = self.type_of_name(template[1]);
        let memory = memory.filter(|_| store != Type::ERROR)?;
        (self.check_in_space(store, memory, self.tree[template[1]].span))
            .then_some(TypeKind::Pointer(memory, store))
    }

    fn buffer(&mut self, size: Option<Expr>) -> Option<TypeKind> {
        let Some(size) = size else {
            return Some(TypeKind::Buffer(Count::Runtime));
        };
        let count = self.count(size, "the size of a buffer")?;
        let unit = if self.enabled[Enable::F16 as usize] {
            2
        } else {
            4
        };
        if let Some(bytes) = self.int(size).filter(|it| it % unit != 0) {
            let message =
                format!("the size of a buffer must be a multiple of {unit}, and is {bytes}");
            self.count_error(count, Diagnostic::error(self.tree[size].span, message));
        }
        Some(TypeKind::Buffer(count))
    }

    fn array(&mut self, template: &[Expr], span: Span) -> Option<Type> {
        let element = self.type_of_name(template[0]);
        let count = match template.get(1) {
            Some(&count) => self.count(count, "the count of an array")?,
            None => Count::Runtime,
        };
        Some(self.array_type(element, count, span))
    }

    fn count(&mut self, expr: Expr, what: &str) -> Option<Count> {
        if !self.integer(expr, what) || !self.known_by(Phase::Override, expr, what) {
            return None;
        }
        let (info, span, value) = (self.program[expr], self.tree[expr].span, self.int(expr));
        let count = match (info.phase, info.meaning, value) {
            (Phase::Const, _, Some(value)) => Count::Fixed(value as u32),
            (Phase::Const, _, None) => {
                // A type needs its count even in an operand that is skipped.
                if self.skips > 0 {
                    self.error(span, format!("{what} has no value"));
                }
                return None;
            }
            (_, Meaning::Variable(it), _) if self.tree[it].kind == VariableKind::Override => {
                Count::Override(it)
            }
            _ => Count::Expression(expr),
        };
        if let Some(value @ ..=0) = value {
            self.count_error(
                count,
                Diagnostic::error(
                    span,
                    format!("{what} must be greater than 0, and is {value}"),
                ),
            );
            if info.phase == Phase::Const {
                return None;
            }
        }
        if info.phase != Phase::Const {
            self.program
                .types
                .name_count(count, &self.tree.text[span.range()]);
        }
        Some(count)
    }

    /// A count as a number, if this pass knows it.
    pub(super) fn count_value(&self, count: Count) -> Option<i64> {
        match count {
            Count::Fixed(count) => Some(count.into()),
            Count::Runtime => None,
            Count::Override(it) => self.program.constants.int(self.program[it].value?),
            Count::Expression(it) => self.int(it),
        }
    }

    fn count_error(&mut self, count: Count, error: Diagnostic) {
        match count {
            Count::Fixed(_) => self.report.add(error),
            _ => self.value_error(error),
        }
    }

    pub(super) fn array_type(&mut self, element: Type, count: Count, span: Span) -> Type {
        if element == Type::ERROR || !self.check_as_part(element, "an array", span) {
            return Type::ERROR;
        }
        let ty = self.program.types.intern(TypeKind::Array(element, count));
        let bytes = self.count_value(count).unwrap_or(0) as i128
            * i128::from(self.program.types.stride(element));
        if bytes > u32::MAX.into() && !matches!(count, Count::Fixed(_)) {
            self.value_error(too_large(bytes, span));
        }
        self.within_limits(ty, span)
    }

    /// Whether a type can be an element or a member. The last member of a struct can be more.
    pub(super) fn check_as_part(&mut self, part: Type, whole: &str, span: Span) -> bool {
        let types = &self.program.types;
        if types.has(part, Traits::PLAIN | Traits::CREATION_FIXED) {
            return true;
        }
        let error = Diagnostic::error(span, format!("{whole} cannot hold `{}`", self.show(part)));
        self.report.add(
            match (
                types.has(part, Traits::PLAIN),
                types.has(part, Traits::FIXED),
            ) {
                (true, true) => error
                    .with_note("an array that overrides size can only be a whole `var<workgroup>`"),
                (true, false) => error.with_note(
                    "an array with no count can only be a whole buffer, or its last member",
                ),
                (false, _) => error,
            },
        );
        false
    }

    /// The type, unless it is too large or too deep.
    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let info = self.program.types[ty];
        if info.size > u32::MAX.into() {
            self.report.add(too_large(info.size.into(), span));
        } else if info.depth > limits::TYPE_NESTING {
            self.error(
                span,
                format!(
                    "composite types nest more than {} deep",
                    limits::TYPE_NESTING
                ),
            );
        } else {
            return ty;
        }
        Type::ERROR
    }
}
