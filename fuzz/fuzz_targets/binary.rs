//! The SPIR-V reader and the disassembler.
#![no_main]

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tests::hostile::binary(input);
});
