//! Extracting the patterns of an `output` block. Statements that do not depend on the plan are run.
//! The others are analysed, and the pattern ends at the first one that is not understood.

use super::indexed::IndexedLoop;
use super::parts::{Local, Pattern, Piece, Printer, Sequence, Stage, Steps};
use crate::rules::language::interpret::Flow;
use crate::rules::language::{
    Block, Builtin, Data, Exit, Expr, Interpreter, Kind, Operator, Order, Place, Question, Ran,
    Range, Results, Root, Slice, Statement, with_stack,
};

/// At most this many conditions on the plan are followed both ways, for 8 patterns in all.
const MAX_PLAN_CONDITIONS: u32 = 3;

/// The value of a variable that depends on the plan. No code that is run reads it.
const PLACEHOLDER: Data = Data::Number(0);

/// Why the rest of the `output` is not read.
enum Cutoff {
    Returned,
    Unknown,
}

impl<'a> Interpreter<'a> {
    /// The patterns of the `output` block, one for each path through its conditions on the plan.
    /// Everything except the plan comes from `results`.
    pub(crate) fn patterns(
        &mut self,
        block: &'a Block,
        results: &'a dyn Results,
    ) -> Ran<Vec<Pattern<'a>>> {
        let mut patterns = Vec::new();
        let mut most_conditions = 0;
        for assumptions in 0..1 << MAX_PLAN_CONDITIONS {
            if assumptions >> most_conditions != 0 {
                break;
            }
            self.printed(&Block::new(), &[], Some(results))?;
            let (conditions, pattern) = Extractor::read(self, block, assumptions);
            most_conditions = most_conditions.max(conditions);
            match pattern {
                Ok(pattern) if assumptions >> conditions == 0 => patterns.push(pattern),
                Err(exit @ (Exit::Stopped(_) | Exit::Failed(_))) => return Err(exit),
                // This path repeats an earlier one, or it fails and so prints nothing.
                _ => {}
            }
        }
        Ok(patterns)
    }
}

struct Extractor<'a, 'b> {
    interpreter: &'b mut Interpreter<'a>,
    locals: Vec<Local<'a>>,
    pattern: Pattern<'a>,
    /// A bit for each condition on the plan, which says whether it is taken to hold.
    assumptions: u32,
}

impl<'a, 'b> Extractor<'a, 'b> {
    /// The number of conditions on the plan along this path through `block`, and its pattern.
    fn read(
        interpreter: &'b mut Interpreter<'a>,
        block: &'a Block,
        assumptions: u32,
    ) -> (usize, Ran<Pattern<'a>>) {
        let mut extractor =
            Self { interpreter, locals: Vec::new(), pattern: Pattern::default(), assumptions };
        let end = extractor.block(block);
        extractor.end_text();
        let conditions = extractor.pattern.assumed.len();
        let is_whole = !matches!(end, Ok(Some(Cutoff::Unknown)));
        (conditions, end.map(|_| Pattern { is_whole, ..extractor.pattern }))
    }

    fn block(&mut self, block: &'a Block) -> Ran<Option<Cutoff>> {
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

    fn statement(&mut self, statement: &'a Statement) -> Ran<Option<Cutoff>> {
        if !self.statement_varies(statement) {
            let flow = self.interpreter.statement(statement)?;
            self.locals.resize_with(self.interpreter.locals.len(), || Local::Fixed);
            return Ok((!matches!(flow, Flow::Next)).then_some(Cutoff::Returned));
        }
        let is_known = match statement {
            Statement::If(branches, otherwise) => return self.branch(branches, otherwise),
            Statement::Call(_, function, arguments) => return self.call(*function, arguments),
            Statement::Let(value) => self.declare(value)?,
            Statement::Assign(place, Some(operator), operand) => {
                self.update(place, *operator, operand)
            }
            Statement::Rearrange(slice, Order::Reverse) => self.reverse(slice),
            Statement::For(range, body) if self.changes_nothing(body) => self.each(range, body)?,
            Statement::Print { arguments, is_line } => self.print(arguments, *is_line)?,
            _ => false,
        };
        Ok((!is_known).then_some(Cutoff::Unknown))
    }

    fn branch(
        &mut self,
        branches: &'a [(Expr, Block)],
        otherwise: &'a Block,
    ) -> Ran<Option<Cutoff>> {
        for (condition, block) in branches {
            let holds = if self.depends_on_plan(condition) {
                let count = self.pattern.assumed.len() as u32;
                if count == MAX_PLAN_CONDITIONS || self.may_print(condition) {
                    return Ok(Some(Cutoff::Unknown));
                }
                let piece = self.number_piece(condition)?.unwrap_or(Piece::Number);
                self.pattern.assumed.push(piece);
                self.assumptions >> count & 1 == 1
            } else {
                self.interpreter.number(condition)? != 0
            };
            if holds {
                return self.block(block);
            }
        }
        self.block(otherwise)
    }

    /// Inlines a call that is passed a sequence or a length.
    fn call(&mut self, function: usize, arguments: &'a [Expr]) -> Ran<Option<Cutoff>> {
        let mut parameters = Vec::new();
        let mut values = Vec::new();
        for argument in arguments {
            let (local, value) = match self.varying(argument)? {
                Some(Local::Number(piece, _)) => (Local::Number(piece, None), PLACEHOLDER),
                Some(local) => (local, PLACEHOLDER),
                None if self.depends_on_plan(argument) => return Ok(Some(Cutoff::Unknown)),
                None => (Local::Fixed, self.interpreter.value(argument)?),
            };
            parameters.push(local);
            values.push(value);
        }
        let callers = std::mem::replace(&mut self.locals, parameters);
        let callers_values = std::mem::replace(&mut self.interpreter.locals, values);
        let end = self.block(&self.interpreter.program.defined.functions[function])?;
        self.locals = callers;
        self.interpreter.locals = callers_values;
        Ok(end.filter(|end| matches!(end, Cutoff::Unknown)))
    }

    fn declare(&mut self, value: &'a Expr) -> Ran<bool> {
        let Some(local) = self.varying(value)? else { return Ok(false) };
        self.locals.push(local);
        self.interpreter.locals.push(PLACEHOLDER);
        Ok(true)
    }

    /// Classifies a value that is a sequence or a length.
    fn varying(&mut self, value: &'a Expr) -> Ran<Option<Local<'a>>> {
        if !self.depends_on_plan(value) {
            return Ok(None);
        }
        Ok(match self.sequence(value)? {
            Some(sequence) => Some(Local::Sequence(sequence)),
            None => self.number_piece(value)?.map(|piece| Local::Number(piece, Some(value))),
        })
    }

    /// The sequence that `place` is, if it is a whole one.
    fn sequence_at(&mut self, place: &Place) -> Option<&mut Sequence<'a>> {
        let (Root::Local(slot), []) = (place.root, &place.indices[..]) else { return None };
        match self.locals.get_mut(slot)? {
            Local::Sequence(sequence) => Some(sequence),
            _ => None,
        }
    }

    fn reverse(&mut self, Slice { array, from, to, .. }: &Slice) -> bool {
        let (None, None, Some(sequence)) = (from, to, self.sequence_at(array)) else {
            return false;
        };
        sequence.is_reversed = !sequence.is_reversed;
        true
    }

    fn update(&mut self, place: &Place, operator: Operator, operand: &'a Expr) -> bool {
        let stage = self.arithmetic(operator, operand, false);
        let (Some(stage), Some(sequence)) = (stage, self.sequence_at(place)) else { return false };
        sequence.stages.push(stage);
        true
    }

    /// Reads a `for` over a sequence, or over its indices.
    fn each(&mut self, range: &'a Range, body: &'a Block) -> Ran<bool> {
        let mut values = self.interpreter.locals.clone();
        if let Range::Items(items) = range {
            let is_local = !body.iter().any(|statement| self.statement_varies(statement));
            let sequence = self.sequence(items)?.filter(|_| is_local);
            return Ok(self.add_steps(sequence, Printer::Loop((body, values))));
        }
        for (slot, local) in self.locals.iter().enumerate() {
            let indexed = IndexedLoop { locals: &self.locals, slot, range, body };
            if let (Local::Sequence(sequence), Some(is_backwards)) = (local, indexed.direction()) {
                indexed.set_first_iteration(&mut values);
                let is_reversed = sequence.is_reversed != is_backwards;
                let sequence = Sequence { is_reversed, ..sequence.clone() };
                return Ok(self.add_steps(Some(sequence), Printer::Indexed((body, values), slot)));
            }
        }
        Ok(false)
    }

    fn print(&mut self, arguments: &'a [Expr], is_line: bool) -> Ran<bool> {
        let separator = if is_line { " " } else { "" };
        for (index, mut argument) in arguments.iter().enumerate() {
            if index > 0 {
                self.interpreter.text().push_str(separator);
            }
            while let Kind::Choice(parts) = &argument.kind
                && !self.depends_on_plan(&parts[0])
            {
                argument = &parts[if self.interpreter.number(&parts[0])? != 0 { 1 } else { 2 }];
            }
            if !self.depends_on_plan(argument) {
                self.interpreter.print_one(argument, separator)?;
                continue;
            }
            if let Some(piece) = self.number_piece(argument)? {
                self.end_text();
                self.pieces().push(piece);
                continue;
            }
            let printer = match argument.kind {
                Kind::Ask(Question::Plan, _) => Printer::Names { is_spaced: is_line },
                Kind::Builtin(Builtin::Text, _) => Printer::Values { is_text: true },
                _ => Printer::Values { is_text: false },
            };
            let sequence = self.sequence(argument)?;
            if !self.add_steps(sequence, printer) {
                return Ok(false);
            }
        }
        self.interpreter.text().push_str(if is_line { "\n" } else { "" });
        Ok(true)
    }

    /// Only the first sequence that is printed is replayed.
    fn add_steps(&mut self, sequence: Option<Sequence<'a>>, printer: Printer<'a>) -> bool {
        let (Some(sequence), None) = (sequence, &self.pattern.steps) else { return false };
        self.end_text();
        self.pattern.steps = Some(Steps { sequence, printer });
        true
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
            &Kind::Variable(Root::Local(slot)) => match self.locals.get(slot) {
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
            Kind::Chain(first, rest) => self.chain(first, rest)?,
            _ => None,
        })
    }

    /// Arithmetic in which the first or the second operand is a sequence, and the others are fixed.
    fn chain(
        &mut self,
        first: &'a Expr,
        rest: &'a [(Operator, Expr)],
    ) -> Ran<Option<Sequence<'a>>> {
        let is_mirrored = !self.depends_on_plan(first);
        let items = if is_mirrored { &rest[0].1 } else { first };
        let Some(mut sequence) = with_stack(|| self.sequence(items))? else { return Ok(None) };
        for (index, (operator, operand)) in rest.iter().enumerate() {
            let stage = match is_mirrored && index == 0 {
                true => self.arithmetic(*operator, first, true),
                false => self.arithmetic(*operator, operand, false),
            };
            let Some(stage) = stage else { return Ok(None) };
            sequence.stages.push(stage);
        }
        Ok(Some(sequence))
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        operand: &'a Expr,
        is_mirrored: bool,
    ) -> Option<Stage<'a>> {
        let number = self.fixed(operand).filter(|_| operator.is_arithmetic())?;
        Some(Stage::Arithmetic { operator, operand, number, is_mirrored })
    }

    /// The piece for arithmetic on the lengths of sequences.
    fn number_piece(&mut self, expression: &'a Expr) -> Ran<Option<Piece>> {
        Ok(match &expression.kind {
            Kind::Ask(Question::Cost, _) if self.depends_on_plan(expression) => Some(Piece::Cost),
            Kind::Builtin(Builtin::Len, of) => self
                .sequence(&of[0])?
                .map(|sequence| if sequence.is_filtered() { Piece::Number } else { Piece::Length }),
            &Kind::Variable(Root::Local(slot)) => match self.locals.get(slot) {
                Some(Local::Number(piece, _)) => Some(piece.clone()),
                _ => None,
            },
            Kind::Chain(..) => {
                let mut piece = Piece::Length;
                for operand in expression.children() {
                    match with_stack(|| self.number_piece(operand))? {
                        Some(Piece::Number | Piece::Cost) => piece = Piece::Number,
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
        if self.depends_on_plan(expression) || self.may_print(expression) {
            return None;
        }
        self.interpreter.number(expression).ok()
    }

    /// Whether the plan can change the value of `expression`.
    fn depends_on_plan(&self, expression: &Expr) -> bool {
        expression.any(&mut |kind| match kind {
            Kind::Ask(Question::Cost, _) => self.interpreter.program.defined.accept.is_some(),
            Kind::Ask(question, _) => matches!(question, Question::Plan | Question::Path),
            Kind::Variable(root) => self.variable_varies(*root),
            _ => false,
        })
    }

    fn variable_varies(&self, root: Root) -> bool {
        let Root::Local(slot) = root else { return false };
        matches!(self.locals.get(slot), Some(Local::Number(..) | Local::Sequence(_)))
    }

    fn statement_varies(&self, statement: &Statement) -> bool {
        statement.any(&mut |part| {
            part.expressions().into_iter().any(|it| self.depends_on_plan(it))
                || part.changed().iter().any(|place| self.variable_varies(place.root))
        })
    }

    /// Whether it can be computed for one step alone, with no search, and prints nothing.
    fn is_pure(&self, expression: &Expr) -> bool {
        !self.depends_on_plan(expression) && !asks(expression) && !self.may_print(expression)
    }

    fn may_print(&self, expression: &Expr) -> bool {
        let mut functions = self.interpreter.program.defined.functions.iter().flatten();
        expression.any(&mut |kind| matches!(kind, Kind::Call(..)))
            && functions.any(|it| it.any(&mut |part| matches!(part, Statement::Print { .. })))
    }

    /// Whether a loop runs every iteration, asks for no search, and changes no outer variable.
    fn changes_nothing(&self, body: &Block) -> bool {
        let is_outer =
            |place: &&Place| matches!(place.root, Root::Local(it) if it < self.locals.len());
        !body.iter().any(|statement| {
            statement.any(&mut |part| {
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
