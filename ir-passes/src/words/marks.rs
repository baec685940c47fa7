//! The decorations of memory that stands for several members or variables.

use ir_core::{AnnotationKind, Decoration, Module, Operand, Type, Value};

/// Each is true of a run if it is of all that lies there.
const PROMISES: [Decoration; 3] = [
    Decoration::NonWritable,
    Decoration::NonReadable,
    Decoration::Restrict,
];

/// Each is true of a run if it is of anything that lies there.
const DEMANDS: [Decoration; 3] = [
    Decoration::Coherent,
    Decoration::Volatile,
    Decoration::Aliased,
];

/// A set of [`PROMISES`] and [`DEMANDS`], a bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks(u8);

impl Marks {
    const ALL_PROMISES: u8 = (1 << PROMISES.len()) - 1;

    fn single(kind: AnnotationKind) -> Self {
        let mut all = PROMISES.iter().chain(&DEMANDS);
        let place = all.position(|&it| kind == AnnotationKind::Decoration(it));
        Self(place.map_or(0, |it| 1 << it))
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn of(module: &Module, variable: Value) -> Self {
        let marks = module.annotations(variable).iter();
        Self(marks.fold(0, |all, it| all | Self::single(it.kind()).0))
    }

    pub(super) fn joined(all: impl IntoIterator<Item = Self>, is_coherent: bool) -> Self {
        let (mut promised, mut demanded) = (Self::ALL_PROMISES, 0);
        for marks in all {
            (promised, demanded) = (promised & marks.0, demanded | marks.0 & !Self::ALL_PROMISES);
        }
        if is_coherent {
            demanded |= Self::single(AnnotationKind::Decoration(Decoration::Coherent)).0;
        }
        Self(promised | demanded)
    }

    fn decorations(self) -> impl Iterator<Item = Decoration> {
        let all = PROMISES.into_iter().chain(DEMANDS).enumerate();
        all.filter_map(move |(place, it)| (self.0 >> place & 1 == 1).then_some(it))
    }
}

pub(super) fn marks_of_members(module: &Module, ty: Type) -> Vec<Marks> {
    let mut marks = vec![Marks::default(); module.members(ty).count()];
    for annotation in module.annotations(ty) {
        if let Some(member) = annotation.member() {
            marks[member as usize].0 |= Marks::single(annotation.kind()).0;
        }
    }
    marks
}

pub(super) fn describe_run(
    module: &mut Module,
    (ty, index): (Type, u32),
    at: u32,
    name: &str,
    marks: Marks,
) {
    let name = AnnotationKind::Name(module.add_symbol(name));
    module.annotate(ty, Some(index), name, &[]);
    let offset = AnnotationKind::Decoration(Decoration::Offset);
    module.annotate(ty, Some(index), offset, &[Operand::Literal(at)]);
    // These two belong on a variable.
    let is_own = |it: &Decoration| ![Decoration::Aliased, Decoration::Restrict].contains(it);
    for decoration in marks.decorations().filter(is_own) {
        module.annotate(ty, Some(index), AnnotationKind::Decoration(decoration), &[]);
    }
}

/// Leaves on the first of these variables what is true of all.
pub(super) fn mark_variable(module: &mut Module, variables: &[Value]) {
    let marks = variables.iter().map(|&it| Marks::of(module, it));
    let marks = Marks::joined(marks, false);
    module.retain_annotations(variables[0], |it| Marks::single(it.kind()).0 == 0);
    for decoration in marks.decorations() {
        module.decorate(variables[0], decoration, &[]);
    }
}
