//! What an `output` prints whichever plan it is given: fixed text, lengths, and some text for each
//! step of the plan. With this pattern, a checker can replay the plan that someone printed.

mod indexed;
mod reader;

use super::output::spell;
use super::{Data, Exit, Interpreter, Ran, Results};
use crate::rules::language::program::{Block, Comprehension, Expr, Operator, Statement};
use reader::Reader;

/// Both branches are read of at most this many conditions that depend on the plan.
const MOST_OPEN_CONDITIONS: u32 = 3;

/// The text of one case, with the parts that depend on the plan left open.
#[derive(Default)]
pub(crate) struct Pattern<'a> {
    pub(crate) before: Vec<Piece>,
    pub(crate) steps: Option<Steps<'a>>,
    pub(crate) after: Vec<Piece>,
    /// If this is false, any text may follow.
    pub(crate) is_whole: bool,
    /// The conditions on the plan that were assumed to hold, or not to.
    assumed: Vec<Piece>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Piece {
    Text(String),
    /// A number that depends only on how many moves the plan has.
    Length,
    /// A number that depends on more, such as how many of its steps pass a filter.
    Number,
}

/// The part of an output that has some text for each move, or each state, of the plan.
pub(crate) struct Steps<'a> {
    sequence: Sequence<'a>,
    printer: Printer<'a>,
}

/// One move of a plan by its name, or one of its states.
pub(crate) enum Step<'a> {
    Move(&'a str),
    State(&'a [Data]),
}

/// The text of one step.
pub(crate) struct StepText {
    pub(crate) text: String,
    /// Whether white space separates it from the text of the step before.
    pub(crate) is_spaced: bool,
}

/// Code, with the values that the local variables have where it stands.
type Closure<'a, Code> = (&'a Code, Vec<Data>);

/// An array with at most one element for each step of the plan.
#[derive(Clone)]
struct Sequence<'a> {
    /// The argument of `path`; `None` for `plan`.
    path: Option<Closure<'a, Expr>>,
    stages: Vec<Stage<'a>>,
    is_reversed: bool,
}

/// Something that is done to each element of a sequence.
#[derive(Clone)]
enum Stage<'a> {
    Comprehension(Closure<'a, Comprehension>),
    /// The element is the left operand, unless the stage is mirrored.
    Arithmetic {
        operator: Operator,
        operand: &'a Expr,
        number: i64,
        is_mirrored: bool,
    },
}

enum Printer<'a> {
    /// `print(plan)` or `write(plan)`.
    Names { is_spaced: bool },
    /// Any other sequence that is an argument of `print` or `write`.
    Values { is_text: bool },
    /// The body of a `for` over the sequence.
    Loop(Closure<'a, Block>),
    /// The body of a `for` over the indices of the local variable in this slot.
    Indexed(Closure<'a, Block>, usize),
}

impl Pattern<'_> {
    /// Whether plans with equally many moves, and the same text for their steps, print the same.
    pub(crate) fn is_fixed_by_length(&self) -> bool {
        self.is_whole
            && !self.before.iter().chain(&self.assumed).any(|piece| *piece == Piece::Number)
            && self.after.iter().all(Piece::is_text)
    }

    /// Whether every plan prints the same.
    pub(crate) fn is_fixed(&self) -> bool {
        self.is_whole
            && self.steps.is_none()
            && self.assumed.is_empty()
            && self.before.iter().all(Piece::is_text)
    }
}

impl Piece {
    fn is_text(&self) -> bool {
        matches!(self, Self::Text(_))
    }
}

impl Sequence<'_> {
    fn is_filtered(&self) -> bool {
        let is_filter = |stage: &Stage| matches!(stage, Stage::Comprehension((each, _)) if each.filter.is_some());
        self.stages.iter().any(is_filter)
    }
}

impl Steps<'_> {
    pub(crate) fn is_reversed(&self) -> bool {
        self.sequence.is_reversed
    }

    /// Whether the steps are states, and not moves.
    pub(crate) fn are_states(&self) -> bool {
        self.sequence.path.is_some()
    }

    /// Whether the same statements print each state, with none left out.
    pub(crate) fn print_every_state(&self) -> bool {
        let is_plain = |it: &Statement| {
            matches!(it, Statement::Let(_) | Statement::Unpack(..) | Statement::Print { .. })
        };
        let has_no_branch = match &self.printer {
            Printer::Loop((body, _)) | Printer::Indexed((body, _), _) => body.iter().all(is_plain),
            _ => true,
        };
        self.are_states() && has_no_branch && !self.sequence.is_filtered()
    }
}

impl<'a> Interpreter<'a> {
    /// The patterns of the `output` block, one for each way through its conditions on the plan. It
    /// asks `results` for everything but the plan.
    pub(crate) fn patterns(
        &mut self,
        block: &'a Block,
        results: &'a dyn Results,
    ) -> Ran<Vec<Pattern<'a>>> {
        let mut patterns = Vec::new();
        let mut most_conditions = 0;
        for truths in 0..1 << MOST_OPEN_CONDITIONS {
            if truths >> most_conditions != 0 {
                break;
            }
            self.printed(&Block::new(), &[], Some(results))?;
            let (conditions, pattern) = Reader::read(self, block, truths);
            most_conditions = most_conditions.max(conditions);
            match pattern {
                Ok(pattern) if truths >> conditions == 0 => patterns.push(pattern),
                Err(exit @ (Exit::Stopped(_) | Exit::Failed(_))) => return Err(exit),
                // It repeats an earlier way, or it fails and so prints nothing.
                _ => {}
            }
        }
        Ok(patterns)
    }

    /// What `steps` prints for one step; `None` if a filter leaves it out.
    pub(crate) fn step_text(&mut self, steps: &Steps, step: Step) -> Ran<Option<StepText>> {
        let Some(element) = self.step_value(&steps.sequence, step)? else { return Ok(None) };
        let mut text = String::new();
        let is_spaced = match &steps.printer {
            &Printer::Names { is_spaced } => {
                spell(&mut text, &element, true);
                is_spaced
            }
            &Printer::Values { is_text } => {
                spell(&mut text, &element, is_text);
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

    /// Starts a turn of a loop, whose variable has the value `element`.
    fn enter(&mut self, locals: &[Data], element: Data) {
        self.begin(&[], locals, None);
        self.locals.push(element);
    }
}
