//! GLSL.std.450 as tables, for reading and for writing.
