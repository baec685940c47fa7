//! Gives each resource its binding: what it asks for, and then what to do where two ask for one.

use std::cell::OnceCell;
use std::fmt;

use ir_core::conventions::{contents_of, descriptor_set_of, without_arrays};
use ir_core::hash::FastSet;
use ir_core::{Module, Value};
use smallvec::SmallVec;

use super::map::Hit;
use super::scheme::{FreeBindings, Spot};
use super::{Binding, BindingKind, BindingMap, Origin, Resource, Scheme};
use crate::Refusal;
use crate::survey::Survey;

/// Why a resource has a binding that the module did not give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Reason {
    /// It is the sampler of a combined image sampler, or a sampler at the binding of a texture.
    Sampler,
    /// It is a second sampler, for the depth comparisons of one that also samples without.
    ComparisonSampler,
    /// It holds the push constants.
    PushConstants,
    /// An entry point uses another resource at its binding.
    SharedBinding,
    /// The module gives it no binding.
    Unbound,
    /// The caller's map moved it, and none of the other reasons holds.
    Mapped,
}

/// Why a binding may not fit a pipeline. It prints as the warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The scheme's place is taken, or the scheme has none.
    Free,
    Shared,
    Twin,
    Unbound,
    /// It is past this, the last that every device has.
    Past(u32),
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, remedy) = match self {
            Self::Free => (
                "the rule for bindings has no room for a resource, which takes a free one",
                "place it with `--bind`",
            ),
            Self::Shared => (
                "a resource is moved because another has its binding",
                "place it with `--bind`, by name or by kind",
            ),
            Self::Twin => (
                "a sampler that is used with and without comparison is now two",
                "place all that compare with `--bind @comparison=+N`",
            ),
            Self::Unbound => (
                "a resource with no binding takes a free one",
                "place it with `--bind NAME=SET:BINDING`",
            ),
            Self::Past(last) => {
                return write!(
                    f,
                    "a binding is past {last}, the last that every device has: move it with `--bind`"
                );
            }
        };
        write!(f, "{what}, so files converted apart may disagree: {remedy}")
    }
}

/// Where a resource is, and why.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub resource: Resource,
    pub at: Binding,
    /// `None` for a resource that stays, and for an element that only follows the scheme.
    pub reason: Option<Reason>,
    pub doubt: Option<Doubt>,
    claim: Claim,
    /// Its binding after the map, from which the scheme counts.
    home: Binding,
    /// The rule of the map that placed it.
    rule: Option<usize>,
}

/// How good a resource's right to its binding is, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// The module or the map gives it.
    Given,
    /// The scheme gives it, if it is free.
    Derived,
    /// It is only where the search for a free one starts.
    Guess,
}

pub type Placements = SmallVec<[Placement; 8]>;

/// Places `resources`, and gives the placements in the same order.
///
/// # Errors
///
/// If the map puts two resources of one entry point at one binding, or one at no binding.
pub fn place(
    module: &Module,
    survey: &Survey,
    resources: impl Iterator<Item = Resource>,
    map: &BindingMap,
    scheme: &Scheme,
) -> Result<Placements, Refusal> {
    let placer = Placer {
        module,
        map,
        scheme,
        declared: OnceCell::new(),
    };
    let mut all = Placements::new();
    for resource in resources {
        all.push(placer.wish(resource)?);
    }
    placer.part_rivals(survey, &mut all)?;
    if all.iter().any(|it| it.claim != Claim::Given) {
        placer.settle(&mut all);
    }
    for placement in all.iter_mut().filter(|it| it.at.binding > scheme.last) {
        placement.doubt = Some(Doubt::Past(scheme.last));
    }
    Ok(all)
}

/// What the module declares, used or not. Both lists are sorted.
#[derive(Default)]
struct Declared {
    /// Each binding, after the map.
    homes: SmallVec<[Binding; 16]>,
    /// The textures, with their bindings before it.
    textures: SmallVec<[(Binding, Value); 8]>,
}

struct Placer<'a> {
    module: &'a Module,
    map: &'a BindingMap,
    scheme: &'a Scheme,
    declared: OnceCell<Declared>,
}

impl Placement {
    fn move_to(&mut self, (binding, is_fixed): Spot) {
        self.at.binding = binding;
        self.claim = self.claim.max(match is_fixed {
            true => Claim::Derived,
            false => Claim::Guess,
        });
    }

    /// Whether two are one thing to the host: what two entry points each declare for themselves.
    fn is_same_as(&self, other: &Self) -> bool {
        let identity = |it: &Self| {
            let Resource { origin, kind, .. } = it.resource;
            // The first element of an array is where a single resource would be.
            let element = origin.element.unwrap_or(0);
            (it.home, element, kind.is_sampler(), it.reason)
        };
        identity(self) == identity(other)
    }
}

impl Placer<'_> {
    /// Where a resource would be if it had no rival.
    fn wish(&self, resource: Resource) -> Result<Placement, Refusal> {
        let (mut placement, hit) = self.at_home(resource)?;
        let (origin, kind) = (resource.origin, hit.and_then(|it| it.kind));
        let is_moved_sampler = resource.kind.is_sampler()
            && kind.is_none()
            && (origin.is_half
                || self.scheme.parts_samplers_from_textures && self.is_at_a_texture(&placement));
        let element = origin.element.filter(|&it| it > 0);
        let home = placement.home.binding;
        match element.filter(|_| !hit.is_some_and(|it| it.places_element)) {
            Some(element) => {
                placement.move_to(self.scheme.element(home, element, is_moved_sampler))
            }
            None if is_moved_sampler && !origin.is_twin => {
                placement.move_to(self.scheme.shifted(home, self.scheme.sampler_offset));
            }
            None => {}
        }
        if origin.is_twin {
            placement.reason = Some(Reason::ComparisonSampler);
            if kind != Some(BindingKind::ComparisonSampler) {
                placement.doubt = Some(Doubt::Twin);
                self.move_second(&mut placement);
            }
        } else if origin.is_half || is_moved_sampler {
            placement.reason = Some(Reason::Sampler);
        }
        Ok(placement)
    }

    /// A resource at the binding that the module or the map gives it.
    fn at_home(&self, resource: Resource) -> Result<(Placement, Option<Hit>), Refusal> {
        let (module, variable) = (self.module, resource.origin.variable);
        let (mut home, mut claim, mut reason) = match resource.declared {
            Some(declared) => (declared, Claim::Given, None),
            None if resource.kind == BindingKind::PushConstants => {
                let home = self.scheme.push_constants();
                (home, Claim::Derived, Some(Reason::PushConstants))
            }
            None => {
                let block = without_arrays(module, contents_of(module, variable));
                let name = module.name(variable).filter(|it| !it.is_empty());
                let binding = Scheme::unbound(&name.or(module.name(block)).unwrap_or_default());
                let home = Binding::new(descriptor_set_of(module, variable), binding);
                (home, Claim::Guess, Some(Reason::Unbound))
            }
        };
        let hit = self.map.find(&resource, home);
        if let Some(hit) = hit {
            let feature = "a binding that the map (`--bind`) takes below 0 or past 32 bits";
            home = (hit.at).ok_or_else(|| Refusal::unsupported(module, variable, feature))?;
            claim = Claim::Given;
            reason = reason.or((resource.declared != Some(home)).then_some(Reason::Mapped));
        }
        let placement = Placement {
            resource,
            at: home,
            reason,
            doubt: (claim == Claim::Guess).then_some(Doubt::Unbound),
            claim,
            home,
            rule: hit.map(|it| it.rule),
        };
        Ok((placement, hit))
    }

    fn move_second(&self, placement: &mut Placement) {
        let home = placement.home.binding;
        placement.move_to(match placement.resource.origin.element {
            None | Some(0) => self.scheme.shifted(home, self.scheme.second_offset),
            Some(element) => (self.scheme.spare(home.wrapping_add(element)), false),
        });
    }

    fn declared(&self) -> &Declared {
        self.declared.get_or_init(|| {
            let (module, mut all) = (self.module, Declared::default());
            for variable in module.variables() {
                let Some(from) = Binding::of(module, variable) else {
                    continue;
                };
                let resource = Resource::of(module, variable, Origin::whole(variable));
                all.homes.extend(self.home_of(resource));
                if resource.kind == BindingKind::Texture {
                    all.textures.push((from, variable));
                }
            }
            all.homes.sort_unstable();
            all.textures.sort_unstable();
            all
        })
    }

    fn home_of(&self, resource: Resource) -> Option<Binding> {
        Some(self.at_home(resource).ok()?.0.home)
    }

    /// Whether a sampler and a texture are declared at one binding, and the map keeps them so. The
    /// texture need not be used, since it may be in another stage.
    fn is_at_a_texture(&self, sampler: &Placement) -> bool {
        let (from, textures) = (sampler.resource.declared, &self.declared().textures);
        let first = textures.get(textures.partition_point(|it| Some(it.0) < from));
        first.is_some_and(|&(at, variable)| {
            let origin = Origin {
                element: sampler.resource.origin.element,
                ..Origin::whole(variable)
            };
            let texture = Resource::of(self.module, variable, origin);
            Some(at) == from && self.home_of(texture) == Some(sampler.home)
        })
    }

    /// Parts the resources that one entry point uses at one binding.
    fn part_rivals(&self, survey: &Survey, all: &mut [Placement]) -> Result<(), Refusal> {
        let mut order = SmallVec::<[usize; 16]>::from_iter(0..all.len());
        order.sort_unstable_by_key(|&it| (all[it].at, all[it].claim, all[it].resource.kind, it));
        order.retain(|it| all[*it].claim != Claim::Guess);
        if order.windows(2).all(|it| all[it[0]].at != all[it[1]].at) {
            return Ok(());
        }
        let mut loses = vec![false; all.len()];
        for entry in self.module.entry_points() {
            let reached = FastSet::from_iter(survey.globals_reached(entry.function));
            let used = order.iter().copied();
            let used =
                Vec::from_iter(used.filter(|&it| reached.contains(&all[it].resource.variable)));
            for rivals in used.chunk_by(|&a, &b| all[a].at == all[b].at) {
                for &loser in &rivals[1..] {
                    self.check_map(&all[rivals[0]], &all[loser])?;
                    loses[loser] = true;
                }
            }
        }
        order.retain(|it| loses[*it]);
        let mut seconds = FastSet::default();
        for index in order {
            let loser = &mut all[index];
            let home = loser.home.binding;
            if loser.claim != Claim::Given {
                loser.claim = Claim::Guess;
                continue;
            }
            (loser.reason, loser.doubt) = (Some(Reason::SharedBinding), Some(Doubt::Shared));
            if !seconds.insert((loser.at, loser.resource.kind.is_sampler())) {
                loser.move_to((self.scheme.spare(home), false));
            } else if loser.resource.kind.is_sampler() {
                loser.move_to(self.scheme.shifted(home, self.scheme.sampler_offset));
            } else {
                self.move_second(loser);
            }
        }
        Ok(())
    }

    /// Refuses two rivals that the map brought together.
    fn check_map(&self, first: &Placement, second: &Placement) -> Result<(), Refusal> {
        let source = |it: &Placement| (it.rule, it.resource.declared, it.resource.origin.element);
        let were_together = source(first) == source(second) && first.resource.declared.is_some();
        if second.claim != Claim::Given || were_together || first.rule.or(second.rule).is_none() {
            return Ok(());
        }
        let (mapped, other) = match second.rule {
            Some(_) => (second, first),
            None => (first, second),
        };
        let feature = match mapped.resource.kind {
            BindingKind::PushConstants => "push constants at the binding of another resource",
            _ => "two resources that the map (`--bind`) puts at one binding",
        };
        let is_pushed = mapped.resource.kind == BindingKind::PushConstants;
        let [at, mapped, other] = [mapped.at.to_string(), self.show(mapped), self.show(other)];
        let detail = format!(": {mapped} and {other} would both be at {at}");
        let refusal = Refusal::unsupported_with(feature, detail);
        Err(match is_pushed {
            true => refusal.with_hint("give `--push-constants` a free one"),
            false => refusal,
        })
    }

    fn show(&self, placement: &Placement) -> String {
        let Resource {
            origin, declared, ..
        } = placement.resource;
        let mut text = String::from(match placement.resource.kind {
            BindingKind::UniformBuffer => "the uniform buffer",
            BindingKind::StorageBuffer | BindingKind::ReadOnlyBuffer => "the storage buffer",
            BindingKind::Texture => "the texture",
            BindingKind::StorageImage => "the storage image",
            BindingKind::Sampler => "the sampler",
            BindingKind::ComparisonSampler => "the comparison sampler",
            BindingKind::PushConstants => "the push constants",
        });
        let name = self
            .module
            .name(origin.variable)
            .filter(|it| !it.is_empty());
        text.extend(name.map(|it| format!(" {it:?}")));
        text.extend(origin.element.map(|it| format!("[{it}]")));
        text.extend(declared.map(|it| format!(" from {it}")));
        text
    }

    /// Grants each derived binding that is free, and finds the other resources one.
    fn settle(&self, all: &mut [Placement]) {
        let mut order = SmallVec::<[usize; 16]>::from_iter(0..all.len());
        order.sort_unstable_by_key(|&it| (all[it].at, all[it].claim, it));
        // What is declared and not used has its binding too, since another stage may use it.
        let declared = &self.declared().homes;
        let mut holder = None::<usize>;
        for index in order {
            let own = &all[index];
            let held = holder.map(|it| &all[it]).filter(|it| it.at == own.at);
            let is_declared = || declared.binary_search(&own.at).is_ok();
            if own.claim == Claim::Derived
                && (held.is_some_and(|it| !it.is_same_as(own)) || is_declared())
            {
                all[index].claim = Claim::Guess;
            } else if held.is_none() && own.claim != Claim::Guess {
                holder = Some(index);
            }
        }
        if all.iter().all(|it| it.claim != Claim::Guess) {
            return;
        }
        let granted = all.iter().filter(|it| it.claim != Claim::Guess);
        let taken = granted.map(|it| it.at).chain(declared.iter().copied());
        let mut free = FreeBindings::new(self.scheme, taken);
        // An entry point has at most one block of push constants, so all can share a binding.
        let mut push_constants = None;
        for placement in all.iter_mut().filter(|it| it.claim == Claim::Guess) {
            placement.at = match placement.resource.kind {
                BindingKind::PushConstants => {
                    *push_constants.get_or_insert_with(|| free.take(placement.at))
                }
                _ => free.take(placement.at),
            };
            placement.doubt.get_or_insert(Doubt::Free);
        }
    }
}
