struct Data {
    a: i32,
    b: i32,
    low: i32,
    last: i32,
    all: i32,
    zero: i32,
    ones: i32,
    bits: u32,
    o: array<i32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<private> n: i32;

fn mod_i32(a: i32, b: i32) -> i32 {
    let rest = i32(u32(abs(a)) % u32(abs(b)));
    let size = select(rest, abs(b) - rest, ((a ^ b) < i32(0)) & (rest != i32(0)));
    return select(size, -size, b < i32(0));
}

fn put(x: i32) {
    let tmp1 = n;
    n = tmp1 + 1;
    data.o[tmp1] = x;
}

fn put_1(x: u32) {
    put(i32(x));
}

fn put_2(v: vec2i) {
    put(v.x);
    put(v.y);
}

fn put_3(v: vec2u) {
    put_2(vec2i(v));
}

@compute @workgroup_size(1)
fn main() {
    n = 0;
    put(data.a / data.b);
    put(mod_i32(-data.a, data.b));
    put_1(u32(data.a) / u32(data.b));
    put_1(u32(data.a) % u32(data.b));
    put(-data.low);
    put(abs(data.low));
    put(-(-data.a));
    put(data.a - (data.b - data.last));
    put(data.a / (data.b * 2));
    put(data.a * -1);
    put(data.a - -3);
    put(data.low - 1);
    put(data.a + -2147483648);
    put(data.a >> u32(data.b));
    put_1(u32(data.a) >> u32(data.b));
    put(data.b << u32(data.last));
    put_2(vec2i(data.a, data.b) << vec2u(1u));
    put_3(vec2u(data.bits) >> vec2u(vec2i(data.b, data.last)));
    put((data.a & data.b) | ((data.last ^ data.ones) & ~data.a));
    put(data.a << u32(data.b + 1));
    put((data.a << u32(data.b)) + 1);
    put(1 << u32(data.last));
    put(-1 >> u32(data.b));
    put(sign(data.a));
    put(firstLeadingBit(data.a));
    put(i32(firstLeadingBit(u32(data.a))));
    put_2(firstLeadingBit(vec2i(data.zero, data.ones)));
    put_2(vec2i(firstTrailingBit(vec2u(u32(data.zero), u32(data.low)))));
    put(countOneBits(data.a));
    put_1(reverseBits(data.bits));
    put(extractBits(data.a, 1u, u32(data.b)));
    put_1(extractBits(data.bits, u32(data.zero), u32(data.all)));
    put(extractBits(data.a, u32(data.all), u32(data.zero)));
    put_2(insertBits(vec2i(data.a), vec2i(data.b), 4u, 8u));
    put_1(insertBits(data.bits, 0u, u32(data.zero), u32(data.all)));
    put(min(data.a, data.b));
    put_1(min(u32(data.a), data.bits));
    put_2(clamp(vec2i(data.a, data.last), vec2i(-2), vec2i(data.b)));
    put_2(select(vec2i(data.a), vec2i(data.b), vec2<bool>((data.a < data.b), data.a > data.b)));
    put(select(0, 1, u32(data.a) < data.bits));
    put_2(select(vec2i(0), vec2i(1), vec2<bool>(data.a != 0, data.zero != 0)));
    put(i32(f32(data.a) / 2.0));
    put_1(u32(f32(data.bits >> 8u)));
}
