//! Which functions can run, and which calls which.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Declaration, Decoration, Function, IdMap, Inst, Module};

/// An instruction that names a function. Most are calls, but an extension's instruction can also
/// take a function to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The instruction.
    pub inst: Inst,
    /// The function that it names.
    pub callee: Function,
}

/// The functions that an instruction needs. Debug information needs none.
#[inline]
pub fn named_functions(module: &Module, inst: Inst) -> impl Iterator<Item = Function> {
    let named = module.operands(inst).iter().filter_map(|it| it.function());
    named.filter(move |_| !module.is_debug_info(inst))
}

/// The functions that something other than a function's code needs: entry points, exports, and
/// what a declaration names. A module with no entry point is a library, and needs them all.
pub fn root_functions(module: &Module) -> Vec<Function> {
    let mut is_root = IdMap::<Function, bool>::new();
    for entry in module.entry_points() {
        is_root[entry.function] = true;
    }
    for &declaration in module.declarations() {
        if let Declaration::Inst(inst) = declaration {
            named_functions(module, inst).for_each(|it| is_root[it] = true);
        }
    }
    let is_linked = |it| {
        module
            .decoration(it, Decoration::LinkageAttributes)
            .is_some()
    };
    let is_library = module.entry_points().is_empty();
    let functions = module.functions().iter().copied();
    functions
        .filter(|&it| is_root[it] || is_library || is_linked(it))
        .collect()
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visit {
    #[default]
    Never,
    /// Its callees are still being searched.
    Open,
    Done,
}

#[derive(Clone, Default)]
struct Node {
    visit: Visit,
    calls: Range<u32>,
}

/// The functions that some roots reach, and the calls among them.
#[derive(Clone, Default)]
pub struct CallGraph {
    nodes: IdMap<Function, Node>,
    calls: Vec<Call>,
    callees_first: SmallVec<[Function; 4]>,
    recursion: Option<Call>,
}

impl CallGraph {
    /// The graph of all that `roots` name, however indirectly.
    pub fn of(module: &Module, roots: impl IntoIterator<Item = Function>) -> Self {
        Self::search(roots, |function, calls| {
            let body = function.body(module).into_iter();
            for inst in body.flat_map(|it| module.walk(it)) {
                calls.extend(named_functions(module, inst).map(|callee| Call { inst, callee }));
            }
        })
    }

    /// As [`CallGraph::of`], for a caller that walks the code anyway, or that cannot trust it.
    /// `visit` gets each function once, when it is first reached, and appends that one's calls.
    pub fn search(
        roots: impl IntoIterator<Item = Function>,
        mut visit: impl FnMut(Function, &mut Vec<Call>),
    ) -> Self {
        let mut graph = Self::default();
        // Each open function, with those of its calls that are still to be followed.
        let mut open = SmallVec::<[(Function, Range<u32>); 8]>::new();
        for root in roots {
            let mut next = Some(root);
            loop {
                if let Some(function) = next.take().filter(|&it| !graph.reaches(it)) {
                    let start = graph.calls.len() as u32;
                    visit(function, &mut graph.calls);
                    let calls = start..graph.calls.len() as u32;
                    open.push((function, calls.clone()));
                    let visit = Visit::Open;
                    graph.nodes[function] = Node { visit, calls };
                }
                let Some((function, calls)) = open.last_mut() else {
                    break;
                };
                if let Some(index) = calls.next() {
                    let call = graph.calls[index as usize];
                    if graph.nodes[call.callee].visit == Visit::Open {
                        graph.recursion.get_or_insert(call);
                    }
                    next = Some(call.callee);
                } else {
                    graph.nodes[*function].visit = Visit::Done;
                    graph.callees_first.push(*function);
                    open.pop();
                }
            }
        }
        graph
    }

    /// Whether a function is a root, or is named by a function that is reached.
    #[inline]
    pub fn reaches(&self, function: Function) -> bool {
        self.nodes[function].visit != Visit::Never
    }

    /// The functions that are reached, each after all that it calls, unless there is recursion.
    #[inline]
    pub fn callees_first(&self) -> &[Function] {
        &self.callees_first
    }

    /// The calls that one function makes, in order.
    #[inline]
    pub fn calls_of(&self, function: Function) -> &[Call] {
        let Range { start, end } = self.nodes[function].calls;
        &self.calls[start as usize..end as usize]
    }

    /// The calls of all the functions that are reached.
    #[inline]
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// A call that closes a cycle. A module that validates has none among its `call`s.
    pub fn recursion(&self) -> Option<Call> {
        self.recursion
    }

    /// `root` and the functions below it, in the order of first mention, breadth first.
    pub fn reached_from(&self, root: Function) -> Vec<Function> {
        let (mut reached, mut seen) = (vec![root], crate::hash::FastSet::from_iter([root]));
        let mut done = 0;
        while let Some(&function) = reached.get(done) {
            done += 1;
            let callees = self.calls_of(function).iter().map(|it| it.callee);
            reached.extend(callees.filter(|&it| seen.insert(it)));
        }
        reached
    }

    /// How large each function would be if the calls that `expands` chooses were replaced by their
    /// callees, at any depth. Nothing is expanded to find out, and a sum stops at `u64::MAX`.
    pub fn expanded_sizes(
        &self,
        mut own_size: impl FnMut(Function) -> u64,
        mut expands: impl FnMut(Call) -> bool,
    ) -> IdMap<Function, u64> {
        let mut sizes = IdMap::<Function, u64>::new();
        for &function in self.callees_first() {
            let expanded = self.calls_of(function).iter().filter(|&&it| expands(it));
            sizes[function] = expanded
                .map(|it| sizes[it.callee])
                .fold(own_size(function), u64::saturating_add);
        }
        sizes
    }
}
