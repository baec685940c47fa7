//! The parser of IR text.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    tests::hostile::ir_text(input);
});
