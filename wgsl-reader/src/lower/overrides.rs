//! Overrides, and the private variables whose first values depend on them.
//!
//! An override that the options do not fix is a specialization constant. What SPIR-V cannot work
//! out from those is *late*: each entry point starts by storing it to a private variable.

use ir_core::hash::{FastMap, FastSet};
use ir_core::{self as ir, Decoration, Opcode, Operand, Terminator, Value};
use wgsl_lang::{AddressSpace, Scalar, UNSET};

use super::{Item, Lowerer};
use crate::arena::Table;
use crate::diagnostic::{Diagnostic, Report};
use crate::program::Program;
use crate::tree::{Span, Variable};
use crate::types::{Count, Type};
use crate::{Options, check};

/// As [`UNSET`], for an `f16`.
const UNSET_HALF: u32 = 0xfbd3;

const INITIALIZER: &str = "initialize_overrides";

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    /// The specialization constant that the host sets.
    pub given: Option<Value>,
    /// If it is late: its place among those, each after the ones that it names.
    rank: Option<u32>,
    /// Whether a size depends on it.
    pub is_in_size: bool,
}

pub(super) struct Overrides {
    pub states: Table<Variable, State>,
    late: Vec<Variable>,
    /// Each size that no specialization constant can give, with the overrides that it names.
    pub blocked: Vec<(Span, Vec<Variable>)>,
    /// The constant of each count that overrides give.
    pub counts: FastMap<Count, Value>,
    /// The function in which expressions are tried out.
    pub scratch: Option<ir::Function>,
}

impl Overrides {
    pub(super) fn new(program: &Program<'_>) -> Self {
        Self {
            states: Table::beside(&program.variables, State::default()),
            late: Vec::new(),
            blocked: Vec::new(),
            counts: FastMap::default(),
            scratch: None,
        }
    }

    fn make_late(&mut self, variable: Variable) {
        self.states[variable].rank = Some(self.late.len() as u32);
        self.late.push(variable);
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn declare_override(&mut self, variable: Variable) {
        let (info, node) = (&self.program[variable], &self.tree[variable]);
        if let Some(value) = info.value {
            self.bindings[variable] = Item::Value(self.constant(value));
            return;
        }
        let default = match node.initializer.map(|it| self.program[it].value) {
            Some(None) => return self.declare_dependent(variable),
            Some(Some(default)) => self.constant(default),
            None => self.zero(info.ty),
        };
        let bits = self.code.constant_bits(default).expect("it is a scalar");
        self.bindings[variable] = Item::Value(self.declare_given(variable, info.ty, bits as u32));
    }

    fn declare_given(&mut self, variable: Variable, ty: Type, bits: u32) -> Value {
        let (opcode, operand) = match (ty, bits) {
            (Type::BOOL, 0) => (Opcode::SpecConstantFalse, None),
            (Type::BOOL, _) => (Opcode::SpecConstantTrue, None),
            _ => (Opcode::SpecConstant, Some(Operand::Literal(bits))),
        };
        let ty = self.ty(ty);
        let inst = self.code.declare(opcode, Some(ty), operand.as_slice());
        let given = self.code.result(inst).expect("it has a type");
        let name = self.tree.name(self.tree[variable].name.symbol);
        self.code.add_name(given, None, name);
        let moved = self.options.override_ids.get(name).copied();
        if let Some(id) = moved.or(self.program[variable].id) {
            (self.code).add_decoration(given, None, Decoration::SpecId, Some(id.into()));
            self.note_override(variable, id.into());
        }
        *self.overrides.states[variable].given.insert(given)
    }

    /// An override whose default depends on others. A specialization constant's default is a number,
    /// so it gets one that stands for "not set".
    fn declare_dependent(&mut self, variable: Variable) {
        let (ty, name) = (self.program[variable].ty, self.tree[variable].name);
        let is_half = ty == Type::scalar(Scalar::F16);
        let bits = if is_half { UNSET_HALF } else { UNSET };
        self.declare_given(
            variable,
            if ty == Type::BOOL { Type::U32 } else { ty },
            bits,
        );
        let text = self.tree.name(name.symbol);
        let kind = if ty == Type::BOOL {
            "a `u32`"
        } else {
            "a constant"
        };
        let message = format!(
            "the default of `{text}` depends on other overrides, \
             so in SPIR-V it is {kind} in which the bits {bits:#x} mean that it is not set"
        );
        let specialized = self.specialize(|this| this.first_value(variable));
        self.diagnostics.push(match specialized {
            Some(_) => Diagnostic::about_spirv(name.span, message),
            None => Diagnostic::warning(name.span, message),
        });

        let (item, value) = match specialized {
            Some(value) => (Item::Value(value), value),
            None => {
                self.overrides.make_late(variable);
                let zero = self.zero(ty);
                let pointer = self.global(AddressSpace::Private, ty, zero);
                let place = self.whole(pointer, AddressSpace::Private, ty);
                (Item::Place(place), pointer)
            }
        };
        self.code.add_name(value, None, &format!("{text}_value"));
        self.bindings[variable] = item;
    }

    /// Works out the value of a dependent override, or the first of a private variable.
    fn first_value(&mut self, variable: Variable) -> Value {
        let initializer = self.tree[variable].initializer.expect("it has one");
        let default = self.evaluate(initializer);
        let Some(given) = self.overrides.states[variable].given else {
            return default;
        };
        let is_bool = self.program[variable].ty == Type::BOOL;
        self.code.build(|b| {
            let (ty, bits) = (b.type_of(given), b.spec_default_bits(given));
            let unset = b.scalar_constant(ty, bits.expect("it is a specialization constant"));
            let is_unset = b.eq(given, unset);
            let given = if is_bool { b.ne(given, 0u32) } else { given };
            b.select(is_unset, default, given)
        })
    }

    /// What a private variable is declared with. If that is not its first value, it becomes late.
    pub(super) fn private_initializer(&mut self, variable: Variable) -> Value {
        let ty = self.program[variable].ty;
        let Some(initializer) = self.tree[variable].initializer else {
            return self.zero(ty);
        };
        if let Some(constant) = self.program[initializer].value {
            return self.constant(constant);
        }
        // A type with a layout would need a twin for its constant too, in later versions of SPIR-V.
        if ty.numeric().is_some()
            && let Some(value) = self.specialize(|this| this.first_value(variable))
        {
            return value;
        }
        self.overrides.make_late(variable);
        self.zero(ty)
    }

    /// Gives the late ones among these variables their values.
    pub(super) fn initialize(&mut self, mut variables: Vec<Variable>) {
        let states = &self.overrides.states;
        variables.retain(|&it| states[it].rank.is_some());
        variables.sort_unstable_by_key(|&it| states[it].rank);
        for variable in variables {
            let value = self.first_value(variable);
            let pointer = self.global_pointer(variable).expect("it is declared");
            self.code.store(pointer, value);
        }
    }

    /// A library has no entry point to set what is late, so it exports a function that does.
    pub(super) fn export_initializer(&mut self) {
        let Some(&first) = self.overrides.late.first() else {
            return;
        };
        let (tree, mut name) = (self.tree, INITIALIZER.to_owned());
        let names = tree.functions.iter().map(|it| tree.name(it.1.name.symbol));
        let taken = FastSet::from_iter(names);
        while taken.contains(name.as_str()) {
            name.push('_');
        }
        let void = self.ty(Type::VOID);
        let function = self.code.function(void, &[]);
        self.code.add_name(function, None, &name);
        self.export(function, &name);
        self.within(function, |this| {
            this.initialize(this.overrides.late.clone());
            this.code.emit_void(Terminator::Return, &[]);
        });
        let first = tree[first].name;
        let message = format!(
            "`{}` has its first value only after a call of `{name}`",
            tree.name(first.symbol)
        );
        let note = "the module has no entry point that could work it out from the overrides";
        (self.diagnostics).push(Diagnostic::warning(first.span, message).with_note(note));
    }
}

/// The program with the overrides behind the `blocked` sizes at their defaults. `frozen` holds
/// those of earlier rounds, and grows.
#[cold]
pub(super) fn freeze<'t>(
    program: &Program<'t>,
    options: &Options,
    blocked: &[(Span, Vec<Variable>)],
    frozen: &mut Vec<Variable>,
    report: &mut Report,
) -> Option<Program<'t>> {
    const WHY: &str = "this size is more than SPIR-V can work out from specialization constants";
    const HELP: &str = "fix the override at a value of your choice";
    let (tree, known) = (program.tree, frozen.len());
    let mut seen = FastSet::from_iter(frozen.iter().copied());
    for (span, named) in blocked {
        let mut pending = named.clone();
        while let Some(variable) = pending.pop() {
            if program[variable].value.is_some() || !seen.insert(variable) {
                continue;
            }
            frozen.push(variable);
            pending.extend(&program[variable].overrides);
            let (node, name) = (&tree[variable], tree.name(tree[variable].name.symbol));
            let at = node.name.span;
            let diagnostic = match node.initializer {
                Some(_) => Diagnostic::warning(at, format!("`{name}` keeps its default")),
                None => {
                    Diagnostic::error(at, format!("`{name}` needs a value, and has no default"))
                }
            };
            report.add(diagnostic.with_related(*span, WHY).with_help(HELP));
        }
    }
    if report.has_errors() {
        return None;
    }
    // The first check has given the warnings already.
    let checked = (frozen.len() > known)
        .then(|| check::with_frozen(tree, options, frozen, &mut Report::default()));
    let checked = checked.flatten();
    if checked.is_none() {
        let message = "the defaults of the overrides in this size make an error";
        let error = Diagnostic::error(blocked[0].0, message);
        report.add(error.with_note(WHY).with_help(HELP));
    }
    checked
}
