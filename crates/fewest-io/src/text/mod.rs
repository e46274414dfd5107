//! Text as people save it. Every reader of text goes through this layer: bytes are decoded, lines
//! are split into cells, cells are read as numbers, and the table is found among titles and labels.

mod cells;
mod decode;
mod dialect;
mod kind;
mod labels;
mod line;
mod number;
mod records;
mod rows;
mod table;

pub(crate) use cells::Separator;
pub use cells::words;
pub use decode::Encoding;
pub(crate) use decode::{UNDECODED, name_the_encoding, undecodable};
pub(crate) use dialect::Layout;
pub(crate) use kind::{WALLS, is_alphanumeric};
pub use labels::Labels;
pub use line::{Line, lines};
pub(crate) use number::has_digit;
pub use number::{Number, heading, whole};
pub use records::filled_lines;
pub(crate) use records::{Record, is_heading, records, skipped_note};
pub(crate) use rows::Rows;
pub(crate) use table::{Table, ragged};
