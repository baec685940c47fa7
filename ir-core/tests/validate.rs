//! Each rule of the validator, with a case that keeps it or a case that breaks it.

use ir_core::{
    Builder, InstKind, Module, Opcode, Operand, Place, Scalar, StorageClass, Terminator,
    ValidationError, Version, limits, parse, validate,
};

fn first_error(module: &Module) -> Option<ValidationError> {
    validate(module).err()?.iter().next().cloned()
}

/// Says how a case goes wrong, if it does.
fn judge(text: &str, expected: Option<&str>) -> Result<(Module, Option<ValidationError>), String> {
    let module = parse(text).map_err(|error| format!("does not parse: {error}"))?;
    match (first_error(&module), expected) {
        (None, None) => Ok((module, None)),
        (Some(error), Some(part)) if error.message().contains(part) => Ok((module, Some(error))),
        (Some(error), _) => Err(format!("fails with: {error}")),
        (None, Some(_)) => Err("passes".into()),
    }
}

fn assert_no_failures(failures: &[String]) {
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

#[test]
fn each_instruction_passes_or_fails_at_itself() {
    let lines = include_str!("validate/instructions.txt").lines();
    let mut failures = Vec::new();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let text = include_str!("validate/prelude.shir").replace("INSTRUCTION", line);
        match judge(&text, line.split_once("# ").map(|it| it.1)) {
            Ok((module, Some(error))) => {
                assert_eq!(error.inst(), module.walk_functions().last(), "{line}");
            }
            Ok((_, None)) => {}
            Err(how) => failures.push(format!("{line}\n{how}")),
        }
    }
    assert_no_failures(&failures);
}

#[test]
fn each_module_passes_or_fails_as_marked() {
    let cases = include_str!("validate/modules.txt").replace("\r\n", "\n");
    let mut failures = Vec::new();
    for case in cases.split("\n\n").skip(1) {
        let text = match case.split_once("body:") {
            Some((globals, body)) => format!(
                "shir 1\n{globals}%f = func(%c:bool, %u:u32):void {{ $Top: {{\n{body}\n}} }}"
            ),
            None => format!("shir 1\n{case}"),
        };
        let expected = case.lines().find_map(|it| it.split_once("# error: "));
        if let Err(how) = judge(&text, expected.map(|it| it.1)) {
            failures.push(format!("{case}\n{how}"));
        }
    }
    assert_no_failures(&failures);
}

/// The first message for a compute shader that `build` fills.
fn message_for(build: impl FnOnce(&mut Builder<'_>)) -> String {
    let mut module = Module::new(Version::V1_3);
    build(&mut Builder::compute(&mut module, "main", [1, 1, 1]));
    first_error(&module).map_or("valid".into(), |error| error.message().into())
}

#[track_caller]
fn assert_refused(part: &str, build: impl FnOnce(&mut Builder<'_>)) {
    let message = message_for(build);
    assert!(message.contains(part), "{message}");
}

#[test]
fn mistakes_of_editing_are_refused() {
    assert_refused("in no block", |b| {
        let value = b.not(1u32);
        b.not(value);
        let inst = b.def_inst(value).unwrap();
        b.remove(inst);
    });
    assert_refused("used before it is defined", |b| {
        let value = b.not(1u32);
        b.move_to(Place::Start(b.current_block()));
        b.not(value);
    });
    assert_refused("has been removed", |b| {
        let gone = Builder::function(b, "gone", (), &[(); 0]).current_function();
        b.call(gone, ());
        b.retain_functions(|_, function| function != gone);
    });
    assert_refused("used outside it", |b| {
        let (local, ty) = (b.not(1u32), b.scalar_type(Scalar::U32));
        let array = b.array_type(ty, local, None);
        b.var(array);
    });
    assert_refused("has a form of its own", |b| {
        b.emit_void(InstKind::Spirv(Opcode::Kill), &[]);
    });
    assert_refused("unknown opcode", |b| {
        b.emit_void(Opcode(65_000), &[]);
    });
    assert_refused("does not end the invocation", |b| {
        b.emit_void(Terminator::EndInvocation(Opcode::Nop), &[]);
    });
    assert_refused("cannot have a result", |b| {
        b.emit(Terminator::Return, Scalar::U32, &[]);
    });
    assert_refused("must be an id", |b| {
        b.emit(Opcode::Not, Scalar::U32, &[Operand::Literal(1)]);
    });
    assert_refused("as many words as its type", |b| {
        let ty = b.scalar_type(Scalar::U32);
        b.declare(Opcode::Constant, Some(ty), &[Operand::Literal(1); 2]);
    });
    assert_refused("wider than the selector", |b| {
        b.switch(1u32, &[&[1 << 32]], |_, _| []);
    });
    assert_refused("depends on itself", |b| {
        let ty = b.struct_type(&[]);
        b.redefine_type(ty, Opcode::TypeStruct, &[ty.into()]);
    });
    assert_refused("must give its return type", |b| {
        let (mut callee, float) = {
            let float = b.scalar_type(Scalar::F32);
            (Builder::function(b, "f", (), &[Scalar::U32]), float)
        };
        let param = callee.param(0);
        callee.set_type(param, float);
    });
    assert_refused("marker", |b| {
        let mut markers = ir_core::Markers::default();
        markers.line = Some(b.create_inst(Opcode::Line, None, &[]));
        let (location, inst) = (b.add_location(markers), b.ret(()));
        b.set_location(inst, Some(location));
    });
}

#[test]
fn an_id_of_another_module_is_refused() {
    let mut other = Module::new(Version::V1_3);
    let foreign = (0..99u32).map(|it| other.value(it)).last().unwrap();
    assert_refused("another module", |b| {
        b.apply(Opcode::Not, Scalar::U32, foreign);
    });
}

#[test]
fn what_nothing_uses_may_be_stale() {
    let message = message_for(|b| {
        let void = b.void_type();
        b.vector_type(void, 9);
    });
    assert_eq!(message, "valid");
}

#[test]
fn nesting_is_accepted_to_its_limit_and_no_further() {
    let nest = |depth| {
        message_for(|b| {
            let condition = b.value(true);
            for _ in 0..depth {
                let branch = b.create_if(condition);
                b.append(branch.inst(b));
                b.move_to(Place::End(branch.false_block(b)));
                b.ret(());
                b.move_to(Place::End(branch.true_block(b)));
                let end = b.ret(());
                b.move_to(Place::Before(end));
            }
        })
    };
    assert_eq!(nest(limits::NESTING), "valid");
    assert!(nest(limits::NESTING + 1).contains("nest more than"));
}

#[test]
fn deep_unlisted_types_need_no_stack() {
    let message = message_for(|b| {
        let (mut ty, one) = (b.scalar_type(Scalar::U32), b.value(1u32));
        for _ in 0..100_000 {
            ty = b.array_type(ty, one, None);
        }
        b.add_variable(StorageClass::Private, ty);
    });
    assert_eq!(message, "valid");
}

#[test]
fn an_error_says_where_it_is_and_later_ones_are_found_too() {
    let module = parse(
        r#"shir 1
        ^1 = spirv.string "sky.frag"
        %shade = func(%x:f32):void { $B1: {
          line ^1, 12, 0
          %y:f32 = spirv.f_add %x, 1u
          ret %y
        } }"#,
    );
    let errors = validate(&module.unwrap()).unwrap_err();
    assert_eq!(errors.iter().len(), 2);
    assert_eq!(
        errors.iter().next().unwrap().to_string(),
        "the operands must have the result's type (operands: f32, u32)
  at %y:f32 = spirv.f_add %x, 1u
  in function \"shade\" at sky.frag:12"
    );
}
