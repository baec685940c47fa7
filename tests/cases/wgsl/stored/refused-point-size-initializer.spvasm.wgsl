// refused: WGSL cannot express a PointSize other than 1 (OpVariable); make each point one pixel with --drop-point-size
