//! The types that built-in variables have, as Vulkan gives them.

use super::Validator;
use super::error::{Checked, Fault, ensure};
use crate::{
    Annotated, AnnotationKind, BuiltIn, Decoration, EntryPoint, ExecutionModel, Module, Scalar,
    ScalarKind, StorageClass, Type, TypeKind, ValueDef,
};

/// What is inside a built-in's arrays. An integer may have either sign.
#[derive(Clone, Copy)]
enum Element {
    Bool,
    Integers(u16),
    Floats(u16),
    /// Four columns of three floats.
    Transform,
}

#[derive(Clone, Copy)]
struct Form {
    element: Element,
    /// How many arrays are around the element.
    arrays: u8,
    /// Whether a stage that sees several vertices or primitives has one more array around those.
    may_repeat: bool,
}

/// `None` for the built-ins that are untyped, that only kernels have, or that are newer than this,
/// and for `ViewportMaskPerViewNV`, whose arrays differ by stage.
fn form_of(built_in: BuiltIn) -> Option<Form> {
    use Element::{Bool, Floats, Integers, Transform};
    macro_rules! any_of {
        ($($name:ident)*) => { $(BuiltIn::$name)|* };
    }
    let (element, arrays) = match built_in {
        any_of!(
            FrontFacing HelperInvocation FullyCoveredEXT CullPrimitiveEXT HitIsSphereNV HitIsLSSNV
        ) => (Bool, 0),
        any_of!(
            VertexId InstanceId PrimitiveId InvocationId Layer ViewportIndex PatchVertices SampleId
            LocalInvocationIndex SubgroupSize SubgroupMaxSize NumSubgroups SubgroupId
            SubgroupLocalInvocationId VertexIndex InstanceIndex CoreIDARM CoreCountARM CoreMaxIDARM
            WarpIDARM WarpMaxIDARM BaseVertex BaseInstance DrawIndex PrimitiveShadingRateKHR
            DeviceIndex ViewIndex ShadingRateKHR FragStencilRefEXT RemainingRecursionLevelsAMDX
            ShaderIndexAMDX TaskCountNV PrimitiveCountNV MeshViewCountNV FragInvocationCountEXT
            InstanceCustomIndexKHR HitKindKHR IncomingRayFlagsKHR RayGeometryIndexKHR WarpsPerSMNV
            SMCountNV WarpIDNV SMIDNV HitKindFrontFacingMicroTriangleNV
            HitKindBackFacingMicroTriangleNV ClusterIDNV CullMaskKHR
        ) => (Integers(1), 0),
        any_of!(FragSizeEXT TileOffsetQCOM TileApronSizeQCOM) => (Integers(2), 0),
        any_of!(
            NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId LaunchIdKHR
            LaunchSizeKHR TileDimensionQCOM
        ) => (Integers(3), 0),
        any_of!(SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask) => {
            (Integers(4), 0)
        }
        any_of!(
            SampleMask ViewportMaskNV SecondaryViewportMaskNV LayerPerViewNV PrimitiveIndicesNV
            MeshViewIndicesNV PrimitivePointIndicesEXT
        ) => (Integers(1), 1),
        BuiltIn::PrimitiveLineIndicesEXT => (Integers(2), 1),
        BuiltIn::PrimitiveTriangleIndicesEXT => (Integers(3), 1),
        any_of!(
            PointSize FragDepth RayTminKHR RayTmaxKHR HitTNV CurrentRayTimeNV HitSphereRadiusNV
        ) => (Floats(1), 0),
        any_of!(
            PointCoord SamplePosition BaryCoordNoPerspAMD BaryCoordNoPerspCentroidAMD
            BaryCoordNoPerspSampleAMD BaryCoordSmoothAMD BaryCoordSmoothCentroidAMD
            BaryCoordSmoothSampleAMD
        ) => (Floats(2), 0),
        any_of!(
            TessCoord BaryCoordPullModelAMD BaryCoordKHR BaryCoordNoPerspKHR WorldRayOriginKHR
            WorldRayDirectionKHR ObjectRayOriginKHR ObjectRayDirectionKHR HitSpherePositionNV
        ) => (Floats(3), 0),
        any_of!(Position FragCoord SecondaryPositionNV) => (Floats(4), 0),
        any_of!(ClipDistance CullDistance TessLevelOuter TessLevelInner HitLSSRadiiNV) => {
            (Floats(1), 1)
        }
        any_of!(ClipDistancePerViewNV CullDistancePerViewNV) => (Floats(1), 2),
        BuiltIn::HitMicroTriangleVertexBarycentricsNV => (Floats(2), 1),
        any_of!(
            HitTriangleVertexPositionsKHR HitMicroTriangleVertexPositionsNV HitLSSPositionsNV
        ) => (Floats(3), 1),
        BuiltIn::PositionPerViewNV => (Floats(4), 1),
        any_of!(ObjectToWorldKHR WorldToObjectKHR) => (Transform, 0),
        _ => return None,
    };
    let may_repeat = matches!(
        built_in,
        any_of!(
            Position PointSize ClipDistance CullDistance PrimitiveId Layer ViewportIndex
            CullPrimitiveEXT PrimitiveShadingRateKHR ViewportMaskNV SecondaryPositionNV
            SecondaryViewportMaskNV PositionPerViewNV ClipDistancePerViewNV CullDistancePerViewNV
            LayerPerViewNV
        )
    );
    Some(Form {
        element,
        arrays,
        may_repeat,
    })
}

impl Form {
    fn fits(self, module: &Module, ty: Type) -> bool {
        let inner = (0..self.arrays).try_fold(ty, |ty, _| element_of(module, ty));
        inner.is_some_and(|ty| match (self.element, module.numeric(ty)) {
            (Element::Bool, Some(it)) => it == Scalar::BOOL.vec(1),
            (Element::Floats(count), Some(it)) => it == Scalar::F32.vec(count),
            (Element::Integers(count), Some(it)) => {
                let (kind, width) = (it.scalar.kind, it.scalar.width);
                matches!(kind, ScalarKind::Sint | ScalarKind::Uint)
                    && width == 32
                    && it.count == count
            }
            (Element::Transform, None) => matches!(module.type_kind(ty),
                TypeKind::Matrix { column, count: 4 }
                    if module.numeric(column) == Some(Scalar::F32.vec(3))),
            _ => false,
        })
    }

    #[cold]
    fn missed_by(self, built_in: BuiltIn) -> Fault {
        let arrays = "an array whose element is ".repeat(self.arrays.into());
        let element = match self.element {
            Element::Bool => "a bool".into(),
            Element::Integers(1) => "a 32-bit integer".into(),
            Element::Floats(1) => "a 32-bit float".into(),
            Element::Integers(count) => format!("a vector of {count} 32-bit integers"),
            Element::Floats(count) => format!("a vector of {count} 32-bit floats"),
            Element::Transform => "a mat4x3<f32>".into(),
        };
        Fault::new(format_args!(
            "the built-in {built_in} must be {arrays}{element}"
        ))
    }
}

fn element_of(module: &Module, ty: Type) -> Option<Type> {
    match module.type_kind(ty) {
        TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element } => Some(element),
        _ => None,
    }
}

impl Validator<'_> {
    /// Checks what `target`, or one of its members, must be to stand for `built_in`.
    pub(super) fn check_built_in(
        &mut self,
        target: Annotated,
        member: Option<u32>,
        built_in: BuiltIn,
    ) -> Checked {
        let module = self.module;
        let misplaced = || Fault::new("only a global variable or a member can be a built-in");
        let (ty, variable) = match (target, member) {
            (Annotated::Type(block), Some(member)) => (module.part_type(block, member), None),
            (Annotated::Value(value), None) => match module.def(value) {
                ValueDef::Global(inst) if module.is_variable(inst) => {
                    let pointer = module.try_type_of(value).ok_or_else(misplaced)?;
                    let class = module.storage_class(pointer);
                    match built_in {
                        BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT => ensure(
                            class == Some(StorageClass::UniformConstant),
                            "a heap must have the storage class UniformConstant",
                        ),
                        _ => ensure(
                            matches!(class, Some(StorageClass::Input | StorageClass::Output)),
                            "a built-in variable must be an input or an output",
                        ),
                    }?;
                    (module.pointee(pointer), Some(value))
                }
                ValueDef::Global(_)
                    if built_in == BuiltIn::WorkgroupSize
                        && super::typing::is_constant(module, value) =>
                {
                    (module.try_type_of(value), None)
                }
                _ => return Err(misplaced()),
            },
            _ => return Err(misplaced()),
        };
        let Some(form) = form_of(built_in) else {
            let is_block = ty.is_some_and(|ty| module.type_kind(ty) == TypeKind::Struct);
            return ensure(!is_block, "a built-in cannot be a struct");
        };
        let fits = |ty: Option<Type>| ty.is_some_and(|ty| form.fits(module, ty));
        if fits(ty) {
            return Ok(());
        }
        let repeats = form.may_repeat && fits(ty.and_then(|ty| element_of(module, ty)));
        let variable = variable.filter(|_| repeats);
        self.repeated_built_ins
            .insert(variable.ok_or_else(|| form.missed_by(built_in))?, built_in);
        Ok(())
    }

    /// Checks a struct of which a member is a built-in.
    pub(super) fn check_built_in_block(&self, block: Type) -> Checked {
        let module = self.module;
        let mut is_built_in =
            smallvec::SmallVec::<[_; 16]>::from_elem(false, module.type_operands(block).len());
        for annotation in module.annotations(block) {
            if annotation.kind() == AnnotationKind::Decoration(Decoration::BuiltIn)
                && let Some(slot) = annotation
                    .member()
                    .and_then(|it| is_built_in.get_mut(it as usize))
            {
                *slot = true;
            }
        }
        ensure(
            is_built_in.iter().all(|&it| it),
            "if one member of a struct is a built-in, all must be",
        )
    }

    /// Checks that a stage which sees one vertex has no built-in that is an array for several.
    pub(super) fn check_repeated_built_ins(&self, entry: &EntryPoint) -> Checked {
        use ExecutionModel as Stage;
        let sees_several = matches!(
            entry.stage,
            Stage::TessellationControl
                | Stage::TessellationEvaluation
                | Stage::Geometry
                | Stage::MeshNV
                | Stage::MeshEXT
        );
        if sees_several || self.repeated_built_ins.is_empty() {
            return Ok(());
        }
        let mut repeated = entry
            .interface
            .iter()
            .filter(|&&it| (self.module.decoration(it, Decoration::PerVertexKHR)).is_none())
            .filter_map(|it| self.repeated_built_ins.get(it));
        match repeated.next().and_then(|&it| Some((it, form_of(it)?))) {
            Some((built_in, form)) => Err(form.missed_by(built_in)),
            None => Ok(()),
        }
    }
}
