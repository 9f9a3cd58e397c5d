//! `graph`: the picture.

use std::io;

use clap::{Arg, ArgMatches, Command};

use super::format::Format;
use super::help::examples;
use super::load::load;
use super::output::{Output, Status};
use super::watch::{self, Frame};
use super::{arguments, reference};
use crate::app::Outcome;
use crate::finding::Severity;
use crate::report::picture::{Picture, dot, html, mermaid, svg};

pub const NAME: &str = "graph";

#[derive(Clone, Copy, PartialEq, Eq)]
enum GraphFormat {
    Dot,
    Mermaid,
    Svg,
    Html,
}

impl Format for GraphFormat {
    const ALL: &'static [Self] = &[Self::Dot, Self::Mermaid, Self::Svg, Self::Html];

    fn name(self) -> &'static str {
        match self {
            Self::Dot => "dot",
            Self::Mermaid => "mermaid",
            Self::Svg => "svg",
            Self::Html => "html",
        }
    }
}

pub fn command() -> Command {
    let focus = Arg::new("focus")
        .long("focus")
        .value_name("REF")
        .overrides_with("focus");
    Command::new(NAME)
        .about("Draw the dependencies, with a column for each wave; a cycle is drawn in red")
        .arg(GraphFormat::argument())
        .arg(focus.help("Draw only this object, what it waits for, and what waits for it"))
        .arg(watch::argument())
        .args(arguments::shared())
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
    let request = arguments::request(matches);
    let format = GraphFormat::chosen(matches);
    let focus = matches.get_one::<String>("focus").map(String::as_str);
    watch::show(matches, &request, || {
        let loaded = load(&request);
        Ok(Frame {
            output: draw(&loaded.outcome, format, focus),
            touched: loaded.touched,
        })
    })
}

/// An app with errors is drawn too, unless nothing of it could be read.
fn draw(outcome: &Outcome, format: GraphFormat, focus: Option<&str>) -> Output {
    let mut output = Output::of(outcome, Severity::Warning);
    if outcome.failed() && outcome.app.item_count() == 0 {
        return output;
    }
    let mut focused = Vec::new();
    if let Some(text) = focus {
        match reference::find(&outcome.app, text) {
            Ok(found) => focused = found,
            Err(errors) => {
                output.fail(&errors);
                return output;
            }
        }
    }
    let picture = Picture::of(outcome, &focused);
    output.stdout = match format {
        GraphFormat::Dot => dot::write(&picture),
        GraphFormat::Mermaid => mermaid::write(&picture),
        GraphFormat::Svg => svg::write(&picture),
        GraphFormat::Html => html::write(&picture),
    };
    output
}
