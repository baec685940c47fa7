//! Entry points, and the variables through which they meet a pipeline.

use super::{Builder, IntoType};
use crate::{
    Annotation, AnnotationKind, BuiltIn, Capability, Decoration, EntryPoint, ExecutionMode,
    ExecutionModel, Module, Operand, StorageClass, Type, Value, Version,
};

impl<'m> Builder<'m> {
    /// Adds an entry point, and starts at its empty body.
    ///
    /// The module gets the `Shader` capability, and a fragment shader `OriginUpperLeft`. What other
    /// stages need beyond that is the caller's to add.
    pub fn entry_point(module: &'m mut Module, stage: ExecutionModel, name: &str) -> Self {
        module.require_capability(Capability::Shader);
        let mut b = Self::function(module, name, (), &[] as &[Type]);
        let (function, name) = (b.current_function(), b.add_symbol(name));
        let entry = EntryPoint::new(stage, function, name);
        b.entry_points_mut().push(entry);
        if stage == ExecutionModel::Fragment {
            b.set_execution_mode(function, ExecutionMode::OriginUpperLeft, &[]);
        }
        b
    }

    /// Adds a compute entry point, and starts at its empty body.
    pub fn compute(module: &'m mut Module, name: &str, workgroup_size: [u32; 3]) -> Self {
        let mut b = Self::entry_point(module, ExecutionModel::GLCompute, name);
        let function = b.current_function();
        b.set_execution_mode(function, ExecutionMode::LocalSize, &workgroup_size);
        b
    }

    /// Loads a builtin input.
    ///
    /// As for the other inputs and outputs, one that the current entry point has already is used
    /// again, also as a block's member. A new one is listed in the current entry point: in any
    /// other function, see [`Module::complete_interfaces`].
    pub fn builtin_input(&mut self, builtin: BuiltIn, ty: impl IntoType) -> Value {
        let pointer = self.port(StorageClass::Input, Decoration::BuiltIn, builtin.0, ty);
        // The shader may have declared it with the other sign.
        let value = self.load(pointer);
        self.bitcast(ty, value)
    }

    /// Loads the input at a location.
    pub fn input(&mut self, location: u32, ty: impl IntoType) -> Value {
        let pointer = self.port(StorageClass::Input, Decoration::Location, location, ty);
        self.load(pointer)
    }

    /// The pointer to a builtin output.
    pub fn builtin_output(&mut self, builtin: BuiltIn, ty: impl IntoType) -> Value {
        self.port(StorageClass::Output, Decoration::BuiltIn, builtin.0, ty)
    }

    /// The pointer to the output at a location.
    pub fn output(&mut self, location: u32, ty: impl IntoType) -> Value {
        self.port(StorageClass::Output, Decoration::Location, location, ty)
    }

    fn port(&mut self, class: StorageClass, key: Decoration, id: u32, ty: impl IntoType) -> Value {
        let (ty, function) = (ty.into_type(self), self.current_function());
        let is_key = |annotation: &&Annotation| {
            annotation.kind() == AnnotationKind::Decoration(key)
                && annotation.operands(self) == [Operand::Literal(id)]
        };
        let find = |variable: Value| {
            let pointer = self.type_of(variable);
            let pointee = self.pointee(pointer)?;
            let (own, members) = (self.annotations(variable), self.annotations(pointee));
            let found = own.iter().chain(members).find(is_key)?;
            (self.storage_class(pointer) == Some(class)).then_some((variable, found.member()))
        };
        let known = match self
            .entry_points()
            .iter()
            .find(|it| it.function == function)
        {
            Some(entry) => entry.interface.iter().copied().find_map(find),
            None => self.variables().find_map(find),
        };
        match known {
            Some((block, Some(member))) => return self.access(block, member),
            Some((variable, None)) => return variable,
            None => {}
        }
        let variable = self.add_variable(class, ty);
        self.decorate(variable, key, &[id]);
        for entry in self.entry_points_mut() {
            if entry.function == function {
                entry.interface.push(variable);
            }
        }
        variable
    }
}

impl Module {
    /// Declares a storage buffer whose one member is an array of scalars or vectors, so that
    /// `b.access(buffer, (0, index))` points to an element. From SPIR-V 1.4, the entry points that
    /// exist list it.
    ///
    /// # Panics
    ///
    /// If `element` is not a scalar or a vector.
    pub fn add_storage_buffer(&mut self, set: u32, binding: u32, element: impl IntoType) -> Value {
        let element = element.into_type(self);
        let numeric = self.numeric(element).expect("a scalar or a vector");
        let stride =
            u32::from(numeric.scalar.width / 8) * u32::from(numeric.count).next_power_of_two();
        let array = self.runtime_array_type(element, Some(stride));
        let block = self.struct_type(&[array]);
        self.decorate(block, Decoration::Block, &[]);
        let offset = AnnotationKind::Decoration(Decoration::Offset);
        self.annotate(block, Some(0), offset, &[Operand::Literal(0)]);

        let buffer = self.add_variable(StorageClass::StorageBuffer, block);
        self.decorate(buffer, Decoration::DescriptorSet, &[set]);
        self.decorate(buffer, Decoration::Binding, &[binding]);
        if self.version < Version::V1_3 {
            self.require_extension("SPV_KHR_storage_buffer_storage_class");
        }
        if self.version >= Version::V1_4 {
            for entry in &mut self.entry_points {
                entry.interface.push(buffer);
            }
        }
        buffer
    }
}
