//! Parses JSON as a stream, and explains text that is no JSON.

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeSeed;
use serde_json::error::Category;

use crate::error::{Error, Result};

/// The text may be UTF-8, or UTF-16 with a byte-order mark.
pub(super) fn parse<T>(
    text: impl Read,
    seed: impl for<'de> DeserializeSeed<'de, Value = T>,
) -> Result<T> {
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(text);
    let mut text = Watched {
        inner: BufReader::new(text),
        last: [0; 2],
    };
    let mut json = serde_json::Deserializer::from_reader(&mut text);
    let outcome = seed.deserialize(&mut json);
    let outcome = outcome.and_then(|value| json.end().map(|()| value));
    outcome.map_err(|error| {
        Error::new(match error.classify() {
            Category::Io | Category::Data => error.to_string(),
            Category::Eof => format!("not valid JSON: {error}"),
            Category::Syntax => format!("not valid JSON: {error}{}", advice(text.last)),
        })
    })
}

/// A reader that knows its last bytes. The parser takes one at a time, up to one past a wrong one.
struct Watched<R> {
    inner: R,
    last: [u8; 2],
}

impl<R: Read> Read for Watched<R> {
    #[inline]
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(bytes)?;
        for &byte in &bytes[..count] {
            self.last = [self.last[1], byte];
        }
        Ok(count)
    }
}

/// What people and programs most often mean by bytes that JSON does not allow.
fn advice(last: [u8; 2]) -> &'static str {
    match last {
        [_, b'/' | b'#'] => "; JSON has no comments",
        [_, b'\''] => "; JSON has only double quotes",
        [_, b'`'] => "; remove the Markdown fence",
        [_, b'N' | b'I' | b'i'] | [b'I' | b'i' | b'a', b'n'] => {
            r#"; write "NaN", "inf" and "-inf" in quotes"#
        }
        [_, 0] => "; if it is UTF-16, save it as UTF-8",
        _ => "",
    }
}
