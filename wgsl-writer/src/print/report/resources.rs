//! Each resource with its layout entry, by WebGPU's rules for a default layout.

use std::collections::BTreeSet;

use ir_core::conventions::{is_handle, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Dim, ScalarKind, Value};
use text_writer::bindings::Placement;
use text_writer::names::Span;
use text_writer::part;
use text_writer::report::webgpu::{
    BindingType, BufferLayout, BufferType, ExternalTextureLayout, LayoutEntry, SampleType,
    SamplerLayout, SamplerType, StorageTextureLayout, TextureLayout, ViewDimension, visibility_of,
};
use text_writer::report::{Access, Binding, EntryPoint, Pair, Resource, ResourceKind, SampledPair};
use text_writer::survey::Usage;

use crate::print::Printer;
use crate::print::textures::Texture;
use crate::resources::is_storage_buffer;

/// A resource in the text. Its `ty` is what an entry point needs that samples nothing.
pub(super) struct Declared {
    variable: Value,
    resource: Resource,
    ty: BindingType,
}

impl Printer<'_> {
    #[cold]
    pub(in crate::print) fn note_resource(&mut self, name: Span, placement: Placement) {
        let (module, source) = (self.module, self.lowered.source());
        let (variable, origin) = (placement.resource.variable, placement.resource.origin);
        let mut resource = part!(Resource {
            name: self.names.string(name),
            original_name: source.name(origin.variable),
            from: placement.resource.declared.map(Binding::of),
            merged: self
                .lowered
                .merged
                .get(&origin.variable)
                .cloned()
                .unwrap_or_default(),
            element: origin.element,
            to: Binding::of(placement.at),
            reason: placement.reason,
        });
        let sampler = |ty| BindingType::Sampler(part!(SamplerLayout { ty }));
        let ty;
        (resource.kind, ty) = match self.texture(variable) {
            _ if !is_handle(module, pointee_of(module, variable)) => {
                self.buffer(variable, &mut resource)
            }
            Some(texture) if texture.is_storage => {
                self.storage_binding(variable, texture, &mut resource)
            }
            Some(texture) if texture.is_external => (
                ResourceKind::ExternalTexture,
                BindingType::ExternalTexture(ExternalTextureLayout::default()),
            ),
            Some(texture) => texture_binding(texture),
            None if self.survey.usage(variable).has(Usage::COMPARISON) => (
                ResourceKind::ComparisonSampler,
                sampler(SamplerType::Comparison),
            ),
            _ => (ResourceKind::Sampler, sampler(SamplerType::Filtering)),
        };
        if let Some(access) = resource.access {
            let declared = source.access(origin.variable).unwrap_or(access);
            (resource.declared_access, resource.narrowed) =
                (Some(declared), access.or(declared) != access);
        }
        if let Some(ledger) = &mut self.ledger {
            ledger.resources.push(Declared {
                variable,
                resource,
                ty,
            });
        }
    }

    fn buffer(&mut self, variable: Value, resource: &mut Resource) -> (ResourceKind, BindingType) {
        let declared = self.lowered.layouts.declared_type(self.module, variable);
        let min_binding_size = self.extent(declared).size;
        let (kind, ty);
        (kind, ty, resource.access) = match is_storage_buffer(self.module, variable) {
            true if self.survey.usage(variable).has(Usage::WRITE) => (
                ResourceKind::StorageBuffer,
                BufferType::Storage,
                Some(Access::ReadWrite),
            ),
            true => (
                ResourceKind::StorageBuffer,
                BufferType::ReadOnlyStorage,
                Some(Access::ReadOnly),
            ),
            false => (ResourceKind::UniformBuffer, BufferType::Uniform, None),
        };
        (
            kind,
            BindingType::Buffer(part!(BufferLayout {
                ty,
                min_binding_size
            })),
        )
    }

    fn storage_binding(
        &mut self,
        variable: Value,
        texture: Texture,
        resource: &mut Resource,
    ) -> (ResourceKind, BindingType) {
        let (format, origin) = self
            .lowered
            .storage
            .format(self.lowered, variable, texture.image);
        let access = self.texture_access(variable);
        (resource.access, resource.format_origin) = (Some(access), Some(origin));
        format
            .language_feature()
            .into_iter()
            .for_each(|it| self.note_feature(it));
        if access != Access::WriteOnly {
            self.note_feature("readonly_and_readwrite_storage_textures");
        }
        let layout = part!(StorageTextureLayout {
            access,
            format: format.name().into(),
            view_dimension: view_dimension(texture),
        });
        (
            ResourceKind::StorageTexture,
            BindingType::StorageTexture(layout),
        )
    }
}

fn texture_binding(texture: Texture) -> (ResourceKind, BindingType) {
    let (kind, sample_type) = match texture.texel.kind {
        _ if texture.is_depth => (ResourceKind::DepthTexture, SampleType::Depth),
        ScalarKind::Sint => (ResourceKind::Texture, SampleType::Sint),
        ScalarKind::Uint => (ResourceKind::Texture, SampleType::Uint),
        _ => (ResourceKind::Texture, SampleType::UnfilterableFloat),
    };
    let layout = part!(TextureLayout {
        sample_type,
        view_dimension: view_dimension(texture),
        multisampled: texture.image.multisampled,
    });
    (kind, BindingType::Texture(layout))
}

fn view_dimension(texture: Texture) -> ViewDimension {
    match (texture.image.dim, texture.has_layers()) {
        (Dim::Dim1D, _) => ViewDimension::D1,
        (Dim::Dim3D, _) => ViewDimension::D3,
        (Dim::Cube, false) => ViewDimension::Cube,
        (Dim::Cube, true) if !texture.is_storage => ViewDimension::CubeArray,
        (_, true) => ViewDimension::D2Array,
        (_, false) => ViewDimension::D2,
    }
}

/// Gives an entry point its resources and its pairs.
pub(super) fn add_to(
    entry: &mut EntryPoint,
    declared: &[Declared],
    reached: &FastSet<Value>,
    pairs: &BTreeSet<Pair>,
    has_mentions: bool,
) {
    let sampler_of = |pair: &Pair| match pair.compares {
        true => (pair.sampler, ResourceKind::ComparisonSampler),
        false => (pair.sampler, ResourceKind::Sampler),
    };
    let samplers = FastSet::from_iter(pairs.iter().map(sampler_of));
    let mut own = FastMap::default();
    for it in declared.iter().filter(|it| reached.contains(&it.variable)) {
        let key = match it.resource.kind {
            ResourceKind::DepthTexture | ResourceKind::ExternalTexture => {
                (it.variable, ResourceKind::Texture)
            }
            kind => (it.variable, kind),
        };
        // Another entry point may be the only one that samples with it.
        if !matches!(it.ty, BindingType::Sampler(_)) || samplers.contains(&key) || has_mentions {
            own.insert(key, (&it.resource, it.ty.clone()));
        }
    }
    for pair in pairs {
        let keys = [&(pair.texture, ResourceKind::Texture), &sampler_of(pair)];
        let [
            Some((texture, ty)),
            Some((sampler, BindingType::Sampler(filter))),
        ] = own.get_disjoint_mut(keys)
        else {
            continue;
        };
        if let BindingType::Texture(texels) = ty {
            match texels.sample_type {
                SampleType::Float | SampleType::UnfilterableFloat => {
                    texels.sample_type = SampleType::Float
                }
                _ if pair.compares => {}
                _ => filter.ty = SamplerType::NonFiltering,
            }
        }
        entry.sampled_pairs.push(part!(SampledPair {
            texture: texture.name.clone(),
            texture_binding: texture.to,
            sampler: sampler.name.clone(),
            sampler_binding: sampler.to,
        }));
    }
    for (resource, ty) in own.into_values() {
        let (mut resource, visibility) = (resource.clone(), visibility_of(entry.stage));
        resource.layout = Some(part!(LayoutEntry {
            binding: resource.to.binding,
            visibility,
            ty
        }));
        entry.resources.push(resource);
    }
    entry
        .resources
        .sort_by(|a, b| (a.to, &a.name).cmp(&(b.to, &b.name)));
    entry
        .sampled_pairs
        .sort_by_key(|it| (it.texture_binding, it.sampler_binding));
}
