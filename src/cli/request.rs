//! The arguments that every command shares: what to render, and with which settings.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};
use serde_json::Value as Json;

use crate::settings::Layer;
use crate::settings::table::{SETTINGS, Setting, Shape};
use crate::source::{Request, STDIN};

pub fn arguments() -> Vec<Arg> {
    let paths = Arg::new("paths").value_name("PATH").num_args(0..).value_parser(value_parser!(PathBuf)).help(
        "Files, directories (plain, Helm or Kustomize) or `-`. Without any: stdin if it is a pipe or a file, else `.`",
    );
    let config = Arg::new("config").long("config").value_name("FILE").value_parser(value_parser!(PathBuf));
    let config =
        config.help("The settings file, instead of .argocd-dag.yaml in the app's directory").help_heading("Settings");
    [paths.value_hint(ValueHint::AnyPath), config].into_iter().chain(SETTINGS.iter().map(flag)).collect()
}

fn flag(setting: &'static Setting) -> Arg {
    let heading = if setting.name.contains('.') { "Sources" } else { "Settings" };
    let flag = Arg::new(setting.name).long(setting.flag).help(setting.help).help_heading(heading);
    let flag = flag.short((setting.name == "namespace").then_some('n')).value_name("VALUE");
    match setting.shape {
        Shape::Text | Shape::Duration => flag.overrides_with(setting.name),
        Shape::Choice(choices) => flag.overrides_with(setting.name).value_parser(PossibleValuesParser::new(choices)),
        Shape::Switch => {
            let flag =
                flag.overrides_with(setting.name).num_args(0..=1).require_equals(true).default_missing_value("true");
            flag.value_name("BOOL")
        }
        Shape::List(_) | Shape::Choices(_) => flag.action(ArgAction::Append),
    }
}

/// Ends the process with exit 2 if a flag's value is wrong.
pub fn request(matches: &ArgMatches) -> Request {
    let mut flags = Layer::default();
    for setting in SETTINGS {
        let Some(mut values) = matches.get_many::<String>(setting.name) else { continue };
        let value = match setting.shape {
            Shape::List(_) | Shape::Choices(_) => values.cloned().collect(),
            _ => Json::from(values.next_back().cloned()),
        };
        if let Err(fault) = flags.set(setting, value, None) {
            clap::Error::raw(ErrorKind::InvalidValue, format!("--{}: {}\n", setting.flag, fault.message)).exit();
        }
    }
    let paths = match matches.get_many::<PathBuf>("paths") {
        Some(paths) => paths.cloned().collect(),
        None => vec![PathBuf::from(if stdin_has_input() { STDIN } else { "." })],
    };
    Request { paths, config: matches.get_one("config").cloned(), flags, in_sidecar: false }
}

/// A terminal and `/dev/null` are character devices; a pipe and a file are not.
#[cfg(unix)]
fn stdin_has_input() -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;
    let stdin = std::io::stdin().as_fd().try_clone_to_owned().map(std::fs::File::from);
    stdin.and_then(|file| file.metadata()).is_ok_and(|metadata| !metadata.file_type().is_char_device())
}

#[cfg(not(unix))]
fn stdin_has_input() -> bool {
    !std::io::IsTerminal::is_terminal(&std::io::stdin())
}
