//! Keeping debug information true while passes change the code that it describes.
//!
//! An instruction of a debug set has the set, its number, and then its own operands.

use ir_core::hash::FastMap;
use ir_core::{Declaration, Inst, Location, Module, Opcode, Operand, Step, Value, ValueDef};

use crate::edit::{bodies, insert_before, result};

const INFO_NONE: u32 = 0;
const SCOPE: u32 = 23;
const INLINED_AT: u32 = 25;
const DECLARE: u32 = 28;
const VALUE: u32 = 29;
const FUNCTION_DEFINITION: u32 = 101;

/// The operand of `DebugDeclare` that is the variable, and of `DebugValue` that is the value.
pub(crate) const SUBJECT: usize = 3;

fn is_a(module: &Module, inst: Inst, number: u32) -> bool {
    module.operands(inst).get(1) == Some(&Operand::Literal(number)) && module.is_debug_info(inst)
}

/// Whether `inst` is a `DebugDeclare`.
pub(crate) fn is_declare(module: &Module, inst: Inst) -> bool {
    is_a(module, inst, DECLARE) && has_subject(module, inst)
}

/// Whether `inst` is a `DebugDeclare` that can be said again elsewhere, of another subject. One that
/// mentions other code, as in an index that varies, cannot.
pub(crate) fn is_plain_declare(module: &Module, inst: Inst) -> bool {
    let is_lasting =
        |it| module.is_global(it) && module.def_inst(it).is_none_or(|it| !module.is_variable(it));
    let mut operands = module.operands(inst).iter().enumerate();
    is_declare(module, inst)
        && operands.all(|(at, it)| at == SUBJECT || it.value().is_none_or(is_lasting))
}

/// Whether `inst` is a `DebugValue`.
pub(crate) fn is_value(module: &Module, inst: Inst) -> bool {
    is_a(module, inst, VALUE) && has_subject(module, inst)
}

/// The validator lets any id be an operand of debug information, even a string, which has no type.
fn has_subject(module: &Module, inst: Inst) -> bool {
    let subject = module.operands(inst).get(SUBJECT).and_then(|it| it.value());
    subject.is_some_and(|it| module.try_type_of(it).is_some())
}

/// Whether `inst` is a `DebugFunctionDefinition`, which belongs in its function's first block.
pub(crate) fn is_function_definition(module: &Module, inst: Inst) -> bool {
    is_a(module, inst, FUNCTION_DEFINITION)
}

/// The older sets have literals where this one has constants, and fewer operands.
fn is_non_semantic(module: &Module, inst: Inst) -> bool {
    let set = module.extended_inst(inst);
    set.is_some_and(|(name, _)| name.starts_with(b"NonSemantic."))
}

fn insert_like(module: &mut Module, model: Inst, anchor: Inst, operands: &[Operand]) -> Inst {
    let void = module.type_of(result(module, model));
    insert_before(module, anchor, Opcode::ExtInst, Some(void), operands)
}

/// Says, before `anchor`, that the source variable of `declare` now holds `value`.
pub(crate) fn report_value(module: &mut Module, declare: Inst, value: Value, anchor: Inst) {
    let mut operands = module.operands(declare).to_vec();
    (operands[1], operands[SUBJECT]) = (Operand::Literal(VALUE), value.into());
    insert_like(module, declare, anchor, &operands);
}

/// Says, beside `declare`, that `part` holds the part at `index` of its source variable.
pub(crate) fn declare_part(module: &mut Module, declare: Inst, index: u32, part: Value) {
    if is_non_semantic(module, declare) {
        let mut operands = module.operands(declare).to_vec();
        operands[SUBJECT] = part.into();
        operands.push(module.value(index).into());
        insert_like(module, declare, declare, &operands);
    }
}

/// Mends a `DebugDeclare` of a parameter that an argument has replaced, since only variables and
/// parameters can be declared. Returns whether it was removed.
pub(crate) fn mend_declare(module: &mut Module, declare: Inst) -> bool {
    let subject = module.arg(declare, SUBJECT);
    let is_variable = module
        .def_inst(subject)
        .is_some_and(|it| module.is_variable(it));
    if is_variable || matches!(module.def(subject), ValueDef::FunctionParam(_)) {
        return false;
    }
    if module.storage_class(module.type_of(subject)).is_none() {
        report_value(module, declare, subject, declare);
    }
    module.remove(declare);
    true
}

/// Takes out of debug information the global variables and functions that `is_gone` accepts.
pub(crate) fn forget_globals(module: &mut Module, is_gone: impl Fn(Operand) -> bool) {
    let listed = module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) if module.is_debug_info(inst) => Some(inst),
        _ => None,
    });
    let listed: Vec<Inst> = listed.collect();
    let mut nones = FastMap::default();
    for inst in listed {
        for index in 2..module.operands(inst).len() {
            if is_gone(module.operands(inst)[index]) {
                let set = module.operands(inst)[0];
                let none = *nones.entry(set).or_insert_with(|| {
                    declare_like(module, inst, &[set, Operand::Literal(INFO_NONE)])
                });
                module.set_operand(inst, index, none);
            }
        }
    }
    for (_, body) in bodies(module) {
        let is_stale = |&inst: &Inst| {
            module.is_debug_info(inst) && module.operands(inst).iter().any(|&it| is_gone(it))
        };
        for inst in module.walk(body).filter(is_stale).collect::<Vec<_>>() {
            module.remove(inst);
        }
    }
}

fn declare_like(module: &mut Module, model: Inst, operands: &[Operand]) -> Value {
    let void = module.type_of(result(module, model));
    let inst = module.declare(Opcode::ExtInst, Some(void), operands);
    result(module, inst)
}

/// Gives the scopes of code that is inlined at one call a `DebugInlinedAt` for that call.
pub(crate) struct InlinedScopes {
    call_site: Value,
    locations: FastMap<Location, Location>,
    scopes: FastMap<Inst, Inst>,
    sites: FastMap<Value, Value>,
}

impl InlinedScopes {
    /// `None` if the call is in no scope.
    pub(crate) fn at(module: &mut Module, call: Inst) -> Option<Self> {
        let location = module.location(call)?;
        let marker = module.markers(location).scope;
        let marker = marker.filter(|&it| is_a(module, it, SCOPE))?;
        let line = module.source_line(location).map_or(0, |source| source.line);
        let line = if is_non_semantic(module, marker) {
            module.value(line).into()
        } else {
            Operand::Literal(line)
        };
        let mut operands = module.operands(marker).to_vec();
        operands[1] = Operand::Literal(INLINED_AT);
        operands.insert(2, line);
        Some(Self {
            call_site: declare_like(module, marker, &operands),
            locations: FastMap::default(),
            scopes: FastMap::default(),
            sites: FastMap::default(),
        })
    }

    /// Moves `root`, and all that it owns, into the call.
    pub(crate) fn relocate(&mut self, module: &mut Module, root: Inst) {
        let end = module.step_over(root);
        let mut step = Some(Step::Inst(root));
        while let Some(current) = step.filter(|_| step != end) {
            if let Step::Inst(inst) = current
                && let Some(old) = module.location(inst)
            {
                let new = self.location(module, old);
                module.set_location(inst, Some(new));
            }
            step = module.next_step(current);
        }
    }

    fn location(&mut self, module: &mut Module, old: Location) -> Location {
        if let Some(&new) = self.locations.get(&old) {
            return new;
        }
        let mut markers = module.markers(old);
        markers.scope = markers.scope.map(|scope| self.scope(module, scope));
        let new = module.add_location(markers);
        self.locations.insert(old, new);
        new
    }

    fn scope(&mut self, module: &mut Module, old: Inst) -> Inst {
        if let Some(&new) = self.scopes.get(&old) {
            return new;
        }
        let mut operands = module.operands(old).to_vec();
        let site = self.site(module, operands.get(3).and_then(|it| it.value()));
        operands.truncate(3);
        operands.push(site.into());
        let void = module.void_type();
        let new = module.create_inst(Opcode::ExtInst, Some(void), &operands);
        self.scopes.insert(old, new);
        new
    }

    /// A copy of a chain of `DebugInlinedAt`, which then ends at this call.
    fn site(&mut self, module: &mut Module, mut old: Option<Value>) -> Value {
        let (mut chain, mut outer) = (Vec::new(), self.call_site);
        while let Some(link) = old {
            if let Some(&known) = self.sites.get(&link) {
                outer = known;
                break;
            }
            let Some(inst) = module
                .def_inst(link)
                .filter(|&it| is_a(module, it, INLINED_AT))
            else {
                break;
            };
            // Marked before it is made, so that a chain that bites its own tail still ends.
            self.sites.insert(link, self.call_site);
            chain.push(inst);
            old = module.operands(inst).get(4).and_then(|it| it.value());
        }
        for inst in chain.into_iter().rev() {
            let mut operands = module.operands(inst).to_vec();
            operands.truncate(4);
            operands.push(outer.into());
            outer = declare_like(module, inst, &operands);
            self.sites.insert(result(module, inst), outer);
        }
        outer
    }
}
