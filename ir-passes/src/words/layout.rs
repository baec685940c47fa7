//! Where the bytes of a type are, before it is laid out again.

use std::rc::Rc;

use ir_core::conventions::{MatrixLayout, member_layouts, part_stride};
use ir_core::hash::FastMap;
use ir_core::{AnnotationKind, Decoration, Module, Scalar, Type, TypeKind};

pub(super) const WORD: u32 = 4;

/// The deepest that types nest. Walks over them recurse.
const MAX_DEPTH: u32 = 64;

/// An array with more scalars than this is copied by a loop.
const UNROLLED_SCALARS: u64 = 32;

const TOO_LARGE: &str = "a buffer of 4 GiB or more";
const NO_LAYOUT: &str = "a buffer with no offsets or strides";

/// A type as it lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Laid {
    pub(super) ty: Type,
    pub(super) matrix: MatrixLayout,
    /// Whether decorations give the layout. Otherwise each part follows the one before.
    pub(super) is_explicit: bool,
}

impl Laid {
    pub(super) fn new(ty: Type, is_explicit: bool) -> Self {
        Self {
            ty,
            matrix: MatrixLayout::default(),
            is_explicit,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// The bytes up to the end of its last scalar, unless that is not known before a run.
    pub(super) size: Option<u32>,
    /// What its address is a multiple of: the size of its largest scalar, and at most a word.
    pub(super) grain: u32,
    /// The scalar that it is made of, if there is only one.
    pub(super) scalar: Option<Scalar>,
    /// The bits of its narrowest integer.
    pub(super) narrowest: u8,
    /// How many scalars a copy of it writes out.
    pub(super) cost: u64,
    /// Whether it is an array that a loop copies.
    pub(super) is_looped: bool,
    /// Whether a member is `Coherent` or `Volatile`.
    pub(super) is_coherent: bool,
    depth: u32,
}

/// The offset and the type of each member of a struct.
pub(super) type Members = Rc<[(u32, Laid)]>;

/// Knows each type that [`Layouts::measure`] took, and all its parts.
#[derive(Default)]
pub(super) struct Layouts {
    extents: FastMap<Laid, Extent>,
    members: FastMap<Laid, Members>,
    strides: FastMap<Laid, (u32, Laid)>,
}

/// A `bool` takes a word.
pub(super) fn bytes_of(scalar: Scalar) -> u32 {
    match scalar.width {
        1 => WORD,
        width => u32::from(width) / 8,
    }
}

impl Layouts {
    pub(super) fn extent(&self, laid: Laid) -> Extent {
        self.extents[&laid]
    }

    pub(super) fn members(&self, laid: Laid) -> Members {
        self.members[&laid].clone()
    }

    /// The stride and the type of the parts of an array, a matrix or a vector.
    pub(super) fn parts(&self, laid: Laid) -> (u32, Laid) {
        self.strides[&laid]
    }

    pub(super) fn measure(&mut self, module: &Module, laid: Laid) -> Result<Extent, &'static str> {
        self.measure_at(module, laid, 0)
    }

    fn measure_at(
        &mut self,
        module: &Module,
        laid: Laid,
        depth: u32,
    ) -> Result<Extent, &'static str> {
        let known = self.extents.get(&laid);
        if depth + known.map_or(0, |it| it.depth) > MAX_DEPTH {
            return Err("types that nest more than 64 deep");
        } else if let Some(&known) = known {
            return Ok(known);
        }
        let extent = match module.type_kind(laid.ty) {
            TypeKind::Scalar(Scalar::BOOL) if laid.is_explicit => return Err("a bool in a buffer"),
            TypeKind::Scalar(scalar) => Extent {
                size: Some(bytes_of(scalar)),
                grain: bytes_of(scalar).min(WORD),
                scalar: Some(scalar),
                narrowest: if scalar.is_int() {
                    scalar.width
                } else {
                    u8::MAX
                },
                cost: 1,
                is_looped: false,
                is_coherent: false,
                depth: 0,
            },
            TypeKind::Struct => self.measure_struct(module, laid, depth)?,
            TypeKind::Vector { count: 5.., .. } => {
                return Err("vectors of more than four components");
            }
            _ => self.measure_parts(module, laid, depth)?,
        };
        self.extents.insert(laid, extent);
        Ok(extent)
    }

    fn measure_parts(
        &mut self,
        module: &Module,
        laid: Laid,
        depth: u32,
    ) -> Result<Extent, &'static str> {
        let ty = module.part_type(laid.ty, 0);
        let ty = ty.ok_or("a pointer or a type from an extension in a buffer of words")?;
        let mut part = Laid { ty, ..laid };
        // Nothing else depends on the matrix, and a chosen pointer does not know it.
        match module.type_kind(ty) {
            TypeKind::Vector { .. } if laid.matrix.is_row_major => {}
            TypeKind::Vector { .. } | TypeKind::Scalar(_) => part.matrix = MatrixLayout::default(),
            _ => {}
        }
        let inner = self.measure_at(module, part, depth + 1)?;
        let size = inner
            .size
            .ok_or("an array of arrays with no fixed length")?;
        let stride = match laid.is_explicit {
            true => part_stride(module, laid.ty, laid.matrix).ok_or(NO_LAYOUT)?,
            false => size
                .checked_next_multiple_of(inner.grain)
                .ok_or(TOO_LARGE)?,
        };
        check_grain(stride, inner)?;
        self.strides.insert(laid, (stride, part));
        let count = module.part_count(laid.ty);
        let end = count.map(|it| it.saturating_sub(1).saturating_mul(stride.into()));
        let end = end.map(|it| u32::try_from(it.saturating_add(size.into())));
        let cost = inner.cost.saturating_mul(count.unwrap_or(1));
        let is_array = matches!(module.type_kind(laid.ty), TypeKind::Array { .. });
        let is_looped = is_array && count > Some(1) && cost > UNROLLED_SCALARS;
        Ok(Extent {
            size: end.transpose().map_err(|_| TOO_LARGE)?,
            cost: if is_looped { inner.cost } else { cost },
            is_looped,
            depth: inner.depth + 1,
            ..inner
        })
    }

    fn measure_struct(
        &mut self,
        module: &Module,
        laid: Laid,
        depth: u32,
    ) -> Result<Extent, &'static str> {
        let is_coherent = module.annotations(laid.ty).iter().any(|it| {
            matches!(
                it.kind(),
                AnnotationKind::Decoration(Decoration::Coherent | Decoration::Volatile)
            )
        });
        let mut whole = Extent {
            size: Some(0),
            grain: 1,
            scalar: None,
            narrowest: u8::MAX,
            cost: 1,
            is_looped: false,
            is_coherent,
            depth: 0,
        };
        let mut members = Vec::new();
        for (ty, layout) in module.members(laid.ty).zip(member_layouts(module, laid.ty)) {
            let mut member = Laid::new(ty, laid.is_explicit);
            if laid.is_explicit {
                member.matrix = layout.matrix;
            }
            let inner = self.measure_at(module, member, depth + 1)?;
            let offset = match laid.is_explicit {
                true => layout.offset.ok_or(NO_LAYOUT)?,
                false => {
                    let end = whole
                        .size
                        .ok_or("a member after an array with no fixed length")?;
                    end.checked_next_multiple_of(inner.grain).ok_or(TOO_LARGE)?
                }
            };
            check_grain(offset, inner)?;
            let end = inner.size.map(|it| it.checked_add(offset).ok_or(TOO_LARGE));
            whole = Extent {
                size: whole.size.zip(end.transpose()?).map(|(a, b)| a.max(b)),
                grain: whole.grain.max(inner.grain),
                scalar: inner
                    .scalar
                    .filter(|_| members.is_empty() || whole.scalar == inner.scalar),
                narrowest: whole.narrowest.min(inner.narrowest),
                cost: whole.cost.saturating_add(inner.cost),
                is_looped: false,
                is_coherent: whole.is_coherent || inner.is_coherent,
                depth: whole.depth.max(inner.depth + 1),
            };
            members.push((offset, member));
        }
        self.members.insert(laid, members.into());
        Ok(whole)
    }
}

/// No scalar may lie across the end of a word.
pub(super) fn check_grain(offset: u32, extent: Extent) -> Result<(), &'static str> {
    match offset.is_multiple_of(extent.grain) {
        true => Ok(()),
        false => Err("a misaligned scalar in a buffer"),
    }
}
