//! Names a variable, and a part of one, as the shader's source would.

use std::fmt::Write;

use ir_core::conventions::{MemoryKind, contents_of, descriptor_of, function_name};
use ir_core::{InstKind, Module, Type, TypeKind, Value};

use super::frames::unmangled;
use crate::batch::Batch;
use crate::lower::{Layouts, Spacing};

/// An expression such as `buckets[3].items`, as far as it has been spelled.
#[derive(Clone)]
pub(super) struct Path {
    text: String,
    /// What stands for a variable with no name, unless a member's name follows.
    stand_in: &'static str,
}

impl Path {
    pub(super) fn of(module: &Module, variable: Option<Value>) -> Self {
        let name = variable.and_then(|it| module.name(it));
        Self {
            text: name.unwrap_or_default().into_owned(),
            stand_in: match variable.map(|it| MemoryKind::of(module, it)) {
                Some(MemoryKind::StorageBuffer | MemoryKind::UniformBuffer) => "<buffer>",
                Some(MemoryKind::PushConstants) => "<push constants>",
                Some(MemoryKind::Handle) => "<image>",
                Some(MemoryKind::Workgroup | MemoryKind::WorkgroupBlock) => "<shared>",
                Some(MemoryKind::Output) => "<output>",
                Some(_) => "<variable>",
                None => "<pointer>",
            },
        }
    }

    pub(super) fn member(&mut self, module: &Module, ty: Type, index: u32) {
        match module
            .member_name(ty, index)
            .filter(|it| !it.is_empty() && !it.starts_with("__"))
        {
            Some(name) if self.text.is_empty() => self.text = name.into_owned(),
            // The block around a WGSL buffer has no name, and its member has the variable's.
            Some(name)
                if name == self.text
                    && module.part_count(ty) == Some(1)
                    && module.name(ty).is_none() => {}
            Some(name) => self.push(format_args!(".{name}")),
            // HLSL and Slang wrap a buffer's elements in a struct.
            None if module.part_count(ty) == Some(1) => {}
            None => self.push(format_args!(".{index}")),
        }
    }

    pub(super) fn index(&mut self, index: impl std::fmt::Display) {
        self.push(format_args!("[{index}]"));
    }

    fn push(&mut self, step: std::fmt::Arguments<'_>) {
        self.text = self.to_text();
        let _ = self.text.write_fmt(step);
    }

    /// Goes on to the scalar that holds a byte of a value of this type, or as near as it can.
    pub(super) fn descend(
        &mut self,
        module: &Module,
        batch: Batch,
        mut ty: Type,
        mut spacing: Spacing,
        mut offset: u32,
    ) -> Option<()> {
        let mut layouts = Layouts::new(module, batch.stage, batch.subgroup_size);
        loop {
            let index = match module.type_kind(ty) {
                TypeKind::Struct => {
                    let members = 0..module.part_count(ty)? as u32;
                    let placed =
                        members.filter_map(|it| Some((layouts.member(ty, it, spacing).ok()?, it)));
                    let (place, index) = placed
                        .filter(|it| it.0.0 <= offset)
                        .max_by_key(|it| it.0.0)?;
                    (offset, spacing) = (offset - place.0, place.1);
                    self.member(module, ty, index);
                    index
                }
                TypeKind::Matrix { .. } if matches!(spacing, Spacing::Explicit(it) if it.is_row_major) =>
                {
                    return None;
                }
                TypeKind::Array { .. }
                | TypeKind::RuntimeArray { .. }
                | TypeKind::Matrix { .. }
                | TypeKind::Vector { .. } => {
                    let stride = layouts.stride(ty, spacing).ok()?;
                    self.index(offset.checked_div(stride)?);
                    offset %= stride;
                    0
                }
                _ => return Some(()),
            };
            ty = module.part_type(ty, index)?;
        }
    }

    pub(super) fn to_text(&self) -> String {
        match self.text.is_empty() {
            true => self.stand_in.into(),
            false => self.text.clone(),
        }
    }

    /// A word of a variable that was never set, and some words on whose variable that is.
    pub(super) fn of_unset(
        module: &Module,
        batch: Batch,
        variable: Value,
        word: u32,
    ) -> (Self, String) {
        let (mut path, mut whose) = (
            Self::of(module, Some(variable)),
            whereabouts(module, Some(variable)),
        );
        let function = module
            .def_inst(variable)
            .and_then(|it| module.function_of(it));
        let name = |function| function_name(module, function).map(unmangled);
        if let Some(name) = function.and_then(name) {
            whose = format!(" (in `{name}`)");
        }
        // A compiler passes each argument in a variable of its own making.
        let code = function
            .and_then(|it| it.body(module))
            .into_iter()
            .flat_map(|it| module.walk(it));
        let parameter = code
            .filter(|&it| module.op(it) == InstKind::Call.into())
            .find_map(|call| {
                let callee = module.operands(call)[0].function()?;
                let at = module.args(call).position(|it| it == variable)?;
                Some((module.name(callee.params(module)[at])?, name(callee)?))
            });
        if let Some((parameter, callee)) =
            parameter.filter(|_| path.text.is_empty() || path.text.starts_with("param"))
        {
            (path.text, whose) = (
                parameter.into_owned(),
                format!(" (a parameter of `{callee}`)"),
            );
        }
        let spacing = match MemoryKind::of(module, variable) {
            MemoryKind::WorkgroupBlock => Spacing::Explicit(Default::default()),
            _ => Spacing::Words(4),
        };
        path.descend(
            module,
            batch,
            contents_of(module, variable),
            spacing,
            word.saturating_mul(4),
        );
        (path, whose)
    }
}

/// Where a variable is, in brackets after a space, or nothing.
pub(super) fn whereabouts(module: &Module, variable: Option<Value>) -> String {
    let kind = variable.map(|it| MemoryKind::of(module, it));
    match (variable.and_then(|it| descriptor_of(module, it)), kind) {
        (Some(place), _) => format!(" (binding {}:{})", place.set, place.binding),
        (_, Some(MemoryKind::Workgroup | MemoryKind::WorkgroupBlock)) => {
            " (workgroup memory)".into()
        }
        (_, Some(MemoryKind::PushConstants)) => " (push constants)".into(),
        _ => String::new(),
    }
}
