// Nesting an expression must not move a read past a write, nor one call past another.
//@ run
//@ input 1 2 3 4
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { int d[4]; int o[]; };
int counter = 0;
int next() { return ++counter; }
int bump(inout int x) { return x += 10; }
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
void both(out int a, out int b) { a = 1; b = 2; }
int clobber() { d[0] = 100; return 1; }
void main() {
    int x = d[0], i = 0;
    int a[4] = d;
    o[0] = counter + next() * 10 + counter * 100;
    o[1] = x + bump(x) + x;
    o[2] = d[0] + clobber() + d[0];
    o[3] = next() - next() * next();
    a[i++] = i; a[++i] += i; a[next() & 3] = next();
    swap(a[0], a[i]); swap(x, i); both(x, x);
    o[4] = a[0] + 10 * a[1] + 100 * a[2] + 1000 * a[3] + 10000 * x;
    o[5] = (d[1] > 5 && next() > 0) || next() > 0 ? next() : -next();
    ivec4 v = ivec4(next(), counter, next(), x);
    v.yx = v.xy; v[v.w] = v.x; bump(v.z); swap(v.x, v.w);
    o[6] = v.x + 100 * v.y + 10000 * v.z + 1000000 * v.w;
    int old = d[2]; d[2] = d[3]; d[3] = old;
    o[next()] = counter;
    o[7] = mix(next(), next(), next() > 0);
    o[8] = bitfieldInsert(next(), next(), 4, 4) + int(atomicAdd(d[1], d[1])) + d[1];
    for (int k = 0, last = -1; k < 3; last = k++) { int fresh; if (k == 0) fresh = 7; o[9] += k == 0 ? fresh : last; }
}
