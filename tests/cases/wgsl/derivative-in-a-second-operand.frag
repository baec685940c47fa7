// Only some invocations work out the second operand, though no `if` is written.
//@ has && dpdx(x) > 0.0
//@ has diagnostic(off, derivative_uniformity)
#version 450
layout(location = 0) in float x;
layout(location = 0) out float color;
void main() { color = float(x > 0.5 && dFdx(x) > 0.0); }
