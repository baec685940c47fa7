//! The shapes that functions are arranged in, for a language that is not WGSL.

use ir_core::conventions::ImageOp;
use ir_core::{Builder, Inst, Jump, Module, Scalar, Value, Version};
use text_writer::arrange::{Access, Arranger, Dialect};
use text_writer::survey::Survey;
use text_writer::tree::{Body, Form, Statement, Tree};

struct Shallow;

impl Dialect for Shallow {
    const MAX_NESTING: u32 = 2;

    fn for_each_image_use(
        module: &Module,
        inst: Inst,
        _: ImageOp,
        mut each: impl FnMut(Value, u8),
    ) {
        module.args(inst).for_each(|it| each(it, 1));
    }

    fn access(&mut self, _: Inst, _: Value) -> Access {
        Access::Plain
    }
}

fn outline(tree: &Tree, body: Body) -> String {
    let statements = body.nodes().map(|id| match tree[id].statement {
        Statement::If {
            then, otherwise, ..
        } => format!("If({}|{})", outline(tree, then), outline(tree, otherwise)),
        Statement::While(_, body) => format!("While({})", outline(tree, body)),
        other => String::from_iter(
            format!("{other:?}")
                .chars()
                .take_while(char::is_ascii_alphabetic),
        ),
    });
    Vec::from_iter(statements).join(" ")
}

/// Builds an entry point from two words of a buffer, and gives its outline and one value's form.
fn arrange(
    build: impl FnOnce(&mut Builder<'_>, [Value; 2]) -> Value,
) -> Result<(String, Form), String> {
    let mut module = Module::new(Version::V1_3);
    let mut b = Builder::compute(&mut module, "main", [1, 1, 1]);
    let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
    let words = [0, 1].map(|index| b.access(buffer, (0, index)));
    let value = build(&mut b, words);
    ir_core::validate(&module).unwrap();
    let survey = Survey::of(&module, |_, _, _| false).unwrap();
    let mut arranger = Arranger::new(&module, &survey, Shallow, false);
    let body = arranger
        .arrange(&survey.functions[0])
        .map_err(|it| it.feature().to_owned())?;
    Ok((outline(arranger.tree(), body), arranger.tree().form(value)))
}

#[test]
fn a_load_waits_for_its_use() {
    let (outline, form) = arrange(|b, [x, y]| {
        let loaded = b.load(x);
        b.store(y, loaded);
        loaded
    })
    .unwrap();
    assert_eq!((&*outline, form), ("Assign Return", Form::Inline));
}

#[test]
fn a_load_does_not_pass_a_store() {
    let (outline, form) = arrange(|b, [x, y]| {
        let loaded = b.load(x);
        b.store(x, 1u32);
        b.store(y, loaded);
        loaded
    })
    .unwrap();
    assert_eq!(outline, "Let Assign Assign Return");
    assert!(matches!(form, Form::Name(_)));
}

#[test]
fn two_parameters_that_change_places_need_a_temporary() {
    let (outline, _) = arrange(|b, [x, _]| {
        let first = [b.value(1u32), b.value(2u32)];
        let [last, _] = b.repeat(first, |b, looping, [one, other]| {
            let loaded = b.load(x);
            let is_done = b.eq(loaded, one);
            b.jump_if(is_done, Jump::ExitLoop(looping), (other, one));
            [other, one]
        });
        b.store(x, last);
        last
    })
    .unwrap();
    assert_eq!(outline, "Var Var While(Save Assign Assign) Assign Return");
}

#[test]
fn nesting_past_the_dialects_limit_is_refused() {
    fn nest(b: &mut Builder<'_>, word: Value, depth: u32) {
        if depth == 0 {
            b.store(word, 0u32);
            return;
        }
        let loaded = b.load(word);
        let condition = b.eq(loaded, depth);
        b.if_then(condition, |b| nest(b, word, depth - 1));
    }
    let nested = |depth| {
        arrange(|b, [x, _]| {
            nest(b, x, depth);
            x
        })
        .map(|it| it.0)
    };
    assert_eq!(nested(2).unwrap(), "If(If(Assign|)|) Return");
    assert_eq!(
        nested(3).unwrap_err(),
        "the nesting of control flow is more than 2"
    );
}
