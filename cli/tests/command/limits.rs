//! Large files work in memory that suits them, and those past a limit are refused at once.

use image::GrayImage;

use crate::Sandbox;

const IMAGE: &str = "shir 1
!Image = image<f32, 2D, 0, 0, 0, 2, Rgba8>
%image:ptr<UniformConstant, !Image> = var @DescriptorSet(0) @Binding(0)
%main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
  %1:!Image = load %image
  spirv.image_write %1, vec2<i32>(1i, 0i), vec4<f32>(1.0f, 0.0f, 0.0f, 1.0f)
} }";

/// Runs the command with so much memory to write to, and gives its status and its messages.
#[cfg(target_os = "linux")]
fn within_mebibytes(sandbox: &Sandbox, memory: u32, arguments: &str) -> (Option<i32>, String) {
    let script = format!("ulimit -d {} && shir {arguments}", memory << 10);
    // Each thread has a stack, which counts too.
    let output = sandbox
        .shell(&script)
        .env("RAYON_NUM_THREADS", "1")
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    // It is all one hole, so it takes no room on the disk.
    std::fs::File::create(sandbox.path("huge"))
        .unwrap()
        .set_len((1 << 31) + 1)
        .unwrap();
    for (arguments, limit) in [
        ("validate huge", "1073741824 bytes in a shader"),
        ("reflect - < huge", "1073741824 bytes in a shader"),
        (
            "run a.spvasm --buffer 0:0=huge",
            "2147483648 bytes in a buffer",
        ),
    ] {
        let (status, errors) = within_mebibytes(&sandbox, 64, arguments);
        assert!(
            status == Some(1) && errors.contains(limit),
            "{arguments}: {errors}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn json_takes_no_more_memory_than_its_buffer() {
    let sandbox = Sandbox::new();
    let ones = 1_u32.to_le_bytes().repeat(2 << 20);
    sandbox.write("in.bin", &ones);
    for (from, to) in [("in.bin", "a.json"), ("a.json", "out.bin")] {
        let run = format!("run a.spvasm --groups 0 --buffer 0:0={from} --save 0:0={to}");
        assert_eq!(
            within_mebibytes(&sandbox, 40, &run),
            (Some(0), String::new())
        );
    }
    assert!(sandbox.read("out.bin") == ones);
}

#[test]
fn a_picture_of_12_000_pixels_a_side_is_read_and_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("image.shir", IMAGE);
    sandbox.succeeds("run image.shir --image 0:0=zeros:12000x12000 --save 0:0=a.png");
    sandbox.succeeds("run image.shir --image 0:0=a.png");
    let size = image::image_dimensions(sandbox.path("a.png")).unwrap();
    assert_eq!(size, (12_000, 12_000));
}

#[test]
fn a_picture_past_the_limit_is_refused_with_its_number() {
    let sandbox = Sandbox::new();
    sandbox.write("image.shir", IMAGE);
    for width in [16_384, 16_385] {
        GrayImage::new(width, 1)
            .save(sandbox.path(&format!("{width}.png")))
            .unwrap();
    }
    sandbox.succeeds("run image.shir --image 0:0=16384.png");
    let parts = ["16385.png", "16385x1", "limit of 16384"];
    sandbox.fails("run image.shir --image 0:0=16385.png", 1, &parts);
    sandbox.fails("run image.shir --image 0:0=zeros:1x16385", 1, &["16384"]);
}
