//! The public `Rules`, and the builder that reads them from a file's text and its parameters.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::{Instance, Prepared, Text};
use crate::base::{Budget, Error, Limits};
use crate::rules::compile::{Engine, accelerate};
use crate::rules::language::{Data, Source, Template, Value, syntax, unknown, with_stack};

/// The most bytes in a rules file.
pub const MAX_BYTES: usize = 4 << 20;

/// A checked rules file, with its parameters. Clones and threads share its compiled code.
#[derive(Clone)]
pub struct Rules(pub(crate) Arc<Instance>);

/// A rules file's text and its parameters, from [`Rules::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct RulesBuilder {
    text: String,
    name: String,
    parameters: Vec<(String, Value)>,
    engine: Engine,
    pub(crate) limits: Limits,
}

impl Rules {
    /// The rules for the first case of `input`, or without one, for the inputs that were set.
    pub(crate) fn of_case(
        prepared: &Prepared,
        input: Option<Text>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        if prepared.template.states.is_empty() {
            let help = "add a line such as `state n: 0..100`, or judge an input with these rules";
            let name = &prepared.source.name;
            return Err(Error::Invalid(format!(
                "{name}: the rules declare no state\nhelp: {help}"
            )));
        }
        let program = with_stack(|| prepared.first_case(input, budget))?;
        Ok(Self(Arc::new(with_stack(|| prepared.instance(program, None, budget))?)))
    }

    /// Reads rules whose parameters all keep their defaults.
    ///
    /// # Errors
    /// As [`RulesBuilder::build`].
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::builder(text).build()
    }

    /// Starts to read rules, for which parameters can be set.
    pub fn builder(text: impl Into<String>) -> RulesBuilder {
        RulesBuilder {
            text: text.into(),
            name: "rules".into(),
            parameters: Vec::new(),
            engine: Engine::Auto,
            limits: Limits::new(),
        }
    }

    /// The names of the state variables, as they were declared.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.program.variables.iter().map(|variable| &variable.name[..])
    }

    /// How many moves there are once parameters are expanded.
    pub fn move_count(&self) -> usize {
        self.0.move_count
    }

    /// How many numbers a state holds.
    #[doc(hidden)]
    pub fn state_len(&self) -> usize {
        self.0.layout.slots.len()
    }

    /// Whether the file has a `goal`. Without one, each query must give its own.
    pub fn has_goal(&self) -> bool {
        self.0.program.defined.goal.is_some()
    }
}

impl RulesBuilder {
    /// Sets what messages call the file.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives a `param` or an `input` its value. The last value given for a name counts.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.parameters.push((name.into(), value.into()));
        self
    }

    /// Sets how moves are run.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Sets the limits on time and memory for [`build`](Self::build), and what interrupts it.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Checks the rules, and computes their constants and starts. That takes as long as the file's
    /// own code does, up to the limit on steps.
    ///
    /// # Errors
    /// [`Error::Rules`] for an error in the file. [`Error::Invalid`] for a file over [`MAX_BYTES`],
    /// an unknown parameter, or an array over the limits. [`Error::Stopped`] if a limit is reached.
    pub fn build(self) -> Result<Rules, Error> {
        let budget = self.limits.start();
        Rules::of_case(&with_stack(|| self.prepare(&budget))?, None, &budget)
    }

    /// Checks the file's syntax, and that it has the parameter `name` and each that was set.
    #[doc(hidden)]
    pub fn check_parameter(&self, name: &str) -> Result<(), Error> {
        with_stack(|| self.clone().set(name, 0).parse().map(drop))
    }

    /// Checks the file's syntax. Returns the names of its `param`s, and whether it has an `input`.
    #[doc(hidden)]
    pub fn declared(self) -> Result<(Vec<String>, bool), Error> {
        let (_, template, _) = with_stack(|| self.parse())?;
        let is_input = |name: &String| template.inputs.iter().any(|input| input.name == *name);
        let names = template.defined.parameters.iter().map(|(name, _)| name.clone());
        Ok((names.filter(|name| !is_input(name)).collect(), !template.inputs.is_empty()))
    }

    pub(crate) fn prepare(self, budget: &Budget) -> Result<Prepared, Error> {
        let engine = self.engine;
        let (source, template, given) = self.parse()?;
        let base = template
            .base(&given, accelerate(engine), budget)
            .map_err(|fault| source.error(*fault, None))?;
        Ok(Prepared { source: source.into(), template, given, engine, base })
    }

    fn parse(self) -> Result<(Source, Template, HashMap<String, Data>), Error> {
        let source = Source { name: self.name, text: self.text };
        let invalid = |why: String| Error::Invalid(format!("{}: {why}", source.name));
        if source.text.len() > MAX_BYTES {
            return Err(invalid(format!("the file is over the limit of {} MiB", MAX_BYTES >> 20)));
        }
        let template = syntax::parse(&source.text).map_err(|fault| source.error(*fault, None))?;
        let names: Vec<&str> =
            template.defined.parameters.iter().map(|(name, _)| &name[..]).collect();
        let mut given = HashMap::new();
        for (name, value) in self.parameters {
            if !names.contains(&&name[..]) {
                return Err(invalid(unknown("parameter", &name, &names)));
            }
            let bad_value = |why| invalid(format!("the parameter `{name}`: {why}"));
            let data = value.to_data(None, 0).map_err(bad_value)?;
            given.insert(name, data);
        }
        Ok((source, template, given))
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules")
            .field("name", &self.0.source.name)
            .field("moves", &self.0.move_count)
            .finish_non_exhaustive()
    }
}
