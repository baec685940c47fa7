// Divides the least integer by -1.
// workgroups: 1
// Finds: undefined-result
// Says: the least integer by -1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    data[2] = uint(int(data[1] << 31) / -int(data[1])); // here
}
