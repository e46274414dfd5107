//! What users write in options and in lists: amounts, cells and queries.

pub mod amounts;
pub mod columns;
mod frame;
mod header;
pub mod place;
pub mod points;
pub mod queries;
