//! Integers of 8 and 16 bits as integers of 32.
//!
//! ```text
//! %sum:u8 = add %a, %b              %sum:u32 = add %a, %b
//! %more:u8 = mul %sum, 3      =>    %more:u32 = mul %sum, 3
//! %half:u8 = div %more, 2           %half:u32 = div (%more & 255), 2
//! ```
//!
//! The low bits of a value are always right. The high ones are filled only for an instruction that
//! looks at them. In memory, in composites, at calls and at joins a value is *normal*: filled by the
//! sign of its type.

mod bitcast;
mod check;
mod fill;
mod operations;
mod types;

use std::borrow::Cow;

use ir_core::conventions::{Family, class_of};
use ir_core::{
    AnnotationKind, Capability, Declaration, Decoration, IdMap, Inst, Module, Opcode, Operand,
    Scalar, StorageClass, Value,
};

use self::fill::{Fill, Widener};
use self::operations::{Operation, Outcome};
use self::types::Holding;
pub(crate) use self::types::NarrowTypes;
use crate::edit::{Substitution, result};
use crate::words::{Goal, on_copy, repack};
use crate::{Obstacle, Repacked};

/// The options of [`widen_integers`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WidenOptions {
    keeps_16_bits: bool,
}

impl WidenOptions {
    /// Whether integers of 16 bits stay, for a language that lacks only those of 8.
    #[must_use]
    pub fn with_16_bits_kept(mut self, keeps: bool) -> Self {
        self.keeps_16_bits = keeps;
        self
    }
}

/// Computes with integers of 32 bits in place of those of 8 and 16, with the same results.
///
/// In buffers and push constants the bytes stay where they were, in members that hold words. A store
/// to a part of a word is atomic. Other variables, stage inputs and outputs, and specialization
/// constants grow to 32 bits. A call that passes a pointer into such a buffer is inlined.
///
/// # Errors
///
/// If a narrow integer is atomic, lies behind an address, or meets an instruction or a type of an
/// extension. The module is then as it was.
pub fn widen_integers(module: &mut Module, options: &WidenOptions) -> Result<Repacked, Obstacle> {
    let width = if options.keeps_16_bits { 8 } else { 16 };
    on_copy(module, |module: &mut Cow<'_, Module>| {
        let mut types = NarrowTypes::new(width);
        // The code as it was given has the places that a message should name.
        if !check::check(module, &mut types, check::Buffers::Allowed)? {
            return Ok(Repacked::default());
        }
        let outcome = repack(module, Goal::Narrow(width))?;
        check::check(module, &mut types, check::Buffers::Refused)?;
        widen(module.to_mut(), &mut types);
        Ok(Repacked {
            changed: true,
            ..outcome
        })
    })
}

/// Whether these instructions, the listed expressions of specialization constants, or the entry
/// points' inputs and outputs have narrow integers. A buffer may hold some that they pass by.
#[doc(hidden)]
pub fn uses_narrow_integers(module: &Module, insts: impl Iterator<Item = Inst>) -> bool {
    let mut types = NarrowTypes::new(16);
    if !types.are_declared(module) {
        return false;
    }
    let mut holding = |value| match module.try_type_of(value) {
        Some(ty) => types.holding(module, ty),
        None => Holding::None,
    };
    let mut listed = module.entry_points().iter().flat_map(|it| &it.interface);
    let is_port = |it| {
        matches!(
            class_of(module, it),
            Some(StorageClass::Input | StorageClass::Output)
        )
    };
    let expressions = module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) if module.op(inst) == Opcode::SpecConstantOp.into() => Some(inst),
        _ => None,
    });
    listed.any(|&it| is_port(it) && holding(it) == Holding::Plain)
        || insts.chain(expressions).any(|inst| {
            let is_length = module.op(inst) == Opcode::ArrayLength.into();
            let mut holdings = module
                .args(inst)
                .chain(module.result(inst))
                .map(&mut holding);
            holdings.any(|it| it == Holding::Plain || is_length && it == Holding::Behind)
                && !module.is_debug_info(inst)
        })
}

fn widen(module: &mut Module, types: &mut NarrowTypes) {
    let insts = Vec::from_iter(module.walk_functions());
    let mut scalars = IdMap::<Value, Option<Scalar>>::with_len(module.value_count());
    let (mut fills, mut holders) = (IdMap::new(), IdMap::<Value, bool>::new());
    let mut globals = Vec::new();
    for value in module.all_values() {
        let inst = module.def_inst(value).filter(|_| module.is_global(value));
        globals.extend(inst);
        let Some(ty) = module.try_type_of(value) else {
            continue;
        };
        let wide = types.widened(module, ty);
        if wide == ty {
            continue;
        }
        (scalars[value], holders[value]) = (types.narrow(module, ty), true);
        let bits = module
            .constant_bits(value)
            .or(module.spec_default_bits(value));
        module.set_type(value, wide);
        module.retain_annotations(value, |it| !is_about_width(it.kind()));
        let Some(inst) = inst else {
            continue;
        };
        match (module.op(inst).opcode(), scalars[value].zip(bits)) {
            // Any 32 bits would be no narrow integer.
            (Some(Opcode::Undef), _) if module.storage_class(wide).is_none() => {
                module.rewrite(inst, Opcode::ConstantNull, &[]);
            }
            (Some(opcode @ (Opcode::Constant | Opcode::SpecConstant)), Some((scalar, bits))) => {
                let words = Vec::from_iter(scalar.literal_words(bits).map(Operand::Literal));
                module.set_operands(inst, &words);
                // A pipeline can now set more bits than the type had.
                fills[value] = (opcode == Opcode::SpecConstant).then_some(Fill::NONE);
            }
            _ => {}
        }
    }
    for function in module.functions().to_vec() {
        if types.holding(module, function.ty(module)) == Holding::Plain {
            let returned = types.widened(module, function.return_type(module));
            let params = function.params(module).to_vec();
            function.set_signature(module, returned, &params);
        }
    }
    let mut widener = Widener::new(module, scalars, fills);
    let mut copies = Vec::new();
    for inst in globals.into_iter().chain(insts) {
        let module = &*widener.module;
        let is_affected = module
            .args(inst)
            .chain(module.result(inst))
            .any(|it| holders[it]);
        if is_affected && !module.is_debug_info(inst) {
            copies.extend(widener.inst(inst).then_some(inst));
        }
    }
    remove_copies(module, &copies);
    forget_narrow_types(module, types);
}

/// These promise or allow something of a width that the value no longer has.
fn is_about_width(kind: AnnotationKind) -> bool {
    matches!(
        kind,
        AnnotationKind::Decoration(
            Decoration::NoSignedWrap | Decoration::NoUnsignedWrap | Decoration::RelaxedPrecision
        )
    )
}

impl Widener<'_> {
    /// Rewrites an instruction, and says whether it has become a copy of its value.
    fn inst(&mut self, inst: Inst) -> bool {
        let (mut op, mut operands) = (self.module.op(inst), self.module.operands(inst).to_vec());
        let old = self.module.result(inst);
        let is_global = old.is_some_and(|it| self.module.is_global(it));
        let is_expression = op == Opcode::SpecConstantOp.into();
        if is_expression {
            op = Opcode(operands.remove(0).literal().unwrap_or(0) as u16).into();
        } else if op.opcode().map(Family::of) == Some(Family::Constant) {
            return false;
        }
        self.anchor = (!is_global).then_some(inst);
        let mut operation = Operation {
            op,
            operands,
            result: old,
        };
        let outcome = self.operation(&mut operation);
        let Operation { op, operands, .. } = operation;
        let (value, fill) = match (outcome, old) {
            (Outcome::Value(value, fill), _) => (value, fill),
            (Outcome::Same(fill), Some(old)) if is_expression => (
                self.expression(op, self.module.type_of(old), &operands),
                fill,
            ),
            (Outcome::Same(fill), _) => {
                match op.opcode() {
                    Some(_) => self.module.rewrite(inst, op, &operands),
                    None => self.module.set_operands(inst, &operands),
                }
                old.into_iter()
                    .filter(|_| !is_global)
                    .for_each(|it| self.fills[it] = fill);
                return false;
            }
        };
        let old = old.expect("what gives a value has a result");
        let value = self.cast(self.module.type_of(old), value);
        if is_expression {
            self.become_expression(inst, value, fill);
            return false;
        }
        self.module
            .rewrite(inst, Opcode::CopyObject, &[value.into()]);
        self.fills[old] = fill;
        true
    }

    /// Makes a specialization constant equal to `value`, and normal, since it may be a length.
    fn become_expression(&mut self, inst: Inst, mut value: Value, fill: Option<Fill>) {
        if let (Some(scalar), Some(fill)) = (self.scalars[result(self.module, inst)], fill)
            && !fill.has(Fill::normal(scalar))
        {
            value = self.extend(value, scalar.width, Fill::normal(scalar));
        }
        let expression = crate::edit::operands_of(self.module, value, Opcode::SpecConstantOp);
        let operands = match expression.filter(|_| self.is_new(value)) {
            Some(operands) => operands.to_vec(),
            None => {
                let zero = self.module.zero(self.module.type_of(value));
                vec![
                    Operand::Literal(Opcode::IAdd.0.into()),
                    value.into(),
                    zero.into(),
                ]
            }
        };
        self.module.set_operands(inst, &operands);
    }
}

/// A copy kept each value's width and fill apart from those of the value that it equals.
fn remove_copies(module: &mut Module, copies: &[Inst]) {
    let mut substitution = Substitution::default();
    for &inst in copies {
        let (old, new) = (
            result(module, inst),
            substitution.resolve(module.arg(inst, 0)),
        );
        if !crate::edit::loses_non_uniform(module, old, new) {
            if !module.is_global(new) && module.name(new).is_none() {
                module
                    .copy_annotations(old, new, |it| matches!(it.kind(), AnnotationKind::Name(_)));
            }
            substitution.set(old, new);
            module.remove(inst);
        }
    }
    for (_, body) in crate::edit::bodies(module) {
        substitution.apply_within(module, body);
    }
}

/// What is still used, as by a buffer that no code names, is still written.
fn forget_narrow_types(module: &mut Module, types: &mut NarrowTypes) {
    let mut is_left = false;
    module.retain_declarations(|module, declaration| match declaration {
        Declaration::Type(ty) => !types.holds_any(module, ty),
        Declaration::ForwardPointer(_) => true,
        Declaration::Inst(inst) => {
            let ty = module.result(inst).and_then(|it| module.try_type_of(it));
            is_left |= ty.is_some_and(|it| types.holds_any(module, it));
            true
        }
    });
    let has_addresses = module
        .all_types()
        .any(|it| module.storage_class(it) == Some(StorageClass::PhysicalStorageBuffer));
    if !is_left && !has_addresses {
        let short = Scalar {
            width: 16,
            ..Scalar::U32
        };
        let short = module.scalar_type(short);
        let has_shorts = types.narrow(module, short).is_none();
        module.capabilities_mut().retain(|&it| match it {
            Capability::Int16 => has_shorts,
            Capability::Int8
            | Capability::StorageBuffer8BitAccess
            | Capability::UniformAndStorageBuffer8BitAccess
            | Capability::StoragePushConstant8 => false,
            _ => true,
        });
    }
}
