//! The caller's own choice of bindings.

use std::ops::RangeInclusive;

use ir_core::conventions::{class_of, contents_of, without_arrays};
use ir_core::{Module, StorageClass, Value};

use super::{Binding, Resource, declared_access};
use crate::report::Access;

/// Rules that place resources. The first that matches a resource counts, and a rule that matches
/// nothing is no error, so one map serves all the shaders of a renderer.
///
/// What the writer makes of a resource follows it: if a combined image sampler moves, its sampler
/// is as far from the new binding as it was from the old. A rule that names a kind of sampler, or
/// elements, places just those.
///
/// ```
/// use text_writer::{BindingMap, BindingTarget, BindingKind, BindingSelector};
///
/// let samplers = BindingSelector::all().with_kind(BindingKind::Sampler);
/// let map = BindingMap::new()
///     .with_rule(BindingSelector::binding(0, 1), BindingTarget::At { set: 2, binding: 5 })
///     .with_rule(samplers, BindingTarget::Offset(16));
/// assert_eq!(map, "0:1=2:5,@sampler=+16".parse()?);
/// # Ok::<(), text_writer::BindingMapError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BindingMap {
    pub(super) rules: Vec<(BindingSelector, BindingTarget)>,
}

/// What a resource is in the text that is written.
// They are in the order of their right to a binding that several share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// A uniform buffer.
    UniformBuffer,
    /// A storage buffer.
    StorageBuffer,
    /// In a [`BindingSelector`], only the storage buffers that are declared read-only, as those in
    /// HLSL's `t` registers are.
    ReadOnlyBuffer,
    /// A sampled image or a subpass input.
    Texture,
    /// A storage image.
    StorageImage,
    /// A sampler. In a [`BindingSelector`], it stands for comparison samplers too.
    Sampler,
    /// A sampler that compares depths.
    ComparisonSampler,
    /// The buffer that holds the push constants.
    PushConstants,
}

/// Which resources a rule is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindingSelector {
    pub(super) subject: Subject,
    pub(super) elements: Option<RangeInclusive<u32>>,
    pub(super) kind: Option<BindingKind>,
    /// What [`Self::look_up`] found, in order.
    variables: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    All,
    Set(u32),
    Bindings(u32, RangeInclusive<u32>),
    Name(String),
}

/// Where a rule puts what it selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BindingTarget {
    /// At this place. Where several bindings or elements are selected, the first that could be
    /// goes here, and the others keep their distance from it.
    At {
        /// The set.
        set: u32,
        /// The binding in that set.
        binding: u32,
    },
    /// At the same binding of this set.
    Set(u32),
    /// So much further on in the same set.
    Offset(i32),
}

impl BindingMap {
    /// A map that moves nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule after the others.
    #[must_use]
    pub fn with_rule(mut self, from: BindingSelector, to: BindingTarget) -> Self {
        self.rules.push((from, to));
        self
    }

    /// Adds the rules of another map after this one's.
    #[must_use]
    pub fn followed_by(mut self, other: Self) -> Self {
        self.rules.extend(other.rules);
        self
    }

    #[doc(hidden)]
    pub fn selectors(&self) -> impl Iterator<Item = &BindingSelector> {
        self.rules.iter().map(|it| &it.0)
    }

    #[doc(hidden)]
    pub fn look_up(&mut self, module: &Module) {
        self.rules.iter_mut().for_each(|it| it.0.look_up(module));
    }

    /// The rule for a resource or its elements, if that tells it from others of its binding and kind.
    /// Two such variables are one resource only if they have the same.
    #[doc(hidden)]
    pub fn parting_rule(&self, resource: &Resource) -> Option<usize> {
        let rule = self.selectors().position(|it| {
            (it.elements.is_none() || it.needs_look_up()) && it.selects_variable(resource)
        })?;
        self.rules[rule].0.needs_look_up().then_some(rule)
    }

    /// The first rule for a resource, which would be at `home` without one.
    pub(super) fn find(&self, resource: &Resource, home: Binding) -> Option<Hit> {
        let mut rules = self.rules.iter().enumerate();
        let (rule, (from, to)) = rules.find(|(_, (from, _))| from.selects(resource))?;
        let binding = i64::from(home.binding);
        let (set, first) = match *to {
            BindingTarget::At { set, binding: at } => (set, i64::from(at) + from.rank(resource)),
            BindingTarget::Set(set) => (set, binding),
            BindingTarget::Offset(offset) => (home.set, binding + i64::from(offset)),
        };
        let elements = from.elements.as_ref().zip(resource.origin.element);
        let binding = first + elements.map_or(0, |(all, own)| i64::from(own - all.start()));
        Some(Hit {
            rule,
            at: u32::try_from(binding).ok().map(|it| Binding::new(set, it)),
            kind: from.kind,
            places_element: from.elements.is_some(),
        })
    }
}

/// What a map says of one resource.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// Which rule says it.
    pub(super) rule: usize,
    /// `None` is a binding below zero, or past 32 bits.
    pub(super) at: Option<Binding>,
    pub(super) kind: Option<BindingKind>,
    pub(super) places_element: bool,
}

impl BindingKind {
    pub(super) fn is_sampler(self) -> bool {
        matches!(self, Self::Sampler | Self::ComparisonSampler)
    }
}

impl BindingSelector {
    fn of(subject: Subject) -> Self {
        Self {
            subject,
            elements: None,
            kind: None,
            variables: Vec::new(),
        }
    }

    /// Every resource that has a binding. With [`BindingKind::PushConstants`], those.
    pub fn all() -> Self {
        Self::of(Subject::All)
    }

    /// Every binding of a set.
    pub fn set(set: u32) -> Self {
        Self::of(Subject::Set(set))
    }

    /// What the module declares at one binding.
    pub fn binding(set: u32, binding: u32) -> Self {
        Self::bindings(set, binding..=binding)
    }

    /// What the module declares at any of these bindings.
    pub fn bindings(set: u32, bindings: RangeInclusive<u32>) -> Self {
        Self::of(Subject::Bindings(set, bindings))
    }

    /// The variable of this name in the module, or the buffer whose block has it.
    pub fn named(name: impl Into<String>) -> Self {
        Self::of(Subject::Name(name.into()))
    }

    /// Only these elements of arrays of resources, which then go in a row. Those of an array of
    /// arrays are counted straight through.
    #[must_use]
    pub fn with_elements(mut self, elements: RangeInclusive<u32>) -> Self {
        self.elements = Some(elements);
        self
    }

    /// Only the resources, or the halves of combined image samplers, of one kind.
    #[must_use]
    pub fn with_kind(mut self, kind: BindingKind) -> Self {
        self.kind = Some(kind);
        self
    }

    #[doc(hidden)]
    pub fn name(&self) -> Option<&str> {
        match &self.subject {
            Subject::Name(name) => Some(name),
            Subject::All | Subject::Set(_) | Subject::Bindings(..) => None,
        }
    }

    /// Whether it selects nothing until [`Self::look_up`].
    #[doc(hidden)]
    pub fn needs_look_up(&self) -> bool {
        self.name().is_some() || self.kind == Some(BindingKind::ReadOnlyBuffer)
    }

    /// Finds the variables that have its name and its access, before a lowering changes those.
    pub(super) fn look_up(&mut self, module: &Module) {
        if !self.needs_look_up() {
            return;
        }
        let mut found = Vec::from_iter(module.variables().filter(|&it| is_resource(module, it)));
        if let Some(name) = self.name() {
            found.retain(|&it| has_name(module, it, name));
        }
        if self.kind == Some(BindingKind::ReadOnlyBuffer) {
            found.retain(|&it| declared_access(module, it) == Access::ReadOnly);
        }
        found.sort_unstable();
        self.variables = found;
    }

    pub(super) fn selects(&self, resource: &Resource) -> bool {
        let is_element = (self.elements.as_ref())
            .is_none_or(|all| resource.origin.element.is_some_and(|it| all.contains(&it)));
        is_element && self.selects_variable(resource)
    }

    /// As [`Self::selects`], whichever element it is.
    fn selects_variable(&self, resource: &Resource) -> bool {
        let is_found = || {
            self.variables
                .binary_search(&resource.origin.variable)
                .is_ok()
        };
        let is_kind = match self.kind {
            None => true,
            Some(BindingKind::Sampler) => resource.kind.is_sampler(),
            Some(BindingKind::ReadOnlyBuffer) => {
                resource.kind == BindingKind::StorageBuffer && is_found()
            }
            Some(kind) => kind == resource.kind,
        };
        let declared = resource.declared;
        let is_subject = || match &self.subject {
            Subject::All => declared.is_some() || self.kind == Some(BindingKind::PushConstants),
            Subject::Set(set) => declared.is_some_and(|it| it.set == *set),
            Subject::Bindings(set, all) => {
                declared.is_some_and(|it| it.set == *set && all.contains(&it.binding))
            }
            Subject::Name(_) => is_found(),
        };
        is_kind && is_subject()
    }

    /// How far a selected resource's binding is from the first that could be selected.
    fn rank(&self, resource: &Resource) -> i64 {
        let binding = resource.declared.map_or(0, |it| it.binding);
        i64::from(match &self.subject {
            Subject::All | Subject::Set(_) => binding,
            Subject::Bindings(_, all) => binding - all.start(),
            Subject::Name(_) => 0,
        })
    }
}

fn has_name(module: &Module, variable: Value, name: &str) -> bool {
    let block = without_arrays(module, contents_of(module, variable));
    // glslang gives HLSL's buffers of one type a single block, which it names after the first.
    let is_made_up = || module.member_name(block, 0).is_some_and(|it| it == "@data");
    module.name(variable).is_some_and(|it| it == name)
        || module.name(block).is_some_and(|it| it == name) && !is_made_up()
}

fn is_resource(module: &Module, variable: Value) -> bool {
    use StorageClass as C;
    matches!(
        class_of(module, variable),
        Some(C::Uniform | C::UniformConstant | C::StorageBuffer | C::PushConstant)
    )
}
