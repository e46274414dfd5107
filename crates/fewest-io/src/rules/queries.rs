//! Batches of starts and goals for a rules file.

use fewest::rules::{Rules, State};
use serde_json::{Map, Value as Json};

use super::states::{split, state, state_from_json};
use crate::text::{Line, Separator, filled_lines, has_digit, skipped_note};
use crate::{Error, Note, Result, quote};

/// A query's start and goal, where it gives them.
pub type Query = (Option<State>, Option<State>);

const GAPS: &str = " \t,;";

/// A start or a `FROM TO` pair a line, or JSON objects with `from` and `to`, as lines or in an array. They are
/// read one at a time, so that a batch streams.
pub struct Queries<'a> {
    rules: &'a Rules,
    text: &'a str,
    /// The text between the brackets, if the file is one array of objects.
    array: Option<&'a str>,
    /// How many lines stand above the queries.
    headings: usize,
    header: Option<Header>,
    has_index: bool,
    /// Each line below any title is one value, which is a start.
    has_only_starts: bool,
}

impl<'a> Queries<'a> {
    pub fn new(rules: &'a Rules, text: &'a str, notes: &mut Vec<Note>) -> Self {
        let inside = text.trim().strip_prefix('[').and_then(|text| text.strip_suffix(']'));
        let array = inside.filter(|it| it.trim_start().starts_with('{') || it.trim().is_empty());
        let is_one_value = |line: Line| split(line.text, GAPS).count() == 1;
        let is_object = |line: Line| line.text.trim_start().starts_with('{');
        let is_title = |line: &Line| !has_digit(line.text) && !line.text.contains('=');
        let mut values =
            filled_lines(text).enumerate().skip_while(|it| it.0 == 0 && is_title(&it.1));
        let has_only_starts = values.all(|(_, line)| is_one_value(line) || is_object(line));
        let mut queries = Self {
            rules,
            text,
            array,
            headings: 0,
            header: None,
            has_index: false,
            has_only_starts,
        };
        let below_first = filled_lines(text).count().saturating_sub(1);
        for line in filled_lines(text).take(if array.is_some() { 0 } else { below_first }) {
            let is_count = queries.headings == 0
                && !has_only_starts
                && line.text.trim().parse() == Ok(below_first);
            let is_words = !has_digit(line.text) && !line.text.contains(['=', '[', '{', '#']);
            let has_state = || split(line.text, GAPS).any(|part| end(rules, part).is_ok());
            let header = Header::of(line.text);
            let is_known = is_count || header.is_some() || line.text.starts_with(",0,1");
            if !is_known && (!is_words || has_state()) {
                break;
            }
            if !is_known {
                notes.push(skipped_note(line));
            }
            if header.is_some() || queries.header.is_none() {
                queries.header = header;
                queries.has_index = line.text.starts_with([',', ';', '\t']);
            }
            queries.headings += 1;
        }
        queries
    }

    pub fn iter(&self) -> Box<dyn Iterator<Item = Result<Query>> + Send + '_> {
        let Self { rules, header, has_index, has_only_starts, .. } = *self;
        if let Some(inside) = self.array {
            let query = move |(number, text)| {
                let not_json = |error| Error::new(error).because("this is not a JSON object");
                let object = serde_json::from_str(text).map_err(not_json);
                let query = object.and_then(|object| from_object(rules, &object));
                query.map_err(|error| error.because(format!("query {number}")))
            };
            return Box::new((1..).zip(split(inside, ", \t\r\n")).map(query));
        }
        let query = move |line: Line| {
            from_line(rules, line.text, header, (has_index.into(), has_only_starts))
                .map_err(|e| e.at(line.number))
        };
        Box::new(filled_lines(self.text).skip(self.headings).map(query))
    }
}

/// Parses one line, of which the first `skipped` cells are an index. With `may_be_start`, one value is a start.
fn from_line(
    rules: &Rules,
    text: &str,
    header: Option<Header>,
    (skipped, may_be_start): (usize, bool),
) -> Result<Query> {
    if text.trim_start().starts_with('{') {
        match serde_json::from_str(text) {
            Ok(object) => return from_object(rules, &object),
            Err(error) if text.contains("\"from\"") && text.contains("\"to\"") => {
                let cause = format!("the line is not JSON, from column {}", error.column());
                return Err(Error::new(cause).help("write {\"from\": 1, \"to\": 2}, one a line"));
            }
            Err(_) => {}
        }
    }
    let gaps = match header {
        Some(header) => header.gaps,
        None if text.contains('=') && split(text, " \t").count() == 2 => " \t",
        None => GAPS,
    };
    let parts: Vec<&str> = split(text, gaps).skip(skipped).collect();
    if let ([start], None, true) = (&parts[..], header, may_be_start) {
        return Ok((Some(end(rules, start)?), None));
    }
    let Header { columns, from, to, .. } = header.unwrap_or(Header::PLAIN);
    if parts.len() != columns {
        return Err(Error::new(format!("expected `FROM TO`, and found {}", quote(text.trim())))
            .help("join a state's variables with commas: `r=0,c=4 r=2,c=2`; under a header, fill each column and quote such cells"));
    }
    Ok((Some(end(rules, parts[from])?), Some(end(rules, parts[to])?)))
}

/// A line that names the columns of the start and the goal.
#[derive(Clone, Copy)]
struct Header {
    gaps: &'static str,
    columns: usize,
    from: usize,
    to: usize,
}

impl Header {
    const PLAIN: Self = Self { gaps: GAPS, columns: 2, from: 0, to: 1 };

    fn of(line: &str) -> Option<Self> {
        let delimiter = [";", "\t", ","].into_iter().find(|delimiter| line.contains(delimiter));
        let separator = Separator::delimiter(line).map_or(Separator::Space, Separator::Byte);
        let names = || separator.split(line).filter(|name| !name.is_empty());
        let find = |known: [&str; 3]| names().position(|it| known.contains(&&*it.to_lowercase()));
        let from = find(["from", "start", "source"])?;
        let to = find(["to", "goal", "target"])?;
        let header = Self { gaps: delimiter.unwrap_or(" \t"), columns: names().count(), from, to };
        // `from start to goal` is a title.
        (delimiter.is_some() || header.columns == 2).then_some(header)
    }
}

fn end(rules: &Rules, text: &str) -> Result<State> {
    serde_json::from_str(text)
        .map_or_else(|_| state(rules, text), |json| state_from_json(rules, &json))
}

fn from_object(rules: &Rules, object: &Map<String, Json>) -> Result<Query> {
    let has_an_end = object.contains_key("from") || object.contains_key("to");
    if !has_an_end && let Some(key) = object.keys().next() {
        let cause = format!("a query has the keys `from` and `to`, and this has {}", quote(key));
        return Err(Error::new(cause));
    }
    let given = |key| {
        let json = object.get(key).filter(|json| !json.is_null());
        json.map(|json| state_from_json(rules, json)).transpose()
    };
    Ok((given("from")?, given("to")?))
}
