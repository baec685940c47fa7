// report: maps_0 is at @group(0) @binding(1): element 0 of @group(0) @binding(1)
// report: maps_0_sampler is at @group(0) @binding(501): the sampler of element 0 of @group(0) @binding(1)
// report: maps_1 is at @group(0) @binding(4): element 1 of @group(0) @binding(1)
// report: maps_1_sampler is at @group(0) @binding(504): the sampler of element 1 of @group(0) @binding(1)
// report: maps_2 is at @group(0) @binding(5): element 2 of @group(0) @binding(1)
// report: maps_2_sampler is at @group(0) @binding(505): the sampler of element 2 of @group(0) @binding(1)
// report: grid_3 is at @group(0) @binding(8): element 3 of @group(0) @binding(2)
// report: grid_0 is at @group(0) @binding(2): element 0 of @group(0) @binding(2)
// report: grid_1 is at @group(0) @binding(6): element 1 of @group(0) @binding(2)
// report: grid_2 is at @group(0) @binding(7): element 2 of @group(0) @binding(2)
// report: grid_4 is at @group(0) @binding(9): element 4 of @group(0) @binding(2)
// report: grid_5 is at @group(0) @binding(10): element 5 of @group(0) @binding(2)
struct Data {
    one: i32,
    two: i32,
    o: array<f32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(3) var taps: sampler;
@group(0) @binding(1) var maps_0: texture_2d<f32>;
@group(0) @binding(501) var maps_0_sampler: sampler;
@group(0) @binding(4) var maps_1: texture_2d<f32>;
@group(0) @binding(504) var maps_1_sampler: sampler;
@group(0) @binding(5) var maps_2: texture_2d<f32>;
@group(0) @binding(505) var maps_2_sampler: sampler;
@group(0) @binding(8) var grid_3: texture_2d<f32>;
@group(0) @binding(2) var grid_0: texture_2d<f32>;
@group(0) @binding(6) var grid_1: texture_2d<f32>;
@group(0) @binding(7) var grid_2: texture_2d<f32>;
@group(0) @binding(9) var grid_4: texture_2d<f32>;
@group(0) @binding(10) var grid_5: texture_2d<f32>;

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
    var tmp3: f32;
    switch data.two {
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
    for (var k = 0; k < 3; k++) {
        if k == 0 {
            tmp1 = 0.0;
        } else {
            tmp1 = data.o[3];
        }
        let tmp4 = tmp1;
        var tmp5: vec4f;
        switch k {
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
