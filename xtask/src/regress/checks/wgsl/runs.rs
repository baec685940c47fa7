//! Runs WGSL on Dawn, and compares its buffers with known words or with lavapipe's for the SPIR-V.

use std::cell::RefCell;

use anyhow::Result;
use ash::vk;
use ir_core::{Decoration, Module, StorageClass};
use tests::wgsl_case::{Case, Run};
use wgsl_writer::{Change, Output};

use crate::corpus::{Shader, Suite, Variant};
use crate::dawn::{self, Buffers, Dispatch};
use crate::driver::{Driver, Job, Kind, Slot};
use crate::regress::checks::drivers::expected_words;
use crate::regress::{Outcome, Stop};
use crate::spirv_tools;

/// The length of a case's buffers.
const WORDS: u32 = 1024;

/// A module with the interface of the control-flow cases.
pub(super) fn over_64_words(shader: &Shader, code: &str) -> Outcome {
    let expected = match (expected_words(shader)?, shader.suite) {
        (Some(expected), _) => [(0, expected)].into(),
        // The result depends on the subgroup size.
        (None, Suite::ControlFlow) => on_lavapipe(Job::over_64_words(&shader.words))?,
        (None, _) => return Err(Stop::DoesNotApply),
    };
    if shader.variant != Variant::Plain {
        let before = on_lavapipe(Job::over_64_words(&shader.words));
        if !before.is_ok_and(|it| it == expected) {
            return Err(Stop::skipped("run", "the optimiser or lavapipe is wrong"));
        }
    }
    let verdict = dawn::gives(code, &Dispatch::over_64_words(), &expected, 0.0)?;
    verdict.map_err(Stop::at("run"))
}

pub(super) fn of_case(
    case: &Case,
    shader: &Shader,
    module: &Module,
    output: &Output,
    code: &str,
) -> Outcome {
    for run in &case.runs {
        let overrides = run.spec.iter().map(|(id, value)| {
            let number = value
                .parse()
                .or_else(|_| value.parse::<bool>().map(f64::from));
            Ok((id.clone(), number?))
        });
        let mut dispatch = Dispatch {
            buffers: Buffers::new(),
            overrides: overrides.collect::<Result<_>>()?,
        };
        let declared = buffers(module).map(|(binding, _)| binding).max();
        let added = output.report().iter().filter_map(|change| match change {
            Change::Binding { to, .. } => Some(to.binding),
            _ => None,
        });
        let declared = 0..=declared.unwrap_or(0);
        let filled = |binding| (binding, contents(run, binding));
        dispatch.buffers.extend(declared.map(filled));
        let expected = match &run.expected {
            known if !known.is_empty() => known.clone(),
            _ => reference(run, shader, module, &dispatch.buffers)?,
        };
        dispatch.buffers.extend(added.map(filled));
        dawn::gives(code, &dispatch, &expected, case.tolerance)?.map_err(Stop::at("run"))?;
    }
    Ok(())
}

/// The run's words, and after them floats that tell where they stand.
fn contents(run: &Run, binding: u32) -> Vec<u32> {
    let mut words = run.input.get(&binding).cloned().unwrap_or_default();
    let rest = words.len() as u32..WORDS;
    words.extend(rest.map(|index| ((1000 * binding + index) as f32).to_bits()));
    words
}

/// The binding of each resource, and whether it is a uniform buffer.
fn buffers(module: &Module) -> impl Iterator<Item = (u32, bool)> {
    module.variables().filter_map(|variable| {
        let binding = module.decoration_literal(variable, Decoration::Binding)?;
        let pointer = module.type_of(variable);
        let is_uniform = module.storage_class(pointer) == Some(StorageClass::Uniform)
            && module
                .decoration(module.pointee(pointer)?, Decoration::Block)
                .is_some();
        Some((binding, is_uniform))
    })
}

/// What lavapipe makes of the SPIR-V.
fn reference(run: &Run, shader: &Shader, module: &Module, before: &Buffers) -> Outcome<Buffers> {
    let mut words = shader.words.clone();
    if !run.spec.is_empty() {
        let specialized = spirv_tools::set_defaults(&shader.bytes, &run.spec)?;
        words = spirv_tools::to_words(&specialized.map_err(Stop::at("spirv-opt"))?);
    }
    let slot = |&binding: &u32| {
        let kind = match buffers(module).any(|it| it == (binding, true)) {
            true => vk::DescriptorType::UNIFORM_BUFFER,
            false => vk::DescriptorType::STORAGE_BUFFER,
        };
        Slot::buffer((0, binding), kind)
    };
    let after = on_lavapipe(Job {
        buffers: before.values().cloned().collect(),
        slots: before.keys().map(slot).collect(),
        ..Job::over_64_words(&words)
    })?;
    if after == *before {
        return Err(Stop::failed("case", "the run changes no buffer"));
    }
    Ok(after)
}

fn on_lavapipe(job: Job) -> Outcome<Buffers> {
    thread_local! {
        static LAVAPIPE: RefCell<Driver> = RefCell::new(Driver::new(Kind::Lavapipe));
    }
    let reply = LAVAPIPE.with_borrow_mut(|driver| driver.run(&job))?;
    Ok((0..)
        .zip(reply.map_err(Stop::at("lavapipe"))?.buffers)
        .collect())
}
