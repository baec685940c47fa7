//! The instructions that an output depends on, as far as can be told without running anything.
//!
//! A load depends on every store to its variable, wherever that stands. So some that count here are
//! in truth overwritten, or never run.

use std::collections::{HashMap, HashSet};

use ir_core::conventions::{MemoryKind, Roots, Touch, touch};
use ir_core::{Function, Inst, InstKind, Module, Op, Terminator, Value, ValueDef};

#[derive(Default)]
struct Slice {
    insts: HashSet<Inst>,
    values: HashSet<Value>,
    /// The roots of the pointers that are read through.
    read: HashSet<Value>,
    /// The functions with a live instruction, and those whose result is live.
    entered: HashSet<Function>,
    returning: HashSet<Function>,
    roots: Roots,
}

/// In the order of the module's text.
pub(super) fn instructions(module: &Module) -> Vec<Inst> {
    let entries = module.entry_points().iter();
    let reached: HashSet<_> = (entries.flat_map(|it| module.functions_reached_from(it.function)))
        .chain(module.entry_points().iter().map(|it| it.function))
        .collect();
    let mut code = Vec::from_iter(module.walk_functions());
    code.retain(|&it| {
        !module.is_debug_info(it)
            && module
                .function_of(it)
                .is_some_and(|it| reached.contains(&it))
    });
    let mut slice = Slice::default();
    let aliases = aliases(module, &code, &mut slice.roots);
    loop {
        let before = slice.size();
        for &inst in code.iter().rev() {
            if slice.insts.contains(&inst) || slice.is_needed(module, inst, &aliases) {
                slice.add(module, inst, &aliases);
            }
        }
        if slice.size() == before {
            code.retain(|it| slice.insts.contains(it));
            return code;
        }
    }
}

/// The variables that each pointer parameter may stand for.
type Aliases = HashMap<Value, HashSet<Value>>;

fn aliases(module: &Module, code: &[Inst], roots: &mut Roots) -> Aliases {
    let mut aliases = Aliases::new();
    loop {
        let mut has_grown = false;
        for &call in code {
            let params = callee(module, call).map_or(&[][..], |it| it.params(module));
            for (&param, arg) in params.iter().zip(module.args(call)) {
                for variable in behind(roots.of(module, arg), &aliases) {
                    has_grown |= is_pointer(module, arg)
                        && aliases.entry(param).or_default().insert(variable);
                }
            }
        }
        if !has_grown {
            return aliases;
        }
    }
}

fn behind(root: Value, aliases: &Aliases) -> Vec<Value> {
    (aliases.get(&root)).map_or(vec![root], |it| it.iter().copied().collect())
}

fn callee(module: &Module, inst: Inst) -> Option<Function> {
    let first = module.operands(inst).first()?;
    first
        .function()
        .filter(|_| module.op(inst) == InstKind::Call.into())
}

fn is_pointer(module: &Module, value: Value) -> bool {
    (module.try_type_of(value)).is_some_and(|it| module.storage_class(it).is_some())
}

impl Slice {
    fn size(&self) -> usize {
        self.insts.len() + self.values.len() + self.read.len() + self.returning.len()
    }

    fn is_needed(&mut self, module: &Module, inst: Inst, aliases: &Aliases) -> bool {
        let op = module.op(inst);
        let function = module.function_of(inst).expect("it is in a function");
        let is_live = |construct: ir_core::Construct| self.insts.contains(&construct.inst(module));
        let is_control = match op {
            Op::Ordinary(InstKind::Discard | InstKind::Demote)
            | Op::Terminator(Terminator::TerminateInvocation) => true,
            Op::Terminator(Terminator::Return) => {
                let is_early = module.block_of(inst) != function.body(module);
                self.returning.contains(&function) || is_early && self.entered.contains(&function)
            }
            Op::Terminator(
                Terminator::NextIteration(target) | Terminator::BreakIf { target, .. },
            ) => is_live(target.into()),
            _ => match op.jump() {
                Some(ir_core::Jump::ExitIf(it)) => is_live(it.into()),
                Some(ir_core::Jump::ExitSwitch(it)) => is_live(it.into()),
                Some(ir_core::Jump::ExitLoop(it) | ir_core::Jump::Continue(it)) => {
                    is_live(it.into())
                }
                Some(ir_core::Jump::Fallthrough(it)) => is_live(it.construct(module)),
                None => callee(module, inst).is_some_and(|it| self.entered.contains(&it)),
            },
        };
        is_control
            || module
                .results(inst)
                .iter()
                .any(|it| self.values.contains(it))
            || module.args(inst).enumerate().any(|(at, arg)| {
                let is_reference =
                    is_pointer(module, arg) || at == 0 && op == ir_core::Opcode::ImageWrite.into();
                let is_write = is_reference
                    && matches!(touch(module, inst, at), Touch::Write | Touch::ReadWrite);
                is_write
                    && behind(self.roots.of(module, arg), aliases)
                        .into_iter()
                        .any(|root| {
                            use MemoryKind as M;
                            let is_own = matches!(
                                M::of(module, root),
                                M::Private | M::Workgroup | M::WorkgroupBlock
                            );
                            !is_own || self.read.contains(&root)
                        })
            })
    }

    fn add(&mut self, module: &Module, inst: Inst, aliases: &Aliases) {
        self.insts.insert(inst);
        self.entered.extend(module.function_of(inst));
        let parent = module
            .block_of(inst)
            .and_then(|it| module.parent_construct(it));
        self.insts.extend(parent.map(|it| it.inst(module)));
        let op = module.op(inst);
        if let Some(callee) = callee(module, inst) {
            if module
                .result(inst)
                .is_some_and(|it| self.values.contains(&it))
            {
                self.returning.insert(callee);
            }
            for (param, arg) in callee.params(module).iter().zip(module.args(inst)) {
                if self.values.contains(param) {
                    self.need(module, arg);
                }
            }
            return;
        }
        // What a jump carries is needed only if the value that it becomes is.
        let conditions = match op {
            Op::Ordinary(InstKind::BranchIf { .. } | InstKind::Switch(_))
            | Op::Terminator(Terminator::BreakIf { .. }) => 1,
            Op::Terminator(Terminator::Return) => usize::from(
                module
                    .function_of(inst)
                    .is_some_and(|it| self.returning.contains(&it)),
            ),
            Op::Ordinary(InstKind::Loop(_)) | Op::Terminator(_) => 0,
            Op::Ordinary(_) => usize::MAX,
        };
        for (at, arg) in module.args(inst).enumerate().take(conditions) {
            self.need(module, arg);
            if is_pointer(module, arg)
                && !matches!(touch(module, inst, at), Touch::None | Touch::Write)
            {
                self.read
                    .extend(behind(self.roots.of(module, arg), aliases));
            }
        }
    }

    fn need(&mut self, module: &Module, value: Value) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            let is_joined = matches!(
                module.def(value),
                ValueDef::Result(_) | ValueDef::BlockParam(_)
            );
            if self.values.insert(value) && is_joined {
                let edges = module.incoming(value);
                pending.extend(edges.filter_map(|it| module.operands(it.inst)[it.index].value()));
            }
        }
    }
}
