// refused: WGSL cannot express a PointSize other than 1 (OpVariable)
