//! An entry point's inputs and outputs, flattened to the scalars, vectors and builtins that WGSL
//! passes between stages.

use ir_core::{
    AnnotationKind, BuiltIn, Decoration, ExecutionModel, Module, Numeric, Scalar, ScalarKind,
    StorageClass, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::support::missing_for;
use crate::survey::{class_of, pointee_of};

/// More than any device has, and fewer than the 255 parameters that a function may have.
const MAX_PIECES: usize = 200;

/// What the decorations of a variable or member say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes {
    pub(crate) builtin: Option<BuiltIn>,
    pub(crate) location: Option<u32>,
    pub(crate) component: u32,
    /// Which source of dual-source blending it is.
    pub(crate) index: u32,
    pub(crate) interpolation: Option<&'static str>,
    pub(crate) sampling: Option<&'static str>,
    pub(crate) invariant: bool,
    per_vertex: bool,
}

impl Attributes {
    pub(crate) fn of_variable(module: &Module, variable: Value) -> Self {
        Self::default().with(module, module.annotations(variable), None)
    }

    pub(crate) fn with_member(self, module: &Module, ty: Type, member: u32) -> Self {
        self.with(module, module.annotations(ty), Some(member))
    }

    fn with(mut self, module: &Module, all: &[ir_core::Annotation], member: Option<u32>) -> Self {
        for annotation in all.iter().filter(|it| it.member() == member) {
            let AnnotationKind::Decoration(decoration) = annotation.kind() else {
                continue;
            };
            let number = annotation
                .operands(module)
                .first()
                .and_then(|it| it.literal());
            match decoration {
                Decoration::BuiltIn => self.builtin = number.map(BuiltIn),
                Decoration::Location => self.location = number,
                Decoration::Component => self.component = number.unwrap_or(0),
                Decoration::Index => self.index = number.unwrap_or(0),
                Decoration::Flat => self.interpolation = Some("flat"),
                Decoration::NoPerspective => _ = self.interpolation.get_or_insert("linear"),
                Decoration::Centroid => self.sampling = Some("centroid"),
                Decoration::Sample => self.sampling = Some("sample"),
                Decoration::Invariant => self.invariant = true,
                Decoration::PerVertexKHR | Decoration::ExplicitInterpAMD => self.per_vertex = true,
                _ => {}
            }
        }
        self
    }
}

/// A part of a variable that has one location or is one builtin.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) variable: Value,
    /// The indices that lead from the variable to it.
    pub(crate) path: SmallVec<[u32; 2]>,
    pub(crate) ty: Type,
    pub(crate) attributes: Attributes,
    /// The port that carries it, unless it is taken to be zero.
    pub(crate) port: Option<usize>,
}

pub(crate) type Pieces = SmallVec<[Piece; 8]>;

/// Appends the pieces of an input or output variable, in the order of its type.
pub(crate) fn flatten(module: &Module, variable: Value, pieces: &mut Pieces) -> Result<()> {
    let mut pending = SmallVec::<[Piece; 2]>::new();
    pending.push(Piece {
        variable,
        path: SmallVec::new(),
        ty: pointee_of(module, variable),
        attributes: Attributes::of_variable(module, variable),
        port: None,
    });
    let too_many = || Error::limit(module, variable, "the number of stage inputs or outputs");
    let mut next_location = None;
    while let Some(mut piece) = pending.pop() {
        next_location = piece.attributes.location.take().or(next_location);
        if piece.attributes.per_vertex {
            return Err(Error::unsupported(
                module,
                variable,
                "per-vertex fragment inputs",
            ));
        } else if piece.attributes.builtin.is_some() {
            pieces.push(piece);
        } else if let Some(count) = module.part_count(piece.ty)
            && module.numeric(piece.ty).is_none()
        {
            if count.max(piece.path.len() as u64) > MAX_PIECES as u64 {
                return Err(too_many());
            }
            for index in (0..count as u32).rev() {
                let mut part = piece.clone();
                part.path.push(index);
                part.ty = module.part_type(piece.ty, index).unwrap_or(piece.ty);
                part.attributes = piece.attributes.with_member(module, piece.ty, index);
                pending.push(part);
            }
        } else {
            let feature = match module.numeric(piece.ty).map(|it| it.scalar.kind) {
                None | Some(ScalarKind::Bool) => "a stage input or output that is not a number",
                Some(_) if next_location.is_none() => "a stage input or output with no location",
                Some(_) => {
                    piece.attributes.location = next_location;
                    next_location = next_location.map(|it: u32| it.saturating_add(1));
                    pieces.push(piece);
                    continue;
                }
            };
            return Err(Error::unsupported(module, variable, feature));
        }
        if pieces.len() > MAX_PIECES {
            return Err(too_many());
        }
    }
    if pieces.len() > MAX_PIECES {
        Err(too_many())
    } else {
        Ok(())
    }
}

/// A parameter of an entry point, or a member of its result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub(crate) attributes: Attributes,
    pub(crate) builtin: Option<WgslBuiltin>,
    /// Its type is `numeric` if it has that, and the module's own `ty` otherwise.
    pub(crate) numeric: Option<Numeric>,
    pub(crate) ty: Option<Type>,
    pub(crate) is_blend_source: bool,
}

pub(crate) type Ports = SmallVec<[Port; 8]>;

/// Gives each piece its port. Pieces that are components of one location share one.
pub(crate) fn group(
    module: &Module,
    stage: ExecutionModel,
    is_input: bool,
    pieces: &mut [Piece],
) -> Result<Ports> {
    let mut ports = Ports::new();
    let is_blend_source = pieces.iter().any(|it| it.attributes.index > 0);
    if !is_input && stage == ExecutionModel::Vertex {
        let mut attributes = Attributes {
            builtin: Some(BuiltIn::Position),
            ..Attributes::default()
        };
        attributes.invariant = pieces
            .iter()
            .any(|it| it.attributes.builtin == attributes.builtin && it.attributes.invariant);
        let builtin = wgsl_builtin(BuiltIn::Position, stage, false);
        ports.push(Port {
            attributes,
            builtin,
            numeric: builtin.and_then(|it| it.ty),
            ty: None,
            is_blend_source,
        });
    }
    for piece in pieces.iter_mut() {
        let attributes = piece.attributes;
        let refuse = |feature: &str| Err(Error::unsupported(module, piece.variable, feature));
        let mut port = Port {
            attributes,
            builtin: None,
            numeric: module.numeric(piece.ty),
            ty: Some(piece.ty),
            is_blend_source,
        };
        match (attributes.builtin, &mut port.numeric) {
            (Some(builtin), _) if is_input && assumed_zero(builtin).is_some() => continue,
            (Some(BuiltIn::ClipDistance), _)
                if module.part_count(piece.ty).is_none_or(|it| it > 8) =>
            {
                return refuse("more than eight clip distances");
            }
            (Some(builtin), numeric) => {
                port.builtin = wgsl_builtin(builtin, stage, is_input);
                let Some(WgslBuiltin { ty, .. }) = port.builtin else {
                    return refuse(&format!("the {builtin} builtin"));
                };
                *numeric = ty.or(*numeric);
            }
            _ if stage == ExecutionModel::GLCompute => {
                return refuse("locations in a compute shader");
            }
            _ if attributes.location > Some(i32::MAX as u32) => {
                return refuse("a location this high");
            }
            (None, Some(numeric)) => {
                numeric.count = numeric
                    .count
                    .saturating_add(attributes.component.min(4) as u16)
            }
            (None, None) => {}
        }
        if let Some(feature) = port.numeric.and_then(missing_for) {
            return refuse(feature);
        }
        let place = |it: Attributes| {
            (
                it.builtin,
                it.location.filter(|_| it.builtin.is_none()),
                it.index,
            )
        };
        let known = ports
            .iter()
            .position(|it| place(it.attributes) == place(attributes));
        piece.port = Some(known.unwrap_or(ports.len()));
        match (
            known.and_then(|it| ports[it].numeric.as_mut()),
            port.numeric,
        ) {
            (Some(shared), Some(own))
                if shared.scalar != own.scalar
                    && !(shared.scalar.is_int() && own.scalar.is_int()) =>
            {
                return refuse("components of one location with different types");
            }
            (Some(shared), Some(own)) => shared.count = shared.count.max(own.count),
            _ => ports.extend(known.is_none().then_some(port)),
        }
    }
    let mut located = ports.iter().filter(|it| it.builtin.is_none());
    let is_pair = |a: &Port, b: &Port| {
        a.numeric == b.numeric && [a, b].iter().all(|it| it.attributes.location == Some(0))
    };
    match (located.next(), located.next(), located.next()) {
        (Some(a), Some(b), None) if is_pair(a, b) => Ok(ports),
        _ if is_blend_source => {
            let feature =
                "dual-source blending with other than two outputs of one type at location 0";
            Err(Error::unsupported(module, pieces[0].variable, feature))
        }
        _ => Ok(ports),
    }
}

/// Whether a variable is an output block of builtins, as `gl_PerVertex` is.
pub(crate) fn is_builtin_block(module: &Module, variable: Value) -> bool {
    let ty = pointee_of(module, variable);
    class_of(module, variable) == Some(StorageClass::Output)
        && module.type_kind(ty) == TypeKind::Struct
        && module
            .member_decoration(ty, 0, Decoration::BuiltIn)
            .is_some()
}

/// A builtin as WGSL has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WgslBuiltin {
    pub(crate) name: &'static str,
    /// Its type, unless that is the module's own.
    pub(crate) ty: Option<Numeric>,
    /// The extension that it needs.
    pub(crate) enable: Option<&'static str>,
}

pub(crate) fn wgsl_builtin(
    builtin: BuiltIn,
    stage: ExecutionModel,
    is_input: bool,
) -> Option<WgslBuiltin> {
    use ExecutionModel as Stage;
    let unsigned = |count| Some(Scalar::U32.vec(count));
    let position = Some(Scalar::F32.vec(4));
    let subgroups = Some("subgroups");
    let (name, ty, enable) = match (stage, is_input, builtin) {
        (Stage::Vertex, true, BuiltIn::VertexIndex) => ("vertex_index", unsigned(1), None),
        (Stage::Vertex, true, BuiltIn::InstanceIndex) => ("instance_index", unsigned(1), None),
        (Stage::Vertex, false, BuiltIn::Position) | (Stage::Fragment, true, BuiltIn::FragCoord) => {
            ("position", position, None)
        }
        (Stage::Vertex, false, BuiltIn::ClipDistance) => {
            ("clip_distances", None, Some("clip_distances"))
        }
        (Stage::Fragment, true, BuiltIn::FrontFacing) => ("front_facing", None, None),
        (Stage::Fragment, true, BuiltIn::SampleId) => ("sample_index", unsigned(1), None),
        (Stage::Fragment, true, BuiltIn::PrimitiveId) => {
            ("primitive_index", unsigned(1), Some("primitive_index"))
        }
        (Stage::Fragment, _, BuiltIn::SampleMask) => ("sample_mask", unsigned(1), None),
        (Stage::Fragment, false, BuiltIn::FragDepth) => ("frag_depth", None, None),
        (Stage::Fragment | Stage::GLCompute, true, BuiltIn::SubgroupSize) => {
            ("subgroup_size", unsigned(1), subgroups)
        }
        (Stage::Fragment | Stage::GLCompute, true, BuiltIn::SubgroupLocalInvocationId) => {
            ("subgroup_invocation_id", unsigned(1), subgroups)
        }
        (Stage::GLCompute, true, _) => match builtin {
            BuiltIn::LocalInvocationId => ("local_invocation_id", unsigned(3), None),
            BuiltIn::LocalInvocationIndex => ("local_invocation_index", unsigned(1), None),
            BuiltIn::GlobalInvocationId => ("global_invocation_id", unsigned(3), None),
            BuiltIn::WorkgroupId => ("workgroup_id", unsigned(3), None),
            BuiltIn::NumWorkgroups => ("num_workgroups", unsigned(3), None),
            BuiltIn::SubgroupId => ("subgroup_id", unsigned(1), subgroups),
            BuiltIn::NumSubgroups => ("num_subgroups", unsigned(1), subgroups),
            _ => return None,
        },
        _ => return None,
    };
    Some(WgslBuiltin { name, ty, enable })
}

/// The warning for an input builtin that WGSL lacks, and that is 0 in an ordinary draw.
pub(crate) fn assumed_zero(builtin: BuiltIn) -> Option<&'static str> {
    Some(match builtin {
        BuiltIn::BaseVertex => "BaseVertex is taken as 0: draw with a first or base vertex of 0",
        BuiltIn::BaseInstance => "BaseInstance is taken as 0: draw with a first instance of 0",
        BuiltIn::DrawIndex => "DrawIndex is taken as 0, since WebGPU makes one draw at a time",
        BuiltIn::ViewIndex => "ViewIndex is taken as 0, since WebGPU draws one view at a time",
        BuiltIn::DeviceIndex => "DeviceIndex is taken as 0, since WebGPU has no device groups",
        _ => return None,
    })
}
