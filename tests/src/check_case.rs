//! The shaders in `tests/cases/checks`, and what their comments ask of a checked run.
//!
//! `docs/development.md` lists the comments.

use std::path::{Path, PathBuf};

use ir_core::{ExecutionModel, Module};
use ir_exec::{
    Bindings, Checks, CompileOptions, ErrorKind, Finding, Format, Image, ImageKind, ImageLayout,
    Port, Program, Resource, RunOptions,
};

use crate::properties::{Verdict, during};

/// Each shader, in the order of their names.
pub fn paths() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/checks");
    let entries = std::fs::read_dir(folder).expect("the folder is there");
    let mut paths = Vec::from_iter(entries.map(|it| it.expect("the folder is readable").path()));
    paths.retain(|it| it.is_file());
    paths.sort();
    paths
}

/// What one shader's comments say.
pub struct Case {
    workgroups: u32,
    /// The one kind of finding, or `nothing`.
    kind: String,
    /// The lines that it must show.
    lines: Vec<u32>,
    texts: Vec<String>,
}

impl Case {
    /// Reads the comments of a shader's source.
    pub fn parse(source: &str) -> Verdict<Self> {
        let all = |label: &'static str| source.lines().filter_map(move |it| it.strip_prefix(label));
        let marked = (1..)
            .zip(source.lines())
            .filter(|it| it.1.ends_with("// here"));
        Ok(Self {
            workgroups: (all("// workgroups: ").next().map_or(Ok(1), str::parse))
                .map_err(during("workgroups"))?,
            kind: all("// Finds: ").next().ok_or("it has no `Finds:`")?.into(),
            lines: marked.map(|it| it.0).collect(),
            texts: all("// Says: ").map(String::from).collect(),
        })
    }

    /// What a checked run finds. The buffer at 0:0 is 256 words that count from 0, the image at 0:1
    /// is 8x8, and a picture is 7x5.
    pub fn findings(&self, module: &Module, options: &RunOptions<'_>) -> Verdict<Vec<Finding>> {
        let checked = CompileOptions::default().with_checks(Checks::FaultsAndNan);
        let program = Program::compile_with(module, &checked).map_err(during("compiling"))?;
        let image = |format, [x, y]: [u32; 2]| {
            Image::new(ImageLayout::new(ImageKind::D2, format, [x, y, 1])).expect("it is small")
        };
        let (mut storage, mut picture) = (
            image(Format::R32_UINT, [8, 8]),
            image(Format::RGBA8_UNORM, [7, 5]),
        );
        let mut words = Vec::from_iter(0..256_u32);
        let bindings = (Bindings::new().buffer(0, 0, &mut words))
            .bind(0, 1, Resource::storage_image(&mut storage))
            .output(Port::Location(0), &mut picture);
        let outcome = match program.stage() {
            ExecutionModel::Fragment => program.draw_with([7, 5], &bindings, options),
            _ => program.dispatch_with([self.workgroups, 1, 1], &bindings, options),
        };
        match outcome {
            Ok(()) => Ok(Vec::new()),
            Err(error) if error.kind() == ErrorKind::Fault => Ok(error.findings().into()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Checks that these are one finding of the right kind, or none.
    pub fn has_its_kind(&self, findings: &[Finding]) -> Verdict {
        match findings {
            [] if self.kind == "nothing" => Ok(()),
            [only] if only.kind.to_string() == self.kind => Ok(()),
            _ => Err(format!(
                "wanted {}, and got:\n{}",
                self.kind,
                text_of(findings)
            )),
        }
    }

    /// Checks that they show the marked lines, and say what they should.
    pub fn is_shown_by(&self, findings: &[Finding]) -> Verdict {
        let frames = findings
            .iter()
            .flat_map(|it| &it.events)
            .map(|it| &it.frames[0]);
        let marked =
            frames.filter(|it| it.source.as_ref().is_some_and(|it| it.ends_with("// here")));
        let (shown, text) = (
            Vec::from_iter(marked.filter_map(|it| Some(it.position.as_ref()?.1))),
            text_of(findings),
        );
        if let Some(line) = self.lines.iter().find(|it| !shown.contains(it)) {
            return Err(format!("line {line} is not shown:\n{text}"));
        }
        match self.texts.iter().find(|it| !text.contains(*it)) {
            Some(lacking) => Err(format!("it does not say {lacking:?}:\n{text}")),
            None => Ok(()),
        }
    }
}

fn text_of(findings: &[Finding]) -> String {
    findings.iter().map(|it| format!("{it}\n")).collect()
}
