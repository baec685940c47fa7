//! Passes that leave each pointer, image and sampler one plain name, as text languages want.

pub(crate) mod arrays;
mod branch;
pub(crate) mod choices;
pub(crate) mod twins;

use ir_core::hash::FastMap;
use ir_core::{Module, Value};

pub use self::arrays::{DEFAULT_ELEMENT_OFFSET, DEFAULT_ELEMENT_STRIDE, split_arrays_unbound};
pub use self::branch::{MOST_INSTRUCTIONS, may_diverge};
pub use self::twins::{DEFAULT_COMPARISON_OFFSET, twin_samplers_unbound};
use crate::Binding;
pub use crate::pipeline::split_samplers::{Combined, split_samplers_unbound};

/// A global variable that a pass made, and left with no binding for its caller to give.
#[derive(Clone, Copy, Debug)]
pub struct Made {
    pub variable: Value,
    /// The variable that it was made from.
    pub source: Value,
    /// Which element of that one it is, if that is an array which was split.
    pub element: Option<u32>,
}

/// Has each entry point that lists a variable list those that were made from it.
fn list_beside_sources(module: &mut Module, made: &[Made]) {
    let mut by_source = FastMap::<Value, Vec<Value>>::default();
    for it in made {
        by_source.entry(it.source).or_default().push(it.variable);
    }
    for entry in module.entry_points_mut() {
        let added = entry.interface.iter().filter_map(|it| by_source.get(it));
        let added = Vec::from_iter(added.flatten().copied());
        entry.interface.extend(added);
    }
}

/// Hands out the bindings that nothing has. Each that is taken knows one that may not be.
struct FreeBindings(FastMap<Binding, u32>);

impl FreeBindings {
    fn of(module: &Module) -> Self {
        let taken = Binding::all(module).map(|(_, it)| (it, it.binding.wrapping_add(1)));
        Self(taken.collect())
    }

    /// `wanted`, or the next in its set that is free.
    fn take(&mut self, wanted: Binding) -> Binding {
        let (mut place, mut passed) = (wanted, Vec::new());
        while let Some(&next) = self.0.get(&place) {
            passed.push(place);
            place.binding = next;
        }
        let after = place.binding.wrapping_add(1);
        self.0
            .extend(passed.into_iter().chain([place]).map(|it| (it, after)));
        place
    }
}
