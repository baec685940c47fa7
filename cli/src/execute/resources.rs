//! The memory of one run, as the flags give it, and what becomes of it afterwards.

use std::collections::BTreeMap;
use std::path::Path;

use ir_core::ScalarKind;
use ir_exec::{Bindings, Format, Image, ImageKind, ImageLayout, Sampler};
use ir_reflect::{DescriptorKind, Element};

use super::buffer::Typed;
use super::expect::{self, Expectation};
use super::key::{Key, Place};
use super::memory::{Data, Item, Memory, Role};
use super::resource_flags::ResourceArgs;
use super::save::{Form, Target};
use super::source::Source;
use super::{Shader, blame, picture};
use crate::failure::{Failure, Result, warn};
use crate::output::{self, Contents};
use crate::wgsl_input::would_replace;

/// What `--save` and `--expect` call the picture of `draw`, beside the name of its variable.
const OUTPUT: &str = "output";

/// The picture that `draw` makes, and where it goes.
pub(super) struct Canvas {
    pub(super) size: [u32; 2],
    pub(super) target: Option<Target>,
}

pub(super) struct Resources<'a> {
    shader: &'a Shader,
    memory: Memory<'a>,
    push: Option<Vec<u8>>,
    samplers: Vec<(Option<Place>, Sampler)>,
    saves: Vec<(Pick, Target)>,
    expectations: Vec<Expectation>,
}

/// One element of an item, as a flag names it.
struct Pick {
    key: Key,
    element: usize,
    /// Variables that share a binding may differ in type, so a name chooses that too.
    named_type: Option<Typed>,
}

impl<'a> Resources<'a> {
    /// Whatever cannot be read, saved or compared is refused here, before the shader runs.
    pub(super) fn load(
        args: &ResourceArgs,
        shader: &'a Shader,
        canvas: Option<Canvas>,
    ) -> Result<Self> {
        let parse = |text: &String| Source::parse(text, Path::new(""));
        let mut items = BTreeMap::new();
        for (role, given) in [(Role::Buffer, &args.buffer), (Role::Image, &args.image)] {
            for (key, text) in given {
                let binding = shader.find(key).map_err(Failure::refused)?;
                let label = binding.map_or_else(|| key.to_string(), |it| shader.label(it));
                let key = binding.map_or(key.clone(), |it| Key::Place(Place::of(it)));
                let item = items
                    .entry(key)
                    .or_insert_with(|| Item::new(label, shader, binding));
                item.sources.push((role, parse(text)));
            }
        }
        if canvas.is_some() {
            items.insert(
                Key::Output,
                Item::new(Key::Output.to_string(), shader, None),
            );
        }
        let mut all = Self {
            shader,
            memory: Memory::new(items),
            push: None,
            samplers: samplers(args, shader)?,
            saves: Vec::new(),
            expectations: Vec::new(),
        };
        let size = canvas.as_ref().map(|it| it.size);
        if let Some(target) = canvas.and_then(|it| it.target) {
            all.add_save(&Key::Output, target)?;
        }
        for (key, target) in &args.save {
            all.add_save(key, Target::parse(target)?)?;
        }
        let mut expected = Vec::<(Pick, Source)>::new();
        for (key, text) in &args.expect {
            let (source, earlier) = (parse(text), expected.iter().map(|it| &it.0));
            let pick = all.pick(key, "compared", earlier)?;
            let item = all.memory.item(&pick.key);
            item.is_looked_at = true;
            item.is_wanted_exact |=
                source.is_finer_than_bytes() || source.is_json() && pick.key == Key::Output;
            expected.push((pick, source));
        }

        if let Some(text) = &args.push {
            all.push = all.memory.push_constants(shader, &parse(text))?;
        }
        all.memory.fill()?;
        if let Some(size) = size {
            all.add_canvas(size)?;
        }
        all.warn_of_surplus(args);
        for (pick, source) in expected {
            let subject = (pick.key.clone(), pick.element, all.type_of(&pick));
            let tolerance = args.tolerance.unwrap_or_default();
            let expectation =
                Expectation::new(&mut all.memory, shader, subject, &source, tolerance)?;
            all.expectations.push(expectation);
        }
        all.files()?;
        Ok(all)
    }

    pub(super) fn saves_to_stdout(&self) -> bool {
        self.saves.iter().any(|it| output::is_stdout(&it.1.path))
    }

    fn add_save(&mut self, key: &Key, target: Target) -> Result<()> {
        let source = self.shader.wgsl_source.as_deref();
        if let Some(source) =
            source.filter(|it| output::identity(it) == output::identity(&target.path))
        {
            return Err(would_replace(source));
        }
        let pick = self.pick(key, "saved", self.saves.iter().map(|it| &it.0))?;
        let item = self.memory.item(&pick.key);
        item.is_looked_at = true;
        item.is_wanted_exact |=
            target.is_finer_than_bytes() || target.form == Form::Json && pick.key == Key::Output;
        let is_again = self.saves.iter().any(|it| it.1.path == target.path);
        if is_again && !output::is_stdout(&target.path) {
            let name = target.path.display();
            warn(format_args!(
                "{name} is saved to again, and the last one counts"
            ));
        }
        self.saves.push((pick, target));
        Ok(())
    }

    /// To name an array again takes its next element.
    fn pick<'p>(
        &self,
        named: &Key,
        verb: &str,
        earlier: impl Iterator<Item = &'p Pick>,
    ) -> Result<Pick> {
        let shader = self.shader;
        let binding = shader.find(named).map_err(Failure::refused)?;
        let color = shader.color().and_then(|it| it.name.as_deref());
        let is_output = binding.is_none()
            && self.memory.items.contains_key(&Key::Output)
            && matches!(named, Key::Name(name) if name == OUTPUT || color == Some(name));
        let found = self.memory.find(named, shader).map_err(Failure::refused)?;
        let key = found.or(is_output.then_some(Key::Output)).ok_or_else(|| {
            let advice = match binding {
                Some(_) => "try `zeros:`".into(),
                None => format!("the shader has no such resource; {}", shader.what_it_uses()),
            };
            Failure::wrong_call(format_args!(
                "{named} is to be {verb}, but is not given; {advice}"
            ))
        })?;
        let item = &self.memory.items[&key];
        let has_view = item.sources.iter().any(|it| it.1.view.is_some());
        let by_name = binding.filter(|_| matches!(named, Key::Name(_)) && !has_view);
        Ok(Pick {
            element: earlier.filter(|it| it.key == key).count() % item.sources.len().max(1),
            named_type: by_name.map(|it| shader.buffer_type(&it.name, &it.ty)),
            key,
        })
    }

    fn type_of(&self, pick: &Pick) -> Typed {
        let own = &self.memory.items[&pick.key].ty;
        pick.named_type.as_ref().unwrap_or(own).clone()
    }

    fn add_canvas(&mut self, [width, height]: [u32; 2]) -> Result<()> {
        let kind = match self.shader.color().map(|it| &it.ty.element) {
            Some(Element::Scalar { scalar, .. } | Element::Vector { scalar, .. }) => scalar.kind,
            _ => ScalarKind::Float,
        };
        let item = self.memory.item(&Key::Output);
        let format = match (kind, item.is_wanted_exact) {
            (ScalarKind::Float, true) => Format::RGBA32_FLOAT,
            (ScalarKind::Float, false) => Format::RGBA8_UNORM,
            (ScalarKind::Sint, true) => Format::RGBA32_SINT,
            (_, true) => Format::RGBA32_UINT,
            (_, false) => Format::RGBA8_UINT,
        };
        let image = Image::new(ImageLayout::new(ImageKind::D2, format, [width, height, 1]));
        item.elements
            .push(Data::Image(image.map_err(|it| blame("`--size`", it))?));
        Ok(())
    }

    fn warn_of_surplus(&self, args: &ResourceArgs) {
        let shader = self.shader;
        for item in self.memory.items.values() {
            let (label, given) = (&item.label, item.sources.len() as u64);
            if item.is_surplus() {
                let uses = shader.what_it_uses();
                warn(format_args!(
                    "{label} is given, but the shader does not use it; {uses}"
                ));
            } else if let Some(taken) = item
                .binding
                .map_or(Some(1), |it| it.count)
                .filter(|&it| it < given)
            {
                let first = if taken == 1 {
                    "the first".into()
                } else {
                    format!("the first {taken}")
                };
                warn(format_args!(
                    "{label} is given {given} times, and the shader gets only {first}"
                ));
            }
        }
        if args.push.is_some() && self.push.is_none() {
            warn("push constants are given, but the shader uses none");
        }
    }

    pub(super) fn bind(&mut self) -> Bindings<'_> {
        let samplers = &self.samplers;
        let sampler = |place| {
            let mut given = samplers
                .iter()
                .filter(|it| it.0.is_none_or(|it| it == place));
            given.next_back().map_or_else(Sampler::default, |it| it.1)
        };
        let places = self.shader.entry.bindings.iter().map(Place::of);
        let wiring = places.map(|it| (it, Key::Place(it))).collect();
        self.memory
            .bind(self.shader, &wiring, sampler, self.push.as_deref())
    }

    /// Saves what is asked for, and then compares what is expected, so that a wrong result can be
    /// looked at. No file is replaced until all are written.
    pub(super) fn finish(&self) -> Result<()> {
        output::write_all(self.files()?)?;
        for (pick, target) in self.saves.iter().filter(|it| it.0.key != Key::Output) {
            let item = &self.memory.items[&pick.key];
            if let (Data::Image(image), Form::Png(_)) = (&item.elements[pick.element], target.form)
                && picture::is_clamped_in_png(image)
            {
                let (label, name) = (&item.label, target.path.display());
                warn(format_args!(
                    "{name}: {label} has numbers that a PNG cannot hold, so they are clamped; `.npy` keeps them"
                ));
            }
        }
        expect::check(&self.expectations, &self.memory)
    }

    fn files(&self) -> Result<Vec<(&Path, Contents<'_>)>> {
        let mut files = Vec::new();
        for (pick, target) in &self.saves {
            let item = &self.memory.items[&pick.key];
            let contents = target.contents(&item.elements[pick.element], &self.type_of(pick));
            files.push((
                &*target.path,
                contents.map_err(|it| blame(&item.label, it))?,
            ));
        }
        Ok(files)
    }
}

/// Of several that apply to one binding, the last counts.
fn samplers(args: &ResourceArgs, shader: &Shader) -> Result<Vec<(Option<Place>, Sampler)>> {
    let mut samplers = Vec::<(Option<Place>, Sampler)>::new();
    for (key, sampler) in &args.sampler {
        let Some(key) = key else {
            let mut places = shader.entry.bindings.iter().map(Place::of);
            if !places.any(|it| shader.has_sampler_at(it)) {
                warn("a sampler is given, but the shader uses none");
            }
            samplers.push((None, *sampler));
            continue;
        };
        let place = shader.find(key).map_err(Failure::refused)?.map(Place::of);
        if !place.is_some_and(|it| shader.has_sampler_at(it)) {
            let uses = shader.what_it_uses();
            warn(format_args!(
                "a sampler is given for {key}, but the shader has none there; {uses}"
            ));
            continue;
        } else if samplers.iter().any(|it| it.0 == place) {
            warn(format_args!(
                "the sampler for {key} is given again, and the last one counts"
            ));
        }
        samplers.push((place, *sampler));
    }
    Ok(samplers)
}

impl Shader {
    pub(super) fn has_sampler_at(&self, place: Place) -> bool {
        let mut there = self
            .entry
            .bindings
            .iter()
            .filter(|it| Place::of(it) == place);
        there.any(|it| {
            matches!(
                it.kind,
                DescriptorKind::Sampler | DescriptorKind::CombinedImageSampler
            )
        })
    }

    /// The output at location 0.
    fn color(&self) -> Option<&ir_reflect::Port> {
        self.entry.outputs.iter().find(|it| it.location == Some(0))
    }
}
