//! Buffers as `.npy` files.

use crate::Sandbox;

/// A file as NumPy writes it.
pub(crate) fn npy(dtype: &str, shape: &str, is_fortran: bool, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let mut text = format!("{{'descr': {dtype}, 'fortran_order': {order}, 'shape': {shape}, }}");
    text += &" ".repeat(63 - (text.len() + 10) % 64);
    let len = (text.len() as u16 + 1).to_le_bytes();
    [b"\x93NUMPY\x01\0", &len[..], text.as_bytes(), b"\n", data].concat()
}

pub(crate) fn singles(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

/// A folder with `idle.shir`, which does nothing with an array of these elements.
fn with_array(element: &str, stride: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let shader = format!(
        "shir 1
        !Body = struct {{ place: vec3<f32> @Offset(0), id: u32 @Offset(16) }}
        !items = runtime_array<{element}> @ArrayStride({stride})
        !Data = struct @Block {{ items: !items @Offset(0) }}
        %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
        %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
          %1:u32 = spirv.array_length %data, 0
        }} }}"
    );
    sandbox.write("idle.shir", shader);
    sandbox
}

const SHOW: &str = "run idle.shir --buffer 0:0=in.npy --save 0:0=- --save 0:0=out.npy";

#[test]
fn any_order_of_bytes_and_axes_fills_a_padded_array() {
    let sandbox = with_array("vec3<f32>", 16);
    let rows = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let plain = npy("'<f4'", "(2, 3)", false, &singles(rows));
    for file in [
        plain.clone(),
        npy("'<f4'", "(6,)", false, &singles(rows)),
        npy("'<f4'", "(1, 2, 3)", false, &singles(rows)),
        npy(
            "'<f4'",
            "(2, 3)",
            true,
            &singles([1.0, 4.0, 2.0, 5.0, 3.0, 6.0]),
        ),
        npy(
            "'>f4'",
            "(2, 3)",
            false,
            &rows.map(f32::to_be_bytes).concat(),
        ),
    ] {
        sandbox.write("in.npy", file);
        assert_eq!(
            sandbox.prints(SHOW),
            r#"{"items":[[1.0,2.0,3.0],[4.0,5.0,6.0]]}"#
        );
        assert_eq!(sandbox.read("out.npy"), plain);
    }
}

#[test]
fn halves_keep_their_bits() {
    let sandbox = with_array("f16", 2);
    let file = npy("'<f2'", "(2,)", false, &[0, 0x3c, 1, 0x7e]);
    sandbox.write("in.npy", &file);
    assert_eq!(sandbox.prints(SHOW), r#"{"items":[1.0,"NaN"]}"#);
    assert_eq!(sandbox.read("out.npy"), file);
}

#[test]
fn floats_that_numpy_lacks_are_rounded_or_given_as_bits() {
    for (element, stride, dtype, bits) in [
        (
            "vec2<spirv.type_float<16, BFloat16KHR>>",
            4,
            "'<V2'",
            &[0xc0, 0x3f, 0xe0, 0xc3][..],
        ),
        (
            "vec2<spirv.type_float<8, Float8E4M3EXT>>",
            2,
            "'<V1'",
            &[0x3c, 0xfe],
        ),
        (
            "vec2<spirv.type_float<8, Float8E5M2EXT>>",
            2,
            "'|V1'",
            &[0x3e, 0xdf],
        ),
    ] {
        let sandbox = with_array(element, stride);
        sandbox.write("bits.npy", npy(dtype, "(1, 2)", false, bits));
        sandbox.write(
            "near.npy",
            npy("'<f4'", "(2,)", false, &singles([1.501, -448.0])),
        );
        for data in ["bits.npy", "near.npy", "[[1.501,-448]]", "out.npy"] {
            let saves = "--save 0:0=- --save 0:0=out.bin --save 0:0=out.npy";
            let json = sandbox.prints(&format!("run idle.shir --buffer 0:0={data} {saves}"));
            assert_eq!(json, r#"{"items":[[1.5,-448.0]]}"#);
            assert_eq!(sandbox.read("out.bin"), bits);
        }
        sandbox.fails("run idle.shir --buffer 0:0=[[1e39]]", 1, &["1e39 is no"]);
    }
}

#[test]
fn structs_are_matched_by_the_names_of_their_members() {
    let sandbox = with_array("!Body", 32);
    let dtype = "[('id', '>u4'), ('', '|V4'), ('place', '<f4', (3,))]";
    let record = [&[0, 0, 0, 7, 9, 9, 9, 9][..], &singles([1.0, 2.0, 3.0])].concat();
    sandbox.write("in.npy", npy(dtype, "(2,)", false, &record.repeat(2)));
    let body = r#"{"place":[1.0,2.0,3.0],"id":7}"#;
    for _ in 0..2 {
        assert_eq!(
            sandbox.prints(SHOW),
            format!(r#"{{"items":[{body},{body}]}}"#)
        );
        sandbox.write("in.npy", sandbox.read("out.npy"));
    }
    sandbox.write("in.npy", npy("[('id', '<u4')]", "(1,)", false, &[0; 4]));
    sandbox.fails(SHOW, 1, &[r#"has ["place", "id"]"#]);
    sandbox.write("in.npy", npy("'<f4'", "(4,)", false, &[0; 16]));
    sandbox.fails(SHOW, 1, &["give a structured array"]);
}

#[test]
fn what_does_not_fit_is_refused_with_its_cause() {
    let sandbox = with_array("vec3<f32>", 16);
    let array = |dtype, shape, len| npy(dtype, shape, false, &vec![0; len]);
    let nested = format!("{}1{}", "(".repeat(40), ",)".repeat(40));
    for (file, cause) in [
        (
            array("'<f8'", "(1, 3)", 24),
            "holds float64, but the shader takes f32",
        ),
        (array("'<i4'", "(1, 3)", 12), "astype('float32')"),
        (
            array("'<f4'", "(3, 4)", 48),
            "shape (3, 4), but the shader takes (n, 3)",
        ),
        (array("'<f4'", "(3, 6)", 72), "shape (3, 6)"),
        (array("'<f4'", "(4,)", 16), "shape (4,)"),
        (
            array("'<f4'", "(2, 3)", 20),
            "takes 24 bytes, but the file has 20",
        ),
        (array("'<c8'", "(3,)", 24), "'<c8'"),
        (array("'|O'", "(3,)", 24), "'|O'"),
        (array("'<f4'", "(4294967296, 4294967296)", 0), "too large"),
        (array("'<f4'", &nested, 0), "nested brackets"),
        (array("'<f4", "(3,)", 12), "header cannot be read"),
        (array("'<f4'", "(3,)", 12)[..20].into(), "ends within"),
        (b"PK\x03\x04".into(), "np.savez"),
        (Vec::new(), "no NumPy array"),
    ] {
        sandbox.write("in.npy", file);
        sandbox.fails(SHOW, 1, &["in.npy", "0:0", cause]);
        assert!(!sandbox.path("out.npy").exists());
    }
}

#[test]
fn a_type_in_front_takes_a_buffer_as_a_plain_list() {
    let sandbox = with_array("u32", 4);
    sandbox.write("in.npy", npy("'<f4'", "(1,)", false, &singles([1.0])));
    let call = "run idle.shir --buffer 0:0=f32:in.npy --save 0:0=- --save 0:0=u16:-";
    assert_eq!(sandbox.prints(call), "[1.0]\n[0,16256]");
}
