//! Describes types, with the offsets and strides that their decorations give.

use ir_core::conventions::{
    Attributes, Encoding, MatrixLayout, array_element, encoding_of, image_of, member_layouts,
    part_stride, scalar_bytes,
};
use ir_core::{AnnotationKind, Decoration, IdMap, Module, Scalar, Symbol, Type, TypeKind};

use crate::budget::{Budget, Result};
use crate::constants::Constants;
use crate::types::parts_first;
use crate::{Access, DataType, Dimension, Element, EncodedFloats, Member, Struct};

/// A member's name, and what its decorations forbid.
#[derive(Clone, Copy, Default)]
struct MemberNotes {
    name: Option<Symbol>,
    is_unreadable: bool,
    is_unwritable: bool,
}

fn member_notes(module: &Module, ty: Type) -> Vec<MemberNotes> {
    let mut all = vec![MemberNotes::default(); module.type_operands(ty).len()];
    for annotation in module.annotations(ty) {
        let Some(notes) = annotation.member().and_then(|it| all.get_mut(it as usize)) else {
            continue;
        };
        match annotation.kind() {
            AnnotationKind::Name(name) => notes.name = notes.name.or(Some(name)),
            AnnotationKind::Decoration(Decoration::NonReadable) => notes.is_unreadable = true,
            AnnotationKind::Decoration(Decoration::NonWritable) => notes.is_unwritable = true,
            AnnotationKind::Decoration(_) | AnnotationKind::ExecutionMode(_) => {}
        }
    }
    all
}

fn encoded_floats(module: &Module, ty: Type) -> Option<EncodedFloats> {
    let (scalar, components) = match module.type_kind(ty) {
        TypeKind::Vector { element, count } => (element, Some(count)),
        _ => (ty, None),
    };
    Some(EncodedFloats {
        encoding: encoding_of(module, scalar)?,
        components,
    })
}

/// What is known of a struct as a whole. A struct can have thousands of annotations and of users,
/// so these are found once.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    name: Option<Symbol>,
    size: Option<u64>,
    /// The lowest offset of a member.
    pub(crate) start: u32,
    /// What the decorations of its members allow, for any of them. `None` if it has no members.
    pub(crate) access: Option<Access>,
}

pub(crate) struct Layouts<'m> {
    module: &'m Module,
    pub(crate) constants: Constants<'m>,
    pub(crate) budget: Budget,
    summarized: IdMap<Type, bool>,
    summaries: IdMap<Type, Summary>,
    /// The structs that the report mentions, and the place of each among them.
    structs: Vec<Type>,
    indices: IdMap<Type, Option<usize>>,
}

impl<'m> Layouts<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self {
            module,
            constants: Constants::new(module),
            budget: Budget::new(),
            summarized: IdMap::new(),
            summaries: IdMap::new(),
            structs: Vec::new(),
            indices: IdMap::new(),
        }
    }

    /// The summary of a struct, or an empty one for another type.
    pub(crate) fn summary(&mut self, root: Type) -> Summary {
        let module = self.module;
        for ty in parts_first(module, root, &mut self.summarized) {
            if module.type_kind(ty) != TypeKind::Struct {
                continue;
            }
            let (notes, layouts) = (member_notes(module, ty), member_layouts(module, ty));
            // An earlier member's padding may reach further, but holds nothing.
            let last = module
                .members(ty)
                .zip(&layouts)
                .max_by_key(|(_, layout)| layout.offset);
            let size = last.map_or(Some(0), |(member, layout)| {
                self.size(member, layout.matrix)?
                    .checked_add(layout.offset?.into())
            });
            let allowed = notes
                .iter()
                .map(|it| Access::new(!it.is_unreadable, !it.is_unwritable));
            self.summaries[ty] = Summary {
                name: module
                    .annotations(ty)
                    .iter()
                    .find_map(|it| match it.kind() {
                        AnnotationKind::Name(name) if it.member().is_none() => Some(name),
                        _ => None,
                    }),
                size,
                start: layouts.iter().filter_map(|it| it.offset).min().unwrap_or(0),
                access: allowed.reduce(Access::or),
            };
        }
        self.summaries[root]
    }

    /// The structs within `ty` have their summaries.
    fn size(&self, ty: Type, matrix: MatrixLayout) -> Option<u64> {
        let module = self.module;
        match module.type_kind(ty) {
            TypeKind::Vector { element, count } => {
                u64::from(scalar_bytes(module, element)?).checked_mul(count.into())
            }
            TypeKind::Matrix { column, count } => {
                let vectors = if matrix.is_row_major {
                    module.part_count(column)?
                } else {
                    count.into()
                };
                vectors.checked_mul(matrix.stride?.into())
            }
            TypeKind::Array { .. } => {
                let dimension = self.dimension(ty);
                dimension.length?.checked_mul(dimension.stride?.into())
            }
            TypeKind::RuntimeArray { .. } => self.dimension(ty).stride.map(|_| 0),
            TypeKind::Struct => self.summaries[ty].size,
            _ if module.storage_class(ty).is_some() => Some(size_of::<u64>() as u64),
            _ => scalar_bytes(module, ty).map(u64::from),
        }
    }

    fn dimension(&self, array: Type) -> Dimension {
        let length = match self.module.type_kind(array) {
            TypeKind::Array { length, .. } => Some(length),
            _ => None,
        };
        Dimension {
            length: length.and_then(|it| self.constants.array_length(array, it)),
            length_spec_id: length.and_then(|it| self.constants.spec_id(it)),
            stride: part_stride(self.module, array, MatrixLayout::default()),
        }
    }

    /// The arrays at the outside of `ty`, and what they hold.
    pub(crate) fn peel(&mut self, mut ty: Type) -> Result<(Vec<Dimension>, Type)> {
        let mut arrays = Vec::new();
        while let Some(inner) = array_element(self.module, ty) {
            self.budget.item()?;
            arrays.push(self.dimension(std::mem::replace(&mut ty, inner)));
        }
        Ok((arrays, ty))
    }

    pub(crate) fn describe(&mut self, ty: Type) -> Result<DataType> {
        self.describe_with(ty, MatrixLayout::default())
    }

    fn describe_with(&mut self, ty: Type, matrix: MatrixLayout) -> Result<DataType> {
        self.budget.item()?;
        self.summary(ty);
        let (arrays, inner) = self.peel(ty)?;
        let element = self.element(inner, matrix);
        let mut name = "array<".repeat(arrays.len()) + &self.element_name(inner, &element);
        for array in arrays.iter().rev() {
            name += &array
                .length
                .map_or(">".into(), |length| format!(", {length}>"));
        }
        let name = self.budget.name(Some(name.into()))?.unwrap_or_default();
        Ok(DataType {
            name,
            size: self.size(ty, matrix),
            arrays,
            element,
            encoded: encoded_floats(self.module, inner),
        })
    }

    fn element(&mut self, ty: Type, matrix: MatrixLayout) -> Element {
        let module = self.module;
        let scalar_of = |ty| module.numeric(ty).map(|it| it.scalar);
        let element = match module.type_kind(ty) {
            TypeKind::Scalar(scalar) => Some(Element::Scalar { scalar }),
            TypeKind::Vector {
                element,
                count: components,
            } => scalar_of(element).map(|scalar| Element::Vector { scalar, components }),
            TypeKind::Matrix { column, count } => {
                module.numeric(column).map(|column| Element::Matrix {
                    scalar: column.scalar,
                    columns: count,
                    rows: column.count.into(),
                    matrix_stride: matrix.stride,
                    row_major: matrix.is_row_major,
                })
            }
            TypeKind::Struct => self.index(ty).map(|index| Element::Struct { index }),
            _ if module.storage_class(ty).is_some() => Some(Element::Pointer {
                index: module.pointee(ty).and_then(|it| self.index(it)),
            }),
            _ => image_of(module, ty).map(|image| Element::Image {
                dim: image.dim,
                arrayed: image.arrayed,
                multisampled: image.multisampled,
                depth: image.depth,
                format: image.format,
                scalar: scalar_of(image.texel),
            }),
        };
        element.unwrap_or(Element::Other)
    }

    fn element_name(&mut self, ty: Type, element: &Element) -> String {
        match *element {
            Element::Scalar { scalar } => scalar.to_string(),
            Element::Vector { scalar, components } => format!("vec{components}<{scalar}>"),
            Element::Matrix {
                scalar,
                columns,
                rows,
                ..
            } => format!("mat{columns}x{rows}<{scalar}>"),
            Element::Struct { index } => self.struct_name(index),
            Element::Pointer { index: Some(index) } => format!("ptr<{}>", self.struct_name(index)),
            Element::Pointer { index: None } => "ptr".into(),
            Element::Image {
                dim,
                arrayed,
                multisampled,
                format,
                scalar,
                ..
            } => {
                let mut facts: Vec<_> = scalar.iter().map(Scalar::to_string).collect();
                facts.push(dim.to_string());
                facts.extend(arrayed.then(|| "arrayed".into()));
                facts.extend(multisampled.then(|| "multisampled".into()));
                facts.extend((format != ir_core::ImageFormat::Unknown).then(|| format.to_string()));
                format!("image<{}>", facts.join(", "))
            }
            Element::Other
                if let Some(floats) = encoded_floats(self.module, ty)
                    && let Some(scalar) = Encoding::named(floats.encoding) =>
            {
                match floats.components {
                    Some(components) => format!("vec{components}<{scalar}>"),
                    None => scalar.to_string(),
                }
            }
            Element::Other => {
                let name = self.module.type_opcode(ty).to_string();
                name.trim_start_matches("Type").into()
            }
        }
    }

    /// A struct's name, or `struct_3` after its index.
    fn struct_name(&mut self, index: usize) -> String {
        let name = self
            .summary(self.structs[index])
            .name
            .map(|it| self.module.text(it));
        name.filter(|it| !it.is_empty())
            .map_or_else(|| format!("struct_{index}"), Into::into)
    }

    /// The place of a struct in the report, which it joins if it is new.
    fn index(&mut self, ty: Type) -> Option<usize> {
        if self.indices[ty].is_none() && self.module.type_kind(ty) == TypeKind::Struct {
            self.indices[ty] = Some(self.structs.len());
            self.structs.push(ty);
        }
        self.indices[ty]
    }

    /// Describes the structs that have been mentioned, and those that they mention.
    pub(crate) fn into_structs(mut self) -> Result<Vec<Struct>> {
        let module = self.module;
        let mut described = Vec::new();
        while let Some(&ty) = self.structs.get(described.len()) {
            let Summary { name, size, .. } = self.summary(ty);
            let (notes, layouts) = (member_notes(module, ty), member_layouts(module, ty));
            let attributes = Attributes::default().of_members(module, ty);
            let member = |(index, member): (usize, Type)| {
                Ok(Member {
                    name: self
                        .budget
                        .name(notes[index].name.map(|it| module.text(it)))?,
                    offset: layouts[index].offset,
                    location: attributes[index].location,
                    component: attributes[index].component,
                    built_in: attributes[index].builtin,
                    ty: self.describe_with(member, layouts[index].matrix)?,
                })
            };
            let members = module.members(ty).enumerate().map(member);
            let members = members.collect::<Result<_>>()?;
            let name = self.budget.name(name.map(|it| module.text(it)))?;
            described.push(Struct {
                name,
                size,
                members,
            });
        }
        Ok(described)
    }
}
