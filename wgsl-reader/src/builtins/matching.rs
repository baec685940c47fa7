//! Fits a call's types to a signature.
//!
//! The conversion ranks make one overload the best of those that a signature stands for: the one
//! whose `T` is nearest to the type that all arguments with a `T` have in common.

use wgsl_lang::{
    Access, AddressSpace, Dimension, Element, Parameter, Pattern, Pointee, Rule, Scalar, Shape,
    Signature, Texture, TextureClass,
};

use super::BuiltinCall;
use crate::program::Phase;
use crate::types::{BuiltinResult, Count, Memory, Numeric, Traits, Type, TypeKind, Types};

/// A signature, and what the types so far say about its variables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub signature: &'static Signature,
    pub dimension: Dimension,
    /// `T`. Until all arguments are seen, it is what they have in common.
    pub scalar: Option<Scalar>,
    /// `N`.
    pub size: Option<u8>,
}

/// The first thing about a call that a signature does not take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mismatch {
    Template,
    Count,
    Argument(usize),
}

/// The call's texture, and which argument it is.
pub(super) fn texture_of(types: &Types<'_>, call: BuiltinCall<'_>) -> Option<(usize, Texture)> {
    let mut arguments = call.arguments.iter().enumerate();
    arguments.find_map(|(index, argument)| match types.kind(argument.ty) {
        TypeKind::Texture(texture) => Some((index, texture)),
        _ => None,
    })
}

/// The scalar among these that `from` converts to at the lowest rank.
#[inline]
fn nearest(from: Scalar, among: &[Scalar], allows_abstract: bool) -> Option<Scalar> {
    if !from.is_abstract() {
        return among.contains(&from).then_some(from);
    }
    let allowed = among
        .iter()
        .filter(|it| allows_abstract || !it.is_abstract());
    let ranked = allowed.filter_map(|&to| Some((from.conversion_rank(to)?, to)));
    ranked.min().map(|(_, to)| to)
}

impl Fit {
    pub(super) fn new(signature: &'static Signature, dimension: Dimension) -> Self {
        Self {
            signature,
            dimension,
            scalar: None,
            size: None,
        }
    }

    /// The overload that takes the call.
    pub(super) fn find(types: &Types<'_>, call: BuiltinCall<'_>) -> Option<Self> {
        let signatures = call.function.signatures();
        let dimension = match signatures[0].dimensions {
            [] => Dimension::D2,
            _ => texture_of(types, call)?.1.dimension(),
        };
        signatures.iter().find_map(|signature| {
            let mut fit = Self::new(signature, dimension);
            fit.take_call(types, call).is_ok().then_some(fit)
        })
    }

    #[inline]
    pub(super) fn parameters(&self) -> impl Iterator<Item = &'static Parameter> + use<> {
        self.signature.parameters_for(self.dimension)
    }

    /// The fewest and the most arguments that it takes.
    pub(super) fn counts(&self) -> (usize, usize) {
        self.parameters().fold((0, 0), |(fewest, most), it| {
            (fewest + usize::from(it.rule != Rule::Offset), most + 1)
        })
    }

    pub(super) fn take_call(
        &mut self,
        types: &Types<'_>,
        call: BuiltinCall<'_>,
    ) -> Result<(), Mismatch> {
        match (self.signature.template, call.template) {
            (None, []) => {}
            (Some(pattern), &[ty]) if self.take(types, pattern, ty) => {}
            _ => return Err(Mismatch::Template),
        }
        let (fewest, most) = self.counts();
        if !(fewest..=most).contains(&call.arguments.len()) {
            return Err(Mismatch::Count);
        }
        for (index, (parameter, argument)) in self.parameters().zip(call.arguments).enumerate() {
            if !self.take(types, parameter.pattern, argument.ty) {
                return Err(Mismatch::Argument(index));
            }
        }
        if let Some(common) = self.scalar.filter(|it| it.is_abstract()) {
            let is_const = call.arguments.iter().all(|it| it.phase == Phase::Const);
            self.scalar = nearest(common, self.signature.scalars, is_const);
        }
        Ok(())
    }

    /// Whether the type fits the pattern. The variables change only if it does.
    pub(super) fn take(&mut self, types: &Types<'_>, pattern: Pattern, ty: Type) -> bool {
        match (pattern, types.kind(ty)) {
            (Pattern::Numeric(shape, element), _) => {
                (ty.numeric()).is_some_and(|it| self.take_numeric(shape, element, it))
            }
            (Pattern::Texture(class), TypeKind::Texture(texture)) => {
                self.take_texture(class, texture)
            }
            (Pattern::Pointer(pointee), TypeKind::Pointer(memory, store)) => {
                self.take_pointer(types, pointee, memory, store)
            }
            (Pattern::Sampler, TypeKind::Sampler)
            | (Pattern::ComparisonSampler, TypeKind::ComparisonSampler)
            | (Pattern::Any, _) => true,
            _ => false,
        }
    }

    /// How many rows a pattern of one column has, if that is known.
    pub(super) fn rows(&self, shape: Shape) -> Option<u8> {
        match shape {
            Shape::Fixed(size) => Some(size),
            Shape::Vector | Shape::ScalarOrVector => self.size,
            Shape::Coordinates => Some(self.dimension.coordinates()),
            Shape::Extent => Some(self.dimension.extent()),
            Shape::Matrix | Shape::Square | Shape::Transposed => None,
        }
    }

    fn take_numeric(&mut self, shape: Shape, element: Element, numeric: Numeric) -> bool {
        let has_shape = match shape {
            Shape::Matrix | Shape::Transposed => numeric.is_matrix(),
            Shape::Square => numeric.is_matrix() && numeric.columns == numeric.rows,
            Shape::Vector if numeric.is_scalar() => false,
            _ => !numeric.is_matrix() && self.rows(shape).is_none_or(|it| it == numeric.rows),
        };
        let fits = has_shape
            && match element {
                Element::T => self.take_scalar(numeric.scalar),
                Element::Is(scalar) => numeric.scalar.conversion_rank(scalar).is_some(),
                Element::OneOf(scalars) => nearest(numeric.scalar, scalars, true).is_some(),
            };
        if fits && matches!(shape, Shape::Vector | Shape::ScalarOrVector) {
            self.size = Some(numeric.rows);
        }
        fits
    }

    fn take_scalar(&mut self, scalar: Scalar) -> bool {
        if self.scalar == Some(scalar) {
            return true;
        }
        let common = self.scalar.map_or(Some(scalar), |it| it.common(scalar));
        let common = common.filter(|&it| nearest(it, self.signature.scalars, true).is_some());
        self.scalar = common.or(self.scalar);
        common.is_some()
    }

    fn take_texture(&mut self, class: TextureClass, texture: Texture) -> bool {
        self.signature.dimensions.contains(&texture.dimension())
            && match (class, texture) {
                (TextureClass::Sampled, Texture::Sampled(_, scalar))
                | (TextureClass::Multisampled, Texture::Multisampled(scalar)) => {
                    self.take_scalar(scalar)
                }
                (TextureClass::Storage(modes), Texture::Storage(_, format, access)) => {
                    modes.contains(&access) && self.take_scalar(format.channel())
                }
                (TextureClass::Depth, Texture::Depth(_))
                | (TextureClass::DepthMultisampled, Texture::DepthMultisampled)
                | (TextureClass::External, Texture::External) => true,
                _ => false,
            }
    }

    fn take_pointer(
        &mut self,
        types: &Types<'_>,
        pointee: Pointee,
        Memory { space, access }: Memory,
        store: Type,
    ) -> bool {
        use AddressSpace::{Storage, Uniform, Workgroup};
        let is_writable = access == Access::ReadWrite;
        match (pointee, space, types.kind(store)) {
            (Pointee::Atomic, Storage | Workgroup, TypeKind::Atomic(value))
            | (Pointee::WorkgroupAtomic, Workgroup, TypeKind::Atomic(value)) => {
                is_writable
                    && self.take(types, Pattern::Numeric(Shape::Fixed(1), Element::T), value)
            }
            (Pointee::AtomicPair, Storage, TypeKind::Atomic(value)) => {
                is_writable && value == Type::vector(Scalar::U32, 2)
            }
            (Pointee::WorkgroupValue, Workgroup, _) => types.has(store, Traits::CONSTRUCTIBLE),
            (Pointee::RuntimeArray, _, TypeKind::Array(_, Count::Runtime))
            | (Pointee::Buffer, _, TypeKind::Buffer(_)) => {
                matches!(space, Storage | Uniform | Workgroup)
            }
            _ => false,
        }
    }

    /// The type that an argument which fits converts to.
    #[inline]
    pub(super) fn parameter_type(&self, pattern: Pattern, argument: Type) -> Type {
        let (Pattern::Numeric(_, element), Some(numeric)) = (pattern, argument.numeric()) else {
            return argument;
        };
        let scalar = match element {
            Element::T => self.scalar,
            Element::Is(scalar) => Some(scalar),
            Element::OneOf(scalars) => {
                let allows_abstract = self.scalar.is_some_and(Scalar::is_abstract);
                nearest(numeric.scalar, scalars, allows_abstract)
            }
        };
        scalar.map_or(Type::ERROR, |it| numeric.with(it))
    }

    /// The result of a call that fits, whose parameters have these types.
    pub(super) fn result(
        &self,
        types: &mut Types<'_>,
        call: BuiltinCall<'_>,
        parameters: &[Type],
    ) -> Type {
        let first = parameters.first().copied().unwrap_or(Type::ERROR);
        match (self.signature.result, types.kind(first)) {
            (
                Pattern::Numeric(Shape::Transposed, _),
                TypeKind::Matrix {
                    scalar,
                    columns,
                    rows,
                },
            ) => Type::matrix(scalar, rows, columns),
            (Pattern::Numeric(shape, element), _) => {
                let scalar = match element {
                    Element::Is(scalar) => Some(scalar),
                    _ => self.scalar,
                };
                let parts = scalar.zip(self.rows(shape));
                parts.map_or(Type::ERROR, |(scalar, rows)| Type::vector(scalar, rows))
            }
            (Pattern::Template, _) => call.template[0],
            (Pattern::View, TypeKind::Pointer(memory, _)) => {
                types.intern(TypeKind::Pointer(memory, call.template[0]))
            }
            (Pattern::Stored, TypeKind::Pointer(_, store)) => store,
            (Pattern::Frexp, _) => types.builtin_result(BuiltinResult::Frexp(first)),
            (Pattern::Modf, _) => types.builtin_result(BuiltinResult::Modf(first)),
            (Pattern::CompareExchange, _) => {
                types.builtin_result(BuiltinResult::CompareExchange(parameters[1]))
            }
            _ => Type::VOID,
        }
    }
}
