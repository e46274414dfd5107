//! Loading a rules file with its parameters.

use fewest::rules::{Engine, Problem, Rules, RulesBuilder, State};
use fewest_io::text::Labels;
use fewest_io::{Error, Input, Result, Setting, message, printable, quote, rules};

use super::limits::RequestLimits;
use crate::context::{Context, InputFile};

/// The engines that can run moves, by name.
pub const ENGINES: [(&str, Engine); 3] =
    [("auto", Engine::Auto), ("interpreter", Engine::Interpreter), ("compiled", Engine::Compiled)];

/// Looks up `name` in `table`, whose entries are each a `kind`, such as "an engine".
pub fn by_name<T: Copy>(table: &[(&str, T)], name: &str, kind: &str) -> Result<T> {
    let found = table.iter().find(|entry| entry.0 == name);
    found.map(|entry| entry.1).ok_or_else(|| {
        let names: Vec<&str> = table.iter().map(|entry| entry.0).collect();
        let (first, last) = names.split_at(names.len().saturating_sub(1));
        let help = format!("choose {} or {}", first.join(", "), last.concat());
        Error::new(format!("{} is not {kind}", quote(name))).help(help)
    })
}

/// A parameter's value, a start or a goal, in the form that the user gave.
pub enum UserValue {
    /// A value from a program. A state is an object that names any of the variables, or the value
    /// of the only variable.
    Exact(serde_json::Value),
    /// Text such as `r=0 c=4`, or for a parameter, `@FILE`.
    Text(String),
    /// What a parameter's file would hold, such as a grid.
    Pasted(String),
}

/// The text of a rules file, with its parameters.
#[derive(Default)]
pub struct RulesRequest {
    pub text: String,
    /// The name that messages give the rules.
    pub name: String,
    pub parameters: Vec<(String, UserValue)>,
    pub engine: Engine,
    /// Whether a parameter's table has a header and an index.
    pub labels: Labels,
    /// The format of a parameter's file, `chars` or `digits`, unless the parameter names one.
    pub format: Option<String>,
    pub limits: RequestLimits,
}

/// A checked rules file, with its parameters.
#[derive(Clone)]
pub struct LoadedRules {
    pub rules: Rules,
    name: String,
}

impl RulesRequest {
    /// How the files of its parameters are read.
    pub(super) fn reading(&self, context: &impl Context) -> Result<rules::Reading<'_>> {
        if let Some(format) = &self.format {
            by_name(&[("chars", ()), ("digits", ())], format, "a format of a value")?;
        }
        let (format, memory) = (self.format.as_deref(), self.limits.memory);
        Ok(rules::Reading { format, labels: self.labels, encoding: context.encoding(), memory })
    }

    /// Reads its parameters.
    pub(super) fn builder(&self, context: &impl Context) -> Result<RulesBuilder> {
        let mut builder =
            Rules::builder(&self.text).name(printable(&self.name)).engine(self.engine);
        let reading = self.reading(context)?;
        for (parameter, given) in &self.parameters {
            let mut notes = Vec::new();
            let value = match given {
                UserValue::Exact(json) => rules::from_json(json),
                UserValue::Text(text) => rules::parameter(text, reading, &mut notes),
                UserValue::Pasted(text) => {
                    reading.file(Input::from_bytes(parameter, &text[..]), &mut notes)
                }
            };
            let shown = printable(parameter);
            context.note_all(&shown, notes);
            builder = builder
                .set(parameter, value.map_err(|error| error.in_option(Setting::Set.with(shown)))?);
        }
        Ok(builder)
    }
}

/// Checks the rules, and computes the constants that no input changes.
pub fn load_problem(request: &RulesRequest, context: &impl Context) -> Result<Problem> {
    request
        .builder(context)?
        .limits(request.limits.for_search(context))
        .problem()
        .map_err(advise_on_parameter)
}

impl LoadedRules {
    /// Binds the rules to the first case of `input`, or without one, to the parameters alone.
    pub fn new(
        problem: &Problem,
        name: &str,
        input: Option<&InputFile>,
        context: &impl Context,
    ) -> Result<Self> {
        let input = input.map(|file| file.read(context)).transpose()?;
        let rules = problem.first_case(input.as_ref().map(|(name, text)| (&name[..], &text[..])));
        Ok(Self { rules: rules.map_err(advise_on_parameter)?, name: printable(name) })
    }

    /// Parses a start. The default names no variable, and so is the file's own start.
    pub(super) fn start(&self, given: &Option<UserValue>) -> Result<State> {
        Ok(self.state(given, Setting::From)?.unwrap_or_default())
    }

    pub(super) fn state(
        &self,
        given: &Option<UserValue>,
        setting: Setting,
    ) -> Result<Option<State>> {
        let state = match given {
            None => return Ok(None),
            Some(UserValue::Exact(json)) => rules::state_from_json(&self.rules, json),
            Some(UserValue::Text(text) | UserValue::Pasted(text)) => {
                rules::state(&self.rules, text)
            }
        };
        state.map(Some).map_err(|error| error.in_option(setting))
    }

    pub(super) fn require_goal(&self, is_given: bool) -> Result<()> {
        if is_given || self.rules.has_goal() {
            return Ok(());
        }
        let help = message!["add a line such as `goal n == 0`, or give one with ", Setting::To];
        Err(Error::new("there is no goal").in_file(&self.name).help(help))
    }
}

/// Replaces the library's advice on a parameter with no value, since that advice is for Rust.
pub(super) fn advise_on_parameter(mut error: fewest::Error) -> Error {
    if let fewest::Error::Rules(diagnostic) = &mut error
        && let Some(name) = diagnostic.take_unset_parameter()
    {
        let mut help = message!["give it one: ", Setting::Set.with(format!("{name}=VALUE"))];
        if diagnostic.message().starts_with("the input") {
            help = message![help, "; or read every input with ", Setting::Input];
        }
        return Error::from(error).help(help);
    }
    error.into()
}
