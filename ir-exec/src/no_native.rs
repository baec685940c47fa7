//! Stands where the native back end does, in a build that has none.

use crate::batch::Batch;
use crate::error::{Result, unsupported};
use crate::graph::{Analysis, Graph};
use crate::lower::Lowered;
use crate::runner::{Runner, Setting};
use crate::{Backend, Resource};

pub(crate) enum Code {}

pub(crate) fn is_available() -> bool {
    false
}

pub(crate) fn compile(_: &Graph, _: &Analysis, _: &Lowered, _: Backend) -> Result<Code> {
    unsupported("native code but on x86-64, and with the feature `native`")
}

impl Code {
    pub(crate) fn frame_bytes(&self) -> usize {
        match *self {}
    }

    pub(crate) fn runner<'a>(
        &self,
        _: Batch,
        _: &Setting<'a>,
        _: Vec<Resource<'a>>,
    ) -> Box<dyn Runner + 'a> {
        match *self {}
    }
}
