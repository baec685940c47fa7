//! Help for names that are right in GLSL, HLSL or naga's WGSL.

/// What to write for a name that nothing declares, if WGSL's own is not close to it.
pub(super) fn help_for(name: &str) -> Option<String> {
    let help = match name {
        "handle" => "a texture or a sampler is a `var` with no address space",
        "void" => "a function that returns nothing has no `->`",
        "mul" => "matrices multiply with `*`",
        "fmod" => "write `%`",
        "floatBitsToInt" | "floatBitsToUint" | "intBitsToFloat" | "uintBitsToFloat" | "asint"
        | "asuint" | "asfloat" => "bits change their type as in `bitcast<u32>(x)`",
        _ if name.starts_with("gl_") => {
            "a builtin value is a parameter or a result, as in `@builtin(position) at: vec4f`"
        }
        _ => return Some(format!("WGSL calls it `{}`", own_name(name)?)),
    };
    Some(help.into())
}

fn own_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "float" => "f32",
        "half" => "f16",
        "int" => "i32",
        "uint" => "u32",
        "float2" => "vec2f",
        "float3" => "vec3f",
        "float4" => "vec4f",
        "mat2" | "float2x2" => "mat2x2f",
        "mat3" | "float3x3" => "mat3x3f",
        "mat4" | "float4x4" => "mat4x4f",
        "ivec2" | "int2" => "vec2i",
        "ivec3" | "int3" => "vec3i",
        "ivec4" | "int4" => "vec4i",
        "uvec2" | "uint2" => "vec2u",
        "uvec3" | "uint3" => "vec3u",
        "uvec4" | "uint4" => "vec4u",
        "push_constant" => "immediate",
        "frac" => "fract",
        "lerp" => "mix",
        "rsqrt" => "inverseSqrt",
        "dFdx" | "ddx" => "dpdx",
        "dFdy" | "ddy" => "dpdy",
        "texture" => "textureSample",
        "textureLod" => "textureSampleLevel",
        "texelFetch" | "imageLoad" => "textureLoad",
        "imageStore" => "textureStore",
        "barrier" => "workgroupBarrier",
        _ => return None,
    })
}
