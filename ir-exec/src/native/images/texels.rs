//! The routines that read and write single texels.

use super::traced::Traced::{self, Known};
use super::writer::{Part, Writer};
use crate::machine::Arithmetic;
use crate::machine::images::channel::Channel;
use crate::machine::images::texels::{COMPONENTS, axes};
use crate::machine::images::texture::Mip;

/// The first byte of each lane's texel, and the mask of the lanes whose texel the image has.
fn locate<'a>(writer: &Writer<'a>, mip: &Mip, part: Part) -> (Traced<'a>, Traced<'a>) {
    let start = (Known(mip.start), Known(u32::MAX));
    axes(writer.texture, mip).into_iter().fold(
        start,
        |(offsets, is_inside), (arg, count, stride)| {
            let at = writer.arg(arg, part);
            (
                offsets + at * stride,
                is_inside & at.at_most(Known(count - 1)),
            )
        },
    )
}

pub(super) fn fetch(writer: &Writer<'_>, mip: &Mip) {
    writer.for_parts(|part| {
        let (offsets, is_inside) = locate(writer, mip, part);
        let texel = [writer.texels(offsets)];
        for (component, channel) in writer.texture.channels.iter().enumerate() {
            if let Some(result) = writer.result(component, part) {
                writer.write(
                    result,
                    Channel::scaled(channel.raw(&texel)[0], channel.scale) & is_inside,
                );
            }
        }
    });
}

pub(super) fn write(writer: &Writer<'_>, mip: &Mip) {
    writer.for_parts(|part| {
        let ((offsets, is_inside), mut texel) = (locate(writer, mip, part), [Known(0); 4]);
        for (component, channel) in writer.texture.channels.iter().enumerate() {
            channel.encode(writer.arg(COMPONENTS + component, part), &mut texel);
        }
        writer.store(offsets, texel, writer.lanes_where(part, is_inside));
    });
}
