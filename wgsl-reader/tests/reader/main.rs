//! Tests of the reader, through its public API.

mod analysis;
mod rendering;
mod lowering;
mod builtins;
mod rules;
mod syntax;
