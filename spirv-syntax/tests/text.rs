//! The assembler and the disassembler, through the public interface.

use spirv_syntax::binary::{Header, Instructions};
use spirv_syntax::{
    AssembleOptions, Version, assemble, assemble_with, assemble_with_map, disassemble,
};

/// One of everything that has a spelling of its own.
const SAMPLE: &str = r#"; Version: 1.4
OpCapability Shader ; a comment
%glsl = OpExtInstImport "GLSL.std.450"
%mine = OpExtInstImport "NonSemantic.Mine"
OpEntryPoint Fragment %main "m\"a;i\\n" %v
%file = OpString "two
lines, é"
%latin1 = OpString !0x000000e9
OpName %main "main(vf3;"
OpName %v "main"
OpName %u8 "7"
OpDecorate %v BuiltIn FragCoord
OpDecorate %v LinkageAttributes !0x1b !0
%u8 = OpTypeInt 8 0
%i16 = OpTypeInt 16 1
%i64 = OpTypeInt 64 1
%f16 = OpTypeFloat 16
%f64 = OpTypeFloat 64
%e4m3 = OpTypeFloat 8 Float8E4M3EXT
%e8m0 = OpTypeFloat 8 Float8UnsignedE8M0EXT
%mx = OpTypeFloat 8 MXInt8EXT
%scale = OpConstant %e8m0 0x1p-127
%fixed = OpConstant %mx -1.5
%image = OpTypeImage %f16 2D 0 0 0 1 Unknown
%a = OpConstant %i16 -2
%b = OpConstant %i64 -9223372036854775808
%c = OpConstant %f16 0x1.804p+16
%d = OpConstant %f64 -0x1p-1074
%e = OpConstant %e4m3 0.5
%unextended = OpConstant %u8 !0x100
%f = OpSpecConstantOp %i16 CompositeExtract %v 1 2
%g = OpExtInst %f16 %glsl FAbs %c
%h = OpExtInst %f16 %mine 77 %c %d
%i = OpLoad %i64 %v MakePointerVisible|Aligned 8 %a
OpSwitch %i %default -1 %one 0x100000000 %two
"#;

/// The words after the first of the last instruction.
fn last_words(text: &str) -> Vec<u32> {
    let words = assemble(text).unwrap();
    let last = Instructions::new(&words).last().unwrap().unwrap();
    last.words.to_vec()
}

fn error(text: &str) -> String {
    assemble(text).unwrap_err().to_string()
}

#[test]
fn disassembling_and_assembling_gives_the_same_words() {
    let words = assemble(SAMPLE).unwrap();
    let text = disassemble(&words).unwrap();
    assert_eq!(assemble(&text).unwrap(), words);
    assert!(!text.contains('\x1b'));
    assert!(text.contains("%i16_n2 = OpConstant %i16 -2\n"), "{text}");

    let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(disassemble(&swapped).unwrap(), text);
}

#[test]
fn integers_follow_their_type() {
    let constant = |ty, value| {
        let words = assemble(&format!("%t = OpTypeInt {ty} %c = OpConstant %t {value}"));
        words.ok().map(|words| words[Header::WORDS + 7..].to_vec())
    };
    assert_eq!(constant("16 1", "0xffff"), Some(vec![u32::MAX]));
    assert_eq!(constant("16 0", "0xffff"), Some(vec![0xffff]));
    assert_eq!(constant("16 1", "-32768"), Some(vec![0xffff_8000]));
    assert_eq!(constant("32 0", "010"), Some(vec![8]));
    assert_eq!(constant("64 1", "-2"), Some(vec![u32::MAX - 1, u32::MAX]));
    for (ty, value) in [
        ("16 1", "32768"),
        ("16 0", "-1"),
        ("8 0", "256"),
        ("32 0", "1.0"),
    ] {
        assert_eq!(constant(ty, value), None, "{value} as {ty}");
    }
}

#[test]
fn microscaling_literals_must_be_exact() {
    let constant = |ty, value| format!("%t = OpTypeFloat 8 {ty} %c = OpConstant %t {value}");
    assert_eq!(last_words(&constant("Float8UnsignedE8M0EXT", "2"))[2], 0x80);
    assert_eq!(last_words(&constant("MXInt8EXT", "-1"))[2], 0xc0);
    assert!(assemble(&constant("MXInt8EXT", "0.3")).is_err());
}

#[test]
fn switch_cases_are_as_wide_as_the_selector() {
    let switch = |width| format!("%t = OpTypeInt {width} 0 %v = OpUndef %t OpSwitch %v %d 5 %c");
    assert_eq!(last_words(&switch(32)), [2, 3, 5, 4]);
    assert_eq!(last_words(&switch(64)), [2, 3, 5, 0, 4]);
}

#[test]
fn immediates_leave_the_grammar() {
    assert_eq!(
        last_words("OpCapability !999 -1 1.0 %a \"a\""),
        [999, u32::MAX, 0x3f80_0000, 1, 97]
    );
    assert_eq!(last_words("%r = OpUndef !7 8"), [7, 1, 8]);
    assert_eq!(last_words("OpNop !0x00020011 1"), [1]);
}

#[test]
fn ids_are_numbered_by_first_appearance_unless_preserved() {
    let text = "%7 = OpIAdd %x %1 %01";
    assert_eq!(last_words(text), [1, 2, 3, 4]);
    let options = AssembleOptions::default().with_preserved_numeric_ids();
    let words = assemble_with(text, &options).unwrap();
    assert_eq!(words[Header::WORDS + 1..], [2, 7, 1, 3]);
    assert_eq!(Header::parse(&words).unwrap().bound, 8);
}

#[test]
fn the_version_comes_from_the_option_then_the_comment() {
    let version = |text, options| Version::from_word(assemble_with(text, &options).unwrap()[1]);
    let default = AssembleOptions::default;
    assert_eq!(version(SAMPLE, default()), Version::V1_4);
    assert_eq!(
        version(SAMPLE, default().with_version(Version::V1_1)),
        Version::V1_1
    );
    assert_eq!(
        version("%s = OpString \"\n; Version: 1.0\"", default()),
        Version::V1_6
    );
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let clean = assemble(SAMPLE);
    assert_eq!(assemble(&SAMPLE.replace('\n', "\r\n")), clean);
    assert_eq!(assemble(&SAMPLE.replace(" = ", "\t=\t")), clean);
    assert_eq!(assemble(&format!("\u{feff}{}", SAMPLE.trim_end())), clean);
    // Where the file's own lines end in LF, a CR in a string is meant.
    assert_eq!(last_words("\nOpExtension \"\r\n\""), [0x0a0d]);
}

#[test]
fn errors_say_what_and_where() {
    let cases = [
        ("OpNop\n  OpNope", "2:3: unknown opcode `OpNope`"),
        ("OpCapability Shadr", "1:14: unknown Capability `Shadr`"),
        (
            "OpName %é",
            "1:8: expected an id of ASCII letters, digits and `_`, found `%é`",
        ),
        (
            "OpStore %a\nOpNop",
            "1:9: `OpStore` has too few operands: expected an id",
        ),
        (
            "OpReturn %a",
            "1:10: too many operands for `OpReturn`: found `%a`",
        ),
        (
            "OpReturn\nreturn",
            "2:1: expected an instruction, found `return`",
        ),
        (
            "\x1b[1mOpNop",
            "1:1: expected an instruction, found `\\u{1b}[1mOpNop`",
        ),
        ("%a = OpNop", "1:1: `OpNop` has no result"),
        (
            "OpLabel",
            "1:1: `OpLabel` needs a result, as in `%name = OpLabel`",
        ),
        (
            "%a =",
            "1:5: expected an instruction, found the end of the text",
        ),
        ("OpExtension \"a\\\"", "1:13: this string does not end"),
        (
            "%t = OpTypeInt 3x 0",
            "1:16: `3x` is not a valid 32-bit unsigned integer",
        ),
        (
            "; Version: 1.9",
            "1:12: expected a SPIR-V version from 1.0 to 1.6",
        ),
    ];
    for (text, message) in cases {
        assert_eq!(error(text), message);
    }
    let long = format!("OpExtension \"{}\"", "a".repeat(4 * 65_534));
    assert_eq!(
        error(&long),
        "1:1: `OpExtension` has 65536 words; the limit is 65535"
    );
}

#[test]
fn the_source_map_leads_back_to_the_text() {
    let text = "OpNop\n%t = OpTypeInt 32 0 ; int\nOpNop";
    let (_, map) = assemble_with_map(text, &AssembleOptions::default()).unwrap();
    assert_eq!(
        &text[map.instruction_span(7).unwrap()],
        "%t = OpTypeInt 32 0"
    );
    assert_eq!(map.instruction_span(2), None);
    assert_eq!(map.id_name(1), Some("t"));
}

#[test]
fn damaged_text_gives_words_or_an_error_within_the_text() {
    for (at, old) in SAMPLE.char_indices() {
        for new in ["", "\"", "\\", "%", "!", "=", " ", "é", "-", "9", "|"] {
            let text = format!("{}{new}{}", &SAMPLE[..at], &SAMPLE[at + old.len_utf8()..]);
            if let Err(error) = assemble(&text) {
                assert!(text.get(error.span()).is_some());
            }
        }
    }
}

#[test]
fn whatever_disassembles_also_assembles() {
    let words = assemble(SAMPLE).unwrap();
    let options = AssembleOptions::default().with_preserved_numeric_ids();
    for at in Header::WORDS..words.len() {
        for bit in 0..32 {
            let mut damaged = words.clone();
            damaged[at] ^= 1 << bit;
            let Ok(text) = disassemble(&damaged) else {
                continue;
            };
            let again = assemble_with(&text, &options).unwrap_or_else(|e| panic!("{e}\n{text}"));
            assert_eq!(again.len(), damaged.len(), "{text}");
        }
    }
}
