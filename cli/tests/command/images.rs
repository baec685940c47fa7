//! The files that images are read from and saved to.

use image::{DynamicImage, ImageBuffer, Rgba};

use crate::Sandbox;
use crate::numpy::{npy, singles};

/// It draws the texels of its texture as they are.
const COPY: &str = "shir 1
%uv:ptr<Input, vec2<f32>> = var @Location(0)
%photo:ptr<UniformConstant, sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>> = var @DescriptorSet(0) @Binding(0)
%color:ptr<Output, vec4<f32>> = var @Location(0)
%main = @fragment func():void { $B1: {
  %1:vec2<f32> = load %uv
  %2:sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>> = load %photo
  %3:vec4<f32> = spirv.image_sample_implicit_lod %2, %1
  store %color, %3
} }";

/// A folder with `idle.shir`, which does nothing with a storage image.
fn with_image(scalar: &str, shape: &str, format: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let shader = format!(
        "shir 1
        !Image = image<{scalar}, {shape}, 0, 2, {format}>
        %image:ptr<UniformConstant, !Image> = var @DescriptorSet(0) @Binding(0)
        %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
          %1:!Image = load %image
        }} }}"
    );
    sandbox.write("idle.shir", shader);
    sandbox
}

fn copy(from: &str, to: &str) -> String {
    format!("run idle.shir --image 0:0={from} --save 0:0={to}")
}

#[test]
fn whatever_is_saved_can_be_given_back() {
    let shapes = [
        ("1D, 0, 0", "3x1", 3),
        ("1D, 0, 1", "3x2", 6),
        ("2D, 0, 0", "3x2", 6),
        ("2D, 0, 1", "3x2x4", 24),
        ("3D, 0, 0", "4x3x2", 24),
        ("Cube, 0, 0", "2x2x6", 24),
        ("Buffer, 0, 0", "5x1", 5),
    ];
    let formats = [
        ("f32", "Rgba8", 4, "png exr"),
        ("f32", "Rg16", 4, "png exr"),
        ("f32", "Rgb10A2", 4, "png exr"),
        ("f32", "R8Snorm", 1, "exr"),
        ("f32", "R32f", 4, "exr"),
        ("f32", "Rgba16f", 8, "exr"),
        ("f32", "R11fG11fB10f", 4, "exr"),
        ("u32", "Rg16ui", 4, "png"),
        ("u32", "R32ui", 4, ""),
        ("i32", "Rgba8i", 4, ""),
    ];
    // Each format meets two shapes, and each shape several formats.
    let pairs = formats.iter().cycle().zip(shapes.iter().cycle());
    for (&(scalar, format, texel, pictures), &(shape, size, count)) in pairs.take(20) {
        let sandbox = with_image(scalar, shape, format);
        // No float of these is a NaN, whose bits JSON would not keep.
        let bytes = Vec::from_iter((0..texel * count).map(|it| (it * 37 + 1) as u8 & 0xb3 | 1));
        sandbox.write("in.bin", &bytes);
        for extension in ["npy", "json"]
            .into_iter()
            .chain(pictures.split_whitespace())
        {
            sandbox.succeeds(&copy(&format!("{size}:in.bin"), &format!("a.{extension}")));
            let prefix = if extension == "npy" {
                "".into()
            } else {
                format!("{size}:")
            };
            let back = copy(&format!("{prefix}a.{extension}"), "out.bin");
            sandbox.succeeds(&format!(
                "{back} --expect 0:0=in.bin --expect 0:0=a.{extension}"
            ));
            assert_eq!(
                sandbox.read("out.bin"),
                bytes,
                "{format} {shape} {extension}"
            );
        }
    }
}

#[test]
fn floats_of_any_range_pass_through_a_drawing() {
    let sandbox = Sandbox::new();
    sandbox.write("copy.shir", COPY);
    let texels = singles([1e30, -2.5, 1e-20, 0.123_456_79, 7.0, 8.0, 9.0, 10.0]);
    let array = npy("'<f4'", "(1, 2, 4)", false, &texels);
    sandbox.write("in.npy", &array);
    let draw = |flags: &str| format!("draw copy.shir --size 2x1 --sampler nearest {flags}");
    sandbox.succeeds(&draw("--texture 0:0=in.npy -o out.EXR"));
    assert!(sandbox.read("out.EXR").starts_with(b"v/1\x01"));
    sandbox.succeeds(&draw("--texture 0:0=out.EXR -o out.npy"));
    assert_eq!(sandbox.read("out.npy"), array);
    sandbox.succeeds(&draw("--texture 0:0=in.npy --expect output=out.EXR"));
    sandbox.succeeds(&draw("--texture 0:0=in.npy -o out.bin"));
    assert_eq!(sandbox.read("out.bin"), [255, 0, 0, 31, 255, 255, 255, 255]);
    let parts = ["the output", "texel (0, 0).r: expected 1e30, found 0.0"];
    sandbox.fails(
        &draw("--texture 0:0=zeros:2x1 --expect color=in.npy"),
        1,
        &parts,
    );
}

#[test]
fn sixteen_bits_stay_sixteen() {
    let sandbox = with_image("f32", "2D, 0, 0", "Rgba16");
    sandbox.write("copy.shir", COPY);
    let deep = ImageBuffer::from_fn(2, 2, |x, y| Rgba([x as u16 + 1, y as u16 + 300, 65_534, 9]));
    let deep = DynamicImage::from(deep);
    deep.save(sandbox.path("in.png")).unwrap();
    for call in [
        &copy("in.png", "out.png"),
        "draw copy.shir --size 2x2 --sampler nearest --texture 0:0=in.png -o png16:out.png",
    ] {
        sandbox.succeeds(call);
        assert_eq!(image::open(sandbox.path("out.png")).unwrap(), deep);
    }
}

#[test]
fn a_jpeg_is_read_upright_and_a_cut_one_is_refused() {
    let sandbox = with_image("f32", "2D, 0, 0", "Rgba8");
    // It is stored 16 wide and 8 high, with red on the left, and is to be turned clockwise.
    let file = include_bytes!("turned.jpg");
    sandbox.write("in.JPG", file);
    sandbox.succeeds(&copy("in.JPG", "out.png"));
    let picture = image::open(sandbox.path("out.png")).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (8, 16));
    for (y, right) in [(0, [255, 0, 0, 255]), (15, [0, 0, 255, 255])] {
        let mut pairs = picture[(0, y)].0.into_iter().zip(right);
        assert!(pairs.all(|(a, b)| a.abs_diff(b) <= 2));
    }
    sandbox.write("in.JPG", &file[..file.len() - 12]);
    sandbox.fails(
        &copy("in.JPG", "out.png"),
        1,
        &["in.JPG", "JPEG cannot be read"],
    );
}

#[test]
fn what_an_image_cannot_hold_is_refused_and_what_a_png_cannot_is_told() {
    let sandbox = with_image("f32", "2D, 0, 0", "Rg8");
    sandbox.write(
        "bright.npy",
        npy("'<f4'", "(1, 1, 2)", false, &singles([0.5, 4.0])),
    );
    sandbox.write("whole.npy", npy("'<i4'", "(1, 1, 2)", false, &[0; 8]));
    sandbox.write("grey.npy", npy("'|u1'", "(2, 2)", false, &[0; 4]));
    sandbox.write("in.bin", [0; 6]);
    sandbox.write("in.gif", "GIF89a");
    sandbox.write("in.json", "[[0,0,0,1]]");
    for (source, cause) in [
        ("bright.npy", "rg8_unorm cannot hold the number 4.0"),
        ("whole.npy", "holds int32"),
        ("grey.npy", "takes (height, width, 2)"),
        ("in.bin", "`WxH:in.bin`"),
        ("2x2:in.bin", "takes 8 bytes, not 6"),
        ("in.gif", "no PNG, JPEG"),
        ("[[0,0],[1,1]]", "has no size"),
        ("in.json", "`WxH:in.json`"),
        ("1x1:[[0,0,1,1]]", "the shape (1, 4)"),
        ("3x1:[[0,0],[1,1]]", "not 3x1"),
        ("[[[0,0]],[[1,1],[0,0]]]", "alike in length"),
    ] {
        sandbox.fails(&copy(source, "-"), 1, &["0:0", cause]);
    }
    let sandbox = with_image("f32", "2D, 0, 0", "Unknown");
    let outcome = sandbox.succeeds(&copy("[[[2.5]]]", "out.png"));
    assert!(outcome.stderr.contains("warning") && outcome.stderr.contains("clamped"));
    assert_eq!(sandbox.succeeds(&copy("[[[0.5]]]", "out.png")).stderr, "");
    sandbox.succeeds(&copy("rg16f:zeros:3x1", "out.bin"));
    assert_eq!(sandbox.read("out.bin").len(), 12);
}

#[test]
fn narrow_rows_of_one_component_are_not_taken_for_texels() {
    let sandbox = with_image("f32", "2D, 0, 0", "R32f");
    for (rows, numbers) in [
        ("[[1,2],[3,4]]", "2x2:[1,2,3,4]"),
        ("[[1,2,3,4]]", "4x1:[1,2,3,4]"),
    ] {
        sandbox.succeeds(&format!(
            "{} --expect 0:0={numbers}",
            copy(rows, "out.json")
        ));
    }
    let call = "run idle.shir --image 0:0=zeros:1x1 --expect 0:0=[[0,5,6,7]]";
    sandbox.fails(call, 1, &["expected 4x1 texels, found 1x1"]);
}

#[test]
fn a_whole_tolerance_counts_the_steps_of_a_fixed_range() {
    let sandbox = with_image("f32", "2D, 0, 0", "Rgba8");
    sandbox.write("in.bin", [0, 0, 0, 2]);
    sandbox.succeeds(&copy("1x1:in.bin", "right.png"));
    let call =
        |it| format!("run idle.shir --image 0:0=zeros:1x1 --expect 0:0=right.png --tolerance {it}");
    sandbox.fails(&call("1"), 1, &["texel (0, 0).a"]);
    sandbox.succeeds(&call("2"));
    sandbox.succeeds(&call("0.01"));
}

#[test]
fn a_texel_buffer_takes_raw_bytes_under_a_doubtful_name() {
    let sandbox = with_image("f32", "Buffer, 0, 0", "R32f");
    sandbox.write("in.mat", singles([1.5]));
    sandbox.succeeds("run idle.shir --buffer 0:0=in.mat --expect 0:0=[1.5]");
}
