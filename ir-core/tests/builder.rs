//! What the builder makes is valid, and has the opcodes and types that its arguments call for.

use ir_core::{
    Builder, BuiltIn, BuiltinFn, ExecutionModel, Jump, Module, Numeric, Opcode, Place, Scalar,
    ScalarKind, StorageClass, Value, Version, parse, validate,
};

fn build(fill: impl FnOnce(&mut Builder<'_>)) -> Module {
    let mut module = Module::new(Version::V1_0);
    fill(&mut Builder::entry_point(
        &mut module,
        ExecutionModel::Fragment,
        "main",
    ));
    validate(&module).unwrap();
    module
}

fn opcode(module: &Module, value: Value) -> Opcode {
    module.def_op(value).unwrap().0.opcode().unwrap()
}

fn undef(b: &mut Builder<'_>, numeric: Numeric) -> Value {
    let ty = b.numeric_type(numeric.scalar, numeric.count);
    b.undef(ty)
}

#[test]
fn operators_go_by_type() {
    build(|b| {
        let vector = b.vector((1.0, 2.0));
        let made = [
            (b.add(1u32, 2u32), Opcode::IAdd),
            (b.mul(vector, 2.0), Opcode::FMul),
            (b.div(1, 2), Opcode::SDiv),
            (b.rem(1u32, 2u32), Opcode::UMod),
            (b.xor(true, false), Opcode::LogicalNotEqual),
            (b.shr(1, 2u32), Opcode::ShiftRightArithmetic),
            (b.lt(1u32, 2u32), Opcode::ULessThan),
            (b.ne(0.5, vector), Opcode::FUnordNotEqual),
            (b.neg(1.0), Opcode::FNegate),
            (b.not(true), Opcode::LogicalNot),
            (b.select(true, vector, vector), Opcode::Select),
            (b.dot(vector, vector), Opcode::Dot),
            (b.swizzle(vector, &[1, 0, 0]), Opcode::VectorShuffle),
            (b.with_part(vector, &[1], 3.0), Opcode::CompositeInsert),
            (b.vector((vector, 3.0)), Opcode::CompositeConstruct),
            (vector, Opcode::ConstantComposite),
        ];
        for (value, expected) in made {
            assert_eq!(opcode(b, value), expected);
        }
    });
}

#[test]
fn every_scalar_converts_to_every_other() {
    let kinds = [ScalarKind::Sint, ScalarKind::Uint, ScalarKind::Float];
    let numbers = kinds.map(|kind| [16, 32, 64].map(|width| Scalar { kind, width }));
    let scalars = [numbers.as_flattened(), &[Scalar::BOOL]].concat();
    build(|b| {
        for (&from, count) in scalars.iter().flat_map(|from| [(from, 1), (from, 3)]) {
            for &to in &scalars {
                let value = undef(b, from.vec(count));
                let converted = b.convert(to, value);
                assert_eq!(b.numeric(b.type_of(converted)), Some(to.vec(count)));
            }
        }
    });
}

#[test]
fn matrix_products_and_builtins_get_their_result_types() {
    build(|b| {
        let (two, three) = (b.vector((1.0, 2.0)), b.vector((1.0, 2.0, 3.0)));
        let column = b.type_of(three);
        let ty = b.matrix_type(column, 2);
        let matrix = b.construct(ty, (three, three));
        b.matrix_product(matrix, two);
        b.matrix_product(three, matrix);
        b.builtin(BuiltinFn::Clamp, (1, 2, 3));
        b.builtin(BuiltinFn::Distance, (two, two));
        b.builtin(BuiltinFn::FrexpStruct, three);
        let packed = b.builtin(BuiltinFn::PackHalf2x16, two);
        b.builtin(BuiltinFn::UnpackUnorm4x8, packed);
    });
}

#[test]
fn control_flow_yields_values_and_implies_its_jumps() {
    let module = build(|b| {
        let x = b.input(0, Scalar::F32);
        let is_small = b.lt(x, 1.0);
        b.if_then(is_small, Builder::discard);
        let [y] = b.if_else(is_small, |b| [b.neg(x)], |_| [x]);
        let [z] = b.switch(1, &[&[1, 2], &[3]], |b, case| {
            [b.add(y, case.map_or(0.0, |_| 1.0))]
        });
        let [halved] = b.repeat([z], |b, looping, [z]| {
            let done = b.lt(z, 1.0);
            b.jump_if(done, Jump::ExitLoop(looping), z);
            let local = b.var(Scalar::F32);
            b.store(local, z);
            [b.mul(z, 0.5)]
        });
        let output = b.output(0, Scalar::F32);
        b.store(output, halved);
    });
    assert_eq!(module.entry_points()[0].interface.len(), 2);
}

#[test]
fn an_input_is_declared_once_and_a_callee_s_is_listed_on_request() {
    let mut module = build(|b| {
        b.builtin_input(BuiltIn::SampleId, Scalar::I32);
        b.builtin_input(BuiltIn::SampleId, Scalar::U32);
        let mut callee = Builder::function(b, "is_front", Scalar::BOOL, &[(); 0]);
        let is_front = callee.builtin_input(BuiltIn::FrontFacing, Scalar::BOOL);
        let private = callee.type_of(is_front);
        let private = callee.add_variable(StorageClass::Private, private);
        callee.store(private, is_front);
        callee.ret(is_front);
        let callee = callee.current_function();
        b.call(callee, ());
    });
    assert_eq!(module.entry_points()[0].interface.len(), 1);
    module.complete_interfaces();
    assert_eq!(module.entry_points()[0].interface.len(), 2);
    module.set_version(Version::V1_4);
    module.complete_interfaces();
    assert_eq!(module.entry_points()[0].interface.len(), 3);
}

#[test]
fn inserted_code_keeps_its_order_and_takes_the_location_of_its_place() {
    let text = "shir 1
        ^1 = spirv.string \"a.comp\"
        %f = func():void { $B1: {
          line ^1, 7, 0
          ret
        } }";
    let mut module = parse(text).unwrap();
    let body = module.functions()[0].body(&module).unwrap();
    let mut b = Builder::new(&mut module, Place::Start(body));
    let first = b.not(true);
    b.if_then(first, |b| {
        b.not(first);
    });
    validate(&module).unwrap();
    for inst in module.walk(body) {
        let line = module.location(inst).and_then(|it| module.source_line(it));
        assert_eq!(line.map(|it| it.line), Some(7));
    }
}
