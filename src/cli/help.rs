//! What helps to use the program: the examples in `--help`, the manual, and shell completions.

use std::io::{self, Write};

use clap::builder::PossibleValue;
use clap::{Args, Command};
use clap_complete::Shell;

use super::output::{Status, open_stdout};

pub const PROGRAM: &str = "argocd-dag";

/// A command's help starts with what it is for and its examples, since its flags may fill pages.
const TEMPLATE: &str =
    "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

pub fn with_examples_first(command: Command) -> Command {
    command
        .help_template(TEMPLATE)
        .mut_subcommands(with_examples_first)
}

/// The last line of a command's help.
pub fn see_page(name: &str) -> String {
    format!("`{PROGRAM} docs {name}` has more, and `{PROGRAM} docs` lists the pages of the manual.")
}

/// Each example is its arguments, and a comment that may be empty.
pub fn examples(examples: &[(&str, &str)]) -> String {
    let width = examples
        .iter()
        .map(|(call, _)| call.len())
        .max()
        .unwrap_or(0);
    let heading = *clap::builder::Styles::default().get_header();
    let mut text = format!("{heading}Examples:{heading:#}");
    for (call, comment) in examples {
        if comment.is_empty() {
            text += &format!("\n  {PROGRAM} {call}");
        } else {
            text += &format!("\n  {PROGRAM} {call:width$}  # {comment}");
        }
    }
    text
}

struct Page {
    /// The directory under `docs`, which is empty for the pages at its top.
    directory: &'static str,
    name: &'static str,
    text: &'static str,
}

/// `build.rs` writes the list.
const PAGES: &[Page] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// Print a page of the manual, or list them
#[derive(Args)]
#[command(before_help = docs_examples())]
pub struct DocsArgs {
    /// The page, which is Markdown
    #[arg(value_parser = page_names())]
    page: Option<String>,
}

fn docs_examples() -> String {
    examples(&[
        ("docs concepts", "The terms, and which tool to use when"),
        ("docs diagnostics", "What each error means"),
    ])
}

/// Pages link to each other by the names of their files, so those are accepted too.
fn page_names() -> Vec<PossibleValue> {
    let name = |page: &Page| PossibleValue::new(page.name).alias(format!("{}.md", page.name));
    PAGES.iter().map(name).collect()
}

pub fn print_docs(args: &DocsArgs) -> io::Result<Status> {
    let wanted = args.page.as_deref();
    let wanted = wanted.map(|name| name.trim_end_matches(".md"));
    let text = match PAGES.iter().find(|page| Some(page.name) == wanted) {
        Some(page) => page.text.to_owned(),
        None => contents(),
    };
    open_stdout()?.write_all(text.as_bytes())?;
    Ok(Status::Done)
}

fn contents() -> String {
    let width = PAGES.iter().map(|page| page.name.len()).max().unwrap_or(0);
    let mut out = format!("`{PROGRAM} docs PAGE` prints one of these:\n");
    for pages in PAGES.chunk_by(|a, b| a.directory == b.directory) {
        out += match pages[0].directory {
            "guides" => "\nGuides\n",
            "reference" => "\nReference\n",
            _ => "\n",
        };
        for Page { name, text, .. } in pages {
            let heading = text.lines().next().unwrap_or_default();
            out += &format!("  {name:width$}  {}\n", heading.trim_start_matches("# "));
        }
    }
    out
}

/// Print shell completions
#[derive(Args)]
#[command(before_help = completions_examples())]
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
