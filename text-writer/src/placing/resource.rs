//! What each resource of the text was in the module.

use ir_core::conventions::{MemoryKind, contents_of, image_of, without_arrays};
use ir_core::{AnnotationKind, Decoration, Dim, Module, TypeKind, Value};
use smallvec::SmallVec;

use super::{Binding, BindingKind};
use crate::report::Access;

/// The part of a declared variable that a lowered one stands for. They sort as they are best declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// The variable that the module declared, which has the name and the binding.
    pub variable: Value,
    /// Which element it is, if that was an array.
    pub element: Option<u32>,
    /// Whether it is the sampler of a combined image sampler.
    pub is_half: bool,
    /// Whether it is a second sampler, for the comparisons of one that also samples without.
    pub is_twin: bool,
}

impl Origin {
    pub(crate) fn whole(variable: Value) -> Self {
        Self {
            variable,
            element: None,
            is_half: false,
            is_twin: false,
        }
    }
}

/// The origins of the variables that lowerings made, in order of variable.
#[derive(Clone, Default)]
pub struct Origins(SmallVec<[(Value, Origin); 8]>);

impl Origins {
    /// A variable that no lowering made stands for itself.
    #[inline]
    pub fn of(&self, variable: Value) -> Origin {
        let found = self.0.binary_search_by_key(&variable, |it| it.0);
        found.map_or(Origin::whole(variable), |index| self.0[index].1)
    }

    /// Notes that `made` comes from `source`. The caller says on the result which part it is.
    pub fn derive(&mut self, made: Value, source: Value) -> &mut Origin {
        let (origin, index) = (self.of(source), self.0.partition_point(|it| it.0 < made));
        self.0.insert(index, (made, origin));
        &mut self.0[index].1
    }
}

/// Something that the text declares at a binding.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    /// Its variable in the lowered module.
    pub variable: Value,
    pub kind: BindingKind,
    pub origin: Origin,
    /// The binding that the module gave its origin.
    pub declared: Option<Binding>,
}

impl Resource {
    /// The resource of a variable. Only its uses show that a sampler compares, so the caller must.
    #[inline]
    pub fn of(module: &Module, variable: Value, origin: Origin) -> Self {
        Self {
            variable,
            kind: kind_of(module, variable),
            origin,
            declared: Binding::of(module, origin.variable),
        }
    }
}

fn kind_of(module: &Module, variable: Value) -> BindingKind {
    match MemoryKind::of(module, variable) {
        MemoryKind::StorageBuffer => BindingKind::StorageBuffer,
        MemoryKind::PushConstants => BindingKind::PushConstants,
        MemoryKind::Handle => {
            let ty = without_arrays(module, contents_of(module, variable));
            match image_of(module, ty) {
                Some(it) if it.sampled == Some(false) && it.dim != Dim::SubpassData => {
                    BindingKind::StorageImage
                }
                Some(_) => BindingKind::Texture,
                None if module.type_kind(ty) == TypeKind::Sampler => BindingKind::Sampler,
                None => BindingKind::UniformBuffer,
            }
        }
        _ => BindingKind::UniformBuffer,
    }
}

/// What the decorations of a variable, or of all its block's members, allow.
pub fn declared_access(module: &Module, variable: Value) -> Access {
    let block = without_arrays(module, contents_of(module, variable));
    let allows = |which| {
        let mut is_open = vec![true; module.members(block).count()];
        for annotation in module.annotations(block) {
            if annotation.kind() == AnnotationKind::Decoration(which)
                && let Some(slot) = annotation
                    .member()
                    .and_then(|it| is_open.get_mut(it as usize))
            {
                *slot = false;
            }
        }
        module.decoration(variable, which).is_none()
            && (is_open.is_empty() || is_open.contains(&true))
    };
    Access::allowing(
        allows(Decoration::NonReadable),
        allows(Decoration::NonWritable),
    )
}
