//! Turns a recipe into memory.

use std::collections::BTreeMap;
use std::rc::Rc;

use ir_core::hash::FastMap;
use ir_data::{Number, NumberType};
use ir_exec::{
    AddressMode, Bindings, Filter, Format, Image, ImageKind, ImageLayout, Port, Resource, Sampler,
};
use ir_passes::SpecValues;

use super::numbers::UNTOUCHED;
use super::recipe::Theme;
use super::style::{self, Position};
use super::{Class, Contents, Inputs, Part, Recipe, Style, USUAL_SUBGROUP_SIZE};
use crate::constants::Harvest;
use crate::interface::{Form, ImageForm, Interface, Lane, MemberKey, Slot, View};
use crate::random::Random;
use crate::{Obstacle, Place};

/// The numbers of a fixed array that are set. The rest are zero.
const FILLED: u32 = 1 << 18;
/// More resources than this share the room that so many would have.
const ROOMY_SLOTS: usize = 32;
/// A member of more numbers than a matrix has is data.
const FEW: u32 = 16;

/// One number that was made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub(crate) member: MemberKey,
    pub(crate) class: Class,
    pub(crate) ordinal: u32,
    pub(crate) number: Number,
}

/// The numbers of one member, in a buffer of some length.
struct Member {
    key: MemberKey,
    ty: NumberType,
    is_in_array: bool,
    cells: Vec<(u32, Position)>,
}

pub(crate) struct Maker {
    pub(crate) interface: Interface,
    pub(crate) harvest: Harvest,
    /// Whether all samplers are alike, since B has its own for A's combined ones.
    pub(crate) has_one_sampler: bool,
    /// How many addresses are given out before that of the first addressed buffer.
    first_address: u32,
    /// By slot, view and length.
    members: FastMap<(Place, usize, usize), Rc<[Member]>>,
}

/// Makes the numbers of one member.
struct Source<'a> {
    member: MemberKey,
    class: Class,
    style: (Style, u64),
    has_edits: bool,
    recipe: &'a Recipe,
    harvest: &'a Harvest,
}

type Observer<'a> = &'a mut dyn FnMut(Spot);

impl Source<'_> {
    fn number(
        &self,
        ty: NumberType,
        position: Position,
        gentle: u64,
        seen: Observer<'_>,
    ) -> Number {
        let ordinal = position.ordinal;
        let edit = self
            .has_edits
            .then(|| self.recipe.edits.get(&(self.member, ordinal)));
        let number = match edit.flatten() {
            Some(&value) => style::wrapped(ty, value),
            None if self.recipe.theme == Theme::Gentle => style::gentle(ty, gentle),
            None => (self.style.0).number(ty, position, self.style.1, self.harvest),
        };
        seen(Spot {
            member: self.member,
            class: self.class,
            ordinal,
            number,
        });
        number
    }
}

impl Maker {
    pub(crate) fn new(interface: Interface, harvest: Harvest) -> Self {
        Self {
            first_address: interface
                .slots
                .iter()
                .filter(|it| it.takes_an_address())
                .count() as u32,
            interface,
            harvest,
            has_one_sampler: false,
            members: FastMap::default(),
        }
    }

    /// `seen` is shown each number.
    pub(crate) fn make(&mut self, recipe: &Recipe, seen: Observer<'_>) -> Result<Inputs, Obstacle> {
        let mut parts = Vec::new();
        for slot in self.interface.slots.clone() {
            let refused = |error| Obstacle::refused(format_args!("{}: {error}", slot.place));
            let contents = match &slot.form {
                Form::Buffer(views) => Contents::Buffer(self.buffer(&slot, views, recipe, seen)),
                Form::Image(form) => {
                    Contents::Image(self.image(&slot, *form, recipe, seen).map_err(refused)?)
                }
                Form::Port(_) if is_builtin_input(slot.place) && !recipe.sets_builtins => continue,
                Form::Port(lanes) => {
                    Contents::Image(self.port(&slot, lanes, recipe, seen).map_err(refused)?)
                }
                Form::Sampler => Contents::None,
            };
            let is_sampled = matches!(
                slot.form,
                Form::Sampler
                    | Form::Image(ImageForm {
                        is_sampled: true,
                        ..
                    })
            );
            parts.push(Part {
                sampler: is_sampled.then(|| self.sampler(slot.place, recipe)),
                slot,
                contents,
            });
        }
        Ok(Inputs {
            stage: self.interface.stage,
            extent: recipe.extent,
            constants: SpecValues::new(),
            subgroup_size: USUAL_SUBGROUP_SIZE,
            parts,
        })
    }

    fn source<'a>(&'a self, member: MemberKey, class: Class, recipe: &'a Recipe) -> Source<'a> {
        Source {
            member,
            class,
            style: recipe.style(member, class, recipe.invocations(&self.interface)),
            has_edits: (recipe.edits.range((member, 0)..=(member, u32::MAX)).next()).is_some(),
            recipe,
            harvest: &self.harvest,
        }
    }

    fn sampler(&self, place: Place, recipe: &Recipe) -> Sampler {
        use AddressMode as A;
        let binding = match place {
            Place::Descriptor { set, binding, .. } if !self.has_one_sampler => (set, binding),
            _ => (0, 0),
        };
        let mut random = Random::new(recipe.seed, MemberKey::of(binding).0);
        match recipe.theme {
            Theme::Gentle | Theme::Mild => Sampler::new(Filter::Linear, A::Repeat),
            Theme::Varied => Sampler::new(
                random.pick([Filter::Linear, Filter::Linear, Filter::Nearest]),
                random.pick([A::Repeat, A::Repeat, A::MirroredRepeat, A::ClampToEdge]),
            ),
        }
    }

    fn buffer(
        &mut self,
        slot: &Slot,
        views: &[View],
        recipe: &Recipe,
        seen: Observer<'_>,
    ) -> Vec<u8> {
        let own = MemberKey::of(slot.place);
        let mut random = Random::new(recipe.seed, own.0);
        let is_varied = recipe.theme == Theme::Varied;
        // Buffers differ in length, so that it shows whose length a shader takes.
        let wanted = recipe.length + if is_varied { own.0 as usize % 3 } else { 0 };
        let room = recipe.room / self.interface.slots.len().div_ceil(ROOMY_SLOTS);
        let len = |view: &View| view.len(wanted.min(room / view.stride().unwrap_or(1)).max(1));
        let mut bytes = vec![0; views.iter().map(len).max().unwrap_or(0)];
        // Where views overlap, a different one has the last word from round to round.
        let last = if is_varied {
            random.below(views.len())
        } else {
            0
        };
        for at in (1..=views.len()).map(|it| (it + last) % views.len()) {
            let members = self.members.entry((slot.place, at, bytes.len()));
            let members = members
                .or_insert_with(|| members_of(&views[at], bytes.len()))
                .clone();
            for member in members.iter() {
                let is_few = !member.is_in_array && member.cells.len() <= FEW as usize;
                let class = match (member.ty.is_float(), is_few) {
                    (false, true) => Class::Count,
                    (false, false) => Class::Integers,
                    (true, true) => Class::Parameter,
                    (true, false) => Class::Floats,
                };
                if link(
                    &mut bytes,
                    (slot.place, &views[at]),
                    member,
                    recipe,
                    self.first_address,
                ) {
                    continue;
                }
                let source = self.source(MemberKey::of((own, at, member.key)), class, recipe);
                for &(offset, position) in &member.cells {
                    let gentle = gentle_seed(slot.place) + u64::from(offset / 2);
                    let number = source.number(member.ty, position, gentle, seen);
                    number.write(&mut bytes[offset as usize..]);
                }
            }
        }
        if self.members.len() > 16 * self.interface.slots.len() {
            self.members.clear();
        }
        bytes
    }

    fn image(
        &self,
        slot: &Slot,
        form: ImageForm,
        recipe: &Recipe,
        seen: Observer<'_>,
    ) -> Result<Image, ir_exec::Error> {
        let seed = gentle_seed(slot.place);
        let layout = image_layout(form, recipe, seed);
        let ty = if layout.format().is_integer() {
            form.component
        } else {
            NumberType::F32
        };
        let class = if ty.is_float() {
            Class::Floats
        } else {
            Class::Integers
        };
        let source = self.source(MemberKey::of(slot.place), class, recipe);
        let is_gentle = recipe.theme == Theme::Gentle;
        let first_level = layout.level_range(0).len() / layout.format().bytes();
        let (mut image, [width, ..]) = (Image::new(layout)?, layout.size());
        image.fill(|texel| {
            [0, 1, 2, 3].map(|component| {
                let (ordinal, at) = (4 * texel as u32 + u32::from(component), texel as u32);
                let position = Position {
                    ordinal,
                    at: [at % width, at / width],
                    component,
                    is_diagonal: None,
                };
                match is_gentle || texel < first_level {
                    true => (source.number(ty, position, seed + u64::from(ordinal), seen)).to_f64(),
                    false => 0.0,
                }
            })
        });
        if !is_gentle {
            image.generate_mipmaps();
        }
        Ok(image)
    }

    fn port(
        &self,
        slot: &Slot,
        lanes: &[Lane],
        recipe: &Recipe,
        seen: Observer<'_>,
    ) -> Result<Image, ir_exec::Error> {
        let format = match lanes[0].stored() {
            NumberType::F32 => Format::RGBA32_FLOAT,
            NumberType::I32 => Format::RGBA32_SINT,
            _ => Format::RGBA32_UINT,
        };
        let layers = lanes[lanes.len() - 1].word / 4 + 1;
        let kind = if layers > 1 {
            ImageKind::D2Array
        } else {
            ImageKind::D2
        };
        let mut image =
            Image::new(ImageLayout::new(kind, format, recipe.extent).with_layers(layers))?;
        if slot.is_written {
            image.bytes_mut().fill(UNTOUCHED);
            return Ok(image);
        }
        let [width, height, _] = recipe.extent;
        let count = (width * height) as usize;
        let class = match lanes[0].ty.is_float() {
            _ if is_builtin_input(slot.place) => Class::BuiltIn,
            true => Class::Varying,
            false => Class::Integers,
        };
        let mut source = self.source(MemberKey::of(slot.place), class, recipe);
        if source.style.0 == Style::mild(Class::BuiltIn) && lanes[0].ty.is_float() {
            source.style.0 = Style::Between(0.0, 1.0);
        }
        for invocation in 0..count {
            let like = recipe.model.unwrap_or(invocation) as u32;
            for (component, lane) in (0..).zip(lanes) {
                let position = Position {
                    ordinal: like * lanes.len() as u32 + component,
                    at: [like % width, like / width],
                    component: component as u8,
                    is_diagonal: None,
                };
                let gentle = (source.member.0 >> 8) + u64::from(position.ordinal);
                let mut number = source.number(lane.ty, position, gentle, seen);
                if lane.stored() != lane.ty {
                    number = lane.stored().nearest(number.to_f64());
                }
                number.write(&mut image.bytes_mut()[lane.offset(invocation, count)..]);
            }
        }
        Ok(image)
    }
}

fn is_builtin_input(place: Place) -> bool {
    matches!(place, Place::Input(Port::BuiltIn(_)))
}

fn gentle_seed(place: Place) -> u64 {
    match place {
        Place::Descriptor {
            binding, element, ..
        } => u64::from(binding) * 1_000 + u64::from(element.unwrap_or(0)) * 77,
        Place::Addressed(index) => u64::from(index) * 333,
        _ => 5,
    }
}

fn members_of(view: &View, len: usize) -> Rc<[Member]> {
    let mut members = BTreeMap::<MemberKey, Member>::new();
    let open_from = view.stride().map_or(usize::MAX, |_| view.len(0));
    view.walk(len, |offset, field, repeat| {
        let key = MemberKey::of_field(&field);
        let member = members.entry(key).or_insert_with(|| Member {
            key,
            ty: field.ty(),
            is_in_array: offset >= open_from,
            cells: Vec::new(),
        });
        let mut indices = field.indices().rev().map(|it| it as u32);
        let (last, before_last) = (indices.next(), indices.next());
        let element = repeat
            .map(|it| it as u32)
            .or(field.indices().next().map(|it| it as u32));
        let position = Position {
            ordinal: member.cells.len() as u32,
            at: [element.unwrap_or(0), 0],
            component: before_last.and(last).unwrap_or(0) as u8,
            is_diagonal: before_last.map(|it| Some(it) == last),
        };
        if position.ordinal < FILLED || member.is_in_array {
            member.cells.push((offset as u32, position));
        }
    });
    members.into_values().collect()
}

/// Gives a member addresses, if it is to have them.
fn link(
    bytes: &mut [u8],
    (place, view): (Place, &View),
    member: &Member,
    recipe: &Recipe,
    first_address: u32,
) -> bool {
    let Some(link) = view.links.iter().find(|it| it.member == member.key) else {
        return false;
    };
    let mut random = Random::new(recipe.seed, MemberKey::of((place, member.key)).0);
    if !link.is_certain
        && (recipe.theme == Theme::Gentle || recipe.theme == Theme::Varied && random.one_in(4))
    {
        return false;
    }
    // A list has to end somewhere.
    let is_nested = matches!(place, Place::Addressed(_));
    let is_null = is_nested && (recipe.theme == Theme::Gentle || random.one_in(3));
    let words = 8 / member.ty.bytes();
    let targets = link
        .targets
        .iter()
        .filter(|_| !is_null)
        .map(|&it| address_of(first_address + it));
    let mut targets = Vec::from_iter(targets).into_iter().cycle();
    for cells in member.cells.chunks_exact(words) {
        let address = targets.next().unwrap_or(0).to_le_bytes();
        for (cell, part) in cells.iter().zip(address.chunks(member.ty.bytes())) {
            bytes[cell.0 as usize..][..part.len()].copy_from_slice(part);
        }
    }
    true
}

/// The address that the executor gives out after so many others.
fn address_of(index: u32) -> u64 {
    let mut bindings = Bindings::new();
    let mut next = || bindings.add_address(Resource::read_only_buffer::<u8>(&[]));
    (0..=index).fold(0, |_, _| next())
}

fn image_layout(form: ImageForm, recipe: &Recipe, gentle_seed: u64) -> ImageLayout {
    let is_gentle = recipe.theme == Theme::Gentle;
    let is_single = form.may_be_atomic || is_gentle;
    let format = form.declared.unwrap_or(match form.component {
        NumberType::I32 if is_single => Format::R32_SINT,
        NumberType::I32 => Format::RGBA32_SINT,
        NumberType::U32 if is_single => Format::R32_UINT,
        NumberType::U32 => Format::RGBA32_UINT,
        _ if is_gentle && gentle_seed.is_multiple_of(2_000) => Format::RGBA8_UNORM,
        _ => Format::RGBA32_FLOAT,
    });
    let mut size = recipe.image_size;
    size[form.kind.dimensions()..].fill(1);
    let layers = match form.kind {
        ImageKind::D1Array | ImageKind::D2Array => 3,
        ImageKind::Cube => 6,
        ImageKind::CubeArray => 12,
        _ => 1,
    };
    if layers >= 6 {
        size = [size[0].min(16), size[0].min(16), 1];
    }
    let layout = ImageLayout::new(form.kind, format, size).with_layers(layers);
    match form.is_sampled {
        _ if form.is_multisampled => layout.with_samples(4),
        _ if is_gentle => layout.with_levels(3),
        true => layout.with_levels(u32::MAX),
        false => layout,
    }
}
