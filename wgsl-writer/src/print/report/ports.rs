//! An entry point's inputs and outputs, as the report has them.

use ir_core::conventions::{Interpolation, Sampling, pointee_of};
use ir_core::{EntryPoint, ExecutionModel, Module, Numeric, ScalarKind};
use text_writer::part;
use text_writer::report::{self, Port as Located};

use crate::interface::{Piece, Port};
use crate::print::{Printer, put};

#[derive(Default)]
pub(super) struct Interface {
    pub(super) inputs: Vec<Located>,
    pub(super) outputs: Vec<Located>,
    pub(super) builtin_inputs: Vec<String>,
    pub(super) builtin_outputs: Vec<String>,
    pub(super) clip_distances: u64,
}

/// The ports of one direction, and the pieces that they carry.
type Side<'a> = (&'a [Port], &'a [Piece]);

/// What the locations of one direction are to a pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Attribute,
    Varying,
    Color,
}

impl Printer<'_> {
    /// Notes the ports of an entry point, as they are written.
    #[inline]
    pub(in crate::print) fn note_ports(
        &mut self,
        entry: &EntryPoint,
        inputs: Side<'_>,
        outputs: Side<'_>,
    ) {
        if self.ledger.is_none() {
            return;
        }
        let module = self.module;
        let builtins = |ports: &[Port]| {
            Vec::from_iter(ports.iter().filter_map(|it| Some(it.builtin?.name.into())))
        };
        let clip =
            (outputs.0.iter()).find(|it| it.builtin.is_some_and(|it| it.name == "clip_distances"));
        let (of_inputs, of_outputs) = match entry.stage {
            ExecutionModel::Vertex => (Role::Attribute, Role::Varying),
            _ => (Role::Varying, Role::Color),
        };
        let interface = Interface {
            inputs: self.located(inputs, of_inputs),
            outputs: self.located(outputs, of_outputs),
            builtin_inputs: builtins(inputs.0),
            builtin_outputs: builtins(outputs.0),
            clip_distances: clip.and_then(|it| module.part_count(it.ty?)).unwrap_or(0),
        };
        if (interface.builtin_inputs.iter())
            .any(|it| matches!(&**it, "subgroup_id" | "num_subgroups"))
        {
            self.note_feature("subgroup_id");
        }
        let index = module.entry_points().element_offset(entry);
        if let Some((ledger, index)) = self.ledger.as_mut().zip(index) {
            ledger.interfaces.insert(index, interface);
        }
    }

    fn located(&mut self, (ports, pieces): Side<'_>, role: Role) -> Vec<Located> {
        let mut all = Vec::new();
        for (index, port) in ports.iter().enumerate() {
            let (None, Some(numeric)) = (port.builtin, port.numeric) else {
                continue;
            };
            let own = pieces.iter().filter(|it| it.port == Some(index));
            let first = own.min_by_key(|it| it.attributes.component.unwrap_or(0));
            let ty = self.capture(|p| put!(p, numeric));
            let interpolation = (role == Role::Varying).then(|| interpolation_of(port, numeric));
            all.push(part!(Located {
                location: port.attributes.location.unwrap_or(0),
                name: first.and_then(|it| name_of(self.module, it)),
                ty: self.names.string(ty),
                interpolation,
                sampling: (interpolation.filter(|&it| it != report::Interpolation::Flat))
                    .map(|_| sampling_of(port)),
                format: (role == Role::Attribute).then(|| vertex_format(numeric)),
                blend_source: port
                    .is_blend_source
                    .then(|| port.attributes.index.unwrap_or(0)),
            }));
        }
        all.sort_by_key(|it| (it.location, it.blend_source));
        all
    }
}

fn interpolation_of(port: &Port, numeric: Numeric) -> report::Interpolation {
    match port.attributes.interpolation {
        _ if numeric.scalar.is_int() => report::Interpolation::Flat,
        Interpolation::Flat => report::Interpolation::Flat,
        Interpolation::Linear => report::Interpolation::Linear,
        Interpolation::Perspective => report::Interpolation::Perspective,
    }
}

fn sampling_of(port: &Port) -> report::Sampling {
    match port.attributes.sampling {
        Sampling::Center => report::Sampling::Center,
        Sampling::Centroid => report::Sampling::Centroid,
        Sampling::Sample => report::Sampling::Sample,
    }
}

/// The way to a piece as source code would write it, such as `bones[1]` or `light.color`.
fn name_of(module: &Module, piece: &Piece) -> Option<String> {
    let mut name = module.name(piece.variable).unwrap_or_default().into_owned();
    let mut ty = pointee_of(module, piece.variable);
    for &index in &piece.path {
        match module.member_name(ty, index).filter(|it| !it.is_empty()) {
            Some(member) if name.is_empty() => name = member.into(),
            Some(member) => name = format!("{name}.{member}"),
            None if name.is_empty() => {}
            None => name = format!("{name}[{index}]"),
        }
        ty = module.part_type(ty, index)?;
    }
    Some(name).filter(|it| !it.is_empty())
}

fn vertex_format(Numeric { scalar, count }: Numeric) -> String {
    let kind = match scalar.kind {
        ScalarKind::Sint => "sint",
        ScalarKind::Uint | ScalarKind::Bool => "uint",
        ScalarKind::Float => "float",
    };
    match (scalar.width, count) {
        (width, 1) => format!("{kind}{width}"),
        // No format has three halves, and a shader may take fewer components than there are.
        (16, 3) => format!("{kind}16x4"),
        (width, count) => format!("{kind}{width}x{count}"),
    }
}
