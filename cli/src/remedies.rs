//! Finds the flags that would mend a refusal, by trying them.

use ir_core::{ExecutionModel, Module};
use ir_passes::Pass;

/// A larger module is not tried again, so that its refusal comes quickly and with no copy.
pub(crate) const MAX_INSTRUCTIONS: usize = 100_000;

/// How many entry points are tried alone.
const MAX_ENTRY_POINTS: usize = 16;

/// Flags and their passes, the mildest first.
const TRANSFORMS: &[(&str, &[&str])] = &[
    ("`--pass inline`", &["inline"]),
    ("`-O`", &["optimize"]),
    ("`-O --pass unroll -O`", &["optimize", "unroll", "optimize"]),
    (
        "`--pass specialize`, after `--spec` for each constant that is not to have its default",
        &["specialize"],
    ),
    (
        "`--pass specialize -O`, after `--spec` for each constant that is not to have its default",
        &["specialize", "optimize"],
    ),
    (
        "`--pass specialize -O --pass unroll -O`, after `--spec` for each constant that is not to have its default",
        &["specialize", "optimize", "unroll", "optimize"],
    ),
];

/// What to add to the message about a module that a writer refuses. `converts` runs the writer.
pub(crate) fn find(module: &Module, converts: impl Fn(Module) -> bool) -> Option<String> {
    let is_mended_by = |passes: &[&str]| {
        let mut copy = module.clone();
        let mut runs = passes.iter().map(|it| it.parse::<Pass>()?.run(&mut copy));
        runs.all(|it| it.is_ok()) && converts(copy)
    };
    // The last does all that the others do, and most refusals outlast it.
    let mut transforms = TRANSFORMS.iter();
    if transforms
        .clone()
        .next_back()
        .is_some_and(|it| is_mended_by(it.1))
    {
        let (flags, _) = transforms.find(|it| is_mended_by(it.1))?;
        return Some(format!("it converts with {flags}"));
    }
    let entries = module.entry_points();
    let name_of = |name, stage: ExecutionModel| {
        let name = module.text(name);
        match entries
            .iter()
            .filter(|it| module.text(it.name) == name)
            .count()
        {
            1 => name.into_owned(),
            _ => format!("{name}:{stage}"),
        }
    };
    let tried = entries.iter().take(if entries.len() > 1 {
        MAX_ENTRY_POINTS
    } else {
        0
    });
    let names = tried.map(|it| name_of(it.name, it.stage));
    let sound = names.filter(|it| is_mended_by(&[&format!("keep-entry-point={it}")]));
    let sound = Vec::from_iter(sound.map(|it| format!("{it:?}")));
    (!sound.is_empty()).then(|| format!("it converts with `--entry` and {}", sound.join(" or ")))
}
