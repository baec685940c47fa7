//! Walking, comparing and generating buffers by their types.

use ir_data::{BufferType, Number, NumberType, Random, Tolerance, compare_images};
use ir_exec::{Format, Image, ImageKind, ImageLayout};

fn block(types: &str) -> Result<BufferType, ir_data::Error> {
    let text = format!(
        "shir 1
         {types}
         %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
         %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
           %1:ptr<StorageBuffer, !Data> = spirv.copy_object %data
         }} }}"
    );
    let reflection = ir_reflect::reflect(&ir_core::parse(&text).unwrap()).unwrap();
    BufferType::new(&reflection, &reflection.entry_points[0].bindings[0].ty)
}

fn cloud() -> BufferType {
    let types = "!points = runtime_array<vec3<f32>> @ArrayStride(16)
        !Data = struct @Block {
          count: i32 @Offset(0),
          turn: mat2x2<f32> @Offset(16) @RowMajor @MatrixStride(8),
          points: !points @Offset(32),
        }";
    block(types).unwrap()
}

#[test]
fn a_walk_names_each_whole_number() {
    let mut fields = Vec::new();
    cloud().walk(54, |it| {
        fields.push(format!("{} {}", it.path(), it.offset()))
    });
    let right = "count 0, turn[0][0] 16, turn[0][1] 24, turn[1][0] 20, turn[1][1] 28, \
        points[0][0] 32, points[0][1] 36, points[0][2] 40, points[1][0] 48";
    assert_eq!(fields.join(", "), right);
    assert_eq!(cloud().len_with(2), Ok(64));
    assert!(cloud().len_with(u64::MAX).is_err());
}

#[test]
fn bfloat16_and_floats_of_8_bits_are_numbers_in_json() {
    let types = "!Data = struct @Block {
          brain: vec2<spirv.type_float<16, BFloat16KHR>> @Offset(0),
          e4: spirv.type_float<8, Float8E4M3EXT> @Offset(4),
          e5: spirv.type_float<8, Float8E5M2EXT> @Offset(5),
        }";
    let ty = block(types).unwrap();
    let text = br#"{"brain": [3, -0.5], "e4": 448, "e5": "-inf"}"#;
    let bytes = ty.read_json(&text[..]).unwrap();
    assert_eq!(bytes, [0x40, 0x40, 0x00, 0xBF, 0x7E, 0xFC]);
    let mut written = Vec::new();
    ty.write_json(&bytes, &mut written).unwrap();
    assert_eq!(ty.read_json(&written[..]).unwrap(), bytes);
    assert!(ty.read_json(&br#"{"e4": 500}"#[..]).is_err());
}

#[test]
fn a_comparison_skips_padding_and_counts_what_differs() {
    let ty = cloud();
    let expected = ty
        .read_json(&br#"{"points": [[1, 2, "NaN"]]}"#[..])
        .unwrap();
    let mut found = expected.clone();
    found[4..16].fill(9);
    assert!(
        ty.compare(&expected, &found[..44], Tolerance::EXACT)
            .agrees()
    );
    found[36..40].copy_from_slice(&2.5_f32.to_le_bytes());
    let text = |found: &[u8]| ty.compare(&expected, found, Tolerance::EXACT).to_string();
    let right = "1 of 8 numbers differs\n  points[0][1]: expected 2.0, found 2.5";
    assert_eq!(text(&found), right);
    assert_eq!(text(&found[..36]), "expected 8 numbers, found 6");
}

#[test]
fn bytes_past_a_fixed_type_are_compared_too() {
    let ty = block("!Data = struct @Block { count: u32 @Offset(0) }").unwrap();
    let comparison = ty.compare(&[0; 6], &[0, 0, 0, 0, 0, 7], Tolerance::EXACT);
    assert_eq!(
        comparison.first()[0].to_string(),
        "byte 5: expected 0, found 7"
    );
}

#[test]
fn expected_json_leaves_open_only_what_it_says() {
    let ty = cloud();
    let found = br#"{"count": 2, "turn": [[1, 0], [0, 1]], "points": [[1, 2, 3], [4, 5, 6]]}"#;
    let found = ty.read_json(&found[..]).unwrap();
    for (text, agrees) in [
        (r#"{"count": 2}"#, true),
        (r#"{"count": 3}"#, false),
        (r#"{"points": [[1, 2, 3]]}"#, false),
        (r#"{"points": [[1, 2, 3], "..."]}"#, true),
        (r#"{"points": [null, [4, null, 6]]}"#, true),
        (r#"{"points": [null, [4, null, 7]]}"#, false),
        (r#"{"points": [null, null, [0, 0, 0]]}"#, false),
        (r#"{"points": [[1, 2, 3], [4, 5, 6], null]}"#, false),
        (r#"{"turn": [[1, 0]]}"#, false),
        (r#"{"turn": [[1], "..."]}"#, true),
    ] {
        let expected = ty.read_expected_json(text.as_bytes(), &mut |_, _| Ok(0));
        let comparison = ty.check(&expected.unwrap(), &found, Tolerance::EXACT);
        assert_eq!(comparison.agrees(), agrees, "{text}");
    }
}

#[test]
fn each_bound_of_a_tolerance_means_what_it_says() {
    let accepts = |text: &str, expected: Number, found: Number| {
        text.parse::<Tolerance>().unwrap().accepts(expected, found)
    };
    let floats = |text, expected: f32, found: f32| accepts(text, expected.into(), found.into());
    assert!(floats("0.5", 100.0, 100.5) && !floats("0.4", 100.0, 100.5));
    assert!(floats("1%", 100.0, 100.5) && !floats("1%", 1.0, 1.5));
    assert!(floats("1e-9, 1ULP", 1.0, 1_f32.next_up()) && !floats("0", 1.0, 1_f32.next_up()));
    assert!(floats("0", 0.0, -0.0) && !floats("9ulp", f32::MAX, f32::INFINITY));
    assert!(!floats("1e30", 1.0, f32::NAN) && !floats("1e30", f32::NAN, 1.0));
    assert!(!accepts(
        "50%,9ulp,0.9",
        u64::MAX.into(),
        (u64::MAX - 1).into()
    ));
    assert!(accepts("1", 0.into(), (-1).into()));
    for text in ["", "-1", "nan", "inf", "0,5", "1.5ulp", "much"] {
        assert!(text.parse::<Tolerance>().is_err(), "{text}");
    }
}

#[test]
fn images_differ_by_texel_and_by_steps_of_their_format() {
    let layout = ImageLayout::new(ImageKind::D2, Format::RG8_UNORM, [2, 2, 1]);
    let expected = Image::from_bytes(layout, [0, 0, 0, 0, 0, 254, 0, 0]).unwrap();
    let found = Image::from_bytes(layout, [0, 0, 0, 0, 0, 255, 0, 0]).unwrap();
    let comparison = compare_images(&expected, &found, Tolerance::EXACT);
    assert_eq!((comparison.differing(), comparison.compared()), (1, 8));
    assert_eq!(comparison.first()[0].path, "texel (0, 1).g");
    assert!(compare_images(&expected, &found, Tolerance::EXACT.with_ulps(1)).agrees());
}

#[test]
fn a_seed_gives_the_same_numbers_within_their_range() {
    // The first output of the reference SplitMix64.
    assert_eq!(Random::new(0).bits(), 0xE220_A839_7B1D_CDAF);
    let mut random = Random::new(1).with_range(-2.0, 2.0).unwrap();
    let mut seen = Vec::from_iter((0..99).map(|_| random.number(NumberType::I8).to_f64() as i8));
    seen.sort_unstable();
    seen.dedup();
    assert_eq!(seen, [-2, -1, 0, 1, 2]);
    let mut buffer = vec![0; 48];
    Random::new(1).fill_buffer(&cloud(), &mut buffer);
    assert!(buffer[4..16] == [0; 12] && buffer[32..36] != [0; 4]);
}

#[test]
fn a_type_that_a_walk_would_never_leave_is_refused() {
    let mut types = String::from("!s0 = struct { }\n");
    for level in 1..50 {
        let inner = format!("!s{} @Offset(0)", level - 1);
        types += &format!("!s{level} = struct {{ a: {inner}, b: {inner} }}\n");
    }
    let error = block(&(types + "!Data = struct @Block { a: !s49 @Offset(0) }")).unwrap_err();
    assert!(error.to_string().contains("empty or overlap"));
}
