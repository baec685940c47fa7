//! Keeps the WGSL reader's notes true. A note names its subject, which other inputs may name too.

use std::collections::{BTreeSet, HashMap};

use ir_core::conventions::descriptor_of;
use ir_core::{Decoration, Module, Value};
use wgsl_lang::{Fact, Note, Subject};

use super::Input;

/// What the notes of a module say of each resource and override.
pub(super) fn facts(module: &Module) -> HashMap<Subject<'_>, BTreeSet<Fact>> {
    let mut facts = HashMap::<_, BTreeSet<_>>::new();
    for note in Note::all(module) {
        facts.entry(note.subject).or_default().insert(note.fact);
    }
    facts
}

/// How a note would name a resource or an override.
pub(super) fn subject<'a>(module: &Module, value: Value, name: &'a str) -> Option<Subject<'a>> {
    match descriptor_of(module, value) {
        Some(at) => Some(Subject::Resource(name, at.set, at.binding)),
        None => Some(Subject::Override(
            name,
            module.decoration_literal(value, Decoration::SpecId)?,
        )),
    }
}

/// A resource or an override, with its input's notes.
struct Noted {
    input: usize,
    value: Value,
    name: String,
    facts: BTreeSet<Fact>,
}

/// Where inputs say different things of one subject, a resource that has notes gets another name.
/// An override's name is its key, so it keeps only the notes that all have.
pub(super) fn settle(inputs: &mut [Input]) {
    if inputs
        .iter()
        .all(|it| Note::all(&it.module).next().is_none())
    {
        return;
    }
    let mut all = Vec::new();
    for (input, Input { module, .. }) in inputs.iter().enumerate() {
        let facts = facts(module);
        for value in module.all_values().filter(|&it| module.is_global(it)) {
            if let Some(name) = module.name(value)
                && let Some(subject) = subject(module, value, &name)
            {
                let facts = facts.get(&subject).cloned().unwrap_or_default();
                all.push(Noted {
                    input,
                    value,
                    name: name.into(),
                    facts,
                });
            }
        }
    }
    let subjects = Vec::from_iter(
        all.iter()
            .filter_map(|it| subject(&inputs[it.input].module, it.value, &it.name)),
    );
    let mut common = HashMap::<_, BTreeSet<_>>::new();
    for (noted, &subject) in all.iter().zip(&subjects) {
        let common = common.entry(subject).or_insert_with(|| noted.facts.clone());
        common.retain(|it| noted.facts.contains(it));
    }
    for (noted, &subject) in all.iter().zip(&subjects) {
        let (module, common) = (&mut inputs[noted.input].module, &common[&subject]);
        match subject {
            _ if noted.facts == *common => {}
            Subject::Resource(name, group, binding) => {
                let name = format!("{name}_{}", noted.input);
                module.set_name(noted.value, &name);
                Note::rename(module, |it| {
                    (it == subject).then_some(Subject::Resource(&name, group, binding))
                });
            }
            _ => Note::retain(module, |it| {
                it.subject != subject || common.contains(&it.fact)
            }),
        }
    }
}

/// Moves the notes of an entry point to its new name.
pub(super) fn rename_entry_point(module: &mut Module, from: &str, to: &str) {
    Note::rename(module, |subject| match subject {
        Subject::EntryPoint(name) if name == from => Some(Subject::EntryPoint(to)),
        Subject::Varying(name, location) if name == from => Some(Subject::Varying(to, location)),
        _ => None,
    });
}
