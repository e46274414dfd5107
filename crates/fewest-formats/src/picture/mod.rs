//! Pictures of maps and results: PNG, GIF, SVG and the terminal.

mod canvas;
mod heat;
mod palette;
mod terminal;
mod view;

pub use heat::Heat;
pub use terminal::Screen;
