//! Messages between the parent and the child: a line of JSON, then arrays of words as raw bytes.

use std::io::{BufRead, Write};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Failure, Job, Outcome, Reply, Timing};

fn send(to: &mut impl Write, head: impl Serialize, arrays: &[&Vec<u32>]) -> Result<()> {
    let lengths: Vec<usize> = arrays.iter().map(|array| array.len()).collect();
    writeln!(to, "{}", serde_json::to_string(&(head, lengths))?)?;
    for array in arrays {
        to.write_all(bytemuck::cast_slice(array))?;
    }
    Ok(to.flush()?)
}

fn receive<Head: DeserializeOwned>(from: &mut impl BufRead) -> Result<(Head, Vec<Vec<u32>>)> {
    let mut line = String::new();
    from.read_line(&mut line)?;
    let (head, lengths): (Head, Vec<usize>) = serde_json::from_str(&line)?;
    let mut arrays: Vec<Vec<u32>> = lengths.into_iter().map(|length| vec![0; length]).collect();
    for array in &mut arrays {
        from.read_exact(bytemuck::cast_slice_mut(array))?;
    }
    Ok((head, arrays))
}

/// The child's first message: why it has no device, if it has none.
pub(super) fn send_greeting(to: &mut impl Write, trouble: Option<String>) -> Result<()> {
    send(to, trouble, &[])
}

pub(super) fn receive_greeting(from: &mut impl BufRead) -> Result<()> {
    let (trouble, _): (Option<String>, _) = receive(from).context("it died as it loaded")?;
    trouble.map_or(Ok(()), |trouble| Err(anyhow!(trouble)))
}

pub(super) fn send_job(to: &mut impl Write, job: &Job) -> Result<()> {
    let arrays: Vec<_> = job.buffers.iter().chain([&job.module]).collect();
    send(to, job, &arrays)
}

pub(super) fn receive_job(from: &mut impl BufRead) -> Result<Job> {
    let (job, mut buffers) = receive(from)?;
    let module = buffers.pop().unwrap_or_default();
    Ok(Job {
        module,
        buffers,
        ..job
    })
}

pub(super) fn send_reply(to: &mut impl Write, reply: &Result<Outcome>) -> Result<()> {
    match reply {
        Ok(it) => {
            let head = Ok::<_, String>((it.timing, it.subgroup_size));
            send(to, head, &Vec::from_iter(&it.buffers))
        }
        Err(error) => send(to, Err::<(), _>(format!("{error:#}")), &[]),
    }
}

pub(super) fn receive_reply(from: &mut impl BufRead) -> Result<Reply> {
    let (head, buffers): (Result<(Timing, u32), String>, _) = receive(from)?;
    Ok(head
        .map(|(timing, subgroup_size)| Outcome {
            buffers,
            timing,
            subgroup_size,
        })
        .map_err(Failure::Refused))
}
