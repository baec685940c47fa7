struct Data {
    word: atomic<u32>,
    signed_word: atomic<i32>,
    sum: atomic<u32>,
    o: array<u32, 3>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<workgroup> lock: atomic<u32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    var expected: u32;
    if gl_LocalInvocationIndex == 0u {
        var tmp1: u32;
        loop {
            let tmp2 = atomicCompareExchangeWeak(&data.word, 4u, 1u);
            tmp1 = tmp2.old_value;
            if tmp2.exchanged || tmp1 != 4u { break; }
        }
        data.o[0] = tmp1;
        let tmp3 = atomicLoad(&data.word);
        let tmp4 = atomicLoad(&data.word) + 1u;
        var tmp5: u32;
        loop {
            let tmp6 = atomicCompareExchangeWeak(&data.word, tmp3, tmp4);
            tmp5 = tmp6.old_value;
            if tmp6.exchanged || tmp5 != tmp3 { break; }
        }
        data.o[1] = tmp5;
        atomicStore(&lock, 2u);
        var tmp7: u32;
        loop {
            let tmp8 = atomicCompareExchangeWeak(&lock, 2u, 8u);
            tmp7 = tmp8.old_value;
            if tmp8.exchanged || tmp7 != 2u { break; }
        }
        var tmp9: i32;
        loop {
            let tmp10 = atomicCompareExchangeWeak(&data.signed_word, -3, -4);
            tmp9 = tmp10.old_value;
            if tmp10.exchanged || tmp9 != -3 { break; }
        }
        data.o[2] = u32(tmp9) + atomicLoad(&lock);
    }
    var seen = 0u;
    loop {
        expected = seen;
        let tmp11 = expected;
        let tmp12 = bitcast<u32>(bitcast<f32>(expected) + 1.5);
        var tmp13: u32;
        loop {
            let tmp14 = atomicCompareExchangeWeak(&data.sum, tmp11, tmp12);
            tmp13 = tmp14.old_value;
            if tmp14.exchanged || tmp13 != tmp11 { break; }
        }
        seen = tmp13;
        if seen == expected {
            break;
        }
    }
}
