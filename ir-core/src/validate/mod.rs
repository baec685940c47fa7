//! Checks a module against the rules of the IR, in one walk.
//!
//! Each instruction goes through these layers in turn, so a later one can rely on the earlier:
//!
//! 1. `scope`: its ids are this module's, and its values are visible. A type or a module-level
//!    value is checked by `declarations` at its first mention, so what nothing uses may be stale.
//! 2. `flow`: it stands where the structure allows, and its edges have the right arguments.
//! 3. `shape` and `typing`: its operands follow the grammar, and have the right types.
//!
//! `annotations` checks what is attached to each thing, and `functions` signatures, entry points
//! and the call graph. Of the rules of Vulkan as an environment, only the types of built-in
//! variables are checked, by `built_ins`.

mod annotations;
mod built_ins;
mod declarations;
mod error;
mod flow;
mod functions;
mod joins;
mod scope;
mod shape;
mod typing;

use smallvec::SmallVec;

use self::declarations::TypeState;
use self::error::{Checked, Fault, Site};
pub use self::error::{ValidationError, ValidationErrors};
use self::flow::Frame;
use self::functions::Functions;
use self::scope::Scopes;
use crate::hash::FastMap;
use crate::{BuiltIn, Location, Markers, Module, Operand, Value};

/// The most errors that one run reports.
const MOST_ERRORS: usize = 20;

/// Checks ids, structure, lexical scope, the arguments of every edge, and the shape and types of
/// operands and built-in variables. The rest of this workspace takes a module that passes, and may
/// panic on another.
///
/// Not checked are capabilities, memory layouts, what each stage may do, and the operand types of
/// the vendors' instructions that shir only carries: `spirv-val` knows those.
///
/// ```
/// use ir_core::{Builder, Module, Version, validate};
///
/// let mut module = Module::new(Version::V1_3);
/// Builder::compute(&mut module, "main", [1, 1, 1]).add(1.0, 2u32);
///
/// let errors = validate(&module).unwrap_err();
/// let first = errors.iter().next().unwrap();
/// assert_eq!(first.function_name(), Some("main"));
/// assert!(first.message().starts_with("the operands must have the result's type"));
/// ```
///
/// # Errors
///
/// The first 20 faults, each at its instruction or declaration.
pub fn validate(module: &Module) -> Result<(), ValidationErrors> {
    let mut validator = Validator {
        module,
        scopes: Scopes::new(module),
        types: vec![TypeState::Unseen; module.type_count()],
        frames: SmallVec::new(),
        functions: Functions::new(module),
        deferred: Vec::new(),
        origins: FastMap::default(),
        repeated_built_ins: FastMap::default(),
        location: None,
        markers: Markers::default(),
        faults: Vec::new(),
        has_foreign_id: false,
    };
    validator.check_declarations();
    validator.check_functions();
    validator.check_entry_points();
    validator.check_deferred();
    if validator.faults.is_empty() {
        return Ok(());
    }
    let can_print = !validator.has_foreign_id;
    Err(ValidationErrors::new(module, validator.faults, can_print))
}

struct Validator<'m> {
    module: &'m Module,
    scopes: Scopes,
    types: Vec<TypeState>,
    /// One for each open block.
    frames: SmallVec<[Frame; 8]>,
    functions: Functions,
    /// Mentions that may come before their declaration, and so are followed last.
    deferred: Vec<(Site, Operand)>,
    /// For each pointer or image that goes through a join, the one value that it stands for.
    origins: FastMap<Value, Value>,
    /// The built-in variables that are arrays, with an element for each vertex or primitive.
    repeated_built_ins: FastMap<Value, BuiltIn>,
    /// The location that was checked last, and its markers.
    location: Option<Location>,
    markers: Markers,
    faults: Vec<(Site, Fault)>,
    has_foreign_id: bool,
}

impl Validator<'_> {
    #[inline]
    fn report(&mut self, site: impl Into<Site>, checked: Checked) {
        if let Err(fault) = checked {
            self.record(site.into(), fault);
        }
    }

    #[cold]
    fn record(&mut self, site: Site, fault: Fault) {
        if !self.is_done() {
            self.has_foreign_id = fault.is_foreign_id();
            self.faults.push((site, fault));
        }
    }

    /// After an id of another module nothing can be looked up safely, so the run ends.
    #[inline]
    fn is_done(&self) -> bool {
        self.has_foreign_id || self.faults.len() >= MOST_ERRORS
    }
}
