//! Which invocation something happened in.

use std::fmt;

/// One run of a shader's entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Invocation {
    /// One of a compute shader.
    Compute {
        /// Its `WorkgroupId`.
        workgroup: [u32; 3],
        /// Its `LocalInvocationId`.
        local: [u32; 3],
    },
    /// The fragment at this column and row, from the top left.
    Pixel([u32; 2]),
    /// The vertex of this index.
    Vertex(u32),
}

impl Invocation {
    /// Sorts by workgroup and then within it, or by row. The first axis counts fastest.
    pub(crate) fn rank(self) -> [u32; 6] {
        match self {
            Self::Compute {
                workgroup: [a, b, c],
                local: [x, y, z],
            } => [c, b, a, z, y, x],
            Self::Pixel([x, y]) => [0, 0, 0, 0, y, x],
            Self::Vertex(index) => [0, 0, 0, 0, 0, index],
        }
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compute { workgroup, local } => {
                write!(f, "invocation {local:?} of workgroup {workgroup:?}")
            }
            Self::Pixel(place) => write!(f, "pixel {place:?}"),
            Self::Vertex(index) => write!(f, "vertex {index}"),
        }
    }
}
