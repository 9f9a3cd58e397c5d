//! `completions`: a script that teaches a shell the commands and flags.

use clap::Args;
use clap::Command;
use std::io::{self, Write};

use clap_complete::Shell;

use super::help::{PROGRAM, examples};
use super::output::{Status, open_stdout};

/// Print shell completions
#[derive(Args)]
#[command(after_help = completions_examples())]
pub struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

fn completions_examples() -> String {
    examples(&[
        (
            "completions bash > ~/.local/share/bash-completion/completions/argocd-dag",
            "",
        ),
        (
            "completions fish > ~/.config/fish/completions/argocd-dag.fish",
            "",
        ),
    ])
}

pub fn print_completions(args: &CompletionsArgs, mut program: Command) -> io::Result<Status> {
    // Into a buffer, since `generate` panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, PROGRAM, &mut script);
    open_stdout()?.write_all(&script)?;
    Ok(Status::Done)
}
