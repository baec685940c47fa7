//! The passes, each alone and as the optimiser's pipeline.

use ir_core::{Decoration, Module, StorageClass};
use ir_passes::Pass;
use tests::optimizer::{apply, passes};

use super::drivers::keeps_the_result;
use crate::regress::{Outcome, Stop, Subject, each};

const PIPELINE: &str = "optimize";

pub(super) fn each_alone(subject: &Subject) -> Outcome {
    let outcome = each(
        passes()
            .filter(|it| it.to_string() != PIPELINE)
            .map(|pass| {
                if pass.to_string() == "specialize" && has_zero_length_by_default(subject.module()?)
                {
                    let reason = "the defaults give a type no elements, so `specialize` refuses";
                    return Err(Stop::skipped("pass", reason));
                }
                let words = is_valid(subject, &pass)?;
                is_same_if_runnable(subject, &pass, words)
            }),
    );
    // These two change what a driver has to be given.
    let module = subject.module()?;
    let entries = module.entry_points().iter();
    let keep = entries.map(|it| format!("keep-entry-point={}:{}", module.text(it.name), it.stage));
    let others = keep.chain(["remap-bindings=+8".into()]);
    let others =
        others.map(|text| is_valid(subject, &text.parse().map_err(Stop::at("pass"))?).map(drop));
    each([outcome].into_iter().chain(others))
}

fn has_zero_length_by_default(module: &Module) -> bool {
    let result = ir_passes::specialize(&mut module.clone(), &Default::default());
    result.is_err_and(|it| it.to_string().contains("length"))
}

pub(super) fn optimized(subject: &Subject) -> Outcome {
    let pass = PIPELINE.parse().map_err(Stop::at("pass"))?;
    let words = is_valid(subject, &pass)?;
    let after = spirv_reader::read(&words).map_err(Stop::at("read after -O"))?;
    let [before, after] = [subject.module()?, &after].map(interface);
    if before != after {
        let message = format!("the interface changed\n{before:?}\n{after:?}");
        return Err(Stop::failed("-O", message));
    }
    is_same_if_runnable(subject, &pass, words)
}

fn is_valid(subject: &Subject, pass: &Pass) -> Outcome<Vec<u32>> {
    let words = apply(pass, subject.module()?).map_err(|it| blame(pass, &it))?;
    if words != subject.output()? {
        subject
            .validate_outside("spirv-val", &words)
            .map_err(|stop| within(pass, stop))?;
    }
    Ok(words)
}

fn is_same_if_runnable(subject: &Subject, pass: &Pass, words: Vec<u32>) -> Outcome {
    if words == subject.output()? {
        return Ok(());
    }
    match keeps_the_result(subject.shader, "drivers", || Ok(words)) {
        Err(Stop::DoesNotApply) => Ok(()),
        outcome => outcome.map_err(|stop| within(pass, stop)),
    }
}

fn blame(pass: &Pass, message: &str) -> Stop {
    let text = pass.to_string();
    let name = text.split('=').next().unwrap_or_default();
    Stop::failed("pass", format!("{name}: {message}"))
}

fn within(pass: &Pass, stop: Stop) -> Stop {
    match stop {
        Stop::Failed(finding) => blame(pass, &finding.message),
        other => other,
    }
}

/// A line for each thing that a pipeline or a neighbouring stage can see, in a fixed order.
fn interface(module: &Module) -> Vec<String> {
    use Decoration as D;
    let describe = |value| {
        let class = module.storage_class(module.try_type_of(value)?);
        let class = class.filter(|_| {
            module
                .def_inst(value)
                .is_some_and(|it| module.is_variable(it))
        });
        let places = [
            D::DescriptorSet,
            D::Binding,
            D::Location,
            D::BuiltIn,
            D::SpecId,
        ];
        let places = places.map(|it| module.decoration_literal(value, it));
        let is_seen = match class {
            Some(StorageClass::Private | StorageClass::Workgroup) => false,
            Some(_) => true,
            None => places.iter().any(Option::is_some),
        };
        is_seen.then(|| format!("{class:?} {places:?}"))
    };
    let globals = module.declarations().iter().filter_map(|it| match *it {
        ir_core::Declaration::Inst(inst) => describe(module.result(inst)?),
        _ => None,
    });
    let entries = module.entry_points().iter().map(|entry| {
        let listed = entry.interface.iter().filter_map(|&it| describe(it));
        format!("{} {:?}", module.text(entry.name), Vec::from_iter(listed))
    });
    let mut lines = Vec::from_iter(globals.chain(entries));
    lines.sort();
    lines
}
