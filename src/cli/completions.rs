//! `completions`: a script that teaches a shell the commands and flags.

use std::io::{self, Write};

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::help::{PROGRAM, examples};
use super::output::{Status, open_stdout};

pub const NAME: &str = "completions";

pub fn command() -> Command {
    let shell = Arg::new("shell")
        .value_name("SHELL")
        .required(true)
        .value_parser(value_parser!(Shell));
    Command::new(NAME)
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

pub fn run(matches: &ArgMatches, mut program: Command) -> io::Result<Status> {
    let shell = *matches.get_one::<Shell>("shell").expect("it is required");
    // Into a buffer, since `generate` panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, PROGRAM, &mut script);
    open_stdout()?.write_all(&script)?;
    Ok(Status::Done)
}
