//! A rules file that is parsed once, and made into an instance for each case of an input.

use std::collections::HashMap;
use std::sync::Arc;

use super::instance::Instance;
use crate::base::{Budget, Error};
use crate::rules::compile::{Engine, accelerate};
use crate::rules::language::{
    Accelerate, Cases, Data, EmptyLines, Fault, Form, Input, Inputs, Misread, Program, Reader,
    Source, Span, Template, ValueItem, ValueKind, line_and_column, only, syntax,
};

/// The approximate memory of a case, apart from its constants.
const CASE_BYTES: usize = 256;

pub(crate) struct Prepared {
    pub(crate) source: Arc<Source>,
    pub(crate) template: Template,
    /// The parameters and inputs that were set.
    pub(crate) given: HashMap<String, Data>,
    pub(super) engine: Engine,
    /// The program with only the constants that no input affects.
    pub(crate) base: Program,
}

/// A judge's input, and what messages call it.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
}

/// One test case of an input: a program that has all its constants.
#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) program: Program,
    /// The byte offset of the case in its input.
    pub(crate) at: usize,
}

impl Text<'_> {
    pub(crate) fn error(self, at: usize, cause: String, help: &str) -> Error {
        let (line, column) = line_and_column(self.text, at);
        Error::Invalid(format!("{}:{line}:{column}: {cause}\nhelp: {help}", self.name))
    }
}

impl Prepared {
    #[expect(clippy::boxed_local, reason = "faults are passed in boxes")]
    pub(crate) fn error(&self, fault: Box<Fault>) -> Error {
        self.source.error(*fault, None)
    }

    pub(crate) fn accelerate(&self) -> Accelerate {
        accelerate(self.engine)
    }

    /// Computes a constant of `program`, or says whether an `assume` holds.
    pub(crate) fn run_item(
        &self,
        program: &mut Program,
        item: &ValueItem,
        budget: &Budget,
    ) -> Result<bool, Box<Fault>> {
        program.run_item(item, &self.given, self.accelerate(), budget)
    }

    /// The error for an `assume`, or a `require` of the output, that is false of `what`.
    pub(crate) fn broken(&self, input: Text, at: usize, what: &str, condition: Span) -> Error {
        let cause = format!("{what} breaks the guarantee {}", self.source.cite(condition));
        input.error(
            at,
            cause,
            "fix the input, or change the rules if the problem allows this input",
        )
    }

    /// Every case of `input`, which must hold nothing else.
    pub(crate) fn cases(
        &self,
        input: Text,
        framing: Option<&Cases>,
        budget: &Budget,
    ) -> Result<Vec<Case>, Error> {
        let mut reader = Reader::new(input.text, EmptyLines::AreValues);
        let cases = self.read_cases(input, framing, &mut reader, budget);
        let may_be_misread = matches!(cases, Err(Error::Invalid(_))) || reader.has_read_past_end;
        if !(may_be_misread && reader.has_read_empty) {
            return cases;
        }
        // The empty lines may only have been there to separate values, so try again without them.
        let mut reader = Reader::new(input.text, EmptyLines::AreSkipped);
        match self.read_cases(input, framing, &mut reader, budget) {
            Err(Error::Invalid(_)) => cases,
            other => other,
        }
    }

    fn read_cases(
        &self,
        input: Text,
        framing: Option<&Cases>,
        reader: &mut Reader,
        budget: &Budget,
    ) -> Result<Vec<Case>, Error> {
        let count = self.count(input, framing, reader, budget)?;
        let mut cases = Vec::new();
        let mut bytes = 0;
        while cases.len() < count {
            let at = reader.next_place();
            let progress = reader.progress();
            match framing {
                Some(Cases::Until(last)) if reader.takes(last) => break,
                Some(Cases::Until(last)) if reader.is_done() => {
                    let cause = format!("the input ends without `{}`", last.escape_debug());
                    let end = input.text.trim_end().len();
                    return Err(input.error(end, cause, "add that as its last line"));
                }
                Some(Cases::UntilEnd) if reader.is_done() => break,
                _ => {}
            }
            let number = framing.map(|_| cases.len() + 1);
            let program = self.case(Some((input, reader)), number, budget)?;
            bytes += CASE_BYTES + program.bytes - self.base.bytes;
            budget.check_bytes(bytes)?;
            if count == usize::MAX && reader.progress() == progress {
                break;
            }
            // Without a count, an empty line between cases is not itself a case.
            if count < usize::MAX || reader.next_place() > at {
                cases.push(Case { program, at });
            }
        }
        if !reader.is_done() {
            let last = self.template.inputs.last();
            let last = last.map_or("the start".into(), |last| format!("`{}`", last.name));
            let cause = format!("{} is left over after {last}", reader.next_shown());
            let help = "remove it, or fix the sizes before it";
            return Err(input.error(reader.next_place(), cause, help));
        }
        Ok(cases)
    }

    /// The number of cases, or `usize::MAX` if the input does not start with it.
    fn count(
        &self,
        input: Text,
        framing: Option<&Cases>,
        reader: &mut Reader,
        budget: &Budget,
    ) -> Result<usize, Error> {
        let interval = match framing {
            None => return Ok(1),
            Some(Cases::Counted(interval)) => interval,
            Some(_) => return Ok(usize::MAX),
        };
        let (low, high) = self.base.interval(interval, budget).map_err(|it| self.error(it))?;
        match reader.input(&Form::Number(low.max(0), high), true) {
            Ok(count) => Ok(count.number().unwrap_or(0) as usize),
            Err(Misread { at, why, .. }) => {
                let help = "start the input with the number of cases";
                Err(input.error(at, format!("the number of cases {why}"), help))
            }
        }
    }

    /// The first case of `input`, or without one, the case whose inputs were set.
    pub(crate) fn first_case(
        &self,
        input: Option<Text>,
        budget: &Budget,
    ) -> Result<Program, Error> {
        let Some(input) = input else { return self.case(None, None, budget) };
        let first = self.cases(input, self.template.cases.as_ref(), budget)?.into_iter().next();
        let first =
            first.ok_or_else(|| input.error(0, "the input has no case".into(), "add one"))?;
        Ok(first.program)
    }

    fn case(
        &self,
        mut text: Option<(Text, &mut Reader)>,
        number: Option<usize>,
        budget: &Budget,
    ) -> Result<Program, Error> {
        let mut program = self.base.clone();
        let in_case = || number.map_or(String::new(), |number| format!(" of case {number}"));
        let mut offsets = [0; Inputs::BITS as usize];
        for item in self.template.values.iter().filter(|item| item.uses != 0) {
            if let ValueKind::Input(index) = item.kind {
                let input = &self.template.inputs[index];
                let offset = text.as_ref().map_or(0, |(_, reader)| reader.next_place());
                offsets[only(index).ilog2() as usize] = offset;
                let data = self.input(input, &program, &mut text, &in_case, budget)?;
                program.set(input.slot, data, input.span, budget).map_err(|it| self.error(it))?;
            } else if !self.run_item(&mut program, item, budget).map_err(|it| self.error(it))? {
                let last = item.uses.ilog2() as usize;
                let what = format!("`{}`{}", self.template.inputs[last].name, in_case());
                return Err(match text {
                    Some((input, _)) => self.broken(input, offsets[last], &what, item.span),
                    None => self.error(item.span.fault(format!("this does not hold of {what}"))),
                });
            }
        }
        Ok(program)
    }

    /// Reads one input. A value that was set replaces the one that is read.
    fn input(
        &self,
        input: &Input,
        program: &Program,
        text: &mut Option<(Text, &mut Reader)>,
        in_case: &dyn Fn() -> String,
        budget: &Budget,
    ) -> Result<Data, Error> {
        let form =
            Form::new(&input.form, input.span, program, budget).map_err(|it| self.error(it))?;
        let cause = |Misread { path, why, .. }: &Misread| {
            format!("`{}{path}`{} {why}", input.name, in_case())
        };
        let mut read = None;
        if let Some((text, reader)) = text {
            read = Some(reader.input(&form, input.starts_line).map_err(|error| {
                let declared =
                    format!("`{}` is declared at {}", input.name, self.source.location(input.span));
                let help = format!("fix the value, or the sizes before it; {declared}");
                text.error(error.at, cause(&error), &help)
            })?);
        }
        if let Some(given) = self.given.get(&input.name) {
            form.check(given).map_err(|it| self.error(input.span.fault(cause(&it))))?;
            return Ok(given.clone());
        }
        read.ok_or_else(|| self.error(input.span.unset("input", &input.name)))
    }

    /// The same parameters with another `text` of the rules, which must have the same inputs.
    pub(crate) fn with_text(&self, text: String, budget: &Budget) -> Result<Self, Box<Fault>> {
        let template = syntax::parse(&text)?;
        let base = template.base(&self.given, self.accelerate(), budget)?;
        let source = Arc::new(Source { name: self.source.name.clone(), text });
        Ok(Self { source, template, given: self.given.clone(), engine: self.engine, base })
    }

    /// The case whose inputs have these `values`, whether or not they meet the guarantees.
    pub(crate) fn case_of(&self, values: &[Data], budget: &Budget) -> Result<Program, Box<Fault>> {
        let mut program = self.base.clone();
        for item in self.template.values.iter().filter(|item| item.uses != 0) {
            match item.kind {
                ValueKind::Input(index) => {
                    let slot = self.template.inputs[index].slot;
                    program.set(slot, values[index].clone(), item.span, budget)?;
                }
                ValueKind::Constant { .. } => drop(self.run_item(&mut program, item, budget)?),
                ValueKind::Assume(_) => {}
            }
        }
        Ok(program)
    }

    /// The values that decide a case's states and moves.
    pub(crate) fn space<'a>(&self, program: &'a Program) -> Vec<&'a Data> {
        let inputs = self.template.inputs.iter().enumerate();
        let used = inputs.filter(|&(index, _)| self.template.space_uses & only(index) != 0);
        used.map(|(_, input)| &program.constants[input.slot]).collect()
    }

    /// Completes a case. It shares the code of `like`, which must have the same `space`.
    pub(crate) fn instance(
        &self,
        program: Program,
        like: Option<&Instance>,
        budget: &Budget,
    ) -> Result<Instance, Error> {
        let program = self.template.complete(program, like.map(|like| &like.program), budget);
        let program = program.map_err(|fault| self.error(fault))?;
        Instance::new(self.source.clone(), program, self.engine, like, budget)
    }
}
