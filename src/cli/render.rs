//! `render`: the manifests with their waves.

use std::io;

use clap::{ArgMatches, Command};

use super::{Status, print_manifests, request};
use crate::pipeline;

pub fn command() -> Command {
    Command::new("render").about("Print the manifests with their computed waves").args(request::arguments()).after_help(
        "Examples:\n  argocd-dag render apps/shop\n  helm template shop ./chart | argocd-dag render - -n shop",
    )
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    print_manifests(pipeline::run(&request::request(matches)))
}
