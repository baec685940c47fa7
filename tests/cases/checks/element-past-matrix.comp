// A loop goes one past the elements that an invocation holds of a cooperative matrix.
// workgroups: 1
// Finds: out-of-bounds
// Says: index 8 is outside `sums`, whose length is 8
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    coopmat<uint, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> sums;
    for (int i = 0; i <= sums.length(); i++) sums[i] = i; // here
    coopMatStore(sums, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
