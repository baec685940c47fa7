//! Which global variables an entry point mentions, and what it does with their contents.
//!
//! A *reference* is a pointer, a handle such as an image, or a composite with one in it. Each
//! access is noted at the reference that it goes through, and then flows back to every reference
//! that this may have come from, until it reaches variables. Where paths join, as at a `select`,
//! each gets the access, so the answer can be too large and is never too small.

use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    BuiltinFn, Function, IdMap, Inst, InstKind, Module, Op, Opcode, Operand, Step, StorageClass,
    Terminator, Type, TypeKind, Value,
};

use crate::Access;
use crate::budget::{Budget, Result};
use crate::types::{parts, parts_first};

/// Knows which types are references. It is shared by all entry points.
#[derive(Default)]
pub(crate) struct References {
    done: IdMap<Type, bool>,
    holds_one: IdMap<Type, bool>,
}

impl References {
    fn includes(&mut self, module: &Module, root: Type) -> bool {
        for ty in parts_first(module, root, &mut self.done) {
            let is_handle = matches!(
                module.type_opcode(ty),
                Opcode::TypeImage
                    | Opcode::TypeSampler
                    | Opcode::TypeSampledImage
                    | Opcode::TypeAccelerationStructureKHR
                    | Opcode::TypeTensorARM
            );
            // What an address points to is not behind any descriptor.
            let is_pointer = module
                .storage_class(ty)
                .is_some_and(|it| it != StorageClass::PhysicalStorageBuffer);
            self.holds_one[ty] =
                is_handle || is_pointer || parts(module, ty).any(|it| self.holds_one[it]);
        }
        self.holds_one[root]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    /// Whatever a function returns.
    Returned(Function),
}

/// The global variables that `root` mentions, in order of first mention.
pub(crate) fn find(
    module: &Module,
    root: Function,
    references: &mut References,
    budget: &mut Budget,
) -> Result<Vec<(Value, Access)>> {
    let mut flow = Flow {
        module,
        references,
        seen: FastSet::from_iter([root.into()]),
        pending: vec![root.into()],
        variables: Vec::new(),
        sources: FastMap::default(),
        accesses: Vec::new(),
    };
    while let Some(mentioned) = flow.pending.pop() {
        match mentioned {
            Operand::Function(function) => flow.scan(function, budget)?,
            // Its initializer may point to another.
            _ => flow.add_inst(
                mentioned
                    .value()
                    .and_then(|it| module.def_inst(it))
                    .expect("it is a variable"),
            ),
        }
    }
    Ok(flow.solve())
}

struct Flow<'a> {
    module: &'a Module,
    references: &'a mut References,
    /// The functions and variables that are mentioned, and those of them not yet looked into.
    seen: FastSet<Operand>,
    pending: Vec<Operand>,
    variables: Vec<Value>,
    /// For each reference, those that it may come from.
    sources: FastMap<Node, Vec<Node>>,
    accesses: Vec<(Node, Access)>,
}

impl Flow<'_> {
    fn scan(&mut self, function: Function, budget: &mut Budget) -> Result<()> {
        let module = self.module;
        for step in function
            .body(module)
            .into_iter()
            .flat_map(|it| module.steps(it))
        {
            match step {
                Step::Enter(block) => self.add_join(module.block_params(block)),
                Step::End(construct) => self.add_join(construct.results(module)),
                Step::Inst(inst) if is_non_semantic(module, inst) => budget.spend(1)?,
                Step::Inst(inst) => {
                    budget.spend(1 + module.operands(inst).len() / 4)?;
                    if let (Op::Terminator(Terminator::Return), Some(value)) =
                        (module.op(inst), module.args(inst).next())
                    {
                        self.link(Node::Returned(function), value);
                        if self.is_holder(value) {
                            self.add_source(Node::Value(value), Node::Returned(function));
                        }
                    }
                    self.add_inst(inst);
                }
                Step::Leave(_) => {}
            }
        }
        Ok(())
    }

    fn add_join(&mut self, values: &[Value]) {
        let module = self.module;
        for &value in values {
            if self.is_reference(value) {
                for edge in module.incoming(value) {
                    self.derive(value, module.arg(edge.inst, edge.index));
                }
            }
        }
    }

    fn add_inst(&mut self, inst: Inst) {
        let module = self.module;
        module
            .operands(inst)
            .iter()
            .for_each(|&it| self.mention(it));
        let Op::Ordinary(kind) = module.op(inst) else {
            return;
        };
        let (arg, result) = (|index| module.arg(inst, index), module.result(inst));
        match (kind, result) {
            (InstKind::Load, Some(result))
                if self.keeps_references(arg(0)) && self.is_reference(result) =>
            {
                self.link(Node::Value(result), arg(0));
            }
            (InstKind::Store, _) if self.is_holder(arg(0)) => {
                self.link(Node::Value(arg(0)), arg(1))
            }
            (InstKind::Spirv(Opcode::CopyMemory | Opcode::CopyMemorySized), _) => {
                if self.is_holder(arg(0)) {
                    self.link(Node::Value(arg(0)), arg(1));
                } else {
                    self.note(arg(0), Access::Write);
                    self.note(arg(1), Access::Read);
                }
            }
            (InstKind::Load, _) => self.note(arg(0), Access::Read),
            (InstKind::Store, _) => self.note(arg(0), Access::Write),
            (InstKind::Call, _) => self.add_call(inst),
            // The arguments of control flow are followed from their joins.
            _ if kind.opcode().is_none() => {}
            (_, Some(result)) if self.is_reference(result) => {
                module
                    .args(inst)
                    .for_each(|source| self.derive(result, source));
            }
            _ => {
                for reference in module.args(inst) {
                    if self.is_reference(reference) {
                        self.note(reference, access_by(module, kind, reference));
                    }
                }
            }
        }
    }

    fn add_call(&mut self, inst: Inst) {
        let module = self.module;
        let callee = module.operands(inst)[0]
            .function()
            .expect("a call starts with its function");
        for (&param, arg) in callee.params(module).iter().zip(module.args(inst)) {
            self.derive(param, arg);
            if callee.body(module).is_none() {
                self.note(param, Access::ReadWrite);
            }
        }
        if let Some(result) = module.result(inst).filter(|&it| self.is_reference(it)) {
            self.add_source(Node::Value(result), Node::Returned(callee));
            if self.is_holder(result) {
                self.add_source(Node::Returned(callee), Node::Value(result));
            }
        }
    }

    fn mention(&mut self, operand: Operand) {
        let module = self.module;
        let variable = operand.value().filter(|&it| {
            module.is_global(it)
                && module
                    .def_inst(it)
                    .is_some_and(|inst| module.is_variable(inst))
        });
        if (variable.is_some() || operand.function().is_some()) && self.seen.insert(operand) {
            self.pending.push(operand);
            self.variables.extend(variable);
        }
    }

    fn is_reference(&mut self, value: Value) -> bool {
        let ty = self.module.try_type_of(value);
        ty.is_some_and(|ty| self.references.includes(self.module, ty))
    }

    /// Whether a reference that is loaded through `pointer` is one that can be followed. In a
    /// buffer it is mere data.
    fn keeps_references(&self, pointer: Value) -> bool {
        use StorageClass as Class;
        let class = self.module.storage_class(self.module.type_of(pointer));
        matches!(
            class,
            Some(Class::UniformConstant | Class::Function | Class::Private | Class::Workgroup)
        )
    }

    /// Whether `value` points to the shader's own memory, with references in it.
    fn is_holder(&mut self, value: Value) -> bool {
        let module = self.module;
        match module.try_type_of(value).map(|ty| module.type_kind(ty)) {
            Some(TypeKind::Pointer { class, pointee }) => {
                class != StorageClass::UniformConstant
                    && self.keeps_references(value)
                    && self.references.includes(module, pointee)
            }
            _ => false,
        }
    }

    fn add_source(&mut self, node: Node, source: Node) {
        self.sources.entry(node).or_default().push(source);
    }

    fn link(&mut self, node: Node, source: Value) {
        if self.is_reference(source) {
            self.add_source(node, Node::Value(source));
        }
    }

    /// `value` is `source`, or a part of it. What is stored through one pointer to a holder can
    /// be loaded through the other, so then each is a source of the other.
    fn derive(&mut self, value: Value, source: Value) {
        self.link(Node::Value(value), source);
        if self.is_holder(value) && self.is_holder(source) {
            self.link(Node::Value(source), value);
        }
    }

    fn note(&mut self, reference: Value, access: Access) {
        self.accesses.push((Node::Value(reference), access));
    }

    /// A node's access grows at most twice, so each link is followed at most twice.
    fn solve(mut self) -> Vec<(Value, Access)> {
        let mut found = FastMap::default();
        while let Some((node, access)) = self.accesses.pop() {
            let known = found.entry(node).or_insert(Access::None);
            if known.or(access) != *known {
                *known = known.or(access);
                let sources = self.sources.get(&node).into_iter().flatten();
                self.accesses
                    .extend(sources.map(|&source| (source, access)));
            }
        }
        let access = |variable| {
            found
                .get(&Node::Value(variable))
                .copied()
                .unwrap_or(Access::None)
        };
        self.variables.iter().map(|&it| (it, access(it))).collect()
    }
}

fn is_non_semantic(module: &Module, inst: Inst) -> bool {
    let set = module.extended_inst(inst);
    module.is_debug_info(inst) || set.is_some_and(|(name, _)| name.starts_with(b"NonSemantic."))
}

/// What an instruction that yields no reference does through one of its operands.
fn access_by(module: &Module, kind: InstKind, reference: Value) -> Access {
    let opcode = match kind {
        InstKind::Builtin(BuiltinFn::Modf | BuiltinFn::Frexp) => return Access::Write,
        InstKind::Spirv(opcode) => opcode,
        _ => return Access::Read,
    };
    match opcode {
        Opcode::ArrayLength
        | Opcode::UntypedArrayLengthKHR
        | Opcode::PtrEqual
        | Opcode::PtrNotEqual
        | Opcode::PtrDiff
        | Opcode::ImageQuerySize
        | Opcode::ImageQuerySizeLod
        | Opcode::ImageQueryLod
        | Opcode::ImageQueryLevels
        | Opcode::ImageQuerySamples
        | Opcode::TensorQuerySizeARM => Access::None,
        Opcode::AtomicLoad
        | Opcode::CooperativeMatrixLoadKHR
        | Opcode::CooperativeMatrixLoadNV
        | Opcode::CooperativeMatrixLoadTensorNV
        | Opcode::CooperativeVectorLoadNV
        | Opcode::CooperativeVectorMatrixMulNV
        | Opcode::CooperativeVectorMatrixMulAddNV => Access::Read,
        Opcode::AtomicStore
        | Opcode::ImageWrite
        | Opcode::CooperativeMatrixStoreKHR
        | Opcode::CooperativeMatrixStoreNV
        | Opcode::CooperativeMatrixStoreTensorNV
        | Opcode::CooperativeVectorStoreNV
        | Opcode::TensorWriteARM => Access::Write,
        // The other atomics, and whatever an extension may do with a pointer.
        _ if module.storage_class(module.type_of(reference)).is_some() => Access::ReadWrite,
        _ => Access::Read,
    }
}
