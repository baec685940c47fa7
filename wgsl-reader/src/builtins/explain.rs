//! Says why no overload takes a call, and lists the overloads.

use std::fmt::Display;

use wgsl_lang::{
    Dimension, Element, Parameter, Pattern, Pointee, Rule, Scalar, Shape, TextureClass,
};

use super::matching::{Fit, Mismatch, texture_of};
use super::{Argument, BuiltinCall};
use crate::diagnostic::Diagnostic;
use crate::program::Phase;
use crate::types::{Type, TypeKind, Types};

/// The most argument types that a message spells.
const SHOWN_ARGUMENTS: usize = 8;

#[cold]
pub(super) fn not_const(
    call: BuiltinCall<'_>,
    parameter: &Parameter,
    argument: &Argument,
) -> Diagnostic {
    let (name, function) = (parameter.name, call.function);
    let message = format!("the `{name}` of `{function}` must be a constant expression");
    Diagnostic::error(argument.span, message).with_label(match argument.phase {
        Phase::Override => "this depends on an override",
        _ => "this is known only at run time",
    })
}

#[cold]
pub(super) fn no_overload(types: &Types<'_>, call: BuiltinCall<'_>) -> Diagnostic {
    let overloads = candidates(types, call);
    let attempt = |&(mut fit): &Fit| Some((fit.take_call(types, call).err()?, fit));
    let mut nearest: Vec<_> = overloads.iter().filter_map(attempt).collect();
    let furthest = nearest.iter().map(|it| it.0).max();
    nearest.retain(|it| Some(it.0) == furthest);
    let nearest: Vec<_> = nearest.into_iter().map(|it| it.1).collect();
    let error = match furthest {
        Some(Mismatch::Argument(index)) => wrong_argument(types, call, &nearest, index),
        Some(Mismatch::Count) => wrong_count(types, call, &nearest),
        _ => wrong_template(types, call),
    };
    let notes = distinct(overloads.iter().flat_map(|&fit| spell_overloads(call, fit)));
    notes.into_iter().fold(error, Diagnostic::with_note)
}

/// The overloads that take the call's texture, or else all.
fn candidates(types: &Types<'_>, call: BuiltinCall<'_>) -> Vec<Fit> {
    let mut all = Vec::new();
    for signature in call.function.signatures() {
        let dimensions = match signature.dimensions {
            [] => &[Dimension::D2],
            dimensions => dimensions,
        };
        all.extend(dimensions.iter().map(|&it| Fit::new(signature, it)));
    }
    let takes_texture = |&(mut fit): &Fit| {
        texture_of(types, call).is_some_and(|(index, texture)| {
            let ty = call.arguments[index].ty;
            let mut patterns = fit.parameters().map(|it| it.pattern);
            fit.dimension == texture.dimension() && patterns.any(|it| fit.take(types, it, ty))
        })
    };
    if all.iter().any(takes_texture) {
        all.retain(takes_texture);
    }
    all
}

fn headline(types: &Types<'_>, call: BuiltinCall<'_>) -> String {
    let shown = call.arguments.iter().take(SHOWN_ARGUMENTS);
    let mut arguments: Vec<_> = shown.map(|it| types.show(it.ty).to_string()).collect();
    if call.arguments.len() > SHOWN_ARGUMENTS {
        arguments.push("...".into());
    }
    let template = match call.template {
        &[ty] => format!("<{}>", types.show(ty)),
        _ => String::new(),
    };
    let (function, arguments) = (call.function, arguments.join(", "));
    format!("no overload of `{function}{template}` takes `({arguments})`")
}

fn wrong_template(types: &Types<'_>, call: BuiltinCall<'_>) -> Diagnostic {
    let function = call.function;
    let message = match (function.signatures()[0].template, call.template) {
        (None, _) => format!("`{function}` takes no template list"),
        (_, &[ty]) => format!("`{function}` cannot give `{}`", types.show(ty)),
        _ => format!("`{function}` takes one type in a template list, as in `{function}<u32>`"),
    };
    Diagnostic::error(call.span, message)
}

fn wrong_count(types: &Types<'_>, call: BuiltinCall<'_>, nearest: &[Fit]) -> Diagnostic {
    let mut counts: Vec<_> = (nearest.iter().map(Fit::counts))
        .flat_map(|(fewest, most)| fewest..=most)
        .collect();
    counts.sort_unstable();
    counts.dedup();
    let noun = if counts == [1] {
        "argument"
    } else {
        "arguments"
    };
    let (expected, found) = (either(counts), call.arguments.len());
    Diagnostic::error(call.span, headline(types, call))
        .with_label(format!("expected {expected} {noun}, found {found}"))
}

fn wrong_argument(
    types: &Types<'_>,
    call: BuiltinCall<'_>,
    nearest: &[Fit],
    index: usize,
) -> Diagnostic {
    let argument = call.arguments[index];
    let wanted = || (nearest.iter()).filter_map(|fit| Some((fit, fit.parameters().nth(index)?)));
    let name = match &distinct(wanted().map(|(_, it)| it.name))[..] {
        [name] => format!(" for `{name}`"),
        _ => String::new(),
    };
    let expected = distinct(wanted().flat_map(|(fit, it)| describe(fit, it.pattern)));
    let found = types.show(argument.ty);
    let label = format!("expected {}{name}, found `{found}`", either(expected));
    let error = Diagnostic::error(argument.span, headline(types, call)).with_label(label);

    let is_pointer = matches!(types.kind(argument.ty), TypeKind::Pointer(..));
    let help = wanted().find_map(|(fit, it)| match (it.pattern, argument.ty.numeric()) {
        (Pattern::Pointer(_), _) if !is_pointer => {
            Some("to pass a pointer, write `&` before it".into())
        }
        (Pattern::Numeric(..), _) if is_pointer => {
            Some("to pass its value, write `*` before it".into())
        }
        (Pattern::Numeric(shape, element), Some(numeric)) if !numeric.is_matrix() => {
            // A constructor converts the scalar, or makes a vector of it.
            let rows = fit
                .rows(shape)
                .filter(|&it| it == numeric.rows || numeric.is_scalar())?;
            let scalar = *scalars(fit, element).first()?;
            let ty = Type::vector(scalar, rows);
            let converts = numeric.scalar.conversion_rank(scalar).is_some();
            (call.template.is_empty() && (converts || rows == numeric.rows))
                .then(|| format!("convert it with `{}(...)`", types.show(ty)))
        }
        _ => None,
    });
    help.into_iter().fold(error, Diagnostic::with_help)
}

/// The concrete scalars that an element can still be.
fn scalars(fit: &Fit, element: Element) -> Vec<Scalar> {
    let mut scalars = match element {
        Element::T => fit.signature.scalars.to_vec(),
        Element::Is(scalar) => vec![scalar],
        Element::OneOf(scalars) => scalars.to_vec(),
    };
    let so_far = fit.scalar.filter(|_| element == Element::T);
    scalars.retain(|&it| {
        !it.is_abstract() && so_far.is_none_or(|from| from.conversion_rank(it).is_some())
    });
    scalars
}

/// What a parameter takes after the arguments before it, as alternatives.
fn describe(fit: &Fit, pattern: Pattern) -> Vec<String> {
    let Pattern::Numeric(shape, element) = pattern else {
        return vec![match pattern {
            Pattern::Texture(_) => "a texture that an overload takes".into(),
            _ => format!("`{}`", spell(fit, pattern)),
        }];
    };
    let scalars = scalars(fit, element);
    let kind = match shape {
        _ if fit.rows(shape).is_some() => {
            let spell = |it| format!("`{}`", spell(fit, Pattern::Numeric(shape, Element::Is(it))));
            return scalars.into_iter().map(spell).collect();
        }
        Shape::Vector => "a vector",
        Shape::ScalarOrVector => "a scalar or a vector",
        Shape::Square => "a square matrix",
        _ => "a matrix",
    };
    let scalars = either(scalars.iter().map(|it| format!("`{it}`")));
    vec![format!("{kind} of {scalars}")]
}

/// A note for each overload: one for scalars and one for vectors, where a signature has both.
fn spell_overloads(call: BuiltinCall<'_>, fit: Fit) -> impl Iterator<Item = String> {
    let signature = fit.signature;
    let is_plural =
        |it: &Parameter| matches!(it.pattern, Pattern::Numeric(Shape::ScalarOrVector, _));
    let for_scalars = signature
        .parameters
        .iter()
        .any(is_plural)
        .then_some(Some(1));
    for_scalars.into_iter().chain([None]).map(move |size| {
        let scalar = match signature.scalars {
            &[only] => Some(only),
            _ => None,
        };
        let fit = Fit {
            size,
            scalar,
            ..fit
        };
        let template = (signature
            .template
            .map(|it| format!("<{}>", spell(&fit, it))))
        .unwrap_or_default();
        let mut parameters = String::new();
        for parameter in fit.parameters() {
            let comma = if parameters.is_empty() { "" } else { ", " };
            let text = format!(
                "{comma}{}: {}",
                parameter.name,
                spell(&fit, parameter.pattern)
            );
            parameters += &match parameter.rule {
                Rule::Offset => format!("[{text}]"),
                _ => text,
            };
        }
        let result = match signature.result {
            Pattern::Nothing => String::new(),
            result => format!(" -> {}", spell(&fit, result)),
        };
        let mut note = format!("`{}{template}({parameters}){result}`", call.function);
        if signature.scalars.len() > 1 && format!("{template}{parameters}{result}").contains('T') {
            note += &format!(", where `T` is {}", either(signature.scalars));
        }
        note
    })
}

/// A pattern as a type, with the variables that are known filled in.
fn spell(fit: &Fit, pattern: Pattern) -> String {
    let (t, dimension) = (fit.scalar.map_or("T", Scalar::name), fit.dimension);
    let of_first = |name: &str| {
        let first = spell(fit, fit.signature.parameters[0].pattern);
        format!("__{name}<{first}>")
    };
    match pattern {
        Pattern::Numeric(shape, element) => {
            let scalar = match element {
                Element::T => t.into(),
                Element::Is(scalar) => scalar.name().into(),
                Element::OneOf(scalars) => joined(scalars, "|"),
            };
            match (shape, fit.rows(shape)) {
                (_, Some(1)) => scalar,
                (_, Some(rows)) => format!("vec{rows}<{scalar}>"),
                (Shape::Matrix, _) => format!("matCxR<{scalar}>"),
                (Shape::Square, _) => format!("matNxN<{scalar}>"),
                (Shape::Transposed, _) => format!("matRxC<{scalar}>"),
                _ => format!("vecN<{scalar}>"),
            }
        }
        Pattern::Texture(class) => match class {
            TextureClass::Sampled => format!("texture_{dimension}<{t}>"),
            TextureClass::Multisampled => format!("texture_multisampled_2d<{t}>"),
            TextureClass::Depth => format!("texture_depth_{dimension}"),
            TextureClass::DepthMultisampled => "texture_depth_multisampled_2d".into(),
            TextureClass::Storage(modes) => {
                format!(
                    "texture_storage_{dimension}<format of {t}, {}>",
                    joined(modes, "|")
                )
            }
            TextureClass::External => "texture_external".into(),
        },
        Pattern::Pointer(pointee) => match pointee {
            Pointee::Atomic => format!("ptr<storage|workgroup, atomic<{t}>, read_write>"),
            Pointee::AtomicPair => "ptr<storage, atomic<vec2<u32>>, read_write>".into(),
            Pointee::RuntimeArray => "ptr<_, array<E>>".into(),
            Pointee::Buffer => "ptr<_, buffer>".into(),
            Pointee::WorkgroupValue => "ptr<workgroup, constructible V>".into(),
            Pointee::WorkgroupAtomic => format!("ptr<workgroup, atomic<{t}>>"),
        },
        Pattern::Sampler => "sampler".into(),
        Pattern::ComparisonSampler => "sampler_comparison".into(),
        Pattern::Any | Pattern::Stored => "V".into(),
        Pattern::View => "ptr<_, V>".into(),
        Pattern::Template => spell(fit, fit.signature.template.unwrap_or(Pattern::Any)),
        Pattern::Frexp => of_first("frexp_result"),
        Pattern::Modf => of_first("modf_result"),
        Pattern::CompareExchange => format!("__atomic_compare_exchange_result<{t}>"),
        Pattern::Nothing => String::new(),
    }
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

fn joined(items: &[impl Display], separator: &str) -> String {
    let items: Vec<_> = items.iter().map(ToString::to_string).collect();
    items.join(separator)
}

/// `a`, `a or b`, or `a, b or c`.
fn either(items: impl IntoIterator<Item = impl Display>) -> String {
    match &items.into_iter().collect::<Vec<_>>()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", joined(first, ", ")),
        items => joined(items, ""),
    }
}
