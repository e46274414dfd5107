//! The items of a file.

use super::lexer::{Parsed, Token, lex};
use super::parser::{Access, Binder, Declarations, Global, Parser, Scope, Signature};
use super::vocabulary::{ITEMS, advice};
use crate::rules::language::{
    Asks, Data, Expr, Input, Kind, Names, Output, Range, Root, Schema, Span, StateItem, Template,
    ValueItem, ValueKind, closest, only,
};

pub(crate) fn parse(text: &str) -> Parsed<Template> {
    let (scope, file) = (Scope::default(), Declarations::default());
    let mut parser = Parser { lexemes: lex(text)?, position: 0, scope, file };
    parser.items()?;
    Ok(Template { defined: parser.file.defined.into(), ..parser.file.template })
}

impl<'a> Parser<'a> {
    fn items(&mut self) -> Parsed<()> {
        loop {
            self.skip_separators();
            let span = self.span();
            let word = match *self.peek() {
                Token::End => return self.check_file(span),
                Token::Word(word) => word,
                _ => return Err(self.expected("an item, such as `state` or `move`")),
            };
            self.position += 1;
            self.scope = Scope::default();
            self.item(word, span)?;
            let may_print = matches!(word, "fn" | "output" | "show");
            if let (Some(span), false) = (self.scope.prints, may_print) {
                return Err(span.fault("only `output` and `show` can print"));
            }
            self.end_of_statement()?;
        }
    }

    /// Checks that the items fit together. `end` is the end of the file.
    fn check_file(&self, end: Span) -> Parsed<()> {
        let Declarations { template, defined, .. } = &self.file;
        let asks = defined.output.as_ref().map(|output| output.asks).unwrap_or_default();
        let is_problem = defined.output.is_some() || !template.inputs.is_empty();
        let has_search =
            !template.moves.is_empty() || !defined.starts.is_empty() || defined.goal.is_some();
        if template.states.is_empty() && (has_search || !is_problem || asks.states.is_some()) {
            let fault = asks.states.unwrap_or(end).fault("the rules declare no state");
            return Err(fault.help("add a line such as `state n: 0..100`"));
        }
        if let Some(span) = defined.opens.filter(|_| asks.best_plans) {
            let fault = span.fault("a file with `opens` has no `ways` and no `on_best`");
            return Err(fault.help("to count plans, make the time part of the state"));
        }
        if let Some(accept) = defined.accept.as_ref().filter(|_| !asks.plan) {
            let fault = accept.span.fault("there is no plan in the `output` to accept");
            return Err(fault.help("print `plan` or `path(…)`, or remove this line"));
        }
        self.check_goal()
    }

    fn check_goal(&self) -> Parsed<()> {
        let defined = &self.file.defined;
        let question = defined.output.as_ref().and_then(|output| output.asks.goal);
        let fault = match (&defined.goal, &defined.estimate, question) {
            (None, Some(estimate), _) => {
                estimate.span.fault("an `estimate` needs a goal, and there is none")
            }
            (None, _, Some(span)) => span.fault("this asks about the goal, and there is none"),
            _ => return Ok(()),
        };
        Err(fault.help("add a line such as `goal n == 0`"))
    }

    fn item(&mut self, word: &str, span: Span) -> Parsed<()> {
        let defined = &self.file.defined;
        match word {
            "param" | "const" => self.constant(word == "param")?,
            "enum" => self.enumeration()?,
            "state" => self.state()?,
            "fn" => self.function()?,
            "move" => self.moves()?,
            "input" => self.inputs()?,
            "start" => {
                let schema = self.schema("start", span, false)?;
                self.file.defined.starts.push(schema);
            }
            "assume" => {
                let condition = self.constant_expression("a guarantee")?;
                self.note_edge_order(&condition);
                self.value_item(self.span_from(span), ValueKind::Assume(condition));
            }
            "goal" if defined.goal.is_some() => {
                let fault = span.fault("there is already a goal");
                return Err(fault.help("join the two with `||` or `&&`"));
            }
            "goal" => self.file.defined.goal = Some(self.formula("a goal")?),
            "deadline" if defined.deadline.is_none() => {
                self.file.defined.deadline = Some(self.formula("a deadline")?);
                self.file.template.space_uses |= self.scope.uses;
            }
            "estimate" if defined.estimate.is_none() => {
                self.file.defined.estimate = Some(self.formula("an estimate")?);
            }
            "show" if defined.show.is_none() => {
                self.file.defined.show =
                    Some(self.with_access(Access::Read, "`show`", Self::block)?);
            }
            "output" if defined.output.is_none() => {
                self.scope.asks = Some(Asks::default());
                let block = self.with_access(Access::None, "`output`", Self::block)?;
                self.file.defined.output =
                    Some(Output { block, asks: self.scope.asks.unwrap_or_default() });
            }
            "cases" if !self.file.template.inputs.is_empty() => {
                return Err(span.fault("`cases` must come before every `input`"));
            }
            "cases" if self.file.template.cases.is_none() => {
                self.file.template.cases = Some(self.cases()?)
            }
            "accept" if defined.accept.is_none() => {
                self.file.defined.accept = Some(self.acceptance(span)?);
            }
            "limits" if self.file.template.limits.is_none() => {
                self.file.template.limits = Some(self.limits()?);
            }
            "sample" => {
                let sample = self.sample(span)?;
                self.file.template.samples.push(sample);
            }
            "deadline" | "estimate" | "show" | "output" | "cases" | "accept" | "limits" => {
                return Err(span.fault(format!("`{word}` appears twice")).help("merge the two"));
            }
            _ => {
                let help = match (closest(word, ITEMS.into_iter()), advice(word)) {
                    (Some(meant), _) => format!("did you mean `{meant}`?"),
                    (None, Some(advice)) if word.starts_with(['d', 'f']) => advice.into(),
                    _ => format!("the items are {}", ITEMS.join(", ")),
                };
                return Err(span.fault(format!("`{word}` does not start an item")).help(help));
            }
        }
        Ok(())
    }

    fn value_item(&mut self, span: Span, kind: ValueKind) {
        self.file.template.values.push(ValueItem { span, uses: self.scope.uses, kind });
    }

    /// Declares a constant that depends on the inputs this item has used, and returns its slot.
    fn new_constant(
        &mut self,
        name: (&'a str, Span),
        names: Option<Names>,
        is_given: bool,
    ) -> Parsed<usize> {
        let slot = self.file.template.constants;
        self.file.template.constants += 1;
        if is_given {
            self.file.defined.parameters.push((name.0.into(), slot));
        }
        self.declare(name, Global::Constant { slot, names, uses: self.scope.uses })?;
        Ok(slot)
    }

    fn constant(&mut self, is_parameter: bool) -> Parsed<()> {
        let (name, span) = self.new_name()?;
        let mut value = None;
        if self.accept("=") {
            value = Some(self.constant_expression("a constant")?);
        } else if !is_parameter {
            let help = format!("write `const {name} = 1`; constants have no declared types");
            return Err(self.expected("`=`").help(help));
        }
        let slot =
            self.new_constant((name, span), value.as_ref().and_then(enum_of), is_parameter)?;
        let parameter = is_parameter.then(|| name.into());
        self.value_item(span, ValueKind::Constant { slot, parameter, value });
        Ok(())
    }

    fn inputs(&mut self) -> Parsed<()> {
        let first = self.file.template.inputs.len();
        loop {
            let (name, span) = self.new_name()?;
            self.expect(":")
                .map_err(|fault| fault.help(format!("give its form: `input {name}: 1..=100`")))?;
            let form = self.form()?;
            let number = self.file.template.inputs.len();
            self.scope.uses = only(number);
            let slot = self.new_constant((name, span), None, true)?;
            self.value_item(span, ValueKind::Input(number));
            let input = Input { name: name.into(), span, slot, form, starts_line: number == first };
            self.file.template.inputs.push(input);
            if !self.accept(",") {
                return Ok(());
            }
        }
    }

    fn enumeration(&mut self) -> Parsed<()> {
        let name = self.new_name()?;
        let mut constants = Vec::new();
        if !self.accept_below("{") {
            return Err(self.expected("`{`"));
        }
        while constants.is_empty() || !self.accept_below("}") {
            self.skip_line_ends();
            constants.push(self.new_name()?);
            if !self.accept(",") && !self.is_at("}") && *self.peek() != Token::LineEnd {
                return Err(self
                    .expected("`,` or `}`")
                    .help("an enum's constants count from 0, in order"));
            }
        }
        let names: Names = constants.iter().map(|constant| constant.0.into()).collect();
        self.declare(name, Global::Enum(Data::numbers(0..names.len() as i64), names.clone()))?;
        (0..).zip(constants).try_for_each(|(number, name)| {
            self.declare(name, Global::EnumConstant(number, names.clone()))
        })
    }

    fn state(&mut self) -> Parsed<()> {
        let (name, span) = self.new_name()?;
        self.expect(":")
            .map_err(|fault| fault.help(format!("give its range: `state {name}: 0..10`")))?;
        let (lengths, element) = self.state_type()?;
        self.file.template.types_use |= self.scope.uses;
        self.file.template.space_uses |= self.scope.uses;
        let declaration = self.span_from(span);
        let initial = if self.accept("=") { Some(self.formula("a start value")?) } else { None };
        self.declare((name, span), Global::State(self.file.template.states.len()))?;
        let item = StateItem { name: name.into(), span: declaration, lengths, element, initial };
        self.file.template.states.push(item);
        Ok(())
    }

    fn function(&mut self) -> Parsed<()> {
        let name = self.new_name()?;
        self.expect("(")?;
        let parameter = |this: &mut Self| {
            let name = this.new_name()?;
            if this.is_at(":") {
                return Err(this.span().fault("parameters have no declared types"));
            }
            this.push_parameter(&Binder { names: vec![name], is_pattern: false })
        };
        let arity = self.list(")", parameter)?.len();
        self.scope.function = Some(name.0);
        let body = self.block()?;
        let number = self.file.defined.functions.len();
        self.file.defined.functions.push(body);
        let Scope { access: (access, _), max_nesting: nesting, uses, prints, .. } = self.scope;
        let signature =
            Signature { number, arity, access, nesting, uses, prints: prints.is_some() };
        self.declare(name, Global::Function(signature))
    }

    fn moves(&mut self) -> Parsed<()> {
        let (name, span) = self.new_name()?;
        if !self.file.move_names.insert(name) {
            return Err(span
                .fault(format!("there is already a move `{name}`"))
                .help("a plan could not tell them apart; rename one"));
        }
        let schema = self.schema(name, span, true)?;
        self.file.template.moves.push(schema.into());
        self.file.template.space_uses |= self.scope.uses;
        Ok(())
    }

    /// Reads a parameter's range, and adds the parameter to `picked` if the state decides that.
    fn parameter(&mut self, picked: &mut Vec<usize>, is_move: bool) -> Parsed<Range> {
        let (binder, range, (access, accessed)) =
            self.with_access(Access::Read, "a parameter's range", |this| {
                let (binder, range) = this.binding()?;
                Ok((binder, range, this.scope.access))
            })?;
        let mut is_picked = |kind: &Kind| match kind {
            Kind::Variable(Root::Local(local)) => picked.contains(local),
            _ => false,
        };
        let uses_picked = range.expressions().iter().any(|part| part.any(&mut is_picked));
        if access > Access::None || uses_picked {
            if !is_move || range.as_row().is_none() {
                let span = if access > Access::None { accessed } else { range.span() };
                let fault = span.fault("a parameter's range may not depend on the state");
                let help = "give the widest range and `require` the rest; \
                    a move may also pick a row of a constant, as in `ADJ[v]` or `outgoing(roads, v)`";
                return Err(fault.help(help));
            }
            picked.push(self.scope.locals.len());
        }
        self.push_parameter(&binder)?;
        // Listing the choices recurses once for each parameter.
        self.check_depth(self.scope.locals.len(), range.span()).map(|()| range)
    }

    fn schema(&mut self, name: &str, span: Span, is_move: bool) -> Parsed<Schema> {
        let mut picked = Vec::new();
        let ranges = if self.accept("(") {
            self.list(")", |this| this.parameter(&mut picked, is_move))?
        } else {
            Vec::new()
        };
        let mut printed = self.printed_name(is_move)?;
        let mut cost = self.clause("cost", is_move)?;
        let opens = self.clause("opens", is_move)?;
        let period = self.clause("every", opens.is_some())?;
        if let Some(opens) = &opens {
            self.file.defined.opens.get_or_insert(opens.span);
        }
        if cost.is_none() {
            cost = self.clause("cost", is_move)?;
        }
        if printed.is_none() {
            printed = self.printed_name(is_move)?;
        }
        let (printed, reads_state) = printed.unzip();
        let name_reads_state = reads_state == Some(true);
        let body = self.block()?;
        let names = ranges.iter().map(enum_over).collect();
        Ok(Schema {
            name: name.into(),
            span,
            ranges,
            picked,
            names,
            printed,
            name_reads_state,
            cost,
            opens,
            period,
            body,
        })
    }

    /// Parses `as` and a name if that is allowed and comes next, and says whether it reads the state.
    fn printed_name(&mut self, is_allowed: bool) -> Parsed<Option<(Expr, bool)>> {
        if !(is_allowed && self.accept("as")) {
            return Ok(None);
        }
        self.with_access(Access::Read, "a move's name", |this| {
            Ok(Some((this.expression()?, this.scope.access.0 > Access::None)))
        })
    }

    /// Parses `word` and its amount, if that is allowed and comes next.
    fn clause(&mut self, word: &str, is_allowed: bool) -> Parsed<Option<Expr>> {
        if is_allowed && self.accept(word) { self.formula("a cost").map(Some) } else { Ok(None) }
    }
}

/// The enum that every number in a value comes from, if the syntax shows one.
fn enum_of(expression: &Expr) -> Option<Names> {
    match &expression.kind {
        Kind::Constant(_, names) | Kind::Global(_, names) => names.clone(),
        Kind::Index(array, _) => enum_of(array),
        Kind::List(items) => common_enum(items.iter()),
        _ => None,
    }
}

fn enum_over(range: &Range) -> Option<Names> {
    match range {
        Range::Between { from, to, .. } => common_enum([from, to].into_iter()),
        Range::Items(items) => enum_of(items),
    }
}

fn common_enum<'a>(all: impl Iterator<Item = &'a Expr>) -> Option<Names> {
    all.map(enum_of).reduce(|one, other| {
        one.filter(|one| other.is_some_and(|other| Names::ptr_eq(one, &other)))
    })?
}
