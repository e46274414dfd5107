//! The languages, with their commands and the allowances that the Baekjoon Online Judge gives them.

use std::path::Path;
use std::time::Duration;

use fewest::rules::judging::StatementLimits;

pub struct Language {
    pub name: &'static str,
    /// The first is the one that its tools get.
    pub extensions: &'static [&'static str],
    /// The commands, with the placeholders of `solution.rs`.
    pub compile: &'static str,
    pub run: &'static str,
    /// The names of its interpreters, by which a command's language is known.
    interpreters: &'static [&'static str],
    /// The options of its interpreter that size its memory.
    pub memory_options: &'static str,
    /// The MiB that its runtime needs beside the heap.
    pub overhead: u64,
    /// What to install to get its tools.
    pub tools: &'static str,
    /// Each limit is multiplied by the first number. The second, in seconds or MiB, is then added.
    time: (u32, u64),
    memory: (u64, u64),
}

const NATIVE: Language = Language {
    name: "",
    extensions: &[],
    compile: "",
    run: "{program}",
    interpreters: &[],
    memory_options: "",
    overhead: 0,
    tools: "",
    time: (1, 0),
    memory: (1, 0),
};

const JAVA: Language = Language {
    name: "Java",
    extensions: &["java"],
    compile: "javac -J-XX:-UsePerfData -encoding UTF-8 -d . {source}",
    run: "java -Dfile.encoding=UTF-8 -Djava.io.tmpdir={temporary} -DONLINE_JUDGE=1 -cp . {class}",
    interpreters: &["java"],
    // A small young generation leaves most of the heap for large arrays.
    memory_options: "-XX:+UseSerialGC -XX:-UsePerfData -Xms{heap}m -Xmx{heap}m -Xmn{young}m -Xss{stack}k",
    overhead: 64,
    tools: "a JDK, such as Debian's default-jdk",
    time: (2, 1),
    memory: (2, 16),
};

pub const LANGUAGES: [Language; 8] = [
    Language {
        name: "C",
        extensions: &["c"],
        compile: "gcc -O2 -std=gnu11 -DONLINE_JUDGE -iquote {origin} -o {program} {source} -lm",
        tools: "gcc",
        ..NATIVE
    },
    Language {
        name: "C++",
        extensions: &["cpp", "cc", "cxx", "c++", "C"],
        compile: "g++ -O2 -std=gnu++20 -DONLINE_JUDGE -iquote {origin} -o {program} {source}",
        tools: "g++",
        ..NATIVE
    },
    JAVA,
    Language {
        name: "Kotlin",
        extensions: &["kt"],
        compile: "kotlinc -J-XX:-UsePerfData -include-runtime -d program.jar {source}",
        run: "java -Dfile.encoding=UTF-8 -Djava.io.tmpdir={temporary} -DONLINE_JUDGE=1 -jar program.jar",
        interpreters: &[],
        tools: "the Kotlin compiler and a JDK",
        ..JAVA
    },
    Language {
        name: "Python",
        extensions: &["py"],
        // On Windows, `python3` only opens the store.
        compile: if cfg!(windows) {
            "python -m py_compile {source}"
        } else {
            "python3 -m py_compile {source}"
        },
        run: if cfg!(windows) { "python {source}" } else { "python3 {source}" },
        interpreters: &["python", "pypy"],
        tools: "Python 3",
        time: (3, 2),
        memory: (2, 32),
        ..NATIVE
    },
    Language {
        name: "Rust",
        extensions: &["rs"],
        compile: "rustc -O --edition 2021 -A warnings -o {program} {source}",
        tools: "Rust, with rustup",
        ..NATIVE
    },
    Language {
        name: "Go",
        extensions: &["go"],
        compile: "go build -o {program} {source}",
        tools: "Go, such as Debian's golang-go",
        time: (1, 2),
        memory: (1, 512),
        ..NATIVE
    },
    Language {
        name: "JavaScript",
        extensions: &["js"],
        compile: "node --check {source}",
        run: "node {source}",
        interpreters: &["node"],
        memory_options: "--single-threaded-gc --max-old-space-size={heap} --stack-size={stack}",
        overhead: 96,
        tools: "Node.js",
        time: (3, 2),
        memory: (2, 0),
    },
];

/// What the runtimes print when they get no more memory.
pub const OUT_OF_MEMORY: [&str; 5] = [
    "MemoryError",
    "std::bad_alloc",
    "heap out of memory",
    "memory allocation of",
    "runtime: out of memory",
];

impl Language {
    pub fn of_file(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?;
        let with = |extension: &str| LANGUAGES.iter().find(|it| it.extensions.contains(&extension));
        with(extension).or_else(|| with(&extension.to_lowercase()))
    }

    /// The language of a command that begins with `program`, such as `python3` or `./mine.py`.
    pub fn of_command(program: &Path) -> Option<&'static Self> {
        let name = program
            .file_stem()?
            .to_str()?
            .trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let script = Self::of_file(program).filter(|language| !language.interpreters.is_empty());
        LANGUAGES.iter().find(|language| language.interpreters.contains(&name)).or(script)
    }

    /// A statement's limits, with this language's allowance.
    pub fn allow(&self, limits: StatementLimits) -> StatementLimits {
        StatementLimits {
            time: limits.time * self.time.0 + Duration::from_secs(self.time.1),
            memory: limits.memory.saturating_mul(self.memory.0).saturating_add(self.memory.1 << 20),
        }
    }
}
