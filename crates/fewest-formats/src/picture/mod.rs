//! Pictures of maps and results: PNG, GIF, SVG and the terminal.

mod canvas;
mod heat;
mod palette;
mod terminal;
mod track;
mod view;

pub use heat::Heat;
pub use terminal::Screen;
pub use track::Track;
