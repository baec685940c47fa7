//! Cooperative matrices, bfloat16, floats of 8 bits and partitioned subgroup operations.

mod checked;
mod encoded;
mod matrices;
mod partitions;
mod products;
mod transfers;

use ir_core::Module;
use ir_exec::{Bindings, CompileOptions, Resource};

use crate::programs;

const SUBGROUP_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

const BF16: &str = "spirv.type_float<16, BFloat16KHR>";
const E4M3: &str = "spirv.type_float<8, Float8E4M3EXT>";
const E5M2: &str = "spirv.type_float<8, Float8E5M2EXT>";

fn mix(i: u32) -> u32 {
    let x = i.wrapping_add(1).wrapping_mul(0x9E37_79B1);
    (x ^ x >> 15).wrapping_mul(0x85EB_CA6B) >> 8
}

/// The bytes of a scalar type.
fn size_of(ty: &str) -> usize {
    let digits = ty.chars().skip_while(|it| !it.is_ascii_digit());
    let bits = String::from_iter(digits.take_while(char::is_ascii_digit));
    bits.parse::<usize>().unwrap() / 8
}

fn to_bytes(ty: &str, numbers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let bytes = |it: u64| it.to_le_bytes().into_iter().take(size_of(ty));
    numbers.into_iter().flat_map(bytes).collect()
}

fn from_bytes(ty: &str, bytes: &[u8]) -> Vec<u64> {
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |all, &it| all << 8 | u64::from(it));
    bytes.chunks(size_of(ty)).map(number).collect()
}

/// Declares the buffer `%name` of a list of `ty`.
fn list(name: &str, binding: usize, ty: &str, stride: usize) -> String {
    format!(
        "!{name}_list = runtime_array<{ty}> @ArrayStride({stride})
         !{name}_block = struct @Block {{ values: !{name}_list @Offset(0) }}
         %{name}:ptr<StorageBuffer, !{name}_block> = var @DescriptorSet(0) @Binding({binding})\n"
    )
}

/// A matrix that a subgroup holds. Its use is 0 or 1 for a factor, and 2 for a sum.
fn matrix(component: &str, [rows, columns]: [usize; 2], usage: u32) -> String {
    format!("spirv.type_cooperative_matrix_khr<{component}, 3u, {rows}u, {columns}u, {usage}u>")
}

fn subgroups_of(size: u32) -> CompileOptions {
    CompileOptions::default().with_subgroup_size(size)
}

/// The buffers, from binding 0, after a run. Every back end must leave the same.
fn run(module: &Module, options: &CompileOptions, groups: u32, given: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut results = programs(module, options).into_iter().map(|program| {
        let mut buffers = given.to_vec();
        let bindings = (0..).zip(&mut buffers).fold(Bindings::new(), |all, it| {
            all.bind(0, it.0, Resource::buffer(it.1))
        });
        program.dispatch([groups, 1, 1], &bindings).unwrap();
        drop(bindings);
        buffers
    });
    let first = results.next().unwrap();
    assert!(results.all(|it| it == first), "they differ on {module}");
    first
}
