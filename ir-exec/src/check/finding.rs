//! What a checked run found, as data and as text.

use std::fmt;
use std::ops::Range;

use crate::{Invocation, limits};

/// The most characters of a line that are shown.
const MOST_SHOWN: usize = 200;

/// What kind of fault a [`Finding`] is. It shows as `data-race`, `out-of-bounds` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// Two invocations access the same memory, one writes, and nothing orders them.
    DataRace,
    /// An index is past its array, or an access is outside its buffer or image.
    OutOfBounds,
    /// A value that was never set reaches a buffer, an image, an output, a branch or an address.
    Uninitialized,
    /// Only a part of a workgroup reaches a barrier.
    DivergentBarrier,
    /// A value from an inactive invocation of the subgroup is used as an unset one must not be.
    InactiveLane,
    /// So is that of a division by zero, of too wide a shift, or of a conversion out of range.
    UndefinedResult,
    /// A NaN or an infinity reaches a buffer, an image or an output.
    Nan,
}

/// One fault of a shader. The details are those of the first time that it happened.
///
/// It shows as `error[KIND]: …`, over several lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What kind it is.
    pub kind: FindingKind,
    /// What happened, in a sentence.
    pub message: String,
    /// The part of a variable that it is about, such as `buckets[3].items[7]`.
    pub variable: Option<String>,
    /// The index that is out of bounds.
    pub index: Option<i64>,
    /// The bytes that it is about, from the start of their buffer or workgroup variable.
    pub bytes: Option<Range<u64>>,
    /// What took part in it: both sides of a race, or a value's use and then its cause.
    pub events: Vec<Event>,
    /// How many times it happened, in all invocations. A barrier counts once for each workgroup, and
    /// an instruction counts about [`limits::COUNTED_RACES`] races at most.
    pub count: u64,
    /// What would mend it.
    pub help: Option<String>,
}

/// Something that an instruction did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What it did, such as `written`.
    pub action: String,
    /// The invocation that did it, if that is known.
    pub invocation: Option<Invocation>,
    /// The instruction, and then the calls that led to it.
    pub frames: Vec<Frame>,
}

/// An instruction of the module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The name of its function.
    pub function: Option<String>,
    /// Its file and line, if the module has lines.
    pub position: Option<(String, u32)>,
    /// That line, if the module holds its source.
    pub source: Option<String>,
    /// The instruction as IR, if there is no such line to show.
    pub ir: Option<String>,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DataRace => "data-race",
            Self::OutOfBounds => "out-of-bounds",
            Self::Uninitialized => "uninitialized",
            Self::DivergentBarrier => "divergent-barrier",
            Self::InactiveLane => "inactive-lane",
            Self::UndefinedResult => "undefined-result",
            Self::Nan => "nan",
        })
    }
}

/// Text from a shader must not break its line, or steer a terminal.
fn inert(text: &str) -> String {
    let shown = |it: char| match it {
        '\t' => " ".into(),
        '"' | '\'' | '\\' => it.to_string(),
        _ => it.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}

impl Frame {
    fn write(&self, f: &mut fmt::Formatter<'_>, lead: &str) -> fmt::Result {
        write!(f, "\n    {lead}")?;
        if let Some((file, line)) = &self.position {
            write!(f, " {}:{line}", inert(file))?;
        }
        if let Some(function) = &self.function {
            write!(f, " in `{}`", inert(function))?;
        }
        let Some(text) = self.source.as_deref().or(self.ir.as_deref()).map(str::trim) else {
            return Ok(());
        };
        match text.char_indices().nth(MOST_SHOWN) {
            Some((end, _)) => write!(f, "\n     |  {} …", inert(&text[..end])),
            None => write!(f, "\n     |  {}", inert(text)),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[{}]: {}", self.kind, inert(&self.message))?;
        for event in &self.events {
            write!(f, "\n  {}", inert(&event.action))?;
            if let Some(invocation) = event.invocation {
                write!(f, " by {invocation}")?;
            }
            for (depth, frame) in event.frames.iter().enumerate() {
                frame.write(f, if depth == 0 { "-->" } else { "called from" })?;
            }
        }
        match self.count {
            1 => f.write_str("\n  = note: it happened 1 time")?,
            limits::COUNTED_RACES.. if self.kind == FindingKind::DataRace => {
                let count = self.count;
                write!(
                    f,
                    "\n  = note: it happened at least {count} times, and this is the first"
                )?
            }
            count => write!(
                f,
                "\n  = note: it happened {count} times, and this is the first"
            )?,
        }
        let mut frames = self.events.iter().flat_map(|it| &it.frames);
        if frames.clone().all(|it| it.source.is_none()) {
            let lacks = match frames.any(|it| it.position.is_some()) {
                true => "source text",
                false => "source lines",
            };
            write!(
                f,
                "\n  = note: the module has no {lacks} here, so this shows its IR; compile it with \
                 `glslang -g`, `dxc -Zi` or `slangc -g2`"
            )?;
        }
        match &self.help {
            Some(help) => write!(f, "\n  = help: {help}"),
            None => Ok(()),
        }
    }
}
