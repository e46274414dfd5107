//! Running someone's program on one input, so that nothing of it is left afterwards.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, UNIX_EPOCH};

use fewest::Watch;
use process_wrap::std::CommandWrap;
use sysinfo::{ProcessRefreshKind, RefreshKind, System, UpdateKind};

use crate::interrupt::{RUNNING, kill_running, lock};

/// How much of the end of standard error is kept.
const TAIL: usize = 4096;
/// How long the pipes may stay open once the program's process group has been killed.
const PATIENCE: Duration = Duration::from_millis(500);
/// A pipe that is open after this long is held by a process that has left the group.
const CLOSING: Duration = Duration::from_millis(20);
/// A longer time between two looks means that this process was suspended, as by Ctrl-Z. The program
/// may have been waiting for its output to be read, so the rest of that time does not count.
const LONGEST_COUNTED: Duration = Duration::from_millis(100);
/// The variable that marks each process that the program starts, so that it can be found.
const MARK: &str = "FEWEST_STRESS";
/// The least and the most time between two looks at whether the program has ended.
const SHORTEST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(5);

pub enum End {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
    Interrupted,
}

pub struct Run {
    pub end: End,
    pub output: String,
    pub errors: String,
}

pub struct Program<'a> {
    pub words: &'a [OsString],
    time_limit: Duration,
    watch: &'a Watch,
    /// The value of [`MARK`], which no other command has.
    mark: String,
}

/// What a thread has read from a pipe so far.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// It is disconnected once the thread has stopped reading.
    closed: Receiver<()>,
}

impl<'a> Program<'a> {
    pub fn new(words: &'a [OsString], time_limit: Duration, watch: &'a Watch) -> Self {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self { words, time_limit, watch, mark: format!("{}-{now}", std::process::id()) }
    }

    /// Fails if it cannot be started. It is ended once it has printed over `most_output` bytes.
    pub fn run(&self, input: &str, most_output: usize) -> io::Result<Run> {
        // A file, as judges give: some programs ask for its size, and others never read it.
        let mut file = tempfile::tempfile()?;
        file.write_all(input.as_bytes())?;
        file.rewind()?;
        let (stdout, stdout_end) = io::pipe()?;
        let (stderr, stderr_end) = io::pipe()?;
        let output = Capture::start(stdout.take(most_output as u64 + 1), usize::MAX)?;
        let errors = Capture::start(stderr, TAIL)?;
        self.start(file.into(), stdout_end.into(), stderr_end.into())?;
        let end = self.wait(&output, most_output);
        kill_running();
        if !(output.closes_within(CLOSING) && errors.closes_within(CLOSING)) {
            self.kill_marked();
        }
        let [output, errors] = [output, errors].map(Capture::finish);
        let end = if output.len() > most_output { End::Flooded } else { end? };
        let [output, errors] =
            [output, errors].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Run { end, output, errors })
    }

    /// Starts it in a process group or a Windows job, which also holds all that it starts.
    fn start(&self, stdin: Stdio, stdout: Stdio, stderr: Stdio) -> io::Result<()> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(stdin).stdout(stdout).stderr(stderr);
        command.env(MARK, &self.mark);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut running = lock(&RUNNING);
        *running = Some(command.spawn()?);
        Ok(())
    }

    /// Ends the processes that have left the program's group, as `timeout` and `setsid` do. It looks
    /// at every process, which takes too long to do after each run.
    fn kill_marked(&self) {
        let mark = OsString::from(format!("{MARK}={}", self.mark));
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        let Ok(system) = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted))
        else {
            return;
        };
        for process in system.processes().values().filter(|it| it.environ().contains(&mark)) {
            process.kill();
        }
    }

    fn wait(&self, output: &Capture, most_output: usize) -> io::Result<End> {
        let mut running_time = Duration::ZERO;
        let mut pause = SHORTEST_PAUSE;
        loop {
            let last_look = Instant::now();
            // A program mostly ends just after it closes its output.
            if output.closes_within(LONGEST_PAUSE) {
                std::thread::sleep(pause);
                pause = (2 * pause).min(LONGEST_PAUSE);
            }
            let status = match lock(&RUNNING).as_mut() {
                // The verdict is on the program itself, whatever it leaves running.
                Some(group) if !self.watch.is_interrupted() => group.inner_mut().try_wait()?,
                _ => return Ok(End::Interrupted),
            };
            if let Some(status) = status {
                return Ok(End::Exited(status));
            }
            if lock(&output.bytes).len() > most_output {
                return Ok(End::Flooded);
            }
            running_time += last_look.elapsed().min(LONGEST_COUNTED);
            if running_time > self.time_limit {
                return Ok(End::TimedOut);
            }
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        self.kill_marked();
    }
}

impl Capture {
    /// Reads `pipe` on a thread of its own, and keeps its last `kept` bytes.
    fn start(mut pipe: impl Read + Send + 'static, kept: usize) -> io::Result<Self> {
        let (reading, closed) = mpsc::channel();
        let capture = Self { bytes: Arc::default(), closed };
        let shared = capture.bytes.clone();
        std::thread::Builder::new().spawn(move || {
            let _reading = reading;
            let mut chunk = [0; 1 << 14];
            loop {
                match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => return,
                    Ok(count) => {
                        let mut bytes = lock(&shared);
                        bytes.extend_from_slice(&chunk[..count]);
                        let excess = bytes.len().saturating_sub(kept);
                        bytes.drain(..excess);
                    }
                }
            }
        })?;
        Ok(capture)
    }

    fn closes_within(&self, time: Duration) -> bool {
        self.closed.recv_timeout(time) == Err(RecvTimeoutError::Disconnected)
    }

    /// A process that could not be ended may hold the pipe open, so its end is not awaited for long.
    fn finish(self) -> Vec<u8> {
        self.closes_within(PATIENCE);
        std::mem::take(&mut lock(&self.bytes))
    }
}
