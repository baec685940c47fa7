//! All that two versions of an entry point take and give, as one list of slots.

mod addresses;
mod agreement;
mod buffers;
mod clashes;
mod ports;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ir_core::{ExecutionModel, Module, Opcode, Scalar};
use ir_data::NumberType;
use ir_exec::{Format, ImageKind, Port};
use ir_passes::SpecValues;
use ir_reflect::{Binding, DescriptorKind, Element, EntryPoint, Reflection};

pub(crate) use self::agreement::first_change;
pub(crate) use self::buffers::{MemberKey, View};
pub(crate) use self::clashes::{Origins, separate};
pub(crate) use self::ports::Lane;
use crate::Obstacle;
use crate::instrument::code_of;

/// How many resources an array with no length gets, and the most that any gets.
const OPEN_COUNT: u64 = 8;
const MOST_COUNT: u64 = 128;

/// Where a shader finds an input, or leaves an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Place {
    /// A descriptor.
    Descriptor {
        /// Its set.
        set: u32,
        /// Its binding in the set.
        binding: u32,
        /// Its index, if the binding is an array.
        element: Option<u32>,
    },
    /// The push constants.
    PushConstants,
    /// A buffer that is reached by its address. They are counted from 0, in the order in which they
    /// get their addresses.
    Addressed(u32),
    /// An input of a vertex or fragment shader.
    Input(Port),
    /// An output of one.
    Output(Port),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Descriptor {
                set,
                binding,
                element,
            } => {
                write!(f, "binding {set}:{binding}")?;
                element.map_or(Ok(()), |it| write!(f, "[{it}]"))
            }
            Self::PushConstants => f.write_str("the push constants"),
            Self::Addressed(index) => write!(f, "addressed buffer {index}"),
            Self::Input(Port::BuiltIn(builtin)) => write!(f, "the input {builtin}"),
            Self::Output(Port::BuiltIn(builtin)) => write!(f, "the output {builtin}"),
            Self::Input(port) => write!(f, "the input at {port}"),
            Self::Output(port) => write!(f, "the output at {port}"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) place: Place,
    /// Where the shader declares it, if it has been [moved](separate).
    pub(crate) origin: Option<Place>,
    pub(crate) name: Option<String>,
    pub(crate) is_written: bool,
    pub(crate) form: Form,
}

impl Slot {
    /// The command counts each bound buffer and image before it gives out addresses. The same is done
    /// here, so that it can take saved buffers back as they are.
    pub(crate) fn takes_an_address(&self) -> bool {
        matches!(self.place, Place::Descriptor { .. }) && !matches!(self.form, Form::Sampler)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// Variables that share a binding each have a view. The first is the one to compare by.
    Buffer(Vec<View>),
    Image(ImageForm),
    Sampler,
    Port(Vec<Lane>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageForm {
    pub(crate) kind: ImageKind,
    pub(crate) declared: Option<Format>,
    pub(crate) component: NumberType,
    pub(crate) is_multisampled: bool,
    pub(crate) is_sampled: bool,
    pub(crate) may_be_atomic: bool,
}

/// A module that is specialized, and cut down to one entry point.
pub(crate) struct Shader {
    pub(crate) module: Module,
    reflection: Reflection,
}

impl Shader {
    /// Those of `constants` that the module lacks are left out.
    pub(crate) fn new(
        module: &Module,
        (name, stage): (&str, ExecutionModel),
        constants: &SpecValues,
    ) -> Result<Self, Obstacle> {
        let mut copy = module.clone();
        let is_it = |it: &&ir_core::EntryPoint| it.stage == stage && module.text(it.name) == name;
        let entry = module.entry_points().iter().find(is_it);
        let entry = entry.ok_or_else(|| Obstacle::refused("there is no such entry point"))?;
        *copy.entry_points_mut() = vec![entry.clone()];
        // Their modes must not reach the constants.
        for other in module.entry_points() {
            if other.function != entry.function {
                copy.retain_annotations(other.function, |_| false);
            }
        }
        let own = crate::constants::declared(module);
        let constants = constants.iter().filter(|it| own.contains_key(&it.0));
        ir_passes::specialize(&mut copy, &constants.collect()).map_err(Obstacle::refused)?;
        Ok(Self {
            reflection: ir_reflect::reflect(&copy).map_err(Obstacle::refused)?,
            module: copy,
        })
    }

    pub(crate) fn entry(&self) -> &EntryPoint {
        &self.reflection.entry_points[0]
    }

    pub(crate) fn has(&self, is_wanted: impl Fn(ir_core::Op) -> bool) -> bool {
        (code_of(&self.module).into_iter()).any(|it| is_wanted(self.module.op(it)))
    }
}

#[derive(Debug)]
pub(crate) struct Interface {
    pub(crate) stage: ExecutionModel,
    /// It is 1, 1, 1 but for a compute shader.
    pub(crate) workgroup_size: [u32; 3],
    /// In the order of their places.
    pub(crate) slots: Vec<Arc<Slot>>,
}

impl Interface {
    /// Where the shaders say different things of one place, the first counts.
    pub(crate) fn of(shaders: &[&Shader], origins: &Origins) -> Result<Self, Obstacle> {
        let mut slots = BTreeMap::<Place, Slot>::new();
        let is_array = |own: &Binding| {
            let mut all = shaders.iter().flat_map(|it| &it.entry().bindings);
            all.any(|it| (it.set, it.binding) == (own.set, own.binding) && it.count != Some(1))
        };
        let mut addresses = addresses::Addresses::new(shaders);
        for &shader in shaders {
            let may_be_atomic = shader.has(|it| it == Opcode::ImageTexelPointer.into());
            let mut bindings = Vec::from_iter(&shader.entry().bindings);
            bindings.sort_by_key(|it| (!it.access.writes(), !it.access.reads()));
            for binding in bindings {
                let count = binding.count.unwrap_or(OPEN_COUNT).min(MOST_COUNT) as u32;
                for element in 0..count {
                    let element = is_array(binding).then_some(element);
                    let at = |(set, binding)| Place::Descriptor {
                        set,
                        binding,
                        element,
                    };
                    let own = (binding.set, binding.binding);
                    let place = at(own);
                    let form = match binding.kind {
                        DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => {
                            Form::Buffer(vec![addresses.view(shader, place, &binding.ty)?])
                        }
                        DescriptorKind::Sampler => Form::Sampler,
                        // The executor says so if the shader uses it.
                        _ => match image_form(binding, may_be_atomic) {
                            Some(image) => Form::Image(image),
                            None => continue,
                        },
                    };
                    let slot = Slot {
                        place,
                        origin: origins.get(&own).copied().map(at),
                        name: name_of(shader, binding.name.as_deref(), &binding.ty.element),
                        is_written: binding.access.writes(),
                        form,
                    };
                    merge(&mut slots, slot);
                }
            }
            for block in &shader.entry().push_constants {
                let place = Place::PushConstants;
                let slot = Slot {
                    place,
                    origin: None,
                    name: None,
                    is_written: false,
                    form: Form::Buffer(vec![addresses.view(shader, place, &block.ty)?]),
                };
                merge(&mut slots, slot);
            }
        }
        let all = slots.into_values().chain(addresses.into_slots());
        let entry = shaders[0].entry();
        Ok(Self {
            stage: entry.stage,
            workgroup_size: entry.workgroup_size.unwrap_or([1; 3]),
            slots: all.chain(ports::slots(shaders)).map(Arc::new).collect(),
        })
    }

    /// A descriptor set that neither shader uses.
    pub(crate) fn free_set(shaders: &[&Shader]) -> u32 {
        let is_used = |set| {
            shaders.iter().any(|Shader { module, .. }| {
                let mut bound = module
                    .variables()
                    .filter_map(|it| ir_passes::Binding::of(module, it));
                bound.any(|it| it.set == set)
            })
        };
        (0..=u32::MAX).rfind(|&it| !is_used(it)).unwrap_or(0)
    }
}

fn merge(slots: &mut BTreeMap<Place, Slot>, new: Slot) {
    let Some(old) = slots.get_mut(&new.place) else {
        slots.insert(new.place, new);
        return;
    };
    old.is_written |= new.is_written;
    old.name = old.name.take().or(new.name);
    match (&mut old.form, new.form) {
        (Form::Buffer(views), Form::Buffer(more)) => {
            let more = more
                .into_iter()
                .filter(|it| !views.iter().any(|old| old.is_like(it)));
            views.extend(Vec::from_iter(more));
        }
        (Form::Image(old), Form::Image(new)) => old.may_be_atomic |= new.may_be_atomic,
        // Every image is bound with a sampler.
        (Form::Sampler, image @ Form::Image(_)) => old.form = image,
        _ => {}
    }
}

/// GLSL's blocks often have no name but that of their type.
fn name_of(shader: &Shader, own: Option<&str>, element: &Element) -> Option<String> {
    let of_block = || match *element {
        Element::Struct { index, .. } => shader.reflection.structs[index].name.as_deref(),
        _ => None,
    };
    let name = own.filter(|it| !it.is_empty()).or_else(of_block);
    name.filter(|it| !it.is_empty()).map(Into::into)
}

fn image_form(binding: &Binding, may_be_atomic: bool) -> Option<ImageForm> {
    let Element::Image {
        dim,
        arrayed,
        multisampled,
        format,
        scalar,
        ..
    } = binding.ty.element
    else {
        return None;
    };
    let is_sampled = matches!(
        binding.kind,
        DescriptorKind::SampledImage | DescriptorKind::CombinedImageSampler
    );
    let word = scalar.map(|it| Scalar { width: 32, ..it });
    Some(ImageForm {
        kind: ImageKind::from_spirv(dim, arrayed)?,
        declared: Format::from_spirv(format),
        component: word.and_then(NumberType::of).unwrap_or(NumberType::F32),
        is_multisampled: multisampled,
        is_sampled,
        may_be_atomic: may_be_atomic && !is_sampled,
    })
}
