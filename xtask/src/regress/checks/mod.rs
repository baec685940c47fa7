//! The checks, in the order in which they run.

mod assembly;
mod drivers;
mod round_trip;

use super::Check;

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
];
