//! WGSL as input.

use crate::{EXAMPLE, Sandbox};

const HISTOGRAM: &str = include_str!("../../../examples/histogram.wgsl");

/// Stores an override of each type.
const OVERRIDES: &str = "
override on = false;
override count = 1i;
@id(7) override gain = 1f;
override unset: u32;
struct Out { on: u32, count: i32, gain: f32 }
@group(0) @binding(0) var<storage, read_write> out: Out;
@compute @workgroup_size(1) fn main() { out = Out(u32(on), 12 / count, gain); }
@fragment fn shade() -> @location(0) vec4f { return vec4f(f32(unset)); }
";

fn with(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, text);
    sandbox
}

fn compact(json: String) -> String {
    json.split_whitespace().collect()
}

#[test]
fn the_output_is_the_same_however_the_text_is_saved_and_wherever_it_lies() {
    let sandbox = with("h.wgsl", HISTOGRAM);
    let clean = sandbox.binary("h.wgsl");
    let marked = format!("\u{feff}{}", HISTOGRAM.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(bytes));
    for bytes in [
        marked.clone().into_bytes(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ] {
        sandbox.write("deep/h.wgsl", bytes);
        assert!(sandbox.binary("deep/h.wgsl") == clean);
    }
    let text = sandbox.prints("convert h.wgsl --to spvasm");
    assert!(text.contains("OpString \"h.wgsl\"") && text.contains("OpLine"));
    assert!(!text.contains("Counts how many"));
}

#[test]
fn wgsl_is_known_by_what_it_holds() {
    let sandbox = Sandbox::new();
    for text in [
        HISTOGRAM,
        "// gl_FragCoord, void main, float4\nconst magic = 0x07230203;",
        "/* a /* b */ c */ struct S { a: i32 }",
        "// nothing yet",
    ] {
        let outcome = sandbox.run("convert - --to spv", text.as_bytes());
        assert_eq!(outcome.status, Some(0), "{text}: {}", outcome.stderr);
    }
    for text in ["", "; fn f() {}", EXAMPLE] {
        sandbox.write("named.wgsl", text);
        sandbox.succeeds("validate named.wgsl");
    }
    for (text, part) in [
        ("struct S { float4 a : SV_Position; };", "HLSL"),
        ("#import a::b\nfn f() {}", "`#import` is for a preprocessor"),
        ("import a::b;", "`import` is for a preprocessor"),
    ] {
        sandbox.write("text", text);
        sandbox.fails("validate text", 1, &[part]);
    }
}

#[test]
fn all_errors_and_warnings_are_shown_with_their_lines() {
    let sandbox = with("bad.wgsl", "fn f() {\n  let a = b;\n  let c: u32 = 1f;\n}");
    let parts = ["--> bad.wgsl:2:11", "2 |   let a = b;", "--> bad.wgsl:3:"];
    sandbox.fails("convert bad.wgsl -o bad.spv", 1, &parts);
    assert!(!sandbox.path("bad.spv").exists());

    sandbox.write(
        "w.wgsl",
        format!("diagnostic(off, no_such_rule);\n{HISTOGRAM}"),
    );
    for call in ["validate", "convert", "reflect", "verify w.wgsl"] {
        let stderr = sandbox.succeeds(&format!("{call} w.wgsl")).stderr;
        assert!(
            stderr.starts_with("warning: ") && stderr.contains("w.wgsl:1:17"),
            "{stderr}"
        );
    }
}

#[test]
fn a_folder_gives_its_wgsl_only_if_it_has_nothing_else_or_a_flag_asks() {
    let sandbox = with("in/sub/h.wgsl", HISTOGRAM);
    sandbox.succeeds("convert in --to spv --out-dir alone");
    assert_eq!(sandbox.files("alone"), ["sub/h.spv"]);
    sandbox.write("in/a.spvasm", EXAMPLE);
    sandbox.succeeds("convert in --to spv --out-dir mixed");
    assert_eq!(sandbox.files("mixed"), ["a.spv"]);
    sandbox.succeeds("convert in --to spv --out-dir all --include-wgsl");
    assert_eq!(sandbox.files("all"), ["a.spv", "sub/h.spv"]);
    assert_eq!(
        sandbox.succeeds("validate in --include-wgsl").stderr,
        "2 files valid\n"
    );
}

#[test]
fn no_output_replaces_a_source() {
    let sandbox = with("in/h.wgsl", HISTOGRAM);
    sandbox.write("h.spvasm", EXAMPLE);
    for call in [
        "in/h.wgsl -O -o in/../in/h.wgsl",
        "in/h.wgsl --link -o in/h.wgsl",
        "in --to wgsl --out-dir in",
        "h.spvasm ./in/h.wgsl --to wgsl --out-dir in",
    ] {
        sandbox.fails(&format!("convert {call}"), 1, &["would replace"]);
    }
    let run = "run in/h.wgsl --buffer samples=[0] --buffer bins=zeros:32 --save bins=in/h.wgsl";
    sandbox.fails(run, 1, &["would replace"]);
    // Once its output lies beside it, the folder's search passes over the source.
    sandbox.succeeds("convert in --to spv --out-dir in");
    assert!(
        sandbox
            .succeeds("validate in")
            .stderr
            .contains("`--include-wgsl`")
    );
    sandbox.fails("convert in --to wgsl --out-dir in", 1, &["would replace"]);
    let outcome = sandbox.run("convert in --to wgsl --out-dir out --report in/h.wgsl", &[]);
    assert_ne!(outcome.status, Some(0));
    assert_eq!(sandbox.read("in/h.wgsl"), HISTOGRAM.as_bytes());
}

#[test]
fn an_index_is_bounded_unless_a_flag_or_a_check_says_otherwise() {
    let sandbox = with("h.wgsl", HISTOGRAM);
    let run = "run h.wgsl --buffer samples=[0,0.5,1] --buffer bins=zeros:32 --save bins=-";
    assert_eq!(compact(sandbox.prints(run)), "[1,0,0,0,1,0,0,1]");
    let unbounded = sandbox.prints(&format!("{run} --no-bounds-checks"));
    assert_eq!(compact(unbounded), "[1,0,0,0,1,0,0,0]");
    let parts = [
        "index 8 is outside `bins` ",
        "h.wgsl:12",
        "atomicAdd(&bins[bin], 1);",
    ];
    sandbox.fails(&format!("{run} --check"), 1, &parts);

    assert!(sandbox.binary("h.wgsl").len() > sandbox.binary("h.wgsl --no-bounds-checks").len());
    assert!(!sandbox.prints("convert h.wgsl --to wgsl").contains("min("));
}

#[test]
fn a_race_is_explained_in_the_words_of_wgsl() {
    let text = "var<workgroup> last: u32;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { last = i; }";
    let parts = ["data-race", "r.wgsl:2", "`workgroupBarrier()`"];
    with("r.wgsl", text).fails("run r.wgsl --check", 1, &parts);
}

#[test]
fn overrides_take_values_as_constants_do() {
    let sandbox = with("o.wgsl", OVERRIDES);
    for (spec, values) in [
        ("on=1", (1, 12, 1.0)),
        ("on=true,count=-4", (1, -3, 1.0)),
        ("on=1,on=0,gain=-1e-38", (0, 12, -1e-38)),
        ("7=4294967040", (0, 12, 4294967040f32)),
        ("gain=0x40000000,count=0xffffffff", (0, -12, 2.0)),
    ] {
        let call = format!("run o.wgsl --buffer out=zeros:12 --save out=o.bin --spec {spec}");
        sandbox.succeeds(&call);
        let words = [values.0, i32::cast_unsigned(values.1), values.2.to_bits()];
        assert_eq!(
            sandbox.read("o.bin"),
            words.map(u32::to_le_bytes).concat(),
            "{spec}"
        );
    }
}

#[test]
fn what_no_pipeline_can_have_is_refused_where_it_is_written() {
    let sandbox = with("o.wgsl", OVERRIDES);
    for (call, part) in [
        ("validate o.wgsl --entry main --spec count=0", "o.wgsl:8:"),
        ("convert o.wgsl --spec count=0", "o.wgsl:8:"),
        (
            "convert o.wgsl --entry main:compute --pass specialize=1=0",
            "o.wgsl:8:",
        ),
        ("run o.wgsl --spec count=0", "o.wgsl:8:"),
        ("verify o.wgsl o.wgsl --spec count=0", "o.wgsl:8:"),
        ("validate o.wgsl --spec count=2", "`unset` has no default"),
        ("validate o.wgsl --entry shade", "`unset` has no default"),
        ("convert o.wgsl --pass specialize", "`unset` has no default"),
        ("draw o.wgsl --size 1x1 -o o.png", "`unset` has no default"),
        ("convert o.wgsl --spec unset=-1", "cannot set `unset`"),
        ("convert o.wgsl --spec on=0x2", "cannot set `on`"),
        ("convert o.wgsl --spec gian=1", "did you mean `gain`?"),
        ("validate o.wgsl --entry main:fragment", "main"),
        ("convert o.wgsl --entry mian", "did you mean `main`?"),
    ] {
        sandbox.fails(call, 1, &[part]);
    }
    sandbox.succeeds("validate o.wgsl");
    sandbox.succeeds("validate o.wgsl --entry main --spec count=2");
    sandbox.succeeds("convert o.wgsl --entry main --pass specialize=7=2 -O --verify");
    sandbox.succeeds("draw o.wgsl --size 1x1 --spec unset=1 -o o.png");
    sandbox.fails("validate a.spvasm --spec 9=1", 1, &["the id 9"]);
    sandbox.fails("validate a.spvasm --entry other", 1, &["other"]);
}

#[test]
fn linked_inputs_take_the_overrides_that_they_have() {
    let vertex = "override z: f32; @vertex fn v() -> @builtin(position) vec4f { return vec4f(z); }";
    let fragment =
        "override red: f32; @fragment fn f() -> @location(0) vec4f { return vec4f(red); }";
    let sandbox = with("v.wgsl", vertex);
    sandbox.write("f.wgsl", fragment);
    let call = "convert v.wgsl f.wgsl --link --to wgsl";
    let text = sandbox.prints(&format!("{call} --spec z=0.25"));
    assert!(text.contains("0.25") && text.contains("override red") && !text.contains("override z"));
    sandbox.fails(&format!("{call} --spec other=1"), 1, &["no input has"]);
}

#[test]
fn linked_overrides_are_one_only_if_their_names_are() {
    let shader = |name: &str, overrides: &str| {
        format!(
            "{overrides} @group(0) @binding(0) var<storage, read_write> out: vec2f;
            @compute @workgroup_size(1) fn {name}() {{ out = vec2({name}_own, both); }}"
        )
    };
    let sandbox = with(
        "a.wgsl",
        &shader("a", "override a_own = 1f; override both = 3f;"),
    );
    sandbox.write(
        "b.wgsl",
        shader("b", "override both = 3f; override b_own = 2f;"),
    );
    sandbox.succeeds("convert a.wgsl b.wgsl --link -o ab.spv");
    let run = "run ab.spv --entry b --buffer out=zeros:8 --save out=- --spec a_own=7,both=9";
    assert_eq!(compact(sandbox.prints(run)), "[2.0,9.0]");
    let text = sandbox.prints("convert a.wgsl b.wgsl --link --to wgsl");
    assert_eq!(text.matches("override ").count(), 3, "{text}");
}

#[test]
fn wgsl_to_wgsl_keeps_what_a_host_relies_on() {
    let text = "override gain = 1f;
        var<immediate> offset: f32;
        @group(0) @binding(0) var<storage, read_write> only_read: f32;
        @fragment fn f() -> @location(0) vec4f { return vec4f(only_read * gain + offset); }";
    let sandbox = with("k.wgsl", text);
    let kept = sandbox.prints("convert k.wgsl -O --to wgsl");
    assert!(
        kept.contains("var<immediate>") && kept.contains("read_write") && !kept.contains("@id")
    );
    let moved =
        sandbox.prints("convert k.wgsl --to wgsl --push-constants 1:0 --storage-access used");
    assert!(moved.contains("var<uniform>") && !moved.contains("read_write"));
}

#[test]
fn a_test_file_names_buffers_and_overrides() {
    let sandbox = with("h.wgsl", HISTOGRAM);
    let file = "shader = 'h.wgsl'
        spec = { scale = 4 }
        buffers = { samples = [0.25, 0.3, 1], bins = 'zeros:32' }
        expect = { bins = [0, 2, 0, 0, 1, 0, 0, 0] }
        [[dispatch]]
        groups = 1";
    sandbox.write("h.toml", file);
    sandbox.succeeds("test h.toml");
}

#[cfg(unix)]
#[test]
fn versions_are_compared_by_the_names_of_their_overrides_and_can_be_replayed() {
    let shader = |overrides: &str, value: &str| {
        format!(
            "{overrides} @group(0) @binding(0) var<storage, read_write> out: u32;
            @compute @workgroup_size(1) fn main() {{ out = {value}; }}"
        )
    };
    let sandbox = with(
        "a.wgsl",
        &shader("override x: u32; override y = 2u;", "x | (y & 6)"),
    );
    sandbox.write(
        "b.wgsl",
        shader("override y = 2u; override x: u32;", "x | (y & 6)"),
    );
    sandbox.write(
        "c.wgsl",
        shader("override y = 2u; override x: u32;", "~(x | y)"),
    );
    sandbox.succeeds("verify a.wgsl b.wgsl");
    sandbox.succeeds("convert a.wgsl --pass strip-debug-info -o a.spv");
    sandbox.succeeds("verify a.wgsl a.spv --spec y=4");

    let outcome = sandbox.run("verify a.wgsl c.wgsl --spec y=4 --save-inputs found", &[]);
    let calls = outcome.stderr.lines().map(str::trim);
    for call in calls.filter(|it| it.starts_with("shir run")) {
        assert!(call.contains("y=4"), "{call}");
        assert!(
            sandbox.shell(call).output().unwrap().status.success(),
            "{call}"
        );
    }
    assert_ne!(
        sandbox.read("found/a-0-0.json"),
        sandbox.read("found/b-0-0.json")
    );
}

#[test]
fn linked_overrides_keep_their_keys_and_their_defaults() {
    let shader = |name: &str, declaration: &str| {
        format!(
            "{declaration} @group(0) @binding(0) var<storage, read_write> out: u32;
            @compute @workgroup_size(1) fn {name}() {{ out = y; }}"
        )
    };
    for (first, second, key, default) in [
        (
            "@id(1) override y = 2u;",
            "@id(1) override y = 4u;",
            "1",
            "4",
        ),
        ("override y = 2u;", "override y = 4u;", "y", "4"),
        ("override y: u32;", "override y = 4u;", "y", "4"),
        ("override y: u32;", "override y = 0u;", "y", "0"),
    ] {
        let sandbox = with("p.wgsl", &shader("p", first));
        sandbox.write("q.wgsl", shader("q", second));
        sandbox.succeeds("convert p.wgsl q.wgsl --link -o pq.wgsl");
        let run = |flags: &str| {
            compact(sandbox.prints(&format!(
                "run pq.wgsl --buffer out=zeros:4 --save out=- {flags}"
            )))
        };
        assert_eq!(run("--entry q"), default, "{first} {second}");
        for entry in ["p", "q"] {
            assert_eq!(
                run(&format!("--entry {entry} --spec {key}=9")),
                "9",
                "{first} {second}"
            );
        }
        assert_eq!(
            String::from_utf8(sandbox.read("pq.wgsl"))
                .unwrap()
                .contains("@id"),
            key == "1"
        );
    }
    // An id is the one that linking gives.
    let sandbox = with("p.wgsl", &shader("p", "override y = 1u;"));
    sandbox.write("q.wgsl", shader("q", "override z = 2u; override y = 1u;"));
    let text = sandbox.prints("convert p.wgsl q.wgsl --link --to wgsl --spec 1=7");
    assert!(
        text.contains("override y") && !text.contains("override z"),
        "{text}"
    );
}

#[test]
fn what_spirv_cannot_say_follows_its_subject() {
    let shader = |ty: &str, level: &str, size: &str| {
        format!(
            "enable subgroup_size_control; @group(0) @binding(0) var t: {ty};
            @group(0) @binding(1) var<storage, read_write> out: vec4f;
            @compute @workgroup_size(64) {size} fn main() {{ out = textureLoad(t, vec2(0){level}); }}"
        )
    };
    let sandbox = with(
        "e.wgsl",
        &shader("texture_external", "", "@subgroup_size(32)"),
    );
    sandbox.write("t.wgsl", shader("texture_2d<f32>", ", 2", ""));
    let text = sandbox.prints("convert t.wgsl e.wgsl --link --to wgsl");
    for part in [
        "texture_external",
        "texture_2d<f32>",
        ", 2)",
        "@subgroup_size(32)\nfn main_e",
    ] {
        assert_eq!(text.matches(part).count(), 1, "{part} in {text}");
    }
    let outcome = sandbox.succeeds("convert e.wgsl --pass remap-bindings=0=1 -o moved.wgsl");
    let text = String::from_utf8(sandbox.read("moved.wgsl")).unwrap();
    assert!(
        text.contains("@group(1) @binding(0) var t: texture_external"),
        "{text}"
    );
    assert_eq!(outcome.stderr, "");
}
