//! Names, decorations and execution modes, each held by what it describes.

use std::borrow::Cow;

use spirv_syntax::{Decoration, ExecutionMode};

use crate::op::wraps;
use crate::pool::List;
use crate::{Function, Module, Operand, Symbol, Type, Value};

/// Something that can be annotated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Annotated {
    /// A value.
    Value(Value),
    /// A type.
    Type(Type),
    /// A function.
    Function(Function),
}

wraps!(Annotated: Value(Value), Type(Type), Function(Function));

/// What an [`Annotation`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnnotationKind {
    /// A name.
    Name(Symbol),
    /// A decoration. Its operands decide which of the `OpDecorate` opcodes it is written as.
    Decoration(Decoration),
    /// An execution mode of the entry points that start at a function.
    ExecutionMode(ExecutionMode),
}

/// A name, decoration or execution mode.
#[derive(Clone, Copy)]
pub struct Annotation {
    pub(crate) kind: AnnotationKind,
    pub(crate) member: Option<u32>,
    pub(crate) operands: List<Operand>,
}

impl Annotation {
    /// What it says.
    #[inline]
    pub fn kind(&self) -> AnnotationKind {
        self.kind
    }

    /// The struct member that it is about, if not the whole.
    #[inline]
    pub fn member(&self) -> Option<u32> {
        self.member
    }

    /// The parameters of the decoration or execution mode.
    #[inline]
    pub fn operands<'m>(&self, module: &'m Module) -> &'m [Operand] {
        module.operand_pool.get(self.operands)
    }
}

impl std::fmt::Debug for Annotation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { kind, member, .. } = self;
        f.debug_struct("Annotation")
            .field("kind", kind)
            .field("member", member)
            .finish_non_exhaustive()
    }
}

impl Module {
    #[inline]
    fn annotation_list(&self, target: Annotated) -> List<Annotation> {
        match target {
            Annotated::Value(value) => self.values[value].annotations,
            Annotated::Type(ty) => self.types[ty].annotations,
            Annotated::Function(function) => self.functions[function].annotations,
        }
    }

    #[inline]
    fn set_annotation_list(&mut self, target: Annotated, list: List<Annotation>) {
        match target {
            Annotated::Value(value) => self.values[value].annotations = list,
            Annotated::Type(ty) => self.types[ty].annotations = list,
            Annotated::Function(function) => self.functions[function].annotations = list,
        }
    }

    /// All annotations of `target` and its members, in order.
    #[inline]
    pub fn annotations(&self, target: impl Into<Annotated>) -> &[Annotation] {
        match self.annotation_list(target.into()) {
            list if list.len() == 0 => &[],
            list => self.annotation_pool.get(list),
        }
    }

    /// Appends an annotation of `target`, or of one of its members.
    ///
    /// An interned type or constant is shared by all its users. To annotate one of your own, make
    /// it with [`Module::declare_type`] or [`Module::declare`].
    #[inline]
    pub fn annotate(
        &mut self,
        target: impl Into<Annotated>,
        member: Option<u32>,
        kind: AnnotationKind,
        operands: &[Operand],
    ) {
        let target = target.into();
        let operands = self.operand_pool.add_slice(operands);
        let mut list = self.annotation_list(target);
        self.annotation_pool.push(
            &mut list,
            Annotation {
                kind,
                member,
                operands,
            },
        );
        self.set_annotation_list(target, list);
    }

    /// Removes the annotations of `target` that `keep` refuses.
    pub fn retain_annotations(
        &mut self,
        target: impl Into<Annotated>,
        mut keep: impl FnMut(&Annotation) -> bool,
    ) {
        let target = target.into();
        let mut list = self.annotation_list(target);
        self.annotation_pool
            .retain(&mut list, |_, annotation| keep(&annotation));
        self.set_annotation_list(target, list);
    }

    /// Gives `to` each annotation of `from` that `choose` accepts.
    pub fn copy_annotations(
        &mut self,
        from: impl Into<Annotated>,
        to: impl Into<Annotated>,
        mut choose: impl FnMut(&Annotation) -> bool,
    ) {
        let (from, to) = (self.annotation_list(from.into()), to.into());
        let mut list = self.annotation_list(to);
        for index in 0..from.len() {
            // An annotation's operands never change, so the copy may share them.
            let annotation = self.annotation_pool.get(from)[index];
            if choose(&annotation) {
                self.annotation_pool.push(&mut list, annotation);
            }
        }
        self.set_annotation_list(to, list);
    }

    fn find_name(&self, target: Annotated, member: Option<u32>) -> Option<Cow<'_, str>> {
        self.annotations(target)
            .iter()
            .find_map(|annotation| match annotation.kind {
                AnnotationKind::Name(name) if annotation.member == member => Some(self.text(name)),
                _ => None,
            })
    }

    fn find_operands(
        &self,
        target: Annotated,
        member: Option<u32>,
        kind: AnnotationKind,
    ) -> Option<&[Operand]> {
        let found = self
            .annotations(target)
            .iter()
            .find(|it| it.kind == kind && it.member == member);
        found.map(|annotation| annotation.operands(self))
    }

    fn replace_annotation(&mut self, target: Annotated, kind: AnnotationKind, literals: &[u32]) {
        let same = |old: AnnotationKind| match kind {
            AnnotationKind::Name(_) => matches!(old, AnnotationKind::Name(_)),
            _ => old == kind,
        };
        self.retain_annotations(target, |old| old.member.is_some() || !same(old.kind));
        let operands: Vec<_> = literals
            .iter()
            .map(|&word| Operand::Literal(word))
            .collect();
        self.annotate(target, None, kind, &operands);
    }

    /// The first name of `target`. It is the shader's own text, and may be empty.
    pub fn name(&self, target: impl Into<Annotated>) -> Option<Cow<'_, str>> {
        self.find_name(target.into(), None)
    }

    /// The name of a struct's member. This scans the struct's annotations: to learn of every
    /// member, go through [`Module::annotations`] once.
    pub fn member_name(&self, ty: Type, member: u32) -> Option<Cow<'_, str>> {
        self.find_name(ty.into(), Some(member))
    }

    /// Names `target`, in place of any name that it has.
    pub fn set_name(&mut self, target: impl Into<Annotated>, name: &str) {
        let name = self.add_symbol(name);
        self.replace_annotation(target.into(), AnnotationKind::Name(name), &[]);
    }

    /// The parameters of a decoration, if `target` has it.
    pub fn decoration(
        &self,
        target: impl Into<Annotated>,
        which: Decoration,
    ) -> Option<&[Operand]> {
        self.find_operands(target.into(), None, AnnotationKind::Decoration(which))
    }

    /// The number that a decoration such as `Binding` gives, if `target` has it.
    pub fn decoration_literal(
        &self,
        target: impl Into<Annotated>,
        which: Decoration,
    ) -> Option<u32> {
        self.decoration(target, which)?.first()?.literal()
    }

    /// The parameters of a decoration, if a struct's member has it. This scans as
    /// [`Module::member_name`] does.
    pub fn member_decoration(
        &self,
        ty: Type,
        member: u32,
        which: Decoration,
    ) -> Option<&[Operand]> {
        self.find_operands(ty.into(), Some(member), AnnotationKind::Decoration(which))
    }

    /// Decorates `target`, in place of any such decoration that it has.
    pub fn decorate(&mut self, target: impl Into<Annotated>, which: Decoration, literals: &[u32]) {
        self.replace_annotation(target.into(), AnnotationKind::Decoration(which), literals);
    }

    /// The parameters of an execution mode, if `function` has it.
    pub fn execution_mode(&self, function: Function, mode: ExecutionMode) -> Option<&[Operand]> {
        self.find_operands(function.into(), None, AnnotationKind::ExecutionMode(mode))
    }

    /// Gives `function` an execution mode, in place of any such mode that it has.
    pub fn set_execution_mode(
        &mut self,
        function: Function,
        mode: ExecutionMode,
        literals: &[u32],
    ) {
        self.replace_annotation(
            function.into(),
            AnnotationKind::ExecutionMode(mode),
            literals,
        );
    }
}
