//! Reads WGSL into shir's IR, and refuses what a browser would refuse.
//!
//! ```
//! let module = wgsl_reader::read("@compute @workgroup_size(64) fn main() {}").unwrap();
//! assert_eq!(module.entry_points().len(), 1);
//! ```

mod analysis;
mod arena;
mod builtins;
mod check;
mod constants;
mod diagnostic;
mod evaluate;
mod limits;
mod lower;
mod options;
mod outline;
mod parse;
mod program;
mod tree;
mod types;
mod uses;

use ir_core::Module;

use self::diagnostic::Report;
pub use self::diagnostic::{Diagnostic, Error, Label, Severity};
pub use self::options::Options;
#[doc(hidden)]
pub use self::outline::{Outline, Override};

/// A module, and the warnings about its text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The module, which is valid.
    pub module: Module,
    /// In the order of the text.
    pub warnings: Vec<Diagnostic>,
}

/// Reads a text with the default options.
pub fn read(text: &str) -> Result<Module, Error> {
    Ok(read_with(text, &Options::default())?.module)
}

/// Reads a text.
pub fn read_with(text: &str, options: &Options) -> Result<Output, Error> {
    let mut report = Report::default();
    let tree = parse::parse(text, &mut report);
    let program = check::valid_program(&tree, options, &mut report);
    let module = program.and_then(|program| lower::lower(program, options, &mut report));
    let warnings = report.finish(text)?;
    let module = module.expect("a stage that gives nothing reports an error");
    Ok(Output { module, warnings })
}

/// Says whether a text is valid, and gives its warnings. It builds no module.
pub fn check(text: &str, options: &Options) -> Result<Vec<Diagnostic>, Error> {
    let mut report = Report::default();
    let tree = parse::parse(text, &mut report);
    check::valid_program(&tree, options, &mut report);
    report.finish(text)
}
