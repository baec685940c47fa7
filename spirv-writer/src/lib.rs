//! Writes shir's structured IR as SPIR-V.
