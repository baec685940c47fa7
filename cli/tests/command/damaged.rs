//! SPIR-V in the forms that other tools leave it in. Each refusal names the cause.

use crate::{EXAMPLE, Sandbox};

#[test]
fn bytes_around_a_binary_are_named() {
    let sandbox = Sandbox::new();
    let binary = sandbox.binary("a.spvasm");
    let length = format!("first {} of", binary.len());
    let tails: [(&[u8], &str); 7] = [
        (b"\n", "trailing newline"),
        (b"\r\n", "trailing newline"),
        (b"\r\n\r\n", "trailing newline"),
        (&[0], "padding"),
        (&[0; 4], "padding"),
        (&[0; 4_096], "padding"),
        (&[0xff; 16], "padding"),
    ];
    for (tail, cause) in tails {
        sandbox.write("b.spv", [&binary, tail].concat());
        sandbox.fails("validate b.spv", 1, &["b.spv", cause, &length]);
    }
    sandbox.write("b.spv", [b"\xef\xbb\xbf", &binary[..]].concat());
    sandbox.fails("validate b.spv", 1, &["starts only at byte 3"]);
}

#[test]
fn a_binary_that_is_cut_short_is_never_taken_for_a_padded_one() {
    let sandbox = Sandbox::new();
    let binary = sandbox.binary("a.spvasm");
    for length in 4..binary.len() {
        sandbox.write(&format!("cut/{length}.spv"), &binary[..length]);
    }
    let errors = sandbox.run("validate cut", &[]).stderr;
    assert!(
        errors.contains("cut short") && !errors.contains("followed by"),
        "{errors}"
    );
}

#[test]
fn spirv_that_is_spelled_as_numbers_is_named() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        (
            "a.h",
            "\t// 1116.1.0\n#pragma once\nconst uint32_t code[] = {\n\t0x07230203,0x00010000,",
        ),
        ("a.frag.inc", "{0x07230203,0x00010000}"),
        ("b.spv", "0x07230203,0x00010000,\n"),
        (
            "shader.c",
            "unsigned char shader_spv[] = {\n  0x03, 0x02, 0x23, 0x07, 0x00,",
        ),
        (
            "a.frag",
            "static const unsigned code[] = { 119734787u, 65536u };",
        ),
    ] {
        sandbox.write(name, text);
        sandbox.fails(&format!("validate {name}"), 1, &[name, "C array of words"]);
    }
}

#[test]
fn coloured_disassembly_is_named() {
    let sandbox = Sandbox::new();
    let header = format!("\x1b[1;30m; SPIR-V\n\x1b[0m{EXAMPLE}");
    let ids = EXAMPLE.replace("%main", "\x1b[33m%main\x1b[0m");
    for (name, text) in [
        ("b.spvasm", &header),
        ("b.txt", &header),
        ("c.spvasm", &ids),
    ] {
        sandbox.write(name, text);
        sandbox.fails(
            &format!("validate {name}"),
            1,
            &[name, "colour codes", "--no-color"],
        );
    }
    sandbox.write("d.spvasm", format!("; \x1b[1m in a comment\n{EXAMPLE}"));
    sandbox.succeeds("validate d.spvasm");
}
