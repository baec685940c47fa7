//! `widen-integers` keeps the result of each operation, for each width, sign and shape.
//!
//! The executor has narrow integers of its own, so it runs each module before and after. Operands
//! come in several ways, since the pass knows different things of their high bits. Each result is
//! extended both ways, which shows whether the pass was right about its own.

use ir_core::{
    Builder, BuiltIn, BuiltinFn, GroupOperation, Module, Numeric, Op, Opcode, Operand, Scalar,
    ScalarKind, Scope, Value, Version,
};
use ir_exec::{Backend, Bindings, CompileOptions, Program};
use ir_passes::WidenOptions;

/// Each pair of these is the input of one invocation.
const EDGES: usize = 8;
const INVOCATIONS: u32 = (EDGES * EDGES) as u32;

fn edges(width: u8) -> [u32; EDGES] {
    let top = 1 << (width - 1);
    [0, 1, 3, top - 1, top, top + 5, 2 * top - 2, 2 * top - 1]
}

/// The high bits are noise, which a conversion to the narrow type drops.
fn inputs(width: u8) -> Vec<u32> {
    let pairs = edges(width)
        .into_iter()
        .flat_map(|x| edges(width).map(|y| [x, y]));
    let noise = (1u32..).map(|it| it.wrapping_mul(0x9E37_79B9) << width);
    Vec::from_iter(pairs.flatten().zip(noise).map(|(edge, noise)| edge | noise))
}

fn with_kind(numeric: Numeric, kind: ScalarKind) -> Numeric {
    Scalar {
        kind,
        ..numeric.scalar
    }
    .vec(numeric.count)
}

struct Shader<'m> {
    b: Builder<'m>,
    ty: Numeric,
    index: Value,
    output: Value,
    /// What each row of the output holds.
    labels: Vec<String>,
}

impl Shader<'_> {
    fn numeric(&self, value: Value) -> Numeric {
        self.b.numeric(self.b.type_of(value)).unwrap()
    }

    fn constant(&mut self, ty: Numeric, bits: u32) -> Value {
        let scalar = self.b.scalar_type(ty.scalar);
        let part = self.b.scalar_constant(scalar, bits.into());
        match ty.count {
            1 => part,
            count => self.b.vector(vec![part; count.into()].as_slice()),
        }
    }

    /// The input at `side`, and in a vector those of other invocations after it.
    fn words(&mut self, input: Value, side: u32) -> Value {
        let b = &mut self.b;
        let parts = Vec::from_iter((0..self.ty.count.into()).map(|component: u32| {
            let shifted = b.add(self.index, component * 11);
            let pair = b.rem(shifted, INVOCATIONS);
            let first = b.mul(pair, 2u32);
            let at = b.add(first, side);
            let pointer = b.access(input, (0, at));
            b.load(pointer)
        }));
        if parts.len() == 1 {
            parts[0]
        } else {
            b.vector(parts.as_slice())
        }
    }

    /// A narrow value of these words: with noise, with zeros, with its sign, and small.
    fn operands(&mut self, words: Value) -> [Value; 4] {
        let noisy = self.b.apply(Opcode::SConvert, self.ty, words);
        let [zero, sign] = [ScalarKind::Uint, ScalarKind::Sint].map(|kind| {
            let (b, ty) = (&mut self.b, with_kind(self.ty, kind));
            let (variable, value) = (b.var(ty), b.bitcast(ty, noisy));
            b.store(variable, value);
            let value = b.load(variable);
            b.bitcast(self.ty, value)
        });
        let mask = self.constant(self.ty, 0x77);
        [noisy, zero, sign, self.b.and(noisy, mask)]
    }

    fn show(&mut self, label: &str, value: Value) {
        let Some(Numeric { scalar, count }) = self.b.numeric(self.b.type_of(value)) else {
            for member in 0..2 {
                let part = self.b.extract(value, &[member]);
                self.show(label, part);
            }
            return;
        };
        let (b, words) = (&mut self.b, Scalar::U32.vec(count));
        let views = match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => vec![b.convert(Scalar::U32, value)],
            (ScalarKind::Float, _) => {
                let single = b.convert(Scalar::F32, value);
                vec![b.bitcast(words, single)]
            }
            (_, 32) => vec![b.bitcast(words, value)],
            (_, 64) => {
                let high = b.shr(value, 32u32);
                Vec::from([value, high].map(|it| b.apply(Opcode::UConvert, words, it)))
            }
            _ => {
                Vec::from([Opcode::UConvert, Opcode::SConvert].map(|it| b.apply(it, words, value)))
            }
        };
        for (view, component) in views
            .iter()
            .flat_map(|&it| (0..count).map(move |at| (it, at)))
        {
            let word = if count == 1 {
                view
            } else {
                b.extract(view, &[component.into()])
            };
            let at = b.add(self.index, self.labels.len() as u32 * INVOCATIONS);
            let pointer = b.access(self.output, (0, at));
            b.store(pointer, word);
            self.labels.push(label.into());
        }
    }

    fn try_op(&mut self, op: impl Into<Op>, ty: impl ir_core::IntoType, args: &[Value]) {
        let op = op.into();
        let value = self.b.apply(op, ty, args);
        self.show(&format!("{op:?}"), value);
    }

    fn unary(&mut self, x: Value) {
        use Opcode as O;
        let (ty, count) = (self.ty, self.ty.count);
        for opcode in [
            O::SNegate,
            O::Not,
            O::BitCount,
            O::BitReverse,
            O::CopyObject,
        ] {
            self.try_op(opcode, ty, &[x]);
        }
        self.try_op(BuiltinFn::FindLsb, ty, &[x]);
        self.try_op(BuiltinFn::FindMsb, ty, &[x]);
        if ty.scalar.kind == ScalarKind::Sint {
            self.try_op(BuiltinFn::Abs, ty, &[x]);
            self.try_op(BuiltinFn::Sign, ty, &[x]);
        }
        for width in [8, 16, 32, 64]
            .into_iter()
            .filter(|&it| it != ty.scalar.width)
        {
            let unsigned = Scalar {
                width,
                ..Scalar::U32
            }
            .vec(count);
            self.try_op(O::UConvert, unsigned, &[x]);
            self.try_op(O::SConvert, unsigned, &[x]);
            self.try_op(O::SConvert, with_kind(unsigned, ScalarKind::Sint), &[x]);
        }
        let unsigned = with_kind(ty, ScalarKind::Uint);
        for (to, back, ty) in [
            (O::ConvertUToF, O::ConvertFToU, unsigned),
            (O::ConvertSToF, O::ConvertFToS, ty),
        ] {
            let float = self.b.apply(to, Scalar::F32.vec(count), x);
            self.show("to a float", float);
            self.try_op(back, ty, &[float]);
        }
        let width = u32::from(ty.scalar.width);
        for field in [[0, 0], [0, width], [2, 3], [width - 3, 3]] {
            let [offset, length] = field.map(|it| self.constant(ty.scalar.vec(1), it));
            self.try_op(O::BitFieldUExtract, ty, &[x, offset, length]);
            self.try_op(O::BitFieldSExtract, ty, &[x, offset, length]);
            let other = self.b.not(x);
            self.try_op(O::BitFieldInsert, ty, &[x, other, offset, length]);
        }
        self.bitcasts(x);
        self.subgroups(x);
        if count == 1 {
            let [top, ones] = [1 << (width - 1), (1 << width) - 1];
            let [case] = self.b.switch(x, &[&[1], &[top], &[ones, 3]], |b, case| {
                [b.value(case.map_or(9, |it| it as u32))]
            });
            self.show("switch", case);
        }
    }

    /// To every shape of as many bits, and back.
    fn bitcasts(&mut self, x: Value) {
        let bits = u16::from(self.ty.scalar.width) * self.ty.count;
        for kind in [ScalarKind::Uint, ScalarKind::Sint, ScalarKind::Float] {
            for width in [8, 16, 32, 64] {
                let count = bits / u16::from(width);
                let is_type = count <= 4 && (kind, width) != (ScalarKind::Float, 8);
                if is_type && count * u16::from(width) == bits {
                    let cast = self
                        .b
                        .apply(Opcode::Bitcast, Scalar { kind, width }.vec(count), x);
                    self.show("a bitcast", cast);
                    self.try_op(Opcode::Bitcast, self.ty, &[cast]);
                }
            }
        }
    }

    fn subgroups(&mut self, x: Value) {
        use Opcode as O;
        let scope = self.b.value(Scope::Subgroup.0);
        for opcode in [
            O::GroupNonUniformIAdd,
            O::GroupNonUniformIMul,
            O::GroupNonUniformSMin,
            O::GroupNonUniformSMax,
            O::GroupNonUniformUMin,
            O::GroupNonUniformUMax,
            O::GroupNonUniformBitwiseAnd,
            O::GroupNonUniformBitwiseOr,
            O::GroupNonUniformBitwiseXor,
        ] {
            let is_unsigned = [O::GroupNonUniformUMin, O::GroupNonUniformUMax].contains(&opcode);
            if is_unsigned && self.ty.scalar.kind == ScalarKind::Sint {
                continue;
            }
            for how in [
                GroupOperation::Reduce,
                GroupOperation::InclusiveScan,
                GroupOperation::ExclusiveScan,
            ] {
                let operands = [scope.into(), Operand::Literal(how.0), x.into()];
                let value = self.b.emit(opcode, self.ty, &operands);
                self.show(&format!("{opcode} {how}"), value);
            }
        }
        let lane = self.b.value(1u32);
        self.try_op(O::GroupNonUniformShuffleXor, self.ty, &[scope, x, lane]);
        self.try_op(O::GroupNonUniformBroadcastFirst, self.ty, &[scope, x]);
        self.try_op(O::GroupNonUniformAllEqual, Scalar::BOOL, &[scope, x]);
    }

    fn binary(&mut self, x: Value, y: Value) {
        use Opcode as O;
        let (ty, truths) = (self.ty, Scalar::BOOL.vec(self.ty.count));
        let is_unsigned = ty.scalar.kind == ScalarKind::Uint;
        for opcode in [
            O::IAdd,
            O::ISub,
            O::IMul,
            O::BitwiseAnd,
            O::BitwiseOr,
            O::BitwiseXor,
        ] {
            self.try_op(opcode, ty, &[x, y]);
        }
        for opcode in [
            O::IEqual,
            O::INotEqual,
            O::ULessThan,
            O::ULessThanEqual,
            O::UGreaterThan,
            O::UGreaterThanEqual,
            O::SLessThan,
            O::SLessThanEqual,
            O::SGreaterThan,
            O::SGreaterThanEqual,
        ] {
            self.try_op(opcode, truths, &[x, y]);
        }
        self.try_op(BuiltinFn::Min, ty, &[x, y]);
        self.try_op(BuiltinFn::Max, ty, &[x, y]);
        let [zero, three, greatest] = [0, 3, 0x7F].map(|it| self.constant(ty, it));
        let least = self.b.builtin(BuiltinFn::Min, (y, greatest));
        self.try_op(BuiltinFn::Clamp, ty, &[x, least, greatest]);
        let is_zero = self.b.eq(y, zero);
        self.try_op(O::Select, ty, &[is_zero, x, y]);
        let divisor = self.b.select(is_zero, three, y);
        let unsigned = [O::UDiv, O::UMod].into_iter().filter(|_| is_unsigned);
        for opcode in unsigned.chain([O::SDiv, O::SRem, O::SMod]) {
            self.try_op(opcode, ty, &[x, divisor]);
        }
        let half = self.b.type_of(x);
        let pair = self.b.struct_type(&[half, half]);
        let unsigned = [O::IAddCarry, O::ISubBorrow, O::UMulExtended].into_iter();
        for opcode in unsigned.filter(|_| is_unsigned).chain([O::SMulExtended]) {
            self.try_op(opcode, pair, &[x, y]);
        }
        if ty.count > 1 {
            self.dots(x, y);
            let part = self.b.extract(y, &[1]);
            let mixed = self.b.with_part(x, &[0], part);
            self.show("an insertion", mixed);
        }
    }

    fn dots(&mut self, x: Value, y: Value) {
        use Opcode as O;
        let kinds = [
            (O::SDot, O::SDotAccSat),
            (O::UDot, O::UDotAccSat),
            (O::SUDot, O::SUDotAccSat),
        ];
        let count = if self.ty.scalar.kind == ScalarKind::Uint {
            3
        } else {
            1
        };
        for (plain, saturating) in kinds.into_iter().take(count) {
            let least = self.ty.scalar.width;
            for width in [8, 16, 32].into_iter().filter(|&it| it >= least) {
                let ty = Scalar {
                    width,
                    ..self.ty.scalar
                };
                self.try_op(plain, ty, &[x, y]);
                // Only the last addition may overflow.
                let start = self.b.extract(x, &[0]);
                let start = self.b.convert(ty, start);
                let shift = if plain == O::UDot {
                    O::ShiftRightLogical
                } else {
                    O::ShiftRightArithmetic
                };
                let amount = self.constant(self.ty, u32::from(self.ty.scalar.width) - 2);
                let left = self.b.apply(shift, self.ty, (x, amount));
                let right = self.b.apply(O::ShiftRightLogical, self.ty, (y, amount));
                self.try_op(saturating, ty, &[left, right, start]);
            }
        }
    }
}

/// A shader that tries every operation, and what each row of its output holds.
fn shader(ty: Numeric) -> (Module, Vec<String>) {
    let mut module = Module::new(Version::V1_6);
    let mut b = Builder::compute(&mut module, "main", [INVOCATIONS, 1, 1]);
    let [input, output] = [0, 1].map(|it| b.add_storage_buffer(0, it, Scalar::U32));
    let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
    let labels = Vec::new();
    let mut shader = Shader {
        b,
        ty,
        index,
        output,
        labels,
    };
    let [left, right] = [0, 1].map(|side| shader.words(input, side));
    let (xs, ys) = (shader.operands(left), shader.operands(right));
    let width = u32::from(ty.scalar.width);
    let amounts = shader.b.and(right, u32::MAX << width | (width - 1));
    let amounts = shader.operands(amounts);
    for (place, x) in xs.into_iter().enumerate() {
        shader.unary(x);
        // A vector differs from a scalar in nothing that a pair of operands could show.
        let partners = if ty.count == 1 {
            &ys[..]
        } else {
            &ys[place..=place]
        };
        partners.iter().for_each(|&y| shader.binary(x, y));
        let constant = shader.constant(ty, (1 << width) - 2);
        shader.binary(x, constant);
        for opcode in [
            Opcode::ShiftLeftLogical,
            Opcode::ShiftRightLogical,
            Opcode::ShiftRightArithmetic,
        ] {
            shader.try_op(opcode, ty, &[x, amounts[0]]);
            let wide = shader.numeric(left);
            shader.try_op(opcode, wide, &[left, amounts[place]]);
        }
    }
    let labels = shader.labels;
    (module, labels)
}

fn run(module: &Module, width: u8, rows: usize) -> Vec<u32> {
    ir_core::validate(module).unwrap();
    let options = CompileOptions::default().with_backend(Backend::Interpreter);
    let options = options.with_subgroup_size(4).with_optimization(false);
    let (input, mut output) = (inputs(width), vec![0; rows * INVOCATIONS as usize]);
    let bindings = Bindings::new()
        .read_only_buffer(0, 0, &input)
        .buffer(0, 1, &mut output);
    let program = Program::compile_with(module, &options).unwrap();
    program.dispatch([1, 1, 1], &bindings).unwrap();
    output
}

fn check(kind: ScalarKind, width: u8) {
    for count in 1..=4 {
        let (module, labels) = shader(Scalar { kind, width }.vec(count));
        let expected = run(&module, width, labels.len());
        for keeps in [false, true]
            .into_iter()
            .filter(|&keeps| !keeps || count % 2 == 0)
        {
            let mut widened = module.clone();
            let options = WidenOptions::default().with_16_bits_kept(keeps);
            ir_passes::widen_integers(&mut widened, &options).unwrap();
            let text = widened.to_string();
            for name in ["u8", "i8", "u16", "i16"]
                .iter()
                .take(if keeps { 2 } else { 4 })
            {
                assert!(!text.contains(name), "{name} is left");
            }
            let found = run(&widened, width, labels.len());
            for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
                let (row, invocation) = (at / INVOCATIONS as usize, at % INVOCATIONS as usize);
                assert_eq!(
                    found, expected,
                    "{} in row {row}, invocation {invocation}, with {count} components",
                    labels[row]
                );
            }
        }
    }
}

#[test]
fn unsigned_bytes() {
    check(ScalarKind::Uint, 8);
}

#[test]
fn signed_bytes() {
    check(ScalarKind::Sint, 8);
}

#[test]
fn unsigned_shorts() {
    check(ScalarKind::Uint, 16);
}

#[test]
fn signed_shorts() {
    check(ScalarKind::Sint, 16);
}
