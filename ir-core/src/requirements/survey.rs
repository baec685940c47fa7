//! Visits all that a module's SPIR-V would hold, and lists the needs that the grammar gives.

use spirv_syntax::grammar::{Enablers, EnumKind, Grammar, OperandCursor, OperandKind};

use super::choice::{Needs, declares_extension};
use super::narrow::Narrow;
use crate::conventions::{Family, MemoryKind, Roots};
use crate::hash::FastSet;
use crate::{
    Annotated, AnnotationKind, BuiltIn, BuiltinFn, Capability as C, Declaration, IdMap, Inst,
    InstKind, Module, Op, Opcode, Operand, Terminator, Type, Value,
};

pub(super) fn needs_of(module: &Module) -> Needs {
    let mut survey = Survey {
        module,
        needs: Needs::default(),
        pending: Vec::new(),
        seen_types: IdMap::with_len(module.type_count()),
        seen_globals: IdMap::with_len(module.value_count()),
        opcodes: FastSet::default(),
        enumerants: FastSet::default(),
        stored: FastSet::default(),
        computed: IdMap::with_len(module.type_count()),
        roots: Roots::default(),
        has_narrow_numbers: (module.all_types()).any(|it| Narrow::of(module, it).is_some()),
    };
    survey.settings();
    for &declaration in module.declarations() {
        match declaration {
            Declaration::Type(ty) => survey.mention(ty.into()),
            Declaration::ForwardPointer(ty) => survey.mention(ty.into()),
            Declaration::Inst(inst) => survey.inst(inst),
        }
    }
    for &function in module.functions() {
        survey.mention(function.ty(module).into());
        survey.annotations(function.into());
        for &param in function.params(module) {
            survey.annotations(param.into());
        }
    }
    for inst in module.walk_functions() {
        match !survey.has_narrow_numbers && is_ordinary(module, inst) {
            true => survey.mentions_of(inst),
            false => survey.inst(inst),
        }
    }
    while let Some(mentioned) = survey.pending.pop() {
        match mentioned {
            Operand::Type(ty) => survey.ty(ty),
            _ => (mentioned
                .value()
                .and_then(|it| module.def_inst(it))
                .into_iter())
            .for_each(|inst| survey.inst(inst)),
        }
    }
    survey.needs
}

/// Whether an instruction needs no more than `Shader` and what its operands and types need, as long
/// as it has no narrow numbers.
#[inline]
fn is_ordinary(module: &Module, inst: Inst) -> bool {
    use BuiltinFn::{InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};
    let kind = match module.op(inst) {
        Op::Ordinary(kind) => kind,
        Op::Terminator(terminator) => {
            return !matches!(
                terminator,
                Terminator::TerminateInvocation | Terminator::EndInvocation(_)
            );
        }
    };
    match kind {
        InstKind::Load => module.operands(inst).len() == 1,
        InstKind::Store => module.operands(inst).len() == 2,
        InstKind::Builtin(InterpolateAtCentroid | InterpolateAtOffset | InterpolateAtSample) => {
            false
        }
        InstKind::Access { .. }
        | InstKind::Builtin(_)
        | InstKind::If(_)
        | InstKind::BranchIf { .. } => true,
        InstKind::Spirv(Opcode::Select) => module
            .numeric(module.type_of(module.arg(inst, 1)))
            .is_some(),
        InstKind::Spirv(Opcode::FmaKHR | Opcode::CompositeConstructReplicateEXT) => false,
        InstKind::Spirv(opcode) => {
            matches!(
                Family::of(opcode),
                Family::Composite
                    | Family::Conversion
                    | Family::Arithmetic
                    | Family::Division
                    | Family::Logic
                    | Family::Comparison
                    | Family::Bitwise
            ) || opcode == Opcode::Bitcast
        }
        _ => false,
    }
}

pub(super) struct Survey<'m> {
    pub(super) module: &'m Module,
    pub(super) needs: Needs,
    /// Types and module-level values that are mentioned and not yet looked at. What is neither
    /// listed nor mentioned is not written, and needs nothing.
    pending: Vec<Operand>,
    seen_types: IdMap<Type, bool>,
    seen_globals: IdMap<Value, bool>,
    opcodes: FastSet<Opcode>,
    enumerants: FastSet<(EnumKind, u32)>,
    /// The types that have been searched for narrow numbers, each with the memory that it is in.
    pub(super) stored: FastSet<(Type, MemoryKind)>,
    /// The types that an instruction computes with.
    pub(super) computed: IdMap<Type, bool>,
    pub(super) roots: Roots,
    /// Most rules about instructions are about numbers of 8 and 16 bits, which few modules have.
    pub(super) has_narrow_numbers: bool,
}

impl Survey<'_> {
    pub(super) fn need(&mut self, capability: C) {
        self.needs.capability(&[capability]);
    }

    fn settings(&mut self) {
        let module = self.module;
        self.need(C::Shader);
        if module.entry_points().is_empty() {
            self.needs.capability(&[C::Linkage, C::GraphARM]);
        }
        let (addressing, memory) = module.memory_model();
        self.enumerant(EnumKind::AddressingModel, addressing.0);
        self.enumerant(EnumKind::MemoryModel, memory.0);
        for entry in module.entry_points() {
            self.enumerant(EnumKind::ExecutionModel, entry.stage.0);
            for &variable in &entry.interface {
                self.mention(variable.into());
                self.interface_in_prose(entry.stage, variable);
            }
        }
    }

    #[inline(always)]
    fn mention(&mut self, operand: Operand) {
        let seen = match operand {
            Operand::Type(ty) => &mut self.seen_types[ty],
            Operand::Value(value) if self.module.is_global(value) => &mut self.seen_globals[value],
            _ => return,
        };
        if !std::mem::replace(seen, true) {
            self.pending.push(operand);
        }
    }

    fn enumerant(&mut self, kind: EnumKind, value: u32) {
        let is_exempt = match kind {
            // Every `gl_PerVertex` has these, and SPIR-V asks for a capability only of their use.
            EnumKind::BuiltIn => {
                matches!(
                    BuiltIn(value),
                    BuiltIn::ClipDistance | BuiltIn::CullDistance
                )
            }
            EnumKind::GroupOperation => self.has_amd_ballot(),
            _ => false,
        };
        if is_exempt || !self.enumerants.insert((kind, value)) {
            return;
        }
        if kind.is_mask() {
            for bit in (0..u32::BITS)
                .map(|it| 1 << it)
                .filter(|it| value & it != 0)
            {
                self.needs.listed(Enablers::of_enumerant(kind, bit));
            }
        } else {
            self.needs.listed(Enablers::of_enumerant(kind, value));
        }
    }

    /// This extension allows group operations with no capability.
    fn has_amd_ballot(&self) -> bool {
        declares_extension(self.module, "SPV_AMD_shader_ballot")
    }

    fn operands(&mut self, mut cursor: OperandCursor, operands: &[Operand]) {
        let mut is_access = false;
        for &operand in operands {
            self.mention(operand);
            let word = operand.literal();
            match (cursor.peek().map(|it| it.kind), word) {
                (Some(OperandKind::Enum(kind)), Some(value)) => {
                    is_access |= kind == EnumKind::MemoryAccess;
                    self.enumerant(kind, value);
                }
                // The only constants after that mask are scopes.
                (Some(OperandKind::Id), _) if is_access => self.memory_scope(operand.value()),
                _ => {}
            }
            // Operands that do not fit the grammar are for the validator to report.
            _ = cursor.advance(word.unwrap_or(0));
        }
    }

    fn opcode(&mut self, opcode: Opcode, operands: &[Operand]) {
        let is_exempt = Family::of(opcode) == Family::Group && self.has_amd_ballot();
        if !is_exempt && self.opcodes.insert(opcode) {
            self.needs.listed(Enablers::of_opcode(opcode));
        }
        let info = Grammar::get().instruction(opcode);
        let cursor = OperandCursor::new(info.map_or(&[], |it| it.operands));
        self.operands(cursor, operands);
    }

    fn annotations(&mut self, target: Annotated) {
        let module = self.module;
        for annotation in module.annotations(target) {
            let (kind, value) = match annotation.kind() {
                AnnotationKind::Name(_) => continue,
                AnnotationKind::Decoration(it) => (EnumKind::Decoration, it.0),
                AnnotationKind::ExecutionMode(it) => (EnumKind::ExecutionMode, it.0),
            };
            self.enumerant(kind, value);
            let cursor = OperandCursor::new(kind.parameters(value).unwrap_or_default());
            self.operands(cursor, annotation.operands(module));
        }
    }

    fn ty(&mut self, ty: Type) {
        let module = self.module;
        self.opcode(module.type_opcode(ty), module.type_operands(ty));
        self.annotations(ty.into());
        self.type_in_prose(ty);
    }

    /// All that an ordinary instruction needs.
    #[inline(always)]
    fn mentions_of(&mut self, inst: Inst) {
        let module = self.module;
        for &result in module.results(inst) {
            let mut annotations = module.annotations(result).iter();
            if annotations.any(|it| !matches!(it.kind(), AnnotationKind::Name(_))) {
                self.annotations(result.into());
            }
            (module.try_type_of(result).into_iter()).for_each(|ty| self.mention(ty.into()));
        }
        for &operand in module.operands(inst) {
            self.mention(operand);
        }
    }

    fn inst(&mut self, inst: Inst) {
        let module = self.module;
        let op = module.op(inst);
        for &result in module.results(inst) {
            if module.is_global(result) {
                self.seen_globals[result] = true;
            }
            self.annotations(result.into());
            (module.try_type_of(result).into_iter()).for_each(|ty| self.mention(ty.into()));
        }
        let opcode = match op {
            Op::Terminator(Terminator::TerminateInvocation) => Some(Opcode::TerminateInvocation),
            Op::Terminator(Terminator::EndInvocation(opcode)) => Some(opcode),
            // The operands of these two are not those of their opcodes.
            Op::Ordinary(InstKind::Var | InstKind::Builtin(_)) => None,
            _ => op.opcode(),
        };
        match opcode {
            Some(opcode) => self.opcode(opcode, module.operands(inst)),
            None => self.operands(OperandCursor::new(&[]), module.operands(inst)),
        }
        if let Op::Ordinary(kind) = op {
            self.inst_in_prose(inst, kind);
        }
    }
}
