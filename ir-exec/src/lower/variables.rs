//! Gives each variable its memory.
//!
//! An invocation's own variables are interleaved: the same word of a block's lanes lies side by
//! side, so that a uniform index makes a contiguous access.

use ir_core::conventions::{
    Descriptor, MemoryKind, Roots, Touch, descriptor_of, image_of, touch, without_arrays,
};
use ir_core::{
    BuiltIn, Decoration, IdMap, Inst, InstKind, Module, ScalarKind, StorageClass, Type, TypeKind,
    Value,
};

use super::Lowerer;
use super::layout::{Layouts, Spacing};
use super::memory::{EXPLICIT, Memory, Pointer, Target};
use crate::alu::Alu;
use crate::batch::{PRIVATE_GAP, Stage, WIDENING};
use crate::bindings::Slot;
use crate::error::{Result, unsupported, within};
use crate::graph::{Input, Level, Shape, Word};
use crate::limits;
use crate::machine::regions;
use crate::needs::{Kind, Need};

#[derive(Clone, Copy)]
enum Home {
    /// From this word of the invocation's own.
    Private(u32),
    /// From this byte of the workgroup's.
    Workgroup(u32),
    /// It only ever holds this constant.
    Table(Value),
}

#[derive(Default)]
pub(super) struct Variables {
    pub(super) globals: Vec<Value>,
    homes: IdMap<Value, Option<Home>>,
    pub(super) tables: Vec<u32>,
    table_starts: IdMap<Value, Option<u32>>,
    /// Whether workgroup memory is blocks, which all start at its first byte.
    pub(super) has_workgroup_blocks: bool,
    /// The need that an image comes from.
    pub(super) origins: IdMap<Value, Option<u32>>,
    /// The invocation's own word that says whether it is a helper, if that can change.
    pub(super) helper_word: Option<u32>,
    helper_variable: IdMap<Value, bool>,
}

/// For each variable that only holds one constant and is only read: that constant.
fn constant_variables(
    module: &Module,
    code: &[Inst],
    variables: &[Value],
) -> IdMap<Value, Option<Value>> {
    let (mut roots, mut held) = (Roots::default(), IdMap::<Value, Option<Value>>::new());
    let mut varies = IdMap::<Value, bool>::new();
    for &variable in variables {
        held[variable] = module
            .def_inst(variable)
            .and_then(|it| module.args(it).next());
    }
    let is_pointer = |it| {
        module
            .try_type_of(it)
            .is_some_and(|it| module.pointee(it).is_some())
    };
    for &inst in code {
        for (at, arg) in module.args(inst).enumerate().filter(|it| is_pointer(it.1)) {
            let root = roots.of(module, arg);
            varies[root] |= match touch(module, inst, at) {
                Touch::None | Touch::Read => false,
                // With an initializer, a load before the store could tell the two apart.
                Touch::Write if arg == root && module.op(inst) == InstKind::Store.into() => {
                    *held[root].get_or_insert(module.arg(inst, 1)) != module.arg(inst, 1)
                }
                Touch::Write | Touch::ReadWrite | Touch::Escape => true,
            };
        }
    }
    for &variable in variables {
        let is_array = |it: Value| {
            matches!(
                module.type_kind(module.type_of(it)),
                TypeKind::Array { .. } | TypeKind::Matrix { .. } | TypeKind::Struct
            )
        };
        held[variable] = held[variable]
            .filter(|&it| !varies[variable] && module.constant(it).is_some() && is_array(it));
    }
    held
}

impl Variables {
    /// Also gives the bytes of an invocation's variables, and of a workgroup's.
    pub(super) fn plan(
        module: &Module,
        layouts: &mut Layouts<'_>,
        code: &[Inst],
    ) -> Result<(Self, [u64; 2])> {
        let mut is_used = IdMap::<Value, bool>::new();
        for &inst in code {
            module.args(inst).for_each(|it| is_used[it] = true);
        }
        let class = |it| module.storage_class(module.type_of(it));
        module.entry_points()[0]
            .interface
            .iter()
            .for_each(|&it| is_used[it] |= class(it) == Some(StorageClass::Output));
        let mut plan = Self {
            globals: module.variables().filter(|&it| is_used[it]).collect(),
            ..Self::default()
        };
        let locals = code
            .iter()
            .filter(|&&it| module.op(it) == InstKind::Var.into())
            .filter_map(|&it| module.result(it));
        let all = Vec::from_iter(plan.globals.iter().copied().chain(locals));
        let constants = constant_variables(module, code, &all);

        let (mut private_words, mut workgroup_bytes) = (0_u64, 0);
        if code
            .iter()
            .any(|&it| module.op(it) == InstKind::Demote.into())
        {
            (plan.helper_word, private_words) = (Some(0), 1);
        }
        for variable in all {
            let Some(ty) = module.pointee(module.type_of(variable)) else {
                return unsupported("untyped pointers");
            };
            let words = u64::from(layouts.word_count(ty)?);
            plan.homes[variable] = match (MemoryKind::of(module, variable), constants[variable]) {
                (MemoryKind::Private, Some(constant)) => Some(Home::Table(constant)),
                (MemoryKind::Private | MemoryKind::Output, _) => {
                    private_words += words;
                    Some(Home::Private((private_words - words) as u32))
                }
                (MemoryKind::WorkgroupBlock, _) => {
                    plan.has_workgroup_blocks = true;
                    workgroup_bytes = layouts
                        .explicit_size(ty)?
                        .next_multiple_of(8)
                        .max(workgroup_bytes);
                    Some(Home::Workgroup(0))
                }
                (MemoryKind::Workgroup, _) => {
                    workgroup_bytes += 4 * words;
                    Some(Home::Workgroup((workgroup_bytes - 4 * words) as u32))
                }
                _ => None,
            };
            plan.helper_variable[variable] = module
                .decoration_literal(variable, Decoration::BuiltIn)
                == Some(BuiltIn::HelperInvocation.0);
        }
        within(
            workgroup_bytes,
            limits::WORKGROUP_BYTES,
            "bytes of workgroup memory",
        )?;
        Ok((plan, [4 * private_words, workgroup_bytes]))
    }

    pub(super) fn is_table(&self, variable: Value) -> bool {
        matches!(self.homes[variable], Some(Home::Table(_)))
    }

    pub(super) fn is_helper_flag(&self, variable: Value) -> bool {
        self.helper_variable[variable]
    }
}

impl Lowerer<'_> {
    pub(super) fn lane(&self) -> Word {
        self.b.input(
            Input::Lane,
            Level::SETUP,
            Shape::Step(1),
            self.batch.lanes * WIDENING - 1,
        )
    }

    /// How a fact about a lane's workgroup differs between lanes.
    pub(super) fn group_shape(&self) -> Shape {
        match self.batch.stage {
            _ if self.batch.units == 1 => Shape::Uniform,
            Stage::Compute { stride, .. } if stride.is_multiple_of(self.b.lockstep().run()) => {
                Shape::Step(0)
            }
            _ => Shape::Varying,
        }
    }

    pub(super) fn private_pointer(&self, word: u32) -> Pointer {
        let (b, target) = (self.b, self.usual_target(Some(StorageClass::Private)));
        let most = self
            .batch
            .fixed_input(Input::PrivateStart, self.batch.lanes - 1);
        let base = b.input(
            Input::PrivateStart,
            Level::SETUP,
            Shape::Step(4),
            most.unwrap_or(u32::MAX),
        );
        Pointer::new(
            b.constant(regions::PRIVATE),
            base,
            word * PRIVATE_GAP,
            target,
        )
    }

    pub(super) fn declare_globals(&mut self) -> Result<()> {
        for variable in self.variables.globals.clone() {
            self.declare_global(variable)
                .map_err(|error| error.at_site(self.module, variable))?;
        }
        Ok(())
    }

    fn declare_global(&mut self, variable: Value) -> Result<()> {
        let module = self.module;
        let TypeKind::Pointer { class, pointee } = module.type_kind(module.type_of(variable))
        else {
            return unsupported("untyped pointers");
        };
        let pointer = match (class, module.def_inst(variable)) {
            (_, Some(inst)) if self.variables.homes[variable].is_some() => {
                return self.declare_local(variable, inst);
            }
            (StorageClass::Input, _) => {
                let words = self.read_input(variable, pointee)?;
                Pointer::new(
                    self.zero(),
                    self.zero(),
                    0,
                    Target::of(Spacing::Words(1), Memory::Input(words.into())),
                )
            }
            (
                StorageClass::PushConstant
                | StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::UniformConstant,
                _,
            ) => self.resource(variable, pointee)?,
            _ => return unsupported(format_args!("the {class} storage class")),
        };
        self.set_pointer(variable, pointer);
        Ok(())
    }

    /// Gives a variable with a home its pointer and its first value.
    pub(super) fn declare_local(&mut self, variable: Value, inst: Inst) -> Result<()> {
        let (module, b) = (self.module, self.b);
        let pointer = match self.variables.homes[variable] {
            Some(Home::Private(word)) => self.private_pointer(word),
            Some(Home::Workgroup(offset)) => {
                let most = if self.batch.units == 1 {
                    0
                } else {
                    self.batch.lanes * WIDENING
                };
                let group = b.input(
                    Input::GroupInBatch,
                    Level::SETUP,
                    self.group_shape(),
                    most.min(self.batch.units * WIDENING * 32),
                );
                let base = b.alu(Alu::IMul, &[group, b.constant(self.batch.workgroup_bytes)]);
                Pointer::new(
                    b.constant(regions::WORKGROUP),
                    base,
                    offset,
                    self.usual_target(Some(StorageClass::Workgroup)),
                )
            }
            Some(Home::Table(constant)) => {
                let offset = self.table(constant)?;
                Pointer::new(
                    b.constant(regions::TABLES),
                    self.zero(),
                    offset,
                    Target::of(Spacing::Words(4), Memory::Constant),
                )
            }
            None => return unsupported("a local variable of this storage class"),
        };
        self.set_pointer(variable, pointer);
        // Each batch starts with zeros.
        let is_zero = |it| {
            let is_set_once = module.is_global(variable)
                || module.function_of(inst) == Some(module.entry_points()[0].function);
            is_set_once && matches!(module.constant(it), Some(ir_core::Constant::Null))
        };
        match module.args(inst).next().filter(|&it| !is_zero(it)) {
            Some(first) => self
                .words(first)
                .and_then(|words| self.store_to(variable, &words)),
            None => Ok(()),
        }
    }

    fn table(&mut self, constant: Value) -> Result<u32> {
        if let Some(start) = self.variables.table_starts[constant] {
            return Ok(start);
        }
        let (start, words) = (
            4 * self.variables.tables.len() as u32,
            self.words(constant)?,
        );
        self.variables
            .tables
            .extend(words.iter().map(|&it| self.b.as_constant(it).unwrap_or(0)));
        Ok(*self.variables.table_starts[constant].insert(start))
    }

    /// Adds a need, and gives its number and its first region.
    pub(super) fn need(&mut self, need: Need) -> (u32, Word) {
        let number = self.needs.len() as u32;
        self.needs.push(need);
        (
            number,
            self.b.input(
                Input::FirstRegion(number),
                Level::SETUP,
                Shape::Uniform,
                u32::MAX,
            ),
        )
    }

    fn resource(&mut self, variable: Value, ty: Type) -> Result<Pointer> {
        let module = self.module;
        let (inner, memory) = (without_arrays(module, ty), MemoryKind::of(module, variable));
        let image = |ty, has_sampler| {
            let ty = module.image_type(ty)?;
            let texel = module.numeric(ty.texel)?.scalar;
            let is_known =
                crate::ImageKind::from_spirv(ty.dim, ty.arrayed).is_some() && texel.width < 64;
            is_known.then_some(Kind::Image {
                ty,
                is_integer: texel.kind != ScalarKind::Float,
                has_sampler,
            })
        };
        let kind = match module.type_kind(inner) {
            TypeKind::Struct => (memory != MemoryKind::Handle).then_some(Kind::Buffer),
            TypeKind::Sampler => Some(Kind::Sampler),
            TypeKind::Image => image(inner, false),
            // A texel buffer is never sampled, whatever its type says.
            TypeKind::SampledImage { image: ty } => image(
                ty,
                module
                    .image_type(ty)
                    .is_some_and(|it| it.dim != ir_core::Dim::Buffer),
            ),
            _ => None,
        };
        let slot = match memory {
            MemoryKind::PushConstants => Some(Slot::PushConstants),
            _ => descriptor_of(module, variable)
                .map(|Descriptor { set, binding }| Slot::Descriptor { set, binding }),
        };
        let (Some(slot), Some(kind)) = (slot, kind) else {
            return unsupported("a resource of this type, or with no binding");
        };
        let name = [module.name(variable), module.name(inner)]
            .into_iter()
            .flatten()
            .find(|it| !it.is_empty());
        let (need, region) = self.need(Need::new(slot, name.map(Into::into), kind));
        let may_change = [Decoration::Aliased, Decoration::Volatile]
            .into_iter()
            .any(|it| module.decoration(variable, it).is_some());
        let is_constant = memory.is_read_only() && !may_change;
        let target = Target {
            spacing: EXPLICIT,
            kind: Memory::Descriptors { is_constant },
            need: Some(need),
        };
        let mut pointer = Pointer::new(region, self.zero(), 0, target);
        self.enter_buffer(&mut pointer, ty);
        Ok(pointer)
    }

    /// The need of the variable that an image was loaded from, or that a pointer leads to.
    pub(super) fn origin(&self, value: Value) -> Option<u32> {
        self.variables.origins[value].or_else(|| self.pointers[value].as_ref()?.target.need)
    }

    /// Passes an origin on to the result of an instruction, if that holds images.
    pub(super) fn note_origin(&mut self, result: Value, inst: Inst) {
        let module = self.module;
        if image_of(module, without_arrays(module, module.type_of(result))).is_some() {
            self.variables.origins[result] = module.args(inst).find_map(|it| self.origin(it));
        }
    }
}
