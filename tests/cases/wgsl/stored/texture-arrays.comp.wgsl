// report: maps_0 is at @group(0) @binding(1): element 0 of @group(0) @binding(1)
// report: maps_0_sampler is at @group(0) @binding(501): the sampler of element 0 of @group(0) @binding(1)
// report: maps_1 is at @group(0) @binding(633): element 1 of @group(0) @binding(1)
// report: maps_1_sampler is at @group(0) @binding(133): the sampler of element 1 of @group(0) @binding(1)
// report: maps_2 is at @group(0) @binding(634): element 2 of @group(0) @binding(1)
// report: maps_2_sampler is at @group(0) @binding(134): the sampler of element 2 of @group(0) @binding(1)
// report: grid_0 is at @group(0) @binding(2): element 0 of @group(0) @binding(2)
// report: grid_1 is at @group(0) @binding(665): element 1 of @group(0) @binding(2)
// report: grid_2 is at @group(0) @binding(666): element 2 of @group(0) @binding(2)
// report: grid_3 is at @group(0) @binding(667): element 3 of @group(0) @binding(2)
// report: grid_4 is at @group(0) @binding(668): element 4 of @group(0) @binding(2)
// report: grid_5 is at @group(0) @binding(669): element 5 of @group(0) @binding(2)
struct Data {
    one: i32,
    two: i32,
    o: array<f32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var maps_0: texture_2d<f32>;
@group(0) @binding(501) var maps_0_sampler: sampler;
@group(0) @binding(633) var maps_1: texture_2d<f32>;
@group(0) @binding(133) var maps_1_sampler: sampler;
@group(0) @binding(634) var maps_2: texture_2d<f32>;
@group(0) @binding(134) var maps_2_sampler: sampler;
@group(0) @binding(2) var grid_0: texture_2d<f32>;
@group(0) @binding(665) var grid_1: texture_2d<f32>;
@group(0) @binding(666) var grid_2: texture_2d<f32>;
@group(0) @binding(667) var grid_3: texture_2d<f32>;
@group(0) @binding(668) var grid_4: texture_2d<f32>;
@group(0) @binding(669) var grid_5: texture_2d<f32>;
@group(0) @binding(3) var taps: sampler;

fn tap(map: texture_2d<f32>, map_sampler: sampler) -> f32 {
    return textureSampleLevel(map, map_sampler, vec2f(0.5), 0.0).w;
}

@compute @workgroup_size(1)
fn main() {
    var tmp1: f32;
    data.o[0] = tap(maps_0, maps_0_sampler);
    var tmp2: f32;
    switch data.one {
        case 0: {
            tmp2 = tap(maps_0, maps_0_sampler);
        }
        case 1: {
            tmp2 = tap(maps_1, maps_1_sampler);
        }
        default: {
            tmp2 = tap(maps_2, maps_2_sampler);
        }
    }
    data.o[1] = tmp2;
    let k = data.two;
    var tmp3: f32;
    switch k {
        case 0: {
            tmp3 = tap(maps_0, maps_0_sampler);
        }
        case 1: {
            tmp3 = tap(maps_1, maps_1_sampler);
        }
        default: {
            tmp3 = tap(maps_2, maps_2_sampler);
        }
    }
    data.o[2] = tmp3;
    for (var k_1 = 0; k_1 < 3; k_1++) {
        if k_1 == 0 {
            tmp1 = 0.0;
        } else {
            tmp1 = data.o[3];
        }
        let tmp4 = tmp1;
        var tmp5: vec4f;
        switch k_1 {
            case 0: {
                tmp5 = textureLoad(maps_0, vec2i(0), 0);
            }
            case 1: {
                tmp5 = textureLoad(maps_1, vec2i(0), 0);
            }
            default: {
                tmp5 = textureLoad(maps_2, vec2i(0), 0);
            }
        }
        data.o[3] = tmp4 + tmp5.w;
    }
    data.o[4] = textureSampleLevel(grid_3, taps, vec2f(0.5), 0.0).w;
    var tmp6: vec4f;
    switch u32(data.one) * 3u + u32(data.two) {
        case 0u: {
            tmp6 = textureSampleLevel(grid_0, taps, vec2f(0.5), 0.0);
        }
        case 1u: {
            tmp6 = textureSampleLevel(grid_1, taps, vec2f(0.5), 0.0);
        }
        case 2u: {
            tmp6 = textureSampleLevel(grid_2, taps, vec2f(0.5), 0.0);
        }
        case 3u: {
            tmp6 = textureSampleLevel(grid_3, taps, vec2f(0.5), 0.0);
        }
        case 4u: {
            tmp6 = textureSampleLevel(grid_4, taps, vec2f(0.5), 0.0);
        }
        default: {
            tmp6 = textureSampleLevel(grid_5, taps, vec2f(0.5), 0.0);
        }
    }
    data.o[5] = tmp6.w;
    var tmp7: vec4f;
    switch data.one {
        case 0: {
            tmp7 = textureSampleLevel(grid_0, taps, vec2f(0.5), 0.0);
        }
        case 1: {
            tmp7 = textureSampleLevel(grid_1, taps, vec2f(0.5), 0.0);
        }
        default: {
            tmp7 = textureSampleLevel(grid_2, taps, vec2f(0.5), 0.0);
        }
    }
    data.o[6] = tmp7.w;
}
