//! Running someone's program on one input, so that nothing of it is left afterwards.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fewest::Watch;
use process_wrap::std::CommandWrap;

use crate::interrupt::{RUNNING, kill_running, lock};

/// How much of the end of standard error is kept.
const TAIL: usize = 4096;
/// How long the pipes may stay open once the program's process group has been killed.
const PATIENCE: Duration = Duration::from_millis(500);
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
    pub time_limit: Duration,
    pub watch: &'a Watch,
}

/// What a thread has read from a pipe so far.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// It is disconnected once the thread has stopped reading.
    closed: Receiver<()>,
}

impl Program<'_> {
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
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut running = lock(&RUNNING);
        *running = Some(command.spawn()?);
        Ok(())
    }

    fn wait(&self, output: &Capture, most_output: usize) -> io::Result<End> {
        let started = Instant::now();
        let mut pause = SHORTEST_PAUSE;
        loop {
            // A program mostly ends just after it closes its output.
            if output.closed.recv_timeout(LONGEST_PAUSE) == Err(RecvTimeoutError::Disconnected) {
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
            if started.elapsed() > self.time_limit {
                return Ok(End::TimedOut);
            }
        }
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

    /// A process that has left the group may hold the pipe open, so its end is not awaited for long.
    fn finish(self) -> Vec<u8> {
        let _ = self.closed.recv_timeout(PATIENCE);
        std::mem::take(&mut lock(&self.bytes))
    }
}
