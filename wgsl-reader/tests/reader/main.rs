//! Tests of the reader, through its public API.

mod rendering;
mod rules;
mod syntax;
