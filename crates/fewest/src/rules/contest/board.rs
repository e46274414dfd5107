//! The board that a search moves over, for a front end that draws it.

use crate::base::Cell;
use crate::rules::instance::Rules;
use crate::rules::language::{Data, Element, FormExpr, Kind, State, Style, Value};

use super::problem::Problem;

/// A flat array of which a state variable is a `cell`.
pub struct Board {
    variable: String,
    /// The number of columns.
    pub cols: usize,
    /// Each cell as the input writes it, row after row.
    pub symbols: Vec<String>,
}

impl Board {
    /// Where `state` is on the board.
    pub fn cell(&self, state: &State) -> Option<Cell> {
        let Value::List(indices) = state.get(&self.variable)? else { return None };
        let [Value::Number(row), Value::Number(col)] = indices[..] else { return None };
        Some((row.try_into().ok()?, col.try_into().ok()?))
    }
}

fn holds_characters(form: &FormExpr) -> bool {
    match form {
        FormExpr::List { item, style, .. } => *style == Style::Text || holds_characters(item),
        form => matches!(form, FormExpr::Symbol(_)),
    }
}

impl Problem {
    /// The board of one `case` of this problem, if it has one.
    #[doc(hidden)]
    pub fn board(&self, case: &Rules) -> Option<Board> {
        let template = &self.prepared.template;
        let (state, array) = template.states.iter().find_map(|state| match &state.element {
            Element::Cell(array) if state.lengths.is_empty() => Some((state, array)),
            _ => None,
        })?;
        let Kind::Global(slot, _) = array.kind else { return None };
        let is_text = template
            .input_named(array)
            .is_some_and(|it| holds_characters(&template.inputs[it].form));
        let symbol = |cell: &Data| match *cell {
            Data::Number(code) if is_text => {
                char::from_u32(code.try_into().ok()?).map(String::from)
            }
            Data::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let (rows, mut symbols) = (case.0.program.constants[slot].items()?, Vec::new());
        for row in rows.iter() {
            symbols
                .extend(row.items()?.iter().map(|cell| symbol(&cell)).collect::<Option<Vec<_>>>()?);
        }
        let cols = rows.iter().next()?.items()?.len();
        (symbols.len() == rows.len() * cols).then(|| Board {
            variable: state.name.to_string(),
            cols,
            symbols,
        })
    }
}
