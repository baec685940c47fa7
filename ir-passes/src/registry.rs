//! Passes by name, for command lines and configuration files.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use ir_core::{ExecutionModel, Module};

use crate::error::choices;
use crate::pipeline::bindings::try_remap_bindings;
use crate::pipeline::split_samplers::try_split_combined_samplers;
use crate::references::DEFAULT_COMPARISON_OFFSET;
use crate::{
    ArrayOptions, Binding, ChoiceOptions, Error, ErrorKind, JumpOptions, KillOptions, Obstacle,
    Repacked, SpecValues, SubgroupOptions,
};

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
    Fallible(fn(&mut Module) -> Result<bool, Obstacle>),
    Repacking(fn(&mut Module) -> Result<Repacked, Obstacle>),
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
            Form::Plain(_) | Form::Fallible(_) | Form::Repacking(_) => "",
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
    "flip-y" "Negate the Y of each vertex shader's position" Plain(crate::flip_y)
    "bound-indexes" "Keep every index of an array, vector or image in bounds"
        Fallible(crate::bound_indexes)
    "strip-debug-info" "Remove names, source text and debug instructions"
        Plain(crate::strip_debug_info)
    "remap-bindings" "Move a binding (0:1=2:3), move a set (0=1), or shift all bindings (+8)"
        WithArgument("=RULE,...", remap_bindings)
    "split-combined-samplers" "Split into image and sampler, OFFSET bindings on (default 500)"
        WithArgument("[=OFFSET]", split_combined_samplers)
    "drop-point-size" "Stop vertex shaders from setting the size of points"
        Plain(crate::drop_point_size)
    "lower-jumps" "Remove fallthrough, loop-exit, if-exit or continuing, or all four"
        WithArgument("[=KIND,...]", lower_jumps)
    "lower-kill" "Have callers return after a kill, which `demote` turns into a demote"
        WithArgument("[=demote]", lower_kill)
    "lower-subgroups" "Build scans, clusters, masks and the like from ballots and shuffles"
        WithArgument("[=KIND,...]", lower_subgroups)
    "lower-integer-sampling" "Gather or fetch where an integer texture is sampled"
        Plain(crate::lower_integer_sampling)
    "lower-helper-invocation" "Work out whether an invocation is a helper"
        Plain(crate::lower_helper_invocation)
    "flatten-workgroups" "Give workgroups one dimension, and work out the old ids"
        Plain(crate::flatten_workgroups)
    "lower-subpass-inputs" "Turn subpass inputs into textures" Plain(crate::lower_subpass_inputs)
    "lower-choices" "Take pointers, handles or both out of joins and selects"
        WithArgument("[=KIND,...]", lower_choices)
    "split-resource-arrays" "Give each element a binding; the options are offset, stride and length"
        WithArgument("[=OPTION=N,...]", split_resource_arrays)
    "split-comparison-samplers" "Give a sampler that is used both ways a twin, OFFSET on (default 550)"
        WithArgument("[=OFFSET]", split_comparison_samplers)
    "rectify-signedness" "Add bitcasts, so that integer types have their opcode's sign"
        Plain(crate::rectify_signedness)
    "merge-buffer-views" "Make one variable of the buffers that share a binding"
        Repacking(crate::merge_buffer_views)
    "index-pointers" "Turn the pointers that step through a buffer into indexes"
        Repacking(crate::index_pointers)
    "widen-integers" "Make integers of up to BITS (8, or default 16) bits 32 wide, and pack them"
        WithArgument("[=BITS]", widen_integers)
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
            (&Form::Fallible(pass), None) => fallible(pass),
            (&Form::Repacking(pass), None) => fallible(pass),
            (Form::Plain(_) | Form::Fallible(_) | Form::Repacking(_), Some(_)) => {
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

fn number(what: &str, text: &str) -> Result<u32, Error> {
    let wrong = |_| ErrorKind::Syntax.because(format!("the {what} {text:?} is not a whole number"));
    text.trim().parse().map_err(wrong)
}

fn split_comparison_samplers(argument: Option<&str>) -> Result<Action, Error> {
    let offset = argument.map_or(Ok(DEFAULT_COMPARISON_OFFSET), |it| number("offset", it))?;
    Ok(Arc::new(move |module| {
        crate::split_comparison_samplers(module, offset);
        Ok(())
    }))
}

fn split_resource_arrays(argument: Option<&str>) -> Result<Action, Error> {
    let mut options = ArrayOptions::default();
    for text in argument.into_iter().flat_map(|it| it.split(',')) {
        options = match text.trim().split_once('=') {
            Some((name @ "offset", value)) => options.with_offset(number(name, value)?),
            Some((name @ "stride", value)) => options.with_stride(number(name, value)?),
            Some((name @ "length", value)) => options.with_length(number(name, value)?),
            _ => {
                let message = format!("{text:?} is not offset=N, stride=N or length=N");
                return Err(ErrorKind::Syntax.because(message));
            }
        };
    }
    Ok(Arc::new(move |module| {
        crate::split_resource_arrays(module, &options).map(drop)
    }))
}

fn lower_choices(argument: Option<&str>) -> Result<Action, Error> {
    let words: &[Word<ChoiceOptions>] = &[
        ("pointers", ChoiceOptions::with_pointers),
        ("handles", ChoiceOptions::with_handles),
    ];
    Ok(with_options(
        crate::lower_choices,
        options_from(argument, words)?,
    ))
}

fn split_combined_samplers(argument: Option<&str>) -> Result<Action, Error> {
    let offset = argument.map_or(Ok(crate::DEFAULT_SAMPLER_OFFSET), |it| number("offset", it))?;
    Ok(Arc::new(move |module| {
        try_split_combined_samplers(module, |image| image.shifted(offset)).map(drop)
    }))
}

/// A word of a pass's argument, and what it does to the options.
type Word<O> = (&'static str, fn(O) -> O);

/// Applies the words that an argument lists, or all of them if there is no argument.
fn options_from<O: Default>(argument: Option<&str>, words: &[Word<O>]) -> Result<O, Error> {
    let Some(list) = argument else {
        return Ok(words.iter().fold(O::default(), |options, it| it.1(options)));
    };
    list.split(',').try_fold(O::default(), |options, word| {
        match words.iter().find(|it| it.0 == word.trim()) {
            Some((_, apply)) => Ok(apply(options)),
            None => {
                let known = choices(words.iter().map(|it| it.0));
                Err(ErrorKind::Syntax.because(format!("{word:?} is not one of {known}")))
            }
        }
    })
}

/// The action of a pass that cannot fail.
fn with_options<O: Send + Sync + 'static>(pass: fn(&mut Module, &O) -> bool, options: O) -> Action {
    Arc::new(move |module| {
        pass(module, &options);
        Ok(())
    })
}

fn lower_jumps(argument: Option<&str>) -> Result<Action, Error> {
    let words: &[Word<JumpOptions>] = &[
        ("fallthrough", JumpOptions::without_fallthrough),
        ("loop-exit", JumpOptions::without_loop_exits_in_switches),
        ("if-exit", |it| it.with_most_if_exits(0)),
        ("continuing", JumpOptions::without_continuing),
    ];
    Ok(with_options(
        crate::lower_jumps,
        options_from(argument, words)?,
    ))
}

fn lower_subgroups(argument: Option<&str>) -> Result<Action, Error> {
    let words: &[Word<SubgroupOptions>] = &[
        ("scans", SubgroupOptions::without_scans),
        ("clusters", SubgroupOptions::without_clusters),
        ("rotate", SubgroupOptions::without_rotate),
        ("quad-indexes", SubgroupOptions::without_quad_indexes),
        ("elect", SubgroupOptions::without_elect),
        ("all-equal", SubgroupOptions::without_all_equal),
        ("ballot-queries", SubgroupOptions::without_ballot_queries),
        ("masks", SubgroupOptions::without_masks),
        ("old", SubgroupOptions::without_old_operations),
    ];
    Ok(with_options(
        crate::lower_subgroups,
        options_from(argument, words)?,
    ))
}

fn lower_kill(argument: Option<&str>) -> Result<Action, Error> {
    let options = match argument {
        None => KillOptions::default(),
        Some(_) => options_from(argument, &[("demote", KillOptions::with_demote)])?,
    };
    Ok(with_options(crate::lower_kill, options))
}

fn widen_integers(argument: Option<&str>) -> Result<Action, Error> {
    let keeps_16_bits = match argument.map(str::trim) {
        Some("8") => true,
        Some("16") | None => false,
        Some(text) => {
            return Err(ErrorKind::Syntax.because(format!("the width {text:?} is not 8 or 16")));
        }
    };
    let options = crate::WidenOptions::default().with_16_bits_kept(keeps_16_bits);
    Ok(fallible(move |module| {
        crate::widen_integers(module, &options)
    }))
}

/// The action of a pass that an obstacle can stop.
fn fallible<T>(
    pass: impl Fn(&mut Module) -> Result<T, Obstacle> + Send + Sync + 'static,
) -> Action {
    Arc::new(move |module| {
        pass(module).map(drop).map_err(|obstacle| {
            let place = obstacle.site().describe(module);
            ErrorKind::Unsupported.because(format_args!("{obstacle}{place}"))
        })
    })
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
