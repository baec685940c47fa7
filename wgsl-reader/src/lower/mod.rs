//! From a checked program to IR, with exactly WGSL's meaning.
//!
//! - A constant expression needs no code. It becomes a constant of the IR where it is used.
//! - A `let` is an SSA value, and a `var` is a variable.
//! - A reference, a pointer, a texture or a sampler is a [`Place`]: a variable and a path into it.
//!   It gives no instruction until it is read or written, so no pointer is ever chosen in a run.
//! - A function with such parameters has an instance for each shape of their places.

mod builtins;
mod calls;
mod code;
mod constants;
mod expressions;
mod globals;
mod interface;
mod lines;
mod notes;
mod operators;
mod overrides;
mod places;
mod requirements;
mod specialization;
mod statements;
mod synchronization;
mod textures;
mod twins;
mod types;
mod views;

use ir_core::hash::FastMap;
use ir_core::limits::ID_BOUND;
use ir_core::{self as ir, Capability, Module, Value};
use spirv_syntax::MemorySemantics;
use wgsl_lang::{Enable, Note};

use self::calls::Instances;
use self::code::Code;
use self::overrides::Overrides;
use self::places::{Place, PlaceNode};
use self::statements::Body;
use self::types::TypeMap;
use crate::Options;
use crate::arena::Table;
use crate::constants::Constant;
use crate::diagnostic::{Diagnostic, Report};
use crate::limits::GLOBAL_VARIABLES;
use crate::program::Program;
use crate::tree::{Expr, Function, Span, Tree, Variable};
use crate::uses::{self, Uses};

/// The module, or nothing after an error.
pub(crate) fn lower(
    mut program: Program<'_>,
    options: &Options,
    report: &mut Report,
) -> Option<Module> {
    let mut frozen = Vec::new();
    loop {
        let mut lowerer = Lowerer::new(&program, options);
        lowerer.note(Note::READ);
        lowerer.declare_globals();
        lowerer.declare_functions();
        let blocked = std::mem::take(&mut lowerer.overrides.blocked);
        if blocked.is_empty() {
            return lowerer.finish(report);
        }
        program = overrides::freeze(&program, options, &blocked, &mut frozen, report)?;
    }
}

/// What an expression or a name stands for.
#[derive(Clone, Copy)]
enum Item {
    Nothing,
    Value(Value),
    Place(Place),
}

struct Lowerer<'a, 't> {
    program: &'a Program<'t>,
    tree: &'t Tree<'t>,
    options: &'a Options,
    code: Code<'t>,
    types: TypeMap,
    constants: Table<Constant, Option<Value>>,
    /// The constant arrays and matrices that a run indexes, each in one private variable.
    tables: FastMap<Value, Value>,
    items: Table<Expr, Item>,
    bindings: Table<Variable, Item>,
    /// For a `let` of a loop's body that its continuing block has not used yet: that loop.
    uncarried: Table<Variable, Option<ir::Loop>>,
    places: Table<Place, PlaceNode>,
    /// The nodes that are still to be lowered, with the next one last.
    pending: Vec<Expr>,
    body: Body,
    instances: Instances,
    helpers: FastMap<code::Helper, ir::Function>,
    overrides: Overrides,
    uses: Uses,
    /// The size of each compute entry point's workgroup.
    workgroups: FastMap<ir::Function, [Value; 3]>,
    /// The kinds of memory that the barriers so far order.
    ordered: MemorySemantics,
    wanted_functions: Table<Function, bool>,
    /// Nothing stands for all.
    wanted_variables: Option<Table<Variable, bool>>,
    diagnostics: Vec<Diagnostic>,
    has_failed: bool,
}

impl<'a, 't> Lowerer<'a, 't> {
    fn new(program: &'a Program<'t>, options: &'a Options) -> Self {
        let (tree, uses) = (program.tree, Uses::new(program));
        let (wanted_functions, wanted_variables) = wanted(program, &uses, options);
        Self {
            program,
            tree,
            options,
            code: Code::new(tree, options),
            types: TypeMap::new(program),
            constants: Table::beside(program.constants.table(), None),
            tables: FastMap::default(),
            items: Table::beside(&tree.exprs, Item::Nothing),
            bindings: Table::beside(&tree.variables, Item::Nothing),
            uncarried: Table::beside(&tree.variables, None),
            places: Table::with_capacity(tree.exprs.len() / 4),
            pending: Vec::with_capacity(64),
            body: Body::default(),
            instances: Instances::new(tree),
            helpers: FastMap::default(),
            overrides: Overrides::new(program),
            workgroups: FastMap::default(),
            ordered: MemorySemantics::Relaxed,
            wanted_functions,
            wanted_variables,
            uses,
            diagnostics: Vec::new(),
            has_failed: false,
        }
    }

    fn finish(mut self, report: &mut Report) -> Option<Module> {
        self.define_functions();
        if self.code.entry_points().is_empty() {
            self.code.require_capability(Capability::Linkage);
            self.export_initializer();
        }
        self.remove_scratch();
        self.make_coherent();
        if self.code.variables().nth(GLOBAL_VARIABLES).is_some() {
            let message = format!(
                "SPIR-V takes at most {GLOBAL_VARIABLES} module-scope variables, inputs and outputs"
            );
            self.fail(Span::default(), message);
        }
        self.diagnostics.into_iter().for_each(|it| report.add(it));
        if self.has_failed {
            return None;
        }
        let mut module = self.code.into_module();
        if self.options.bounds_indexes {
            let bounded = ir_passes::bound_indexes(&mut module);
            bounded.expect("WGSL has no memory whose extent is unknown");
        }
        if self.tree.enables(Enable::F16) {
            requirements::of_types(&mut module);
        }
        debug_assert_eq!(module.missing_requirements(), ir::Requirements::default());
        module.mark_as_read();
        Some(module)
    }

    /// Whether to go on. Some code is lowered many times, so the module can outgrow the text.
    #[inline]
    fn has_room(&mut self, span: Span) -> bool {
        if self.code.value_count() > ID_BOUND as usize {
            self.fail(
                span,
                format!("the module needs more than SPIR-V's {ID_BOUND} ids"),
            );
        }
        !self.has_failed
    }

    /// Refuses a valid program that SPIR-V cannot hold. Only the first such error is kept.
    #[cold]
    fn fail(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.has_failed, true) {
            self.diagnostics.push(Diagnostic::error(span, message));
        }
    }
}

/// The functions that the entry points call, and with one chosen, the variables that it uses. A
/// library keeps all its functions.
fn wanted(
    program: &Program<'_>,
    uses: &Uses,
    options: &Options,
) -> (Table<Function, bool>, Option<Table<Variable, bool>>) {
    let (tree, name) = (program.tree, options.entry_point.as_deref());
    let entries = tree.functions.ids().filter(|&it| {
        program[it].stage.is_some()
            && name.is_none_or(|name| tree.name(tree[it].name.symbol) == name)
    });
    let first = entries.clone().next();
    let mut functions = Table::beside(&tree.functions, first.is_none());
    for function in uses::functions(program, entries) {
        functions[function] = true;
    }
    let variables = name.and(first).map(|entry| {
        let mut variables = Table::beside(&tree.variables, false);
        for variable in uses.variables(program, entry) {
            variables[variable] = true;
        }
        variables
    });
    (functions, variables)
}
