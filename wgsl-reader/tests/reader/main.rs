//! Tests of the reader, through its public API.

mod rules;
