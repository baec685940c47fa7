//! `shir run` and `shir draw`.

use image::RgbaImage;

use crate::Sandbox;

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

fn picture(bytes: &[u8]) -> RgbaImage {
    image::load_from_memory(bytes).unwrap().into_rgba8()
}

#[test]
fn a_buffer_may_be_bytes_or_json() {
    let sandbox = Sandbox::new();
    sandbox.write("in.bin", [1u32, 6, 27].map(u32::to_le_bytes).concat());
    sandbox.write("in.JSON", "\u{feff}{\"values\": [1, 6.0, 27]}\r\n");
    for data in ["in.bin", "in.JSON", "[1,6,27]"] {
        let outcome = sandbox.succeeds(&format!(
            "run a.spvasm --buffer 0:0={data} --save 0:0=- --save 0:0=out.bin --time"
        ));
        assert_eq!(outcome.stdout, b"{\"values\":[0,8,111]}\n");
        assert!(outcome.stderr.starts_with("dispatch_ms: "));
        let right = [0u32, 8, 111].map(u32::to_le_bytes).concat();
        assert_eq!(sandbox.read("out.bin"), right);
    }
}

#[test]
fn a_run_that_fails_says_why_and_saves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("out.bin", "kept");
    let run = |flags: &str| format!("run a.spvasm {flags} --save 0:0=out.bin");
    sandbox.fails("run a.spvasm", 1, &["0:0"]);
    sandbox.fails(&run("--buffer 0:0=[27] --steps 50"), 1, &["--steps"]);
    sandbox.fails(&run("--buffer 0:0=[-1]"), 1, &["0:0", "-1"]);
    sandbox.fails(&run("--buffer 0:0=absent.bin"), 1, &["absent.bin"]);
    sandbox.fails(&run("--buffer 0:0=[1] --groups 1,2,3,4"), 2, &["three"]);
    assert_eq!(sandbox.read("out.bin"), b"kept");
}

#[test]
fn drawing_a_texture_at_its_own_odd_size_copies_it() {
    let sandbox = Sandbox::new();
    sandbox.write("copy.shir", COPY);
    let photo = RgbaImage::from_fn(5, 3, |x, y| [x as u8 * 50, y as u8 * 90, 7, 200].into());
    photo.save(sandbox.path("in.png")).unwrap();
    sandbox.succeeds("draw copy.shir --size 5x3 --texture 0:0=in.png -o out.png");
    assert_eq!(picture(&sandbox.read("out.png")), photo);
    sandbox.fails("draw copy.shir --size 5x3 -o no.png", 1, &["0:0"]);
    sandbox.fails("draw a.spvasm --size 5x3 -o no.png", 1, &["GLCompute"]);
    assert!(!sandbox.path("no.png").exists());
}

#[test]
fn a_grey_or_deep_texture_is_read_as_its_colours() {
    let sandbox = Sandbox::new();
    sandbox.write("copy.shir", COPY);
    // It has more rows than are converted at a time.
    let grey = image::GrayImage::from_fn(3, 37, |x, y| [(x + 6 * y) as u8].into());
    let grey = image::DynamicImage::from(grey);
    for photo in [grey.clone(), grey.to_rgb16().into()] {
        photo.save(sandbox.path("in.png")).unwrap();
        sandbox.succeeds("draw copy.shir --size 3x37 --texture 0:0=in.png -o out.png");
        assert_eq!(picture(&sandbox.read("out.png")), grey.to_rgba8());
    }
}

#[test]
fn the_readme_shows_what_its_command_draws() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "rings.spvasm",
        include_str!("../../../examples/rings.spvasm"),
    );
    sandbox.succeeds("draw rings.spvasm --size 192x192 --push 7 -o out.png");
    let drawn = picture(&sandbox.read("out.png"));
    let shown = picture(include_bytes!("../../../docs/rings.png"));
    assert_eq!(drawn.dimensions(), shown.dimensions());
    assert!(drawn.iter().zip(&*shown).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert_eq!(drawn[(0, 0)].0, [0; 4], "a discarded pixel");
}
