//! The bound on work. Entry points can share everything, so a report can grow as their number
//! times the module's size.

use std::borrow::Cow;

use ir_core::limits::REFLECTION_STEPS;

/// Why a module was not reflected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("reflection passes the limit of {REFLECTION_STEPS} steps: keep fewer entry points")]
#[non_exhaustive]
pub struct Error;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// What one variable, member or dimension of the report counts as: about its size in words.
const ITEM_STEPS: usize = 32;

/// What a fact that goes through a hash table counts as.
const LOOK_UP_STEPS: usize = 4;

pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn new() -> Self {
        Self(REFLECTION_STEPS)
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.0 = self.0.checked_sub(steps).ok_or(Error)?;
        Ok(())
    }

    pub(crate) fn look_up(&mut self, facts: usize) -> Result<()> {
        self.spend(facts.saturating_mul(LOOK_UP_STEPS))
    }

    pub(crate) fn item(&mut self) -> Result<()> {
        self.spend(ITEM_STEPS)
    }

    /// A name for the report. An empty one counts as none.
    pub(crate) fn name(&mut self, name: Option<Cow<'_, str>>) -> Result<Option<String>> {
        self.spend(name.as_ref().map_or(0, |name| name.len() / 4))?;
        Ok(name.filter(|name| !name.is_empty()).map(Cow::into_owned))
    }
}
