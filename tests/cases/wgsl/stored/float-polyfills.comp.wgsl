struct Data {
    v: vec4f,
    odd: vec4f,
    o: array<vec4f>,
}

struct ResType {
    member_0: vec4f,
    member_1: vec4f,
}

struct ResType_1 {
    member_0: vec4f,
    member_1: vec4i,
}

struct ResType_2 {
    member_0: f32,
    member_1: f32,
}

struct ResType_3 {
    member_0: f32,
    member_1: i32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<private> n: i32;

fn mod_vec4f(a: vec4f, b: vec4f) -> vec4f {
    return a - b * floor(a / b);
}

fn is_nan_vec4f(a: vec4f) -> vec4<bool> {
    return (bitcast<vec4u>(vec4f(a)) & vec4u(0x7fffffff)) > vec4u(0x7f800000);
}

fn is_inf_vec4f(a: vec4f) -> vec4<bool> {
    return (bitcast<vec4u>(vec4f(a)) & vec4u(0x7fffffff)) == vec4u(0x7f800000);
}

fn is_nan_f32(a: f32) -> bool {
    return (bitcast<u32>(f32(a)) & u32(0x7fffffff)) > u32(0x7f800000);
}

fn is_inf_f32(a: f32) -> bool {
    return (bitcast<u32>(f32(a)) & u32(0x7fffffff)) == u32(0x7f800000);
}

fn modf_vec4f(a: vec4f) -> ResType {
    let parts = modf(a);
    return ResType(parts.fract, parts.whole);
}

fn frexp_vec4f(a: vec4f) -> ResType_1 {
    let parts = frexp(a);
    return ResType_1(parts.fract, parts.exp);
}

fn modf_f32(a: f32) -> ResType_2 {
    let parts = modf(a);
    return ResType_2(parts.fract, parts.whole);
}

fn frexp_f32(a: f32) -> ResType_3 {
    let parts = frexp(a);
    return ResType_3(parts.fract, parts.exp);
}

fn inverse_mat2x2f(m: mat2x2f) -> mat2x2f {
    return mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1 / determinant(m));
}

fn inverse_mat3x3f(m: mat3x3f) -> mat3x3f {
    let rows = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(rows) * (1 / determinant(m));
}

fn inverse_mat4x4f(m: mat4x4f) -> mat4x4f {
    let a = m[0].xyz;
    let b = m[1].xyz;
    let c = m[2].xyz;
    let d = m[3].xyz;
    let s = cross(a, b);
    let t = cross(c, d);
    let u = a * m[1].w - b * m[0].w;
    let v = c * m[3].w - d * m[2].w;
    let rows = mat4x4f(
        vec4f(cross(b, v) + t * m[1].w, -dot(b, t)),
        vec4f(cross(v, a) - t * m[0].w, dot(a, t)),
        vec4f(cross(d, u) + s * m[3].w, -dot(d, s)),
        vec4f(cross(u, c) - s * m[2].w, dot(c, s)),
    );
    return transpose(rows) * (1 / (dot(s, v) + dot(t, u)));
}

fn outer_product_vec3f(a: vec3f, b: vec2<f32>) -> mat2x3f {
    return mat2x3f(a * b.x, a * b.y);
}

fn reflect_f32(i: f32, n: f32) -> f32 {
    return i - 2 * (n * i) * n;
}

fn refract_f32(i: f32, n: f32, eta: f32) -> f32 {
    return refract(vec2(i, 0), vec2(n, 0), eta).x;
}

fn face_forward_f32(n: f32, i: f32, r: f32) -> f32 {
    return select(-n, n, r * i < 0);
}

fn put(x: vec4f) {
    let tmp1 = n;
    n = tmp1 + 1;
    data.o[tmp1] = x;
}

fn put_1(m: mat4x4f) {
    for (var k = 0; k < 4; k++) {
        put(m[k]);
    }
}

@compute @workgroup_size(1)
fn main() {
    n = 0;
    put(mod_vec4f(data.v, vec4f(data.v.y)));
    put(mod_vec4f(data.v, -data.v.wzyx));
    put(select(vec4f(0.0), vec4f(1.0), is_nan_vec4f(data.odd)));
    put(select(vec4f(0.0), vec4f(1.0), is_inf_vec4f(data.odd)));
    put(vec4f(select(0.0, 1.0, is_nan_f32(data.v.x)), select(0.0, 1.0, is_inf_f32(data.odd.y)), 0.0, 0.0));
    let tmp1 = modf_vec4f(data.v);
    var whole = tmp1.member_1;
    put(tmp1.member_0);
    put(whole);
    let tmp2 = frexp_vec4f(data.v);
    var exponent = tmp2.member_1;
    put(tmp2.member_0);
    put(vec4f(exponent));
    put(ldexp(data.v, exponent));
    let tmp3 = modf_f32(data.v.x);
    whole.y = tmp3.member_1;
    let tmp4 = frexp_f32(data.v.w);
    let tmp5 = whole.y;
    exponent.z = tmp4.member_1;
    put(vec4f(tmp3.member_0, tmp5, tmp4.member_0, f32(exponent.z)));
    let tmp6 = data.v;
    let tmp7 = inverse_mat2x2f(mat2x2f(tmp6.xy, tmp6.zw));
    put_1(mat4x4f(
        vec4f(tmp7[0].x, tmp7[0].y, 0.0, 0.0),
        vec4f(tmp7[1].x, tmp7[1].y, 0.0, 0.0),
        vec4f(0.0, 0.0, 1.0, 0.0),
        vec4f(0.0, 0.0, 0.0, 1.0)
    ));
    let tmp8 = inverse_mat3x3f(mat3x3f(data.v.xyz, data.v.wxy, data.v.zwx));
    put_1(mat4x4f(
        vec4f(tmp8[0].x, tmp8[0].y, tmp8[0].z, 0.0),
        vec4f(tmp8[1].x, tmp8[1].y, tmp8[1].z, 0.0),
        vec4f(tmp8[2].x, tmp8[2].y, tmp8[2].z, 0.0),
        vec4f(0.0, 0.0, 0.0, 1.0)
    ));
    put_1(inverse_mat4x4f(mat4x4f(data.v, data.v.yxwz, data.v.zwyx * 2.0, data.v.wzxy + vec4f(1.0))));
    let tmp9 = outer_product_vec3f(data.v.xyz, data.v.zw);
    put_1(mat4x4f(
        vec4f(tmp9[0].x, tmp9[0].y, tmp9[0].z, 0.0),
        vec4f(tmp9[1].x, tmp9[1].y, tmp9[1].z, 0.0),
        vec4f(0.0, 0.0, 1.0, 0.0),
        vec4f(0.0, 0.0, 0.0, 1.0)
    ));
    let tmp10 = data.v;
    let tmp11 = mat2x2f(tmp10.xy, tmp10.zw);
    let tmp12 = data.v.wzyx;
    let tmp13 = mat2x2f(tmp12.xy, tmp12.zw);
    let tmp14 = mat2x2f(tmp11[0] * tmp13[0], tmp11[1] * tmp13[1]) * (1.0 / data.v.y);
    let tmp15 = data.v.x;
    let tmp16 = mat2x2f(vec2f(tmp15, 0.0), vec2f(0.0, tmp15));
    let tmp17 = mat2x2f(tmp14[0] - tmp16[0], tmp14[1] - tmp16[1]);
    put_1(mat4x4f(
        vec4f(tmp17[0].x, tmp17[0].y, 0.0, 0.0),
        vec4f(tmp17[1].x, tmp17[1].y, 0.0, 0.0),
        vec4f(0.0, 0.0, 1.0, 0.0),
        vec4f(0.0, 0.0, 0.0, 1.0)
    ));
    let tmp18 = data.v;
    let tmp19 = mat2x2f(tmp18.xy, tmp18.zw);
    let tmp20 = mat2x2f(-tmp19[0], -tmp19[1]);
    let tmp21 = data.v.yzwx;
    let tmp22 = mat2x2f(tmp21.xy, tmp21.zw);
    let tmp23 = mat2x2f(tmp20[0] / tmp22[0], tmp20[1] / tmp22[1]);
    put_1(mat4x4f(
        vec4f(tmp23[0].x, tmp23[0].y, 0.0, 0.0),
        vec4f(tmp23[1].x, tmp23[1].y, 0.0, 0.0),
        vec4f(0.0, 0.0, 1.0, 0.0),
        vec4f(0.0, 0.0, 0.0, 1.0)
    ));
    put(round(data.v));
    put(sign(data.v));
    put(fract(data.v));
    put(step(vec4f(0.3), data.v));
    put(smoothstep(vec4f(0.0), vec4f(3.0), data.v));
    put(mix(data.v, data.v.wzyx, vec4f(0.25)));
    put(smoothstep(vec4f(3.0), vec4f(0.0), data.v));
    put(clamp(data.v, vec4f(-1.0), vec4f(data.v.y)));
    put(atan2(data.v, data.v.yzwx) * 0.01);
    put(fma(data.v, data.v, data.v));
    put(vec4f(
        sign(data.v.x),
        reflect_f32(data.v.y, 1.0),
        refract_f32(0.5, -1.0, data.v.z),
        face_forward_f32(data.v.x, data.v.y, data.v.z)
    ));
    let tmp24 = data.v;
    put(vec4f(
        length(data.v.x), distance(data.v.x, data.v.y), data.v.x * data.v.y, determinant(mat2x2f(tmp24.xy, tmp24.zw))
    ));
    put(vec4f(unpack2x16float(pack2x16float(data.v.xy)), unpack2x16snorm(pack2x16snorm(data.v.xz))));
    put(unpack4x8unorm(pack4x8unorm(data.v)));
    put(
        vec4f(data.v.x - (data.v.y - data.v.z), data.v.x / (data.v.y / data.v.w), -(-data.v.x), -(data.v.x + data.v.y))
    );
}
