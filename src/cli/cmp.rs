//! `cmp`: what `plugin.yaml` runs, in the app's directory and with Argo CD's environment.

use std::io::{self, Write};

use clap::{ArgMatches, Command};

use super::{Status, print_manifests};
use crate::pipeline;
use crate::settings::parameters;
use crate::source::Request;

pub fn command() -> Command {
    Command::new("cmp")
        .about("Run as Argo CD's config management plugin")
        .subcommand_required(true)
        .subcommand(
            Command::new("generate")
                .about("Render the current directory, with the Application's parameters"),
        )
        .subcommand(
            Command::new("parameters")
                .about("Print the parameters that an Application can set, for the UI"),
        )
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    if matches.subcommand_name() == Some("parameters") {
        return writeln!(io::stdout(), "{:#}", parameters::announcement()).map(|()| Status::Done);
    }
    print_manifests(pipeline::run(&Request {
        paths: vec![".".into()],
        in_sidecar: true,
        ..Request::default()
    }))
}
