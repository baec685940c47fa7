//! What the tests that span crates share with each other and with `cargo xtask fuzz`.
//!
//! ```
//! use proptest::strategy::ValueTree;
//! use tests::{evaluator, generator};
//!
//! let program = generator::draw(&generator::programs(), 1, 0).current();
//! let outcome = evaluator::evaluate(&program.words())?;
//! assert_eq!(outcome.words.len(), 64);
//! # Ok::<(), evaluator::Error>(())
//! ```

pub mod cases;
pub mod check_case;
pub mod evaluator;
pub mod executor;
pub mod generator;
pub mod hostile;
pub mod memory;
pub mod one_instruction;
pub mod optimizer;
pub mod pipeline_case;
pub mod properties;
pub mod scale;
pub mod wgsl;
pub mod wgsl_case;
pub mod wgsl_scale;

/// The Rust examples of the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/checks.md")]
    struct Checks;
    #[doc = include_str!("../../docs/executor.md")]
    struct Executor;
    #[doc = include_str!("../../docs/wgsl.md")]
    struct Wgsl;
    #[doc = include_str!("../../docs/wgsl-input.md")]
    struct WgslInput;
}
