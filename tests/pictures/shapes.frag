// Rows, layers and volumes.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(6)) {
    case 0: color = texture(row, wide().x); break;
    case 1: color = texture(rows, vec2(wide().x * 2.0, uv.x * 3.0 - 1.0)); break;
    case 2: color = texture(layers, vec3(wide() * 2.0, uv.x * 5.0 - 1.0)); break;
    case 3: color = textureLod(volume, vec3(wide(), uv.x * 2.3 - 0.6), 0.0); break;
    case 4: color = textureLodOffset(volume, vec3(wide().yx, 0.3), 0.6, ivec3(1, -2, 3)); break;
    case 5: color = vec4(texture(integers, wide())) / 100.0; break;
    }
}
