//! A file, or standard input.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use crate::{Error, Result, text};

/// How much is read ahead to tell what a file is.
const HEAD: u64 = 4096;

/// Something to read, of which the first bytes are known.
pub struct Input {
    name: String,
    path: Option<PathBuf>,
    /// The whole length, if it is a plain file.
    size: Option<u64>,
    head: Vec<u8>,
    rest: Box<dyn Read>,
}

impl Input {
    /// Opens `path`; `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("standard input".into(), None, None, Box::new(io::stdin()));
        }
        let name = path.display().to_string();
        let file = File::open(path)
            .map_err(|e| Error::from(e).because("cannot be read").in_file(&name))?;
        let size = file.metadata().ok().filter(|meta| meta.is_file()).map(|meta| meta.len());
        Self::new(name, Some(path.into()), size, Box::new(file))
    }

    /// Bytes that are already in memory, under a name for messages.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self {
            name: name.into(),
            path: None,
            size: Some(bytes.len() as u64),
            head: bytes,
            rest: Box::new(io::empty()),
        }
    }

    fn new(
        name: String,
        path: Option<PathBuf>,
        size: Option<u64>,
        mut rest: Box<dyn Read>,
    ) -> Result<Self> {
        let mut head = Vec::new();
        match rest.by_ref().take(HEAD).read_to_end(&mut head) {
            // A terminal would wait for more if it were asked again.
            Ok(len) if (len as u64) < HEAD => {
                Ok(Self { name, path, size, head, rest: Box::new(io::empty()) })
            }
            Ok(_) => Ok(Self { name, path, size, head, rest }),
            Err(error) => Err(Error::from(error).because("cannot be read").in_file(name)),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn head(&self) -> &[u8] {
        &self.head[..self.head.len().min(HEAD as usize)]
    }

    pub(crate) fn size(&self) -> Option<u64> {
        self.size
    }

    pub(crate) fn into_reader(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    /// All the bytes, unless there are more than `limit`.
    pub(crate) fn into_bytes(self, limit: u64) -> Result<Vec<u8>> {
        let too_long = || Error::new(format!("the file is over the limit of {} MiB", limit >> 20));
        let Self { size, head: mut bytes, rest, .. } = self;
        if size.is_some_and(|size| size > limit) {
            return Err(too_long());
        }
        bytes.try_reserve_exact((size.unwrap_or(0) as usize + 1).saturating_sub(bytes.len()))?;
        rest.take(limit).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit { Err(too_long()) } else { Ok(bytes) }
    }

    /// The whole text, decoded, with `\n` between lines.
    pub fn into_text(self) -> Result<String> {
        self.into_short_text(u64::MAX)
    }

    /// As [`into_text`](Self::into_text), refusing a file of more than `limit` bytes.
    pub fn into_short_text(self, limit: u64) -> Result<String> {
        let name = self.name.clone();
        let encoding = text::Encoding::of(self.head());
        encoding
            .and_then(|encoding| encoding.decode(self.into_bytes(limit)?))
            .map_err(|e| e.in_file(name))
    }

    /// Decodes the text and reads it with `parse`, whose errors get this file's name.
    pub fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let name = self.name.clone();
        parse(&self.into_text()?).map_err(|error| error.in_file(name))
    }
}
