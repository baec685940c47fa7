//! Transforms of the IR, a function each.
//!
//! A pass takes a valid [`Module`](ir_core::Module) and leaves a valid one with the same meaning.
