//! The most that the reader takes. None is below the specification's.

/// The bytes of a text.
pub(crate) const TEXT_BYTES: usize = 1 << 28;
/// How many errors one run reports.
pub(crate) const ERRORS: usize = 50;
/// How deep braces nest in a function, with its body's own.
pub(crate) const BLOCK_NESTING: usize = 127;
/// How deep parentheses, brackets and template lists nest. A chain of operators does not nest.
pub(crate) const EXPRESSION_NESTING: usize = 128;
/// How deep composite types nest.
pub(crate) const TYPE_NESTING: u16 = 255;
pub(crate) const STRUCT_MEMBERS: usize = 16_383;
pub(crate) const PARAMETERS: usize = 255;
/// The selectors of one `switch`, with `default`.
pub(crate) const CASE_SELECTORS: usize = 16_383;
/// The elements of an array outside a storage buffer.
pub(crate) const ARRAY_ELEMENTS: u32 = 65_535;
/// The elements of an array that a constructor makes.
pub(crate) const CONSTRUCTED_ELEMENTS: u32 = 32_767;
/// The values that constant evaluation may make, beside a few for each byte of the text.
pub(crate) const CONSTANT_STEPS: usize = 1 << 22;
/// How deep control flow nests in SPIR-V, where each `else if` is a level.
pub(crate) const CONTROL_NESTING: usize = 1_023;
/// The module-scope variables that SPIR-V takes.
pub(crate) const GLOBAL_VARIABLES: usize = 65_535;
/// The bytes of functions that may be lowered again, for calls with other pointers.
pub(crate) const INSTANCE_BYTES: usize = 1 << 22;
