//! Entry points: their inputs and outputs, and what the code that they reach may use.

use ir_core::hash::FastMap;
use wgsl_lang::{Access, AddressSpace, BuiltinFunction, BuiltinValue, ShaderStage, Texture};

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::program::Port;
use crate::tree::{Function, Span, Variable};
use crate::types::{Type, TypeKind};
use crate::uses::Uses;

/// For each stage, the first thing in a function or its callees that the stage cannot use.
#[derive(Clone, Copy, Default)]
pub(super) struct Restrictions([Option<Restriction>; ShaderStage::ALL.len()]);

#[derive(Clone, Copy)]
struct Restriction {
    what: Restricted,
    span: Span,
    /// The function's own call that leads there.
    call: Option<Span>,
}

#[derive(Clone, Copy)]
pub(super) enum Restricted {
    Builtin(BuiltinFunction),
    Discard,
    Workgroup,
    WritableBuffer,
    WritableTexture,
}

impl Restricted {
    fn is_allowed_in(self, stage: ShaderStage) -> bool {
        match self {
            Self::Builtin(function) => function.is_allowed_in(stage),
            Self::Discard => stage == ShaderStage::Fragment,
            Self::Workgroup => stage == ShaderStage::Compute,
            Self::WritableBuffer | Self::WritableTexture => stage != ShaderStage::Vertex,
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Builtin(function) => format!("`{function}`"),
            Self::Discard => "`discard`".into(),
            Self::Workgroup => "`workgroup` memory".into(),
            Self::WritableBuffer => "a `read_write` buffer".into(),
            Self::WritableTexture => "a storage texture that can be written".into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Input,
    Output,
}

fn has_builtin(stage: ShaderStage, direction: Direction, builtin: BuiltinValue) -> bool {
    use {BuiltinValue::*, Direction::*, ShaderStage::*};
    let side = (stage, direction);
    match builtin {
        VertexIndex | InstanceIndex => side == (Vertex, Input),
        ClipDistances => side == (Vertex, Output),
        Position => side == (Vertex, Output) || side == (Fragment, Input),
        FrontFacing | PrimitiveIndex | SampleIndex => side == (Fragment, Input),
        FragDepth => side == (Fragment, Output),
        SampleMask => stage == Fragment,
        SubgroupInvocationId | SubgroupSize => stage != Vertex && direction == Input,
        LocalInvocationId
        | LocalInvocationIndex
        | GlobalInvocationId
        | GlobalInvocationIndex
        | WorkgroupId
        | WorkgroupIndex
        | NumWorkgroups
        | SubgroupId
        | NumSubgroups => side == (Compute, Input),
    }
}

/// The inputs of an entry point, or its outputs, as far as they have been checked.
struct Side {
    stage: ShaderStage,
    direction: Direction,
    builtins: [Option<Span>; BuiltinValue::ALL.len()],
    locations: FastMap<u32, Span>,
}

impl Side {
    fn new(stage: ShaderStage, direction: Direction) -> Self {
        Self {
            stage,
            direction,
            builtins: [None; _],
            locations: FastMap::default(),
        }
    }

    fn noun(&self) -> &'static str {
        match self.direction {
            Direction::Input => "input",
            Direction::Output => "output",
        }
    }
}

impl Checker<'_, '_> {
    pub(super) fn restrict(&mut self, what: Restricted, span: Span) {
        let Some(function) = self.function else {
            return;
        };
        for (slot, &stage) in self.restrictions[function]
            .0
            .iter_mut()
            .zip(ShaderStage::ALL)
        {
            if slot.is_none() && !what.is_allowed_in(stage) {
                *slot = Some(Restriction {
                    what,
                    span,
                    call: None,
                });
            }
        }
    }

    pub(super) fn restrict_by_builtin(&mut self, builtin: BuiltinFunction, span: Span) {
        self.restrict(Restricted::Builtin(builtin), span);
        if let Some(function) = self.function {
            self.program.functions[function].needs_uniformity |= builtin.uniformity().is_some();
        }
    }

    pub(super) fn restrict_by_variable(&mut self, variable: Variable, span: Span) {
        let info = &self.program[variable];
        let what = match (
            info.memory.map(|it| (it.space, it.access)),
            self.program.types.kind(info.ty),
        ) {
            (Some((AddressSpace::Workgroup, _)), _) => Restricted::Workgroup,
            (Some((AddressSpace::Storage, Access::ReadWrite)), _) => Restricted::WritableBuffer,
            (_, TypeKind::Texture(Texture::Storage(.., Access::Write | Access::ReadWrite))) => {
                Restricted::WritableTexture
            }
            _ => return,
        };
        self.restrict(what, span);
    }

    pub(super) fn restrict_by_callee(&mut self, caller: Function, callee: Function, span: Span) {
        let inherited = self.restrictions[callee].0;
        for (slot, inherited) in self.restrictions[caller].0.iter_mut().zip(inherited) {
            *slot = slot.or(inherited.map(|it| Restriction {
                call: Some(span),
                ..it
            }));
        }
    }

    /// Checks an entry point whose body has been checked.
    pub(super) fn entry_point(&mut self, function: Function, stage: ShaderStage) {
        let node = &self.tree[function];
        let mut inputs = Side::new(stage, Direction::Input);
        for parameter in node.parameters {
            let info = &self.program[parameter];
            self.ports(
                &mut inputs,
                info.ty,
                info.port,
                self.tree[parameter].name.span,
            );
        }
        let mut outputs = Side::new(stage, Direction::Output);
        let (result, port) = (
            self.program[function].result,
            self.program[function].result_port,
        );
        let is_sound = node
            .result
            .is_none_or(|it| self.ports(&mut outputs, result, port, self.tree[it].span));
        if stage == ShaderStage::Vertex
            && is_sound
            && outputs.builtins[BuiltinValue::Position as usize].is_none()
        {
            self.error(
                node.name.span,
                "a vertex shader must return `@builtin(position)`",
            );
        }
        if let Some(Restriction { what, span, call }) =
            self.restrictions[function].0[stage as usize]
        {
            let mut error = Diagnostic::error(
                span,
                format!("a {stage} shader cannot use {}", what.describe()),
            )
            .with_related(node.name.span, format!("this is a {stage} shader"));
            if let Restricted::Builtin(BuiltinFunction::TextureSample) = what {
                error = error.with_help("`textureSampleLevel` works in every stage");
            }
            if let Some(call) = call {
                error = error.with_related(call, "it gets there through this call");
            }
            self.report.add(error);
        }
    }

    /// Checks a parameter or a result, and says whether it is sound.
    fn ports(&mut self, side: &mut Side, ty: Type, port: Port, span: Span) -> bool {
        let members = self.program.types.members(ty).len();
        if members == 0 {
            return self.check_port(side, ty, port, span, None);
        }
        // An attribute on the struct itself has had its error, since none takes such a type.
        port == Port::default()
            && (0..members).all(|index| {
                let member = self.program.types.members(ty)[index];
                self.check_port(side, member.ty, member.port, member.span, Some(span))
            })
    }

    /// `holder` is the parameter or the result, if the port is a member of it.
    fn check_port(
        &mut self,
        side: &mut Side,
        ty: Type,
        port: Port,
        span: Span,
        holder: Option<Span>,
    ) -> bool {
        use {Direction::*, ShaderStage::*};
        let (stage, noun) = (side.stage, side.noun());
        let is_interpolated = matches!(
            (stage, side.direction),
            (Vertex, Output) | (Fragment, Input)
        );
        let is_integer = ty.numeric().is_some_and(|it| it.scalar.is_integer());
        let error = |message: String| Diagnostic::error(span, message);
        let error = match (port.builtin, port.location) {
            _ if ty == Type::ERROR => return false,
            _ if (stage, side.direction) == (Compute, Output) => {
                error("a compute shader returns nothing".into())
            }
            (None, None) if !self.program.types.members(ty).is_empty() => {
                error(format!("a struct of {noun}s cannot hold another struct"))
            }
            (None, None) => error(format!(
                "an {noun} of an entry point needs `@location` or `@builtin`"
            )),
            (Some(_), Some(_)) => {
                error(format!("an {noun} has `@location` or `@builtin`, not both"))
            }
            (Some(builtin), None) if !has_builtin(stage, side.direction, builtin) => {
                error(format!("`{builtin}` is not an {noun} of a {stage} shader"))
            }
            (Some(builtin), None) => match side.builtins[builtin as usize].replace(span) {
                Some(first) if first == span => error(format!("`{builtin}` is used twice")),
                Some(first) => error(format!("`{builtin}` is used twice"))
                    .with_related(first, "first used here"),
                None => return true,
            },
            (None, Some(_)) if stage == Compute => {
                error("a compute shader has no locations".into())
            }
            (None, Some(_)) if port.blend_src.is_some() => match (stage, side.direction) {
                (Fragment, Output) => return true,
                _ => error("`@blend_src` is only for the outputs of a fragment shader".into()),
            },
            (None, Some(_)) if is_interpolated && is_integer && port.interpolation.is_none() => {
                error(format!("`{}` cannot be interpolated", self.show(ty)))
                    .with_help("add `@interpolate(flat)`")
            }
            (None, Some(location)) => {
                // The struct has reported a clash between its own members.
                match side.locations.insert(location, span) {
                    Some(first) if first == span => {
                        error(format!("`@location({location})` is used twice"))
                    }
                    Some(first) if !self.report.has_errors() => {
                        self.location_taken(location, span, first);
                        return true;
                    }
                    _ => return true,
                }
            }
        };
        self.report.add(match holder {
            Some(holder) => {
                error.with_related(holder, format!("it is in this {noun} of a {stage} shader"))
            }
            None => error,
        });
        false
    }

    /// Checks that no entry point uses two resources at one binding, or two immediate variables.
    pub(super) fn check_resources_of_entry_points(&mut self) {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        enum Slot {
            Binding(u32, u32),
            Immediate,
        }
        let (tree, program) = (self.tree, &self.program);
        let slot =
            |variable: Variable| match (program[variable].binding, program[variable].memory?.space)
            {
                (Some((group, binding)), _) => Some(Slot::Binding(group, binding)),
                (None, space) => (space == AddressSpace::Immediate).then_some(Slot::Immediate),
            };
        let clash = |variables: &mut dyn Iterator<Item = Variable>| {
            let mut slots: Vec<_> = variables.filter_map(|it| Some((slot(it)?, it))).collect();
            slots.sort_unstable();
            let pair = slots.windows(2).find(|it| it[0].0 == it[1].0)?;
            Some((pair[0].0, pair[0].1, pair[1].1))
        };
        // Most modules share no slot, and then nothing need be followed through the calls.
        if clash(&mut tree.variables.ids()).is_none() {
            return;
        }
        let uses = Uses::new(program);
        for entry in tree
            .functions
            .ids()
            .filter(|&it| program[it].stage.is_some())
        {
            let Some((slot, first, second)) =
                clash(&mut uses.variables(program, entry).into_iter())
            else {
                continue;
            };
            let name = tree.name(tree[entry].name.symbol);
            let message = match slot {
                Slot::Binding(group, binding) => {
                    format!("`{name}` uses two resources at `@group({group}) @binding({binding})`")
                }
                Slot::Immediate => format!("`{name}` uses two `immediate` variables"),
            };
            self.report.add(
                Diagnostic::error(tree[second].name.span, message)
                    .with_related(tree[first].name.span, "this is the other")
                    .with_related(tree[entry].name.span, "the entry point"),
            );
        }
    }
}
