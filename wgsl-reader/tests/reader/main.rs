//! Tests of the reader, through its public API.

mod analysis;
mod builtins;
mod constants;
mod lowering;
mod rendering;
mod rules;
mod syntax;
