//! SPIRV-Tools as functions over words, with remembered answers.

use anyhow::Result;

use crate::memo::{self, Answer, Input};
use crate::tools::Tool;

const MAGIC: u32 = 0x0723_0203;

/// The words of a binary module of either byte order.
pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    let (words, _) = bytes.as_chunks();
    let decode = if bytes.starts_with(&MAGIC.to_be_bytes()) {
        u32::from_be_bytes
    } else {
        u32::from_le_bytes
    };
    words.iter().copied().map(decode).collect()
}

/// The little-endian bytes of a module.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The verdict of `spirv-val` in an environment such as `vulkan1.4`.
pub fn validate(bytes: &[u8], environment: &str) -> Result<Result<(), String>> {
    let args = ["--target-env", environment, "--scalar-block-layout"];
    Ok(memo::run(Tool::SpirvVal, &args, &Input::Bytes(bytes))?.map(drop))
}

/// What `spirv-opt -O` makes of a module.
pub fn optimize(bytes: &[u8]) -> Result<Answer> {
    let args = ["-O", "--scalar-block-layout"];
    memo::run(Tool::SpirvOpt, &args, &Input::Bytes(bytes))
}
