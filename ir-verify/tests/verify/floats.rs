//! Rounding may change, and nothing else.

use ir_data::Tolerance;
use ir_verify::{ObstacleKind, Options, Verdict};

use crate::{agree, differ, kernel, obstacle, report_with};

fn real(code: &str) -> String {
    kernel("", &format!("{code}; store %real, %r"))
}

const LEFT_SUM: &str = "%1:f32 = spirv.f_add %a, %b; %r:f32 = spirv.f_add %1, %c";
const RIGHT_SUM: &str = "%1:f32 = spirv.f_add %b, %c; %r:f32 = spirv.f_add %a, %1";

#[test]
fn arithmetic_may_be_reordered_or_fused_whatever_the_seed() {
    let distributed =
        "%1:f32 = spirv.f_mul %a, %b; %2:f32 = spirv.f_mul %a, %c; %r:f32 = spirv.f_sub %1, %2";
    let factored = "%1:f32 = spirv.f_sub %b, %c; %r:f32 = spirv.f_mul %a, %1";
    let unfused = "%1:f32 = spirv.f_mul %a, %b; %r:f32 = spirv.f_add %1, %c";
    let mixed = "%1:f32 = spirv.f_sub %b, %a; %r:f32 = fma %1, %c, %a";
    for (one, other) in [
        (LEFT_SUM, RIGHT_SUM),
        (distributed, factored),
        (unfused, "%r:f32 = fma %a, %b, %c"),
        (mixed, "%r:f32 = mix %a, %b, %c"),
    ] {
        for (seed, (a, b)) in (0..6).zip([(one, other), (other, one)].into_iter().cycle()) {
            let entry = report_with(&real(a), &real(b), &Options::default().with_seed(seed));
            if let Verdict::Differs(difference) = entry.verdict() {
                panic!("{a} and {b}, with seed {seed}: {difference}");
            }
            assert!(matches!(entry.verdict(), Verdict::Agrees));
        }
    }
}

#[test]
fn a_constant_that_is_off_in_its_fifth_digit_is_caught() {
    let scaled = |by| {
        real(&format!(
            "%1:f32 = spirv.f_mul %a, {by}f; %r:f32 = spirv.f_add %1, %b"
        ))
    };
    differ(
        &scaled("3.14159"),
        &scaled("3.1419"),
        "binding 0:0 (\"data\"), records[0].real",
    );
}

#[test]
fn a_given_tolerance_replaces_the_usual_one() {
    let verdict = |a: &str, b: &str, tolerance| {
        let options = Options::default().with_tolerance(tolerance);
        report_with(&real(a), &real(b), &options).verdict().clone()
    };
    assert!(matches!(
        verdict(LEFT_SUM, RIGHT_SUM, Tolerance::EXACT),
        Verdict::Differs(_)
    ));
    let (a, b) = (
        "%r:f32 = spirv.f_mul %a, 1.0f",
        "%r:f32 = spirv.f_mul %a, 1.001f",
    );
    assert!(matches!(
        verdict(a, b, Tolerance::EXACT.with_relative(0.002)),
        Verdict::Agrees
    ));
}

#[test]
fn integers_are_exact_however_large() {
    let whole = |last| {
        kernel(
            "",
            &format!("%r:u32 = spirv.bitwise_or %n, {last}u; store %whole, %r"),
        )
    };
    differ(
        &whole("4000000000"),
        &whole("4000000001"),
        ".whole: A gives 40000000",
    );
}

#[test]
fn floats_that_are_stored_as_integers_may_be_rounded_otherwise() {
    let bits = |sum| {
        kernel(
            "",
            &format!("{sum}; %w:u32 = bitcast<u32> %r; store %whole, %w"),
        )
    };
    agree(&bits(LEFT_SUM), &bits(RIGHT_SUM));
    differ(
        &bits(LEFT_SUM),
        &bits(&RIGHT_SUM.replace("f_add %a", "f_sub %a")),
        "whole",
    );
}

#[test]
fn a_loop_that_counts_in_floats_excuses_nothing() {
    let repeated = |end| {
        real(&format!(
            "%r:f32 = loop 0.0f, %a [b: $L, c: $C] {{; $L (%x:f32, %sum:f32): {{
               %done:bool = spirv.f_ord_greater_than_equal %x, {end}f; branch_if %done exit_loop(%sum); continue; }}
             $C: {{; %y:f32 = spirv.f_add %x, 1.0f; %more:f32 = spirv.f_add %sum, %b; next_iteration %y, %more; }}; }}"
        ))
    };
    differ(&repeated("4.0"), &repeated("5.0"), "real");
}

#[test]
fn a_result_that_is_all_rounding_is_not_passed() {
    let hash = |by| {
        real(&format!(
            "%1:f32 = sin %a; %2:f32 = spirv.f_mul %1, {by}f; %r:f32 = fract %2"
        ))
    };
    agree(&hash("4375854.0"), &hash("4375854.0"));
    assert_eq!(
        obstacle(&hash("4375854.0"), &hash("4375854.5")),
        ObstacleKind::Unstable
    );
}

#[test]
fn a_nan_that_goes_or_comes_is_a_difference() {
    let (bare, guarded) = (
        "%r:f32 = sqrt %a",
        "%1:f32 = max %a, 0.0f; %r:f32 = sqrt %1",
    );
    differ(&real(guarded), &real(bare), "B gives NaN");
    differ(&real(bare), &real(guarded), "A gives NaN");
}

#[test]
fn b_may_land_on_a_knife_edge_that_a_misses() {
    // A tenth, divided by 3 and by its reciprocal, gives two neighbouring floats.
    let (divided, multiplied) = (0.1_f32 / 3.0, 0.1_f32 * 0.333_333_37);
    assert_ne!(divided, multiplied);
    let shader = |third: &str| {
        real(&format!(
            "%1:f32 = {third}; %2:f32 = spirv.f_mul %1, 1.0f; %3:f32 = spirv.f_mul %2, 1.0f
             %hit:bool = spirv.f_ord_equal %3, {multiplied:?}f; %rare:bool = spirv.i_equal %n, 77777u
             %both:bool = spirv.logical_and %hit, %rare; %r:f32 = spirv.select %both, 5000.0f, %a"
        ))
    };
    let entry = agree(
        &shader("spirv.f_div 0.1f, 3.0f"),
        &shader("spirv.f_mul 0.1f, 0.33333337f"),
    );
    assert!(
        entry
            .warnings()
            .iter()
            .any(|it| it.contains("rounding alone")),
        "{:?}",
        entry.warnings()
    );
}
