//! The type and interpolation of each location that passes from a vertex to a fragment shader.
//!
//! WebGPU wants both to be the same in the two stages. Vulkan lets an input be narrower than its
//! output, and looks only at the fragment stage's interpolation.

use std::collections::BTreeMap;

use ir_core::conventions::{
    Interpolation, Sampling, StagePorts, Varying, pointee_of, without_arrays,
};
use ir_core::hash::FastMap;
use ir_core::{
    Annotation, AnnotationKind, Decoration, EntryPoint, ExecutionModel, Module, Numeric, Scalar,
    ScalarKind, Symbol, Value,
};
use text_writer::survey::Survey;

use crate::Output;

/// What one location is in the WGSL of one entry point.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// The location of the variables that it carries. It is its own, unless it had to move.
    pub(crate) source: u32,
    pub(crate) numeric: Numeric,
    pub(crate) interpolation: Interpolation,
    pub(crate) sampling: Sampling,
    /// Whether it is an output that a fragment shader of the module reads.
    pub(crate) is_read: bool,
}

impl Slot {
    /// What a stage makes of all that it declares at a location, used or not. One that is divided
    /// into components has all four, since an optimiser may have removed some from the other stage.
    fn of(first: &Varying, declared: &[Varying]) -> Self {
        let mut numeric = first.numeric;
        for other in declared {
            numeric = widest(numeric, other.numeric);
        }
        if declared.iter().any(|it| it.names_component) {
            numeric.count = 4;
        }
        let is_flat = numeric.scalar.is_int() || first.interpolation == Interpolation::Flat;
        let (interpolation, sampling) = match is_flat {
            true => (Interpolation::Flat, Sampling::Center),
            false => (first.interpolation, first.sampling),
        };
        Self {
            source: first.location,
            numeric,
            interpolation,
            sampling,
            is_read: false,
        }
    }

    fn varies_as(&self, other: &Self) -> bool {
        (self.interpolation, self.sampling) == (other.interpolation, other.sampling)
    }
}

/// A type that holds both. Integers of both signs are unsigned.
fn widest(a: Numeric, b: Numeric) -> Numeric {
    let kind = match (a.scalar.kind, b.scalar.kind) {
        (ScalarKind::Sint, ScalarKind::Uint) => ScalarKind::Uint,
        (kind, _) => kind,
    };
    Scalar { kind, ..a.scalar }.vec(a.count.max(b.count))
}

/// A vertex shader's outputs or a fragment shader's inputs, by their location in the WGSL.
pub(crate) type Slots = BTreeMap<u32, Slot>;

/// The slots of each entry point. It is empty for a module in which each variable is its own slot.
#[derive(Default)]
pub(crate) struct Stages(FastMap<(ExecutionModel, Symbol), Slots>);

struct Side<'m> {
    entry: &'m EntryPoint,
    /// All outputs, or the inputs that are used.
    ports: StagePorts,
    slots: Slots,
}

impl<'m> Side<'m> {
    fn new(module: &Module, survey: &Survey, entry: &'m EntryPoint) -> Self {
        let used = survey.globals_reached(entry.function);
        let all = entry.interface.iter().chain(&used).copied();
        let (ports, declared) = match entry.stage {
            ExecutionModel::Fragment => (
                StagePorts::inputs(module, used.iter().copied()),
                Some(StagePorts::inputs(module, all)),
            ),
            _ => (StagePorts::outputs(module, all), None),
        };
        let declared = declared.as_ref().unwrap_or(&ports);
        let mut slots = Slots::new();
        for varying in ports.varyings() {
            let slot = || Slot::of(varying, declared.at(varying.location));
            slots.entry(varying.location).or_insert_with(slot);
        }
        Self {
            entry,
            ports,
            slots,
        }
    }

    /// Whether WebGPU takes this fragment shader after `vertex` as the two are.
    fn equals(&self, vertex: &Self) -> bool {
        self.slots.iter().all(|(location, own)| {
            let other = vertex.slots.get(location);
            other.is_some_and(|it| it.numeric == own.numeric && it.varies_as(own))
        })
    }
}

fn names_component(module: &Module, variable: Value) -> bool {
    let is_it = |it: &Annotation| it.kind() == AnnotationKind::Decoration(Decoration::Component);
    let block = without_arrays(module, pointee_of(module, variable));
    module.annotations(variable).iter().any(is_it) || module.annotations(block).iter().any(is_it)
}

impl Stages {
    pub(crate) fn of(module: &Module, survey: &Survey, output: &mut Output) -> Self {
        let stages = [ExecutionModel::Vertex, ExecutionModel::Fragment];
        let entries = |stage| (module.entry_points().iter()).filter(move |it| it.stage == stage);
        let [vertices, fragments] = stages.map(|it| entries(it).count());
        let pairs = vertices.saturating_mul(fragments);
        let mut listed = stages
            .into_iter()
            .flat_map(entries)
            .flat_map(|it| &it.interface);
        if pairs == 0 && !listed.any(|&it| names_component(module, it)) {
            return Self::default();
        }
        let [mut vertices, mut fragments] =
            stages.map(|it| Vec::from_iter(entries(it).map(|it| Side::new(module, survey, it))));
        if pairs > StagePorts::MOST_PAIRS {
            let what = "there are too many pairs of stages to make their interfaces match";
            output.warn(module, fragments[0].entry.function, what);
        } else {
            let partners = partners(&vertices, &fragments);
            agree_on_types(&mut vertices, &mut fragments, &partners);
            for (fragment, partners) in partners {
                let fragment = &mut fragments[fragment];
                for (from, to) in agree_on_interpolation(&mut vertices, fragment, &partners) {
                    let what = format_args!(
                        "the input at location {from} is now at {to}, \
                         since another fragment shader interpolates it in another way"
                    );
                    output.warn(module, fragment.entry.function, what);
                }
            }
        }
        let sides = vertices.into_iter().chain(fragments);
        Self(FastMap::from_iter(
            sides.map(|it| ((it.entry.stage, it.entry.name), it.slots)),
        ))
    }

    /// Those of the inputs or the outputs of `entry`, if they pass between stages and need any.
    #[inline]
    pub(crate) fn slots(&self, entry: &EntryPoint, is_input: bool) -> Option<&Slots> {
        let is_between = is_input == (entry.stage == ExecutionModel::Fragment);
        (self.0.get(&(entry.stage, entry.name))).filter(|_| is_between)
    }
}

/// Each fragment shader with the vertex shaders that it must follow, all by their index.
///
/// A module does not say which go together. So it is every pair that Vulkan would take, unless each
/// of the two has a partner that it equals already. Fragment shaders that have one come first.
fn partners(vertices: &[Side<'_>], fragments: &[Side<'_>]) -> Vec<(usize, Vec<usize>)> {
    let equal_vertices = |fragment: &Side<'_>| vertices.iter().any(|it| fragment.equals(it));
    let vertex_is_served = |vertex| fragments.iter().any(|it| it.equals(vertex));
    let vertex_is_served = Vec::from_iter(vertices.iter().map(vertex_is_served));
    let mut all = Vec::from_iter(fragments.iter().enumerate().map(|(index, fragment)| {
        let is_served = equal_vertices(fragment);
        let partners = (0..vertices.len()).filter(|&it| {
            fragment.ports.unfed_by(&vertices[it].ports).is_none()
                && (!is_served || !vertex_is_served[it] || fragment.equals(&vertices[it]))
        });
        (!is_served, index, Vec::from_iter(partners))
    }));
    all.sort_by_key(|it| it.0);
    all.into_iter().map(|it| (it.1, it.2)).collect()
}

/// Where any pair differs at a location, all pairs get the widest type there. That needs no search
/// for the pairs that share a stage with it.
fn agree_on_types(
    vertices: &mut [Side<'_>],
    fragments: &mut [Side<'_>],
    partners: &[(usize, Vec<usize>)],
) {
    let pairs =
        || (partners.iter()).flat_map(|(fragment, all)| all.iter().map(|&it| (it, *fragment)));
    let key = |it: &Slot| {
        (
            it.source,
            it.numeric.scalar.width,
            it.numeric.scalar.is_int(),
        )
    };
    let mut types = FastMap::<_, (Numeric, bool)>::default();
    for (vertex, fragment) in pairs() {
        for (location, input) in &fragments[fragment].slots {
            if let Some(output) = vertices[vertex].slots.get(location) {
                let (shared, differs) = types.entry(key(input)).or_insert((input.numeric, false));
                *shared = widest(widest(*shared, input.numeric), output.numeric);
                *differs |= input.numeric != output.numeric;
            }
        }
    }
    for (vertex, fragment) in pairs() {
        for (location, input) in &mut fragments[fragment].slots {
            if let Some(output) = vertices[vertex].slots.get_mut(location)
                && let (shared, true) = types[&key(input)]
            {
                (input.numeric, output.numeric) = (shared, shared);
            }
        }
    }
}

/// Gives each output the interpolation of the input that reads it. If another fragment shader has
/// given it another, the vertex shaders write it to a spare location too. Returns those moves.
fn agree_on_interpolation(
    vertices: &mut [Side<'_>],
    fragment: &mut Side<'_>,
    partners: &[usize],
) -> Vec<(u32, u32)> {
    let mut moves = Vec::new();
    for (mut location, input) in fragment.slots.clone() {
        let mut outputs = partners
            .iter()
            .filter_map(|&it| vertices[it].slots.get(&location));
        if outputs.any(|it| it.is_read && !it.varies_as(&input)) {
            let sides = || partners.iter().map(|&it| &vertices[it]).chain([&*fragment]);
            let is_spare = |it: &u32| sides().all(|side| !side.slots.contains_key(it));
            let spare = (0..u32::MAX).find(is_spare).unwrap_or(u32::MAX);
            fragment.slots.remove(&location);
            fragment.slots.insert(spare, input);
            moves.push((location, spare));
            location = spare;
        }
        for &vertex in partners {
            let is_read = true;
            vertices[vertex]
                .slots
                .insert(location, Slot { is_read, ..input });
        }
    }
    moves
}
