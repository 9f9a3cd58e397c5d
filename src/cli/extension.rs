//! `argocd-dag extension`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::help::{examples, see_page};
use super::output::{Status, open_stdout};
use crate::picture::ui_extension;

/// Print the extension for Argo CD's UI, which shows what each app waits for
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("ui"))]
pub struct ExtensionArgs {
    /// Write it to this file instead. Argo CD loads each `extension*.js` under /tmp/extensions
    file: Option<PathBuf>,
}

fn usage_examples() -> String {
    examples(&[("extension /tmp/extensions/extension-argocd-dag.js", "")])
}

pub fn run(args: &ExtensionArgs) -> io::Result<Status> {
    let script = ui_extension();
    match &args.file {
        Some(file) => std::fs::write(file, script).map_err(|error| {
            io::Error::other(format!("can't write {}: {error}", file.display()))
        })?,
        None => open_stdout()?.write_all(script.as_bytes())?,
    }
    Ok(Status::Done)
}
