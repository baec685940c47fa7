//! The child process's side: takes jobs on standard input and answers on standard output.

use std::io::{stdin, stdout};
use std::sync::mpsc;

use anyhow::Result;

use super::device::Device;
use super::{ROBUST, dispatch, draw, wire};
use crate::tools::Tool;

/// Serves jobs until standard input ends, with the driver that `VK_DRIVER_FILES` names.
pub fn serve() -> Result<()> {
    // Input has a thread of its own, so that a hung driver does not outlive the parent.
    let (sender, jobs) = mpsc::channel();
    std::thread::spawn(move || {
        while wire::receive_job(&mut stdin().lock()).is_ok_and(|job| sender.send(job).is_ok()) {}
        // An ordinary exit would run the driver's exit handlers, which may wait for its threads.
        std::process::abort();
    });

    let device = Tool::VulkanLoader
        .path()
        .and_then(|loader| Device::open(&loader, std::env::var_os(ROBUST).is_some()));
    wire::send_greeting(
        &mut stdout(),
        device.as_ref().err().map(|error| format!("{error:#}")),
    )?;
    let device = device?;
    for job in jobs {
        let reply = match &job.draw {
            Some(images) => draw::run(&device, &job, images),
            None => dispatch::run(&device, &job),
        };
        wire::send_reply(&mut stdout(), &reply)?;
    }
    Ok(())
}
