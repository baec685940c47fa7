//! `cargo xtask pipelines`: runs each case of `tests/cases/pipelines` on Dawn.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};
use ir_core::Module;
use rayon::prelude::*;
use tests::pipeline_case::{self, Case, Way, cases};

use crate::corpus::{Selection, Variant};
use crate::dawn::scene::{self, Fault};
use crate::driver::Kind;
use crate::{spirv_tools, stored_cases};

/// What is done to a shader between its compiler and its conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Optimizer {
    None,
    SpirvOpt,
    Ours,
}

const OPTIMIZERS: [Optimizer; 3] = [Optimizer::None, Optimizer::SpirvOpt, Optimizer::Ours];

type Modules = HashMap<(&'static str, Optimizer), Module>;

fn build(name: &'static str) -> Result<Modules> {
    let path = pipeline_case::folder().join(name);
    let file = path.file_name().context("a shader has a name")?;
    let selection = Selection {
        dir: Some(path.with_file_name("")),
        filter: vec![file.display().to_string()],
        variants: vec![Variant::Plain, Variant::Opt],
        ..Selection::default()
    };
    let shaders = selection.load()?.shaders;
    let find = |variant| {
        let mut own = shaders
            .iter()
            .filter(|it| it.path.file_name() == Some(file));
        own.find(|it| it.variant == variant)
            .with_context(|| format!("{name} does not build"))
    };
    let (plain, by_spirv_opt) = (find(Variant::Plain)?, find(Variant::Opt)?);
    let module = spirv_reader::read(&plain.words)?;
    ensure!(
        !stored_cases::needs_stored_ir(plain) || stored_cases::is_current(plain, &module)?,
        "the stored IR of {name} is stale: run `cargo xtask store-cases`"
    );
    let mut optimized = module.clone();
    ir_passes::optimize(&mut optimized);
    Ok(Modules::from([
        ((name, Optimizer::None), module),
        (
            (name, Optimizer::SpirvOpt),
            spirv_reader::read(&by_spirv_opt.words)?,
        ),
        ((name, Optimizer::Ours), optimized),
    ]))
}

/// The outer error is a fault of the machine.
fn check(case: &Case, way: Way, modules: Vec<Module>) -> Result<Result<(), String>> {
    if way == Way::Linked {
        let linked = ir_passes::link(case.shaders.iter().copied().zip(modules.clone()))?;
        let bytes = spirv_writer::write_bytes(linked.module())?;
        if let Err(said) = spirv_tools::validate(&bytes, "vulkan1.3")? {
            return Ok(Err(format!("spirv-val: {said}")));
        }
    }
    let outputs = match case.convert(modules, way) {
        Ok(outputs) if case.refusal.is_none() => outputs,
        outcome => return Ok(outcome.map(drop)),
    };
    let must_run = way == Way::Linked || !case.needs_link;
    let mut faults = Vec::new();
    // Each driver has faults of its own, so one that is right is enough.
    for driver in Kind::ALL {
        match (scene::judge(case, &outputs, driver)?, must_run) {
            (Ok(()), true) | (Err(Fault::Refused(_)), false) => return Ok(Ok(())),
            (Ok(()), false) => return Ok(Err("it runs, so it needs no link".into())),
            (Err(fault), _) => faults.push(format!("on {}, {fault}", driver.name())),
        }
    }
    Ok(Err(faults.join("\n")))
}

/// Prints each run that is not right.
pub fn run() -> Result<()> {
    let cases = cases();
    let mut modules = Modules::new();
    for &name in BTreeSet::from_iter(cases.iter().flat_map(|it| it.shaders)) {
        modules.extend(build(name)?);
    }
    let ways = cases
        .iter()
        .flat_map(|case| case.ways().iter().map(move |&way| (case, way)));
    let mut runs =
        Vec::from_iter(ways.flat_map(|(case, way)| OPTIMIZERS.map(|it| (case, way, it))));
    runs.retain(|(case, _, it)| !case.spirv_opt_breaks_it || *it != Optimizer::SpirvOpt);
    let judge = |&(case, way, optimizer): &(&Case, Way, Optimizer)| {
        let own = case
            .shaders
            .iter()
            .map(|&it| modules[&(it, optimizer)].clone());
        check(case, way, own.collect())
    };
    let verdicts: Vec<_> = runs.par_iter().map(judge).collect::<Result<_>>()?;
    let mut failed = 0;
    for ((case, way, optimizer), verdict) in runs.iter().zip(verdicts) {
        if let Err(fault) = verdict {
            failed += 1;
            let (title, fault) = (
                case.shaders.join(" + "),
                fault.trim_end().replace('\n', "\n    "),
            );
            println!("{title} ({way:?}, optimizer {optimizer:?}): {fault}");
        }
    }
    println!(
        "{} of {} runs of {} cases are right",
        runs.len() - failed,
        runs.len(),
        cases.len()
    );
    ensure!(failed == 0, "{failed} runs are wrong");
    Ok(())
}
