//! `render`: the manifests with their waves.

use std::io;

use clap::{ArgMatches, Command};

use super::{Status, examples, print_manifests, request};
use crate::pipeline;

pub fn command() -> Command {
    Command::new("render")
        .about("Print the manifests with their computed waves")
        .args(request::arguments())
        .after_help(examples(&[
            ("render apps/shop", "A plain, Helm or Kustomize directory"),
            (
                "render - -n shop < shop.yaml",
                "A stream, and the namespace that it is meant for",
            ),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    print_manifests(pipeline::run(&request::request(matches)))
}
