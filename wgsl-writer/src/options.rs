//! The choices that a caller can make.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use ir_core::Module;
use text_writer::bindings::{Rules, Scheme};
use text_writer::report::Choice;
use text_writer::{BindingKind, BindingMap, BindingSelector, BindingTarget};

use crate::StorageFormat;
use crate::authored::Authored;

/// Which compilers must take the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The WGSL of the standard, as Dawn takes it.
    #[default]
    WebGpu,
    /// What naga 31, the compiler in wgpu, takes. Dawn takes it too, unless it uses subgroups.
    Wgpu,
}

impl Target {
    /// Every target, the default first.
    pub fn all() -> &'static [Self] {
        &[Self::WebGpu, Self::Wgpu]
    }
}

/// Its name for `--target`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::WebGpu => "webgpu",
            Self::Wgpu => "wgpu",
        })
    }
}

/// What a block of push constants becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PushConstants {
    /// A uniform buffer in group 0, at binding 999 if that is free.
    #[default]
    Uniform,
    /// A uniform buffer at the given place, which no other resource may have.
    UniformAt {
        /// The bind group.
        group: u32,
        /// The binding in that group.
        binding: u32,
    },
    /// WGSL's immediate data.
    Immediate,
}

/// Which access a storage buffer or storage texture is declared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StorageAccess {
    /// The least that the code needs.
    #[default]
    Used,
    /// What the module declares, so that shaders which share a declaration share a layout. Where
    /// WebGPU cannot give that, as to a vertex shader, it is what is used, with a warning.
    Declared,
}

impl fmt::Display for StorageAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Used => "used",
            Self::Declared => "declared",
        })
    }
}

/// How to write a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) push_constants: PushConstants,
    /// Whether the caller chose `push_constants`.
    places_push_constants: bool,
    pub(crate) scheme: Scheme,
    bindings: BindingMap,
    pub(crate) storage_access: Rules<StorageAccess>,
    pub(crate) storage_formats: Rules<StorageFormat>,
    pub(crate) array_lengths: Rules<u32>,
    pub(crate) drops_point_size: bool,
    pub(crate) flips_y: bool,
    pub(crate) makes_report: bool,
}

impl Options {
    /// Chooses which compilers must take the text. What the target cannot take is written in
    /// another way, or refused.
    #[must_use]
    pub fn with_target(mut self, target: Target) -> Self {
        self.target = target;
        self
    }

    /// Chooses what push constants become.
    #[must_use]
    pub fn with_push_constants(mut self, push_constants: PushConstants) -> Self {
        (self.push_constants, self.places_push_constants) = (push_constants, true);
        self
    }

    /// Places resources as `map` says. Its rule for push constants comes before
    /// [`PushConstants::UniformAt`].
    #[must_use]
    pub fn with_bindings(mut self, map: BindingMap) -> Self {
        self.bindings = map;
        self
    }

    /// Puts the sampler of a combined image sampler, and a sampler at the binding of a texture, at
    /// the texture's binding plus `offset`, if that is free. The default is 500.
    ///
    /// A fixed offset gives a sampler the same binding in every stage of a pipeline.
    #[must_use]
    pub fn with_sampler_offset(mut self, offset: u32) -> Self {
        self.scheme.sampler_offset = offset;
        self
    }

    /// Puts a second resource at one binding, and the comparison sampler of one that also samples
    /// without, at that binding plus `offset`, if that is free. The default is 550.
    #[must_use]
    pub fn with_second_offset(mut self, offset: u32) -> Self {
        self.scheme.second_offset = offset;
        self
    }

    /// Puts element `e` of an array of resources at binding `b` at `offset + stride * b + e`, if
    /// that is free. Element 0 stays. The default is 600.
    #[must_use]
    pub fn with_element_offset(mut self, offset: u32) -> Self {
        self.scheme.element_offset = offset;
        self
    }

    /// As [`Self::with_element_offset`], for the samplers of those elements. The default is 100.
    #[must_use]
    pub fn with_element_sampler_offset(mut self, offset: u32) -> Self {
        self.scheme.element_sampler_offset = offset;
        self
    }

    /// Sets the stride of [`Self::with_element_offset`], which is the length of the longest array
    /// whose elements have fixed places. The default is 32.
    #[must_use]
    pub fn with_element_stride(mut self, stride: u32) -> Self {
        self.scheme.element_stride = stride;
        self
    }

    /// The map, with the place of the push constants.
    pub(crate) fn binding_map(&self) -> Cow<'_, BindingMap> {
        let PushConstants::UniformAt { group, binding } = self.push_constants else {
            return Cow::Borrowed(&self.bindings);
        };
        let from = BindingSelector::all().with_kind(BindingKind::PushConstants);
        let to = BindingTarget::At {
            set: group,
            binding,
        };
        Cow::Owned(self.bindings.clone().with_rule(from, to))
    }

    /// Chooses the access of some storage buffers and storage textures. The first rule that
    /// matches counts, but one for [`BindingSelector::all`] only where no other does.
    #[must_use]
    pub fn with_storage_access(mut self, which: BindingSelector, access: StorageAccess) -> Self {
        self.storage_access.add(which, access);
        self
    }

    /// Gives a format to some storage textures that declare none. Rules go as for
    /// [`Self::with_storage_access`], but those for all may be one each for floats, signed and
    /// unsigned integers. A texture whose texels are of another type than its format's is refused.
    #[must_use]
    pub fn with_storage_format(mut self, which: BindingSelector, format: StorageFormat) -> Self {
        self.storage_formats.add(which, format);
        self
    }

    /// Gives a length to some arrays of resources that have none, which are otherwise refused.
    /// Rules go as for [`Self::with_storage_access`]. An index past the length takes the last
    /// element, or if it is a constant the module is still refused.
    #[must_use]
    pub fn with_array_length(mut self, which: BindingSelector, length: u32) -> Self {
        self.array_lengths.add(which, length);
        self
    }

    /// Drops a `PointSize` other than 1 with a warning, which is otherwise refused.
    #[must_use]
    pub fn with_point_size_dropped(mut self, is_dropped: bool) -> Self {
        self.drops_point_size = is_dropped;
        self
    }

    /// Negates the Y of each vertex shader's position, so that WebGPU draws the picture that Vulkan
    /// does. This is [`ir_passes::flip_y`], and shows among the report's choices.
    #[must_use]
    pub fn with_y_flipped(mut self, is_flipped: bool) -> Self {
        self.flips_y = is_flipped;
        self
    }

    /// Asks for [`Output::pipeline_report`](crate::Output::pipeline_report). The text is the same.
    #[must_use]
    pub fn with_report(mut self, is_wanted: bool) -> Self {
        self.makes_report = is_wanted;
        self
    }

    fn selectors(&self) -> impl Iterator<Item = &BindingSelector> {
        (self.bindings.selectors())
            .chain(self.storage_access.selectors())
            .chain(self.storage_formats.selectors())
            .chain(self.array_lengths.selectors())
    }

    /// The names of resources that rules go by, which linking must keep.
    #[doc(hidden)]
    pub fn selected_names(&self) -> impl Iterator<Item = &str> {
        self.selectors().filter_map(BindingSelector::name)
    }

    /// These options, with the variables of `module` that their rules are for.
    pub(crate) fn looked_up(&self, module: &Module) -> Option<Box<Self>> {
        self.selectors().find(|it| it.needs_look_up())?;
        let mut options = Box::new(self.clone());
        options.bindings.look_up(module);
        options.storage_access.look_up(module);
        options.storage_formats.look_up(module);
        options.array_lengths.look_up(module);
        Some(options)
    }

    /// The options with the defaults for a module that was read from WGSL, if it is one.
    #[inline]
    pub(crate) fn suited_to(&self, authored: &Authored) -> Option<Box<Self>> {
        let mut options = authored.is_only_wgsl.then(|| Box::new(self.clone()))?;
        options.scheme.parts_samplers_from_textures = false;
        if !self.places_push_constants {
            options.push_constants = PushConstants::Immediate;
        }
        Some(options)
    }

    pub(crate) fn chooses_storage(&self) -> bool {
        !self.storage_access.is_empty() || !self.storage_formats.is_empty()
    }

    /// Every option that shapes the text, for the report.
    pub(crate) fn choices(&self) -> BTreeMap<String, Choice> {
        let push_constants = match self.push_constants {
            PushConstants::Uniform => "uniform".into(),
            PushConstants::UniformAt { group, binding } => format!("{group}:{binding}"),
            PushConstants::Immediate => "immediate".into(),
        };
        let all = [
            ("target", Choice::Word(self.target.to_string())),
            ("push_constants", Choice::Word(push_constants)),
            ("bind", Choice::Rules(self.bindings.rule_texts())),
            ("sampler_offset", Choice::Number(self.scheme.sampler_offset)),
            ("second_offset", Choice::Number(self.scheme.second_offset)),
            ("element_offset", Choice::Number(self.scheme.element_offset)),
            (
                "element_sampler_offset",
                Choice::Number(self.scheme.element_sampler_offset),
            ),
            ("element_stride", Choice::Number(self.scheme.element_stride)),
            ("storage_access", Choice::Rules(self.storage_access.texts())),
            (
                "storage_format",
                Choice::Rules(self.storage_formats.texts()),
            ),
            ("flip_y", Choice::Switch(self.flips_y)),
            ("array_length", Choice::Rules(self.array_lengths.texts())),
            ("drop_point_size", Choice::Switch(self.drops_point_size)),
        ];
        BTreeMap::from(all.map(|(name, it)| (name.into(), it)))
    }
}
