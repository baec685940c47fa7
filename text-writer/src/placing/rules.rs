//! An option that has a value for all resources, and others for some.

use std::fmt::Display;

use ir_core::Module;

use super::{BindingSelector, Resource};

/// The first rule that matches a resource counts, but one for all only where no other does.
#[derive(Clone, Debug)]
pub struct Rules<T>(Vec<(BindingSelector, T)>);

impl<T> Default for Rules<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

fn is_general(which: &BindingSelector) -> bool {
    *which == BindingSelector::all()
}

impl<T: Copy + Display> Rules<T> {
    pub fn add(&mut self, which: BindingSelector, value: T) {
        self.0.push((which, value));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn selectors(&self) -> impl Iterator<Item = &BindingSelector> {
        self.0.iter().map(|it| &it.0)
    }

    pub fn look_up(&mut self, module: &Module) {
        self.0.iter_mut().for_each(|it| it.0.look_up(module));
    }

    pub fn find(&self, resource: &Resource) -> Option<T> {
        self.own(resource).or_else(|| self.general().next())
    }

    /// What the first rule says that is for this resource, and not for all.
    pub fn own(&self, resource: &Resource) -> Option<T> {
        let mut own = self.0.iter().filter(|it| !is_general(&it.0));
        Some(own.find(|it| it.0.selects(resource))?.1)
    }

    /// What the rules for all resources say.
    pub fn general(&self) -> impl Iterator<Item = T> {
        self.0.iter().filter(|it| is_general(&it.0)).map(|it| it.1)
    }

    /// Each rule, as its flag takes it.
    pub fn texts(&self) -> Vec<String> {
        Vec::from_iter(self.0.iter().map(|(which, value)| match is_general(which) {
            true => value.to_string(),
            false => format!("{which}={value}"),
        }))
    }
}
