//! Which functions can run, and which calls which.

use ir_core::{Declaration, Decoration, Function, IdMap, Inst, Module};

pub(crate) struct CallGraph {
    /// The functions that something other than a function's code needs.
    pub(crate) roots: IdMap<Function, bool>,
    /// The roots, and all that they name, however indirectly.
    pub(crate) reached: IdMap<Function, bool>,
    /// The reached functions, each before those that it names. Recursive ones are left out.
    pub(crate) callers_first: Vec<Function>,
    /// The size of the reached functions.
    pub(crate) instructions: usize,
}

/// The functions that an instruction needs. Debug information needs none.
pub(crate) fn named_functions(module: &Module, inst: Inst) -> impl Iterator<Item = Function> {
    let named = module.operands(inst).iter().filter_map(|it| it.function());
    named.filter(move |_| !module.is_debug_info(inst))
}

impl CallGraph {
    /// A module with no entry point is a library, and all its functions are roots.
    pub(crate) fn new(module: &Module) -> Self {
        let mut roots = IdMap::<Function, bool>::new();
        for entry in module.entry_points() {
            roots[entry.function] = true;
        }
        for &declaration in module.declarations() {
            if let Declaration::Inst(inst) = declaration {
                named_functions(module, inst).for_each(|it| roots[it] = true);
            }
        }
        for &function in module.functions() {
            roots[function] |= module.entry_points().is_empty()
                || module
                    .decoration(function, Decoration::LinkageAttributes)
                    .is_some();
        }

        let mut reached = roots.clone();
        let mut pending = module.functions().to_vec();
        pending.retain(|&it| roots[it]);
        let mut callers_first = pending.clone();
        let mut callees = IdMap::<Function, Vec<Function>>::new();
        let (mut mentions, mut instructions) = (IdMap::<Function, usize>::new(), 0);
        while let Some(function) = pending.pop() {
            for inst in function
                .body(module)
                .into_iter()
                .flat_map(|it| module.walk(it))
            {
                instructions += 1;
                for callee in named_functions(module, inst) {
                    callees[function].push(callee);
                    mentions[callee] += 1;
                    if !std::mem::replace(&mut reached[callee], true) {
                        pending.push(callee);
                    }
                }
            }
        }

        callers_first.retain(|&it| mentions[it] == 0);
        let mut done = 0;
        while let Some(&function) = callers_first.get(done) {
            done += 1;
            for &callee in &callees[function] {
                mentions[callee] -= 1;
                if mentions[callee] == 0 {
                    callers_first.push(callee);
                }
            }
        }
        Self {
            roots,
            reached,
            callers_first,
            instructions,
        }
    }
}
