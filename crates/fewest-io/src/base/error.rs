//! Errors, each with a location, a cause and advice.

use std::{fmt, io};

use fewest::StopReason;

use super::message::{Message, Spelling};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Prints as `file:line: cause`, with the help on a line of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Parts>);

/// The class of an error, which decides the exit status or the exception.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Input,
    Io(io::ErrorKind),
    /// A limit or an interrupt ended the work.
    Stopped(StopReason),
    /// A result failed its proof.
    Unverified,
}

#[derive(Clone, Debug, PartialEq)]
struct Parts {
    /// The file or the option.
    origin: Option<Message>,
    line: Option<usize>,
    cause: Message,
    help: Option<Message>,
    kind: Kind,
}

impl Error {
    pub fn new(cause: impl Into<Message>) -> Self {
        Self::of_kind(Kind::Input, cause)
    }

    fn of_kind(kind: Kind, cause: impl Into<Message>) -> Self {
        Self(Box::new(Parts { origin: None, line: None, cause: cause.into(), help: None, kind }))
    }

    pub fn help(mut self, help: impl Into<Message>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Names the line, counted from 1, unless a location is already known.
    pub fn at(mut self, line: usize) -> Self {
        if self.0.origin.is_none() {
            self.0.line.get_or_insert(line);
        }
        self
    }

    /// Counts its line in a whole file, for an error in a part that starts at the line `first`.
    pub(crate) fn starting_at(mut self, first: usize) -> Self {
        self.0.line = Some(first + self.0.line.map_or(0, |line| line - 1));
        self
    }

    /// Names the file, unless a file or an option is already named.
    pub fn in_file(mut self, name: impl fmt::Display) -> Self {
        self.0.origin.get_or_insert_with(|| printable(&name.to_string()).into());
        self
    }

    /// Names the option, unless a file or an option is already named.
    pub fn in_option(mut self, option: impl Into<Message>) -> Self {
        self.0.origin.get_or_insert(option.into());
        self
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    pub fn because(mut self, context: impl Into<Message>) -> Self {
        self.0.cause = context.into().and(": ").and(self.0.cause);
        self
    }

    pub fn spelled(&self, spelling: Spelling) -> String {
        let Parts { origin, line, cause, help, .. } = &*self.0;
        let origin = origin.as_ref().map(|origin| origin.joined(spelling, ""));
        let mut text = match (origin, line) {
            (Some(origin), Some(line)) => format!("{origin}:{line}: "),
            (Some(origin), None) => format!("{origin}: "),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        text += &cause.spelled(spelling);
        if let Some(help) = help {
            text += "\nhelp: ";
            text += &help.spelled(spelling);
        }
        text
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Spelling::Flags))
    }
}

impl std::error::Error for Error {}

impl From<fewest::Error> for Error {
    fn from(error: fewest::Error) -> Self {
        match error {
            fewest::Error::Stopped(reason) => Self::of_kind(Kind::Stopped(reason), error),
            fewest::Error::Unverified(_) => {
                Self::of_kind(Kind::Unverified, error).because("the result failed its proof")
            }
            fewest::Error::Overflow => Self::new(error).help("use smaller prices or costs"),
            _ => Self::new(error),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let text = error.to_string();
        let cause = text.split(" (os error").next().unwrap_or(&text);
        let kind = match error.kind() {
            io::ErrorKind::FileTooLarge => Kind::Stopped(StopReason::Disk),
            kind => Kind::Io(kind),
        };
        Self::of_kind(kind, cause)
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        io::Error::from(io::ErrorKind::OutOfMemory).into()
    }
}

/// Escapes the control characters of `text`, which a terminal would act on.
pub fn printable(text: &str) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escaped = |c: char| if is_control(c) { c.escape_default().collect() } else { vec![c] };
    text.chars().flat_map(escaped).collect()
}

/// A user's text for a message: quoted, printable and short.
pub fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}
