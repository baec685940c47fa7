//! A stage's inputs and outputs, as locations and builtins.

use smallvec::SmallVec;

use super::contents_of;
use crate::{
    Annotation, AnnotationKind, BuiltIn, Decoration, Module, StorageClass, Type, TypeKind, Value,
};

/// How a fragment input varies across its triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// Evenly in space.
    #[default]
    Perspective,
    /// Evenly on the screen.
    Linear,
    /// Not at all.
    Flat,
}

/// Where in its pixel a fragment input is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sampling {
    /// At the centre.
    #[default]
    Center,
    /// Somewhere that the triangle covers.
    Centroid,
    /// At each sample.
    Sample,
}

/// What the decorations of an input or output say, or those of a member of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The builtin that it is.
    pub builtin: Option<BuiltIn>,
    /// Its first location.
    pub location: Option<u32>,
    /// Its first component in that location.
    pub component: Option<u32>,
    /// Which source of dual-source blending it is.
    pub index: Option<u32>,
    /// How it varies.
    pub interpolation: Interpolation,
    /// Where it is taken.
    pub sampling: Sampling,
    /// Whether equal code must give equal values in other shaders.
    pub is_invariant: bool,
    /// Whether a fragment shader gets each vertex's own value, and not one between them.
    pub is_per_vertex: bool,
}

impl Attributes {
    /// What a variable's own decorations say.
    pub fn of_variable(module: &Module, variable: Value) -> Self {
        let mut attributes = Self::default();
        for annotation in module.annotations(variable) {
            attributes.add(module, annotation);
        }
        attributes
    }

    /// The attributes of each member of the struct `ty`: these, and then the member's own.
    pub fn of_members(self, module: &Module, ty: Type) -> SmallVec<[Self; 8]> {
        let mut members = SmallVec::from_elem(self, module.type_operands(ty).len());
        for annotation in module.annotations(ty) {
            let index = annotation.member().map(|it| it as usize);
            if let Some(member) = index.and_then(|it| members.get_mut(it)) {
                Self::add(member, module, annotation);
            }
        }
        members
    }

    fn add(&mut self, module: &Module, annotation: &Annotation) {
        let AnnotationKind::Decoration(decoration) = annotation.kind() else {
            return;
        };
        let number = || annotation.operands(module).first()?.literal();
        match decoration {
            Decoration::BuiltIn => self.builtin = number().map(BuiltIn),
            Decoration::Location => self.location = number(),
            Decoration::Component => self.component = number(),
            Decoration::Index => self.index = number(),
            Decoration::Flat => self.interpolation = Interpolation::Flat,
            Decoration::NoPerspective if self.interpolation != Interpolation::Flat => {
                self.interpolation = Interpolation::Linear;
            }
            Decoration::Centroid if self.sampling != Sampling::Sample => {
                self.sampling = Sampling::Centroid;
            }
            Decoration::Sample => self.sampling = Sampling::Sample,
            Decoration::Invariant => self.is_invariant = true,
            Decoration::PerVertexKHR | Decoration::ExplicitInterpAMD => self.is_per_vertex = true,
            _ => {}
        }
    }

    fn is_per_sample(&self) -> bool {
        self.sampling == Sampling::Sample
            || matches!(
                self.builtin,
                Some(BuiltIn::SampleId | BuiltIn::SamplePosition)
            )
    }
}

/// Whether a fragment shader runs once for each sample if it so much as mentions `variable`.
/// Nothing has to use the value.
pub fn turns_on_sample_shading(module: &Module, variable: Value) -> bool {
    if module.storage_class(module.type_of(variable)) != Some(StorageClass::Input) {
        return false;
    }
    // Only the members of the outermost struct may have these decorations.
    let block = super::without_arrays(module, contents_of(module, variable));
    let own = Attributes::of_variable(module, variable);
    own.is_per_sample()
        || module.type_kind(block) == TypeKind::Struct
            && (own.of_members(module, block).iter()).any(Attributes::is_per_sample)
}

/// A part of an input or output that is one scalar, one vector, or one whole builtin.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The indices that lead from the variable to it.
    pub path: SmallVec<[u32; 2]>,
    /// Its type.
    pub ty: Type,
    /// Its own decorations and those of what holds it. `location` is the one that it comes to,
    /// and is `None` for a builtin, or if nothing before it has a location.
    pub attributes: Attributes,
}

/// Why a variable has no list of pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlattenError {
    /// It has more pieces or parts than the caller allows.
    TooMany,
    /// A part of it is neither a number nor made of numbers.
    NotANumber,
}

/// Gives `each` the pieces of a vertex or fragment shader's input or output, in the order of its
/// type, and at most `limit` of them.
///
/// A piece with no location of its own takes the one after the piece before it. A vector of more
/// than two 64-bit numbers takes two locations.
///
/// # Errors
///
/// See [`FlattenError`]. The work is in proportion to `limit`, whatever the type.
pub fn flatten(
    module: &Module,
    variable: Value,
    limit: usize,
    mut each: impl FnMut(Piece),
) -> Result<(), FlattenError> {
    // Aggregates and empty structs make no piece, so they have a bound of their own.
    const PARTS_FOR_EACH_PIECE: u64 = 8;
    let mut parts_left = PARTS_FOR_EACH_PIECE.saturating_mul(limit as u64);
    let mut pieces_left = limit;
    let mut pending = SmallVec::<[Piece; 2]>::new();
    pending.push(Piece {
        path: SmallVec::new(),
        ty: contents_of(module, variable),
        attributes: Attributes::of_variable(module, variable),
    });
    let mut next_location = None;
    while let Some(mut piece) = pending.pop() {
        next_location = piece.attributes.location.take().or(next_location);
        if piece.attributes.builtin.is_none() {
            let Some(numeric) = module.numeric(piece.ty) else {
                let count = module.part_count(piece.ty);
                let count = count.ok_or(FlattenError::NotANumber)?;
                // Each part gets a copy of the path, so depth counts too.
                let cost = count.saturating_mul(1 + piece.path.len() as u64 / 8);
                parts_left = parts_left.checked_sub(cost).ok_or(FlattenError::TooMany)?;
                push_parts(module, &piece, count as u32, &mut pending);
                continue;
            };
            let component_bits = u32::from(numeric.scalar.width.max(32));
            let locations = (component_bits * u32::from(numeric.count)).div_ceil(128);
            piece.attributes.location = next_location;
            next_location = next_location.map(|it: u32| it.saturating_add(locations));
        }
        pieces_left = pieces_left.checked_sub(1).ok_or(FlattenError::TooMany)?;
        each(piece);
    }
    Ok(())
}

/// Pushes the parts of an aggregate so that the first is on top.
fn push_parts(module: &Module, whole: &Piece, count: u32, pending: &mut SmallVec<[Piece; 2]>) {
    let members = match module.type_kind(whole.ty) {
        TypeKind::Struct => whole.attributes.of_members(module, whole.ty),
        _ => SmallVec::new(),
    };
    for index in (0..count).rev() {
        let mut part = whole.clone();
        part.path.push(index);
        part.ty = module.part_type(whole.ty, index).unwrap_or(whole.ty);
        part.attributes = *members.get(index as usize).unwrap_or(&whole.attributes);
        pending.push(part);
    }
}
