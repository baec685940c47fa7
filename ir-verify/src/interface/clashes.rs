//! Gives a binding of its own to each kind of resource that shares one with another kind.
//!
//! A bindless shader declares one array as 2D images and again as cubes, and HLSL's `t0` and `b0`
//! both come to binding 0. No one resource can be both.

use std::collections::BTreeMap;

use ir_core::conventions::{contents_of, descriptor_of, image_of, without_arrays};
use ir_core::{Decoration, Module, TypeKind, Value};
use ir_exec::{Format, ImageKind};

use super::Shader;
use crate::Obstacle;
use crate::instrument::FIRST_FREE_BINDING;

/// The set and binding that the shader declares, by the one that it has been given.
pub(crate) type Origins = BTreeMap<(u32, u32), (u32, u32)>;

#[derive(PartialEq)]
enum Kind {
    Buffer,
    Sampler,
    Image {
        shape: (Option<ImageKind>, bool),
        format: Option<Format>,
        component: Option<ir_core::ScalarKind>,
        is_sampled: bool,
    },
}

fn kind_of(module: &Module, variable: Value) -> Kind {
    let ty = without_arrays(module, contents_of(module, variable));
    match image_of(module, ty) {
        Some(image) => Kind::Image {
            shape: (
                ImageKind::from_spirv(image.dim, image.arrayed),
                image.multisampled,
            ),
            format: Format::from_spirv(image.format),
            component: module.numeric(image.texel).map(|it| it.scalar.kind),
            is_sampled: image.sampled != Some(false),
        },
        None if module.type_kind(ty) == TypeKind::Sampler => Kind::Sampler,
        None => Kind::Buffer,
    }
}

/// Moves all but the first kind at each binding into `free_set`, in the same way in each shader.
pub(crate) fn separate(shaders: &mut [Shader], free_set: u32) -> Result<Origins, Obstacle> {
    let (mut kinds, mut origins) = (BTreeMap::<_, Vec<(Kind, _)>>::new(), Origins::new());
    for shader in shaders {
        let (module, mut has_changed) = (&mut shader.module, false);
        for variable in module.variables_reached_from(module.entry_points()[0].function) {
            let Some(own) = descriptor_of(module, variable).map(|it| (it.set, it.binding)) else {
                continue;
            };
            let (kind, there) = (kind_of(module, variable), kinds.entry(own).or_default());
            let known = there.iter().find(|it| it.0 == kind).map(|it| it.1);
            let place = match known {
                Some(place) => place,
                None if there.is_empty() => own,
                None => (free_set, FIRST_FREE_BINDING + origins.len() as u32),
            };
            there.extend(known.is_none().then_some((kind, place)));
            if place != own {
                origins.insert(place, own);
                module.decorate(variable, Decoration::DescriptorSet, &[place.0]);
                module.decorate(variable, Decoration::Binding, &[place.1]);
                has_changed = true;
            }
        }
        if has_changed {
            shader.reflection = ir_reflect::reflect(module).map_err(Obstacle::refused)?;
        }
    }
    Ok(origins)
}
