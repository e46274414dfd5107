//! A file, or standard input.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use super::magic;
use crate::text::{Encoding, UNDECODED, name_the_encoding};
use crate::{Error, Result, fallible};

/// The number of bytes that are read ahead to recognise a file.
const HEAD_BYTES: u64 = 4096;

const GZIP: &[u8] = &[0x1f, 0x8b];

/// An open input whose first bytes have been read ahead.
pub struct Input {
    name: String,
    pub(crate) path: Option<PathBuf>,
    /// The whole length, if it is a plain file.
    size: Option<u64>,
    head: Vec<u8>,
    rest: Box<dyn Read>,
    pub(crate) encoding: Encoding,
}

/// Decoded text without the Ctrl-Z that DOS ends a file with. It fails if the text is binary.
fn content(text: &str) -> Result<&str> {
    magic::refuse_binary(text)?;
    Ok(text.trim_end_matches('\x1a'))
}

impl Input {
    /// Opens `path`, or standard input for `-`. A gzip stream is decompressed.
    pub fn open(path: &Path) -> Result<Self> {
        if path.as_os_str().is_empty() {
            return Err(Error::new("a file's name is empty")
                .help("write the name, with no space after an `@`"));
        }
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let unreadable = |error| Error::from(error).because("cannot be read").in_file(&name);
        let mut input = Self { size: None, ..Self::from_bytes(&name, []) };
        if is_stdin {
            input.rest = Box::new(io::stdin());
        } else {
            let file = File::open(path).map_err(unreadable)?;
            input.path = Some(path.into());
            input.size = file.metadata().ok().filter(|meta| meta.is_file()).map(|meta| meta.len());
            input.rest = Box::new(file);
        }
        input.read_head().map_err(unreadable)?;
        if input.head.starts_with(GZIP) {
            let packed = Cursor::new(std::mem::take(&mut input.head)).chain(input.rest);
            input.rest = Box::new(MultiGzDecoder::new(packed));
            input.size = None;
            let damaged = |error| Error::new(error).because("cannot be unpacked").in_file(&name);
            input.read_head().map_err(damaged)?;
        }
        Ok(input)
    }

    fn read_head(&mut self) -> io::Result<()> {
        self.rest.by_ref().take(HEAD_BYTES).read_to_end(&mut self.head)?;
        // A terminal would wait for more if it were asked again.
        if (self.head.len() as u64) < HEAD_BYTES {
            self.rest = Box::new(io::empty());
        }
        Ok(())
    }

    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let head = bytes.into();
        let size = Some(head.len() as u64);
        let rest = Box::new(io::empty());
        Self { name: name.into(), path: None, size, head, rest, encoding: Encoding::default() }
    }

    pub fn with_encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its path without a final `.gz`.
    pub(crate) fn unpacked_path(&self) -> Option<PathBuf> {
        let path = self.path.as_ref()?;
        let is_packed = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
        Some(if is_packed { path.with_extension("") } else { path.into() })
    }

    pub(crate) fn head(&self) -> &[u8] {
        &self.head[..self.head.len().min(HEAD_BYTES as usize)]
    }

    pub fn size(&self) -> Option<u64> {
        self.size
    }

    pub(crate) fn into_reader(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    /// All the bytes, unless there are more than `limit`.
    pub fn into_bytes(self, limit: u64) -> Result<Vec<u8>> {
        let too_long = || Error::new(format!("the file is over the limit of {} MiB", limit >> 20));
        let Self { size, head: mut bytes, rest, .. } = self;
        if size.is_some_and(|size| size > limit) {
            return Err(too_long());
        }
        let expected = usize::try_from(size.unwrap_or(0) + 1).unwrap_or(usize::MAX);
        bytes.try_reserve_exact(expected.saturating_sub(bytes.len()))?;
        rest.take(limit).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit { Err(too_long()) } else { Ok(bytes) }
    }

    /// The whole text, with the line ends that the file has.
    pub fn into_text(self) -> Result<String> {
        let (name, encoding) = (self.name.clone(), self.encoding);
        let read = || -> Result<String> {
            let bytes = self.into_text_bytes(u64::MAX)?;
            // Plain UTF-8 is the usual case, and is not copied.
            let copy = match encoding.decode(&bytes).0 {
                Cow::Borrowed(text) if text.len() == bytes.len() => None,
                text => Some(text.into_owned()),
            };
            let mut text = copy.or_else(|| String::from_utf8(bytes).ok()).unwrap_or_default();
            text.truncate(content(&text)?.len());
            Ok(text)
        };
        read().map_err(|error| error.in_file(name))
    }

    /// Decodes the text and reads it with `parse`, whose errors get this file's name.
    pub fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        self.parse_within(u64::MAX, |text, _| parse(text))
    }

    /// As [`parse`](Self::parse), refusing a file of more than `limit` bytes. `parse` is also told
    /// whether some bytes became [`UNDECODED`].
    pub(crate) fn parse_within<T>(
        self,
        limit: u64,
        parse: impl FnOnce(&str, bool) -> Result<T>,
    ) -> Result<T> {
        let name = self.name.clone();
        let encoding = self.encoding;
        let read = || {
            let bytes = self.into_text_bytes(limit)?;
            let (text, is_lossy) = encoding.decode(&bytes);
            match parse(content(&text)?, is_lossy) {
                Err(error) if is_lossy && error.to_string().contains(UNDECODED) => {
                    Err(error.help(name_the_encoding()))
                }
                result => result,
            }
        };
        read().map_err(|error| error.in_file(name))
    }

    /// Reads the bytes, and checks that they look like text and can be decoded in the memory left.
    fn into_text_bytes(self, limit: u64) -> Result<Vec<u8>> {
        let encoding = self.encoding;
        magic::refuse_known(self.head(), self.unpacked_path().as_deref())?;
        magic::refuse_binary(&encoding.decode(self.head()).0)?;
        let bytes = self.into_bytes(limit)?;
        if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) && bytes.len() % 2 == 1 {
            return Err(Error::new("the UTF-16 text is cut short").help("save it again, as UTF-8"));
        }
        // Plain ASCII is not copied.
        if encoding != Encoding::default() || !bytes.is_ascii() {
            fallible::ensure(bytes.len().saturating_mul(3))?;
        }
        Ok(bytes)
    }
}
