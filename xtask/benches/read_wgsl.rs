//! WGSL to SPIR-V on one thread, beside naga.
//!
//! Each side starts from the text, validates it, bounds its indexes, ends with words that hold the
//! names, and frees what it made. We also validate our IR.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use xtask::bench::{Target, race};
use xtask::corpus::{Selection, Variant};

const SPEED: Target = Target::AtLeast(3.0);
const FEWEST_LINES: usize = 200;

#[derive(Parser)]
struct Options {
    /// WGSL files to time [default: what we write for the standard shaders]
    files: Vec<PathBuf>,
    /// How often to time each program; the best time counts
    #[arg(long, value_name = "N", default_value = "15")]
    rounds: std::num::NonZeroUsize,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

fn ours(text: &str) -> Option<Vec<u32>> {
    let module = wgsl_reader::read(text).ok()?;
    ir_core::validate(&module).ok()?;
    spirv_writer::write(&module).ok()
}

fn naga(text: &str) -> Option<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(text).ok()?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&module).ok()?;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Restrict,
            image_load: BoundsCheckPolicy::Restrict,
            ..Default::default()
        },
        // We do neither, so naga is spared both.
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
        ..Default::default()
    };
    spv::write_vec(&module, &info, &options, None).ok()
}

fn written_for_the_standard_shaders() -> Result<Vec<String>> {
    let selection = Selection {
        dir: None,
        filter: Vec::new(),
        variants: vec![Variant::Plain, Variant::Opt],
        every: None,
    };
    let options = wgsl_writer::Options::default().with_target(wgsl_writer::Target::Wgpu);
    let shaders = selection.load()?.shaders.into_iter();
    let mut texts = Vec::from_iter(shaders.filter_map(|shader| {
        let module = spirv_reader::read(&shader.words).ok()?;
        Some(wgsl_writer::write_owned(module, &options).ok()?.into_text())
    }));
    texts.sort();
    texts.dedup();
    Ok(texts)
}

fn speed(mut texts: Vec<String>, rounds: usize) {
    texts.retain(|it| {
        ours(it).is_some() && std::panic::catch_unwind(|| naga(it)).is_ok_and(|it| it.is_some())
    });
    let times = race(
        &texts,
        [&|it| drop(black_box(ours(it))), &|it| {
            drop(black_box(naga(it)))
        }],
        rounds,
    );
    println!("\nWGSL to SPIR-V, beside naga (target: {SPEED}, from {FEWEST_LINES} lines)");
    println!(
        "{:14}{:>9}{:>11}{:>11}   ratio",
        "lines", "programs", "shir MB/s", "naga MB/s"
    );
    let classes = [
        ("under 200", 0..FEWEST_LINES),
        ("200 to 1,000", FEWEST_LINES..1000),
        ("over 1,000", 1000..usize::MAX),
    ];
    for (name, lines) in classes {
        let all = texts.iter().zip(&times);
        let members = Vec::from_iter(all.filter(|(it, _)| lines.contains(&it.lines().count())));
        let bytes: usize = members.iter().map(|(text, _)| text.len()).sum();
        let [ours, theirs] = [0, 1].map(|side| {
            let time: Duration = members.iter().map(|(_, times)| times[side]).sum();
            bytes as f64 / 1e6 / time.as_secs_f64()
        });
        let verdict = match lines.start {
            _ if members.is_empty() => continue,
            0 => format!("{:.2}", ours / theirs),
            _ => SPEED.judge(ours / theirs),
        };
        println!(
            "{name:14}{:9}{ours:11.1}{theirs:11.1}   {verdict}",
            members.len()
        );
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let rounds = options.rounds.get();
    if options.files.is_empty() {
        speed(written_for_the_standard_shaders()?, rounds);
    } else {
        let texts = options.files.iter().map(std::fs::read_to_string);
        speed(texts.collect::<Result<_, _>>()?, rounds);
    }
    Ok(())
}
