//! Image instructions: their operands, and those that need no sampler.

use ir_core::conventions::{ImageAction, ImageArgs, ImageOp, image_of};
use ir_core::{Dim, ImageOperands, Inst, ScalarKind, Type, Value};

use super::Lowerer;
use super::memory::{EXPLICIT, Memory, Pointer, Target, Term};
use super::number::{Num, Nums};
use crate::ImageKind;
use crate::alu::Alu;
use crate::batch::Stage;
use crate::error::{Result, unsupported};
use crate::graph::{Measure, Op, Texel, Word};

/// An image instruction, taken apart.
pub(super) struct Request<'a> {
    pub(super) op: ImageOp,
    pub(super) image: Word,
    pub(super) sampler: Word,
    pub(super) kind: ImageKind,
    pub(super) is_arrayed: bool,
    pub(super) is_subpass: bool,
    pub(super) coordinate: Nums<'a>,
    /// The depth to compare with, the component to gather, or the texel to write.
    pub(super) third: Nums<'a>,
    pub(super) bias: Option<Num<'a>>,
    pub(super) level: Option<Num<'a>>,
    pub(super) gradients: Option<[Nums<'a>; 2]>,
    /// A component for each axis, or four such offsets for a gather.
    pub(super) offset: Nums<'a>,
    pub(super) sample: Option<Num<'a>>,
    pub(super) min_level: Option<Num<'a>>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn measure(&self, measure: Measure, region: Word) -> Word {
        self.b.pure(Op::Measure(measure), &[region, self.zero()])
    }

    /// An operand in 32 bits. A narrow integer grows as `extension` says, or else as its type does.
    fn image_operand(&mut self, value: Value, extension: Option<ScalarKind>) -> Result<Nums<'a>> {
        let (words, scalar) = (self.words(value)?, self.scalar(self.module.type_of(value))?);
        let in_word = |it: Num<'a>| match scalar.kind {
            ScalarKind::Float => it.widened(scalar, scalar.kind).converted(32),
            own => it
                .widened(scalar, extension.unwrap_or(own))
                .resized(32, false),
        };
        Ok(self.components(&words, scalar).map(in_word).collect())
    }

    fn request(
        &mut self,
        op: ImageOp,
        ty: Type,
        words: &[Word],
        inst: Inst,
    ) -> Result<Request<'a>> {
        let module = self.module;
        let Some((ty, kind)) = image_of(module, ty)
            .and_then(|it| Some((it, ImageKind::from_spirv(it.dim, it.arrayed)?)))
        else {
            return unsupported("an image of this type");
        };
        let args = ImageArgs::of(module, inst, op);
        let extension = match args.mask {
            _ if op.action != ImageAction::Write => None,
            mask if mask.contains(ImageOperands::SignExtend) => Some(ScalarKind::Sint),
            mask => mask
                .contains(ImageOperands::ZeroExtend)
                .then_some(ScalarKind::Uint),
        };
        let third = args
            .third
            .map(|it| self.image_operand(it, extension))
            .transpose()?;
        let mut read =
            |value: Option<Value>| value.map(|it| self.image_operand(it, None)).transpose();
        let [across, down] = [0, 1].map(|axis| args.gradients.map(|it| it[axis]));
        Ok(Request {
            op,
            image: words[0],
            sampler: words[words.len() - 1],
            kind,
            is_arrayed: ty.arrayed,
            is_subpass: ty.dim == Dim::SubpassData,
            coordinate: read(args.coordinate)?.unwrap_or_default(),
            third: third.unwrap_or_default(),
            bias: read(args.bias)?.map(|it| it[0]),
            level: read(args.level)?.map(|it| it[0]),
            gradients: read(across)?.zip(read(down)?).map(Into::into),
            offset: read(args.offset.or(args.offsets))?.unwrap_or_default(),
            sample: read(args.sample)?.map(|it| it[0]),
            min_level: read(args.min_level)?.map(|it| it[0]),
        })
    }

    pub(super) fn image_operation(&mut self, op: ImageOp, inst: Inst) -> Result<Vec<Word>> {
        let (module, b, image) = (self.module, self.b, self.module.arg(inst, 0));
        let words = self.words(image)?;
        let request = self.request(op, module.type_of(image), &words, inst)?;
        self.check_texel(inst, &request)?;
        let Some(mut ty) = module.result(inst).map(|it| module.type_of(it)) else {
            self.origin(image)
                .into_iter()
                .for_each(|need| self.needs[need as usize].is_written = true);
            let mut args = self.texel_address(&request)?.to_vec();
            args[1] = b.alu(Alu::Or, &[args[1], self.is_helper()]);
            args.extend((0..4).map(|at| request.third.get(at).map_or(self.zero(), |it| it.low)));
            return Ok(b.effect(Op::Texel(Texel::Write), &args, 0).to_vec());
        };
        let result = match op.action {
            ImageAction::Fetch | ImageAction::Read => b
                .effect(Op::Texel(Texel::Fetch), &self.texel_address(&request)?, 4)
                .to_vec(),
            ImageAction::Size => self.size(&request),
            ImageAction::Levels => vec![self.measure(Measure::Levels, request.image)],
            ImageAction::Samples => vec![self.measure(Measure::Samples, request.image)],
            ImageAction::Sample | ImageAction::Gather | ImageAction::Lod => self.sample(request)?,
            ImageAction::Write | ImageAction::TexelPointer => {
                unreachable!("neither gives a number")
            }
        };
        // Every texel is resident.
        let mut words = Vec::new();
        if op.is_sparse {
            words = self.zeros(module.part_type(ty, 0).unwrap_or(ty))?;
            ty = module.part_type(ty, 1).unwrap_or(ty);
        }
        let count = module.numeric(ty).map_or(1, |it| it.count.into());
        let numbers = result
            .into_iter()
            .chain(std::iter::repeat(self.zero()))
            .take(count)
            .map(|it| Num::word(b, it));
        let scalar = self.scalar(ty)?;
        words.extend(numbers.flat_map(|it| it.narrowed(scalar).words()));
        Ok(words)
    }

    fn size(&self, request: &Request<'a>) -> Vec<Word> {
        let (b, level) = (self.b, request.level.map_or(self.zero(), |it| it.low));
        let side = |axis| {
            b.pure(
                Op::Measure(Measure::Side(axis as u8)),
                &[request.image, level],
            )
        };
        let faces = b.constant(if request.kind.is_cube() { 6 } else { 1 });
        let layers = b.alu(
            Alu::UDiv,
            &[self.measure(Measure::Layers, request.image), faces],
        );
        (0..request.kind.dimensions())
            .map(side)
            .chain([layers])
            .collect()
    }

    /// The arguments of a fetch.
    pub(super) fn texel_address(&self, request: &Request<'a>) -> Result<[Word; 7]> {
        let (zero, dimensions) = (self.zero(), request.kind.dimensions());
        let word = |number: Option<Num<'a>>| number.map_or(zero, |it| it.low);
        let at = |axis: usize| word(request.coordinate.get(axis).copied());
        let mut place = [0, 1, 2].map(|axis| {
            if axis < dimensions {
                self.b.alu(
                    Alu::IAdd,
                    &[at(axis), word(request.offset.get(axis).copied())],
                )
            } else {
                zero
            }
        });
        if request.is_subpass && self.batch.stage != Stage::Fragment {
            return unsupported("subpass inputs outside a fragment shader");
        } else if request.is_subpass {
            place[..2].copy_from_slice(&self.position());
        }
        let layer = if request.is_arrayed || request.kind.is_cube() {
            at(dimensions)
        } else {
            zero
        };
        Ok([
            request.image,
            place[0],
            place[1],
            place[2],
            layer,
            word(request.level),
            word(request.sample),
        ])
    }

    /// The number of a texel in the first level, or all ones.
    pub(super) fn texel_index(&self, [image, x, y, z, layer, _, sample]: [Word; 7]) -> Word {
        let b = self.b;
        let steps = [
            (sample, Measure::Samples),
            (x, Measure::Side(0)),
            (y, Measure::Side(1)),
            (z, Measure::Side(2)),
            (layer, Measure::Layers),
        ];
        let (index, _) = steps.into_iter().fold(
            (self.zero(), b.constant(1)),
            |(index, stride), (at, measure)| {
                let count = self.measure(measure, image);
                (
                    b.alu(Alu::Offset, &[index, at, stride, count]),
                    b.alu(Alu::IMul, &[stride, count]),
                )
            },
        );
        index
    }

    /// A pointer to a texel of one word, in the first level.
    pub(super) fn texel_pointer(&mut self, op: ImageOp, inst: Inst, result: Value) -> Result<()> {
        let (module, variable) = (self.module, self.module.arg(inst, 0));
        let (words, need) = (
            self.load_from(variable)?,
            self.pointer(variable)?.target.need,
        );
        let ty = module.type_of(variable);
        let request = self.request(op, module.pointee(ty).unwrap_or(ty), &words, inst)?;
        self.check_texel(inst, &request)?;
        let (image, index) = (
            request.image,
            self.texel_index(self.texel_address(&request)?),
        );
        need.into_iter()
            .for_each(|it| self.needs[it as usize].is_atomic = true);
        let mut pointer = Pointer::new(
            image,
            self.zero(),
            0,
            Target {
                spacing: EXPLICIT,
                kind: Memory::Mutable,
                need,
            },
        );
        pointer.terms.push(Term {
            index,
            stride: 4,
            limit: u32::MAX / 4,
        });
        self.set_pointer(result, pointer);
        Ok(())
    }
}
