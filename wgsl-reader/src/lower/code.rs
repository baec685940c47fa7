//! The module that is being built, and the place where its next instruction goes.

use std::ops::{Deref, DerefMut};

use ir_core::{
    self as ir, Annotated, AnnotationKind, Block, Builder, Capability, Decoration, Id, Inst,
    InstKind, Jump, Location, Module, Op, Operand, Scalar, Terminator, Value, Version,
};

use super::Lowerer;
use super::lines::{self, Lines};
use crate::Options;
use crate::tree::{Span, Tree};
use crate::types::Type;

/// The most bytes of a string that one instruction holds, with room for its other operands.
pub(super) const STRING_BYTES: usize = 4 * 65_000;

pub(super) struct Code<'t> {
    module: Module,
    block: Option<Block>,
    lines: Option<Lines<'t>>,
    location: Option<Location>,
    /// The constants `0u`, `1u` and so on, which every path into a struct needs.
    small: [Option<Value>; 32],
    /// The last scalar constant of each hash. A text repeats a few numbers, and interning is slower.
    recent: [Option<(ir::Type, u32, Value)>; 128],
}

impl<'t> Code<'t> {
    pub(super) fn new(tree: &Tree<'t>, options: &Options) -> Self {
        let mut module = Module::with_capacity(Version::V1_3, 256 + 5 * tree.exprs.len());
        module.require_capability(Capability::Shader);
        let lines = lines::declare_source(&mut module, tree.text, options);
        Self {
            module,
            block: None,
            lines,
            location: None,
            small: [None; 32],
            recent: [None; 128],
        }
    }

    pub(super) fn into_module(self) -> Module {
        self.module
    }

    #[inline]
    pub(super) fn block(&self) -> Block {
        self.block.expect("code stands in a function")
    }

    /// Goes on at the end of a block, and gives the block that was open.
    pub(super) fn enter(&mut self, block: impl Into<Option<Block>>) -> Option<Block> {
        std::mem::replace(&mut self.block, block.into())
    }

    /// Gives the instructions that follow the line where `span` starts.
    #[inline]
    pub(super) fn locate(&mut self, span: Span) {
        if let Some(lines) = &mut self.lines {
            self.location = Some(lines.location(&mut self.module, span.start));
        }
    }

    #[inline]
    fn append(&mut self, op: Op, ty: Option<ir::Type>, operands: &[Operand]) -> Inst {
        let inst = self.module.append_inst(self.block(), op, ty, operands);
        if self.location.is_some() {
            self.module.set_location(inst, self.location);
        }
        inst
    }

    #[inline]
    pub(super) fn emit(&mut self, op: impl Into<Op>, ty: ir::Type, operands: &[Operand]) -> Value {
        let inst = self.append(op.into(), Some(ty), operands);
        self.module.result(inst).expect("it has a type")
    }

    #[inline]
    pub(super) fn emit_void(&mut self, op: impl Into<Op>, operands: &[Operand]) {
        self.append(op.into(), None, operands);
    }

    /// An instruction whose operands are all values.
    #[inline]
    pub(super) fn apply(&mut self, op: impl Into<Op>, ty: ir::Type, args: &[Value]) -> Value {
        self.apply_op(op.into(), ty, args)
    }

    fn apply_op(&mut self, op: Op, ty: ir::Type, args: &[Value]) -> Value {
        match *args {
            [a] => self.emit(op, ty, &[a.into()]),
            [a, b] => self.emit(op, ty, &[a.into(), b.into()]),
            [a, b, c] => self.emit(op, ty, &[a.into(), b.into(), c.into()]),
            [a, b, c, d] => self.emit(op, ty, &[a, b, c, d].map(Operand::from)),
            _ => self.emit(op, ty, &Vec::from_iter(args.iter().map(|&it| it.into()))),
        }
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) {
        self.emit_void(InstKind::Store, &[pointer.into(), value.into()]);
    }

    pub(super) fn insert(&mut self, place: ir::Place, inst: Inst) {
        self.module.insert(place, inst);
        self.module.set_location(inst, self.location);
    }

    /// Makes straight-line code with a builder, which works out types and opcodes.
    pub(super) fn build<T>(&mut self, make: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        let block = self.block();
        let before = self.module.last_inst(block);
        let made = make(&mut Builder::new(&mut self.module, ir::Place::End(block)));
        let mut last = self.location.and(self.module.last_inst(block));
        while let Some(inst) = last.filter(|_| last != before) {
            self.module.set_location(inst, self.location);
            last = self.module.prev_inst(inst);
        }
        made
    }

    #[inline]
    pub(super) fn u32(&mut self, number: u32) -> Value {
        match self.small.get_mut(number as usize) {
            Some(known) => *known.get_or_insert_with(|| self.module.value(number)),
            None => self.module.value(number),
        }
    }

    #[inline]
    pub(super) fn scalar(&mut self, ty: ir::Type, bits: u32) -> Value {
        let hash = (bits ^ (ty.index() as u32) << 9).wrapping_mul(0x9e37_79b9) >> 25;
        match &mut self.recent[hash as usize] {
            Some(known) if (known.0, known.1) == (ty, bits) => known.2,
            slot => {
                slot.insert((ty, bits, self.module.scalar_constant(ty, bits.into())))
                    .2
            }
        }
    }

    /// Names what has no name yet. A name that no instruction can hold is left out.
    pub(super) fn add_name(&mut self, of: impl Into<Annotated>, member: Option<u32>, name: &str) {
        if name.len() <= STRING_BYTES {
            let name = AnnotationKind::Name(self.module.add_symbol(name));
            self.module.annotate(of, member, name, &[]);
        }
    }

    pub(super) fn add_decoration(
        &mut self,
        of: impl Into<Annotated>,
        member: Option<u32>,
        decoration: Decoration,
        literal: Option<u32>,
    ) {
        let (kind, literal) = (
            AnnotationKind::Decoration(decoration),
            literal.map(Operand::Literal),
        );
        self.module.annotate(of, member, kind, literal.as_slice());
    }

    /// Adds a function with an empty body.
    pub(super) fn function(&mut self, result: ir::Type, params: &[ir::Type]) -> ir::Function {
        let ty = self.module.function_type(result, params);
        let function = self.module.add_function(ty);
        function.define(&mut self.module);
        self.module.set_location(function, self.location);
        function
    }
}

impl Deref for Code<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.module
    }
}

impl DerefMut for Code<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        &mut self.module
    }
}

/// A function that moves a composite part by part. One for each type keeps the module's size in
/// line with the text's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    /// From one twin of a type to the other, which is this one.
    Convert(ir::Type),
    /// From the words of this variable.
    Load(Value, Type),
    Store(Value, Type),
}

impl Lowerer<'_, '_> {
    /// Calls a helper. The first call defines it, with `fill`, which gets its parameters.
    pub(super) fn call_helper(
        &mut self,
        helper: Helper,
        result: ir::Type,
        args: &[Value],
        fill: impl FnOnce(&mut Self, &[Value]) -> Option<Value>,
    ) -> Value {
        let function = match self.helpers.get(&helper) {
            Some(&function) => function,
            None => {
                let types = Vec::from_iter(args.iter().map(|&it| self.code.type_of(it)));
                let function = self.code.function(result, &types);
                let name = match helper {
                    Helper::Convert(_) => "convert_layout",
                    Helper::Load(..) => "load_view",
                    Helper::Store(..) => "store_view",
                };
                self.code.add_name(function, None, name);
                self.helpers.insert(helper, function);
                let params = function.params(&self.code).to_vec();
                self.within(function, |this| {
                    let result = fill(this, &params).map(Operand::from);
                    this.code.emit_void(Terminator::Return, result.as_slice());
                });
                function
            }
        };
        let args = args.iter().map(|&it| Operand::from(it));
        let operands = Vec::from_iter([function.into()].into_iter().chain(args));
        self.code.emit(InstKind::Call, result, &operands)
    }

    /// Runs `fill` at the end of another function, and comes back.
    pub(super) fn within<T>(
        &mut self,
        function: ir::Function,
        fill: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let top = function.define(&mut self.code);
        let (block, body) = (self.code.enter(top), std::mem::take(&mut self.body));
        let made = fill(self);
        self.code.enter(block);
        self.body = body;
        made
    }

    /// A loop that runs `each` for the indexes below `count`, which is not zero. `each` makes no
    /// variable and no control flow.
    pub(super) fn for_each_index(&mut self, count: u32, each: impl FnOnce(&mut Self, Value)) {
        let (outer, looping) = (self.code.block(), self.code.create_loop());
        let (inst, ty) = (looping.inst(&self.code), self.code.scalar_type(Scalar::U32));
        self.code.insert(ir::Place::End(outer), inst);
        let (body, continuing) = (looping.body(&self.code), looping.continuing(&self.code));
        let (index, zero) = (body.add_param(&mut self.code, ty), self.code.u32(0));
        self.code.push_arg(inst, index, zero);
        self.code.enter(body.block());
        each(self, index);
        self.code.emit_void(Jump::Continue(looping), &[]);
        self.code.enter(continuing.block());
        let next = self.code.build(|b| b.add(index, 1u32));
        let is_done = self.code.build(|b| b.ge(next, count));
        let end = Terminator::BreakIf {
            when: true,
            target: looping,
        };
        self.code.emit_void(end, &[is_done.into(), next.into()]);
        self.code.enter(outer);
    }
}
