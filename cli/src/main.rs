//! Converts, checks and runs Vulkan shaders.

fn main() {}
