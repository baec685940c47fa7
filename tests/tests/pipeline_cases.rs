//! What can be checked of `tests/cases/pipelines` with no driver: that the stages of each case fit
//! one layout, and agree on each location as naga reads it. `cargo xtask pipelines` runs them.

use std::collections::BTreeMap;
use std::fs;

use ir_core::Module;
use naga::{Binding, Handle, ShaderStage, Type, TypeInner};
use tests::pipeline_case::{self, Case, Way, cases};
use tests::wgsl_case::stored_path;
use wgsl_writer::Output;
use wgsl_writer::report::Stage;
use wgsl_writer::report::webgpu::PipelineLayout;

fn load(name: &str) -> Module {
    let path = pipeline_case::folder().join(name);
    let module = if name.ends_with(".spvasm") {
        let words = spirv_syntax::assemble(&fs::read_to_string(path).unwrap());
        spirv_reader::read(&words.unwrap()).unwrap()
    } else {
        let text = fs::read_to_string(stored_path(&path, "shir"));
        ir_core::parse(&text.expect("run `cargo xtask store-cases`")).unwrap()
    };
    ir_core::validate(&module).unwrap();
    module
}

/// The type and the interpolation at each location.
type Varyings = BTreeMap<u32, String>;

fn collect(
    module: &naga::Module,
    ty: Handle<Type>,
    binding: Option<&Binding>,
    into: &mut Varyings,
) {
    match (binding, &module.types[ty].inner) {
        (
            Some(Binding::Location {
                location,
                interpolation,
                sampling,
                ..
            }),
            inner,
        ) => {
            into.insert(
                *location,
                format!("{inner:?} {interpolation:?} {sampling:?}"),
            );
        }
        (None, TypeInner::Struct { members, .. }) => {
            for member in members {
                collect(module, member.ty, member.binding.as_ref(), into);
            }
        }
        _ => {}
    }
}

fn stages_match(outputs: &[Output]) -> bool {
    let (mut written, mut read) = (Varyings::new(), Varyings::new());
    for output in outputs {
        tests::wgsl::naga_accepts(output.text()).unwrap();
        let module = naga::front::wgsl::parse_str(output.text()).unwrap();
        for entry in &module.entry_points {
            let function = &entry.function;
            if entry.stage == ShaderStage::Fragment {
                for it in &function.arguments {
                    collect(&module, it.ty, it.binding.as_ref(), &mut read);
                }
            } else if let Some(it) = &function.result {
                collect(&module, it.ty, it.binding.as_ref(), &mut written);
            }
        }
    }
    read.iter()
        .all(|(location, it)| written.get(location) == Some(it))
}

fn check(case: &Case, way: Way) {
    let title = format!("{:?}, {way:?}", case.shaders);
    let modules = case.shaders.iter().map(|it| load(it)).collect();
    let outputs = case
        .convert(modules, way)
        .unwrap_or_else(|it| panic!("{title}: {it}"));
    if case.picture.is_some() {
        let entries = outputs
            .iter()
            .flat_map(|it| &it.pipeline_report().unwrap().entry_points);
        let layout = PipelineLayout::shared_by(entries.filter(|it| it.stage != Stage::Compute));
        let fits = layout.conflicts.is_empty() && stages_match(&outputs);
        assert_eq!(fits, way == Way::Linked || !case.needs_link, "{title}");
    }
}

#[test]
fn each_case_converts_and_its_stages_fit() {
    for case in cases() {
        case.ways().iter().for_each(|&way| check(&case, way));
    }
}

#[test]
fn each_file_is_in_a_case() {
    let folder = pipeline_case::folder();
    let shaders = Vec::from_iter(
        cases()
            .iter()
            .flat_map(|it| it.shaders)
            .map(|it| folder.join(it)),
    );
    for entry in walkdir::WalkDir::new(&folder) {
        let path = entry.unwrap().into_path();
        let is_its = |it: &std::path::PathBuf| *it == path || stored_path(it, "shir") == path;
        assert!(
            path.is_dir() || shaders.iter().any(is_its),
            "{path:?} is in no case"
        );
    }
}
