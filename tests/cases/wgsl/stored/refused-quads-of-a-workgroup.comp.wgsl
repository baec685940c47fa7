// refused: WGSL cannot express the DerivativeGroupQuadsKHR execution mode (in function "main")
