//! The Node.js processes that hold Dawn.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Buffers, Overrides};
use crate::driver::Kind;
use crate::tools::Tool;

pub(super) const SCRIPT: &str = concat!(
    include_str!("job.mjs"),
    include_str!("pipelines.mjs"),
    include_str!("report.mjs"),
    include_str!("scene.mjs"),
    include_str!("worker.mjs")
);

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A process is replaced after this many jobs: JavaScript's collector does not see Dawn's memory.
const JOBS_PER_PROCESS: u32 = 1000;

/// The buffers after a run, or Dawn's complaint.
type Answer = Result<Buffers, String>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Death {
    #[error("Dawn crashed")]
    Crashed,
    #[error("Dawn passed the time limit")]
    TimedOut,
}

thread_local! {
    static IDLE: RefCell<BTreeMap<Option<Kind>, Worker>> = RefCell::default();
}

/// Makes the pipelines of `code`, and runs it if there are buffers, which needs a driver.
pub(super) fn ask(
    driver: Option<Kind>,
    code: &str,
    overrides: &Overrides,
    buffers: Option<&Buffers>,
) -> Result<Result<Answer, Death>> {
    let request = json!({ "code": code, "overrides": overrides, "buffers": buffers });
    send(driver, &request, buffers.is_some())
}

pub(super) fn send(
    driver: Option<Kind>,
    request: &Value,
    runs: bool,
) -> Result<Result<Answer, Death>> {
    let mut worker = match IDLE.with_borrow_mut(|idle| idle.remove(&driver)) {
        Some(worker) => worker,
        None => Worker::start(driver).context("cannot start Dawn under `node`")?,
    };
    worker.jobs += 1;
    let sent = worker.input.write_all(format!("{request}\n").as_bytes());
    let answer = sent.map_or(Err(Death::Crashed), |()| worker.receive());
    // A failed run may have lost the device.
    let is_sound = matches!((&answer, runs), (Ok(Ok(_)), _) | (Ok(_), false));
    if is_sound && worker.jobs < JOBS_PER_PROCESS {
        IDLE.with_borrow_mut(|idle| idle.insert(driver, worker));
    }
    Ok(answer)
}

struct Worker {
    process: Child,
    input: ChildStdin,
    answers: Receiver<Answer>,
    jobs: u32,
}

impl Worker {
    fn start(driver: Option<Kind>) -> Result<Self> {
        let mut command = Command::new("node");
        command.args(["--input-type=module", "--eval", SCRIPT]);
        command.arg(Tool::Dawn.path()?);
        match driver {
            None => command.arg("backend=null"),
            Some(driver) => command
                .arg("backend=vulkan")
                .env("VK_DRIVER_FILES", driver.manifest().path()?)
                .env("VK_LOADER_LAYERS_DISABLE", "~all~")
                .env("MESA_SHADER_CACHE_DISABLE", "true")
                .env(
                    "LD_LIBRARY_PATH",
                    Tool::VulkanLoader.path()?.with_file_name(""),
                ),
        };
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let input = process.stdin.take().context("no pipe to the child")?;
        let output = process.stdout.take().context("no pipe from the child")?;
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_str(line.strip_prefix("reply:")?).ok())
                .try_for_each(|answer| sender.send(answer))
        });
        let worker = Self {
            process,
            input,
            answers,
            jobs: 0,
        };
        // The first answer says that there is a device.
        worker.receive()?.map_err(anyhow::Error::msg)?;
        Ok(worker)
    }

    fn receive(&self) -> Result<Answer, Death> {
        let answer = self.answers.recv_timeout(TIME_LIMIT);
        answer.map_err(|error| match error {
            RecvTimeoutError::Timeout => Death::TimedOut,
            RecvTimeoutError::Disconnected => Death::Crashed,
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Either call fails only when the child has gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
