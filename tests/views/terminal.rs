//! Colour, help and completions.

use std::process::{Command, Stdio};

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

const COMMANDS: [&str; 7] = [
    "render",
    "plan",
    "graph",
    "explain",
    "check",
    "docs",
    "completions",
];

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let input = stream(&[object("Application/a"), object("Application/b").needs("a")]);
    let is_coloured = |args: &[&str], variables: &[&str]| {
        let mut command = dag(args);
        command
            .env_remove("NO_COLOR")
            .envs(variables.iter().map(|name| (name, "1")));
        run(&mut command, Some(input.as_bytes()))
            .ok()
            .stdout
            .contains('\u{1b}')
    };
    for args in [&["plan"][..], &["explain", "b"], &["check"]] {
        assert!(
            !is_coloured(args, &[]) && is_coloured(args, &["CLICOLOR_FORCE"]),
            "{args:?}"
        );
        assert!(
            !is_coloured(args, &["CLICOLOR_FORCE", "NO_COLOR"]),
            "{args:?}"
        );
    }
    for args in [
        &["plan", "-o", "json"][..],
        &["plan", "-o", "markdown"],
        &["check", "-o", "github"],
        &["graph"],
    ] {
        assert!(!is_coloured(args, &["CLICOLOR_FORCE"]), "{args:?}");
    }
}

#[test]
fn each_help_has_examples_that_are_right_calls() {
    let tree = Tree::new(&[]);
    for command in COMMANDS.into_iter().chain(["help"]) {
        let help = tree
            .run(&[command, "--help"][..if command == "help" { 1 } else { 2 }])
            .quiet()
            .stdout;
        let (_, examples) = help.split_once("Examples:\n").unwrap();
        let calls: Vec<&str> = examples
            .lines()
            .filter_map(|line| line.strip_prefix("  argocd-dag "))
            .collect();
        assert!(calls.len() >= 2, "{help}");
        for call in calls {
            let words = call
                .split_whitespace()
                .take_while(|word| !["#", ">", "<"].contains(word));
            let run = tree.run(&words.filter(|word| *word != "--watch").collect::<Vec<_>>());
            assert!(matches!(run.code, Some(0 | 1)), "{call}: {}", run.stderr);
        }
    }
}

#[test]
fn a_wrong_call_is_exit_2() {
    for args in [
        &["plan", "-o", "svg"][..],
        &["graph", "-o", "json"],
        &["check", "--watch"],
        &["completions", "cmd"],
    ] {
        let run = in_project(args);
        assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{args:?}");
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = in_project(&["completions", shell]).quiet().stdout;
        assert!(
            COMMANDS
                .iter()
                .chain(&["against", "existing-waves"])
                .all(|word| script.contains(word)),
            "{shell}"
        );
    }
    run(
        Command::new("bash").arg("-n"),
        Some(in_project(&["completions", "bash"]).stdout.as_bytes()),
    )
    .quiet();
}

#[test]
fn a_closed_pipe_is_quiet_and_hides_no_failure() {
    let tree = Tree::new(&[
        ("good.yaml", &stream(&[object("Job/a")])),
        ("bad.yaml", &stream(&cycle())),
    ]);
    for (args, code) in [
        (["plan", "good.yaml"], 0),
        (["completions", "zsh"], 0),
        (["check", "bad.yaml"], 1),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = dag(&args)
            .current_dir(tree.path(""))
            .stdin(Stdio::null())
            .stdout(closed)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.as_slice()),
            (Some(code), &b""[..]),
            "{args:?}"
        );
    }
}
