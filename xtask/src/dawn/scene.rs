//! Runs the modules of a pipeline case on Dawn, from their reports, and judges what they leave.

use anyhow::{Context, Result};
use serde_json::json;
use tests::pipeline_case::{Case, Picture, SIDE};
use wgsl_writer::Output;

use super::{Buffers, compare, worker};
use crate::driver::Kind;

/// Where the answer has the picture, among the words of the bindings.
const PICTURE: u32 = u32::MAX;

/// How far a channel may be from the right one. A depth has 16 bits.
const TOLERANCE: f32 = 1e-3;

/// Why a run is not right.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// Dawn, or the host's merging of layouts, would not have it.
    #[error("it does not run: {0}")]
    Refused(String),
    /// It ran, and gave something else.
    #[error("{0}")]
    Wrong(String),
}

/// Runs `outputs`, which are the case's shaders. The outer error is a fault of the machine.
pub fn judge(case: &Case, outputs: &[Output], driver: Kind) -> Result<Result<(), Fault>> {
    let module = |it: &Output| json!({ "code": it.text(), "report": it.pipeline_report() });
    let expected = Buffers::from_iter(case.words.clone());
    let request = json!({ "scene": {
        "modules": Vec::from_iter(outputs.iter().map(module)),
        "input": Buffers::from_iter(case.input.clone()),
        "wanted": Vec::from_iter(expected.keys()),
        "vertices": case.vertices,
        "side": SIDE,
        "picture_key": PICTURE,
    }});
    let found = match worker::send(Some(driver), &request, true)? {
        Ok(Ok(found)) => found,
        Ok(Err(complaint)) => return Ok(Err(Fault::Refused(complaint))),
        Err(death) => return Ok(Err(Fault::Wrong(death.to_string()))),
    };
    let mut verdict = compare(&found, &expected, 0.0);
    if let Some(picture) = case.picture {
        let drawn = found.get(&PICTURE).context("nothing was drawn")?;
        verdict = verdict.and(compare_picture(drawn, picture));
    }
    Ok(verdict.map_err(Fault::Wrong))
}

fn compare_picture(drawn: &[u32], picture: Picture) -> Result<(), String> {
    let channels = drawn.len() / (SIDE * SIDE) as usize;
    for (at, pixel) in (0..).zip(drawn.chunks(channels)) {
        let (x, y) = (at % SIDE, at / SIDE);
        let [across, down] = [x, y].map(|it| (it as f32 + 0.5) / SIDE as f32);
        let found = Vec::from_iter(pixel.iter().map(|&it| f32::from_bits(it)));
        let right = picture(across, down);
        if !found
            .iter()
            .zip(right)
            .all(|(a, b)| (a - b).abs() < TOLERANCE)
        {
            return Err(format!("pixel ({x}, {y}) is {found:?}, not {right:?}"));
        }
    }
    Ok(())
}
