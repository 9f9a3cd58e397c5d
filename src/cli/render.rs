//! `render`: the manifests with their waves.

use std::io;

use clap::{ArgMatches, Command};

use super::arguments;
use super::help::examples;
use super::load::load;
use super::output::{Status, print_manifests};

pub const NAME: &str = "render";

pub fn command() -> Command {
    Command::new(NAME)
        .about("Print the manifests with their computed waves")
        .args(arguments::shared())
        .after_help(examples(&[
            ("render apps/shop", "A plain, Helm or Kustomize directory"),
            (
                "render - -n shop < shop.yaml",
                "A stream, and the namespace that it is meant for",
            ),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    print_manifests(load(&arguments::request(matches)).outcome)
}
