//! All that comes before the functions.

use std::fmt;

use spirv_syntax::grammar::EnumKind;

use super::plan::{Spelling, first_name};
use super::{MarkersInForce, Printer, commas};
use crate::text::FORMAT;
use crate::{AnnotationKind, Declaration, ExecutionMode, Function, Located, Operand, TypeKind};

/// The width past which a `declare` line takes no more items.
const LINE_WIDTH: usize = 100;

impl Printer<'_> {
    pub(super) fn write_header(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.module;
        writeln!(f, "shir {FORMAT}\nspirv {}", module.version())?;
        for capability in module.capabilities() {
            writeln!(f, "capability {capability}")?;
        }
        for &extension in module.extensions() {
            writeln!(f, "extension {}", self.string(extension))?;
        }
        let (addressing, memory) = module.memory_model();
        writeln!(f, "memory_model {addressing} {memory}")
    }

    pub(super) fn write_declarations(
        &self,
        f: &mut fmt::Formatter<'_>,
        markers: &mut MarkersInForce,
    ) -> fmt::Result {
        if !self.plan.lines.is_empty() {
            writeln!(f)?;
        }
        // The width of the `declare` line that is still open.
        let mut open = None;
        for line in &self.plan.lines {
            let located = match line.declaration {
                Declaration::Type(ty) => Some(Located::Type(ty)),
                Declaration::Inst(inst) => Some(Located::Inst(inst)),
                Declaration::ForwardPointer(_) => None,
            };
            let inline = self.inline_declaration(line.declaration);
            if let Some(width) = open.take() {
                if let (Some(item), Some(located)) = (&inline, located)
                    && width + 2 + item.len() <= LINE_WIDTH
                    && self.is_in_force(markers, located)
                {
                    write!(f, ", {item}")?;
                    open = Some(width + 2 + item.len());
                    continue;
                }
                writeln!(f)?;
            }
            if let Some(located) = located {
                self.write_markers(f, markers, located, 0)?;
            }
            if let Some(item) = inline {
                write!(f, "declare {item}")?;
                open = Some("declare ".len() + item.len());
                continue;
            }
            if !line.is_listed {
                f.write_str("unlisted ")?;
            }
            self.write_declaration(f, line.declaration)?;
            writeln!(f)?;
        }
        open.map_or(Ok(()), |_| writeln!(f))
    }

    fn inline_declaration(&self, declaration: Declaration) -> Option<String> {
        let is_inline = |spelling| matches!(spelling, Spelling::Inline(_));
        match declaration {
            Declaration::Type(ty) => {
                is_inline(self.plan.types[ty]).then(|| self.ty(ty).to_string())
            }
            Declaration::Inst(inst) => {
                let value = self.module.result(inst)?;
                is_inline(self.plan.values[value]).then(|| self.value(value).to_string())
            }
            Declaration::ForwardPointer(_) => None,
        }
    }

    fn write_declaration(
        &self,
        f: &mut fmt::Formatter<'_>,
        declaration: Declaration,
    ) -> fmt::Result {
        match declaration {
            Declaration::Type(ty) => {
                write!(f, "{} = ", self.ty(ty))?;
                if self.module.type_kind(ty) == TypeKind::Struct {
                    return self.write_struct(f, ty);
                }
                self.write_type_body(f, ty)?;
                write!(f, "{}", self.attributes(ty))
            }
            Declaration::ForwardPointer(ty) => write!(f, "forward_pointer {}", self.ty(ty)),
            Declaration::Inst(inst) => write!(f, "{}", self.inst(inst)),
        }
    }

    pub(super) fn write_entry_points(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.module;
        if !module.entry_points().is_empty() {
            writeln!(f)?;
        }
        for entry in module.entry_points() {
            let (name, function) = (self.string(entry.name), self.function(entry.function));
            write!(f, "entry_point {} {function} {name}", entry.stage)?;
            if !entry.interface.is_empty() {
                write!(
                    f,
                    " [{}]",
                    commas(entry.interface.iter().map(|&it| self.value(it)))
                )?;
            }
            if let Spelling::Name(name, _) = self.plan.functions[entry.function]
                && name == entry.name
                && first_name(module, entry.function.into()).is_none()
            {
                f.write_str(" @unnamed")?;
            }
            writeln!(f)?;
        }
        for &function in module.functions() {
            // `@workgroup_size` alone says that it is the first mode and the only such.
            let is_size = |(mode, _): (ExecutionMode, _)| mode == ExecutionMode::LocalSize;
            let mut modes = self.modes(function);
            let is_implied = self.workgroup_size(function).is_some()
                && modes.next().is_some_and(is_size)
                && !modes.any(is_size);
            for (mode, operands) in self.modes(function).skip(is_implied.into()) {
                let mode = self.applied(EnumKind::ExecutionMode, mode.0, operands);
                writeln!(f, "execution_mode {} {mode}", self.function(function))?;
            }
        }
        Ok(())
    }

    fn modes(&self, function: Function) -> impl Iterator<Item = (ExecutionMode, &[Operand])> {
        self.module
            .annotations(function)
            .iter()
            .filter_map(|it| match it.kind() {
                AnnotationKind::ExecutionMode(mode) => Some((mode, it.operands(self.module))),
                AnnotationKind::Name(_) | AnnotationKind::Decoration(_) => None,
            })
    }

    pub(super) fn workgroup_size(&self, function: Function) -> Option<[u32; 3]> {
        match *self
            .module
            .execution_mode(function, ExecutionMode::LocalSize)?
        {
            [
                Operand::Literal(x),
                Operand::Literal(y),
                Operand::Literal(z),
            ] => Some([x, y, z]),
            _ => None,
        }
    }
}
