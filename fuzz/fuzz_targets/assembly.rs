//! The assembler.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    tests::hostile::assembly(input);
});
