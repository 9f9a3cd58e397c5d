//! `graph`: the picture.

use std::io;

use clap::{Arg, ArgMatches, Command};

use super::format::Format;
use super::help::examples;
use super::load::load;
use super::output::{Output, Status};
use super::watch::{self, Frame};
use super::{all_apps, arguments, reference};
use crate::app::Loaded;
use crate::finding::Severity;
use crate::report::picture::{PictureFormat, draw_failure, draw_objects};

pub const NAME: &str = "graph";

impl Format for PictureFormat {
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
        .arg(PictureFormat::argument())
        .arg(focus.help("Draw only this object or app, what it waits for, and what waits for it"))
        .arg(watch::argument())
        .args(all_apps::arguments())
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
    let format = PictureFormat::chosen(matches);
    let focus = matches.get_one::<String>("focus").map(String::as_str);
    if all_apps::is_asked(matches) {
        let run = all_apps::Run::of(matches);
        return watch::show(matches, &run.request, || {
            Ok(all_apps::graph(&run, focus, format))
        });
    }
    let request = arguments::request(matches);
    watch::show(matches, &request, || {
        let loaded = load(&request);
        Ok(Frame {
            output: draw(&loaded, format, focus),
            touched: loaded.touched,
        })
    })
}

/// An app with errors is drawn too, unless nothing of it could be read.
fn draw(loaded: &Loaded, format: PictureFormat, focus: Option<&str>) -> Output {
    let outcome = &loaded.outcome;
    let mut output = Output::of(outcome, Severity::Warning);
    if outcome.failed() && outcome.app.item_count() == 0 {
        output.stdout = draw_failure(&outcome.findings, format);
        return output;
    }
    let focused = match focus {
        Some(text) => reference::find(&outcome.app, text),
        None => Ok(Vec::new()),
    };
    output.stdout = match focused {
        Ok(focused) => draw_objects(outcome, &loaded.source_map, &focused, format),
        Err(errors) => {
            output.fail(&errors);
            draw_failure(&[errors, outcome.findings.clone()].concat(), format)
        }
    };
    output
}
