//! The supervisor process, which runs each job that it is sent within the job's limits.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use fewest_app::contest::Exit;

use crate::process::{self, Process};
use crate::protocol::{ERRORS, INPUT, Job, OUTPUT, Reply, TEMPORARY, WORK, encode_reply};
use crate::usage::Descendants;

/// A running program is sampled this often.
const INTERVAL: Duration = Duration::from_millis(15);
/// A longer gap between two samples means that the machine was busy or suspended.
const MAX_COUNTED_GAP: Duration = Duration::from_millis(100);
/// A program may wait for this long beyond twice its time limit. Waiting for a core does not count.
const SLEEP_ALLOWANCE: Duration = Duration::from_secs(1);
const MAX_PROCESSES: usize = 64;
/// Only the end of standard error is read, so the file is emptied once it has this many bytes.
const MAX_ERROR_BYTES: u64 = 1 << 24;

struct Supervisor<'a> {
    folder: &'a Path,
    /// The program's standard input, output and error.
    streams: [File; 3],
    descendants: Descendants,
}

/// Runs the jobs on standard input until that ends, and then removes what they have left in `folder`.
pub fn supervise(folder: &Path) -> io::Result<()> {
    process::become_supervisor();
    // Nothing is run or removed in a folder that was not made for this.
    let append = |name| File::options().append(true).open(folder.join(name));
    let streams = [File::open(folder.join(INPUT))?, append(OUTPUT)?, append(ERRORS)?];
    let mut supervisor = Supervisor { folder, streams, descendants: Descendants::default() };
    let served = io::stdin().lines().try_for_each(|line| {
        let reply = supervisor.run(&Job::decode(&line?)?)?;
        writeln!(io::stdout(), "{}", encode_reply(reply)?)
    });
    drop(supervisor);
    for name in [WORK, TEMPORARY] {
        fs::remove_dir_all(folder.join(name))?;
    }
    for name in [INPUT, OUTPUT, ERRORS] {
        fs::remove_file(folder.join(name))?;
    }
    fs::remove_dir(folder).and(served)
}

impl Supervisor<'_> {
    fn run(&mut self, job: &Job) -> io::Result<Reply> {
        self.empty(OUTPUT)?;
        self.empty(ERRORS)?;
        let [input, output, errors] = &mut self.streams;
        input.rewind()?;
        let (program, arguments) = job.words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .stdin(input.try_clone()?)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        if job.is_in_work {
            command.current_dir(self.folder.join(WORK)).env("TMPDIR", self.folder.join(TEMPORARY));
        }
        let mut process = match Process::start(command, job.stack) {
            Ok(process) => process,
            Err(error) => return Ok(Err(error.raw_os_error().ok_or(error)?)),
        };
        let mut sampled = (Duration::ZERO, 0);
        let ended_for = self.watch(&mut process, job, &mut sampled);
        let (status, time, memory) = process.finish(&mut self.descendants)?;
        let (time, memory) = (time.max(sampled.0), memory.max(sampled.1));
        let exit = match ended_for?.or(self.excess(job, time, memory)?) {
            Some(exit) => exit,
            None if status.success() => Exit::Success,
            None => Exit::Crash(status.to_string()),
        };
        Ok(Ok((exit, time, memory)))
    }

    /// Waits until the program ends, or returns why it must. `sampled` gets its time and peak memory.
    fn watch(
        &mut self,
        process: &mut Process,
        job: &Job,
        sampled: &mut (Duration, u64),
    ) -> io::Result<Option<Exit>> {
        self.descendants.reset();
        let (mut asleep, mut last_sample) = (Duration::ZERO, Instant::now());
        while !process.ends_within(INTERVAL) {
            // This fails once `fewest` has gone or has lost interest, which ends the run.
            writeln!(io::stdout())?;
            let usage = self.descendants.sample();
            *sampled = (usage.time, usage.memory.max(sampled.1));
            let gap = std::mem::replace(&mut last_sample, Instant::now()).elapsed();
            if !usage.is_runnable {
                asleep += gap.min(MAX_COUNTED_GAP);
            }
            if usage.processes > MAX_PROCESSES {
                return Ok(Some(Exit::Crash(format!("over {MAX_PROCESSES} processes at once"))));
            }
            if asleep > job.time.saturating_mul(2).saturating_add(SLEEP_ALLOWANCE) {
                return Ok(Some(Exit::Asleep));
            }
            if let Some(exit) = self.excess(job, usage.time, usage.memory)? {
                return Ok(Some(exit));
            }
            if self.streams[2].metadata()?.len() > MAX_ERROR_BYTES {
                self.empty(ERRORS)?;
            }
        }
        Ok(None)
    }

    /// Windows does not let a file be shortened through a handle that appends.
    fn empty(&self, name: &str) -> io::Result<()> {
        File::options().write(true).truncate(true).open(self.folder.join(name)).map(drop)
    }

    /// The limit that the program is over, if any.
    fn excess(&self, job: &Job, time: Duration, memory: u64) -> io::Result<Option<Exit>> {
        Ok(if self.streams[1].metadata()?.len() > job.max_output {
            Some(Exit::TooMuchOutput)
        } else if memory > job.memory {
            Some(Exit::TooMuchMemory)
        } else {
            (time > job.time).then_some(Exit::TooSlow)
        })
    }
}
