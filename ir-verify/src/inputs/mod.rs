//! The memory of one run, and how it is made up.

mod make;
mod numbers;
mod recipe;
mod style;

use std::sync::Arc;

use ir_core::{ExecutionModel, Module};
use ir_data::NumberType;
use ir_exec::{Bindings, Image, Program, Resource, RunOptions, Sampler};
use ir_passes::SpecValues;

pub(crate) use self::make::{Maker, Spot};
pub(crate) use self::recipe::Recipe;
pub(crate) use self::style::{Class, Style};
use crate::constants::Harvest;
use crate::interface::{Form, Interface, Origins, Shader, Slot};
use crate::{Obstacle, Place};

/// All that one run of an entry point reads and writes.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(crate) stage: ExecutionModel,
    pub(crate) extent: [u32; 3],
    pub(crate) constants: SpecValues,
    pub(crate) subgroup_size: u32,
    pub(crate) parts: Vec<Part>,
}

/// One buffer, image or sampler. An input or output is an image with a texel for each invocation.
#[derive(Clone, Debug)]
pub struct Part {
    pub(crate) slot: Arc<Slot>,
    pub(crate) contents: Contents,
    pub(crate) sampler: Option<Sampler>,
}

#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Buffer(Vec<u8>),
    Image(Image),
    None,
}

pub(crate) const USUAL_SUBGROUP_SIZE: u32 = 32;

impl Inputs {
    /// The texels along each side of an image in [`Inputs::gentle`].
    pub const GENTLE_IMAGE_SIDE: u32 = 8;

    /// Inputs that are the same every time, and that most shaders can bear: integers are from 0 to 3,
    /// so that loops end and indexes are in range, and floats are eighths up to 1.
    ///
    /// `extent` is as for [`Inputs::extent`]. Specialization constants have their defaults.
    ///
    /// # Errors
    ///
    /// If the module lacks the entry point, or has a resource that cannot be made.
    pub fn gentle(
        module: &Module,
        name: &str,
        stage: ExecutionModel,
        extent: [u32; 3],
    ) -> Result<Self, Obstacle> {
        let shader = Shader::new(module, (name, stage), &SpecValues::new())?;
        let mut maker = Maker::new(
            Interface::of(&[&shader], &Origins::new())?,
            Harvest::default(),
        );
        maker.make(&Recipe::gentle(extent), &mut |_| {})
    }

    /// The workgroups on each axis, the picture's width and height, or the number of vertices. An
    /// axis that the stage lacks is 1.
    pub fn extent(&self) -> [u32; 3] {
        self.extent
    }

    /// The specialization constants that do not have their defaults.
    pub fn constants(&self) -> &SpecValues {
        &self.constants
    }

    /// The invocations in a subgroup.
    pub fn subgroup_size(&self) -> u32 {
        self.subgroup_size
    }

    /// The resources, inputs and outputs, in the order of their places.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The same, to change.
    pub fn parts_mut(&mut self) -> &mut [Part] {
        &mut self.parts
    }

    /// Runs a program in this memory. It is the caller who compiles it with the right
    /// [constants](Inputs::constants) and [subgroup size](Inputs::subgroup_size).
    ///
    /// # Errors
    ///
    /// Those of [`Program::dispatch`].
    pub fn run(
        &mut self,
        program: &Program,
        options: &RunOptions<'_>,
    ) -> Result<(), ir_exec::Error> {
        self.run_with(program, options, |it| it)
    }

    pub(crate) fn run_with<'a>(
        &'a mut self,
        program: &Program,
        options: &RunOptions<'_>,
        add: impl FnOnce(Bindings<'a>) -> Bindings<'a>,
    ) -> Result<(), ir_exec::Error> {
        let (stage, extent @ [width, height, _]) = (self.stage, self.extent);
        let bindings = add(self.bind());
        match stage {
            ExecutionModel::Vertex => program.shade_vertices_with(width, &bindings, options),
            ExecutionModel::Fragment => program.draw_with([width, height], &bindings, options),
            _ => program.dispatch_with(extent, &bindings, options),
        }
    }

    fn bind(&mut self) -> Bindings<'_> {
        let mut bindings = Bindings::new();
        let mut arrays = std::collections::BTreeMap::<_, Vec<_>>::new();
        for part in &mut self.parts {
            if part.slot.takes_an_address() {
                bindings.add_address(Resource::read_only_buffer::<u8>(&[]));
            }
            match (part.slot.place, &mut part.contents) {
                (Place::Descriptor { set, binding, .. }, contents) => {
                    let sampler = part.sampler.unwrap_or_default();
                    arrays
                        .entry((set, binding))
                        .or_default()
                        .push(match contents {
                            Contents::Buffer(bytes) => Resource::buffer(bytes),
                            Contents::Image(it) => {
                                Resource::storage_image(it).with_sampler(sampler)
                            }
                            Contents::None => Resource::sampler(sampler),
                        });
                }
                (Place::Addressed(_), Contents::Buffer(bytes)) => {
                    bindings.add_address(Resource::buffer(bytes));
                }
                (_, Contents::Buffer(bytes)) => bindings = bindings.push_constants(bytes),
                (Place::Input(port), Contents::Image(it)) => bindings = bindings.input(port, it),
                (Place::Output(port), Contents::Image(it)) => bindings = bindings.output(port, it),
                _ => {}
            }
        }
        (arrays.into_iter()).fold(bindings, |all, ((set, binding), resources)| {
            all.bind_array(set, binding, resources)
        })
    }
}

impl Part {
    /// Where it is bound. Two share a place if the shader declares two kinds of resource there.
    pub fn place(&self) -> Place {
        self.slot.origin.unwrap_or(self.slot.place)
    }

    /// What the shader calls it. For an addressed buffer, that is the member that points to it.
    pub fn name(&self) -> Option<&str> {
        self.slot.name.as_deref()
    }

    /// Whether the shader may write to it.
    pub fn is_written(&self) -> bool {
        self.slot.is_written
    }

    /// The bytes of a buffer or image. A sampler has none.
    pub fn bytes(&self) -> &[u8] {
        match &self.contents {
            Contents::Buffer(bytes) => bytes,
            Contents::Image(image) => image.bytes(),
            Contents::None => &[],
        }
    }

    /// The same, to change.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.contents {
            Contents::Buffer(bytes) => bytes,
            Contents::Image(image) => image.bytes_mut(),
            Contents::None => &mut [],
        }
    }

    /// The image, if it is one.
    pub fn image(&self) -> Option<&Image> {
        match &self.contents {
            Contents::Image(image) => Some(image),
            _ => None,
        }
    }

    /// The sampler, if it is one or is an image that is sampled.
    pub fn sampler(&self) -> Option<Sampler> {
        self.sampler
    }

    /// The offset and type of each number, if it is a buffer.
    pub fn fields(&self) -> Vec<(usize, NumberType)> {
        let mut fields = Vec::new();
        if let Form::Buffer(views) = &self.slot.form {
            views[0].walk(self.bytes().len(), |at, it, _| fields.push((at, it.ty())));
        }
        fields
    }
}
