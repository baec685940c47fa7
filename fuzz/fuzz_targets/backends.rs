//! The executor's back ends against one another, with guard pages.
#![no_main]

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tests::hostile::backends(input);
});
