//! Pictures of maps and results: PNG, GIF, SVG and the terminal.

mod bars;
mod canvas;
mod frames;
mod heat;
mod legend;
mod palette;
mod scene;
mod svg;
mod terminal;
mod text;
mod track;
mod viewport;

pub use bars::Bars;
pub use frames::Frames;
pub use heat::Heat;
pub use palette::field_colours;
pub use terminal::Screen;
pub use track::Track;
