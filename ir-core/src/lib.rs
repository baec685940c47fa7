//! A structured SSA intermediate representation for shaders.
