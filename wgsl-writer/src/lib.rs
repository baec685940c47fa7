//! Writes shir's IR as WGSL, faithfully or not at all.
//!
//! What WGSL cannot say is refused with an [`Error`] that names the feature and where it is used.
//! An approximation or a choice comes with a [`Warning`], and each binding, entry point and
//! override that the host must treat differently with a [`Change`]. [`Options::with_report`] asks
//! for all that a host needs to make pipelines.
//!
//! ```
//! use ir_core::{Builder, Module, Scalar, Version};
//!
//! let mut module = Module::new(Version::V1_3);
//! let mut b = Builder::compute(&mut module, "double", [1, 1, 1]);
//! let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
//! let element = b.access(buffer, (0, 0));
//! let value = b.load(element);
//! let doubled = b.mul(value, 2u32);
//! b.store(element, doubled);
//!
//! let output = wgsl_writer::write(&module)?;
//! assert!(output.text().contains("[0] *= 2u;"));
//! assert!(output.warnings().is_empty() && output.report().is_empty());
//! # Ok::<(), wgsl_writer::Error>(())
//! ```

mod account;
mod authored;
mod error;
mod formats;
mod interface;
mod lower;
mod options;
mod output;
mod print;
mod resources;
mod stages;
mod support;

use std::borrow::Cow;

use ir_core::Module;
pub use text_writer::report::{Binding, Warning};
pub use text_writer::{
    BindingKind, BindingMap, BindingMapError, BindingSelector, BindingTarget, Reason, report,
};

use crate::authored::Authored;
pub use crate::error::{Error, ErrorKind};
pub use crate::formats::StorageFormat;
pub use crate::options::{Options, PushConstants, StorageAccess, Target};
pub use crate::output::{Change, Output};
use crate::print::Unused;

/// Writes a module with the default options.
///
/// # Errors
///
/// If code that an entry point reaches does something that WGSL cannot say, or passes a limit.
///
/// # Panics
///
/// It may, if the module is one that [`ir_core::validate()`] refuses.
pub fn write(module: &Module) -> Result<Output, Error> {
    write_with(module, &Options::default())
}

/// As [`write()`], with options.
///
/// # Errors
///
/// As for [`write()`].
pub fn write_with(module: &Module, options: &Options) -> Result<Output, Error> {
    translate(Cow::Borrowed(module), options)
}

/// As [`write_with`], but it spares the copy that a module needs if it must be lowered.
///
/// # Errors
///
/// As for [`write()`].
pub fn write_owned(module: Module, options: &Options) -> Result<Output, Error> {
    translate(Cow::Owned(module), options)
}

fn translate(module: Cow<'_, Module>, options: &Options) -> Result<Output, Error> {
    let looked_up = options.looked_up(&module);
    let options = looked_up.as_deref().unwrap_or(options);
    let authored = Authored::of(&module);
    let suited = options.suited_to(&authored);
    let options = suited.as_deref().unwrap_or(options);
    lower::lower(module, authored, options, |lowered, notes| {
        // Unused code that has a name is kept for the reader, unless it alone causes a refusal.
        let print = |unused| print::print(lowered, options, unused, notes);
        print(Unused::Keep).or_else(|_| print(Unused::Drop))
    })
}
