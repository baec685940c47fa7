//! Each stage alone, on a small, a large and a phi-heavy shader of our own.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use xtask::corpus::{Selection, Variant};

const INPUTS: [(&str, Variant); 3] = [
    ("shadow_caster.frag", Variant::Plain),
    ("forward_pbr.frag", Variant::Plain),
    ("forward_pbr.frag", Variant::Opt),
];

fn stages(criterion: &mut Criterion) {
    for (name, variant) in INPUTS {
        let selection = Selection {
            filter: vec![format!("engine/glsl/{name}.spv1.3")],
            variants: vec![variant],
            ..Selection::default()
        };
        let corpus = selection.load().expect("the shader builds");
        let words = &corpus.shaders[0].words;
        let module = spirv_reader::read(words).expect("the shader reads");
        let text = module.to_string();
        let assembly = spirv_syntax::disassemble(words).expect("the shader decodes");

        let mut group = criterion.benchmark_group(format!("{name}.{variant}"));
        group.throughput(Throughput::BytesDecimal(4 * words.len() as u64));
        let mut stage = |name, run: &dyn Fn() -> bool| {
            assert!(run(), "{name} fails");
            group.bench_function(name, |bencher| bencher.iter(run));
        };
        stage("read", &|| black_box(spirv_reader::read(words)).is_ok());
        stage("validate", &|| {
            black_box(ir_core::validate(&module)).is_ok()
        });
        stage("write", &|| black_box(spirv_writer::write(&module)).is_ok());
        stage("print", &|| !black_box(module.to_string()).is_empty());
        stage("parse", &|| black_box(ir_core::parse(&text)).is_ok());
        stage("disassemble", &|| {
            black_box(spirv_syntax::disassemble(words)).is_ok()
        });
        stage("assemble", &|| {
            black_box(spirv_syntax::assemble(&assembly)).is_ok()
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = stages
}
criterion_main!(benches);
