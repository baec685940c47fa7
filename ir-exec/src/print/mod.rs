//! What `debugPrintfEXT` prints.

mod template;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use ir_core::{Inst, Module};

pub(crate) use self::template::{Argument, Template};
use crate::{Invocation, limits};

/// All that a run printed, in the order of invocations: by workgroup and then within it, by row of
/// pixels, or by vertex.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Printout {
    messages: Vec<(Invocation, String)>,
    omitted: u64,
}

impl Printout {
    /// The first [`limits::PRINTED_MESSAGES`] messages. Their text is the shader's, unescaped.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = (Invocation, &str)> {
        self.messages
            .iter()
            .map(|(who, text)| (*who, text.as_str()))
    }

    /// How many more there were.
    pub fn omitted(&self) -> u64 {
        self.omitted
    }
}

pub(crate) fn is_print(module: &Module, inst: Inst) -> bool {
    module.extended_inst(inst) == Some((b"NonSemantic.DebugPrintf", 1))
}

/// Keeps the messages that come first, in whatever order threads give them.
#[derive(Default)]
pub(crate) struct Printer(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// By invocation, and then by how many had come before.
    messages: BTreeMap<([u32; 6], u64), (Invocation, String)>,
    count: u64,
}

impl Printer {
    pub(crate) fn print(
        &self,
        lanes: impl Iterator<Item = (usize, Invocation)>,
        text: impl Fn(usize) -> String,
    ) {
        let kept = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (lane, invocation) in lanes {
            let key = (invocation.rank(), kept.count);
            kept.count += 1;
            if kept.messages.len() == limits::PRINTED_MESSAGES {
                match kept.messages.last_entry() {
                    Some(last) if key < *last.key() => drop(last.remove()),
                    _ => continue,
                }
            }
            kept.messages.insert(key, (invocation, text(lane)));
        }
    }

    pub(crate) fn finish(self) -> Printout {
        let Kept { messages, count } = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        Printout {
            omitted: count - messages.len() as u64,
            messages: messages.into_values().collect(),
        }
    }
}
