//! Reads one function, or one variable's declaration, into a summary of what it does with
//! references.

use ir_core::conventions::{Touch, base_of, touch};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Function, IdMap, Inst, InstKind, Module, Op, Opcode, Operand, Step, StorageClass, Terminator,
    Type, TypeKind, Value, ValueDef,
};

use crate::Access;
use crate::types::{parts, parts_first};

/// Knows which types are references. It is shared by all entry points.
#[derive(Default)]
pub(super) struct References {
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
pub(super) enum Node {
    Value(Value),
    /// Whatever a function returns.
    Returned(Function),
}

/// What a piece of code does with references. Each fact stands once, so a long function that
/// touches a few resources has a short summary.
#[derive(Default)]
pub(super) struct Summary {
    /// The functions and global variables that it names, in order.
    pub(super) mentions: Vec<Operand>,
    /// For each reference, one that it may come from.
    pub(super) sources: FastSet<(Node, Node)>,
    pub(super) accesses: FastSet<(Node, Access)>,
}

/// `mentioned` is a function, or a global variable, whose initializer may point to another.
pub(super) fn summarize(
    module: &Module,
    references: &mut References,
    mentioned: Operand,
) -> Summary {
    let mut scan = Scan {
        module,
        references,
        seen: FastSet::default(),
        roots: FastMap::default(),
        summary: Summary::default(),
    };
    match mentioned {
        Operand::Function(function) => scan.add_function(function),
        _ => {
            let declaration = mentioned.value().and_then(|it| module.def_inst(it));
            scan.add_inst(declaration.expect("it is a variable"));
        }
    }
    scan.summary
}

struct Scan<'a> {
    module: &'a Module,
    references: &'a mut References,
    seen: FastSet<Operand>,
    /// A reference that is derived from just one other has that one's node.
    roots: FastMap<Value, Value>,
    summary: Summary,
}

impl Scan<'_> {
    fn add_function(&mut self, function: Function) {
        let module = self.module;
        let body = function.body(module).into_iter();
        for step in body.flat_map(|it| module.steps(it)) {
            match step {
                Step::Enter(block) => self.add_join(module.block_params(block)),
                Step::End(construct) => self.add_join(construct.results(module)),
                Step::Inst(inst) if is_non_semantic(module, inst) => {}
                Step::Inst(inst) => {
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
        self.merge_into_roots();
    }

    /// This comes last, since a loop's parameter is linked before the code that it comes from.
    fn merge_into_roots(&mut self) {
        let root = |node| match node {
            Node::Value(value) => Node::Value(*self.roots.get(&value).unwrap_or(&value)),
            Node::Returned(_) => node,
        };
        let Summary {
            sources, accesses, ..
        } = &mut self.summary;
        *sources = sources.iter().map(|&(a, b)| (root(a), root(b))).collect();
        let has_source = FastSet::from_iter(sources.iter().map(|&(node, _)| node));
        // An access to a local variable with no source leads nowhere.
        let leads_on = |node: Node| match node {
            Node::Value(value) if let ValueDef::Inst(_) = self.module.def(value) => {
                has_source.contains(&node)
            }
            _ => true,
        };
        let rooted = accesses.iter().map(|&(node, access)| (root(node), access));
        *accesses = rooted.filter(|&(node, _)| leads_on(node)).collect();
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
            // A sampled image comes from its sampler too.
            (_, Some(result))
                if kind != InstKind::Spirv(Opcode::SampledImage)
                    && self.is_reference(result)
                    && let Some(base) = base_of(module, result) =>
            {
                let root = *self.roots.get(&base).unwrap_or(&base);
                self.roots.insert(result, root);
            }
            (InstKind::Load, Some(result))
                if self.keeps_references(arg(0)) && self.is_reference(result) =>
            {
                self.link(Node::Value(result), arg(0));
            }
            (InstKind::Store, _) if self.is_holder(arg(0)) => {
                self.link(Node::Value(arg(0)), arg(1))
            }
            (InstKind::Spirv(Opcode::CopyMemory | Opcode::CopyMemorySized), _)
                if self.is_holder(arg(0)) =>
            {
                self.link(Node::Value(arg(0)), arg(1));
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
                for (position, reference) in module.args(inst).enumerate() {
                    if self.is_reference(reference) {
                        self.note(reference, access_by(module, inst, position, reference));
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
            self.summary.mentions.push(operand);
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
        self.summary.sources.insert((node, source));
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
        self.summary
            .accesses
            .insert((Node::Value(reference), access));
    }
}

fn is_non_semantic(module: &Module, inst: Inst) -> bool {
    let set = module.extended_inst(inst);
    module.is_debug_info(inst) || set.is_some_and(|(name, _)| name.starts_with(b"NonSemantic."))
}

/// What an instruction that yields no reference does through one of its operands.
fn access_by(module: &Module, inst: Inst, position: usize, reference: Value) -> Access {
    match touch(module, inst, position) {
        Touch::None => Access::None,
        Touch::Read => Access::Read,
        Touch::Write => Access::Write,
        Touch::ReadWrite => Access::ReadWrite,
        // It has become a number, which cannot be followed.
        Touch::Escape => Access::new(
            true,
            module.storage_class(module.type_of(reference)).is_some(),
        ),
    }
}
