//! `render`: the manifests with their waves.

use crate::cli::arguments::AppArgs;
use clap::Args;
use std::io;

use super::help::examples;
use super::load::load;
use super::output::{Status, print_manifests};

/// Print the manifests with their computed waves
#[derive(Args)]
#[command(after_help = usage_examples())]
pub struct RenderArgs {
    #[command(flatten)]
    app: AppArgs,
}

fn usage_examples() -> String {
    examples(&[
        ("render apps/shop", "A plain, Helm or Kustomize directory"),
        (
            "render - -n shop < shop.yaml",
            "A stream, and the namespace that it is meant for",
        ),
    ])
}

pub fn run(args: &RenderArgs) -> io::Result<Status> {
    print_manifests(load(&args.app.request()).outcome)
}
