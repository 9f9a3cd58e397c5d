//! `render`, and `cmp`, which is what `plugin.yaml` runs in the app's directory and with Argo CD's
//! environment.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::arguments::AppArgs;
use super::help::{examples, see_page};
use super::output::{Status, open_stdout, print_manifests};
use super::process::{Process, load};
use crate::argocd::environment::{self, BuildEnvironment};
use crate::render::{AppSource, Checkout, Definition, RenderRequest};
use crate::settings::parameters;

/// Print an app's manifests, with sync waves computed from their dependencies
///
/// This is what the plugin gives Argo CD. Only the objects that move are edited. After an error,
/// no manifest is printed.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("annotations"))]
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

/// Run as Argo CD's config management plugin
#[derive(Clone, Copy, Subcommand)]
pub enum CmpCommand {
    /// Render the current directory, with the Application's parameters
    Generate,
    /// Print the parameters that an Application can set, for the UI
    Parameters,
}

pub fn run_cmp(command: CmpCommand) -> io::Result<Status> {
    match command {
        CmpCommand::Generate => print_manifests(load(&sidecar_request()).outcome),
        CmpCommand::Parameters => {
            let json = format!("{:#}\n", parameters::announcement());
            open_stdout()?.write_all(json.as_bytes())?;
            Ok(Status::Done)
        }
    }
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
