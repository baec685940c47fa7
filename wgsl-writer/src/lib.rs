//! Writes shir's IR as WGSL, faithfully or not at all.
//!
//! What WGSL cannot say is refused with an [`Error`] that names the feature and where it is used.
//! An approximation or a choice comes with a [`Warning`], and each binding, entry point and
//! override that the host must treat differently with a [`Change`].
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
mod error;
mod image;
mod interface;
mod lower;
mod options;
mod output;
mod print;
mod resources;
mod support;
mod survey;

use std::borrow::Cow;

use ir_core::Module;

pub use crate::error::{Error, ErrorKind};
pub use crate::options::{Options, PushConstants};
pub use crate::output::{Binding, Change, Output, Reason, Warning};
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
    let mut notes = Output::default();
    let lowered = lower::lower(module, options, &mut notes)?;
    // Unused code that has a name is kept for the reader, unless it alone causes a refusal.
    print::print(&lowered, options, Unused::Keep, notes.clone())
        .or_else(|_| print::print(&lowered, options, Unused::Drop, notes))
}
