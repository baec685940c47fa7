//! Why a module was refused, and where in it.

use std::fmt;

use ir_core::{Function, Inst, Module, Value, ValueDef};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The two reasons for a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The module does something that WGSL has no faithful way to say.
    Unsupported,
    /// The module passes a limit of WGSL's compilers or of this crate.
    Limit,
}

/// A refusal: the feature that WGSL lacks, and where the module uses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Refusal>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Refusal {
    kind: ErrorKind,
    feature: String,
    place: String,
}

impl Error {
    #[cold]
    pub(crate) fn unsupported(
        module: &Module,
        at: impl Into<Site>,
        feature: impl ToString,
    ) -> Self {
        Self(Box::new(Refusal {
            kind: ErrorKind::Unsupported,
            feature: feature.to_string(),
            place: at.into().describe(module),
        }))
    }

    #[cold]
    pub(crate) fn limit(module: &Module, at: impl Into<Site>, feature: impl ToString) -> Self {
        let mut error = Self::unsupported(module, at, feature);
        error.0.kind = ErrorKind::Limit;
        error
    }

    /// Which of the two reasons it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What cannot be written, such as `64-bit floats`. It holds no text from the shader, so
    /// refusals can be tallied by it.
    pub fn feature(&self) -> &str {
        &self.0.feature
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Refusal { feature, place, .. } = &*self.0;
        match self.kind() {
            ErrorKind::Unsupported => write!(f, "WGSL cannot express {feature}{place}"),
            ErrorKind::Limit => write!(f, "too large for WGSL: {feature}{place}"),
        }
    }
}

impl std::error::Error for Error {}

/// What a message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    Module,
    Function(Function),
    Inst(Inst),
    Value(Value),
}

impl From<Function> for Site {
    fn from(function: Function) -> Self {
        Self::Function(function)
    }
}

impl From<Inst> for Site {
    fn from(inst: Inst) -> Self {
        Self::Inst(inst)
    }
}

impl From<Value> for Site {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl Site {
    /// The place in brackets, after a space, or nothing. Text from the shader is quoted.
    pub(crate) fn describe(self, module: &Module) -> String {
        let mut parts = Vec::new();
        let (value, inst) = match self {
            Self::Module | Self::Function(_) => (None, None),
            Self::Inst(inst) => (module.result(inst), Some(inst)),
            Self::Value(value) => (Some(value), module.def_inst(value)),
        };
        let name = value.and_then(|it| module.name(it).filter(|name| !name.is_empty()));
        let opcode = inst.and_then(|inst| module.op(inst).opcode());
        parts.extend(match name {
            Some(name) => Some(format!("{name:?}")),
            None => opcode.map(|opcode| format!("Op{opcode}")),
        });
        let function = match (self, value.map(|it| module.def(it))) {
            (Self::Function(function), _) | (_, Some(ValueDef::FunctionParam(function))) => {
                Some(function)
            }
            _ => inst.and_then(|inst| module.function_of(inst)),
        };
        if let Some(function) = function {
            let mut entries = module.entry_points().iter();
            let entry = entries.find(|entry| entry.function == function);
            let name = module.name(function);
            parts.push(match name.or(entry.map(|entry| module.text(entry.name))) {
                Some(name) => format!("in function {name:?}"),
                None => "in a function with no name".into(),
            });
        }
        if let Some(source) = inst.and_then(|inst| module.source_line(module.location(inst)?)) {
            let file = module.text(source.file);
            parts.push(format!("at {}:{}", file.escape_debug(), source.line));
        }
        if parts.is_empty() {
            String::new()
        } else {
            format!(" ({})", parts.join(" "))
        }
    }
}
