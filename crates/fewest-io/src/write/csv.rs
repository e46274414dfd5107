//! Users' labels as cells of a table.

use crate::text::Number;

/// A label as a cell between `separator`s. An apostrophe goes before one that a spreadsheet would
/// run as a formula.
pub fn text(label: &str, separator: u8) -> String {
    let is_formula =
        label.trim_start().starts_with(['=', '+', '-', '@']) && Number::typed(label).is_none();
    let guard = if is_formula { "'" } else { "" };
    // Spreadsheets in other locales split cells at semicolons or tabs.
    if label.contains([char::from(separator), ',', ';', '\t', '"', '\n', '\r']) {
        format!("\"{guard}{}\"", label.replace('"', "\"\""))
    } else {
        format!("{guard}{label}")
    }
}
