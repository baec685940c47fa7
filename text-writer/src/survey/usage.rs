//! Small sets of facts about variables and functions.

use crate::flags;

flags! {
    /// What is done with a variable or parameter, by its function and all that this calls.
    pub Usage {
        /// Its memory is read, or for a storage image its texels.
        READ = 0,
        /// Its memory or texels are written.
        WRITE = 1,
        ATOMIC = 2,
        /// Its image is used.
        TEXTURE = 3,
        /// Its image is compared with a depth.
        DEPTH = 4,
        /// Its sampler is used without a comparison.
        SAMPLER = 5,
        /// Its sampler is used with a comparison.
        COMPARISON = 6,
        /// More than one function names it.
        SHARED = 7,
        /// It is declared as a frame of video.
        EXTERNAL = 8,
        /// It is declared with the format `bgra8unorm`, which SPIR-V lacks.
        BGRA = 9,
        /// It is a parameter that stays a pointer, though it may only be read.
        ADDRESSED = 10,
    }
}

flags! {
    /// What running an expression or a function depends on and does.
    pub Behaviour {
        /// It reads memory that can change.
        READS = 0,
        /// It must run, and in its turn.
        WRITES = 1,
        /// It matters which invocations run it together.
        CONVERGENT = 2,
        /// It may end the invocation.
        KILLS = 3,
    }
}
