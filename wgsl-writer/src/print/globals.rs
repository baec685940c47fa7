//! Variables at module scope.

use ir_core::conventions::{class_of, is_handle, pointee_of};
use ir_core::{Constant, Module, StorageClass, TypeKind, Value};
use text_writer::bindings::Placement;
use text_writer::names::{Scope, source_name};
use text_writer::survey::Usage;

use super::value::{Level, Traits};
use super::{END, GAP, Printer, put};
use crate::resources::{self, is_storage_buffer};
use crate::{Binding, Change, PushConstants};

/// WebGPU's default for `maxImmediateSize`.
const IMMEDIATE_BYTES: u64 = 64;

/// A variable's initializer, unless WGSL's own zero will do.
pub(super) fn initializer(module: &Module, variable: Value) -> Option<Value> {
    let first = module.args(module.def_inst(variable)?).next();
    first.filter(|&it| {
        let constant = module.constant(it);
        !matches!(
            constant,
            Some(Constant::Null | Constant::Undef | Constant::Scalar(0))
        )
    })
}

impl Printer<'_> {
    pub(super) fn name_variable(&mut self, variable: Value) {
        let module = self.module;
        let ty = pointee_of(module, variable);
        // A block with no name of its own goes by its type's.
        let of_block = || source_name(module, ty).map(|it| it.to_ascii_lowercase());
        let name = match source_name(module, variable) {
            Some(name) => name,
            None => &of_block().unwrap_or_else(|| self.unnamed(variable).into()),
        };
        self.spellings[variable].text = Some(self.names.claim(name, Scope::Module));
        self.variables.push(variable);
    }

    pub(super) fn unnamed(&self, variable: Value) -> &'static str {
        match class_of(self.module, variable) {
            _ if is_storage_buffer(self.module, variable) => "buffer",
            Some(StorageClass::Uniform | StorageClass::PushConstant) => "uniforms",
            Some(StorageClass::Input) => "input",
            Some(StorageClass::Output) => "output",
            _ => "global",
        }
    }

    /// Whether WGSL takes `value` as the initializer of a variable at module scope.
    pub(super) fn is_early(&mut self, value: Value) -> bool {
        self.traits(value) & (Traits::CONSTANT | Traits::OVERRIDE) == Traits::CONSTANT
    }

    pub(super) fn declare_variables(&mut self) {
        let module = self.module;
        let mut variables = std::mem::take(&mut self.variables);
        variables.sort_unstable_by_key(|&it| (self.lowered.origins.of(it), it));
        let is_immediate = self.options.push_constants == PushConstants::Immediate;
        let is_bound = |variable: &Value| match class_of(module, *variable) {
            Some(StorageClass::PushConstant) => !is_immediate,
            Some(
                StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer,
            ) => true,
            _ => false,
        };
        if variables.iter().any(is_bound) {
            let bound = variables.iter().copied().filter(is_bound);
            match &resources::place(self.lowered, self.options, bound) {
                Ok(placements) => placements.iter().for_each(|&it| self.declare_resource(it)),
                Err(error) => self.fail(error.clone()),
            }
        }
        for &variable in variables.iter().filter(|it| !is_bound(it)) {
            self.declare_unbound(variable);
        }
        self.declare_shared_members();
    }

    fn declare_resource(&mut self, placement: Placement) {
        let variable = placement.resource.variable;
        let (to, reason) = (Binding::of(placement.at), placement.reason);
        let module = self.module;
        let ty = self.lowered.layouts.declared_type(module, variable);
        self.site = variable.into();
        put!(
            self,
            "@group(",
            to.group,
            ") @binding(",
            to.binding,
            ")",
            GAP,
            "var"
        );
        if to.group.max(to.binding) > i32::MAX as u32 {
            self.exceed("the number of a binding", i32::MAX as u64);
        }
        let name = self.text(variable);
        if is_handle(module, ty) {
            put!(self, " ", name, ": ");
            self.handle_type(variable);
        } else {
            let space = match is_storage_buffer(module, variable) {
                true if self.survey.usage(variable).has(Usage::WRITE) => "<storage, read_write> ",
                true => "<storage, read> ",
                false => "<uniform> ",
            };
            if !is_storage_buffer(module, variable) {
                self.check_array_lengths(ty);
            }
            put!(self, space, name, ": ", ty);
            if class_of(module, variable) == Some(StorageClass::UniformConstant) {
                self.refuse("uniforms outside a block");
            }
        }
        put!(self, ";", END);
        if self.ledger.is_some() {
            self.note_resource(name, placement);
        }
        if let Some(doubt) = placement.doubt {
            self.warn(doubt);
        }
        let element = placement.resource.origin.element;
        if reason.is_some() || element.is_some() {
            self.output.report.push(Change::Binding {
                name: self.names.string(name),
                from: placement.resource.declared.map(Binding::of),
                element,
                to,
                reason,
            });
        }
    }

    fn declare_unbound(&mut self, variable: Value) {
        let module = self.module;
        let ty = self.lowered.layouts.declared_type(module, variable);
        self.site = variable.into();
        let class = class_of(module, variable);
        let space = match class {
            Some(StorageClass::Private | StorageClass::Input | StorageClass::Output) => "private",
            Some(StorageClass::Workgroup) => "workgroup",
            Some(StorageClass::PushConstant) => {
                self.directive("requires ", "immediate_address_space");
                if self.extent(ty).size > IMMEDIATE_BYTES {
                    self.warn(format_args!(
                        "the push constants take more than the {IMMEDIATE_BYTES} bytes \
                         of immediate data that WebGPU promises: \
                         `--push-constants GROUP:BINDING` makes them a uniform buffer"
                    ));
                }
                "immediate"
            }
            Some(class) => return self.refuse(format_args!("the {class} storage class")),
            None => return self.refuse("untyped pointers"),
        };
        self.check_sized(ty);
        self.note_unbound(variable);
        put!(self, "var<", space, "> ", variable, ": ");
        match module.type_kind(ty) {
            TypeKind::Array { element, length }
                if space == "workgroup" && module.constant(length).is_none() =>
            {
                put!(self, "array<", element, ", ", (length, Level::Postfix), ">");
            }
            _ => put!(self, ty),
        }
        match initializer(module, variable) {
            Some(_) if space != "private" => self.refuse("an initializer for workgroup memory"),
            Some(first) if self.is_early(first) => put!(self, " =", GAP, first),
            // Each entry point assigns the others.
            _ => {}
        }
        put!(self, ";", END);
    }
}
