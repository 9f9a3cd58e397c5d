//! `completions`: a script that teaches a shell the commands and flags.

use std::io::{self, Write};

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{NAME, Status, examples};

pub fn command() -> Command {
    let shell = Arg::new("shell")
        .value_name("SHELL")
        .required(true)
        .value_parser(value_parser!(Shell));
    Command::new("completions")
        .about("Print shell completions")
        .arg(shell.help("The shell"))
        .after_help(examples(&[
            (
                "completions bash > ~/.local/share/bash-completion/completions/argocd-dag",
                "",
            ),
            (
                "completions fish > ~/.config/fish/completions/argocd-dag.fish",
                "",
            ),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    // Into a buffer, since `generate` panics on a closed pipe.
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<Shell>("shell") {
        clap_complete::generate(shell, &mut super::command(), NAME, &mut script);
    }
    io::stdout().write_all(&script).map(|()| Status::Done)
}
