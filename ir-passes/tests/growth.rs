//! Inlining and unrolling count their copies first, so a small module that stands for a huge one stays small.

use std::fmt::Write;

use ir_core::{InstKind, Module, parse, validate};

/// Each level's function calls the one below `width` times. The last function is the entry point.
fn call_tree(widths: &[usize]) -> Module {
    let mut text = String::from(
        "shir 1
        %out:ptr<Output, u32> = var @Location(0)
        %f0 = func(%x0:u32):u32 { $B1: {
          %r:u32 = spirv.mul %x0, %x0
          store %out, %r
          ret %r
        } }\n",
    );
    for (below, &width) in widths.iter().enumerate() {
        writeln!(text, "%f{} = func(%x0:u32):u32 {{ $B1: {{", below + 1).unwrap();
        for index in 0..width {
            writeln!(text, "%x{}:u32 = call %f{below}, %x{index}", index + 1).unwrap();
        }
        writeln!(text, "ret %x{width}\n}} }}").unwrap();
    }
    let top = widths.len();
    writeln!(text, "%main = @fragment func():void {{ $B1: {{").unwrap();
    writeln!(text, "%y:u32 = call %f{top}, 3u\n}} }}").unwrap();
    parse(&text).unwrap()
}

fn calls(module: &Module) -> usize {
    let code = module.walk_functions();
    code.filter(|&it| module.op(it) == InstKind::Call.into())
        .count()
}

#[test]
fn a_tree_that_fits_is_flattened() {
    let mut module = call_tree(&[2; 10]);
    assert!(ir_passes::inline(&mut module));
    assert_eq!((calls(&module), module.functions().len()), (0, 1));
}

#[test]
fn a_tree_that_does_not_fit_hardly_grows_however_often_it_is_inlined() {
    // In the last, each call of the top function would fit alone.
    for widths in [&[2; 40][..], &[2; 200], &[200, 200, 200]] {
        let mut module = call_tree(widths);
        let before = module.inst_count();
        let rounds = std::iter::repeat_with(|| ir_passes::inline(&mut module));
        assert!(rounds.take(9).any(|changed| !changed), "it never settles");
        ir_passes::optimize(&mut module);
        validate(&module).unwrap();
        // This counts every instruction that was ever made.
        assert!(module.inst_count() < 8 * before, "{widths:?}");
        assert!(calls(&module) > 0);
    }
}

#[test]
fn calls_that_are_not_chosen_cost_nothing() {
    let mut module = call_tree(&[2; 40]);
    let chosen = module.functions()[37..].to_vec();
    ir_passes::inline_calls(&mut module, |module, call| {
        chosen.contains(&module.operands(call)[0].function().unwrap())
    });
    assert_eq!(module.functions().len(), 38);
    assert_eq!(calls(&module), 2 * 36 + 16);
}

/// `count` nests, each of `depth` loops that are marked `Unroll` and make `trips` trips.
fn loop_nests(count: usize, depth: usize, trips: u32) -> Module {
    let mut nest = String::new();
    for at in 0..depth {
        nest = format!(
            "loop 0u [b: $b{at}, c: $c{at}] @control(Unroll) {{
               $b{at} (%i{at}:u32): {{
                 %done{at}:bool = spirv.i_equal %i{at}, {trips}u
                 branch_if %done{at} exit_loop
                 store %out, %i{at}
                 {nest}
                 continue
               }}
               $c{at}: {{
                 %next{at}:u32 = spirv.add %i{at}, 1u
                 next_iteration %next{at}
               }}
             }}"
        );
    }
    let mut text = String::from("shir 1\n%out:ptr<Output, u32> = var @Location(0)\n");
    for index in 0..count {
        writeln!(text, "%f{index} = func():void {{ $B1: {{\n{nest}\n}} }}").unwrap();
    }
    parse(&text).unwrap()
}

#[test]
fn unrolling_stops_at_its_budget() {
    for (count, depth, trips) in [(1, 40, 2), (1, 3, 1_000), (200, 1, 1_000)] {
        let mut module = loop_nests(count, depth, trips);
        let before = module.walk_functions().count();
        assert!(ir_passes::unroll(&mut module));
        validate(&module).unwrap();
        assert!(module.walk_functions().count() <= (1 << 16) + 5 * before);
    }
}
