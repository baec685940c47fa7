//! Types of every kind, and the one that each role stands for.

use ir_core::Operand::{self, Literal};
use ir_core::{
    AnnotationKind, Capability, Decoration, Dim, ImageFormat, Opcode, Scalar, ScalarKind,
    StorageClass, Type, TypeKind,
};
use spirv_syntax::FPEncoding;
use spirv_syntax::grammar::EnumKind;

use super::Maker;
use super::recipes::Role;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Scalar,
    Vector(u32),
    /// A long vector of so many components, or of a specialization constant's number.
    Long(Option<u32>),
    Cooperative,
}

impl From<u16> for Shape {
    fn from(count: u16) -> Self {
        match count {
            1 => Self::Scalar,
            _ => Self::Vector(count.into()),
        }
    }
}

/// The choices that the roles of one instruction share, so that its types agree.
#[derive(Clone, Copy)]
pub(super) struct Theme {
    component: Type,
    resized: Type,
    shape: Shape,
    whole: Type,
    /// Of a part of the whole.
    pub(super) index: u32,
    pub(super) class: StorageClass,
    pub(super) image: Type,
}

impl Theme {
    /// The components of [`Role::Vector`].
    pub(super) fn vector_length(&self) -> u32 {
        match self.vector_shape() {
            Shape::Vector(count) | Shape::Long(Some(count)) => count,
            _ => 2,
        }
    }

    fn vector_shape(&self) -> Shape {
        match self.shape {
            Shape::Scalar => Shape::Vector(2),
            shape => shape,
        }
    }
}

impl Maker<'_> {
    /// `is_storage` says which kind of image the instruction needs.
    pub(super) fn choose_theme(&mut self, kind: Option<ScalarKind>, is_storage: bool) -> Theme {
        let kind = match kind {
            Some(kind) if !self.choices.one_in(24) => kind,
            _ => self.any_kind(),
        };
        let whole = self.any_type(2);
        let parts = self.module.part_count(whole).unwrap_or(1).clamp(1, 4);
        Theme {
            component: self.scalar_of(kind),
            resized: self.scalar_of(kind),
            shape: self.any_shape(),
            whole,
            index: self.choices.below(parts as usize) as u32,
            class: self.any_class(),
            image: self.any_image(is_storage),
        }
    }

    fn any_kind(&mut self) -> ScalarKind {
        use ScalarKind::{Bool, Float, Sint, Uint};
        self.choices
            .pick(&[Float, Uint, Sint, Float, Uint, Sint, Bool])
    }

    fn scalar_of(&mut self, kind: ScalarKind) -> Type {
        let encoded = |width, encoding: FPEncoding| [Literal(width), Literal(encoding.0)];
        let (opcode, operands) = match (
            kind,
            self.choices
                .pick(&[32, 32, 32, 32, 32, 16, 16, 64, 64, 8, 0]),
        ) {
            (ScalarKind::Bool, _) => return self.module.scalar_type(Scalar::BOOL),
            (ScalarKind::Float, 0) => (Opcode::TypeFloat, encoded(16, FPEncoding::BFloat16KHR)),
            (ScalarKind::Float, 8) => (Opcode::TypeFloat, encoded(8, FPEncoding::Float8E4M3EXT)),
            (_, 0) => (
                Opcode::TypeInt,
                [Literal(4), Literal((kind == ScalarKind::Sint).into())],
            ),
            (_, width) => return self.module.scalar_type(Scalar { kind, width }),
        };
        self.module.intern_type(opcode, &operands)
    }

    fn any_shape(&mut self) -> Shape {
        use Shape::{Cooperative, Long, Scalar, Vector};
        match self.choices.one_in(8) {
            false => self
                .choices
                .pick(&[Scalar, Scalar, Vector(2), Vector(3), Vector(4)]),
            true => self.choices.pick(&[
                Vector(1),
                Vector(5),
                Vector(8),
                Vector(300),
                Long(Some(1)),
                Long(Some(2)),
                Long(Some(4)),
                Long(Some(9)),
                Long(None),
                Cooperative,
                Cooperative,
            ]),
        }
    }

    fn shaped(&mut self, component: Type, shape: Shape) -> Type {
        if matches!(shape, Shape::Vector(1 | 5..) | Shape::Long(_)) {
            self.module.require_capability(Capability::LongVectorEXT);
        }
        match shape {
            Shape::Scalar => component,
            Shape::Vector(count) => self.module.vector_type(component, count),
            Shape::Long(count) => {
                let count = self.length(count);
                self.module
                    .intern_type(Opcode::TypeVectorIdEXT, &[component.into(), count.into()])
            }
            Shape::Cooperative => {
                let [scope, side, usage] = [3u32, 8, 2].map(|it| self.module.value(it).into());
                let operands = [component.into(), scope, side, side, usage];
                self.module
                    .intern_type(Opcode::TypeCooperativeMatrixKHR, &operands)
            }
        }
    }

    fn length(&mut self, count: Option<u32>) -> ir_core::Value {
        if let Some(count) = count {
            return self.module.value(count);
        }
        let (known, word) = (self.open_length, self.module.scalar_type(Scalar::U32));
        let length = known.unwrap_or_else(|| self.spec_constant(word, 2));
        *self.open_length.insert(length)
    }

    pub(super) fn any_class(&mut self) -> StorageClass {
        use StorageClass as Class;
        match self.choices.one_in(16) {
            true => Class(self.enumerant(EnumKind::StorageClass)),
            false => self.choices.pick(&[
                Class::StorageBuffer,
                Class::StorageBuffer,
                Class::Workgroup,
                Class::Function,
                Class::Private,
                Class::Uniform,
                Class::PushConstant,
                Class::Input,
                Class::Output,
                Class::PhysicalStorageBuffer,
            ]),
        }
    }

    fn any_image(&mut self, is_storage: bool) -> Type {
        let texel = match self.choices.below(16) {
            15 => self.module.void_type(),
            12..15 => {
                let kind = self.any_kind();
                self.scalar_of(kind)
            }
            pick => self
                .module
                .scalar_type([Scalar::F32, Scalar::F32, Scalar::U32, Scalar::I32][pick % 4]),
        };
        let dim = match self.choices.one_in(2) {
            true => self.enumerant(EnumKind::Dim),
            false => Dim::Dim2D.0,
        };
        let is_storage =
            is_storage || [Dim::SubpassData, Dim::TileImageDataEXT].contains(&Dim(dim));
        let format = match self.module.numeric(texel).map(|it| it.scalar) {
            _ if self.choices.one_in(4) => ImageFormat(self.enumerant(EnumKind::ImageFormat)),
            Some(Scalar::F32) if is_storage => ImageFormat::R32f,
            Some(Scalar::U32) if is_storage => ImageFormat::R32ui,
            _ => ImageFormat::Unknown,
        };
        let sampled = match self.choices.one_in(12) {
            true => self.choices.below(3) as u32,
            false => 1 + u32::from(is_storage),
        };
        let depth = self.choices.below(3) as u32;
        let [arrayed, multisampled] = [3, 6].map(|it| self.choices.one_in(it).into());
        let words = [dim, depth, arrayed, multisampled, sampled, format.0].map(Literal);
        self.module
            .intern_type(Opcode::TypeImage, &[&[texel.into()], &words[..]].concat())
    }

    /// `depth` bounds how deeply its parts nest.
    pub(super) fn any_type(&mut self, depth: u8) -> Type {
        let kind = self.any_kind();
        match self.choices.below(if depth == 0 { 8 } else { 24 }) {
            0..7 => {
                let (component, shape) = (self.scalar_of(kind), self.any_shape());
                self.shaped(component, shape)
            }
            7..10 => {
                let component = self.scalar_of(ScalarKind::Float);
                let [rows, columns] = [(); 2].map(|()| self.choices.pick(&[2, 3, 4, 2, 3, 4, 4]));
                let column = self.module.vector_type(component, rows);
                self.module.matrix_type(column, columns)
            }
            10..14 => {
                let element = self.any_type(depth - 1);
                let count = self.choices.pick(&[2, 1, 3, 4, 2, 0, 70]);
                self.array(element, Some(count).filter(|&it| it > 0))
            }
            14..19 => {
                let count = self.choices.pick(&[2, 1, 3, 2, 0]);
                let members = Vec::from_iter((0..count).map(|_| self.any_type(depth - 1)));
                self.structure(&members)
            }
            19 => {
                let element = self.any_type(depth - 1);
                self.runtime_array(element)
            }
            20 => {
                let (pointee, class) = (self.any_type(depth - 1), self.any_class());
                self.pointer(class, pointee)
            }
            21 => {
                let is_storage = self.choices.one_in(2);
                self.any_image(is_storage)
            }
            22 => {
                let image = self.any_image(false);
                self.module
                    .intern_type(Opcode::TypeSampledImage, &[image.into()])
            }
            _ => {
                let opcode = self.choices.pick(&[
                    Opcode::TypeSampler,
                    Opcode::TypeVoid,
                    Opcode::TypeAccelerationStructureKHR,
                    Opcode::TypeRayQueryKHR,
                    Opcode::TypeUntypedPointerKHR,
                    Opcode::TypeTensorARM,
                    Opcode::TypeFunction,
                    Opcode::TypeEvent,
                ]);
                self.simple_type(opcode)
            }
        }
    }

    fn simple_type(&mut self, opcode: Opcode) -> Type {
        let (word, one) = (
            self.module.scalar_type(Scalar::U32),
            self.module.value(1u32).into(),
        );
        let operands: &[Operand] = match opcode {
            Opcode::TypeUntypedPointerKHR => &[Literal(self.any_class().0)],
            Opcode::TypeTensorARM => &[word.into(), one],
            Opcode::TypeFunction => &[word.into()],
            Opcode::TypeTensorLayoutNV => &[one, one],
            Opcode::TypeTensorViewNV => &[
                one,
                self.module.value(true).into(),
                self.module.value(0u32).into(),
            ],
            _ => &[],
        };
        self.module.intern_type(opcode, operands)
    }

    /// Enough bytes to hold `ty` in any layout.
    fn room_for(&self, ty: Type) -> u32 {
        let module = &self.module;
        let count = module.part_count(ty).unwrap_or(4).min(1 << 10) as u32;
        match module.type_kind(ty) {
            TypeKind::Struct => module
                .members(ty)
                .map(|it| self.room_for(it))
                .sum::<u32>()
                .max(32),
            TypeKind::Array { element, .. } => count * self.room_for(element),
            TypeKind::Matrix { .. } => 128,
            _ => 32 * count.div_ceil(4),
        }
    }

    /// A stride or an offset that is `right`, or seldom a wrong one, or none.
    fn spacing(&mut self, right: u32) -> Option<u32> {
        match self.choices.below(64) {
            63 => None,
            61 | 62 => Some(self.choices.word()),
            _ => Some(right),
        }
    }

    pub(super) fn array(&mut self, element: Type, count: Option<u32>) -> Type {
        let (length, stride) = (self.length(count), self.spacing(self.room_for(element)));
        self.module.array_type(element, length, stride)
    }

    fn runtime_array(&mut self, element: Type) -> Type {
        let stride = self.spacing(self.room_for(element));
        self.module.runtime_array_type(element, stride)
    }

    pub(super) fn structure(&mut self, members: &[Type]) -> Type {
        let (ty, mut offset) = (self.module.struct_type(members), 0);
        for (index, &member) in (0..).zip(members) {
            let inner = ir_core::conventions::without_arrays(&self.module, member);
            let is_matrix = matches!(self.module.type_kind(inner), TypeKind::Matrix { .. });
            let order = self
                .choices
                .pick(&[Decoration::ColMajor, Decoration::RowMajor]);
            let decorations = [
                self.spacing(offset)
                    .map(|it| (Decoration::Offset, Some(it))),
                is_matrix
                    .then(|| Some((Decoration::MatrixStride, Some(self.spacing(32)?))))
                    .flatten(),
                is_matrix.then_some((order, None)),
            ];
            for (decoration, word) in decorations.into_iter().flatten() {
                let kind = AnnotationKind::Decoration(decoration);
                self.module
                    .annotate(ty, Some(index), kind, word.map(Literal).as_slice());
            }
            self.maybe_decorate(ty.into(), Some(index));
            offset += self.room_for(member);
        }
        ty
    }

    pub(super) fn pointer(&mut self, class: StorageClass, pointee: Type) -> Type {
        if class == StorageClass::PhysicalStorageBuffer {
            let (addressing, memory) = (
                ir_core::AddressingModel::PhysicalStorageBuffer64,
                self.module.memory_model().1,
            );
            self.module.set_memory_model(addressing, memory);
        }
        self.module.pointer_type(class, pointee)
    }

    pub(super) fn type_for(&mut self, role: Role, theme: &Theme) -> Type {
        let image = self
            .module
            .image_type(theme.image)
            .expect("it was made as one");
        let axes = match image.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        };
        let layered = axes + u16::from(image.arrayed);
        match role {
            Role::Number => self.shaped(theme.component, theme.shape),
            Role::Component => theme.component,
            Role::Vector => self.shaped(theme.component, theme.vector_shape()),
            Role::Cooperative => self.shaped(theme.component, Shape::Cooperative),
            Role::Matrix if theme.shape == Shape::Cooperative => self.type_for(Role::Number, theme),
            Role::Matrix => {
                let column = self.type_for(Role::Vector, theme);
                self.module.matrix_type(column, theme.vector_length())
            }
            Role::Like(scalar) => {
                let component = self.module.scalar_type(scalar);
                self.shaped(component, theme.shape)
            }
            Role::Resized => self.shaped(theme.resized, theme.shape),
            // The sign and the width vary, since many rules leave them free.
            Role::Exactly(scalar, count) if self.choices.one_in(12) => {
                let kind = if scalar.is_int() {
                    ScalarKind::Sint
                } else {
                    scalar.kind
                };
                let component = self.scalar_of(kind);
                self.shaped(component, count.into())
            }
            Role::Exactly(scalar, count) => self.module.numeric_type(scalar, count),
            Role::Pair(first, second) => {
                let members = [first, second].map(|&it| self.type_for(it, theme));
                self.structure(&members)
            }
            Role::Whole | Role::Parts | Role::Function => theme.whole,
            Role::Twin => {
                let (opcode, operands) = (
                    self.module.type_opcode(theme.whole),
                    self.module.type_operands(theme.whole).to_vec(),
                );
                match opcode {
                    Opcode::TypeStruct | Opcode::TypeArray => {
                        self.module.declare_type(opcode, &operands)
                    }
                    _ => theme.whole,
                }
            }
            Role::Part => {
                let first = self
                    .module
                    .type_operands(theme.whole)
                    .first()
                    .and_then(|it| it.ty());
                self.module
                    .part_type(theme.whole, theme.index)
                    .or(first)
                    .unwrap_or(theme.whole)
            }
            Role::Index | Role::Control => self.module.scalar_type(Scalar::U32),
            Role::Buffer => {
                let array = self.runtime_array(theme.whole);
                let ty = self.structure(&[array]);
                self.module.decorate(ty, Decoration::Block, &[]);
                ty
            }
            Role::Pointer(to) => self.type_for(Role::PointerIn(theme.class, to), theme),
            Role::PointerIn(class, &to) => {
                let pointee = self.type_for(to, theme);
                self.pointer(class, pointee)
            }
            Role::Untyped => self
                .module
                .intern_type(Opcode::TypeUntypedPointerKHR, &[Literal(theme.class.0)]),
            Role::TypeOf(&role) => self.type_for(role, theme),
            Role::Image => theme.image,
            Role::SampledImage => self
                .module
                .intern_type(Opcode::TypeSampledImage, &[theme.image.into()]),
            Role::Coordinate(scalar, more) => {
                let count = layered + more + u16::from(self.choices.one_in(8));
                self.type_for(Role::Exactly(scalar, count.min(4)), theme)
            }
            Role::Axes(scalar) => self.type_for(Role::Exactly(scalar, axes), theme),
            Role::ConstantOffset => self.type_for(Role::Axes(Scalar::I32), theme),
            Role::ImageSize => {
                let count = layered - u16::from(image.dim == Dim::Cube);
                self.type_for(Role::Exactly(Scalar::U32, count), theme)
            }
            Role::FourOffsets => {
                let offset = self.type_for(Role::Exactly(Scalar::I32, 2), theme);
                self.array(offset, Some(4))
            }
            Role::Texel(count) => {
                let is_void = self.module.type_kind(image.texel) == TypeKind::Void;
                let component = if is_void {
                    theme.component
                } else {
                    image.texel
                };
                let shape = if self.choices.one_in(8) {
                    self.any_shape()
                } else {
                    count.into()
                };
                self.shaped(component, shape)
            }
            Role::Of(opcode) => self.simple_type(opcode),
            Role::Void => self.module.void_type(),
        }
    }
}
