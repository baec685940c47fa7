//! The files that `run` and `draw` read buffers from, and save them to.

use crate::Sandbox;

/// It reads nothing of its buffers, so what is saved is what was given.
const IDLE: &str = "shir 1
capability Shader
capability Float64
!points = runtime_array<vec3<f32>> @ArrayStride(16)
!Data = struct @Block {
  exact: f64 @Offset(0),
  count: i32 @Offset(8),
  turn: mat2x2<f32> @Offset(16) @RowMajor @MatrixStride(8),
  points: !points @Offset(32),
}
%data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
%main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
  %1:u32 = spirv.array_length %data, 3
} }";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("idle.shir", IDLE);
    sandbox
}

fn copy(from: &str, to: &str) -> String {
    format!("run idle.shir --buffer 0:0={from} --save 0:0={to}")
}

#[test]
fn a_file_that_is_plainly_not_raw_is_refused_by_its_name_or_contents() {
    let sandbox = sandbox();
    let utf16: Vec<u8> = "\u{feff}1 2 3\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let long = "0.5, ".repeat(5_000);
    let cases: [(&str, &[u8], &str); 17] = [
        ("in.txt", b"1234", "name is that of text"),
        ("in.CSV", b"gr\xf6\xdfe\n1\n", "table of text"),
        ("in.npz", &[0; 8], "`.npy` file"),
        ("in.png", &[0; 8], "--image"),
        ("numpy.bin", b"\x93NUMPY\x01\0", "holds a NumPy"),
        ("picture.bin", b"\x89PNG\r\n\x1a\n", "holds a PNG"),
        ("numbers.bin", b"1 6\n", "holds text"),
        ("long.bin", long.as_bytes(), "holds text"),
        ("table.raw", b"x;y\r\n1,5;-2e3\r\n", "holds text"),
        ("hex.bin", b"0x01 0xff", "holds text"),
        ("bytes.bin", b"00 ff 1a 2b ", "holds text"),
        ("words.bin", b"00ff1a2b\ndeadbeef\n", "holds text"),
        ("source.bin", b"1.0f, 2.0f, 3u", "holds text"),
        (
            "latin.dat",
            b"gr\xf6\xdfe;n\r\n1;2\r\n3;4\r\n",
            "holds text",
        ),
        ("json.bin", b"{\"values\": [1, 2]}", "`.json` file"),
        ("wide.bin", &utf16, "holds text"),
        ("notes", b"one and two\n", "holds text"),
    ];
    for (name, contents, cause) in cases {
        sandbox.write(name, contents);
        sandbox.fails(&copy(name, "out.bin"), 1, &[name, cause, "raw:"]);
        sandbox.fails(&format!("run idle.shir --push {name}"), 1, &[name, cause]);
        assert!(!sandbox.path("out.bin").exists());
        sandbox.succeeds(&copy(&format!("raw:{name}"), "raw:out.txt"));
        assert_eq!(sandbox.read("out.txt"), contents);
    }
}

#[test]
fn raw_bytes_may_happen_to_be_printable() {
    let sandbox = sandbox();
    let ramp = Vec::from_iter(0..=u8::MAX);
    let cases: [(&str, &[u8]); 8] = [
        ("float.dat", &12.078_431_f32.to_le_bytes()),
        ("digit", &u32::from(b'1').to_le_bytes()),
        ("grey.bin", &[b'0'; 64]),
        ("tens.dat", &[b'\n'; 64]),
        ("ramp.data", &ramp),
        ("like-a-mark.bin", &(-257_i32).to_le_bytes()),
        ("chance.bin", b"1 ab"),
        ("message.bin", b"words for a shader to hash\n"),
    ];
    for (name, contents) in cases {
        sandbox.write(name, contents);
        sandbox.succeeds(&copy(name, "out"));
        assert_eq!(sandbox.read("out"), contents, "{name}");
    }
}

#[test]
fn a_name_that_promises_another_format_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    for (name, cause) in [
        ("out.txt", "text"),
        ("out.csv", "table"),
        ("out.NPZ", "archive"),
        ("out.exr", "a buffer is no picture"),
        ("out.jpg", "picture"),
        ("out.png", "a buffer is no picture"),
    ] {
        // The run itself would fail, for lack of steps.
        let run = format!("run a.spvasm --buffer 0:0=[27] --steps 5 --save 0:0={name}");
        sandbox.fails(&run, 1, &[name, cause]);
    }
    sandbox.fails(
        "draw a.spvasm --size 2x2 -o out.jpg",
        1,
        &["`.png` or `.exr`"],
    );
    assert_eq!(sandbox.files(""), ["a.spvasm"]);
}

#[test]
fn json_goes_by_the_layout_and_comes_back_as_it_was() {
    let sandbox = sandbox();
    // A parser that takes shortcuts misses the last digit of this double.
    let json = r#"{"exact":2.638344616030823e-256,"count":-2,"turn":[[1.0,2.0],[3.0,4.0]],"points":[[0.1,"inf","NaN"]]}"#;
    let wide = format!("\u{feff}{json}\r\n");
    sandbox.write(
        "in.json",
        Vec::from_iter(wide.encode_utf16().flat_map(u16::to_be_bytes)),
    );
    let outcome = sandbox.succeeds(&copy("in.json", "- --save 0:0=out.bin"));
    assert_eq!(
        String::from_utf8(outcome.stdout).unwrap(),
        format!("{json}\n")
    );
    let bytes = sandbox.read("out.bin");
    assert_eq!(bytes.len(), 48);
    assert_eq!(
        bytes[16..32],
        [1f32, 3.0, 2.0, 4.0].map(f32::to_le_bytes).concat()
    );

    sandbox.write("short.bin", &bytes[..10]);
    let outcome = sandbox.succeeds(&copy("short.bin", "-"));
    assert_eq!(outcome.stdout, b"{\"exact\":2.638344616030823e-256}\n");
}

#[test]
fn a_half_is_rounded_once_and_a_vector_may_have_one_component() {
    let sandbox = Sandbox::new();
    let shader = IDLE
        .replace("Float64", "Float16\ncapability LongVectorEXT")
        .replace("exact: f64", "exact: f16")
        .replace("count: i32", "count: vec1<i32>");
    sandbox.write("idle.shir", shader);
    // This is just past the middle between 1 and the next half. As a single it is the middle.
    sandbox.write("in.json", r#"{"exact": 1.0004882813, "count": [7]}"#);
    sandbox.succeeds(&copy("in.json", "out.bin"));
    assert_eq!(sandbox.read("out.bin")[..9], [1, 0x3c, 0, 0, 0, 0, 0, 0, 7]);
}

#[test]
fn bad_json_is_explained_with_its_file_and_place() {
    let sandbox = sandbox();
    for (text, cause) in [
        ("", "not valid JSON: EOF"),
        (
            "{\"count\": 1,\n}",
            "not valid JSON: trailing comma at line 2",
        ),
        ("{'count': 1}", "only double quotes"),
        ("// data\n{}", "no comments"),
        ("{\"exact\": NaN}", "in quotes"),
        ("{\"exact\": -Infinity}", "in quotes"),
        ("{} {}", "not valid JSON: trailing characters"),
        ("{\"count\": 0.5}", "in \"count\": 0.5 is no i32 at line 1"),
        ("{\"count\": [1]}", "a list is no i32"),
        ("{\"count\": null}", "null"),
        ("{\"cuont\": 1}", "no member \"cuont\""),
        ("{\"points\": [[1e39]]}", "is no f32"),
        (
            "{\"points\": [[1, 2, 3, 4, 5]]}",
            "room for 3 values, not 5",
        ),
        ("[1]", "a struct is given as an object"),
    ] {
        sandbox.write("in.json", text);
        sandbox.fails(&copy("in.json", "-"), 1, &["in.json", "0:0", cause]);
    }
}

#[test]
fn a_file_that_only_hints_at_a_format_is_read_raw_with_a_warning() {
    let sandbox = sandbox();
    let jpeg = b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01";
    for (name, contents) in [("in.mat", &[1; 12]), ("in.GZ", &[2; 12]), ("in.bin", jpeg)] {
        sandbox.write(name, contents);
        let errors = sandbox.succeeds(&copy(name, "out.bin")).stderr;
        assert!(
            errors.starts_with("warning") && errors.contains("raw:"),
            "{errors}"
        );
        assert_eq!(sandbox.read("out.bin"), contents);
    }
    sandbox.fails(&copy("in.mat", "out.mat"), 1, &["not written"]);
}
