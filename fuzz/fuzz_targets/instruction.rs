//! One instruction of any opcode, with operands of any type, through every consumer.
#![no_main]

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tests::hostile::instruction(input);
});
