//! What shir's writers of text languages share.
//!
//! The hidden items are for those writers, and are not promised.

#[doc(hidden)]
pub mod arrange;
mod flags;
#[doc(hidden)]
pub mod helpers;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod page;
#[allow(missing_docs)]
mod placing;
mod refusal;
pub mod report;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod survey;
#[doc(hidden)]
pub mod tree;

pub use crate::placing::map::{BindingKind, BindingMap, BindingSelector, BindingTarget};
pub use crate::placing::parse::BindingMapError;
pub use crate::placing::place::Reason;
#[doc(hidden)]
pub use crate::refusal::Refusal;

/// Rustdoc leaves out all that a hidden module defines, and some of `placing` is promised.
#[doc(hidden)]
pub mod bindings {
    pub use crate::placing::*;
}
