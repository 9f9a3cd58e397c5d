//! `graph`: the picture.

use std::io;

use clap::{Arg, ArgMatches, Command};

use super::output::{self, Output};
use super::{Status, examples, request, subject, watch};
use crate::finding::Severity;
use crate::pipeline::{self, Outcome};
use crate::report::picture::{Picture, dot, html, mermaid, svg};

pub fn command() -> Command {
    let focus = Arg::new("focus")
        .long("focus")
        .value_name("REF")
        .overrides_with("focus");
    Command::new("graph")
        .about("Draw the dependencies, with a column for each wave; a cycle is drawn in red")
        .arg(output::argument(&["dot", "mermaid", "svg", "html"]))
        .arg(focus.help("Draw only this object, what it waits for, and what waits for it"))
        .arg(watch::argument())
        .args(request::arguments())
        .after_help(examples(&[
            ("graph apps/shop -o svg > shop.svg", "Needs no Graphviz"),
            (
                "graph apps/shop -o html --watch > shop.html",
                "A page to search and click in",
            ),
            (
                "graph apps/shop -o mermaid --focus deploy/api",
                "For a Markdown file",
            ),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let request = request::request(matches);
    watch::show(matches, &request, || {
        let outcome = pipeline::run(&request);
        Ok((draw(&outcome, matches), outcome.touched))
    })
}

/// An app with errors is drawn too, unless nothing of it could be read.
fn draw(outcome: &Outcome, matches: &ArgMatches) -> Output {
    let mut output = Output::of(outcome, Severity::Warning);
    if outcome.failed() && outcome.app.resources.is_empty() {
        return output;
    }
    let write = match output::format(matches) {
        "mermaid" => mermaid::write,
        "svg" => svg::write,
        "html" => html::write,
        _ => dot::write,
    };
    match matches
        .get_one::<String>("focus")
        .map_or(Ok(Vec::new()), |text| subject::find(&outcome.app, text))
    {
        Ok(focus) => output.stdout = write(&Picture::of(outcome, &focus)),
        Err(faults) => output.fail(&faults),
    }
    output
}
