//! What a shader's comments, and a `runs.json` beside it, say of its WGSL.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tests::wgsl_case::{Buffers, Case, Run};

use crate::corpus::{Language, Shader, Suite};

pub(super) fn of(shader: &Shader) -> Result<Case> {
    let mut case = Case::default();
    if matches!(shader.suite, Suite::Wgsl | Suite::Given) {
        if shader.language != Language::Binary {
            let source = fs::read(&shader.path)?;
            case = Case::parse(&String::from_utf8_lossy(&source)).map_err(anyhow::Error::msg)?;
        }
        case.runs.extend(runs_in_table(&shader.path)?);
    }
    Ok(case)
}

fn runs_in_table(shader: &Path) -> Result<Vec<Run>> {
    #[derive(Deserialize)]
    struct Row {
        case: String,
        spec: BTreeMap<String, serde_json::Number>,
        buffers: Vec<Buffer>,
        /// The last buffer's words.
        expected: Vec<u32>,
    }
    #[derive(Deserialize)]
    struct Buffer {
        words: Vec<u32>,
    }

    let table = shader.with_file_name("runs.json");
    if !table.exists() {
        return Ok(Vec::new());
    }
    let rows: Vec<Row> = serde_json::from_slice(&fs::read(&table)?)?;
    let is_of = |row: &Row, path: &Path| path.file_stem().is_some_and(|name| *name == *row.case);
    let neighbours = fs::read_dir(shader.with_file_name(""))?.map(|it| Ok(it?.path()));
    let neighbours: Vec<_> = neighbours.collect::<Result<_>>()?;
    for row in &rows {
        let has_shader = neighbours.iter().any(|it| is_of(row, it));
        ensure!(has_shader, "runs.json names `{}`, which is gone", row.case);
    }
    let run = |row: Row| {
        let input: Buffers = (0..)
            .zip(row.buffers.into_iter().map(|it| it.words))
            .collect();
        let last = *input.keys().last().context("a run has no buffer")?;
        Ok(Run {
            spec: (row.spec.into_iter().map(|(id, it)| (id, it.to_string()))).collect(),
            input,
            expected: [(last, row.expected)].into(),
        })
    };
    let ours = rows.into_iter().filter(|row| is_of(row, shader));
    ours.map(run).collect()
}
