//! The words that a name from the module must not become.

use std::sync::LazyLock;

use text_writer::names::Words;
use wgsl_lang::{KEYWORDS, Predeclared, RESERVED};

/// WGSL has no such word, and naga reserves it.
pub(super) const RESERVED_BY_NAGA: [&str; 1] = ["binding_array"];

/// naga or an experiment of Dawn's predeclares these.
const PREDECLARED_BY_OTHERS: [&str; 11] = [
    "f64",
    "i8",
    "u8",
    "i16",
    "u16",
    "i64",
    "u64",
    "acceleration_structure",
    "ray_query",
    "texel_buffer",
    "subgroupBarrier",
];

pub(super) static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let reserved = KEYWORDS.iter().chain(RESERVED).copied();
    // No buffer view is ever written, so a shader may hide `buffer` and its functions.
    let predeclared = Predeclared::names().filter(|name| !name.starts_with("buffer"));
    Words::new(
        reserved.chain(RESERVED_BY_NAGA),
        predeclared.chain(PREDECLARED_BY_OTHERS),
    )
});
