//! Whole processes, run in a scratch folder that holds the example rules.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub struct Folder(tempfile::TempDir);

/// A process that writes to files in the folder.
pub struct Running(Child, PathBuf);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        for entry in
            fs::read_dir(examples).unwrap().flatten().filter(|entry| entry.path().is_file())
        {
            fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Starts `fewest …`, `baseline …` or `./plain`, which reads the file `input` if there is one.
    pub fn start(&self, line: &str, output: &str) -> Running {
        let (this, mut words) =
            (std::env::current_exe().unwrap(), line.split_whitespace().peekable());
        let program = match words.next_if(|&word| word == "fewest" || word == "./plain") {
            Some("./plain") => self.path("plain"),
            Some(name) => this.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX)),
            None => this,
        };
        // Truncating a file can wait for the disk; removing it does not.
        let create = |path: &Path| {
            let _ = fs::remove_file(path);
            File::create(path).unwrap()
        };
        let (input, errors) = (
            File::open(self.path("input")).map_or(Stdio::null(), Stdio::from),
            self.path(&format!("{output}.err")),
        );
        let mut command = Command::new(program);
        command
            .args(words)
            .current_dir(self.0.path())
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("XDG_CACHE_HOME", self.path("cache"))
            .stdin(input)
            .stdout(create(&self.path(output)))
            .stderr(create(&errors));
        Running(command.spawn().expect("`cargo build --release` has built `fewest`"), errors)
    }

    /// Compiles the tests' plain C++ solution of a built-in problem, as `./plain`.
    pub fn compile_plain(&self, problem: &str) {
        let name = format!("../../python/tests/plain/{}.cpp", problem.replace('/', "-"));
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        let mut command = Command::new("g++");
        command.args(["-O2", "-std=c++17", "-o"]).args([self.path("plain"), source]);
        assert!(command.status().expect("g++ is installed").success());
    }

    pub fn run(&self, line: &str, output: &str) {
        self.start(line, output).wait();
    }
}

impl Running {
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    /// Waits, and returns the seconds of CPU time that it took and its peak memory in MB.
    pub fn usage(self) -> (f64, f64) {
        let mut status = 0;
        // SAFETY: zeros are a valid `rusage`, and `wait4` writes only to the two variables.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::wait4(self.id() as libc::pid_t, &raw mut status, 0, &raw mut usage);
            usage
        };
        assert_eq!(status, 0, "{}", fs::read_to_string(&self.1).unwrap());
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let bytes_each = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
        (
            seconds(usage.ru_utime) + seconds(usage.ru_stime),
            usage.ru_maxrss as f64 * bytes_each / 1e6,
        )
    }

    /// As [`wait`](Self::wait), for a search that may stop at a limit.
    pub fn wait_for_stop(mut self) {
        let status = self.0.wait().unwrap().code();
        assert!(matches!(status, Some(0 | 3)), "{}", fs::read_to_string(&self.1).unwrap());
    }

    pub fn wait(mut self) {
        assert!(self.0.wait().unwrap().success(), "{}", fs::read_to_string(&self.1).unwrap());
    }
}
