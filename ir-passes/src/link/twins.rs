//! Finds the types and constants of a module that are equal in structure.

use std::collections::HashMap;

use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Annotated, AnnotationKind, Decoration, Module, Opcode, Operand, Type, Value, ValueDef,
};

/// A type or a value at module level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    Type(Type),
    Value(Value),
}

impl Node {
    pub(super) fn of(operand: Operand) -> Option<Self> {
        (operand.ty().map(Self::Type)).or(operand.value().map(Self::Value))
    }

    pub(super) fn annotated(self) -> Annotated {
        match self {
            Self::Type(ty) => ty.into(),
            Self::Value(value) => value.into(),
        }
    }

    /// Its opcode, and its type and operands. What is one of a kind, as a variable is, has none.
    fn definition(self, module: &Module) -> Option<(Opcode, Vec<Operand>)> {
        let value = match self {
            Self::Type(ty) => {
                return Some((module.type_opcode(ty), module.type_operands(ty).into()));
            }
            Self::Value(value) => value,
        };
        let ValueDef::Global(inst) = module.def(value) else {
            return None;
        };
        let opcode = module.op(inst).opcode()?;
        let is_shared = module.constant(value).is_some()
            || matches!(
                opcode,
                Opcode::ExtInstImport | Opcode::SpecConstantComposite | Opcode::SpecConstantOp
            )
            || module.decoration(value, Decoration::SpecId).is_some();
        let ty = module.try_type_of(value).map(Operand::Type);
        let operands = ty.into_iter().chain(module.operands(inst).iter().copied());
        is_shared.then(|| (opcode, operands.collect()))
    }

    /// What its definition mentions, in order.
    pub(super) fn parts(self, module: &Module) -> Vec<Self> {
        let operands = self.definition(module).into_iter().flat_map(|it| it.1);
        operands.filter_map(Self::of).collect()
    }
}

/// One piece of what tells two declarations apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Word<'m> {
    Number(u32),
    Text(&'m [u8]),
    Node(Node),
    Function(ir_core::Function),
}

fn word(module: &Module, operand: Operand, class: impl Fn(Node) -> Node) -> Word<'_> {
    match operand {
        Operand::Literal(number) => Word::Number(number),
        Operand::String(text) => Word::Text(module.bytes(text)),
        Operand::Function(function) => Word::Function(function),
        Operand::Type(ty) => Word::Node(class(Node::Type(ty))),
        Operand::Value(value) => Word::Node(class(Node::Value(value))),
    }
}

/// The member, the decoration or none for a name, and the parameters of each annotation, sorted.
pub(super) type Notes<'m> = Vec<(Option<u32>, Option<u32>, Vec<Word<'m>>)>;

/// The decorations of `node` that bear on its meaning, but for those that are `ignored`.
pub(super) fn decorations<'m>(module: &'m Module, node: Node, ignored: &[Decoration]) -> Notes<'m> {
    use Decoration as D;
    let notes = module
        .annotations(node.annotated())
        .iter()
        .filter_map(|it| {
            let AnnotationKind::Decoration(which) = it.kind() else {
                return None;
            };
            let is_hint = matches!(which, D::RelaxedPrecision | D::UserTypeGOOGLE);
            let parameters = it.operands(module).iter();
            let parameters = parameters.map(|&it| word(module, it, |node| node));
            (!is_hint && !ignored.contains(&which))
                .then(|| (it.member(), Some(which.0), parameters.collect()))
        });
    let mut notes = Vec::from_iter(notes);
    notes.sort();
    notes.dedup();
    notes
}

fn names(module: &Module, node: Node) -> Notes<'_> {
    let annotations = module.annotations(node.annotated()).iter();
    let names = annotations.filter_map(|it| match it.kind() {
        AnnotationKind::Name(name) => {
            Some((it.member(), None, vec![Word::Text(module.bytes(name))]))
        }
        _ => None,
    });
    names.collect()
}

/// How alike two declarations must be.
pub(super) trait Likeness {
    /// The declaration whose names count for `node`, if any do.
    fn namesake(&self, node: Node) -> Option<Node>;

    /// Whether it counts if an image type says that it holds depth.
    fn minds_depth(&self) -> bool;
}

/// For each type and constant, the oldest that is like it.
pub(super) struct Twins(FastMap<Node, Node>);

/// The operand of `OpTypeImage` that says whether it holds depth.
pub(super) const DEPTH: usize = 2;

impl Twins {
    /// A type that holds a pointer to itself is like no other.
    pub(super) fn find(module: &Module, likeness: &impl Likeness) -> Self {
        let mut first = FastMap::<Node, Node>::default();
        let mut by_key = HashMap::new();
        let mut seen = FastSet::default();
        let values = module.all_values().filter(|&it| module.is_global(it));
        let all =
            Vec::from_iter((module.all_types().map(Node::Type)).chain(values.map(Node::Value)));
        // Each node is met twice: before its parts, and after them.
        let mut pending = Vec::from_iter(all.iter().rev().map(|&it| (it, false)));
        while let Some((node, is_ready)) = pending.pop() {
            if is_ready {
                let class = |it| *first.get(&it).unwrap_or(&it);
                if let Some(key) = key(module, node, likeness, class) {
                    first.insert(node, *by_key.entry(key).or_insert(node));
                }
            } else if seen.insert(node) {
                pending.push((node, true));
                pending.extend(node.parts(module).into_iter().map(|it| (it, false)));
            }
        }
        let mut oldest = FastMap::default();
        for node in all {
            if let Some(class) = first.get_mut(&node) {
                *class = *oldest.entry(*class).or_insert(node);
            }
        }
        Self(first)
    }

    pub(super) fn of(&self, node: Node) -> Node {
        *self.0.get(&node).unwrap_or(&node)
    }

    pub(super) fn of_type(&self, ty: Type) -> Type {
        match self.of(Node::Type(ty)) {
            Node::Type(twin) => twin,
            Node::Value(_) => ty,
        }
    }

    pub(super) fn of_value(&self, value: Value) -> Value {
        match self.of(Node::Value(value)) {
            Node::Value(twin) => twin,
            Node::Type(_) => value,
        }
    }

    /// Makes `twin` stand for a variable.
    pub(super) fn add(&mut self, variable: Value, twin: Value) {
        self.0.insert(Node::Value(variable), Node::Value(twin));
    }

    /// Each declaration for which another stands, with that one.
    pub(super) fn replaced(&self) -> impl Iterator<Item = (Node, Node)> {
        (self.0.iter().map(|(&old, &new)| (old, new))).filter(|(old, new)| old != new)
    }
}

fn key<'m>(
    module: &'m Module,
    node: Node,
    likeness: &impl Likeness,
    class: impl Fn(Node) -> Node,
) -> Option<(Opcode, Vec<Word<'m>>, Notes<'m>)> {
    let (opcode, operands) = node.definition(module)?;
    let mut words = Vec::from_iter(operands.into_iter().map(|it| word(module, it, &class)));
    if opcode == Opcode::TypeImage && !likeness.minds_depth() {
        words.remove(DEPTH);
    }
    // SPIR-V allows no twins of other types, whatever their annotations.
    let may_have_twins = matches!(node, Node::Value(_)) && opcode != Opcode::ExtInstImport
        || matches!(
            opcode,
            Opcode::TypeStruct
                | Opcode::TypeArray
                | Opcode::TypeRuntimeArray
                | Opcode::TypePointer
                | Opcode::TypeUntypedPointerKHR
        );
    let mut notes = Notes::new();
    if may_have_twins {
        notes = decorations(module, node, &[]);
        notes.extend(
            likeness
                .namesake(node)
                .into_iter()
                .flat_map(|it| names(module, it)),
        );
    }
    Some((opcode, words, notes))
}
