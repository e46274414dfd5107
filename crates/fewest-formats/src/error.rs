//! A complaint about input: where, why, and what to do.

use std::fmt;

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

/// Prints as `file:line: cause`, with the cure on a line of its own.
#[derive(Debug)]
pub struct Error(Box<Parts>);

#[derive(Debug, Default)]
struct Parts {
    file: Option<String>,
    line: Option<usize>,
    cause: String,
    cure: Option<String>,
    io: Option<std::io::ErrorKind>,
}

impl Error {
    /// An error with a cause and, so far, no place.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Parts { cause: cause.to_string(), ..Parts::default() }))
    }

    /// Says what to do about it.
    pub fn cure(mut self, cure: impl fmt::Display) -> Self {
        self.0.cure = Some(cure.to_string());
        self
    }

    /// Names the line, counted from 1, unless the place is already known.
    pub fn at(mut self, line: usize) -> Self {
        if self.0.file.is_none() {
            self.0.line.get_or_insert(line);
        }
        self
    }

    /// Names the file or the option, unless one is already named.
    pub fn in_file(mut self, name: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| printable(&name.to_string()));
        self
    }

    /// The kind of failure, if the operating system reported it.
    pub fn io_kind(&self) -> Option<std::io::ErrorKind> {
        self.0.io
    }

    /// Puts `context` before the cause.
    pub fn because(mut self, context: impl fmt::Display) -> Self {
        self.0.cause = format!("{context}: {}", self.0.cause);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { file, line, cause, cure, .. } = &*self.0;
        match (file, line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: {cause}")?,
            (Some(file), None) => write!(f, "{file}: {cause}")?,
            (None, Some(line)) => write!(f, "line {line}: {cause}")?,
            (None, None) => f.write_str(cause)?,
        }
        cure.iter().try_for_each(|cure| write!(f, "\nhelp: {cure}"))
    }
}

impl std::error::Error for Error {}

impl From<fewest::Error> for Error {
    fn from(error: fewest::Error) -> Self {
        Self::new(error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let text = error.to_string();
        let mut new = Self::new(text.split(" (os error").next().unwrap_or(&text));
        new.0.io = Some(error.kind());
        new
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        std::io::Error::from(std::io::ErrorKind::OutOfMemory).into()
    }
}

/// `text` with the characters that would steer a terminal written as escapes.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .flat_map(|c| if steers(c) { c.escape_default().collect() } else { vec![c] })
        .collect()
}

/// A user's text for a message: quoted, printable and short.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}
