//! Where in a module something is, in the words of every message.

use std::fmt;

use crate::op::wraps;
use crate::{Annotated, Function, Inst, Location, Module, Type, Value, ValueDef};

/// What a message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// The module as a whole.
    Module,
    /// A function.
    Function(Function),
    /// An instruction.
    Inst(Inst),
    /// A value.
    Value(Value),
    /// A type.
    Type(Type),
}

wraps!(Site: Function(Function), Inst(Inst), Value(Value), Type(Type));

impl From<Annotated> for Site {
    fn from(target: Annotated) -> Self {
        match target {
            Annotated::Value(value) => value.into(),
            Annotated::Type(ty) => ty.into(),
            Annotated::Function(function) => function.into(),
        }
    }
}

impl Site {
    /// The instruction that it is, or that makes it. A join's value is made by its construct.
    pub fn inst(self, module: &Module) -> Option<Inst> {
        match self {
            Self::Inst(inst) => Some(inst),
            Self::Value(value) => match module.def(value) {
                ValueDef::Global(inst) | ValueDef::Inst(inst) => Some(inst),
                ValueDef::Result(construct) => Some(construct.inst(module)),
                ValueDef::BlockParam(block) => Some(block.construct(module).inst(module)),
                ValueDef::FunctionParam(_) => None,
            },
            Self::Module | Self::Function(_) | Self::Type(_) => None,
        }
    }

    /// The function that it is, or is in.
    pub fn function(self, module: &Module) -> Option<Function> {
        match self {
            Self::Function(function) => Some(function),
            Self::Value(value) if let ValueDef::FunctionParam(function) = module.def(value) => {
                Some(function)
            }
            _ => module.function_of(self.inst(module)?),
        }
    }

    /// Its position in the source.
    pub fn location(self, module: &Module) -> Option<Location> {
        match (self, self.inst(module)) {
            (_, Some(inst)) => module.location(inst),
            (Self::Type(ty), _) => module.location(ty),
            _ => module.location(self.function(module)?),
        }
    }

    /// Its name in quotes, or else its opcode.
    fn subject(self, module: &Module) -> Option<String> {
        let (name, opcode) = match self {
            Self::Module | Self::Function(_) => return None,
            Self::Type(ty) => (module.name(ty), Some(module.type_opcode(ty))),
            Self::Inst(inst) => (
                module.result(inst).and_then(|it| module.name(it)),
                module.op(inst).opcode(),
            ),
            Self::Value(value) => (
                module.name(value),
                module.def_op(value).and_then(|(op, _)| op.opcode()),
            ),
        };
        // GLSL's blocks often have no name of their own.
        let of_block = || {
            let inst = self.inst(module).filter(|&it| module.is_variable(it))?;
            let pointer = module.try_type_of(module.result(inst)?)?;
            module.name(module.pointee(pointer)?)
        };
        let name = name.filter(|it| !it.is_empty()).or_else(of_block);
        let quoted = name.filter(|it| !it.is_empty()).map(|it| format!("{it:?}"));
        quoted.or_else(|| Some(format!("Op{}", opcode?)))
    }

    /// The place in brackets, after a space, to end a message with. It is empty if none is known.
    pub fn describe(self, module: &Module) -> String {
        let place = Whereabouts::of(module, self).to_string();
        if place.is_empty() {
            place
        } else {
            format!(" ({place})")
        }
    }
}

/// A function's name, or else that of its entry point. An empty name counts as none.
pub fn function_name(module: &Module, function: Function) -> Option<String> {
    let of_entry = || {
        let mut entries = module.entry_points().iter();
        Some(module.text(entries.find(|it| it.function == function)?.name))
    };
    let own = module.name(function).filter(|it| !it.is_empty());
    Some(own.or_else(of_entry)?.into_owned())
}

/// What is known of a place, as text that outlives the module.
///
/// It shows as `"total" in function "main" at sum.comp:7`, less what is not known. Text from the
/// shader is escaped, so that it stays on its line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Whereabouts {
    /// The thing itself, as it is to be shown.
    pub subject: Option<String>,
    /// The name of the function.
    pub function: Option<String>,
    /// The source file and line.
    pub source: Option<(String, u32)>,
}

impl Whereabouts {
    /// Those of a site.
    pub fn of(module: &Module, site: impl Into<Site>) -> Self {
        let site = site.into();
        let function = site.function(module);
        Self {
            subject: site.subject(module),
            function: function.and_then(|it| function_name(module, it)),
            source: Self::source_of(module, site.location(module)),
        }
    }

    /// The file and line of a location.
    pub fn source_of(module: &Module, location: Option<Location>) -> Option<(String, u32)> {
        let source = module.source_line(location?)?;
        Some((module.text(source.file).into_owned(), source.line))
    }
}

impl fmt::Display for Whereabouts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let function = self.function.as_ref();
        let source = self.source.as_ref();
        let parts = [
            self.subject.clone(),
            function.map(|name| format!("in function {name:?}")),
            source.map(|(file, line)| format!("at {}:{line}", file.escape_debug())),
        ];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(" "))
    }
}
