//! Removal of what cannot affect a shader's results.

mod code;
mod globals;
mod liveness;
mod stores;

pub use self::code::remove_dead_code;
pub(crate) use self::globals::{needed_functions, unlist_variables};
pub use self::globals::{remove_dead_functions, remove_dead_globals};
