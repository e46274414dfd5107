//! States of a rules file, as users write them and as JSON.

use fewest::rules::{Rules, State, Value};
use serde_json::Value as Json;

use super::values::{from_json, looks_like_numbers, value};
use crate::{Error, Result, quote};

/// A start or a goal: `r=0 c=4`, a JSON object, or the value of the only variable.
pub fn state(rules: &Rules, text: &str) -> Result<State> {
    let text = text.trim();
    if text.starts_with('{') {
        let not_json = |error| Error::new(format!("{} is not JSON: {error}", quote(text)));
        return state_from_json(rules, &serde_json::from_str(text).map_err(not_json)?);
    }
    if !text.contains('=') || text.starts_with(['[', '"']) {
        return only_variable(rules, value(text)?);
    }
    let mut state = State::new();
    for part in split(&text.replace(" = ", "="), " \t,;") {
        let Some((name, given)) = part.split_once('=') else {
            let error = Error::new(format!("{} is not NAME=VALUE", quote(part)));
            return Err(error.help("write an array in brackets, as `a=[8, 6, 7]`"));
        };
        state = state.with(name, value(given)?);
    }
    checked(rules, state)
}

fn checked(rules: &Rules, state: State) -> Result<State> {
    let Err(error) = rules.check(&state) else { return Ok(state) };
    let any_text = |test: fn(&str) -> bool| {
        state.iter().any(|(_, value)| matches!(value, Value::Text(text) if test(text)))
    };
    let advice = if any_text(|text| text.starts_with('@')) {
        "that was read as a string, since a state is not read from `@FILE`"
    } else if any_text(looks_like_numbers) {
        "that was read as a string; write an array as `[8, 6, 7]`"
    } else {
        return Err(error.into());
    };
    Err(Error::from(error).help(advice))
}

fn only_variable(rules: &Rules, value: Value) -> Result<State> {
    let names: Vec<&str> = rules.variables().collect();
    if let [name] = names[..] {
        return checked(rules, State::new().with(name, value));
    }
    let cause = format!("the state has {} variables, so a value needs its name", names.len());
    let help = format!("write `{}=…`, naming any of {}", names[0], names.join(", "));
    Err(Error::new(cause).help(help))
}

pub fn state_from_json(rules: &Rules, json: &Json) -> Result<State> {
    match json {
        Json::Object(named) => {
            let mut state = State::new();
            for (name, json) in named {
                state = state.with(name, from_json(json)?);
            }
            checked(rules, state)
        }
        // Spreadsheets quote their cells, so a string may be the text of a state.
        Json::String(text) => only_variable(rules, text[..].into())
            .or_else(|error| state(rules, text).map_err(|_| error)),
        _ => only_variable(rules, from_json(json)?),
    }
}

/// The parts between any of `gaps`, outside brackets and quotes.
pub(super) fn split<'a>(text: &'a str, gaps: &'a str) -> impl Iterator<Item = &'a str> + Send {
    let mut depth = 0usize;
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_gap = move |c: char| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = is_quoted,
            '"' => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => return depth == 0 && !is_quoted && gaps.bytes().any(|gap| c == gap.into()),
        }
        false
    };
    text.split(is_gap).filter(|part| !part.is_empty())
}

pub fn to_json(state: &State) -> Json {
    state.iter().map(|(name, value)| (name, value_to_json(value))).collect()
}

pub(super) fn value_to_json(value: &Value) -> Json {
    match value {
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text[..].into(),
        Value::List(items) => items.iter().map(value_to_json).collect(),
    }
}
