// After a kill in a callee nothing more is stored, and a loop that only the kill ends does not spin.
//@ run
//@ input 0 0 0 0 0 0
//@ expect 1 2 3 4 5 6
#version 450
layout(location = 0) flat in uint index;
layout(binding = 0, std430) buffer Out { uint o[]; };
uint step_or_kill(uint round) { if (round >= index % 64u) discard; return 1u; }
uint through(uint round) { return step_or_kill(round) * 1u; }
void main() {
    if (index >= 6u) return;
    if (index % 2u == 0u) {
        for (uint round = 0u;; round += through(round)) o[index]++;
    }
    uint round = 0u;
    while (round < 100u) { o[index]++; round += through(round); }
    o[index] = 99u;
}
