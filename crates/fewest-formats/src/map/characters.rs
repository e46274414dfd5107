//! Maps with a character a cell.

use std::collections::BTreeSet;

use fewest::grid::Grid;

use super::{Format, Map, Marks, Options};
use crate::text::{Line, lines, parse_size};
use crate::{Error, Result, quote};

const WALLS: &str = "#@*X█";

pub(super) fn read(text: &str, options: &Options) -> Result<Map> {
    let rows = rows(text);
    let widths = || rows.clone().map(|line| line.text.trim_end().chars().count());
    let (height, width) = (rows.clone().count(), widths().max().unwrap_or(0));
    let mut prices = Vec::new();
    prices.try_reserve_exact(Grid::check_size(height, width)?)?;
    let mut legend = Legend::new(options.wall.as_deref().unwrap_or(WALLS), options.costs);
    let mut marks = Marks::default();
    for (row, line) in rows.clone().enumerate() {
        let text = line.text.trim_end();
        if let Some(control) = text.chars().find(|c| c.is_control()) {
            return Err(Error::new(format!(
                "{} cannot be a cell of a character map",
                quote(&control.to_string())
            ))
            .at(line.number)
            .cure("use spaces in place of tabs, and one character for each cell"));
        }
        for (col, symbol) in text.chars().enumerate() {
            let price = legend.price(symbol);
            prices.push(price);
            if price != 0 {
                marks.note(symbol, (row, col));
            }
        }
        // Spaces that were there count as spaces, which `--wall` may name.
        prices.extend(
            line.text[text.len()..]
                .chars()
                .take((row + 1) * width - prices.len())
                .map(|c| legend.price(c)),
        );
        prices.resize((row + 1) * width, 1);
    }
    let mut map = Map::new(Grid::from_prices(height, width, &prices)?, Format::Chars);
    if let Some(short) = rows.clone().find(|line| line.text.chars().count() < width) {
        map.notes.push(format!(
            "line {} is shorter than the longest, and short rows were padded with free cells",
            short.number
        ));
    }
    let symbols: String = legend
        .symbols()
        .filter(|c| !" SGE".contains(*c) && !(options.costs && c.is_ascii_digit()))
        .collect();
    if !prices.contains(&0) && symbols.chars().count() > 1 {
        map.notes.push(format!(
            "none of the symbols {} is a wall; name the walls with `--wall`",
            quote(&symbols)
        ));
    } else if symbols.contains([',', ';']) {
        map.notes.push("each character was read as a cell, commas and semicolons too".into());
    }
    Ok(marks.onto(map))
}

/// The lines from the first to the last that is not blank, without a size line that fits them.
pub(crate) fn rows(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let end = text.trim_end().len();
    let end = text[end..].find('\n').map_or(text.len(), |rest| end + rest);
    let all = lines(&text[..end]).skip_while(Line::is_blank);
    let size = all.clone().next().and_then(|line| parse_size(line.text));
    let body = all.clone().skip(1);
    let fits = |size| {
        size == (
            body.clone().count(),
            body.map(|line| line.text.trim_end().chars().count()).max().unwrap_or(0),
        )
    };
    all.skip(size.is_some_and(fits).into())
}

/// What each symbol costs, and which have been met.
struct Legend<'a> {
    walls: &'a str,
    costs: bool,
    ascii: [Option<u8>; 128],
    others: BTreeSet<char>,
}

impl<'a> Legend<'a> {
    fn new(walls: &'a str, costs: bool) -> Self {
        Self { walls, costs, ascii: [None; 128], others: BTreeSet::new() }
    }

    #[inline]
    fn price(&mut self, symbol: char) -> u8 {
        let price = || match symbol.to_digit(10) {
            _ if self.walls.contains(symbol) => 0,
            Some(digit) if self.costs => digit as u8,
            _ => 1,
        };
        if let Some(known) = self.ascii.get_mut(symbol as usize) {
            return *known.get_or_insert_with(price);
        }
        self.others.insert(symbol);
        price()
    }

    fn symbols(&self) -> impl Iterator<Item = char> {
        let ascii = ('\0'..).zip(self.ascii).filter_map(|(symbol, price)| price.map(|_| symbol));
        ascii.chain(self.others.iter().copied())
    }
}
