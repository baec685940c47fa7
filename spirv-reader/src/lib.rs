//! Reads Vulkan SPIR-V into shir's structured IR.
