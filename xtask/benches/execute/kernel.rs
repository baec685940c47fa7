//! A compute workload, as a `kernels.toml` gives it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use xtask::bench::compile_glsl;
use xtask::driver::Job;

#[derive(Deserialize)]
pub(crate) struct Kernel {
    file: String,
    groups: [u32; 3],
    buffers: Vec<String>,
    pub(crate) output: usize,
    #[serde(rename = "type")]
    ty: String,
    #[serde(default)]
    tolerance: f64,
    #[serde(default)]
    outliers: f64,
}

fn contents(recipe: &str) -> Result<Vec<u32>> {
    let (kind, count) = recipe.split_once(':').context("a buffer is KIND:COUNT")?;
    let word: fn(u32) -> u32 = match kind {
        "zero" => |_| 0,
        "iota" => |index| index,
        "hash" => |index| index.wrapping_mul(2_654_435_761),
        "unit" => {
            |index| ((index.wrapping_mul(2_654_435_761) >> 8) as f32 / 16_777_216.0).to_bits()
        }
        _ => bail!("`{kind}` is no kind of buffer"),
    };
    Ok((0..count.parse()?).map(word).collect())
}

impl Kernel {
    /// The kernels of a folder, by their names.
    pub(crate) fn all_in(folder: &Path) -> Result<BTreeMap<String, Self>> {
        let text = std::fs::read_to_string(folder.join("kernels.toml"))?;
        Ok(toml::from_str(&text)?)
    }

    pub(crate) fn job(&self, folder: &Path, repeats: u32) -> Result<Job> {
        Ok(Job {
            groups: self.groups,
            buffers: self
                .buffers
                .iter()
                .map(|it| contents(it))
                .collect::<Result<_>>()?,
            repeats,
            time_limit: Duration::from_secs(300),
            ..Job::over_64_words(&compile_glsl(&folder.join(&self.file), "vulkan1.3")?)
        })
    }

    pub(crate) fn check(&self, got: &[u32], want: &[u32]) -> Result<()> {
        let number = |&word: &u32| {
            if self.ty == "f32" {
                f32::from_bits(word).into()
            } else {
                f64::from(word)
            }
        };
        let is_near =
            |(got, want): &(f64, f64)| (got - want).abs() <= self.tolerance * want.abs().max(1.0);
        let wrong = got
            .iter()
            .map(number)
            .zip(want.iter().map(number))
            .filter(|it| !is_near(it))
            .count();
        ensure!(
            wrong as f64 <= self.outliers * want.len() as f64,
            "{wrong} words of {} differ",
            self.file
        );
        Ok(())
    }
}
