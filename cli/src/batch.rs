//! Many files at once: finding them, and working through them on all cores.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::failure::{Failure, Remarks, Result, name, tell, warn};
use crate::format::Format;
use crate::output::is_leftover;

/// The flags that say what a folder's shaders are.
#[derive(clap::Args)]
pub(crate) struct SearchArgs {
    /// Take a folder's .wgsl files even if it holds other shaders, of which they may be outputs
    #[arg(long)]
    include_wgsl: bool,
}

/// One shader of a batch.
pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The path below the folder that it was found in, or the name of a file given directly.
    pub(crate) relative: PathBuf,
}

/// The shaders that some arguments name, in a fixed order, and what went wrong in finding them.
pub(crate) struct Batch {
    entries: Vec<Result<Input>>,
    /// The `.wgsl` files that are passed over for shaders which were made from WGSL.
    pub(crate) hidden_sources: Vec<PathBuf>,
}

impl Batch {
    /// Takes files as they are, and searches folders to any depth, apart from `skipped_folder`.
    pub(crate) fn find(
        arguments: &[PathBuf],
        args: &SearchArgs,
        skipped_folder: Option<&Path>,
    ) -> Self {
        let skipped = skipped_folder.and_then(|folder| folder.canonicalize().ok());
        let (mut entries, mut hidden_sources) = (Vec::new(), Vec::new());
        for argument in arguments {
            if argument.is_dir() {
                let found = search(argument, skipped.as_deref());
                entries.extend(match args.include_wgsl {
                    true => found,
                    false => without_wgsl_outputs(argument, found, &mut hidden_sources),
                });
            } else {
                entries.push(Ok(Input {
                    path: argument.clone(),
                    relative: argument.file_name().unwrap_or_default().into(),
                }));
            }
        }
        let mut seen = HashSet::new();
        entries.retain(|entry| {
            entry
                .as_ref()
                .map_or(true, |input| seen.insert(input.path.clone()))
        });
        Self {
            entries,
            hidden_sources,
        }
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.entries.iter().flatten()
    }

    /// Runs `job` on every input, past any failure, then reports in input order. `outcome` says
    /// what a file is once its job succeeds, such as "converted".
    pub(crate) fn run(
        &self,
        outcome: &str,
        job: impl Fn(&Input) -> Result<Remarks> + Sync,
    ) -> Result<()> {
        self.sum_up(outcome, &self.results(job))
    }

    /// The input of each result. One that is about the search itself has none.
    pub(crate) fn inputs_by_result(&self) -> impl Iterator<Item = Option<&Input>> {
        self.entries.iter().map(|it| it.as_ref().ok())
    }

    /// The first half of [`Self::run`].
    pub(crate) fn results(
        &self,
        job: impl Fn(&Input) -> Result<Remarks> + Sync,
    ) -> Vec<Result<Remarks>> {
        let total = self.entries.len();
        // The bar hides itself where standard error is not a terminal.
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left");
        let bar = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
        let work = |entry: &Result<Input>| {
            let result = entry.as_ref().map_err(Failure::clone).and_then(&job);
            bar.inc(1);
            result
        };
        let results: Vec<_> = self.entries.par_iter().map(work).collect();
        bar.finish_and_clear();
        results
    }

    /// The second half.
    pub(crate) fn sum_up(&self, outcome: &str, results: &[Result<Remarks>]) -> Result<()> {
        let total = self.entries.len();
        results.iter().flatten().for_each(Remarks::report);
        let failures = Vec::from_iter(results.iter().filter_map(|it| it.as_ref().err()));

        let failed = match &failures[..] {
            [] => {
                tell(format_args!(
                    "{total} {} {outcome}",
                    if total == 1 { "file" } else { "files" }
                ));
                return Ok(());
            }
            [only] if total == 1 => return Err(Failure::clone(only)),
            _ => failures.len(),
        };
        for failure in &failures {
            failure.report();
        }
        let passed = total - failed;
        Err(Failure::refused(format_args!(
            "{failed} of {total} files failed, {passed} {outcome}"
        )))
    }
}

fn search(folder: &Path, skipped: Option<&Path>) -> Vec<Result<Input>> {
    let is_skipped = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && skipped
                .is_some_and(|skipped| entry.path().canonicalize().is_ok_and(|p| p == skipped))
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_skipped(entry)) {
        match entry {
            Ok(entry) if is_leftover(entry.file_name()) => {}
            Ok(entry) if entry.file_type().is_file() && is_shader(entry.path()) => {
                let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                found.push(Ok(Input {
                    relative: relative.into(),
                    path: entry.into_path(),
                }));
            }
            Ok(_) => {}
            Err(error) => found.push(Err(Failure::refused(error))),
        }
    }
    if found.is_empty() {
        let message = "the folder holds no .spv, .spvasm, .shir or .wgsl file";
        found.push(Err(Failure::in_file(folder, message)));
    }
    found
}

/// Leaves out a folder's WGSL if it holds other shaders. Where those were made from WGSL, it is
/// likely their source, and is added to `hidden_sources`.
fn without_wgsl_outputs(
    folder: &Path,
    found: Vec<Result<Input>>,
    hidden_sources: &mut Vec<PathBuf>,
) -> Vec<Result<Input>> {
    let is_wgsl =
        |it: &Input| Format::of_path(&it.path) == Some(Format::Wgsl) && !is_binary(&it.path);
    if found.iter().flatten().all(is_wgsl) {
        return found;
    }
    let (wgsl, others): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|it| it.as_ref().is_ok_and(is_wgsl));
    if !wgsl.is_empty() && others.iter().flatten().any(|it| was_wgsl(&it.path)) {
        warn(format_args!(
            "{} holds other shaders, so its .wgsl files are passed over; `--include-wgsl` takes them",
            name(folder)
        ));
        hidden_sources.extend(wgsl.into_iter().flatten().map(|it| it.path));
    }
    others
}

/// Whether a shader has the WGSL reader's note, which is near the start in every format.
fn was_wgsl(path: &Path) -> bool {
    let (mut start, note) = (Vec::new(), wgsl_lang::Note::READ.to_string());
    let read = File::open(path).and_then(|file| file.take(1 << 14).read_to_end(&mut start));
    read.is_ok() && start.windows(note.len()).any(|it| it == note.as_bytes())
}

fn is_shader(path: &Path) -> bool {
    Format::of_path(path).is_some() || is_binary(path)
}

fn is_binary(path: &Path) -> bool {
    let mut start = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && spirv_syntax::binary::has_magic(&start)
}
