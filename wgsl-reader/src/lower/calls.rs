//! Functions, their instances, and calls.
//!
//! Without variable pointers, a call can pass only a whole variable of function, private or handle
//! memory. So a place is passed as its *shape*, which chooses an instance of the function, and the
//! values in it, which are arguments.
//!
//! ```text
//! f(&lights[i].color)    =>    call f, i        where this f's parameter is lights[#0].color
//! f(&local.rows[j])      =>    call f, local, j                           and this one's #0.rows[#1]
//! ```

use ir_core::hash::FastMap;
use ir_core::{self as ir, AnnotationKind, Decoration, InstKind, Operand, Terminator, Value};
use smallvec::SmallVec;
use wgsl_lang::AddressSpace;

use super::places::{Place, PlaceKind};
use super::views::View;
use super::{Item, Lowerer};
use crate::arena::Table;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::tree::{Expr, Function, GlobalKind, Span, Tree, Variable};
use crate::types::{Type, TypeKind};

/// `LinkageType`'s `Export`.
const EXPORT: u32 = 0;

/// A step of a shape. Each place has a root, its steps in order, and `End`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// A root that an argument points to.
    Passed(AddressSpace, Type),
    Shared(Variable),
    Member(u32),
    /// An argument of this type gives the index.
    Element(ir::Type),
    Prefix(Type),
    /// An argument gives the offset, and another the end if there is one.
    View(Type, bool),
    End,
}

type Shape = Vec<Step>;
pub(super) type Arguments = SmallVec<[Value; 8]>;

pub(super) struct Instances {
    /// For each function, the instance that takes every place as a whole variable.
    plain: Table<Function, Option<ir::Function>>,
    by_shape: FastMap<(Function, Shape), ir::Function>,
    /// Those that are declared, with their shapes.
    declared: Table<Function, SmallVec<[(ir::Function, Shape); 1]>>,
    /// How much text the instances have lowered again.
    repeated_bytes: usize,
}

impl Instances {
    pub(super) fn new(tree: &Tree<'_>) -> Self {
        Self {
            plain: Table::beside(&tree.functions, None),
            by_shape: FastMap::default(),
            declared: Table::beside(&tree.functions, SmallVec::new()),
            repeated_bytes: 0,
        }
    }
}

impl Lowerer<'_, '_> {
    /// Where the memory is and what it stores, if a value of this type is a place.
    pub(super) fn place_space(&self, ty: Type) -> Option<(AddressSpace, Type)> {
        match self.program.types.kind(ty) {
            TypeKind::Pointer(memory, stored) => Some((memory.space, stored)),
            TypeKind::Texture(_) | TypeKind::Sampler | TypeKind::ComparisonSampler => {
                Some((AddressSpace::Handle, ty))
            }
            _ => None,
        }
    }

    /// Takes a place apart into its shape and its values.
    pub(super) fn describe(&self, place: Place, shape: &mut Vec<Step>, values: &mut Arguments) {
        let (first_step, first_value) = (shape.len(), values.len());
        let mut next = Some(place);
        while let Some(node) = next.map(|it| self.places[it]) {
            let (step, base) = match node.kind {
                PlaceKind::Whole(pointer) => {
                    values.push(pointer);
                    (Step::Passed(node.space, node.ty), None)
                }
                PlaceKind::Shared { variable, .. } => (Step::Shared(variable), None),
                PlaceKind::Member(base, index) => (Step::Member(index), Some(base)),
                PlaceKind::Element(base, index) => {
                    values.push(index);
                    (Step::Element(self.code.type_of(index)), Some(base))
                }
                PlaceKind::Prefix(base) => (Step::Prefix(node.ty), Some(base)),
                PlaceKind::View(view) => {
                    values.extend(view.end.into_iter().chain([view.offset]));
                    (Step::View(node.ty, view.end.is_some()), Some(view.buffer))
                }
                PlaceKind::Swizzle(..) => unreachable!("a swizzle has no address"),
            };
            shape.push(step);
            next = base;
        }
        shape[first_step..].reverse();
        values[first_value..].reverse();
        shape.push(Step::End);
    }

    /// Puts the next place of a shape together again.
    pub(super) fn rebuild(
        &mut self,
        shape: &mut impl Iterator<Item = Step>,
        values: &mut impl Iterator<Item = Value>,
    ) -> Place {
        let mut value = || values.next().expect("the shape has its values");
        let mut place = match shape.next() {
            Some(Step::Passed(space, ty)) => self.whole(value(), space, ty),
            Some(Step::Shared(variable)) if let Item::Place(root) = self.bindings[variable] => root,
            _ => unreachable!("a shape starts with a root"),
        };
        loop {
            place = match shape.next() {
                Some(Step::Member(index)) => self.member(place, index),
                Some(Step::Element(_)) => self.element(place, value()),
                Some(Step::Prefix(ty)) => self.shortened(place, ty),
                Some(Step::View(ty, has_end)) => {
                    let view = View {
                        buffer: place,
                        offset: value(),
                        end: has_end.then(&mut value),
                    };
                    self.part_of(place, ty, PlaceKind::View(view))
                }
                _ => return place,
            };
        }
    }

    pub(super) fn call(&mut self, function: Function, arguments: &[Expr], span: Span) -> Value {
        let (mut shape, mut values) = (Vec::new(), Arguments::new());
        for (parameter, &argument) in self.tree[function].parameters.zip(arguments) {
            match self.place_space(self.program[parameter].ty) {
                Some((_, stored)) => {
                    let place = self.shortened(self.place(argument), stored);
                    self.describe(place, &mut shape, &mut values);
                }
                None => values.push(self.value(argument)),
            }
        }
        let is_plain = (shape.iter()).all(|it| matches!(it, Step::Passed(..) | Step::End));
        let callee = match self.instances.plain[function].filter(|_| is_plain) {
            Some(plain) => plain,
            None => self.instance(function, shape, &values, span),
        };
        let mut operands = SmallVec::<[Operand; 8]>::from_elem(callee.into(), 1);
        operands.extend(values.into_iter().map(Operand::from));
        let ty = callee.return_type(&self.code);
        self.code.emit(InstKind::Call, ty, &operands)
    }

    fn instance(
        &mut self,
        function: Function,
        shape: Vec<Step>,
        values: &[Value],
        span: Span,
    ) -> ir::Function {
        let key = (function, shape);
        if let Some(&known) = self.instances.by_shape.get(&key) {
            return known;
        }
        let node = &self.tree[function];
        let name = self.tree.name(node.name.symbol);
        if !self.instances.declared[function].is_empty() {
            self.instances.repeated_bytes += node.name.span.to(node.body.span).range().len();
        }
        if self.instances.repeated_bytes > limits::INSTANCE_BYTES {
            let message = format!(
                "`{name}` and other functions are called with too many different pointers: \
                 SPIR-V needs a copy of a function for each"
            );
            self.fail(span, message);
        } else if values.len() > limits::PARAMETERS {
            let message = format!(
                "with the indexes in its pointers, this call has more than {} arguments",
                limits::PARAMETERS
            );
            self.fail(span, message);
        }
        let types = Vec::from_iter(values.iter().map(|&it| self.code.type_of(it)));
        let made = self.declare_instance(function, key.1.clone(), &types);
        self.instances.by_shape.insert(key, made);
        made
    }

    fn declare_instance(
        &mut self,
        function: Function,
        shape: Vec<Step>,
        params: &[ir::Type],
    ) -> ir::Function {
        let result = self.ty(self.program[function].result);
        let made = self.code.function(result, params);
        let name = self.tree.name(self.tree[function].name.symbol);
        self.code.add_name(made, None, name);
        self.instances.declared[function].push((made, shape));
        made
    }

    /// The instance that takes whole variables, if its parameters are of memory that allows it.
    fn declare_plain(&mut self, function: Function) -> Option<ir::Function> {
        use AddressSpace::{Function, Handle, Private};
        let (mut shape, mut params) = (Vec::new(), SmallVec::<[ir::Type; 8]>::new());
        for parameter in self.tree[function].parameters {
            let ty = self.program[parameter].ty;
            params.push(match self.place_space(ty) {
                Some((space @ (Function | Private | Handle), stored)) => {
                    shape.extend([Step::Passed(space, stored), Step::End]);
                    self.pointer_type(space, stored)
                }
                Some(_) => return None,
                None => self.ty(ty),
            });
        }
        let made = self.declare_instance(function, shape, &params);
        self.instances.plain[function] = Some(made);
        Some(made)
    }

    /// Declares the entry points, and each function that is sure to need its plain instance, so
    /// that they have the order of the text.
    pub(super) fn declare_functions(&mut self) {
        let (program, tree) = (self.program, self.tree);
        let wanted = Vec::from_iter(tree.functions.ids().filter(|&it| self.wanted_functions[it]));
        let stages = || wanted.iter().filter_map(|&it| program[it].stage);
        let is_library = stages().next().is_none();
        let computes = stages().filter(|&it| it == wgsl_lang::ShaderStage::Compute);
        let has_one_workgroup = computes.count() == 1;
        for &function in &wanted {
            let name = tree[function].name;
            self.code.locate(name.span);
            let is_pointer =
                |it: Variable| matches!(program.types.kind(program[it].ty), TypeKind::Pointer(..));
            if let Some(stage) = program[function].stage {
                let entry = self.declare_entry_point(function, stage, has_one_workgroup);
                self.instances.declared[function].push((entry, Vec::new()));
            } else if (is_library || !{ tree[function].parameters }.any(is_pointer))
                && let Some(plain) = self.declare_plain(function)
                && is_library
            {
                self.export(plain, tree.name(name.symbol));
                self.note_parameters(function, plain);
            }
        }
    }

    pub(super) fn export(&mut self, function: ir::Function, name: &str) {
        let operands = [self.code.add_symbol(name).into(), Operand::Literal(EXPORT)];
        let kind = AnnotationKind::Decoration(Decoration::LinkageAttributes);
        self.code.annotate(function, None, kind, &operands);
    }

    /// Lowers callers before their callees, whose instances are then all known.
    pub(super) fn define_functions(&mut self) {
        let (program, tree) = (self.program, self.tree);
        for &global in program.order.iter().rev() {
            let GlobalKind::Function(function) = tree[global].kind else {
                continue;
            };
            if self.instances.declared[function].is_empty() && self.code.entry_points().is_empty() {
                self.warn_of_no_instance(function);
            }
            for (instance, shape) in std::mem::take(&mut self.instances.declared[function]) {
                if self.has_failed {
                    return;
                }
                self.within(instance, |this| this.define(function, instance, shape));
                self.has_room(tree[function].name.span);
            }
        }
    }

    #[cold]
    fn warn_of_no_instance(&mut self, function: Function) {
        let name = self.tree[function].name;
        let text = self.tree.name(name.symbol);
        let warning = Diagnostic::warning(name.span, format!("`{text}` is left out of the module"));
        self.diagnostics.push(warning.with_note(
            "it takes a pointer into a buffer or workgroup memory, which only a call can give it",
        ));
    }

    fn define(&mut self, function: Function, instance: ir::Function, shape: Vec<Step>) {
        let node = &self.tree[function];
        self.code.locate(node.name.span);
        if self.program[function].stage.is_some() {
            self.start_entry_point(function, instance);
        } else {
            let mut params = Arguments::from_slice(instance.params(&self.code)).into_iter();
            let mut shape = shape.into_iter();
            for parameter in node.parameters {
                let first = params.as_slice().first().copied();
                let left = params.len();
                self.bindings[parameter] = match self.place_space(self.program[parameter].ty) {
                    Some(_) => Item::Place(self.rebuild(&mut shape, &mut params)),
                    None => Item::Value(params.next().expect("it has a parameter for each")),
                };
                if let Some(first) = first.filter(|_| params.len() < left) {
                    let name = self.tree.name(self.tree[parameter].name.symbol);
                    self.code.add_name(first, None, name);
                }
            }
        }
        let goes_on = self.block(&node.body);
        let is_void = self.program[function].result == Type::VOID;
        self.end_block(goes_on && is_void, Terminator::Return);
    }
}
