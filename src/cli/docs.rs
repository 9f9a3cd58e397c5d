//! `docs`: the manual, for those who have only the program.

use std::io::{self, Write};

use clap::builder::PossibleValue;
use clap::{Arg, ArgMatches, Command};

use super::help::{PROGRAM, examples};
use super::output::{Status, open_stdout};

pub const NAME: &str = "docs";

struct Page {
    name: &'static str,
    text: &'static str,
}

/// `build.rs` writes the list.
const PAGES: &[Page] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

pub fn command() -> Command {
    // Pages link to each other by the names of their files.
    let names = PAGES
        .iter()
        .map(|page| PossibleValue::new(page.name).alias(format!("{}.md", page.name)));
    let page = Arg::new("page")
        .value_name("PAGE")
        .value_parser(names.collect::<Vec<_>>());
    Command::new(NAME)
        .about("Print a page of the manual, or list them")
        .arg(page.help("The page, which is Markdown"))
        .after_help(examples(&[
            ("docs settings", ""),
            ("docs diagnostics", "What each error means"),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let wanted = matches.get_one::<String>("page");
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
    let mut out = format!("`{PROGRAM} {NAME} PAGE` prints one of these:\n\n");
    for Page { name, text } in PAGES {
        let heading = text.lines().next().unwrap_or_default();
        out += &format!("  {name:width$}  {}\n", heading.trim_start_matches("# "));
    }
    out
}
