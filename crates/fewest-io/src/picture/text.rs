//! Text in pictures: its font, its width and its pixels, and its form in SVG.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScale, ScaleFont, point};

pub(super) const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// The baseline lies this share of the size below the top of a line.
pub(super) const BASELINE: f64 = 0.85;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the font is valid"));

/// The font at a size in pixels for an em, as SVG measures it.
fn font(size: usize) -> impl ScaleFont<&'static FontRef<'static>> {
    let em = FONT.units_per_em().unwrap_or(1.0);
    FONT.as_scaled(PxScale::from(size as f32 * FONT.height_unscaled() / em))
}

pub(super) fn width(text: &str, size: usize) -> usize {
    let font = font(size);
    text.chars().map(|symbol| font.h_advance(font.glyph_id(symbol))).sum::<f32>().ceil() as usize
}

/// The x and y of each pixel that a line with this top left corner touches, and the share covered.
pub(super) fn pixels(
    text: &str,
    size: usize,
    (left, top): (usize, usize),
) -> Vec<(usize, usize, f32)> {
    let (font, mut all) = (font(size), Vec::new());
    let mut pen = point(left as f32, (top as f64 + size as f64 * BASELINE).round() as f32);
    for id in text.chars().map(|symbol| font.glyph_id(symbol)) {
        if let Some(outline) = font.outline_glyph(id.with_scale_and_position(font.scale(), pen)) {
            let corner = outline.px_bounds().min;
            let at = |start: f32, offset: u32| (start + offset as f32) as usize;
            outline.draw(|x, y, share| all.push((at(corner.x, x), at(corner.y, y), share)));
        }
        pen.x += font.h_advance(id);
    }
    all
}

/// Text for SVG, in which none of it is markup.
pub(super) fn escaped(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
