// warning: a storage texture with no format is given rgba32float: `--storage-format` chooses another ("canvas")
@group(0) @binding(0) var canvas: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(1)
fn main() {
    textureStore(canvas, vec2i(0), vec4f(1.0));
}
