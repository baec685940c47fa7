//! `shir test`

mod case;
mod contents;
mod file;
mod report;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ir_exec::Checks;
use rayon::prelude::*;
use walkdir::WalkDir;

use self::case::Case;
use self::file::TestFile;
use self::report::{Outcome, Report};
use super::raw;
use crate::failure::{Failure, Result};
use crate::load::LoadArgs;

const EXAMPLES: &str = r#"A test file:
  shader = "double.spv"
  subgroup_sizes = [8, 32]

  [buffers]                 # By the shader's names, or as "0:1"
  source = [1, 2, 3]        # Or "in.npy", or { random = 64, seed = 1 }
  result = { zeros = 3 }

  [[dispatch]]              # As many as you like, in a row
  groups = 1
  push = { scale = 2 }

  [expect]
  result = [2, 4, 6]

Examples:
  shir test double.toml
  shir test tests/ --filter scan"#;

/// Run test files, with checks on, on all cores
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Test files, or folders to search for `.toml` files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Run only the tests whose names hold this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,

    /// Only compare values, and look for no races or other faults, whatever the files say
    #[arg(long)]
    no_check: bool,

    /// Also fail where a NaN or an infinity reaches an output, whatever the files say
    #[arg(long, conflicts_with = "no_check")]
    check_nan: bool,

    /// Show what the shaders of passing tests print, too
    #[arg(long)]
    show_output: bool,

    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut files = Vec::new();
    for argument in &args.paths {
        files.extend(read(argument)?);
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|(path, _)| seen.insert(path.clone()));

    // A file that cannot be read is one test, which fails.
    let mut tests = Vec::new();
    for (path, file) in &files {
        let name = path
            .display()
            .to_string()
            .escape_debug()
            .to_string()
            .replace("\\\\", "\\");
        match file {
            Ok(file) => tests.extend(cases(args, path, file).map(|case| {
                let size = case.subgroup_size.map(|it| format!(" (subgroups of {it})"));
                (name.clone() + &size.unwrap_or_default(), Ok(case))
            })),
            Err(failure) => tests.push((name, Err(failure))),
        }
    }
    let found = tests.len();
    tests.retain(|(name, _)| args.filter.as_ref().is_none_or(|it| name.contains(it)));
    if let Some(filter) = args.filter.as_ref().filter(|_| tests.is_empty()) {
        return Err(Failure::refused(format_args!(
            "no test's name holds {filter:?}"
        )));
    }

    let names = Vec::from_iter(tests.iter().map(|it| it.0.as_str()));
    let report = Mutex::new(Report::start(&names));
    // Tests start in order, so that their lines can be printed as they end.
    tests
        .iter()
        .enumerate()
        .par_bridge()
        .for_each(|(index, (_, case))| {
            let printed = Mutex::new(Vec::new());
            let print = |line: &str| {
                printed
                    .lock()
                    .expect("nothing panicked")
                    .push(line.to_owned())
            };
            let result = case
                .as_ref()
                .map_err(|&it| it.clone())
                .and_then(|it| it.run(&print));
            let printed = printed.into_inner().expect("nothing panicked");
            report
                .lock()
                .expect("nothing panicked")
                .add(index, Outcome { result, printed });
        });
    let report = report.into_inner().expect("nothing panicked");
    report.finish(found - tests.len(), args.show_output)
}

fn cases<'a>(args: &'a Args, path: &'a Path, file: &'a TestFile) -> impl Iterator<Item = Case<'a>> {
    let sizes = file.subgroup_sizes.iter().flatten().copied().map(Some);
    let default = file.subgroup_sizes.is_none().then_some(None);
    sizes.chain(default).map(move |subgroup_size| Case {
        path,
        file,
        subgroup_size,
        checks: match (args.no_check, args.check_nan) {
            (true, _) => Checks::Off,
            (_, true) => Checks::FaultsAndNan,
            _ => file.check.map_or(Checks::Faults, |it| it.0),
        },
        load: &args.load,
    })
}

/// A file, or the test files to any depth in a folder, but for hidden ones.
fn read(argument: &Path) -> Result<Vec<(PathBuf, Result<TestFile>)>> {
    let is_hidden = |path: &Path| {
        path.file_name()
            .is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
    };
    let is_shown = |it: &walkdir::DirEntry| it.depth() == 0 || !is_hidden(it.path());
    // A link may lead nowhere, as an editor's lock does, or back to a folder that is being searched.
    let hides_no_test = |error: &walkdir::Error| {
        error.depth() > 0
            && error.path().is_some_and(|it| {
                is_hidden(it)
                    || error.loop_ancestor().is_some()
                    || it.is_symlink() && !it.exists() && !raw::has_extension(it, "toml")
            })
    };
    let walk = WalkDir::new(argument)
        .follow_links(true)
        .sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_shown) {
        let entry = match entry {
            Err(error) if hides_no_test(&error) => continue,
            entry => entry.map_err(Failure::refused)?,
        };
        let (path, is_found) = (entry.path(), entry.depth() > 0);
        if !entry.file_type().is_dir() && (!is_found || raw::has_extension(path, "toml")) {
            files.extend(
                TestFile::read(path, is_found)
                    .transpose()
                    .map(|it| (path.into(), it)),
            );
        }
    }
    if files.is_empty() {
        return Err(Failure::in_file(
            argument,
            "the folder holds no `.toml` file that is a test",
        ));
    }
    Ok(files)
}
