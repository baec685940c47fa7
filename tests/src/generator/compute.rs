//! Steps that compute a value. Operands are masked wherever some would give an undefined result.

use super::Shape;
use super::builder::Builder;
use super::types::{BOOL, COMPOSITES, F32, I32, Scalar, Type, U32, Value};

const SIGN_BIT: u32 = 1 << 31;

impl Builder<'_> {
    fn lanes(&mut self) -> usize {
        self.dice.choose(&[1, 1, 1, 2, 1, 4, 1, 3])
    }

    /// Integer types of one width, for a result and its operands. Most opcodes take any mix.
    fn integer_types<const N: usize>(&mut self, shapes: [Shape; 2]) -> [Type; N] {
        let (lanes, signs) = (self.lanes(), self.dice.below(1 << N));
        if signs != 0 && signs != (1 << N) - 1 {
            self.note(shapes[usize::from(lanes > 1)]);
        }
        let scalar = |at: usize| [Scalar::Unsigned, Scalar::Signed][signs >> at & 1];
        std::array::from_fn(|at| Type::Lanes(scalar(at), lanes))
    }

    fn core_types<const N: usize>(&mut self) -> [Type; N] {
        self.integer_types([Shape::MixedSignCore, Shape::MixedSignCoreVector])
    }

    fn builtin_types<const N: usize>(&mut self) -> [Type; N] {
        self.integer_types([Shape::MixedSignBuiltin, Shape::MixedSignBuiltinVector])
    }

    /// From 2 to 17.
    fn divisor(&mut self, ty: Type) -> String {
        if self.dice.one_in(3) {
            return self.module.constant(ty, 2 + self.dice.below(16) as u32);
        }
        let small = self.masked(ty, 15);
        self.with_constant("OpIAdd", ty, &small, 2)
    }

    pub(super) fn arithmetic(&mut self) -> Value {
        match self.dice.below(16) {
            0..=6 => {
                let opcode = self.dice.choose(&[
                    "OpIAdd",
                    "OpISub",
                    "OpIMul",
                    "OpBitwiseXor",
                    "OpBitwiseOr",
                    "OpBitwiseAnd",
                ]);
                let [ty, a, b] = self.core_types();
                let (a, b) = (self.operand(a), self.operand(b));
                self.define(opcode, ty, &[&a, &b])
            }
            7 | 8 => {
                let opcode = self.dice.choose(&[
                    "OpShiftLeftLogical",
                    "OpShiftRightLogical",
                    "OpShiftRightArithmetic",
                ]);
                let [ty, a, b] = self.core_types();
                let a = self.operand(a);
                let b = match self.dice.below(64) {
                    amount @ 0..32 => self.module.constant(b, amount as u32),
                    _ => self.masked(b, 31),
                };
                self.define(opcode, ty, &[&a, &b])
            }
            // SPIR-V defines remainders of negative numbers. Vulkan does with `maintenance8`.
            9 | 10 => {
                let opcode = self.dice.choose(&["OpSDiv", "OpSRem", "OpSMod"]);
                let [ty, a, b_type] = self.core_types();
                let (a, mut b) = (self.operand(a), self.divisor(b_type));
                if self.dice.one_in(3) {
                    b = self.emit("OpSNegate", b_type, &[&b]);
                }
                self.define(opcode, ty, &[&a, &b])
            }
            11 => {
                let opcode = self.dice.choose(&["OpUDiv", "OpUMod"]);
                let ty = Type::Lanes(Scalar::Unsigned, self.lanes());
                let (a, b) = (self.operand(ty), self.divisor(ty));
                self.define(opcode, ty, &[&a, &b])
            }
            12 | 13 => {
                let opcode = self.dice.choose(&["OpNot", "OpSNegate", "OpBitCount"]);
                let [ty, a] = self.core_types();
                let a = self.operand(a);
                self.define(opcode, ty, &[&a])
            }
            14 => {
                let opcode = self
                    .dice
                    .choose(&["OpBitFieldSExtract", "OpBitFieldUExtract"]);
                let [ty] = self.core_types();
                let (a, offset, count) =
                    (self.operand(ty), self.masked(U32, 15), self.masked(I32, 15));
                self.define(opcode, ty, &[&a, &offset, &count])
            }
            _ => {
                self.note(Shape::SpecConstant);
                let (a, bits) = (self.operand(U32), self.random_bits());
                let b = self.module.spec_constant(bits);
                self.define("OpIAdd", U32, &[&a, &b])
            }
        }
    }

    pub(super) fn builtin(&mut self) -> Value {
        match self.dice.below(3) {
            0 => {
                let name = self
                    .dice
                    .choose(&["SAbs", "SSign", "FindSMsb", "FindUMsb", "FindILsb"]);
                let [ty, a] = self.builtin_types();
                let a = self.operand(a);
                self.define("OpExtInst", ty, &["%glsl", name, &a])
            }
            1 => {
                let name = self.dice.choose(&["SMin", "SMax", "UMin", "UMax"]);
                let [ty, a, b] = self.builtin_types();
                let (a, b) = (self.operand(a), self.operand(b));
                self.define("OpExtInst", ty, &["%glsl", name, &a, &b])
            }
            _ => {
                let [ty, a, clear_type, set_type] = self.builtin_types();
                let a = self.operand(a);
                // One bound has the sign bit and one has not, so their order is known either way.
                let clear = self.masked(clear_type, !SIGN_BIT);
                let set = self.varying(set_type);
                let set = self.with_constant("OpBitwiseOr", set_type, &set, SIGN_BIT);
                let operands: [&str; 5] = match self.dice.one_in(2) {
                    true => ["%glsl", "UClamp", &a, &clear, &set],
                    false => ["%glsl", "SClamp", &a, &set, &clear],
                };
                self.define("OpExtInst", ty, &operands)
            }
        }
    }

    pub(super) fn logic(&mut self) -> Value {
        let lanes = self.lanes();
        let truth = Type::Lanes(Scalar::Bool, lanes);
        match self.dice.below(8) {
            0..=2 => {
                let opcode = self.dice.choose(&[
                    "OpIEqual",
                    "OpINotEqual",
                    "OpULessThan",
                    "OpSLessThan",
                    "OpULessThanEqual",
                    "OpSLessThanEqual",
                    "OpUGreaterThan",
                    "OpSGreaterThan",
                    "OpUGreaterThanEqual",
                    "OpSGreaterThanEqual",
                ]);
                let [a, b] = self.core_types();
                let truth = Type::Lanes(Scalar::Bool, a.members().len().max(1));
                let (a, b) = (self.operand(a), self.operand(b));
                self.define(opcode, truth, &[&a, &b])
            }
            3 | 4 => {
                let opcode = self.dice.choose(&[
                    "OpLogicalAnd",
                    "OpLogicalOr",
                    "OpLogicalEqual",
                    "OpLogicalNotEqual",
                ]);
                let (a, b) = (self.operand(truth), self.operand(truth));
                self.define(opcode, truth, &[&a, &b])
            }
            5 => {
                let a = self.operand(truth);
                match self.dice.choose(&["OpLogicalNot", "OpAny", "OpAll"]) {
                    opcode @ ("OpAny" | "OpAll") if lanes > 1 => self.define(opcode, BOOL, &[&a]),
                    _ => self.define("OpLogicalNot", truth, &[&a]),
                }
            }
            _ => {
                let (ty, truth) = match self.module.minor_version >= 4 && self.dice.one_in(3) {
                    true => (self.dice.choose(&COMPOSITES), BOOL),
                    false => (Type::Lanes(Scalar::Unsigned, lanes), truth),
                };
                let [condition, a, b] = [truth, ty, ty].map(|ty| self.operand(ty));
                self.define("OpSelect", ty, &[&condition, &a, &b])
            }
        }
    }

    pub(super) fn float(&mut self) -> Value {
        self.note(Shape::Float);
        let a = self.operand(F32);
        if self.dice.one_in(5) {
            return self.define("OpFNegate", F32, &[&a]);
        }
        let b = self.operand(F32);
        match self.dice.below(3) {
            // The result is exact but no longer small, so it goes on as an integer.
            0 => {
                let opcode = self.dice.choose(&["OpFAdd", "OpFSub", "OpFMul"]);
                let result = self.emit(opcode, F32, &[&a, &b]);
                self.define("OpConvertFToS", I32, &[&result])
            }
            1 => {
                let name = self.dice.choose(&["FMin", "FMax", "NMin", "NMax"]);
                self.define("OpExtInst", F32, &["%glsl", name, &a, &b])
            }
            _ => {
                let opcode = self.dice.choose(&[
                    "OpFOrdLessThan",
                    "OpFOrdEqual",
                    "OpFUnordGreaterThanEqual",
                    "OpFUnordNotEqual",
                ]);
                self.define(opcode, BOOL, &[&a, &b])
            }
        }
    }

    pub(super) fn construct(&mut self, ty: Type) -> Value {
        let members = Vec::from_iter(ty.members().into_iter().map(|ty| self.operand(ty)));
        self.define("OpCompositeConstruct", ty, &[&members.join(" ")])
    }

    /// An index below `count` that is not a constant.
    pub(super) fn dynamic_index(&mut self, count: usize) -> String {
        let ty = self.dice.choose(&[U32, I32]);
        self.masked(ty, if count == 4 { 3 } else { 1 })
    }

    pub(super) fn composite(&mut self) -> Value {
        let whole = match self.pick(|value| value.is_data() && value.ty.is_composite()) {
            Some(whole) if !self.dice.one_in(4) => whole,
            _ => {
                let ty = self.dice.choose(&COMPOSITES);
                self.construct(ty)
            }
        };
        let members = whole.ty.members();
        let at = self.dice.below(members.len());
        match (self.dice.below(7), whole.ty) {
            (3, Type::Lanes(scalar, lanes)) => {
                let (other, length) = (self.operand(whole.ty), 2 + self.dice.below(3));
                let picks = (0..length).map(|_| self.dice.below(2 * lanes).to_string());
                let picks = Vec::from_iter(picks).join(" ");
                let ty = Type::Lanes(scalar, length);
                self.define("OpVectorShuffle", ty, &[&whole.id, &other, &picks])
            }
            (4, Type::Lanes(_, lanes)) => {
                let index = self.dynamic_index(lanes);
                self.define("OpVectorExtractDynamic", members[0], &[&whole.id, &index])
            }
            (5, Type::Lanes(_, lanes)) => {
                let (part, index) = (self.operand(members[0]), self.dynamic_index(lanes));
                self.define(
                    "OpVectorInsertDynamic",
                    whole.ty,
                    &[&whole.id, &part, &index],
                )
            }
            (6, _) => self.define("OpCopyObject", whole.ty, &[&whole.id]),
            (1 | 2 | 5, _) => {
                let part = self.operand(members[at]);
                self.define(
                    "OpCompositeInsert",
                    whole.ty,
                    &[&part, &whole.id, &at.to_string()],
                )
            }
            _ => self.define(
                "OpCompositeExtract",
                members[at],
                &[&whole.id, &at.to_string()],
            ),
        }
    }

    /// The operands of a visible value are visible too, so its instruction may stand here.
    pub(super) fn repeat(&mut self) -> Option<Value> {
        let earlier = self.pick_in(self.current, |value| value.recipe.is_some())?;
        self.note(Shape::RepeatedExpression);
        let id = self.assign(earlier.recipe.as_ref()?);
        Some(self.publish(id, earlier.ty, earlier.form, earlier.recipe))
    }
}
