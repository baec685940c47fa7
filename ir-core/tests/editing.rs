//! Each way of editing a module, checked against the text that it must leave.

use ir_core::{
    Block, Builder, Copier, Inst, Join, Module, Opcode, Place, Scalar, Step, Use, Value, Version,
    parse, validate,
};

fn module(body: &str) -> Module {
    let text = format!("shir 1\n%f = func(%x:u32, %c:bool):u32 {{\n$top: {{\n{body}\n}}\n}}");
    let module = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    validate(&module).unwrap();
    module
}

/// Compares from the function on, since an edit lists no constant.
#[track_caller]
fn assert_body(edited: &Module, expected: &str) {
    validate(edited).unwrap();
    let code = |module: &Module| module.to_string().split_once("%f =").unwrap().1.to_owned();
    assert_eq!(code(edited), code(&module(expected)));
}

fn value(module: &Module, name: &str) -> Value {
    let is_named = |&value: &Value| module.name(value).as_deref() == Some(name);
    module.all_values().find(is_named).unwrap()
}

fn inst(module: &Module, name: &str) -> Inst {
    module.def_inst(value(module, name)).unwrap()
}

fn top(module: &Module) -> Block {
    module.functions()[0].body(module).unwrap()
}

const STRAIGHT: &str = "
    %a:u32 = spirv.add<u32> %x, %x
    %b:u32 = spirv.mul<u32> %x, 2u
    ret %a";

/// Has every kind of edge: a loop's and a switch's entry, and each jump.
const EVERY_EDGE: &str = "
    %r:u32 = loop %x [b: $body, c: $next] {
      $body (%i:u32): {
        branch_if %c exit_loop(1u)
        %s:u32 = switch %i [0u: $first, default: $second] {
          $first: {
            branch_if %c continue(2u)
            branch_if %c exit_switch(3u)
            fallthrough 4u
          }
          $second (%p:u32 = 5u): {
            %t:u32 = if %c [t: $yes, f: $no] {
              $yes: {
                exit_if 6u
              }
              $no: {
                exit_loop 7u
              }
            }
            exit_switch 8u
          }
        }
        continue 9u
      }
      $next (%j:u32): {
        break_if %c exit_loop(10u) next_iteration(11u)
      }
    }
    ret %x";

const JOIN_VALUES: [(&str, &[u64]); 6] = [
    ("r", &[1, 7, 10]),
    ("i", &[11]),
    ("j", &[2, 9]),
    ("s", &[3, 8]),
    ("p", &[4, 5]),
    ("t", &[6]),
];

/// The constants that flow into a result or parameter, sorted.
fn incoming(module: &Module, value: Value) -> Vec<u64> {
    let args = module
        .incoming(value)
        .map(|it| module.arg(it.inst, it.index));
    let mut bits: Vec<_> = args.filter_map(|arg| module.constant_bits(arg)).collect();
    bits.sort_unstable();
    bits
}

#[test]
fn a_walk_goes_in_the_order_of_the_text() {
    let module = module(EVERY_EDGE);
    let letter = |step| match step {
        Step::Enter(_) => '{',
        Step::Inst(_) => 'i',
        Step::Leave(_) => '}',
        Step::End(_) => ';',
    };
    let shape: String = module.steps(top(&module)).map(letter).collect();
    assert_eq!(shape, "{i{ii{iii}{i{i}{i};i};i}{i};i}");
    assert_eq!(module.walk(top(&module)).count(), 13);
    assert_eq!(module.insts(top(&module)).count(), 2);
}

#[test]
fn instructions_are_inserted_moved_and_removed() {
    let mut m = module(STRAIGHT);
    let (a, b, x) = (inst(&m, "a"), inst(&m, "b"), value(&m, "x"));
    Builder::before(&mut m, a).sub(x, 1u32);
    Builder::after(&mut m, a).sub(x, 3u32);
    m.insert(Place::Start(top(&m)), b);
    let moved = "%b:u32 = spirv.mul<u32> %x, 2u";
    let rest = "%1:u32 = spirv.sub<u32> %x, 1u
        %a:u32 = spirv.add<u32> %x, %x
        %2:u32 = spirv.sub<u32> %x, 3u
        ret %a";
    assert_body(&m, &format!("{moved}\n{rest}"));
    m.remove(b);
    assert_body(&m, rest);
}

#[test]
fn a_construct_moves_and_goes_with_all_that_it_owns() {
    let mut m = module(&format!("%a:u32 = spirv.not %x\n{EVERY_EDGE}"));
    let (a, c) = (inst(&m, "a"), value(&m, "c"));
    let looping = m.next_inst(a).unwrap();
    m.insert(Place::Before(a), looping);
    assert_body(
        &m,
        &EVERY_EDGE.replace("ret %x", "%a:u32 = spirv.not %x\nret %x"),
    );
    assert_eq!(m.uses(c).len(), 5);
    m.remove(looping);
    assert_body(&m, "%a:u32 = spirv.not %x\nret %x");
    assert_eq!(m.uses(c), []);
}

#[test]
fn uses_follow_every_edit() {
    let mut m = module(STRAIGHT);
    let (a, b, x) = (inst(&m, "a"), inst(&m, "b"), value(&m, "x"));
    let at = |inst, index| Use { inst, index };
    assert_eq!(m.uses(x), [at(a, 0), at(a, 1), at(b, 0)]);

    let seven = m.value(7u32);
    m.set_operand(a, 0, seven);
    m.rewrite(b, Opcode::ISub, &[seven.into(), x.into()]);
    assert_eq!(m.uses(x), [at(a, 1), at(b, 1)]);

    m.replace_all_uses(x, seven);
    assert_eq!((m.uses(x).len(), m.uses(seven).len()), (0, 4));
    let expected = "%a:u32 = spirv.add<u32> 7u, 7u\n%b:u32 = spirv.sub<u32> 7u, 7u\nret %a";
    assert_body(&m, expected);
}

#[test]
fn a_copy_has_its_own_values_and_jumps() {
    let mut m = module(EVERY_EDGE);
    let looping = m.first_inst(top(&m)).unwrap();
    let mut copier = Copier::new();
    copier.substitute(value(&m, "x"), m.value(99u32));
    copier.copy(&mut m, looping, Place::After(looping));
    validate(&m).unwrap();
    let (original, copy) = (value(&m, "r"), copier.value(value(&m, "r")));
    assert_ne!(original, copy);
    assert_eq!(incoming(&m, original), incoming(&m, copy));

    m.remove(looping);
    assert_body(&m, &EVERY_EDGE.replace("loop %x", "loop 99u"));
}

#[test]
fn a_copied_jump_out_of_the_region_keeps_its_target() {
    let mut m = module(EVERY_EDGE);
    let Some(Join::After(switch)) = m.join_of(value(&m, "s")) else {
        panic!("it is the switch's result");
    };
    let switch = switch.inst(&m);
    Copier::new().copy(&mut m, switch, Place::Before(switch));
    validate(&m).unwrap();
    assert_eq!(incoming(&m, value(&m, "r")), [1, 7, 7, 10]);
    assert_eq!(incoming(&m, value(&m, "j")), [2, 2, 9]);
}

#[test]
fn every_edge_keeps_in_step_with_its_join() {
    for (name, _) in JOIN_VALUES {
        let mut m = module(EVERY_EDGE);
        let old = value(&m, name);
        let (join, ty) = (m.join_of(old).unwrap(), m.type_of(old));
        let new = m.add_join_value(join, ty, |m, _, _| m.value(50u32));
        validate(&m).unwrap();
        let added = vec![50; m.edges(join).count()];
        assert_eq!(incoming(&m, new), added, "{name}");

        let mut undone = m.clone();
        undone.retain_join_values(join, |it| it != new);
        assert_body(&undone, EVERY_EDGE);

        m.replace_all_uses(old, new);
        m.retain_join_values(join, |it| it != old);
        validate(&m).unwrap();
        assert_eq!(incoming(&m, new), added, "{name}");
        let fifty = m.value(50u32);
        assert_eq!(m.uses(fifty).len(), added.len(), "{name}");
        for (other, args) in JOIN_VALUES.into_iter().filter(|it| it.0 != name) {
            assert_eq!(incoming(&m, value(&m, other)), args, "{other} after {name}");
        }
    }
}

/// Each edit is made once for each of 50,000 constructs. One that cost as much as the function is
/// long would take billions of steps, and hold the tests up for minutes.
#[test]
fn edits_cost_what_they_touch() {
    const COUNT: usize = 50_000;
    let mut m = Module::new(Version::V1_3);
    let mut b = Builder::function(&mut m, "f", Scalar::U32, &[Scalar::U32]);
    let (mut last, mut results) = (b.param(0), Vec::new());
    for _ in 0..COUNT {
        [last] = b.if_else(true, |b| [b.add(last, 1u32)], |_| [last]);
        results.push(last);
    }
    b.ret(last);

    for old in results {
        let Some(join @ Join::After(construct)) = m.join_of(old) else {
            panic!("it is a result");
        };
        let spare = m.add_join_value(join, m.type_of(old), |m, _, _| m.value(0u32));
        m.retain_join_values(join, |it| it != spare);

        let (inst, mut copier) = (construct.inst(&m), Copier::new());
        let copy = copier.copy(&mut m, inst, Place::After(inst));
        m.insert(Place::Before(inst), copy);
        m.replace_all_uses(old, copier.value(old));
        m.remove(inst);
    }
    validate(&m).unwrap();
    assert_eq!(m.walk_functions().count(), 4 * COUNT + 1);
}
