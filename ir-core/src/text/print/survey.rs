//! Finds the types and module-level values that the text mentions, and which are spelled in place.

use spirv_syntax::Opcode;

use super::plan::{Line, Plan, Spelling};
use crate::hash::FastSet;
use crate::text::vocabulary::allows_twins;
use crate::{
    Annotated, Declaration, Function, Id, IdMap, Inst, Located, Module, Operand, Scalar, Step,
    Type, TypeKind, Value, ValueDef,
};

/// The most parts of a type or constant that is spelled in place. Parts can be shared, so without
/// a bound the text could be exponentially larger than the module. It bounds recursion too.
const INLINE_PARTS: u8 = 40;

/// The bits of a number, if `words` are just those that SPIR-V spells it with.
pub(super) fn canonical_bits(
    module: &Module,
    ty: Type,
    words: &[Operand],
) -> Option<(Scalar, u64)> {
    let TypeKind::Scalar(scalar) = module.type_kind(ty) else {
        return None;
    };
    let high = words.get(1).and_then(|word| word.literal()).unwrap_or(0);
    let bits = scalar.truncate(u64::from(high) << 32 | u64::from(words.first()?.literal()?));
    let canonical = scalar.literal_words(bits).map(Operand::Literal);
    (scalar != Scalar::BOOL && canonical.eq(words.iter().copied())).then_some((scalar, bits))
}

/// A type or a module-level value.
#[derive(Clone, Copy)]
enum Node {
    Type(Type),
    Value(Value, Inst),
}

#[derive(Clone, Copy, Default)]
struct Marks {
    is_listed: bool,
    is_open: bool,
    is_done: bool,
    /// It is announced or it holds itself, so it has to be named.
    needs_handle: bool,
}

/// What a spelling in place says: the opcode, a constant's type, and the operands.
type Key<'m> = (Opcode, Option<Type>, &'m [Operand]);

/// Finds every type and module-level value that the text mentions, parts before wholes.
pub(super) struct Survey<'m> {
    module: &'m Module,
    plan: Plan,
    type_marks: IdMap<Type, Marks>,
    value_marks: IdMap<Value, Marks>,
    /// A spelling in place stands for one thing, so the twins that come later get handles.
    taken: FastSet<Key<'m>>,
    /// Operands of annotations and markers. They wait, since they are no part of their owner.
    later: Vec<Operand>,
    stack: Vec<(Node, usize)>,
    markers_seen: IdMap<Inst, bool>,
}

impl<'m> Survey<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        // Where SPIR-V forbids twins, the parser takes a spelling in place for the named type.
        // So if there are twins all the same, none of them can be spelled so.
        let mut seen = FastSet::default();
        let keys = module
            .types
            .iter()
            .map(|(ty, _)| (module.type_opcode(ty), None, module.type_operands(ty)));
        let taken = keys
            .filter(|&key| !allows_twins(key.0) && !seen.insert(key))
            .collect();
        Self {
            module,
            plan: Plan::default(),
            type_marks: IdMap::with_len(module.type_count()),
            value_marks: IdMap::new(),
            taken,
            later: Vec::new(),
            stack: Vec::new(),
            markers_seen: IdMap::new(),
        }
    }

    pub(super) fn run(mut self) -> Plan {
        let module = self.module;
        for &declaration in module.declarations() {
            match declaration {
                Declaration::Type(ty) => self.type_marks[ty].is_listed = true,
                Declaration::ForwardPointer(ty) => self.type_marks[ty].needs_handle = true,
                Declaration::Inst(inst) => {
                    for &value in module.results(inst) {
                        self.value_marks[value].is_listed = true;
                    }
                }
            }
        }
        for &declaration in module.declarations() {
            match declaration {
                Declaration::Type(ty) => self.reach(ty.into()),
                Declaration::ForwardPointer(ty) => self.later.push(ty.into()),
                Declaration::Inst(inst) => match module.result(inst) {
                    Some(value) => self.reach(value.into()),
                    None => self.reach_inst(inst),
                },
            }
            let is_listed = true;
            self.plan.lines.push(Line {
                declaration,
                is_listed,
            });
        }
        for entry in module.entry_points() {
            entry.interface.iter().for_each(|&it| self.reach(it.into()));
        }
        for &function in module.functions() {
            self.reach_function(function);
        }
        while let Some(operand) = self.later.pop() {
            self.reach(operand);
        }
        self.plan
    }

    fn reach_function(&mut self, function: Function) {
        let module = self.module;
        self.reach(function.ty(module).into());
        self.reach(function.return_type(module).into());
        self.note_annotations(function.into());
        self.note_location(function.into());
        self.reach_locals(function.params(module));
        for step in function
            .body(module)
            .into_iter()
            .flat_map(|body| module.steps(body))
        {
            match step {
                Step::Enter(block) => self.reach_locals(module.block_params(block)),
                Step::Inst(inst) => {
                    self.reach_locals(module.results(inst));
                    self.reach_inst(inst);
                }
                Step::Leave(_) | Step::End(_) => {}
            }
        }
    }

    fn reach_locals(&mut self, values: &[Value]) {
        for &value in values {
            if let Some(ty) = self.module.try_type_of(value) {
                self.reach(ty.into());
            }
            self.note_annotations(value.into());
        }
    }

    fn reach_inst(&mut self, inst: Inst) {
        for &operand in self.module.operands(inst) {
            self.reach(operand);
        }
        self.note_location(inst.into());
    }

    fn note_annotations(&mut self, target: Annotated) {
        for annotation in self.module.annotations(target) {
            self.later.extend(annotation.operands(self.module));
        }
    }

    fn note_location(&mut self, of: Located) {
        for marker in super::markers_of(self.module, of).into_iter().flatten() {
            if !std::mem::replace(&mut self.markers_seen[marker], true) {
                self.later.extend(self.module.operands(marker));
            }
        }
    }

    fn node(&self, operand: Operand) -> Option<Node> {
        match operand {
            Operand::Type(ty) if ty.index() < self.module.type_count() => Some(Node::Type(ty)),
            Operand::Value(value) if value.index() < self.module.value_count() => {
                match self.module.def(value) {
                    ValueDef::Global(inst) => Some(Node::Value(value, inst)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn marks(&mut self, node: Node) -> &mut Marks {
        match node {
            Node::Type(ty) => &mut self.type_marks[ty],
            Node::Value(value, _) => &mut self.value_marks[value],
        }
    }

    /// A node's operands, and then a value's type.
    fn part(&self, node: Node, index: usize) -> Option<Operand> {
        match node {
            Node::Type(ty) => self.module.type_operands(ty).get(index).copied(),
            Node::Value(value, inst) => {
                let operands = self.module.operands(inst);
                let ty = self
                    .module
                    .try_type_of(value)
                    .filter(|_| index == operands.len());
                operands.get(index).copied().or(ty.map(Operand::Type))
            }
        }
    }

    fn reach(&mut self, root: Operand) {
        self.open(root);
        while let Some((node, index)) = self.stack.pop() {
            match self.part(node, index) {
                Some(part) => {
                    self.stack.push((node, index + 1));
                    self.open(part);
                }
                None => self.close(node),
            }
        }
    }

    fn open(&mut self, operand: Operand) {
        let Some(node) = self.node(operand) else {
            return;
        };
        let marks = self.marks(node);
        if !marks.is_open {
            marks.is_open = true;
            self.stack.push((node, 0));
        } else if !marks.is_done {
            marks.needs_handle = true;
        }
    }

    fn close(&mut self, node: Node) {
        let (target, located, declaration): (Annotated, Located, _) = match node {
            Node::Type(ty) => (ty.into(), ty.into(), Declaration::Type(ty)),
            Node::Value(value, inst) => (value.into(), inst.into(), Declaration::Inst(inst)),
        };
        self.note_annotations(target);
        self.note_location(located);
        self.marks(node).is_done = true;
        let Marks {
            is_listed,
            needs_handle,
            ..
        } = *self.marks(node);
        // Only a line of its own can give something a location.
        let is_plain = !needs_handle
            && self.module.annotations(target).is_empty()
            && (is_listed || self.module.location(located).is_none());
        let inline = self.key(node).filter(|_| is_plain).and_then(|key| {
            let parts = self.parts(key)?;
            self.taken.insert(key).then_some(Spelling::Inline(parts))
        });
        match (inline, node) {
            (Some(inline), Node::Type(ty)) => self.plan.types[ty] = inline,
            (Some(inline), Node::Value(value, _)) => self.plan.values[value] = inline,
            (None, _) if is_listed => {}
            (None, _) => self.plan.lines.push(Line {
                declaration,
                is_listed,
            }),
        }
    }

    /// `None` if the notation has no way to spell such a thing in place.
    fn key(&self, node: Node) -> Option<Key<'m>> {
        let module = self.module;
        let (value, inst) = match node {
            Node::Type(ty) => {
                let opcode = module.type_opcode(ty);
                return (opcode != Opcode::TypeStruct)
                    .then(|| (opcode, None, module.type_operands(ty)));
            }
            Node::Value(value, inst) => (value, inst),
        };
        let (opcode, operands) = (module.op(inst).opcode()?, module.operands(inst));
        let ty = module
            .try_type_of(value)
            .filter(|ty| ty.index() < module.type_count())?;
        // `4u` has no room to name its type.
        let scalar = match (module.type_kind(ty), self.plan.types[ty]) {
            (TypeKind::Scalar(scalar), Spelling::Inline(_)) => Some(scalar),
            _ => None,
        };
        let fits = match opcode {
            Opcode::ConstantTrue | Opcode::ConstantFalse => {
                scalar == Some(Scalar::BOOL) && operands.is_empty()
            }
            Opcode::Constant => scalar.is_some() && canonical_bits(module, ty, operands).is_some(),
            Opcode::ConstantComposite => {
                scalar.is_none() && operands.iter().all(|part| part.value().is_some())
            }
            Opcode::ConstantNull | Opcode::Undef => operands.is_empty(),
            _ => false,
        };
        fits.then_some((opcode, Some(ty), operands))
    }

    fn parts(&self, (opcode, ty, operands): Key<'m>) -> Option<u8> {
        let is_leaf = matches!(
            opcode,
            Opcode::Constant | Opcode::TypeInt | Opcode::TypeFloat
        );
        if is_leaf && operands.len() <= 2 && operands.iter().all(|it| it.literal().is_some()) {
            return Some(1);
        }
        let ty = ty.map(Operand::Type);
        operands.iter().chain(&ty).try_fold(1, |sum, &operand| {
            let spelling = match operand {
                Operand::Type(ty) => self.plan.types[ty],
                Operand::Value(value) => self.plan.values[value],
                Operand::Literal(_) | Operand::Function(_) => Spelling::Undefined,
                Operand::String(_) => return None,
            };
            let parts = if let Spelling::Inline(parts) = spelling {
                parts
            } else {
                1
            };
            Some(sum + parts).filter(|&sum| sum <= INLINE_PARTS)
        })
    }
}
