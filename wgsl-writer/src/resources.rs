//! Where each resource is bound in the WGSL.

use ir_core::conventions::{Descriptor, MemoryKind, descriptor_of, descriptor_set_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Module, StorageClass, TypeKind, Value};
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::lower::Lowered;
use crate::survey::{Usage, class_of, pointee_of};
use crate::{Binding, Options, Reason};

/// The highest binding that every WebGPU device has.
const LAST_BINDING: u32 = 999;

/// One of the things that a variable becomes. A combined image sampler becomes up to three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    /// The buffer or texture.
    Main,
    Sampler,
    Comparison,
}

impl Part {
    /// The parts of an image or sampler that is used so.
    pub(crate) fn needed(usage: Usage) -> impl Iterator<Item = Self> {
        let all = [
            (Self::Main, Usage::TEXTURE),
            (Self::Sampler, Usage::SAMPLER),
            (Self::Comparison, Usage::COMPARISON),
        ];
        all.into_iter()
            .filter_map(move |(part, flag)| usage.has(flag).then_some(part))
    }
}

#[inline]
pub(crate) fn is_storage_buffer(module: &Module, variable: Value) -> bool {
    MemoryKind::of(module, variable) == MemoryKind::StorageBuffer
}

/// The binding that the module gives a variable.
pub(crate) fn declared_binding(module: &Module, variable: Value) -> Option<Binding> {
    let Descriptor { set, binding } = descriptor_of(module, variable)?;
    Some(Binding {
        group: set,
        binding,
    })
}

/// Hands out bindings that the module does not declare, even for a resource that is not used:
/// another stage of the pipeline may use it.
pub(crate) struct FreeBindings {
    taken: FastSet<Binding>,
    /// For each group, the binding after the highest that is declared or was handed out in turn.
    next: FastMap<u32, u32>,
}

impl FreeBindings {
    pub(crate) fn new(module: &Module) -> Self {
        let mut free = Self {
            taken: FastSet::default(),
            next: FastMap::default(),
        };
        for binding in module
            .variables()
            .filter_map(|it| declared_binding(module, it))
        {
            free.taken.insert(binding);
            let next = free.next.entry(binding.group).or_default();
            *next = binding.binding.saturating_add(1).max(*next);
        }
        free
    }

    /// The next binding of `group` after all that the module declares there.
    pub(crate) fn next(&mut self, group: u32) -> Binding {
        let next = self.next.entry(group).or_default();
        loop {
            let binding = Binding {
                group,
                binding: *next,
            };
            *next = next.wrapping_add(1);
            if self.taken.insert(binding) {
                return binding;
            }
        }
    }

    /// `wanted` if it is free and every device has it, or else the next in its group.
    fn prefer(&mut self, wanted: Binding) -> Binding {
        if wanted.binding <= LAST_BINDING && self.taken.insert(wanted) {
            wanted
        } else {
            self.next(wanted.group)
        }
    }
}

/// A resource's binding, and the reason if it is not the one that the module gives.
pub(crate) type Placement = (Binding, Option<Reason>);

/// Places `resources`, which are sorted.
pub(crate) fn place(
    lowered: &Lowered<'_>,
    options: &Options,
    resources: &[(Value, Part)],
) -> Result<SmallVec<[Placement; 16]>> {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let displaced = displaced(lowered, resources);
    let mut free = None;
    let mut placements = SmallVec::<[Placement; 16]>::new();
    let mut push_constants = None;
    for &(variable, part) in resources {
        let declared = declared_binding(module, variable);
        let is_sampler = module.type_kind(pointee_of(module, variable)) == TypeKind::Sampler;
        let is_second = survey.usage(variable).has(Usage::SAMPLER);
        let reason = match part {
            Part::Comparison if is_second => Reason::ComparisonSampler,
            Part::Sampler | Part::Comparison if !is_sampler => Reason::Sampler,
            _ if class_of(module, variable) == Some(StorageClass::PushConstant) => {
                Reason::PushConstants
            }
            _ if displaced.contains(&variable) => Reason::SharedBinding,
            _ => match declared {
                Some(binding) => {
                    placements.push((binding, None));
                    continue;
                }
                None => Reason::Unbound,
            },
        };
        let free = free.get_or_insert_with(|| {
            let mut free = FreeBindings::new(module);
            free.taken.extend(options.push_constant_binding());
            free
        });
        let group = descriptor_set_of(module, variable);
        let binding = match (reason, declared) {
            (Reason::Sampler, Some(Binding { binding, .. })) => {
                let binding = binding.saturating_add(options.sampler_offset);
                free.prefer(Binding { group, binding })
            }
            // An entry point has at most one block, so all can share a binding.
            (Reason::PushConstants, _) => *push_constants.get_or_insert_with(|| {
                let default = Binding {
                    group: 0,
                    binding: LAST_BINDING,
                };
                options
                    .push_constant_binding()
                    .unwrap_or_else(|| free.prefer(default))
            }),
            _ => free.next(group),
        };
        placements.push((binding, Some(reason)));
    }
    let mut placed = resources.iter().zip(&placements);
    match placed.find(|(_, (at, reason))| reason.is_none() && Some(*at) == push_constants) {
        Some((&(variable, _), _)) => {
            let feature = "push constants at the binding of another resource";
            Err(Error::unsupported(module, variable, feature))
        }
        None => Ok(placements),
    }
}

/// The variables that must move, because an entry point uses an earlier one at the same binding.
fn displaced(lowered: &Lowered<'_>, resources: &[(Value, Part)]) -> FastSet<Value> {
    let module = &*lowered.module;
    let mut bound: SmallVec<[(Binding, Value); 16]> = (resources.iter())
        .filter_map(|&(variable, _)| Some((declared_binding(module, variable)?, variable)))
        .collect();
    bound.sort_unstable();
    bound.dedup();
    let mut displaced = FastSet::default();
    if bound.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        for entry in module.entry_points() {
            let reached = lowered.survey.globals_reached(entry.function);
            let reached = FastSet::from_iter(reached);
            let mut last = None;
            for &(binding, variable) in bound.iter().filter(|(_, it)| reached.contains(it)) {
                if last.replace(binding) == Some(binding) {
                    displaced.insert(variable);
                }
            }
        }
    }
    displaced
}
