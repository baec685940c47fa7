//! The SPIR-V reader and the disassembler.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tests::hostile::binary(input);
});
