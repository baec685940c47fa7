//! Types and module-level instructions, each written after what it refers to.

use ir_core::{
    Capability, Declaration, IdMap, Inst, InstKind, Module, Op, Opcode, Operand, Type, Value,
    ValueDef,
};

use crate::writer::{Section, Sections, Writer};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Unwritten,
    /// It waits for what it refers to.
    Waiting,
    /// It follows the functions, since it refers to one.
    Trailing,
    Written,
}

pub(crate) struct Declarations {
    types: IdMap<Type, Progress>,
    values: IdMap<Value, Progress>,
    /// The pointer types that may be named before they are written.
    announced: IdMap<Type, bool>,
    /// What waits, each with the number of its references that have been looked at.
    stack: Vec<(Declaration, usize)>,
    trailing: Vec<Inst>,
    /// Whether a type's decorations can name constants, which must then come before the type.
    has_computed_layouts: bool,
}

impl Declarations {
    pub(crate) fn new(module: &Module) -> Self {
        Self {
            types: IdMap::with_len(module.type_count()),
            values: IdMap::with_len(module.value_count()),
            announced: IdMap::new(),
            stack: Vec::new(),
            trailing: Vec::new(),
            has_computed_layouts: (module.capabilities()).contains(&Capability::DescriptorHeapEXT),
        }
    }
}

impl Writer<'_> {
    #[inline(never)]
    pub(crate) fn write_declarations(&mut self, module: &Module) {
        for &declaration in module.declarations() {
            if !self.is_unwritten(module, declaration) {
                continue;
            }
            if self.has_all_it_needs(module, declaration) {
                self.write_declaration(module, declaration);
            } else {
                self.declare(declaration);
            }
        }
    }

    /// Writes the unlisted declarations that something has mentioned, and then the trailing ones.
    pub(crate) fn write_mentioned(&mut self) {
        let module = self.module;
        let (mut mentioned, mut trailed) = (0, 0);
        loop {
            while let Some(&declaration) = self.ids.mentioned.get(mentioned) {
                mentioned += 1;
                if self.is_unwritten(module, declaration) {
                    self.declare(declaration);
                }
            }
            self.mark_line(|out| &mut out.globals, None);
            let Some(&inst) = self.declarations.trailing.get(trailed) else {
                return;
            };
            trailed += 1;
            self.write_inst(self.module, |out| &mut out.code, inst, Opcode::ExtInst, &[]);
        }
    }

    /// A quick test that nearly every listed declaration passes.
    #[inline(always)]
    fn has_all_it_needs(&self, module: &Module, declaration: Declaration) -> bool {
        let state = &self.declarations;
        let is_written = |operand: &Operand| match *operand {
            Operand::Type(ty) => state.types[ty] == Progress::Written,
            Operand::Value(value) => state.values[value] == Progress::Written,
            _ => true,
        };
        match declaration {
            Declaration::Type(ty) => {
                !state.has_computed_layouts && module.type_operands(ty).iter().all(is_written)
            }
            Declaration::Inst(inst) => {
                let ty = module.result(inst).and_then(|it| module.try_type_of(it));
                ty.is_none_or(|ty| is_written(&ty.into()))
                    && module.operands(inst).iter().all(is_written)
            }
            Declaration::ForwardPointer(_) => true,
        }
    }

    #[inline(always)]
    fn is_unwritten(&self, module: &Module, declaration: Declaration) -> bool {
        Progress::Unwritten
            == match declaration {
                Declaration::Type(ty) => self.declarations.types[ty],
                Declaration::Inst(inst) => module
                    .result(inst)
                    .map_or(Progress::Unwritten, |value| self.declarations.values[value]),
                Declaration::ForwardPointer(_) => Progress::Unwritten,
            }
    }

    #[inline(always)]
    fn set_progress(&mut self, module: &Module, declaration: Declaration, progress: Progress) {
        match declaration {
            Declaration::Type(ty) => self.declarations.types[ty] = progress,
            Declaration::Inst(inst) => {
                if let Some(value) = module.result(inst) {
                    self.declarations.values[value] = progress;
                }
            }
            Declaration::ForwardPointer(_) => {}
        }
    }

    fn declare(&mut self, mut declaration: Declaration) {
        let module = self.module;
        let mut seen = 0;
        loop {
            if let Some((needed, position)) = self.first_missing(declaration, seen) {
                self.set_progress(module, declaration, Progress::Waiting);
                seen = position + 1;
                if !self.breaks_cycle(needed) {
                    self.declarations.stack.push((declaration, seen));
                    (declaration, seen) = (needed, 0);
                }
                continue;
            }
            self.write_declaration(module, declaration);
            let Some(waiting) = self.declarations.stack.pop() else {
                return;
            };
            (declaration, seen) = waiting;
        }
    }

    /// The first thing from reference `from` on that must be written before `declaration`.
    /// Reference 0 is the result's type, and the operands follow.
    #[inline]
    fn first_missing(&self, declaration: Declaration, from: usize) -> Option<(Declaration, usize)> {
        let (module, state) = (self.module, &self.declarations);
        let (ty, operands) = match declaration {
            Declaration::Type(ty) => (None, module.type_operands(ty)),
            Declaration::Inst(inst) => (
                module
                    .result(inst)
                    .and_then(|result| module.try_type_of(result)),
                module.operands(inst),
            ),
            Declaration::ForwardPointer(_) => return None,
        };
        // Only a type may name a pointer that is merely announced.
        let is_type = matches!(declaration, Declaration::Type(_));
        let lacks = |ty| state.types[ty] != Progress::Written && !(is_type && state.announced[ty]);
        if let Some(ty) = ty.filter(|&ty| from == 0 && lacks(ty)) {
            return Some((Declaration::Type(ty), 0));
        }
        let missing = |(index, &operand): (usize, &Operand)| {
            let needed = match operand {
                Operand::Type(ty) if lacks(ty) => Declaration::Type(ty),
                Operand::Value(value) if state.values[value] == Progress::Unwritten => {
                    let ValueDef::Global(inst) = module.def(value) else {
                        return None;
                    };
                    if self.may_come_later(inst, declaration) {
                        return None;
                    }
                    Declaration::Inst(inst)
                }
                _ => return None,
            };
            Some((needed, index + 1))
        };
        let seen = from.saturating_sub(1);
        match declaration {
            Declaration::Type(ty) if state.has_computed_layouts => {
                let parameters = module.annotations(ty).iter();
                let all = (operands.iter()).chain(parameters.flat_map(|it| it.operands(module)));
                all.enumerate().skip(seen).find_map(missing)
            }
            _ => operands.iter().enumerate().skip(seen).find_map(missing),
        }
    }

    /// Debug information refers to itself in cycles, and only its listed order is known to be valid.
    fn may_come_later(&self, inst: Inst, user: Declaration) -> bool {
        let Declaration::Inst(user) = user else {
            return false;
        };
        let refers_forward = self.module.op(user) == Opcode::ExtInstWithForwardRefsKHR.into()
            || self
                .module
                .extended_inst(user)
                .is_some_and(|(set, _)| !is_non_semantic(set));
        refers_forward && self.module.extended_inst(inst).is_some()
    }

    /// Whether `needed` closes a cycle. If it is a pointer type, announcing it opens the cycle.
    fn breaks_cycle(&mut self, needed: Declaration) -> bool {
        let is_waiting = |ty| self.declarations.types[ty] == Progress::Waiting;
        let Declaration::Type(ty) = needed else {
            return false;
        };
        let pointee = self.module.pointee(ty);
        let in_cycle = is_waiting(ty) || pointee.is_some_and(is_waiting);
        if in_cycle && pointee.is_some() && !self.declarations.announced[ty] {
            self.announce(ty);
        }
        in_cycle
    }

    #[inline(always)]
    fn write_declaration(&mut self, module: &Module, declaration: Declaration) {
        self.set_progress(module, declaration, Progress::Written);
        match declaration {
            Declaration::Type(ty) => {
                self.mark_line(|out| &mut out.globals, module.location(ty));
                let (id, globals) = (self.ids.ty(ty), &mut self.out.globals);
                let (opcode, operands) = (module.type_opcode(ty), module.type_operands(ty));
                globals.emit_with(opcode, [id.0], operands, &mut self.ids, module);
                self.annotate(module, ty, id);
            }
            Declaration::ForwardPointer(ty) => self.announce(ty),
            Declaration::Inst(inst) => self.write_global(module, inst),
        }
    }

    fn announce(&mut self, ty: Type) {
        self.declarations.announced[ty] = true;
        let class = self.module.storage_class(ty).map_or(0, |class| class.0);
        let id = self.ids.ty(ty);
        self.out
            .globals
            .emit(Opcode::TypeForwardPointer, [id.0, class]);
    }

    #[inline(always)]
    fn write_global(&mut self, module: &Module, inst: Inst) {
        let op = module.op(inst);
        let Some(opcode) = op.opcode() else { return };
        let section: fn(&mut Sections) -> &mut Section = match opcode {
            Opcode::ExtInstImport => |out| &mut out.imports,
            Opcode::SamplerImageAddressingModeNV => |out| &mut out.entry_points,
            Opcode::String | Opcode::Source | Opcode::SourceContinued | Opcode::SourceExtension => {
                |out| &mut out.sources
            }
            Opcode::ModuleProcessed => |out| &mut out.processes,
            Opcode::ExtInst if self.must_trail(inst) => {
                self.set_progress(module, Declaration::Inst(inst), Progress::Trailing);
                return self.declarations.trailing.push(inst);
            }
            _ => {
                self.mark_line(|out| &mut out.globals, module.location(inst));
                let is_variable = matches!(op, Op::Ordinary(InstKind::Var));
                let class = is_variable.then(|| self.variable_prefix(inst)).flatten();
                return self.write_inst(
                    module,
                    |out| &mut out.globals,
                    inst,
                    opcode,
                    class.as_slice(),
                );
            }
        };
        self.write_inst(module, section, inst, opcode, &[]);
    }

    /// A non-semantic instruction may not refer forward, not even to a function.
    fn must_trail(&self, inst: Inst) -> bool {
        let is_late = |operand: &Operand| match *operand {
            Operand::Function(_) => true,
            Operand::Value(value) => self.declarations.values[value] == Progress::Trailing,
            Operand::Type(_) | Operand::Literal(_) | Operand::String(_) => false,
        };
        self.module.operands(inst).iter().any(is_late)
            && self
                .module
                .extended_inst(inst)
                .is_some_and(|(set, _)| is_non_semantic(set))
    }
}

fn is_non_semantic(set: &[u8]) -> bool {
    set.starts_with(b"NonSemantic.")
}
