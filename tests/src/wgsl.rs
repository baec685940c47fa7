//! A second reader for the WGSL that we write.

use std::error::Error;
use std::iter::successors;

use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Has naga parse and validate `text`. The first line of a complaint is its cause.
pub fn naga_accepts(text: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(text)
        .map_err(|error| error.emit_to_string(text).replace("error: ", ""))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(&module).map(drop).map_err(|error| {
        let chain = successors(Some(error.as_inner() as &dyn Error), |&it| it.source());
        let cause = chain.last().expect("a chain holds its first error");
        format!("{cause}\n{}", error.emit_to_string(text))
    })
}
