//! The arguments that every command shares: what to render, and with which settings.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};
use serde_json::Value as Json;

use super::process::{self, Process};
use crate::argocd::environment::BuildEnvironment;
use crate::settings::Setting;
use crate::settings::shape::Shape;
use crate::settings::table::{ROWS, Row};
use crate::source::{AppSource, Checkout, Definition, Overrides, RenderRequest, STDIN};

pub fn shared() -> Vec<Arg> {
    let paths = Arg::new("paths")
        .value_name("PATH")
        .num_args(0..)
        .value_parser(value_parser!(PathBuf))
        .value_hint(ValueHint::AnyPath)
        .help(
            "Files, directories (plain, Helm or Kustomize) or `-`. \
             Without any: stdin if it is a pipe or a file, else `.`",
        );
    let config = file_flag("config")
        .help("The settings file, instead of .argocd-dag.yaml in the app's directory");
    let application = file_flag("application")
        .help("Take the path, namespace and parameters from this Application manifest");
    let source_position = Arg::new("source-position")
        .long("source-position")
        .value_name("N")
        .requires("application")
        .value_parser(value_parser!(NonZeroUsize))
        .help("Which of that Application's sources, counted from 1")
        .help_heading("Settings");
    let mut arguments = vec![paths, config, application, source_position];
    arguments.extend(ROWS.iter().map(setting_flag));
    arguments
}

fn file_flag(name: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help_heading("Settings")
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

/// Ends the process with exit 2 if a flag's value is wrong.
pub fn request(matches: &ArgMatches) -> RenderRequest {
    let process = Process::read();
    let definition = match matches.get_one::<PathBuf>("application") {
        Some(path) => Definition::ApplicationFile {
            path: path.clone(),
            source_position: matches.get_one("source-position").copied(),
        },
        None => Definition::PathsOnly,
    };
    RenderRequest {
        checkout: Checkout::local(&process.directory),
        source: AppSource {
            definition,
            paths: paths(matches),
            environment: BuildEnvironment::from_variables(&process.variables),
            overrides: overrides(matches),
            open_stdin: Some(process::open_stdin),
        },
        operator: process.operator,
    }
}

fn paths(matches: &ArgMatches) -> Vec<PathBuf> {
    if let Some(paths) = matches.get_many::<PathBuf>("paths") {
        return paths.cloned().collect();
    }
    if matches.contains_id("application") {
        return Vec::new();
    }
    if process::stdin_has_input() {
        return vec![PathBuf::from(STDIN)];
    }
    vec![PathBuf::from(".")]
}

fn overrides(matches: &ArgMatches) -> Overrides {
    let mut overrides = Overrides {
        settings_file: matches.get_one("config").cloned(),
        ..Overrides::default()
    };
    for row in ROWS {
        if let Shape::Document = row.shape {
            if let Some(path) = matches.get_one::<PathBuf>(row.name) {
                overrides.flag_files.push((row.setting, path.clone()));
            }
            continue;
        }
        let Some(mut values) = matches.get_many::<String>(row.name) else {
            continue;
        };
        let value = if is_repeatable(row.shape) {
            values.cloned().collect()
        } else {
            Json::from(values.next_back().cloned())
        };
        if let Err(error) = overrides.flags.set(row.setting, value, None) {
            let message = format!("--{}: {error}\n", row.flag);
            clap::Error::raw(ErrorKind::InvalidValue, message).exit();
        }
    }
    overrides
}
