//! The arguments that every command shares: what to render, and with which settings.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint, value_parser};
use serde_json::Value as Json;

use super::process::{self, Process};
use crate::argocd::environment::BuildEnvironment;
use crate::render::{AppSource, Checkout, Definition, Overrides, RenderRequest, STDIN};
use crate::settings::Setting;
use crate::settings::shape::Shape;
use crate::settings::table::{ROWS, Row};

#[derive(Args)]
pub struct AppArgs {
    /// Files, directories (plain, Helm or Kustomize) or `-`. The default is stdin if that is a pipe
    /// or a file, and otherwise `.`
    #[arg(value_name = "PATH", num_args = 0.., value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// The settings file, instead of .argocd-dag.yaml in the app's directory
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    config: Option<PathBuf>,

    /// Take the path, namespace and parameters from this Application manifest. With --all-apps it
    /// may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    application: Vec<PathBuf>,

    /// Which of the Application's sources to render, counted from 1
    #[arg(
        long,
        value_name = "N",
        requires = "application",
        help_heading = "Settings"
    )]
    source_position: Option<NonZeroUsize>,

    #[command(flatten)]
    pub settings: SettingFlags,
}

impl AppArgs {
    pub fn request(&self) -> RenderRequest {
        if self.application.len() > 1 {
            let message =
                "--application may be repeated only with --all-apps, and without a PATH\n";
            clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
        }
        self.request_for(self.application.first())
    }

    /// One request for each root. There is at least one.
    pub fn root_requests(&self) -> Vec<RenderRequest> {
        if self.application.is_empty() || !self.paths.is_empty() {
            return vec![self.request()];
        }
        let files = self.application.iter();
        files.map(|file| self.request_for(Some(file))).collect()
    }

    /// Whether the user named nothing to render.
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.application.is_empty()
    }

    fn request_for(&self, application: Option<&PathBuf>) -> RenderRequest {
        let process = Process::read();
        let definition = match application {
            Some(path) => Definition::ApplicationFile {
                path: path.clone(),
                source_position: self.source_position,
            },
            None => Definition::PathsOnly,
        };
        RenderRequest {
            checkout: Checkout::local(&process.directory),
            source: AppSource {
                definition,
                paths: self.paths_or_default(),
                environment: BuildEnvironment::from_variables(&process.variables),
                overrides: Overrides {
                    settings_file: self.config.clone(),
                    ..self.settings.overrides.clone()
                },
                open_stdin: Some(process::open_stdin),
            },
            operator: process.operator,
        }
    }

    fn paths_or_default(&self) -> Vec<PathBuf> {
        if !self.is_empty() {
            return self.paths.clone();
        }
        if process::stdin_has_input() {
            return vec![PathBuf::from(STDIN)];
        }
        vec![PathBuf::from(".")]
    }
}

/// One flag for each row of the table of settings. They can't be derived, since the table is data.
#[derive(Default)]
pub struct SettingFlags {
    overrides: Overrides,
    /// The rows whose flags are on the command line.
    pub given: Vec<&'static Row>,
}

impl Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        command.args(ROWS.iter().map(setting_flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches)?;
        Ok(flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for row in ROWS.iter().filter(|row| matches.contains_id(row.name)) {
            self.given.push(row);
            if let Shape::Document = row.shape {
                let path = matches.get_one::<PathBuf>(row.name);
                let file = path.map(|path| (row.setting, path.clone()));
                self.overrides.flag_files.extend(file);
                continue;
            }
            let mut values = matches.get_many::<String>(row.name).unwrap_or_default();
            let value = if is_repeatable(row.shape) {
                values.cloned().collect()
            } else {
                Json::from(values.next_back().cloned())
            };
            if let Err(error) = self.overrides.flags.set(row.setting, value, None) {
                let message = format!("--{}: {error}\n", row.flag);
                return Err(clap::Error::raw(ErrorKind::InvalidValue, message));
            }
        }
        Ok(())
    }
}

fn setting_flag(row: &Row) -> Arg {
    let heading = match row.name.split_once('.') {
        Some(("helm", _)) => "Helm",
        Some(("kustomize", _)) => "Kustomize",
        Some(_) => "Plain directories and Jsonnet",
        None => "Settings",
    };
    let mut flag = Arg::new(row.name)
        .long(row.flag)
        .value_name("VALUE")
        .help(row.help)
        .help_heading(heading)
        // The flags of sources are many, so `-h` leaves them to `--help`.
        .hide_short_help(row.name.contains('.'));
    if row.setting == Setting::Namespace {
        flag = flag.short('n');
    }
    if is_repeatable(row.shape) {
        flag = flag.action(ArgAction::Append);
    } else {
        flag = flag.overrides_with(row.name);
    }
    match row.shape {
        Shape::Text | Shape::Duration | Shape::Mapping | Shape::List(_) | Shape::Mappings => flag,
        Shape::Document => flag.value_name("FILE").value_parser(value_parser!(PathBuf)),
        Shape::Choice(choices) => flag.value_parser(PossibleValuesParser::new(choices)),
        // With `=` required, a path after the flag is not taken for its value.
        Shape::Switch => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        Shape::Choices(choices) => flag.allow_hyphen_values(choices[0].starts_with('-')),
        Shape::Pairs(_) | Shape::MarkedPairs(_) => flag.value_name("NAME=VALUE"),
    }
}

/// Whether each use of the flag adds to its value. Otherwise the last use counts.
fn is_repeatable(shape: Shape) -> bool {
    matches!(
        shape,
        Shape::List(_)
            | Shape::Choices(_)
            | Shape::Pairs(_)
            | Shape::MarkedPairs(_)
            | Shape::Mappings
    )
}
