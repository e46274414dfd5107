//! What an `output` prints whichever plan it is given: fixed text, lengths, and some text for each
//! step of the plan. With this pattern, a checker can replay the plan that someone printed.
//!
//! The statements that do not depend on the plan are run. The others are read, and the pattern
//! ends at the first one whose text does not come step by step.

use super::output::spell;
use super::statements::Flow;
use super::{Data, Interpreter, Ran, Results};
use crate::rules::language::program::{
    Block, Builtin, Comprehension, Expr, Kind, Operator, Order, Place, Question, Range, Root,
    Slice, Statement,
};
use crate::rules::language::with_stack;

/// The text of one case, with the parts that depend on the plan left open.
#[derive(Default)]
pub(crate) struct Pattern<'a> {
    pub(crate) before: Vec<Piece>,
    pub(crate) steps: Option<Steps<'a>>,
    pub(crate) after: Vec<Piece>,
    /// If this is false, any text may follow.
    pub(crate) is_whole: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Piece {
    Text(String),
    /// A number that depends only on how many moves the plan has.
    Length,
    /// A number that depends on how many of its steps pass a filter.
    Count,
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
    Arithmetic(Operator, &'a Expr, i64),
}

enum Printer<'a> {
    /// `print(plan)` or `write(plan)`.
    Names { is_spaced: bool },
    /// Any other sequence that is an argument of `print` or `write`.
    Values { is_text: bool },
    /// The body of a `for` over the sequence.
    Loop(Closure<'a, Block>),
}

/// How a local variable depends on the plan.
enum Local<'a> {
    Fixed,
    Number(Piece),
    Sequence(Sequence<'a>),
}

/// Why the rest of the `output` is not read.
enum End {
    Returned,
    Unknown,
}

struct Reader<'a, 'b> {
    interpreter: &'b mut Interpreter<'a>,
    locals: Vec<Local<'a>>,
    pattern: Pattern<'a>,
}

impl Pattern<'_> {
    /// Whether plans with equally many moves, and the same text for their steps, print the same.
    pub(crate) fn is_fixed_by_length(&self) -> bool {
        self.is_whole
            && !self.before.contains(&Piece::Count)
            && self.after.iter().all(|piece| matches!(piece, Piece::Text(_)))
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
}

impl<'a> Interpreter<'a> {
    /// The pattern of the `output` block. It asks `results` for everything but the plan.
    pub(crate) fn pattern(
        &mut self,
        block: &'a Block,
        results: &'a dyn Results,
    ) -> Ran<Pattern<'a>> {
        self.printed(&Block::new(), &[], Some(results))?;
        let mut reader =
            Reader { interpreter: self, locals: Vec::new(), pattern: Pattern::default() };
        let end = reader.block(block)?;
        reader.end_text();
        Ok(Pattern { is_whole: !matches!(end, Some(End::Unknown)), ..reader.pattern })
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
                self.take_text();
                self.block(body)?;
                text = self.take_text();
                false
            }
        };
        Ok(Some(StepText { text, is_spaced }))
    }

    fn step_value(&mut self, sequence: &Sequence, step: Step) -> Ran<Option<Data>> {
        let mut element = match (step, &sequence.path) {
            (Step::State(state), Some((of, locals))) => {
                self.begin(state, locals, None);
                self.value(of)?
            }
            (Step::Move(name), None) => Data::numbers(name.chars().map(|c| u32::from(c).into())),
            _ => return Ok(None),
        };
        for stage in &sequence.stages {
            element = match stage {
                &Stage::Arithmetic(operator, operand, number) => {
                    self.binary(operator, &element, &Data::Number(number), operand.span)?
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

impl<'a> Reader<'a, '_> {
    fn block(&mut self, block: &'a Block) -> Ran<Option<End>> {
        let outer = self.locals.len();
        for statement in block {
            if let Some(end) = with_stack(|| self.statement(statement))? {
                return Ok(Some(end));
            }
        }
        self.locals.truncate(outer);
        self.interpreter.locals.truncate(outer);
        Ok(None)
    }

    fn statement(&mut self, statement: &'a Statement) -> Ran<Option<End>> {
        if !self.statement_varies(statement) {
            let flow = self.interpreter.statement(statement)?;
            self.locals.resize_with(self.interpreter.locals.len(), || Local::Fixed);
            return Ok((!matches!(flow, Flow::Next)).then_some(End::Returned));
        }
        let is_known = match statement {
            Statement::If(branches, otherwise) => return self.branch(branches, otherwise),
            Statement::Let(value) => self.declare(value)?,
            Statement::Rearrange(slice, Order::Reverse) => self.reverse(slice),
            Statement::For(Range::Items(items), body) if self.prints_one_step(body) => {
                let printer = Printer::Loop((body, self.interpreter.locals.clone()));
                self.add_steps(items, printer)?
            }
            Statement::Print { arguments, is_line } => self.print(arguments, *is_line)?,
            _ => false,
        };
        Ok((!is_known).then_some(End::Unknown))
    }

    fn branch(&mut self, branches: &'a [(Expr, Block)], otherwise: &'a Block) -> Ran<Option<End>> {
        for (condition, block) in branches {
            if self.varies(condition) {
                return Ok(Some(End::Unknown));
            }
            if self.interpreter.number(condition)? != 0 {
                return self.block(block);
            }
        }
        self.block(otherwise)
    }

    fn declare(&mut self, value: &'a Expr) -> Ran<bool> {
        let local = match self.sequence(value)? {
            Some(sequence) => Local::Sequence(sequence),
            None => match self.open_number(value)? {
                Some(piece) => Local::Number(piece),
                None => return Ok(false),
            },
        };
        self.locals.push(local);
        // No code that is run reads this value.
        self.interpreter.locals.push(Data::Number(0));
        Ok(true)
    }

    fn reverse(&mut self, Slice { array, from, to, .. }: &Slice) -> bool {
        let is_whole = array.indices.is_empty() && from.is_none() && to.is_none();
        if let (Root::Local(place), true) = (array.root, is_whole)
            && let Some(Local::Sequence(sequence)) = self.locals.get_mut(place)
        {
            sequence.is_reversed = !sequence.is_reversed;
            return true;
        }
        false
    }

    fn print(&mut self, arguments: &'a [Expr], is_line: bool) -> Ran<bool> {
        let gap = if is_line { " " } else { "" };
        for (place, mut argument) in arguments.iter().enumerate() {
            if place > 0 {
                self.interpreter.push_text(gap);
            }
            while let Kind::Choice(parts) = &argument.kind
                && !self.varies(&parts[0])
            {
                argument = &parts[if self.interpreter.number(&parts[0])? != 0 { 1 } else { 2 }];
            }
            if !self.varies(argument) {
                self.interpreter.print_one(argument, gap)?;
                continue;
            }
            let is_followed_by_no_digit =
                is_line || arguments.get(place + 1).is_some_and(starts_with_no_digit);
            if is_followed_by_no_digit && let Some(piece) = self.open_number(argument)? {
                self.end_text();
                self.pieces().push(piece);
                continue;
            }
            let printer = match argument.kind {
                Kind::Ask(Question::Plan, _) => Printer::Names { is_spaced: is_line },
                Kind::Builtin(Builtin::Text, _) => Printer::Values { is_text: true },
                _ => Printer::Values { is_text: false },
            };
            if !self.add_steps(argument, printer)? {
                return Ok(false);
            }
        }
        self.interpreter.push_text(if is_line { "\n" } else { "" });
        Ok(true)
    }

    /// Only the first sequence that is printed is replayed.
    fn add_steps(&mut self, items: &'a Expr, printer: Printer<'a>) -> Ran<bool> {
        let Some(sequence) = self.sequence(items)?.filter(|_| self.pattern.steps.is_none()) else {
            return Ok(false);
        };
        self.end_text();
        self.pattern.steps = Some(Steps { sequence, printer });
        Ok(true)
    }

    fn pieces(&mut self) -> &mut Vec<Piece> {
        let Pattern { before, steps, after, .. } = &mut self.pattern;
        if steps.is_none() { before } else { after }
    }

    fn end_text(&mut self) {
        let text = self.interpreter.take_text();
        self.pieces().push(Piece::Text(text));
    }

    fn sequence(&mut self, expression: &'a Expr) -> Ran<Option<Sequence<'a>>> {
        let of_plan = |path| Some(Sequence { path, stages: Vec::new(), is_reversed: false });
        Ok(match &expression.kind {
            Kind::Ask(Question::Plan, _) => of_plan(None),
            Kind::Ask(Question::Path, of) if self.is_pure(&of[0]) => {
                of_plan(Some((&of[0], self.interpreter.locals.clone())))
            }
            &Kind::Variable(Root::Local(place)) => match self.locals.get(place) {
                Some(Local::Sequence(sequence)) => Some(sequence.clone()),
                _ => None,
            },
            Kind::Builtin(Builtin::Text, of) => with_stack(|| self.sequence(&of[0]))?,
            Kind::Each(each) => match &each.range {
                Range::Items(items)
                    if each.filter.iter().chain([&each.item]).all(|part| self.is_pure(part)) =>
                {
                    with_stack(|| self.sequence(items))?.map(|mut sequence| {
                        let locals = self.interpreter.locals.clone();
                        sequence.stages.push(Stage::Comprehension((each, locals)));
                        sequence
                    })
                }
                _ => None,
            },
            Kind::Chain(first, rest) => {
                let Some(mut sequence) = with_stack(|| self.sequence(first))? else {
                    return Ok(None);
                };
                for (operator, operand) in rest {
                    let (true, Some(number)) = (operator.is_arithmetic(), self.fixed(operand))
                    else {
                        return Ok(None);
                    };
                    sequence.stages.push(Stage::Arithmetic(*operator, operand, number));
                }
                Some(sequence)
            }
            _ => None,
        })
    }

    /// The piece for arithmetic on the lengths of sequences.
    fn open_number(&mut self, expression: &'a Expr) -> Ran<Option<Piece>> {
        Ok(match &expression.kind {
            Kind::Builtin(Builtin::Len, of) => self.sequence(&of[0])?.map(|sequence| {
                let is_filter = |stage: &Stage| {
                    matches!(stage, Stage::Comprehension((each, _)) if each.filter.is_some())
                };
                if sequence.stages.iter().any(is_filter) { Piece::Count } else { Piece::Length }
            }),
            &Kind::Variable(Root::Local(place)) => match self.locals.get(place) {
                Some(Local::Number(piece)) => Some(piece.clone()),
                _ => None,
            },
            Kind::Chain(..) => {
                let mut piece = Piece::Length;
                for operand in expression.children() {
                    match with_stack(|| self.open_number(operand))? {
                        Some(Piece::Count) => piece = Piece::Count,
                        None if self.fixed(operand).is_none() => return Ok(None),
                        _ => {}
                    }
                }
                Some(piece)
            }
            _ => None,
        })
    }

    /// The value of a number that does not depend on the plan.
    fn fixed(&mut self, expression: &Expr) -> Option<i64> {
        if self.varies(expression) || self.may_print(expression) {
            return None;
        }
        self.interpreter.number(expression).ok()
    }

    /// Whether the plan can change the value of `expression`.
    fn varies(&self, expression: &Expr) -> bool {
        expression.any(&mut |kind| match kind {
            Kind::Ask(question, _) => matches!(question, Question::Plan | Question::Path),
            Kind::Variable(root) => self.variable_varies(*root),
            _ => false,
        })
    }

    fn variable_varies(&self, root: Root) -> bool {
        let Root::Local(place) = root else { return false };
        matches!(self.locals.get(place), Some(Local::Number(_) | Local::Sequence(_)))
    }

    fn statement_varies(&self, statement: &Statement) -> bool {
        statement.any(&mut |part| {
            part.expressions().into_iter().any(|it| self.varies(it))
                || part.changed().iter().any(|place| self.variable_varies(place.root))
        })
    }

    /// Whether it can be computed for one step alone, with no search, and prints nothing.
    fn is_pure(&self, expression: &Expr) -> bool {
        !self.varies(expression) && !asks(expression) && !self.may_print(expression)
    }

    fn may_print(&self, expression: &Expr) -> bool {
        let mut functions = self.interpreter.program.defined.functions.iter().flatten();
        expression.any(&mut |kind| matches!(kind, Kind::Call(..)))
            && functions.any(|it| it.any(&mut |part| matches!(part, Statement::Print { .. })))
    }

    /// Whether what a turn of a loop prints depends on nothing but the loop's variable.
    fn prints_one_step(&self, body: &Block) -> bool {
        let is_outer =
            |place: &&Place| matches!(place.root, Root::Local(it) if it < self.locals.len());
        !body.iter().any(|statement| {
            self.statement_varies(statement)
                || statement.any(&mut |part| {
                    matches!(part, Statement::Break | Statement::Return(_))
                        || part.changed().iter().any(is_outer)
                        || part.expressions().into_iter().any(asks)
                })
        })
    }
}

fn asks(expression: &Expr) -> bool {
    expression.any(&mut |kind| matches!(kind, Kind::Ask(..)))
}

/// Whether `argument` is a string that cannot be taken for the end of a number before it.
fn starts_with_no_digit(argument: &Expr) -> bool {
    let Kind::Text(text) = &argument.kind else { return false };
    text.flat().first().is_some_and(|&code| !(i64::from(b'0')..=i64::from(b'9')).contains(&code))
}
