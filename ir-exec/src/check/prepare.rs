//! Readies a module for a checked run.
//!
//! The optimiser would fold faults away, so only two passes run: calls are inlined, and variables
//! become values. Before them each instruction gets a location of its own, by which its copies
//! are known afterwards, and each variable gets a first value that stands for "unset".

use ir_core::conventions::{Attributes, contents_of, without_arrays};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Block, BuiltIn, Constant, Decoration, IdMap, Inst, InstKind, Location, Markers, Module, Opcode,
    Operand, Place, Step, StorageClass, TypeKind, Value,
};

/// What the instructions with one location are.
#[derive(Clone, Copy)]
enum Role {
    Copy(Inst),
    /// These stand before and after a call, and stay when it is inlined.
    Enter(Inst),
    Leave,
    Unset(Value),
}

/// An instruction of the original module, and the place among the calls of the one that led to it.
#[derive(Clone, Copy)]
struct Position {
    inst: Inst,
    caller: Option<usize>,
}

/// Where the instructions of a prepared module came from.
pub(crate) struct Positions {
    pub(super) original: Module,
    of: IdMap<Inst, Option<Position>>,
    calls: Vec<Position>,
    unset: FastMap<Inst, Value>,
    /// The passes add other undefined values, which nothing reads.
    undefs: FastSet<Value>,
}

impl Positions {
    /// The original of an instruction, and then the inlined calls that led to it.
    pub(crate) fn chain(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.of[inst], |it| Some(self.calls[it.caller?])).map(|it| it.inst)
    }

    /// The original variable whose unset contents this instruction gives, or stores.
    pub(crate) fn unset_by(&self, inst: Inst) -> Option<Value> {
        self.unset.get(&inst).copied()
    }

    pub(crate) fn is_own_undef(&self, value: Value) -> bool {
        self.undefs.contains(&value)
    }
}

struct Marker<'m> {
    module: &'m mut Module,
    roles: FastMap<Location, Role>,
}

pub(crate) fn prepare(module: &mut Module) -> Positions {
    let original = module.clone();
    let mut marker = Marker {
        module,
        roles: FastMap::default(),
    };
    original.walk_functions().for_each(|it| marker.mark(it));
    for (variable, mut place) in unset_variables(&original) {
        let ty = contents_of(&original, variable);
        let undef = marker.module.undef(ty);
        let copy = marker
            .module
            .create_inst(Opcode::CopyObject, Some(ty), &[undef.into()]);
        let contents = marker.module.results(copy)[0];
        let operands: [Operand; 2] = [variable.into(), contents.into()];
        let store = marker.module.create_inst(InstKind::Store, None, &operands);
        for inst in [copy, store] {
            marker.module.insert(place, inst);
            marker.give(inst, Role::Unset(variable));
            place = Place::After(inst);
        }
    }
    let roles = marker.roles;
    ir_passes::inline_calls(module, |_, _| true);
    ir_passes::promote_variables(module);

    let is_undef = |&it: &Value| matches!(original.constant(it), Some(Constant::Undef));
    let mut positions = Positions {
        undefs: original.all_values().filter(is_undef).collect(),
        original,
        of: IdMap::new(),
        calls: Vec::new(),
        unset: FastMap::default(),
    };
    let mut caller = None;
    for copy in module.walk_functions() {
        match module.location(copy).and_then(|it| roles.get(&it)) {
            Some(&Role::Copy(inst)) => positions.of[copy] = Some(Position { inst, caller }),
            Some(&Role::Enter(inst)) => {
                positions.calls.push(Position { inst, caller });
                caller = Some(positions.calls.len() - 1);
            }
            Some(Role::Leave) => caller = caller.and_then(|it| positions.calls[it].caller),
            Some(&Role::Unset(variable)) => drop(positions.unset.insert(copy, variable)),
            None => {}
        }
        // A call that is still there stands between its own two marks.
        if module.op(copy) == InstKind::Call.into() {
            positions.of[copy] = caller.map(|it| positions.calls[it]);
        }
    }
    positions
}

impl Marker<'_> {
    fn give(&mut self, inst: Inst, role: Role) {
        // With no scope, the inliner leaves the location as it is.
        let old = self.module.location(inst);
        let mut markers = old.map_or_else(Markers::default, |it| self.module.markers(it));
        markers.scope = None;
        let location = self.module.add_location(markers);
        self.module.set_location(inst, Some(location));
        self.roles.insert(location, role);
    }

    fn mark(&mut self, inst: Inst) {
        if self.module.is_debug_info(inst) {
            return self.module.remove(inst);
        }
        self.give(inst, Role::Copy(inst));
        if self.module.op(inst) == InstKind::Call.into() {
            let marks = [
                (Place::Before(inst), Role::Enter(inst)),
                (Place::After(inst), Role::Leave),
            ];
            for (place, role) in marks {
                let mark = self.module.create_inst(Opcode::Nop, None, &[]);
                self.module.insert(place, mark);
                self.give(mark, role);
            }
        }
    }
}

/// How far the uses of a variable so far show that it is set before it is read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Setting {
    #[default]
    Unused,
    /// Its first use stores all of it, in this block, which holds all the later ones.
    SetIn(Block),
    Doubtful,
}

/// Each variable of an invocation that may be read before it is set, and where it comes to be.
fn unset_variables(module: &Module) -> Vec<(Value, Place)> {
    let entry = &module.entry_points()[0];
    let (mut settings, mut is_open) = (IdMap::<Value, Setting>::new(), IdMap::<Block, bool>::new());
    let top = entry.function.body(module);
    let others = module.functions().iter().filter_map(|it| it.body(module));
    let (mut locals, mut has_branched) = (Vec::new(), false);
    for body in top.into_iter().chain(others.filter(|&it| Some(it) != top)) {
        for step in module.steps(body) {
            let inst = match step {
                Step::Enter(block) | Step::Leave(block) => {
                    is_open[block] = step == Step::Enter(block);
                    continue;
                }
                Step::Inst(inst) if !module.is_debug_info(inst) => inst,
                _ => continue,
            };
            let op = module.op(inst);
            has_branched |= op == InstKind::Call.into() || op.opcode().is_none();
            if op == InstKind::Var.into() {
                locals.push((module.results(inst)[0], Place::After(inst)));
            }
            for (at, arg) in module.args(inst).enumerate() {
                let (is_store, is_global) = (op == InstKind::Store.into(), module.is_global(arg));
                settings[arg] = match (settings[arg], module.block_of(inst)) {
                    (Setting::Unused, Some(block))
                        if is_store && at == 0 && !(is_global && has_branched) =>
                    {
                        Setting::SetIn(block)
                    }
                    (Setting::SetIn(block), _) if is_global || is_open[block] => continue,
                    _ => Setting::Doubtful,
                };
            }
        }
    }
    let class = |it| module.storage_class(module.type_of(it));
    let private = (module.variables()).filter(|&it| {
        class(it) == Some(StorageClass::Private) && settings[it] == Setting::Doubtful
    });
    let outputs = (entry.interface.iter().copied()).filter(|&it| {
        class(it) == Some(StorageClass::Output) && must_be_written(module, it, settings[it])
    });
    let globals = private
        .chain(outputs)
        .filter_map(|it| Some((it, Place::Start(top?))));
    let locals = locals
        .into_iter()
        .filter(|it| settings[it.0] == Setting::Doubtful);
    let all = locals.chain(globals);
    all.filter(|it| can_be_unset(module, it.0)).collect()
}

/// Most builtin outputs have a meaning when they are left out.
fn must_be_written(module: &Module, output: Value, setting: Setting) -> bool {
    let ty = without_arrays(module, contents_of(module, output));
    match Attributes::of_variable(module, output).builtin {
        _ if matches!(setting, Setting::SetIn(_)) => false,
        Some(builtin) => builtin == BuiltIn::FragDepth && setting != Setting::Unused,
        None => module
            .member_decoration(ty, 0, Decoration::BuiltIn)
            .is_none(),
    }
}

fn can_be_unset(module: &Module, variable: Value) -> bool {
    let has_initializer = module
        .def_inst(variable)
        .is_some_and(|it| module.args(it).next().is_some());
    let is_data = match module.type_kind(without_arrays(module, contents_of(module, variable))) {
        TypeKind::Pointer { class, .. } => class == StorageClass::PhysicalStorageBuffer,
        TypeKind::Image | TypeKind::Sampler | TypeKind::SampledImage { .. } => false,
        _ => true,
    };
    is_data && !has_initializer
}
