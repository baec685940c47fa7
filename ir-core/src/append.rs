//! Putting two modules into one, and making one declaration stand for several.

use crate::block::BlockData;
use crate::construct::ConstructData;
use crate::function::FunctionData;
use crate::ids::id_at;
use crate::inst::InstData;
use crate::intern::Interner;
use crate::value::ValueData;
use crate::{
    Annotation, AnnotationKind, Block, BlockOwner, Construct, Declaration, EntryPoint, Function,
    Id, If, Inst, InstKind, Jump, Location, Loop, Markers, Module, MultiInBlock, Op, Opcode,
    Operand, Switch, Symbol, Terminator, Type, Value, ValueDef,
};

/// How many ids of each kind a module had before another was put behind them.
struct Offsets {
    types: usize,
    values: usize,
    insts: usize,
    blocks: usize,
    constructs: usize,
    functions: usize,
    locations: usize,
    symbols: usize,
}

/// Something that holds ids of the module that is appended.
trait Shift {
    fn shift(self, by: &Offsets) -> Self;
}

macro_rules! shift_ids {
    ($($id:ident $count:ident),*) => {$(
        impl Shift for $id {
            fn shift(self, by: &Offsets) -> Self {
                id_at(self.index() + by.$count)
            }
        }
    )*};
}

shift_ids!(Type types, Value values, Inst insts, Block blocks, Construct constructs);
shift_ids!(Function functions, Location locations, Symbol symbols);

macro_rules! shift_wrappers {
    ($($wrapper:ident),*) => {$(
        impl Shift for $wrapper {
            fn shift(self, by: &Offsets) -> Self {
                Self(self.0.shift(by))
            }
        }
    )*};
}

shift_wrappers!(If, Loop, Switch, MultiInBlock);

/// Shifts the one field of each listed variant. The arms after them are for the other variants.
macro_rules! shift_variants {
    ($name:ident, $by:ident: $($variant:ident),* $(; $($other:pat => $result:expr),*)?) => {
        impl Shift for $name {
            fn shift(self, $by: &Offsets) -> Self {
                match self {
                    $(Self::$variant(it) => Self::$variant(it.shift($by)),)*
                    $($($other => $result,)*)?
                }
            }
        }
    };
}

shift_variants!(Operand, by: Value, Type, Function, String; word @ Self::Literal(_) => word);
shift_variants!(ValueDef, by: Global, Inst, Result, BlockParam, FunctionParam);
shift_variants!(BlockOwner, by: Function, Construct);
shift_variants!(Declaration, by: Type, ForwardPointer, Inst);
shift_variants!(AnnotationKind, by: Name; other => other);
shift_variants!(Jump, by: ExitIf, ExitSwitch, ExitLoop, Continue, Fallthrough);
shift_variants!(Op, by: Ordinary, Terminator);
shift_variants!(InstKind, by: If, Loop, Switch;
    Self::BranchIf { when, jump } => Self::BranchIf { when, jump: jump.shift(by) },
    other => other);
shift_variants!(Terminator, by: Jump, NextIteration;
    Self::BreakIf { when, target } => Self::BreakIf { when, target: target.shift(by) },
    other => other);

impl<T: Shift> Shift for Option<T> {
    fn shift(self, by: &Offsets) -> Self {
        self.map(|it| it.shift(by))
    }
}

impl Module {
    /// Adds all that `other` declares and defines, with new ids, and its entry points.
    ///
    /// The version, the memory model, the capabilities and the extensions stay this module's. The
    /// result has two of each type that both had, until [`Module::redirect`] makes them one.
    #[doc(hidden)]
    pub fn append(&mut self, other: &Module) {
        let by = &Offsets {
            types: self.types.len(),
            values: self.values.len(),
            insts: self.insts.len(),
            blocks: self.blocks.len(),
            constructs: self.constructs.len(),
            functions: self.functions.len(),
            locations: self.locations.len(),
            symbols: self.symbols.len(),
        };
        let operands = (self.operand_pool).append(&other.operand_pool, |it| it.shift(by));
        let values = self.value_pool.append(&other.value_pool, |it| it.shift(by));
        let blocks = self.block_pool.append(&other.block_pool, |it| it.shift(by));
        let edges = self.edge_pool.append(&other.edge_pool, |it| it.shift(by));
        let selectors = self.selector_pool.append(&other.selector_pool, |it| it);
        let text = self.text_pool.append(&other.text_pool, |it| it);
        let annotations = (self.annotation_pool).append(&other.annotation_pool, |it| Annotation {
            kind: it.kind.shift(by),
            member: it.member,
            operands: operands.of(it.operands),
        });

        for (_, it) in other.types.iter() {
            let mut data = it.clone();
            data.operands = operands.of(it.operands);
            data.annotations = annotations.of(it.annotations);
            data.location = it.location.shift(by);
            self.types.alloc(data);
        }
        for (_, it) in other.values.iter() {
            self.values.alloc(ValueData {
                ty: it.ty.shift(by),
                def: it.def.shift(by),
                position: it.position,
                annotations: annotations.of(it.annotations),
            });
        }
        for (_, it) in other.insts.iter() {
            self.insts.alloc(InstData {
                op: it.op.shift(by),
                operands: operands.of(it.operands),
                result: it.result.shift(by),
                location: it.location.shift(by),
                block: it.block.shift(by),
                prev: it.prev.shift(by),
                next: it.next.shift(by),
            });
        }
        for (_, it) in other.blocks.iter() {
            self.blocks.alloc(BlockData {
                owner: it.owner.shift(by),
                position: it.position,
                first: it.first.shift(by),
                last: it.last.shift(by),
                params: values.of(it.params),
                edges: edges.of(it.edges),
                selectors: selectors.of(it.selectors),
            });
        }
        for (_, it) in other.constructs.iter() {
            self.constructs.alloc(ConstructData {
                inst: it.inst.shift(by),
                blocks: blocks.of(it.blocks),
                results: values.of(it.results),
                edges: edges.of(it.edges),
                hints: operands.of(it.hints),
                default: it.default.shift(by),
                case_params: values.of(it.case_params),
            });
        }
        for (_, it) in other.functions.iter() {
            self.functions.alloc(FunctionData {
                ty: it.ty.shift(by),
                return_type: it.return_type.shift(by),
                control: it.control,
                params: values.of(it.params),
                body: it.body.shift(by),
                location: it.location.shift(by),
                annotations: annotations.of(it.annotations),
            });
        }
        for (_, it) in other.locations.iter() {
            self.locations.alloc(Markers {
                line: it.line.shift(by),
                debug_line: it.debug_line.shift(by),
                scope: it.scope.shift(by),
            });
        }
        for (_, &it) in other.symbols.iter() {
            self.symbols.alloc(text.of(it));
        }
        self.append_lists(other, by);
        self.decode_types(by.types);
        self.forget_uses();
    }

    fn append_lists(&mut self, other: &Module, by: &Offsets) {
        let entries = other.entry_points.iter().map(|it| EntryPoint {
            stage: it.stage,
            function: it.function.shift(by),
            name: it.name.shift(by),
            interface: it.interface.iter().map(|it| it.shift(by)).collect(),
        });
        self.entry_points.extend(entries);
        (self.declarations).extend(other.declarations.iter().map(|it| it.shift(by)));
        (self.function_order).extend(other.function_order.iter().map(|it| it.shift(by)));
        let slots = other.case_slots.iter();
        (self.case_slots).extend(slots.map(|(param, &slot)| (param.shift(by), slot)));
        let weights = other.branch_weights.iter();
        (self.branch_weights).extend(weights.map(|(inst, &weights)| (inst.shift(by), weights)));
    }

    /// Makes every mention of a type or value one of what stands for it, which is often itself.
    /// The caller must take what is replaced off the list of declarations.
    ///
    /// Of several equal types or constants, the oldest must stand for all: interning finds that one.
    #[doc(hidden)]
    pub fn redirect(&mut self, ty: impl Fn(Type) -> Type, value: impl Fn(Value) -> Value) {
        for operand in self.operand_pool.items_mut() {
            match operand {
                Operand::Type(it) => *it = ty(*it),
                Operand::Value(it) => *it = value(*it),
                Operand::Function(_) | Operand::Literal(_) | Operand::String(_) => {}
            }
        }
        for (_, data) in self.values.iter_mut() {
            data.ty = data.ty.map(&ty);
        }
        for (_, data) in self.functions.iter_mut() {
            (data.ty, data.return_type) = (ty(data.ty), ty(data.return_type));
        }
        for entry in &mut self.entry_points {
            entry.interface.iter_mut().for_each(|it| *it = value(*it));
        }
        // What is replaced stays in its arena, where it must pass for nothing that is in use.
        for old in self.all_types().filter(|&it| ty(it) != it) {
            self.retain_annotations(old, |_| false);
            self.redefine_type(old, Opcode::TypeStruct, &[]);
        }
        for old in self.all_values().filter(|&it| value(it) != it) {
            self.retain_annotations(old, |_| false);
        }
        self.decode_types(0);
        self.interner = Interner::default();
        self.forget_uses();
    }
}
