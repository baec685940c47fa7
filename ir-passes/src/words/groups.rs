//! Which variables are laid out again, and which of them become one.

use std::collections::BTreeMap;

use ir_core::conventions::{Descriptor, MemoryKind, descriptor_of, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Module, Value};

use super::Goal;
use super::flow::Flow;
use crate::widen::NarrowTypes;

/// The place of a group in [`Groups::all`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupId(pub(super) u32);

/// The views of one memory. The first stands for all.
pub(super) struct Group {
    pub(super) variables: Vec<Value>,
    /// Whether the whole memory becomes one array, so that any pointer into it is an offset.
    pub(super) is_flat: bool,
}

#[derive(Default)]
pub(super) struct Groups {
    pub(super) all: Vec<Group>,
    ids: FastMap<Value, GroupId>,
}

impl Groups {
    pub(super) fn choose(module: &Module, flow: &Flow, goal: Goal<'_>) -> Self {
        let mut groups = Self::default();
        let is_typed = |&it: &Value| module.pointee(module.type_of(it)).is_some();
        let named = module.variables().filter(|it| flow.named.contains(it));
        let named = named.filter(is_typed);
        match goal {
            Goal::Views(choose) => {
                for variables in shared_memories(module, named.filter(|&it| choose(it))) {
                    let ty = module.type_of(variables[0]);
                    let is_flat = variables.iter().any(|&it| module.type_of(it) != ty);
                    groups.add(variables, is_flat);
                }
            }
            Goal::Chosen(choose) => named
                .filter(|&it| choose(it))
                .for_each(|it| groups.flatten(it)),
            Goal::Walks => {
                let ties = flow.ties.iter().filter(|it| it.is_arithmetic);
                for variable in ties.flat_map(|it| flow.roots_of(it)) {
                    groups.flatten(variable);
                }
            }
            Goal::Narrow(width) => {
                let mut types = NarrowTypes::new(width);
                for variable in named {
                    // No one sees the layout of plain workgroup memory, so its integers can grow.
                    if MemoryKind::of(module, variable) != MemoryKind::Workgroup
                        && types.holds_any(module, pointee_of(module, variable))
                    {
                        groups.add(vec![variable], false);
                    }
                }
            }
        }
        groups.follow_ties(flow);
        groups
    }

    /// Flattens all that shares a pointer with a chosen variable.
    fn follow_ties(&mut self, flow: &Flow) {
        let mut ties = FastMap::<Value, Vec<usize>>::default();
        for (index, tie) in flow.ties.iter().enumerate() {
            for variable in flow.roots_of(tie) {
                ties.entry(variable).or_default().push(index);
            }
        }
        let mut pending = Vec::from_iter(self.all.iter().flat_map(|it| &it.variables).copied());
        while let Some(variable) = pending.pop() {
            for index in ties.remove(&variable).into_iter().flatten() {
                for other in flow.roots_of(&flow.ties[index]) {
                    pending.extend(self.of(other).is_none().then_some(other));
                    self.flatten(other);
                }
            }
        }
    }

    fn add(&mut self, variables: Vec<Value>, is_flat: bool) {
        let id = GroupId(self.all.len() as u32);
        self.ids.extend(variables.iter().map(|&it| (it, id)));
        self.all.push(Group { variables, is_flat });
    }

    fn flatten(&mut self, variable: Value) {
        match self.of(variable) {
            Some(id) => self.all[id.0 as usize].is_flat = true,
            None => self.add(vec![variable], true),
        }
    }

    pub(super) fn of(&self, variable: Value) -> Option<GroupId> {
        self.ids.get(&variable).copied()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

/// What two variables must agree in to be the same memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Memory {
    Uniform(Descriptor),
    Storage(Descriptor),
    Workgroup,
}

/// The sets of variables of one memory that entry points use side by side. Two entry points that
/// share no view keep theirs apart, since each may have another buffer at the binding.
fn shared_memories(module: &Module, variables: impl Iterator<Item = Value>) -> Vec<Vec<Value>> {
    let mut memories = BTreeMap::<Memory, Vec<Value>>::new();
    for variable in variables {
        let memory = match (
            MemoryKind::of(module, variable),
            descriptor_of(module, variable),
        ) {
            (MemoryKind::UniformBuffer, Some(at)) => Memory::Uniform(at),
            (MemoryKind::StorageBuffer, Some(at)) => Memory::Storage(at),
            (MemoryKind::WorkgroupBlock, _) => Memory::Workgroup,
            _ => continue,
        };
        memories.entry(memory).or_default().push(variable);
    }
    let memories = Vec::from_iter(memories.into_values().filter(|it| it.len() > 1));
    if memories.is_empty() {
        return memories;
    }
    let (mut neighbours, mut seen) = (FastMap::<Value, Vec<Value>>::default(), FastSet::default());
    let entries = module.entry_points().iter();
    for entry in entries.filter(|it| seen.insert(it.function)) {
        let reached = FastSet::from_iter(module.variables_reached_from(entry.function));
        for views in &memories {
            let used = views.iter().copied().filter(|it| reached.contains(it));
            for (a, b) in used.clone().zip(used.skip(1)) {
                neighbours.entry(a).or_default().push(b);
                neighbours.entry(b).or_default().push(a);
            }
        }
    }
    let mut groups = Vec::<Vec<Value>>::new();
    let mut places = FastMap::default();
    for &view in memories.iter().flatten() {
        if neighbours.contains_key(&view) {
            let mut pending = vec![view];
            while let Some(next) = pending.pop() {
                places.insert(next, groups.len());
                pending.extend(neighbours.remove(&next).into_iter().flatten());
            }
            groups.push(Vec::new());
        }
        if let Some(&place) = places.get(&view) {
            groups[place].push(view);
        }
    }
    groups
}
