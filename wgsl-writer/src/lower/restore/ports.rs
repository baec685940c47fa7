//! Entry points that take structs and return their outputs, where SPIR-V has a variable for each
//! port.
//!
//! ```text
//! fn main(@location(0) uv: vec2f) -> @location(0) vec4f {       fn main(in: In) -> @location(0) vec4f {
//!     let in = In(uv);                                     =>       return shade(in);
//!     var result = shade(in);                                   }
//!     return result;
//! }
//! ```
//!
//! The variables stay in the interface, with no uses. They still give each port its attributes.

use ir_core::conventions::{Attributes, class_of};
use ir_core::hash::FastMap;
use ir_core::{
    AnnotationKind, Block, Builder, EntryPoint, ExecutionModel, Inst, InstKind, Module, Op, Opcode,
    Operand, Place, StorageClass, Terminator, Type, Value,
};
use text_writer::names::{member_names, source_name};

use super::{Restored, part_of};
use crate::Target;
use crate::authored::Authored;
use crate::interface::{Port, qualifier, wgsl_builtin};

/// A member of a struct that an entry point takes or returns.
#[derive(Clone, Copy)]
pub(crate) struct MemberPort {
    pub(crate) port: Port,
    /// Whether it passes from the vertex to the fragment stage. Only then is its interpolation known.
    pub(crate) is_interpolated: bool,
}

impl MemberPort {
    /// One that serves for both.
    fn with(self, other: Self) -> Option<Self> {
        let place = |it: Self| {
            let Attributes {
                location, index, ..
            } = it.port.attributes;
            (it.port.builtin.map(|it| it.name), location, index)
        };
        let manner = |it: Self| {
            let Port {
                attributes,
                qualifier,
                ..
            } = it.port;
            (attributes.interpolation, attributes.sampling, qualifier)
        };
        let must_vary_alike = self.is_interpolated == other.is_interpolated;
        let mut both = if self.is_interpolated { self } else { other };
        both.port.attributes.is_invariant =
            self.port.attributes.is_invariant || other.port.attributes.is_invariant;
        (place(self) == place(other) && (!must_vary_alike || manner(self) == manner(other)))
            .then_some(both)
    }
}

struct Entry<'a> {
    entry: &'a EntryPoint,
    authored: &'a Authored,
    target: Target,
    restored: &'a mut Restored,
}

pub(super) fn restore(
    module: &mut Module,
    authored: &Authored,
    target: Target,
    restored: &mut Restored,
) {
    let entries = module.entry_points().to_vec();
    let mut counts = FastMap::<_, u32>::default();
    entries
        .iter()
        .for_each(|it| *counts.entry(it.function).or_default() += 1);
    for entry in entries.iter().filter(|it| counts[&it.function] == 1) {
        let mut this = Entry {
            entry,
            authored,
            target,
            restored,
        };
        let params = this.take_structs(module);
        let result = this.return_outputs(module);
        let result = result.unwrap_or(entry.function.return_type(module));
        entry.function.set_signature(module, result, &params);
    }
}

/// The one use of a value.
fn only_user(module: &mut Module, value: Value) -> Option<Inst> {
    match module.uses(value)[..] {
        [only] => Some(only.inst),
        _ => None,
    }
}

/// What uses a pointer. A sample mask is an array of one, so that may be through its element.
fn through_mask(module: &mut Module, inst: Inst, variable: Value) -> Option<Inst> {
    let builtin = Attributes::of_variable(module, variable).builtin;
    match (
        module.op(inst),
        builtin == Some(ir_core::BuiltIn::SampleMask),
    ) {
        (Op::Ordinary(InstKind::Access { .. }), true) => only_user(module, module.result(inst)?),
        (_, is_mask) => (!is_mask).then_some(inst),
    }
}

impl Entry<'_> {
    fn variables(&self, module: &Module, class: StorageClass) -> Vec<Value> {
        let all = self.entry.interface.iter().copied();
        all.filter(|&it| class_of(module, it) == Some(class))
            .collect()
    }

    /// Gives each member of `ty` the attributes of a variable, if it has that one's name.
    fn attach(&mut self, module: &Module, ty: Type, variables: &[Value]) -> Option<()> {
        let names = member_names(module, ty);
        let is_named = |(name, &it): (&[u8], _)| source_name(module, it) == Some(name);
        let mut pairs = names.iter().map(|it| &it[..]).zip(variables);
        (names.len() == variables.len() && pairs.all(is_named)).then_some(())?;
        let ports = variables.iter().map(|&it| self.member_port(module, it));
        let mut ports = ports.collect::<Option<Vec<_>>>()?;
        let ty = self.restored.written_type(ty);
        for (port, known) in ports
            .iter_mut()
            .zip(self.restored.port_structs.get(&ty).into_iter().flatten())
        {
            *port = port.with(*known)?;
        }
        self.restored.port_structs.insert(ty, ports);
        Some(())
    }

    fn member_port(&self, module: &Module, variable: Value) -> Option<MemberPort> {
        let (attributes, stage) = (Attributes::of_variable(module, variable), self.entry.stage);
        let is_input = class_of(module, variable) == Some(StorageClass::Input);
        let builtin = match attributes.builtin {
            Some(builtin) => Some(wgsl_builtin(builtin, stage, is_input)?),
            None => None,
        };
        let port = Port {
            attributes,
            builtin,
            numeric: module.numeric(ir_core::conventions::pointee_of(module, variable)),
            ty: None,
            is_blend_source: attributes.index.is_some(),
            qualifier: qualifier(module, self.authored, self.target, self.entry, attributes),
        };
        Some(MemberPort {
            port,
            is_interpolated: builtin.is_none() && is_input == (stage == ExecutionModel::Fragment),
        })
    }

    /// Makes a parameter of each struct that is put together from inputs that nothing else reads.
    fn take_structs(&mut self, module: &mut Module) -> Vec<Value> {
        let mut reads = Vec::new();
        for variable in self.variables(module, StorageClass::Input) {
            reads.extend(Read::of(module, variable));
        }
        let mut params = Vec::new();
        for reads in reads.chunk_by(|a, b| a.user == b.user) {
            let (user, variables) = (
                reads[0].user,
                Vec::from_iter(reads.iter().map(|it| it.variable)),
            );
            if module.op(user) == Opcode::CompositeConstruct.into()
                && module.function_of(user) == Some(self.entry.function)
                && module.args(user).eq(reads.iter().map(|it| it.value))
                && let Some(whole) = module.result(user)
                && self
                    .attach(module, module.type_of(whole), &variables)
                    .is_some()
            {
                let param = self
                    .entry
                    .function
                    .create_param(module, module.type_of(whole));
                module.copy_annotations(whole, param, |_| true);
                module.replace_all_uses(whole, param);
                module.remove(user);
                self.restored
                    .parameters
                    .extend(variables.iter().map(|&it| (it, param)));
                params.push(param);
            }
        }
        params
    }

    /// Has each `return` give what was stored to the outputs before it, and gives the type of that.
    fn return_outputs(&mut self, module: &mut Module) -> Option<Type> {
        let variables = self.variables(module, StorageClass::Output);
        let exits = self.exits(module, &variables)?;
        let values = Vec::from_iter(exits.iter().map(|it| it.values(module)));
        let wholes: Option<Vec<_>> = values.iter().map(|it| whole_of(module, it)).collect();
        let wholes = wholes.filter(|all| {
            let ty = module.type_of(all[0]);
            all.iter().all(|&it| module.type_of(it) == ty)
                && self.attach(module, ty, &variables).is_some()
        });
        let ty = match (&wholes, &values[0][..]) {
            (Some(wholes), _) => module.type_of(wholes[0]),
            (None, &[only]) => module.type_of(only),
            (None, first) => self.declare_struct(module, &variables, first)?,
        };
        for (index, (exit, values)) in exits.iter().zip(&values).enumerate() {
            if let Some((old, _)) = module.terminator(exit.block) {
                module.remove(old);
            }
            exit.stores.iter().for_each(|&it| module.remove(it));
            let mut b = Builder::new(module, Place::End(exit.block));
            let value = match (&wholes, &values[..]) {
                (Some(wholes), _) => wholes[index],
                (None, &[only]) => only,
                (None, all) => b.construct(ty, all),
            };
            b.emit_void(Terminator::Return, &[value.into()]);
        }
        self.restored.returning.insert(self.entry.function);
        Some(ty)
    }

    /// The ways out of the function, if each stores every output and nothing else touches one.
    fn exits(&self, module: &mut Module, variables: &[Value]) -> Option<Vec<Exit>> {
        let block_of = |place| match place {
            Place::End(block) => Some(block),
            Place::Before(inst) => module.block_of(inst),
            _ => None,
        };
        let blocks = self
            .entry
            .function
            .return_places(module)
            .into_iter()
            .map(block_of);
        let exit = |block| {
            Some(Exit {
                block: block?,
                stores: Vec::new(),
            })
        };
        let mut exits = blocks.map(exit).collect::<Option<Vec<_>>>()?;
        let places = FastMap::from_iter(exits.iter().enumerate().map(|(at, it)| (it.block, at)));
        for (done, &variable) in variables.iter().enumerate() {
            for used in module.uses(variable) {
                let store = through_mask(module, used.inst, variable)?;
                (module.op(store) == InstKind::Store.into()).then_some(())?;
                exits[*places.get(&module.block_of(store)?)?]
                    .stores
                    .push(store);
            }
            exits
                .iter()
                .all(|it| it.stores.len() == done + 1)
                .then_some(())?;
        }
        (!exits.is_empty() && !variables.is_empty()).then_some(exits)
    }

    /// A struct for outputs that the optimiser has taken out of theirs.
    fn declare_struct(
        &mut self,
        module: &mut Module,
        variables: &[Value],
        values: &[Value],
    ) -> Option<Type> {
        let members = Vec::from_iter(values.iter().map(|&it| Operand::from(module.type_of(it))));
        let ty = module.declare_type(Opcode::TypeStruct, &members);
        let is_vertex = self.entry.stage == ExecutionModel::Vertex;
        module.set_name(
            ty,
            if is_vertex {
                "VertexOutput"
            } else {
                "FragmentOutput"
            },
        );
        for (index, &variable) in (0..).zip(variables) {
            let name = source_name(module, variable)?.to_vec();
            let name = AnnotationKind::Name(module.add_symbol(name));
            module.annotate(ty, Some(index), name, &[]);
        }
        self.attach(module, ty, variables).map(|()| ty)
    }
}

/// An input that is loaded once, for one instruction.
struct Read {
    variable: Value,
    value: Value,
    user: Inst,
}

impl Read {
    fn of(module: &mut Module, variable: Value) -> Option<Self> {
        let first = only_user(module, variable)?;
        let load = through_mask(module, first, variable)?;
        let value = module
            .result(load)
            .filter(|_| module.op(load) == InstKind::Load.into())?;
        let user = only_user(module, value)?;
        Some(Self {
            variable,
            value,
            user,
        })
    }
}

/// A block that returns, with a store for each output.
struct Exit {
    block: Block,
    stores: Vec<Inst>,
}

impl Exit {
    fn values(&self, module: &Module) -> Vec<Value> {
        self.stores.iter().map(|&it| module.arg(it, 1)).collect()
    }
}

/// The composite whose first parts these are, in order.
fn whole_of(module: &Module, values: &[Value]) -> Option<Value> {
    let (whole, _) = part_of(module, values[0])?;
    let mut parts = (0..).zip(values);
    parts
        .all(|(index, &it)| part_of(module, it) == Some((whole, index)))
        .then_some(whole)
}
