//! The numbers that an image's format holds.

use ir_exec::Format;

use crate::NumberType;

fn integer(bits: u32, is_signed: bool) -> NumberType {
    match (bits, is_signed) {
        (..=8, false) => NumberType::U8,
        (..=8, true) => NumberType::I8,
        (..=16, false) => NumberType::U16,
        (..=16, true) => NumberType::I16,
        (_, false) => NumberType::U32,
        (_, true) => NumberType::I32,
    }
}

/// The narrowest type that holds each component as a shader sees it.
pub(crate) fn component_type(format: Format) -> NumberType {
    match format.component_bits()[0] {
        bits if format.is_integer() => integer(bits, format.is_signed_fixed()),
        ..=16 if format.is_float() => NumberType::F16,
        _ => NumberType::F32,
    }
}

/// The type of the stored components, if they are whole bytes, linear and in order.
pub(crate) fn stored_type(format: Format) -> Option<NumberType> {
    let bits = format.component_bits()[0];
    let unusual = [Format::RGBA8_SRGB, Format::BGRA8_SRGB, Format::BGRA8_UNORM];
    (bits.is_multiple_of(8) && !unusual.contains(&format)).then(|| match format.is_float() {
        true => component_type(format),
        false => integer(bits, format.is_signed_fixed()),
    })
}

/// Whether a component of so many bits has this value, or one that it rounds to.
pub(crate) fn holds(format: Format, bits: u32, value: f64) -> bool {
    let is_signed = format.is_signed_fixed();
    if format.is_float() {
        let is_in_range = component_type(format).fit(value.into()).is_some();
        return is_in_range && (bits >= 16 || value >= 0.0 || value.is_nan());
    } else if !format.is_integer() {
        return (if is_signed { -1.0 } else { 0.0 }..=1.0).contains(&value);
    }
    let count = (1_u64 << bits) as f64;
    let least = if is_signed { -count / 2.0 } else { 0.0 };
    value.fract() == 0.0 && (least..least + count).contains(&value)
}
