//! From the IR to the lane graph. Calls are inlined, and every value becomes a list of words.

mod arithmetic;
mod atomics;
mod checks;
mod composites;
mod cooperative;
mod encoded;
mod float_controls;
mod flow;
mod forecast;
mod glsl;
mod images;
mod layout;
mod loops;
mod matrices;
mod memory;
mod number;
mod partitions;
mod ports;
mod print;
mod rounding;
mod sampling;
mod stage;
mod subgroups;
mod variables;

use std::rc::Rc;

use ir_core::conventions::{CallGraph, Family, ImageAction, ImageOp};
use ir_core::{
    Constant, Function, IdMap, Inst, InstKind, Module, Opcode, Operand, Type, Value, ValueDef,
};

use self::checks::Checking;
pub(crate) use self::cooperative::specialize_lengths;
use self::float_controls::FloatModes;
use self::flow::Flow;
use self::forecast::Forecast;
pub(crate) use self::layout::{Layouts, Spacing};
pub(crate) use self::loops::{Company, Loops, Waits};
use self::memory::Pointer;
use self::ports::Helper;
use self::variables::Variables;
use crate::admission::{code_of, within_operations};
use crate::batch::{Batch, Grouping, Stage};
use crate::error::{Result, unsupported, within};
use crate::graph::{Analysis, Builder, Graph, Label, Planes, Word, with_shadows};
use crate::needs::Need;
use crate::print::is_print;
use crate::watch::{Probe, Watching};
use crate::{Checks, check, limits};

/// What a run must know of a shader, whichever back end runs it.
pub(crate) struct Lowered {
    pub(crate) batch: Batch,
    pub(crate) needs: Vec<Need>,
    /// The constant arrays that the shader indexes.
    pub(crate) tables: Vec<u32>,
    pub(crate) loops: Loops,
    pub(crate) probes: Vec<Probe>,
    pub(crate) checks: Option<check::Plan>,
}

type Words = Rc<[Word]>;

struct Lowerer<'a> {
    module: &'a Module,
    b: &'a Builder,
    batch: Batch,
    float_modes: FloatModes,
    layouts: Layouts<'a>,
    values: IdMap<Value, Option<Words>>,
    /// A pointer that is known in more detail than its two words say.
    pointers: IdMap<Value, Option<Pointer>>,
    variables: Variables,
    flow: Flow,
    needs: Vec<Need>,
    helper: Helper,
    /// The words and steps so far, which grow with inlining as nodes may not.
    work: usize,
    forecast: Forecast,
    /// How deep the constant that is being lowered lies in others.
    depth: u32,
    probes: Vec<Probe>,
    prints: bool,
    checks: Option<Checking<'a>>,
}

/// Lowers the module's one entry point.
pub(crate) fn lower(
    module: &Module,
    grouping: Grouping,
    watching: &Watching,
) -> Result<(Graph, Analysis, Lowered)> {
    let builder = Builder::new(grouping.lockstep);
    let entry = &module.entry_points()[0];
    let functions = CallGraph::of(module, [entry.function]).reached_from(entry.function);
    let code = functions.into_iter().flat_map(|it| code_of(module, it));
    let code = Vec::from_iter(code.filter(|&it| !module.is_debug_info(it)));
    let stage = stage::of(module, &code, grouping.subgroup_size)?;
    let mut layouts = Layouts::new(module, stage, grouping.subgroup_size);
    let (variables, [private_bytes, workgroup_bytes]) =
        Variables::plan(module, &mut layouts, &code)?;
    let has_blame = matches!(watching, Watching::Checks(Checks::FaultsAndNan, _));
    let (positions, planes) = match watching {
        Watching::Checks(_, positions) => (Some(positions), Planes::count(has_blame).into()),
        Watching::Nothing | Watching::Prints => (None, 1_u64),
    };
    let batch = Batch::new(
        stage,
        grouping,
        planes * private_bytes,
        planes * workgroup_bytes,
    )?;
    let planes = Planes {
        private_bytes: private_bytes as u32,
        workgroup_bytes: workgroup_bytes as u32,
        has_blame,
    };
    let mut lowerer = Lowerer {
        module,
        b: &builder,
        batch,
        float_modes: FloatModes::of(module, entry.function),
        layouts,
        values: IdMap::with_len(module.value_count()),
        pointers: IdMap::new(),
        variables,
        flow: Flow::default(),
        needs: Vec::new(),
        helper: Helper::Never,
        work: 0,
        forecast: Forecast::new(),
        depth: 0,
        probes: Vec::new(),
        prints: !matches!(watching, Watching::Nothing),
        checks: positions.map(|it| Checking::new(module, &code, it, planes)),
    };
    lowerer.entry_point(entry.function)?;
    let (needs, tables, sources) = (lowerer.needs, lowerer.variables.tables, lowerer.flow.loops);
    let (probes, checks) = (lowerer.probes, lowerer.checks.map(|it| it.plan));
    let mut graph = builder.finish();
    if checks.is_some() {
        graph = with_shadows(&graph, planes)?;
    }
    let analysis = Analysis::of(&graph);
    let loops = Loops::of(module, &code, sources, &graph, &analysis);
    Ok((
        graph,
        analysis,
        Lowered {
            batch,
            needs,
            tables,
            loops,
            probes,
            checks,
        },
    ))
}

impl Lowerer<'_> {
    fn entry_point(&mut self, function: Function) -> Result<()> {
        self.find_helpers();
        self.declare_globals()?;
        self.check_globals()?;
        let has_outputs = !matches!(self.batch.stage, Stage::Compute { .. });
        self.run_function(
            function,
            if has_outputs {
                self.b.label()
            } else {
                Label::END
            },
        )?;
        if self.b.is_reachable() {
            self.check_end();
            self.write_outputs()?;
            self.b.jump(Label::END, None, &[]);
        }
        Ok(())
    }

    fn spent(&self) -> usize {
        self.b.node_count().max(self.work / 16)
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        within_operations(self.spent() as u64)
    }

    /// As [`Self::instruction`], and refuses a shader that is on its way past the limit.
    fn measured_instruction(&mut self, inst: Inst, kind: InstKind) -> Result<()> {
        let before = self.spent();
        self.instruction(inst, kind)?;
        self.check_after(inst, kind)?;
        let foreseen = self
            .forecast
            .note(self.module, inst, [before, self.spent()]);
        foreseen.map_or(Ok(()), within_operations)
    }

    fn zero(&self) -> Word {
        self.b.constant(0)
    }

    fn zeros(&mut self, ty: Type) -> Result<Vec<Word>> {
        let count = self.layouts.word_count(ty)? as usize;
        self.spend(count)?;
        Ok(vec![self.zero(); count])
    }

    fn define(&mut self, value: Value, words: impl Into<Words>) -> Result<()> {
        let words = words.into();
        self.spend(words.len())?;
        self.values[value] = Some(words);
        Ok(())
    }

    fn words(&mut self, value: Value) -> Result<Words> {
        if let Some(words) = &self.values[value] {
            return Ok(words.clone());
        } else if let Some(pointer) = &self.pointers[value] {
            return Ok(self.flatten(pointer).into());
        }
        let ValueDef::Global(inst) = self.module.def(value) else {
            return unsupported("a value that no code defines");
        };
        self.depth += 1;
        within(
            self.depth.into(),
            limits::CONSTANT_NESTING,
            "constants inside one another",
        )?;
        let words: Words = self.constant(value, inst)?.into();
        self.depth -= 1;
        self.define(value, words.clone())?;
        Ok(words)
    }

    /// The first word of a value, such as a condition or an index.
    fn word(&mut self, value: Value) -> Result<Word> {
        Ok(self
            .words(value)?
            .first()
            .copied()
            .unwrap_or_else(|| self.zero()))
    }

    fn all_words(&mut self, values: impl IntoIterator<Item = Value>) -> Result<Vec<Word>> {
        let mut all = Vec::new();
        for value in values {
            let words = self.words(value)?;
            self.spend(words.len())?;
            all.extend_from_slice(&words);
        }
        Ok(all)
    }

    fn constant(&mut self, value: Value, inst: Inst) -> Result<Vec<Word>> {
        let module = self.module;
        let (Some(ty), Some(opcode)) = (module.try_type_of(value), module.op(inst).opcode()) else {
            return unsupported("strings");
        };
        let count = self.layouts.word_count(ty)? as usize;
        match (module.constant(value), opcode, module.operands(inst)) {
            (_, Opcode::ConstantTrue, _) => Ok(vec![self.b.constant(!0)]),
            (Some(Constant::Scalar(bits)), ..) => Ok([bits as u32, (bits >> 32) as u32][..count]
                .iter()
                .map(|&it| self.b.constant(it))
                .collect()),
            (Some(Constant::Null), ..) => self.zeros(ty),
            (Some(Constant::Undef), ..) => self.undefined(value, ty),
            (_, Opcode::Constant, &[Operand::Literal(bits)]) if self.encoding(ty).is_some() => {
                Ok(vec![self.b.constant(bits & !(!0 << self.width(ty)))])
            }
            (_, Opcode::ConstantComposite | Opcode::SpecConstantComposite, operands) => {
                self.operation(Opcode::CompositeConstruct, value, operands)
            }
            (
                _,
                Opcode::ConstantCompositeReplicateEXT | Opcode::SpecConstantCompositeReplicateEXT,
                operands,
            ) => self.operation(Opcode::CompositeConstructReplicateEXT, value, operands),
            (_, Opcode::SpecConstantOp, [Operand::Literal(opcode), operands @ ..]) => {
                self.operation(Opcode(*opcode as u16), value, operands)
            }
            _ => unsupported(format_args!("Op{opcode}")),
        }
    }

    /// Lowers an instruction that is neither control flow nor a call.
    fn instruction(&mut self, inst: Inst, kind: InstKind) -> Result<()> {
        let module = self.module;
        let arg = |index| module.arg(inst, index);
        let Some(result) = module.result(inst) else {
            return self.effect(inst, kind);
        };
        let ty = module.type_of(result);
        let words = match kind {
            InstKind::Var => return self.declare_local(result, inst),
            InstKind::Access { .. } => return self.access(inst, result, false),
            InstKind::Spirv(Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain) => {
                return self.access(inst, result, true);
            }
            InstKind::Spirv(Opcode::CopyObject | Opcode::CopyLogical | Opcode::ExpectKHR) => {
                return self.copy(result, arg(0));
            }
            InstKind::Spirv(Opcode::Select) if module.pointee(ty).is_some() => {
                return self.select_pointer(inst, result);
            }
            InstKind::Spirv(Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR) => {
                return self.extended(inst);
            }
            InstKind::Load => self.load_from(arg(0))?,
            InstKind::Builtin(builtin) => self.builtin(builtin, inst, result)?,
            InstKind::Spirv(Opcode::ArrayLength) => self.array_length(inst)?,
            InstKind::Spirv(Opcode::IsHelperInvocationEXT) => vec![self.is_helper()],
            InstKind::Spirv(opcode) if Family::of(opcode) == Family::Atomic => {
                self.atomic(opcode, inst)?
            }
            // Every texel is resident.
            InstKind::Spirv(Opcode::ImageSparseTexelsResident) => vec![self.b.constant(!0)],
            InstKind::Spirv(opcode) if let Some(op) = ImageOp::of(opcode) => match op.action {
                ImageAction::TexelPointer => return self.texel_pointer(op, inst, result),
                _ => self.image_operation(op, inst)?,
            },
            InstKind::Spirv(opcode) => self.operation(opcode, result, module.operands(inst))?,
            _ => return unsupported("this instruction"),
        };
        self.note_origin(result, inst);
        self.define(result, words)
    }

    fn effect(&mut self, inst: Inst, kind: InstKind) -> Result<()> {
        let module = self.module;
        let arg = |index| module.arg(inst, index);
        match kind.opcode().unwrap_or(Opcode::Nop) {
            Opcode::Store => {
                let words = self.words(arg(1))?;
                self.store_to(arg(0), &words)
            }
            Opcode::CopyMemory => {
                let words = self.load_from(arg(1))?;
                self.store_to(arg(0), &words)
            }
            Opcode::CooperativeMatrixStoreKHR => self.store_matrix(module.operands(inst)),
            Opcode::DemoteToHelperInvocation => self.demote(),
            Opcode::AtomicStore => self.atomic(Opcode::AtomicStore, inst).map(drop),
            opcode if let Some(op) = ImageOp::of(opcode) => {
                self.image_operation(op, inst).map(drop)
            }
            Opcode::ControlBarrier => {
                self.fence(arg(1), arg(2));
                self.barrier(arg(0));
                Ok(())
            }
            Opcode::MemoryBarrier => {
                self.fence(arg(0), arg(1));
                Ok(())
            }
            // Only one fragment covers a pixel, so an interlock has nothing to order.
            Opcode::BeginInvocationInterlockEXT | Opcode::EndInvocationInterlockEXT => Ok(()),
            Opcode::Nop | Opcode::AssumeTrueKHR => Ok(()),
            opcode => unsupported(format_args!("Op{opcode}")),
        }
    }

    fn extended(&mut self, inst: Inst) -> Result<()> {
        match self.module.extended_inst(inst) {
            _ if self.prints && is_print(self.module, inst) => self.print(inst),
            Some((set, _))
                if set.starts_with(b"NonSemantic.") || self.module.is_debug_info(inst) =>
            {
                Ok(())
            }
            _ => unsupported("extended instructions outside GLSL.std.450"),
        }
    }

    /// An operation that touches no memory.
    fn operation(
        &mut self,
        opcode: Opcode,
        result: Value,
        operands: &[Operand],
    ) -> Result<Vec<Word>> {
        self.layouts.word_count(self.module.type_of(result))?;
        for lower in [
            Self::cooperative,
            Self::composite,
            Self::encode,
            Self::arithmetic,
            Self::matrix,
            Self::subgroup,
        ] {
            if let Some(words) = lower(self, opcode, result, operands)? {
                return Ok(words);
            }
        }
        unsupported(format_args!("Op{opcode}"))
    }
}

/// The value among an instruction's operands at `index`.
fn value_at(operands: &[Operand], index: usize) -> Value {
    operands[index].value().expect("the operand is a value")
}
