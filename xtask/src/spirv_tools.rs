//! SPIRV-Tools as functions over words, with remembered answers.

use std::collections::BTreeMap;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

use crate::memo::{self, Answer, Input, Reply};
use crate::spirv_library::{self, Layout};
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
    let question = (memo::version(Tool::SpirvVal)?, environment, xxh3_128(bytes));
    let answer = memo::remember(&question, || {
        let verdict = spirv_library::validate(&to_words(bytes), environment)?;
        Ok(Reply::Answered(verdict.map(|()| Vec::new())))
    })?;
    Ok(answer.map(drop))
}

/// As [`validate`], but buffers must have the [standard layout](Layout::Standard).
pub fn validate_standard_layout(words: &[u32], environment: &str) -> Result<Result<(), String>> {
    let (layout, hash) = (Layout::Standard, xxh3_128(bytemuck::cast_slice(words)));
    let question = (memo::version(Tool::SpirvVal)?, environment, layout, hash);
    let answer = memo::remember(&question, || {
        let verdict = spirv_library::validate_with(words, environment, layout)?;
        Ok(Reply::Answered(verdict.map(|()| Vec::new())))
    })?;
    Ok(answer.map(drop))
}

/// What `spirv-opt -O` makes of a module.
pub fn optimize(bytes: &[u8]) -> Result<Answer> {
    let args = ["-O", "--scalar-block-layout"];
    memo::run(Tool::SpirvOpt, &args, &Input::Bytes(bytes))
}

/// The module with other defaults for its specialization constants, given as text by id.
pub fn set_defaults(bytes: &[u8], values: &BTreeMap<String, String>) -> Result<Answer> {
    let pairs = String::from_iter(values.iter().map(|(id, value)| format!("{id}:{value} ")));
    let flag = format!("--set-spec-const-default-value={pairs}");
    memo::run(Tool::SpirvOpt, &[&flag], &Input::Bytes(bytes))
}
