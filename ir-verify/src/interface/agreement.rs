//! Whether B fits where A did. It may need less, and names do not count.
//!
//! The layout of a buffer is not compared here: a member that has moved shows when the two run.

use std::collections::BTreeSet;

use ir_core::conventions::descriptor_of;
use ir_core::{ExecutionMode, Operand, ScalarKind};
use ir_exec::Port;
use ir_reflect::{Access, Binding, DescriptorKind, Element};

use super::{Place, Shader, ports};

/// The first change, in words. `splits_samplers` lets B have an image and a sampler for A's
/// combined one.
pub(crate) fn first_change(a: &Shader, b: &Shader, splits_samplers: bool) -> Option<String> {
    let [old, new] = [a, b].map(|it| it.entry().workgroup_size.unwrap_or_default());
    if old != new {
        return Some(format!(
            "the workgroup size is {old:?} in A, and {new:?} in B"
        ));
    }
    let mut bindings = b.entry().bindings.iter();
    (bindings.find_map(|it| binding_change(a, it, splits_samplers)))
        .or_else(|| push_constants_change(a, b))
        .or_else(|| port_change(a, b))
        .or_else(|| mode_change(a, b))
}

fn binding_change(a: &Shader, new: &Binding, splits_samplers: bool) -> Option<String> {
    let (set, binding) = (new.set, new.binding);
    let is_sampler = new.kind == DescriptorKind::Sampler;
    let mut declared = (a.module.variables()).filter_map(|it| descriptor_of(&a.module, it));
    if !declared.any(|it| (it.set, it.binding) == (set, binding)) {
        let is_needed = new.access != Access::None && !is_sampler || is_sampler && !splits_samplers;
        return is_needed.then(|| format!("B uses binding {set}:{binding}, which A does not have"));
    }
    let there = a.entry().bindings.iter();
    let there = Vec::from_iter(there.filter(|it| (it.set, it.binding) == (set, binding)));
    let [old, new] = [*there.first()?, new].map(|it| describe(it, splits_samplers));
    let is_kept = there.iter().any(|it| describe(it, splits_samplers) == new);
    (!is_kept).then(|| format!("binding {set}:{binding} is {old} in A, and {new} in B"))
}

/// All that a pipeline must know of a descriptor.
fn describe(binding: &Binding, splits_samplers: bool) -> String {
    let kind = match binding.kind {
        DescriptorKind::CombinedImageSampler if splits_samplers => DescriptorKind::SampledImage,
        kind => kind,
    };
    let mut text = match binding.count {
        Some(1) => format!("one {kind}"),
        Some(count) => format!("an array of {count} of {kind}"),
        None => format!("an open array of {kind}"),
    };
    if let Element::Image {
        dim,
        arrayed,
        multisampled,
        format,
        scalar,
        ..
    } = binding.ty.element
    {
        let holds = match scalar.map(|it| it.kind) {
            Some(ScalarKind::Sint) => "signed integers",
            Some(ScalarKind::Uint) => "unsigned integers",
            _ => "floats",
        };
        let layers = if arrayed { ", arrayed" } else { "" };
        let samples = if multisampled { ", multisampled" } else { "" };
        text += &format!(" ({dim}{layers}{samples}, {holds}, format {format})");
    }
    text
}

fn push_constants_change(a: &Shader, b: &Shader) -> Option<String> {
    let is_pushed = |it| {
        a.module.storage_class(a.module.type_of(it)) == Some(ir_core::StorageClass::PushConstant)
    };
    let is_new = !b.entry().push_constants.is_empty() && !a.module.variables().any(is_pushed);
    is_new.then(|| "B has push constants, and A has none".into())
}

fn port_change(a: &Shader, b: &Shader) -> Option<String> {
    let [old, new] = [a, b].map(ports::lanes);
    let keys = BTreeSet::from_iter(old.keys().chain(new.keys()));
    keys.into_iter().find_map(|key @ &(place, word)| {
        let what = format_args!("component {word} of {place}");
        match (old.get(key), new.get(key), place) {
            (None, _, Place::Input(Port::BuiltIn(_))) | (_, None, Place::Input(_)) => None,
            (None, Some(new), _) if new.is_used => Some(format!("B has {what}, and A does not")),
            (Some(old), None, _) if old.is_used => Some(format!("A has {what}, and B does not")),
            (Some(old), Some(new), Place::Input(port) | Place::Output(port)) if new.is_used => {
                let [was, is] = [old.ty, new.ty];
                if (was.is_float(), was.bytes()) != (is.is_float(), is.bytes()) {
                    Some(format!("{what} is {was} in A, and {is} in B"))
                } else if old.varies != new.varies && !matches!(port, Port::BuiltIn(_)) {
                    let [was, is] =
                        [old.varies, new.varies].map(|it| format!("{:?}, {:?}", it.0, it.1));
                    Some(format!(
                        "{place} is interpolated as ({was}) in A, and ({is}) in B"
                    ))
                } else {
                    None
                }
            }
            _ => None,
        }
    })
}

/// The modes that matter to a pipeline, and not to the executor, such as early fragment tests.
fn mode_change(a: &Shader, b: &Shader) -> Option<String> {
    use ExecutionMode as M;
    const UNSEEN: [M; 11] = [
        M::EarlyFragmentTests,
        M::PostDepthCoverage,
        M::DepthGreater,
        M::DepthLess,
        M::DepthUnchanged,
        M::PixelInterlockOrderedEXT,
        M::PixelInterlockUnorderedEXT,
        M::SampleInterlockOrderedEXT,
        M::SampleInterlockUnorderedEXT,
        M::SubgroupSize,
        M::Xfb,
    ];
    fn operands(shader: &Shader, mode: M) -> Option<&[Operand]> {
        let module = &shader.module;
        module.execution_mode(module.entry_points()[0].function, mode)
    }
    let changed = (UNSEEN.into_iter()).find(|&it| operands(a, it) != operands(b, it))?;
    Some(format!("A and B differ in the execution mode {changed}"))
}
