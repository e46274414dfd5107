//! Computing values.

use std::borrow::Cow;

use super::graphs::Graph;
use super::grids;
use super::interpreter::{Flow, Interpreter, MEMORY_CHECK_INTERVAL};
use super::items::Items;
use super::messages::not_unpacked;
use super::messages::{COUNTING_HELP, NOT_INDEXABLE, WANTS_ARRAY, WANTS_INDEX, WANTS_NUMBER};
use super::{Loop, Ran, arrays, operations};
use crate::base::Error;
use crate::rules::language::{
    Builtin, Comprehension, Data, Exit, Expr, Kind, MAX_ELEMENTS, Operator, Orientation, Range,
    Root, Span, with_stack,
};

impl Interpreter<'_> {
    #[inline]
    pub(crate) fn number(&mut self, expression: &Expr) -> Ran<i64> {
        match self.value(expression)? {
            Data::Number(number) => Ok(number),
            _ => Err(expression.span.fault(WANTS_NUMBER).into()),
        }
    }

    /// The most common expressions are handled here, to avoid the large stack frame of `compute`.
    #[inline(always)]
    pub(crate) fn value(&mut self, expression: &Expr) -> Ran<Data> {
        match &expression.kind {
            &Kind::Constant(Data::Number(number), _) => Ok(Data::Number(number)),
            Kind::Variable(root) => Ok(self.variable(*root).clone()),
            &Kind::Global(slot, _) => Ok(self.program.constants[slot].clone()),
            _ if let Some(number) = self.scalar(expression) => Ok(Data::Number(number)),
            _ => with_stack(|| self.compute(expression)),
        }
    }

    fn compute(&mut self, &Expr { span, ref kind }: &Expr) -> Ran<Data> {
        let at_span = |message: String| span.fault(message);
        Ok(match kind {
            Kind::Constant(data, _) | Kind::Text(data) => data.clone(),
            Kind::Global(slot, _) => self.program.constants[*slot].clone(),
            Kind::Ask(question, arguments) => self.ask(*question, arguments, span)?,
            Kind::Variable(root) => self.variable(*root).clone(),
            Kind::Index(array, indices) => self.index(array, indices)?,
            &Kind::Part { ref row, index, len } => {
                let row = self.value(row)?;
                let items = row.items().filter(|items| items.len() == len);
                items
                    .ok_or_else(|| at_span(not_unpacked(len, &row.describe())))?
                    .at(index)
                    .into_owned()
            }
            Kind::Negate(inner) => {
                let inner = self.value(inner)?;
                self.binary(Operator::Subtract, &Data::Number(0), &inner, span)?
            }
            Kind::Not(inner) => Data::Number((self.number(inner)? == 0).into()),
            Kind::Chain(first, rest) => self.chain(first, rest)?,
            Kind::Choice(parts) => {
                let is_true = self.number(&parts[0])? != 0;
                self.value(&parts[if is_true { 1 } else { 2 }])?
            }
            Kind::List(items) => {
                self.spend(items.len(), span)?;
                Data::array(self.values(items)?).map_err(at_span)?
            }
            Kind::Repeat(parts) => self.repeat(parts, span)?,
            Kind::Each(each) => self.comprehension(each, span)?,
            Kind::Call(function, arguments) => {
                self.call(span, *function, arguments)?.ok_or_else(|| {
                    span.fault("this call ended without a value")
                        .help("end the function with `return VALUE`")
                })?
            }
            Kind::Builtin(Builtin::GraphDistances(orientation), arguments) => {
                self.graph_distances(*orientation, arguments, span)?
            }
            Kind::Builtin(builtin @ (Builtin::Distances | Builtin::Components), arguments) => {
                self.search_grid(*builtin, arguments, span)?
            }
            Kind::Builtin(builtin, arguments) => {
                let arguments = self.values(arguments)?;
                let touched = match builtin {
                    Builtin::Len | Builtin::Cols | Builtin::Inside => 0,
                    Builtin::Slice => 0,
                    Builtin::Concat => arguments[0].size() + arguments[1].size(),
                    _ => arguments[0].size().saturating_sub(1),
                };
                self.spend(touched, span)?;
                match (builtin, &arguments[..]) {
                    // Even an empty group takes as much memory as eight numbers.
                    (Builtin::Group, &[.., Data::Number(groups)])
                        if groups as u64 <= MAX_ELEMENTS as u64 =>
                    {
                        self.check_memory(2 * touched + 8 * groups as usize)?
                    }
                    (Builtin::FindAll | Builtin::Concat, _) => self.check_memory(2 * touched)?,
                    (Builtin::Adjacency(_), [_, vertices]) => {
                        let count = vertices.flat()[1].clamp(0, MAX_ELEMENTS as i64);
                        self.check_memory(3 * touched + 8 * count as usize)?
                    }
                    _ => {}
                }
                let result = operations::builtin(*builtin, &arguments).map_err(at_span)?;
                if *builtin == Builtin::Slice {
                    self.spend(result.size(), span)?;
                }
                result
            }
        })
    }

    fn graph_distances(&mut self, way: Orientation, arguments: &[Expr], span: Span) -> Ran<Data> {
        let arguments = self.values(arguments)?;
        let known = self.graphs.iter().position(|graph| graph.is_of(&arguments[0], way));
        if known.is_none() {
            self.spend(arguments[0].size(), span)?;
            self.check_memory(arguments[0].size())?;
            let graph = Graph::new(&arguments[0], &arguments[1], way);
            self.graphs.push(graph.map_err(|error| exit(error, span))?);
        }
        let index = known.unwrap_or(self.graphs.len() - 1);
        let graph = &mut self.graphs[index];
        let distances = graph.distances(&arguments[2]).map_err(|error| exit(error, span))?;
        // The search takes far longer than its steps, which count only the result.
        self.budget.map_or(Ok(()), |budget| budget.poll(0)).map_err(Exit::Stopped)?;
        self.spend(distances.size(), span).map(|()| distances)
    }

    fn search_grid(&mut self, builtin: Builtin, arguments: &[Expr], span: Span) -> Ran<Data> {
        let (mut values, mut symbol) = (Vec::new(), None);
        for (number, argument) in arguments.iter().enumerate() {
            let (Builtin::Distances, 1, Kind::Builtin(Builtin::FindAll, of)) =
                (builtin, number, &argument.kind)
            else {
                values.push(self.value(argument)?);
                continue;
            };
            // The sources may be millions, so the cells of a map that hold a symbol are not listed.
            let of = self.values(of)?;
            self.spend(of[0].size(), argument.span)?;
            symbol = of[1].number().filter(|_| of[0].has_shape_of(&values[0]) && of[0].depth() > 0);
            values.push(match symbol {
                Some(_) => of[0].clone(),
                None => operations::builtin(Builtin::FindAll, &of)
                    .map_err(|why| argument.span.fault(why))?,
            });
        }
        self.spend(values[0].size().saturating_sub(1), span)?;
        self.check_memory(2 * values[0].size())?;
        grids::search(builtin, &values, symbol).map_err(|error| exit(error, span))
    }

    fn values(&mut self, expressions: &[Expr]) -> Ran<Vec<Data>> {
        let mut values = Vec::with_capacity(expressions.len());
        for expression in expressions {
            values.push(self.value(expression)?);
        }
        Ok(values)
    }

    pub(super) fn variable(&mut self, root: Root) -> &mut Data {
        match root {
            Root::State(number) => &mut self.state[number],
            Root::Local(index) => &mut self.locals[self.frame + index],
        }
    }

    pub(crate) fn indices(&mut self, indices: &[Expr]) -> Ran<Vec<(i64, Span)>> {
        let mut all = Vec::with_capacity(indices.len().max(3));
        for index in indices {
            match self.value(index)? {
                Data::Number(number) => all.push((number, index.span)),
                cell if cell.depth() == 1 => {
                    cell.each_number(|number| all.push((number, index.span)))
                }
                _ => return Err(index.span.fault(WANTS_INDEX).into()),
            }
        }
        Ok(all)
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        a: &Data,
        b: &Data,
        span: Span,
    ) -> Ran<Data> {
        if let (&Data::Number(a), &Data::Number(b)) = (a, b) {
            let result = operations::arithmetic(operator, a, b).map_err(|why| span.fault(why))?;
            return Ok(Data::Number(result));
        }
        self.spend(a.size().max(b.size()).saturating_sub(1), span)?;
        Ok(operations::binary(operator, a, b).map_err(|why| span.fault(why))?)
    }

    /// A variable is read after its indices are computed.
    fn index(&mut self, array: &Expr, indices: &[Expr]) -> Ran<Data> {
        if let Kind::Variable(root) = array.kind {
            let indices = self.indices(indices)?;
            return element(self.variable(root), &indices).map(Cow::into_owned);
        }
        element(&self.value(array)?, &self.indices(indices)?).map(Cow::into_owned)
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Ran<Data> {
        let mut left = self.value(first)?;
        for (operator, right) in rest {
            let span = first.span.to(right.span);
            left = match (operator, &left) {
                (Operator::And, Data::Number(0)) => Data::Number(0),
                (Operator::Or, &Data::Number(number)) if number != 0 => Data::Number(1),
                _ => {
                    let right = self.value(right)?;
                    self.binary(*operator, &left, &right, span)?
                }
            };
        }
        Ok(left)
    }

    fn repeat(&mut self, [item, count]: &[Expr; 2], span: Span) -> Ran<Data> {
        let item = self.value(item)?;
        let count = self.number(count)?;
        let count = usize::try_from(count)
            .map_err(|_| span.fault(format!("the length is negative: {count}")))?;
        Data::check_size(count.saturating_mul(item.size().max(1)))
            .map_err(|why| span.fault(why))?;
        self.spend(count, span)?;
        self.check_memory(count)?;
        Ok(Data::array(vec![item; count]).map_err(|why| span.fault(why))?)
    }

    fn comprehension(&mut self, each: &Comprehension, span: Span) -> Ran<Data> {
        let Comprehension { range, filter, item } = each;
        let mut choices = self.items(range)?;
        let mut items = Vec::new();
        let mut size = 0;
        if let (Items::Numbers(numbers), None) = (&choices, filter) {
            Data::check_size(numbers.size_hint().0).map_err(|why| span.fault(why))?;
        }
        for done in 0.. {
            if let Some(all) = self.offer(done, Loop::Each(each, &items), &choices)? {
                return Ok(all);
            }
            let Some(choice) = choices.next() else { break };
            self.spend(1, span)?;
            self.locals.push(choice);
            if let Some(filter) = filter
                && self.number(filter)? == 0
            {
                self.locals.pop();
                continue;
            }
            let item = self.value(item)?;
            self.locals.pop();
            size += item.size().max(1);
            Data::check_size(size).map_err(|why| span.fault(why))?;
            if (items.len() + 1).is_multiple_of(MEMORY_CHECK_INTERVAL)
                || item.size() > MEMORY_CHECK_INTERVAL
            {
                self.check_memory(size)?;
            }
            items.push(item);
        }
        Ok(Data::compact(items).map_err(|why| span.fault(why))?)
    }

    pub(crate) fn items(&mut self, range: &Range) -> Ran<Items> {
        match range {
            Range::Between { from, to, is_inclusive } => {
                let mut numbers = self.number(from)?..=self.number(to)?;
                if !is_inclusive {
                    numbers.next_back();
                }
                Ok(Items::Numbers(numbers))
            }
            Range::Items(Expr { span, kind: Kind::Builtin(Builtin::FindAll, arguments) }) => {
                // Unlike an array, the range of a loop may have more numbers than the limit.
                let arguments = self.values(arguments)?;
                self.spend(arguments[0].size(), *span)?;
                let (indices, axes) = arrays::find_all(&arguments[0], &arguments[1])
                    .map_err(|why| span.fault(why))?;
                Ok(Items::Elements(arrays::positions(indices, axes), 0))
            }
            Range::Items(array) => match self.value(array)? {
                Data::Number(_) => Err(array.span.fault(WANTS_ARRAY).help(COUNTING_HELP).into()),
                elements => Ok(Items::Elements(elements, 0)),
            },
        }
    }

    pub(super) fn call(
        &mut self,
        span: Span,
        function: usize,
        arguments: &[Expr],
    ) -> Ran<Option<Data>> {
        self.spend(1, span)?;
        let arguments = self.values(arguments)?;
        let program = self.program;
        let caller = std::mem::replace(&mut self.frame, self.locals.len());
        self.locals.extend(arguments);
        let flow = self.block(&program.defined.functions[function])?;
        self.locals.truncate(std::mem::replace(&mut self.frame, caller));
        Ok(if let Flow::Return(value) = flow { value } else { None })
    }
}

/// A search inside a built-in function either meets a limit, or finds a fault in its arguments.
fn exit(error: Error, span: Span) -> Exit {
    match error {
        Error::Stopped(reason) => Exit::Stopped(reason),
        error => span.fault(error).into(),
    }
}

#[inline]
pub(super) fn element<'a>(data: &'a Data, indices: &[(i64, Span)]) -> Ran<Cow<'a, Data>> {
    let follow =
        |count: usize| data.element(indices[..count].iter().map(|it| arrays::position_of(it.0)));
    follow(indices.len()).ok_or_else(|| {
        // The index at fault is the one after the most that can be followed.
        let (level, (index, span)) = (0..indices.len())
            .rev()
            .find_map(|count| Some((follow(count)?, indices[count])))
            .expect("no indices at all can be followed");
        match level.items().map(|items| items.len()) {
            Some(len) => span
                .fault(format!("the index {index} is out of bounds for an array of {len}"))
                .into(),
            None => span.fault(NOT_INDEXABLE).into(),
        }
    })
}
