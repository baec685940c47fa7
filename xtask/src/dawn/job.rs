//! Requests for `job.mjs`, whose answers are remembered on disk.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::{Buffers, worker};
use crate::driver::Kind;
use crate::memo::{self, Reply};
use crate::tools::Tool;

/// Runs a job. It gives the words of each resource that can be written, by its index in the job.
/// The outer error is a fault of the machine.
pub(crate) fn run(driver: Kind, job: Value) -> Result<Result<Buffers, String>> {
    ask(Some(driver), &json!({ "job": job }))
}

/// Whether Dawn makes a shader module of each text.
pub(crate) fn are_valid(texts: &[String]) -> Result<Vec<bool>> {
    let mut verdicts = vec![false; texts.len()];
    if !texts.is_empty() {
        let valid = ask(None, &json!({ "texts": texts }))?.map_err(anyhow::Error::msg)?;
        (valid.values().flatten()).for_each(|&index| verdicts[index as usize] = true);
    }
    Ok(verdicts)
}

fn ask(driver: Option<Kind>, request: &Value) -> Result<Result<Buffers, String>> {
    let package = fs::read(Tool::Dawn.path()?.with_file_name("package.json"))?;
    let text = request.to_string();
    let texts = [&package, worker::SCRIPT.as_bytes(), text.as_bytes()].map(xxh3_128);
    let answer = memo::remember(&(texts, driver), || {
        Ok(match worker::send(driver, request, false)? {
            Ok(Ok(words)) => Reply::Answered(Ok(serde_json::to_vec(&words)?)),
            Ok(Err(complaint)) => Reply::Answered(Err(complaint)),
            Err(death) => Reply::Died(death.to_string()),
        })
    })?;
    Ok(match answer {
        Ok(json) => Ok(serde_json::from_slice(&json)?),
        Err(complaint) => Err(complaint),
    })
}
