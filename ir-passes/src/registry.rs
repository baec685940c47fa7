//! Passes by name, for command lines and configuration files.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use ir_core::{ExecutionModel, Module};

use crate::error::choices;
use crate::pipeline::bindings::try_remap_bindings;
use crate::pipeline::split_samplers::try_split_combined_samplers;
use crate::{Binding, Error, ErrorKind, SpecValues};

type Action = Arc<dyn Fn(&mut Module) -> Result<(), Error> + Send + Sync>;

/// A pass with its argument, parsed from `NAME` or `NAME=ARG`.
///
/// ```
/// use ir_core::{Module, Scalar, Version};
/// use ir_passes::Pass;
///
/// let mut module = Module::new(Version::V1_3);
/// module.add_storage_buffer(0, 1, Scalar::U32);
///
/// "remap-bindings=0:1=2:5".parse::<Pass>()?.run(&mut module)?;
/// assert!(module.to_string().contains("@DescriptorSet(2) @Binding(5)"));
/// # Ok::<(), ir_passes::Error>(())
/// ```
#[derive(Clone)]
pub struct Pass {
    name: &'static str,
    text: String,
    action: Action,
}

/// What there is to know of a pass before running it.
#[derive(Debug)]
pub struct PassInfo {
    name: &'static str,
    summary: &'static str,
    form: Form,
}

#[derive(Debug)]
enum Form {
    Plain(fn(&mut Module) -> bool),
    /// How the argument is written, and its parser, which gets `None` where there is none.
    WithArgument(&'static str, fn(Option<&str>) -> Result<Action, Error>),
}

impl PassInfo {
    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How its argument is written, as `=NAME` or `[=OFFSET]`. Empty if it takes none.
    pub fn argument(&self) -> &'static str {
        match self.form {
            Form::Plain(_) => "",
            Form::WithArgument(usage, _) => usage,
        }
    }

    /// What it does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }
}

macro_rules! passes {
    ($($name:literal $summary:literal $form:ident $arguments:tt)*) => {
        &[$(PassInfo { name: $name, summary: $summary, form: Form::$form $arguments }),*]
    };
}

static PASSES: &[PassInfo] = passes! {
    "optimize" "Run the optimiser's whole pipeline" Plain(crate::optimize)
    "inline" "Replace calls by the functions' bodies" Plain(crate::inline)
    "split-aggregates" "Give each part of a struct or array its own variable"
        Plain(crate::split_aggregates)
    "promote-variables" "Turn variables into values" Plain(crate::promote_variables)
    "simplify" "Fold constants and simplify algebra" Plain(crate::simplify)
    "fold-branches" "Remove branches whose outcome is known" Plain(crate::fold_branches)
    "merge-common-subexpressions" "Compute each repeated expression once"
        Plain(crate::merge_common_subexpressions)
    "remove-dead-code" "Remove instructions that have no effect" Plain(crate::remove_dead_code)
    "remove-dead-functions" "Remove functions that nothing calls"
        Plain(crate::remove_dead_functions)
    "remove-dead-globals" "Remove unused types, constants and private variables"
        Plain(crate::remove_dead_globals)
    "unroll" "Write out short loops whose trips can be counted" Plain(crate::unroll)
    "specialize" "Fix every specialization constant, as given or at its default"
        WithArgument("[=ID=VALUE,...]", specialize)
    "keep-entry-point" "Keep one entry point, and only what it needs"
        WithArgument("=NAME[:STAGE]", keep_entry_point)
    "strip-debug-info" "Remove names, source text and debug instructions"
        Plain(crate::strip_debug_info)
    "remap-bindings" "Move a binding (0:1=2:3), move a set (0=1), or shift all bindings (+8)"
        WithArgument("=RULE,...", remap_bindings)
    "split-combined-samplers" "Split into image and sampler, OFFSET bindings on (default 500)"
        WithArgument("[=OFFSET]", split_combined_samplers)
    "rectify-signedness" "Add bitcasts, so that integer types have their opcode's sign"
        Plain(crate::rectify_signedness)
};

impl Pass {
    /// Every pass that has a name.
    pub fn all() -> &'static [PassInfo] {
        PASSES
    }

    /// Its name in [`Pass::all`], however it was spelled.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Runs it.
    ///
    /// # Errors
    ///
    /// Those of the function that it stands for. The module is then as it was.
    pub fn run(&self, module: &mut Module) -> Result<(), Error> {
        (self.action)(module)
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, argument) = match text.split_once('=') {
            Some((name, argument)) => (name, Some(argument)),
            None => (text, None),
        };
        // The functions' own spelling is taken too.
        let spelled = name.trim().to_ascii_lowercase().replace('_', "-");
        let Some(info) = PASSES.iter().find(|info| info.name == spelled) else {
            let known = choices(PASSES.iter().map(|info| info.name));
            let message = format!("there is no pass {name:?}; the passes are {known}");
            return Err(ErrorKind::Syntax.because(message));
        };
        let action: Action = match (&info.form, argument) {
            (&Form::Plain(pass), None) => Arc::new(move |module| {
                pass(module);
                Ok(())
            }),
            (Form::Plain(_), Some(_)) => {
                return Err(ErrorKind::Syntax.because(format!("{spelled} takes no argument")));
            }
            (Form::WithArgument(usage, _), None | Some("")) if usage.starts_with('=') => {
                let message = format!("{spelled} needs an argument: {spelled}{usage}");
                return Err(ErrorKind::Syntax.because(message));
            }
            (Form::WithArgument(_, parse), _) => parse(argument)?,
        };
        let text = text.into();
        Ok(Self {
            name: info.name,
            text,
            action,
        })
    }
}

/// The text that it was parsed from.
impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pass").field(&self.text).finish()
    }
}

fn specialize(argument: Option<&str>) -> Result<Action, Error> {
    let values: SpecValues = argument.map(str::parse).transpose()?.unwrap_or_default();
    Ok(Arc::new(move |module| crate::specialize(module, &values)))
}

fn keep_entry_point(argument: Option<&str>) -> Result<Action, Error> {
    let text = argument.unwrap_or_default().to_owned();
    Ok(Arc::new(move |module| {
        // A name may hold a colon itself, so the whole text is tried first.
        let mut entries = module.entry_points().iter();
        let is_name = entries.any(|entry| module.bytes(entry.name) == text.as_bytes());
        let staged = text.rsplit_once(':').filter(|_| !is_name);
        match staged.and_then(|(name, stage)| Some((name, find_stage(module, stage)?))) {
            Some((name, stage)) => crate::keep_entry_point(module, name, Some(stage)),
            None => crate::keep_entry_point(module, &text, None),
        }
    }))
}

/// SPIR-V's name of a stage in any case, or the word that people use, such as `compute` or `mesh`.
fn find_stage(module: &Module, text: &str) -> Option<ExecutionModel> {
    let mut stages = module.entry_points().iter().map(|entry| entry.stage);
    let found = stages.find(|stage| {
        let name = stage.name().unwrap_or_default();
        let bare = ["KHR", "EXT", "NV"]
            .iter()
            .find_map(|it| name.strip_suffix(it));
        let bare = bare.or(name.strip_prefix("GL")).unwrap_or(name);
        [name, bare]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(&text.replace(['-', '_'], "")))
    });
    found.or_else(|| ExecutionModel::from_name(text))
}

fn split_combined_samplers(argument: Option<&str>) -> Result<Action, Error> {
    let offset = argument.map_or(Ok(crate::DEFAULT_SAMPLER_OFFSET), |text| {
        let wrong =
            |_| ErrorKind::Syntax.because(format!("the offset {text:?} is not a whole number"));
        text.trim().parse().map_err(wrong)
    })?;
    Ok(Arc::new(move |module| {
        try_split_combined_samplers(module, |image| image.shifted(offset)).map(drop)
    }))
}

/// The first rule that matches a binding moves it.
#[derive(Clone, Copy)]
enum Rule {
    Binding(Binding, Binding),
    Set(u32, u32),
    Shift(u32),
}

impl Rule {
    fn parse(text: &str) -> Option<Self> {
        let number = |text: &str| text.trim().parse().ok().filter(|_| !text.contains('+'));
        let binding = |text: &str| {
            let (set, binding) = text.split_once(':')?;
            let (set, binding) = (number(set)?, number(binding)?);
            Some(Binding { set, binding })
        };
        let Some((from, to)) = text.split_once('=') else {
            return number(text.trim().strip_prefix('+')?).map(Self::Shift);
        };
        let of_sets = || Some(Self::Set(number(from)?, number(to)?));
        of_sets().or_else(|| Some(Self::Binding(binding(from)?, binding(to)?)))
    }

    fn apply(self, old: Binding) -> Option<Result<Binding, Error>> {
        match self {
            Self::Binding(from, to) => (old == from).then_some(Ok(to)),
            Self::Set(from, set) => (old.set == from).then_some(Ok(Binding { set, ..old })),
            Self::Shift(offset) => Some(old.shifted(offset)),
        }
    }
}

fn remap_bindings(argument: Option<&str>) -> Result<Action, Error> {
    let parse = |text| {
        let forms = "SET:BINDING=SET:BINDING, SET=SET or +OFFSET";
        Rule::parse(text)
            .ok_or_else(|| ErrorKind::Syntax.because(format!("{text:?} is not {forms}")))
    };
    let rules = argument.unwrap_or_default().split(',').map(parse);
    let rules: Vec<Rule> = rules.collect::<Result<_, _>>()?;
    Ok(Arc::new(move |module| {
        try_remap_bindings(module, |old| {
            let moved = rules.iter().find_map(|rule| rule.apply(old));
            moved.unwrap_or(Ok(old))
        })
    }))
}
