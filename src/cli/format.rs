//! `-o`, which chooses among a command's output formats.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches};

/// The formats of one command.
pub trait Format: Copy + 'static {
    /// The first is the default.
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    fn argument() -> Arg {
        let names = Self::ALL.iter().map(|format| format.name());
        Arg::new("output")
            .short('o')
            .long("output")
            .value_name("FORMAT")
            .overrides_with("output")
            .value_parser(PossibleValuesParser::new(names))
            .default_value(Self::ALL[0].name())
            .help("What to print")
    }

    fn chosen(matches: &ArgMatches) -> Self {
        let name = matches
            .get_one::<String>("output")
            .expect("it has a default");
        let format = Self::ALL.iter().find(|format| format.name() == name);
        *format.expect("clap takes no other name")
    }
}

/// Those of `plan`, for one app or for all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlanFormat {
    Text,
    Json,
    Markdown,
}

impl Format for PlanFormat {
    const ALL: &'static [Self] = &[Self::Text, Self::Json, Self::Markdown];

    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Markdown => "markdown",
        }
    }
}
