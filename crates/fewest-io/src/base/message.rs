//! Text for users, in which options are named so that each front end can spell them.

use std::fmt::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `--header no`
    Flags,
    /// `header=False`
    Python,
    /// `options={"header": False}`, where any other keyword would set a parameter.
    PythonRules,
}

/// Defines [`Setting`] from each option's flag and Python argument.
macro_rules! settings {
    ($($name:ident: $flag:literal, $argument:literal;)*) => {
        /// An option that a message names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Setting {
            $($name,)*
        }

        const SETTING_NAMES: &[(&str, &str)] = &[$(($flag, $argument)),*];
    };
}

settings! {
    Wall: "--wall", "wall";
    Costs: "--costs", "costs";
    Unknown: "--unknown", "unknown";
    Format: "--format", "format";
    Header: "--header", "header";
    Index: "--index", "index";
    Encoding: "--encoding", "encoding";
    Radius: "--radius", "radius";
    Free: "--free", "free";
    Price: "--price", "prices";
    Gis: "--gis", "gis";
    Moves: "--moves", "moves";
    Layout: "--layout", "layout";
    Corners: "--cut-corners", "cut_corners";
    Spacing: "--spacing", "spacing";
    Elevation: "--elevation", "elevation";
    Walk: "--walk", "walk";
    Size: "--size", "size";
    Snap: "--snap", "snap";
    Inflate: "--inflate", "inflate";
    Falloff: "--falloff", "falloff";
    Weight: "--weight", "weight";
    Starts: "--starts", "starts";
    Labels: "--from @RASTER", "labels";
    Background: "--background", "background";
    Flee: "--flee", "flee";
    Corridor: "--corridor", "corridor";
    Smooth: "--smooth", "smooth";
    Headings: "--headings", "headings";
    ReverseCost: "--reverse-cost", "reverse_cost";
    Footprint: "--footprint", "footprint";
    From: "--from", "start";
    To: "--to", "to";
    Cells: "--paths", "cells";
    Targets: "--to", "targets";
    Sources: "--from", "sources";
    Within: "--within", "within";
    Stride: "--stride", "stride";
    GoCost: "--go-cost", "go_cost";
    CellCost: "--cell-cost", "cell_cost";
    TurnCost: "--turn-cost", "turn_cost";
    Set: "--set", "set"; // Its value is `NAME` or `NAME=VALUE`.
    Input: "--input FILE", "judge(text)";
    ValueFormat: "@", "format"; // How a parameter's file is read: `chars` or `digits`.
    MaxCost: "--max-cost", "max_cost";
    MaxStates: "--max-states", "max_states";
    Time: "--time", "time";
    Memory: "--memory", "memory";
    Threads: "--threads", "threads";
    Estimate: "--estimate", "estimate";
    Each: "--each", "levels";
    Suboptimal: "--suboptimal", "suboptimal";
    Verify: "--verify", "verify";
    Against: "--against", "against";
    TimeLimit: "--time-limit", "time_limit";
    MemoryLimit: "--memory-limit", "memory_limit";
    Compile: "--compile", "compile";
    Run: "--run", "run";
    WorkDir: "--work-dir", "work_dir";
}

impl Setting {
    /// The advice "say `--option value` if `condition`".
    pub(crate) fn say_if(self, value: &str, condition: &str) -> Message {
        Message::from("say ").and(self.with(value)).and(" if ").and(condition)
    }

    /// The option with a value, which is given as the command line writes it.
    pub fn with(self, value: impl Display) -> Message {
        Message(vec![Piece::Setting(self, Some(value.to_string()))])
    }

    fn spelled(self, value: Option<&str>, spelling: Spelling) -> String {
        let (flag, argument) = SETTING_NAMES[self as usize];
        match (spelling, value) {
            (Spelling::Flags, None) => flag.into(),
            (Spelling::Flags, Some(value)) if self == Self::ValueFormat => format!("@{value}:FILE"),
            (Spelling::Flags, Some(value)) => format!("{flag} {value}"),
            (_, None) if matches!(self, Self::Costs | Self::Gis | Self::Corridor) => {
                format!("{argument}=True")
            }
            (_, None) => argument.into(),
            (_, Some(value)) if self == Self::Set => value.into(),
            (Spelling::Python, Some(value)) => format!("{argument}={}", python_literal(value)),
            (Spelling::PythonRules, Some(value)) => {
                format!("options={{{argument:?}: {}}}", python_literal(value))
            }
        }
    }
}

fn python_literal(value: &str) -> String {
    let is_placeholder = value.bytes().all(|byte| byte.is_ascii_uppercase());
    match value {
        "yes" => "True".into(),
        "no" => "False".into(),
        "ROW,COL" => "(ROW, COL)".into(),
        "LAYER,ROW,COL" => "(LAYER, ROW, COL)".into(),
        "DY,DX" => "(DY, DX)".into(),
        _ if is_placeholder || value.parse::<u64>().is_ok() => value.into(),
        _ => format!("{value:?}"),
    }
}

/// Text with the names of options in it. Build one from any text, or with
/// [`message!`](crate::message!).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Piece>);

/// A warning about input that was accepted, but that the user may not have meant.
pub type Note = Message;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Setting(Setting, Option<String>),
}

/// Joins texts, settings and messages: `message!["say ", Setting::Header.with("no"), " if so"]`.
/// A setting brings its own backticks.
#[macro_export]
macro_rules! message {
    ($($part:expr),+ $(,)?) => { $crate::Message::default()$(.and($part))+ };
}

impl Message {
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub fn spelled(&self, spelling: Spelling) -> String {
        self.joined(spelling, "`")
    }

    pub(super) fn joined(&self, spelling: Spelling, quote: &str) -> String {
        let spell = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Setting(setting, value) => {
                format!("{quote}{}{quote}", setting.spelled(value.as_deref(), spelling))
            }
        };
        self.0.iter().map(spell).collect()
    }
}

impl<T: Display> From<T> for Message {
    fn from(text: T) -> Self {
        Self(vec![Piece::Text(text.to_string())])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Piece::Setting(setting, None)])
    }
}
