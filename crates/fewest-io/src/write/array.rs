//! Writes arrays of distances, as text or for NumPy.

use std::borrow::Borrow;
use std::io::{self, Write};

use fewest::grid::Distances;

/// Text is written in pieces of about this size, which stay in the CPU's cache.
const FLUSH_BYTES: usize = 1 << 16;

/// The text of each number below this is cached, in 512 KiB at most.
const CACHED_NUMBERS: i64 = 1 << 16;

/// An array as a sequence of blocks, each of whole rows.
pub trait Blocks: Iterator<Item = Result<Distances, fewest::Error>> {}

impl<I: Iterator<Item = Result<Distances, fewest::Error>>> Blocks for I {}

/// Writes each row as a line of numbers between `separator`s, with `unreached` where there is none.
/// A blank line stands between layers.
pub fn write_text(
    out: &mut dyn Write,
    blocks: impl Blocks,
    [layers, rows, cols]: [usize; 3],
    separator: u8,
    unreached: &str,
) -> io::Result<()> {
    let mut text = NumberText::new(separator);
    let mut done = 0;
    for block in blocks {
        let block = block.map_err(io::Error::other)?;
        let len = match &block {
            Distances::I32(all) => all.len(),
            Distances::I64(all) => all.len(),
            Distances::F64(all) => all.len(),
        };
        for row in (0..len).step_by(cols).map(|start| start..start + cols) {
            match &block {
                Distances::I32(all) => text.push_distances(&all[row], unreached),
                Distances::I64(all) => text.push_distances(&all[row], unreached),
                Distances::F64(all) => text.push_reals(&all[row], unreached),
            }
            text.bytes.pop();
            text.push_newline();
            done += 1;
            if done % rows == 0 && done < layers * rows {
                text.push_newline();
            }
            if text.bytes.len() >= FLUSH_BYTES {
                text.flush_to(out)?;
            }
        }
    }
    text.flush_to(out)
}

/// Writes a version 1.0 `.npy` file.
pub fn write_npy(
    out: &mut dyn Write,
    blocks: impl Iterator<Item = Result<impl Borrow<Distances>, fewest::Error>>,
    shape: &[usize],
) -> io::Result<()> {
    for (number, block) in blocks.enumerate() {
        let block = block.map_err(io::Error::other)?;
        let (kind, bytes): (_, &[u8]) = match block.borrow() {
            Distances::I32(all) => ("i4", bytemuck::cast_slice(all)),
            Distances::I64(all) => ("i8", bytemuck::cast_slice(all)),
            Distances::F64(all) => ("f8", bytemuck::cast_slice(all)),
        };
        if number == 0 {
            let order = if cfg!(target_endian = "big") { '>' } else { '<' };
            let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
            let descr = format!("'descr': '{order}{kind}'");
            let keys = format!("{{{descr}, 'fortran_order': False, 'shape': ({shape}), }}");
            // The data starts on a multiple of 64 bytes.
            let width = (10 + keys.len() + 1).next_multiple_of(64) - 11;
            out.write_all(b"\x93NUMPY\x01\x00")?;
            out.write_all(&(width as u16 + 1).to_le_bytes())?;
            writeln!(out, "{keys:width$}")?;
        }
        out.write_all(bytes)?;
    }
    Ok(())
}

/// A buffer of numbers as text, each followed by a separator.
struct NumberText {
    bytes: Vec<u8>,
    separator: u8,
    /// The text of -1, 0, 1 and so on, with its length in the last byte. It grows on demand.
    cache: Vec<[u8; 8]>,
}

impl NumberText {
    fn new(separator: u8) -> Self {
        Self { bytes: Vec::new(), separator, cache: Vec::new() }
    }

    /// Adds numbers. Distances repeat, so small ones are formatted once and then copied.
    fn push_wholes<T: Copy + Into<i64>>(&mut self, mut rest: &[T]) {
        const RUN: usize = 128;
        let mut run = [0; 8 * RUN + 8];
        while !rest.is_empty() {
            let mut len = 0;
            let mut count = 0;
            for &whole in &rest[..rest.len().min(RUN)] {
                let slot = whole.into().wrapping_add(1) as usize;
                let Some(text) = self.cache.get(slot) else { break };
                run[len % (8 * RUN)..][..8].copy_from_slice(text);
                len += usize::from(text[7]);
                count += 1;
            }
            self.bytes.extend_from_slice(&run[..len]);
            if count == 0 {
                self.push_uncached(rest[0].into());
            }
            rest = &rest[count.max(1)..];
        }
    }

    #[cold]
    fn push_uncached(&mut self, whole: i64) {
        let mut digits = itoa::Buffer::new();
        if whole < CACHED_NUMBERS {
            for next in self.cache.len() as i64 - 1..=whole {
                let digits = digits.format(next).as_bytes();
                let mut text = [self.separator; 8];
                text[..digits.len()].copy_from_slice(digits);
                text[7] = digits.len() as u8 + 1;
                self.cache.push(text);
            }
        }
        self.bytes.extend_from_slice(digits.format(whole).as_bytes());
        self.bytes.push(self.separator);
    }

    fn push_distances<T: Copy + Into<i64>>(&mut self, wholes: &[T], unreached: &str) {
        if unreached == "-1" {
            return self.push_wholes(wholes);
        }
        for (number, reached) in wholes.split(|&whole| whole.into() < 0).enumerate() {
            if number > 0 {
                self.push_reals(&[f64::INFINITY], unreached);
            }
            self.push_wholes(reached);
        }
    }

    /// Adds the shortest digits that read back as the same float.
    fn push_reals(&mut self, reals: &[f64], unreached: &str) {
        let mut digits = zmij::Buffer::new();
        for &real in reals {
            let digits = if real == f64::INFINITY { unreached } else { digits.format(real) };
            self.bytes.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
            self.bytes.push(self.separator);
        }
    }

    /// Ends a line, leaving its last separator in place.
    fn push_newline(&mut self) {
        self.bytes.push(b'\n');
    }

    fn flush_to(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.bytes)?;
        self.bytes.clear();
        Ok(())
    }
}
