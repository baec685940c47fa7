//! Why an entry costs so many times its twin. Some of these lie near the limit, on either side of it.

/// A width, the names of rows, and the reason that they share.
const REASONS: [(u32, &[&str], &str); 7] = [
    (
        64,
        &[
            "IMul",
            "UMulExtended",
            "SMulExtended",
            "subgroup IMul Reduce",
            "subgroup IMul ExclusiveScan",
        ],
        "AVX2 multiplies only 32 bits by 32, so it takes three products, or seven for both halves",
    ),
    (
        64,
        &["UDiv", "SDiv", "UMod", "SRem", "SMod"],
        "No vector divides integers, and a double holds the quotient only for 32 bits",
    ),
    (
        64,
        &["FRem"],
        "It must be exact, and no wider float holds its product, so each lane runs a long division",
    ),
    (
        64,
        &["SSign", "Fract", "FMix", "SmoothStep"],
        "Its twin's steps are fused. Here each is a kernel, which joins words and parts them again",
    ),
    (
        64,
        &["ConvertSToF to f32", "ConvertUToF to f32"],
        "AVX2 has no such conversion. It goes through a double, rounded to odd",
    ),
    (
        64,
        &["FindILsb"],
        "A bit is found by a conversion to a float, which AVX2 lacks for 64 bits",
    ),
    (
        64,
        &["subgroup FAdd Reduce", "subgroup FAdd ExclusiveScan"],
        "Doubles are added in the order of their lanes, so each sum waits for the last",
    ),
];

pub(crate) fn reason(name: &str, width: u32) -> Option<&'static str> {
    let found = REASONS
        .iter()
        .find(|it| it.0 == width && it.1.contains(&name));
    found.map(|it| it.2)
}
