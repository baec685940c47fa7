//! Moves descriptors to other sets and bindings.
//!
//! ```text
//! %lights = var @DescriptorSet(0) @Binding(1)   =>   %lights = var @DescriptorSet(2) @Binding(5)
//! ```

use std::collections::BTreeMap;
use std::fmt;

use ir_core::conventions::descriptor_of;
use ir_core::{Decoration, Module, Value};

use crate::{Error, ErrorKind};

/// Where a descriptor is bound. It prints as `SET:BINDING`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The number within the set.
    pub binding: u32,
}

impl Binding {
    /// The binding with these numbers.
    pub const fn new(set: u32, binding: u32) -> Self {
        Self { set, binding }
    }

    /// Where a global variable is bound. One that names no set, as in OpenGL, is in set 0.
    pub fn of(module: &Module, variable: Value) -> Option<Self> {
        descriptor_of(module, variable).map(|it| Self::new(it.set, it.binding))
    }

    /// Each bound variable, with its binding.
    pub(crate) fn all(module: &Module) -> impl Iterator<Item = (Value, Self)> {
        let bound = |variable| Some((variable, Self::of(module, variable)?));
        module.variables().filter_map(bound)
    }

    pub(crate) fn assign_to(self, module: &mut Module, variable: Value) {
        module.decorate(variable, Decoration::DescriptorSet, &[self.set]);
        module.decorate(variable, Decoration::Binding, &[self.binding]);
    }

    pub(crate) fn shifted(self, offset: u32) -> Result<Self, Error> {
        let too_far = format_args!("binding {self} plus {offset} does not fit in 32 bits");
        let binding = self.binding.checked_add(offset);
        let binding = binding.ok_or_else(|| ErrorKind::BadArgument.because(too_far))?;
        Ok(Self { binding, ..self })
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.set, self.binding)
    }
}

/// Moves each descriptor to where `choose` says.
///
/// `choose` is asked once for each binding, so variables that share one still do afterwards. All
/// move at once, so two can swap.
///
/// # Errors
///
/// If two bindings would become one.
pub fn remap_bindings(
    module: &mut Module,
    mut choose: impl FnMut(Binding) -> Binding,
) -> Result<(), Error> {
    try_remap_bindings(module, |old| Ok(choose(old)))
}

pub(crate) fn try_remap_bindings(
    module: &mut Module,
    mut choose: impl FnMut(Binding) -> Result<Binding, Error>,
) -> Result<(), Error> {
    let mut bound = BTreeMap::<Binding, Vec<Value>>::new();
    for (variable, binding) in Binding::all(module) {
        bound.entry(binding).or_default().push(variable);
    }
    let mut sources = BTreeMap::new();
    for &old in bound.keys() {
        let new = choose(old)?;
        if let Some(rival) = sources.insert(new, old) {
            let message = format!("the descriptors at {rival} and {old} would both be at {new}");
            return Err(ErrorKind::BadArgument.because(message));
        }
    }
    let moves = BTreeMap::from_iter(
        sources
            .iter()
            .map(|(new, old)| ([old.set, old.binding], [new.set, new.binding])),
    );
    wgsl_lang::Note::rebind(module, |old| moves.get(&old).copied().unwrap_or(old));
    for (new, old) in sources.into_iter().filter(|(new, old)| new != old) {
        for &variable in &bound[&old] {
            new.assign_to(module, variable);
        }
    }
    Ok(())
}
