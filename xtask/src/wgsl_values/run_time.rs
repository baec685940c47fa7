//! An operation at run time. Dawn runs it on operands from a buffer. So do we, and also on operands
//! that are known earlier, since those take other paths through the reader and `-O`.

use std::cell::RefCell;

use ir_core::Module;
use ir_exec::{Checks, FindingKind};
use wgsl_lang::Scalar;
use wgsl_reader::Options;
use xxhash_rust::xxh3::xxh3_128;

use super::accuracy::{self, Allowed, Verdict};
use super::edges::{self, Number, Precision, Row};
use super::job::Job;
use super::operations::Operation;
use super::{Tally, is_valid, read};
use crate::driver::{self, Driver, Kind};
use crate::memo::{self, Reply};
use crate::regress::{Outcome, Stop};

const BUFFERS: &str = "enable f16;
@group(0) @binding(0) var<storage, read_write> operands: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;\n";

/// About how many numbers are worked out with operands that are known early.
const EARLY_NUMBERS: usize = 36;

struct Trial<'a> {
    operation: &'a Operation,
    rows: Vec<&'a Row>,
    allowed: Vec<Vec<Allowed>>,
    dawns: Vec<Number>,
}

pub(super) fn agree(operation: &Operation, rows: &[Row]) -> Outcome<Tally> {
    // A device may take a subnormal operand for zero.
    let has_subnormal = |row: &Row| {
        (operation.parameters.iter().zip(row)).any(|(ty, numbers)| {
            numbers
                .iter()
                .any(|it| Precision::of(ty.scalar).is_subnormal(it.float()))
        })
    };
    let rows = Vec::from_iter(rows.iter().filter(|it| !has_subnormal(it)));
    let operands = Vec::from_iter(rows.iter().copied().flatten().flatten().map(|it| it.word()));
    let results = vec![0; rows.len() * operation.result.numbers()];
    let job = Job::over_words(rows.len() as u32, &[&operands, &results]);
    let code = format!(
        "{BUFFERS}@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {}",
        store(operation, "id.x", "", &loads(operation, "id.x"))
    );
    let dawns = job
        .on_dawn(Kind::Lavapipe, &code)?
        .map_err(Stop::at("Dawn"))?;
    let trial = Trial {
        operation,
        allowed: rows
            .iter()
            .map(|row| accuracy::allowed(operation, row))
            .collect(),
        dawns: edges::decode(operation.result.scalar, &dawns.words(1)),
        rows,
    };

    let every_row = Vec::from_iter(0..trial.rows.len());
    let modules = read(&code, &Options::default())?;
    let mut tally = Tally::default();
    for (stage, module) in &modules {
        let after = job
            .on_executor(module, Checks::Off)
            .map_err(Stop::at(stage))?;
        tally = trial.judge(stage, &every_row, &after.words(1))?;
    }
    if tally.agreed == 0 {
        return Err(Stop::failed("run time", "no number is compared"));
    }
    trial.is_defined(&job, &modules[0].1)?;
    trial.judge(ON_LAVAPIPE, &every_row, &on_lavapipe(&job, &modules[0].1)?)?;
    trial.with_early_operands(job)?;
    Ok(tally)
}

const ON_LAVAPIPE: &str = "our SPIR-V on lavapipe";

/// The text that loads each operand of a row.
fn loads(operation: &Operation, row: &str) -> Vec<String> {
    let stride: usize = operation.parameters.iter().map(|it| it.numbers()).sum();
    let mut words = (0..).map(|at| format!("operands[{row} * {stride} + {at}]"));
    let mut load = |scalar| {
        let word = words.next().unwrap_or_default();
        match scalar {
            Scalar::Bool => format!("bool({word})"),
            Scalar::F16 => format!("f16(bitcast<f32>({word}))"),
            _ => format!("bitcast<{scalar}>({word})"),
        }
    };
    (operation.parameters.iter())
        .map(|ty| ty.construct((0..ty.numbers()).map(|_| load(ty.scalar))))
        .collect()
}

/// A block that stores the result for a row, after some statements.
fn store(operation: &Operation, row: &str, before: &str, operands: &[String]) -> String {
    let result = operation.result;
    let words = result
        .parts("value")
        .flat_map(|it| edges::encode(result.scalar, &it));
    let stores = (words.enumerate())
        .map(|(at, word)| format!("results[{row} * {} + {at}] = {word};", result.numbers()));
    let value = operation.apply(operands);
    format!(
        "{{ {before} let value = {value}; {} }}\n",
        String::from_iter(stores)
    )
}

impl Trial<'_> {
    fn judge(&self, stage: &'static str, rows: &[usize], words: &[u32]) -> Outcome<Tally> {
        let ours = edges::decode(self.operation.result.scalar, words);
        let mut tally = Tally::default();
        for &row in rows {
            for (component, allowed) in self.allowed[row].iter().enumerate() {
                let at = row * self.operation.result.numbers() + component;
                let (ours, dawns) = (ours[at], self.dawns[at]);
                match allowed.judge(ours, dawns) {
                    Verdict::Agreed => tally.agreed += 1,
                    Verdict::LeftOut => tally.left_out += 1,
                    Verdict::DawnIsOff => tally.dawn_is_off += 1,
                    // The driver is then off for both.
                    Verdict::Wrong if stage == ON_LAVAPIPE && allowed.excludes(dawns) => {}
                    Verdict::Wrong => {
                        let operands = edges::literals(self.operation, self.rows[row]);
                        let message = format!(
                            "a result differs\n{}\nnumber {component} is {ours:?}\n\
                             Dawn has {dawns:?}, and WGSL allows {allowed:?}",
                            self.operation.apply(&operands)
                        );
                        return Err(Stop::failed(stage, message));
                    }
                }
            }
        }
        Ok(tally)
    }

    /// WGSL defines every result of integers, so no instruction may leave one open. Some value on
    /// the executor or on a driver could pass for the right one.
    fn is_defined(&self, job: &Job, module: &Module) -> Outcome {
        if self.operation.result.scalar.is_float() {
            return Ok(());
        }
        match job.on_executor(module, Checks::Faults) {
            Err(error)
                if error
                    .findings()
                    .iter()
                    .any(|it| it.kind == FindingKind::UndefinedResult) =>
            {
                Err(Stop::failed("checked", error))
            }
            _ => Ok(()),
        }
    }

    /// Each row has its operands in `let`s, in overrides, or some in the text and some in the buffer.
    fn with_early_operands(&self, mut job: Job) -> Outcome {
        let operation = self.operation;
        let (mut overrides, mut body, mut rows) = (String::new(), String::new(), Vec::new());
        let widest = operation.parameters.iter().map(|it| it.numbers()).max();
        let wanted = (EARLY_NUMBERS / widest.unwrap_or(1)).max(3);
        // A step of a prime visits rows that have little in common.
        for (turn, row) in (0..wanted).map(|it| (it, it * 7919 % self.rows.len())) {
            let (index, literals) = (
                format!("{row}u"),
                edges::literals(operation, self.rows[row]),
            );
            let (mut lets, mut declared) = (String::new(), String::new());
            let mut operands = loads(operation, &index);
            for (at, (operand, literal)) in operands.iter_mut().zip(&literals).enumerate() {
                let (ty, name) = (operation.parameters[at], format!("early_{turn}_{at}"));
                match turn % 3 {
                    0 => {
                        lets += &format!("let {name} = {literal};");
                        *operand = name;
                    }
                    1 => {
                        let names = (0..ty.numbers()).map(|it| format!("{name}_{it}"));
                        for (name, number) in names.clone().zip(&self.rows[row][at]) {
                            let number = number.literal(ty.scalar);
                            declared += &format!("override {name} = {number};\n");
                        }
                        *operand = ty.construct(names);
                    }
                    _ if at != turn / 3 % literals.len() => operand.clone_from(literal),
                    _ => {}
                }
            }
            let block = store(operation, &index, &lets, &operands);
            // No pipeline can be made of overrides that would be an error as constants.
            let alone = match declared.is_empty() {
                true => format!("{BUFFERS} fn f() {block}"),
                false => format!("enable f16; const value = {};", operation.apply(&literals)),
            };
            if is_valid(&alone) {
                overrides += &declared;
                body += &block;
                rows.push(row);
            }
        }
        let code =
            format!("{BUFFERS}{overrides}@compute @workgroup_size(1) fn main() {{\n{body}}}");
        job.extent = [1, 1];
        let stages = ["early operands", "early operands, after -O"];
        for ((_, module), stage) in read(&code, &Options::default())?.iter().zip(stages) {
            let after = job
                .on_executor(module, Checks::Off)
                .map_err(Stop::at(stage))?;
            self.judge(stage, &rows, &after.words(1))?;
        }
        Ok(())
    }
}

/// The results of our SPIR-V.
fn on_lavapipe(job: &Job, module: &Module) -> Outcome<Vec<u32>> {
    thread_local! {
        static LAVAPIPE: RefCell<Driver> = RefCell::new(Driver::new(Kind::Lavapipe));
    }
    let words = spirv_writer::write(module).map_err(Stop::at("write"))?;
    let job = driver::Job {
        groups: [job.extent[0], 1, 1],
        buffers: vec![job.words(0), job.words(1)],
        ..driver::Job::over_64_words(&words)
    };
    let manifest = std::fs::read(Kind::Lavapipe.manifest().path()?).map_err(anyhow::Error::from)?;
    let question = [
        &manifest,
        bytemuck::cast_slice(&words),
        bytemuck::cast_slice(&job.buffers[0]),
    ];
    let answer = memo::remember(&(ON_LAVAPIPE, question.map(xxh3_128)), || {
        Ok(match LAVAPIPE.with_borrow_mut(|it| it.run(&job))? {
            Ok(after) => Reply::Answered(Ok(bytemuck::cast_slice(&after.buffers[1]).to_vec())),
            Err(failure) => Reply::Died(failure.to_string()),
        })
    })?;
    Ok(bytemuck::pod_collect_to_vec(
        &answer.map_err(Stop::at(ON_LAVAPIPE))?,
    ))
}
