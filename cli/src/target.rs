//! `--target`, which every text language reads from a list of its own.

use std::fmt::Display;

use crate::failure::{Failure, Result};

#[derive(clap::Args)]
pub(crate) struct TargetArg {
    /// Which compilers must take the text. For WGSL: `webgpu` (the default), or `wgpu` for naga
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
}

impl TargetArg {
    pub(crate) fn is_given(&self) -> bool {
        self.target.is_some()
    }

    /// The one of a language's targets that is named, or else the first.
    pub(crate) fn among<T: Copy + Display>(&self, language: &str, all: &[T]) -> Result<T> {
        let is_named = |it: &&T| {
            self.target
                .as_ref()
                .is_none_or(|name| *name == it.to_string())
        };
        all.iter().find(is_named).copied().ok_or_else(|| {
            let names = Vec::from_iter(all.iter().map(|it| format!("`{it}`")));
            Failure::wrong_call(format_args!(
                "`--target` for {language} is {}",
                names.join(" or ")
            ))
        })
    }
}
