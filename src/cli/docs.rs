//! `docs`: the manual, for those who have only the program.

use clap::Args;
use std::io::{self, Write};

use clap::builder::PossibleValue;

use super::help::{PROGRAM, examples};
use super::output::{Status, open_stdout};

struct Page {
    name: &'static str,
    text: &'static str,
}

/// `build.rs` writes the list.
const PAGES: &[Page] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// Print a page of the manual, or list them
#[derive(Args)]
#[command(after_help = docs_examples())]
pub struct DocsArgs {
    /// The page, which is Markdown
    #[arg(value_parser = page_names())]
    page: Option<String>,
}

fn docs_examples() -> String {
    examples(&[
        ("docs settings", ""),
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
    let mut out = format!("`{PROGRAM} docs PAGE` prints one of these:\n\n");
    for Page { name, text } in PAGES {
        let heading = text.lines().next().unwrap_or_default();
        out += &format!("  {name:width$}  {}\n", heading.trim_start_matches("# "));
    }
    out
}
