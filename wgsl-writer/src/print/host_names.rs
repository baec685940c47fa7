//! The names by which a host asks for something: entry points, overrides and a library's functions.
//!
//! In a module that was read from WGSL they stay as they are. One such as `step` hides WGSL's own,
//! so it can stay only if the rest of the text does without that.

use ir_core::hash::FastSet;
use text_writer::names::{Scope, Span};
use wgsl_lang::KEYWORDS;

use super::Printer;
use super::words::RESERVED_BY_NAGA;
use crate::Target;
use crate::authored::export_name;

/// The predeclared words among those names.
#[derive(Default)]
pub(super) struct HostNames {
    wanted: FastSet<Vec<u8>>,
    /// Those that an earlier printing has shown the text not to need.
    free: FastSet<Vec<u8>>,
}

impl HostNames {
    /// Looks at a text in which none of the words is a name, and says whether some can be.
    #[inline]
    pub(super) fn frees_any(&mut self, text: &str) -> bool {
        if !self.wanted.is_empty() {
            self.free = std::mem::take(&mut self.wanted);
            // A member hides nothing. It follows a dot, or a colon follows it.
            let is_part = |it: char| it.is_alphanumeric() || "_.:".contains(it);
            for word in text.split(|it| !is_part(it)) {
                let first = word.split('.').next().unwrap_or(word);
                self.free.remove(first.as_bytes());
            }
        }
        !self.free.is_empty()
    }
}

pub(super) fn is_identifier(name: &[u8]) -> bool {
    let mut characters = str::from_utf8(name).unwrap_or_default().chars();
    let starts_well = match characters.next() {
        Some('_') => !matches!(name, [_] | [_, b'_', ..]),
        first => first.is_some_and(wgsl_lang::starts_word),
    };
    starts_well && characters.all(wgsl_lang::continues_word)
}

impl Printer<'_> {
    pub(super) fn host_name(&mut self, wanted: &[u8]) -> Span {
        if !self.lowered.authored.is_wgsl {
            return self.names.claim(wanted, Scope::Module);
        }
        if self.names.is_predeclared(wanted) && !self.host_names.free.contains(wanted) {
            self.host_names.wanted.insert(wanted.to_vec());
        } else if !self.is_reserved(wanted)
            && let Some(name) = self.names.claim_exactly(wanted)
        {
            return name;
        }
        let name = self.names.claim(wanted, Scope::Module);
        let (from, to) = (String::from_utf8_lossy(wanted), self.names.string(name));
        self.warn(format_args!(
            "{from:?} is now {to}, since the text needs that name for something else: \
             ask for it by the new one"
        ));
        name
    }

    fn is_reserved(&self, name: &[u8]) -> bool {
        let name = str::from_utf8(name).unwrap_or_default();
        KEYWORDS.contains(&name)
            || wgsl_lang::is_reserved(name)
            || self.options.target == Target::Wgpu && RESERVED_BY_NAGA.contains(&name)
    }

    pub(super) fn name_exports(&mut self) {
        for &function in &self.lowered.authored.exports {
            if let Some(name) = export_name(self.module, function) {
                self.functions[function].name = self.host_name(name);
            }
        }
    }
}
