//! `cmp`: what `plugin.yaml` runs, in the app's directory and with Argo CD's environment.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{ArgMatches, Command};

use super::load::load;
use super::output::{Status, open_stdout, print_manifests};
use super::process::Process;
use crate::argocd::environment::{self, BuildEnvironment};
use crate::settings::parameters;
use crate::source::{AppSource, Checkout, Definition, RenderRequest};

pub const NAME: &str = "cmp";

pub fn command() -> Command {
    Command::new(NAME)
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
        let json = format!("{:#}\n", parameters::announcement());
        open_stdout()?.write_all(json.as_bytes())?;
        return Ok(Status::Done);
    }
    print_manifests(load(&sidecar_request()).outcome)
}

fn sidecar_request() -> RenderRequest {
    let process = Process::read();
    let environment = BuildEnvironment::from_variables(&process.variables);
    RenderRequest {
        checkout: Checkout::uploaded(&process.directory, environment.source_path.as_deref()),
        source: AppSource {
            definition: Definition::Plugin(environment::parameters(&process.variables)),
            paths: vec![PathBuf::from(".")],
            environment,
            ..AppSource::default()
        },
        operator: process.operator,
    }
}
