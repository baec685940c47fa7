//! *Routines*: native code for one image instruction, on one layout of image and one sampler.
//!
//! A shader is compiled before its images are known, so it calls out for each such instruction. The
//! call runs a routine, which is made when it is first needed. Where there is none, or one gives up
//! on a rare case, the interpreter's kernel does the call instead.
//!
//! A routine uses AVX2 on any processor, and loops over the parts that have an active lane. Its
//! constants are its thread's frame, which it never writes. The gang's frame is its scratch memory.

mod caller;
mod sampling;
mod texels;
mod traced;
mod writer;

use std::sync::{Arc, Mutex, PoisonError};

use ir_core::hash::FastMap;
use memmap2::Mmap;

pub(crate) use self::caller::Caller;
pub(super) use self::caller::run_by_kernel;
use self::writer::Writer;
use super::builder::Builder;
use super::frame::Frame;
use super::{Isa, allocate, encode, tidy};
use crate::graph::Texel;
use crate::machine::Register;
use crate::machine::images::filtering::{Filtering, SAMPLER};
use crate::machine::images::texels::LEVEL;
use crate::machine::images::texture::Texture;
use crate::{AddressMode, BorderColor, Compare, Filter, ImageLayout, Sampler};

/// The most routines that a shader keeps. Each takes a few pages.
const MOST_ROUTINES: usize = 512;

/// The most scratch memory that a routine may use.
pub(super) const SCRATCH_BYTES: u32 = 16 << 10;

/// The pointers at the start of the scratch memory. A routine stores the last one itself.
pub(super) mod scratch {
    /// The thread's frame of the shader, which has the arguments and takes the results.
    pub(in crate::native) const CALLER: u32 = 0;
    pub(in crate::native) const IMAGE: u32 = 8;
}

/// An image instruction, as far as it is known before a run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub(crate) texel: Texel,
    pub(crate) args: [Register; 11],
    /// A bit for each argument that is always zero. Its register is not filled.
    pub(crate) zeros: u16,
    /// The varying register of each result that is used. None is an argument's.
    pub(crate) results: [Option<u32>; 4],
}

impl Form {
    pub(super) fn is_zero(&self, arg: usize) -> bool {
        self.zeros >> arg & 1 != 0
    }

    /// The arguments that choose a routine: the image, and the sampler or the level.
    pub(super) fn keys(&self) -> [usize; 2] {
        match self.texel {
            Texel::Sample { .. } => [0, SAMPLER],
            Texel::Fetch | Texel::Write => [0, LEVEL],
        }
    }
}

/// What a routine heeds of its second key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Choice {
    Level(u32),
    Sampler([Filter; 3], [AddressMode; 3], BorderColor, Compare),
}

/// What a routine is made for.
type Purpose = (Form, ImageLayout, Choice);

pub(super) struct Routine {
    /// The constants, and then the code. It can no longer be written.
    pub(super) memory: Mmap,
    pub(super) entry: usize,
}

/// Those of one shader, for all its runs and threads.
#[derive(Default)]
pub(crate) struct Routines(Mutex<FastMap<Purpose, Option<Arc<Routine>>>>);

impl Routines {
    /// To be called before a run, so that the images of earlier ones do not crowd out its own.
    pub(super) fn make_space(&self) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() >= MOST_ROUTINES {
            all.clear();
        }
    }

    /// A sample heeds `sampler`, and any other instruction `level`.
    pub(super) fn find(
        &self,
        form: &Form,
        layout: ImageLayout,
        sampler: &Sampler,
        level: u32,
    ) -> Option<Arc<Routine>> {
        let choice = match form.texel {
            Texel::Sample { .. } => Choice::Sampler(
                [sampler.magnify, sampler.minify, sampler.mipmap],
                sampler.address,
                sampler.border,
                sampler.compare,
            ),
            Texel::Fetch | Texel::Write => {
                Choice::Level((level < layout.levels()).then_some(level)?)
            }
        };
        let (key, mut all) = (
            (*form, layout, choice),
            self.0.lock().unwrap_or_else(PoisonError::into_inner),
        );
        (all.len() < MOST_ROUTINES || all.contains_key(&key)).then_some(())?;
        all.entry(key)
            .or_insert_with(|| compile(form, layout, sampler, level).map(Arc::new))
            .clone()
    }
}

fn compile(form: &Form, layout: ImageLayout, sampler: &Sampler, level: u32) -> Option<Routine> {
    let (b, texture) = (Builder::new(Isa::Avx2), Texture::of(layout));
    let writer = Writer::new(
        &b,
        form,
        &texture,
        layout.level_range(layout.levels()).start,
    )?;
    match form.texel {
        Texel::Fetch => texels::fetch(&writer, &texture.mips[level as usize]),
        Texel::Write => texels::write(&writer, &texture.mips[level as usize]),
        Texel::Sample { compares, gathers } => sampling::sample(
            &writer,
            Filtering::new(&texture, sampler, compares, gathers),
        ),
    }
    writer.end();
    let (mut listing, mut frames) = b.finish();
    tidy::tidy(&mut listing, Isa::Avx2);
    let allocation = allocate::allocate(&listing, Isa::Avx2, &mut frames, Frame::Gang);
    let code = encode::routine(&listing, &allocation, &mut frames);
    // Tracing works out all that is constant, so nothing should be left for a setup.
    (listing.setup.is_empty() && frames.gang_bytes <= SCRATCH_BYTES).then_some(())?;
    let constants: &[u8] = bytemuck::cast_slice(&frames.thread);
    Some(Routine {
        memory: super::executable(&[constants, &code].concat()).ok()?,
        entry: constants.len(),
    })
}
