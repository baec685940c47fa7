// warning: a subpass input is now a texture: bind the attachment as one (OpImageRead in function "main")
@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var ids: texture_multisampled_2d<u32>;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var shade: vec4f;
    shade = textureLoad(albedo, vec2i(position.xy), 0) + vec4f(textureLoad(ids, vec2i(position.xy), 1));
    return shade;
}
