//! What a caller can choose.

use std::collections::BTreeMap;

/// How to read a text.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) file_name: Option<String>,
    pub(crate) embeds_source: bool,
    pub(crate) bounds_indexes: bool,
    pub(crate) overrides: Vec<(String, f64)>,
    pub(crate) override_ids: BTreeMap<String, u16>,
    pub(crate) fixes_overrides: bool,
    pub(crate) entry_point: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            file_name: None,
            embeds_source: false,
            bounds_indexes: true,
            overrides: Vec::new(),
            override_ids: BTreeMap::new(),
            fixes_overrides: false,
            entry_point: None,
        }
    }
}

impl Options {
    /// Gives each instruction its line in a file of this name.
    pub fn with_file_name(mut self, name: impl Into<String>) -> Self {
        self.file_name = Some(name.into());
        self
    }

    /// Whether the module holds the text too, for a debugger or a checked run to show. It needs a
    /// [file name](Self::with_file_name). The default is `false`.
    pub fn with_embedded_source(mut self, embeds: bool) -> Self {
        self.embeds_source = embeds;
        self
    }

    /// Whether every index is kept in bounds, as WebGPU promises. The default is `true`.
    pub fn with_bounds_checks(mut self, bounds: bool) -> Self {
        self.bounds_indexes = bounds;
        self
    }

    /// Fixes an override, by its name or its id in decimal. The number converts as WebGPU's
    /// `constants` do.
    ///
    /// The text is then checked as a pipeline would be, with the other overrides at their defaults.
    /// They stay specialization constants.
    pub fn with_override(mut self, key: impl Into<String>, value: f64) -> Self {
        self.overrides.push((key.into(), value));
        self
    }

    /// Gives the specialization constant of an override this id. Texts that are to be linked need
    /// it, since each numbers its own overrides from 0.
    pub fn with_override_id(mut self, name: impl Into<String>, id: u16) -> Self {
        self.override_ids.insert(name.into(), id);
        self
    }

    /// Whether each override that is given no value is fixed at its default, as in a pipeline. One
    /// that an entry point uses must then have a default. The default is `false`.
    pub fn with_fixed_overrides(mut self, fixes: bool) -> Self {
        self.fixes_overrides = fixes;
        self
    }

    /// Checks the values of overrides only for what this entry point uses, and leaves the other
    /// entry points out of the module.
    pub fn with_entry_point(mut self, name: impl Into<String>) -> Self {
        self.entry_point = Some(name.into());
        self
    }
}
