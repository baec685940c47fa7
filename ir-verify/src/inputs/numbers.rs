//! What a part holds as a list of numbers, and what each is called.

use ir_core::ExecutionModel;
use ir_data::{Number, NumberType};
use ir_exec::{Image, ImageKind};

use super::{Contents, Part};
use crate::interface::{Form, Lane};

/// Each word of an output before the run. A discarded pixel keeps it.
pub(super) const UNTOUCHED: u8 = 0x4D;

impl Part {
    /// Parts of one slot and size give the same places in the same order. Each byte of a buffer that is
    /// in no member comes after the members, since a shader with another layout may write there.
    pub(crate) fn numbers(&self) -> Vec<Number> {
        let bytes = self.bytes();
        match (&self.slot.form, &self.contents) {
            (Form::Port(lanes), Contents::Image(image)) => {
                let count = invocations(image);
                let read = |lane: &Lane, at| {
                    let number = lane.stored().read(&bytes[lane.offset(at, count)..]);
                    match lane.ty {
                        NumberType::F16 if !is_untouched(number) => {
                            lane.ty.nearest(number.to_f64())
                        }
                        _ => number,
                    }
                };
                let of_invocation = |at| lanes.iter().map(move |lane| read(lane, at));
                (0..count).flat_map(of_invocation).collect()
            }
            (Form::Image(form), Contents::Image(image)) => {
                let format = image.layout().format();
                let bits = format.component_bits();
                let ty = match (format.is_integer(), format.is_signed_fixed()) {
                    (true, true) => NumberType::I32,
                    (true, false) => NumberType::U32,
                    _ if format.is_float() && bits[0] <= 16 => NumberType::F16,
                    _ => form.component,
                };
                let components = image
                    .texels()
                    .flat_map(|it| it.into_iter().take(bits.len()));
                components.map(|it| ty.nearest(it)).collect()
            }
            _ => (self.all_fields().into_iter())
                .map(|(at, ty)| ty.read(&bytes[at..]))
                .collect(),
        }
    }

    fn all_fields(&self) -> Vec<(usize, NumberType)> {
        let mut fields = self.fields();
        let mut is_spare = vec![true; self.bytes().len()];
        for &(at, ty) in &fields {
            is_spare[at..][..ty.bytes()].fill(false);
        }
        let spare = (0..is_spare.len()).filter(|&at| is_spare[at]);
        fields.extend(spare.map(|at| (at, NumberType::U8)));
        fields
    }

    /// The name of one of its [numbers](Part::numbers).
    pub(crate) fn path(&self, index: usize, stage: ExecutionModel) -> String {
        match (&self.slot.form, &self.contents) {
            (Form::Port(lanes), Contents::Image(_)) => {
                let lane = lanes[index % lanes.len()];
                let component = lane.word / lane.ty.bytes().div_ceil(4) as u32;
                format!("component {component} of {}", self.invocation(index, stage))
            }
            (_, Contents::Image(image)) => texel_name(image, index),
            (Form::Buffer(views), _) => {
                let (mut path, mut count) = (None, 0);
                views[0].walk(self.bytes().len(), |_, field, repeat| {
                    if count == index {
                        path = Some(match repeat {
                            Some(repeat @ 1..) => format!("[{repeat}].{}", field.path()),
                            _ => field.path(),
                        });
                    }
                    count += 1;
                });
                path.unwrap_or_else(|| format!("byte {}", self.all_fields()[index].0))
            }
            _ => String::new(),
        }
    }

    /// Which invocation one number of an input or output belongs to.
    pub(crate) fn invocation_of(&self, index: usize) -> Option<usize> {
        match &self.slot.form {
            Form::Port(lanes) => Some(index / lanes.len()),
            _ => None,
        }
    }

    pub(crate) fn invocation(&self, index: usize, stage: ExecutionModel) -> String {
        let width = self.image().map_or(1, |it| it.layout().size()[0] as usize);
        match self.invocation_of(index).unwrap_or(0) {
            at if stage == ExecutionModel::Vertex => format!("vertex {at}"),
            at => format!("pixel ({}, {})", at % width, at / width),
        }
    }

    /// Whether a number of an output is as it was before the run.
    pub(crate) fn is_untouched(&self, number: Number) -> bool {
        matches!(self.slot.form, Form::Port(_)) && is_untouched(number)
    }
}

fn is_untouched(number: Number) -> bool {
    number.ty().bytes() >= 4 && number == number.ty().read(&[UNTOUCHED; 8])
}

fn invocations(image: &Image) -> usize {
    let [width, height, _] = image.layout().size();
    width as usize * height as usize
}

/// A shader writes only to the first level.
fn texel_name(image: &Image, index: usize) -> String {
    let layout = image.layout();
    let components = layout.format().component_bits().len();
    let [width, height, _] = layout.size().map(|it| it as usize);
    let (samples, component) = (layout.samples() as usize, index % components);
    let (texel, sample) = (index / components / samples, index / components % samples);
    let (x, y, z) = (
        texel % width,
        texel / width % height,
        texel / width / height,
    );
    let place = match layout.kind() {
        ImageKind::D1 | ImageKind::Buffer => format!("{x}"),
        ImageKind::D1Array => format!("{x}, {z}"),
        ImageKind::D2 => format!("{x}, {y}"),
        _ => format!("{x}, {y}, {z}"),
    };
    let sample = match samples {
        1 => String::new(),
        _ => format!("; sample {sample}"),
    };
    format!("texel ({place}{sample}).{}", &"rgba"[component..=component])
}
