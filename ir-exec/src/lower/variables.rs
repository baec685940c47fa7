//! Gives each variable its memory, and so decides how many lanes a batch has.
//!
//! An invocation's own variables are interleaved: the same word of all lanes lies side by side, so
//! that a uniform index makes a contiguous access.

use ir_core::{
    BuiltIn, Decoration, ExecutionMode, Function, IdMap, Inst, InstKind, Module, Op, Opcode,
    ScalarKind, StorageClass, Type, TypeKind, Value,
};

use super::Lowerer;
use super::layout::{Layouts, Spacing};
use super::memory::{EXPLICIT, Memory, Pointer, Target};
use crate::alu::Alu;
use crate::batch::{Batch, LANES, Stage, WIDENING};
use crate::bindings::Slot;
use crate::error::{Result, unsupported, within};
use crate::graph::{Input, Level, Shape, Word};
use crate::limits;
use crate::machine::{BLOCK, regions};
use crate::needs::{Kind, Need};

/// Past this many bytes of variables in a batch, fewer lanes do better.
const ROOMY_BYTES: u64 = 1 << 20;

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

pub(super) fn compute_stage(module: &Module, entry: Function, subgroup_size: u32) -> Result<Stage> {
    let is_size = |&it: &Value| {
        module.is_global(it)
            && module.decoration_literal(it, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0)
    };
    let constant = module
        .all_values()
        .filter(is_size)
        .find(|&it| module.constant(it).is_some());
    let parts = constant
        .and_then(|it| Some(module.def_op(it)?.1))
        .or(module.execution_mode(entry, ExecutionMode::LocalSize));
    let side = |axis: usize| {
        parts?.get(axis).and_then(|it| {
            it.literal()
                .or_else(|| Some(module.constant_bits(it.value()?)? as u32))
        })
    };
    let (Some(x @ 1..), Some(y @ 1..), Some(z @ 1..)) = (side(0), side(1), side(2)) else {
        return unsupported("a compute shader with no workgroup size");
    };
    within(
        (u64::from(x) * u64::from(y)).saturating_mul(z.into()),
        limits::WORKGROUP_INVOCATIONS,
        "invocations in a workgroup",
    )?;
    let sees_subgroups = module.capabilities().iter().any(|it| {
        it.name().is_some_and(|it| {
            it.to_ascii_lowercase().contains("group") && !it.starts_with("Workgroup")
        })
    });
    Ok(Stage::Compute {
        size: [x, y, z],
        stride: (x * y * z).next_multiple_of(if sees_subgroups { subgroup_size } else { 1 }),
    })
}

/// For each variable that only holds one constant and is only read: that constant.
fn constant_variables(
    module: &Module,
    code: &[Inst],
    variables: &[Value],
) -> IdMap<Value, Option<Value>> {
    let (mut roots, mut held) = (
        IdMap::<Value, Option<Value>>::new(),
        IdMap::<Value, Option<Value>>::new(),
    );
    let mut varies = IdMap::<Value, bool>::new();
    for &variable in variables {
        roots[variable] = Some(variable);
        held[variable] = module
            .def_inst(variable)
            .and_then(|it| module.args(it).next());
    }
    for &inst in code.iter().filter(|&&it| !module.is_debug_info(it)) {
        for (at, arg) in module.args(inst).enumerate() {
            let Some(root) = roots[arg] else { continue };
            match (module.op(inst), module.result(inst)) {
                (Op::Ordinary(InstKind::Load), _) => {}
                (Op::Ordinary(InstKind::Access { .. }), Some(result)) => roots[result] = Some(root),
                // With an initializer, a load before the store could tell the two apart.
                (Op::Ordinary(InstKind::Store), _) if at == 0 && arg == root => {
                    varies[root] |=
                        *held[root].get_or_insert(module.arg(inst, 1)) != module.arg(inst, 1);
                }
                _ => varies[root] = true,
            }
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
    pub(super) fn plan(
        module: &Module,
        layouts: &mut Layouts<'_>,
        entry: Function,
        stage: Stage,
        subgroup_size: u32,
    ) -> Result<(Self, Batch)> {
        let functions = module.functions_reached_from(entry);
        let code = Vec::from_iter(
            functions
                .iter()
                .filter_map(|it| it.body(module))
                .flat_map(|it| module.walk(it)),
        );
        let mut is_used = IdMap::<Value, bool>::new();
        for &inst in code.iter().filter(|&&it| !module.is_debug_info(it)) {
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
        let constants = constant_variables(module, &code, &all);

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
            plan.homes[variable] = match (class(variable), constants[variable]) {
                (Some(StorageClass::Function | StorageClass::Private), Some(constant)) => {
                    Some(Home::Table(constant))
                }
                (
                    Some(StorageClass::Function | StorageClass::Private | StorageClass::Output),
                    _,
                ) => {
                    private_words += words;
                    Some(Home::Private((private_words - words) as u32))
                }
                (Some(StorageClass::Workgroup), _)
                    if module.decoration(ty, Decoration::Block).is_some() =>
                {
                    plan.has_workgroup_blocks = true;
                    workgroup_bytes = layouts
                        .explicit_size(ty)?
                        .next_multiple_of(8)
                        .max(workgroup_bytes);
                    Some(Home::Workgroup(0))
                }
                (Some(StorageClass::Workgroup), _) => {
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
        Ok((
            plan,
            choose_batch(stage, subgroup_size, 4 * private_words, workgroup_bytes)?,
        ))
    }

    pub(super) fn is_table(&self, variable: Value) -> bool {
        matches!(self.homes[variable], Some(Home::Table(_)))
    }

    pub(super) fn is_helper_flag(&self, variable: Value) -> bool {
        self.helper_variable[variable]
    }
}

fn choose_batch(
    stage: Stage,
    subgroup_size: u32,
    private_bytes: u64,
    workgroup_bytes: u64,
) -> Result<Batch> {
    let (lanes, units) = match stage {
        Stage::Compute { stride, .. } => {
            let roomy = ROOMY_BYTES / (private_bytes * u64::from(stride) + workgroup_bytes).max(1);
            let units = (LANES / stride).min(roomy as u32).max(1);
            (
                (units * stride).next_multiple_of(subgroup_size.max(BLOCK as u32)),
                units,
            )
        }
        _ => (
            if private_bytes * u64::from(LANES) > ROOMY_BYTES {
                128
            } else {
                LANES
            },
            1,
        ),
    };
    within(
        private_bytes * u64::from(lanes),
        limits::THREAD_BYTES,
        "bytes of variables for a thread",
    )?;
    Ok(Batch {
        stage,
        lanes,
        units,
        subgroup_size,
        private_bytes: private_bytes as u32,
        workgroup_bytes: workgroup_bytes as u32,
    })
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
            Stage::Compute { stride, .. } if stride.is_multiple_of(8) => Shape::Step(0),
            _ => Shape::Varying,
        }
    }

    pub(super) fn private_pointer(&self, word: u32) -> Pointer {
        let (b, target) = (self.b, self.usual_target(Some(StorageClass::Private)));
        let base = b.alu(Alu::IMul, &[self.lane(), b.constant(4)]);
        Pointer::new(
            b.constant(regions::PRIVATE),
            base,
            word * 4 * self.batch.lanes,
            target,
        )
    }

    pub(super) fn declare_globals(&mut self) -> Result<()> {
        for variable in self.variables.globals.clone() {
            let name = self.module.name(variable).filter(|it| !it.is_empty());
            self.declare_global(variable).map_err(|error| match name {
                Some(name) => error.at(format_args!("{name:?}")),
                None => error,
            })?;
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
            ) => self.resource(variable, class, pointee)?,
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
            module.is_global(variable)
                && matches!(module.constant(it), Some(ir_core::Constant::Null))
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

    fn resource(&mut self, variable: Value, class: StorageClass, ty: Type) -> Result<Pointer> {
        let module = self.module;
        let mut inner = ty;
        while let TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element } =
            module.type_kind(inner)
        {
            inner = element;
        }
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
            TypeKind::Struct => (class != StorageClass::UniformConstant).then_some(Kind::Buffer),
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
        let number = |which| module.decoration_literal(variable, which);
        let slot = match (class, number(Decoration::Binding)) {
            (StorageClass::PushConstant, _) => Some(Slot::PushConstants),
            (_, binding) => binding.map(|binding| Slot::Descriptor {
                set: number(Decoration::DescriptorSet).unwrap_or(0),
                binding,
            }),
        };
        let (Some(slot), Some(kind)) = (slot, kind) else {
            return unsupported("a resource of this type, or with no binding");
        };
        let name = [module.name(variable), module.name(inner)]
            .into_iter()
            .flatten()
            .find(|it| !it.is_empty());
        let (need, region) = self.need(Need::new(slot, name.map(Into::into), kind));
        let is_constant = class != StorageClass::StorageBuffer
            && module.decoration(inner, Decoration::BufferBlock).is_none();
        let target = Target {
            spacing: EXPLICIT,
            kind: Memory::Descriptors { is_constant },
            need: Some(need),
        };
        let mut pointer = Pointer::new(region, self.zero(), 0, target);
        self.enter_buffer(&mut pointer, ty);
        Ok(pointer)
    }

    /// The need of the variable that an image was loaded from.
    pub(super) fn origin(&self, mut image: Value) -> Option<u32> {
        let module = self.module;
        loop {
            if let Some(need) =
                self.variables.origins[image].or_else(|| self.pointers[image].as_ref()?.target.need)
            {
                return Some(need);
            }
            let inst = module.def_inst(image)?;
            image = module.args(inst).next().filter(|_| {
                matches!(
                    module.op(inst).opcode(),
                    Some(Opcode::Load | Opcode::CopyObject | Opcode::CompositeExtract)
                )
            })?;
        }
    }
}
