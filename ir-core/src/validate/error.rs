//! Faults as the checks raise them, and errors as the caller gets them.

use std::fmt::{self, Display};

use crate::op::wraps;
use crate::text::Printer;
use crate::{Annotated, Function, Inst, Module, Type, Value, ValueDef};

pub(super) type Checked<T = ()> = Result<T, Fault>;

/// One pointer wide, so that a check's result fits in a register.
pub(super) struct Fault(Box<(FaultKind, String)>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FaultKind {
    Plain,
    ForeignId,
    /// The operands are not of the number and kinds that a type rule needs.
    Shape,
    /// A type rule that holds of all types.
    Types,
    /// A type rule that extensions lift for their own types.
    CoreTypes,
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub(super) fn of(kind: FaultKind, message: impl Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    pub(super) fn new(message: impl Display) -> Self {
        Self::of(FaultKind::Plain, message)
    }

    pub(super) fn types(message: impl Display) -> Self {
        Self::of(FaultKind::Types, message)
    }

    pub(super) fn foreign_id() -> Self {
        Self::of(FaultKind::ForeignId, "an id belongs to another module")
    }

    pub(super) fn within(self, part: impl Display) -> Self {
        Self::of(self.kind(), format_args!("{part}: {}", self.0.1))
    }

    pub(super) fn kind(&self) -> FaultKind {
        self.0.0
    }

    pub(super) fn is_foreign_id(&self) -> bool {
        self.kind() == FaultKind::ForeignId
    }
}

#[inline]
pub(super) fn ensure(holds: bool, message: &'static str) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(Fault::new(message))
    }
}

/// What a fault is about.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Inst(Inst),
    Type(Type),
    Function(Function),
    EntryPoint(usize),
    Module,
}

wraps!(Site: Inst(Inst), Type(Type), Function(Function));

impl Site {
    pub(super) fn of(module: &Module, target: Annotated) -> Self {
        let of_value = |value: Value| match module.def(value) {
            ValueDef::Global(inst) | ValueDef::Inst(inst) => inst.into(),
            ValueDef::Result(construct) => construct.inst(module).into(),
            ValueDef::BlockParam(block) => block.construct(module).inst(module).into(),
            ValueDef::FunctionParam(function) => function.into(),
        };
        match target {
            Annotated::Value(value) => of_value(value),
            Annotated::Type(ty) => ty.into(),
            Annotated::Function(function) => function.into(),
        }
    }
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValidationError {
    message: String,
    inst: Option<Inst>,
    text: Option<String>,
    function: Option<Function>,
    function_name: Option<String>,
    source_line: Option<(String, u32)>,
}

impl ValidationError {
    fn new(module: &Module, site: Site, fault: Fault, printer: Option<&Printer<'_>>) -> Self {
        let (kind, mut message) = *fault.0;
        let (inst, function, location) = match site {
            Site::Inst(inst) => (Some(inst), module.function_of(inst), module.location(inst)),
            Site::Type(ty) => (None, None, module.location(ty)),
            Site::Function(function) => (None, Some(function), module.location(function)),
            Site::EntryPoint(_) | Site::Module => (None, None, None),
        };
        let mut error = Self {
            message: String::new(),
            inst,
            text: None,
            function,
            function_name: None,
            source_line: None,
        };
        if let Some(printer) = printer {
            if let (Some(inst), FaultKind::Types | FaultKind::CoreTypes) = (inst, kind) {
                message += &operand_types(module, printer, inst);
            }
            error.text = site_text(module, printer, site);
            error.function_name = function.and_then(|function| function_name(module, function));
            let line = location.and_then(|location| module.source_line(location));
            error.source_line = line.map(|it| (module.text(it.file).into_owned(), it.line));
        }
        Self { message, ..error }
    }

    /// The rule, and how it is broken.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The instruction at fault, unless it is a type, a signature or an entry point.
    pub fn inst(&self) -> Option<Inst> {
        self.inst
    }

    /// The instruction or declaration at fault, as text.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// The function that the fault is in.
    pub fn function(&self) -> Option<Function> {
        self.function
    }

    /// That function's name, or its entry point's.
    pub fn function_name(&self) -> Option<&str> {
        self.function_name.as_deref()
    }

    /// The source file and line, if the module has debug information.
    pub fn source_line(&self) -> Option<(&str, u32)> {
        let (file, line) = self.source_line.as_ref()?;
        Some((file, *line))
    }
}

fn site_text(module: &Module, printer: &Printer<'_>, site: Site) -> Option<String> {
    match site {
        Site::Inst(inst) => Some(printer.inst(inst).to_string()),
        Site::Type(ty) => Some(printer.type_definition(ty).to_string()),
        Site::EntryPoint(index) => {
            let name = module.text(module.entry_points[index].name);
            Some(format!("entry point {name:?}"))
        }
        Site::Function(_) | Site::Module => None,
    }
}

fn operand_types(module: &Module, printer: &Printer<'_>, inst: Inst) -> String {
    let types = module.args(inst).filter_map(|arg| module.try_type_of(arg));
    let mut types: Vec<_> = types.take(9).map(|ty| printer.ty(ty).to_string()).collect();
    match types.as_mut_slice() {
        [] => return String::new(),
        [_, _, _, _, _, _, _, _, ninth] => *ninth = "…".into(),
        _ => {}
    }
    format!(" (operands: {})", types.join(", "))
}

fn function_name(module: &Module, function: Function) -> Option<String> {
    let entry = || {
        let mut entries = module.entry_points.iter();
        Some(module.text(entries.find(|it| it.function == function)?.name))
    };
    Some(module.name(function).or_else(entry)?.into_owned())
}

/// The message, and then a line for each thing that is known of the place.
impl Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(text) = &self.text {
            write!(f, "\n  at {text}")?;
        }
        if let Some(name) = &self.function_name {
            write!(f, "\n  in function {name:?}")?;
        }
        if let Some((file, line)) = &self.source_line {
            write!(f, "\n  from {}:{line}", file.escape_debug())?;
        }
        Ok(())
    }
}

impl std::error::Error for ValidationError {}

/// What [`validate`](crate::validate()) found: at least one error.
#[derive(Clone, PartialEq, Eq)]
pub struct ValidationErrors(Vec<ValidationError>);

impl ValidationErrors {
    #[cold]
    pub(super) fn new(module: &Module, faults: Vec<(Site, Fault)>, can_print: bool) -> Self {
        let printer = can_print.then(|| Printer::new(module));
        let describe = |(site, fault)| ValidationError::new(module, site, fault, printer.as_ref());
        Self(faults.into_iter().map(describe).collect())
    }

    /// The errors, in the order in which they were found.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &ValidationError> {
        self.0.iter()
    }
}

impl Display for ValidationErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.0.iter().enumerate() {
            write!(f, "{}{error}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// As [`Display`], so that `unwrap` and `main` show something readable.
impl fmt::Debug for ValidationErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for ValidationErrors {}
