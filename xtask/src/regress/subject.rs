//! What a check is given, and what it gives back.

use std::cell::OnceCell;
use std::fmt::Display;

use ir_core::Module;

use crate::corpus::Shader;
use crate::spirv_tools;

/// What a check says of one module.
pub type Outcome<T = ()> = Result<T, Stop>;

/// Why a check did not pass.
#[derive(Debug)]
pub enum Stop {
    /// The check is about other kinds of module. This is not counted.
    DoesNotApply,
    /// No verdict can be had, or we refuse the module by design. This is counted and shown by
    /// cause, and does not fail the run.
    Skipped(Finding),
    /// The product is wrong.
    Failed(Finding),
    /// The check itself cannot work, as when a tool is missing. This ends the run.
    Broken(anyhow::Error),
}

/// What went wrong, and where.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The step that went wrong, such as `read` or `spirv-val`.
    pub stage: &'static str,
    /// Findings whose first lines differ only in numbers and quotations have one cause.
    pub message: String,
}

impl Finding {
    /// A finding with the text of `message`.
    pub fn new(stage: &'static str, message: impl Display) -> Self {
        let message = message.to_string();
        Self { stage, message }
    }
}

impl Stop {
    /// Short for [`Stop::Failed`] with a new [`Finding`].
    pub fn failed(stage: &'static str, message: impl Display) -> Self {
        Self::Failed(Finding::new(stage, message))
    }

    /// Short for [`Stop::Skipped`] with a new [`Finding`].
    pub fn skipped(stage: &'static str, message: impl Display) -> Self {
        Self::Skipped(Finding::new(stage, message))
    }

    /// For `map_err`: turns an error into a failure at `stage`.
    pub fn at<E: Display>(stage: &'static str) -> impl Fn(E) -> Self {
        move |error| Self::failed(stage, error)
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(error)
    }
}

/// The outcome of several checks of one module. A skip does not keep the later ones from running.
pub fn each(outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
    let mut all = Ok(());
    for outcome in outcomes {
        match outcome {
            Err(Stop::Skipped(_)) => all = all.and(outcome),
            _ => outcome?,
        }
    }
    all
}

/// One module, and the results that several checks need, each made once.
pub struct Subject<'a> {
    /// The module as the outside tools built it.
    pub shader: &'a Shader,
    module: OnceCell<Result<Module, Finding>>,
    output: OnceCell<Result<Vec<u32>, Finding>>,
    wgsl: OnceCell<Wgsl>,
}

type Wgsl = Result<wgsl_writer::Output, wgsl_writer::Error>;

impl<'a> Subject<'a> {
    pub(super) fn new(shader: &'a Shader) -> Self {
        Self {
            shader,
            module: OnceCell::new(),
            output: OnceCell::new(),
            wgsl: OnceCell::new(),
        }
    }

    /// The module's IR.
    pub fn module(&self) -> Outcome<&Module> {
        let module = self.module.get_or_init(|| {
            spirv_reader::read_bytes(&self.shader.bytes).map_err(|it| Finding::new("read", it))
        });
        module.as_ref().map_err(|it| Stop::Failed(it.clone()))
    }

    /// The words after one round trip.
    pub fn output(&self) -> Outcome<&[u32]> {
        let module = self.module()?;
        let output = self
            .output
            .get_or_init(|| spirv_writer::write(module).map_err(|it| Finding::new("write", it)));
        output.as_deref().map_err(|it| Stop::Failed(it.clone()))
    }

    /// The module as WGSL with its report, or the refusal.
    pub fn wgsl(&self) -> Outcome<&Wgsl> {
        let module = self.module()?;
        let options = wgsl_writer::Options::default().with_report(true);
        Ok(self
            .wgsl
            .get_or_init(|| wgsl_writer::write_with(module, &options)))
    }

    /// Fails unless `spirv-val` passes `words` in the environment in which it passes the input.
    pub fn validate_outside(&self, stage: &'static str, words: &[u32]) -> Outcome {
        spirv_tools::validate(&spirv_tools::to_bytes(words), &self.shader.valid_in)?
            .map_err(Stop::at(stage))
    }
}
