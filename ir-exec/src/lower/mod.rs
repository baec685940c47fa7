//! From the IR to the lane graph. Calls are inlined, and every value becomes a list of words.

mod arithmetic;
mod atomics;
mod composites;
mod flow;
mod glsl;
mod images;
mod layout;
mod matrices;
mod memory;
mod number;
mod ports;
mod sampling;
mod subgroups;
mod variables;

use std::rc::Rc;

use ir_core::{
    Constant, Decoration, ExecutionMode, ExecutionModel, Function, IdMap, Inst, InstKind, Module,
    Op, Opcode, Operand, Type, Value, ValueDef,
};

use self::flow::Flow;
use self::layout::Layouts;
use self::memory::Pointer;
use self::ports::Helper;
use self::variables::Variables;
use crate::batch::{Batch, Stage};
use crate::error::{Error, Result, unsupported, within};
use crate::graph::{Builder, Label, Word};
use crate::limits;
use crate::needs::Need;

pub(crate) struct Lowered {
    pub(crate) batch: Batch,
    pub(crate) needs: Vec<Need>,
    pub(crate) tables: Vec<u32>,
}

type Words = Rc<[Word]>;

struct Lowerer<'a> {
    module: &'a Module,
    b: &'a Builder,
    batch: Batch,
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
    /// How deep the constant that is being lowered lies in others.
    depth: u32,
}

/// Lowers the module's one entry point. `subgroup_size` is a power of two.
pub(crate) fn lower(module: &Module, b: &Builder, subgroup_size: u32) -> Result<Lowered> {
    let entry = &module.entry_points()[0];
    for mode in [
        ExecutionMode::RoundingModeRTZ,
        ExecutionMode::DenormFlushToZero,
    ] {
        if module.execution_mode(entry.function, mode).is_some() {
            return unsupported(format_args!("the execution mode {mode}"));
        }
    }
    let stage = match entry.stage {
        ExecutionModel::GLCompute => {
            variables::compute_stage(module, entry.function, subgroup_size)?
        }
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::Vertex => Stage::Vertex,
        other => return unsupported(format_args!("the {other} stage")),
    };
    let mut layouts = Layouts::new(module);
    let (variables, batch) =
        Variables::plan(module, &mut layouts, entry.function, stage, subgroup_size)?;
    let mut lowerer = Lowerer {
        module,
        b,
        batch,
        layouts,
        values: IdMap::with_len(module.value_count()),
        pointers: IdMap::new(),
        variables,
        flow: Flow::default(),
        needs: Vec::new(),
        helper: Helper::Never,
        work: 0,
        depth: 0,
    };
    lowerer.entry_point(entry.function)?;
    Ok(Lowered {
        batch,
        needs: lowerer.needs,
        tables: lowerer.variables.tables,
    })
}

impl Lowerer<'_> {
    fn entry_point(&mut self, function: Function) -> Result<()> {
        self.find_helpers();
        self.declare_globals()?;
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
            self.write_outputs()?;
            self.b.jump(Label::END, None, &[]);
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        let most = self.b.node_count().max(self.work / 16);
        within(
            most as u64,
            limits::OPERATIONS,
            "operations, with calls inlined",
        )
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
            4 * limits::TYPE_NESTING,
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
            (Some(Constant::Null | Constant::Undef), ..) => self.zeros(ty),
            (_, Opcode::ConstantComposite | Opcode::SpecConstantComposite, _) => {
                self.all_words(module.args(inst))
            }
            (_, Opcode::ConstantCompositeReplicateEXT, operands) => {
                self.operation(Opcode::CompositeConstructReplicateEXT, ty, operands)
            }
            (_, Opcode::SpecConstantOp, [Operand::Literal(opcode), operands @ ..]) => {
                self.operation(Opcode(*opcode as u16), ty, operands)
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
            InstKind::Spirv(Opcode::ImageTexelPointer) => return self.texel_pointer(inst, result),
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
            InstKind::Builtin(builtin) => self.builtin(builtin, inst, ty)?,
            InstKind::Spirv(Opcode::ArrayLength) => self.array_length(inst)?,
            InstKind::Spirv(Opcode::IsHelperInvocationEXT) => vec![self.is_helper()],
            InstKind::Spirv(Opcode::FConvert)
                if let Some(mode) =
                    module.decoration_literal(result, Decoration::FPRoundingMode) =>
            {
                self.convert_rounding(arg(0), ty, mode)?
            }
            InstKind::Spirv(opcode) if atomics::is_atomic(opcode) => self.atomic(opcode, inst)?,
            InstKind::Spirv(opcode) if images::is_image_operation(opcode) => {
                self.image_operation(opcode, inst)?
            }
            InstKind::Spirv(opcode) => self.operation(opcode, ty, module.operands(inst))?,
            _ => return unsupported("this instruction"),
        };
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
            Opcode::DemoteToHelperInvocation => self.demote(),
            Opcode::AtomicStore => self.atomic(Opcode::AtomicStore, inst).map(drop),
            Opcode::ImageWrite => self.image_operation(Opcode::ImageWrite, inst).map(drop),
            Opcode::ControlBarrier => self.barrier(arg(1), arg(2)),
            Opcode::MemoryBarrier => self.barrier(arg(0), arg(1)),
            // Only one fragment covers a pixel, so an interlock has nothing to order.
            Opcode::BeginInvocationInterlockEXT | Opcode::EndInvocationInterlockEXT => Ok(()),
            Opcode::Nop | Opcode::AssumeTrueKHR => Ok(()),
            opcode => unsupported(format_args!("Op{opcode}")),
        }
    }

    fn extended(&self, inst: Inst) -> Result<()> {
        match self.module.extended_inst(inst) {
            Some((set, _))
                if set.starts_with(b"NonSemantic.") || self.module.is_debug_info(inst) =>
            {
                Ok(())
            }
            _ => unsupported("extended instructions outside GLSL.std.450"),
        }
    }

    /// An operation that touches no memory.
    fn operation(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Result<Vec<Word>> {
        self.layouts.word_count(ty)?;
        for lower in [
            Self::composite,
            Self::arithmetic,
            Self::matrix,
            Self::subgroup,
        ] {
            if let Some(words) = lower(self, opcode, ty, operands)? {
                return Ok(words);
            }
        }
        unsupported(format_args!("Op{opcode}"))
    }

    #[cold]
    fn locate(&self, error: Error, inst: Inst) -> Error {
        let module = self.module;
        let function = module.function_of(inst).and_then(|it| module.name(it));
        let source = module.location(inst).and_then(|it| module.source_line(it));
        match (source, function, module.op(inst)) {
            (Some(source), ..) => error.at(format_args!(
                "at {}:{}",
                module.text(source.file).escape_debug(),
                source.line
            )),
            (_, Some(function), _) => error.at(format_args!("in function {function:?}")),
            (.., Op::Ordinary(_) | Op::Terminator(_)) => error,
        }
    }
}

/// The value among an instruction's operands at `index`.
fn value_at(operands: &[Operand], index: usize) -> Value {
    operands[index].value().expect("the operand is a value")
}
