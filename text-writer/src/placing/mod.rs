//! Where each resource is bound in the text.
//!
//! A resource keeps its set and binding, unless the caller's [`BindingMap`] or the language moves
//! it. What the language moves goes where a [`Scheme`] says, from its own binding alone, so that
//! the stages of a pipeline agree though they are converted apart.

pub(crate) mod map;
pub(crate) mod parse;
pub(crate) mod place;
mod resource;
mod rules;
mod scheme;

pub use ir_passes::Binding;

use self::map::{BindingKind, BindingMap, BindingSelector, BindingTarget};
pub use self::place::{Doubt, Placement, Placements, place};
pub use self::resource::{Origin, Origins, Resource, declared_access};
pub use self::rules::Rules;
pub use self::scheme::Scheme;
