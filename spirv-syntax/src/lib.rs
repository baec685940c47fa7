//! SPIR-V as words and as assembly text.
