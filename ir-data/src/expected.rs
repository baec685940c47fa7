//! What a buffer should hold, where some of it may be left open.

/// What a buffer should hold. It is made from bytes, all of which count, or
/// [from JSON](crate::BufferType::read_expected_json), which can leave numbers open.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    pub(crate) bytes: Vec<u8>,
    /// A bit for each byte, set where a number that counts starts. With none, all count.
    pub(crate) given: Option<Vec<u64>>,
    /// Whether the buffer may go on past the bytes.
    pub(crate) is_open_ended: bool,
}

impl Expected {
    pub(crate) fn counts(&self, offset: usize) -> bool {
        self.given.as_ref().is_none_or(|given| {
            let word = given.get(offset / 64);
            word.is_some_and(|it| it >> (offset % 64) & 1 == 1)
        })
    }

    pub(crate) fn mark(&mut self, offset: usize) {
        if let Some(given) = &mut self.given {
            given.resize(given.len().max(offset / 64 + 1), 0);
            given[offset / 64] |= 1 << (offset % 64);
        }
    }
}

impl From<Vec<u8>> for Expected {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }
}
