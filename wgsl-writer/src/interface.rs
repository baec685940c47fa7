//! An entry point's inputs and outputs, flattened to the scalars, vectors and builtins that WGSL
//! passes between stages.

use ir_core::conventions::{self, Attributes, FlattenError, class_of, pointee_of};
use ir_core::{
    BuiltIn, Constant, Decoration, EntryPoint, ExecutionMode, ExecutionModel, Module, Numeric,
    Scalar, ScalarKind, StorageClass, Type, TypeKind, Value,
};
use smallvec::SmallVec;
use text_writer::survey::Survey;
use wgsl_lang::Fact;

use crate::Target;
use crate::authored::Authored;
use crate::error::{Error, Result};
use crate::stages::Stages;
use crate::support::missing_for;

/// More than any device has, and fewer than the 255 parameters that a function may have.
const MAX_PIECES: usize = 200;

/// WGSL's attributes take an `i32`.
const MAX_LOCATION: u32 = i32::MAX as u32;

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
    let start = pieces.len();
    let room = MAX_PIECES.saturating_sub(start);
    let flattened = conventions::flatten(module, variable, room, |piece| {
        let conventions::Piece {
            path,
            ty,
            attributes,
        } = piece;
        pieces.push(Piece {
            variable,
            path,
            ty,
            attributes,
            port: None,
        });
    });
    let refuse = |feature| Err(Error::unsupported(module, variable, feature));
    let not_a_number = "a stage input or output that is not a number";
    match flattened {
        Ok(()) => {}
        Err(FlattenError::NotANumber) => return refuse(not_a_number),
        Err(FlattenError::TooMany) => {
            let what = "the number of parts of a stage's inputs or outputs";
            return Err(Error::limit(module, variable, what, MAX_PIECES as u64));
        }
    }
    for Piece { ty, attributes, .. } in &pieces[start..] {
        match module.numeric(*ty).map(|it| it.scalar.kind) {
            _ if attributes.is_per_vertex => return refuse("per-vertex fragment inputs"),
            _ if attributes.builtin.is_some() => {}
            Some(ScalarKind::Bool) => return refuse(not_a_number),
            _ if attributes.location.is_none() => {
                return refuse("a stage input or output with no location");
            }
            _ => {}
        }
    }
    Ok(())
}

/// What an output holds before any code runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Initial {
    Unset,
    Zero,
    /// A constant, and how many of the piece's indices lead to it.
    Value(Value, usize),
}

impl Piece {
    pub(crate) fn initial(&self, module: &Module) -> Initial {
        let declaration = module.def_inst(self.variable);
        let Some(mut value) = declaration.and_then(|it| module.args(it).next()) else {
            return Initial::Unset;
        };
        let mut depth = 0;
        while let Some(Constant::Composite(parts)) = module.constant(value)
            && let Some(part) = self
                .path
                .get(depth)
                .and_then(|&it| parts[it as usize].value())
        {
            (value, depth) = (part, depth + 1);
        }
        let is_zero = |part: Option<Value>| part.and_then(|it| module.constant_bits(it)) == Some(0);
        match module.constant(value) {
            Some(Constant::Undef) => Initial::Unset,
            Some(Constant::Null | Constant::Scalar(0)) => Initial::Zero,
            Some(Constant::Composite(parts)) if parts.iter().all(|it| is_zero(it.value())) => {
                Initial::Zero
            }
            _ => Initial::Value(value, depth),
        }
    }

    /// Whether a builtin output that no code names still has an effect, by its initializer.
    pub(crate) fn is_set_by_initializer(&self, module: &Module) -> bool {
        match self.initial(module) {
            Initial::Unset => false,
            // For these, zero is the same as no output.
            Initial::Zero => !matches!(
                self.attributes.builtin,
                Some(
                    BuiltIn::Position
                        | BuiltIn::ClipDistance
                        | BuiltIn::CullDistance
                        | BuiltIn::Layer
                        | BuiltIn::ViewportIndex
                )
            ),
            Initial::Value(..) => true,
        }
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
    /// See [`qualifier`].
    pub(crate) qualifier: Option<&'static str>,
}

impl Port {
    /// An output that no code writes, and that the next stage reads all the same.
    fn unwritten(location: u32) -> Self {
        Self {
            attributes: Attributes {
                location: Some(location),
                ..Attributes::default()
            },
            builtin: None,
            numeric: None,
            ty: None,
            is_blend_source: false,
            qualifier: None,
        }
    }

    /// The parameter that makes a fragment shader run once for each sample.
    pub(crate) fn sample_index() -> Self {
        let builtin = wgsl_builtin(BuiltIn::SampleId, ExecutionModel::Fragment, true);
        Self {
            attributes: Attributes {
                builtin: Some(BuiltIn::SampleId),
                ..Attributes::default()
            },
            builtin,
            numeric: builtin.and_then(|it| it.ty),
            ty: None,
            is_blend_source: false,
            qualifier: None,
        }
    }
}

pub(crate) type Ports = SmallVec<[Port; 8]>;

/// The inputs or the outputs of an entry point. It is large, so it is filled where it stands.
#[derive(Default)]
pub(crate) struct Side {
    pub(crate) pieces: Pieces,
    pub(crate) ports: Ports,
}

/// Gives each piece its port. Pieces that are components of one location share one.
pub(crate) fn group(
    module: &Module,
    stages: &Stages,
    entry: &EntryPoint,
    is_input: bool,
    Side { pieces, ports }: &mut Side,
) -> Result<()> {
    let Some(slots) = stages.slots(entry, is_input) else {
        return group_alone(module, entry.stage, is_input, pieces, ports);
    };
    // An output stays where it was too, for the other fragment shaders.
    let mut copies = Pieces::new();
    for piece in pieces.iter_mut() {
        let source = piece.attributes.location;
        let moved =
            (slots.iter()).filter(|(at, it)| Some(it.source) == source && **at != it.source);
        for (&location, _) in moved {
            if !is_input {
                copies.push(piece.clone());
            }
            copies.last_mut().unwrap_or(piece).attributes.location = Some(location);
        }
    }
    pieces.extend(copies);
    group_alone(module, entry.stage, is_input, pieces, ports)?;
    for (&location, slot) in slots {
        let is_there = |it: &Port| it.builtin.is_none() && it.attributes.location == Some(location);
        if slot.is_read && !ports.iter().any(is_there) {
            ports.push(Port::unwritten(location));
        }
        if let Some(port) = ports.iter_mut().find(|it| is_there(it)) {
            port.numeric = Some(slot.numeric);
            port.attributes.interpolation = slot.interpolation;
            port.attributes.sampling = slot.sampling;
        }
    }
    Ok(())
}

fn group_alone(
    module: &Module,
    stage: ExecutionModel,
    is_input: bool,
    pieces: &mut [Piece],
    ports: &mut Ports,
) -> Result<()> {
    let is_blend_source = pieces.iter().any(|it| it.attributes.index > Some(0));
    if !is_input && stage == ExecutionModel::Vertex {
        let mut attributes = Attributes {
            builtin: Some(BuiltIn::Position),
            ..Attributes::default()
        };
        attributes.is_invariant = pieces
            .iter()
            .any(|it| it.attributes.builtin == attributes.builtin && it.attributes.is_invariant);
        let builtin = wgsl_builtin(BuiltIn::Position, stage, false);
        ports.push(Port {
            attributes,
            builtin,
            numeric: builtin.and_then(|it| it.ty),
            ty: None,
            is_blend_source,
            qualifier: None,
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
            qualifier: None,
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
            _ if attributes.location > Some(MAX_LOCATION) => {
                let most = MAX_LOCATION.into();
                return Err(Error::limit(module, piece.variable, "a location", most));
            }
            (None, Some(numeric)) => {
                numeric.count = numeric
                    .count
                    .saturating_add(attributes.component.unwrap_or(0).min(4) as u16)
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
                it.index.unwrap_or(0),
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
        (Some(a), Some(b), None) if is_pair(a, b) => Ok(()),
        _ if is_blend_source => {
            let feature =
                "dual-source blending with other than two outputs of one type at location 0";
            Err(Error::unsupported(module, pieces[0].variable, feature))
        }
        _ => Ok(()),
    }
}

/// Whether a variable is an output block of builtins, as `gl_PerVertex` is, that code never uses
/// whole. Each member then has a variable of its own.
pub(crate) fn is_split_block(module: &Module, survey: &Survey, variable: Value) -> bool {
    let ty = pointee_of(module, variable);
    class_of(module, variable) == Some(StorageClass::Output)
        && module.type_kind(ty) == TypeKind::Struct
        && module
            .member_decoration(ty, 0, Decoration::BuiltIn)
            .is_some()
        && survey.members_named(variable) != u64::MAX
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

/// The last argument of a port's `@builtin` or of its `@interpolate(flat)`, if WGSL gave it one.
pub(crate) fn qualifier(
    module: &Module,
    authored: &Authored,
    target: Target,
    entry: &EntryPoint,
    attributes: Attributes,
) -> Option<&'static str> {
    let has = |mode| module.execution_mode(entry.function, mode).is_some();
    match attributes.builtin {
        // It is only a promise, which naga has no word for.
        Some(BuiltIn::FragDepth) if target == Target::Wgpu => None,
        Some(BuiltIn::FragDepth) if has(ExecutionMode::DepthLess) => Some("less"),
        Some(BuiltIn::FragDepth) if has(ExecutionMode::DepthGreater) => Some("greater"),
        Some(_) => None,
        None => {
            let facts = authored.of_entry(entry, attributes.location);
            facts.contains(&(Fact::Either, None)).then_some("either")
        }
    }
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
