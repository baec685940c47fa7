// With big = 2^24 and small = 1, (big + small) - big is 0, and TwoSum recovers the 1 that was lost.
//@ run
//@ input 16777216 1
//@ expect 0 1
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
void main() {
    float big = float(w[0]), small = float(w[1]);
    precise float sum = big + small;
    precise float back = sum - big;
    precise float error = (big - (sum - back)) + (small - back);
    w[0] = uint(back); w[1] = uint(error);
}
