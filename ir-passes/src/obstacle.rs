//! Why a lowering left a module as it was.

use ir_core::conventions::Site;
use ir_core::{Id, Module};

/// Something that a lowering cannot carry over. The module is then as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the pass cannot carry over {feature}")]
pub struct Obstacle {
    site: Site,
    feature: String,
}

impl Obstacle {
    pub(crate) fn new(site: impl Into<Site>, feature: impl ToString) -> Self {
        Self {
            site: site.into(),
            feature: feature.to_string(),
        }
    }

    /// Forgets a site that only a copy of `module` has.
    pub(crate) fn within(mut self, module: &Module) -> Self {
        if matches!(self.site, Site::Inst(inst) if inst.index() >= module.inst_count()) {
            self.site = Site::Module;
        }
        self
    }

    /// What is in the way, such as `variable pointers`. It holds no text from the shader.
    pub fn feature(&self) -> &str {
        &self.feature
    }

    /// Where that is.
    #[doc(hidden)]
    pub fn site(&self) -> Site {
        self.site
    }
}
