struct Bone {
    pose: mat4x3f,
    weight: f32,
    narrow: array<mat2x3f, 2>,
}

struct Bone_1 {
    pose: mat4x3f,
    weight: f32,
    narrow: array<mat2x3f, 2>,
}

struct Bone_2 {
    pose: mat3x4f,
    weight: f32,
    narrow: array<mat3x2f, 2>,
}

struct Out {
    i: i32,
    j: i32,
    o: array<vec4f, 16>,
    plain: Bone_1,
    rows: Bone_2,
}

struct Padded {
    @size(16) value: vec2f,
}

struct Bone_3 {
    pose: mat3x4f,
    @size(16) weight: f32,
    narrow: array<array<Padded, 3>, 2>,
}

struct In {
    view: mat4x4f,
    wide: mat2x3f,
    tall: array<Padded, 4>,
    bones: array<Bone_3, 3>,
    small: array<Padded, 2>,
}

struct Bone_4 {
    pose: mat4x3f,
    weight: f32,
    narrow: array<mat2x3f, 2>,
}

struct Both {
    square: mat3x3f,
    flat_ones: array<mat2x4f, 2>,
    other: mat2x2f,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(1) var<uniform> in: In;
@group(0) @binding(2) var<storage, read_write> both: Both;

@compute @workgroup_size(1)
fn main() {
    var bone: Bone;
    out.o[0] = transpose(in.view) * vec4f(1.0, 2.0, 3.0, 4.0);
    out.o[1] = vec4f(1.0, 2.0, 3.0, 4.0) * transpose(in.view);
    let tmp1 = out.j;
    out.o[2] = vec4f(in.view[0][tmp1], in.view[1][tmp1], in.view[2][tmp1], in.view[3][tmp1]);
    let tmp2 = out.j;
    out.o[3] = vec4f(vec2f(in.wide[0][tmp2], in.wide[1][tmp2]), in.wide[out.i][out.i], in.view[out.j][out.i]);
    let tmp3 = out.i;
    out.o[4] = vec4f(in.tall[0].value[tmp3], in.tall[1].value[tmp3], in.tall[2].value[tmp3], in.tall[3].value[tmp3]);
    let tmp4 = transpose(in.bones[out.j].pose) * vec4f(1.0, 2.0, 3.0, 4.0);
    out.o[5].x = tmp4.x;
    out.o[5].y = tmp4.y;
    out.o[5].z = tmp4.z;
    let tmp5 = out.i;
    let tmp6 = out.i;
    let tmp7 = out.i;
    out.o[6] = vec4f(
        vec3f(
            in.bones[tmp6].narrow[tmp7][0].value[tmp5],
            in.bones[tmp6].narrow[tmp7][1].value[tmp5],
            in.bones[tmp6].narrow[tmp7][2].value[tmp5]
        ),
        in.small[1].value.x
    );
    let tmp8 = out.i;
    let tmp9 = Bone_4(
        transpose(in.bones[tmp8].pose),
        in.bones[tmp8].weight,
        array<mat2x3f, 2>(
            mat2x3f(
                vec3f(
                    in.bones[tmp8].narrow[0][0].value.x,
                    in.bones[tmp8].narrow[0][1].value.x,
                    in.bones[tmp8].narrow[0][2].value.x
                ),
                vec3f(
                    in.bones[tmp8].narrow[0][0].value.y,
                    in.bones[tmp8].narrow[0][1].value.y,
                    in.bones[tmp8].narrow[0][2].value.y
                )
            ),
            mat2x3f(
                vec3f(
                    in.bones[tmp8].narrow[1][0].value.x,
                    in.bones[tmp8].narrow[1][1].value.x,
                    in.bones[tmp8].narrow[1][2].value.x
                ),
                vec3f(
                    in.bones[tmp8].narrow[1][0].value.y,
                    in.bones[tmp8].narrow[1][1].value.y,
                    in.bones[tmp8].narrow[1][2].value.y
                )
            )
        )
    );
    bone.pose = tmp9.pose;
    bone.weight = tmp9.weight;
    bone.narrow[0] = tmp9.narrow[0];
    bone.narrow[1] = tmp9.narrow[1];
    out.o[7] = vec4f(bone.pose[out.j], bone.narrow[1][0].z);
    let tmp10 = out.j;
    let tmp11 = Bone_4(
        transpose(in.bones[tmp10].pose),
        in.bones[tmp10].weight,
        array<mat2x3f, 2>(
            mat2x3f(
                vec3f(
                    in.bones[tmp10].narrow[0][0].value.x,
                    in.bones[tmp10].narrow[0][1].value.x,
                    in.bones[tmp10].narrow[0][2].value.x
                ),
                vec3f(
                    in.bones[tmp10].narrow[0][0].value.y,
                    in.bones[tmp10].narrow[0][1].value.y,
                    in.bones[tmp10].narrow[0][2].value.y
                )
            ),
            mat2x3f(
                vec3f(
                    in.bones[tmp10].narrow[1][0].value.x,
                    in.bones[tmp10].narrow[1][1].value.x,
                    in.bones[tmp10].narrow[1][2].value.x
                ),
                vec3f(
                    in.bones[tmp10].narrow[1][0].value.y,
                    in.bones[tmp10].narrow[1][1].value.y,
                    in.bones[tmp10].narrow[1][2].value.y
                )
            )
        )
    );
    out.plain.pose = tmp11.pose;
    out.plain.weight = tmp11.weight;
    out.plain.narrow[0] = tmp11.narrow[0];
    out.plain.narrow[1] = tmp11.narrow[1];
    let tmp12 = bone;
    out.rows.pose = transpose(tmp12.pose);
    out.rows.weight = tmp12.weight;
    out.rows.narrow[0] = transpose(tmp12.narrow[0]);
    out.rows.narrow[1] = transpose(tmp12.narrow[1]);
    let tmp13 = out.i;
    both.square[0][tmp13] = vec3f(-1.0, -2.0, -3.0).x;
    both.square[1][tmp13] = vec3f(-1.0, -2.0, -3.0).y;
    both.square[2][tmp13] = vec3f(-1.0, -2.0, -3.0).z;
    both.square[out.i][out.j] = -4.0;
    both.square[2].x = vec2f(-5.0, -6.0).x;
    both.square[0].x = vec2f(-5.0, -6.0).y;
    let tmp14 = transpose(mat2x4f(
        vec4f(in.tall[0].value.x, in.tall[1].value.x, in.tall[2].value.x, in.tall[3].value.x),
        vec4f(in.tall[0].value.y, in.tall[1].value.y, in.tall[2].value.y, in.tall[3].value.y)
    ));
    both.flat_ones[out.i] = transpose(mat4x2f(tmp14[0], tmp14[1], tmp14[2], tmp14[3]));
    let tmp15 = out.j;
    let tmp16 = vec2f(both.flat_ones[0][0][tmp15], both.flat_ones[0][1][tmp15]) * 2.0;
    both.flat_ones[0][0][tmp15] = tmp16.x;
    both.flat_ones[0][1][tmp15] = tmp16.y;
    let tmp17 = transpose(both.square);
    both.other = mat2x2f(
        vec2f(in.small[0].value.x, in.small[1].value.x), vec2f(in.small[0].value.y, in.small[1].value.y)
    )
        * mat2x2f(tmp17[0].xy, tmp17[1].xy);
}
