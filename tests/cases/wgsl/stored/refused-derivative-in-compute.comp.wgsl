// refused: WGSL cannot express derivatives outside a fragment shader (OpDPdx in function "main")
