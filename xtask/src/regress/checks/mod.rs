//! The checks, in the order in which they run.

mod assembly;
mod drivers;
mod executor;
mod passes;
mod reflection;
mod requirements;
mod round_trip;
mod wgsl;

use super::{Check, Total};

pub(super) const ALL: &[Check] = &[
    Check {
        name: "ir",
        about: "the module reads, and its IR validates",
        run: round_trip::ir_validates,
    },
    Check {
        name: "spirv-val",
        about: "spirv-val passes the output",
        run: round_trip::output_is_valid,
    },
    Check {
        name: "loss",
        about: "the output has all that the input has",
        run: round_trip::nothing_is_lost,
    },
    Check {
        name: "second-trip",
        about: "a second round trip gives the same words",
        run: round_trip::second_trip_is_the_same,
    },
    Check {
        name: "text",
        about: "going through IR text gives the same words",
        run: round_trip::text_trip_is_the_same,
    },
    Check {
        name: "requirements",
        about: "the capabilities and extensions that are inferred are enough, and none is surplus",
        run: requirements::are_inferred,
    },
    Check {
        name: "assemble",
        about: "our assembler gives the instructions that spirv-as gives",
        run: assembly::agrees_with_spirv_as,
    },
    Check {
        name: "disassemble",
        about: "disassembling and assembling changes only the ids' numbers",
        run: assembly::disassembly_keeps_the_words,
    },
    Check {
        name: "drivers",
        about: "a runnable case keeps its result on each driver that runs the original rightly",
        run: drivers::result_is_kept,
    },
    Check {
        name: "passes",
        about: "each pass alone gives valid SPIR-V, and keeps a runnable case's result",
        run: passes::each_alone,
    },
    Check {
        name: "optimize",
        about: "-O gives valid SPIR-V, and keeps the interface and a runnable case's result",
        run: passes::optimized,
    },
    Check {
        name: "reflect",
        about: "reflection agrees with the crate spirq",
        run: reflection::agrees_with_spirq,
    },
    Check {
        name: "wgsl",
        about: "Dawn makes the WGSL's pipelines, and what a peer translates is not refused",
        run: wgsl::dawn_compiles,
    },
    Check {
        name: "wgsl-push",
        about: "Dawn makes them with push constants as immediates too",
        run: wgsl::dawn_compiles_immediates,
    },
    Check {
        name: "wgsl-choices",
        about: "Dawn makes them with the declared access, other formats and no point size too",
        run: wgsl::dawn_compiles_choices,
    },
    Check {
        name: "wgsl-optimized",
        about: "Dawn makes them after -O too, and a WGSL case keeps its results",
        run: wgsl::dawn_compiles_optimized,
    },
    Check {
        name: "wgsl-spec",
        about: "Dawn makes them whatever values the overrides take",
        run: wgsl::overrides::take_any_value,
    },
    Check {
        name: "wgsl-naga",
        about: "naga takes all that --target wgpu writes, and Dawn makes its pipelines",
        run: wgsl::naga::agrees,
    },
    Check {
        name: "wgsl-read",
        about: "the WGSL for each target reads back, and gives SPIR-V that spirv-val passes",
        run: wgsl::read_back::is_valid,
    },
    Check {
        name: "wgsl-stored",
        about: "the IR that is stored for a WGSL case is what its source compiles to",
        run: wgsl::stored_ir_is_current,
    },
    Check {
        name: "wgsl-run",
        about: "a runnable case keeps its result on Dawn, and a WGSL case does what it says",
        run: wgsl::meaning_is_kept,
    },
    Check {
        name: "executor",
        about: "the executor gives the same results before and after a round trip, and -O",
        run: executor::results_are_kept,
    },
    Check {
        name: "backends",
        about: "each back end of the executor gives the same bits, and stays inside its buffers",
        run: executor::backends::agree,
    },
    Check {
        name: "checked",
        about: "a checked run that finds nothing gives the results of a plain one",
        run: executor::checked::changes_nothing,
    },
    Check {
        name: "lavapipe",
        about: "the executor gives a compute module the results that lavapipe gives it",
        run: executor::drivers::agree,
    },
];

/// What must hold for the outcomes of a check together, by the check's name.
pub(super) const TOTALS: &[(&str, Total)] = &[
    ("wgsl", wgsl::enough_compile),
    ("executor", executor::enough_run),
    ("backends", executor::backends::few_race),
    ("lavapipe", executor::drivers::enough_agree),
];
