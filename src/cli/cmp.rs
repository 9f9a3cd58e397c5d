//! `cmp`: what `plugin.yaml` runs, in the app's directory and with Argo CD's environment.

use std::io;

use clap::{ArgMatches, Command};

use super::{Status, print_manifests};
use crate::pipeline;
use crate::source::Request;

pub fn command() -> Command {
    Command::new("cmp")
        .about("Run as Argo CD's config management plugin")
        .subcommand_required(true)
        .subcommand(Command::new("generate").about("Render the current directory, with the Application's parameters"))
}

pub fn run(_matches: &ArgMatches) -> io::Result<Status> {
    print_manifests(pipeline::run(&Request { paths: vec![".".into()], in_sidecar: true, ..Request::default() }))
}
