//! Runs compute and fragment modules on a software Vulkan driver.
//!
//! Drivers crash and hang on valid modules, so the driver lives in a child process: this same
//! program, as `xtask driver-worker`. One child takes many jobs, since loading a driver
//! costs far more than a small job. After any failure the next job gets a new child.
//!
//! ```no_run
//! use xtask::driver::{Driver, Job, Kind};
//!
//! # let module = Vec::new();
//! let mut driver = Driver::new(Kind::Lavapipe);
//! match driver.run(&Job::over_64_words(&module))? {
//!     Ok(outcome) => println!("{:?}", outcome.buffers[0]),
//!     Err(failure) => println!("{failure}"),
//! }
//! # anyhow::Ok(())
//! ```

mod device;
mod dispatch;
mod draw;
mod memory;
mod resources;
mod slot;
mod wire;
mod worker;

use std::io::{BufReader, BufWriter};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use ir_core::{Capability, Module};
use serde::{Deserialize, Serialize};

use crate::tools::Tool;

pub use slot::Slot;
pub(crate) use slot::Texture;
pub use worker::serve;

/// A software Vulkan driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Kind {
    /// Mesa's.
    Lavapipe,
    /// Chromium's.
    #[value(name = "swiftshader")]
    SwiftShader,
}

impl Kind {
    /// Every driver.
    pub const ALL: [Self; 2] = [Self::Lavapipe, Self::SwiftShader];

    /// The name that its makers use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lavapipe => "lavapipe",
            Self::SwiftShader => "SwiftShader",
        }
    }

    pub(crate) fn manifest(self) -> Tool {
        match self {
            Self::Lavapipe => Tool::Lavapipe,
            Self::SwiftShader => Tool::SwiftShader,
        }
    }
}

/// Whether SwiftShader has the module's types. It does not refuse others: it gives wrong numbers.
pub fn swiftshader_can_run(module: &Module) -> bool {
    let mut numbers = module.all_types().filter_map(|it| module.numeric(it));
    let pointers = [
        Capability::VariablePointers,
        Capability::VariablePointersStorageBuffer,
    ];
    numbers.all(|it| matches!(it.scalar.width, 1 | 32))
        && !pointers.iter().any(|it| module.capabilities().contains(it))
}

/// A child is replaced after this many jobs, since a driver may keep memory for each.
const JOBS_PER_CHILD: u32 = 500;

/// Lavapipe crashes once in a long while as it loads, which says nothing about any module.
const TRIES_TO_START: u32 = 3;

/// The variable that asks a child for bounds checks.
const ROBUST: &str = "SHIR_ROBUST_DRIVER";

/// One dispatch of a module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// SPIR-V words.
    #[serde(skip)]
    pub module: Vec<u32>,
    /// The name of the entry point.
    pub entry_point: String,
    /// How many workgroups to run.
    pub groups: [u32; 3],
    /// The words of each resource.
    #[serde(skip)]
    pub buffers: Vec<Vec<u32>>,
    /// How each of the buffers is bound. One with no slot is a storage buffer in set 0, at the
    /// binding of its index.
    pub slots: Vec<Slot>,
    /// A multiple of four bytes.
    pub push_constants: Vec<u8>,
    /// How many more times to dispatch for [`Timing::dispatch`], each from the same buffers.
    pub repeats: u32,
    /// For the whole job, repeats included.
    pub time_limit: Duration,
    /// Makes it a draw of a fragment module.
    pub draw: Option<Draw>,
}

/// What a draw needs beside its fragment shader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draw {
    /// One for each output, by location. They are of one size.
    pub(crate) targets: Vec<Texture>,
    pub(crate) vertex_module: Vec<u32>,
    pub(crate) clock: Clock,
}

/// What a draw is timed by.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Clock {
    /// The time that passes.
    Wall,
    /// The processor time of all threads, which other programs disturb less.
    Processor,
}

impl Clock {
    /// How long some work takes.
    pub(crate) fn time<T>(self, work: impl FnOnce() -> Result<T>) -> Result<Duration> {
        let (wall, processor) = (Instant::now(), ProcessTime::now());
        work()?;
        Ok(match self {
            Self::Wall => wall.elapsed(),
            Self::Processor => processor.elapsed(),
        })
    }
}

impl Job {
    /// The interface of the control-flow cases and of generated programs: one workgroup over 64
    /// words that hold 0 to 63.
    pub fn over_64_words(module: &[u32]) -> Self {
        Self {
            module: module.to_vec(),
            groups: [1, 1, 1],
            buffers: vec![(0..64).collect()],
            entry_point: "main".into(),
            slots: Vec::new(),
            push_constants: Vec::new(),
            repeats: 0,
            time_limit: Duration::from_secs(20),
            draw: None,
        }
    }
}

/// What a job left behind.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The buffers after one dispatch.
    pub buffers: Vec<Vec<u32>>,
    /// How long it took.
    pub timing: Timing,
    /// How many invocations the driver puts in a subgroup.
    pub subgroup_size: u32,
}

/// Neither time includes starting the driver or filling the buffers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    /// From the module's words to the end of the first dispatch.
    pub first_result: Duration,
    /// The fastest dispatch, from submission until the queue is idle.
    pub dispatch: Duration,
}

/// How a driver failed on one job.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// A Vulkan call gave an error.
    #[error("the driver refused the module: {0}")]
    Refused(String),
    /// The child process died.
    #[error("the driver crashed")]
    Crashed,
    /// No answer came within [`Job::time_limit`].
    #[error("the driver passed the time limit")]
    TimedOut,
}

type Reply = Result<Outcome, Failure>;

/// A driver that takes one job at a time. Make one for each thread.
pub struct Driver {
    kind: Kind,
    settings: Vec<(String, String)>,
    child: Option<Worker>,
}

impl Driver {
    /// The child process starts with the first job.
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            settings: Vec::new(),
            child: None,
        }
    }

    /// Which driver this is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Sets an environment variable for the driver, such as `LP_NATIVE_VECTOR_WIDTH`.
    pub fn with_setting(mut self, name: &str, value: &str) -> Self {
        self.settings.push((name.to_owned(), value.to_owned()));
        self.child = None;
        self
    }

    /// Has the driver check the bounds of buffers and images, as the executor does.
    pub fn with_bounds_checks(self) -> Self {
        self.with_setting(ROBUST, "1")
    }

    /// The outer error says that the driver cannot be started, the inner that it failed on this job.
    pub fn run(&mut self, job: &Job) -> Result<Result<Outcome, Failure>> {
        let mut child = match self.child.take() {
            Some(child) => child,
            None => self
                .start()
                .with_context(|| format!("cannot start {}", self.kind.name()))?,
        };
        let reply = child.run(job);
        if reply.is_ok() && child.jobs < JOBS_PER_CHILD {
            self.child = Some(child);
        }
        Ok(reply)
    }

    fn start(&self) -> Result<Worker> {
        for _ in 1..TRIES_TO_START {
            match self.try_to_start() {
                Ok(worker) => return Ok(worker),
                Err(error) => eprintln!("starting {} again: {error:#}", self.kind.name()),
            }
        }
        self.try_to_start()
    }

    fn try_to_start(&self) -> Result<Worker> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg("driver-worker")
            .env("VK_DRIVER_FILES", self.kind.manifest().path()?)
            .env("VK_LOADER_LAYERS_DISABLE", "~all~")
            // A cached pipeline would make the time to the first result a lie.
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .envs(self.settings.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let input = BufWriter::new(process.stdin.take().context("no pipe to the child")?);
        let mut output = BufReader::new(process.stdout.take().context("no pipe from the child")?);
        let (sender, replies) = mpsc::channel();
        let worker = Worker {
            process,
            input,
            replies,
            jobs: 0,
        };
        wire::receive_greeting(&mut output)?;
        std::thread::spawn(move || {
            while wire::receive_reply(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        });
        Ok(worker)
    }
}

struct Worker {
    process: Child,
    input: BufWriter<ChildStdin>,
    replies: Receiver<Reply>,
    jobs: u32,
}

impl Worker {
    fn run(&mut self, job: &Job) -> Reply {
        self.jobs += 1;
        wire::send_job(&mut self.input, job).map_err(|_| Failure::Crashed)?;
        match self.replies.recv_timeout(job.time_limit) {
            Ok(reply) => reply,
            Err(RecvTimeoutError::Timeout) => Err(Failure::TimedOut),
            Err(RecvTimeoutError::Disconnected) => Err(Failure::Crashed),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Either call fails only when the child has gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
