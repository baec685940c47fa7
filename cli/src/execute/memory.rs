//! The buffers and images of a run, or of several in a row, and the addresses that join them.

use std::collections::BTreeMap;

use ir_data::BufferType;
use ir_exec::{Bindings, Image, ImageKind, Port, Resource, Sampler};
use ir_reflect::{Binding, DataType, DescriptorKind, Element};

use super::Shader;
use super::buffer::{Reader, Typed};
use super::images::{self, ImageType};
use super::key::{Key, Place};
use super::source::Source;
use crate::failure::Result;

/// The most samplers that are made up for an array of them.
const SAMPLERS: u64 = 4_096;

pub(super) enum Data {
    Buffer(Vec<u8>),
    Image(Image),
}

/// What the user gave a source as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Buffer,
    Image,
}

/// A resource, or an array of them.
pub(super) struct Item<'a> {
    /// What messages call it.
    pub(super) label: String,
    pub(super) sources: Vec<(Role, Source)>,
    pub(super) elements: Vec<Data>,
    /// The first binding that takes it.
    pub(super) binding: Option<&'a Binding>,
    /// The shader whose types it has.
    shader: &'a Shader,
    pub(super) ty: Typed,
    /// It will be saved or compared.
    pub(super) is_looked_at: bool,
    /// And that as floats, so an image of no declared format is not to round them.
    pub(super) is_wanted_exact: bool,
    /// Push constants or another buffer hold its address.
    pub(super) is_pointed_to: bool,
    addresses: Vec<u64>,
}

impl<'a> Item<'a> {
    pub(super) fn new(label: String, shader: &'a Shader, binding: Option<&'a Binding>) -> Self {
        let untyped = || {
            format!(
                "it has no type, since the shader has no such resource and no pointer to a struct \
                 holds its address; {}; a plain list is given as in `f32:[1, 2]`",
                shader.what_it_uses()
            )
        };
        Self {
            label,
            sources: Vec::new(),
            elements: Vec::new(),
            binding,
            shader,
            ty: binding.map_or_else(|| Err(untyped()), |it| shader.buffer_type(&it.name, &it.ty)),
            is_looked_at: false,
            is_wanted_exact: false,
            is_pointed_to: false,
            addresses: Vec::new(),
        }
    }

    /// Whether no shader is known to reach it.
    pub(super) fn is_surplus(&self) -> bool {
        self.binding.is_none() && !self.is_pointed_to && !self.sources.is_empty()
    }

    fn is_unread(&self) -> bool {
        self.elements.len() < self.sources.len()
    }
}

impl Shader {
    /// The type of a variable with this name. SPIR-V needs a block around a WGSL buffer that is no
    /// struct: one with no name, whose member is named as the variable. The user never wrote that.
    pub(super) fn buffer_type(&self, name: &Option<String>, ty: &DataType) -> Typed {
        let mut ty = ty;
        if self.was_wgsl
            && let Element::Struct { index, .. } = ty.element
            && let block = &self.reflection.structs[index]
            && let [only] = &block.members[..]
            && block.name.is_none()
            && ty.arrays.is_empty()
            && only.offset == Some(0)
            && name.as_ref().is_some_and(|it| !it.is_empty())
            && only.name == *name
        {
            ty = &only.ty;
        }
        BufferType::new(&self.reflection, ty).map_err(|it| it.to_string())
    }
}

pub(super) struct Memory<'a> {
    pub(super) items: BTreeMap<Key, Item<'a>>,
}

impl<'a> Memory<'a> {
    /// Addresses follow from the keys alone, so one that was saved holds in the next run too.
    pub(super) fn new(mut items: BTreeMap<Key, Item<'a>>) -> Self {
        let mut trial = Bindings::new();
        for item in items.values_mut() {
            let next = |_| trial.add_address(Resource::read_only_buffer::<u8>(&[]));
            item.addresses = item.sources.iter().map(next).collect();
        }
        Self { items }
    }

    /// The key under which a resource is kept: this one, or that of the binding that it names.
    pub(super) fn find(
        &self,
        key: &Key,
        shader: &Shader,
    ) -> std::result::Result<Option<Key>, String> {
        if self.items.contains_key(key) {
            return Ok(Some(key.clone()));
        }
        let place = shader.find(key)?.map(|it| Key::Place(Place::of(it)));
        Ok(place.filter(|it| self.items.contains_key(it)))
    }

    /// Calls `read` with a reader that knows each item's address. Also gives the type that it ends with.
    pub(super) fn with_reader<T>(
        &mut self,
        label: &str,
        shader: &'a Shader,
        ty: Typed,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
    ) -> Result<(T, Typed)> {
        let addresses = &mut |text: &str, pointee| self.address(text, shader, pointee);
        let mut reader = Reader {
            label,
            ty,
            addresses,
        };
        read(&mut reader).map(|value| (value, reader.ty))
    }

    /// Gives nothing if the shader uses none.
    ///
    /// Comes before [`Memory::fill`], since a pointer gives a type to a buffer with no binding.
    pub(super) fn push_constants(
        &mut self,
        shader: &'a Shader,
        source: &Source,
    ) -> Result<Option<Vec<u8>>> {
        let block = shader.entry.push_constants.first();
        if block.is_none() && source.is_json() {
            return Ok(None);
        }
        let ty = block.map_or(Err("the shader uses none".into()), |it| {
            shader.buffer_type(&it.name, &it.ty)
        });
        let (bytes, _) =
            self.with_reader("the push constants", shader, ty, |it| it.contents(source))?;
        Ok(block.map(|_| bytes))
    }

    /// Reads each item's sources. One with no type waits, in case another points to it.
    pub(super) fn fill(&mut self) -> Result<()> {
        loop {
            let unread = self.items.iter().filter(|(_, item)| item.is_unread());
            let has_type = |item: &Item<'_>| {
                item.ty.is_ok() || item.sources.iter().any(|it| it.1.view.is_some())
            };
            match unread.min_by_key(|(_, item)| !has_type(item)) {
                Some((key, _)) => self.read_next(&key.clone())?,
                None => return Ok(()),
            }
        }
    }

    fn read_next(&mut self, key: &Key) -> Result<()> {
        let item = &self.items[key];
        let (role, source) = item.sources[item.elements.len()].clone();
        let (label, shader, mut ty) = (item.label.clone(), item.shader, item.ty.clone());
        let declared = item
            .binding
            .and_then(|it| ImageType::declared(it, item.is_wanted_exact));
        let is_texel_buffer = declared.is_some_and(|it| it.kind == ImageKind::Buffer);
        let may_be_reached = matches!(key, Key::Name(_)) && shader.has_addresses;
        let is_needed = !item.is_surplus() || item.is_looked_at || may_be_reached;
        let data = if role == Role::Image || is_texel_buffer {
            let image_type = declared.unwrap_or(ImageType::PICTURE);
            Data::Image(images::read(&label, &source, image_type)?)
        } else if declared.is_some() {
            return Err(super::blame(
                &label,
                "the shader takes an image, and not a buffer",
            ));
        } else if source.is_json() && source.view.is_none() && !is_needed {
            Data::Buffer(Vec::new())
        } else {
            let bytes;
            (bytes, ty) = self.with_reader(&label, shader, ty, |it| it.contents(&source))?;
            Data::Buffer(bytes)
        };
        let item = self.item(key);
        item.elements.push(data);
        if ty.is_ok() {
            item.ty = ty;
        }
        Ok(())
    }

    /// # Panics
    ///
    /// If nothing is kept under the key.
    pub(super) fn item(&mut self, key: &Key) -> &mut Item<'a> {
        self.items.get_mut(key).expect("the key was found")
    }

    /// The address for `KEY`, `KEY[ELEMENT]` or either with `+BYTES`.
    fn address(
        &mut self,
        text: &str,
        shader: &'a Shader,
        pointee: Option<usize>,
    ) -> std::result::Result<u64, String> {
        let malformed = || format!("\"&{text}\" is no address, such as \"&data\" or \"&0:1+16\"");
        let (name, offset) = text.split_once('+').unwrap_or((text, "0"));
        let indexed = name
            .trim()
            .strip_suffix(']')
            .and_then(|it| it.split_once('['));
        let (name, element) = indexed.unwrap_or((name, "0"));
        let number = |digits: &str| digits.trim().parse::<u32>().map_err(|_| malformed());
        let (offset, element) = (number(offset)?, number(element)? as usize);
        let named: Key = name.parse().map_err(|_| malformed())?;
        let absent = || format!("the address of {named} is taken, but no such buffer is given");
        let key = self.find(&named, shader)?.ok_or_else(absent)?;
        let item = self.item(&key);
        if !matches!(item.sources.get(element), Some((Role::Buffer, _))) {
            return Err(absent());
        }
        item.is_pointed_to = true;
        if let Some(index) = pointee.filter(|_| item.ty.is_err()) {
            item.ty = BufferType::of_struct(&shader.reflection, index).map_err(|it| it.to_string());
            item.shader = shader;
        }
        Ok(item.addresses[element] + u64::from(offset))
    }

    /// `wiring` says which item each of the shader's bindings gets.
    pub(super) fn bind<'m>(
        &'m mut self,
        shader: &Shader,
        wiring: &BTreeMap<Place, Key>,
        sampler: impl Fn(Place) -> Sampler,
        push: Option<&'m [u8]>,
    ) -> Bindings<'m> {
        let mut bindings = Bindings::new();
        for binding in &shader.entry.bindings {
            if binding.kind == DescriptorKind::Sampler {
                let count = binding.count.unwrap_or(1).min(SAMPLERS) as usize;
                let samplers = vec![Resource::sampler(sampler(Place::of(binding))); count];
                bindings = bindings.bind_array(binding.set, binding.binding, samplers);
            }
        }
        for (key, item) in &mut self.items {
            let mut resources = Vec::new();
            for data in &mut item.elements {
                let (resource, is_image) = match data {
                    Data::Image(image) => {
                        if *key == Key::Output {
                            bindings = bindings.output(Port::Location(0), image);
                            continue;
                        }
                        (Resource::storage_image(image), true)
                    }
                    Data::Buffer(bytes) => (Resource::buffer(bytes), false),
                };
                if shader.has_addresses {
                    let nothing = Resource::read_only_buffer::<u8>(&[]);
                    bindings.add_address(if is_image { nothing } else { resource.clone() });
                }
                resources.push((resource, is_image));
            }
            for (&place, _) in wiring.iter().filter(|it| it.1 == key) {
                let resources =
                    resources
                        .iter()
                        .cloned()
                        .map(|(resource, is_image)| match is_image {
                            true => resource.with_sampler(sampler(place)),
                            false => resource,
                        });
                bindings = bindings.bind_array(place.0, place.1, resources);
            }
        }
        match push {
            Some(bytes) => bindings.push_constants(bytes),
            None => bindings,
        }
    }
}
