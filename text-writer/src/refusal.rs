//! Why a module cannot be written, and where in it. Each writer has an error that holds one.

use ir_core::Module;
use ir_core::conventions::Site;

/// A feature that a language lacks, or a limit that a module passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    is_limit: bool,
    feature: String,
    place: String,
    hint: Option<String>,
}

impl Refusal {
    /// The module does something that the language has no faithful way to say.
    #[cold]
    pub fn unsupported(module: &Module, at: impl Into<Site>, feature: impl ToString) -> Self {
        Self(Box::new(Details {
            is_limit: false,
            feature: feature.to_string(),
            place: at.into().describe(module),
            hint: None,
        }))
    }

    /// As [`Self::unsupported`], where no one site is at fault. `detail` follows the feature.
    #[cold]
    pub fn unsupported_with(feature: &str, detail: String) -> Self {
        Self(Box::new(Details {
            is_limit: false,
            feature: feature.into(),
            place: detail,
            hint: None,
        }))
    }

    /// `what`, such as "the nesting of types", is more than `most`.
    #[cold]
    pub fn limit(module: &Module, at: impl Into<Site>, what: &str, most: u64) -> Self {
        let mut refusal = Self::unsupported(module, at, format!("{what} is more than {most}"));
        refusal.0.is_limit = true;
        refusal
    }

    /// Adds what would mend it, as an order that names the flag: "choose its value with --spec".
    #[must_use]
    pub fn with_hint(mut self, hint: impl ToString) -> Self {
        self.0.hint = Some(hint.to_string());
        self
    }

    /// What would mend it, if that is known.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// Whether it was made by [`Self::limit`].
    pub fn is_limit(&self) -> bool {
        self.0.is_limit
    }

    /// What cannot be written. It holds no text from the shader.
    pub fn feature(&self) -> &str {
        &self.0.feature
    }

    /// The whole message, for the language of this name.
    pub fn describe(&self, language: &str) -> String {
        let Details { feature, place, .. } = &*self.0;
        let hint = self.hint().map_or(String::new(), |it| format!("; {it}"));
        match self.is_limit() {
            false => format!("{language} cannot express {feature}{place}{hint}"),
            true => format!("too large for {language}: {feature}{place}{hint}"),
        }
    }
}
