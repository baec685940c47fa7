//! The sizes past which input is refused. Any may rise.

/// The largest id bound of a SPIR-V module.
pub const ID_BOUND: u32 = 4_194_303;

/// The most words in a SPIR-V module (1 GiB).
pub const MODULE_WORDS: usize = 1 << 28;

/// The deepest nesting of constructs in the IR.
///
/// SPIR-V allows 1,023 levels, and a loop whose header branches takes two in the IR.
pub const NESTING: usize = 2_048;

/// The most results, parameters and arguments that the reader adds to one module to carry values
/// out of constructs. They can grow as depth times count.
pub const CARRIED_VALUES: usize = 1 << 24;

/// The most decorations that decoration groups expand to in one module.
pub const GROUP_DECORATIONS: usize = 1 << 22;

/// The most components of an `OpTypeVector`.
pub const VECTOR_COMPONENTS: u32 = 65_535;

/// The most bytes of IR text (1 GiB).
pub const TEXT_BYTES: usize = 1 << 30;

/// The deepest nesting of a type or constant that IR text spells in place. One that is given a
/// handle starts again from zero, so the types themselves can be of any depth.
pub const TEXT_NESTING: usize = 64;

/// The most entry points that IR text declares by an attribute such as `@compute` alone. Finding
/// the interface of each takes a walk over the module.
pub const IMPLIED_ENTRY_POINTS: usize = 64;

/// The most steps that reflecting one module takes. Entry points can share everything, so a report
/// can grow as their number times the module's size. A step is about one word read or reported.
pub const REFLECTION_STEPS: usize = 1 << 26;
