// refused: too large for WGSL: the length of an array outside a storage buffer is more than 65535 ("a" in function "main")
