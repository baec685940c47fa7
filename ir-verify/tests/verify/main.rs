//! Pairs of small shaders, and what must be said of each.

mod floats;
mod graphics;
mod interface;
mod reach;
mod undefined;

use ir_core::Module;
use ir_verify::{Difference, EntryReport, ObstacleKind, Options, Verdict, verify};

#[track_caller]
fn module(text: &str) -> Module {
    let module = ir_core::parse(&format!("shir 1\nspirv 1.3\n{text}")).unwrap();
    ir_core::validate(&module).unwrap();
    module
}

/// A compute shader in which each invocation has a record of its own. `code` gets its floats as `%a`,
/// `%b` and `%c`, its integer as `%n`, and the push constant as `%count`. It may store to `%real` and
/// to `%whole`.
fn kernel(declarations: &str, code: &str) -> String {
    format!(
        "!Record = struct {{ a: f32 @Offset(0), b: f32 @Offset(4), c: f32 @Offset(8), n: u32 @Offset(12),
           real: f32 @Offset(16), whole: u32 @Offset(20) }}
         !records = runtime_array<!Record> @ArrayStride(24)
         !Data = struct @Block {{ records: !records @Offset(0) }}
         !Push = struct @Block {{ count: u32 @Offset(0) }}
         %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
         %push:ptr<PushConstant, !Push> = var
         %id:ptr<Input, vec3<u32>> = var @BuiltIn(GlobalInvocationId)
         {declarations}
         %main = @compute @workgroup_size(8u, 1u, 1u) func():void {{ $B0: {{
           %local:ptr<Function, f32> = var
           %ids:vec3<u32> = load %id
           %i:u32 = spirv.composite_extract %ids, 0
           %own:ptr<StorageBuffer, !Record> = access %data, 0u, %i
           %record:!Record = load %own
           %a:f32 = spirv.composite_extract %record, 0
           %b:f32 = spirv.composite_extract %record, 1
           %c:f32 = spirv.composite_extract %record, 2
           %n:u32 = spirv.composite_extract %record, 3
           %real:ptr<StorageBuffer, f32> = access %own, 4u
           %whole:ptr<StorageBuffer, u32> = access %own, 5u
           %pushed:ptr<PushConstant, u32> = access %push, 0u
           %count:u32 = load %pushed
           {}
         }} }}",
        code.replace(';', "\n")
    )
}

/// `code`, if `condition` holds.
fn when(condition: &str, code: &str) -> String {
    format!(
        "%holds:bool = {condition}; if %holds [t: $T, f: $F] {{; $T: {{; {code}; exit_if; }}; $F: {{ exit_if }}; }}"
    )
}

#[track_caller]
fn report_with(a: &str, b: &str, options: &Options) -> EntryReport {
    let report = verify(&module(a), &module(b), options);
    let entry = report.entry_points().last().unwrap().clone();
    assert_eq!(report.agrees(), matches!(entry.verdict(), Verdict::Agrees));
    entry
}

#[track_caller]
fn report(a: &str, b: &str) -> EntryReport {
    report_with(a, b, &Options::default())
}

#[track_caller]
fn agree(a: &str, b: &str) -> EntryReport {
    let entry = report(a, b);
    match entry.verdict() {
        Verdict::Agrees => assert!(entry.numbers_compared() > 0),
        Verdict::Differs(it) => panic!("{it}: {:?}", it.notes()),
        Verdict::Unknown(it) => panic!("{it}"),
    }
    entry
}

/// Checks that the difference or one of its notes holds `words`.
#[track_caller]
fn differ(a: &str, b: &str, words: &str) -> Difference {
    let entry = report(a, b);
    let Verdict::Differs(difference) = entry.verdict() else {
        panic!("{:?}", entry.verdict());
    };
    let said = format!("{difference}\n{}", difference.notes().join("\n"));
    assert!(said.contains(words), "no {words:?} in: {said}");
    difference.clone()
}

#[track_caller]
fn obstacle(a: &str, b: &str) -> ObstacleKind {
    match report(a, b).verdict() {
        Verdict::Unknown(obstacle) => obstacle.kind(),
        other => panic!("{other:?}"),
    }
}
