//! The types that WGSL declared for textures and samplers, which their uses need not show.

use ir_core::conventions::{arguments, image_of, is_handle, pointee_of};
use ir_core::{Module, TypeKind, Value};
use text_writer::bindings::declared_access;
use text_writer::report::Access;
use text_writer::survey::{Survey, Usage};
use wgsl_lang::Fact;

use super::storage::storage_image;
use crate::authored::Authored;

/// What a parameter takes from its arguments, since it has their type.
const OF_TYPE: [Usage; 6] = [
    Usage::DEPTH,
    Usage::COMPARISON,
    Usage::EXTERNAL,
    Usage::BGRA,
    Usage::READ,
    Usage::WRITE,
];

/// Adds to the survey what each texture and sampler is declared for.
pub(super) fn declare(module: &Module, survey: &mut Survey, authored: &Authored) {
    if !authored.is_wgsl {
        return;
    }
    let is_one = |&it: &Value| is_handle(module, pointee_of(module, it));
    for variable in Vec::from_iter(module.variables().filter(is_one)) {
        survey.add_usage(variable, declared(module, survey, authored, variable));
    }
    for param in authored.exports.iter().flat_map(|it| it.params(module)) {
        if is_one(param) {
            let usage = declared(module, survey, authored, *param) | access(module, *param);
            survey.add_usage(*param, usage);
        }
    }
    let callers_first = survey.graph.callees_first().iter().rev();
    let calls = callers_first.flat_map(|&it| survey.graph.calls_of(it));
    let passed = calls.flat_map(|it| arguments(module, it.inst));
    for (param, arg) in Vec::from_iter(passed.filter(|it| is_one(&it.0))) {
        if let Some(root) = survey.root(arg) {
            let usage = survey.usage(root);
            for part in OF_TYPE.into_iter().filter(|&it| usage.has(it)) {
                survey.add_usage(param, part);
            }
        }
    }
}

/// A note that the type or the code contradicts does not count.
fn declared(module: &Module, survey: &Survey, authored: &Authored, root: Value) -> Usage {
    let ty = pointee_of(module, root);
    let has = |fact| authored.has(root, fact);
    match image_of(module, ty) {
        Some(_) if has(Fact::Bgra8unorm) && storage_image(module, root).is_some() => Usage::BGRA,
        Some(_) if has(Fact::ExternalTexture) => Usage::EXTERNAL,
        Some(image) if image.depth == Some(true) && authored.is_only_wgsl => Usage::DEPTH,
        None if module.type_kind(ty) == TypeKind::Sampler
            && has(Fact::ComparisonSampler)
            && !survey.usage(root).has(Usage::SAMPLER) =>
        {
            Usage::COMPARISON
        }
        _ => Usage::NONE,
    }
}

/// That of a parameter. The options have a say in that of a variable.
fn access(module: &Module, param: Value) -> Usage {
    match storage_image(module, param).map(|_| declared_access(module, param)) {
        None => Usage::NONE,
        Some(Access::ReadOnly) => Usage::READ,
        Some(Access::WriteOnly) => Usage::WRITE,
        Some(_) => Usage::READ | Usage::WRITE,
    }
}
