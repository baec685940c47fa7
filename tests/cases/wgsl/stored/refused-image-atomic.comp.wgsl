// refused: WGSL cannot express atomic operations on images (OpAtomicUMax in function "main")
