//! The text that a pattern prints for one step of a plan.

use super::parts::{Printer, Sequence, Stage, Step, StepText, Steps};
use crate::rules::language::interpret::printing::write_value;
use crate::rules::language::{Block, Data, Exit, Interpreter, Ran};

impl Interpreter<'_> {
    /// What `steps` prints for one step; `None` if a filter leaves it out.
    pub(crate) fn step_text(&mut self, steps: &Steps, step: Step) -> Ran<Option<StepText>> {
        let Some(element) = self.step_value(&steps.sequence, step)? else { return Ok(None) };
        let mut text = String::new();
        let is_spaced = match &steps.printer {
            &Printer::Names { is_spaced } => {
                write_value(&mut text, &element, true);
                is_spaced
            }
            &Printer::Values { is_text } => {
                write_value(&mut text, &element, is_text);
                !is_text || element.depth() > 0
            }
            Printer::Loop((body, locals)) => {
                self.enter(locals, element);
                text = self.text_of(body)?;
                false
            }
            Printer::Indexed((body, locals), slot) => {
                self.begin(&[], locals, None);
                self.locals[*slot] = Data::array(vec![element]).map_err(|_| Exit::Refused)?;
                text = self.text_of(body)?;
                false
            }
        };
        Ok(Some(StepText { text, is_spaced }))
    }

    fn text_of(&mut self, body: &Block) -> Ran<String> {
        self.take_text();
        self.block(body)?;
        Ok(self.take_text())
    }

    fn step_value(&mut self, sequence: &Sequence, step: Step) -> Ran<Option<Data>> {
        let mut element = match (step, &sequence.path) {
            (Step::State(state), Some((of, locals))) => {
                self.begin(state, locals, None);
                self.value(of)?
            }
            (Step::Move(name), None) => Data::codes(name),
            _ => return Ok(None),
        };
        for stage in &sequence.stages {
            element = match stage {
                &Stage::Arithmetic { operator, operand, number, is_mirrored } => {
                    let number = Data::Number(number);
                    let (left, right) =
                        if is_mirrored { (&number, &element) } else { (&element, &number) };
                    self.binary(operator, left, right, operand.span)?
                }
                Stage::Comprehension((each, locals)) => {
                    self.enter(locals, element);
                    if let Some(filter) = &each.filter
                        && self.number(filter)? == 0
                    {
                        return Ok(None);
                    }
                    self.value(&each.item)?
                }
            };
        }
        Ok(Some(element))
    }

    /// Starts an iteration of a loop whose variable has the value `element`.
    fn enter(&mut self, locals: &[Data], element: Data) {
        self.begin(&[], locals, None);
        self.locals.push(element);
    }
}
