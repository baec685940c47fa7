//! Tests of the reader, through its public API.

mod analysis;
mod rendering;
mod lowering;
mod builtins;
mod constants;
mod rules;
mod syntax;
