//! Types and module-level instructions, each written after what it refers to.

use ir_core::{
    Capability, Declaration, IdMap, Inst, InstKind, Module, Opcode, Operand, Type, Value, ValueDef,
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
    pub(crate) fn write_declarations(&mut self) {
        for &declaration in self.module.declarations() {
            self.declare(declaration);
        }
    }

    /// Writes the unlisted declarations that something has mentioned, and then the trailing ones.
    pub(crate) fn write_mentioned(&mut self) {
        let (mut mentioned, mut trailed) = (0, 0);
        loop {
            while let Some(&declaration) = self.ids.mentioned.get(mentioned) {
                mentioned += 1;
                self.declare(declaration);
            }
            self.mark_line(|out| &mut out.globals, None);
            let Some(&inst) = self.declarations.trailing.get(trailed) else {
                return;
            };
            trailed += 1;
            self.write_inst(|out| &mut out.code, inst, Opcode::ExtInst, &[]);
        }
    }

    #[inline]
    fn progress(&self, declaration: Declaration) -> Progress {
        match declaration {
            Declaration::Type(ty) => self.declarations.types[ty],
            Declaration::Inst(inst) => self
                .module
                .result(inst)
                .map_or(Progress::Unwritten, |value| self.declarations.values[value]),
            Declaration::ForwardPointer(_) => Progress::Unwritten,
        }
    }

    #[inline]
    fn set_progress(&mut self, declaration: Declaration, progress: Progress) {
        match declaration {
            Declaration::Type(ty) => self.declarations.types[ty] = progress,
            Declaration::Inst(inst) => {
                if let Some(value) = self.module.result(inst) {
                    self.declarations.values[value] = progress;
                }
            }
            Declaration::ForwardPointer(_) => {}
        }
    }

    #[inline]
    fn declare(&mut self, mut declaration: Declaration) {
        if self.progress(declaration) != Progress::Unwritten {
            return;
        }
        let mut seen = 0;
        loop {
            if let Some((needed, position)) = self.first_missing(declaration, seen) {
                self.set_progress(declaration, Progress::Waiting);
                seen = position + 1;
                if !self.breaks_cycle(needed) {
                    self.declarations.stack.push((declaration, seen));
                    (declaration, seen) = (needed, 0);
                }
                continue;
            }
            self.write_declaration(declaration);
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
            self.write_declaration(Declaration::ForwardPointer(ty));
        }
        in_cycle
    }

    #[inline]
    fn write_declaration(&mut self, declaration: Declaration) {
        self.set_progress(declaration, Progress::Written);
        let module = self.module;
        match declaration {
            Declaration::Type(ty) => {
                self.mark_line(|out| &mut out.globals, module.location(ty));
                let (id, globals) = (self.ids.ty(ty), &mut self.out.globals);
                let start = globals.begin(module.type_opcode(ty), [id.0]);
                globals.push_operands(module.type_operands(ty), &mut self.ids, module);
                globals.end(start);
                self.annotate(ty, id);
            }
            Declaration::ForwardPointer(ty) => {
                self.declarations.announced[ty] = true;
                let class = module.storage_class(ty).map_or(0, |class| class.0);
                self.out
                    .globals
                    .emit(Opcode::TypeForwardPointer, [self.ids.ty(ty).0, class]);
            }
            Declaration::Inst(inst) => self.write_global(inst),
        }
    }

    #[inline]
    fn write_global(&mut self, inst: Inst) {
        let op = self.module.op(inst);
        let Some(opcode) = op.opcode() else { return };
        let section: fn(&mut Sections) -> &mut Section = match opcode {
            Opcode::ExtInstImport => |out| &mut out.imports,
            Opcode::SamplerImageAddressingModeNV => |out| &mut out.entry_points,
            Opcode::String | Opcode::Source | Opcode::SourceContinued | Opcode::SourceExtension => {
                |out| &mut out.sources
            }
            Opcode::ModuleProcessed => |out| &mut out.processes,
            Opcode::ExtInst if self.must_trail(inst) => {
                self.set_progress(Declaration::Inst(inst), Progress::Trailing);
                return self.declarations.trailing.push(inst);
            }
            _ => {
                self.mark_line(|out| &mut out.globals, self.module.location(inst));
                |out| &mut out.globals
            }
        };
        let class = if op == InstKind::Var.into() {
            self.variable_prefix(inst)
        } else {
            None
        };
        self.write_inst(section, inst, opcode, class.as_slice());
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
