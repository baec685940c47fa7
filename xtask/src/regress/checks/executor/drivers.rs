//! The executor beside lavapipe, on one workgroup of each compute module.
//!
//! Made-up inputs lead many a module into a race or an undefined result, and a driver has faults
//! of its own. So where the two differ, the module also runs with narrower subgroups, on lavapipe
//! and on SwiftShader. The executor is wrong if it departs from a number that those runs settle.

use std::cell::RefCell;

use anyhow::{Result, anyhow};
use ir_core::conventions::{ImageArgs, ImageOp};
use ir_core::{AddressingModel, Capability, ExecutionModel, ImageOperands, Module};
use ir_exec::{CompileOptions, Program};
use ir_reflect::EntryPoint;
use ir_verify::Inputs;

use super::cells::{self, Cell};
use super::{PICTURE, defined, execute, inputs_for, job, races};
use crate::corpus::{Shader, Suite, Variant};
use crate::driver::{self, Driver, Failure, Job, Kind};
use crate::regress::{Outcome, Stop, Subject, each};

/// The share of the corpus's compute modules with any result on which the two must agree.
const CORPUS_TARGET: f64 = 0.7;

const WIDE: u32 = 8;
/// SwiftShader's only size.
const NARROW: u32 = 4;

const NO_RESULT: &str = "nothing to compare";
const NOT_COMPARED: &str = "not compared";
const UNSETTLED: &str = "the results differ, and nothing settles them";

/// A driver, and the size of its subgroups.
#[derive(Clone, Copy)]
enum Peer {
    Lavapipe,
    NarrowLavapipe,
    SwiftShader,
}

thread_local! {
    static PEERS: RefCell<[(Driver, u32); 3]> = RefCell::new(
        [(Kind::Lavapipe, WIDE), (Kind::Lavapipe, NARROW), (Kind::SwiftShader, NARROW)]
            .map(|(kind, size)| {
                let width = (32 * size).to_string();
                let driver = Driver::new(kind).with_setting("LP_NATIVE_VECTOR_WIDTH", &width);
                (driver.with_bounds_checks(), size)
            }),
    );
}

pub(in crate::regress) fn agree(subject: &Subject) -> Outcome {
    // The check `executor` covers the variants, and a driver takes long to compile.
    if subject.shader.variant != Variant::Plain {
        return Err(Stop::DoesNotApply);
    }
    let reflection = ir_reflect::reflect(subject.module()?).map_err(Stop::at("reflect"))?;
    let mut entries = Vec::from_iter(&reflection.entry_points);
    entries.retain(|it| it.stage == ExecutionModel::GLCompute);
    if entries.is_empty() {
        return Err(Stop::DoesNotApply);
    }
    entries.retain(|entry| entry.bindings.iter().any(|it| it.access.writes()));
    if entries.is_empty() {
        return Err(Stop::skipped(NO_RESULT, "it writes no buffer or image"));
    }
    if subject.module()?.memory_model().0 != AddressingModel::Logical {
        return Err(Stop::skipped(NOT_COMPARED, "it takes buffer addresses"));
    }
    if (subject.module()?.capabilities()).contains(&Capability::CooperativeMatrixKHR) {
        return Err(Stop::skipped(
            NOT_COMPARED,
            "a driver has cooperative matrices of only a few shapes",
        ));
    }
    if let Some(cause) = image_obstacle(subject.module()?) {
        return Err(Stop::skipped(NOT_COMPARED, cause));
    }
    let module = defined::for_any_driver(subject.module()?);
    let words = spirv_writer::write(&module).map_err(Stop::at("write"))?;
    each(entries.into_iter().map(|entry| {
        let not_compared = |cause| Stop::skipped(NOT_COMPARED, cause);
        let before = inputs_for(subject.module()?, entry, 1, PICTURE).map_err(not_compared)?;
        let trial = Trial {
            job: job::of(&words, entry, &before).map_err(not_compared)?,
            module: &module,
            entry,
            before,
        };
        trial.judge()
    }))
}

struct Trial<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    before: Inputs,
    job: Job,
}

impl Trial<'_> {
    fn judge(&self) -> Outcome {
        let run = |module: &Module, memory: &Inputs| self.on_executor(module, memory, WIDE);
        let ours = run(self.module, &self.before)?;
        let theirs = self.on(Peer::Lavapipe)?;
        let theirs = theirs.map_err(|it| Stop::skipped("lavapipe fails", it))?;
        if all_near(&ours, &theirs) {
            return match all_near(&ours, &cells::of(&self.before)) {
                true => Err(Stop::skipped(NO_RESULT, "it changes no number")),
                false => Ok(()),
            };
        }
        let narrow = self.on(Peer::NarrowLavapipe)?;
        let differing = ours.iter().zip(&theirs).filter(|it| !it.0.is_near(*it.1));
        let suspects = Vec::from_iter(differing.map(|it| *it.0));
        let invocations = self.entry.workgroup_size.into_iter().flatten().product();
        let runs = Runs {
            races: races::among(&suspects, self.module, invocations, &self.before, run)?,
            flushed: run(&defined::without_denormals(self.module), &self.before)?,
            ours: [ours, self.on_executor(self.module, &self.before, NARROW)?],
            lavapipe: [
                theirs,
                narrow.map_err(|it| Stop::skipped("lavapipe fails", it))?,
            ],
            swiftshader: match driver::swiftshader_can_run(self.module) {
                true => self.on(Peer::SwiftShader)?.ok(),
                false => None,
            },
        };
        runs.verdict()
    }

    fn on_executor(
        &self,
        module: &Module,
        before: &Inputs,
        subgroup_size: u32,
    ) -> Outcome<Vec<Cell>> {
        let options = CompileOptions::default()
            .with_entry_point(&self.entry.name)
            .with_stage(self.entry.stage)
            .with_subgroup_size(subgroup_size);
        let mut memory = before.clone();
        Program::compile_with(module, &options)
            .and_then(|program| execute(&program, &mut memory))
            .map_err(|it| Stop::skipped(NOT_COMPARED, format!("the executor refuses it\n{it}")))?;
        Ok(cells::of(&memory))
    }

    fn on(&self, peer: Peer) -> Result<Result<Vec<Cell>, Failure>> {
        PEERS.with_borrow_mut(|peers| {
            let (driver, size) = &mut peers[peer as usize];
            match driver.run(&self.job)? {
                Ok(it) if it.subgroup_size != *size => Err(anyhow!(
                    "{} has subgroups of {}, and not of {size}",
                    driver.kind().name(),
                    it.subgroup_size
                )),
                Ok(it) => Ok(Ok(cells::of(&job::memory_after(&self.before, &it.buffers)))),
                Err(failure) => Ok(Err(failure)),
            }
        })
    }
}

fn image_obstacle(module: &Module) -> Option<&'static str> {
    module.walk_functions().find_map(|inst| {
        let op = ImageOp::of(module.op(inst).opcode()?)?;
        let mask = ImageArgs::of(module, inst, op).mask;
        if op.compares {
            Some("it compares depths, and the made-up images hold colours")
        } else {
            (mask.contains(ImageOperands::Offsets)).then_some("the drivers ignore `Offsets`")
        }
    })
}

fn all_near(a: &[Cell], b: &[Cell]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_near(*b))
}

/// The results of one module. A pair is with wide subgroups, and then with narrow ones.
struct Runs {
    ours: [Vec<Cell>; 2],
    lavapipe: [Vec<Cell>; 2],
    swiftshader: Option<Vec<Cell>>,
    /// The executor's if it flushes denormals, as a driver may.
    flushed: Vec<Cell>,
    /// Whether several invocations store to each cell.
    races: Vec<bool>,
}

impl Runs {
    fn verdict(&self) -> Outcome {
        let mut cause = "";
        for at in 0..self.ours[0].len() {
            let [ours, theirs] = [&self.ours, &self.lavapipe].map(|it| [it[0][at], it[1][at]]);
            let arbiter = self.swiftshader.as_ref().map(|it| it[at]);
            let is_steady = |[wide, narrow]: [Cell; 2]| wide.is_near(narrow);
            cause = match arbiter {
                _ if ours[0].is_near(theirs[0]) => continue,
                _ if self.races[at] => "several invocations store to one place",
                _ if self.flushed[at].is_near(theirs[0]) => "lavapipe flushes denormals",
                // The executor keeps a workgroup in lockstep, and a driver only a subgroup.
                _ if is_steady(ours) && !is_steady(theirs) => {
                    "lavapipe's result depends on the order of invocations"
                }
                _ if !theirs[0].value.is_finite() => "lavapipe gives an infinity or a NaN",
                Some(it) if it.is_near(ours[1]) => "SwiftShader sides with the executor",
                Some(it) if !it.is_near(theirs[1]) => "the drivers disagree",
                _ => {
                    let values = |pair: [Cell; 2]| pair.map(|it| it.value);
                    let message = format!(
                        "the executor departs from the drivers\n{} is {:?} with subgroups of \
                         {WIDE} and {NARROW}\nlavapipe gives {:?}, and SwiftShader {:?}",
                        ours[0].place(),
                        values(ours),
                        values(theirs),
                        arbiter.map(|it| it.value)
                    );
                    return Err(Stop::failed("lavapipe", message));
                }
            };
        }
        Err(Stop::skipped(UNSETTLED, cause))
    }
}

/// The share that only a run over the whole corpus can be held to.
pub(in crate::regress) fn enough_agree(outcomes: &[(&Shader, &Outcome)]) -> Result<(String, bool)> {
    let [mut all, mut agreed] = [0; 2];
    for (_, outcome) in outcomes
        .iter()
        .filter(|it| (it.0.suite, it.0.variant) == (Suite::Corpus, Variant::Plain))
    {
        all += match outcome {
            Err(Stop::DoesNotApply) => 0,
            Err(Stop::Skipped(it)) if it.stage == NO_RESULT => 0,
            _ => 1,
        };
        agreed += usize::from(outcome.is_ok());
    }
    let line = format!(
        "The executor agrees with lavapipe on {agreed} of the corpus's {all} compute modules that \
         have a result (target for the whole corpus: {}%)",
        100.0 * CORPUS_TARGET
    );
    Ok((line, agreed as f64 >= CORPUS_TARGET * all as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fails(ours: [f32; 2], lavapipe: [f32; 2], swiftshader: Option<f32>) -> bool {
        let cells = |it: f32| vec![Cell::of_bytes(&it.to_ne_bytes())];
        let runs = Runs {
            ours: ours.map(cells),
            lavapipe: lavapipe.map(cells),
            swiftshader: swiftshader.map(cells),
            flushed: cells(ours[0]),
            races: vec![false],
        };
        matches!(runs.verdict(), Err(Stop::Failed(_)))
    }

    #[test]
    fn a_number_that_the_drivers_settle_must_be_ours() {
        assert!(fails([1.0; 2], [2.0; 2], Some(2.0)));
        assert!(fails([1.0; 2], [2.0; 2], None));
        assert!(fails([f32::NAN; 2], [2.0; 2], Some(2.0)));
        // It depends on the size of a subgroup, for all three.
        assert!(fails([7.0, 3.0], [8.0, 4.0], Some(4.0)));
    }

    #[test]
    fn one_that_they_do_not_settle_may_be_any() {
        assert!(!fails([1.0; 2], [8.0, 16.0], Some(16.0)));
        assert!(!fails([1.0; 2], [2.0; 2], Some(1.0)));
        assert!(!fails([1.0; 2], [2.0; 2], Some(3.0)));
        assert!(!fails([1.0; 2], [f32::NAN; 2], Some(f32::NAN)));
    }
}
