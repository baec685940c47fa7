//! Passes that fit a module to a pipeline. They change its interface, and say how.

pub(crate) mod bindings;
pub(crate) mod entry_point;
pub(crate) mod flip_y;
mod halves;
pub(crate) mod point_size;
pub(crate) mod spec_value;
pub(crate) mod specialize;
pub(crate) mod split_samplers;
pub(crate) mod strip_debug;
