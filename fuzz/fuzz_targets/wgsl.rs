//! The WGSL reader.
#![no_main]

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

libfuzzer_sys::fuzz_target!(|input: &str| {
    tests::hostile::wgsl(input);
});
