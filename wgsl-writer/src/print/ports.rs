//! An entry point's parameters and result, and the variables that stand for them in its code.
//!
//! An input or output that only the entry point's own function names is local to that. Any other
//! is a private variable, which the entry point fills or returns.

use ir_core::conventions::{
    Attributes, Interpolation, Sampling, class_of, pointee_of, turns_on_sample_shading,
};
use ir_core::{
    BuiltIn, Constant, EntryPoint, ExecutionModel, Numeric, Scalar, ScalarKind, StorageClass, Type,
    TypeKind, Value,
};
use smallvec::SmallVec;
use text_writer::names::{Scope, Span, member_names, member_source_name, source_name};
use text_writer::survey::Usage;

use super::globals::initializer;
use super::value::{Level, Traits};
use super::{CLOSE, COMMA, END, GAP, OPEN, Printer, put};
use crate::error::Result;
use crate::interface::{
    Initial, Piece, Pieces, Port, Ports, Side, assumed_zero, flatten, group, is_split_block,
    qualifier,
};
use crate::support::missing_for;

/// The parameters of an entry point.
#[derive(Default)]
pub(super) struct Inputs {
    side: Side,
    names: SmallVec<[Span; 8]>,
}

/// What an entry point returns.
pub(super) struct Outputs {
    side: Side,
    /// The name of the struct, if there are several ports.
    structure: Option<Span>,
    /// The output variables that the entry point's code names, in order.
    reached: SmallVec<[Value; 8]>,
}

impl Printer<'_> {
    pub(super) fn is_entry_local(&self, variable: Value) -> bool {
        matches!(
            class_of(self.module, variable),
            Some(StorageClass::Input | StorageClass::Output)
        ) && !self.survey.usage(variable).has(Usage::SHARED)
            && self
                .survey
                .user(variable)
                .is_some_and(|it| self.survey.facts(it).entries == 1)
    }

    /// Gives a variable to each member of `gl_PerVertex` and its like that some function names.
    pub(super) fn split_builtin_blocks(&mut self) {
        for &variable in &self.survey.globals {
            if is_split_block(self.module, self.survey, variable) {
                self.spellings[variable].traits = Traits::SPLIT;
                if !self.is_entry_local(variable) {
                    self.name_members(variable, Scope::Module);
                }
            }
        }
    }

    fn name_members(&mut self, variable: Value, scope: Scope) {
        let (module, named) = (self.module, self.survey.members_named(variable));
        let ty = pointee_of(module, variable);
        let attributes = Attributes::default().of_members(module, ty);
        for (member, name) in (0..64).zip(member_names(module, ty)) {
            let builtin = attributes[member as usize].builtin;
            if named >> member & 1 != 0 && builtin != Some(BuiltIn::PointSize) {
                let name = self.names.claim(&name, scope);
                self.builtin_members.push((variable, member, name));
            }
        }
    }

    pub(super) fn builtin_member(&self, variable: Value, member: u32) -> Option<Span> {
        let mut members = self.builtin_members.iter();
        members
            .find(|it| (it.0, it.1) == (variable, member))
            .map(|it| it.2)
    }

    /// Writes the rest of the declaration of a member's variable.
    fn member_variable(&mut self, (variable, member, name): (Value, u32, Span)) {
        let module = self.module;
        let block = pointee_of(module, variable);
        put!(
            self,
            name,
            ": ",
            module.part_type(block, member).unwrap_or(block)
        );
        match initializer(module, variable).map(|it| module.constant(it)) {
            Some(Some(Constant::Composite(parts)))
                if let Some(first) = parts[member as usize].value()
                    && self.is_early(first) =>
            {
                put!(self, " =", GAP, first);
            }
            Some(_) => self.refuse("this initializer for a block of builtins"),
            None => {}
        }
        put!(self, ";", END);
    }

    pub(super) fn declare_shared_members(&mut self) {
        for member in std::mem::take(&mut self.builtin_members) {
            if !self.is_entry_local(member.0) {
                put!(self, "var<private> ");
                self.member_variable(member);
            }
        }
    }

    /// Writes the parameters and the result. `reached` is sorted.
    pub(super) fn signature(
        &mut self,
        entry: &EntryPoint,
        reached: &[Value],
        parameters: &mut Inputs,
    ) -> Result<()> {
        let (module, stages) = (self.module, &self.lowered.stages);
        let (inputs, mut outputs) = (&mut parameters.side, Side::default());
        self.collect_pieces(entry, reached, &mut inputs.pieces, &mut outputs.pieces)?;
        group(module, stages, entry, true, inputs)?;
        group(module, stages, entry, false, &mut outputs)?;
        if self.lowered.authored.is_wgsl {
            let ports = inputs.ports.iter_mut().chain(&mut outputs.ports);
            let (authored, target) = (&self.lowered.authored, self.options.target);
            ports.for_each(|it| {
                it.qualifier = qualifier(module, authored, target, entry, it.attributes)
            });
        }
        let mut mentioned = entry.interface.iter().chain(reached);
        if entry.stage == ExecutionModel::Fragment
            && mentioned.any(|&it| turns_on_sample_shading(module, it))
            && !inputs.ports.iter().any(is_per_sample)
        {
            inputs.ports.push(Port::sample_index());
        }
        if outputs.ports.iter().any(|it| {
            it.attributes.is_invariant && it.attributes.builtin != Some(BuiltIn::Position)
        }) {
            self.warn("Invariant is dropped from outputs other than the position");
        }
        self.note_ports(
            entry,
            (&inputs.ports, &inputs.pieces),
            (&outputs.ports, &outputs.pieces),
        );
        parameters.names = self.parameters(entry.stage, &inputs.ports, &inputs.pieces);
        if self.lowered.restored.returning.contains(&entry.function) {
            let ty = entry.function.return_type(module);
            self.function.return_type = Some(ty);
            match module.type_kind(ty) {
                TypeKind::Struct => put!(self, GAP, "-> ", ty),
                _ => _ = self.result_type(entry.stage, &outputs.ports, &outputs.pieces),
            }
            return Ok(());
        }
        let structure = self.result_type(entry.stage, &outputs.ports, &outputs.pieces);
        if !outputs.ports.is_empty() {
            let reached = reached
                .iter()
                .copied()
                .filter(|&it| self.survey.is_output(it))
                .collect();
            self.function.outputs = Some(Box::new(Outputs {
                side: outputs,
                structure,
                reached,
            }));
        }
        Ok(())
    }

    /// Writes the first statements, which give the inputs and outputs their variables.
    pub(super) fn connect_interface(&mut self, inputs: &Inputs, reached: &[Value]) {
        for pieces in inputs.side.pieces.chunk_by(|a, b| a.variable == b.variable) {
            if self.tree().is_used(pieces[0].variable) {
                self.receive(pieces, &inputs.side.ports, &inputs.names);
            }
        }
        for &variable in reached {
            if class_of(self.module, variable) == Some(StorageClass::Output)
                && self.is_entry_local(variable)
            {
                self.declare_output(variable);
            }
        }
    }

    /// Writes what an entry point returns, if anything.
    pub(super) fn send_outputs(&mut self) {
        let Some(outputs) = self.function.outputs.take() else {
            return;
        };
        let send = |p: &mut Self, index: usize, _| {
            p.send(
                &outputs.side.ports[index],
                index,
                &outputs.side.pieces,
                &outputs.reached,
            );
        };
        match outputs.structure {
            Some(name) => {
                put!(self, name, "(");
                self.list(0..outputs.side.ports.len(), send);
                put!(self, ")");
            }
            None => send(self, 0, Level::Any),
        }
        self.function.outputs = Some(outputs);
    }

    /// An unused input is left out, unless WGSL declared it. An unused output stays if WGSL can express it, since WebGPU
    /// wants one for each input of the next stage.
    fn collect_pieces(
        &mut self,
        entry: &EntryPoint,
        reached: &[Value],
        inputs: &mut Pieces,
        outputs: &mut Pieces,
    ) -> Result<()> {
        let module = self.module;
        let keeps_all = self.lowered.authored.is_only_wgsl;
        for &variable in if keeps_all { &entry.interface } else { reached } {
            match class_of(module, variable) {
                Some(StorageClass::Input) if keeps_all || self.tree().is_used(variable) => {
                    flatten(module, variable, inputs)?
                }
                Some(StorageClass::Output) if reached.binary_search(&variable).is_ok() => {
                    flatten(module, variable, outputs)?
                }
                _ => {}
            }
        }
        let named = outputs.len();
        for &variable in &entry.interface {
            if class_of(module, variable) == Some(StorageClass::Output)
                && reached.binary_search(&variable).is_err()
                && outputs.iter().all(|it| it.variable != variable)
            {
                let mut unused = Pieces::new();
                match flatten(module, variable, &mut unused) {
                    Ok(()) => outputs.extend(unused),
                    Err(error) if initializer(module, variable).is_some() => return Err(error),
                    Err(_) => {}
                }
            }
        }
        if self.lowered.restored.returning.contains(&entry.function) {
            return Ok(());
        }
        let mut positions = 0..;
        outputs.retain(|piece| self.keeps_output(piece, positions.next() < Some(named)));
        Ok(())
    }

    /// Whether an output gets a port. `is_reached` says whether code names its variable.
    fn keeps_output(&mut self, piece: &Piece, is_reached: bool) -> bool {
        let module = self.module;
        let is_split = self.spellings[piece.variable].traits.has(Traits::SPLIT);
        let members = self.survey.members_named(piece.variable);
        let is_named = is_reached && (!is_split || members >> piece.path[0].min(63) & 1 != 0);
        match piece.attributes.builtin {
            Some(BuiltIn::PointSize) => {
                // A device raises a size of zero to its least, which is as good as unset.
                if let Initial::Value(size, _) = piece.initial(module) {
                    let outer = std::mem::replace(&mut self.site, piece.variable.into());
                    self.check_point_size(size);
                    self.site = outer;
                }
                // A whole block's point size cannot be checked at its store.
                is_reached && !piece.path.is_empty() && !is_split
            }
            Some(_) => is_named || piece.is_set_by_initializer(module),
            None => {
                let is_plain = |it: Numeric| missing_for(it).is_none() && it.scalar.width == 32;
                is_named
                    || piece.initial(module) != Initial::Unset
                    || module.numeric(piece.ty).is_some_and(is_plain)
            }
        }
    }

    /// What a port is called: after the innermost member or the variable that it starts with.
    fn port_name(&mut self, port: &Port, index: usize, pieces: &[Piece], scope: Scope) -> Span {
        let module = self.module;
        let piece = pieces.iter().find(|it| it.port == Some(index));
        let mut name = piece.and_then(|it| source_name(module, it.variable));
        if let Some(piece) = piece {
            let mut ty = pointee_of(module, piece.variable);
            for &index in &piece.path {
                name = member_source_name(module, ty, index).or(name);
                ty = module.part_type(ty, index).unwrap_or(ty);
            }
        }
        let unnamed = piece.map_or("", |it| self.unnamed(it.variable));
        let name = match port.builtin {
            Some(builtin) if scope == Scope::Members || name.is_none() => builtin.name.as_bytes(),
            _ => name.unwrap_or(unnamed.as_bytes()),
        };
        self.names.claim(name, scope)
    }

    /// Writes a port's attributes, `name` if it has one, and its type.
    fn port(&mut self, port: &Port, name: Span, is_interpolated: bool) {
        self.port_attributes(port, is_interpolated);
        put!(self, name, if name.is_empty() { "" } else { ": " });
        match (port.numeric, port.ty) {
            (Some(numeric), _) => put!(self, numeric),
            (None, ty) => ty.into_iter().for_each(|ty| put!(self, ty)),
        }
    }

    pub(super) fn port_attributes(&mut self, port: &Port, is_interpolated: bool) {
        let attributes = port.attributes;
        if let Some(builtin) = port.builtin {
            builtin.enable.into_iter().for_each(|it| self.enable(it));
            let is_invariant = attributes.is_invariant && builtin.name == "position";
            put!(
                self,
                if is_invariant { "@invariant " } else { "" },
                "@builtin(",
                builtin.name
            );
            if let Some(mode) = port.qualifier {
                self.directive("requires ", "fragment_depth");
                put!(self, ", ", mode);
            }
            put!(self, ") ");
        } else {
            put!(self, "@location(", attributes.location.unwrap_or(0), ") ");
            if port.is_blend_source {
                self.enable("dual_source_blending");
                put!(self, "@blend_src(", attributes.index.unwrap_or(0), ") ");
            }
            let is_integer = port.numeric.is_some_and(|it| it.scalar.is_int());
            let kind = match attributes.interpolation {
                Interpolation::Linear => "linear",
                _ => "perspective",
            };
            match (attributes.interpolation, attributes.sampling) {
                _ if !is_interpolated => {}
                (it, _) if is_integer || it == Interpolation::Flat => {
                    put!(self, "@interpolate(flat");
                    port.qualifier
                        .into_iter()
                        .for_each(|it| put!(self, ", ", it));
                    put!(self, ") ");
                }
                (_, Sampling::Centroid) => put!(self, "@interpolate(", kind, ", centroid) "),
                (_, Sampling::Sample) => put!(self, "@interpolate(", kind, ", sample) "),
                (Interpolation::Linear, Sampling::Center) => put!(self, "@interpolate(linear) "),
                (_, Sampling::Center) => {}
            }
        }
    }

    fn parameters(
        &mut self,
        stage: ExecutionModel,
        ports: &Ports,
        pieces: &[Piece],
    ) -> SmallVec<[Span; 8]> {
        let module = self.module;
        // A variable that is not a parameter itself chooses its name first.
        for pieces in pieces.chunk_by(|a, b| a.variable == b.variable) {
            let variable = pieces[0].variable;
            if !self.tree().is_used(variable) {
                continue;
            } else if !self.is_entry_local(variable) {
                self.text(variable);
            } else if !is_parameter(module, &pieces[0], ports) {
                let name = source_name(module, variable).unwrap_or(b"input");
                self.spellings[variable].text = Some(self.names.claim(name, Scope::Function));
            }
        }
        // Several parameters have a line each, since each has attributes.
        let structs = &self.lowered.restored.parameters;
        let struct_of = |port| {
            let mut own = pieces
                .iter()
                .filter(|it| !structs.is_empty() && it.port == Some(port));
            own.next().and_then(|it| structs.get(&it.variable).copied())
        };
        let starts =
            |port| port == 0 || struct_of(port).is_none_or(|it| struct_of(port - 1) != Some(it));
        let has_lines = (1..ports.len()).any(starts);
        put!(self, "(");
        self.page.indent();
        let declare = |(index, port)| {
            if !starts(index) {
                return Span::default();
            }
            let name = match struct_of(index) {
                Some(param) => self.name_local(param, param),
                None => self.port_name(port, index, pieces, Scope::Function),
            };
            if has_lines {
                put!(self, END);
                self.page.start_line();
            }
            match struct_of(index) {
                Some(param) => put!(self, name, ": ", module.type_of(param)),
                None => self.port(port, name, stage == ExecutionModel::Fragment),
            }
            put!(self, if has_lines { "," } else { "" });
            name
        };
        let names = ports.iter().enumerate().map(declare).collect();
        if has_lines {
            put!(self, END);
        }
        self.page.outdent();
        put!(self, ")");
        names
    }

    /// Gives the name of the struct that it returns, if it needs one.
    fn result_type(
        &mut self,
        stage: ExecutionModel,
        ports: &Ports,
        pieces: &[Piece],
    ) -> Option<Span> {
        let is_vertex = stage == ExecutionModel::Vertex;
        if ports.len() < 2 {
            for port in ports {
                put!(self, GAP, "-> ");
                self.port(port, Span::default(), is_vertex);
            }
            return None;
        }
        let name: &[u8] = if is_vertex {
            b"VertexOutput"
        } else {
            b"FragmentOutput"
        };
        let name = self.names.claim(name, Scope::Module);
        self.names.begin_struct();
        self.aside(
            |it| &mut it.structs,
            |p| {
                put!(p, "struct ", name);
                p.braces(|p| {
                    for (index, port) in ports.iter().enumerate() {
                        let member = p.port_name(port, index, pieces, Scope::Members);
                        p.line(|p| {
                            p.port(port, member, is_vertex);
                            put!(p, ",");
                        });
                    }
                });
            },
        );
        put!(self, GAP, "-> ", name);
        Some(name)
    }

    /// Gives the variable of `pieces` its value from the parameters.
    fn receive(&mut self, pieces: &[Piece], ports: &Ports, names: &[Span]) {
        let variable = pieces[0].variable;
        self.site = variable.into();
        let is_local = self.is_entry_local(variable);
        if let Some(port) = pieces[0]
            .port
            .filter(|_| is_local && is_parameter(self.module, &pieces[0], ports))
        {
            self.spellings[variable].text = Some(names[port]);
            return;
        }
        self.page.start_line();
        put!(
            self,
            if is_local { "let " } else { "" },
            variable,
            " =",
            GAP
        );
        self.assemble(
            pointee_of(self.module, variable),
            0,
            &mut &*pieces,
            ports,
            names,
        );
        put!(self, ";", END);
    }

    /// Writes a value of type `ty` from the first of `pieces`, and takes those that it used.
    fn assemble(
        &mut self,
        ty: Type,
        depth: usize,
        pieces: &mut &[Piece],
        ports: &Ports,
        names: &[Span],
    ) {
        let module = self.module;
        let Some(piece) = pieces.first().filter(|it| it.path.len() == depth) else {
            put!(self, ty, "(");
            self.list(
                0..module.part_count(ty).unwrap_or(0) as u32,
                |p, index, _| {
                    p.assemble(
                        module.part_type(ty, index).unwrap_or(ty),
                        depth + 1,
                        pieces,
                        ports,
                        names,
                    );
                },
            );
            return put!(self, ")");
        };
        *pieces = &pieces[1..];
        let Some(port) = piece.port else {
            piece
                .attributes
                .builtin
                .and_then(assumed_zero)
                .into_iter()
                .for_each(|it| self.warn(it));
            return self.zero(ty);
        };
        let (name, given) = (names[port], ports[port].numeric);
        match (module.numeric(ty), module.type_kind(ty)) {
            (Some(wanted), _) => self.converted(
                given.unwrap_or(wanted).scalar.kind,
                Some(wanted),
                Level::Any,
                |p, _| {
                    put!(p, name);
                    if given.is_some_and(|it| it.count != wanted.count) {
                        let first = piece.attributes.component.unwrap_or(0) as usize;
                        put!(p, ".", &"xyzw"[first..first + usize::from(wanted.count)]);
                    }
                },
            ),
            // A sample mask, of which WebGPU has one word.
            (None, TypeKind::Array { element, .. }) => {
                put!(self, ty, "(", element, "(", name, ")");
                (1..module.part_count(ty).unwrap_or(0).min(64)).for_each(|_| put!(self, ", 0"));
                put!(self, ")");
            }
            _ => put!(self, name),
        }
    }

    fn declare_output(&mut self, variable: Value) {
        let module = self.module;
        self.site = variable.into();
        if self.spellings[variable].traits.has(Traits::SPLIT) {
            let start = self.builtin_members.len();
            self.name_members(variable, Scope::Function);
            for index in start..self.builtin_members.len() {
                self.page.start_line();
                put!(self, "var ");
                self.member_variable(self.builtin_members[index]);
            }
        } else if Attributes::of_variable(module, variable).builtin != Some(BuiltIn::PointSize) {
            let name = self.names.claim(
                source_name(module, variable).unwrap_or(b"output"),
                Scope::Function,
            );
            self.page.start_line();
            self.declare_local(
                name,
                pointee_of(module, variable),
                initializer(module, variable),
            );
            put!(self, ";", END);
            self.spellings[variable].text = Some(name);
        }
    }

    /// Writes the value of the output port at `index`. What no variable gives is zero.
    fn send(&mut self, port: &Port, index: usize, pieces: &[Piece], reached: &[Value]) {
        let module = self.module;
        let has_value = |it: &&Piece| {
            self.is_held(it, reached) || matches!(it.initial(module), Initial::Value(..))
        };
        let mut own: SmallVec<[_; 4]> = pieces
            .iter()
            .filter(|it| it.port == Some(index))
            .filter(has_value)
            .collect();
        own.sort_by_key(|it| it.attributes.component.unwrap_or(0));
        let Some(wanted) = port.numeric else {
            return own
                .into_iter()
                .take(1)
                .for_each(|it| self.output_piece(it, reached));
        };
        if let [only] = own[..]
            && module
                .numeric(only.ty)
                .is_none_or(|it| it.count == wanted.count)
        {
            let is_mask = module.numeric(only.ty).is_none();
            let ty = if is_mask {
                module.part_type(only.ty, 0)
            } else {
                Some(only.ty)
            };
            let made = ty
                .and_then(|it| module.numeric(it))
                .map_or(ScalarKind::Uint, |it| it.scalar.kind);
            return self.converted(made, Some(wanted), Level::Any, |p, _| {
                p.output_piece(only, reached);
                put!(p, if is_mask { "[0]" } else { "" });
            });
        }
        put!(self, wanted, OPEN);
        let mut next = 0;
        while next < u32::from(wanted.count) && !own.is_empty() {
            if next > 0 {
                put!(self, COMMA);
            }
            match own
                .iter()
                .find(|it| it.attributes.component.unwrap_or(0) == next)
            {
                Some(piece) => {
                    let given = module.numeric(piece.ty).unwrap_or(Scalar::F32.vec(1));
                    let part = Numeric {
                        count: given.count,
                        ..wanted
                    };
                    self.converted(given.scalar.kind, Some(part), Level::Any, |p, _| {
                        p.output_piece(piece, reached)
                    });
                    next += u32::from(given.count);
                }
                None => {
                    put!(self, "0");
                    next += 1;
                }
            }
        }
        put!(self, CLOSE);
    }

    fn output_piece(&mut self, piece: &Piece, reached: &[Value]) {
        let module = self.module;
        if let Some(member) = piece
            .path
            .first()
            .and_then(|&it| self.builtin_member(piece.variable, it))
        {
            return put!(self, member);
        }
        let (value, depth) = match piece.initial(module) {
            Initial::Value(value, depth) if !self.is_held(piece, reached) => (value, depth),
            _ => (piece.variable, 0),
        };
        self.value(value, Level::Postfix);
        self.path(
            pointee_of(module, value),
            piece.path[depth..].iter().copied(),
        );
    }

    /// Whether the WGSL has a variable for an output.
    fn is_held(&self, piece: &Piece, reached: &[Value]) -> bool {
        reached.binary_search(&piece.variable).is_ok()
            && (!self.spellings[piece.variable].traits.has(Traits::SPLIT)
                || self.builtin_member(piece.variable, piece.path[0]).is_some())
    }
}

/// Whether a parameter, as it is written, makes a fragment shader run once for each sample.
fn is_per_sample(port: &Port) -> bool {
    let Attributes {
        builtin,
        interpolation,
        sampling,
        ..
    } = port.attributes;
    let is_float = port.numeric.is_some_and(|it| !it.scalar.is_int());
    match builtin {
        Some(builtin) => builtin == BuiltIn::SampleId,
        None => sampling == Sampling::Sample && interpolation != Interpolation::Flat && is_float,
    }
}

/// Whether a piece is a whole variable, and its port has just that type.
fn is_parameter(module: &ir_core::Module, piece: &Piece, ports: &Ports) -> bool {
    let has_its_type = |port: &Port| {
        port.numeric
            .is_none_or(|it| module.numeric(piece.ty) == Some(it))
    };
    piece.path.is_empty() && piece.port.is_some_and(|it| has_its_type(&ports[it]))
}
