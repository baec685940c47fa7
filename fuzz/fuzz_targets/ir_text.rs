//! The parser of IR text.
#![no_main]

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

libfuzzer_sys::fuzz_target!(|input: &str| {
    tests::hostile::ir_text(input);
});
