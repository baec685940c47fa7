// refused: WGSL cannot express 64-bit floats (OpLoad in function "main")
