//! Literals and constants.
//!
//! WGSL rejects an infinity or a NaN in a const-expression, so a constant that holds one is *late*:
//! a call makes it while the shader runs.

use half::f16;
use ir_core::conventions::is_reference;
use ir_core::{
    Constant, InstKind, Module, Opcode, Scalar, ScalarKind, Type, TypeKind, Value, ValueDef,
};
use smallvec::{SmallVec, smallvec};
use text_writer::names::{Scope, Span, source_name};

use super::naga::MAX_NAGA_ELEMENTS;
use super::value::{Spelling, Traits};
use super::{END, Printer, helpers, put};
use crate::Target;
use crate::support::{MAX_TYPE_DEPTH, scalar_name};

/// The most arguments that WGSL's compilers take in an array's constructor.
const MAX_ELEMENTS: u64 = 32_767;

pub(crate) fn is_finite(scalar: Scalar, bits: u64) -> bool {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => f16::from_bits(bits as u16).is_finite(),
        (ScalarKind::Float, 32) => f32::from_bits(bits as u32).is_finite(),
        _ => true,
    }
}

/// The number that a scalar's bits stand for.
pub(super) fn number(scalar: Scalar, bits: u64) -> f64 {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => f16::from_bits(bits as u16).into(),
        (ScalarKind::Float, _) => f32::from_bits(bits as u32).into(),
        (ScalarKind::Sint, _) => scalar.sign_extend(bits) as f64,
        _ => bits as f64,
    }
}

/// The bits of each component of a scalar or vector.
pub(super) type Components = SmallVec<[u64; 4]>;

/// Those of a constant.
pub(super) fn components(module: &Module, value: Value) -> Option<Components> {
    let count = module.numeric(module.type_of(value))?.count;
    match module.constant(value)? {
        Constant::Scalar(bits) => Some(smallvec![bits]),
        Constant::Null | Constant::Undef => Some(smallvec![0; count.into()]),
        Constant::Composite(parts) => parts
            .iter()
            .map(|it| module.constant_bits(it.value()?))
            .collect(),
    }
}

impl Printer<'_> {
    /// A literal has no suffix where WGSL's default, `i32` or `f32`, is its type.
    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64) {
        if let Err(feature) = scalar_name(scalar) {
            return self.refuse(feature);
        }
        match scalar.kind {
            ScalarKind::Bool => put!(self, if bits == 0 { "false" } else { "true" }),
            ScalarKind::Sint => put!(
                self,
                if (bits as i32) < 0 { "-" } else { "" },
                (bits as i32).unsigned_abs()
            ),
            ScalarKind::Uint => put!(self, bits as u32, "u"),
            ScalarKind::Float if !is_finite(scalar, bits) => {
                let helper = if scalar.width == 16 {
                    &helpers::HALF
                } else {
                    &helpers::FLOAT
                };
                self.call_helper(helper, scalar.vec(1), None);
                self.page.push(&format!("({bits:#x}u)"));
            }
            ScalarKind::Float => {
                let (exact, mut digits) = (number(scalar, bits), zmij::Buffer::new());
                // WGSL reads a literal as 64 bits first. At the ends of the range, the shortest
                // digits for 32 bits would then overflow or round another way.
                if scalar.width == 32 && (1e-20..1e38).contains(&exact.abs()) {
                    put!(self, digits.format_finite(exact as f32));
                } else {
                    put!(self, digits.format_finite(exact));
                }
                if scalar.width == 16 {
                    self.enable("f16");
                    put!(self, "h");
                }
            }
        }
    }

    pub(super) fn zero(&mut self, ty: Type) {
        match self.module.numeric(ty) {
            Some(numeric) if numeric.count == 1 => self.literal(numeric.scalar, 0),
            _ => {
                self.check_sized(ty);
                put!(self, ty, "()");
            }
        }
    }

    fn define_zero(&mut self, value: Value, ty: Type) {
        let text = self.capture(|p| p.zero(ty));
        self.set_text(value, text, Traits::CONSTANT);
    }

    #[inline]
    pub(super) fn set_text(&mut self, value: Value, text: Span, traits: Traits) {
        let text = Some(text);
        self.spellings[value] = Spelling { text, traits };
    }

    /// Gives a value that no statement defines its text, and its declaration.
    pub(super) fn mention(&mut self, value: Value) {
        let module = self.module;
        // A refusal leaves it so.
        self.spellings[value].text = Some(Span::default());
        let (ValueDef::Global(inst) | ValueDef::Inst(inst), Some(ty)) =
            (module.def(value), module.try_type_of(value))
        else {
            return self.refuse_pointer(value);
        };
        if !module.is_global(value) && !self.tree().is_of_constants(value) {
            return self.refuse_pointer(value);
        } else if module.is_variable(inst) {
            return self.name_variable(value);
        } else if self.types.depth > MAX_TYPE_DEPTH {
            return self.exceed("the nesting of constants", MAX_TYPE_DEPTH.into());
        }
        self.types.depth += 1;
        let was_deferring = std::mem::take(&mut self.defer_next);
        match (module.constant(value), module.op(inst).opcode()) {
            (Some(Constant::Scalar(bits)), _) if let Some(numeric) = module.numeric(ty) => {
                let text = self.capture(|p| p.literal(numeric.scalar, bits));
                let traits = match is_finite(numeric.scalar, bits) {
                    true if number(numeric.scalar, bits).is_sign_negative() => {
                        Traits::CONSTANT | Traits::NEGATIVE
                    }
                    true => Traits::CONSTANT,
                    false => Traits::LATE,
                };
                self.set_text(value, text, traits);
            }
            _ if is_reference(module, ty) => self.refuse_pointer(value),
            _ if module.op(inst) == InstKind::Load.into() => {
                // Only the point size is loaded from no memory.
                let one = self.names.keep(b"1.0");
                self.set_text(value, one, Traits::CONSTANT);
            }
            (Some(Constant::Null | Constant::Undef), _) | (_, Some(Opcode::Undef)) => {
                self.define_zero(value, ty)
            }
            (_, Some(Opcode::ConstantComposite | Opcode::SpecConstantComposite)) => {
                self.composite_constant(value, &module.args(inst).collect::<SmallVec<[_; 16]>>());
            }
            (
                _,
                Some(
                    Opcode::ConstantCompositeReplicateEXT
                    | Opcode::SpecConstantCompositeReplicateEXT,
                ),
            ) => {
                let count = module.part_count(ty).unwrap_or(0).min(MAX_ELEMENTS + 1);
                self.composite_constant(value, &vec![module.arg(inst, 0); count as usize]);
            }
            _ => self.mention_override(value, inst),
        }
        self.defer_next = was_deferring;
        self.types.depth -= 1;
    }

    /// A vector is written at each use. Anything larger gets a name.
    fn composite_constant(&mut self, value: Value, mut parts: &[Value]) {
        let ty = self.module.type_of(value);
        if parts.len() as u64 > MAX_ELEMENTS {
            return self.exceed("the length of a constant array", MAX_ELEMENTS);
        }
        self.check_sized(ty);
        let any = parts
            .iter()
            .fold(Traits::NONE, |any, &it| any | self.traits(it));
        let is_filled = self.options.target == Target::Wgpu
            && parts.len() > MAX_NAGA_ELEMENTS
            && self.module.type_kind(ty) != TypeKind::Struct;
        let traits = match any.has(Traits::LATE) || is_filled {
            true => Traits::LATE,
            false => Traits::CONSTANT | any & Traits::OVERRIDE,
        };
        let is_vector = self.module.numeric(ty).is_some();
        if is_vector && parts.windows(2).all(|pair| pair[0] == pair[1]) {
            parts = &parts[..1];
        }
        if is_vector || traits.has(Traits::OVERRIDE) {
            let text = self.capture(|p| p.apply(ty, parts.iter().copied()));
            return self.set_override_text(value, text, traits);
        }
        let name = source_name(self.module, value).unwrap_or(b"constant");
        let mut text = self.names.claim(name, Scope::Module);
        if traits == Traits::LATE {
            self.aside(
                |it| &mut it.helpers,
                |p| {
                    put!(p, "fn ", text, "() -> ", ty);
                    p.braces(|p| {
                        if is_filled {
                            return p.fill_array(ty, parts);
                        }
                        p.line(|p| {
                            put!(p, "return ");
                            p.apply(ty, parts.iter().copied());
                            put!(p, ";");
                        })
                    });
                },
            );
            text = self.capture(|p| put!(p, text, "()"));
        } else {
            self.aside(
                |it| &mut it.constants,
                |p| {
                    put!(p, "const ", text, " = ");
                    p.apply(ty, parts.iter().copied());
                    put!(p, ";", END);
                },
            );
        }
        self.set_text(value, text, traits);
    }
}
