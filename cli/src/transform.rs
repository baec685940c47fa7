//! The flags that change a module on its way: `--entry`, `--spec`, `-O` and `--pass`.

use std::fmt::Write;
use std::path::Path;

use clap::{ArgAction, ArgMatches, Command, FromArgMatches};
use ir_core::Module;
use ir_passes::Pass;

use crate::constants::{self, Constants};
use crate::failure::{Failure, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Transforms (--entry and --spec first, then the others in order)")]
struct Flags {
    /// Keep only this entry point. Add a stage, as in `main:fragment`, if several share the name
    #[arg(long, value_name = "NAME", value_parser = keep_entry_point)]
    entry: Option<Pass>,

    /// Fix a specialization constant or a WGSL override, as in `0=64`, `1=true` or `GAIN=0.5`. The others stay settable
    #[arg(long, value_name = "ID=VALUE")]
    spec: Vec<Constants>,

    /// Optimize for speed and size
    // A flag with a hidden value, since only values remember where they stood.
    #[arg(short = 'O', long, action = ArgAction::Append, num_args = 0, default_missing_value = "optimize")]
    optimize: Vec<Pass>,

    /// Run one of the passes below
    #[arg(long, value_name = "NAME[=ARG]")]
    pass: Vec<Pass>,
}

pub(crate) fn keep_entry_point(name: &str) -> std::result::Result<Pass, ir_passes::Error> {
    format!("keep-entry-point={name}").parse()
}

/// The name that a `keep-entry-point` pass keeps of WGSL, in which no name holds a colon.
pub(crate) fn kept_name(pass: &Pass) -> String {
    let argument = argument(pass).unwrap_or_default();
    argument.split(':').next().unwrap_or_default().into()
}

/// Whether a `keep-entry-point` pass asks for a stage too.
pub(crate) fn names_stage(pass: &Pass) -> bool {
    argument(pass).is_some_and(|it| it.contains(':'))
}

fn argument(pass: &Pass) -> Option<String> {
    Some(pass.to_string().split_once('=')?.1.into())
}

/// What the flags ask for. `-O` and `--pass` are one list, which a derive cannot make.
#[derive(Clone)]
pub(crate) struct Transforms {
    entry: Option<Pass>,
    spec: Vec<Constants>,
    passes: Vec<Pass>,
}

impl Transforms {
    /// Transforms the module that was read from `path`.
    pub(crate) fn apply(&self, module: &mut Module, path: &Path) -> Result<()> {
        let refused = |error| Failure::in_file(path, error);
        if let Some(entry) = &self.entry {
            entry.run(module).map_err(refused)?;
        }
        if !self.spec.is_empty() {
            let values = constants::resolve(&self.spec, module);
            let values = values.map_err(|it| Failure::in_file(path, it))?;
            ir_passes::specialize_only(module, &values).map_err(refused)?;
        }
        for pass in &self.passes {
            let named = |error| Failure::in_file(path, format_args!("{pass}: {error}"));
            pass.run(module).map_err(named)?;
        }
        if self.entry.is_none() && self.passes.is_empty() {
            return Ok(());
        }
        ir_core::validate(module).map_err(|errors| {
            let message = format!("a pass left invalid IR, which is a bug in shir: {errors}");
            Failure::in_file(path, message)
        })
    }

    /// The same without `--spec`, for a module whose constants are fixed already.
    pub(crate) fn without_constants(&self) -> Self {
        Self {
            entry: self.entry.clone(),
            spec: Vec::new(),
            passes: self.passes.clone(),
        }
    }

    /// What `--spec` and `--pass specialize` give, which WGSL needs as it is read, and the
    /// transforms that are left then.
    pub(crate) fn split_off_values(&self) -> (Vec<Constants>, Self) {
        let (mut values, mut rest) = (self.spec.clone(), self.without_constants());
        for pass in rest
            .passes
            .iter_mut()
            .filter(|it| it.name() == "specialize")
        {
            values.extend(argument(pass).and_then(|it| it.parse().ok()));
            *pass = pass.name().parse().expect("it needs no argument");
        }
        (values, rest)
    }

    /// What `--spec` gives.
    pub(crate) fn constants(&self) -> &[Constants] {
        &self.spec
    }

    /// The passes of this name that are to run, in order.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &Pass> {
        (self.entry.iter().chain(&self.passes)).filter(move |it| it.name() == name)
    }
}

/// The table of passes, for the help.
pub(crate) fn list_passes() -> String {
    let usage = |pass: &ir_passes::PassInfo| [pass.name(), pass.argument()].concat();
    let width = Pass::all().iter().map(|it| usage(it).len()).max();
    let width = width.unwrap_or_default();
    Pass::all().iter().fold("Passes:".into(), |mut list, pass| {
        let _ = write!(list, "\n  {:width$}  {}", usage(pass), pass.summary());
        list
    })
}

impl FromArgMatches for Transforms {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let flags = Flags::from_arg_matches(matches)?;
        let placed = |id, passes| matches.indices_of(id).into_iter().flatten().zip(passes);
        let mut passes: Vec<(usize, Pass)> = placed("optimize", flags.optimize)
            .chain(placed("pass", flags.pass))
            .collect();
        passes.sort_by_key(|&(place, _)| place);
        Ok(Self {
            entry: flags.entry,
            spec: flags.spec,
            passes: passes.into_iter().map(|(_, pass)| pass).collect(),
        })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl clap::Args for Transforms {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}
