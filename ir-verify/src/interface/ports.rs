//! The inputs and outputs of vertex and fragment shaders, number by number.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::conventions::{Attributes, Interpolation, Sampling, flatten, without_arrays};
use ir_core::{BuiltIn, ExecutionModel, InstKind, Module, Op, StorageClass, TypeKind, Value};
use ir_data::NumberType;
use ir_exec::Port;

use super::{Form, Place, Shader, Slot};
use crate::instrument::{KEPT, code_of};

/// More than any device passes between stages.
const MOST_NUMBERS: u64 = 4_096;

/// One number of an input or output, which each pixel or vertex has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane {
    /// Its first word. Those past the fourth are in further layers of the port's image.
    pub(crate) word: u32,
    pub(crate) ty: NumberType,
}

impl Lane {
    /// The type as which it travels.
    pub(crate) fn stored(self) -> NumberType {
        match self.ty {
            ty if ty.bytes() >= 4 => ty,
            ty if ty.is_float() => NumberType::F32,
            ty if ty.is_signed() => NumberType::I32,
            _ => NumberType::U32,
        }
    }

    /// Its offset in the port's image, for one of so many invocations.
    pub(crate) fn offset(self, invocation: usize, invocations: usize) -> usize {
        let word = self.word as usize;
        16 * (word / 4 * invocations + invocation) + 4 * (word % 4)
    }
}

/// What a shader says of one lane.
pub(super) struct Declared {
    pub(super) ty: NumberType,
    pub(super) is_used: bool,
    /// The executor wants all of an input if any part is used.
    is_variable_used: bool,
    pub(super) varies: (Interpolation, Sampling),
    name: Option<String>,
}

/// By its place and word.
pub(super) fn lanes(shader: &Shader) -> BTreeMap<(Place, u32), Declared> {
    let (module, mut lanes) = (&shader.module, BTreeMap::new());
    if shader.entry().stage == ExecutionModel::GLCompute {
        return lanes;
    }
    let mentions = mentions(module);
    for &variable in &module.entry_points()[0].interface {
        let side = match module.storage_class(module.type_of(variable)) {
            Some(StorageClass::Input) => Place::Input,
            Some(StorageClass::Output) => Place::Output,
            _ => continue,
        };
        let has_initializer = module.def_op(variable).is_some_and(|it| !it.1.is_empty());
        let is_mentioned = |member| mentions.contains(&(variable, member));
        let is_variable_used = mentions
            .range((variable, None)..)
            .next()
            .is_some_and(|it| it.0 == variable);
        // The executor refuses a variable that cannot be flattened, if it is used.
        _ = flatten(module, variable, MOST_NUMBERS as usize, |piece| {
            let Some(numeric) = module.numeric(without_arrays(module, piece.ty)) else {
                return;
            };
            let Some(ty) = NumberType::of(numeric.scalar) else {
                return;
            };
            let elements = match module.type_kind(piece.ty) {
                TypeKind::Array { .. } => module.part_count(piece.ty).unwrap_or(0),
                _ => 1,
            };
            let member = piece.path.first().copied();
            let is_used = has_initializer || is_mentioned(None) || is_mentioned(member);
            let count = elements
                .saturating_mul(numeric.count.into())
                .min(MOST_NUMBERS);
            for at in 0..count as u32 {
                let word = at * ty.bytes().div_ceil(4) as u32;
                let (port, word) = port_of(piece.attributes, word);
                let declared = lanes.entry((side(port), word)).or_insert(Declared {
                    ty,
                    is_used,
                    is_variable_used,
                    varies: (piece.attributes.interpolation, piece.attributes.sampling),
                    name: module.name(variable).map(Into::into),
                });
                declared.is_used |= is_used;
                declared.is_variable_used |= is_variable_used;
            }
        });
    }
    lanes
}

fn port_of(attributes: Attributes, word: u32) -> (Port, u32) {
    let word = attributes.component.unwrap_or(0) % 4 + word;
    let location = attributes.location.unwrap_or(0);
    match attributes.builtin {
        Some(builtin) => (Port::BuiltIn(builtin), word),
        None if attributes.index > Some(0) => (Port::BlendSource(location), word % 4),
        None => (Port::Location(location.saturating_add(word / 4)), word % 4),
    }
}

/// Each global that the code mentions, with the member if it takes just one of a block.
fn mentions(module: &Module) -> BTreeSet<(Value, Option<u32>)> {
    let mention = |inst, value: Value| {
        let is_access = matches!(module.op(inst), Op::Ordinary(InstKind::Access { .. }));
        let contents = module.try_type_of(value).and_then(|it| module.pointee(it));
        let is_block = contents.is_some_and(|it| module.type_kind(it) == TypeKind::Struct);
        let index = module.args(inst).nth(1).filter(|_| is_access && is_block);
        let member = index.and_then(|it| module.constant_bits(it));
        (value, member.map(|it| it as u32))
    };
    let globals = |inst| module.args(inst).filter(|&it| module.is_global(it));
    let code = code_of(module).into_iter();
    code.flat_map(|inst| globals(inst).map(move |it| mention(inst, it)))
        .collect()
}

/// The inputs that any of the shaders uses, and the outputs that all declare.
pub(super) fn slots(shaders: &[&Shader]) -> impl Iterator<Item = Slot> {
    let all = Vec::from_iter(shaders.iter().map(|it| lanes(it)));
    let mut ports = BTreeMap::<Place, (Option<String>, BTreeMap<u32, NumberType>)>::new();
    for (key @ &(place, word), declared) in all.iter().flatten() {
        let is_needed = match place {
            Place::Input(_) => declared.is_variable_used,
            _ => declared.is_used && all.iter().all(|it| it.contains_key(key)),
        };
        if is_needed {
            let (name, words) = ports.entry(place).or_default();
            *name = name.take().or(declared.name.clone());
            words.entry(word).or_insert(declared.ty);
        }
    }
    let discards = |op| {
        let ends = [InstKind::Discard.into(), InstKind::Demote.into()];
        ends.contains(&op) || op == ir_core::Terminator::TerminateInvocation.into()
    };
    let has_mask = ports.contains_key(&Place::Output(Port::BuiltIn(BuiltIn::SampleMask)));
    if has_mask || shaders.iter().any(|it| it.has(discards)) {
        ports.insert(Place::Output(KEPT), (None, [(0, NumberType::U32)].into()));
    }
    ports.into_iter().map(|(place, (name, words))| Slot {
        place,
        origin: None,
        name: name.filter(|it| !it.is_empty()),
        is_written: matches!(place, Place::Output(_)),
        form: Form::Port(
            words
                .into_iter()
                .map(|(word, ty)| Lane { word, ty })
                .collect(),
        ),
    })
}
