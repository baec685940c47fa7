//! New names for entry points that share a name and a stage.

use std::collections::{HashMap, HashSet};

use super::{EntryOrigin, Input};

/// What an input's name adds to that of an entry point: `blur` for `post/blur.comp.spv`.
fn suffix(input: &str) -> String {
    let file = input.rsplit(['/', '\\']).next().unwrap_or(input);
    let stem = file.split('.').next().unwrap_or(file);
    stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

/// Renames all of those that clash, so that none is favoured by its place among the inputs.
pub(super) fn name_apart(inputs: &mut [Input]) -> Vec<EntryOrigin> {
    let mut sharers = HashMap::<_, usize>::new();
    for Input { module, .. } in &*inputs {
        for entry in module.entry_points() {
            let name = module.bytes(entry.name).to_vec();
            *sharers.entry((entry.stage, name)).or_default() += 1;
        }
    }
    let mut taken = HashSet::<_>::from_iter(sharers.keys().cloned());
    let mut last_numbers = HashMap::<String, usize>::new();
    let mut origins = Vec::new();
    for (input, Input { name, module }) in inputs.iter_mut().enumerate() {
        for index in 0..module.entry_points().len() {
            let entry = &module.entry_points()[index];
            let (stage, from) = (entry.stage, module.text(entry.name).into_owned());
            let mut to = from.clone();
            if sharers[&(stage, module.bytes(entry.name).to_vec())] > 1 {
                let wanted = format!("{from}_{}", suffix(name));
                let number = last_numbers.entry(wanted.clone()).or_insert(1);
                to.clone_from(&wanted);
                while !taken.insert((stage, to.clone().into_bytes())) {
                    *number += 1;
                    to = format!("{wanted}_{number}");
                }
                module.entry_points_mut()[index].name = module.add_symbol(&to);
                super::notes::rename_entry_point(module, &from, &to);
            }
            origins.push(EntryOrigin {
                input,
                stage,
                from,
                to,
            });
        }
    }
    origins
}
