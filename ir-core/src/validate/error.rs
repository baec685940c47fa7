//! Faults as the checks raise them, and errors as the caller gets them.

use std::fmt::{self, Display};

use crate::conventions::{self, Whereabouts};
use crate::text::Printer;
use crate::{Function, Inst, Module};

pub(super) type Checked<T = ()> = Result<T, Fault>;

/// One pointer wide, so that a check's result fits in a register.
pub(super) struct Fault(Box<(FaultKind, String)>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FaultKind {
    Plain,
    ForeignId,
    /// The operands are not of the number and kinds that a type rule needs.
    Shape,
    /// A type rule is broken, so the message goes on to list the operands' types.
    Types,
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
    In(conventions::Site),
    /// By its place among the module's.
    EntryPoint(usize),
}

impl Site {
    pub(super) const MODULE: Self = Self::In(conventions::Site::Module);
}

impl<T: Into<conventions::Site>> From<T> for Site {
    #[inline]
    fn from(site: T) -> Self {
        Self::In(site.into())
    }
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValidationError {
    message: String,
    inst: Option<Inst>,
    text: Option<String>,
    function: Option<Function>,
    whereabouts: Whereabouts,
}

impl ValidationError {
    fn new(module: &Module, site: Site, fault: Fault, printer: Option<&Printer<'_>>) -> Self {
        let (kind, mut message) = *fault.0;
        let place = match site {
            Site::In(place) => place,
            Site::EntryPoint(_) => conventions::Site::Module,
        };
        let (inst, function) = (place.inst(module), place.function(module));
        let mut error = Self {
            message: String::new(),
            inst,
            text: None,
            function,
            whereabouts: Whereabouts::default(),
        };
        if let Some(printer) = printer {
            if let (Some(inst), FaultKind::Types) = (inst, kind) {
                message += &operand_types(module, printer, inst);
            }
            error.text = site_text(module, printer, site);
            // The text says more than a subject would.
            error.whereabouts = Whereabouts {
                subject: None,
                ..Whereabouts::of(module, place)
            };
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
        self.whereabouts.function.as_deref()
    }

    /// The source file and line, if the module has debug information.
    pub fn source_line(&self) -> Option<(&str, u32)> {
        let (file, line) = self.whereabouts.source.as_ref()?;
        Some((file, *line))
    }
}

fn site_text(module: &Module, printer: &Printer<'_>, site: Site) -> Option<String> {
    match site {
        Site::In(conventions::Site::Type(ty)) => Some(printer.type_definition(ty).to_string()),
        Site::In(place) => Some(printer.inst(place.inst(module)?).to_string()),
        Site::EntryPoint(index) => {
            let name = module.text(module.entry_points[index].name);
            Some(format!("entry point {name:?}"))
        }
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

/// The message, and then a line each for what is at fault and where it is, if those are known.
impl Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(text) = &self.text {
            write!(f, "\n  at {text}")?;
        }
        if self.whereabouts != Whereabouts::default() {
            write!(f, "\n  {}", self.whereabouts)?;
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
