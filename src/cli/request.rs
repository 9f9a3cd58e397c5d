//! The arguments that every command shares: what to render, and with which settings.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};
use serde_json::Value as Json;

use crate::settings::Layer;
use crate::settings::shape::Shape;
use crate::settings::table::{SETTINGS, Setting};
use crate::source::{Request, STDIN};

pub fn arguments() -> Vec<Arg> {
    let paths = Arg::new("paths").value_name("PATH").num_args(0..).value_parser(value_parser!(PathBuf)).help(
        "Files, directories (plain, Helm or Kustomize) or `-`. Without any: stdin if it is a pipe or a file, else `.`",
    );
    let file = |name: &'static str, help: &'static str| {
        let file = Arg::new(name)
            .long(name)
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf));
        file.help(help).help_heading("Settings")
    };
    let position = Arg::new("source-position")
        .long("source-position")
        .value_name("N")
        .requires("application");
    let own = [
        paths.value_hint(ValueHint::AnyPath),
        file(
            "config",
            "The settings file, instead of .argocd-dag.yaml in the app's directory",
        ),
        file(
            "application",
            "Take the path, namespace and parameters from this Application manifest",
        ),
        position
            .value_parser(value_parser!(NonZeroUsize))
            .help("Which of that Application's sources, counted from 1")
            .help_heading("Settings"),
    ];
    own.into_iter().chain(SETTINGS.iter().map(flag)).collect()
}

fn flag(setting: &'static Setting) -> Arg {
    let heading = match setting.name.split_once('.') {
        Some(("helm", _)) => "Helm",
        Some(("kustomize", _)) => "Kustomize",
        Some(_) => "Plain directories and Jsonnet",
        None => "Settings",
    };
    let flag = Arg::new(setting.name)
        .long(setting.flag)
        .help(setting.help)
        .help_heading(heading);
    // The flags of sources are many, so `-h` leaves them to `--help`.
    let flag = flag.hide_short_help(setting.name.contains('.'));
    let flag = flag
        .short((setting.name == "namespace").then_some('n'))
        .value_name("VALUE");
    match setting.shape {
        Shape::Text | Shape::Duration | Shape::Mapping => flag.overrides_with(setting.name),
        Shape::Document => flag
            .overrides_with(setting.name)
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf)),
        Shape::Choice(choices) => flag
            .overrides_with(setting.name)
            .value_parser(PossibleValuesParser::new(choices)),
        Shape::Switch => {
            let flag = flag
                .overrides_with(setting.name)
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true");
            flag.value_name("BOOL")
        }
        Shape::List(_) | Shape::Mappings => flag.action(ArgAction::Append),
        Shape::Choices(choices) => flag
            .action(ArgAction::Append)
            .allow_hyphen_values(choices[0].starts_with('-')),
        Shape::Pairs(_) | Shape::Marked(_) => {
            flag.action(ArgAction::Append).value_name("NAME=VALUE")
        }
    }
}

/// Ends the process with exit 2 if a flag's value is wrong.
pub fn request(matches: &ArgMatches) -> Request {
    let (mut flags, mut flag_files) = (Layer::default(), Vec::new());
    for setting in SETTINGS {
        if matches!(setting.shape, Shape::Document) {
            flag_files.extend(
                matches
                    .get_one::<PathBuf>(setting.name)
                    .map(|path| (setting, path.clone())),
            );
            continue;
        }
        let Some(mut values) = matches.get_many::<String>(setting.name) else {
            continue;
        };
        let value = match setting.shape {
            Shape::List(_)
            | Shape::Choices(_)
            | Shape::Pairs(_)
            | Shape::Marked(_)
            | Shape::Mappings => values.cloned().collect(),
            _ => Json::from(values.next_back().cloned()),
        };
        if let Err(fault) = flags.set(setting, value, None) {
            clap::Error::raw(
                ErrorKind::InvalidValue,
                format!("--{}: {}\n", setting.flag, fault.message),
            )
            .exit();
        }
    }
    let application: Option<PathBuf> = matches.get_one("application").cloned();
    let paths = match matches.get_many::<PathBuf>("paths") {
        Some(paths) => paths.cloned().collect(),
        None if application.is_some() => Vec::new(),
        None => vec![PathBuf::from(if stdin_has_input() { STDIN } else { "." })],
    };
    let (config, source_position) = (
        matches.get_one("config").cloned(),
        matches.get_one("source-position").copied(),
    );
    Request {
        paths,
        config,
        application,
        source_position,
        flags,
        flag_files,
        in_sidecar: false,
    }
}

/// A terminal and `/dev/null` are character devices; a pipe and a file are not.
#[cfg(unix)]
fn stdin_has_input() -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;
    let stdin = std::io::stdin()
        .as_fd()
        .try_clone_to_owned()
        .map(std::fs::File::from);
    stdin
        .and_then(|file| file.metadata())
        .is_ok_and(|metadata| !metadata.file_type().is_char_device())
}

#[cfg(not(unix))]
fn stdin_has_input() -> bool {
    !std::io::IsTerminal::is_terminal(&std::io::stdin())
}
