//! What is timed. In a row's text, `$T` is the type, `$a`, `$b` and `$c` are operands of it, `$n`
//! is a 32-bit number below 512, and `$r` is the result.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Integer,
    Float,
}

pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) widths: &'static [u32],
    /// Runs before the loop.
    pub(crate) setup: String,
    pub(crate) body: String,
    /// The type of `$r`, if there is one.
    pub(crate) result: Option<&'static str>,
    /// The row that this one's 32 bits are compared with.
    pub(crate) like: Option<String>,
}

impl Row {
    fn new(kind: Kind, name: &str, result: &'static str, body: &str) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            widths: match kind {
                Kind::Integer => &[8, 16, 32, 64],
                Kind::Float => &[16, 32, 64],
            },
            setup: String::new(),
            body: body.to_owned(),
            result: Some(result),
            like: None,
        }
    }

    fn at(self, widths: &'static [u32]) -> Self {
        Self { widths, ..self }
    }

    /// A loop that does nothing, whose time is that of the rest of a dispatch.
    pub(crate) fn empty() -> Self {
        Self {
            result: None,
            ..Self::new(Kind::Integer, "nothing", "", "")
        }
    }
}

pub(crate) fn all() -> Vec<Row> {
    let groups = [
        integers(),
        floats(),
        conversions(),
        subgroups(),
        accesses(),
        atomics(),
    ];
    groups.into_iter().flatten().collect()
}

/// A row for each of these instructions. The name of one of GLSL.std.450 starts with a dot.
fn each(kind: Kind, names: &str, result: &'static str, operands: &str) -> Vec<Row> {
    let row = |name: &str| match name.strip_prefix('.') {
        Some(name) => Row::new(
            kind,
            name,
            result,
            &format!("$r = OpExtInst {result} %glsl {name} {operands}"),
        ),
        None => Row::new(
            kind,
            name,
            result,
            &format!("$r = Op{name} {result} {operands}"),
        ),
    };
    names.split_whitespace().map(row).collect()
}

fn integers() -> Vec<Row> {
    let of = |names, result, operands| each(Kind::Integer, names, result, operands);
    let binary = "IAdd ISub IMul UDiv SDiv UMod SRem SMod BitwiseAnd BitwiseOr BitwiseXor
        ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic .UMin .UMax .SMin .SMax";
    let comparisons = "IEqual INotEqual ULessThan ULessThanEqual SLessThan SLessThanEqual";
    let choice = "$odd = OpULessThan %bool $n %sixteen\n$r = OpSelect $T $odd $a $b";
    [
        of(binary, "$T", "$a $b"),
        of(
            "SNegate Not BitCount BitReverse .SAbs .SSign .FindILsb",
            "$T",
            "$a",
        ),
        of(".UClamp .SClamp", "$T", "$a $b $c"),
        of("BitFieldUExtract BitFieldSExtract", "$T", "$a %one %five"),
        of("BitFieldInsert", "$T", "$a $b %one %five"),
        of(
            "IAddCarry ISubBorrow UMulExtended SMulExtended",
            "%WithCarry",
            "$a $b",
        ),
        of(comparisons, "%bool", "$a $b"),
        vec![Row::new(Kind::Integer, "Select", "$T", choice)],
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn floats() -> Vec<Row> {
    let of = |names, result, operands| each(Kind::Float, names, result, operands);
    let unary = "FNegate .FAbs .FSign .Floor .Ceil .Trunc .RoundEven .Fract .Sqrt .InverseSqrt";
    let functions = ".Sin .Cos .Tan .Asin .Acos .Atan .Sinh .Cosh .Tanh .Asinh .Acosh .Atanh
        .Exp .Exp2 .Log .Log2";
    let comparisons = "FOrdEqual FOrdNotEqual FOrdLessThan FOrdLessThanEqual FUnordLessThan";
    // GLSL.std.450 has these for no doubles.
    let short = [of(functions, "$T", "$a"), of(".Atan2 .Pow", "$T", "$a $b")];
    [
        of(
            "FAdd FSub FMul FDiv FMod FRem .FMin .FMax .Step",
            "$T",
            "$a $b",
        ),
        of(unary, "$T", "$a"),
        of(".Fma .FMix .FClamp .SmoothStep", "$T", "$a $b $c"),
        of(".Ldexp", "$T", "$a $n"),
        of(".FrexpStruct", "%WithExponent", "$a"),
        of(comparisons, "%bool", "$a $b"),
        of("IsNan IsInf", "%bool", "$a"),
        short
            .into_iter()
            .flatten()
            .map(|it| it.at(&[16, 32]))
            .collect(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn conversions() -> Vec<Row> {
    use Kind::{Float, Integer};
    let row = |kind, name: &str, result: &'static str| {
        let body = format!("$r = Op{name} {result} $a");
        Row::new(kind, &format!("{name} to {}", &result[1..]), result, &body)
    };
    let mut rows = Vec::new();
    for result in ["%f16", "%f32", "%f64"] {
        rows.extend(["ConvertSToF", "ConvertUToF"].map(|name| row(Integer, name, result)));
    }
    for result in ["%u8", "%u32", "%u64"] {
        rows.extend(["ConvertFToS", "ConvertFToU"].map(|name| row(Float, name, result)));
    }
    rows.extend([
        row(Integer, "SConvert", "%u8").at(&[16, 32, 64]),
        row(Integer, "SConvert", "%u64").at(&[8, 16, 32]),
        row(Float, "FConvert", "%f16").at(&[32, 64]),
        row(Float, "FConvert", "%f64").at(&[16, 32]),
    ]);
    rows
}

fn subgroups() -> Vec<Row> {
    let row = |kind, name: &str, how: &str, result, operands: &str| {
        let body = format!("$r = OpGroupNonUniform{name} {result} %subgroup {how} {operands}");
        Row::new(
            kind,
            format!("subgroup {name} {how}").trim_end(),
            result,
            &body,
        )
    };
    let mut rows = Vec::new();
    for (kind, names) in [
        (
            Kind::Integer,
            ["IAdd", "IMul", "UMin", "BitwiseXor"].as_slice(),
        ),
        (Kind::Float, &["FAdd", "FMul", "FMax"]),
    ] {
        for name in names {
            rows.push(row(kind, name, "Reduce", "$T", "$a"));
            rows.push(row(kind, name, "ExclusiveScan", "$T", "$a"));
            rows.push(row(kind, name, "ClusteredReduce", "$T", "$a %four"));
        }
    }
    rows.extend([
        row(Kind::Integer, "ShuffleXor", "", "$T", "$a %five"),
        row(Kind::Integer, "BroadcastFirst", "", "$T", "$a"),
        row(Kind::Integer, "QuadSwap", "", "$T", "$a %one"),
        row(Kind::Integer, "AllEqual", "", "%bool", "$a"),
    ]);
    rows
}

/// A shape of access: its name, the text that makes its pointer `$p`, and the shape that it is like.
type Place = (&'static str, String, Option<&'static str>);

fn places() -> Vec<Place> {
    let buffer = |index| format!("$i = {index}\n$p = OpAccessChain %InBuffer %data %zero $i");
    let shared = |index| format!("$i = {index}\n$p = OpAccessChain %InShared %shared $i");
    let local = |index| format!("$i = {index}\n$p = OpAccessChain %InLocal %local $i");
    // Each lane has an address of its own, and `buffer` is added to the number of its buffer.
    let address = |buffer: &str, index: &str| {
        format!(
            "$which = OpUConvert %u64 {buffer}
             $middle = OpShiftLeftLogical %u64 $which %sixteen
             $high = OpShiftLeftLogical %u64 $middle %sixteen
             $sum = OpIAdd %u64 %address $high
             $base = OpConvertUToPtr %Addressed $sum
             $p = OpPtrAccessChain %Addressed $base {index}"
        )
    };
    let same = "$none = OpShiftRightLogical %u32 $hash %fifteen\n$bit = OpShiftRightLogical %u32 $none %fifteen";
    let either = "$bit = OpBitwiseAnd %u32 $hash %one";
    vec![
        ("contiguous", buffer("OpCopyObject %u32 $seed"), None),
        ("uniform", buffer("OpCopyObject %u32 $start"), None),
        ("strided", buffer("OpIMul %u32 $seed %five"), None),
        ("gathered", buffer("OpCopyObject %u32 $random"), None),
        (
            "local, one index",
            local("OpBitwiseAnd %u32 %turns %fifteen"),
            Some("contiguous"),
        ),
        (
            "local, varying index",
            local("OpBitwiseAnd %u32 $hash %fifteen"),
            Some("gathered"),
        ),
        (
            "workgroup, contiguous",
            shared("OpCopyObject %u32 %in_group"),
            Some("contiguous"),
        ),
        (
            "workgroup, gathered",
            shared("OpCopyObject %u32 $random"),
            Some("gathered"),
        ),
        (
            "address, contiguous",
            format!("{same}\n{}", address("$bit", "$seed")),
            Some("contiguous"),
        ),
        (
            "address, gathered",
            format!("{same}\n{}", address("$bit", "$random")),
            Some("gathered"),
        ),
        (
            "address, two buffers",
            format!("{either}\n{}", address("$bit", "$random")),
            Some("gathered"),
        ),
    ]
}

fn at_place(what: &str, (name, setup, like): &Place, row: Row) -> Row {
    Row {
        name: format!("{what} {name}"),
        setup: setup.clone(),
        like: like.map(|it| format!("{what} {it}")),
        ..row
    }
}

fn accesses() -> Vec<Row> {
    let row = |body| Row::new(Kind::Integer, "", "$T", body);
    let places = places();
    let loads = (places.iter()).map(|it| at_place("load", it, row("$r = OpLoad $T $p Aligned 1")));
    let store = || Row {
        result: None,
        ..row("OpStore $p $a Aligned 1")
    };
    loads
        .chain(places.iter().map(|it| at_place("store", it, store())))
        .collect()
}

fn atomics() -> Vec<Row> {
    let chosen = [
        "uniform",
        "gathered",
        "workgroup, gathered",
        "address, gathered",
    ];
    let places = Vec::from_iter(places().into_iter().filter(|it| chosen.contains(&it.0)));
    let mut rows = Vec::new();
    for (kind, name, operands) in [
        (Kind::Integer, "AtomicLoad", ""),
        (Kind::Integer, "AtomicIAdd", "$a"),
        (Kind::Integer, "AtomicUMax", "$a"),
        (Kind::Integer, "AtomicXor", "$a"),
        (Kind::Integer, "AtomicExchange", "$a"),
        (Kind::Integer, "AtomicCompareExchange", "%zero $a $b"),
        (Kind::Float, "AtomicFAddEXT", "$a"),
    ] {
        for place in &places {
            let row = Row::new(
                kind,
                "",
                "$T",
                &format!("$r = Op{name} $T $p %one %zero {operands}"),
            );
            let row = if kind == Kind::Integer {
                row.at(&[32, 64])
            } else {
                row
            };
            rows.push(at_place(name, place, row));
        }
    }
    rows
}
