//! A scratch folder, and commands run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn program() -> PathBuf {
    std::env::var_os("FEWEST_BINARY").map_or(env!("CARGO_BIN_EXE_fewest").into(), PathBuf::from)
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// A folder that starts with a copy of `examples/`.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        copy_folder(&root().join("examples"), &scratch.path("examples"));
        scratch
    }

    /// A folder with the file `map`, whose rows are separated by `/` in the argument.
    pub fn with_map(rows: &str) -> Self {
        let scratch = Self::new();
        scratch.write("map", rows.replace('/', "\n") + "\n");
        scratch
    }

    /// A folder with the files of `tests/awkward`.
    pub fn awkward() -> Self {
        let scratch = Self::new();
        copy_folder(&root().join("crates/fewest-cli/tests/awkward"), &scratch.path(""));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The command `fewest`, with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(program());
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("XDG_CACHE_HOME", self.path("cache"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, line: &str) -> Running {
        Running(Some(self.command(line).spawn().unwrap()))
    }

    pub fn run(&self, line: &str) -> Ended {
        self.start(line).wait()
    }

    /// Runs a line of `sh` in which `$0` is the command.
    #[cfg(target_os = "linux")]
    pub fn in_shell(&self, line: &str) -> Ended {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).arg(program()).current_dir(self.0.path());
        shell.output().unwrap().into()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn out(&self, line: &str) -> String {
        self.run(line).with_status(0).out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    /// Asserts that a command is refused as bad input, with each of `words` in its message.
    #[track_caller]
    pub fn refuses(&self, line: &str, words: &[&str]) {
        let ended = self.run(line).with_status(2).telling(words);
        assert_eq!(ended.out, "", "{line}");
    }
}

/// A process that does not outlive its test.
pub struct Running(Option<Child>);

impl Running {
    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn wait(mut self) -> Ended {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    #[cfg(unix)]
    pub fn signal(&mut self, name: &str) {
        let line = format!("kill -s {name} {}", self.child().id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// Waits for something that another process is about to do.
#[track_caller]
#[cfg(unix)]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !has_happened() {
        assert!(started.elapsed().as_secs() < 120, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ended {
    #[track_caller]
    pub fn with_status(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:?}");
        self
    }

    #[track_caller]
    pub fn telling(self, words: &[&str]) -> Self {
        assert!(words.iter().all(|word| self.err.contains(word)), "{words:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect(&self.err)
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Spaces that are dense, sparse, made of independent parts, wide, and full of one-way moves.
pub const SPACES: [&str; 6] = [
    "examples/pancake.few --set n=8",
    "examples/hanoi.few --set discs=7",
    "examples/sliding-tiles.few --set height=2 --set width=4",
    "examples/dslr.few",
    "examples/pocket-cube.few --set turns=[2]",
    "wide.few",
];

impl Scratch {
    /// A folder with the files that [`SPACES`] names.
    pub fn with_spaces() -> Self {
        let scratch = Self::new();
        scratch.write(
            "wide.few",
            "state a: [0..1000000000; 4]\n\
             move up(i in 0..4) { require a[i] < 14000000\n a[i] += 1000003 }\n\
             move shift { a = [a[1], a[2], a[3], 0] }\n\
             goal a == [1000003, 0, 3000009, 2000006]\n",
        );
        scratch
    }
}
