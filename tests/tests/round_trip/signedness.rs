//! GLSL.std.450 goes by type in the IR, and by opcode in SPIR-V.

use ir_core::{InstKind, Module, Op, Opcode, ScalarKind, Value};
use spirv_syntax::grammar::ExtSet;

use crate::{read, written};

const TYPES: &str = "%i32 = OpTypeInt 32 1  %f32 = OpTypeFloat 32
    %u32x3 = OpTypeVector %u32 3  %i32x3 = OpTypeVector %i32 3  %f32x3 = OpTypeVector %f32 3
    %an_u32 = OpUndef %u32  %an_i32 = OpUndef %i32  %an_f32 = OpUndef %f32
    %an_u32x3 = OpUndef %u32x3  %an_i32x3 = OpUndef %i32x3  %an_f32x3 = OpUndef %f32x3
    %f32x4 = OpTypeVector %f32 4  %an_f32x4 = OpUndef %f32x4";

/// Reads `name` with these types, and returns its result as an expression: `u(clamp(i(u), i))`.
/// Checks that it is written back as the same instruction.
fn read_call(name: &str, result: &str, operands: &[&str]) -> String {
    let operands: Vec<_> = operands.iter().map(|ty| format!("%an_{ty}")).collect();
    let call = format!(
        "%r = OpExtInst %{result} %glsl {name} {}",
        operands.join(" ")
    );
    let module = read(
        TYPES,
        &format!("{call} %copy = OpCopyObject %{result} %r OpReturn"),
    );

    let set = ExtSet::from_import_name(b"GLSL.std.450").unwrap();
    assert_eq!(
        written(&module, Opcode::ExtInst)[0][3],
        set.instruction_named(name).unwrap().number
    );
    let ret = module
        .last_inst(module.functions()[0].body(&module).unwrap())
        .unwrap();
    expression(&module, module.arg(module.prev_inst(ret).unwrap(), 0))
}

fn expression(module: &Module, value: Value) -> String {
    let kind = match module.numeric(module.type_of(value)).unwrap().scalar.kind {
        ScalarKind::Sint => "i",
        ScalarKind::Uint => "u",
        _ => "f",
    };
    let inst = module.def_inst(value).unwrap();
    let args: Vec<_> = module
        .args(inst)
        .map(|arg| expression(module, arg))
        .collect();
    match module.op(inst) {
        Op::Ordinary(InstKind::Builtin(builtin)) => {
            format!("{}({})", builtin.name(), args.join(", "))
        }
        Op::Ordinary(InstKind::Spirv(Opcode::Bitcast)) => format!("{kind}({})", args[0]),
        _ => kind.to_string(),
    }
}

#[test]
fn s_clamp_on_mixed_operands() {
    assert_eq!(
        read_call("SClamp", "u32", &["u32", "i32", "u32"]),
        "u(clamp(i(u), i, i(u)))"
    );
}

#[test]
fn every_mix_of_signs_for_scalars_and_vectors() {
    let instructions = [
        ("SAbs", "abs", 1, "i"),
        ("SSign", "sign", 1, "i"),
        ("SMin", "min", 2, "i"),
        ("SMax", "max", 2, "i"),
        ("SClamp", "clamp", 3, "i"),
        ("UMin", "min", 2, "u"),
        ("UMax", "max", 2, "u"),
        ("UClamp", "clamp", 3, "u"),
        ("FindSMsb", "find_msb", 1, "i"),
        ("FindUMsb", "find_msb", 1, "u"),
    ];
    for (name, builtin, arity, own) in instructions {
        for (shape, mix) in ["32", "32x3"]
            .into_iter()
            .flat_map(|it| (0..2 << arity).map(move |mix| (it, mix)))
        {
            let sign = |bit: usize| ["u", "i"][mix >> bit & 1];
            let operands: Vec<_> = (0..arity)
                .map(|bit| format!("{}{shape}", sign(bit)))
                .collect();
            let operands: Vec<_> = operands.iter().map(String::as_str).collect();

            let cast = |to: &str, from: &str, inner: &str| {
                if to == from {
                    inner.into()
                } else {
                    format!("{to}({inner})")
                }
            };
            let args: Vec<String> = (0..arity)
                .map(|bit| cast(own, sign(bit), sign(bit)))
                .collect();
            let expected = cast(sign(arity), own, &format!("{builtin}({})", args.join(", ")));
            assert_eq!(
                read_call(name, &format!("{}{shape}", sign(arity)), &operands),
                expected
            );
        }
    }
}

#[test]
fn the_other_instructions_with_integers() {
    assert_eq!(read_call("FindILsb", "i32", &["u32"]), "i(find_lsb(u))");
    assert_eq!(read_call("FindILsb", "i32x3", &["i32x3"]), "find_lsb(i)");
    assert_eq!(
        read_call("Ldexp", "f32x3", &["f32x3", "u32x3"]),
        "ldexp(f, i(u))"
    );
    assert_eq!(
        read_call("PackUnorm4x8", "i32", &["f32x4"]),
        "i(pack_unorm4x8(f))"
    );
    assert_eq!(
        read_call("UnpackSnorm4x8", "f32x4", &["i32"]),
        "unpack_snorm4x8(u(i))"
    );
}

#[test]
fn floats_need_no_casts_and_the_nan_aware_forms_stay_distinct() {
    assert_eq!(read_call("FClamp", "f32", &["f32"; 3]), "clamp(f, f, f)");
    assert_eq!(read_call("NClamp", "f32", &["f32"; 3]), "n_clamp(f, f, f)");
    assert_eq!(read_call("NMin", "f32", &["f32"; 2]), "n_min(f, f)");
}
